"""Builder functions and MLIR text call kernels, and each other."""

import pickle

import numpy as np
import pytest
from kernel_tools import kernel

import vecir
from vecir.dialects import func, memref

DOT = """
def dot(table, idx, scale=2.0, mode=None):
    total = 0.0
    for i in lanes(len(idx), width=4):
        total += table[idx[i]]
    return total * scale if mode is None else total, len(idx)
"""
TEXT = """\
func.func private @dot(memref<?xf64>, memref<?xi32>) -> (f64, index)
func.func private @finish(f64) -> f64
func.func @f(%table: memref<?xf64>, %idx: memref<?xi32>) -> (f64, index) {
  %sum, %count = call @dot(%table, %idx) : (memref<?xf64>, memref<?xi32>) -> (f64, index)
  %result = call @finish(%sum) : (f64) -> f64
  return %result, %count : f64, index
}"""
HALF = """\
func.func private @helper(%x: f64) -> f64 {
  %c = arith.constant 0.5 : f64
  %y = arith.mulf %x, %c : f64
  return %y : f64
}
func.func @f(%x: f64) -> f64 {
  %y = call @helper(%x) : (f64) -> f64
  return %y : f64
}"""
TABLE, IDX = np.arange(30.0) ** 2, np.array([3, -1, 7, 0, 5, 2, 9], np.int32)


def test_a_builder_function_calls_a_kernel_for_each_mix_of_types():
    compiled = kernel(DOT)

    @vecir.build("memref<?xf64>", "memref<?xi32>", "memref<7xi64>", "f64")
    def dot(table, narrow, wide, scale):
        first, count = compiled(table, narrow)
        again, _ = func.call(compiled, [table, narrow])
        return (
            first + again,
            compiled(table, wide, scale)[0],
            compiled(table, wide, mode="")[0],
            count,
        )

    executable, total = vecir.compile(dot), TABLE[IDX].sum()
    assert executable.dot(TABLE, IDX, IDX.astype(int), 3.0) == (4 * total, 3 * total, total, 7)
    assert repr(executable) == "<vecir.Executable with dot>" and str(dot).count("func.func") == 4
    assert "runs in SIMD at width 4" in executable.inspect().report
    with pytest.raises(IndexError, match=r"index 9 is out of bounds .*<kernel \d+>:4\)"):
        executable.dot(TABLE[:9], IDX, IDX.astype(int), 3.0)


@pytest.mark.parametrize("step", [1, 2])
def test_a_kernel_writes_through_a_view(step):
    fill = kernel("""
        def fill(parts, value):
            block, row = parts
            for i in range(block.shape[0]):
                for j in lanes(block.shape[1]):
                    block[i, j] = value + 10 * i + row[j]
    """)

    @vecir.build("memref<?x?xf32>", "memref<?xf32>", "index")
    def f(image, row, at):
        block = memref.subview(image, [at, 1], [2, 3], [1, step])
        fill((block, memref.subview(row, [at], [3], [step])), 100)

    image, expected, row = np.zeros((5, 8), "f4"), np.zeros((5, 8)), np.arange(9, dtype="f4")
    vecir.compile(f).f(image, row, 2)
    expected[2:4, 1::step][:, :3] = np.array([[100], [110]]) + row[2::step][:3]
    assert np.array_equal(image, expected)
    image.flags.writeable = False
    with pytest.raises(ValueError, match="is written to"):
        vecir.compile(f).f(image, row, 2)


def test_a_builder_function_calls_functions_of_executables():
    half, triple = vecir.compile(HALF).f, vecir.compile(HALF.replace("0.5", "3.0")).f

    @vecir.build("f64")
    def f(x):
        return half(x) + triple(half(x)) + func.call(triple, [1.0])

    assert vecir.compile(f).f(8.0) == 4 + 12 + 3


def test_a_pattern_calls_a_kernel():
    clipped = kernel("def clipped(x, y):\n    return min(x / (1 / y), 1.0)")
    pattern = vecir.pattern("arith.mulf")(lambda op: clipped(*op.operands))
    f = vecir.compile(HALF, passes=pattern).f
    assert (f(1.0), f(9.0)) == (0.5, 1)


@vecir.build("f64", name="f")
def halved(x):
    return x / 2


@pytest.mark.parametrize(
    "make",
    [lambda: kernel("def f(x):\n    return x / 2"), lambda: vecir.compile(HALF).f, lambda: halved],
    ids=["kernel", "executable", "builder"],
)
def test_mlir_text_calls_what_it_is_linked_to(make):
    linked = vecir.parse(TEXT).link(dot=kernel(DOT), finish=make())
    executable = pickle.loads(pickle.dumps(vecir.compile(linked)))
    assert executable.f(TABLE, IDX) == (TABLE[IDX].sum(), 7)
    assert repr(executable) == "<vecir.Executable with f>"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def f(x):\n    return x, x", "it is declared with 1 result, but gives 2"),
        ("def f(x):\n    return np.float32(x)", "expected a value of type f64, not f32"),
        ("def f(x):\n    return TABLE[0]", "f uses the global array 'TABLE'"),
    ],
)
def test_a_link_that_does_not_fit_names_the_declaration(source, message):
    with pytest.raises(vecir.VerifyError, match=f"<string>:2: .*cannot link @finish: {message}"):
        vecir.parse(TEXT).link(finish=kernel(source, TABLE=TABLE))


def test_what_cannot_be_called_is_refused():
    with pytest.raises(TypeError, match="declares no @f without a body; it has dot, finish"):
        vecir.parse(TEXT).link(f=halved)
    with pytest.raises(TypeError, match=r"expected a kernel, .* not builtin_function"):
        vecir.parse(TEXT).link(finish=abs)
    with pytest.raises(vecir.CompileError, match="<kernel"):
        vecir.parse(TEXT).link(finish=kernel("def f(x):\n    return unknown"))
    with pytest.raises(vecir.VerifyError, match=r"takes numbers and memrefs .*, not vector<4xf32>"):
        vecir.build("vector<4xf32>")(lambda v: kernel("def f(x):\n    return x")(v))
    with pytest.raises(vecir.VerifyError, match="takes each array as a memref value"):
        vecir.build("memref<?xi32>")(lambda idx: kernel(DOT)(TABLE, idx))
