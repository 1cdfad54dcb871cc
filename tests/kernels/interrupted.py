"""The child process of test_interrupts.py. It runs each case in turn, prints "running" when it
wants a SIGINT, and then prints how the case ended."""

import os
import signal
import threading
import time

import numpy as np
from resources import heap_bytes

import vecir
from vecir import lanes, prange

ENDLESS = 2**62


@vecir.jit
def spin(n):
    while n != 0:
        n = n * 3 | 1
    return n


@vecir.jit
def do_nothing(forever):
    while forever:
        pass


@vecir.jit
def count(n):
    h = 0
    for i in range(n):
        h = h * 3 ^ i
    return h


@vecir.jit
def count_in_lanes(n):
    h = 0
    for i in lanes(n):
        h ^= i * i
    return h


@vecir.jit
def spin_in_lanes(x):
    for i in lanes(len(x)):
        while x[i] != 0:
            x[i] = x[i] * 3 | 1


@vecir.jit
def spin_on_threads(x):
    for i in prange(len(x)):
        n = x[i]
        while n != 0:
            n = n * 3 | 1
        x[i] = n


@vecir.jit
def sum_again(x, times):
    total = 0
    for _ in range(times):
        for i in prange(len(x)):
            total += x[i]
    return total


@vecir.jit
def add_up(x):
    return x.sum()


def broadcast():
    return np.lib.stride_tricks.as_strided(np.ones(1, int), (10**15,), (0,))


@vecir.jit
def hold_a_buffer(size):
    buffer = np.ones(size, np.int64)
    while buffer[0]:
        buffer[1] += 1


compiled = vecir.compile("""
func.func @cycle(%n: i64) {
  cf.br ^ping
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}
func.func @copy(%a: memref<?xi64, strided<[?]>>, %b: memref<?xi64, strided<[?]>>) {
  memref.copy %a, %b : memref<?xi64, strided<[?]>> to memref<?xi64, strided<[?]>>
  return
}
llvm.func @raw_cycle() {
  llvm.br ^again
^again:
  llvm.br ^again
}
func.func @branch_twice(%depth: i64) {
  %one = arith.constant 1 : i64
  %deeper = arith.cmpi sgt, %depth, %one : i64
  scf.if %deeper {
    %less = arith.subi %depth, %one : i64
    func.call @branch_twice(%less) : (i64) -> ()
    func.call @branch_twice(%less) : (i64) -> ()
  }
  return
}
""")


def interrupt(function, *args):
    asking = threading.Timer(0.02, os.write, (1, b"running\n"))
    try:
        asking.start()
        function(*args)
        os._exit(1)  # The call was to be endless.
    finally:
        asking.join()


def while_waiting_for_workers():
    """The caller takes the first task, which has nothing to do, and a worker the second."""
    x = np.zeros(2 * 10**6, int)
    x[-1] = 1
    interrupt(spin_on_threads, x)


def buffers_are_freed():
    size, before = 5 * 10**6, heap_bytes()
    try:
        interrupt(hold_a_buffer, size)
    finally:
        assert heap_bytes() - before < size


def with_a_later_handler():
    """The kernel outlives two runs of the handler, which calls kernels itself."""
    totals = []

    def handler(*_):
        totals.append(sum_again(np.arange(1000), 1))
        if totals == [499500] * 3:
            raise TimeoutError
        os.write(1, b"running\n")

    before = signal.signal(signal.SIGINT, handler)
    try:
        interrupt(spin_on_threads, np.ones(3, int))
    finally:
        signal.signal(signal.SIGINT, before)


def after_fork():
    """Forks from another thread than the main one, while a timer runs."""

    def fork():
        if os.fork() == 0:
            signal.signal(signal.SIGALRM, lambda *_: os._exit(7))
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            spin_on_threads(np.ones(3, int))

    count(10**7)
    forker = threading.Thread(target=fork)
    forker.start()
    forker.join()
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 7


def beside_another_thread():
    threading.Thread(target=spin, args=(1,), daemon=True).start()
    interrupt(spin, 1)


def no_thread_stays():
    while len(os.listdir("/proc/self/task")) > lasting_threads:
        time.sleep(0.01)


CASES = {
    "while": lambda: interrupt(spin, 1),
    "empty": lambda: interrupt(do_nothing, True),
    "range": lambda: interrupt(count, ENDLESS),
    "lanes": lambda: interrupt(count_in_lanes, ENDLESS),
    "while in lanes": lambda: interrupt(spin_in_lanes, np.ones(9, int)),
    "threads": lambda: interrupt(spin_on_threads, np.ones(3, int)),
    "waiting": while_waiting_for_workers,
    "launches": lambda: interrupt(sum_again, np.arange(1000), ENDLESS),
    "cycle": lambda: interrupt(compiled.cycle, 0),
    "recursion": lambda: interrupt(compiled.branch_twice, 99),
    "raw cycle": lambda: interrupt(compiled.raw_cycle),
    "broadcast": lambda: interrupt(add_up, broadcast()),
    "broadcast on threads": lambda: interrupt(sum_again, broadcast(), 1),
    "copy": lambda: interrupt(compiled.copy, broadcast(), broadcast()),
    "buffers": buffers_are_freed,
    "handler": with_a_later_handler,
    "fork": after_fork,
    "idle": no_thread_stays,
    "beside": beside_another_thread,
}


def check_short_calls():
    zeros = np.zeros(3, int)
    assert (spin(0), count(3), count_in_lanes(3), sum_again(np.arange(1000), 2)) == (
        0,
        1,
        5,
        999000,
    )
    do_nothing(False)
    spin_in_lanes(zeros)
    spin_on_threads(zeros)


signal.signal(signal.SIGINT, signal.default_int_handler)
vecir.set_num_threads(3)
vecir._core.exchange_work_per_thread(1)
check_short_calls()
add_up(broadcast()[:2])
sum_again(broadcast()[:2], 1)
try:
    hold_a_buffer(0)
except IndexError:
    lasting_threads = len(os.listdir("/proc/self/task"))
for name, case in CASES.items():
    try:
        outcome = case()
    except (KeyboardInterrupt, TimeoutError) as error:
        outcome = type(error).__name__
    check_short_calls()
    print(f"{name}: {outcome}", flush=True)
