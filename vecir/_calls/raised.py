"""The names under which compiled code knows the classes of exceptions."""

from __future__ import annotations

import builtins
from weakref import WeakValueDictionary

# A class lives as long as code that raises it, since that checks the variable which it came from.
_CLASSES: WeakValueDictionary[str, type[BaseException]] = WeakValueDictionary()


def name_of(error: type[BaseException]) -> str:
    if error.__module__ == "builtins" and hasattr(builtins, error.__name__):
        return error.__name__
    name = f"{error.__module__}.{error.__qualname__}"
    while _CLASSES.setdefault(name, error) is not error:
        name += "'"
    return name


def class_named(name: str) -> type[BaseException]:
    """The extension calls this. IR text may name anything."""
    found = _CLASSES.get(name) or getattr(builtins, name, None)
    return found if isinstance(found, type) and issubclass(found, BaseException) else RuntimeError
