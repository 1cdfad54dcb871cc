"""The memref dialect against NumPy."""

import numpy as np
import pytest

import vecir

ANY1 = "memref<?xi32, strided<[?], offset: ?>>"
ANY2 = "memref<?x?xi32, strided<[?, ?], offset: ?>>"
ANY3 = "memref<?x?x?xi32, strided<[?, ?, ?], offset: ?>>"

TEXT = f"""
memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, -2, 3], [4, 5, -6]]>
memref.global @flags : memref<3xi1> = dense<[true, false, true]>
memref.global @nibbles : memref<2xi4> = dense<[-3, 7]> {{alignment = 128}}
memref.global @counter : memref<f64> = uninitialized

func.func @globals(%i: index) -> (memref<2x3xi32>, memref<3xi1>, i4) {{
  %table = memref.get_global @table : memref<2x3xi32>
  %flags = memref.get_global @flags : memref<3xi1>
  %nibbles = memref.get_global @nibbles : memref<2xi4>
  %nibble = memref.load %nibbles[%i] : memref<2xi4>
  return %table, %flags, %nibble : memref<2x3xi32>, memref<3xi1>, i4
}}
func.func @accumulate(%x: f64) -> f64 {{
  %counter = memref.get_global @counter : memref<f64>
  %old = memref.load %counter[] : memref<f64>
  %new = arith.addf %old, %x : f64
  memref.store %new, %counter[] : memref<f64>
  return %new : f64
}}
func.func @copy(%a: {ANY3}, %b: {ANY3}) {{
  memref.copy %a, %b : {ANY3} to {ANY3}
  return
}}
func.func @realloc(%a: memref<?xi32>, %n: index) -> memref<?xi32> {{
  %aligned = memref.assume_alignment %a, 4 : memref<?xi32>
  %b = memref.realloc %aligned(%n) : memref<?xi32> to memref<?xi32>
  return %b : memref<?xi32>
}}
func.func @expand(%a: {ANY2}, %m: index, %n: index, %out: {ANY3}) {{
  %c0 = arith.constant 0 : index
  %rows = memref.dim %a, %c0 : {ANY2}
  %b = memref.expand_shape %a [[0], [1, 2]] output_shape [%rows, %m, %n] : {ANY2} into {ANY3}
  memref.copy %b, %out : {ANY3} to {ANY3}
  return
}}
func.func @collapse(%a: {ANY3}, %out: {ANY2}) {{
  %b = memref.collapse_shape %a [[0], [1, 2]] : {ANY3} into {ANY2}
  memref.copy %b, %out : {ANY2} to {ANY2}
  return
}}
func.func @through_scalar(%a: memref<1x1xi32>) -> memref<1xi32> {{
  %b = memref.collapse_shape %a [] : memref<1x1xi32> into memref<i32>
  %c = memref.expand_shape %b [] output_shape [1] : memref<i32> into memref<1xi32>
  return %c : memref<1xi32>
}}
func.func @slice(%a: {ANY1}, %from: index, %n: index, %step: index, %out: {ANY1}) {{
  %b = memref.subview %a[%from] [%n] [%step] : {ANY1} to {ANY1}
  memref.copy %b, %out : {ANY1} to {ANY1}
  return
}}
func.func @promise(%a: {ANY2}) -> i32 {{
  %c1 = arith.constant 1 : index
  %b = memref.cast %a : {ANY2} to memref<?x3xi32, strided<[3, 1], offset: ?>>
  %x = memref.load %b[%c1, %c1] : memref<?x3xi32, strided<[3, 1], offset: ?>>
  return %x : i32
}}
func.func private @forget(%a: {ANY2}) -> memref<*xi32> {{
  %b = memref.cast %a : {ANY2} to memref<*xi32>
  return %b : memref<*xi32>
}}
func.func @unranked(%a: {ANY2}, %d: index, %out: {ANY2}) -> (index, index) {{
  %b = call @forget(%a) : ({ANY2}) -> memref<*xi32>
  %rank = memref.rank %b : memref<*xi32>
  %size = memref.dim %b, %d : memref<*xi32>
  %c = memref.cast %out : {ANY2} to memref<*xi32>
  memref.copy %b, %c : memref<*xi32> to memref<*xi32>
  return %rank, %size : index, index
}}
func.func @wrong_rank(%a: {ANY2}) {{
  %b = call @forget(%a) : ({ANY2}) -> memref<*xi32>
  %c = memref.cast %b : memref<*xi32> to {ANY1}
  return
}}
func.func @squares(%n: index, %i: index) -> vector<2xindex> {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloca(%n) : memref<?xvector<2xindex>>
  scf.for %k = %c0 to %n step %c1 {{
    %square = arith.muli %k, %k : index
    %pair = vector.from_elements %k, %square : vector<2xindex>
    memref.store %pair, %a[%k] : memref<?xvector<2xindex>>
  }}
  %x = memref.load %a[%i] : memref<?xvector<2xindex>>
  return %x : vector<2xindex>
}}
"""


@pytest.fixture(scope="module", params=["", "lower-memref"])
def exe(request):
    """Lowering by hand comes after the checks, which need the ops as they were written."""
    module = vecir.parse(TEXT)
    if not request.param:
        return vecir.compile(module)
    return vecir.compile(module.run_passes(f"insert-checks,{request.param}"), boundscheck=False)


def numbers(*shape):
    return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)


VIEWS = {
    "dense": lambda a: a.reshape(-1)[:24].reshape(2, 3, 4),
    "rows": lambda a: a[:2, :3, :4],
    "shifted": lambda a: a[1:3, 1:4, 1:5],
    "reversed": lambda a: a[2:0:-1, 2::-1, 7::-2],
    "transposed": lambda a: a.T[:2, :3, :4],
}


def test_globals(exe):
    table, flags, nibble = exe.globals(0)
    assert table.tolist() == [[1, -2, 3], [4, 5, -6]]
    assert flags.view(np.uint8).tolist() == [1, 0, 1]
    assert nibble == -3
    assert [exe.accumulate(1.5), exe.accumulate(2.0)] == [1.5, 3.5]
    with pytest.raises(IndexError):
        exe.globals(2)


@pytest.mark.parametrize("source", VIEWS)
@pytest.mark.parametrize("overlap", [False, True])
def test_copy_is_numpys_assignment(exe, source, overlap):
    for target in VIEWS.values():
        ours, theirs = numbers(2, 4, 4, 8), numbers(2, 4, 4, 8)
        exe.copy(VIEWS[source](ours[0]), target(ours[1 - overlap]))
        target(theirs[1 - overlap])[...] = VIEWS[source](theirs[0])
        np.testing.assert_array_equal(ours, theirs)


def test_copy_checks_its_arguments(exe):
    exe.copy(numbers(2, 0, 3), numbers(2, 0, 3))
    with pytest.raises(ValueError, match="cannot copy 3 elements into 2, along axis 1"):
        exe.copy(numbers(1, 3, 2), numbers(1, 2, 3))
    with pytest.raises(ValueError, match="read-only"):
        exe.copy(numbers(1, 1, 2), np.broadcast_to(np.int32(0), (1, 1, 2)))


def test_realloc_keeps_the_start(exe):
    assert exe.realloc(numbers(4), 2).tolist() == [0, 1]
    assert exe.realloc(numbers(4), 6).tolist() == [0, 1, 2, 3, 0, 0]
    with pytest.raises(ValueError, match="negative"):
        exe.realloc(numbers(4), -1)


def test_expand_shape(exe):
    a, out = numbers(12, 4)[::-2].T, numbers(4, 2, 3)
    exe.expand(a, 2, 3, out)
    np.testing.assert_array_equal(out, a.reshape(4, 2, 3))
    exe.expand(numbers(4, 0), 0, 3, numbers(4, 0, 3))
    assert exe.through_scalar(numbers(1, 1) + 7).tolist() == [7]


@pytest.mark.parametrize("size, m, n", [(6, 2, 4), (6, -2, -3), (6, 0, 6), (0, 2**32, 2**32)])
def test_expand_shape_checks_the_product(exe, size, m, n):
    with pytest.raises(ValueError, match="do not multiply"):
        exe.expand(numbers(1, size), m, n, numbers(1, 1, 1))


def test_collapse_shape(exe):
    whole = numbers(4, 3, 8)
    for a in whole[::2], whole[:, :, ::2], whole[:, ::-1, ::-1], whole[:, :, :1], whole[:, :1, :3]:
        out = numbers(len(a), a[0].size)
        exe.collapse(a, out)
        np.testing.assert_array_equal(out, a.reshape(out.shape))
    with pytest.raises(ValueError, match="cannot merge axis 1"):
        exe.collapse(whole[:, :, :3], numbers(4, 9))


def test_subview_stays_inside(exe):
    a = numbers(5)
    for start, count, step in np.ndindex(8, 5, 7):
        start, step, out = start - 1, step - 3, numbers(count)
        picks = [start + step * i for i in range(count)]
        if all(0 <= pick < 5 for pick in picks):
            exe.slice(a, start, count, step, out)
            assert out.tolist() == picks
        else:
            with pytest.raises(IndexError):
                exe.slice(a, start, count, step, out)


def test_cast_checks_what_it_promises(exe):
    assert exe.promise(numbers(3, 3)[1:]) == 7
    with pytest.raises(ValueError, match="size 4"):
        exe.promise(numbers(2, 4))
    with pytest.raises(ValueError, match="stride 4"):
        exe.promise(numbers(2, 4)[:, :3])


def test_unranked(exe):
    a, out = numbers(3, 2).T, numbers(2, 3)
    assert exe.unranked(a, 1, out) == (2, 3)
    np.testing.assert_array_equal(out, a)
    with pytest.raises(IndexError, match="dimension 2"):
        exe.unranked(a, 2, out)
    with pytest.raises(ValueError, match="rank 2"):
        exe.wrong_rank(a)


def test_buffer_of_vectors(exe):
    assert exe.squares(9, 7).tolist() == [7, 49]
    with pytest.raises(IndexError):
        exe.squares(9, 9)


@pytest.mark.parametrize(
    "definition, message",
    [("memref<4xi8>", "defined in no module"), ("memref<9999999999xi8> = dense<0>", "at most")],
)
def test_globals_that_cannot_be_compiled(definition, message):
    type = definition.split()[0]
    with pytest.raises(vecir.CompileError, match=message):
        vecir.compile(f"""
            memref.global @g : {definition}
            func.func @f() -> {type} {{
              %g = memref.get_global @g : {type}
              return %g : {type}
            }}""")


@pytest.mark.parametrize("size", [1, 30, 1000, 100_000])
def test_a_stack_buffer_starts_as_zeros(size):
    """Were the index undefined, LLVM could drop its check and keep the access."""
    exe = vecir.compile(f"""
        func.func @f(%m: memref<?xi32>, %i: index) -> i32 {{
          %stack = memref.alloca() : memref<{size}xindex>
          %unset = memref.load %stack[%i] : memref<{size}xindex>
          %seven = arith.constant 7 : index
          memref.store %seven, %stack[%i] : memref<{size}xindex>
          %x = memref.load %m[%unset] : memref<?xi32>
          return %x : i32
        }}""")
    assert [exe.f(numbers(9) + 5, size - 1) for _ in range(2)] == [5, 5]
    with pytest.raises(IndexError):
        exe.f(numbers(0), 0)
