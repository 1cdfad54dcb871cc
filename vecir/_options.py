"""The options that kernels and modules share on their way to the compiler."""

from __future__ import annotations

from typing import NamedTuple

from . import _core

GATHER_CHOICES = ("auto", "hardware", "scalar")

# How many of the latest compilations of unpickled kernels, and of modules, are kept for reuse.
MOST_SHARED = 128

# Tests set this to run the code of an older CPU on this one.
running_cpu: str | None = None


def gather_choice(gather: str) -> int:
    if gather not in GATHER_CHOICES:
        raise ValueError(f"gather must be 'auto', 'hardware' or 'scalar', not {gather!r}")
    return GATHER_CHOICES.index(gather)


class Job(NamedTuple):
    """The arguments of `_core.compile`; see csrc/python/compile.h."""

    module: _core.Module
    inserts_checks: bool
    gather: int
    cpu: str | None
    uses_cache: bool = False
    steps: tuple[_core.Step, ...] = ()
    checks_edits: bool = False
