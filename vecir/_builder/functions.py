"""`vecir.build`, and the functions of a module and their calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, overload

import vecir._core as _core

from .._modules.module import Module, Source
from .._modules.quoting import quoted
from .draft import (
    Draft,
    Place,
    Scope,
    building,
    current_draft,
    faults_at,
    invalid,
    is_building,
    users_place,
)
from .regions import annotated_types, end_region, run_in
from .values import Operand, Operands, as_list, as_values, emit, returned, types_of

Body = Callable[..., Any]


def _function_type(dialect: str, inputs: list[str], results: list[str]) -> str:
    if dialect == "func":
        return f"({', '.join(inputs)}) -> ({', '.join(results)})"
    if len(results) > 1:
        raise invalid("'llvm.func' gives at most one result")
    return f"!llvm.func<{results[0] if results else 'void'} ({', '.join(inputs)})>"


def define(
    draft: Draft,
    dialect: str,
    name: str,
    types: Sequence[str],
    body: Body,
    declared_at: Place | None = None,
) -> None:
    """Each of `types` may be followed by the dictionary of its argument's attributes.

    With `declared_at`, the function replaces a declaration at that place, and is private too.
    """
    place = declared_at or users_place()
    if not all(isinstance(type, str) for type in types):
        raise TypeError('types are written as text, as in @vecir.build("memref<?xf32>", "index")')
    split = [type.partition("{") for type in types or annotated_types(body)]
    scope = Scope(draft, [type for type, _, _ in split], None)
    with draft.whole_statements():
        outcome = run_in(scope, body)
    end_region(scope, f"{dialect}.return", outcome, place=place)

    exits = (block for block in [scope, *scope.others] if block.terminator == f"{dialect}.return")
    results = types_of(next(exits, Scope(draft, [], None)).yielded)
    inputs = [str(argument.type) for argument in scope.arguments]
    attributes = {
        "sym_name": quoted(name),
        "function_type": _function_type(dialect, inputs, results),
    }
    if declared_at:
        attributes["sym_visibility"] = quoted("private")
    if any(brace for _, brace, _ in split):
        attributes["arg_attrs"] = f"[{', '.join(brace + rest or '{}' for _, brace, rest in split)}]"
    if draft.builder.function_signature(name):
        raise invalid(f"the module already has a function @{name}; give this one a name=", place)
    top = draft.builder.top_block()
    with faults_at(place):
        draft.builder.add_op(
            top, (*place, 0), f"{dialect}.func", [], [], attributes, [scope.blocks], [], True
        )


class _Built(Module):
    """A module with a main function, which another function that is being built can call."""

    _name: str

    def __call__(self, *operands: Operand) -> Any:
        if not is_building():
            raise TypeError(f"this is a Module; to run it, call vecir.compile(module).{self._name}")
        return call(self._name, operands, module=self)


def _name_of(body: Body, name: str | None) -> str:
    return name or getattr(body, "__name__", "main").replace("<lambda>", "main")


@overload
def build(body: Body, /) -> _Built: ...
@overload
def build(*types: str, name: str | None = None) -> Callable[[Body], _Built]: ...
def build(*types: Any, name: str | None = None) -> Any:
    """Runs the decorated function once, on values of these types, and gives its ops as a Module.

    What the function returns are the results. Calling the Module from another function that is
    being built calls its function, and brings it into that module.
    """

    def decorate(body: Body) -> _Built:
        with building(Draft(_core.Builder())) as draft:
            define(draft, "func", _name_of(body, name), types, body)
            module = _Built(draft.builder.finish(), Source())
        module._name = _name_of(body, name)
        return module

    if len(types) == 1 and callable(types[0]):
        return build(name=name)(types[0])
    return decorate


def _definer(dialect: str, types: Sequence[str], name: str | None) -> Callable[[Body], Body]:
    def decorate(body: Body) -> Body:
        define(current_draft(), dialect, _name_of(body, name), types, body)
        return lambda *operands: call(_name_of(body, name), operands)

    return decorate


def func(*types: str, name: str | None = None) -> Callable[[Body], Body]:
    """Like `vecir.build`, but adds the function to the module that is being built."""
    return _definer("func", types, name)


def llvm_func(*types: str, name: str | None = None) -> Callable[[Body], Body]:
    """Adds an `llvm.func` to the module that is being built."""
    return _definer("llvm", types, name)


def call(
    callee: str | Callable[..., Any],
    operands: Operands = (),
    *,
    type: Sequence[str] | None = None,
    module: Module | None = None,
) -> Any:
    """Calls a function by name, after bringing in the contents of `module`.

    A function that is not finished yet, as in recursion, needs its result types in `type`. The
    callee may also be a kernel, a function of an executable, or one with `@vecir.build`.
    """
    if not isinstance(callee, str):
        from .calls import call_compiled

        bind = getattr(callee, "_bind", lambda *args: args)
        return call_compiled(callee, bind(*as_list(operands)))
    draft = current_draft()
    if module is not None:
        with faults_at(users_place()):
            draft.builder.include(module._handle)
    known = draft.builder.function_signature(callee)
    if known is None and type is None:
        raise invalid(f"the module has no finished function @{callee}, so the call needs type=")
    kind, inputs, results = known or ("func.func", [], as_list(type))
    attributes = {"callee": f"@{quoted(callee)}"}
    attributes |= {"op_bundle_sizes": "[]"} if kind == "llvm.func" else {}
    name = kind.replace(".func", ".call")
    arguments = [as_values(operands, inputs)]
    return returned(emit(name, arguments, results, attributes, stands_alone=bool(known)))
