"""What a kernel takes, and what it takes from its surroundings."""

import array
import gc
import threading
import time
import types
import weakref

import numpy as np
import pytest
from kernel_tools import define, fenced, kernel

import vecir

SCALE = "def f(x, out):\n    for i in lanes(len(x)):\n        out[i] = 2 * x[i]"
scale = kernel(SCALE)


def packed_field(n):
    return np.zeros(n, [("flag", "u1"), ("value", "f8")])["value"]


class ArrayLike:
    def __array__(self, dtype=None, copy=None):
        return np.arange(40.0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.zeros(40),
        lambda: np.zeros((40, 3))[:, 1],
        lambda: np.zeros(40)[::-1],
        lambda: np.zeros(40, ">f8"),
        lambda: packed_field(40),
    ],
)
def test_layouts_are_read_and_written(make):
    x, out = make(), make()
    x[:] = np.arange(40)
    scale(x, out)
    assert out.tolist() == list(range(0, 80, 2))


def test_other_sources_of_arrays(tmp_path):
    out = np.memmap(tmp_path / "out", np.float64, "w+", shape=40)
    for x in (list(range(40)), ArrayLike(), bytes(range(40))):
        out[:] = 0
        scale(x, out)
        assert out.tolist() == list(range(0, 80, 2))
    buffer, plain = array.array("d", [0] * 40), np.zeros(40)
    scale(np.broadcast_to(1.5, 40), buffer)
    scale(buffer, memoryview(plain))
    assert (list(buffer), plain.tolist()) == ([3] * 40, [6] * 40)


def test_zero_dimensions():
    x = np.array(2.0)
    assert kernel("def f(x):\n    x[()] += 1\n    return x[()] * x.size")(x) == 3 == x


def test_an_element_beyond_two_to_the_31():
    compiled = kernel(
        "def f(m, r, c, out):\n    for i in lanes(len(r)):\n        out[i] = m[r[i], c[i]]"
    )
    m, out = np.zeros((2**16, 2**15 + 9), np.uint8), np.zeros(40, np.uint8)
    m[-1, -2] = 7
    args = m, np.full(40, 2**16 - 1, np.int32), np.full(40, 2**15 + 7, np.int32), out
    compiled(*args)
    assert (out == 7).all()
    assert "vecir.small" not in compiled.inspect(*args).ir


@pytest.mark.parametrize(
    ("x", "out", "error", "message"),
    [
        (np.ones(3), np.broadcast_to(0.0, 3), ValueError, "'out' is written to"),
        (np.ones(3), range(3), ValueError, "'out' is written to"),
        (np.ma.array([1.0]), np.zeros(1), TypeError, "'x' is a masked array"),
        (np.ones(1, object), np.zeros(1), TypeError, "'x' has dtype object"),
        (np.ones(1, object), np.zeros(1), TypeError, "'x' has dtype object"),
        ({}, np.zeros(3), TypeError, "'x' is a dict"),
        (2**63, np.zeros(3), OverflowError, "'x' does not fit"),
        (tuple(range(300)), np.zeros(3), TypeError, "at most 255"),
    ],
)
def test_bad_arguments_are_named(x, out, error, message):
    with pytest.raises(error, match=message):
        scale(x, out)


def test_nothing_is_changed_if_one_output_is_read_only():
    first = np.zeros(3)
    with pytest.raises(ValueError, match="'b'"):
        kernel("def f(a, b):\n    a[0] = 1\n    b[0] = 1")(first, np.frombuffer(bytes(24)))
    assert not first.any()


def test_a_copied_array_may_not_overlap_another():
    x = np.ones(40, ">f8")
    with pytest.raises(ValueError, match="overlap"):
        scale(x, x)


def test_keywords_defaults_tuples_and_none():
    compiled = kernel("""
        def f(a, pair=(1, 2.5), *rest, weights=None):
            total = a + pair[0] * pair[1] + len(rest)
            if weights is not None:
                total += weights[0]
            return total
    """)
    for args, keywords in [
        ((1,), {}),
        ((), {"a": 2, "weights": np.ones(1)}),
        ((1, (np.int8(2), 3), 0, 0), {}),
    ]:
        assert compiled(*args, **keywords) == compiled.py_func(*args, **keywords)
    with pytest.raises(TypeError, match="unexpected keyword argument 'b'"):
        compiled(1, b=2)


def test_rebound_globals_are_noticed():
    settings = types.SimpleNamespace(gain=1)
    compiled = kernel(
        "def f(x):\n    return (g(x) + N + TABLE[0]) * settings.gain + abs(x)",
        g=kernel("def g(x):\n    return x + K", K=0),
        N=10,
        TABLE=np.zeros(1, int),
        settings=settings,
    )
    space = compiled.py_func.__globals__
    changes = [
        lambda: space.update(N=20.5),
        lambda: space["TABLE"].fill(100),
        lambda: space.update(TABLE=np.ones(2, np.float32)),
        lambda: space["g"].py_func.__globals__.update(K=5),
        lambda: space.update(g=kernel("def g(x):\n    return -x")),
        lambda: setattr(settings, "gain", 3),
        lambda: space.update(abs=space["g"]),
    ]
    results = [compiled(1)]
    for change in changes:
        change()
        results.append(compiled(1))
        assert results[-1] == compiled.py_func(1) != results[-2]


def test_closures_and_aliases():
    from vecir import lanes as simd

    offset = 1

    @vecir.jit
    def fill(out):
        for i in simd(len(out)):
            out[i] = i + offset

    out = np.zeros(20, int)
    for offset in (1, 5):
        fill(out)
        assert out.tolist() == list(range(offset, 20 + offset))
    assert "runs in SIMD" in fill.inspect(out).report


def test_a_warm_call_runs_no_python_and_compiles_once(monkeypatch):
    compiled, x = kernel(SCALE), np.ones(3)
    compiled(x, x)
    monkeypatch.setattr("vecir._kernels.kernel.translate", None)
    compiled(x, x)
    assert x.tolist() == [4] * 3


def test_a_dropped_kernel_is_freed_and_its_results_live_on():
    compiled = kernel("def f():\n    return np.ones(3)")
    result, reference = compiled(), weakref.ref(compiled)
    del compiled
    gc.collect()
    assert reference() is None
    assert result.tolist() == [1] * 3


def test_other_threads_run_during_a_call():
    spin = kernel(
        """
        def f(state, n):
            state[0] = 1
            x = 0.0
            for _ in range(n):
                x = math.cos(x)
            state[0] = 2 + x
        """
    )
    spin(np.zeros(1), 1)

    def first_state_seen():
        state = np.zeros(1)
        thread = threading.Thread(target=spin, args=(state, 10**7))
        thread.start()
        while not (seen := state[0]):
            time.sleep(0)
        thread.join()
        return seen

    # On a busy machine this thread may get no turn during one call.
    assert any(first_state_seen() == 1 for _ in range(50))


@pytest.mark.parametrize("loop", ["range", "prange"])
def test_a_long_call_on_small_arrays_releases_the_gil_of_the_main_thread(loop, eager_threads):
    spin = kernel(
        f"""
        def f(state, n):
            state[0] = 1
            x = 0.0
            for i in {loop}(n):
                x += math.cos(i)
            state[0] = 2 + abs(x)
        """
    )
    state, seen = np.zeros(1), threading.Event()

    def watch():
        while state[0] != 1 and not seen.is_set():
            time.sleep(0)
        seen.set()

    thread = threading.Thread(target=watch)
    thread.start()
    # The other thread can see a 1 only while a call runs.
    try:
        assert any(spin(state, 10**6) or seen.is_set() for _ in range(500))
    finally:
        seen.set()
        thread.join()


def test_the_jit_can_be_disabled(monkeypatch):
    monkeypatch.setenv("VECIR_DISABLE_JIT", "1")
    assert vecir.jit(define("def f(x):\n    return [x]"))(2) == [2]


def test_a_kernel_looks_like_its_function():
    compiled = kernel('def named(x):\n    """Doubles."""\n    return 2 * x')
    assert (compiled.__name__, compiled.__doc__, compiled(2)) == ("named", "Doubles.", 4)


def test_a_column_that_ends_at_a_guard_page(each_cpu):
    compiled = kernel(SCALE)
    for rows in (1, 17, 40):
        x, out = (fenced(np.arange(3.0 * rows)).reshape(rows, 3)[:, 2] for _ in range(2))
        compiled(x, out)
        assert np.array_equal(out, 2 * x)
