"""Input up to each limit works. Input past one is refused, in bounded memory."""

import re
from contextlib import ExitStack

import numpy as np
import pytest
from kernel_tools import kernel
from resources import address_space_to_spare, on_stack_of

import vecir
from vecir.dialects import arith, scf


@pytest.fixture(autouse=True)
def four_gigabytes():
    with address_space_to_spare(4 << 30):
        yield


def function(arguments, lines, result="", type=""):
    ending = f"return {result} : {type}" if result else "return"
    return f"func.func @f({arguments}) -> ({type}) {{\n" + "\n".join([*lines, ending, "}"])


def chain(op, type, length):
    lines = (f"%x{i + 1} = {op} %x{i}, %y : {type}" for i in range(length))
    return function(f"%x0: {type}, %y: {type}", lines, f"%x{length}", type)


def nested_ifs(depth):
    lines = ["scf.if %c {" * depth, "memref.store %c, %m[] : memref<i1>", "}" * depth]
    return function("%c: i1, %m: memref<i1>", lines)


def globals_of(count, size, value):
    type = f"memref<{size}xi8>"
    symbols = [f"memref.global @g{i} : {type} = dense<{value}>" for i in range(count)]
    lines = [
        f"%g{i} = memref.get_global @g{i} : {type}\nmemref.store %x, %g{i}[%i] : {type}"
        for i in range(count)
    ]
    return "\n".join([*symbols, function("%x: i8, %i: index", lines)])


def doubling_calls(depth):
    """@f is 2^depth calls that each add one."""
    text = "func.func private @g0(%x: i64) -> i64 {\n"
    text += "%one = arith.constant 1 : i64\n%y = arith.addi %x, %one : i64\nreturn %y : i64 }\n"
    for i in range(1, depth + 1):
        call = f"func.call @g{i - 1}"
        text += f"""func.func {"@f" if i == depth else f"private @g{i}"}(%x: i64) -> i64 {{
            %y = {call}(%x) : (i64) -> i64
            %z = {call}(%y) : (i64) -> i64
            return %z : i64 }}\n"""
    return text


def matrix_products(size, count):
    type = f"vector<{size}x{size}xf64>"
    maps = ", ".join(f"affine_map<(i, j, k) -> ({each})>" for each in ("i, k", "k, j", "i, j"))
    lines = (
        f"""%x{i + 1} = vector.contract {{indexing_maps = [{maps}],
            iterator_types = ["parallel", "parallel", "reduction"]}} %x{i}, %y, %y
            : {type}, {type} into {type}"""
        for i in range(count)
    )
    return function(f"%x0: {type}, %y: {type}", lines, f"%x{count}", type)


def raw_slot(count):
    return f"""llvm.func @f(%n: i64) -> i64 {{
        %constant = llvm.mlir.constant({count} : i64) : i64
        %slot = llvm.alloca {"%constant" if count else "%n"} x i64 : (i64) -> !llvm.ptr
        llvm.store volatile %n, %slot : i64, !llvm.ptr
        %back = llvm.load volatile %slot : !llvm.ptr -> i64
        llvm.return %back : i64 }}"""


def raw_slots_in_an_entry(count, size):
    """As convert-to-llvm would write it, so that nothing moves to the heap."""
    slots = "\n".join(
        f"%s{i} = llvm.alloca %size x i8 : (i64) -> !llvm.ptr\n"
        f"llvm.store volatile %s{i}, %frame : !llvm.ptr, !llvm.ptr"
        for i in range(count)
    )
    return f"""llvm.func @f(%call: !llvm.ptr, %frame: !llvm.ptr) -> i32
            attributes {{vecir.type = (i64) -> ()}} {{
        %size = llvm.mlir.constant({size} : i64) : i64
        {slots}
        %zero = llvm.mlir.constant(0 : i32) : i32
        llvm.return %zero : i32 }}"""


WORK = "limit of 500000 instructions"
PAST_A_LIMIT = {
    "regions": (lambda: nested_ifs(10**5), "200"),
    "types": (lambda: function("%x: " + "(" * 10**5, []), "200"),
    "attributes": (lambda: "module attributes {a.b = " + "[" * 10**5, "200"),
    "elements": (lambda: function(f"%x: memref<{2**32}x?x0x{2**31}xi8>", []), "product"),
    "lanes of a type": (lambda: function(f"%x: vector<{2**31}xi8>", []), "product"),
    "rank": (lambda: function(f"%x: memref<{'1x' * 33}i8>", []), "32"),
    "width": (lambda: chain("arith.addi", "i65", 1), "64"),
    "lanes": (lambda: chain("arith.addi", "vector<4097xi8>", 1), "limit of 4096"),
    "lanes in all": (lambda: chain("arith.addi", f"vector<{'999x' * 3}i8>", 1), "4096|too many"),
    "wide vectors": (lambda: chain("arith.mulf", "vector<4096xf64>", 500), WORK),
    "odd widths": (lambda: chain("arith.muli", "vector<4095xi63>", 50), WORK),
    "halves": (lambda: chain("arith.mulf", "vector<4096xbf16>", 50), WORK),
    "divisions": (lambda: chain("arith.remf", "vector<1024xf32>", 200), WORK),
    "unrolled products": (lambda: matrix_products(16, 300), WORK),
    "blocks": (
        lambda: function("", (f"cf.br ^b{i}\n^b{i}:" for i in range(10000))),
        "limit of 10000 blocks",
    ),
    "successors": (
        lambda: function("%x: i32", [f"cf.switch %x : i32, [default: ^b{', 0: ^b' * 10000}]\n^b:"]),
        "limit of 10000",
    ),
    "one global": (lambda: globals_of(1, 2**30 + 1, 0), r"2\^30 bytes"),
    "globals together": (lambda: globals_of(5, 2**30, 0), r"2\^30 bytes"),
    "splats together": (lambda: globals_of(3, 2**23, 1), r"2\^24 elements"),
    "raw splat": (
        lambda: (
            "llvm.mlir.global @g(dense<1> : tensor<999999999xi8>) : !llvm.array<999999999 x i8>"
        ),
        r"2\^24 elements",
    ),
    "one raw slot": (lambda: raw_slots_in_an_entry(1, 2**63 - 1), "limit of 524288 bytes"),
    "a frame": (lambda: raw_slots_in_an_entry(3, 200000), "limit of 524288 bytes"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_text_past_a_limit_is_refused(case):
    make, message = PAST_A_LIMIT[case]
    with pytest.raises(vecir.Error) as raised:
        vecir.compile(make())
    assert re.search(message, raised.value.message)


@pytest.mark.parametrize("op", ["math.absf", "math.sin"])
def test_the_cost_of_the_widest_type_does_not_overflow(op):
    type = f"vector<{2**31 - 1}xf32>"
    loop = f"""%c1 = arith.constant 1 : index
      %last = scf.for %i = %c1 to %n step %c1 iter_args(%x = %first) -> {type} {{
        %next = {op} %x : {type}
        scf.yield %next : {type}
      }}"""
    module = vecir.parse(function(f"%first: {type}, %n: index", [loop], "%last", type))
    assert "vecir.poll" in str(module.run_passes("insert-polls"))


def test_a_pass_cannot_grow_a_module_without_bound():
    module = vecir.parse(chain("arith.addi", "vector<4096xi8>", 300))
    with pytest.raises(vecir.CompileError, match=r"limit of (1000000 ops|1073741824 bytes)"):
        module.run_passes("unroll-vectors{shape=1}")


def test_the_widest_vector_works(rng):
    x, y = rng.integers(-100, 100, (2, 4096), np.int8)
    assert (vecir.compile(chain("arith.addi", "vector<4096xi8>", 1)).f(x, y) == x + y).all()


def test_a_huge_splat_tensor_is_filled_at_run_time():
    type = f"tensor<{2**50}xi8>"
    exe = vecir.compile(function("", [f"%c = arith.constant dense<1> : {type}"], "%c", type))
    with pytest.raises(MemoryError):
        exe.f()


def test_calls_that_double_are_not_inlined_without_bound():
    assert vecir.compile(doubling_calls(16)).f(5) == 5 + 2**16
    assert len(vecir.parse(doubling_calls(60)).inspect().llvm) < 10**6


@pytest.mark.parametrize("count", [0, 4, 2**22])
def test_raw_stack_memory_comes_from_the_heap_if_it_is_large(count):
    module = vecir.parse(raw_slot(count))
    assert vecir.compile(module).f(2**22) == 2**22
    assert ("@vecir.allocate" in module.inspect().llvm) == (count != 4)


def test_too_much_raw_stack_memory_is_an_error():
    with pytest.raises(MemoryError):
        vecir.compile(raw_slot(0)).f(2**50)


def build_nest(depth):
    def nest(flag):
        with ExitStack() as regions:
            for _ in range(depth):
                regions.enter_context(scf.if_(flag))
            arith.xori(flag, flag)

    return vecir.build("i1")(nest)


def test_the_builder_has_the_limit_on_nesting():
    assert str(vecir.parse(str(build_nest(190)))).count("scf.if") == 190
    with pytest.raises(vecir.VerifyError, match="limit of 200"):
        build_nest(250)


@pytest.mark.parametrize(
    ("type", "message"), [(f"memref<{'1x' * 33}i8>", "32"), ("vector<4097xi8>", "limit of 4096")]
)
def test_the_builder_has_the_limits_on_types(type, message):
    with pytest.raises(vecir.Error, match=message):
        vecir.compile(vecir.build(type)(lambda x: x))


def doubling_kernel(depth):
    result = kernel("def f(x):\n    return x + 1")
    for _ in range(depth):
        result = kernel("def f(x):\n    return g(g(x))", g=result)
    return result


def test_calls_that_double_at_each_level_are_not_all_inlined():
    assert doubling_kernel(20)(0) == 2**20
    assert doubling_kernel(40).inspect(0).ir.count("\n") < 5000


def test_loops_over_tuples_that_multiply_are_refused():
    loops = "".join(f"{'    ' * depth}for _ in t:\n" for depth in range(1, 7))
    with pytest.raises(vecir.CompileError, match="limit of 30000 statements"):
        kernel(f"def f(t, x):\n{loops}{'    ' * 7}x += 1\n    return x")((1,) * 10, 0)


def test_tuples_that_double_are_refused():
    with pytest.raises(vecir.CompileError, match="limit of 10000"):
        kernel("def f(t):\n" + "    t = t, t\n" * 60 + "    return t")(1)


def test_a_deep_expression_is_refused():
    assert kernel(f"def f(x):\n    return {' + '.join(['x'] * 100)}")(2) == 200
    with pytest.raises(vecir.CompileError, match="nests too deeply"):
        kernel(f"def f(x):\n    return {' + '.join(['x'] * 900)}")(2)


RECURSION = """func.func @f(%depth: i64) -> i64 {
    %zero = arith.constant 0 : i64
    %one = arith.constant 1 : i64
    %buffer = memref.alloca() : memref<8000xi64>
    %at = arith.index_cast %zero : i64 to index
    memref.store %depth, %buffer[%at] : memref<8000xi64>
    %ends = arith.cmpi eq, %depth, %zero : i64
    cf.cond_br %ends, ^end, ^deeper
  ^end:
    return %zero : i64
  ^deeper:
    %less = arith.subi %depth, %one : i64
    %below = func.call @f(%less) : (i64) -> i64
    %own = memref.load %buffer[%at] : memref<8000xi64>
    %sum = arith.addi %below, %own : i64
    return %sum : i64
}"""
STACK_SIZES = [64 << 10, 256 << 10, 448 << 10, 1 << 20, 8 << 20]


@pytest.mark.parametrize("size", STACK_SIZES)
def test_runaway_recursion_is_an_error_on_any_stack(size):
    exe = on_stack_of(size, vecir.compile, RECURSION)
    assert on_stack_of(size, exe.f, 3) == 6
    with pytest.raises(RecursionError):
        on_stack_of(size, exe.f, -1)


def test_recursion_leaves_most_of_a_huge_stack_alone():
    exe = vecir.compile(RECURSION)
    assert on_stack_of(1 << 30, exe.f, 1000) == 500500
    with pytest.raises(RecursionError):
        on_stack_of(1 << 30, exe.f, 5000)


@pytest.mark.parametrize("size", STACK_SIZES)
def test_the_deepest_nesting_works_on_any_stack(size):
    def run():
        flag, module = np.zeros((), bool), vecir.parse(nested_ifs(195))
        assert len(list(module.run_passes("cse").walk())) > 195
        vecir.compile(module.to_text(generic=True)).f(True, flag)
        return flag

    assert on_stack_of(size, run)
    with pytest.raises(vecir.ParseError):
        on_stack_of(size, vecir.parse, nested_ifs(1000))


def test_a_kernel_compiles_prints_and_raises_on_a_small_stack(capsys):
    compiled = kernel("def f(x, i):\n    print(i)\n    return x[i]")
    assert on_stack_of(128 << 10, compiled, np.arange(3), 2) == 2
    with pytest.raises(IndexError):
        on_stack_of(128 << 10, compiled, np.arange(3), 3)
    assert capsys.readouterr().out == "2\n3\n"
