"""The index dialect, affine accesses and positions, atomic updates, prefetches and casts."""

import numpy as np

from .accesses import corner
from .arithmetic import RELATIONS, binary, meaning, on_unsigned, with_number
from .block import Block, maker
from .model import BOOL, INDEX, declared, fit, inside, listed, scalar, typed, vector, width
from .views import has_unit_rows

ARITH_TWINS = {
    f"index.{name}": f"{name}i"
    for name in "add sub mul and or xor mins minu maxs maxu shl shrs shru divs divu ceildivs"
    " ceildivu floordivs rems remu".split()
}


def symbol(b, limit):
    """An index below `limit` that MLIR takes as a symbol of an affine map."""
    return b.constant(INDEX, b.dice.randrange(limit)) if b.portable and b.depth else b.below(limit)


@maker("scalar", weight=2, ops=ARITH_TWINS)
def index_op(b, _):
    name, x = b.one_op_of(ARITH_TWINS), b.value(INDEX)
    if "sh" in name or "div" in name or "rem" in name:
        y = b.constant(INDEX, b.dice.one_of(1, 2, 3, 7, 63))
    else:
        y = b.value(INDEX)
    if name == "index.ceildivs" and b.portable:
        # MLIR 22 negates a negative dividend, which overflows for the least one.
        with b.hidden():
            x = with_number(b, "ori", x, 1)
    function = meaning(ARITH_TWINS[name], "index")
    return b.op(INDEX, f"{name} {x}, {y}", lambda x, y: fit(function(x, y), "index"), x, y)


OTHER_INDEX_OPS = [
    f"index.{name}" for name in "cmp casts castu constant bool.constant sizeof".split()
]


@maker("scalar", ops=OTHER_INDEX_OPS)
def other_index_op(b, _):
    name, number = b.one_op_of(OTHER_INDEX_OPS), b.dice.number("index")
    if name == "index.cmp":
        predicate = b.dice.one_of(
            "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"
        )
        holds, x, y = RELATIONS[predicate[-2:]], b.value(INDEX), b.value(INDEX)
        holds = on_unsigned(holds, "index") if predicate[0] == "u" else holds
        return b.op(BOOL, f"{name} {predicate}({x}, {y})", lambda x, y: -holds(x, y), x, y)
    if "cast" in name:
        source, to = b.dice.sample([INDEX, scalar(b.dice.one_of("i8", "i32", "i64"))], 2)
        x, read = b.value(source), on_unsigned(int, source.element) if name[-1] == "u" else int
        return b.op(to, f"{name} {x} : {source} to {to}", lambda x: fit(read(x), to.element), x)
    if name == "index.bool.constant":
        return b.op(BOOL, f"{name} {str(number > 0).lower()}", lambda: -(number > 0))
    text, number = (name, 64) if name == "index.sizeof" else (f"{name} {number}", number)
    return b.op(INDEX, text, lambda: number)


@maker("scalar", ops=["affine.delinearize_index", "affine.linearize_index"])
def there_and_back(b, _):
    sizes = [b.dice.randint(1, 5) for _ in range(b.dice.randint(2, 3))]
    position = symbol(b, int(np.prod(sizes)))
    basis = [b.constant(INDEX, size) if b.dice.chance(0.3) else size for size in sizes]
    basis = basis[b.dice.randrange(2) :]
    operands = [size for size in basis if not isinstance(size, int)]
    results = [INDEX] * len(sizes)
    text = f"affine.delinearize_index {position} into ({listed(basis)}) : {listed(results)}"
    at = b.several(
        results, text, lambda n, *_: map(int, np.unravel_index(n, sizes)), position, *operands
    )[::-1]

    def linear(*at):
        return sum(n * int(np.prod(sizes[d + 1 :])) for d, n in enumerate(at[: len(sizes)]))

    text = f"affine.linearize_index [{listed(at)}] by ({listed(basis)}) : index"
    return b.op(INDEX, text, linear, *at, *operands)


def has_byte_rows(type):
    return has_unit_rows(type) and type.element != "i1"


@maker("memref", has_byte_rows, keeps_type=True, ops=["affine.vector_load", "affine.vector_store"])
def affine_vector_access(b, x):
    lanes = b.dice.randint(1, x.type.shape[-1])
    at = [symbol(b, size) for size in (*x.type.shape[:-1], x.type.shape[-1] - lanes + 1)]
    type, subscripts = vector([lanes], x.type.element), listed(f"symbol({index})" for index in at)

    def row(x, at):
        inside(x, [*at[:-1], at[-1] + lanes - 1])
        return x[inside(x, at)[:-1]][at[-1] : at[-1] + lanes]

    place = f"{x}[{subscripts}] : {x.type}, {type}"
    b.op(type, f"affine.vector_load {place}", lambda x, *at: row(x, at).copy(), x, *at)
    data = b.constant(type, b.dice.contents(type))
    text = f"affine.vector_store {data}, {place}"
    b.effect(text, lambda data, x, *at: np.copyto(row(x, at), data), data, x, *at)
    return x


@maker("memref", ops=["memref.prefetch", "affine.prefetch"])
def prefetch(b, x):
    name = b.one_op_of(["memref.prefetch", "affine.prefetch"])
    at = [symbol(b, size) for size in x.type.shape]
    hints = f"{b.dice.one_of('read', 'write')}, locality<{b.dice.randrange(4)}>, data"
    b.effect(f"{name} {x}[{listed(at)}], {hints} : {x.type}", lambda *_: None, x, *at)


INT_KINDS = {"addi": "addi", "andi": "andi", "ori": "ori", "xori": "xori", "muli": "muli"}
INT_KINDS |= {"maxs": "maxsi", "maxu": "maxui", "mins": "minsi", "minu": "minui"}
FLOAT_KINDS = {name: name for name in ["addf", "mulf", "maximumf", "minimumf"]}
ATOMICS = ["memref.atomic_rmw", "memref.generic_atomic_rmw", "memref.atomic_yield"]


def atomic_kinds(type):
    return FLOAT_KINDS if type.is_float else INT_KINDS


def is_machine_number(type):
    return type.element not in ["i1", "i5", "index"]


@maker("memref", is_machine_number, keeps_type=True, weight=2, ops=ATOMICS)
def atomic_update(b, x):
    element, at = scalar(x.type.element), corner(b, x.type)
    # MLIR lowers a product, and an update of its own, only for some types.
    kinds = [kind for kind in atomic_kinds(element) if not (b.portable and "mul" in kind)]
    kind, value = b.dice.choice([*kinds, "assign"]), b.value(element)

    def compute(update, x, value, *at):
        old = x[inside(x, at)]
        x[at] = fit(update(old, value), element.element)
        return old

    if b.one_op_of(ATOMICS) == ATOMICS[0] or (b.portable and element.is_float):
        function = (
            meaning(atomic_kinds(element)[kind], element.element) if kind != "assign" else None
        )
        text = f"memref.atomic_rmw {kind} {value}, {x}[{listed(at)}]"
        text += f" : ({element}, {x.type}) -> {element}"
        b.op(
            element, text, lambda *args: compute(function or (lambda _, x: x), *args), x, value, *at
        )
        return x
    inner = Block(b.theme, b, False)
    old = inner.fresh(element)
    new = binary(inner, "subf" if element.is_float else "subi", value, old)
    text = f"memref.generic_atomic_rmw {x}[{listed(at)}] : {x.type} {{\n^bb0({declared([old])}):"
    text += f"\n$0\nmemref.atomic_yield {typed([new])}\n}}"

    def by_body(body, *args):
        return compute(lambda old, _: body(old)[0], *args)

    b.op(element, text, by_body, x, value, *at, regions=(inner.region([old], [new]),))
    return x


@maker(
    "scalar vector",
    lambda type: not type.is_float,
    keeps_type=True,
    ops=["builtin.unrealized_conversion_cast"],
)
def unrealized_casts(b, x):
    """MLIR only cancels a pair of them."""

    def cast(x, element):
        type = x.type.of(element)
        text = f"builtin.unrealized_conversion_cast {x} : {x.type} to {type}"
        return b.op(type, text, lambda x: x, x)

    if not b.portable and width(x.type.element) == 64:
        cast(x, "i64" if x.type.element == "index" else "index")
    with b.hidden():
        unsigned = cast(x, f"ui{width(x.type.element)}")
    return cast(unsigned, x.type.element)


@maker(
    "vector",
    lambda type: type.rank == 1 and width(type.element) >= 8,
    keeps_type=True,
    ops=["memref.global"],
)
def through_a_global(b, x):
    name, type = f"@{b.theme.prefix}_rows{b.theme.serial()}", f"memref<2x{x.type}>"
    row, buffer, result = b.below(2), f"%rows{b.theme.serial()}", b.fresh(x.type)
    text = f"""{buffer} = memref.get_global {name} : {type}
memref.store {x}, {buffer}[{row}] : {type}
{result} = memref.load {buffer}[{row}] : {type}"""
    definition = f'memref.global "private" {name} : {type} = uninitialized'
    return b.add(text, [result], lambda x, _: [x], [x, row], definition=definition)[0]
