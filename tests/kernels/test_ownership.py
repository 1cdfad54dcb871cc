"""Whose memory an argument or a result is, and what its class means."""

import itertools
import warnings

import numpy as np
import pytest
from kernel_tools import arranged, kernel
from resources import heap_bytes

import vecir

first = kernel("def f(x):\n    return x[0]")
set_first = kernel("def f(x):\n    x[0] = 7")


def subclass(*methods, base=np.ndarray):
    return type("Quantity", (base,), {name: getattr(np.ndarray, name) for name in methods})


@pytest.mark.parametrize(
    "kind",
    [
        np.matrix,
        *map(subclass, ["__add__", "__rmul__", "__getitem__", "__array_ufunc__", "__lt__", "sum"]),
        subclass(base=subclass("__iadd__")),
        subclass("__getitem__", base=np.memmap),
    ],
)
def test_a_subclass_with_its_own_meaning_warns(kind):
    array = np.array([[3.0, 4.0]]).view(kind)
    with pytest.warns(UserWarning, match=f"argument 'x' is a {kind.__name__}") as caught:
        assert first(array).tolist() == [3, 4]
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("type", ["memref<2xf64>", "vector<2xf64>"])
def test_a_compiled_module_warns_of_such_a_subclass_too(type):
    compiled = vecir.compile(f"func.func @f(%x: {type}) {{ return }}")
    with pytest.warns(UserWarning, match="argument 0 of f is a Quantity"):
        compiled.f(np.ones(2).view(subclass("__add__")))


def test_other_subclasses_are_used_in_place_without_a_word(tmp_path):
    mapped = np.memmap(tmp_path / "data", float, "w+", shape=2)
    for array in (mapped, np.zeros(2).view(subclass("__repr__")), np.zeros(2).view(np.recarray)):
        set_first(array)
        assert array.tolist() == [7, 0]


class Copier:
    def __dlpack__(self, *, copy=None, **options):
        if copy is False:
            raise BufferError("the data must be copied")
        return np.array([3.0]).__dlpack__(**options)


class OldCopier:
    def __dlpack__(self, stream=None):
        return np.array([3.0]).__dlpack__()


@pytest.mark.parametrize("producer", [Copier(), OldCopier()])
def test_a_dlpack_producer_that_may_copy_is_only_read(producer):
    assert first(producer) == 3
    with pytest.raises(ValueError, match="'x' is written to"):
        set_first(producer)


@pytest.mark.parametrize("dtype", ["<f8", ">f8"])
def test_writing_to_broadcast_arrays_warns_as_numpy_does(dtype):
    def warnings_of(function):
        array, _ = np.broadcast_arrays(np.zeros(1, dtype), np.zeros(3))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            function(array)
        return [(warning.category, str(warning.message)) for warning in caught]

    assert warnings_of(set_first) == warnings_of(set_first.py_func) != []
    assert warnings_of(first) == []


def test_a_new_array_can_be_resized():
    make = kernel("def f(n):\n    a = np.zeros((n, 2))\n    a[...] = 5\n    return a")
    for rows, size in [(3, 10**5), (3, 4), (3, 0), (0, 3)]:
        got, expected = make(rows), make.py_func(rows)
        got.resize(size)
        expected.resize(size)
        assert np.array_equal(got, expected)


@pytest.mark.parametrize("results", ["a,", "a[1:],", "a[::-1], a[1]", "a, a[:1]", "a, a"])
def test_new_arrays_have_the_owners_that_numpy_gives_them(results):
    def facts(arrays):
        for array in reversed(arrays):
            array.flags.writeable = False
        for array in arrays:
            array.flags.writeable = True
        pairs = itertools.combinations(arrays, 2)
        return (
            [(array.tolist(), array.flags.owndata, type(array.base)) for array in arrays],
            [(a is b, b.base is a, np.shares_memory(a, b)) for a, b in pairs],
        )

    make = kernel(f"def f():\n    a = np.zeros((3, 2))\n    a[1] = 5\n    return {results}")
    assert facts(make()) == facts(make.py_func())


def test_a_new_array_is_freed_also_after_a_resize():
    make, size = kernel("def f(n):\n    return np.zeros(n), np.zeros(n)[1:]"), 10**6
    make(1)
    before = heap_bytes()
    whole, part = make(size)
    whole.resize(2 * size, refcheck=False)
    del whole, part
    assert heap_bytes() - before < size


@pytest.mark.parametrize("part", ["1:", "::-2, 1:", "2", ":, 3", "1:2, ::-1", ":0"])
def test_a_slice_of_a_copied_argument_is_a_view_of_the_original(part):
    compiled, values = kernel(f"def f(x):\n    return x[{part}]"), np.arange(20.0).reshape(4, 5)
    swapped = arranged(values, "swapped")
    for array in (swapped, swapped.T[::-1], swapped[::-1, :4], arranged(values, "field")):
        got, expected = compiled(array), compiled.py_func(array)
        assert (got.dtype, got.tolist()) == (expected.dtype, expected.tolist())
        got += 100
        assert got.tolist() == expected.tolist()
    swapped.flags.writeable = False
    assert not compiled(swapped).flags.writeable


def test_a_reshape_of_a_copied_argument_is_a_view_only_where_numpys_is():
    compiled = vecir.compile("""
        func.func @flat(%x: memref<?x?xf64>) -> memref<?xf64> {
          %flat = memref.collapse_shape %x [[0, 1]] : memref<?x?xf64> into memref<?xf64>
          return %flat : memref<?xf64>
        }
    """)
    swapped = np.arange(12, dtype=">f8").reshape(3, 4)
    for array in (swapped, swapped.T, swapped[:, :3], swapped[::-1, :1]):
        got, expected = compiled.flat(array), array.reshape(-1)
        assert got.tolist() == expected.tolist()
        assert np.shares_memory(got, array) == np.shares_memory(expected, array)
