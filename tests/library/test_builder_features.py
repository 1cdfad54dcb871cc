"""Tensor scatters, shuffles and masks from the builder, on seeded inputs of each rank."""

import numpy as np
import pytest
from gather_cases import shaped

import vecir
from vecir.dialects import vector

ELEMENTS = {"f32": np.float32, "f64": np.float64, "i8": np.int8, "i64": np.int64}
INDICES = {"i8": np.int8, "i32": np.int32, "index": np.intp}
RANKS = range(1, 5)


def numbers(rng, shape, element):
    return rng.integers(-9, 9, shape).astype(ELEMENTS[element])


def versions(module, *pipelines):
    """The module's function as it was built, and after each pipeline."""
    return [
        vecir.compile(module.run_passes(pipeline)).f
        for pipeline in ("", "canonicalize,cse", *pipelines)
    ]


@pytest.mark.parametrize(("rank", "r"), [(rank, r) for rank in RANKS for r in range(1, rank + 1)])
def test_scatter_into_a_tensor(rank, r):
    rng = np.random.default_rng([rank, r])
    element, index, lanes = (
        rng.choice(list(ELEMENTS)),
        rng.choice(list(INDICES)),
        rng.integers(1, 4, rng.integers(1, 4)),
    )
    types = [
        shaped("tensor", "?" * rank, element),
        shaped("vector", lanes, "i1"),
        shaped("vector", lanes, element),
    ]

    @vecir.build(*types, *[shaped("vector", lanes, index)] * r)
    def f(base, mask, values, *indices):
        new = vector.scatter(base, [1] * rank, list(indices), mask, values)
        return new, vector.gather(base, [1] * rank, list(indices), mask, values)

    base, values, mask = (
        numbers(rng, [6] * rank, element)[::-1, ...],
        numbers(rng, lanes, element),
        rng.random(lanes) < 0.7,
    )
    indices = rng.integers(-1, 4, (r, *lanes)).astype(INDICES[index])
    original, scattered, gathered = base.copy(), base.copy(), values.copy()
    for lane in np.ndindex(*lanes):
        if mask[lane]:
            at = (*[1] * (rank - r), *(1 + vector[lane] for vector in indices))
            scattered[at], gathered[lane] = values[lane], original[at]
    for function in versions(
        f, "one-shot-bufferize", "unroll-vectors{shape=1}", "lower-vector-gather"
    ):
        new, old = function(base, mask, values, *indices)
        assert np.array_equal(new, scattered)
        assert np.array_equal(old, gathered)
        assert np.array_equal(base, original)


@pytest.mark.parametrize("element", ["f32", "i8"])
@pytest.mark.parametrize("rank", RANKS)
def test_shuffle_with_poison(rng, rank, element):
    row = rng.integers(1, 3, rank - 1).tolist()
    first, second = numbers(rng, [3, *row], element), numbers(rng, [2, *row], element)
    picks = np.array([*rng.integers(0, 5, 4), -1, 4])

    @vecir.build(*(shaped("vector", operand.shape, element) for operand in (first, second)))
    def f(a, b):
        return vector.shuffle(a, b, picks.tolist())

    for function in versions(f, "convert-to-llvm"):
        assert np.array_equal(
            function(first, second)[picks >= 0], np.concatenate([first, second])[picks[picks >= 0]]
        )


@pytest.mark.parametrize("element", ["f64", "i64"])
@pytest.mark.parametrize("rank", RANKS)
def test_masked_read_and_reduction(rng, rank, element):
    shape = rng.integers(2, 4, rank).tolist()
    lanes, kind = shaped("vector", shape, element), "maximumf" if element == "f64" else "maxsi"
    layout = f", strided<[{', '.join('?' * rank)}], offset: ?>"

    @vecir.build(
        shaped("memref", "?" * rank, element + layout), shaped("vector", shape, "i1"), element
    )
    def f(base, mask, least):
        read = vector.mask(mask, lambda: vector.transfer_read(base, [0] * rank, 77, lanes))
        return read, vector.mask(
            mask, lambda: vector.multi_reduction(kind, read, least, list(range(rank)))
        )

    base, mask = (numbers(rng, shape[::-1], element) - 10).T, rng.random(shape) < 0.6
    for function in versions(f, "lower-vector-mask"):
        read, largest = function(base, mask, -50)
        assert np.array_equal(read, np.where(mask, base, 77))
        assert largest == base.max(where=mask, initial=-50)
