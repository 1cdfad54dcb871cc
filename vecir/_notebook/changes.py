"""What each pass changed, as diffs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, pairwise

from . import markup

CONTEXT = 2
MOST_COMPARED_LINES = 3000
MOST_CHARACTERS = 20_000
NAME = re.compile(r"[%^][\w-]+")
CONSTANT = re.compile(r"[+-] +%\S+ = (arith|llvm\.mlir)\.constant")
TINTS = {"+": "rgba(40,170,80,0.17)", "-": "rgba(240,70,60,0.15)"}


def _without_names(line: str) -> str:
    """The printer numbers values in order, so one new op would change every line after it."""
    return NAME.sub("%", line).strip()


def diff(before: str, after: str) -> list[str]:
    """Lines that start with "+", "-" or a space, with "⋮" between the hunks."""
    old, new = before.splitlines(), after.splitlines()
    keys = [list(map(_without_names, lines)) for lines in (old, new)]
    if keys[0] == keys[1]:
        keys = [old, new]
    # Matching takes quadratic time, unless lines that are common are left out of it.
    matcher = SequenceMatcher(None, keys[0], keys[1], autojunk=len(new) > 500)
    lines: list[str] = []
    for hunk in matcher.get_grouped_opcodes(CONTEXT):
        lines += ["\u22ee"] * bool(lines)
        for tag, old_start, old_end, new_start, new_end in hunk:
            lines += [f"-{line}" for line in old[old_start:old_end] if tag != "equal"]
            lines += [(" " if tag == "equal" else "+") + line for line in new[new_start:new_end]]
    return lines


def _without_constants(lines: list[str]) -> list[str]:
    """A pass may add or remove dozens in a row, which would push its real work out of sight."""
    kept = []
    for sign, group in groupby(lines, lambda line: CONSTANT.match(line) and line[0]):
        run = list(group)
        is_long = sign and len(run) > 4
        kept += [f"{run[0].partition('%')[0]}// {len(run)} constants"] if is_long else run
    return kept


def _tinted(lines: list[str]) -> Iterator[str]:
    """The code keeps its highlighting, on a ground that says what became of it."""
    marked = markup.highlighted(lines, "mlir")
    for sign, run in groupby(zip(lines, marked, strict=True), lambda pair: pair[0][0]):
        text = "\n".join(code for _, code in run)
        style = f"display:inline-block;width:100%;background-color:{TINTS.get(sign)}"
        yield f'<span style="{style}">{text}</span>' if sign in TINTS else text


def _described(before: str, after: str) -> tuple[list[str], str]:
    """The lines to show, and a summary."""
    sizes = before.count("\n"), after.count("\n")
    if max(sizes) > MOST_COMPARED_LINES:
        return [" Too long to compare here."], "{:,} lines to {:,}".format(*sizes)
    lines = diff(before, after)
    added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
    return _without_constants(lines), f"+{added} \u2212{removed}"


def changes(stages: list[tuple[str, str]], advice: str, is_open: bool) -> str:
    """A section for each pass that changed something, and then the names of the others."""
    steps = [(name, before, after) for (_, before), (name, after) in pairwise(stages)]
    busy = [(name, *_described(before, after)) for name, before, after in steps if before != after]
    share = markup.fair_share(
        [sum(len(line) + 1 for line in lines) for _, lines, _ in busy], MOST_CHARACTERS
    )
    marked = ""
    for name, lines, summary in busy:
        shown, left_out = markup.head(lines, share)
        body = markup.block(_tinted(shown), left_out, advice)
        marked += markup.section(name, body, summary, is_open)
    idle = dict.fromkeys(name for name, _, _ in steps if all(name != step[0] for step in busy))
    remark = markup.colored(f"No change from {', '.join(idle)}.", markup.GREY)
    return marked + f"<div>{remark}</div>" * bool(idle)
