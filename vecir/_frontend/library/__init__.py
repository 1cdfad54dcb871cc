"""The functions and methods that a kernel may call. Each module adds its own to the registry."""

from . import (  # noqa: F401
    builtins,
    closeness,
    complexes,
    creation,
    elementwise,
    foreign,
    joining,
    loops,
    math,
    matrices,
    numba,
    objects,
    picking,
    products,
    reductions,
    samples,
    sets,
    sorting,
    views,
)
