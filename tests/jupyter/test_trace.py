"""`vecir.trace` against the accesses of the plain loop, and of NumPy's indexing."""

import array
import io
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import random_kernels
from kernel_tools import any_speed, kernel

import vecir
from vecir.dialects import memref, vector


class Watched:
    """An array that notes each element that plain Python takes from it or from a view of it."""

    def __init__(self, values, log, places=None):
        self.values, self.log, self.shape = values, log, values.shape
        self.places = np.arange(values.size).reshape(values.shape) if places is None else places

    def __len__(self):
        return len(self.values)

    def __getitem__(self, key):
        if np.ndim(self.places[key]):
            return Watched(self.values[key], self.log, self.places[key])
        self.log.append((False, int(self.places[key])))
        return self.values[key]

    def __setitem__(self, key, value):
        self.log.extend((True, int(place)) for place in np.ravel(self.places[key]))
        self.values[key] = value


def elements(rows, shape, store):
    chosen = rows["index"][rows["on"] & (rows["store"] == store)]
    return np.ravel_multi_index(tuple(chosen.T), shape).tolist()


def assert_traces_like_python(compiled, reads_ahead=(), **arrays):
    """Each store happens as often as in Python. A load may be repeated, or shared by lanes."""
    before = {name: values.copy() for name, values in arrays.items()}
    trace = vecir.trace(compiled, **arrays)
    logs = {name: [] for name in arrays}
    compiled.py_func(**{name: Watched(before[name].copy(), logs[name]) for name in arrays})
    assert not trace.truncated
    assert set(trace) >= {name for name in arrays if logs[name]}
    for name in trace:
        rows, shape = trace[name], arrays[name].shape
        assert np.array_equal(arrays[name], before[name])
        assert Counter(elements(rows, shape, True)) == Counter(e for s, e in logs[name] if s), name
        loaded, wanted = set(elements(rows, shape, False)), {e for s, e in logs[name] if not s}
        assert loaded >= wanted if name in reads_ahead else loaded == wanted, name
        assert (rows["index"][~rows["on"]] == -1).all()
    return trace


def loop(body, options=""):
    lines = "".join(f"        {line}\n" for line in body.split("\n"))
    return kernel(f"def f(a, m, idx, x, out):\n    for i in lanes(len(x){options}):\n{lines}")


LAYOUTS = {
    "plain": lambda values: values,
    "reversed": lambda values: np.flip(np.flip(values).copy()),
    "spaced": lambda values: np.repeat(values.T, 2, 0)[::2].T,
    "swapped": lambda values: values.astype(values.dtype.newbyteorder()),
}


def inputs(rng, count=21, layout="plain"):
    arrays = {
        "a": rng.random(9),
        "m": rng.random((9, 5), np.float32),
        "idx": rng.integers(-9, 9, count, np.int32),
        "x": rng.normal(size=count),
        "out": np.zeros(count),
    }
    return {name: LAYOUTS[layout](values) for name, values in arrays.items()}


BODIES = {
    "gather": "out[i] = a[idx[i]]",
    "scatter": "a[idx[i]] = x[i]",
    "scatter-add": "a[idx[i]] += x[i]",
    "two index vectors": "m[idx[i], i % 5] = x[i]",
    "a row for each lane": "row = m[idx[i]]\nout[i] = row[1] + row[-1]",
    "a slice for each lane": "out[i] = m[idx[i], 1::2][1]",
    "one element for all": "out[i] = a[3] * x[i]",
    "an edge in order": "out[i] = x[i - 1]",
    "a divergent loop": "k = idx[i]\nwhile k > 0:\n    out[i] += a[k]\n    k -= 2",
    "dependent": "out[i] = out[i - 2] + a[idx[i]]",
    "accumulation in a loop": "for k in range(idx[i] % 4):\n    m[idx[i], k] += 1",
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_accesses_are_those_of_the_plain_loop(body, rng):
    with any_speed():
        # Lanes that have left the loop still read out[i], which is known to be there.
        reads_ahead = ["out"] if "while" in body else []
        assert_traces_like_python(loop(body, ", width=8"), reads_ahead, **inputs(rng))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_indices_do_not_depend_on_the_layout(layout, rng):
    compiled = loop("m[idx[i], i % 5] += a[idx[i]]\nout[i] = x[i]", ", width=4")
    assert_traces_like_python(compiled, **inputs(rng, 11, layout))


def test_masks_on_each_cpu(each_cpu, rng):
    arrays = inputs(rng, 70)
    compiled = loop("if x[i] > 0:\n    out[i] = a[idx[i]]")
    trace = assert_traces_like_python(compiled, reads_ahead=["idx"], **arrays)
    assert set(trace["a"]["op"]) == {"vector.gather"}
    assert set(trace["a"]["line"]) == {4}
    assert trace["a"]["on"].sum() == (arrays["x"] > 0).sum()


def test_a_compress_on_each_cpu(each_cpu, rng):
    compiled = kernel("""
        def f(x, out):
            n = 0
            for i in lanes(len(x)):
                if x[i] > 0:
                    out[n] = x[i]
                    n += 1
    """)
    assert_traces_like_python(compiled, x=rng.normal(size=50), out=np.zeros(50))


def test_a_threaded_loop_is_traced_on_one_thread(eager_threads, rng):
    arrays = inputs(rng, 200)
    compiled = loop("a[idx[i]] += x[i]", ", parallel=True")
    assert_traces_like_python(compiled, **arrays)

    launching = vecir.compile(compiled.inspect(**arrays).ir).f
    stored = elements(vecir.trace(launching, *arrays.values())["a"], [9], True)
    assert stored == (arrays["idx"] % 9).tolist()


def addresses(values, indices):
    return set((values.ctypes.data + indices @ np.array(values.strides, int)).tolist())


@pytest.mark.parametrize("seed", range(15))
def test_what_a_random_kernel_changes_is_among_its_stores(seed):
    script = random_kernels.generate(seed).script
    function, _, (make, *_) = random_kernels.load(script, lambda function: function)
    compiled, args = random_kernels.load(script, vecir.jit)[0], make()
    trace = random_kernels.attempt(lambda *args: vecir.trace(compiled, *args, limit=10**7), args)
    named = zip(function.__code__.co_varnames, args, strict=False)
    arrays = {name: values for name, values in named if isinstance(values, np.ndarray)}
    before = {name: values.copy() for name, values in arrays.items()}
    raises = isinstance(random_kernels.attempt(function, args), Exception)
    assert isinstance(trace, Exception) == raises
    if raises:
        return
    stored = set()
    for name, rows in trace.items():
        assert (rows["index"][rows["on"]] >= 0).all()
        if name in arrays:
            stored |= addresses(arrays[name], rows["index"][rows["on"] & rows["store"]])
    for name, values in arrays.items():
        changed = (values != before[name]) & (values == values)
        assert addresses(values, np.argwhere(changed)) <= stored, name


@pytest.mark.parametrize("statement", ["a[idx[i]] = x[i]", "a[idx[i]] += x[i]"])
def test_lanes_tails_and_duplicates(statement, rng):
    arrays = inputs(rng, 6) | {"idx": np.array([2, 5, -7, 0, 5, 5])}
    trace = vecir.trace(loop(statement, ", width=4"), **arrays)
    rows = trace["a"][trace["a"]["store"]]
    assert rows["lane"].tolist() == [0, 1, 2, 3] * 2
    assert rows["index"][:, 0].tolist() == [2, 5, 2, 0, 5, 5, -1, -1]
    assert rows["on"].tolist() == [True] * 6 + [False] * 2
    assert rows["duplicate"].tolist() == [True, False, True, False, True, True, False, False]
    assert len(set(rows["step"][:4])) == 1 and rows["step"][4] > rows["step"][3]
    assert "6 stored" in repr(trace) and "4 colliding" in repr(trace)


def test_a_loop_inside_a_lane_takes_a_step_for_each_round():
    text = """
    func.func @f(%m: memref<?xf32>, %counts: vector<3xindex>, %on: vector<3xi1>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %one = arith.constant 1.0 : f32
      vecir.each_lane %on with %counts {
      ^bb0(%lane: index, %count: index):
        scf.for %k = %c0 to %count step %c1 {
          memref.store %one, %m[%k] : memref<?xf32>
        }
        vecir.yield
      } : (vector<3xi1>, vector<3xindex>) -> ()
      return
    }"""
    rows = vecir.trace(vecir.compile(text).f, np.zeros(4, "f4"), [2, 1, 3], [True] * 3)["arg0"]
    assert rows["index"].reshape(3, 3).tolist() == [[0, 0, 0], [1, -1, 1], [-1, -1, 2]]


@pytest.mark.parametrize("limit", [1, 8, 30, 71, 72])
def test_a_record_that_is_cut_short_is_the_start_of_the_whole(limit, rng):
    compiled, arrays = loop("out[i] = a[idx[i]]", ", width=8"), inputs(rng, 24)
    whole, part = vecir.trace(compiled, **arrays), vecir.trace(compiled, **arrays, limit=limit)
    assert sum(map(len, whole.values())) == 72
    assert sum(map(len, part.values())) == limit // 8 * 8
    assert part.truncated == (limit < 72) == ("cut short" in repr(part))
    for name, rows in part.items():
        assert np.array_equal(rows, whole[name][: len(rows)])


def test_no_lane_seems_off_because_the_record_ended(rng):
    compiled, arrays = loop("a[idx[i]] += x[i]", ", width=8"), inputs(rng, 16)
    for limit in 24, 32, 40:
        trace = vecir.trace(compiled, **arrays, limit=limit)
        assert trace.truncated and all(rows["on"].all() for rows in trace.values())


def test_globals_tuples_and_buffers_are_copied():
    counts, pair = np.zeros(3), (array.array("d", [0, 0]), None, 1)
    compiled = kernel("def f(pair):\n    counts[2] = 1\n    pair[0][pair[2]] = 1", counts=counts)
    trace = vecir.trace(compiled, pair)
    assert {name: rows["index"].tolist() for name, rows in trace.items()} == {
        "pair[0]": [[1]],
        "counts": [[2]],
    }
    assert not counts.any() and not any(pair[0])


def test_arguments_that_overlap_still_do():
    compiled = kernel("def f(a, b, out):\n    a[1] = 2\n    out[b[1]] = b[0]")
    both = np.zeros(4, int)
    trace = vecir.trace(compiled, both, both, np.zeros(3, int))
    assert [trace[name]["index"].ravel().tolist() for name in ("a", "out")] == [[1], [2]]
    assert sorted(trace["b"]["index"].ravel()) == [0, 1]


def test_broadcast_and_zero_dimensional_arrays():
    compiled = kernel("def f(m, s):\n    s[()] = m[2, 1]")
    trace = vecir.trace(compiled, np.broadcast_to(np.ones(2), (10**12, 2)), np.zeros(()))
    assert trace["m"]["index"].tolist() == [[0, 1]]
    assert trace["s"]["index"].shape == (1, 0) and trace["s"]["store"].all()


def test_arrays_that_the_kernel_makes():
    compiled = kernel("""
        def f(n):
            total = 0.0
            for size in range(1, n):
                square = np.empty((size, size))
                square[size - 1, 0] = size
                total += square[size - 1, 0]
            return total
    """)
    rows = vecir.trace(compiled, 5)["new at line 4"]
    assert rows["index"][rows["store"]].tolist() == [[0, 0], [1, 0], [2, 0], [3, 0]]


@pytest.mark.parametrize(
    ("type", "name"),
    [
        ("memref<?x?xf32>", "arg0"),
        ("tensor<?x?xf32> {bufferization.writable = true}", "arg0"),
        ("tensor<?x?xf32>", "copy of arg0"),
    ],
)
def test_a_scatter_of_an_executable(type, name):
    @vecir.build(type, "vector<2x2xi8>", "vector<2x2xi8>")
    def put(base, rows, cols):
        return vector.scatter(base, [1, 0], [rows, cols], cols < 9, 1)

    base = np.zeros((3, 4), "f4")
    trace = vecir.trace(vecir.compile(put).put, base, [[0, -1], [1, 0]], [[3, 2], [99, 3]])
    assert list(trace) == [name] and not base.any()
    assert trace[name]["index"].tolist() == [[1, 3], [0, 2], [-1, -1], [1, 3]]
    assert trace[name]["duplicate"].tolist() == [True, False, False, True]


def test_views_transfers_and_calls():
    text = """
    memref.global "private" constant @table : memref<3xf32> = dense<[1.0, 2.0, 3.0]>
    func.func private @corner(%m: memref<2x3xf32, strided<[12, 2], offset: 7>>) -> vector<3x3xf32> {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %table = memref.get_global @table : memref<3xf32>
      %pad = memref.load %table[%c2] : memref<3xf32>
      %v = vector.transfer_read %m[%c0, %c0], %pad
        : memref<2x3xf32, strided<[12, 2], offset: 7>>, vector<3x3xf32>
      return %v : vector<3x3xf32>
    }
    func.func @f(%m: memref<4x6xf32>) -> vector<3x3xf32> {
      %view = memref.subview %m[1, 1] [2, 3] [2, 2]
        : memref<4x6xf32> to memref<2x3xf32, strided<[12, 2], offset: 7>>
      %v = call @corner(%view) : (memref<2x3xf32, strided<[12, 2], offset: 7>>) -> vector<3x3xf32>
      return %v : vector<3x3xf32>
    }"""
    trace = vecir.trace(vecir.compile(text).f, np.zeros((4, 6), "f4"))
    expected = np.arange(24).reshape(4, 6)[1::2, 1::2].ravel().tolist()
    assert elements(trace["arg0"], (4, 6), False) == expected
    assert trace["arg0"]["on"].tolist() == [True] * 6 + [False] * 3
    assert trace["@table"]["index"].tolist() == [[2]]


def test_blocks_packed_lanes_and_rows_that_are_left():
    @vecir.build("memref<?x?xi32>", "vector<4xi1>")
    def f(m, on):
        block = vector.load(m, [1, 1], "vector<2x2xi32>")
        vector.compressstore(m, [0, 1], on, vector.shape_cast(block, "vector<4xi32>"))
        vector.scatter(m, [0, 0], [[3, 4, 9, 0]], True, vector.expandload(m, [2, 0], on, 0))
        memref.store(7, m, [2, 3])

    rows = vecir.trace(vecir.compile(f).f, np.zeros((3, 4), "i4"), [False, True, False, True])[
        "arg0"
    ]
    assert {op: rows["index"][rows["op"] == op].tolist() for op in set(rows["op"])} == {
        "vector.load": [[1, 1], [1, 2], [2, 1], [2, 2]],
        "vector.compressstore": [[-1, -1], [0, 1], [-1, -1], [0, 2]],
        "vector.expandload": [[-1, -1], [2, 0], [-1, -1], [2, 1]],
        "vector.scatter": [[0, 3], [1, 0], [2, 1], [0, 0]],
        "memref.store": [[2, 3]],
    }


def test_the_recorders_name_is_reserved():
    f = vecir.compile("func.func @vecir.record() { return }")["vecir.record"]
    with pytest.raises(vecir.CompileError, match="belongs to the runtime"):
        vecir.trace(f)


def test_a_function_without_arrays():
    text = "llvm.func @f(%x: i32) -> i32 { llvm.return %x : i32 }"
    trace = vecir.trace(vecir.compile(text).f, 3)
    assert not trace and "touched no array" in repr(trace) and trace._repr_png_() is None
    assert not trace.plot().axes


def test_the_width_is_that_of_the_report(each_cpu, rng):
    compiled, arrays = loop("out[i] = x[i]"), inputs(rng, 256)
    width = vecir.trace(compiled, **arrays)["out"]["lane"].max() + 1
    assert f"at width {width}\n" in compiled.inspect(**arrays).report


def test_refusals(rng):
    compiled, arrays = loop("out[i] = a[idx[i]]"), inputs(rng)
    with pytest.raises(IndexError, match="index 9 is out of bounds"):
        vecir.trace(compiled, **arrays | {"idx": np.full(21, 9)})
    with pytest.raises(TypeError, match=r"takes a function with @vecir\.jit.*not function"):
        vecir.trace(compiled.py_func, **arrays)
    with pytest.raises(ValueError, match="limit must be at least 1"):
        vecir.trace(compiled, **arrays, limit=0)
    with pytest.raises(KeyError, match=r"no array 'm'; it has \['a', 'idx', 'out'\]"):
        vecir.trace(compiled, **arrays, limit=10**30)["m"]

    f = vecir.compile("func.func @f(%m: memref<?xf32>) { return }").f
    for wrong in "text", np.array([None]), np.ma.zeros(2, "f4"):
        with pytest.raises(TypeError, match="argument 0 of f"):
            vecir.trace(f, wrong)
    with pytest.raises(TypeError, match="no keyword"):
        vecir.trace(f, m=np.zeros(2, "f4"))


# Pictures.


def cell_texts(axes):
    return {
        (round(t.get_position()[1]), round(t.get_position()[0])): t.get_text() for t in axes.texts
    }


def test_the_picture_of_a_vector(rng):
    from vecir._tracing.picture import COLLISION, FILLS, NOTHING, OFF, STORE

    arrays = inputs(rng, 6) | {"idx": np.array([2, 5, -7, 0, 8, 5])}
    lanes, base = vecir.trace(loop("a[idx[i]] = x[i]", ", width=4"), **arrays).plot().axes
    kinds = [[COLLISION, STORE, COLLISION, STORE], [STORE, STORE, OFF, OFF]]
    assert np.array_equal(lanes.images[0].get_array(), FILLS[kinds])
    assert list(cell_texts(lanes).values()) == list("252085")
    assert cell_texts(base) == {(0, 2): "0+2", (0, 5): "1", (0, 0): "3", (1, 8): "0", (1, 5): "1"}
    assert np.array_equal(base.images[0].get_array()[0, :3], FILLS[[STORE, NOTHING, COLLISION]])


def test_the_picture_of_a_large_matrix(rng):
    compiled = kernel("""
        def f(grid, ys, xs):
            for i in lanes(len(ys), width=8):
                grid[ys[i], xs[i]] = 1
    """)
    ys, xs = np.arange(400) % 100, np.arange(400) // 8
    ys[1] = 0
    _, base = vecir.trace(compiled, np.zeros((100, 60)), ys, xs).plot("grid").axes
    counts = np.zeros((100, 60))
    np.add.at(counts, (ys, xs), 1)
    assert np.array_equal(base.images[0].get_array().filled(0), counts)
    assert base.collections[0].get_offsets().tolist() == [[0, 0]]


@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (3, 2, 50)])
def test_odd_bases_are_drawn(shape):
    rank = len(shape)
    text = f'memref<{"?x" * rank}f32> {{vecir.name = "$\\\\frac$"}}'

    @vecir.build(text, "vector<4xi1>")
    def f(m, on):
        return vector.maskedload(m, [0] * rank, on, 0) if rank else m[()]

    trace = vecir.trace(vecir.compile(f).f, np.zeros(shape, "f4"), [0 not in shape] * 4)
    png, _ = trace._repr_png_()
    assert list(trace) == ["$\\frac$"] and png.startswith(b"\x89PNG") and len(png) < 50_000


def test_statistics_count_lanes_lines_and_collisions(rng):
    compiled = kernel("""
        def f(table, idx, x):
            for i in lanes(len(idx), width=4):
                table[idx[i]] = x[i]
    """)
    table, idx = np.zeros(200)[3:], rng.integers(0, 30, 41)
    found = vecir.trace(compiled, table, idx, np.ones(41)).statistics["table"]
    steps = [idx[start : start + 4].tolist() for start in range(0, 41, 4)]
    lines = [len({(table.ctypes.data + 8 * at) // 64 for at in step}) for step in steps]
    assert (found.lanes_on, found.cache_lines) == pytest.approx((41 / 44, np.mean(lines)))
    assert found.collisions == sum(step.count(at) > 1 for step in steps for at in step) > 0


def test_the_picture_of_a_large_table_can_be_read(rng):
    from PIL import Image

    compiled = kernel("""
        def f(table, idx, out):
            for i in lanes(len(idx), width=64):
                out[i] = table[idx[i]]
    """)
    idx = rng.integers(0, 4_000_000, 2000)
    figure = vecir.trace(compiled, np.zeros(4_000_000, "i1"), idx, np.zeros(2000)).plot()
    picture = Image.open(io.BytesIO(figure._repr_png_()[0])).convert("RGBA")
    assert picture.getpixel((0, 0))[3] == 0
    texts = cell_texts(figure.axes[0])
    assert len(texts) >= 64 and all(text == str(idx[64 * y + x]) for (y, x), text in texts.items())
    figure.draw_without_rendering()
    for axes in figure.axes:
        for labels in axes.get_xticklabels(), axes.get_yticklabels(), axes.texts[:40]:
            boxes = [label.get_window_extent() for label in labels]
            assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_the_picture_of_shuffles_shows_where_each_lane_comes_from():
    from vecir._tracing.picture import FILLS, POISON

    @vecir.build("vector<4xi32>", "vector<4xi32>")
    def f(a, b):
        picked = vector.shuffle(a, b, [6, -1, 0, 3])
        return picked, vector.interleave(picked, b), *vector.deinterleave(a)

    run, a, b = vecir.compile(f).f, np.arange(4, dtype="i4"), np.arange(4, 8, dtype="i4")
    trace, (picked, woven, *halves) = vecir.trace(run, a, b), run(a, b)
    assert "vector.interleave: 8 lanes, 1 poison" in repr(trace) and trace._repr_png_()
    cases = (
        (np.r_[a, b], picked, [1]),
        (np.r_[picked, b], woven, [2]),
        (a, np.concatenate(halves), []),
    )
    for axes, (operands, result, poison) in zip(trace.plot().axes, cases, strict=True):
        for source, lane in (line.get_xdata() for line in axes.lines):
            assert operands[source] == result[lane]
        cells = [np.allclose(cell.get_facecolor(), FILLS[POISON]) for cell in axes.containers[1]]
        assert np.flatnonzero(cells).tolist() == poison and len(axes.lines) >= len(result) - 1
