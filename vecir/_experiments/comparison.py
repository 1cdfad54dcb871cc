"""`vecir.compare`: that several versions of a function agree, and how long each takes."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._calls.arrays import Array
from .copies import arrays_in, copies_as_given, unbroadcast, with_copies, with_own_memory
from .outcomes import Outcome, argument_names, attempt, difference
from .progress import Progress

Variants = Mapping[str, Callable[..., Any]]

TURN_SECONDS = 0.002  # a variant is called for so long before the next takes over
SECONDS_FOR_EACH = 0.05
FEWEST_ROUNDS = 3


def duration(seconds: float) -> str:
    units = ("s", 1.0), ("ms", 1e-3), ("\u00b5s", 1e-6), ("ns", 1e-9)
    unit, size = next((pair for pair in units if seconds >= 0.9995 * pair[1]), units[-1])
    amount = seconds / size
    return f"{amount:.{(amount < 99.95) + (amount < 9.995)}f} {unit}"


class Comparison:
    """What `vecir.compare` and `Kernel.tune` return. It prints as a table."""

    __module__ = "vecir"

    times: dict[str, float]
    """For each variant, in the order given, the seconds of its fastest call."""
    best: Callable[..., Any]
    """The variant with the least time."""

    def __init__(self, variants: Variants, times: dict[str, float]) -> None:
        self.times = times
        self.best = variants[min(times, key=times.__getitem__)]

    def _rows(self) -> list[tuple[str, str, str]]:
        """Each name, its time, and that as a multiple of the least."""
        least = min(self.times.values())
        return [
            (
                str(name),
                duration(seconds),
                f"{seconds / least:.2f}\u00d7" if seconds > least else "best",
            )
            for name, seconds in self.times.items()
        ]

    def __repr__(self) -> str:
        rows = self._rows()
        width = max(len(name) for name, _, _ in rows)
        return "\n".join(f"{name:<{width}}  {time:>8}  {ratio:>8}" for name, time, ratio in rows)

    def _repr_html_(self) -> str:
        from .._notebook import views

        return views.comparison(self)


def _memory_of(args: tuple[Any, ...]) -> list[Array]:
    return arrays_in(with_own_memory(args))


def _bytes_of(array: Array) -> bytes:
    return unbroadcast(array).tobytes()


def _check(
    variants: Variants,
    args: tuple[Any, ...],
    rtol: float | None,
    atol: float | None,
    progress: Progress,
) -> set[int]:
    """Gives the positions, among the arrays, of those that some variant changes."""
    __tracebackhide__ = True
    (first_name, first), *others = variants.items()
    copies = with_copies(args, copies_as_given)
    with np.errstate(all="ignore"):
        expected = Outcome(first(*copies), copies)
    originals = [_bytes_of(array) for array in _memory_of(args)]

    def changed_in(outcome: Outcome) -> set[int]:
        return {i for i, a in enumerate(_memory_of(outcome.args)) if _bytes_of(a) != originals[i]}

    changed = changed_in(expected)
    for done, (name, variant) in enumerate(others, 1):
        progress.show(f"checking {name}", done / len(variants))
        actual = attempt(variant, with_copies(args, copies_as_given))
        disagreement = f"{name!r} disagrees with {first_name!r}"
        if actual.has_raised:
            raise AssertionError(f"{disagreement}: it {actual.told()}") from actual.result
        if found := difference(actual, expected, argument_names(variant, len(args)), rtol, atol):
            raise AssertionError(f"{disagreement}: {found}")
        changed |= changed_in(actual)
    return changed


def _take_turn(
    variant: Callable[..., Any], args: tuple[Any, ...], restored: list[tuple[Array, Array]]
) -> float:
    """The time of its fastest call. Each call starts from the same data."""
    clock, fastest = time.perf_counter, math.inf
    end = clock() + TURN_SECONDS
    while True:
        for copy, original in restored:
            copy[...] = original
        start = clock()
        variant(*args)
        stop = clock()
        fastest = min(fastest, stop - start)
        if stop >= end:
            return fastest


def _time(
    variants: Variants, args: tuple[Any, ...], changed: set[int], progress: Progress
) -> dict[str, float]:
    """All work on the same memory, and in a new order each round, so that none is favoured."""
    copies = with_copies(args, copies_as_given)
    pairs = list(zip(_memory_of(copies), _memory_of(args), strict=True))
    restored = [pairs[i] for i in sorted(changed) if pairs[i][0].flags.writeable]
    times, shuffler = dict.fromkeys(variants, math.inf), random.Random(0)
    start, turns, share = time.perf_counter(), 0, 0.0
    while share < 1:
        for name in shuffler.sample(list(variants), len(variants)):
            progress.show(f"timing {name}", share)
            with np.errstate(all="ignore"):
                times[name] = min(times[name], _take_turn(variants[name], copies, restored))
            turns += 1
            elapsed = time.perf_counter() - start
            share = min(turns / FEWEST_ROUNDS, elapsed / SECONDS_FOR_EACH) / len(variants)
    return times


def compare(
    variants: Variants, /, *args: Any, rtol: float | None = None, atol: float | None = None
) -> Comparison:
    """Check that the variants agree on copies of `args`, and then time them in turns.

    `variants` maps names to any callables. One whose result or arrays differ from the first's
    raises AssertionError. The tolerances are those of `vecir.testing.assert_matches`.
    """
    __tracebackhide__ = True
    if not isinstance(variants, Mapping):
        raise TypeError(f"expected a dict of names and callables, not {type(variants).__name__}")
    if not variants:
        raise ValueError("there are no variants to compare")
    for name, variant in variants.items():
        if not callable(variant):
            raise TypeError(f"the variant {name!r} is a {type(variant).__name__}, not a callable")
    with Progress() as progress:
        changed = _check(variants, args, rtol, atol, progress)
        return Comparison(variants, _time(variants, args, changed, progress))
