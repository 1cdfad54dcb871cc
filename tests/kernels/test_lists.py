"""Lists, against plain Python."""

import heapq
from collections import namedtuple

import numpy as np
import pytest
from kernel_tools import kernel
from plain_python import assert_as_python

import vecir

Pair = namedtuple("Pair", "key row")
A = np.array([5, 1, 4, 1, 3, 9, 2], np.int32)


def body(*lines, parameters="a, n"):
    return f"def f({parameters}):\n" + "".join(f"    {line}\n" for line in lines)


BODIES = [
    ["x = []", "for v in a:", "    if v > n: x.append(v)", "return x, len(x), bool(x)"],
    ["x = [0]", "x.extend(a)", "return x[n], [int(v) * 2**30 for v in x]"],
    ["x = [v * 0.5 for v in a if v != n]", "x[n] += 1", "return x.pop(), x.pop(n), x"],
    ["x = list(range(6))", "return x[n:], x[:n], x[::-1], x[n::2], x[5:n:-2], x + x[:n], x * n"],
    ["x = list(range(6))", "del x[n:4]", "del x[::-2]", "x.insert(n, 9)", "del x[n]", "return x"],
    ["x = list(range(6))", "x[1:n] = [7, 8]", "x[::2] = x[1::2]", "x += x", "x *= 2", "return x"],
    ["x = a.tolist()", "x.remove(1)", "x.reverse()", "return x, x.count(1), n in x, x.index(n)"],
    ["x = list(a)", "return sum(x), min(x), max(x), any(x), all(x[n:]), max(x[n:])"],
    ["x = [1, n]", "return x == [1, 2], x != [1], x < [1, 3], x >= [1, 2, 0], x == (1, n)"],
    ["x = y = []", "z = x.copy()", "x.append(n)", "x.clear()", "y.append(2)", "return x, y, z"],
    ["x = [[0] * 2] * 2", "y = [[0] * n for _ in a]", "x[0][1] = y[1][1] = 5", "return x, y"],
    ["x = [1] if n > 1 else []", "y = x if n else [3, 4]", "y.append(7)", "return x, y"],
    ["x = [n]", "for v in x:", "    if v < 9: x.append(v + 3)", "return x"],
    ["x = list(a)", "for i, v in enumerate(x):", "    x.pop()", "return x, i, v"],
    ["x = [(i, v / 2, a[i:]) for i, v in enumerate(a)]", "x[n][2][0] = 0", "return x[n], x[:2]"],
    ["x = [Pair(v, np.ones(v)) for v in a]", "return x[n].row.sum(), x[:2]"],
    ["x = [a * k for k in range(n)]", "return np.concatenate(x), np.vstack(x), np.array(x)"],
    ["x = [(i, j) for i in range(3) for j in range(i)]", "return np.array(x), x[n]"],
    ["x = [1, 2]", "y = np.array(x)", "x[0] = n", "return y, a[x], a[:2] + x, np.sum(x), x"],
    ["return np.array([[1, n], [3, 4]]), a[[0, n]], np.zeros([2] * 2), [4, 5, 6][n]"],
    ["return sorted(a), sorted(a, key=lambda v: v % 3, reverse=True), sorted(zip(a, -a))"],
    ["x = [None if v > n else v for v in a]", "return x, [v is None for v in x]"],
    ["x = ['low' if v < n else 'high' for v in a]", "return x, x.count('low')"],
    ["x = [n, n + 1]", "p, q = x", "r, s = x[:n]", "return p + q + r + s"],
    ["x = []", "return x, len(x), sum(x), np.array(x), [v for v in x], x[:], x[n] if n else 0"],
    ["x = []", "for k in range(n):", "    if k: a[np.array(x)] += 1", "    x.append(k)"],
    [
        "x = []",
        "for k in range(n):",
        "    if k: a = np.concatenate(x)",
        "    x.append(a[:2])",
        "return a",
    ],
    ["x = [1, n]", "return a[0] + x, a[1] == x, a[1] * x, [1, 2] - a[0]"],
    ["return a.reshape(1, 7, 1).tolist(), np.float32(n) in [1, 2], a[0].item()"],
    [
        "heap, out = [(0, 0.5)], []",
        "for v in a:",
        "    heapq.heappush(heap, (int(v), n / 2))",
        "out.append(heapq.heappushpop(heap, (n, 0.0)))",
        "out.append(heapq.heapreplace(heap, (3, 1.0)))",
        "heapq.heapify(out)",
        "return [heapq.heappop(heap) for _ in range(n + 2)], heap, out",
    ],
    [
        "stack, seen = [], []",
        "for v in a:",
        "    while stack and stack[-1].sum() < v:",
        "        seen.append(stack.pop())",
        "    stack.append(np.full(n, v))",
        "return stack, seen",
    ],
]


@pytest.mark.parametrize("lines", BODIES, ids=lambda lines: lines[0])
def test_lists_act_as_pythons(lines):
    calls = [(A, n) for n in (0, 1, 2, 3, 4, 7, 8, -1, -9)]
    assert_as_python(body(*lines), *calls, heapq=heapq, Pair=Pair)


def test_lists_pass_through_calls_and_recursion():
    source = """
        @jit
        def wrap(x):
            return [x, x]

        @jit
        def walk(path, found, n):
            if n == 0:
                found.append(path)
                return
            for step in range(1, min(n, 2) + 1):
                walk(path + [step], found, n - step)

        @jit
        def bump(x):
            x[0] += 1

        def f(a, n):
            found, x = [], [1.0, 2.0]
            walk([0], found, n)
            before = np.array(x) * 2
            bump(x)
            return found, wrap(a), wrap(n), before, x
    """
    assert_as_python(source, (A, 0), (A, 5))


ARGUMENTS = [
    [1, 2, 3],
    [np.float32(1), np.float32(2)],
    [True],
    [[1], [], [2, 3]],
    [[1.0, 2.0], [3.0, 4.0]],
    [A, A[::2], A[:0]],
    [np.ones((2, 2)), np.zeros((1, 3))],
    [(1, 2.5), (3, 4.5)],
    [Pair(1, [A]), Pair(2, [])],
    [1j, 2j],
    [(np.complex64(1 + 2j), 3)],
    [A * 1j, (A + 1j)[::2]],
    [np.ones(2, [("x", "f4"), ("n", "i2")])],
    [np.datetime64("2020-01-02")],
    ["a", None, "b"],
    [None, 2.5],
    [],
]


@pytest.mark.parametrize("given", ARGUMENTS, ids=str)
def test_arguments_are_read_changed_and_returned(given):
    lines = ["first = x[:1]", "if x: x.append(x[0])", "x.reverse()", "return first, len(x)"]
    assert_as_python(body(*lines, parameters="x"), (given,))


@pytest.mark.parametrize(
    "result", ["[1, 5] in x", "x[0] + x[1]", "min(x)", "x[0].copy()", "x[1]", "x[0] == [1, 2]"]
)
def test_a_list_that_could_be_an_array_still_acts_as_a_list(result):
    assert_as_python(body(f"return {result}", parameters="x"), ([[1, 2], [0, 5]],))


def test_arguments_keep_their_identity():
    rows, inner = [np.zeros(2), np.zeros(3)], [1]
    originals, nested = rows[:], [inner, [2, 3]]
    compiled = kernel("""
        def f(rows, nested):
            rows[1][0] = 7
            rows.append(rows[0][1:])
            nested[0].append(4)
            nested.reverse()
            made = [1]
            return rows, rows[1], nested[1], made, made
    """)
    same_rows, row, same_inner, made, made_again = compiled(rows, nested)
    assert same_rows is rows and row is rows[1] is originals[1] and row[0] == 7
    assert np.shares_memory(rows[2], originals[0])
    assert same_inner is inner is nested[1] and inner == [1, 4] and made is made_again


def test_a_list_of_numbers_that_is_only_read_runs_in_simd():
    for first in ("pass", "x = [2 * v for v in x]"):
        lines = [first, "for i in lanes(len(x)):", "    out[i] = x[i] + 1"]
        compiled = kernel(body(*lines, parameters="x, out"))
        assert "runs in SIMD" in str(compiled.inspect([1.0] * 99, np.zeros(99)).report)


def test_read_only_arrays_in_lists_are_not_written():
    frozen = np.ones(3)
    frozen.flags.writeable = False
    assert kernel("def f(x):\n    return x[0].sum()")([frozen]) == 3
    assert kernel("def f(a):\n    x = [a]\n    return x[0].sum()")(frozen) == 3
    assert not kernel("def f(x):\n    return x[0][1:]")([frozen]).flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        kernel("def f(x):\n    x[0][0] = 2")([frozen])
    with pytest.raises(ValueError, match="read-only"):
        kernel("def f(a):\n    x = [[a]]\n    x[0][0][0] = 2")(frozen)


def test_bad_lists_are_refused():
    grow, row = kernel("def f(x, y):\n    x.append(y[0])"), [1]
    with pytest.raises(ValueError, match="two places among the arguments"):
        grow(row, row)
    with pytest.raises(TypeError, match="holds int and tuple"):
        grow([1, (2,)], row)
    with pytest.raises(TypeError, match="1-D arrays of float64 and 1-D arrays of int32"):
        grow([A, A * 0.5], row)
    cycle = []
    cycle.append(cycle)
    with pytest.raises(ValueError, match="holds itself"):
        grow(cycle, row)
    with pytest.raises(vecir.CompileError, match="items need one type"):
        kernel("def f(a):\n    x = [a]\n    x.append(1)")(A)
    with pytest.raises(vecir.CompileError):
        kernel("def f():\n    x = []\n    x.append(x)\n    return x")()
    with pytest.raises(MemoryError):
        kernel("def f(n):\n    return len([1, 2, 3] * n)")(2**62)


@pytest.mark.parametrize("row", [list, tuple, np.array])
def test_a_list_of_rows_can_be_read_as_one_array(row):
    rows = [row([1.0, 2.0, 3.0]), row([4.0, 5.0, 6.0])]
    compiled = kernel(body("return m[1, n], m.shape, m[:, 0].sum()", parameters="m, n"))
    assert compiled(rows, 2) == compiled.py_func(np.array(rows), 2)
    with pytest.raises((vecir.CompileError, ValueError)):
        kernel(body("m[1, n] = 0", parameters="m, n"))(rows, 2)
