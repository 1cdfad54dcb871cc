"""Kernels and executables on a cluster of worker processes, on the loopback interface."""

import os

import dask
import dask.array as da
import distributed  # noqa: F401 (its settings must exist before they are changed)
import numpy as np
import psutil
import pytest
from dask.base import tokenize
from doc_examples import run_examples
from kernel_tools import define, kernel
from processes import run_python

import vecir

TAKE = """
def take(idx):
    out = np.empty(len(idx))
    for i in lanes(len(idx)):
        out[i] = TABLE[idx[i]] * SCALE
    return out
"""
SQUARE = "func.func @square(%x: i64) -> i64 { %y = arith.muli %x, %x : i64\n return %y : i64 }"
TOKENS = f"""
import pickle
import numpy as np
import vecir
from dask.base import tokenize

A, B, C = 1, (2.0, np.sqrt), np.arange(3)

@vecir.jit
def inner(x):
    return B[1](x) + A + B[0]

@vecir.jit
def outer(x, y=2):
    return inner(x) + C[y] + np.pi

module = vecir.parse({SQUARE!r})
for value in (outer, module, vecir.compile(module), vecir.compile(module).square):
    token = tokenize(value, ensure_deterministic=True)
    assert token == tokenize(pickle.loads(pickle.dumps(value)))
    print(token)
"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """The cluster of the manual, once its examples have run."""
    patience = {f"distributed.comm.timeouts.{name}": "600s" for name in ("connect", "tcp")}
    with dask.config.set(patience, temporary_directory=tmp_path_factory.mktemp("dask")):
        names = run_examples("dask.md")
        with names["cluster"], names["client"]:
            yield names["client"]


def test_the_workers_are_other_processes_on_loopback(client):
    pids = {os.getpid(), *client.run(os.getpid).values()}
    sockets = [socket for pid in pids for socket in psutil.Process(pid).net_connections()]
    assert len(pids) == 3
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}


def test_each_worker_compiles_once_for_many_tasks(client, rng):
    def compilations():
        return vecir._kernels.kernel._shared_slot.cache_info().misses

    table, keys = rng.random(50), rng.integers(-50, 50, 4000)
    take = kernel(TAKE, TABLE=table, SCALE=2)
    before = client.run(compilations)
    values = da.from_array(keys, chunks=100).map_blocks(take, dtype=float).compute()
    assert np.array_equal(values, table[keys] * 2)
    assert max(count - before[worker] for worker, count in client.run(compilations).items()) == 1


def test_a_changed_global_gives_a_new_task(client):
    take = kernel(TAKE, TABLE=np.array([1.0, 2.0]), SCALE=2)
    first = client.submit(take, [1])
    assert first.result() == 4
    take.py_func.__globals__["SCALE"] = 3
    second = client.submit(take, [1])
    assert second.result() == 6
    take.py_func.__globals__["TABLE"][1] = 5
    assert client.submit(take, [1]).result() == 15


def test_threaded_kernels_in_several_tasks_at_once(client, rng):
    count = kernel("""
        def count(keys):
            counts = np.zeros(7, np.int64)
            for i in lanes(len(keys), parallel=True):
                counts[keys[i]] += 1
            return counts
    """)
    client.run(vecir.set_num_threads, 2)
    blocks = list(rng.integers(0, 7, (8, 2**18), np.int8))
    total = sum(client.gather(client.map(count, client.scatter(blocks))))
    assert np.array_equal(total, np.bincount(np.concatenate(blocks)))


def test_a_read_only_block_is_read_but_not_written(client):
    block = client.submit(np.broadcast_to, 1.0, 9)
    assert client.submit(kernel("def f(x):\n    return x.sum()"), block).result() == 9
    with pytest.raises(ValueError, match="'x' is written to"):
        client.submit(kernel("def f(x):\n    x[0] = 2"), block).result()


def test_errors_come_back_with_their_place(client):
    take = kernel(TAKE, TABLE=np.ones(2), SCALE=2)
    name = take.py_func.__code__.co_filename
    with pytest.raises(IndexError, match=f"{name}:4"):
        client.submit(take, [2]).result()
    with pytest.raises(vecir.CompileError, match=rf"{name}:4:.*\n.*TABLE\[idx\[i\]\]"):
        client.submit(take, [0.5]).result()


def test_modules_executables_and_functions(client):
    module = vecir.parse(SQUARE)
    executable = client.submit(vecir.compile, module).result()
    assert client.gather(client.map(executable.square, range(4))) == [0, 1, 4, 9]
    assert client.submit(lambda sent: sent.square(5), executable).result() == 25


def test_tokens_are_the_same_in_every_process(tmp_path):
    script = tmp_path / "tokens.py"
    script.write_text(TOKENS)
    first, second = (run_python(script, PYTHONHASHSEED=seed).split() for seed in "12")
    assert first == second
    assert len(set(first)) == 4


def test_tokens_differ_where_results_could():
    function, tokens = define(TAKE, TABLE=np.ones(2)), []
    for scale in (1, 1.0, True, np.float32(1), np.int8(1), 0.0, -0.0):
        function.__globals__["SCALE"] = scale
        tokens.append(tokenize(vecir.jit(function)))
    for options in ({"fastmath": True}, {"boundscheck": False}):
        tokens.append(tokenize(vecir.jit(function, **options)))
    caller = kernel("def f(idx):\n    return take(idx)", take=vecir.jit(function))
    tokens.append(tokenize(caller))
    function.__globals__["TABLE"][0] = 2
    tokens.append(tokenize(caller))
    assert len(set(tokens)) == len(tokens)
