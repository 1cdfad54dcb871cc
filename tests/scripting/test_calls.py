"""Builder functions, MLIR text and kernels call each other."""

import pickle

import numpy as np
import pytest
from kernel_tools import any_speed, assert_exact, kernel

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


# Kernels call the functions of executables.

LIBRARY = vecir.compile("""\
func.func @blend(%x: f32, %n: i8, %flip: i1) -> (f32, index) {
  %wide = arith.sitofp %n : i8 to f32
  %product = arith.mulf %x, %wide : f32
  %y = arith.select %flip, %x, %product : f32
  %count = arith.index_cast %n : i8 to index
  return %y, %count : f32, index
}
func.func @pick(%table: memref<?xf64>, %at: index) -> f64 {
  %v = memref.load %table[%at] : memref<?xf64>
  return %v : f64
}
func.func @follow(%idx: memref<?xindex>, %at: index) -> index {
  %v = memref.load %idx[%at] : memref<?xindex>
  return %v : index
}
func.func @add_row(%row: memref<3xf64, strided<[?], offset: ?>>, %grid: memref<?x3xf64>) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %grid, %c0 : memref<?x3xf64>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to 3 {
      %a = memref.load %grid[%i, %j] : memref<?x3xf64>
      %b = memref.load %row[%j] : memref<3xf64, strided<[?], offset: ?>>
      %sum = arith.addf %a, %b : f64
      memref.store %sum, %grid[%i, %j] : memref<?x3xf64>
    }
  }
  return
}""")
LOOKUP = """
def lookup(table, idx, out):
    for i in lanes(len(idx), width=4):
        out[i] = library.pick(table, idx[i]) + half(i)
"""


def test_a_kernel_calls_compiled_functions_for_each_lane():
    lookup = kernel(LOOKUP, library=LIBRARY, half=vecir.compile(HALF).f)
    args = TABLE, IDX % 30, np.zeros(7)
    with any_speed():
        assert_exact(lookup, *args)
    assert "runs in SIMD at width 4" in lookup.inspect(*args).report
    with pytest.raises(IndexError, match=r"index -1 is out of bounds .*<string>:9\)"):
        lookup(TABLE, IDX, np.zeros(7))


@pytest.mark.parametrize("n", [3, -128, 255, 256, -129, np.uint8(200), np.uint64(2**63), True])
def test_numbers_are_converted_as_in_a_call_from_python(n):
    f = kernel(
        "def f(x, n):\n    y, count = blend(x, n, x > 5)\n    return y * 0.1, count",
        blend=LIBRARY.blend,
    )
    assert_exact(f, 0.1, n)
    assert_exact(f, 2**24 + 1, n)


@pytest.mark.parametrize("part", ["grid", "grid[1:]", "grid[::-2]", "grid[:, :2]", "grid + 1"])
def test_an_array_in_another_layout_is_copied_and_written_back(part):
    f = kernel(
        f"""
        def f(rows, grid):
            before = grid * 2
            add_row(rows[1], {part})
            return before + grid
        """,
        add_row=LIBRARY.add_row,
    )
    assert_exact(f, TABLE[15:21].reshape(2, 3), TABLE[:15].reshape(5, 3))


def test_an_array_that_is_only_read_may_be_read_only():
    f = kernel(
        "def f(idx):\n    return follow(idx[1:], follow(idx[::2], 1))", follow=LIBRARY.follow
    )
    idx = np.array([5, 4, 3, 2, 1, 0])
    idx.flags.writeable = False
    assert f(idx) == idx[1:][idx[::2][1]]


def test_a_copy_must_not_hide_an_overlap():
    f = kernel("def f(grid):\n    add_row(grid[0], grid[::2])", add_row=LIBRARY.add_row)
    for function in (f, f.py_func):
        with pytest.raises(ValueError, match="overlap and one is written to"):
            function(np.ones((5, 3)))


def test_a_callee_keeps_its_passes_through_pickling_and_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VECIR_CACHE_DIR", str(tmp_path))
    swapped = vecir.pattern("arith.mulf")(swap_for_sum)
    for passes, expected in (((), 4), (swapped, 8.5)):
        f = kernel("def f(x):\n    return exe.f(x)", exe=vecir.compile(HALF, passes=passes))
        f = f.with_options(cache=True)
        assert f(8) == pickle.loads(pickle.dumps(f))(8) == f.with_options()(8) == expected
    assert len(list(tmp_path.iterdir())) == 2


def swap_for_sum(op):
    return op.operands[0] + op.operands[1]


def test_rebinding_the_callee_is_noticed():
    f = kernel("def f(x):\n    return g(x)", g=vecir.compile(HALF).f)
    assert f(8.0) == 4
    f.py_func.__globals__["g"] = vecir.compile(HALF.replace("0.5", "3.0")).f
    assert f(8.0) == 24


@pytest.mark.parametrize(
    ("text", "call", "message"),
    [
        ("func.func @f(%x: i32) { return }", "f(1.5)", "argument 0 of f must be an integer"),
        ("func.func @f(%x: i32) { return }", "f()", "f takes 1 argument, not 0"),
        ("func.func @f(%x: memref<?xf32>) { return }", "f(a)", "must be an array of float32"),
        ("func.func @f(%x: memref<?x?xf64>) { return }", "f(a)", "must be 2-D"),
        ("func.func @f(%x: vector<2xf64>) { return }", "f(a)", "the type vector<2xf64>"),
        ("func.func @f(%x: tensor<?xf64>) { return }", "f(a)", "the type tensor"),
        (
            "func.func @f(%x: memref<?xf64>) -> memref<?xf64> { return %x : memref<?xf64> }",
            "f(a)",
            "returns an array",
        ),
        (
            "func.func @f(%x: memref<?xf64>) { memref.dealloc %x : memref<?xf64>\n return }",
            "f(a + 1)",
            "might free one of the kernel's arrays",
        ),
        ("memref.global @g : memref<f64> = dense<0.0>\nfunc.func @f() { return }", "f()", "global"),
    ],
)
def test_what_a_kernel_cannot_call_is_refused(text, call, message):
    with pytest.raises(vecir.CompileError, match=rf"<kernel \d+>:2:.*{message}"):
        kernel(f"def g(a):\n    {call}", f=vecir.compile(text).f)(TABLE)


def test_a_kernel_calls_a_builder_function_only_once_it_is_compiled():
    built = vecir.build("f64", name="triple")(lambda x: x * 3.0)
    source = "def f(x):\n    return triple(x)"
    assert kernel(source, triple=vecir.compile(built).triple)(2.0) == 6
    with pytest.raises(vecir.CompileError, match=r"call a function of vecir.compile\(module\)"):
        kernel(source, triple=built)(2.0)
