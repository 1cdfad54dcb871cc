"""Every kind of access, on arrays that start or end at a page which faults.

Each array is exactly as long as the loop needs, so touching one element more ends the process.
"""

import re
from itertools import product

import numpy as np
import pytest
from kernel_tools import arranged, define, fenced

import vecir
from benchmarks import workloads

TABLE = 11

# x, y, k and `on` have n elements, and `t` has TABLE. m has n rows of three, and g has TABLE rows.
# `kept` has one for each that is on, and `short` ends at the last that is on.
ACCESSES = {
    "load and store": "y[i] = x[i] + 1",
    "shifted": "if i > 0: y[i - 1] = x[i]",
    "sliding": "for c in range(3): y[i] += x[i + c * c - 1] if 0 < i + c * c <= n else x[i]",
    "backwards": "y[n - 1 - i] = x[-i]",
    "strided": "m[i, 2] = m[i, 0] + x[i]",
    "gather": "y[i] = t[k[i]]",
    "paired gather": "j = k[i] % (TABLE - 1); y[i] = t[j] - t[j + 1]",
    "gather with two indices": "y[i] = g[k[i], i % 3]",
    "scatter": "t[k[i]] = x[i]",
    "scatter-add": "t[k[i]] += x[i]",
    "masked load": "if on[i]: y[i] = short[i]",
    "masked store": "if on[i]: short[i] = x[i]",
    "masked gather": "if on[i]: y[i] = t[int(k[i]) + 9999 * (not on[i])]",
    "masked pair": "j = k[i] % TABLE\n        if j < TABLE - 1: y[i] = t[j] - t[j + 1]",
    "masked scatter": "if on[i]: t[int(k[i]) - 9999 * (not on[i])] = x[i]",
    "masked scatter-add": "if on[i]: t[int(k[i]) + 9999 * (not on[i])] += x[i]",
    "compress": "if on[i]: kept[count] = x[i]; count += 1",
    "expand": "if on[i]: y[i] = kept[count]; count += 1",
    "reductions": "total += np.int64(x[i]); most = max(most, np.int64(y[i]))",
    "rows of different lengths": "for c in range(i % 4): y[i] += m[i, c]",
}
ARRAYS = ["x", "y", "k", "on", "t", "m", "g", "kept", "short"]
# Layouts that share their compiled code, the types of elements and indices, `gather`, and the
# width. None is the compiler's choice.
LOWERINGS = [
    (["plain"], np.float32, np.int32, "hardware", None),
    (["plain"], np.int64, np.int64, "scalar", 4),
    (["plain"], np.uint8, np.int16, "auto", 8),
    (["strided", "reversed"], np.float64, np.int32, "hardware", 4),
    (["strided", "reversed"], np.int16, np.uint8, "scalar", 3),
]


def loop(access, options, **jit_options):
    names = [name for name in ARRAYS if re.search(rf"\b{name}\[", access)]
    source = f"""
def f(n, {", ".join(names)}):
    count, total, most = 0, 0, -1
    for i in lanes(n, {options}):
        {access}
    return count, total, most
"""
    return vecir.jit(define(source, TABLE=TABLE), **jit_options)


def arguments(rng, n, element, index):
    on = (rng.random(n) < 0.6) | (np.arange(n) < 2)
    shapes = {"x": n, "y": n, "t": TABLE, "m": (n, 3), "g": (TABLE, 3), "kept": on.sum()}
    shapes["short"] = np.flatnonzero(on).max(initial=-1) + 1
    # A negative index takes its whole chunk another way, so only some calls have one.
    ends = [0, TABLE - 2, TABLE - 1, *[-1, -TABLE] * (np.iinfo(index).min < 0 and n % 3 == 0)]
    values = {name: rng.integers(5, 9, shape).astype(element) for name, shape in shapes.items()}
    return values | {"k": rng.choice(ends, n).astype(index), "on": on}


def assert_stays_inside(compiled, n, values, layouts):
    code = compiled.py_func.__code__
    given = [values[name] for name in code.co_varnames[1 : code.co_argcount]]
    expected = [array.copy() for array in given]
    with np.errstate(over="ignore"):
        result = compiled.py_func(n, *expected)
    for layout, at_end in product(layouts, (True, False)):
        actual = [arranged(array, layout, at_end) for array in given]
        assert compiled(n, *actual) == result
        assert all(map(np.array_equal, actual, expected)), (n, layout, at_end)


@pytest.mark.parametrize("access", ACCESSES.values(), ids=ACCESSES)
def test_each_tail_length_layout_and_lowering(rng, each_cpu, access):
    for layouts, element, index, gather, width in LOWERINGS:
        compiled = loop(access, f"width={width}", gather=gather)
        # Fewer than two elements have no layout.
        for n in range(0 if layouts == ["plain"] else 2, 2 * (width or 16) + 1):
            assert_stays_inside(compiled, n, arguments(rng, n, element, index), layouts)


@pytest.mark.parametrize(
    "name", ["strided", "gather with two indices", "rows of different lengths"]
)
def test_fortran_order_and_packed_fields(rng, each_cpu, name):
    compiled = loop(ACCESSES[name], "width=4")
    for n in range(2, 10):
        values = arguments(rng, n, np.float32, np.int32)
        assert_stays_inside(compiled, n, values, ["Fortran", "field"])


@pytest.mark.parametrize("name", ["load and store", "masked store", "scatter-add", "reductions"])
def test_bytes_on_threads_without_checks(rng, eager_threads, name):
    compiled = loop(ACCESSES[name], "parallel=True", boundscheck=False)
    for n in range(131):
        assert_stays_inside(compiled, n, arguments(rng, n, np.int8, np.int8), ["plain"])


@pytest.mark.parametrize("element", [np.uint8, np.float32])
def test_a_compress_that_fills_its_stage(rng, each_cpu, element):
    compiled = loop(ACCESSES["compress"], "width=8")
    for n in range(508, 532):
        values = arguments(rng, n, element, np.int32)
        values |= {"on": np.ones(n, bool), "kept": values["y"]}
        assert_stays_inside(compiled, n, values, ["plain"])


@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_loops_that_prefetch(rng, each_cpu, index):
    """They read indices ahead of their turn, and only if the table is large."""
    table = fenced(np.arange(2**22 + 1024, dtype=np.float32))
    take, bag = vecir.jit(workloads.take), vecir.jit(workloads.embedding_bag)
    for n, at_end in product(range(100), (True, False)):
        idx = fenced(rng.choice([0, 7, -1], n).astype(index), at_end)
        out = fenced(np.zeros(n, np.float32), at_end)
        take(table, idx, out)
        assert np.array_equal(out, table[idx])
        if n % 2 == 0:
            rows, bags = table.reshape(-1, 16), idx.reshape(-1, 2)
            sums = arranged(np.zeros((n // 2, 16), np.float32), "plain", at_end)
            bag(rows, bags, sums)
            assert np.array_equal(sums, rows[bags].sum(1))
    assert "llvm.prefetch" in take.inspect(table, idx, out).llvm
    assert "llvm.prefetch" in bag.inspect(rows, bags, sums).llvm


# Each reads the first n lanes from %a, or writes them. The others would fault.
VECTOR_OPS = {
    "maskedload": "%r = vector.maskedload %a[%0], %on, %v : !A, !M, !V into !V",
    "expandload": "%r = vector.expandload %a[%0], %on, %v : !A, !M, !V into !V",
    "gather": "%r = vector.gather %a[%0] [%at], %on, %v : !A, !I, !M, !V into !V",
    "transfer_read": "%r = vector.transfer_read %a[%0], %pad : !A, !V",
    "maskedstore": "vector.maskedstore %a[%0], %on, %v : !A, !M, !V",
    "compressstore": "vector.compressstore %a[%0], %on, %v : !A, !M, !V",
    "scatter": "vector.scatter %a[%0] [%at], %on, %v : !A, !I, !M, !V",
    "transfer_write": "vector.transfer_write %v, %a[%0] : !V, !A",
}


@pytest.mark.parametrize("layouts", [["plain"], ["strided", "reversed"]], ids=str)
@pytest.mark.parametrize(("element", "dtype"), [("i8", np.int8), ("f32", np.float32)])
def test_the_masked_ops_of_the_ir(each_cpu, element, dtype, layouts):
    strides = "" if layouts == ["plain"] else ", strided<[?], offset: ?>"
    text = f"""!A = memref<?x{element}{strides}>  !V = vector<8x{element}>
        !M = vector<8xi1>  !I = vector<8xindex>"""
    for name, op in VECTOR_OPS.items():
        text += f"""
        func.func @{name}(%a: !A, %v: !V, %pad: {element}) -> !V {{
          %0 = arith.constant 0 : index
          %n = memref.dim %a, %0 : !A
          %on = vector.create_mask %n : !M
          %at = vector.step : !I
          {op}
          return {"%r" if op.startswith("%r") else "%v"} : !V
        }}"""
    compiled, nines = vecir.compile(text), np.full(8, 9, dtype)
    for (name, op), n, layout, at_end in product(
        VECTOR_OPS.items(), range(9), layouts, (True, False)
    ):
        array = arranged(np.arange(n, dtype=dtype), layout, at_end)
        lanes = compiled[name](array, nines, 9)
        if op.startswith("%r"):
            assert lanes.tolist() == [*range(n), *[9] * (8 - n)], name
        else:
            assert array.tolist() == [9] * n, name
