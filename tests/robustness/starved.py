"""The child process of test_allocation.py, in which memory really runs out."""

import sys

import numpy as np
from resources import address_space_to_spare

import vecir
from vecir import _core

TEXT = """memref.global @table : memref<20000000xi8> = dense<0>
func.func @f(%i: index) -> i8 {
  %table = memref.get_global @table : memref<20000000xi8>
  %0 = memref.load %table[%i] : memref<20000000xi8>
  return %0 : i8
}"""


@vecir.jit
def doubled(x, scale=2):
    out = np.empty(len(x))
    for i in vecir.prange(len(x)):
        out[i] = x[i] * scale
    return out, out[1:], len(x)


def address_space():
    """LLVM, which would end the process, is not started without enough. A loop whose threads cannot
    start does without them."""
    outcomes, x = [], np.ones(9)
    doubled(x)
    vecir.set_num_threads(3)
    _core.exchange_work_per_thread(1)
    for megabytes in (1, 4, 16, 32, 64, 128):
        with address_space_to_spare(megabytes << 20):
            assert doubled(x)[0].sum() == 18
            try:
                outcomes.append(vecir.compile(TEXT).f(5))
            except MemoryError:
                outcomes.append(None)
    assert outcomes[0] is None and outcomes[-1] == 0


def fail_each_python_allocation(action):
    import _testcapi

    expected, successes, number = repr(action()), 0, 0
    while successes < 10:
        _testcapi.set_nomemory(number, number + 1)
        try:
            result = action()
        except MemoryError:
            result = None
        finally:
            _testcapi.remove_mem_hooks()
        assert result is None or repr(result) == expected
        successes, number = 0 if result is None else successes + 1, number + 1
    assert number > 10


def describe(module):
    ops = _core.Builder(module).root().nested()
    users = [len(value.users()) for op in ops for value in op.results]
    return users, [
        (op.name, op.place, op.attributes(), op.group_ends(), len(op.regions())) for op in ops
    ]


def visit_each_constant(builder):
    builder.rewrite(("arith.constant",), id)
    return builder.finish()


def python_objects():
    """Straight into the extension, as parts of Python's own library do not survive this."""
    module, x = vecir.parse(TEXT.replace("20000000", "9"))._handle, np.ones(300, ">f8")
    step = "visit", visit_each_constant
    fail_each_python_allocation(lambda: describe(_core.parse(TEXT.encode(), "name")))
    fail_each_python_allocation(lambda: module.run_passes(("cse", step), []).to_text(True))
    fail_each_python_allocation(lambda: _core.compile(module, True, 0, None, False, (step,), True))
    fail_each_python_allocation(lambda: doubled(x, scale=3))
    fail_each_python_allocation(_core.passes)


globals()[sys.argv[1]]()
assert vecir.compile(TEXT).f(5) == 0
print("recovered")
