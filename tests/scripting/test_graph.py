"""Reading the def-use graph."""

import pickle

import numpy as np
import pytest

import vecir
from vecir.dialects import arith, scf

TEXT = """\
func.func @f(%m: memref<?x?xf32>, %n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> f32 {
    %y = memref.load %m[%i, %c0] : memref<?x?xf32>
    %a = arith.mulf %y, %y : f32 %b = arith.mulf %y, %y : f32
    %next = arith.addf %s, %a : f32
    scf.yield %next : f32
  }
  %at = vecir.index %n in %n axis 0 : index, index to index
  return %sum : f32
}"""


def test_ops_and_values_lead_to_each_other():
    function, c0, _, loop, load, a, b, add, end, index, done = vecir.parse(TEXT).walk()
    [body], [inner] = function.regions, loop.regions
    assert [op.line for op in body] == [2, 3, 4, 10, 11]
    assert inner == (load, a, b, add, end) == tuple(loop.walk())
    assert (load.parent, loop.parent) == (loop, function)
    assert function.parent.name == "builtin.module" and function.parent.parent is None

    [y], (i, s) = load.results, inner.arguments
    assert a.operands[0] is y is a.operands[1] and add.operands[0] is s
    assert (y.op, y.users, y.type) == (load, (a, b), "f32")
    assert (i.op, i.constant, b.results[0].users) == (None, None, ())
    assert done.operands[0].op is loop and set(c0.results[0].users) == {loop, load}

    assert load.operand("base") is body.arguments[0]
    assert [value.op for value in load.operand("indices")] == [None, c0]
    assert index.operand("mask") is None
    with pytest.raises(KeyError, match="no operand 'mask'; it has base, indices"):
        load.operand("mask")


def test_an_op_is_one_object_and_equals_its_like_in_another_module():
    module = vecir.parse(TEXT)
    ops, others = list(module.walk()), list(vecir.parse(TEXT).walk())
    assert all(op is again for op, again in zip(ops, module.walk(), strict=True))
    assert ops == others == pickle.loads(pickle.dumps(ops)) and ops[1] != others[2]
    assert repr(ops[5]) == repr(ops[6]) and ops[5] != ops[6]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-3 : index", np.int64(-3)),
        ("true", np.True_),
        ("255 : i8", np.int8(-1)),
        ("-5 : i12", np.int16(-5)),
        ("-0.5 : f16", np.float16(-0.5)),
        ("-2.5 : bf16", np.float32(-2.5)),
        ("0.1 : f64", np.float64(0.1)),
        ("dense<-1.5> : vector<2x3xf32>", np.full((2, 3), -1.5, "f4")),
        ("dense<[true, false]> : vector<2xi1>", np.array([True, False])),
        ("dense<[[1], [-2]]> : tensor<2x1xi32>", np.array([[1], [-2]], "i4")),
        ("dense<7> : vector<i64>", np.array(7)),
        ("dense<[]> : tensor<0xf32>", np.zeros(0, "f4")),
    ],
)
def test_a_constant_is_a_numpy_value(text, expected):
    [op] = vecir.parse(f"%c = arith.constant {text}").walk()
    assert type(op.results[0].constant) is type(expected)
    np.testing.assert_array_equal(op.results[0].constant, expected, strict=True)


def test_the_builder_has_the_graph_too():
    @vecir.build("f32")
    def f(x):
        square = x * x
        with pytest.raises(vecir.VerifyError):
            arith.extf(x, "f16")
        assert x.users == (square.op,) and square.op.results[0] is square
        assert scf.if_(x > 2, lambda: x, lambda: square).op.regions[1][0].operands[0] is square
        with pytest.raises(vecir.VerifyError, match="only inside a pass"):
            square.op.erase()


def test_a_module_never_changes():
    module = vecir.parse(TEXT)
    op = list(module.walk())[6]
    for change in (
        op.erase,
        lambda: op.replace(op.operands[0]),
        lambda: op.set_operand(0, 1.0),
        op.before().__enter__,
    ):
        with pytest.raises(vecir.VerifyError, match="only inside a pass or a pattern"):
            change()
    assert list(module.walk()) == list(vecir.parse(TEXT).walk())
