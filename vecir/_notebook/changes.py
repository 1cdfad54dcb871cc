"""What each pass changed, as diffs."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from itertools import pairwise

from . import markup

CONTEXT = 2
MOST_COMPARED_LINES = 3000
NAME = re.compile(r"[%^]\w+")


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


def _marked(line: str) -> str:
    tint = markup.TINTS.get(line[:1])
    text = markup.escape(line)
    return f'<span style="background-color:{tint}">{text}</span>' if tint else text


def _section(
    name: str, before: str, after: str, characters: int, advice: str, is_open: bool
) -> str:
    sizes = before.count("\n"), after.count("\n")
    if max(sizes) > MOST_COMPARED_LINES:
        remark = "{:,} lines to {:,}".format(*sizes)
        return markup.section(name, markup.escape(f"Too long to compare here; {advice}."), remark)
    lines = diff(before, after)
    added, removed = (sum(line[0] == sign for line in lines) for sign in "+-")
    shown, left_out = markup.head(lines, characters)
    body = markup.block(map(_marked, shown), left_out, advice)
    return markup.section(name, body, f"+{added} \u2212{removed}", is_open)


def changes(stages: list[tuple[str, str]], characters: int, advice: str, is_open: bool) -> str:
    """A section for each pass that changed something. They share `characters` of text."""
    steps = [(name, before, after) for (_, before), (name, after) in pairwise(stages)]
    busy = [step for step in steps if step[1] != step[2]]
    idle = dict.fromkeys(name for name, _, _ in steps if all(name != step[0] for step in busy))
    sections = [_section(*step, characters // len(busy), advice, is_open) for step in busy]
    remark = markup.colored(f"No change from {', '.join(idle)}.", markup.GREY)
    return "".join(sections) + f"<div>{remark}</div>" * bool(idle)
