"""Switches, affine branches, regions that run once, and parallel loops."""

import itertools
from functools import reduce

from .accesses import load_at, store_at
from .arithmetic import binary, cast_to, meaning
from .block import Block, maker
from .control import ANY, MOST_DEPTH, body, carried
from .indices import INT_KINDS, is_machine_number, symbol
from .lanes import has_dimensions
from .model import INDEX, Type, fit, listed, scalar, typed, types


def is_too_deep(b):
    return b.depth >= MOST_DEPTH or b.theme.budget <= -3


def arms(b, values, count):
    blocks = [Block(b.theme, b, False) for _ in range(count)]
    return tuple(block.region([], body(block, values)) for block in blocks)


def braced(regions, position, dialect="scf"):
    return f"{{\n${position}\n{dialect}.yield {typed(regions[position].outputs)}\n}}"


@maker(ANY, keeps_type=True, ops=["scf.index_switch"])
def switch(b, x):
    if is_too_deep(b):
        return x
    index, values, cases = (
        b.below(4),
        carried(b, x),
        b.dice.sample(range(-1, 4), b.dice.randrange(4)),
    )
    regions = arms(b, values, len(cases) + 1)
    text = f"scf.index_switch {index} -> {types(values)}"
    text += "".join(f"\ncase {case} {braced(regions, i)}" for i, case in enumerate(cases))
    text += f"\ndefault {braced(regions, len(cases))}"

    def compute(*args):
        return args[[*cases, args[-1]].index(args[-1])]()

    return b.several([value.type for value in values], text, compute, index, regions=regions)[0]


@maker(ANY, keeps_type=True, ops=["affine.if"])
def affine_branch(b, x):
    values = carried(b, x)
    if is_too_deep(b) or (b.portable and "tensor" in types(values)):
        return x
    i, n, regions = symbol(b, 5), symbol(b, 5), arms(b, values, 2)
    tests = b.dice.sample(["d0 >= s0", "d0 mod 2 == 0", "d0 + s0 <= 4", "d0 * 2 - 1 >= 0"], 2)
    text = f"affine.if affine_set<(d0)[s0] : ({listed(tests)})>({i})[{n}] -> ({types(values)})"
    text += f" {braced(regions, 0, 'affine')} else {braced(regions, 1, 'affine')}"

    def compute(yes, no, d0, s0):
        holds = all(eval(test.replace("mod", "%"), {"d0": d0, "s0": s0}) for test in tests)
        return (yes if holds else no)()

    return b.several([value.type for value in values], text, compute, i, n, regions=regions)[0]


@maker(ANY, keeps_type=True, ops=["scf.execute_region"])
def execute_region(b, x):
    if is_too_deep(b):
        return x
    inner, values = Block(b.theme, b, True), carried(b, x)
    regions = (inner.region([], body(inner, values)),)
    text = f"scf.execute_region -> ({types(values)}) {braced(regions, 0)}"
    return b.several([value.type for value in values], text, lambda run: run(), regions=regions)[0]


@maker("scalar vector", keeps_type=True, ops=["memref.alloca_scope"])
def alloca_scope(b, x):
    if is_too_deep(b):
        return x
    (region,) = arms(b, [x], 1)
    text = f"memref.alloca_scope -> ({x.type}) {{\n$0\n"
    text += f"memref.alloca_scope.return {typed(region.outputs)}\n}}"
    return b.op(x.type, text, lambda run: run()[0], regions=(region,))


@maker(
    "scalar",
    lambda type: not type.is_float and is_machine_number(type),
    keeps_type=True,
    ops=["affine.parallel"],
)
def affine_reduction(b, x):
    if is_too_deep(b):
        return x
    # MLIR wants signed or unsigned types for the other kinds, and then cannot lower them.
    kinds = ["addi", "muli", "andi", "ori"] if b.portable else list(INT_KINDS)
    kind, element, count = b.dice.choice(kinds), x.type.element, symbol(b, 6)
    inner, step = Block(b.theme, b, False), b.dice.randint(1, 2)
    counters = [inner.fresh(INDEX) for _ in range(2)]
    term = x
    for counter in counters:
        term = binary(inner, "subi", cast_to(inner, counter, element), term)
    text = f"affine.parallel ({listed(counters)}) = (max(0, symbol({count}) - 3), 1)"
    text += f' to (min(symbol({count}) + 1, 4), 6) step (1, {step}) reduce ("{kind}") -> {x.type}'
    function, regions = meaning(INT_KINDS[kind], element), (inner.region(counters, [term]),)

    def compute(body, count):
        space = itertools.product(range(max(0, count - 3), min(count + 1, 4)), range(1, 6, step))
        return fit(reduce(function, (body(*at)[0] for at in space)), element)

    return b.op(x.type, f"{text} {braced(regions, 0, 'affine')}", compute, count, regions=regions)


def forall_header(b, counter, size):
    """The text, its operands, and the values of the counter."""
    upper = b.constant(INDEX, size) if b.dice.chance(0.3) else size
    lower, step = b.dice.one_of((0, 1), (0, 1), (1, 1), (0, 2))
    bounds = f"in ({upper})" if lower + step == 1 else f"= ({lower}) to ({upper}) step ({step})"
    return f"scf.forall ({counter}) {bounds}", [upper][: upper != size], range(lower, size, step)


FORALL = ["scf.forall.in_parallel", "tensor.parallel_insert_slice"]


@maker(
    "tensor",
    lambda type: has_dimensions(type) and not type.dynamic,
    keeps_type=True,
    weight=2,
    ops=FORALL,
)
def update_rows(b, x):
    if is_too_deep(b):
        return x
    inner = Block(b.theme, b, False)
    counter, shared = inner.fresh(INDEX), inner.fresh(x.type)
    header, operands, rows = forall_header(b, counter, x.type.shape[0])
    type, zeros = Type("tensor", (1, *x.type.shape[1:]), x.type.element), [0] * (x.type.rank - 1)
    box = f"[{listed([counter, *zeros])}] {list(type.shape)} {[1] * type.rank}"
    source = b.dice.one_of(shared, shared, x)
    text = f"tensor.extract_slice {source}{box} : {x.type} to {type}"
    with inner.hidden():
        row = inner.op(type, text, lambda x, i: x[i : i + 1], source, counter)
        at = [inner.constant(INDEX, b.dice.randrange(size)) for size in type.shape]
        row = store_at(inner, row, cast_to(inner, counter, type.element), at)
    text = f"{header} shared_outs({shared} = {x}) -> ({x.type}) {{\n$0\nscf.forall.in_parallel {{\n"
    text += f"tensor.parallel_insert_slice {row} into {shared}{box} : {type} into {x.type}\n}}\n}}"

    def compute(body, x, *_):
        result = x.copy()
        for i in rows:
            result[i : i + 1] = body(i, x)[0]
        return result

    return b.op(
        x.type, text, compute, x, *operands, regions=(inner.region([counter, shared], [row]),)
    )


@maker("memref", has_dimensions, keeps_type=True, ops=["scf.forall"])
def update_elements(b, x):
    inner = Block(b.theme, b, False)
    counter, number = inner.fresh(INDEX), b.value(scalar(x.type.element))
    header, operands, rows = forall_header(b, counter, x.type.shape[0])
    at = [counter, *(b.below(size) for size in x.type.shape[1:])]
    name = "subf" if x.type.is_float else "subi"
    store_at(inner, x, binary(inner, name, number, load_at(inner, x, at)), at)
    regions = (inner.region([counter], []),)
    b.effect(f"{header} {{\n$0\n}}", lambda run, *_: [*map(run, rows)], *operands, regions=regions)
    return x
