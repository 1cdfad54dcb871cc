"""`vecir.build` and `vecir.dialects`."""

import inspect
import operator
import threading

import numpy as np
import pytest
from mlir_tools import run_tool
from processes import run_python

import vecir
from tools import dialect_stubs
from vecir import _core, dialects
from vecir._builder.dialects import WRITTEN_OUT
from vecir.dialects import (
    Block,
    affine,
    arith,
    cf,
    func,
    linalg,
    llvm,
    math,
    memref,
    scf,
    tensor,
    vector,
)

X = np.array([3, -1, 4, -1, 5, -9, 2, 6], "f4")
ON = X > 0


def run(module, *args):
    return vecir.compile(module)[module._name](*args)


def test_every_op_is_a_function():
    for name, *_, summary in _core.Builder.op_rows():
        dialect, _, rest = name.partition(".")
        module, rest = getattr(dialects, dialect), rest.replace(".", "_")
        function = getattr(module, rest if rest in dir(module) else f"{rest}_")
        assert inspect.signature(function)
        assert function.__doc__ and summary.endswith(".")
        assert name in WRITTEN_OUT or function.__doc__.startswith(summary)


def test_a_dialect_can_be_imported_from():
    from vecir.dialects.vector import gather

    assert gather is vector.gather
    assert {"vector", "Value", "vecir"} & set(dialects.__all__) == {"vector", "Value"}
    with pytest.raises(AttributeError, match="the vector dialect has no op 'gahter'"):
        _ = vector.gahter


def test_the_stubs_are_current():
    written = {path.name: path.read_text() for path in dialect_stubs.FOLDER.glob("*.pyi")}
    assert written == dialect_stubs.stubs(), "run: make generate"


def test_importing_vecir_leaves_the_builder_for_later():
    code = "import sys, vecir; print('vecir._builder' in sys.modules, vecir.dialects.scf.__name__)"
    assert run_python("-c", code) == "False vecir.dialects.scf\n"


def test_the_function_runs_once_and_gives_a_module():
    runs = []

    @vecir.build("tensor<?x?xf32>", "vector<8xi32>", "vector<8xi32>", "vector<8xf32>")
    def put(base, rows, cols, values):
        runs.append(rows.type)
        return vector.scatter(base, [0, 0], [rows, cols], rows >= 0, values)

    image, expected = np.zeros((2, 8, 3), "f4")
    rows, cols = np.array([0, 1, -1, 3, 4, 5, -7, 7], "i4"), np.arange(8, dtype="i4") % 3
    expected[rows[rows >= 0], cols[rows >= 0]] = X[rows >= 0]
    np.testing.assert_array_equal(vecir.compile(put).put(image, rows, cols, X), expected)
    assert not image.any()
    assert isinstance(put, vecir.Module)
    assert runs == ["vector<8xi32>"]
    with pytest.raises(TypeError, match=r"vecir\.compile"):
        put(image)


def test_an_argument_takes_attributes():
    @vecir.build("index", "tensor<8xf32> {bufferization.writable = true}")
    def clear(i, values):
        return tensor.insert(0, values, i)

    values = X.copy()
    assert np.shares_memory(run(clear, 2, values), values)
    assert values[2] == 0


ARITHMETIC = "add sub mul mod lt le gt ge eq ne"


@pytest.mark.parametrize(
    ("element", "dtype", "names"),
    [
        ("i32", "i4", f"{ARITHMETIC} floordiv and_ or_ xor"),
        ("f64", "f8", f"{ARITHMETIC} truediv"),
    ],
)
def test_operators_match_numpy(element, dtype, names):
    def everything(a, b, s):
        pairs = [(a, b), (a, 3), (-7, b), (a, s), (s, b), (np.dtype(dtype).type(5), b)]
        results = [getattr(operator, name)(*pair) for name in names.split() for pair in pairs]
        more = [~a, a << 2, a >> 1, 1 << abs(b)] if element == "i32" else [abs(a) ** 2]
        return *results, *more, -a, +a, abs(a), ~(a < b), (a < b) | (a == 4), a[2]

    a, b = X.astype(dtype), np.array([2, 2, -3, -1, 5, 4, -7, 1], dtype)
    module = vecir.build(*[f"vector<8x{element}>"] * 2, element)(everything)
    np.testing.assert_equal(run(module, a, b, -4), everything(a, b, np.dtype(dtype).type(-4)))


def test_numbers_take_the_type_that_their_place_needs():
    @vecir.build("memref<8xf32>", "vector<4xi1>")
    def f(m, on):
        m[0] = 7
        return (
            vector.gather(m, [1], [[3, 2, 1, 0]], on, -np.inf),
            vector.insert(1e-5, vector.broadcast(np.nan, "vector<2xf16>"), 1),
            arith.select(on, 2.5, 0),
            arith.sitofp(arith.constant([1, -2], "vector<2xi8>"), "f64"),
            arith.constant(np.array([[1, 2], [3, 255]], "u1")),
            vector.create_mask([2], "vector<3xi1>"),
            vector.reduction("add", vector.load(m, [0], "vector<2xf32>"), 10),
            True,
        )

    got = run(f, X.copy(), [True, False, True, True])
    expected = [5, -np.inf, 4, -1], np.array([np.nan, 1e-5], "f2"), [2.5, 0, 2.5, 2.5], [1, -2]
    np.testing.assert_equal(got, (*expected, [[1, 2], [3, -1]], [True, True, False], 16, True))
    assert [part.dtype for part in got[:5]] == ["f4", "f2", "f8", "f8", "i1"]


def test_loops():
    @vecir.build("memref<?xf32>")
    def f(x):
        n = memref.dim(x, 0)

        @scf.for_(0, n, inits=[np.float32(0), 0])
        def sums(i, total, count):
            return total + x[i], count + 1

        for i in scf.for_(0, n, 2):
            for j in scf.for_(0, i):
                x[i] += x[j] * 0 + 1
        return *sums, scf.for_(0, 3, 1, sums[0], lambda i, total: 2)

    x = X.copy()
    assert run(f, x) == (X.sum(), 8, 2)
    np.testing.assert_array_equal(x, X + np.array([0, 0, 2, 0, 4, 0, 6, 0]))


def test_while_loops_and_branches():
    @vecir.build("i64", "memref<i64>")
    def collatz(start, peak):
        def advance(n, steps):
            with scf.if_(n > peak[()]):
                peak[()] = n
            return scf.if_(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1), steps + 1

        _, steps = scf.while_([start, 0], lambda n, steps: n != 1, advance)
        halved = scf.while_(start, lambda n: (n > 9, n // 2), lambda half: half)
        return steps, halved, scf.if_(start > 0, lambda: 0, lambda: start)

    peak = np.zeros((), "i8")
    assert run(collatz, 27, peak) == (111, 3, 0)
    assert peak == 9232


def test_blocks():
    @vecir.build("i32")
    def triangle(n):
        loop, done = Block("i32", "i32"), Block()
        cf.br(loop, [n, n * 0])
        with loop as (i, total):
            more = total + i
            cf.cond_br(i > 1, loop, done, [i - 1, more])
        with done:
            func.return_(more)

    assert run(triangle, 10) == 55


def test_a_switch():
    @vecir.build("i32")
    def f(n):
        other, done = Block(), Block("i32")
        cf.switch(n, other, {1: (done, 10), 2: (done, [n + 20])})
        with other:
            cf.br(done, -n)
        with done as answer:
            func.return_(answer)

    assert [run(f, n) for n in (1, 2, 3)] == [10, 22, -3]


def test_parallel_and_affine_loops():
    @vecir.build("memref<8xf32>")
    def f(x):
        zero = arith.constant(0, "f32")
        scf.parallel(0, 8, 2, [], lambda i: memref.store(zero, x, i))
        return (
            scf.parallel(0, 8, 1, zero, lambda i: scf.reduce(x[i], operator.add)),
            affine.for_([], [], zero, "() -> (0)", "() -> (4)", lambda i, total: total + x[i]),
        )

    assert run(f, X.copy()) == (X[1::2].sum(), X[1:4:2].sum())
    run_tool("mlir-opt", str(f))


def test_a_linalg_region():
    @vecir.build("tensor<8xf32>")
    def f(x):
        out = linalg.fill(1, tensor.empty([], "tensor<8xf32>"))
        return linalg.generic(
            [x],
            [out],
            ["(i) -> (i)"] * 2,
            ["parallel"],
            lambda a, b: a + b + tensor.extract(x, 7 - linalg.index(0)),
        )

    np.testing.assert_array_equal(run(f, X), X + 1 + X[::-1])
    run_tool("mlir-opt", str(f))


def test_shuffles_with_poison_from_both_dialects():
    @vecir.build("vector<8xf32>", "i32")
    def f(x, at):
        moved = llvm.insertelement(llvm.extractelement(x, at), x, 0)
        return vector.shuffle(x, -x, [9, -1, 2]), llvm.shufflevector(moved, x, [0, 8, -1])

    ours, llvms = run(f, X, 5)
    assert (ours[[0, 2]].tolist(), llvms[:2].tolist()) == ([1, 4], [-9, 3])


def test_mask_regions():
    @vecir.build("memref<8xf32>", "vector<8xi1>")
    def f(m, on):
        x = vector.mask(on, lambda: vector.transfer_read(m, [0], 0, "vector<8xf32>"), passthru=-2)
        vector.mask(~on, lambda: vector.transfer_write(x, m, [0]))
        negative = -x
        return x, vector.mask(on, lambda: vector.reduction("maximumf", negative))

    m = X.copy()
    np.testing.assert_equal(run(f, m, ON), (np.where(ON, X, -2), -2))
    np.testing.assert_array_equal(m, np.where(ON, X, -2))
    run_tool("mlir-opt", str(f))


def masked(body):
    module = vecir.build("vector<8xi1>", "vector<8xf32>")(
        lambda on, x: vector.mask(on, lambda: body(x))
    )
    [terminator] = [op for op in module.walk() if op.name == "vector.yield"]
    return terminator.operand_types


def without_yield(*ops):
    """A body that returns nothing."""


def test_a_mask_region_gets_its_terminator():
    assert masked(lambda x: None) == ()
    assert masked(lambda x: x) == ("vector<8xf32>",)
    assert masked(lambda x: vector.yield_([x, x])) == ("vector<8xf32>",) * 2
    assert masked(lambda x: without_yield(vector.reduction("add", x, 1.0))) == ("f32",)
    with pytest.raises(vecir.VerifyError, match=r"'vector\.mask'"):
        masked(lambda x: without_yield(vector.reduction("add", x), vector.reduction("mul", x)))
    with pytest.raises(vecir.VerifyError, match=r"'vector\.mask'"):
        masked(lambda x: (vector.reduction("add", x), x))


@vecir.build("f64")
def square(x):
    return x * x


def test_calling_a_module_brings_in_its_functions():
    @vecir.build("f64", "f64")
    def norm(x, y):
        return math.sqrt(square(x) + square(y))

    text = vecir.parse("func.func @same(%x: f64) -> f64 { return %x : f64 }")

    @vecir.build
    def main():
        return func.call("same", [norm(3, 4) + square(2)], module=text)

    exe = vecir.compile(main)
    assert (exe.main(), exe.norm(5.0, 12.0), exe.square(3.0)) == (9, 13, 9)


def test_functions_and_globals_defined_inside_join_the_module():
    @vecir.build
    def main():
        memref.global_("base", "memref<i64>", initial_value="dense<5> : tensor<i64>")

        @func.func("i64")
        def factorial(n):
            return scf.if_(n < 2, lambda: 1, lambda: n * func.call("factorial", n - 1, type="i64"))

        @llvm.func("i64", name="twice")
        def double(n):
            return llvm.add(n, n)

        return double(factorial(memref.get_global("base", "memref<i64>")[()]))

    exe = vecir.compile(main)
    assert (exe.main(), exe.factorial(3), exe.twice(4)) == (240, 6, 8)
    run_tool("mlir-opt", main.to_text(generic=True))


def test_threads_build_side_by_side():
    meet, built = threading.Barrier(2), {}

    def work(n):
        built[n] = vecir.build("i32")(lambda x: (meet.wait(), x + n, meet.wait())[1])

    threads = [threading.Thread(target=work, args=[n]) for n in (1, 2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [run(built[n], 10) for n in (1, 2)] == [11, 12]


def escaped(m):
    inside = []
    scf.for_(0, 1, body=lambda i: inside.append(i))
    return inside[0]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda m, x: vector.gather(m, [0], [x], True, 0), "'vector.gather' needs one index"),
        (lambda m, x: vector.gather(m, [0, 0], [x] * 3, True, 0), "has 3 index vectors"),
        (lambda m, x: vector.shuffle(x, x, [8]), "'vector.shuffle'"),
        (lambda m, x: vector.shuffle(x, x, [x]), "cannot be a value"),
        (lambda m, x: vector.broadcast(x, "vector<4xi33"), "expected"),
        (lambda m, x: vector.reduction("sum", x), "'sum' is unknown"),
        (lambda m, x: memref.subview(x, [0], [1], [1]), "needs a ranked memref"),
        (lambda m, x: memref.subview(m, [0], [1], [1]), "needs 2 offsets"),
        (lambda m, x: x + m[0, 0], "'arith.addi'"),
        (lambda m, x: x + 0.5, "0.5 is not an integer"),
        (lambda m, x: x + 2**40, "does not fit in i32"),
        (lambda m, x: x + "1", "expected a value or a number"),
        (lambda m, x: x * [1, 2], "shape"),
        (lambda m, x: x / 2, "use //"),
        (lambda m, x: x if x[0] > 0 else -x, "use scf.if_"),
        (lambda m, x: range(x[0]), "use scf.for_"),
        (lambda m, x: x[0][0], "no elements"),
        (lambda m, x: escaped(m) + 1, "region that has ended"),
        (lambda m, x: func.func()(lambda: x + 1), "another function"),
        (lambda m, x: vecir.build(lambda: x + 1), "another function"),
        (lambda m, x: square(x), "'func.call' needs operands"),
        (lambda m, x: func.call("missing"), "no finished function @missing"),
        (lambda m, x: [square(1), vecir.build(name="square")(lambda: 1)()], "another @square"),
        (lambda m, x: scf.for_(0, 4, 1, [x], lambda i: x), r"takes \(index, vector<4xi32>\)"),
        (lambda m, x: scf.for_(0, 4, 1, [x], lambda i, y: i), "'scf.yield' needs operands"),
        (lambda m, x: scf.if_(True, lambda: x), "needs an else branch"),
        (lambda m, x: scf.if_(x[0] > 0), "`with` statement"),
        (lambda m, x: next(iter(scf.for_(0, 4))), "`break` cannot leave"),
        (lambda m, x: linalg.index(0), "'linalg.index'"),
        (lambda m, x: [func.return_(), x + 1], "cannot follow the terminator"),
        (lambda m, x: cf.br("next"), "needs a vecir.dialects.Block"),
    ],
)
def test_invalid_ir_is_refused_at_its_line(body, message):
    with pytest.raises(vecir.VerifyError, match=message) as caught:
        vecir.build("memref<?x?xf32>", "vector<4xi32>")(body)
    assert (caught.value.filename, caught.value.line) == (__file__, body.__code__.co_firstlineno)


def test_the_error_comes_at_once_and_leaves_the_function_usable():
    @vecir.build("vector<4xi32>")
    def f(x):
        with pytest.raises(vecir.VerifyError):
            vector.extract(x, [4])
        return x[3]

    assert run(f, [1, 2, 3, 4]) == 4


def test_a_check_at_run_time_names_the_python_line():
    def f(m, i):
        return m[i]

    with pytest.raises(IndexError, match=f"test_builder.py:{f.__code__.co_firstlineno + 1}"):
        run(vecir.build("memref<?xf32>", "index")(f), X, 8)


def test_misuse():
    with pytest.raises(vecir.VerifyError, match="only inside a function that has @vecir"):
        arith.constant(1)
    with pytest.raises(TypeError, match="types are written as text"):
        vecir.build(np.float32, np.float32)(lambda x, y: x)
    with pytest.raises(TypeError, match=r"vector\.step\(type\): missing"):
        vecir.build(lambda: vector.step())
