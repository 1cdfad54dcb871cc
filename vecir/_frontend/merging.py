"""Where branches or iterations meet, values take one form, and pass as a flat list of IR values.

None stands for a value that does not matter, since nothing reads it on that path.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

from .arrays import any_layout_type, any_shape_type, as_memref, whole_array
from .casts import convert
from .emitter import Emitter
from .values import (
    BOOL,
    TRUE,
    Array,
    Const,
    Ir,
    Kind,
    Maybe,
    Refusal,
    Scalar,
    Span,
    Value,
    describe,
    is_number,
    kind_of,
    promote,
)


@dataclass(frozen=True)
class IndexForm:
    """Views of one argument pass as their indices, so that each lane can have its own."""

    buffer: Ir
    axes: tuple[int, ...]
    """For each, 0 if it is fixed, or how many of a Span's size, start and step it needs."""


def _index_form_of(view: Array) -> IndexForm | None:
    if not view.is_given:
        return None
    counts = (
        (3 if axis.step else 2 if axis.start else 1) if isinstance(axis, Span) else 0
        for axis in view.axes
    )
    return IndexForm(view.buffer, tuple(counts))


def _join_index_forms(a: IndexForm | None, b: IndexForm | None) -> IndexForm | None:
    if not a or not b or a.buffer is not b.buffer:
        return None
    same_axes = list(map(bool, a.axes)) == list(map(bool, b.axes))
    return IndexForm(a.buffer, tuple(map(max, a.axes, b.axes))) if same_axes else None


def _indices_of(e: Emitter, view: Array, form: IndexForm) -> Iterator[Ir]:
    for axis, count in zip(view.axes, form.axes, strict=True):
        if isinstance(axis, Span):
            yield from [axis.size, axis.start or e.index(0), axis.step or e.index(1)][:count]
        else:
            yield axis


@dataclass(frozen=True)
class ArrayForm:
    kind: Kind
    rank: int
    buffer_type: str | None
    """The type of the whole arrays that meet here, or None if it takes any view."""
    as_indices: IndexForm | None = None

    @property
    def ir(self) -> str:
        return self.buffer_type or any_layout_type(self.kind, self.rank)


@dataclass(frozen=True)
class MaybeForm:
    form: Form | None


Form: TypeAlias = "Kind | Const | ArrayForm | MaybeForm | tuple[Form, ...]"


def form_of(value: Value, keeps_numbers: bool = True) -> Form:
    if isinstance(value, tuple):
        return tuple(form_of(item, keeps_numbers) for item in value)
    if isinstance(value, Array):
        buffer_type = any_shape_type(value) if value.is_whole else None
        return ArrayForm(value.kind, len(value.spans), buffer_type, _index_form_of(value))
    if isinstance(value, Maybe):
        return MaybeForm(None if value.value is None else form_of(value.value, keeps_numbers))
    return (
        value
        if isinstance(value, Const) and (keeps_numbers or not is_number(value))
        else kind_of(value)
    )


def _describe_form(form: Form) -> str:
    if isinstance(form, ArrayForm):
        return f"a {form.rank}-D array of {form.kind.dtype}"
    if isinstance(form, tuple):
        return f"a tuple of {len(form)}"
    return describe(form) if isinstance(form, Const) else str(form)


def _are_equal(a: Const, b: Const) -> bool:
    return a.value is b.value or (
        type(a.value) is type(b.value) and is_number(a) and repr(a.value) == repr(b.value)
    )


def join(a: Form | None, b: Form | None, subject: str) -> Form | None:
    if a is None or b is None:
        return b if a is None else a
    if isinstance(a, MaybeForm) or isinstance(b, MaybeForm):
        first, second = (form.form if isinstance(form, MaybeForm) else form for form in (a, b))
        return MaybeForm(join(first, second, subject))
    if isinstance(a, Const) and isinstance(b, Const) and _are_equal(a, b):
        return a
    a, b = (
        kind_of(form) if isinstance(form, Const) and is_number(form) else form for form in (a, b)
    )
    if isinstance(a, Kind) and isinstance(b, Kind):
        return promote(a, b)
    if isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b):
        return tuple(
            form for pair in zip(a, b, strict=True) if (form := join(*pair, subject)) is not None
        )
    if (
        isinstance(a, ArrayForm)
        and isinstance(b, ArrayForm)
        and (a.kind, a.rank) == (b.kind, b.rank)
    ):
        buffer_type = a.buffer_type if a.buffer_type == b.buffer_type else None
        return ArrayForm(a.kind, a.rank, buffer_type, _join_index_forms(a.as_indices, b.as_indices))
    raise Refusal(
        f"{subject} is {_describe_form(a)} on one path and {_describe_form(b)} on another; "
        "give it one type on both"
    )


def ir_types(form: Form | None) -> list[str]:
    if isinstance(form, tuple):
        return [type for item in form for type in ir_types(item)]
    if isinstance(form, MaybeForm):
        return [] if form.form is None else ["i1", *ir_types(form.form)]
    if isinstance(form, ArrayForm) and form.as_indices:
        return ["index"] * sum(max(count, 1) for count in form.as_indices.axes)
    return [form.ir] if isinstance(form, Kind | ArrayForm) else []


def _placeholder(e: Emitter, form: ArrayForm) -> Ir:
    single = e.op("memref.alloca", to=f"memref<{'1x' * form.rank}{form.kind.ir}>")
    return e.op(
        "memref.cast",
        e.op("memref.cast", single, to=any_layout_type(form.kind, form.rank)),
        to=form.ir,
    )


def flatten(e: Emitter, value: Value | None, form: Form | None) -> list[Ir]:
    if isinstance(form, tuple):
        items = value if isinstance(value, tuple) else [None] * len(form)
        return [ir for pair in zip(items, form, strict=True) for ir in flatten(e, *pair)]
    if isinstance(form, MaybeForm) and form.form is not None:
        maybe = value if isinstance(value, Maybe) else Maybe(TRUE, value)
        return [convert(e, maybe.is_set, BOOL), *flatten(e, maybe.value, form.form)]
    if isinstance(form, Kind):
        return [e.number(0, form) if value is None else convert(e, value, form)]
    if isinstance(form, ArrayForm) and form.as_indices:
        if isinstance(value, Array):
            return list(_indices_of(e, value, form.as_indices))
        return [e.index(0) for _ in ir_types(form)]
    if isinstance(form, ArrayForm):
        return [
            as_memref(e, value, form.buffer_type is None)
            if isinstance(value, Array)
            else _placeholder(e, form)
        ]
    return []


def rebuild(e: Emitter, form: Form, parts: Iterator[Ir]) -> Value:
    if isinstance(form, tuple):
        return tuple(rebuild(e, item, parts) for item in form)
    if isinstance(form, MaybeForm):
        if form.form is None:
            return Maybe(Const(False), None)
        return Maybe(Scalar(BOOL, next(parts)), rebuild(e, form.form, parts))
    if isinstance(form, ArrayForm) and form.as_indices:
        axes = (
            Span(*islice(parts, count)) if count else next(parts) for count in form.as_indices.axes
        )
        return Array(form.kind, form.as_indices.buffer, tuple(axes), is_given=True)
    if isinstance(form, ArrayForm):
        return whole_array(e, form.kind, next(parts), form.rank)
    return Scalar(form, next(parts)) if isinstance(form, Kind) else form


Variables: TypeAlias = "dict[str, Value]"
Forms: TypeAlias = "dict[str, Form]"


def _subject(name: str) -> str:
    return f"'{name}'" if name.isidentifier() else name


def join_into(
    forms: Forms, variables: Variables, names: list[str], keeps_numbers: bool = True
) -> Forms:
    joined = {
        name: join(
            forms.get(name),
            form_of(variables[name], keeps_numbers) if name in variables else None,
            _subject(name),
        )
        for name in names
    }
    return {name: form for name, form in joined.items() if form is not None}


def flatten_all(e: Emitter, variables: Variables, forms: Forms) -> list[Ir]:
    return [ir for name, form in forms.items() for ir in flatten(e, variables.get(name), form)]


def rebuild_all(e: Emitter, forms: Forms, parts: list[Ir]) -> Variables:
    remaining = iter(parts)
    return {name: rebuild(e, form, remaining) for name, form in forms.items()}


def all_types(forms: Forms) -> list[str]:
    return ir_types(tuple(forms.values()))
