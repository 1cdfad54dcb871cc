"""Code that was written for Numba. Where a signature changes the answer, Numba is the oracle."""

import pickle
import warnings

import numpy as np
import pytest
from kernel_tools import define
from plain_python import spelled

import vecir

numba = pytest.importorskip("numba")

BIG = np.array([2**40 + 5, -3, 2**31])
TOTAL = "def f(a):\n    return a.sum()"


@pytest.mark.parametrize(
    ("signature", "options", "source", "args"),
    [
        ("i4(i8[:])", {}, TOTAL, (BIG,)),
        (numba.float32(numba.int64[::1]), {}, TOTAL, (BIG,)),
        (["u1(u1, u1)", "f8(f8, f8)"], {}, "def f(x, y):\n    return x * y", (3, 2.5)),
        ("i8(i4, i4)", {}, "def f(x, y):\n    return x * y", (2**32 + 2**20, 2**20)),
        ("Tuple((i1, f4))(i8)", {}, "def f(x):\n    return x, x", (300,)),
        (
            None,
            {"locals": {"s": numba.uint8}},
            "def f(x):\n    s = x * 2\n    return s * 9",
            (200,),
        ),
    ],
)
def test_declared_types_cast_as_in_numba(signature, options, source, args):
    function = define(source)
    ours, theirs = (each.njit(signature, **options)(function) for each in (vecir, numba))
    assert ours(*args) == theirs(*args) == pickle.loads(pickle.dumps(ours))(*args)


@pytest.mark.parametrize("counter", ["uint8", "int8", "uint16", "int32"])
@pytest.mark.parametrize("bounds", ["stop", "start, stop"])
def test_a_narrow_counter_loads_consecutively_until_it_wraps(counter, bounds):
    function = define(f"""
def f(a, start, stop):
    total = 0
    for i in range({bounds}):
        total += a[i]
    return total""")
    ours = vecir.jit(locals={"i": counter})(function)
    theirs = numba.njit(locals={"i": getattr(numba, counter)})(function)
    a = np.arange(2**16) ** 2
    for start, stop in [(0, 128), (0, 129), (5, 256), (5, 257), (-3, 99), (-200, 9), (9, 0)]:
        assert ours(a, start, stop) == theirs(a, start, stop)
    assert "a: load of consecutive elements" in ours.inspect(a, 0, 9).report


def test_an_array_must_fit_a_signature():
    with pytest.raises(TypeError, match=r"takes only int32\(int64\[:\]\)"):
        vecir.jit("i4(i8[:])")(define(TOTAL))(np.ones(2))


def test_numbas_options_change_nothing():
    options = {"nopython": True, "nogil": True, "parallel": True, "inline": "always"}
    assert vecir.jit(**options, error_model="numpy", fastmath={"nnan"})(define(TOTAL))(BIG) == sum(
        BIG
    )


def test_only_njit_warns_where_numba_would_widen():
    function, x = define("def f(x):\n    return x[0] * x[1]"), np.array([200, 2], np.uint8)
    with pytest.warns(UserWarning, match="Numba would compute in 64 bits"):
        assert vecir.njit(function)(x) == 144
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert vecir.jit(function)(x) == 144


def test_leftover_names_and_callees():
    source = """
        def f(a):
            out = np.zeros(len(a), numba.float32)
            pairs = List.empty_list(types.UniTuple(types.int8, 2))
            for i in numba.prange(len(a)):
                out[i] = numba.int32(half(a[i])) + plus(a[i], 1) + same(i)
            pairs.append((len(a), 300))
            return out, pairs, List([1.5])
    """
    names = {
        "half": numba.njit(define("def g(x):\n    return x / 2")),
        "plus": numba.vectorize(["f8(f8, f8)"])(define("def g(x, y):\n    return x + y")),
        "same": numba.extending.register_jitable(define("def g(x):\n    return x")),
    }
    function = define(source, numba=numba, types=numba.types, List=numba.typed.List, **names)
    expected = np.array([7, 17], np.float32), [(np.int8(2), np.int8(44))], [1.5]
    assert spelled(vecir.njit(function)(np.array([4, 10]))) == spelled(expected)


def test_a_typed_list_is_changed_in_place():
    given = numba.typed.List([1, 2])
    assert vecir.njit(define("def f(x):\n    x.append(x[0] + 6)\n    return x"))(given) is given
    assert list(given) == [1, 2, 7]


def test_the_extension_api_is_refused_by_name():
    overloaded = define("def g(x):\n    raise NotImplementedError")
    numba.extending.overload(overloaded)(lambda x: lambda x: x)
    stencil = numba.stencil(define("def g(a):\n    return a[0]"))
    for callee, words in ((overloaded, "extension API"), (stencil, "stencils")):
        with pytest.raises(vecir.CompileError, match=f"Numba's {words} .* not supported; write"):
            vecir.njit(define("def f(a):\n    return g(a)", g=callee))(BIG)
