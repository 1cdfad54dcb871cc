"""Random programs that apply vector ops and print the results."""

import math
from dataclasses import dataclass, replace

import numpy as np

INTS = ["i8", "i16", "i32", "i64", "i5"]
FLOATS = ["f32", "f64"]
INT_KINDS = ["add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor"]
FLOAT_KINDS = ["add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]


def spell(shape, element, kind="vector"):
    if shape is None:
        return element
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


def listed(items):
    return "[" + ", ".join(str(item).lower() for item in items) + "]"


def affine_map(rank, results):
    dims = ", ".join(f"d{d}" for d in range(rank))
    return f"affine_map<({dims}) -> ({', '.join('0' if d is None else f'd{d}' for d in results)})>"


@dataclass(frozen=True)
class Value:
    """A scalar has the shape None."""

    name: str
    shape: tuple | None
    element: str
    kind: str = "vector"

    def __str__(self):
        return self.name

    @property
    def type(self):
        return spell(self.shape, self.element, self.kind)


class Case:
    """One function. Some inputs are constants, which may fold; its argument hides the rest."""

    def __init__(self, rng):
        self.rng = rng
        self.lines, self.count = [], 0

    def number(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def choice(self, options):
        return options[self.number(0, len(options) - 1)]

    def shape(self, least=1, most=3):
        return tuple(self.number(1, 4) for _ in range(self.number(least, most)))

    def element(self):
        return self.choice(self.choice([INTS, FLOATS]))

    def kind(self, element):
        return self.choice(FLOAT_KINDS if element in FLOATS else INT_KINDS)

    def fresh(self, shape, element):
        self.count += 1
        return Value(f"%v{self.count}", None if shape is None else tuple(shape), element)

    def op(self, text, shape, element):
        """In `text`, {} stands for the result's type."""
        result = self.fresh(shape, element)
        self.lines.append(f"{result} = {text.replace('{}', result.type)}")
        return result

    def given(self, array, shape, element):
        array = np.asarray(array, float if element in FLOATS else int)
        value = self.constant(array, shape, element)
        if self.number(0, 2) == 0:
            return value
        zero = self.constant(np.zeros_like(array), shape, element)
        return self.op(f"arith.select %yes, {value}, {zero} : {{}}", shape, element)

    def constant(self, array, shape, element):
        literal = array.tolist() if shape is None else f"dense<{array.tolist()}>"
        return self.op(f"arith.constant {literal} : {{}}", shape, element)

    def data(self, shape, element, limit=9):
        """Floats are small, whole and not zero, so that any order of arithmetic gives the same."""
        numbers = self.rng.integers(1, limit + 1, shape) * self.rng.choice([-1, 1], shape)
        return self.given(numbers > 0 if element == "i1" else numbers, shape, element)

    def index(self, number):
        return self.given(number, None, "index")

    def indices(self, numbers):
        return listed(self.index(number) for number in numbers)

    def buffer(self, shape, element):
        self.count += 1
        base = Value(f"%m{self.count}", tuple(shape), element, "memref")
        self.lines.append(f"{base} = memref.alloca() {{alignment = 64}} : {base.type}")
        data = self.data((math.prod(shape),), element)
        flat, start = self.flat(base), self.index(0)
        self.lines.append(f"vector.store {data}, {flat}[{start}] : {flat.type}, {data.type}")
        return base

    def flat(self, base):
        count = math.prod(base.shape)
        flat = replace(self.fresh((count,), base.element), kind="memref")
        self.lines.append(
            f"{flat} = memref.reinterpret_cast {base} to offset: [0], sizes: [{count}],"
            f" strides: [1] : {base.type} to {flat.type}"
        )
        return flat

    def show(self, value):
        if value.kind == "memref":
            flat = self.flat(value)
            text = f"vector.load {flat}[{self.index(0)}] : {flat.type}, {{}}"
            value = self.op(text, flat.shape, flat.element)
        self.lines.append(f"vector.print {value} : {value.type}")

    def masked(self, text, mask, shape, element):
        """The op in `text`, under a `vector.mask` if a mask is given."""
        return self.op(
            f"vector.mask {mask} {{ {text} }} : {mask.type} -> {{}}" if mask else text,
            shape,
            element,
        )

    def maybe_mask(self, shape):
        return self.data(shape, "i1") if self.number(0, 1) else None

    def function(self, name):
        return "\n  ".join([f"func.func @{name}(%yes: i1) {{", *self.lines, "return }"])


# Each mover takes a vector of any shape, and gives another.


def broadcast(c, x):
    shape = [c.number(1, 3) if size == 1 else size for size in x.shape]
    shape = c.shape(0, 1 if len(shape) < 3 else 0) + tuple(shape)
    return c.op(f"vector.broadcast {x} : {x.type} to {{}}", shape, x.element)


def shape_cast(c, x):
    shape, rest = [], math.prod(x.shape)
    for _ in range(c.number(0, 2)):
        shape.append(c.choice([size for size in range(1, rest + 1) if rest % size == 0]))
        rest //= shape[-1]
    return c.op(f"vector.shape_cast {x} : {x.type} to {{}}", [*shape, rest], x.element)


def transpose(c, x):
    order = c.rng.permutation(len(x.shape))
    text = f"vector.transpose {x}, {listed(order)} : {x.type} to {{}}"
    return c.op(text, [x.shape[d] for d in order], x.element)


def position_in(c, x, depth):
    """MLIR lowers a run-time position only in the last dimension."""
    position = [c.number(0, size - 1) for size in x.shape[:depth]]
    if position and depth == len(x.shape) and c.number(0, 1):
        position[-1] = c.index(position[-1])
    return listed(position)


def extract(c, x):
    depth = c.number(0, len(x.shape))
    text = f"vector.extract {x}{position_in(c, x, depth)} : {{}} from {x.type}"
    part = c.op(text, x.shape[depth:] or None, x.element)
    if part.shape is None:
        return c.op(f"vector.broadcast {part} : {x.element} to {{}}", c.shape(), x.element)
    return part


def insert(c, x):
    depth = c.number(0, len(x.shape))
    part = c.data(x.shape[depth:] or None, x.element)
    text = f"vector.insert {part}, {x} {position_in(c, x, depth)} : {part.type} into {{}}"
    return c.op(text, x.shape, x.element)


def random_box(c, shape):
    sizes = [c.number(1, size) for size in shape]
    return [c.number(0, size - part) for size, part in zip(shape, sizes, strict=True)], sizes


def extract_strided_slice(c, x):
    depth = c.number(1, len(x.shape))
    offsets, sizes = random_box(c, x.shape[:depth])
    attrs = f"{{offsets = {offsets}, sizes = {sizes}, strides = {[1] * depth}}}"
    text = f"vector.extract_strided_slice {x} {attrs} : {x.type} to {{}}"
    return c.op(text, [*sizes, *x.shape[depth:]], x.element)


def insert_strided_slice(c, x):
    offsets, sizes = random_box(c, x.shape)
    part = c.data(tuple(sizes[-c.number(1, len(sizes)) :]), x.element)
    attrs = f"{{offsets = {offsets}, strides = {[1] * len(part.shape)}}}"
    text = f"vector.insert_strided_slice {part}, {x} {attrs} : {part.type} into {{}}"
    return c.op(text, x.shape, x.element)


def shuffle(c, x):
    y = c.choice([x, c.data((c.number(1, 4), *x.shape[1:]), x.element)])
    mask = [c.number(0, x.shape[0] + y.shape[0] - 1) for _ in range(c.number(1, 5))]
    text = f"vector.shuffle {x}, {y} {mask} : {x.type}, {y.type}"
    return c.op(text, (len(mask), *x.shape[1:]), x.element)


def interleave(c, x):
    text = f"vector.interleave {x}, {c.data(x.shape, x.element)} : {x.type} -> {{}}"
    return c.op(text, (*x.shape[:-1], 2 * x.shape[-1]), x.element)


def deinterleave(c, x):
    x = interleave(c, x) if x.shape[-1] % 2 else x
    even, odd = (c.fresh((*x.shape[:-1], x.shape[-1] // 2), x.element) for _ in range(2))
    c.lines.append(f"{even}, {odd} = vector.deinterleave {x} : {x.type} -> {even.type}")
    return c.choice([even, odd])


def elements(c, x):
    names = [c.fresh(None, x.element).name for _ in range(math.prod(x.shape))]
    c.lines.append(f"{', '.join(names)} = vector.to_elements {x} : {x.type}")
    names = c.choice([names, list(c.rng.permutation(names))])
    return c.op(f"vector.from_elements {', '.join(names)} : {{}}", x.shape, x.element)


MOVERS = [
    broadcast,
    shape_cast,
    transpose,
    extract,
    insert,
    extract_strided_slice,
    insert_strided_slice,
    shuffle,
    interleave,
    deinterleave,
    elements,
]


def moves(c):
    x = c.data(c.shape(), c.choice([c.element(), c.element(), "i1"]))
    for _ in range(c.number(1, 4)):
        x = c.choice(MOVERS)(c, x) if math.prod(x.shape) <= 64 else x
    c.show(x)


def bitcast(c):
    narrow, wide, ratio = c.choice([("i8", "i32", 4), ("i1", "i8", 8), ("i32", "f64", 2)])
    shape = c.shape(1, 2)
    ends = [(shape, wide), ((*shape[:-1], ratio * shape[-1]), narrow)]
    source, target = ends if wide == "f64" else c.choice([ends, ends[::-1]])
    x = c.data(*source)
    c.show(c.op(f"vector.bitcast {x} : {x.type} to {{}}", *target))


def masks_and_steps(c):
    shape = c.shape()
    bounds = [c.choice([c.number(-1, size + 1), size]) for size in shape]
    mask = c.op(f"vector.create_mask {c.indices(bounds)[1:-1]} : {{}}", shape, "i1")
    c.show(c.choice([extract, transpose])(c, mask))
    bounds = [c.number(1, size) for size in shape]
    c.show(c.op(f"vector.constant_mask {bounds} : {{}}", shape, "i1"))
    c.show(c.op("vector.step : {}", c.shape(1, 1), "index"))


def zero_dimensions(c):
    element = c.element()
    x, y, scalar = c.data((), element), c.data((), element), c.data(None, element)
    c.show(c.op(f"vector.extract {x}[] : {{}} from {x.type}", None, element))
    c.show(c.op(f"vector.insert {scalar}, {x} [] : {element} into {{}}", (), element))
    c.show(c.op(f"vector.broadcast {x} : {x.type} to {{}}", c.shape(0, 2), element))
    c.show(c.op(f"vector.interleave {x}, {y} : {x.type} -> {{}}", (2,), element))
    mask = [c.number(0, 1) for _ in range(c.number(1, 3))]
    c.show(c.op(f"vector.shuffle {x}, {y} {mask} : {x.type}, {x.type}", (len(mask),), element))
    c.show(c.op(f"vector.create_mask {c.index(c.number(-1, 2))} : {{}}", (), "i1"))


def fma(c):
    shape, element = c.shape(0, 3), c.choice(FLOATS)
    operands = ", ".join(c.data(shape, element).name for _ in range(3))
    c.show(c.op(f"vector.fma {operands} : {{}}", shape, element))


def reduction_mask(c, kind, x):
    """MLIR fills the off lanes of these two kinds with a value that is not their identity."""
    return None if kind in ["minimumf", "maximumf"] else c.maybe_mask(x.shape)


def reduction(c):
    x = c.data((c.number(1, 9),), c.element(), 4)
    kind = c.kind(x.element)
    mask = reduction_mask(c, kind, x)
    acc = f", {c.data(None, x.element)}" if mask or c.number(0, 1) else ""
    text = f"vector.reduction <{kind}>, {x}{acc} : {x.type} into {{}}"
    c.show(c.masked(text, mask, None, x.element))


def multi_reduction(c):
    x = c.data(c.shape(), c.element(), 2)
    dims = sorted(c.rng.permutation(len(x.shape))[: c.number(1, len(x.shape))].tolist())
    acc = c.data(tuple(size for d, size in enumerate(x.shape) if d not in dims) or None, x.element)
    kind = c.kind(x.element)
    text = f"vector.multi_reduction <{kind}>, {x}, {acc} {dims} : {x.type} to {{}}"
    c.show(c.masked(text, reduction_mask(c, kind, x), acc.shape, x.element))


def scan(c):
    x = c.data(c.shape(), c.element(), 4)
    dim = c.number(0, len(x.shape) - 1)
    initial = c.data(x.shape[:dim] + x.shape[dim + 1 :], x.element)
    dest, total = c.fresh(x.shape, x.element), c.fresh(initial.shape, x.element)
    attrs = f"{{inclusive = {c.choice(['true', 'false'])}, reduction_dim = {dim}}}"
    c.lines.append(
        f"{dest}, {total} = vector.scan <{c.kind(x.element)}>, {x}, {initial} {attrs}"
        f" : {x.type}, {initial.type}"
    )
    c.show(dest)
    c.show(total)


def contraction(c):
    """Iterators are of the batch, of one factor alone, or reduced."""
    roles = ["k", *(c.choice("bmnk") for _ in range(c.number(0, 3)))]
    roles = list(c.rng.permutation(roles))
    sizes = [c.number(1, 3) for _ in roles]
    element = c.choice(["i32", "i64", *FLOATS])
    maps, values = [], []
    for wanted in ["bmk", "bnk", "bmn"]:
        dims = [int(d) for d in c.rng.permutation(len(roles)) if roles[d] in wanted]
        maps.append(affine_map(len(roles), dims))
        values.append(c.data(tuple(sizes[d] for d in dims) or None, element))
    iterators = listed('"reduction"' if role == "k" else '"parallel"' for role in roles)
    x, y, acc = values
    text = (
        f"vector.contract {{indexing_maps = {listed(maps)}, iterator_types = {iterators}}}"
        f" {x}, {y}, {acc} : {x.type}, {y.type} into {{}}"
    )
    c.show(c.op(text, acc.shape, element))


def outerproduct(c):
    element = c.choice(["i8", "i32", *FLOATS])
    x, y = c.data(c.shape(1, 1), element), c.data(c.choice([c.shape(1, 1), None]), element)
    shape = x.shape + (y.shape or ())
    acc = f", {c.data(shape, element)} {{kind = #vector.kind<{c.kind(element)}>}}"
    mask = c.maybe_mask(shape)
    acc = acc if mask or c.number(0, 2) else ""
    text = f"vector.outerproduct {x}, {y}{acc} : {x.type}, {y.type}"
    c.show(c.masked(text, mask, shape, element))


def transfer(c):
    """MLIR's lowering to loops does not transpose a mask, so a transposing case has none."""
    base = c.buffer(c.shape(), c.choice(["i8", "i32", "index", *FLOATS]))
    rank, writes = len(base.shape), c.number(0, 1)
    start = [c.number(0, size - 1) for size in base.shape]
    axes = c.rng.permutation(rank)[: c.number(1, rank)].tolist()
    sizes = {axis: c.number(1, 4) for axis in axes}
    if not writes and c.number(0, 2) == 0:
        axes.insert(c.number(0, len(axes)), None)
    shape = tuple(sizes.get(axis, 2) for axis in axes)
    fits = [
        a is None or (start[a] + sizes[a] <= base.shape[a] and c.number(0, 1) > 0) for a in axes
    ]
    mask = c.maybe_mask(tuple(sizes.values())) if list(sizes) == sorted(sizes) else None
    rest = f"{f', {mask}' if mask else ''} {{permutation_map = {affine_map(rank, axes)},"
    rest += f" in_bounds = {listed(fits)}}}"
    place = f"{base}{c.indices(start)}"
    if writes:
        x = c.data(shape, base.element)
        c.lines.append(f"vector.transfer_write {x}, {place}{rest} : {x.type}, {base.type}")
        c.show(base)
    else:
        padding = c.given(-42, None, base.element)
        text = f"vector.transfer_read {place}, {padding}{rest} : {base.type}, {{}}"
        c.show(c.op(text, shape, base.element))


def masked_access(c):
    base = c.buffer((2, 8), c.choice(["i8", "i32", *FLOATS]))
    x = c.data((c.number(1, 6),), base.element)
    mask, place = c.data(x.shape, "i1"), f"{base}{c.indices([c.number(0, 1), c.number(0, 2)])}"
    types = f"{mask.type}, {x.type}"
    load, store = c.choice(
        [("maskedload", "maskedstore"), ("expandload", "compressstore"), ("gather", "scatter")]
    )
    if load == "gather":
        lanes = c.given(c.rng.permutation(6)[: x.shape[0]], x.shape, "i32")
        place, types = f"{place} [{lanes}]", f"{lanes.type}, {types}"
    operands = f"{place}, {mask}, {x} : {base.type}, {types}"
    c.show(c.op(f"vector.{load} {operands} into {{}}", x.shape, x.element))
    c.lines.append(f"vector.{store} {operands}")
    c.show(base)


def type_cast(c):
    """MLIR pads each row to a power of two."""
    base = c.buffer((*c.shape(0, 2), c.choice([1, 2, 4])), c.choice(["i32", *FLOATS]))
    whole = f"memref<{spell(base.shape, base.element)}>"
    c.lines.append(f"%whole = vector.type_cast {base} : {base.type} to {whole}")
    c.show(c.op(f"memref.load %whole[] : {whole}", base.shape, base.element))
    c.lines.append(f"memref.store {c.data(base.shape, base.element)}, %whole[] : {whole}")
    c.show(base)


def functions(makers, seed, count):
    """The text of `count` cases of each maker, named @case0, @case1 and so on."""
    rng, texts = np.random.default_rng(seed), []
    for maker in makers * count:
        case = Case(rng)
        maker(case)
        texts.append(case.function(f"case{len(texts)}"))
    return texts
