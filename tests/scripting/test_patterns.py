"""Patterns and passes in Python, on modules and on the way to machine code."""

import inspect
import pickle
import traceback

import numpy as np
import pytest
from kernel_tools import kernel
from mlir_tools import run_tool

import vecir
from vecir._kernels import cache
from vecir.dialects import Block, affine, arith, func, math, memref, scf, vector

TEXT = """\
func.func @f(%x: f64, %y: f64, %m: memref<?xf64>) -> f64 {
  %c0 = arith.constant 0 : index
  %twice = arith.addf %x, %x : f64
  %product = arith.mulf %twice, %y : f64
  %sum = arith.addf %product, %y : f64
  memref.store %twice, %m[%c0] : memref<?xf64>
  return %sum : f64
}"""
TAKE = """
def take(table, idx, out):
    for i in lanes(len(idx), width=4):
        out[i] = table[idx[i]] + table[0]
"""
TABLE, IDX = np.arange(1.0, 41.0), np.array([3, -1, 7, 0, 39, 2, 5, 8, 1])


def names(module):
    return [op.name.partition(".")[2] for op in module.walk()][1:-1]


def first(root, name):
    return next(op for op in root.walk() if op.name == name)


def run(module, x=3.0, y=5.0):
    m = np.zeros(1)
    return vecir.compile(module).f(x, y, m), m[0]


def line_of(function, words):
    lines, start = inspect.getsourcelines(function)
    return start + next(number for number, line in enumerate(lines) if words in line)


@vecir.pattern("arith.addf")
def double(op):
    left, right = op.operands
    if left is right:
        return arith.mulf(left, 2.0)


@vecir.pattern("arith.addf")
def fuse(op):
    product, rest = op.operands
    if product.op and product.op.name == "arith.mulf":
        return math.fma(*product.op.operands, rest)


@vecir.pattern("arith.addf")
def subtract(op):
    return op.operands[0] - op.operands[1]


def test_a_pattern_replaces_what_it_matches():
    module = vecir.parse(TEXT)
    doubled = module.run_passes(double)
    assert names(doubled) == ["constant", "constant", "mulf", "mulf", "addf", "store"]
    assert [op.line for op in doubled.walk()] == [1, 2, 3, 3, 4, 5, 6, 7]
    assert run(doubled) == (35, 6) and str(module) == str(vecir.parse(TEXT))
    run_tool("mlir-opt", str(doubled))


def test_a_list_mixes_text_patterns_and_functions():
    def store_y(root):
        store = first(root, "memref.store")
        store.set_operand("value", store.parent.regions[0].arguments[1])

    stages = []
    module = vecir.parse(TEXT)._run_passes([double, fuse, "cse,canonicalize", store_y], stages)
    assert [name for name, _ in stages] == ["double, fuse", "cse", "canonicalize", "store_y"]
    assert "arith.addf" not in stages[0][1] and stages[0][1].count("arith.mulf") == 1
    assert run(module) == (35, 5)


def test_an_empty_tuple_erases_and_a_number_is_a_constant():
    drop = vecir.pattern("memref.store")(lambda op: ())
    seven = vecir.pattern("arith.mulf")(lambda op: 7)
    module = vecir.parse(TEXT).run_passes([drop, seven])
    assert names(module) == ["constant", "addf"] and run(module) == (12, 0)


def test_a_pattern_that_declines_leaves_nothing_behind():
    @vecir.pattern("arith.addf", "arith.mulf")
    def hesitant(op):
        scf.if_(op.operands[0] > 1, lambda: op.operands[0] * 3, lambda: 0.0)

    assert str(vecir.parse(TEXT).run_passes(hesitant)) == str(vecir.parse(TEXT))


def chain(count):
    steps = [f"%v{i + 1} = arith.addi %v{i}, %v0 : i64" for i in range(count)]
    head = "func.func @f() -> i64 {\n%v0 = arith.constant 1 : i64"
    return vecir.parse("\n".join([head, *steps, f"return %v{count} : i64 }}"]))


@pytest.mark.parametrize("direction", ["forwards", "backwards"])
def test_a_change_spreads_along_a_chain_in_linear_work(direction):
    offers = []

    @vecir.pattern("arith.addi")
    def forwards(op):
        offers.append(op.line)
        left, right = (value.constant for value in op.operands)
        return None if left is None else left + right

    @vecir.pattern("arith.addi")
    def backwards(op):
        offers.append(op.line)
        if op.results[0].users[0].name != "arith.addi":
            return op.operands[0] - op.operands[1]

    module = chain(1500).run_passes({"forwards": forwards, "backwards": backwards}[direction])
    assert "addi" not in names(module) and len(offers) <= 2 * 1500
    folded = list(module.run_passes("canonicalize").walk())[1].results[0].constant
    assert folded == (1501 if direction == "forwards" else -1499)


def test_patterns_that_never_settle_are_named():
    @vecir.pattern("arith.subf")
    def add(op):
        return op.operands[0] + op.operands[1]

    @vecir.pattern("arith.mulf")
    def swap(op):
        left, right = op.operands
        op.set_operand(0, right)
        op.set_operand(-1, left)

    idle = vecir.pattern("arith.addf")(lambda op: None)
    module = vecir.parse(TEXT)
    with pytest.raises(vecir.Error, match="the pattern swap never settles") as caught:
        module.run_passes([idle, swap])
    assert (caught.value.filename, caught.value.line) == (__file__, line_of(swap, "@vecir"))
    with pytest.raises(vecir.Error, match="the patterns subtract, add never settle"):
        module.run_passes([subtract, add])
    assert run(module.run_passes([subtract, "", add])) == (35, 6)


def test_a_pass_builds_loops_and_functions():
    def scale_by_loop(root):
        @func.func("f64", "f64")
        def plus(a, b):
            return a + b

        product = first(root, "arith.mulf")
        with product.before():
            total = scf.for_(0, 10, 1, 0.0, lambda i, s: plus(s, product.operands[0]))
        product.replace(total)

    assert run(vecir.parse(TEXT).run_passes(scale_by_loop)) == (65, 6)


def use_too_early(root):
    first(root, "arith.mulf").set_operand(0, first(root, "func.return").operands[0])  # here


def use_another_type(root):
    first(root, "arith.mulf").set_operand(0, first(root, "arith.constant").results[0])  # here


def erase_what_is_used(root):
    first(root, "arith.mulf").erase()  # here


def erase_the_terminator(root):
    first(root, "func.return").erase()  # here


def erase_twice(root):
    (store := first(root, "memref.store")).erase()
    store.erase()  # here


def erase_the_module(root):
    root.erase()  # here


def use_what_was_erased(root):
    first(root, "memref.store").erase()
    (constant := first(root, "arith.constant")).erase()
    with first(root, "func.return").before():
        constant.results[0] + 1  # here


def replace_by_another_type(root):
    first(root, "arith.mulf").replace(first(root, "arith.constant").results)  # here


def replace_by_too_many(root):
    (op := first(root, "arith.mulf")).replace(op.operands)  # here


def replace_by_itself(root):
    (op := first(root, "arith.mulf")).replace(op.results)  # here


def build_nowhere(root):
    arith.constant(1)  # here


def build_from_a_later_value(root):
    with first(root, "arith.mulf").before():
        math.sqrt(first(root, "func.return").operands[0])  # here


def build_a_block(root):
    with first(root, "func.return").before():
        Block()  # here


def leave_a_loop(root):
    with first(root, "func.return").before():
        for _ in scf.for_(0, 3):  # here
            break


@vecir.pattern("arith.mulf")  # here
def return_true(op):
    return True


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (use_too_early, "use_too_early left invalid IR: .* does not dominate"),
        (use_another_type, "'arith.mulf' needs"),
        (erase_what_is_used, "cannot be erased while a 'arith.addf' uses it"),
        (erase_the_terminator, "is no terminator"),
        (erase_twice, "has been erased"),
        (erase_the_module, "not the module"),
        (use_what_was_erased, "was erased with its 'arith.constant'"),
        (replace_by_another_type, "is f64, so index cannot replace it"),
        (replace_by_too_many, "has 1 result, so it cannot be replaced by 2"),
        (replace_by_itself, "a value of its own"),
        (build_nowhere, "inside `with op.before"),
        (build_from_a_later_value, "does not dominate"),
        (build_a_block, "only to the regions that it builds"),
        (leave_a_loop, "must run to its end"),
        (return_true, "in what return_true returned: expected a value or a number of type f64"),
    ],
)
def test_a_fault_names_the_python_line(faulty, message):
    with pytest.raises(vecir.VerifyError, match=message) as caught:
        vecir.parse(TEXT).run_passes([faulty])
    assert (caught.value.filename, caught.value.line) == (__file__, line_of(faulty, "# here"))


def test_a_fault_in_an_op_that_was_left_alone_names_the_pass():
    def erase_callee(root):
        first(root, "func.func").erase()

    module = vecir.parse("func.func private @g()\nfunc.func @f() {\ncall @g() : () -> ()\nreturn }")
    with pytest.raises(vecir.VerifyError, match=r"names @g, .* \(<string>:3\)") as caught:
        module.run_passes(erase_callee)
    assert caught.value.line == line_of(erase_callee, "def")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: vecir.pattern("arith.adf"), ValueError, "did you mean 'arith.addf'"),
        (lambda: vecir.pattern(print), TypeError, "takes the names of ops"),
        (lambda: vecir.jit(passes=[3]), TypeError, "a pattern or a function, not int"),
        (lambda: vecir.parse(TEXT).run_passes(lambda op: op), TypeError, "needs @vecir.pattern"),
    ],
)
def test_what_is_no_pass_is_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("error", [ZeroDivisionError, vecir.VerifyError])
def test_an_exception_comes_through_with_its_traceback(error):
    @vecir.pattern("arith.addf")
    def failing(op):
        op.replace(op.operands[0])
        return 1 / 0 if error is ZeroDivisionError else arith.constant(0.5, "i8")

    module, take = vecir.parse(TEXT), kernel(TAKE).with_options(passes=failing)
    for call in (
        lambda: module.run_passes(["cse", failing]),
        lambda: vecir.compile(module, passes=failing),
        lambda: take(TABLE, IDX, np.zeros(9)),
    ):
        with pytest.raises(error) as caught:
            call()
        assert "failing" in [frame.name for frame in traceback.extract_tb(caught.tb)]
    assert str(module) == str(vecir.parse(TEXT))


def test_an_op_that_is_kept_can_be_read_but_not_changed():
    kept = []
    module = vecir.parse(TEXT).run_passes(lambda root: kept.extend(root.walk()))
    store = kept[-2]
    assert store.operands[0].op.line == 3
    for change in (store.erase, lambda: store.set_operand(0, 1.0), lambda: store.replace(())):
        with pytest.raises(vecir.VerifyError, match="has ended"):
            change()
    with pytest.raises(vecir.VerifyError, match="a value of the module that is being built"):
        module.run_passes(lambda root: first(root, "arith.mulf").replace(store.operands[0]))


# On the way to machine code.


def test_a_kernel_keeps_its_checks_and_lines():
    take, out = vecir.jit(kernel(TAKE).py_func, passes=[subtract]), np.zeros(9)
    take(TABLE, IDX, out)
    assert np.array_equal(out, TABLE[IDX] - 1)
    with pytest.raises(IndexError, match=r"index 40 is out of bounds .*<kernel \d+>:3\)"):
        take(TABLE, IDX + 1, out)

    found = take.inspect(TABLE, IDX, out)
    assert "arith.subf" in found.ir and "arith.addf" not in found.ir
    assert dict(found.stages)["subtract"] == found.ir
    assert "table[0]\n" in found.report and "    rewritten by subtract\n" in found.report


def test_passes_see_the_vector_ir():
    seen, take = [], kernel(TAKE)
    watched = take.with_options(passes=lambda root: seen.extend(op.name for op in root.walk()))
    plain, found = (each.inspect(TABLE, IDX, np.zeros(9)) for each in (take, watched))
    assert seen == [op.name for op in vecir.parse(plain.ir).walk()] and found.asm == plain.asm


def test_what_a_pass_builds_is_checked_and_traced():
    def shifted(by):
        def shift(root):
            for op in root.walk():
                if op.name == "vector.gather":
                    with op.before():
                        op.set_operand("index_vectors", op.operand("index_vectors")[0] + by)

        return kernel(TAKE).with_options(passes=shift)

    idx = np.arange(8)
    rows = vecir.trace(shifted(10), TABLE, idx, np.zeros(8))["table"]
    assert rows["index"][rows["op"] == "vector.gather", 0].tolist() == (idx + 10).tolist()
    with pytest.raises(IndexError, match=r"<kernel \d+>:3\)"):
        shifted(2**27)(TABLE, idx, np.zeros(8))


@pytest.mark.parametrize("boundscheck", [True, False])
def test_a_pass_may_build_ops_that_are_lowered_early(boundscheck):
    @vecir.pattern("arith.mulf")
    def summed(op):
        lanes = vector.broadcast(op.operands[0], "vector<4xf64>")
        three = vector.create_mask(affine.apply([2], map="(d0) -> (d0 + 1)"), "vector<4xi1>")
        return vector.mask(three, lambda: vector.reduction("add", lanes))

    executable = vecir.compile(TEXT, passes=[summed, "cse"], boundscheck=boundscheck)
    assert executable.f(3.0, 5.0, np.zeros(1)) == 23
    assert "vector.mask" in executable.inspect().ir


def test_a_kernel_must_keep_its_function():
    def swap_function(root):
        first(root, "func.func").erase()
        func.func(*["memref<?xf64>"] * 4, name="take")(lambda *m: memref.store(1.0, m[3], [0]))

    with pytest.raises(vecir.CompileError, match="must keep the function @take and its type"):
        kernel(TAKE).with_options(passes=swap_function)(TABLE, IDX, np.zeros(9))


def test_the_cache_tells_passes_apart_by_what_they_do(tmp_path, monkeypatch):
    stored, store = [], cache.store
    monkeypatch.setenv("VECIR_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "store", lambda *entry: stored.append(entry) or store(*entry))
    cached, out = kernel(TAKE).with_options(cache=True), np.zeros(9)
    for passes, sign, entries in ([], 1, 1), ([subtract], -1, 2), ([subtract], -1, 2):
        cached.with_options(passes=passes)(TABLE, IDX, out)
        assert np.array_equal(out, TABLE[IDX] + sign) and len(stored) == entries


def test_passes_are_pickled_as_text():
    def scaled(value, times):
        return value if times == 0 else scaled(value * factor, times - 1)

    @vecir.pattern("arith.addf")
    def local(op):
        return arith.subf(op.operands[0], scaled(op.operands[1], 2))

    factor, out = 3.0, np.zeros(9)
    take = kernel(TAKE).with_options(passes=["cse", local], width=8)
    executable = vecir.compile(TEXT, passes=local)
    take, function, pattern = pickle.loads(pickle.dumps((take, executable.f, local)))
    take(TABLE, IDX, out)
    assert np.array_equal(out, TABLE[IDX] - 9) and "width 8" in take.inspect(TABLE, IDX, out).report
    assert function(3.0, 5.0, out) == run(vecir.parse(TEXT).run_passes(pattern))[0] == -165
