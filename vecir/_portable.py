"""How pickle, copy and Dask treat kernels, modules and executables."""

from __future__ import annotations

from typing import Any, TypeVar

Same = TypeVar("Same")


class Portable:
    """Pickles by value. As with a function, a copy is the thing itself."""

    def __reduce__(self) -> tuple[Any, ...]:
        from ._stored import reduce

        return reduce(self)

    def __dask_tokenize__(self) -> object:
        from ._stored import record_of

        return record_of(self).__dask_tokenize__()

    def __copy__(self: Same) -> Same:
        return self

    def __deepcopy__(self: Same, memo: object) -> Same:
        return self
