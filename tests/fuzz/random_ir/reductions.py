"""Reductions, scans and products, also under `vector.mask`."""

from functools import reduce

import numpy as np

from .arithmetic import exact, meaning
from .block import maker
from .lanes import has_dimensions
from .model import FLOATS, fit, lanewise, listed, part, scalar, vector

INT_KINDS = ["add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor"]
FLOAT_KINDS = ["add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]


def affine_map(rank, results):
    dims = listed(f"d{d}" for d in range(rank))
    return f"affine_map<({dims}) -> ({listed(0 if d is None else f'd{d}' for d in results)})>"


def combiner(kind, element):
    name = kind if kind[:3] in ["min", "max"] else kind + "if"[element in FLOATS]
    function = meaning(name, element)
    return lambda a, b: fit(function(a, b), element)


def some_kind(b, type):
    """The kind, and a source of operands that give one result in any order."""
    kind = b.dice.choice(FLOAT_KINDS if type.is_float else INT_KINDS)
    return kind, b.value if "imum" in kind else lambda type: exact(b, type)


def operand_for(x, source):
    return source(x.type) if x.type.is_float else x


def masked(b, type, text, shape, compute, *operands, allowed=True):
    """The op, perhaps under a `vector.mask`. `compute` first takes the lanes that are on."""
    if not allowed or b.dice.chance(0.6):
        return b.op(type, text, lambda *args: compute(np.full(shape, True), *args), *operands)
    mask = b.mask(shape)
    text = f"vector.mask {mask} {{ {text} }} : {mask.type} -> {type}"
    return b.op(type, text, lambda on, *args: compute(on != 0, *args), mask, *operands)


def mlir_masks(b, kind, type):
    """MLIR fills the off lanes of some with a value that is not their identity."""
    return not b.portable or ("imum" not in kind and type.element not in ["i1", "index"])


@maker("vector", lambda type: type.rank == 1)
def reduction(b, x):
    kind, source = some_kind(b, x.type)
    x, type, combine = (
        operand_for(x, source),
        scalar(x.type.element),
        combiner(kind, x.type.element),
    )
    acc = [source(type)] * b.dice.randrange(2)
    text = f"vector.reduction <{kind}>, {listed([x, *acc])} : {x.type} into {type}"

    def compute(on, x, *acc):
        return reduce(combine, [*acc, *x[on]])

    allowed = acc and mlir_masks(b, kind, type)
    return masked(b, type, text, x.type.shape, compute, x, *acc, allowed=allowed)


@maker("vector", has_dimensions)
def multi_reduction(b, x):
    kind, source = some_kind(b, x.type)
    x, combine = operand_for(x, source), combiner(kind, x.type.element)
    dims = sorted(b.dice.sample(range(x.type.rank), b.dice.randint(1, x.type.rank)))
    kept = [d for d in range(x.type.rank) if d not in dims]
    acc = source(part([x.type.shape[d] for d in kept], x.type.element))
    text = f"vector.multi_reduction <{kind}>, {x}, {acc} {dims} : {x.type} to {acc.type}"

    def compute(on, x, acc):
        acc = np.array(acc, object)
        for lane in map(tuple, np.argwhere(on)):
            at = tuple(lane[d] for d in kept)
            acc[at] = combine(acc[at], x[lane])
        return acc

    allowed = mlir_masks(b, kind, x.type)
    return masked(b, acc.type, text, x.type.shape, compute, x, acc, allowed=allowed)


@maker("vector", has_dimensions, keeps_type=True)
def scan(b, x):
    kind, source = some_kind(b, x.type)
    x, dim, inclusive = operand_for(x, source), b.dice.randrange(x.type.rank), b.dice.chance(0.5)
    initial = source(vector(x.type.shape[:dim] + x.type.shape[dim + 1 :], x.type.element))
    combine = np.frompyfunc(combiner(kind, x.type.element), 2, 1)

    def compute(x, initial):
        shifted = np.concatenate([np.expand_dims(initial, dim), np.delete(x, -1, dim)], dim)
        running = combine.accumulate(x if inclusive else shifted, dim)
        return [running, running.take(-1, dim)]

    attrs = f"{{inclusive = {str(inclusive).lower()}, reduction_dim = {dim}}}"
    text = f"vector.scan <{kind}>, {x}, {initial} {attrs} : {x.type}, {initial.type}"
    return b.several([x.type, initial.type], text, compute, x, initial)[0]


@maker("vector", lambda type: type.rank and type.size <= 8 and type.element not in ["index", "i1"])
def contraction(b, x):
    """An iterator is of the batch (b), of one factor alone (m, n), or reduced (k)."""
    element, x = x.type.element, operand_for(x, lambda type: exact(b, type))
    roles = b.dice.sample(["k", *b.dice.choices("bmk", k=x.type.rank - 1)], x.type.rank)
    loops = list(zip(roles, x.type.shape, strict=True))
    loops += [("n", b.dice.randint(1, 3))] * b.dice.randrange(2)
    order = b.dice.permutation(len(loops))
    roles, sizes = zip(*(loops[order.index(d)] for d in range(len(loops))), strict=True)
    maps = [order[: x.type.rank]]
    maps += [[d for d in b.dice.permutation(len(loops)) if roles[d] in r] for r in ["bnk", "bmn"]]
    y, acc = (exact(b, part([sizes[d] for d in dims], element)) for dims in maps[1:])
    iterators = listed('"reduction"' if role == "k" else '"parallel"' for role in roles)
    text = (
        f"vector.contract {{indexing_maps = [{listed(affine_map(len(loops), m) for m in maps)}],"
        f" iterator_types = [{iterators}]}} {x}, {y}, {acc} : {x.type}, {y.type} into {acc.type}"
    )

    def compute(on, x, y, acc):
        acc = np.array(acc, object)
        for point in np.argwhere(on):
            left, right, at = (tuple(point[dims]) for dims in maps)
            acc[at] = fit(acc[at] + x[left] * y[right], element)
        return acc

    return masked(b, acc.type, text, sizes, compute, x, y, acc, allowed=not b.portable)


@maker("vector", lambda type: type.rank == 1 and type.size <= 8 and type.element != "index")
def outer_product(b, x):
    element, kind = x.type.element, some_kind(b, x.type)[0]
    x = operand_for(x, lambda type: exact(b, type))
    y = exact(b, part([b.dice.randint(1, 3)] * b.dice.randrange(2), element))
    type = vector(x.type.shape + y.type.shape, element)
    acc = [exact(b, type)] * b.dice.chance(0.7)
    attrs = f" {{kind = #vector.kind<{kind}>}}" * len(acc)
    text = f"vector.outerproduct {listed([x, y, *acc])}{attrs} : {x.type}, {y.type}"

    def compute(on, x, y, *acc):
        products = lanewise(lambda lane: lane, element)(np.multiply.outer(x, np.array(y, object)))
        if not acc:
            return products
        return np.where(on, lanewise(combiner(kind, element), element)(products, *acc), *acc)

    return masked(b, type, text, type.shape, compute, x, y, *acc, allowed=acc)


@maker("vector", has_dimensions, keeps_type=True)
def empty_mask(b, x):
    mask, other = b.mask(x.type.shape), [b.value(x.type)] * (not b.portable and b.dice.chance(0.6))
    text = f"vector.mask {listed([mask, *other])} {{ vector.yield {x} : {x.type} }}"
    text += f" : {mask.type} -> {x.type}"
    return b.op(
        x.type,
        text,
        lambda on, x, y=None: x if y is None else np.where(on != 0, x, y),
        mask,
        x,
        *other,
    )
