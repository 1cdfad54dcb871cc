"""Ufuncs with pickle, pandas, xarray, Dask and Numba."""

import copy
import pickle

import numpy as np
import pytest
from kernel_tools import define, kernel
from processes import run_python

import vecir

X = np.arange(24.0).reshape(4, 6)
WEIGH = "def weigh(x, at):\n    return x * TABLE[int(at)]"
TOTAL = "def total(row, out):\n    out[0] = row.sum()"
TABLE = np.arange(30.0) ** 2


@pytest.fixture(scope="module", params=[["f8(f8, f8)"], []], ids=["signatures", "dynamic"])
def weigh(request):
    return vecir.vectorize(request.param, identity=1)(define(WEIGH, TABLE=TABLE))


@pytest.fixture(scope="module")
def total():
    return vecir.guvectorize(["(f8[:], f8[:])"], "(n)->()")(define(TOTAL))


def test_they_pickle_by_value(weigh, total):
    caller = kernel("def f(x):\n    return total(weigh(x, 2))", weigh=weigh, total=total)
    loaded, loaded_total, caller = pickle.loads(pickle.dumps((weigh, total, caller)))
    assert type(loaded) is type(weigh) and loaded is not weigh and loaded.identity == 1
    assert np.array_equal(loaded(X, X), X**3) and np.array_equal(loaded_total(X), X.sum(1))
    assert np.array_equal(caller(X), 4 * X.sum(1))
    assert pickle.loads(pickle.dumps(np.add)) is copy.deepcopy(np.add) is np.add


@pytest.mark.parametrize("signatures", [["i8(i8)"], []])
def test_one_that_calls_itself_pickles_and_its_copies_share_their_code(signatures, monkeypatch):
    plain = define("def f(n):\n    return n if n < 2 else f(n - 1) + f(n - 2)")
    plain.__globals__["f"] = vecir.vectorize(signatures)(plain)
    stored = pickle.dumps(plain.__globals__["f"])
    assert pickle.loads(stored)(np.arange(7)).tolist() == [0, 1, 1, 2, 3, 5, 8]
    monkeypatch.delattr(vecir._core, "compile")
    assert pickle.loads(stored)(np.arange(9))[-1] == 21


def test_the_disk_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VECIR_CACHE_DIR", str(tmp_path))
    plain = define(WEIGH, TABLE=TABLE)
    for _ in range(2):
        assert np.array_equal(vecir.vectorize(cache=True)(plain)(X, X), X**3)
        assert len(list(tmp_path.iterdir())) == 1


def test_pandas(weigh):
    pd = pytest.importorskip("pandas")
    a, b = pd.Series([1.0, 2.0, 3.0], list("abc")), pd.Series([3.0, 2.0, 1.0], list("cba"))
    pd.testing.assert_series_equal(weigh(a, b), a**3)
    frame = pd.DataFrame(X, columns=list("uvwxyz"))
    pd.testing.assert_frame_equal(weigh(frame, 3), frame * 9)
    assert weigh.reduce(a) == 36
    with pytest.raises(IndexError):
        weigh(a, 30)


def test_xarray(weigh, total):
    xr = pytest.importorskip("xarray")
    grid, at = xr.DataArray(X, dims=("y", "x")), xr.DataArray(np.arange(4.0), dims="y")
    xr.testing.assert_identical(weigh(grid, at), grid * at**2)
    xr.testing.assert_identical(weigh(xr.Dataset({"g": grid}), 2).g, (grid * 4).rename("g"))
    summed = xr.apply_ufunc(total, grid, input_core_dims=[["y"]])
    xr.testing.assert_identical(summed, grid.sum("y"))


def test_dask(weigh, total):
    da = pytest.importorskip("dask.array")
    blocks = da.from_array(X, (2, 6))
    lazy = total(weigh(blocks, X[0]))
    assert isinstance(lazy, da.Array) and lazy.name == total(weigh(blocks, X[0])).name
    for graph in (lazy, pickle.loads(pickle.dumps(lazy))):
        assert np.array_equal(graph.compute(), (X * X[0] ** 2).sum(1))
    with pytest.raises(IndexError):
        weigh(blocks, blocks * 2).compute()


def test_overrides_are_asked_in_numpys_order(weigh):
    asked = []

    class Base:
        def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
            asked.append((type(self), method, len(inputs), sorted(keywords)))
            return NotImplemented

    class Derived(Base):
        pass

    class Unwilling:
        __array_ufunc__ = None

    for ufunc in (np.add, weigh):
        for args in [(Base(), 1, Derived()), (Base(), Unwilling())]:
            with pytest.raises(TypeError):
                ufunc(*args)
    assert asked[:2] == asked[2:] and asked[0][0] is Derived


def test_numbas_types_and_ufuncs():
    numba = pytest.importorskip("numba")
    f8, plain = numba.float64, define(WEIGH, TABLE=TABLE)
    weigh = vecir.vectorize([f8(f8, f8)], nopython=True, fastmath=True)(plain)
    total = vecir.guvectorize([(f8[:], f8[:])], "(n)->()", nopython=True)(define(TOTAL))
    assert np.array_equal(total(weigh(X, 2)), 4 * X.sum(1))

    cut = numba.vectorize(["i1(f8)"])(define("def f(x):\n    return x / 2"))
    theirs = {"weigh": numba.vectorize(plain), "total": numba.guvectorize("(n)->()")(define(TOTAL))}
    f, out = (
        kernel("def f(x, out):\n    total(weigh(cut(x), 2), out)", cut=cut, **theirs),
        np.ones(4),
    )
    f(X, out)
    assert np.array_equal(out, 4 * (X // 2).sum(1))


ONLY_NUMBAS_UFUNCS = """
import numba, numpy as np, vecir

@numba.guvectorize("(n)->()")
def total(row, out):
    out[0] = row.sum()

@numba.vectorize
def plus(x, y):
    return x + y

plus_at = plus.at

@vecir.jit
def f(x, given, out):
    total(x, out[:2])
    given(x.T, out[2:])
    plus_at(out, np.zeros(2, np.intp), 10.0)
    return out

print(f(np.arange(4.0).reshape(2, 2), total, np.zeros(4)).tolist())
"""


def test_numbas_ufuncs_in_a_process_that_has_made_none_of_ours(tmp_path):
    pytest.importorskip("numba")
    script = tmp_path / "script.py"
    script.write_text(ONLY_NUMBAS_UFUNCS)
    assert run_python(script) == "[21.0, 5.0, 2.0, 4.0]\n"
