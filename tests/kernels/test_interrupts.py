"""Ctrl-C in compiled code."""

import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from kernel_tools import kernel

import vecir


@pytest.fixture(scope="module")
def outcomes():
    script = Path(__file__).with_name("interrupted.py")
    found = {}
    with subprocess.Popen(
        [sys.executable, script],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as child:
        watchdog = threading.Timer(600, os.killpg, (child.pid, signal.SIGKILL))
        watchdog.start()
        for line in child.stdout:
            if line == "running\n":
                child.send_signal(signal.SIGINT)
            else:
                found.update([line.strip().split(": ")])
        watchdog.cancel()
    return {**found, "exit": child.returncode}


@pytest.mark.parametrize(
    "case",
    [
        *("while", "empty", "range", "lanes", "while in lanes", "cycle", "recursion"),
        *("threads", "waiting", "launches", "buffers", "beside"),
        *("raw cycle", "broadcast", "broadcast on threads", "copy"),
    ],
)
def test_ctrl_c_ends_the_call(outcomes, case):
    assert outcomes[case] == "KeyboardInterrupt"


def test_the_call_goes_on_until_a_handler_raises(outcomes):
    assert outcomes["handler"] == "TimeoutError"


def test_signals_are_handled_after_fork(outcomes):
    assert outcomes["fork"] == "None"


def test_no_timer_outlasts_the_calls_or_holds_up_the_exit(outcomes):
    assert (outcomes["idle"], outcomes["exit"]) == ("None", 0)


@pytest.mark.parametrize("loop", ["range", "lanes"])
@pytest.mark.parametrize("step", [1, 3])
def test_a_loop_in_strips_runs_each_iteration_once(loop, step):
    compiled = kernel(f"""
        def f(start, stop):
            count, bits = 0, 0
            for i in {loop}(start, stop, {step}):
                count += 1
                bits ^= i
            return count, bits
    """)
    for length in (-5, 0, 1, 2**14, 2**14 + 1, 3 * 2**14, 2**19 + 7):
        for start in (-9, 2**63 - 1 - max(length, 0)):
            expected = start + np.arange(0, length, step)
            assert compiled(start, start + length) == (
                len(expected),
                np.bitwise_xor.reduce(expected),
            )


@pytest.mark.parametrize(
    ("upper", "index", "polls"), [("%n", "%j", 1), ("%c8", "%i", 1), ("%n", "%i", 2)]
)
def test_an_inner_loop_polls_unless_an_array_or_a_constant_bounds_it(upper, index, polls):
    module = vecir.parse(f"""
        func.func @f(%a: memref<?xindex>, %n: index) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c8 = arith.constant 8 : index
          scf.for %i = %c0 to %n step %c1 {{
            scf.for %j = %c0 to {upper} step %c1 {{
              memref.store %j, %a[{index}] : memref<?xindex>
            }}
          }}
          return
        }}
    """)
    assert module.run_passes("insert-polls").to_text().count("vecir.poll") == polls


def test_a_poll_reads_the_flag_that_the_call_points_to():
    llvm = kernel("def f(n):\n    while n:\n        n *= 3\n    return n").inspect(1).llvm
    assert re.search(r"(%\w+) = load (ptr|i8\*),.*load volatile i8, \2 \1,", llvm, re.DOTALL)


@pytest.mark.parametrize(("squarings", "polls"), [(1, 0), (200, 1)])
def test_one_pass_over_an_array_polls_only_if_it_does_much(squarings, polls):
    body = "\n".join(f"%x{k + 1} = arith.mulf %x{k}, %x{k} : f32" for k in range(squarings))
    module = vecir.parse(f"""
        func.func @f(%a: memref<?xf32>, %start: index, %stop: index, %step: index) {{
          scf.for %i = %start to %stop step %step {{
            %x0 = memref.load %a[%i] : memref<?xf32>
            {body}
            memref.store %x{squarings}, %a[%i] : memref<?xf32>
          }}
          return
        }}
    """)
    assert module.run_passes("insert-polls").to_text().count("vecir.poll") == polls
