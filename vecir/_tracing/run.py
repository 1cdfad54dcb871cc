"""`vecir.trace`, and the record that it gives."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

import vecir._core as _core

from .. import _options
from .._calls.arrays import Array
from .._calls.lists import pack
from .._experiments.copies import copies_as_given, with_copies, with_own_memory
from .._kernels.kernel import Kernel
from .._modules.module import Compilation
from .._tuples import leaves
from .decode import Statistics, Traced, decode
from .shuffles import Shuffle, shuffles_in

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_LIMIT = 100_000
NO_LIMIT = 2**56


class Trace(Mapping[str, Array]):
    """For each array that was touched, by name, a structured array with a row for each lane.

    A step is one access by all its lanes. The rows are in the order of the steps, and have:

    step       its number, counted over all arrays
    lane       the lane's number; 0 in a scalar access
    on         whether the lane touched an element
    index      that element, with an entry for each axis; -1 if the lane is off
    store      whether the access writes
    duplicate  whether another lane of the step touched the same element
    op         the op in the vector IR, such as "vector.gather"
    line       the source line
    """

    __module__ = "vecir"
    __eq__, __hash__ = object.__eq__, object.__hash__

    truncated: bool
    """Whether the call made more accesses than the limit let the record hold."""
    statistics: dict[str, Statistics]
    """For each array: `lanes_on`, `cache_lines` and `collisions`."""

    def __init__(
        self, function: str, arrays: dict[str, Traced], truncated: bool, shuffles: list[Shuffle]
    ) -> None:
        self._function = function
        self._arrays = arrays
        self._shuffles = shuffles
        self.truncated = truncated
        self.statistics = {name: traced.statistics for name, traced in arrays.items()}

    def __getitem__(self, name: str) -> Array:
        return self._traced(name).rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        lines = [f"  {name}: {traced.summary()}" for name, traced in self._arrays.items()]
        lines += [f"  {shuffle.summary()}" for shuffle in self._shuffles]
        return "\n".join([self._title(), *lines])

    def plot(self, *names: str) -> Figure:
        """A matplotlib figure of these arrays.

        By default it has those with scattered accesses, and the shuffles of MLIR or builder code.
        """
        from .picture import draw, most_telling

        chosen = {name: self._traced(name) for name in names} or most_telling(self._arrays)
        return draw(self._title(), chosen, [] if names else self._shuffles)

    def _repr_png_(self) -> Any:
        if not (self._arrays or self._shuffles) or find_spec("matplotlib") is None:
            return None
        from .picture import as_png

        return as_png(self.plot())

    def _traced(self, name: str) -> Traced:
        if name not in self._arrays:
            raise KeyError(f"the trace has no array {name!r}; it has {list(self._arrays)}")
        return self._arrays[name]

    def _title(self) -> str:
        count = sum(len(traced.rows) for traced in self._arrays.values())
        if self.truncated:
            return f"Trace of {self._function}, cut short by its limit after {count:,} lanes"
        return f"Trace of {self._function}" + (
            "" if count or self._shuffles else ", which touched no array"
        )


def _columns_of(name: str, given: Any) -> list[Any]:
    lent: dict[int, Any] = {}
    _, *columns = pack(given, name, lent)
    if any(isinstance(each, np.ndarray) for each in lent.values()):
        raise TypeError("vecir.trace cannot follow the arrays in a list; pass them as a tuple")
    return columns


def _kernel_call(
    kernel: Kernel, args: tuple[Any, ...], keywords: dict[str, Any]
) -> tuple[_options.Job, str, list[Any]]:
    bound = kernel._bind(*args, **keywords)
    key = kernel._key_of(bound)
    translated, entries = kernel._translate(key), (entry for entry in key if entry.sort != "tuple")
    values = []
    for (name, leaf), entry in zip(leaves("", bound), entries, strict=True):
        if entry.sort == "list":
            values += [column for column, _ in zip(_columns_of(name, leaf), entries, strict=False)]
        elif entry.sort != "constant":
            values.append(leaf)
    values += [array for _, array in translated.hidden]
    return kernel._job(translated), kernel._definition.code.co_name, values


def _origin_of(function: _core.Function) -> _options.Job:
    made = function._origin
    assert isinstance(made, Compilation)
    return made.job(_options.running_cpu)


def trace(
    function: Callable[..., Any], /, *args: Any, limit: int = DEFAULT_LIMIT, **keywords: Any
) -> Trace:
    """Run a kernel, or a function of an executable, and record which lane touched which element.

    It is compiled anew with a recorder at each access, and runs on copies of the arrays, on one
    thread. The record holds at most `limit` lanes, on or off.
    """
    if operator.index(limit) < 1:
        raise ValueError(f"limit must be at least 1, not {limit}")
    if isinstance(function, Kernel):
        origin, name, values = _kernel_call(function, args, keywords)
    elif not isinstance(function, _core.Function):
        raise TypeError(
            "vecir.trace takes a function with @vecir.jit, or one of an executable such as "
            f"vecir.compile(module).name, not {type(function).__name__}"
        )
    elif keywords:
        raise TypeError(f"{function.__name__} takes no keyword arguments")
    else:
        origin, name, values = _origin_of(function), function.__name__, list(args)

    job = origin._replace(uses_cache=False)  # the code holds the recorder's address
    functions, sites, recorder = _core.instrument(job, name, min(limit, NO_LIMIT))
    copies = with_copies(with_own_memory(tuple(values)), copies_as_given)
    next(each for each in functions if each.__name__ == name)(*copies)
    rows, buffers, truncated = _core.read_recorder(recorder)
    return Trace(name, decode(sites, rows, buffers), truncated, shuffles_in(job.module, name))
