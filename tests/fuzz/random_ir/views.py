"""New memrefs and tensors, views and slices of them, and the ways from one kind to the other."""

import math
from dataclasses import replace

import numpy as np

from .block import maker
from .lanes import changed, factors, from_elements, has_dimensions, resolved, values_in
from .model import INDEX, Type, attribute, inside, listed, scalar, width


def product(a, b):
    return 0 if 0 in (a, b) else None if None in (a, b) else a * b


def layout_of(type):
    """The strides and then the offset, as far as the text tells them."""
    layout = [1, 0]
    for d in range(type.rank - 1, 0, -1):
        layout.insert(0, product(layout[0], None if d in type.dynamic else type.shape[d]))
    return type.layout or tuple(layout[not type.rank :])


def has_unit_rows(type):
    return type.rank > 0 and layout_of(type)[-2] == 1


def is_plain(type):
    return type.rank > 0 and type.layout is None and not type.dynamic


def blank(b, name, type):
    sizes = [b.constant(INDEX, type.shape[d]) for d in sorted(type.dynamic)]
    with b.hidden():
        text = f"{name}({listed(sizes)}) : {type}"
        return b.op(type, text, lambda *_: np.full(type.shape, None), *sizes)


def copy(b, source, target):
    text = f"memref.copy {source}, {target} : {source.type} to {target.type}"
    b.effect(text, lambda source, target: np.copyto(target, source.copy()), source, target)
    return target


def own_copy(b, x, may_escape=False):
    if x.type.kind == "tensor":
        return b.op(x.type, f"bufferization.alloc_tensor() copy({x}) : {x.type}", np.copy, x)
    on_stack = not (b.depth or x.type.dynamic or may_escape) and b.dice.chance(0.5)
    return copy(b, x, blank(b, "memref.alloc" + "a" * on_stack, replace(x.type, layout=None)))


@maker("memref tensor")
def duplicate(b, x):
    return b.share([own_copy(b, x)])[0]


@maker("memref", keeps_type=True)
def overwrite(b, x):
    """MLIR does not let a copy overlap."""
    source = b.recent(lambda type: type.static(type.kind) == x.type.static("memref"))
    return copy(b, own_copy(b, source or x) if b.portable else source or x, x)


@maker("memref tensor", keeps_type=True)
def fill(b, x):
    number = b.value(scalar(x.type.element))
    if x.type.kind == "memref":
        text = f"linalg.fill ins({number} : {number.type}) outs({x} : {x.type})"
        b.effect(text, lambda x, number: x.fill(number), x, number)
        return x
    x = blank(b, "tensor.empty", x.type) if b.dice.chance(0.4) else x
    text = f"linalg.fill ins({number} : {number.type}) outs({x} : {x.type}) -> {x.type}"
    return b.op(x.type, text, lambda x, number: np.full_like(x, number), x, number)


@maker("tensor", lambda type: type.size <= 9, keeps_type=True)
def new_tensor(b, x):
    if b.dice.chance(0.5):
        return b.share([b.constant(x.type, b.dice.contents(x.type))])[0]
    numbers = [b.value(scalar(x.type.element)) for _ in range(2)]
    return b.cast(
        from_elements(b, x.type.static("tensor"), b.dice.choices(numbers, k=x.type.size)), x.type
    )


@maker("memref", lambda type: type.rank == 1 and type.size > 1)
def shorten(b, x):
    if b.portable:
        return
    old = own_copy(b, x, may_escape=True)
    type = Type("memref", (b.dice.randrange(1, x.type.size),), x.type.element)
    b.op(type, f"memref.realloc {old} : {old.type} to {type}", lambda x: x[: type.size].copy(), old)


def table_of(b, type, numbers):
    """It is only read, so that each call finds it the same."""
    name, numbers = f"@{b.theme.prefix}_table{b.theme.serial()}", numbers.astype(object)
    definition = f'memref.global "private" constant {name} : {type} = {attribute(numbers, type)}'
    with b.hidden():
        return b.op(type, f"memref.get_global {name} : {type}", numbers.copy, definition=definition)


@maker("memref")
def global_table(b, x):
    type = x.type.static("memref")
    return copy(b, table_of(b, type, b.dice.contents(type)), x)


@maker("memref tensor", has_dimensions)
def size(b, x):
    d = b.below(x.type.rank)
    return b.op(INDEX, f"{x.type.kind}.dim {x}, {d} : {x.type}", lambda x, d: x.shape[d], x, d)


@maker("memref tensor", has_dimensions)
def cast(b, x):
    type = replace(x.type, dynamic=frozenset(d for d in range(x.type.rank) if b.dice.chance(0.5)))
    if type.kind == "memref" and (type.layout or b.dice.chance(0.4)):
        type = replace(type, layout=tuple(b.dice.one_of(n, n, None) for n in layout_of(x.type)))
    y = b.cast(x, type)
    return b.cast(y, x.type) if b.dice.chance(0.3) else y


class Window:
    """The operands of a subview or a slice, each a number or a value."""

    def __init__(self, b, shape):
        dice = b.dice
        self.offsets, self.sizes, self.steps, self.shape, self.kept = [], [], [], [], []
        for whole in shape:
            step = dice.one_of(1, 1, 1, 2)
            count = dice.one_of(1, dice.randint(1, -(-whole // step)), *[-(-whole // step)] * 2)
            room = whole - (count - 1) * step
            self.offsets.append(b.below(room) if dice.chance(0.4) else dice.randrange(room))
            self.sizes.append(b.constant(INDEX, count) if dice.chance(0.1) else count)
            self.steps.append(b.constant(INDEX, step) if dice.chance(0.1) else step)
            self.shape.append(count)
        drops = dice.chance(0.6) and self.sizes.count(1) < len(shape)
        self.kept = [d for d, count in enumerate(self.sizes) if count != 1 or not drops]
        self.operands = values_in(self.offsets + self.sizes + self.steps)

    def __str__(self):
        return " ".join(f"[{listed(items)}]" for items in (self.offsets, self.sizes, self.steps))

    def type(self, whole):
        shape = tuple(self.shape[d] for d in self.kept)
        dynamic = frozenset(i for i, d in enumerate(self.kept) if values_in([self.sizes[d]]))
        if whole.kind == "tensor":
            return Type("tensor", shape, whole.element, dynamic)
        *strides, offset = layout_of(whole)
        steps, starts = (
            [
                product(stride, n if isinstance(n, int) else None)
                for stride, n in zip(strides, items, strict=True)
            ]
            for items in (self.steps, self.offsets)
        )
        offset = None if None in [offset, *starts] else offset + sum(starts)
        return Type(
            "memref", shape, whole.element, dynamic, (*(steps[d] for d in self.kept), offset)
        )

    def index(self, array, numbers):
        starts, counts, steps = np.reshape(
            resolved(self.offsets + self.sizes + self.steps, numbers), (3, -1)
        )
        inside(array, starts)
        ends = inside(array, starts + (counts - 1) * steps)
        return tuple(
            slice(starts[d], ends[d] + 1, steps[d]) if d in self.kept else starts[d]
            for d in range(array.ndim)
        )


def window_in(b, type):
    return b.again(("window", type.shape), lambda: Window(b, type.shape))


@maker("memref tensor", has_dimensions)
def take_part(b, x, window=None):
    window = window or window_in(b, x.type)
    name = "memref.subview" if x.type.kind == "memref" else "tensor.extract_slice"
    type = window.type(x.type)
    text = f"{name} {x}{window} : {x.type} to {type}"
    return b.op(type, text, lambda x, *numbers: x[window.index(x, numbers)], x, *window.operands)


@maker("tensor", has_dimensions, keeps_type=True)
def update_part(b, x):
    """Mostly a slice that goes back where it came from, which can be done in place."""
    window = window_in(b, x.type)
    part = take_part(b, x, window)
    for _ in range(b.dice.randrange(3) * (b.theme.budget > -4)):
        part = b.update(part)
    if b.dice.chance(0.2):
        b.statements(1)
    window = window_in(b, x.type) if b.dice.chance(0.3) else window
    if part.type != window.type(x.type) or b.dice.chance(0.15):
        part = b.value(window.type(x.type))
    x = b.value(x.type) if b.dice.chance(0.15) else x
    text = f"tensor.insert_slice {part} into {x}{window} : {part.type} into {x.type}"

    def compute(x, part, *numbers):
        return changed(x, window.index(x, numbers), part)

    return b.op(x.type, text, compute, x, part, *window.operands)


@maker("memref", is_plain)
def reshape(b, x):
    d, shape = b.dice.randrange(x.type.rank), x.type.shape
    if d > 0 and (x.type.rank > 2 or b.dice.chance(0.4)):
        d, name = d - 1, "collapse_shape"
        shape = (*shape[:d], math.prod(shape[d : d + 2]), *shape[d + 2 :])
    else:
        name, shape = "expand_shape", (*shape[:d], *factors(b, shape[d], 2), *shape[d + 1 :])
    rank = min(len(shape), x.type.rank)
    groups = [[d, d + 1] if i == d else [i + (i > d)] for i in range(rank)]
    type = replace(x.type, shape=shape)
    sizes = f" output_shape {list(shape)}" * (name == "expand_shape")
    text = f"memref.{name} {x} {groups}{sizes} : {x.type} into {type}"
    return b.op(type, text, lambda x: x.reshape(shape), x)


@maker("memref", has_dimensions, ops=["memref.transpose"])
def transpose(b, x):
    order, (*strides, offset) = b.dice.permutation(x.type.rank), layout_of(x.type)
    type = replace(
        x.type,
        shape=tuple(x.type.shape[d] for d in order),
        dynamic=frozenset(i for i, d in enumerate(order) if d in x.type.dynamic),
        layout=(*(strides[d] for d in order), offset),
    )
    before, after = (listed(f"d{d}" for d in each) for each in (sorted(order), order))
    text = f"memref.transpose {x} ({before}) -> ({after}) : {x.type} to {type}"
    return b.op(type, text, lambda x: x.transpose(order), x)


@maker("memref", is_plain, ops=["memref.reshape"])
def reshape_by_list(b, x):
    shape = tuple(factors(b, x.type.size, b.dice.randint(1, 3)))
    dynamic = frozenset(d for d in range(len(shape)) if b.dice.chance(0.5))
    type, listing = replace(x.type, shape=shape, dynamic=dynamic), (len(shape),)
    sizes = table_of(b, Type("memref", listing, b.dice.one_of("i32", "index")), np.array(shape))
    text = f"memref.reshape {x}({sizes}) : ({x.type}, {sizes.type}) -> {type}"
    return b.op(type, text, lambda x, _: x.reshape(shape), x, sizes)


@maker("memref", ops=["memref.view"])
def through_bytes(b, x):
    """Two views of one buffer, of which the second overlaps the first if they start alike. The
    model keeps each element in the place of its first byte."""
    type, size = replace(x.type, layout=None), -(-width(x.type.element) // 8)
    room = size * type.size
    buffer = blank(b, "memref.alloc", Type("memref", (2 * room + 8,), "i8"))
    sizes = [b.constant(INDEX, type.shape[d]) for d in sorted(type.dynamic)]

    def view(start):
        shift = b.constant(INDEX, start)
        text = f"memref.view {buffer}[{shift}][{listed(sizes)}] : {buffer.type} to {type}"

        def compute(buffer, *_):
            return buffer[start : start + room : size].reshape(type.shape)

        return b.op(type, text, compute, buffer, shift, *sizes)

    first = copy(b, x, view(8))
    fill(b, view(b.dice.one_of(8, 8 + room)))
    return first


@maker("memref", keeps_type=True, ops=["memref.memory_space_cast"])
def to_another_space(b, x):
    """The model's types have no memory space, so it goes there and back at once."""
    there, elsewhere = f"%space{b.theme.serial()}", f"{x.type.text[:-1]}, 1>"
    result = b.fresh(x.type)
    text = f"{there} = memref.memory_space_cast {x} : {x.type} to {elsewhere}\n"
    text += f"{result} = memref.memory_space_cast {there} : {elsewhere} to {x.type}"
    return b.add(text, [result], lambda x: [x], [x])[0]


@maker("memref")
def to_tensor(b, x):
    """Only a buffer that nothing else touches may be `restrict`, which MLIR insists on."""
    type, promise = replace(x.type, kind="tensor", layout=None), ""
    if b.portable or b.dice.chance(0.4):
        x, promise = (
            own_copy(b, x, may_escape=True),
            b.dice.one_of(" restrict", " restrict writable"),
        )
    return b.op(type, f"bufferization.to_tensor {x}{promise} : {x.type} to {type}", np.copy, x)


@maker("tensor")
def to_buffer(b, x):
    strided = b.portable or b.dice.chance(0.3)
    type = replace(x.type, kind="memref", layout=(None,) * (x.type.rank + 1) if strided else None)
    if not b.portable and b.dice.chance(0.7):
        return b.op(type, f"bufferization.to_buffer {x} : {x.type} to {type}", np.copy, x)
    with b.hidden():
        view = b.op(type, f"bufferization.to_buffer {x} read_only : {x.type} to {type}", np.copy, x)
    return duplicate(b, view)
