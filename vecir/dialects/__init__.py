"""A module for each dialect, with a function for each of its ops, for use under `vecir.build`."""

import sys as _sys

from .._builder.dialects import dialect_module as _dialect_module
from .._builder.regions import Block
from .._builder.table import dialects as _dialects
from .._builder.values import Value

__all__ = ["Block", "Value"]

for _name, _ops in _dialects().items():
    globals()[_name] = _sys.modules[f"{__name__}.{_name}"] = _dialect_module(_name, _ops)
    # A star import must not hide the package behind the dialect of its name.
    __all__ += [_name] if _name != "vecir" else []
