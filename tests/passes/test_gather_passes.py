"""The rewrites of gather and scatter: where each fires, where it must not, and what it keeps."""

import re

import numpy as np
import pytest
from gather_cases import LAYOUTS, module_of, random_cases, shaped
from mlir_tools import run_main, run_tool, upstream_tests

import vecir
from vecir.dialects import arith, memref, vector

ON = [True] * 4
GRID = np.arange(16, dtype="f4").reshape(4, 4)
MEMREF_LAYOUTS = [layout for layout in LAYOUTS if layout != "tensor"]


def ops_named(module, *names):
    return [op for op in module.walk() if op.name in names]


def accesses(module):
    return ops_named(module, "vector.gather", "vector.scatter")


def index_vector_count(op):
    return sum(type.startswith("vector") for type in op.operand_types) - 2


@pytest.mark.parametrize(
    "pipeline",
    [
        "canonicalize",
        "unroll-vectors{shape=2,4}",
        "unroll-vectors{shape=2},canonicalize",
        "lower-vector-gather",
        "linearize-gather-indices",
        "canonicalize,linearize-gather-indices,lower-vector-gather",
        "one-shot-bufferize,convert-to-llvm",
    ],
)
def test_a_pass_keeps_the_answers(pipeline):
    seed = len(pipeline)
    layouts = ["plain", "tensor", ["static", "fortran", "sliced", "reversed"][seed % 4]]
    cases = random_cases(10 + seed, layouts if "llvm" not in pipeline else MEMREF_LAYOUTS[:4])
    exe = vecir.compile(str(module_of(cases).run_passes(pipeline)))
    for case in cases:
        case.check(exe)


@pytest.mark.parametrize(
    "pipeline",
    [
        "canonicalize",
        "unroll-vectors{shape=2}",
        "linearize-gather-indices",
        "fold-memref-alias-ops",
    ],
)
def test_alignment_survives(pipeline):
    kept = accesses(module_of(random_cases(5)).run_passes(pipeline))
    assert kept
    assert all(op.attributes["alignment"].startswith("1") for op in kept)


# canonicalize


def take_and_put(base, indices, offsets=(1, 0), mask=None):
    """`indices` gives the index vectors from a vector and a scalar."""

    @vecir.build(base, "vector<4xi32>", "i32", "vector<4xi1>", "vector<4xf32>")
    def f(m, xs, s, on, values):
        access = m, offsets, indices(xs, s), on if mask is None else mask, values
        taken, changed = vector.gather(*access), vector.scatter(*access)
        return taken if changed is None else (taken, changed)

    return f


def assert_same_answers(before, after, base, *scalars):
    outcomes = []
    for module in before, after:
        array = base.copy()
        rest = scalars or ([1, 0, 1, 0], 1)
        result = vecir.compile(module).f(array, *rest, [True, True, False, True], [-1, -2, -3, -4])
        outcomes.append((array, result))
    np.testing.assert_equal(*outcomes)


def splat(scalar):
    return vector.broadcast(scalar, "vector<4xi32>")


@pytest.mark.parametrize("kind", ["memref", "tensor"])
@pytest.mark.parametrize(
    ("indices", "left", "zeros"),
    [
        (lambda xs, s: [splat(s), xs, xs], 2, False),
        (lambda xs, s: [1, splat(s), xs], 1, False),
        (lambda xs, s: [xs, splat(s), xs], 3, True),
        (lambda xs, s: [xs, 2], 2, True),
        (lambda xs, s: [splat(s)] * 3, 1, True),
        (lambda xs, s: [xs, xs, xs], 3, False),
    ],
)
def test_a_splat_moves_into_its_offset(kind, indices, left, zeros):
    before = take_and_put(f"{kind}<?x?x?xf32>", indices, (1, 0, 1))
    after = before.run_passes("canonicalize")
    assert [index_vector_count(op) for op in accesses(after)] == [left] * 2
    assert not ops_named(after, "vector.broadcast")
    assert ("dense<0>" in str(after)) == zeros
    assert_same_answers(before, after, np.arange(64, dtype="f4").reshape(4, 4, 4))


def test_a_broadcast_row_is_no_splat():
    @vecir.build("memref<?x?xf32>", "vector<3xi32>")
    def f(m, row):
        rows = vector.broadcast(row, "vector<2x3xi32>")
        return vector.gather(m, [0, 0], [rows, rows], True, 0)

    assert index_vector_count(*accesses(f.run_passes("canonicalize"))) == 2


@pytest.mark.parametrize("kind", ["memref", "tensor"])
@pytest.mark.parametrize(("mask", "left"), [(False, 0), ([False, False, True, False], 2)])
def test_an_all_false_mask_removes_the_op(kind, mask, left):
    before = take_and_put(f"{kind}<?x?xf32>", lambda xs, s: [xs, xs], mask=mask)
    after = before.run_passes("canonicalize")
    assert len(accesses(after)) == left
    assert_same_answers(before, after, GRID)


def step():
    return vector.step("vector<4xindex>")


@pytest.mark.parametrize(
    ("base", "indices", "merges_rows"),
    [
        ("memref<4x4xf32>", lambda xs, s: [[0, 1, 2, 3]], False),
        ("memref<4x4xf32>", lambda xs, s: [[2, 3, 4, 5]], True),
        ("memref<4x4xf32>", lambda xs, s: [[-1, 0, 1, 2]], True),
        ("memref<?x?xf32>", lambda xs, s: [step()], True),
        ("memref<?x?xf32>", lambda xs, s: [step() + arith.index_cast(s, "index")], True),
        ("memref<?x?xf32, strided<[?, 1]>>", lambda xs, s: [1, step()], False),
    ],
)
def test_consecutive_indices_give_a_masked_access(base, indices, merges_rows):
    before = take_and_put(base, indices)
    after = before.run_passes("canonicalize")
    assert len(ops_named(after, "vector.maskedload", "vector.maskedstore")) == 2
    assert not accesses(after)
    assert bool(ops_named(after, "memref.collapse_shape")) == merges_rows
    assert_same_answers(before, after, GRID)
    run_tool("mlir-opt", str(after))


@pytest.mark.parametrize(
    ("base", "indices"),
    [
        ("tensor<4x4xf32>", lambda xs, s: [step()]),
        ("memref<4x4xf32, strided<[8, 2]>>", lambda xs, s: [step()]),
        ("memref<4x4xf32, strided<[?, ?]>>", lambda xs, s: [step()]),
        ("memref<4x4xf32>", lambda xs, s: [[0, 1, 3, 2]]),
        ("memref<4x4xf32>", lambda xs, s: [[0, 2, 4, 6]]),
        ("memref<4x4xf32>", lambda xs, s: [step(), step()]),
        ("memref<4x4xf32>", lambda xs, s: [np.array([126, 127, -128, -127], "i1")]),
        ("memref<4x4xf32>", lambda xs, s: [splat(s) + [0, 1, 2, 3]]),  # noqa: RUF005
    ],
)
def test_other_indices_and_bases_give_none(base, indices):
    assert len(accesses(take_and_put(base, indices).run_passes("canonicalize"))) == 2


# fold-memref-alias-ops


def through_view(source, view, offsets, r, index="i8"):
    @vecir.build(source, "index", *[f"vector<4x{index}>"] * r, "vector<4xi1>", "vector<4xf32>")
    def f(m, n, *rest):
        access = view(m, n), offsets, rest[:r], *rest[r:]
        taken = vector.gather(*access)
        vector.scatter(*access)
        return taken

    return f


def check_fold(source, view, numpy_view, shape, r, rng):
    """The loop runs on NumPy's view, and the folded program on its source."""
    array = np.arange(np.prod(shape), dtype="f4").reshape(shape)
    changed = array.copy()
    seen = numpy_view(changed)
    offsets = [int(rng.integers(size)) for size in seen.shape]
    lanes = [rng.integers(0, size, 4) for size in seen.shape[-r:]]
    at = *offsets[:-r], *lanes
    taken = seen[at]
    for lane, value in enumerate([-1, -2, -3, -4]):
        seen[(*offsets[:-r], *(index[lane] for index in lanes))] = value

    folded = through_view(source, view, offsets, r).run_passes("fold-memref-alias-ops")
    assert not ops_named(folded, "memref.subview", "memref.expand_shape")
    assert not re.search("div|rem[su]i", str(folded))
    indices = [(index - o).tolist() for index, o in zip(lanes, offsets[-r:], strict=True)]
    got = vecir.compile(folded).f(array, 2, *indices, ON, [-1, -2, -3, -4])
    np.testing.assert_array_equal(got, taken)
    np.testing.assert_array_equal(array, changed)


def strided(shape):
    return shaped("memref", shape, f"f32, strided<[{', '.join('?' * len(shape))}], offset: ?>")


@pytest.mark.parametrize("seed", range(24))
def test_a_subview_folds(seed):
    rng = np.random.default_rng(seed)
    rank = seed % 4 + 1
    kept = rng.random(rank) < 0.7
    kept[rng.integers(rank)] = True
    sizes = np.where(kept, rng.integers(2, 4, rank), 1).tolist()
    steps = rng.choice([1, 1, 2, -1, 70][: 5 - (rank > 2)], rank).tolist()
    starts = [2 if step < 0 else int(rng.integers(3)) for step in steps]
    shape = [3 + 2 * abs(step) for step in steps]
    cut = tuple(
        slice(start, None, step) if keep else start
        for start, step, keep in zip(starts, steps, kept, strict=True)
    )
    small = [size for size in sizes if size > 1]

    def view(m, n):
        at, by = ([n if x == 2 and seed % 3 else x for x in xs] for xs in (starts, steps))
        return memref.subview(m, at, sizes, by, type=strided(small))

    def numpy_view(array):
        return array[cut][tuple(slice(size) for size in small)]

    check_fold(strided("?" * rank), view, numpy_view, shape, rng.integers(len(small)) + 1, rng)


@pytest.mark.parametrize("r", [1, 2, 3, 4, 5])
def test_an_expansion_folds(r):
    def view(m, n):
        groups = [[0, 1], [2, 3, 4]]
        return memref.expand_shape(m, groups, [n, 3, 5, n, 60], "memref<?x3x5x?x60xf32>")

    shape, rng = (2, 3, 5, 2, 60), np.random.default_rng(r)
    check_fold("memref<?x?xf32>", view, lambda array: array.reshape(shape), (6, 600), r, rng)


def test_a_chain_of_views_folds():
    def view(m, n):
        rows = memref.expand_shape(m, [[0, 1]], [6, 8], "memref<6x8xf32>")
        return memref.subview(memref.subview(rows, [1, 0], [5, 4], [1, 2]), [n, 1], [2, 3], [2, 1])

    def numpy_view(array):
        return array.reshape(6, 8)[1:, ::2][2::2, 1:]

    check_fold("memref<48xf32>", view, numpy_view, (48,), 2, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("source", "view", "folds"),
    [
        (
            "memref<4x4xf32>",
            lambda m, n: memref.subview(m, [0, 0], [3, 4], [1, 1], type="memref<3x4xf32>"),
            True,
        ),
        (
            "memref<4x4xf32, strided<[4, 1]>>",
            lambda m, n: memref.subview(m, [0, 0], [3, 4], [1, 1], type="memref<3x4xf32>"),
            False,
        ),
        (
            "memref<4x4xf32>",
            lambda m, n: memref.expand_shape(
                memref.collapse_shape(m, [[0, 1]], "memref<16xf32>"),
                [[0, 1]],
                [8, 2],
                "memref<8x2xf32>",
            ),
            True,
        ),
    ],
)
def test_folding_keeps_an_index_that_runs_into_other_rows(source, view, folds):
    before = through_view(source, view, [0, 1], 1)
    after = before.run_passes("fold-memref-alias-ops")
    assert (not ops_named(after, "memref.subview", "memref.expand_shape")) == folds
    assert_same_answers(before, after, GRID, 0, [0, 3, 6, 10])


def test_a_collapse_stays():
    def view(m, n):
        return memref.collapse_shape(m, [[0, 1]], "memref<16xf32>")

    before = through_view("memref<4x4xf32>", view, [0], 1).run_passes("canonicalize")
    assert str(before.run_passes("fold-memref-alias-ops")) == str(before)


def test_a_source_is_not_small_because_its_view_is():
    def view(m, n):
        return memref.subview(m, [n], [4], [1])

    text = str(through_view("memref<?xf32>", view, [1], 1))
    marked = vecir.parse(re.sub(r"(vector.gather [^:]*)", r"\1{vecir.small_base} ", text))
    assert "xi32>" in str(marked.run_passes("linearize-gather-indices"))
    assert "xi32>" not in str(marked.run_passes("fold-memref-alias-ops,linearize-gather-indices"))


@pytest.mark.parametrize("column_step", [1, 2])
def test_scalar_and_contiguous_accesses_fold_too(column_step):
    @vecir.build("memref<4x4xf32>")
    def f(m):
        view = memref.subview(m, [1, 1], [2, 2], [2, column_step])
        view[0, 1] = -1
        return vector.maskedload(view, [0, 0], [True, True], [0, 0], type="vector<2xf32>"), view[
            1, 0
        ]

    folded = f.run_passes("fold-memref-alias-ops")
    assert len(ops_named(folded, "memref.subview")) == (column_step != 1)
    np.testing.assert_equal(vecir.compile(folded).f(GRID.copy()), ([5, -1], 13))


# unroll-vectors


def tiled(shape, tile, base="memref<?x?xf32>"):
    index, mask, data = (shaped("vector", shape, element) for element in ("i32", "i1", "f32"))

    @vecir.build(base, index, index, mask, data)
    def f(m, ys, xs, on, values):
        vector.scatter(m, [0, 0], [ys, xs], on, values)
        return vector.gather(m, [0, 0], [ys, xs], on, values) + values

    return f.run_passes(f"unroll-vectors{{shape={tile}}}")


@pytest.mark.parametrize(
    ("shape", "tile", "tiles"),
    [
        ((4, 8), "2,4", ["2x4"] * 4),
        ((3, 5), "2,4", ["2x4", "2x1", "1x4", "1x1"]),
        ((2, 2, 4), "2,4", ["1x2x4"] * 2),
        ((8,), "2,4", ["4"] * 2),
        ((2, 4), "2,4", ["2x4"]),
        ((2, 3), "8,8", ["2x3"]),
    ],
)
def test_tiles(shape, tile, tiles):
    module = tiled(shape, tile)
    for name in "vector.gather", "vector.scatter", "arith.addf":
        got = [op.operand_types[-1] for op in ops_named(module, name)]
        assert got == [f"vector<{tile}xf32>" for tile in tiles]


@pytest.mark.parametrize("base", ["memref<?x?xf32>", strided("??")])
def test_the_last_lane_wins_across_tiles(base):
    rng, exe = np.random.default_rng(0), vecir.compile(tiled((4, 8), "2,4", base))
    for _ in range(20):
        ys, xs = rng.integers(0, 3, (2, 4, 8), "i4")
        on, values = rng.random((4, 8)) < 0.7, rng.random((4, 8), "f4")
        got, expected = np.zeros((2, 3, 3), "f4")
        if "strided" in base:
            got, expected = (
                np.lib.stride_tricks.as_strided(a, strides=(4, 4)) for a in (got, expected)
            )
        for lane in zip(*np.nonzero(on), strict=True):
            expected[ys[lane], xs[lane]] = values[lane]
        exe.f(got, ys, xs, on, values)
        np.testing.assert_array_equal(got, expected)


def test_tiles_in_lane_order_need_no_search_for_duplicates():
    assert ops_named(tiled((4, 8), "2,4"), "scf.for")
    assert not ops_named(tiled((4, 8), "1,4"), "scf.for")
    assert not ops_named(tiled((4, 8), "2,8"), "scf.for")


@pytest.mark.parametrize("options", ["", "{shape}", "{shape=0}", "{shape=2,}", "{shape=2x4}"])
def test_a_bad_tile_is_refused(options):
    with pytest.raises(ValueError, match="needs a shape of positive sizes"):
        vecir.parse("").run_passes(f"unroll-vectors{options}")


# lower-vector-gather


@pytest.mark.parametrize(
    ("kind", "scalars"),
    [("memref", ("memref.load", "memref.store")), ("tensor", ("tensor.extract", "tensor.insert"))],
)
@pytest.mark.parametrize(("mask", "lanes", "branches"), [(None, 4, 8), ([1, 0, 1, 1], 3, 0)])
def test_each_lane_gets_a_conditional_scalar_access(kind, scalars, mask, lanes, branches):
    before = take_and_put(f"{kind}<?x?xf32>", lambda xs, s: [xs, xs], mask=mask)
    after = before.run_passes("lower-vector-gather")
    assert [len(ops_named(after, name)) for name in scalars] == [lanes] * 2
    assert len(ops_named(after, "scf.if")) == branches
    assert not accesses(after)
    run_tool("mlir-opt", str(after))


@pytest.mark.parametrize("pipeline", ["lower-vector-gather", "linearize-gather-indices"])
@pytest.mark.parametrize("kind", ["memref", "tensor"])
@pytest.mark.parametrize(("array", "index"), [(GRID, 12), (GRID, -5), (GRID[:, :0], 0)])
def test_leaving_the_base_still_raises(pipeline, kind, array, index):
    module = take_and_put(f"{kind}<?x?xf32>", lambda xs, s: [xs]).run_passes(pipeline)
    with pytest.raises(IndexError):
        vecir.compile(module).f(array.copy(), [index] * 4, 0, ON, [0] * 4)


@pytest.mark.parametrize(
    "pipeline",
    [
        "lower-vector-gather",
        "linearize-gather-indices",
        "fold-memref-alias-ops,linearize-gather-indices",
        "unroll-vectors{shape=1,2}",
        "convert-vector-to-xegpu",
    ],
)
def test_mlir_accepts_what_becomes_of_its_own_gathers(pipeline):
    folder = upstream_tests() or pytest.skip("needs MLIR's test files in VECIR_MLIR_TESTS")
    before = vecir.parse(folder / "text" / "vector-gather-lowering.mlir")
    after = before.run_passes(pipeline)
    assert len(accesses(after)) != len(accesses(before)) or "linearize" in pipeline
    run_tool("mlir-opt", str(after))


SCALABLE = """
func.func @f(%m: memref<?x?xf32>, %i: index, %x: vector<2x[4]xi32>, %on: vector<2x[4]xi1>,
             %v: vector<2x[4]xf32>) {
  vector.scatter %m[%i, %i] [%x, %x], %on, %v
    : memref<?x?xf32>, vector<2x[4]xi32>, vector<2x[4]xi1>, vector<2x[4]xf32>
  return
}"""


@pytest.mark.parametrize(
    "pipeline", ["lower-vector-gather", "unroll-vectors{shape=1,2}", "convert-vector-to-xegpu"]
)
def test_scalable_vectors_stay(pipeline):
    assert str(vecir.parse(SCALABLE).run_passes(pipeline)) == str(vecir.parse(SCALABLE))


@pytest.mark.parametrize(
    "pipeline", ["lower-vector-gather", "linearize-gather-indices", "unroll-vectors{shape=2}"]
)
def test_a_gather_in_a_mask_region_is_rewritten(pipeline):
    @vecir.build("memref<?x?xf32>", "vector<4xi32>", "i32", "vector<4xi1>", "vector<4xf32>")
    def f(m, xs, s, on, values):
        return vector.mask(on, lambda: vector.gather(m, [1, 0], [xs, xs], True, values))

    after = f.run_passes(pipeline)
    assert all(
        index_vector_count(op) == 1 or op.result_types == ("vector<2xf32>",)
        for op in accesses(after)
    )
    assert_same_answers(f, after, GRID)


# linearize-gather-indices


def test_linearized_accesses_have_one_index_vector_and_mlir_reads_them():
    cases = random_cases(6)
    module = vecir.parse(str(module_of(cases)) + SCALABLE.join(["module {", "}"]))
    module = module.run_passes("linearize-gather-indices")
    assert len(accesses(module)) == 2 * len(cases) + 1
    for op in accesses(module):
        assert index_vector_count(op) == 1
        assert op.operand_types[0].startswith("tensor") or op.operand_types.count("index") == 1
    for generic in False, True:
        run_tool("mlir-opt", module.to_text(generic=generic))


def printing_program(cases):
    """A `main` that runs each case on a view of a buffer of its own, and prints what comes out."""

    @vecir.build
    def main():
        for case in cases:
            shape, dtype = case.contents.shape, case.contents.dtype
            room = memref.alloc([], shaped("memref", [2 * n + 1 for n in shape], case.element))
            starts, step = ([2 * n - 1 for n in shape], -2) if case.layout == "reversed" else (1, 2)
            base = (
                memref.alloc([], shaped("memref", shape, case.element))
                if case.layout == "static"
                else memref.subview(
                    room, np.broadcast_to(starts, len(shape)).tolist(), shape, [step] * len(shape)
                )
            )
            for at in np.ndindex(shape):
                base[at] = case.contents[at]
            if case.layout == "tensor":
                base = arith.constant(case.contents, shaped("tensor", shape, case.element))
            access = base, case.offsets, case.indices, case.mask, case.values.astype(dtype)
            vector.print(vector.gather(*access))
            changed = vector.scatter(*access)
            for at in np.ndindex(shape):
                vector.print((base if changed is None else changed)[at])

    return main


def test_mlir_runner_agrees_on_linearized_accesses(capsys):
    cases = random_cases(7, ["static", "sliced", "reversed", "tensor"])
    cases = [case for case in cases if case.element not in ("f16", "i1")]
    program = printing_program(cases)
    vecir.compile(program).main()
    ours = capsys.readouterr().out
    lowered = run_tool(
        "mlir-opt",
        str(program.run_passes("linearize-gather-indices")),
        *"--one-shot-bufferize --expand-strided-metadata --lower-affine --convert-vector-to-scf"
        " --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm"
        " --reconcile-unrealized-casts".split(),
    )
    assert run_main(lowered) == ours
    expected = [part.ravel() for case in cases for part in case.expected()]
    assert [float(n) for n in re.findall(r"\d+", ours)] == np.concatenate(expected).tolist()


# convert-to-llvm


def test_llvm_gets_a_vector_of_pointers():
    module = module_of(random_cases(8, MEMREF_LAYOUTS[:3])).run_passes("convert-to-llvm")
    masked = ops_named(module, "llvm.intr.masked.gather", "llvm.intr.masked.scatter")
    assert len(masked) == 60
    assert all("x!llvm.ptr>" in "".join(op.operand_types) for op in masked)
    for generic in False, True:
        llvm = run_tool("mlir-translate", module.to_text(generic=generic), "--mlir-to-llvmir")
        assert "@llvm.masked.gather" in llvm
        assert "@llvm.masked.scatter" in llvm


# convert-vector-to-xegpu


def xegpu_cases():
    return [case for case in random_cases(9, MEMREF_LAYOUTS) if case.element != "index"]


@pytest.mark.parametrize("generic", [False, True])
def test_mlir_reads_the_xegpu_ops_and_we_read_them_back(generic):
    cases = xegpu_cases()
    module = module_of(cases).run_passes("convert-vector-to-xegpu")
    counts = [
        len(ops_named(module, name)) for name in ("xegpu.load", "xegpu.store", "arith.select")
    ]
    assert counts == [len(cases)] * 3
    assert not accesses(module)
    flags = ["--mlir-print-op-generic"] * generic
    theirs = run_tool("mlir-opt", module.to_text(generic=generic), *flags)
    assert str(vecir.parse(theirs)) == str(module)


XEGPU_ACCESS = r"(?:(%\w+) = xegpu.load|xegpu.store (%\w+),) (%\w+)\[(%\w+)\], (%\w+) : (.*)"


def on_the_cpu(match):
    """An XeGPU access as LLVM's masked one, with the same address, offsets and mask."""
    result, value, address, offsets, mask, types = match.groups()
    data = types.split(" -> ")[1] if result else types.split(", ")[0]
    shape, element = re.fullmatch(r"vector<(.*)x(\w+)>", data).groups()
    n, name = np.prod([int(size) for size in shape.split("x")]), f"%at{match.start()}"
    flat, pointers, flags = (f"vector<{n}x{e}>" for e in (element, "!llvm.ptr", "i1"))
    text = f"""
      {name}a = llvm.inttoptr {address} : i64 to !llvm.ptr
      {name}i = vector.shape_cast {offsets} : vector<{shape}xindex> to vector<{n}xindex>
      {name}o = arith.index_cast {name}i : vector<{n}xindex> to vector<{n}xi64>
      {name}m = vector.shape_cast {mask} : vector<{shape}xi1> to {flags}
      {name}p = llvm.getelementptr {name}a[{name}o]
        : (!llvm.ptr, vector<{n}xi64>) -> {pointers}, {element}"""
    if not result:
        return f"""{text}
      {name}v = vector.shape_cast {value} : {data} to {flat}
      llvm.intr.masked.scatter {name}v, {name}p, {name}m {{alignment = 1 : i32}}
        : {flat}, {flags} into {pointers}"""
    return f"""{text}
      {name}z = llvm.mlir.zero : {flat}
      {name}v = llvm.intr.masked.gather {name}p, {name}m, {name}z {{alignment = 1 : i32}}
        : ({pointers}, {flags}, {flat}) -> {flat}
      {result} = vector.shape_cast {name}v : {flat} to {data}"""


def test_the_xegpu_offsets_reach_the_right_elements():
    cases = [case for case in xegpu_cases() if case.element != "i1"]
    text = str(module_of(cases).run_passes("convert-vector-to-xegpu"))
    exe = vecir.compile(re.sub(XEGPU_ACCESS, on_the_cpu, text))
    for case in cases:
        case.check(exe)


def test_xegpu_adds_the_offset_of_a_view():
    def view(m, n):
        return memref.subview(m, [n, 1], [2, 3], [1, 1])

    before = through_view("memref<4x4xf32>", view, [0, 1], 2)
    text = str(before.run_passes("convert-vector-to-xegpu"))
    assert_same_answers(
        before, re.sub(XEGPU_ACCESS, on_the_cpu, text), GRID, 2, [0, 1, 0, 1], [-1, 0, 1, 1]
    )


def test_xegpu_leaves_what_has_no_address_or_no_device_type():
    cases = [case for case in random_cases(9) if case.layout == "tensor" or case.element == "index"]
    module = module_of(cases)
    assert str(module.run_passes("convert-vector-to-xegpu")) == str(module)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("xindex>", "xi32>", "needs offsets of type vector<4xindex>"),
        ("-> vector<4xf32>", "-> vector<8xf32>", "needs offsets of type vector<8xindex>"),
        ("xf32>", "xindex>", "cannot move vector<4xindex>"),
        ("4xi1", "2xi1", "needs vector<4xi1> for 'mask'"),
    ],
)
def test_a_bad_xegpu_load_is_refused(old, new, message):
    text = """func.func @f(%p: i64, %o: vector<4xindex>, %m: vector<4xi1>) {
      %v = xegpu.load %p[%o], %m : i64, vector<4xindex>, vector<4xi1> -> vector<4xf32>
      return
    }"""
    vecir.parse(text)
    with pytest.raises(vecir.VerifyError, match=f":2:.*{message}"):
        vecir.parse(text.replace(old, new))


def test_xegpu_ops_are_not_compiled():
    module = module_of(xegpu_cases()[:1]).run_passes("convert-vector-to-xegpu")
    with pytest.raises(vecir.CompileError, match=r"cannot compile 'xegpu\.load'"):
        vecir.compile(module)
