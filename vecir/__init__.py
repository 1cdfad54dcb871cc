"""A compiler for gather/scatter kernels on NumPy arrays."""

import importlib as _importlib
import typing as _typing

try:
    _importlib.import_module("vecir._core")
except ModuleNotFoundError as missing:
    if missing.name != "vecir._core":
        raise
    raise ImportError(
        f"vecir's extension is not built in {__path__[0]}. In a checkout, run `make build` or "
        "`pip install -e .`; to use an installed vecir, leave the checkout's folder."
    ) from None

from . import testing
from ._errors import CompileError, Error, ParseError, PerformanceWarning, VerifyError
from ._inspection.stages import Inspection
from ._kernels.kernel import Kernel, jit, njit
from ._kernels.loops import lanes, prange
from ._kernels.threads import get_num_threads, set_num_threads
from ._modules.module import Executable, Module, compile, parse, passes
from ._modules.passes import pattern

if _typing.TYPE_CHECKING:
    from . import dialects
    from ._builder.functions import build
    from ._builder.graph import Op
    from ._experiments.comparison import Comparison, compare
    from ._tracing.run import Trace, trace
    from ._ufuncs import guvectorize, vectorize
else:
    _LOADED_ON_USE = {
        "build": "_builder.functions",
        "Op": "_builder.graph",
        "compare": "_experiments.comparison",
        "Comparison": "_experiments.comparison",
        "trace": "_tracing.run",
        "Trace": "_tracing.run",
        "vectorize": "_ufuncs",
        "guvectorize": "_ufuncs",
    }

    def __getattr__(name):
        if name == "dialects":
            return _importlib.import_module("vecir.dialects")
        if name in _LOADED_ON_USE:
            return getattr(_importlib.import_module(f"vecir.{_LOADED_ON_USE[name]}"), name)
        raise AttributeError(f"module 'vecir' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


def load_ipython_extension(shell: _typing.Any) -> None:
    """IPython calls this for `%load_ext vecir`, which adds the `%%mlir` magic."""
    from ._notebook.magic import MlirMagics

    shell.register_magics(MlirMagics)


__version__ = "0.1.0"

__all__ = [
    "Comparison",
    "CompileError",
    "Error",
    "Executable",
    "Inspection",
    "Kernel",
    "Module",
    "Op",
    "ParseError",
    "PerformanceWarning",
    "Trace",
    "VerifyError",
    "build",
    "compare",
    "compile",
    "dialects",
    "get_num_threads",
    "guvectorize",
    "jit",
    "lanes",
    "njit",
    "parse",
    "passes",
    "pattern",
    "prange",
    "set_num_threads",
    "testing",
    "trace",
    "vectorize",
]
