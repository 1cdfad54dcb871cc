"""The ops that give tensors of new shapes, and gathers and scatters of their slices."""

import math
from functools import partial

import numpy as np

from .arithmetic import binary, cast_to
from .block import Block, maker
from .lanes import factors, has_dimensions
from .model import INDEX, Type, attribute, declared, lanewise, listed, scalar, typed, types
from .views import own_copy, table_of


def is_small(type):
    return type.rank > 0 and type.size <= 16


def sized(b, shape, element):
    """A type that leaves some sizes open, and the operands that give those."""
    dynamic = frozenset(d for d in range(len(shape)) if b.dice.chance(0.25))
    sizes = [b.constant(INDEX, shape[d]) for d in sorted(dynamic)]
    return Type("tensor", tuple(shape), element, dynamic), sizes


def functional(operands, type):
    return f": ({types(operands)}) -> {type}"


def element_body(b, rank, element):
    """The text and the region of a body that makes an element from its position."""
    inner = Block(b.theme, b, False)
    position = [inner.fresh(INDEX) for _ in range(rank)]
    result = b.value(scalar(element))
    for index in b.dice.sample(position, b.dice.randint(0, rank)):
        name = "subf" if result.type.is_float else "subi"
        result = binary(inner, name, cast_to(inner, index, element), result)
    text = f"{{\n^bb0({declared(position)}):\n$0\ntensor.yield {typed([result])}\n}}"
    return text, (inner.region(position, [result]),)


def generated(body, shape):
    return np.array([body(*at)[0] for at in np.ndindex(shape)], object).reshape(shape)


@maker("tensor", keeps_type=True, ops=["tensor.splat", "tensor.generate", "tensor.yield"])
def splat_or_generate(b, x):
    type, sizes = sized(b, x.type.shape, x.type.element)
    if b.one_op_of(["tensor.splat", "tensor.generate"]) == "tensor.splat":
        number = b.value(scalar(type.element))
        text = f"tensor.splat {number}{f'[{listed(sizes)}]' * bool(sizes)} : {type}"
        result = b.op(type, text, lambda x, *_: np.full(type.shape, x, object), number, *sizes)
    else:
        body, regions = element_body(b, type.rank, type.element)
        text = f"tensor.generate {listed(sizes)} {body} : {type}"
        result = b.op(type, text, lambda f, *_: generated(f, type.shape), *sizes, regions=regions)
    return b.cast(result, x.type)


@maker("tensor", is_small, ops=["tensor.pad"])
def pad(b, x):
    low, high = ([b.dice.one_of(0, 0, 1, 2) for _ in x.type.shape] for _ in range(2))
    shape = tuple(map(sum, zip(low, x.type.shape, high, strict=True)))
    given = [[b.constant(INDEX, n) if b.dice.chance(0.2) else n for n in ns] for ns in (low, high)]
    is_open = [any(not isinstance(side[d], int) for side in given) for d in range(len(shape))]
    dynamic = x.type.dynamic | {d for d in range(len(shape)) if is_open[d]}
    type = Type("tensor", shape, x.type.element, frozenset(dynamic))
    body, regions = element_body(b, type.rank, type.element)

    def compute(body, x, *_):
        result = generated(body, shape)
        result[tuple(slice(n, n + size) for n, size in zip(low, x.shape, strict=True))] = x
        return result

    text = f"tensor.pad {x}{' nofold' * b.dice.randrange(2)} low[{listed(given[0])}]"
    text += f" high[{listed(given[1])}] {body} : {x.type} to {type}"
    amounts = [n for side in given for n in side if not isinstance(n, int)]
    return b.op(type, text, compute, x, *amounts, regions=regions)


@maker("tensor", is_small, ops=["tensor.concat"])
def concat(b, x):
    along = b.dice.randrange(x.type.rank)
    parts = [x, *(b.value(x.type) for _ in range(b.dice.randrange(3)))]
    shape = [size * len(parts) if d == along else size for d, size in enumerate(x.type.shape)]
    type = Type("tensor", tuple(shape), x.type.element, x.type.dynamic)
    text = f"tensor.concat dim({along}) {listed(parts)} {functional(parts, type)}"
    return b.op(type, text, lambda *parts: np.concatenate(parts, along), *parts)


def flattened(b, x):
    type = Type("tensor", (x.type.size,), x.type.element, frozenset([0][: len(x.type.dynamic)]))
    text = f"tensor.collapse_shape {x} [{[*range(x.type.rank)]}] : {x.type} into {type}"
    return x if x.type.rank == 1 else b.op(type, text, lambda x: x.reshape(-1), x)


def expanded(b, x, shape):
    type = Type("tensor", shape, x.type.element, x.type.dynamic)
    sizes = [b.constant(INDEX, n) if d in type.dynamic else n for d, n in enumerate(shape)]
    text = f"tensor.expand_shape {x} [{[*range(type.rank)]}] output_shape [{listed(sizes)}]"
    operands = [x, *sizes[: len(type.dynamic)]]
    return b.op(type, f"{text} : {x.type} into {type}", lambda x, *_: x.reshape(shape), *operands)


RESHAPES = ["tensor.collapse_shape", "tensor.expand_shape", "tensor.reshape"]


@maker("tensor", lambda type: type.rank > 1, keeps_type=True, weight=2, ops=RESHAPES)
def reshape(b, x):
    """Mostly there and back, with an update in between that may be done in place."""
    if b.one_op_of(RESHAPES) != "tensor.reshape":
        flat = flattened(b, x)
        flat = b.update(flat) if b.theme.budget > -3 and b.dice.chance(0.7) else flat
        return b.cast(expanded(b, flat, x.type.shape), x.type)
    type, _ = sized(b, factors(b, x.type.size, b.dice.randint(1, 3)), x.type.element)
    shape = b.constant(Type("tensor", (type.rank,), b.dice.one_of("i32", "index")), type.shape)
    text = f"tensor.reshape {x}({shape}) {functional([x, shape], type)}"
    b.op(type, text, lambda x, shape: x.reshape(tuple(shape)), x, shape)
    return x


INDEXED = ["tensor.gather", "tensor.scatter"]


@maker("tensor", has_dimensions, keeps_type=True, weight=2, ops=INDEXED)
def gather_or_scatter(b, x):
    name, shape = b.one_op_of(INDEXED), x.type.shape
    dims = sorted(b.dice.sample(range(x.type.rank), b.dice.randint(1, x.type.rank)))
    places = list(np.ndindex(*(shape[d] for d in dims)))
    counts = b.dice.one_of((), (2,), (3,), (2, 2), (17,))
    if name == "tensor.gather" and math.prod(counts) * x.type.size <= 24 * len(places):
        rows = b.dice.choices(places, k=math.prod(counts))
    else:
        counts = counts if math.prod(counts) <= len(places) else ()
        rows = b.dice.sample(places, math.prod(counts))
    index_type = Type("tensor", (*counts, len(dims)), b.dice.one_of("index", "i32", "i8"))
    indices = b.constant(index_type, np.reshape(rows, index_type.shape))
    keeps_ones = b.dice.chance(0.5)
    axes = [d for d in range(x.type.rank) if keeps_ones or d not in dims]
    dynamic = {len(counts) + i for i, d in enumerate(axes) if d in x.type.dynamic - set(dims)}
    sizes = (*counts, *(1 if d in dims else shape[d] for d in axes))
    slices = Type("tensor", sizes, x.type.element, frozenset(dynamic))

    def slice_at(row):
        coordinates = dict(zip(dims, row, strict=True))
        return tuple(coordinates.get(d, slice(None)) for d in range(len(shape)))

    def gather(x, indices):
        parts = [np.ravel(x[slice_at(row)]) for row in indices.reshape(-1, len(dims))]
        return np.array(parts, object).reshape(sizes)

    def scatter(source, x, indices):
        x, rows = x.copy(), indices.reshape(-1, len(dims))
        for row, part in zip(rows, source.reshape(len(rows), -1), strict=True):
            x[slice_at(row)] = part.reshape(np.shape(x[slice_at(row)]))[()]
        return x

    if name == "tensor.gather":
        text = f"{name} {x}[{indices}] gather_dims({dims}) {functional([x, indices], slices)}"
        b.op(slices, text, gather, x, indices)
        return x
    operands = [b.value(slices), x, indices]
    text = f"{name} {operands[0]} into {x}[{indices}] scatter_dims({dims}) unique"
    return b.op(x.type, f"{text} {functional(operands, x.type)}", scatter, *operands)


@maker("memref tensor", keeps_type=True, ops=["bufferization.materialize_in_destination"])
def materialize(b, x):
    source = b.value(Type("tensor", x.type.shape, x.type.element, x.type.dynamic))
    text = f"bufferization.materialize_in_destination {source} in"
    if x.type.kind == "memref":
        text += f" writable {x} {functional([source, x], '()')}"
        b.effect(text, lambda source, x: np.copyto(x, source), source, x)
        return x
    # MLIR insists on the destination's own buffer, so nothing else may need that.
    with b.hidden():
        dest = own_copy(b, x) if b.portable else x
    text += f" {dest} {functional([source, dest], x.type)}"
    return b.op(x.type, text, lambda source, _: source, source, dest)


@maker("tensor", ops=["tensor.rank", "bufferization.dealloc_tensor"])
def rank_of_a_copy(b, x):
    with b.hidden():
        copy = own_copy(b, x)
    b.op(INDEX, f"tensor.rank {copy} : {copy.type}", np.ndim, copy)
    b.effect(f"bufferization.dealloc_tensor {copy} : {copy.type}", lambda _: None, copy)


@maker("memref", lambda type: type.layout is None, ops=["bufferization.clone"])
def clone(b, x):
    return b.op(x.type, f"bufferization.clone {x} : {x.type} to {x.type}", np.copy, x)


VARIABLE_OPS = ["ml_program.global_load_const", "ml_program.global_store"]


@maker("tensor", lambda type: not type.dynamic, keeps_type=True, ops=VARIABLE_OPS)
def variable(b, x):
    """A mutable one is stored to first, so that each call finds it the same. A later store must
    leave what was loaded as it is."""
    name, type = f"@{b.theme.prefix}_variable{b.theme.serial()}", x.type
    start = b.dice.contents(type)
    declaration = f"{name}({attribute(start, type)} : {type}) : {type}"
    if b.one_op_of(VARIABLE_OPS) == "ml_program.global_load_const":
        text = f"ml_program.global_load_const {name} : {type}"
        return b.op(type, text, start.copy, definition=f"ml_program.global private {declaration}")
    result, later = b.fresh(type), [] if b.portable else [b.value(type)]
    lines = [f"ml_program.global_store {name} = {each} : {type}" for each in [x, *later]]
    lines.insert(1, f"{result} = ml_program.global_load {name} : {type}")
    definition = f"ml_program.global private mutable {declaration}"
    return b.add("\n".join(lines), [result], lambda x, *_: [x], [x, *later], (), definition)[0]


@maker("memref tensor", lambda type: type.rank and type.is_float, ops=["linalg.softmax"])
def softmax(b, x):
    """Each input is one number or minus infinity, so every exponential is exact."""
    along, type = b.dice.randrange(x.type.rank), x.type.static(x.type.kind)
    is_on = b.dice.array(type.shape, lambda: b.dice.randrange(2)).astype(bool)
    np.moveaxis(is_on, along, 0)[0] = True
    numbers = np.where(is_on, b.dice.one_of(-3.0, 0.5, 900.0), -math.inf)
    shares = lanewise(float, type.element)(is_on / is_on.sum(along, keepdims=True))
    source = (b.constant if type.kind == "tensor" else partial(table_of, b))(type, numbers)
    text = f"linalg.softmax dimension({along}) ins({source} : {type}) outs({x} : {x.type})"
    if type.kind == "tensor":
        return b.op(x.type, f"{text} -> {x.type}", lambda *_: shares, source, x)
    b.effect(text, lambda _, x: np.copyto(x, shares), source, x)
    return x
