"""How Python values reach a compiled function, and how its results come back."""

import array as pyarray
import gc
import sys

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal

import vecir

LAYOUTS = {
    "plain": "memref<?x?xf32>",
    "any": "memref<?x?xf32, strided<[?, ?], offset: ?>>",
    "rows": "memref<?x?xf32, strided<[?, 1], offset: ?>>",
    "columns": "memref<?x?xf32, strided<[1, ?]>>",
    "fixed": "memref<3x4xf32, strided<[-10, 2], offset: 30>>",
}
SCALARS = ["i1", "i4", "i8", "i16", "i32", "i64", "ui8", "si8", "index", "f16", "f32", "f64"]
TENSOR = "tensor<?x?xf32>"
WRITABLE = "{bufferization.writable = true}"


def echo(name, kind):
    return f"func.func @{name}(%x: {kind}) -> {kind} {{ return %x : {kind} }}"


def swap_in(name, kind):
    """Stores a number, then reads the same place of a second array."""
    return f"""func.func @{name}(%m: {kind}, %other: {kind}, %i: index, %j: index, %x: f32)
            -> f32 {{
        memref.store %x, %m[%i, %j] : {kind}
        %y = memref.load %other[%i, %j] : {kind}
        return %y : f32
    }}"""


def update(name, marker, other, read):
    return f"""func.func @{name}(%t: {TENSOR} {marker}, %other: {other}, %i: index, %x: f32)
            -> ({TENSOR}, f32) {{
        %r = tensor.insert %x into %t[%i, %i] : {TENSOR}
        %y = {read} %other[%i, %i] : {other}
        return %r, %y : {TENSOR}, f32
    }}"""


OTHERS = f"""
func.func @nothing() {{ return }}
func.func @pair(%a: i32, %b: f64) -> (f64, i32) {{ return %b, %a : f64, i32 }}
func.func @pointer(%p: !llvm.ptr) {{ return }}
func.func @quotient(%m: memref<1xi32>, %a: i32, %b: i32) -> i32 {{
    %0 = arith.constant 0 : index
    memref.store %a, %m[%0] : memref<1xi32>
    %q = arith.divsi %a, %b : i32
    return %q : i32
}}
func.func @fresh(%n: index, %x: f32) -> (memref<?xf32>, memref<?xf32>) {{
    %m = memref.alloc(%n) : memref<?xf32>
    linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
    return %m, %m : memref<?xf32>, memref<?xf32>
}}
func.func @tail(%m: memref<4xi32>) -> memref<3xi32, strided<[1], offset: 1>> {{
    %v = memref.subview %m[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
    return %v : memref<3xi32, strided<[1], offset: 1>>
}}
func.func @twice(%t: {TENSOR} {WRITABLE}) -> ({TENSOR}, {TENSOR}) {{
    return %t, %t : {TENSOR}, {TENSOR}
}}
func.func @corner(%t: {TENSOR} {WRITABLE}) -> tensor<2xf32> {{
    %s = tensor.extract_slice %t[0, 0] [1, 2] [1, 1] : {TENSOR} to tensor<2xf32>
    return %s : tensor<2xf32>
}}
func.func @table() -> tensor<2xi32> {{
    %t = arith.constant dense<[5, 6]> : tensor<2xi32>
    return %t : tensor<2xi32>
}}
func.func @both(%t: {TENSOR} {WRITABLE}, %u: {TENSOR} {WRITABLE}, %x: f32, %y: f32)
        -> ({TENSOR}, {TENSOR}) {{
    %0 = arith.constant 0 : index
    %r = tensor.insert %x into %t[%0, %0] : {TENSOR}
    %s = tensor.insert %y into %u[%0, %0] : {TENSOR}
    return %r, %s : {TENSOR}, {TENSOR}
}}
func.func @store_then_read(%m: memref<?x?xf32>, %t: {TENSOR}, %i: index, %x: f32) -> f32 {{
    memref.store %x, %m[%i, %i] : memref<?x?xf32>
    %y = tensor.extract %t[%i, %i] : {TENSOR}
    return %y : f32
}}
"""


@pytest.fixture(scope="module")
def exe():
    functions = [swap_in(name, kind) for name, kind in LAYOUTS.items()]
    functions += [echo(kind, kind) for kind in SCALARS]
    functions += [
        echo("lanes", "vector<2x3xi8>"),
        echo("floats", "vector<3xf32>"),
        echo("flags", "vector<3xi1>"),
        echo("buffer", "memref<?xi32>"),
        echo("point", "memref<f64>"),
        echo("packed", "memref<?xvector<2xi16>>"),
        echo("value", TENSOR),
        echo("point_value", "tensor<i1>"),
        update("on_copy", "", TENSOR, "tensor.extract"),
        update("in_place", WRITABLE, TENSOR, "tensor.extract"),
        update("beside_memref", WRITABLE, LAYOUTS["any"], "memref.load"),
    ]
    return vecir.compile("\n".join(functions) + OTHERS)


def grid():
    return np.arange(12, dtype=np.float32).reshape(3, 4)


def filled(view):
    view[...] = grid()
    return view


ARRAYS = {
    "C": grid,
    "Fortran": lambda: np.asfortranarray(grid()),
    "sliced": lambda: filled(np.zeros((7, 9), np.float32)[1::2, 1::2]),
    "reversed": lambda: filled(grid()[::-1, ::-1]),
    "byte-swapped": lambda: grid().astype(grid().dtype.newbyteorder()),
    "misaligned": lambda: filled(np.zeros((3, 4), [("a", "u1"), ("b", "f4")])["b"]),
}


def changed(index, value):
    array = grid()
    array[index] = value
    return array


# Memrefs.


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("make", ARRAYS.values(), ids=ARRAYS)
def test_a_memref_is_changed_in_place_in_any_layout(exe, layout, make):
    written, read = make(), make()
    read.flags.writeable = False
    assert exe[layout](written, read, 2, 1, -5.0) == 9.0
    assert_array_equal(written, changed((2, 1), -5.0))


def test_a_write_to_a_view_changes_only_its_part_of_the_parent(exe):
    for layout in ("plain", "any"):
        parent = grid()
        exe[layout](parent[:, ::2], grid(), 1, 1, -1.0)
        assert_array_equal(parent, changed((1, 2), -1.0))


def test_broadcast_arrays_are_read(exe):
    row = np.broadcast_to(np.float32([1, 2, 3, 4]), (3, 4))
    assert [exe[layout](grid(), row, 2, 3, 0.0) for layout in LAYOUTS] == [4.0] * len(LAYOUTS)


def test_one_array_may_be_two_memrefs_unless_it_needs_a_copy(exe):
    both = np.asfortranarray(grid())
    assert exe.any(both, both, 1, 2, -3.0) == -3.0
    with pytest.raises(ValueError, match="argument 0 of plain and argument 1 of plain overlap"):
        exe.plain(both, both, 0, 0, -3.0)
    assert both[0, 0] == 0


def test_buffers_and_lists_serve_as_arrays(exe):
    numbers = pyarray.array("i", [0])
    assert exe.quotient(numbers, 7, 2) == 3
    assert numbers[0] == 7
    assert exe.point(np.array(2.5)) == 2.5
    assert exe.plain(grid(), [list(row) for row in grid()], 1, 1, 0.0) == 5.0


def test_signless_memrefs_take_either_sign(exe):
    unsigned = np.uint32([1, 2**32 - 1])
    assert exe.buffer(unsigned) is unsigned


def test_vector_elements_are_trailing_axes(exe):
    pairs = np.int16([[1, 2], [3, 4], [5, 6]])
    assert exe.packed(pairs) is pairs
    with pytest.raises(ValueError, match="size 2 along axis 1, not 3"):
        exe.packed(pairs.T)


def read_only():
    array = grid()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("value", "error", "message"),
    [
        (grid().astype(np.float64), TypeError, "must have dtype float32, not float64"),
        (grid()[0], ValueError, "must have 2 dimensions, not 1"),
        (grid()[:2], ValueError, "must have size 3 along axis 0, not 2"),
        (read_only(), ValueError, "is written to, but it is read-only"),
        ([list(row) for row in grid()], ValueError, "is written to, but it is read-only"),
        (np.ma.array(grid()), TypeError, "is a masked array"),
        (None, TypeError, "is a NoneType, not an array"),
    ],
)
def test_a_bad_array_is_refused_by_name(exe, value, error, message):
    with pytest.raises(error, match=f"argument 0 of fixed {message}"):
        exe.fixed(value, grid(), 0, 0, 1.0)


def test_a_copy_is_written_back_when_the_call_raises(exe):
    swapped = np.zeros(1, np.dtype(np.int32).newbyteorder())
    with pytest.raises(ZeroDivisionError):
        exe.quotient(swapped, 7, 0)
    assert swapped[0] == 7


@pytest.mark.parametrize(("row", "shape"), [(3, (3, 4)), (-1, (3, 4)), (0, (0, 4))])
def test_indices_do_not_wrap(exe, row, shape):
    with pytest.raises(IndexError, match=f"index {row} is out of bounds for axis 0"):
        exe.any(np.zeros(shape, np.float32), grid(), row, 0, 1.0)


def test_a_returned_view_keeps_its_argument_alive(exe):
    whole = np.int32([1, 2, 3, 4])
    tail = exe.tail(whole)
    tail[0] = 9
    assert whole[1] == 9
    del whole
    gc.collect()
    assert tail.tolist() == [9, 3, 4]


def test_a_returned_allocation_outlives_the_call_and_its_other_views(exe):
    first, second = exe.fresh(1000, 1.5)
    assert np.shares_memory(first, second)
    del first
    exe.fresh(1000, 2.5)
    assert second.tolist() == [1.5] * 1000
    assert exe.fresh(0, 1.0)[0].shape == (0,)


# Tensors.


@pytest.mark.parametrize("make", ARRAYS.values(), ids=ARRAYS)
def test_a_tensor_is_changed_only_if_it_is_writable(exe, make):
    given = make()
    result, _ = exe.on_copy(given, grid(), 1, -1.0)
    assert_array_equal(result, changed((1, 1), -1.0))
    assert_array_equal(given, grid())
    assert exe.in_place(given, grid(), 1, -1.0)[0] is given
    assert_array_equal(given, result)


def test_only_a_writable_tensor_refuses_a_read_only_array(exe):
    assert exe.on_copy(read_only(), read_only(), 1, -1.0)[0].flags.writeable
    with pytest.raises(ValueError, match="argument 0 of in_place is written to"):
        exe.in_place(read_only(), grid(), 1, -1.0)
    with pytest.raises(TypeError, match="argument 1 of on_copy must have dtype float32"):
        exe.on_copy(grid(), np.zeros((2, 2)), 1, -1.0)


def test_a_result_is_a_new_array_or_the_writable_one(exe):
    given = grid()
    first, second = exe.twice(given)
    assert first is given
    for result, expected in [
        (second, given),
        (exe.value(given), given),
        (exe.corner(given), [0, 1]),
    ]:
        assert_array_equal(result, expected)
        assert not np.shares_memory(result, given)
    exe.table()[0] = 0
    assert exe.table().tolist() == [5, 6]
    assert exe.point_value(np.array(True)).shape == ()
    assert exe.value(np.zeros((0, 3), np.float32)).shape == (0, 3)


@pytest.mark.parametrize("make", ARRAYS.values(), ids=ARRAYS)
def test_tensors_that_share_an_array_keep_their_values(exe, make):
    shared = make()
    result, old = exe.in_place(shared, shared, 1, -1.0)
    assert (result is shared, shared[1, 1], old) == (True, -1.0, 5.0)
    shared = make()
    result, old = exe.beside_memref(shared, shared, 1, -1.0)
    assert (result[1, 1], old) == (-1.0, 5.0)
    shared = make()
    assert exe.store_then_read(shared, shared, 1, -1.0) == 5.0
    assert shared[1, 1] == -1.0
    assert [result[0, 0] for result in exe.both(shared, shared, 1.0, 2.0)] == [1.0, 2.0]


@pytest.mark.parametrize("strides", [(0, 4), (4, 4)])
def test_a_writable_tensor_that_overlaps_itself_keeps_its_elements_apart(exe, strides):
    given = as_strided(np.arange(8, dtype=np.float32), (3, 4), strides)
    expected = given.copy()
    expected[1, 1] = -1.0
    assert_array_equal(exe.in_place(given, grid(), 1, -1.0)[0], expected)


# Vectors and scalars.


def test_a_vector_is_an_array_or_a_list(exe):
    expected = np.int8([[1, -2, 3], [4, 5, -128]])
    for given in (expected, expected.tolist(), np.asfortranarray(expected), expected.view("u1")):
        assert_array_equal(exe.lanes(given), expected, strict=True)
    assert exe.lanes([[255] * 3] * 2).tolist() == [[-1] * 3] * 2
    assert_array_equal(exe.floats([1, 2.5, 3]), np.float32([1, 2.5, 3]), strict=True)
    assert_array_equal(exe.flags([True, False, True]), np.array([True, False, True]), strict=True)


@pytest.mark.parametrize(
    ("value", "error"),
    [
        ([1, 2, 3], ValueError),
        ([[1, 2], [3, 4]], ValueError),
        ([[1, 2, 3], [4]], ValueError),
        ([[1.5] * 3] * 2, TypeError),
        ([[256] * 3] * 2, OverflowError),
        (np.zeros((2, 3), np.int32), TypeError),
    ],
)
def test_a_bad_vector_is_refused_by_name(exe, value, error):
    with pytest.raises(error, match="argument 0 of lanes"):
        exe.lanes(value)


@pytest.mark.parametrize(
    ("kind", "given", "expected"),
    [
        ("i1", True, np.True_),
        ("i1", np.False_, np.False_),
        ("i4", 15, np.int8(-1)),
        ("i8", -128, np.int8(-128)),
        ("i8", 255, np.int8(-1)),
        ("ui8", 255, np.uint8(255)),
        ("i16", np.uint8(200), np.int16(200)),
        ("i32", 2**32 - 1, np.int32(-1)),
        ("i64", 2**64 - 1, np.int64(-1)),
        ("index", -(2**63), np.intp(-(2**63))),
        ("f16", 0.1, np.float16(0.1)),
        ("f32", np.float64(0.1), np.float32(0.1)),
        ("f64", 3, np.float64(3)),
    ],
)
def test_scalars(exe, kind, given, expected):
    result = exe[kind](given)
    assert (result, result.dtype) == (expected, expected.dtype)


@pytest.mark.parametrize(
    ("kind", "given", "error"),
    [
        ("i1", 2, OverflowError),
        ("i8", 256, OverflowError),
        ("i8", -129, OverflowError),
        ("si8", 128, OverflowError),
        ("ui8", -1, OverflowError),
        ("i64", 2**64, OverflowError),
        ("index", 2**63, OverflowError),
        ("i32", 1.0, TypeError),
        ("f32", "1", TypeError),
        ("f32", None, TypeError),
    ],
)
def test_a_bad_scalar_is_refused_by_name(exe, kind, given, error):
    with pytest.raises(error, match=f"argument 0 of {kind}"):
        exe[kind](given)


# Calls.


def test_no_result_is_none_and_several_are_a_tuple(exe):
    assert exe.nothing() is None
    assert exe.pair(1, 2.5) == (2.5, 1)


def test_a_bad_call_is_refused(exe):
    with pytest.raises(TypeError, match="pair takes 2 arguments, not 1"):
        exe.pair(1)
    with pytest.raises(TypeError, match="no keyword arguments"):
        exe.pair(1, b=2.0)
    with pytest.raises(TypeError, match="NumPy has no dtype"):
        exe.pointer(0)


def test_only_public_functions_are_offered():
    exe = vecir.compile("func.func @f() { return } func.func private @g() { return }")
    assert [name for name in dir(exe) if not name.startswith("_")] == ["f", "inspect"]
    with pytest.raises(AttributeError, match="no public function 'g'; it has f"):
        exe.g()
    with pytest.raises(KeyError):
        exe["g"]


def test_a_function_outlives_its_executable():
    f = vecir.compile(echo("f", "i32")).f
    gc.collect()
    assert f(5) == 5


def test_calls_leave_no_references_behind(exe):
    given = np.asfortranarray(grid())
    before = sys.getrefcount(given)
    exe.plain(given, grid(), 0, 0, 1.0)
    exe.both(given, given, 1.0, 2.0)
    exe.corner(given)
    with pytest.raises(IndexError):
        exe.in_place(given, given, 9, 1.0)
    assert sys.getrefcount(given) == before
