"""A kernel's `print`, which NumPy formats so that the text is what Python's would be."""

from __future__ import annotations

import sys
from string import Formatter

import numpy as np


def print_text(text: bytes) -> None:
    if (stream := sys.stdout) is not None:
        stream.write(text.decode(errors="replace"))


def print_words(template: bytes, words: bytes) -> None:
    """`words` holds eight bytes for each field of the template of a `vecir.print` op."""
    text, used = "", 0
    for literal, dtype, _, conversion in Formatter().parse(template.decode(errors="replace")):
        text += literal
        if dtype:
            number = np.frombuffer(words, dtype, 1, 8 * used)[0]
            text += repr(number) if conversion else str(number)
            used += 1
    print(text, end="")
