"""Transfers against a loop over their lanes, in every layout, with and without `vector.mask`."""

from dataclasses import dataclass

import numpy as np
import pytest
from gather_cases import shaped
from kernel_tools import runnable_cpus
from random_ir.model import listed
from random_ir.reductions import affine_map

import vecir
from vecir import _options

PADDING, PASSED = -42, -7


@dataclass
class Transfer:
    rank: int
    axes: list
    shape: tuple
    in_bounds: list
    writes: bool
    masking: str
    base: str

    @property
    def footprint(self):
        spanned = sorted(axis for axis in self.axes if axis is not None)
        return tuple(self.shape[self.axes.index(axis)] for axis in spanned) or (1,)

    def function(self, name):
        vector, mask = shaped("vector", self.shape, "i32"), shaped("vector", self.footprint, "i1")
        indices = [f"%i{d}" for d in range(self.rank)]
        parameters = [f"%base: {self.base}", f"%m: {mask}", f"%v: {vector}"]
        parameters += [f"{index}: index" for index in indices]
        place = f"%base[{listed(indices)}]"
        rest = ", %m" if self.masking == "operand" else ""
        rest += f" {{permutation_map = {affine_map(self.rank, self.axes)},"
        rest += f" in_bounds = [{listed(self.in_bounds).lower()}]}}"
        if self.writes:
            op = f"vector.transfer_write %v, {place}{rest} : {vector}, {self.base}"
            result = self.base if self.base.startswith("tensor") else ""
        else:
            op, result = f"vector.transfer_read {place}, %pad{rest} : {self.base}, {vector}", vector
        if self.masking in ["region", "passthru"]:
            passed = ", %v" if self.masking == "passthru" else ""
            op = f"vector.mask %m{passed} {{ {op} }} : {mask} -> ({result})"
        return f"""func.func @{name}({", ".join(parameters)}) -> ({result}) {{
          %pad = arith.constant {PADDING} : i32
          {f"%r = {op}  return %r : {result}" if result else f"{op}  return"}
        }}"""

    def reference(self, base, mask, vector, start):
        """The vector that is read, or the base after the write."""
        result = base.copy() if self.writes else np.full(self.shape, PADDING)
        for lane in np.ndindex(self.shape):
            steps = {axis: at for axis, at in zip(self.axes, lane, strict=True) if axis is not None}
            place = tuple(first + steps.get(axis, 0) for axis, first in enumerate(start))
            if self.masking and not mask[tuple(steps[axis] for axis in sorted(steps)) or 0]:
                if self.masking == "passthru":
                    result[lane] = vector[lane]
            elif any(
                place[axis] >= base.shape[axis] and not self.in_bounds[self.axes.index(axis)]
                for axis in steps
            ):
                pass
            elif not all(0 <= at < size for at, size in zip(place, base.shape, strict=True)):
                raise IndexError
            elif self.writes:
                result[place] = vector[lane]
            else:
                result[lane] = base[place]
        return result


def random_transfer(rng, kind):
    rank, writes = int(rng.integers(0, 4)), bool(rng.integers(2))
    axes = rng.permutation(rank)[: rng.integers(0, rank + 1) + (rng.random() < 0.8)].tolist()
    while not writes and rng.random() < 0.3:
        axes.insert(rng.integers(len(axes) + 1), None)
    maskings = ["", "operand", "region"] + ["passthru"] * (not writes)
    base = shaped("tensor" if kind == "tensor" else "memref", "?" * rank, "i32")
    if kind == "strided":
        base = f"{base[:-1]}, strided<[{listed('?' * rank)}], offset: ?>>"
    shape = tuple(rng.integers(1, 5, len(axes)).tolist())
    in_bounds = (rng.random(len(axes)) < 0.3).tolist()
    return Transfer(rank, axes, shape, in_bounds, writes, str(rng.choice(maskings)), base)


def compare(function, transfer, rng, strided):
    """Whether the access was a good one."""
    sizes = rng.integers(1, 6, transfer.rank)
    parent = rng.integers(0, 100, 2 * sizes if strided else sizes, np.int32)
    base = parent[(*[slice(None, None, -2)] * transfer.rank, ...)].T if strided else parent
    mask = rng.random(transfer.footprint) < rng.choice([0, 0.5, 0.5, 1])
    vector = np.asarray(rng.integers(-99, PASSED, transfer.shape, np.int32))
    start = [
        int(rng.integers(size) if rng.random() < 0.8 else rng.integers(-2, 8))
        for size in base.shape
    ]
    try:
        expected = transfer.reference(base, mask, vector, start)
    except IndexError:
        with pytest.raises(IndexError):
            function(base, mask, vector, *start)
        return False
    result = function(base, mask, vector, *start)
    np.testing.assert_array_equal(base if result is None else result, expected, str(transfer))
    return True


@pytest.mark.parametrize("kind", ["memref", "strided", "tensor"])
def test_random_transfers(kind, each_cpu):
    rng = np.random.default_rng(len(kind))
    transfers = [random_transfer(rng, kind) for _ in range(30)]
    compiled = vecir.compile("\n".join(t.function(f"f{n}") for n, t in enumerate(transfers)))
    outcomes = [
        compare(compiled[f"f{n}"], transfer, rng, kind == "strided")
        for n, transfer in enumerate(transfers)
        for _ in range(12)
    ]
    assert 20 < outcomes.count(False) < outcomes.count(True)


def test_a_base_of_vectors():
    compiled = vecir.compile("""
    func.func @move(%m: memref<?x?xvector<2xf32>>, %i: index, %j: index) -> vector<3x2x2xf32> {
      %pad = arith.constant dense<[-1.0, -2.0]> : vector<2xf32>
      %c0 = arith.constant 0 : index
      %v = vector.transfer_read %m[%i, %j], %pad {permutation_map = affine_map<(a, b) -> (b, a)>}
        : memref<?x?xvector<2xf32>>, vector<3x2x2xf32>
      vector.transfer_write %v, %m[%c0, %c0] : vector<3x2x2xf32>, memref<?x?xvector<2xf32>>
      return %v : vector<3x2x2xf32>
    }""")
    base = np.arange(16, dtype=np.float32).reshape(2, 4, 2)
    read = np.tile(np.float32([-1, -2]), (3, 2, 1))
    read[:2, 0] = base[1, 2:]
    written = base.copy()
    written[:, :2] = read[:2]
    np.testing.assert_array_equal(compiled.move(base, 1, 2), read)
    np.testing.assert_array_equal(base, written)
    with pytest.raises(IndexError, match="index -1 is out of bounds for axis 0"):
        compiled.move(base, -1, 0)


def test_a_type_cast_shares_its_buffer():
    compiled = vecir.compile("""
    func.func @double_row(%m: memref<2x3xi16>, %i: index) {
      %rows = vector.type_cast %m : memref<2x3xi16> to memref<2xvector<3xi16>>
      %row = memref.load %rows[%i] : memref<2xvector<3xi16>>
      %sum = arith.addi %row, %row : vector<3xi16>
      memref.store %sum, %rows[%i] : memref<2xvector<3xi16>>
      return
    }""")
    base = np.int16([[1, 2, 3], [4, 5, 6]])
    compiled.double_row(base, 1)
    assert base.tolist() == [[1, 2, 3], [8, 10, 12]]
    with pytest.raises(IndexError):
        compiled.double_row(base, 2)
    base.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        compiled.double_row(base, 0)


def test_a_transfer_that_changes_the_element_type_is_not_compiled():
    text = """func.func @f(%m: memref<?xi32>, %i: index, %pad: i32) -> vector<8xi8> {
      %v = vector.transfer_read %m[%i], %pad : memref<?xi32>, vector<8xi8>
      return %v : vector<8xi8>
    }"""
    with pytest.raises(vecir.CompileError, match="cannot take elements of type i32"):
        vecir.compile(text)


@pytest.mark.parametrize("cpu", runnable_cpus())
@pytest.mark.parametrize(("element", "dtype"), [("f32", "f4"), ("i32", "i4"), ("f64", "f8")])
@pytest.mark.parametrize(("rows", "columns"), [(3, 2), (4, 3), (2, 5)])
def test_rows_that_a_mask_always_leaves_off_are_not_read(
    rows, columns, element, dtype, cpu, monkeypatch
):
    """With AVX2, LLVM 22 by itself loads all the lanes of some such rows."""
    monkeypatch.setattr(_options, "running_cpu", cpu)
    base, lanes = f"memref<{rows}x?x{element}>", f"vector<{columns}x{rows}x{element}>"
    text = f"""func.func @f(%m: {base}, %n: index, %pad: {element}) -> {lanes} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %mask = vector.create_mask %c1, %n : vector<{rows}x{columns}xi1>
      %v = vector.transfer_read %m[%c0, %c1], %pad, %mask
        {{permutation_map = affine_map<(i, j) -> (j, i)>, in_bounds = [false, true]}}
        : {base}, {lanes}
      return %v : {lanes}
    }}"""
    read = vecir.compile(text, boundscheck=False).f
    matrix = np.arange(rows * 9, dtype=dtype).reshape(rows, 9)
    for count in range(columns + 1):
        expected = np.full((columns, rows), PADDING)
        expected[:count, 0] = matrix[0, 1 : 1 + count]
        assert np.array_equal(read(matrix, count, PADDING), expected)
