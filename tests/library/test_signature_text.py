"""Numba's spellings of types and signatures."""

import numpy as np
import pytest

from vecir._kernels.signatures import parse_signature, parse_signatures, parse_type

SPELLINGS = {
    "f8(f8[:], i4)": "float64(float64[:], int32)",
    "void(float64[:, ::1])": "none(float64[:, :])",
    "(b1, u1)": "any(bool, uint8)",
    " intp, double": "any(int64, float64)",
    "c16()": "complex128()",
    "UniTuple(f4, 2)(types.intc)": "Tuple((float32, float32,))(int32)",
    "Tuple([i8[::1]])(optional(f8))": "Tuple((int64[:],))(Optional(float64))",
    "List(i2)(ListType(u8[:]))": "List(int16)(List(uint64[:]))",
    "none(Array(f4, 0, 'C', readonly=True), Omitted(None))": "none(Array(float32, 0), any)",
    "NPTimedelta('s')(NPDatetime('ns')[:])": "NPTimedelta('s')(NPDatetime('ns')[:])",
}


@pytest.mark.parametrize(("text", "plain"), SPELLINGS.items())
def test_text(text, plain):
    assert str(parse_signature(text)) == plain
    assert parse_signature(plain) == parse_signature(text)


@pytest.mark.parametrize("text", SPELLINGS)
def test_objects_mean_what_their_text_does(text):
    numba = pytest.importorskip("numba")
    made = eval(text.strip(), {**vars(numba.types), "types": numba.types})
    assert parse_signature(made) == parse_signature(text)


def test_tuples_and_lists():
    [first, second] = parse_signatures([(np.float32, "i4[:]", int), "f8(f8)"])
    assert [(part.dtype, part.rank) for part in first.arguments] == [("f4", 0), ("i4", 1), (int, 0)]
    assert second.result.dtype == np.float64


def test_a_record_survives_its_text():
    record = parse_type(np.dtype([("x", "f4"), ("y", "i8", (2,))]))
    assert parse_type(str(record)) == record


@pytest.mark.parametrize(
    ("given", "error", "words"),
    [
        ("f8(real)", ValueError, "there is no type 'real'"),
        ("f8(f8[3])", ValueError, "each axis"),
        ("f8(f8", ValueError, "cannot read"),
        ("f8(void[:])", ValueError, "an array cannot hold none"),
        ("print(1)", ValueError, "there is no type 'print'"),
        ("f8", TypeError, "not a signature"),
        ((3,), TypeError, "not a type"),
    ],
)
def test_bad_signatures(given, error, words):
    with pytest.raises(error, match=words):
        parse_signature(given)
