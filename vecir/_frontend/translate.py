"""A whole kernel, as a module with one function."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from .._core import Function, Key, Module, Specialization
from .._errors import CompileError
from .._quoting import quoted
from .arguments import Arguments
from .definition import Definition
from .emitter import Emitter
from .frame import Translation
from .merging import ArrayForm, Form, flatten, form_of
from .outer import Guard
from .statements import run_function
from .values import Const, Kind, Refusal, describe


@dataclass(frozen=True)
class Translated:
    module: Module
    result_form: Any
    """How to return the results; see `call_function` in csrc/python/function.h."""
    guards: tuple[Guard, ...]
    hidden: tuple[tuple[str, Any], ...]
    warnings: list[tuple[str, int, str]]

    def specialization(self, key: Key, function: Function) -> Specialization:
        names, arrays = zip(*self.hidden, strict=True) if self.hidden else ((), ())
        return Specialization(
            (key, function, self.result_form, self.guards, self.hidden, Key(arrays, names))
        )


def _as_memrefs(form: Form) -> Form:
    if isinstance(form, tuple):
        return tuple(map(_as_memrefs, form))
    return replace(form, as_indices=None) if isinstance(form, ArrayForm) else form


def _result_form(form: Form) -> Any:
    if isinstance(form, tuple):
        return tuple(map(_result_form, form))
    if isinstance(form, Kind):
        return form.python_type if form.weak else form.dtype
    if isinstance(form, ArrayForm):
        return form.kind.dtype
    assert isinstance(form, Const)
    if form.value is not None:
        raise Refusal(f"a kernel returns numbers, arrays and tuples of them, not {describe(form)}")
    return None


def translate(definition: Definition, parameters: list[str], key: Key) -> Translated:
    e, tree = Emitter(), definition.parse()
    e.location = place = (definition.filename, tree.lineno, tree.col_offset + 1)
    arguments = Arguments(e)
    shared = Translation(e, arguments)
    words = iter(key)
    given = {name: arguments.declare(name, words) for name in parameters}

    try:
        result = run_function(shared, definition, given)
        form = _as_memrefs(form_of(result, keeps_numbers=False))
        result_form = _result_form(form)
        results = flatten(e, result, form)
    except Refusal as refusal:
        raise CompileError(str(refusal), *place) from None
    except CompileError as error:
        # The file may have been edited, or lie on another machine.
        for caller in shared.call_stack:
            if caller.filename == error.filename and (line := caller.text.line(error.line)):
                error._show(line)
        raise
    except RecursionError:
        raise CompileError(
            "this kernel nests too deeply; split its longest expression or block", *place
        ) from None
    result_types = [str(ir.type) for ir in results]
    e.add("func.return", results)

    attributes = {
        "sym_name": quoted(definition.code.co_name),
        "function_type": f"({', '.join(arguments.types)}) -> ({', '.join(result_types)})",
        "arg_attrs": f"[{', '.join(arguments.attributes)}]",
    }
    with e.inside(e.builder.top_block()):
        e.add("func.func", [], [], attributes, [e.entry])
    guards = tuple(shared.resolver.guards.values())
    return Translated(
        e.builder.finish(),
        result_form,
        guards,
        tuple(arguments.hidden),
        list(shared.warnings),
    )
