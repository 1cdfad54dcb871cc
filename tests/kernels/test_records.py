"""Structured arrays, against the plain Python function."""

import numpy as np
import pytest
from kernel_tools import define, kernel

import vecir
from vecir.testing import assert_matches

FIELDS = [("x", "f8"), ("v", "f8"), ("pos", "f8", 3)]
OTHERS = [("alive", "?"), ("z", "c8"), ("when", "M8[s]"), ("name", "S3"), ("m", "i2", (2, 2))]
SMALL = [("k", "i4"), ("x", "f8"), ("v", "f8")]
DTYPES = {
    "floats": np.dtype([*FIELDS, ("k", "f8")]),
    "packed": np.dtype([("k", "i4"), *FIELDS]),
    "bytes": np.dtype([("k", "u1"), *FIELDS, *OTHERS]),
    "aligned": np.dtype([("k", "i2"), *FIELDS, ("inner", OTHERS)], align=True),
}


def records(dtype, count=41):
    random, array = np.random.default_rng(7), np.zeros(count, dtype)
    for name in array.dtype.names[:4]:
        array[name] = random.integers(0, 9, array[name].shape)
    return array


@pytest.mark.parametrize("layout", DTYPES)
def test_fields_of_elements_and_of_arrays(layout):
    push = kernel("def push(p, dt):\n    p['x'] += p['v'] * dt\n    return p['pos']")
    compiled = kernel(
        """
        def f(a):
            best = a[0]
            for p in a:
                push(p, 0.5)[1] = p['k']
                if p['x'] > best['x']:
                    best = p
            best['v'] = -1
            a['pos'][:, 0] += a['x']
            a[2], a[3] = a[5], a[7]
            chosen = np.zeros(4, a.dtype)
            chosen[1:] = a[a['k'] > 2][:3]
            return best, chosen, a['x'], a['pos'].sum(0), a[::2][[3, 1]]
        """,
        push=push,
    )
    assert_matches(compiled, records(DTYPES[layout]))


@pytest.mark.parametrize("layout", ["f8", "i4"])
def test_fields_are_loaded_together(layout):
    compiled = kernel(
        """
        def f(a, dt):
            for i in lanes(len(a), width=8):
                a[i].x += a[i].v * dt
        """
    )
    array = records([("k", layout), *SMALL[1:]])
    assert_matches(
        compiled, array, 0.5, reference=lambda a, dt: compiled.py_func(a.view(np.recarray), dt)
    )
    assert "shufflevector" in compiled.inspect(array, 0.5).llvm


def test_every_sort_of_field():
    compiled = kernel(
        """
        def f(a):
            inner = a['inner']
            for i in range(len(a)):
                inner[i]['alive'] = a[i]['k'] > 3
                inner[i]['z'] = a[i]['x'] * 1j
                inner[i]['when'] += np.timedelta64(i, 'm')
                inner[i]['m'][i % 2, 1] = -i
            return inner['m'][:, 1], inner['z'].imag, inner[inner['alive']], inner['when'].max()
        """
    )
    array = records(DTYPES["aligned"])
    array["inner"]["name"] = b"abc"
    assert_matches(compiled, array)


def test_a_record_is_a_view_and_takes_tuples():
    source = """
        def f(p, a):
            p.x += 1
            a[1] = (7, 2.5, p.v)
            k, x, v = a[1]
            a.v[2] = x + p[0]
            return p
        """
    ours, theirs = (records(SMALL, 3).view(np.recarray) for _ in range(2))
    kernel(source)(ours[0], ours)["k"] = 5
    define(source)(theirs[0], theirs)["k"] = 5
    np.testing.assert_array_equal(ours, theirs)


def test_a_view_of_some_fields_leaves_the_others():
    ours, theirs = records(DTYPES["packed"]), records(DTYPES["packed"])
    compiled = kernel("def f(a): a[:-1] = a[1:]")
    compiled(ours[["k", "v"]])
    compiled.py_func(theirs[["k", "v"]])
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("a[0]['y']", "there is no field 'y'; there are k, x"),
        ("a['name']", "the dtype .S3 is not supported"),
        ("a[0] == a[1]", "compare their fields"),
        ("a[0] + 1", "NumPy has no add"),
    ],
)
def test_refusals(expression, message):
    with pytest.raises(vecir.CompileError, match=message):
        kernel(f"def f(a): return {expression}")(records(DTYPES["bytes"]))


@pytest.mark.parametrize("shape", [(0, 2), (3, 1)])
def test_a_field_without_neighbours_can_be_viewed_as_bytes(shape):
    array = np.ones(shape, SMALL)
    compiled = kernel("def f(a): return a['x'].view(np.uint8)")
    np.testing.assert_array_equal(compiled(array), compiled.py_func(array), strict=True)


def test_a_bad_index_raises():
    with pytest.raises(IndexError):
        kernel("def f(a, k): return a[0]['pos'][k]")(records(DTYPES["packed"]), 3)


@pytest.mark.parametrize(
    "lines",
    [
        "a[:2] = [(1, 2.0, 3.0), (4, 5.0, 6.0)]|a[2:3] = [(7, 8, 9)]",
        "a[[3, 1]] = 1, 2.5, 3|a[a['k'] > 6] = 0, 0, a[0]['v']|a[0] = 7|a[-3:] = 0",
        "return np.ones(2, a.dtype), np.array([(1, 2, 3)], a.dtype), np.pad(a, 1)",
        "old = a[0].copy()|a[0] = a[1]|a[1] = old|return isinstance(old, np.void)",
    ],
)
def test_records_from_tuples_and_numbers(lines):
    source = "def f(a):\n" + "".join(f"    {line}\n" for line in lines.split("|"))
    assert_matches(kernel(source), records(SMALL))


def test_a_global_record_is_a_view():
    array = records(SMALL)
    compiled = kernel("def f():\n    R['x'] = R['k'] + 0.5", R=array[1])
    for array["k"][1] in (3, 4):
        compiled()
        assert array["x"][1] == array["k"][1] + 0.5


def test_a_signature_may_declare_a_record():
    array, function = records(SMALL), define("def f(r):\n    r['x'] = 0.5\n    return r['k']")
    compiled = vecir.njit((array.dtype,))(function)
    assert compiled(array[1]) == array["k"][1] and array["x"][1] == 0.5
    with pytest.raises(TypeError, match="takes only"):
        compiled(records(FIELDS)[0])
