"""Linalg's named ops. What each computes is read from its name."""

import math
import re

import numpy as np

from .arithmetic import binary, meaning, on_unsigned
from .block import Block, maker
from .control import like
from .indices import is_machine_number
from .model import FLOATS, Type, declared, fit, lanewise, listed, scalar, typed, types
from .reductions import affine_map
from .views import own_copy

BASES = "memref tensor"
PRODUCTS = {
    "matmul": "mk,kn,mn",
    "batch_matmul": "bmk,bkn,bmn",
    "batch_reduce_matmul": "bmk,bkn,mn",
    "contract": "kbm,nk,mbn",
    "matvec": "mk,k,m",
    "vecmat": "k,kn,n",
    "batch_matvec": "bmk,bk,bm",
    "batch_vecmat": "bk,bkn,bn",
    "dot": "k,k,",
    "quantized_matmul": "mk,kn,mn",
    "quantized_batch_matmul": "bmk,bkn,bmn",
}
CONVOLUTIONS = """conv_1d conv_2d conv_3d conv_1d_ncw_fcw conv_1d_nwc_wcf conv_2d_nchw_fchw
    conv_2d_nchw_fchw_q conv_2d_nhwc_fhwc conv_2d_nhwc_fhwc_q conv_2d_nhwc_hwcf conv_2d_nhwc_hwcf_q
    conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw conv_2d_ngchw_gfchw_q conv_2d_nhwgc_gfhwc
    conv_2d_nhwgc_gfhwc_q conv_3d_ncdhw_fcdhw conv_3d_ndhwc_dhwcf conv_3d_ndhwc_dhwcf_q
    depthwise_conv_1d_ncw_cw depthwise_conv_1d_nwc_wc depthwise_conv_1d_nwc_wcm
    depthwise_conv_2d_nchw_chw depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nhwc_hwc_q
    depthwise_conv_2d_nhwc_hwcm depthwise_conv_2d_nhwc_hwcm_q depthwise_conv_3d_ncdhw_cdhw
    depthwise_conv_3d_ndhwc_dhwc depthwise_conv_3d_ndhwc_dhwcm""".split()
POOLINGS = """ncw_max ncw_sum nwc_max nwc_max_unsigned nwc_min nwc_min_unsigned nwc_sum nchw_max
    nchw_sum nhwc_max nhwc_max_unsigned nhwc_min nhwc_min_unsigned nhwc_sum ndhwc_max ndhwc_min
    ndhwc_sum""".split()
SPATIAL = "dhw"


def in_linalg(names):
    return [f"linalg.{name}" for name in names]


def operand(b, kind, shape, element):
    dynamic = frozenset(d for d in range(len(shape)) if b.dice.chance(0.1))
    return b.value(Type(kind, tuple(shape), element, dynamic))


def picked(b, type, axes):
    """MLIR wants a ? wherever the input has one. None stands for a new axis."""
    shape = tuple(2 if d is None else type.shape[d] for d in axes)
    dynamic = frozenset(i for i, d in enumerate(axes) if d in type.dynamic)
    return b.value(Type(type.kind, shape, type.element, dynamic))


def structured(b, header, inputs, output, compute, trailer="", regions=()):
    """`compute` changes its last argument. A memref is first copied, so that no input is it."""
    text = f"{header} ins({typed(inputs)}) outs("
    if output.type.kind == "memref":
        output = b.share([own_copy(b, output)])[0]
        b.effect(f"{text}{typed([output])}){trailer}", compute, *inputs, output, regions=regions)
        return output

    def on_copy(*args):
        compute(*args[:-1], result := args[-1].copy())
        return result

    text += f"{typed([output])}){trailer or f' -> {output.type}'}"
    return b.op(output.type, text, on_copy, *inputs, output, regions=regions)


def step(name, element):
    """The function of two elements that linalg calls so."""
    if element in FLOATS:
        name = {"max": "maximum", "min": "minimum"}.get(name[:3], name) + "f"
    elif name[:3] in ["max", "min", "div"]:
        name = name[:3] + ("ui" if "unsigned" in name else "si")
    else:
        name += "i"
    function = meaning(name, element)
    return lambda x, y: fit(function(x, y), element)


def widening(b, element):
    """The element type of the inputs, the op's attribute, and how an input is converted."""
    narrow = b.dice.one_of(element, element, "i8")
    is_unsigned = narrow != element and narrow == "i8" and b.dice.chance(0.5)
    convert = on_unsigned(int, narrow) if is_unsigned else lambda x: x
    cast = " {cast = #linalg.type_fn<cast_unsigned>}" * is_unsigned
    return narrow, cast, lambda x: fit(convert(x), element)


def points(sizes, output, second):
    """The output's positions, and for each the terms in the order of the second operand."""
    letters = [*output, *(letter for letter in second if letter not in output)]
    for position in np.ndindex(*(sizes[letter] for letter in letters)):
        yield dict(zip(letters, position, strict=True))


def at(point, letters):
    return tuple(point[letter] for letter in letters)


def multiply_add(element, convert):
    add, sub, mul = (step(name, element) for name in ["add", "sub", "mul"])

    def compute(total, x, y, zeros):
        x, y = convert(x), convert(y)
        return add(total, mul(sub(x, zeros[0]), sub(y, zeros[1])) if zeros else mul(x, y))

    return compute


def zero_points(b, name, element):
    is_quantized = "quantized" in name or name.endswith("_q")
    return [b.value(scalar(element)) for _ in range(2 * is_quantized)]


@maker(BASES, is_machine_number, weight=2, ops=in_linalg(PRODUCTS))
def product(b, x):
    name, kind, element = b.one_op_of(in_linalg(PRODUCTS)), x.type.kind, x.type.element
    axes, maps = PRODUCTS[name[7:]].split(","), ""
    sizes = {
        "b": 2,
        "k": b.dice.randint(1, 3),
        "m": b.dice.one_of(1, 2, 5),
        "n": b.dice.one_of(2, 9),
    }
    sizes["m"] = min(sizes["m"], 2) if "b" in axes[2] else sizes["m"]
    narrow, cast, convert = widening(b, element)
    takes_maps = name[7:] in ["matmul", "batch_matmul", "batch_reduce_matmul", "contract"]
    if takes_maps and (name == "linalg.contract" or b.dice.chance(0.5)):
        loops = [letter for letter in "bmnk" if letter in "".join(axes)]
        axes[1] = axes[1][:-2] + axes[1][-2:][::-1]
        each = (affine_map(len(loops), map(loops.index, letters)) for letters in axes)
        maps = f" indexing_maps = [{listed(each)}]"
    # MLIR 22 ignores the cast of a batch_reduce_matmul.
    if not takes_maps or "reduce" in name:
        narrow, cast, convert = element, "", lambda x: x
    lhs, rhs, out = (
        operand(b, kind, at(sizes, letters), own)
        for letters, own in zip(axes, [narrow, narrow, element], strict=True)
    )
    update = multiply_add(element, convert)

    def compute(lhs, rhs, *rest):
        *zeros, out = rest
        for p in points(sizes, axes[2], axes[1]):
            place = at(p, axes[2])
            out[place] = update(out[place], lhs[at(p, axes[0])], rhs[at(p, axes[1])], zeros)

    inputs = [lhs, rhs, *zero_points(b, name, element)]
    return structured(b, f"{name}{maps}{cast}", inputs, out, compute)


def windowed(b, x, name, image, window, output, update):
    """The window's spatial letters are capitals. `update` takes a total, a pixel and a weight."""
    spatial, kind, element = [d for d in image if d in SPATIAL], x.type.kind, x.type.element
    letters = dict.fromkeys(image + window + output)
    sizes = dict.fromkeys(letters, 1)
    for letter in b.dice.sample(list(letters), min(5, len(letters))):
        sizes[letter] = 2
    is_plain = len(image) == len(spatial) or b.dice.chance(0.2)
    strides, dilations = (
        {d: 1 if is_plain else b.dice.randint(1, 2) for d in spatial} for _ in "sd"
    )

    def pixel(p):
        return [
            p[d] * strides[d] + p[d.upper()] * dilations[d] if d in spatial else p[d] for d in image
        ]

    shape = [last + 1 for last in pixel({letter: size - 1 for letter, size in sizes.items()})]
    source, weights, out = (
        operand(b, kind, sizes, element) for sizes in [shape, at(sizes, window), at(sizes, output)]
    )

    def compute(source, weights, *rest):
        *zeros, out = rest
        for p in points(sizes, output, window):
            place = at(p, output)
            out[place] = update(out[place], source[tuple(pixel(p))], weights[at(p, window)], zeros)

    given = {"strides": strides, "dilations": dilations}
    attributes = listed(
        f"{key} = dense<{[*each.values()]}> : tensor<{len(each)}xi64>"
        for key, each in given.items()
    )
    header = name if is_plain else f"{name} {{{attributes}}}"
    return structured(b, header, [source, weights, *zero_points(b, name, element)], out, compute)


def capitals(letters):
    return re.sub(f"[{SPATIAL}]", lambda letter: letter[0].upper(), letters)


@maker(BASES, is_machine_number, ops=in_linalg(CONVOLUTIONS))
def convolution(b, x):
    name = b.one_op_of(in_linalg(CONVOLUTIONS))
    rank, image, window = re.search(r"_(\d)d(?:_(\w+?)_([a-z]+))?", name).groups()
    image, window = (letters or SPATIAL[-int(rank) :] for letters in (image, window))
    output = image + "m" * ("m" in window) if "depthwise" in name else image.replace("c", "f")
    update = multiply_add(x.type.element, lambda x: x)
    return windowed(b, x, name, image, capitals(window), output, update)


@maker(BASES, is_machine_number, ops=[f"linalg.pooling_{name}" for name in POOLINGS])
def pooling(b, x):
    name = b.one_op_of([f"linalg.pooling_{name}" for name in POOLINGS])
    _, image, function = name.split("_", 2)
    if x.type.is_float and "unsigned" in function:
        return x
    combine = step(function.replace("sum", "add"), x.type.element)
    window = capitals(re.sub("[nc]", "", image))
    return windowed(b, x, name, image, window, image, lambda total, x, *_: combine(total, x))


ROUNDED = {"abs": abs, "ceil": np.ceil, "floor": np.floor, "negf": np.negative, "sqrt": np.sqrt}
ROUNDED |= {"square": lambda x: x * x, "reciprocal": lambda x: np.divide(1.0, x)}
# These are only tried where every library gives the same.
AT_POINTS = {
    "exp": {0.0: 1.0, -math.inf: 0.0},
    "log": {1.0: 0.0, 0.0: -math.inf},
    "tanh": {0.0: 0.0, 30.0: 1.0},
    "erf": {0.0: 0.0, -30.0: -1.0},
    "rsqrt": {4.0: 0.5, 0.25: 2.0},
    "round": {2.5: 3.0, -0.5: -1.0, 1.25: 1.0},
}
OF_TWO = ["add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf"]
ELEMENTWISE = in_linalg([*ROUNDED, *AT_POINTS, *OF_TWO, "select", "copy", "elementwise"])


def drawn_from(b, type, numbers):
    tensor = b.constant(
        type.static("tensor"), b.dice.array(type.shape, lambda: b.dice.choice(numbers))
    )
    if type.kind == "tensor":
        return tensor
    buffer = Type("memref", type.shape, type.element, layout=(None,) * (type.rank + 1))
    text = f"bufferization.to_buffer {tensor} read_only : {tensor.type} to {buffer}"
    with b.hidden():
        return b.op(buffer, text, np.copy, tensor)


def inputs_and_function(b, x, name):
    """None if the function does not take such elements."""
    type, is_float = x.type, x.type.is_float
    other = operand(b, type.kind, type.shape, type.element)
    if name in ROUNDED:
        return is_float and ([x], ROUNDED[name])
    if name in AT_POINTS:
        return is_float and ([drawn_from(b, type, [*AT_POINTS[name]])], AT_POINTS[name].get)
    if name == "powf":
        return is_float and ([drawn_from(b, type, [1.0, 2.0]) for _ in range(2)], pow)
    if name == "select":
        return [drawn_from(b, type.of("i1"), [0, 1]), x, other], lambda c, x, y: x if c else y
    if name == "div_unsigned" and is_float:
        return None
    return [x, drawn_from(b, type, [1, 2, 3]) if "div" in name else other], step(name, type.element)


@maker(BASES, is_machine_number, keeps_type=True, weight=2, ops=ELEMENTWISE)
def elementwise(b, x):
    header = b.one_op_of(ELEMENTWISE)
    name = header[7:]
    if name == "elementwise":
        name = b.dice.choice([*ROUNDED, *OF_TWO, "select"])
        header += f" kind=#linalg.elementwise_kind<{name + '_signed' * (name in ['max', 'min'])}>"
    if name == "copy":
        narrow, cast, convert = widening(b, x.type.element)
        header, found = header + cast, ([operand(b, x.type.kind, x.type.shape, narrow)], convert)
    elif not (found := inputs_and_function(b, x, name)):
        return x
    inputs, function = found

    def compute(*arrays):
        arrays[-1][...] = lanewise(function, x.type.element)(*arrays[:-1])

    result = structured(b, header, inputs, x, compute)
    return result if result.type == x.type else x


REARRANGEMENTS = in_linalg(["transpose", "broadcast"])


@maker(BASES, lambda type: type.size <= 12, ops=REARRANGEMENTS)
def rearrangement(b, x):
    name, order = b.one_op_of(REARRANGEMENTS), list(range(x.type.rank))
    if name == "linalg.transpose":
        if b.portable and not order:
            return x  # MLIR 22's verifier crashes on a transpose of rank 0.
        order = b.dice.permutation(x.type.rank)
        trailer = f" permutation = {order}"
    else:
        added = b.dice.randint(0, x.type.rank)
        order.insert(added, None)
        trailer = f" dimensions = [{added}]"

    def compute(x, out):
        out[...] = x.transpose(order) if name == "linalg.transpose" else np.expand_dims(x, added)

    return structured(b, name, [x], picked(b, x.type, order), compute, trailer)


WITH_BODIES = in_linalg(["map", "reduce"])


@maker(BASES, is_machine_number, ops=WITH_BODIES)
def map_or_reduce(b, x):
    name, type = b.one_op_of(WITH_BODIES), x.type
    reduces, subtract = name == "linalg.reduce", "subf" if type.is_float else "subi"
    gone = [d for d in range(type.rank) if reduces and b.dice.chance(0.6)]
    kept = [d for d in range(type.rank) if d not in gone]
    inputs = [x] if reduces else [x, picked(b, type, kept)]
    out = picked(b, type, kept)
    inner = Block(b.theme, b, False)
    args = like(inner, [inner.fresh(scalar(type.element)) for _ in [*inputs, out]])
    result = binary(inner, subtract, *(args[::-1] if reduces else args[:2]))
    trailer = f" dimensions = {gone}" * reduces + " "
    if b.dice.chance(0.5):
        name += f" {{ arith.{subtract} }}"
    else:
        trailer += f"({declared(args)}) {{\n$0\nlinalg.yield {result} : {types([result])}\n}}"

    def compute(body, *arrays):
        for position in np.ndindex(type.shape):
            place = tuple(position[d] for d in kept)
            arrays[-1][place] = body(*(x[position] for x in arrays[:-1]), arrays[-1][place])[0]

    return structured(b, name, inputs, out, compute, trailer, (inner.region(args, [result]),))
