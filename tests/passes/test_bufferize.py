"""Where bufferization copies, where it must not, and when it frees."""

import os
import re

import numpy as np
import pytest
from mlir_tools import run_tool, upstream_tests
from numpy.testing import assert_array_equal
from processes import run_python

import vecir
from vecir.dialects import scf, tensor, vector

BOUNDARIES = "one-shot-bufferize{bufferize-function-boundaries}"
WRITABLE = "{bufferization.writable = true}"
READ_ONLY = "{bufferization.writable = false}"
ALIASES = "!T = tensor<8xi32>\n!S = tensor<4xi32>\n!M = memref<4xi32, strided<[?], offset: ?>>\n"
CONSTANTS = """
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %x = arith.constant 77 : i32
"""


def source(body, marker=WRITABLE, helpers=""):
    """`body` has the tensors %t and %u, the index %n and the flag %c. It defines %r and %old."""
    return f"""{ALIASES}{helpers}
    func.func @f(%t: !T {marker}, %u: !T {READ_ONLY}, %n: index, %c: i1) -> (!T, i32) {{
        {CONSTANTS}
        {body if "%old =" in body else body + " %old = arith.constant 0 : i32"}
        return %r, %old : !T, i32
    }}"""


def copy_depths(module):
    """For each `memref.copy`, how many regions lie between it and its function."""
    lines = [line for line in str(module).splitlines() if "memref.copy" in line]
    return [(len(line) - len(line.lstrip())) // 2 - 2 for line in lines]


def put(array, index, value=77):
    array = array.copy()
    array[index] = value
    return array


def loop(body, init="%t"):
    return f"%r = scf.for %i = %0 to %n step %1 iter_args(%a = {init}) -> !T {{ {body} }}"


PUT = "%b = tensor.insert %x into %a[%i] : !T"
WHILE = f"""
    %r, %end = scf.while (%w = INIT, %k = %0) : (!T, index) -> (!T, index) {{
        %more = arith.cmpi slt, %k, %n : index
        scf.condition(%more) %w, %k : !T, index
    }} do {{
    ^bb0(%a: !T, %i: index):
        {PUT}
        %next = arith.addi %i, %1 : index
        scf.yield %b, %next : !T, index
    }}"""
HELPERS = """
    func.func private @put(%a: !T, %i: index, %x: i32) -> !T {
        %b = tensor.insert %x into %a[%i] : !T
        return %b : !T
    }
    func.func private @buffer_of(%s: !S) -> !M {
        %m = bufferization.to_buffer %s : !S to !M
        return %m : !M
    }
    func.func private @same(%a: !T) -> !T { return %a : !T }
    func.func private @put_all(%a: !T, %n: index, %x: i32) -> !T {
        %0 = arith.constant 0 : index
        %1 = arith.constant 1 : index
        %done = arith.cmpi eq, %n, %0 : index
        %r = scf.if %done -> !T {
            scf.yield %a : !T
        } else {
            %i = arith.subi %n, %1 : index
            %b = tensor.insert %x into %a[%i] : !T
            %rest = func.call @put_all(%b, %i, %x) : (!T, index, i32) -> !T
            scf.yield %rest : !T
        }
        return %r : !T
    }"""
CALL = "func.call @put({}, {}, %x) : (!T, index, i32) -> !T"
FIRST = np.s_[:3]

# The body, the depth of each copy, and the results for n = 3.
CASES = {
    "dead old value": ("%r = tensor.insert %x into %t[%1] : !T", [], lambda t, u, c: put(t, 1)),
    "read before the write": (
        "%old = tensor.extract %t[%1] : !T  %r = tensor.insert %x into %t[%1] : !T",
        [],
        lambda t, u, c: (put(t, 1), t[1]),
    ),
    "read after the write": (
        "%r = tensor.insert %x into %t[%1] : !T  %old = tensor.extract %t[%1] : !T",
        [0],
        lambda t, u, c: (put(t, 1), t[1]),
    ),
    "only the size is read later": (
        """%r = tensor.insert %x into %t[%1] : !T  %d = tensor.dim %t, %0 : !T
        %old = arith.index_cast %d : index to i32""",
        [],
        lambda t, u, c: (put(t, 1), 8),
    ),
    "read-only argument": (
        "%a = tensor.insert %x into %u[%1] : !T  %r = tensor.insert %x into %a[%0] : !T",
        [0],
        lambda t, u, c: put(u, [0, 1]),
    ),
    "constant": (
        """%k = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : !T
        %r = tensor.insert %x into %k[%n] : !T""",
        [0],
        lambda t, u, c: put(np.arange(8), 3),
    ),
    "a fill needs no old elements": (
        "%r = linalg.fill ins(%x : i32) outs(%u : !T) -> !T",
        [],
        lambda t, u, c: np.full(8, 77),
    ),
    "read in the other branch": (
        """%r, %old = scf.if %c -> (!T, i32) {
            %a = tensor.insert %x into %t[%1] : !T  scf.yield %a, %x : !T, i32
        } else { %e = tensor.extract %t[%1] : !T  scf.yield %t, %e : !T, i32 } // %old =
        """,
        [],
        lambda t, u, c: (put(t, 1), 77) if c else (t, t[1]),
    ),
    "read after the branch": (
        """%r = scf.if %c -> !T { %a = tensor.insert %x into %t[%1] : !T  scf.yield %a : !T }
            else { scf.yield %t : !T }
        %old = tensor.extract %t[%1] : !T""",
        [1],
        lambda t, u, c: (put(t, 1) if c else t, t[1]),
    ),
    "select may be read-only": (
        "%a = arith.select %c, %t, %u : !T  %r = tensor.insert %x into %a[%1] : !T",
        [0],
        lambda t, u, c: put(t if c else u, 1),
    ),
    "loop": (loop(f"{PUT} scf.yield %b : !T"), [], lambda t, u, c: put(t, FIRST)),
    "loop on a read-only tensor": (
        loop(f"{PUT} scf.yield %b : !T", "%u"),
        [0],
        lambda t, u, c: put(u, FIRST),
    ),
    "read after the loop": (
        loop(f"{PUT} scf.yield %b : !T") + " %old = tensor.extract %t[%1] : !T",
        [0],
        lambda t, u, c: (put(t, FIRST), t[1]),
    ),
    "loop reads its initial value": (
        loop("""%y = tensor.extract %t[%0] : !T  %z = arith.addi %y, %x : i32
            %b = tensor.insert %z into %a[%i] : !T  scf.yield %b : !T"""),
        [0],
        lambda t, u, c: put(t, FIRST, t[0] + 77),
    ),
    "loop updates an outer tensor": (
        loop(
            """%y = tensor.extract %t[%0] : !T  %z = arith.addi %y, %x : i32
            %b = tensor.insert %z into %t[%0] : !T  scf.yield %b : !T"""
        ),
        [1],
        lambda t, u, c: put(t, 0, t[0] + 77),
    ),
    "nested loops": (
        f"""%r = scf.for %j = %0 to %n step %1 iter_args(%outer = %u) -> !T {{
            {loop(f"{PUT} scf.yield %b : !T", "%outer").replace("%r", "%inner")}
            scf.yield %inner : !T
        }}""",
        [0],
        lambda t, u, c: put(u, FIRST),
    ),
    "two buffers that swap": (
        f"""%r, %s = scf.for %i = %0 to %n step %1 iter_args(%a = %t, %p = %u) -> (!T, !T) {{
            {PUT} scf.yield %p, %b : !T, !T
        }}""",
        [0],
        lambda t, u, c: put(u, 1),
    ),
    "a rare reset copies only when it happens": (
        loop(f"""{PUT} %e = scf.if %c -> !T {{ scf.yield %u : !T }} else {{ scf.yield %b : !T }}
            scf.yield %e : !T"""),
        [2],
        lambda t, u, c: u if c else put(t, FIRST),
    ),
    "while": (WHILE.replace("INIT", "%t"), [], lambda t, u, c: put(t, FIRST)),
    "while on a read-only tensor": (
        WHILE.replace("INIT", "%u"),
        [0],
        lambda t, u, c: put(u, FIRST),
    ),
    "loop of blocks": (
        f"""cf.br ^head(%u, %0 : !T, index)
        ^head(%a: !T, %i: index):
            {PUT}
            %next = arith.addi %i, %1 : index
            %more = arith.cmpi slt, %next, %n : index
            cf.cond_br %more, ^head(%b, %next : !T, index), ^done(%b : !T)
        ^done(%r: !T):""",
        [0],
        lambda t, u, c: put(u, FIRST),
    ),
    "read in a later block": (
        """%r = tensor.insert %x into %t[%1] : !T
        cf.br ^later
        ^later: %old = tensor.extract %t[%1] : !T""",
        [0],
        lambda t, u, c: (put(t, 1), t[1]),
    ),
    "call": ("%r = " + CALL.format("%t", "%1"), [], lambda t, u, c: put(t, 1)),
    "read after a call": (
        f"%r = {CALL.format('%t', '%1')} %old = tensor.extract %t[%1] : !T",
        [0],
        lambda t, u, c: (put(t, 1), t[1]),
    ),
    "calls in a loop": (
        loop(f"%b = {CALL.format('%a', '%i')} scf.yield %b : !T", "%u"),
        [0],
        lambda t, u, c: put(u, FIRST),
    ),
    "a call's result is its argument": (
        """%a = func.call @same(%t) : (!T) -> !T  %r = tensor.insert %x into %a[%1] : !T
        %old = tensor.extract %t[%1] : !T""",
        [0],
        lambda t, u, c: (put(t, 1), t[1]),
    ),
    "recursion": (
        "%r = func.call @put_all(%t, %n, %x) : (!T, index, i32) -> !T",
        [],
        lambda t, u, c: put(t, FIRST),
    ),
    "slice goes back where it was": (
        """%s = tensor.extract_slice %t[%1] [4] [2] : !T to !S
        %p = tensor.insert %x into %s[%1] : !S
        %r = tensor.insert_slice %p into %t[%1] [4] [2] : !S into !T""",
        [],
        lambda t, u, c: put(t, 3),
    ),
    "slices in a loop": (
        loop(
            """%s = tensor.extract_slice %a[%i] [4] [1] : !T to !S
            %p = tensor.insert %x into %s[%0] : !S
            %b = tensor.insert_slice %p into %a[%i] [4] [1] : !S into !T  scf.yield %b : !T""",
            "%u",
        ),
        [0],
        lambda t, u, c: put(u, FIRST),
    ),
    "slice goes elsewhere": (
        """%s = tensor.extract_slice %t[0] [4] [1] : !T to !S
        %p = tensor.insert %x into %s[%0] : !S
        %r = tensor.insert_slice %p into %t[4] [4] [1] : !S into !T""",
        [0, 0],
        lambda t, u, c: np.r_[t[:4], 77, t[1:4]],
    ),
    "slice overlaps its destination": (
        """%s = tensor.extract_slice %t[0] [4] [1] : !T to !S
        %r = tensor.insert_slice %s into %t[1] [4] [1] : !S into !T""",
        [0, 0],
        lambda t, u, c: np.r_[t[0], t[:4], t[5:]],
    ),
    "slice is read after its whole changes": (
        """%s = tensor.extract_slice %t[0] [4] [1] : !T to !S
        %r = tensor.insert %x into %t[%1] : !T  %old = tensor.extract %s[%1] : !S""",
        [0],
        lambda t, u, c: (put(t, 1), t[1]),
    ),
    "an updated slice is read after its place is overwritten": (
        """%s = tensor.extract_slice %t[0] [4] [1] : !T to !S
        %p = tensor.insert %x into %s[%1] : !S
        %k = tensor.extract_slice %u[0] [4] [1] : !T to !S
        %r = tensor.insert_slice %k into %t[0] [4] [1] : !S into !T
        %old = tensor.extract %p[%1] : !S""",
        [0, 0],
        lambda t, u, c: (np.r_[u[:4], t[4:]], 77),
    ),
    "slice with stride 0": (
        """%r0 = tensor.extract_slice %t[0] [8] [0] : !T to !T
        %r = tensor.insert %x into %r0[%1] : !T""",
        [0],
        lambda t, u, c: put(np.full(8, t[0]), 1),
    ),
    "writing to a tensor's buffer": (
        """%m = bufferization.to_buffer %t : !T to memref<8xi32>
        memref.store %x, %m[%1] : memref<8xi32>
        %r = bufferization.to_tensor %m restrict writable : memref<8xi32> to !T
        %old = tensor.extract %t[%1] : !T""",
        None,
        lambda t, u, c: (put(t, 1), t[1]),
    ),
    **{
        f"a slice's buffer is written after its place is overwritten, {how}": (
            f"""%s = tensor.extract_slice %t[0] [4] [1] : !T to !S
            %m = {take}
            %k = tensor.extract_slice %u[0] [4] [1] : !T to !S
            %r = tensor.insert_slice %k into %t[0] [4] [1] : !S into !T
            memref.store %x, %m[%1] : !M""",
            [0, 0],
            lambda t, u, c: np.r_[u[:4], t[4:]],
        )
        for how, take in [
            ("directly", "bufferization.to_buffer %s : !S to !M"),
            ("from a call", "func.call @buffer_of(%s) : (!S) -> !M"),
        ]
    },
    "a buffer changes after to_tensor": (
        """%m = bufferization.to_buffer %u : !T to memref<8xi32>
        %r = bufferization.to_tensor %m : memref<8xi32> to !T
        memref.store %x, %m[%1] : memref<8xi32>""",
        None,
        lambda t, u, c: u,
    ),
    "alloc_tensor": (
        """%a = bufferization.alloc_tensor() copy(%t) : !T
        %r = tensor.insert %x into %a[%1] : !T  %old = tensor.extract %t[%1] : !T""",
        [0],
        lambda t, u, c: (put(t, 1), t[1]),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_copy_only_on_a_conflict(case):
    body, depths, model = CASES[case]
    module = vecir.parse(source(body, helpers=HELPERS * ("func.call" in body)))
    bufferized = module.run_passes(BOUNDARIES)
    assert "tensor<" not in str(bufferized)
    assert depths is None or copy_depths(bufferized) == depths
    for f in (vecir.compile(module).f, vecir.compile(str(bufferized)).f):
        for flag in (False, True):
            t, u = np.arange(10, 18, dtype=np.int32), np.arange(20, 28, dtype=np.int32)
            u.flags.writeable = False
            expected = model(t.copy(), u, flag)
            expected = expected if isinstance(expected, tuple) else (expected, 0)
            result, old = f(t, u, 3, flag)
            assert (result.tolist(), old) == (expected[0].tolist(), expected[1])


SCATTERS = """
!T = tensor<?xf32>
func.func @f(%t: !T MARKER, %count: index) -> !T {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %10 = arith.constant 10 : index
    %lanes = arith.constant dense<[9, 2, 4, 0]> : vector<4xi32>
    %on = arith.constant dense<[true, true, false, true]> : vector<4xi1>
    %values = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
    %r = scf.for %i = %0 to %count step %1 iter_args(%a = %t) -> !T {
        %at = arith.muli %i, %10 : index
        %b = vector.scatter %a[%at] [%lanes], %on, %values
            : !T, vector<4xi32>, vector<4xi1>, vector<4xf32> -> !T
        scf.yield %b : !T
    }
    return %r : !T
}"""


@pytest.mark.parametrize("writable", [False, True])
def test_a_million_scatters_copy_ten_million_elements_at_most_once(writable):
    module = vecir.parse(SCATTERS.replace("MARKER", WRITABLE * writable))
    assert copy_depths(module.inspect().ir) == ([] if writable else [0])
    given = np.zeros(10**7, np.float32)
    result = vecir.compile(module).f(given, 10**6)
    assert (result.reshape(-1, 10) == [4, 0, 2, 0, 0, 0, 0, 0, 0, 1]).all()
    assert result is given if writable else not given.any()


def test_arguments_are_writable_by_hand_and_read_only_under_compile():
    module = vecir.parse(SCATTERS.replace("MARKER", ""))
    assert copy_depths(module.run_passes(BOUNDARIES)) == []
    assert copy_depths(module.inspect().ir) == [0]


def test_without_boundaries_arguments_come_and_go_as_tensors():
    module = vecir.parse(SCATTERS.replace("MARKER", WRITABLE)).run_passes("one-shot-bufferize")
    ops = [op for op in module.walk() if op.name.startswith(("bufferization", "memref"))]
    assert [op.name for op in ops if op.name != "memref.dim"] == [
        "bufferization.to_buffer",
        "memref.alloc",
        "memref.copy",
        "bufferization.to_tensor",
    ]
    assert re.search(r"memref.alloc\(%\w+\) {alignment = 64 : i64}", str(module))
    run_tool("mlir-opt", str(module))


def test_a_public_callee_updates_in_place_for_its_callers_only():
    body = loop(f"%b = {CALL.format('%a', '%i')} scf.yield %b : !T")
    module = vecir.parse(source(body, helpers=HELPERS.replace("private @put(", "@put(")))
    assert copy_depths(module.inspect().ir) == [0]
    exe, t = vecir.compile(module), np.zeros(8, np.int32)
    assert exe.put(t, 1, 5).tolist() == put(t, 1, 5).tolist() and not t.any()
    assert exe.f(t, t.copy(), 3, True)[0] is t and t.sum() == 3 * 77


def test_a_large_splat_is_not_stored_in_the_code():
    module = vecir.parse("""func.func @f(%i: index, %x: f32) -> tensor<20000000xf32> {
        %t = arith.constant dense<1.5> : tensor<20000000xf32>
        %r = tensor.insert %x into %t[%i] : tensor<20000000xf32>
        return %r : tensor<20000000xf32>
    }""")
    assert copy_depths(module.run_passes(BOUNDARIES)) == []
    assert vecir.compile(module).f(7, 2.0)[[0, 7, -1]].tolist() == [1.5, 2.0, 1.5]


# Freeing.

TEMPORARIES = """
!T = tensor<?xi64>
func.func private @bump(%a: !T, %c: i1) -> !T {
    %r = scf.if %c -> !T { %b = arith.addi %a, %a : !T  scf.yield %b : !T }
        else { scf.yield %a : !T }
    return %r : !T
}
func.func @f(%t: !T, %count: index, %at: index) -> i64 {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %r, %s = scf.for %i = %0 to %count step %1 iter_args(%a = %t, %p = %t) -> (!T, !T) {
        %c = arith.index_cast %i : index to i1
        %b = func.call @bump(%a, %c) : (!T, i1) -> !T
        %sum = arith.subi %b, %p : !T
        %d = arith.select %c, %sum, %b : !T
        scf.yield %d, %b : !T, !T
    }
    %x = tensor.extract %r[%at] : !T
    return %x : i64
}"""

# In a new process. Its ru_maxrss would start at its parent's, and so hide any growth.
PEAK_GROWTH = """
import contextlib, pathlib, re, sys, numpy as np, vecir
def peak_kilobytes():
    return int(re.search(r"VmHWM:(.*)kB", pathlib.Path("/proc/self/status").read_text())[1])
f, t = vecir.compile(sys.argv[1]).f, np.ones(2**17, np.int64)
f(t, 4, 0)
before = peak_kilobytes()
f(t, 400, 0)
for _ in range(200):
    with contextlib.suppress(IndexError):
        sys.exit(f"no error, but {f(t, 2, -1)}")
print(peak_kilobytes() - before)
"""


def test_temporaries_are_freed_in_loops_and_after_a_failed_check():
    # ASan would hold freed memory back.
    options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"
    assert int(run_python("-c", PEAK_GROWTH, TEMPORARIES, ASAN_OPTIONS=options)) < 50 * 1024


def test_a_temporary_is_freed_after_its_last_use():
    body = "%a = arith.addi %t, %t : !T  %b = arith.addi %a, %a : !T  %r = arith.addi %b, %b : !T"
    names = [op.name for op in vecir.parse(source(body)).run_passes(BOUNDARIES).walk()]
    steps = [name.removeprefix("memref.") for name in names if "alloc" in name]
    assert steps == ["alloc", "alloc", "dealloc", "alloc", "dealloc"]


# One index vector that runs on into other rows.

ROWS = """
!T = tensor<4x5xi32>
!S = tensor<3x2xi32>
!V = vector<4xi32>
func.func @whole(%t: !T, %row: index, %at: !V, %on: vector<4xi1>, %v: !V) -> (!T, !V) {
    %0 = arith.constant 0 : index
    %g = vector.gather %t[%row, %0] [%at], %on, %v : !T, !V, vector<4xi1>, !V into !V
    %r = vector.scatter %t[%row, %0] [%at], %on, %v : !T, !V, vector<4xi1>, !V -> !T
    return %r, %g : !T, !V
}
func.func @part(%t: !T, %row: index, %at: !V, %on: vector<4xi1>, %v: !V) -> (!T, !V) {
    %0 = arith.constant 0 : index
    %own = bufferization.alloc_tensor() copy(%t) : !T
    %s = tensor.extract_slice %own[1, 1] [3, 2] [1, 2] : !T to !S
    %g = vector.gather %s[%row, %0] [%at], %on, %v : !S, !V, vector<4xi1>, !V into !V
    %p = vector.scatter %s[%row, %0] [%at], %on, %v : !S, !V, vector<4xi1>, !V -> !S
    %r = tensor.insert_slice %p into %own[1, 1] [3, 2] [1, 2] : !S into !T
    return %r, %g : !T, !V
}"""


@pytest.mark.parametrize("passes", ["", BOUNDARIES, "one-shot-bufferize"])
@pytest.mark.parametrize("boundscheck", [True, False])
def test_one_index_vector_runs_on_in_the_tensors_own_order(passes, boundscheck):
    exe = vecir.compile(vecir.parse(ROWS).run_passes(passes), boundscheck=boundscheck)
    on, values = np.array([True, True, True, False]), np.int32([91, 92, 93, 94])
    for f, window in [(exe.whole, np.s_[:]), (exe.part, np.s_[1:, 1::2])]:
        for t in (np.arange(20).reshape(4, 5), np.arange(40).reshape(10, 4).T[:, ::2]):
            t = np.array(t, np.int32, copy=None)
            expected = t.copy()
            view, lanes = expected[window], np.array([-2, 3, 0, 1000])
            at = np.unravel_index(lanes[:3] + view.shape[1], view.shape)
            gathered = [*view[at], 94]
            view[at] = values[:3]
            result, vector = f(t, 1, lanes.tolist(), on, values)
            assert_array_equal(result, expected)
            assert vector.tolist() == gathered
        for outside in (view.size, -1) * boundscheck:
            with pytest.raises(IndexError):
                f(t, 0, [0, outside, 0, 0], on, values)


# Options, and MLIR's own tests.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("bufferize-function-boundaries=maybe", "must be false or true"),
        ("unknown-type-conversion=dense", "must be identity-layout-map or fully"),
        ("dialect-filter=vector", "leaves out 'scf.for'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises((ValueError, vecir.CompileError), match=message):
        vecir.parse(SCATTERS.replace("MARKER", "")).run_passes(f"one-shot-bufferize{{{options}}}")


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ("function-boundary-type-conversion=identity-layout-map", "%arg0: memref<?xf32>,"),
        ("function-boundary-type-conversion=infer-layout-map", "strided<[?], offset: ?>"),
        ("copy-before-write", "memref.copy"),
        ("test-analysis-only", 'bufferization.access = "read-write"'),
    ],
)
def test_options(options, shown):
    module = vecir.parse(SCATTERS.replace("MARKER", ""))
    assert shown in str(module.run_passes(f"{BOUNDARIES[:-1]} {options}}}"))


@pytest.mark.skipif(not upstream_tests(), reason="VECIR_MLIR_TESTS is not set")
@pytest.mark.parametrize("name", ["bufferize", "one-shot-bufferize"])
def test_upstream_files(name):
    path = upstream_tests() / "text" / f"{name}.mlir"
    text = path.read_text()
    runs = re.findall(r'RUN: .*-one-shot-bufferize="(.*)".*FileCheck %s *(.*)', text)
    assert runs
    for options, flags in runs:
        parts = [vecir.parse(part) for part in text.split("// -----")]
        output = [str(part.run_passes(f"one-shot-bufferize{{{options}}}")) for part in parts]
        run_tool("FileCheck", "\n".join(output), str(path), *flags.split())
        for program in [*parts, *output]:
            vecir.compile(program)


def test_a_loop_of_scatters_from_the_builder():
    @vecir.build("tensor<?x?xi32>", "vector<4xindex>", "vector<4xi32>")
    def f(t, columns, values):
        def scatter_row(i, now):
            return vector.scatter(now, [i, 0], [columns], columns >= 0, values)

        changed = scf.for_(0, tensor.dim(t, 0), 1, [t], scatter_row)
        return changed, tensor.extract(t, [0, 2])

    assert copy_depths(f.run_passes(BOUNDARIES)) == [0]
    t = np.arange(15, dtype=np.int32).reshape(3, 5)
    result, old = vecir.compile(f).f(t, [2, -1, 4, 2], [7, 8, 9, 10])
    assert_array_equal(result, put(t, np.s_[:, [2, 4]], [10, 9]))
    assert old == 2
