"""Reads and writes of memrefs and tensors.

Each access is a list of places: for every lane that is on, the element that it stands for.
"""

import numpy as np

from .arithmetic import binary, choose, with_number
from .block import maker
from .lanes import has_dimensions, step
from .model import INDEX, inside, listed, scalar, vector
from .reductions import affine_map
from .views import has_unit_rows, is_plain, own_copy

BASES = "memref tensor"


def read(base, places, others):
    lanes = np.array(others, object)
    for lane, at in places:
        lanes[lane] = base[inside(base, at)]
    return lanes


def write(b, base, text, places_of, value, *operands):
    """Writes to a memref, or gives a new tensor. `places_of` takes the base and `operands`."""

    def compute(array, lanes, *numbers):
        array = array.copy() if base.type.kind == "tensor" else array
        for lane, at in places_of(array, *numbers):
            array[inside(array, at)] = np.asarray(lanes, object)[lane]
        return array

    if base.type.kind == "tensor":
        return b.op(base.type, text, compute, base, value, *operands)
    b.effect(text, compute, base, value, *operands)
    return base


def lanes_on(mask):
    return [lane for lane in np.ndindex(mask.shape) if mask[lane]]


def corner(b, type, extents=()):
    """Indices that leave room for these extents in the last dimensions."""
    extents = [1] * (type.rank - len(extents)) + list(extents)
    limits = tuple(size - extent + 1 for size, extent in zip(type.shape, extents, strict=True))
    return b.again(("corner", limits), lambda: [b.below(limit) for limit in limits])


def load_at(b, base, at):
    name = "memref.load" if base.type.kind == "memref" else "tensor.extract"
    text = f"{name} {base}[{listed(at)}] : {base.type}"
    return b.op(scalar(base.type.element), text, lambda m, *at: m[inside(m, at)], base, *at)


def store_at(b, base, x, at):
    name = f"memref.store {x}," if base.type.kind == "memref" else f"tensor.insert {x} into"
    text = f"{name} {base}[{listed(at)}] : {base.type}"
    return write(b, base, text, lambda _, *at: [((), at)], x, *at)


@maker(BASES)
def load(b, base):
    return load_at(b, base, corner(b, base.type))


@maker(BASES, keeps_type=True)
def store(b, base):
    return store_at(b, base, b.value(scalar(base.type.element)), corner(b, base.type))


# Runs of elements in one row.


def row_access(b, base):
    count = b.dice.randint(1, min(base.type.shape[-1], 8))
    mask, at = b.mask([count]), corner(b, base.type, [count])
    x, packs = b.value(vector([count], base.type.element)), b.dice.chance(0.35)

    def places(_, mask, *at):
        lanes = enumerate(lanes_on(mask))
        return [(lane, (*at[:-1], at[-1] + (n if packs else lane[0]))) for n, lane in lanes]

    text = f"{base}[{listed(at)}], {mask}, {x} : {base.type}, {mask.type}, {x.type}"
    return text, places, packs, x, mask, at


@maker("memref", has_unit_rows)
def masked_load(b, base):
    text, places, packs, x, mask, at = row_access(b, base)
    text = f"vector.{'expandload' if packs else 'maskedload'} {text} into {x.type}"
    return b.op(x.type, text, lambda m, x, *rest: read(m, places(m, *rest), x), base, x, mask, *at)


@maker("memref", has_unit_rows, keeps_type=True)
def masked_store(b, base):
    text, places, packs, x, mask, at = row_access(b, base)
    name = "compressstore" if packs else "maskedstore"
    return write(b, base, f"vector.{name} {text}", places, x, mask, *at)


@maker("memref", lambda type: has_unit_rows(type) and type.element != "i1")
def load_or_store_vector(b, base):
    sizes = base.type.shape[-1 if b.portable else -b.dice.randint(1, base.type.rank) :]
    type = vector([b.dice.randint(1, min(size, 4)) for size in sizes], base.type.element)
    at, lanes = corner(b, base.type, type.shape), list(np.ndindex(type.shape))
    text = f"{base}[{listed(at)}] : {base.type}, {type}"

    def places(_, *at):
        return [(lane, np.add(at, (0,) * (len(at) - type.rank) + lane)) for lane in lanes]

    if b.dice.chance(0.5):
        x = b.value(type)
        return write(b, base, f"vector.store {x}, {text}", places, x, *at)
    empty = np.full(type.shape, None)
    return b.op(
        type, f"vector.load {text}", lambda m, *at: read(m, places(m, *at), empty), base, *at
    )


# Transfers.


class Transfer:
    """`axes` has the base's dimension for each of the vector's, or None where it broadcasts."""

    def __init__(self, b, base):
        dice, whole = b.dice, base.shape
        count = dice.randint(1 if whole and (b.portable or dice.chance(0.9)) else 0, len(whole))
        minor = list(range(len(whole)))[len(whole) - count :]
        self.axes = minor if dice.chance(0.6) else dice.permutation(len(whole))[:count]
        self.sizes = {axis: dice.randint(1, 4 if count < 3 else 2) for axis in sorted(self.axes)}
        self.fits = {a: n <= whole[a] and dice.chance(0.7) for a, n in self.sizes.items()}
        self.at = corner(
            b, base, [self.sizes[d] if self.fits.get(d) else 1 for d in range(len(whole))]
        )
        self.promised = {axis: fits and dice.chance(0.7) for axis, fits in self.fits.items()}

    def shape(self, axes):
        return [self.sizes.get(axis, 2) for axis in axes]

    def attrs(self, axes):
        promises = listed(str(self.promised.get(axis, True)).lower() for axis in axes)
        return f"{{permutation_map = {affine_map(len(self.at), axes)}, in_bounds = [{promises}]}}"

    def masks(self, b, axes):
        """The op's own mask and that of a `vector.mask`. MLIR does not permute them."""
        is_minor = axes == list(range(len(self.at) - len(axes), len(self.at)))
        if not self.sizes or (b.portable and not is_minor) or b.dice.chance(0.55):
            return [], []
        masks = [b.mask(list(self.sizes.values()))]
        return (masks, []) if b.dice.chance(0.5) else ([], masks)

    def is_on(self, axes, lane, masks):
        steps = dict(zip(axes, lane, strict=True))
        return all(mask[tuple(steps[axis] for axis in self.sizes)] for mask in masks)

    def places(self, axes, base, *rest):
        start, masks = rest[: len(self.at)], rest[len(self.at) :]
        for lane in np.ndindex(*self.shape(axes)):
            steps = dict(zip(axes, lane, strict=True))
            at = [first + steps.get(d, 0) for d, first in enumerate(start)]
            fits = all(self.promised[axis] or at[axis] < base.shape[axis] for axis in self.sizes)
            if fits and self.is_on(axes, lane, masks):
                yield lane, at


def some_transfer(b, base):
    transfer = b.again(("transfer", base.type.shape), lambda: Transfer(b, base.type))
    axes = list(transfer.axes)
    return transfer, b.dice.sample(axes, len(axes)) if b.dice.chance(0.15) else axes


@maker(BASES)
def transfer_read(b, base):
    transfer, axes = some_transfer(b, base)
    if len(axes) < 3 and b.dice.chance(0.15):
        axes.insert(b.dice.randint(0, len(axes)), None)
    type, padding = (
        vector(transfer.shape(axes), base.type.element),
        b.value(scalar(base.type.element)),
    )
    own, lent = transfer.masks(b, axes)
    passes = lent and not b.portable and axes == sorted(transfer.sizes) and b.dice.chance(0.5)
    others = [b.value(type)] if passes else []
    text = f"vector.transfer_read {base}[{listed(transfer.at)}], {listed([padding, *own])}"
    text += f" {transfer.attrs(axes)} : {base.type}, {type}"
    if lent:
        text = f"vector.mask {listed(lent + others)} {{ {text} }} : {lent[0].type} -> {type}"

    def compute(array, padding, *rest):
        places = transfer.places(axes, array, *rest[len(others) :])
        lanes = read(array, places, np.full(type.shape, padding, object))
        return np.where(rest[-1] != 0, lanes, rest[0]) if others else lanes

    return b.op(type, text, compute, base, padding, *others, *transfer.at, *own, *lent)


@maker(BASES, keeps_type=True)
def transfer_write(b, base):
    transfer, axes = some_transfer(b, base)
    x = b.value(vector(transfer.shape(axes), base.type.element))
    own, lent = transfer.masks(b, axes)
    text = f"vector.transfer_write {x}, {listed([f'{base}[{listed(transfer.at)}]', *own])}"
    text += f" {transfer.attrs(axes)} : {x.type}, {base.type}"
    if lent:
        result = f" -> {base.type}" * (base.type.kind == "tensor")
        text = f"vector.mask {lent[0]} {{ {text} }} : {lent[0].type}{result}"
    operands = *transfer.at, *own, *lent
    return write(b, base, text, lambda *args: transfer.places(axes, *args), x, *operands)


@maker(BASES, keeps_type=True)
def transfer_there_and_back(b, base):
    for _ in range(b.dice.randint(1, 2)):
        if b.dice.chance(0.5):
            transfer_read(b, base)
        base = transfer_write(b, base)
    transfer_read(b, base)
    return base


@maker("memref", lambda type: is_plain(type) and type.size <= 16 and type.element != "i1")
def as_one_vector(b, base):
    """MLIR pads each row of a vector to a power of two."""
    if b.portable:
        return
    lanes, whole = base.type.static("vector"), b.fresh(INDEX)
    x, type = b.value(lanes), f"memref<{lanes}>"
    cast = f"{whole} = vector.type_cast {base} : {base.type} to {type}"
    old = b.fresh(lanes)
    text = f"{cast}\n{old} = memref.load {whole}[] : {type}\nmemref.store {x}, {whole}[] : {type}"
    b.add(text, [old], lambda base, x: [base.copy(), np.copyto(base, x)][:1], [base, x])


# Gathers and scatters.


def lane_indices(b, type, limit):
    """A vector of numbers below the limit, in one of the forms that have their own patterns."""
    how, room = b.dice.random(), limit - type.size + 1
    with b.hidden():
        if how < 0.2:
            return b.splat(b.below(limit, scalar(type.element)), type)
        if how > 0.5 or type.rank > 1 or room < 1:
            return b.below(limit, type)
        if how < 0.3:
            return b.constant(type, np.arange(type.size) + b.dice.randrange(room))
        run = step(b, type.size) if type.element == "index" else b.constant(type, range(type.size))
        start = b.splat(b.below(room, scalar(type.element)), type)
        return binary(b, "addi", *b.dice.sample([run, start], 2)) if how < 0.45 else run


def indexed_access(b, base, mask):
    """The offsets and the index vectors, and what gives their places."""
    type = vector(
        mask.type.shape, b.dice.one_of("index", "index", "i64", "i32", "i32", "i16", "i8")
    )
    shape, count = base.type.shape, b.dice.one_of(1, b.dice.randint(1, base.type.rank))
    crosses = count == 1 and base.type.layout is None and b.dice.chance(0.4)
    if crosses:
        at, limits = [b.constant(INDEX, 0)] * (len(shape) - 1), [base.type.size]
    else:
        at, limits = [b.below(size) for size in shape[: len(shape) - count]], shape[-count:]
    vectors = []
    for limit, size in zip(limits, shape[-count:], strict=True):
        start = b.dice.one_of(0, b.dice.randrange(size))
        backward = b.dice.chance(0.3) * start
        lanes = lane_indices(b, type, limit - start + backward)
        with b.hidden():
            lanes = with_number(b, "subi", lanes, backward) if backward else lanes
            wild = b.dice.chance(0.2) and b.constant(
                type, b.dice.one_of(-100, 100, 2**31 - 2**20 + 100)
            )
            vectors.append(choose(b, mask, lanes, wild) if wild else lanes)
        at.append(b.constant(INDEX, start))

    def places(array, mask, *rest):
        for lane in lanes_on(mask):
            steps = [0] * (len(shape) - count) + [index[lane] for index in rest[len(shape) :]]
            at = np.add(rest[: len(shape)], steps)
            yield lane, np.unravel_index(at[-1], shape) if crosses else at

    return f"{base}[{listed(at)}] [{listed(vectors)}], {mask}", type, places, [mask, *at, *vectors]


def mlir_base(b, base):
    """MLIR takes a tensor for contiguous, even where its bufferization has made it a view."""
    return own_copy(b, base) if b.portable and base.type.kind == "tensor" else base


@maker(BASES, has_dimensions)
def gather(b, base):
    base, x = mlir_base(b, base), b.value(vector(b.shape(1, 2), base.type.element))
    text, type, places, operands = indexed_access(b, base, b.mask(x.type.shape))
    mask_type = operands[0].type
    text = f"vector.gather {text}, {x} : {base.type}, {type}, {mask_type}, {x.type} into {x.type}"
    if b.portable or b.dice.chance(0.85):
        return b.op(
            x.type, text, lambda m, x, *rest: read(m, places(m, *rest), x), base, x, *operands
        )

    def compute(lent, array, others, own, *rest):
        return read(array, places(array, own & lent, *rest), others)

    lent = b.mask(x.type.shape)
    text = f"vector.mask {lent} {{ {text} }} : {mask_type} -> {x.type}"
    return b.op(x.type, text, compute, lent, base, x, *operands)


@maker(BASES, has_dimensions, keeps_type=True)
def scatter(b, base):
    base, x = mlir_base(b, base), b.value(vector(b.shape(1, 2), base.type.element))
    text, type, places, operands = indexed_access(b, base, b.mask(x.type.shape))
    text = f"vector.scatter {text}, {x} : {base.type}, {type}, {operands[0].type}, {x.type}"
    result = f" -> {base.type}" * (base.type.kind == "tensor")
    return write(b, base, text + result, places, x, *operands)
