"""Branches, loops and calls. In a function's own region they may be made of `cf` blocks."""

from functools import reduce

import numpy as np

from .accesses import corner, load, load_at, store_at
from .arithmetic import binary, bitcast_chain, cast_to, compare, with_number
from .block import Block, maker
from .lanes import has_dimensions, reshaped
from .model import INDEX, Type, declared, fit, lanewise, listed, scalar, typed, types, vector
from .reductions import affine_map
from .views import own_copy

ANY = "scalar vector tensor memref"
MOST_DEPTH = 2


def nesting(make):
    """A maker whose first result is an update of x, and that stops at some depth."""

    def guarded(b, x):
        return make(b, x) if b.depth < MOST_DEPTH and b.theme.budget > -3 else x

    guarded.__module__ = make.__module__
    return maker(ANY, keeps_type=True)(guarded)


def carried(b, x):
    others = (
        b.recent(lambda type: type.kind == x.type.kind or b.dice.chance(0.3)) for _ in range(2)
    )
    return [x, *filter(None, others)][: b.dice.one_of(1, 1, 2, 3)]


def body(b, inputs):
    """Fills the block, and gives values of these types that mostly come from `inputs`."""
    b.statements(2)
    outputs = []
    for value in inputs:
        how = b.dice.random()
        value = b.recent(value.type.__eq__) or value if how < 0.3 else value
        outputs.append(b.update(value) if 0.15 < how < 0.85 else value)
    if b.dice.chance(0.3):
        b.statements(1)
    return outputs


def like(b, values):
    return b.share([b.fresh(value.type) for value in values])


def as_blocks(b):
    """MLIR's bufferization does not follow tensors through blocks."""
    may_have_tensors = b.theme.kind in ["tensor", None]
    return b.takes_branches and not (b.portable and may_have_tensors) and b.dice.chance(0.3)


def jump(label, values):
    return f"{label}({typed(values)})"


def labels(b, count):
    return [f"^b{b.theme.serial()}" for _ in range(count)]


@nesting
def branch(b, x):
    flag, values, blocks = b.condition(), carried(b, x), as_blocks(b)
    arms = [Block(b.theme, b, blocks) for _ in range(2)]
    regions = tuple(arm.region([], body(arm, values)) for arm in arms)
    yes, no = (region.outputs for region in regions)
    results = [b.fresh(value.type) for value in values]
    if blocks:
        first, second, end = labels(b, 3)
        text = f"cf.cond_br {flag}, {first}, {second}"
        if b.dice.chance(0.3):
            flag = b.below(3, scalar("i32"))
            text = f"cf.switch {flag} : i32, [default: {first}, 0: {second}, 2: {first}]"
        text += f"\n{first}:\n$0\ncf.br {jump(end, yes)}\n{second}:\n$1\ncf.br {jump(end, no)}"
        text += f"\n{end}({declared(results)}):"
    else:
        text = f"{listed(results)} = scf.if {flag} -> ({types(values)}) {{"
        text += f"\n$0\nscf.yield {typed(yes)}\n}} else {{\n$1\nscf.yield {typed(no)}\n}}"
    return b.add(text, results, lambda yes, no, flag: (yes if flag else no)(), [flag], regions)[0]


@nesting
def one_armed_branch(b, x):
    flag, arm = b.condition(), Block(b.theme, b, False)
    body(arm, [x])
    text = f"scf.if {flag} {{\n$0\n}}" + " else {\n}" * b.dice.randrange(2)
    b.effect(text, lambda arm, flag: flag and arm(), flag, regions=(arm.region([], []),))
    return x


def pairs(args, inits):
    return listed(f"{arg} = {init}" for arg, init in zip(args, inits, strict=True))


def loop_mark(b):
    """A marked loop may reorder float sums."""
    has_floats = any(scalar(element).is_float for element in b.theme.elements)
    if has_floats or b.dice.chance(0.65):
        return ""
    return b.dice.one_of("{vecir.lanes}", "{vecir.lanes = 2}", "{vecir.lanes = 4}")


@nesting
def for_loop(b, x):
    inits, mark = carried(b, x), loop_mark(b)
    lower = b.constant(INDEX, b.dice.one_of(0, 0, 1, -2))
    upper = b.below(12 if mark and b.depth == 0 else 4)
    stride = 1 if mark else b.dice.one_of(1, 1, 2)
    inner = Block(b.theme, b, False)
    counter, *args = like(inner, [lower, *inits])
    outputs = body(inner, args)

    def compute(body, lower, upper, _, *values):
        for i in range(lower, upper, stride):
            values = body(i, *values)
        return values

    step = b.constant(INDEX, stride)
    name, by = (
        ("affine", stride) if not (b.portable or mark) and b.dice.chance(0.2) else ("scf", step)
    )
    text = f"{name}.for {counter} = {lower} to {upper} step {by} iter_args({pairs(args, inits)})"
    text += f" -> ({types(inits)}) {{\n$0\n{name}.yield {typed(outputs)}\n}} {mark}"
    regions = (inner.region([counter, *args], outputs),)
    result_types = [init.type for init in inits]
    return b.several(result_types, text, compute, lower, upper, step, *inits, regions=regions)[0]


def load_in_both(b, x, before, after):
    """What the test of a loop has loaded, `cse` hands to its body."""
    at = corner(b, x.type)
    load_at(before, x, at)
    if b.dice.chance(0.3):
        before.update(x)
    accumulate(after, load_at(after, x, at))


@nesting
def while_loop(b, x):
    blocks, count, inits = as_blocks(b), b.below(4), [*carried(b, x), b.constant(INDEX, 0)]
    before, after = (Block(b.theme, b, blocks) for _ in range(2))
    args, passed = ([*like(inner, inits[:-1]), b.fresh(INDEX)] for inner in (before, after))
    tested = [*body(before, args[:-1]), args[-1]]
    if x.type.kind in ["memref", "tensor"] and b.dice.chance(0.5):
        load_in_both(b, x, before, after)
    outputs = body(after, passed[:-1])
    with before.hidden(), after.hidden():
        goes_on = compare(before, "slt", args[-1], count)
        outputs.append(with_number(after, "addi", passed[-1], 1))
    results = [b.fresh(init.type) for init in inits]

    def compute(before, after, *values):
        while (values := before(*values))[0]:
            values = after(*values[1:])
        return values[1:]

    if blocks:
        head, rest, end = labels(b, 3)
        text = f"cf.br {jump(head, inits)}\n{head}({declared(args)}):\n$0\n"
        text += f"cf.cond_br {goes_on}, {jump(rest, tested)}, {jump(end, tested)}\n"
        text += f"{rest}({declared(passed)}):\n$1\ncf.br {jump(head, outputs)}\n"
        text += f"{end}({declared(results)}):"
    else:
        text = f"{listed(results)} = scf.while ({pairs(args, inits)}) : ({types(inits)})"
        text += f" -> ({types(inits)}) {{\n$0\nscf.condition({goes_on}) {typed(tested)}\n}} do {{"
        text += f"\n^bb0({declared(passed)}):\n$1\nscf.yield {typed(outputs)}\n}}"
    regions = before.region(args, [goes_on, *tested]), after.region(passed, outputs)
    return b.add(text, results, compute, inits, regions)[0]


@maker("scalar vector", lambda type: not type.is_float, keeps_type=True)
def parallel_sum(b, x):
    if b.portable or b.depth >= MOST_DEPTH:
        return x
    inner, zero, one, count = (
        Block(b.theme, b, False),
        b.constant(INDEX, 0),
        b.constant(INDEX, 1),
        b.below(4),
    )
    counter, left, right, total = (
        inner.share([b.fresh(INDEX)])[0],
        *(b.fresh(x.type) for _ in range(3)),
    )
    term = cast_to(inner, counter, x.type.element)
    term = binary(inner, "muli", x, inner.splat(term, x.type) if x.type.kind == "vector" else term)
    text = f"""scf.parallel ({counter}) = ({zero}) to ({count}) step ({one})
init ({x}) -> {x.type} {{
$0
scf.reduce({typed([term])}) {{
^bb0({declared([left, right])}):
{total} = arith.addi {left}, {right} : {x.type}
scf.reduce.return {typed([total])}
}}
}}"""
    add = lanewise(int.__add__, x.type.element)

    def compute(body, count, x):
        return reduce(add, (body(i)[0] for i in range(count)), x)

    return b.op(x.type, text, compute, count, x, regions=(inner.region([counter], [term]),))


def new_function(b, values):
    inner = Block(b.theme, b, isolated=True)
    outputs = body(inner, [inner.parameter(value.type) for value in values])
    name = f"@{b.theme.prefix}_callee{b.theme.serial()}"
    visibility = b.dice.one_of("private ", "private ", "")
    definition = f"func.func {visibility}{name}({declared(inner.parameters)})"
    definition += f" -> ({types(outputs)}) {{\n$0\nreturn {typed(outputs)}\n}}"
    return name, definition, inner.region(inner.parameters, outputs)


@nesting
def call(b, x):
    name, definition, callee = b.again(("callee", x.type), lambda: new_function(b, carried(b, x)))
    operands = [x, *(b.value(arg.type) for arg in callee.args[1:])]
    signature = f"({types(operands)}) -> ({types(callee.outputs)})"
    text = f"func.call {name}({listed(operands)}) : {signature}"
    if "tensor" not in signature and not b.portable and b.dice.chance(0.2):
        pointer = b.fresh(INDEX)
        b.add(f"{pointer} = func.constant {name} : {signature}", [pointer], lambda: [0])
        b.free.remove(b.pool.pop())
        text = f"func.call_indirect {pointer}({listed(operands)}) : {signature}"
    result_types = [output.type for output in callee.outputs]
    more = {"regions": (callee,), "definition": definition}
    return b.several(result_types, text, lambda run, *args: run(*args), *operands, **more)[0]


@maker("memref tensor", has_dimensions, keeps_type=True, weight=3)
def generic(b, x):
    """out = f(in, out, the indices, an element of a table), where `in` may be transposed."""
    rank, kind = x.type.rank, x.type.kind
    source = b.recent(lambda t: t.kind == kind and sorted(t.shape) == sorted(x.type.shape)) or x
    source = b.dice.one_of(source, x)
    source = own_copy(b, source) if kind == "memref" else source
    order = b.dice.permutation(rank)
    order = [order.pop([x.type.shape[d] for d in order].index(size)) for size in source.type.shape]
    inner = Block(b.theme, b, False)
    point = inner.fresh(vector([rank], "index"))
    args = inner.share([inner.fresh(scalar(value.type.element)) for value in (source, x)])
    for d in range(rank):
        inner.op(INDEX, f"linalg.index {d} : index", lambda point, d=d: point[d], point)
    inner.memory.clear()
    table = b.recent(lambda type: type.kind == "tensor")
    terms = [*args, *([load(inner, table)] if table and b.dice.chance(0.5) else [])]
    terms = [cast_to(inner, term, x.type.element) for term in terms if b.dice.chance(0.8)] or args[
        1:
    ]
    result = terms[0]
    for term in terms[1:]:
        result = binary(inner, "subf" if x.type.is_float else "subi", result, term)

    def compute(body, source, out):
        out = out.copy() if kind == "tensor" else out
        for at in np.ndindex(out.shape):
            out[at] = body(at, source[tuple(at[d] for d in order)], out[at])[0]
        return out

    maps = listed(affine_map(rank, dims) for dims in (order, range(rank)))
    iterators = listed(['"parallel"'] * rank)
    text = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
    text += f" ins({typed([source])}) outs({typed([x])}) {{\n^bb0({declared(args)}):\n$0\n"
    text += f"linalg.yield {typed([result])}\n}}"
    regions = (inner.region([point, *args], [result]),)
    if kind == "tensor":
        return b.op(x.type, f"{text} -> {x.type}", compute, source, x, regions=regions)
    b.effect(text, compute, source, x, regions=regions)
    return x


def whole_vector(b, x):
    type, zero = x.type.static("vector"), b.constant(INDEX, 0)
    padding = b.constant(scalar(type.element), 0)
    promises = listed(["true"] * type.rank)
    text = f"vector.transfer_read {x}[{listed([zero] * type.rank)}], {padding}"
    return b.op(type, f"{text} {{in_bounds = [{promises}]}} : {x.type}, {type}", np.copy, x)


def accumulate(b, x):
    """Mixes x into a buffer, so that it shows even if it reaches no result."""
    type = Type("memref", (), x.type.element)
    log = b.recent(type.__eq__) or b.parameter(type)
    store_at(b, log, binary(b, "subf" if type.is_float else "subi", x, load(b, log)), [])


@maker("tensor")
def tally(b, x):
    with b.hidden():
        flat = reshaped(b, whole_vector(b, x), (x.type.size,))
        if x.type.is_float:
            flat = bitcast_chain("arith", b, flat, [flat.type.of(f"i{x.type.element[1:]}")])
        flat = binary(b, "muli", flat, b.constant(flat.type, range(1, 2 * flat.type.size, 2)))
        element = scalar(flat.type.element)
        text = f"vector.reduction <add>, {flat} : {flat.type} into {element}"
        accumulate(b, b.op(element, text, lambda x: fit(sum(x), element.element), flat))
