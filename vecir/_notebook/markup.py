"""Text as HTML that needs no script and no style sheet, which an untrusted notebook would lose.

Nothing sets a text or a background color but for a few hues of middle lightness and some faint
tints, so the same markup reads in a light and in a dark theme.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from typing import Any

MOST_LINES = 600
LONGEST_LINE = 1000
MOST_CHARACTERS = 24_000
SHORTEST_FOLD = 5  # lines
SPACES_BEFORE_SPAN = re.compile(r"(?<![^>\n])([ \t]+)(<span [^>]*>)")

GREY, BLUE, PURPLE, TEAL, BROWN = "#7d7d7d", "#307cd4", "#a05bd6", "#12898c", "#b06c12"
CODE = "font-family:monospace;font-size:13px;line-height:1.4;white-space:pre-wrap;color:inherit"
BLOCK = (
    f"{CODE};margin:2px 0;padding:6px 8px;overflow:auto;max-height:56em;"
    "background-color:rgba(128,128,128,0.07)"
)


def can_highlight() -> bool:
    return find_spec("pygments") is not None


def escape(text: str) -> str:
    """Also of lone surrogates, which stand for bytes that were not UTF-8."""
    return html.escape(text.encode(errors="replace").decode(), quote=False)


def colored(text: str, color: str | None) -> str:
    return f'<span style="color:{color}">{escape(text)}</span>' if color else escape(text)


@cache
def _lexer(language: str) -> Any:
    from pygments.lexer import RegexLexer
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Keyword, Name, Number, String, Text

    class MlirLexer(RegexLexer):
        tokens = {  # noqa: RUF012
            "root": [
                (r"//.*", Comment),
                (r'"(\\.|[^"\\\n])*"', String),
                (r"[%^#][\w$.#-]+", Text),
                (r"@[\w$.]+", Name.Function),
                (r"(vector|memref|tensor)<([^<>\n]|<[^<>\n]*>)*>", Keyword.Type),
                (r"![\w.]+|([su]?i\d+|b?f\d+|index)\b", Keyword.Type),
                (r"[a-z_]\w*(\.\w+)+|(module|return|call)\b", Keyword),
                (r"-?\d(\w|\.|(?<=e)[+-])*|(true|false)\b", Number),
                (r"\w+|\s+|.", Text),
            ]
        }

    return MlirLexer() if language == "mlir" else get_lexer_by_name(language)


@cache
def _color(token: Any, language: str) -> str | None:
    from pygments.token import Comment, Keyword, Literal, Name, Operator

    colors = {
        Comment: GREY,
        Keyword.Type: TEAL,
        Keyword: PURPLE,
        Operator.Word: PURPLE,
        Literal: BROWN,
        Name.Function: BLUE,
        Name.Decorator: BLUE,
        Name.Builtin: TEAL,
    }
    if language == "llvm" and (token in Keyword.Type or token in Literal.Number):
        return None  # they are every other word, and would double the size
    return next((color for kind, color in colors.items() if token in kind), None)


def highlighted(lines: list[str], language: str) -> list[str]:
    """The HTML of each line."""
    tokens = _lexer(language).get_tokens_unprocessed("".join(f"{line}\n" for line in lines))
    marked = ""
    for color, run in groupby(tokens, lambda token: _color(token[1], language)):
        pieces = "".join(token[2] for token in run).split("\n")
        marked += "\n".join(colored(piece, color) if piece else "" for piece in pieces)
    # nbconvert's HTML keeps just one of the spaces that stand alone between two tags.
    return SPACES_BEFORE_SPAN.sub(r"\2\1", marked).split("\n")[: len(lines)]


def shortened(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "\u2026"


def head(lines: list[str], characters: int = MOST_CHARACTERS) -> tuple[list[str], int]:
    """The first lines, and how many are left out."""
    kept: list[str] = []
    for line in map(shortened, lines[:MOST_LINES]):
        characters -= len(line) + 1
        if characters < 0:
            break
        kept.append(line)
    return kept, len(lines) - len(kept)


def rest_note(count: int, advice: str) -> str:
    return f"\u2026 {count:,} more line{'s' * (count != 1)}; {advice}"


def fair_share(sizes: list[int], total: int) -> int:
    """The most that any one part may take of `total`, if those under that take all they need."""
    left = total
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > left:
            return left // (len(sizes) - done)
        left -= size
    return total


def _joined(marked: Iterable[str], left_out: int, advice: str) -> str:
    lines = [*marked, *[colored(rest_note(left_out, advice), GREY)] * bool(left_out)]
    return "".join(f"{line}\n" for line in lines)


def block(marked: Iterable[str], left_out: int = 0, advice: str = "") -> str:
    """Not a `pre`, whose lines JupyterLab would break in the middle of a word."""
    return f'<div style="{BLOCK}">{_joined(marked, left_out, advice)[:-1]}</div>'


def code(text: str, language: str, advice: str = "print() shows all") -> str:
    lines, left_out = head(text.removesuffix("\n").split("\n"))
    return block(highlighted(lines, language), left_out, advice)


def _fold(lines: list[str], language: str, characters: int, advice: str, what: str) -> str:
    shown, left_out = head(lines, characters)
    indent = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    summary = colored(f"{indent}\u22ef {len(lines):,} {what}", GREY)
    return (
        f'<details><summary style="cursor:pointer;display:block">{summary}</summary>'
        f"{_joined(highlighted(shown, language), left_out, advice)}</details>"
    )


def folded(lines: list[str], folds: Sequence[str], language: str, advice: str) -> str:
    """`folds` says for each line what it is folded away as, such as "constants", or is empty.

    A fold opens on a click. The lines that are in sight have the first claim on the room.
    """
    pairs = groupby(zip(lines, folds, strict=True), lambda pair: pair[1])
    runs = [(what, [line for line, _ in run]) for what, run in pairs]
    runs = [(what if len(run) >= SHORTEST_FOLD else "", run) for what, run in runs]
    in_sight, left_out = head([line for what, run in runs if not what for line in run])
    spare = max(0, MOST_CHARACTERS - sum(map(len, in_sight)))
    share = fair_share([sum(len(line) + 1 for line in run) for what, run in runs if what], spare)
    marked, parts = highlighted(in_sight, language), []
    for what, run in runs:
        if what:
            parts.append(_fold(run, language, share, advice, what))
            continue
        parts.append("".join(f"{line}\n" for line in marked[: len(run)]))
        if len(marked) < len(run):
            break
        del marked[: len(run)]
    return block(["".join(parts).removesuffix("\n")], left_out, advice)


def section(title: str, body: str, remark: str = "", is_open: bool = False) -> str:
    return (
        f'<details{" open" * is_open} style="margin:3px 0">'
        f'<summary style="cursor:pointer;display:list-item"><b>{escape(title)}</b> '
        f'{colored(remark, GREY)}</summary><div style="margin-left:1.1em">{body}</div></details>'
    )


def page(*parts: str) -> str:
    """The classes keep MathJax away from dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
