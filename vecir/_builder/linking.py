"""`Module.link`: bodies for the functions that a module only declares."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import vecir._core as _core

from .._errors import VerifyError
from .._kernels.kernel import Kernel
from .._modules.module import Module
from .calls import converted
from .draft import current_draft, invalid
from .functions import _Built, call, define
from .graph import Op
from .values import Value, as_list


def is_linkable(callee: object) -> bool:
    return isinstance(callee, Kernel | _core.Function | _Built)


def _declarations(root: Op) -> dict[str, Op]:
    functions = (op for op in root.regions[0] if op.name == "func.func" and not op.regions[0])
    return {op.attributes["sym_name"][1:-1]: op for op in functions}


def declared_names(module: Module) -> list[str]:
    first = next(module.walk(), None)
    return list(_declarations(first.parent)) if first and first.parent else []


def _forwarding(callee: Any, results: list[str]) -> Callable[..., Any]:
    def body(*arguments: Value) -> list[Value]:
        given = as_list(call(callee, arguments))
        if len(given) != len(results):
            count = f"{len(results)} result{'s' * (len(results) != 1)}"
            raise invalid(f"it is declared with {count}, but gives {len(given)}")
        return list(map(converted, given, results))

    return body


def linker(functions: Mapping[str, Any]) -> Callable[[Op], None]:
    """The pass that makes each of those declarations call its function."""

    def link(root: Op) -> None:
        draft, declarations = current_draft(), _declarations(root)
        for name, callee in functions.items():
            if name not in declarations:
                known = ", ".join(declarations) or "none"
                raise TypeError(f"the module declares no @{name} without a body; it has {known}")
            declaration, signature = declarations[name], draft.builder.function_signature(name)
            assert signature
            declaration.erase()
            place = declaration._handle.place
            try:
                define(draft, "func", name, signature[1], _forwarding(callee, signature[2]), place)
            except VerifyError as error:
                raise invalid(f"cannot link @{name}: {error.message}", place) from None

    return link
