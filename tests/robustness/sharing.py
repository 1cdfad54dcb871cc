"""The child process of test_sharing.py. Its argument names the case to run."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
import time

import numpy as np

if sys.argv[1] == "numba_first":
    import numba

    assert numba.njit(lambda: 1)() == 1

import vecir

X = np.arange(10**6)
SUM = int(X.sum())


def total(x):
    s = 0
    for i in vecir.prange(len(x)):
        s += x[i]
    return s


kernel = vecir.jit(total)


@vecir.jit
def spin(x, prints):
    for i in vecir.prange(len(x)):
        n = x[i]
        while n != 0:
            n = n * 3 | 1
        x[i] = n
    while prints:
        print(end="")


def compile_and_call(_=None):
    return int(vecir.jit(total)(X)), int(kernel(X))


def for_ever(action, *args):
    """Repeats the action on a daemon thread."""

    def repeat():
        while True:
            action(*args)

    threading.Thread(target=repeat, daemon=True).start()


def fork_beside(action, *args):
    for_ever(action, *args)
    for _ in range(5):
        time.sleep(0.02)
        if os.fork() == 0:
            os._exit(compile_and_call() != (SUM, SUM))
        assert os.wait()[1] == 0


def pool(method):
    compile_and_call()
    with multiprocessing.get_context(method).Pool(2) as workers:
        assert workers.map(compile_and_call, range(2)) == [(SUM, SUM)] * 2
    assert compile_and_call() == (SUM, SUM)


def with_numba():
    assert compile_and_call() == (SUM, SUM)
    import numba

    assert numba.njit(lambda x: x[-1] + 1)(X) == len(X)
    assert compile_and_call() == (SUM, SUM)


def exit_beside(action, *args):
    for_ever(action, *args)
    time.sleep(0.1)


def spinning(value, prints):
    spin(np.zeros(2, int), False)
    return spin, np.full(10**6, value), prints


def long_module(length):
    """Nearly all the time to compile it is LLVM's."""

    def chain(x):
        for i in range(length):
            x = x * x + float(i)
        return x

    return vecir.build("f64", name="f")(chain)


def is_in_llvm():
    """For the main thread, LLVM gets a thread that Python does not know."""
    return len(os.listdir("/proc/self/task")) > threads_before


def during_llvm(action):
    """A thread can see that the main one waits for LLVM only if that has let go of the GIL."""
    global threads_before
    module, is_ready = long_module(4000), threading.Event()

    def watch():
        is_ready.wait()
        while not is_in_llvm():
            time.sleep(0.001)
        action()
        threading.Event().wait()

    threading.Thread(target=watch, daemon=True).start()
    threads_before = len(os.listdir("/proc/self/task"))
    is_ready.set()
    return vecir.compile(module)


def interrupt_llvm():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        during_llvm(lambda: os.kill(os.getpid(), signal.SIGINT))
    except KeyboardInterrupt:
        assert is_in_llvm()
    else:
        raise AssertionError


def interrupt_llvm_and_go_on():
    interrupt_llvm()
    assert vecir.compile(long_module(2)).f(3.0) == 82
    if os.fork() == 0:
        os._exit(compile_and_call() != (SUM, SUM))
    assert os.wait()[1] == 0


def fork_in_a_handler_during_llvm():
    children = []
    signal.signal(signal.SIGUSR1, lambda *_: children.append(os.fork()))
    result = during_llvm(lambda: os.kill(os.getpid(), signal.SIGUSR1)).f(0.0)
    if children == [0]:
        os._exit(int(result != np.inf))
    assert result == np.inf and os.wait()[1] == 0


CASES = {
    "llvm_interrupted": interrupt_llvm_and_go_on,
    "llvm_interrupted_before_exit": interrupt_llvm,
    "llvm_forked": fork_in_a_handler_during_llvm,
    "fork_while_compiling": lambda: fork_beside(compile_and_call),
    "fork_while_launching": lambda: fork_beside(kernel, X),
    "fork_while_the_pool_is_busy": lambda: fork_beside(*spinning(1, False)),
    "pool_by_fork": lambda: pool("fork"),
    "pool_by_spawn": lambda: pool("spawn"),
    "numba_first": with_numba,
    "numba_second": with_numba,
    "exit_while_compiling": lambda: exit_beside(compile_and_call),
    "exit_while_running": lambda: exit_beside(*spinning(1, False)),
    "exit_while_printing": lambda: exit_beside(*spinning(0, True)),
    "exit_while_launching": lambda: exit_beside(kernel, X),
}

vecir.set_num_threads(2)
if __name__ == "__main__":
    faulthandler.dump_traceback_later(600, exit=True)
    CASES[sys.argv[1]]()
    faulthandler.cancel_dump_traceback_later()
    print("done")
