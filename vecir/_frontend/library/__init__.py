"""The functions and methods that a kernel may call. Each module adds its own to the registry."""

from . import (  # noqa: F401
    builtins,
    creation,
    elementwise,
    joining,
    loops,
    math,
    picking,
    products,
    reductions,
    sorting,
    views,
)
