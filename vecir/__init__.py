"""A compiler for gather/scatter kernels on NumPy arrays."""

try:
    import vecir._core as _core  # noqa: F401
except ModuleNotFoundError as missing:
    if missing.name != "vecir._core":
        raise
    raise ImportError(
        f"vecir's extension is not built in {__path__[0]}. In a checkout, run `make build` or "
        "`pip install -e .`; to use an installed vecir, leave the checkout's folder."
    ) from None

from . import dialects
from ._builder.functions import build
from ._errors import CompileError, Error, ParseError, PerformanceWarning, VerifyError
from ._inspection import Inspection
from ._module import Executable, Module, Op, compile, parse, passes

__version__ = "0.1.0"

__all__ = [
    "CompileError",
    "Error",
    "Executable",
    "Inspection",
    "Module",
    "Op",
    "ParseError",
    "PerformanceWarning",
    "VerifyError",
    "build",
    "compile",
    "dialects",
    "parse",
    "passes",
]
