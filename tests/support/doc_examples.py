"""Runs the examples of a page that shows them as plain code."""

import re
from pathlib import Path

import vecir

DOCS = Path(__file__).parents[2] / "docs"


def run_examples(name):
    """Returns the names that they define."""
    page, names = (DOCS / name).read_text("utf-8"), {}
    blocks = list(re.finditer(r"^```(python|mlir)\n(.*?)^```", page, re.M | re.S))
    assert len(blocks) == page.count("```") // 2 - page.count("```sh") > 0
    for block in blocks:
        if block[1] == "mlir":
            vecir.parse(block[2])
            names["text"] = block[2]
        else:
            lines_before = "\n" * page.count("\n", 0, block.start(2))
            exec(compile(lines_before + block[2], str(DOCS / name), "exec"), names)
    return names
