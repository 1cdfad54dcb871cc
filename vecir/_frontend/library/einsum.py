"""Sums of products, by labelled axes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..arrays.assignment import as_array
from ..arrays.expression import Operand, lazy
from ..arrays.folding import combine
from ..arrays.shapes import common_sizes, require_equal, stretched
from ..arrays.views import Array
from ..emitter import Emitter, Ir
from ..kinds import promote
from ..registry import implements
from ..signals import Refusal
from ..values.base import Value
from ..values.constants import NONE, Constant
from ..values.numbers import Number, Scalar
from .reductions import reduce_axes

# A letter; or, for an axis that "..." stands for, its number from the end of those.
Label = str | int

_TERM = re.compile(r"([a-zA-Z]*)(\.\.\.)?([a-zA-Z]*)")


def _labels(term: str, rank: int | None, spare: int = 0) -> list[Label]:
    """Without a rank, "..." stands for `spare` axes."""
    match = _TERM.fullmatch(term)
    if not match:
        raise Refusal(f"'{term}' is no list of letters with at most one '...'", ValueError)
    before, dots, after = match.groups()
    spare = spare if rank is None else rank - len(before + after)
    if spare < 0 or (spare and not dots):
        raise Refusal(f"'{term}' does not label all axes, each once", ValueError)
    return [*before, *range(-spare, 0), *after]


def _parse(subscripts: str, arrays: Sequence[Array]) -> tuple[list[list[Label]], list[Label]]:
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    terms = given.split(",")
    if len(terms) != len(arrays):
        raise Refusal(f"'{subscripts}' has {len(terms)} operands, not {len(arrays)}", ValueError)
    inputs = [_labels(term, array.rank) for term, array in zip(terms, arrays, strict=True)]
    if not arrow:
        wanted = "..." + "".join(sorted(c for c in given if c.isalpha() and given.count(c) == 1))
    used = {label for labels in inputs for label in labels}
    output = _labels(wanted, None, sum(isinstance(label, int) for label in used))
    if len(set(output)) < len(output) or not used.issuperset(output):
        raise Refusal(f"'{wanted}' must have only labels of the operands, each once", ValueError)
    return inputs, output


@implements(np.einsum)
def _einsum(e: Emitter, subscripts: Value, /, *operands: Value, optimize: Value = NONE) -> Value:
    if not isinstance(subscripts, Constant) or not subscripts.is_text:
        raise Refusal("np.einsum takes its subscripts as a constant string")
    arrays = [as_array(e, operand) for operand in operands]
    inputs, output = _parse(subscripts.value, arrays)
    axes: dict[Label, list[Array]] = {label: [] for label in output}
    for array, labels in zip(arrays, inputs, strict=True):
        for label, axis in zip(labels, array.axes, strict=True):
            message = f"the axes '{label}' of one operand have the sizes {{}} and {{}}"
            require_equal(e, axis.size, array.sizes[labels.index(label)], ValueError, message)
            axes.setdefault(label, []).append(array.with_axes([axis]))
    sizes = {label: common_sizes(e, rows)[0] for label, rows in axes.items()}
    views = [
        stretched(e, a, [sizes[x] for x in own]) for a, own in zip(arrays, inputs, strict=True)
    ]
    kind = reduce(promote, (array.kind for array in arrays))

    def term(position: Sequence[Ir]) -> Number:
        at = dict(zip(sizes, position, strict=True))
        first, *others = (
            view.element(e, [at[x] for x in own]) for view, own in zip(views, inputs, strict=True)
        )
        start = first.convert(e, kind)
        return Scalar(kind, reduce(lambda x, y: combine(e, np.multiply, kind, x, y), others, start))

    reads = [Operand(array, is_covered=False) for array in arrays]
    terms = lazy(e, kind, list(sizes.values()), term, reads)
    summed = range(len(output), len(sizes))
    return reduce_axes(e, np.add, terms, summed, kind) if summed else terms.as_item(e)
