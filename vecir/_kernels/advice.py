"""The features that kernels lack, each with the way round it."""

from __future__ import annotations

from typing import Any

NO_STRINGS = (
    "strings that are made at run time are not supported, but in 'print' and 'raise'; use integer "
    "codes, or an array of bytes from np.frombuffer(text.encode(), np.uint8)"
)
NO_DICTS = (
    "dicts are not supported; number the keys outside, as np.unique(keys, return_inverse=True) "
    "does, and index an array; or keep the keys sorted, and use np.searchsorted"
)
NO_SETS = (
    "sets are not supported; use an array of flags for small integers, 'in' on a tuple or a list "
    "for a few items, or np.unique"
)
NO_GENERATORS = (
    "generators and iterators are not supported; build a list, with append or a list comprehension"
)
NO_RANDOM = (
    "random numbers are not supported; draw them outside, as with rng.random(n), and pass the array"
)
NO_EXTENSIONS = (
    "Numba's extension API is not supported; write an overload as a kernel that branches on "
    "isinstance or on a dtype, an intrinsic as a kernel or in MLIR, and a class as a named tuple"
)
NO_STENCILS = "Numba's stencils are not supported; write the loop over the inner elements"
NO_OBJECTS = "a kernel makes no objects; use a named tuple, with arrays for the fields that change"

_BY_NAME = {
    **dict.fromkeys("dict Dict defaultdict Counter OrderedDict".split(), NO_DICTS),
    **dict.fromkeys("set frozenset Set".split(), NO_SETS),
    **dict.fromkeys(["stencil", "StencilFunc"], NO_STENCILS),
    **dict.fromkeys("iter next generator".split(), NO_GENERATORS),
    **dict.fromkeys("chr repr format bytes hex bin oct".split(), NO_STRINGS),
}
_BY_PACKAGE = {
    "random": NO_RANDOM,
    "numpy.random": NO_RANDOM,
    "itertools": NO_GENERATORS,
    "numba": NO_EXTENSIONS,
    "numpy": "this part of NumPy is not supported; write it as a loop, or call it outside",
    "scipy": "SciPy is not supported; write it as a kernel, or call it outside",
}


def advice_on(feature: Any) -> str | None:
    """For a function, a method or a class."""
    owner = getattr(feature, "__self__", None)
    module = (
        getattr(feature, "__module__", None) or type(feature if owner is None else owner).__module__
    )
    name = str(getattr(feature, "__qualname__", type(feature).__name__)).partition(".")[0]
    if module.partition(".")[0] in ("builtins", "collections", "numba") and name in _BY_NAME:
        return _BY_NAME[name]
    found = (text for known, text in _BY_PACKAGE.items() if f"{module}.".startswith(f"{known}."))
    return next(found, None)
