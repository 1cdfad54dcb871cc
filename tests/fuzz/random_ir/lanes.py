"""Ops that move the lanes of vectors."""

import numpy as np

from .arithmetic import bitcast_chain, choose
from .block import MOST_LANES, maker
from .model import INDEX, inside, listed, part, scalar, vector, width


def has_dimensions(type):
    return type.rank > 0


def changed(array, index, values):
    array = array.copy()
    array[index] = np.asarray(values, object)[()]
    return array


def moved(b, x, shape, text, compute, *more):
    type = vector(shape, x.type.element)
    return b.op(type, f"{text} {type}", compute, x, *more)


@maker("scalar vector", lambda type: type.size <= MOST_LANES // 3)
def broadcast(b, x):
    shape = [b.dice.randint(1, 2) if size == 1 else size for size in x.type.shape]
    leading = b.shape() if not shape else [b.dice.randint(1, 3)] * (len(shape) < 3)
    return b.splat(x, vector([*leading, *shape] if b.dice.chance(0.7) else shape, x.type.element))


def reshaped(b, x, shape):
    text = f"vector.shape_cast {x} : {x.type} to"
    return moved(b, x, shape, text, lambda x: x.reshape(shape))


def factors(b, size, count):
    shape = []
    for _ in range(count - 1):
        shape.append(b.dice.choice([n for n in range(1, size + 1) if size % n == 0]))
        size //= shape[-1]
    return (*shape, size)


@maker("vector")
def shape_cast(b, x):
    y = reshaped(b, x, factors(b, x.type.size, b.dice.randint(1, 3)))
    return reshaped(b, y, x.type.shape) if b.dice.chance(0.15) else y


@maker("vector", has_dimensions)
def transpose(b, x):
    order = b.dice.permutation(x.type.rank)
    text = f"vector.transpose {x}, {order} : {x.type} to"
    return moved(b, x, [x.type.shape[d] for d in order], text, lambda x: x.transpose(order))


def position_in(b, type):
    """Numbers and values. MLIR lowers a value only in the last dimension. A position that
    comes again may have other values, so that only its form agrees."""

    def make():
        sizes = type.shape[: b.dice.one_of(type.rank, b.dice.randint(0, type.rank))]
        return [
            b.below(size)
            if b.dice.chance(0.45) and (d == type.rank - 1 or not b.portable)
            else b.dice.randrange(size)
            for d, size in enumerate(sizes)
        ]

    position = b.again(("position", type.shape), make)
    if not values_in(position) or b.dice.chance(0.6):
        return position
    sizes = zip(position, type.shape, strict=False)
    return [at if isinstance(at, int) else b.below(size) for at, size in sizes]


def values_in(mixed):
    return [item for item in mixed if not isinstance(item, int)]


def resolved(mixed, numbers):
    numbers = iter(numbers)
    return tuple(item if isinstance(item, int) else next(numbers) for item in mixed)


def place_in(x, position, numbers):
    at = resolved(position, numbers)
    return inside(x, at + (0,) * (x.ndim - len(at)))[: len(at)]


@maker("vector")
def extract(b, x):
    position = position_in(b, x.type)
    type = part(x.type.shape[len(position) :], x.type.element)
    text = f"vector.extract {x}[{listed(position)}] : {type} from {x.type}"
    return b.op(type, text, lambda x, *at: x[place_in(x, position, at)], x, *values_in(position))


@maker("vector", keeps_type=True)
def insert(b, x):
    position = position_in(b, x.type)
    y = b.value(part(x.type.shape[len(position) :], x.type.element))
    text = f"vector.insert {y}, {x} [{listed(position)}] : {y.type} into"

    def compute(x, y, *at):
        return changed(x, place_in(x, position, at), y)

    return moved(b, x, x.type.shape, text, compute, y, *values_in(position))


def box_in(b, type):
    def make():
        sizes = [b.dice.one_of(size, b.dice.randint(1, size)) for size in type.shape]
        offsets = [b.dice.randint(0, n - size) for n, size in zip(type.shape, sizes, strict=True)]
        return offsets, sizes, tuple(slice(o, o + n) for o, n in zip(offsets, sizes, strict=True))

    return b.again(("box", type.shape), make)


@maker("vector", has_dimensions)
def extract_slice(b, x):
    depth = b.dice.one_of(x.type.rank, b.dice.randint(1, x.type.rank))
    # MLIR 22 folds a slice of an inserted slice as if the dimensions left out did not exist.
    if b.portable and b.theme.inserts_slices:
        depth = x.type.rank
    offsets, sizes, box = (items[:depth] for items in box_in(b, x.type))
    attrs = f"{{offsets = {offsets}, sizes = {sizes}, strides = {[1] * depth}}}"
    text = f"vector.extract_strided_slice {x} {attrs} : {x.type} to"
    return moved(b, x, [*sizes, *x.type.shape[depth:]], text, lambda x: x[box])


@maker("vector", has_dimensions, keeps_type=True)
def insert_slice(b, x):
    offsets, sizes, box = box_in(b, x.type)
    b.theme.inserts_slices = True
    skipped = b.dice.one_of(0, b.dice.randrange(x.type.rank))
    y = b.value(vector(sizes[skipped:], x.type.element))
    index = (*offsets[:skipped], *box[skipped:])
    attrs = f"{{offsets = {offsets}, strides = {[1] * y.type.rank}}}"
    text = f"vector.insert_strided_slice {y}, {x} {attrs} : {y.type} into"
    return moved(b, x, x.type.shape, text, lambda x, y: changed(x, index, y), y)


def shuffled(b, x, y, picks):
    def compute(x, y):
        both = np.concatenate([np.atleast_1d(x), np.atleast_1d(y)])
        return np.concatenate([both, np.full_like(both[:1], None)])[picks]

    type = vector((len(picks), *x.type.shape[1:]), x.type.element)
    return b.op(type, f"vector.shuffle {x}, {y} {picks} : {x.type}, {y.type}", compute, x, y)


@maker("vector", lambda type: type.size <= MOST_LANES // 2)
def shuffle(b, x):
    shape = x.type.shape
    other = (b.dice.randint(1, 3), *shape[1:]) if shape and b.dice.chance(0.3) else shape
    y = x if b.dice.chance(0.2) else b.value(vector(other, x.type.element))
    n, m = ((*value.type.shape, 1)[0] for value in (x, y))
    regular = [
        range(n),
        range(n, n + m),
        range(n)[::-1],
        [i // 2 + i % 2 * n for i in range(2 * min(n, m))],
    ]
    picks = b.dice.choices(range(n + m), k=b.dice.randint(1, n + 1))
    return shuffled(b, x, y, list(b.dice.choice(regular)) if b.dice.chance(0.35) else picks)


@maker("vector", lambda type: type.size <= MOST_LANES // 2)
def interleave(b, x):
    y, shape = b.value(x.type), x.type.shape or (1,)
    shape = (*shape[:-1], 2 * shape[-1])
    text = f"vector.interleave {x}, {y} : {x.type} ->"
    return moved(b, x, shape, text, lambda x, y: np.stack([x, y], -1).reshape(shape), y)


@maker("vector", lambda type: type.rank and type.shape[-1] % 2 == 0)
def deinterleave(b, x):
    if b.portable and x.type.element == "index":
        return x
    half = vector((*x.type.shape[:-1], x.type.shape[-1] // 2), x.type.element)
    text = f"vector.deinterleave {x} : {x.type} -> {half}"
    return b.several([half, half], text, lambda x: [x[..., ::2], x[..., 1::2]], x)[0]


def from_elements(b, type, elements):
    text = f"{type.kind}.from_elements {listed(elements)} : {type}"
    return b.op(type, text, lambda *lanes: np.array(lanes, object).reshape(type.shape), *elements)


@maker("vector", lambda type: type.size <= 8)
def regroup(b, x):
    lane = scalar(x.type.element)
    with b.hidden():
        lanes = b.several([lane] * x.type.size, f"vector.to_elements {x} : {x.type}", np.ravel, x)
    start = b.dice.randrange(len(lanes))
    mixed = [b.value(lane) if b.dice.chance(0.2) else b.dice.choice(lanes) for _ in lanes]
    lanes = b.dice.one_of(lanes, lanes[start:], mixed)
    shape = b.dice.one_of(
        (len(lanes),), x.type.shape if len(lanes) == x.type.size else (len(lanes), 1)
    )
    return from_elements(b, vector(shape, lane.element), lanes)


@maker("scalar")
def pack(b, x):
    lanes = [x, *(b.value(x.type) for _ in range(b.dice.randrange(4)))]
    return from_elements(b, vector([len(lanes)], x.type.element), lanes)


@maker("vector", lambda type: type.rank and type.element not in ["index", "i5"])
def vector_bitcast(b, x):
    *rows, count = x.type.shape
    bits = count * width(x.type.element)
    types = [
        vector((*rows, bits // width(element)), element)
        for element in ["i1", "i8", "i16", "i32", "i64", "f32", "f64"]
        if bits % 8 == 0 and bits % width(element) == 0 and bits // width(element) <= 16
    ]
    types = [type for type in types if type.size <= MOST_LANES]
    return (
        bitcast_chain("vector", b, x, b.dice.choices(types, k=b.dice.randint(1, 2))) if types else x
    )


@maker("vector", has_dimensions, weight=3)
def there_and_back(b, x):
    """Inserts and extracts, which often name the same lanes."""
    take, put = b.dice.one_of((extract, insert), (extract_slice, insert_slice))
    if b.dice.chance(0.5):
        take(b, x)
    return take(b, put(b, put(b, x) if b.dice.chance(0.3) else x))


@maker("vector", has_dimensions)
def moved_mask(b, x):
    return b.dice.one_of(extract, extract_slice, transpose)(b, b.mask(x.type.shape, 0.85))


def step(b, count):
    type = vector([count], "index")
    return b.op(type, f"vector.step : {type}", lambda: range(count))


@maker("scalar")
def mask_or_step(b, x):
    return b.mask(b.shape(0)) if x.type != INDEX else step(b, b.shape(1, 1)[0])


@maker("vector", lambda type: 0 < type.rank and type.size <= MOST_LANES // 2, keeps_type=True)
def through_poison(b, x):
    """Poison lanes come, and go again before any is seen. MLIR lowers them only in 1-D."""
    if b.portable and x.type.rank > 1:
        return x
    count = x.type.shape[0]
    with b.hidden():
        poison = b.op(x.type, f"ub.poison : {x.type}", lambda: np.full(x.type.shape, None))
        picks = b.dice.sample([*range(count), -1, count], count + 2)
        mixed = shuffled(b, x, b.dice.one_of(x, poison), picks)
        only = shuffled(b, poison, b.dice.one_of(x, poison), b.dice.choices([-1, 0], k=count))
    if b.dice.chance(0.25):
        return choose(b, b.constant(scalar("i1"), 1), x, only)
    return shuffled(b, mixed, only, [picks.index(i) for i in b.dice.permutation(count)])
