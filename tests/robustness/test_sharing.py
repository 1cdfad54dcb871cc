"""vecir shares its process with other threads, with forks and with Numba, and lets it exit."""

import importlib.util
import sys
import sysconfig
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from kernel_tools import INT_TYPES, define, kernel
from processes import run_python

import vecir
from vecir._frontend.text import Text


def run_case(name):
    assert run_python(Path(__file__).with_name("sharing.py"), name) == "done\n"


@pytest.mark.parametrize("doing", ["compiling", "launching", "the_pool_is_busy"])
def test_fork_beside_a_busy_thread(doing):
    run_case(f"fork_while_{doing}")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    run_case(f"pool_by_{method}")


@pytest.mark.parametrize("doing", ["compiling", "running", "printing", "launching"])
def test_exit_beside_a_busy_daemon_thread(doing):
    run_case(f"exit_while_{doing}")


@pytest.mark.skipif(not importlib.util.find_spec("numba"), reason="needs Numba")
@pytest.mark.parametrize("order", ["first", "second"])
def test_numba_and_its_own_llvm_may_be_loaded_too(order):
    run_case(f"numba_{order}")


@pytest.mark.parametrize("case", ["interrupted", "interrupted_before_exit", "forked"])
def test_threads_and_signal_handlers_run_while_llvm_works(case):
    run_case(f"llvm_{case}")


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free threading")
def test_the_gil_stays_off():
    assert run_python("-c", "import sys, vecir; print(sys._is_gil_enabled())") == "False\n"


def at_once(action, count=4):
    barrier, interval = threading.Barrier(count), sys.getswitchinterval()

    def start(number):
        barrier.wait()
        return action(number)

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(count) as pool:
            return list(pool.map(start, range(count)))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.usefixtures("eager_threads")
def test_threads_compile_and_call_one_kernel_at_once():
    compiled = kernel(
        """
        def f(x):
            s = 0.0
            for i in prange(len(x)):
                s += g(x[i])
            return s
        """,
        g=kernel("def g(x):\n    return x * 0.5"),
    )

    def call_with_each_dtype(number):
        return [compiled(np.arange(100 + number, dtype=dtype)) for dtype in INT_TYPES[:3] * 20]

    assert at_once(call_with_each_dtype) == [[n * (n - 1) / 4] * 60 for n in range(100, 104)]


def test_threads_build_and_compile_modules_at_once():
    shared = vecir.build("i64", name="f")(lambda x: x * x)

    def work(number):
        own = vecir.build("i64", name="f")(lambda x: sum([x] * 50, number))
        return vecir.compile(own).f(1), vecir.compile(shared.run_passes("cse")).f(number)

    assert at_once(work) == [(50 + n, n * n) for n in range(4)]


def test_threads_read_and_copy_one_module_at_once():
    seen = kernel("def f(t, at):\n    return t[at].sum()").inspect(np.ones(3), np.ones(3, int))
    module, expected = vecir.parse(seen.ir), vecir.parse(seen.ir)

    def read(shared):
        ops = [(op.attributes, op.result_types, len(op.regions)) for op in shared.walk()]
        return ops, shared.to_text(generic=True), str(shared.run_passes("cse"))

    assert at_once(lambda _: [read(module) for _ in range(20)]) == [[read(expected)] * 20] * 4


def test_threads_edit_one_module_at_once():
    module = vecir.build("i64", name="f")(lambda x: sum([x] * 400, x))

    def subtract(root):
        sums = [op for op in root.walk() if op.name == "arith.addi"]
        x = sums[0].operands[0]

        def edit(number):
            for op in sums[number::4]:
                op.set_operand("rhs", zero)
                assert len(x.users) <= 401 and "arith.addi" in repr(op)

        with sums[0].before():
            zero = x - x
        at_once(edit)

    assert vecir.compile(module.run_passes(subtract)).f(7) == 7


def test_threads_call_a_kernel_while_others_rebind_its_global_and_compile():
    compiled, filters = (
        kernel("def f(x):\n    return x * (2 + 3) * S[0]", S=(1,)),
        warnings.filters[:],
    )

    def work(number):
        for turn in range(2000):
            if turn % 500 == 0:
                compiled.py_func.__globals__["S"] = (turn // 1000 + 1,)
            assert compiled(np.dtype(INT_TYPES[number]).type(2)) in (10, 20)

    at_once(work)
    assert warnings.filters == filters


def test_threads_call_one_ufunc_that_writes_to_an_input():
    bump = vecir.guvectorize("(f8[:],)", "(n)")(define("def f(row):\n    row += 1"))

    def work(number):
        rows = np.zeros((3, 2), "f4")
        for _ in range(50):
            bump(rows)
        return rows.sum()

    assert at_once(work) == [300] * 4


def test_code_lives_until_its_last_call_returns():
    compiled = kernel(
        "def f(x):\n    x[0] = 1\n    while x[1] == 0:\n        print(end='')\n    return SCALE",
        SCALE=1,
    )
    flags = np.zeros(2, int)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(compiled, flags)
        while not flags[0] and not running.done():
            pass
        compiled.py_func.__globals__["SCALE"] = 2
        assert compiled(np.ones(2, int)) == 2
        flags[1] = 1
        assert running.result() == 1


def test_a_compile_that_another_overtakes_shares_its_syntax_tree(monkeypatch):
    compiled = kernel("def f(x):\n    for i in lanes(len(x)):\n        x[i] += i\n    return x")
    parse = Text.parse

    def parse_after_another_call(text):
        monkeypatch.undo()
        assert compiled(np.zeros(3, int)).tolist() == [0, 1, 2]
        return parse(text)

    monkeypatch.setattr(Text, "parse", parse_after_another_call)
    assert compiled(np.ones(3)).tolist() == [1, 2, 3]
