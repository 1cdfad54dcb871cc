"""The child process of test_runtime.py. Its arguments name the cases to run."""

import ctypes
import faulthandler
import os
import platform
import signal
import sys
import threading
import time

if "gevent" in sys.argv:
    from gevent import monkey

    monkey.patch_all()
if "imported_by_a_thread" in sys.argv:
    importer = threading.Thread(target=__import__, args=("vecir",))
    importer.start()
    importer.join()

import numpy as np
import pytest
from kernel_tools import kernel

import vecir

spin = kernel("def f(n):\n    while n:\n        n = n * 3 | 1\n    return n")
square = kernel("def f(x, out):\n    for i in prange(len(x)):\n        out[i] = x[i] * x[i]")

# Each iteration waits at its gate. One that ran twice, or only in part, would leave another count.
count_at_gate = kernel("""
    def f(gate, counts, bad):
        total = 0
        for i in prange(len(counts)):
            counts[i] += 1
            while gate[i] == 0:
                counts[i] |= 16
            counts[i] = (counts[i] | 16) + 1
            total += i // (i - bad)
        return total
""")


def after_a_moment(handler, every=0):
    signal.signal(signal.SIGALRM, lambda *_: handler())
    signal.setitimer(signal.ITIMER_REAL, 0.02, every)


def assert_interrupted(function, *args, once=lambda: True):
    def interrupt():
        if once():
            signal.raise_signal(signal.SIGINT)
        else:
            after_a_moment(interrupt)

    after_a_moment(interrupt)
    with pytest.raises(KeyboardInterrupt):
        function(*args)


def ctrl_c():
    spin(0)
    assert_interrupted(spin, 1)
    assert spin(0) == 0


gevent = imported_by_a_thread = ctrl_c


def ctrl_c_on_threads():
    count_at_gate(np.ones(3, int), np.zeros(3, int), -1)
    assert_interrupted(count_at_gate, np.zeros(3, int), np.zeros(3, int), -1)


def ctrl_c_in_heavy_passes():
    """Each pass over `x` would take minutes."""
    for loop in ("range", "lanes"):
        nest = kernel(f"""
            def f(x, times):
                for _ in range(times):
                    for i in {loop}(len(x)):
                        y = x[i] + 1.0
                        for k in range(500):
                            y = math.sin(y) + k
                        x[i] = y
        """)
        x = np.zeros(3 * 10**7)
        nest(x, 0)
        assert_interrupted(nest, x, 2, once=lambda x=x: x[0])
        assert x[0] and not x[len(x) // 10]


def a_failure_stops_later_tasks():
    def call(bad):
        gate = (np.arange(30) <= bad).astype(int)
        with pytest.raises(ZeroDivisionError):
            count_at_gate(gate, np.zeros(30, int), bad)
        return True

    ended = [call(bad) for bad in (0, 1, 2, 17)]
    caller = threading.Thread(target=lambda: ended.extend(call(bad) for bad in (0, 1, 2, 17)))
    caller.start()
    caller.join()
    assert ended == [True] * 8


def a_failure_stops_the_tasks_of_later_tasks():
    compiled = vecir.compile("""
        func.func private @endless(%task: index) {
          cf.br ^again
        ^again:
          cf.br ^again
        }
        func.func private @outer(%task: index, %wait: index) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          %is_later = arith.cmpi ne, %task, %c0 : index
          scf.if %is_later { vecir.launch %c2 x @endless() }
          scf.for %i = %c0 to %wait step %c1 { vecir.poll }
          cf.assert %is_later, "the first task"
          return
        }
        func.func @f(%tasks: index, %wait: index) {
          vecir.launch %tasks x @outer(%wait : index)
          return
        }
    """)
    with pytest.raises(AssertionError, match="the first task"):
        compiled.f(3, 10**7)


def fork_in_a_handler():
    """Both processes return into the loop, while each of its threads is in the middle of a task."""
    gate, counts, children = np.ones(9, int), np.zeros(9, int), []
    count_at_gate(gate, counts, -1)
    gate[:] = counts[:] = 0

    def fork():
        if np.count_nonzero(counts) == 3 and not children:
            children.append(None)
            children[0] = os.fork()
            if children == [0]:  # A child that hangs must not outlast the test.
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(60)
            assert count_at_gate(np.ones(9, int), np.zeros(9, int), -1) == 0
            gate[:] = 1

    after_a_moment(fork, every=0.02)
    total = count_at_gate(gate, counts, 10)
    signal.setitimer(signal.ITIMER_REAL, 0)
    is_right = total == sum(i // (i - 10) for i in range(9)) and counts.tolist() == [18] * 9
    if children == [0]:
        os._exit(not is_right or count_at_gate(gate, counts, 10) != total)
    assert is_right and os.wait()[1] == 0


def fork_on_a_small_stack():
    gate, children = np.ones(3, int), []
    count_at_gate(gate, np.zeros(3, int), -1)
    gate[:] = 0
    after_a_moment(lambda: (children.append(os.fork()), gate.fill(1)))
    try:
        assert count_at_gate(gate, np.zeros(3, int), -1) == 0
    except RuntimeError as error:
        os._exit(children != [0] or "lack of stack" not in str(error))
    assert os.wait()[1] == 0


def float_mode():
    """The pool starts under another rounding mode, and each call then has its own."""
    upward = {"x86_64": 0x800, "aarch64": 0x400000}[platform.machine()]
    x, out = np.random.default_rng(0).random(10**6), np.empty(10**6)
    square(x[:1], out)
    for mode in (upward, 0, upward, 0):
        ctypes.CDLL("libm.so.6").fesetround(mode)
        for _ in range(5):
            square(x, out)
            assert np.array_equal(out, x * x)


def pinned_caller():
    def call_pinned():
        os.sched_setaffinity(0, [min(cpus)])
        square(x, x)

    def cpus_of_all_threads():
        return [os.sched_getaffinity(int(task)) for task in threads() - before]

    def threads():
        return {*os.listdir("/proc/self/task")}

    cpus, x, before = os.sched_getaffinity(0), np.ones(999), threads()
    caller = threading.Thread(target=call_pinned)
    caller.start()
    caller.join()
    while os.path.exists(f"/proc/self/task/{caller.native_id}"):
        os.sched_yield()
    assert cpus_of_all_threads() == [cpus] * 2
    call_pinned()
    os.sched_setaffinity(0, cpus)
    time.sleep(0.001)
    square(x, x)
    assert cpus_of_all_threads() == [cpus] * 2


faulthandler.dump_traceback_later(60, exit=True)
signal.signal(signal.SIGINT, signal.default_int_handler)
vecir.set_num_threads(3)
vecir._core.exchange_work_per_thread(1)
for name in sys.argv[1:]:
    globals()[name]()
print("done")
