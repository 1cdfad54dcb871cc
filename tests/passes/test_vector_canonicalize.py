"""Each rewrite of the vector dialect, where it fires and where it must not.

A case lists the vector ops that are left. Its values are compared too, with those of the same
function lowered without canonicalization.
"""

import re

import numpy as np
import pytest

import vecir

ARGUMENTS = {
    "%x: i32": 7,
    "%y: i32": 8,
    "%i: index": 1,
    "%s: <>": np.array(5, np.int32),
    "%t: <>": np.array(6, np.int32),
    "%u: <1>": np.int32([9]),
    "%a: <4>": np.int32([1, 2, 3, 4]),
    "%b: <4>": np.int32([5, 6, 7, 8]),
    "%m: <2x4>": np.arange(10, 18, dtype=np.int32).reshape(2, 4),
    "%q: <2x2>": np.int32([[1, 2], [3, 4]]),
    "%base: tensor<6xi32>": np.arange(20, 26, dtype=np.int32),
}


def sliced(source, offset, size, length=4):
    attributes = f"{{offsets = [{offset}], sizes = [{size}], strides = [1]}}"
    return f"extract_strided_slice {source} {attributes} : <{length}> to <{size}>"


def read(base="%base", index="%c1", rest=""):
    return f"transfer_read {base}[{index}], %x{rest} : tensor<6xi32>, <4>"


def write(value, base="%base", index="%c1"):
    return f"transfer_write {value}, {base}[{index}] : <4>, tensor<6xi32>"


# Ops give %0, %1 and so on; <2x4> is a vector of i32, and <2x4xi1> a mask.
CASES = [
    # Shuffles.
    ("<4>", ["shuffle %a, %b [0, 1, 2, 3] : <4>, <4>"], ""),
    ("<4>", ["shuffle %a, %b [4, 5, 6, 7] : <4>, <4>"], ""),
    ("<4>", ["shuffle %a, %b [1, 2, 3, 4] : <4>, <4>"], "shuffle"),
    ("<3>", ["shuffle %a, %b [0, 1, 2] : <4>, <4>"], "shuffle"),
    ("<1>", ["shuffle %s, %t [1] : <>, <>"], "broadcast"),
    ("<2>", ["shuffle %s, %t [0, 1] : <>, <>"], "shuffle"),
    ("<8>", ["shuffle %a, %b [0, 4, 1, 5, 2, 6, 3, 7] : <4>, <4>"], "interleave"),
    ("<8>", ["shuffle %a, %b [4, 0, 5, 1, 6, 2, 7, 3] : <4>, <4>"], "shuffle"),
    # One scalar in every lane.
    ("<2>", ["broadcast %x : i32 to <4>", sliced("%0", 1, 2)], "broadcast"),
    ("<2>", ["from_elements %x, %x : <2>"], "broadcast"),
    ("<2>", ["from_elements %x, %y : <2>"], "from_elements"),
    ("<4>", ["broadcast %x : i32 to <4>", "insert %x, %0 [%i] : i32 into <4>"], "broadcast"),
    ("<4>", ["broadcast %x : i32 to <4>", "insert %y, %0 [2] : i32 into <4>"], "broadcast insert"),
    # Two of a kind.
    ("<3x2x4>", ["broadcast %a : <4> to <2x4>", "broadcast %0 : <2x4> to <3x2x4>"], "broadcast"),
    ("<2x4>", ["transpose %m, [1, 0] : <2x4> to <4x2>", "transpose %0, [1, 0] : <4x2> to <2x4>"],
     ""),
    ("<2x2>", ["transpose %q, [1, 0] : <2x2> to <2x2>"], "transpose"),
    ("<4x2>", ["shape_cast %m : <2x4> to <8>", "shape_cast %0 : <8> to <4x2>"], "shape_cast"),
    ("<4>", ["bitcast %a : <4> to <16xi8>", "bitcast %0 : <16xi8> to <4>"], ""),
    # Lanes that one op can fetch from where they were.
    ("<1>", [sliced("%a", 1, 3), sliced("%0", 1, 1, 3)], "extract_strided_slice"),
    ("i32", ["transpose %m, [1, 0] : <2x4> to <4x2>", "extract %0[3, 0] : i32 from <4x2>"],
     "extract"),
    ("<2>", ["transpose %m, [1, 0] : <2x4> to <4x2>", "extract %0[3] : <2> from <4x2>"],
     "transpose extract"),
    ("<4>", ["shape_cast %m : <2x4> to <8>", sliced("%0", 4, 4, 8)], "extract"),
    ("<4>", ["shape_cast %m : <2x4> to <8>", sliced("%0", 2, 4, 8)],
     "shape_cast extract_strided_slice"),
    ("<2x2>", ["to_elements %a : <4>", "from_elements %0#0, %0#1, %0#2, %0#3 : <2x2>"],
     "shape_cast"),
    ("<4>", ["to_elements %a : <4>", "from_elements %0#0, %0#1, %0#2, %0#3 : <4>"], ""),
    ("<4>", ["to_elements %a : <4>", "from_elements %0#1, %0#0, %0#2, %0#3 : <4>"],
     "to_elements from_elements"),
    ("i32", ["from_elements %x, %y, %x, %x : <4>", "to_elements %0 : <4>"], ""),
    ("<4>", ["interleave %a, %b : <4> -> <8>", "deinterleave %0 : <8> -> <4>"], ""),
    ("<4>", ["deinterleave %a : <4> -> <2>", "interleave %0#0, %0#1 : <2> -> <4>"], ""),
    ("<4>", ["deinterleave %a : <4> -> <2>", "interleave %0#1, %0#0 : <2> -> <4>"],
     "deinterleave interleave"),
    # Inserting and extracting.
    ("i32", ["insert %x, %a [%i] : i32 into <4>", "extract %0[%i] : i32 from <4>"], ""),
    ("i32", ["insert %x, %a [%i] : i32 into <4>", "extract %0[1] : i32 from <4>"],
     "insert extract"),
    ("i32", ["insert %x, %a [1] : i32 into <4>", "extract %0[%c1] : i32 from <4>"], ""),
    ("i32", ["insert %x, %a [0] : i32 into <4>", "extract %0[1] : i32 from <4>"], "extract"),
    ("<4>", ["extract %a[2] : i32 from <4>", "insert %0, %a [2] : i32 into <4>"], ""),
    ("<4>", ["extract %a[2] : i32 from <4>", "insert %0, %a [1] : i32 into <4>"], "extract insert"),
    ("<4>", ["insert %x, %a [1] : i32 into <4>", "insert %y, %0 [1] : i32 into <4>"], "insert"),
    ("<4>", ["insert %x, %a [1] : i32 into <4>", "insert %y, %0 [2] : i32 into <4>"],
     "insert insert"),
    # Masks.
    ("<4xi1>", ["create_mask %c1, %i : <2x4xi1>", "extract %0[0] : <4xi1> from <2x4xi1>"],
     "create_mask"),
    ("<4xi1>", ["create_mask %c1, %i : <2x4xi1>", "extract %0[1] : <4xi1> from <2x4xi1>"], ""),
    ("<4xi1>", ["create_mask %i, %i : <2x4xi1>", "extract %0[1] : <4xi1> from <2x4xi1>"],
     "create_mask extract"),
    ("<4x2xi1>", ["create_mask %c3, %i : <2x4xi1>", "transpose %0, [1, 0] : <2x4xi1> to <4x2xi1>"],
     "create_mask"),
    ("<2xi1>", ["create_mask %i : <4xi1>", sliced("%0", 1, 2).replace(">", "xi1>")], "create_mask"),
    # Reductions of one lane.
    ("i32", ["reduction <mul>, %u, %x : <1> into i32"], "extract"),
    ("i32", ["reduction <mul>, %a, %x : <4> into i32"], "reduction"),
    ("<4>", ["multi_reduction <add>, %a, %b [] : <4> to <4>"], ""),
    ("<4>", ["multi_reduction <add>, %m, %b [0] : <2x4> to <4>"], "multi_reduction"),
    # Transfers.
    ("<4>", [read(rest=", %none")], "broadcast"),
    ("<4>", [write("%a"), read("%0")], ""),
    ("<4>", [write("%a"), read("%0", "%i")], "transfer_write transfer_read"),
    ("<4>", [write("%a", index="%c3"), read("%0", "%c3")], "transfer_write transfer_read"),
    ("tensor<6xi32>", [read(), write("%0")], ""),
    ("tensor<6xi32>", [read(index="%i"), write("%0")], "transfer_read transfer_write"),
    ("tensor<6xi32>", [write("%a"), write("%b", "%0")], "transfer_write"),
    ("tensor<6xi32>", [write("%a"), write("%b", "%0", "%c3")], "transfer_write transfer_write"),
]  # fmt: skip


def function(name, result, ops):
    lines, value = [], None
    for number, op in enumerate(ops):
        count = {"to_elements": 4, "deinterleave": 2}.get(op.split()[0], 1)
        lines.append(f"%{number}:{count} = vector.{op}")
        value = f"%{number}#{count - 1}"
    text = f"""func.func @{name}({", ".join(ARGUMENTS)}) -> {result} {{
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %none = vector.constant_mask [0] : <4xi1>
      {"  ".join(lines)}
      return {value} : {result}
    }}"""
    text = re.sub(r" <([\dx]+)>", r" <\1xi32>", text).replace(" <>", " vector<i32>")
    return re.sub(r" <(\d)", r" vector<\1", text)


@pytest.mark.parametrize(("result", "ops", "left"), CASES, ids=[" ".join(c[1]) for c in CASES])
def test_the_ops_that_are_left(result, ops, left):
    module = vecir.parse(function("f", result, ops)).run_passes("canonicalize")
    names = [op.name for op in module.walk() if op.name.startswith("vector.")]
    assert names == [f"vector.{name}" for name in left.split()]


def test_values_stay_the_same():
    texts = [function(f"f{n}", result, ops) for n, (result, ops, _) in enumerate(CASES)]
    module = vecir.parse("\n".join(texts))
    simplified = vecir.compile(module.run_passes("canonicalize"))
    plain = vecir.compile(module.run_passes("bufferize-for-python,convert-to-llvm"))
    for n, text in enumerate(texts):
        ours, theirs = (exe[f"f{n}"](*ARGUMENTS.values()) for exe in (simplified, plain))
        np.testing.assert_array_equal(ours, theirs, text)


@pytest.mark.parametrize(("index", "in_bounds"), [("%c1", True), ("%c3", False), ("%i", False)])
def test_a_transfer_that_fits_is_in_bounds(index, in_bounds):
    module = vecir.parse(function("f", "<4>", [read(index=index)])).run_passes("canonicalize")
    assert ("in_bounds = [true]" in str(module)) == in_bounds


def test_lanes_of_poison_are_poison():
    module = vecir.parse("""
    func.func @f(%a: vector<4xi32>) -> (i32, vector<2x2xi32>, vector<4xi32>) {
      %p = ub.poison : vector<4xi32>
      %0 = vector.extract %a[-1] : i32 from vector<4xi32>
      %1 = vector.shape_cast %p : vector<4xi32> to vector<2x2xi32>
      %2 = vector.shuffle %a, %p [0, 4, 1, 5] : vector<4xi32>, vector<4xi32>
      return %0, %1, %2 : i32, vector<2x2xi32>, vector<4xi32>
    }""").run_passes("canonicalize")
    assert [op.name for op in module.walk()][1:-1] == [*["ub.poison"] * 3, "vector.shuffle"]
