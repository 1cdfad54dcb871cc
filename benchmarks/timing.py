"""What the benchmarks share."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from functools import partial
from timeit import Timer
from types import FunctionType
from typing import Any

Times = dict[str, float]


def with_loop(kernel: FunctionType, loop: Callable[..., range]) -> FunctionType:
    """The same function, with another kind of loop in place of `lanes`."""
    return FunctionType(kernel.__code__, {**kernel.__globals__, "lanes": loop}, kernel.__name__)


def repeated(function: Callable[..., Any], args: tuple[Any, ...], calls: int) -> Callable[[], Any]:
    """Makes that many calls, in a loop that adds as little as it can."""
    names = {f"a{number}": arg for number, arg in enumerate(args)}
    timer = Timer(f"f({', '.join(names)})", globals={"f": function, **names})
    return partial(timer.timeit, calls)


def fastest(contenders: dict[str, Callable[[], Any]], seconds: float, rounds: int = 5) -> Times:
    """The least time of each, over rounds in which all take turns in a shuffled order."""
    best = dict.fromkeys(contenders, float("inf"))
    shuffler = random.Random(0)
    deadline = time.perf_counter() + seconds
    while rounds > 0 or time.perf_counter() < deadline:
        for name, run in shuffler.sample(list(contenders.items()), len(contenders)):
            # The first run takes the caches and the vector units over from the one before.
            for _ in range(2):
                start = time.perf_counter()
                run()
                best[name] = min(best[name], time.perf_counter() - start)
        rounds -= 1
    return best
