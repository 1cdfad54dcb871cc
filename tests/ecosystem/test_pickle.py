"""Kernels, modules and executables travel by value, and compile again where they arrive."""

import copy
import dataclasses
import inspect
import pickle
import pickletools
import traceback
import types
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from kernel_tools import define, kernel
from processes import run_python

import vecir
from vecir import _core, _options
from vecir.dialects import memref

LOAD = """\
func.func @load(%table: memref<?xf64>, %i: index) -> f64 {
  %value = memref.load %table[%i] : memref<?xf64>
  return %value : f64
}
"""
COUNTER = """
memref.global @count : memref<i64> = dense<5>
func.func @add(%step: i64) -> i64 {
  %count = memref.get_global @count : memref<i64>
  %old = memref.load %count[] : memref<i64>
  %new = arith.addi %old, %step : i64
  memref.store %new, %count[] : memref<i64>
  return %new : i64
}
"""
SENDER = """\
import pickle, sys
import numpy as np
from vecir import jit, lanes as L

TABLE = np.array([1.0, 2.0, 4.0])

@jit
def look_up(k):
    return TABLE[k]

@jit
def total(idx):
    s = 0.0
    for i in L(len(idx)):
        s += look_up(idx[i])
    return s

open(sys.argv[1], "wb").write(pickle.dumps(total))
"""


@pytest.fixture(params=[pickle, cloudpickle], ids=lambda module: module.__name__)
def sent(request):
    return lambda value: pickle.loads(request.param.dumps(value))


@pytest.fixture
def compilations(monkeypatch):
    calls, compile = [], _core.compile
    monkeypatch.setattr(_core, "compile", lambda *args: calls.append(args) or compile(*args))
    return calls


def test_a_closure_with_all_that_it_uses(sent):
    @dataclasses.dataclass
    class Settings:
        offset: float
        inner: object
        unpicklable: object = (_ for _ in ())

    settings, weights = Settings(0.5, types.SimpleNamespace(dtype=np.float32)), np.arange(4.0)
    library = types.ModuleType("nowhere_to_be_imported")
    library.root, library.pair = np.sqrt, (weights, 3)

    @vecir.jit
    def weigh(k, by=weights):
        return by[k] + library.pair[0][k] * library.pair[1]

    @vecir.jit(fastmath=True, gather="scalar")
    def spread(idx: "Undefined", scale=2, /, *more, shift=(1, 2)):  # noqa: F821
        """Some text."""
        out = np.zeros(len(idx), settings.inner.dtype)
        for i in vecir.lanes(weights.size - 4, len(idx)):
            out[i] = library.root(weigh(idx[i])) * scale + settings.offset + shift[1] + len(more)
        return out

    loaded, idx = sent(spread), np.array([1, 0] * 20)
    weights[:] = settings.offset = -1
    for function in (loaded, loaded.py_func, vecir.jit(loaded.py_func), sent(loaded)):
        assert function(idx).tolist() == [6.5, 2.5] * 20
        assert function(idx, 1, 0, 0, shift=(0, 0)).tolist() == [4.5, 2.5] * 20
    for name in ("__name__", "__qualname__", "__module__", "__doc__"):
        assert getattr(loaded, name) == getattr(spread, name)
    assert str(inspect.signature(loaded)) == "(idx, scale=2, /, *more, shift=(1, 2))"
    assert loaded.inspect(idx).llvm.count("fmul") > 0


@pytest.mark.parametrize(
    "options", [{}, {"boundscheck": False}, {"fastmath": True}, {"gather": "hardware"}]
)
def test_options_give_the_same_code(sent, options):
    source = "def f(t, k, out):\n    for i in lanes(len(k)):\n        out[i] = t[k[i]] * 3 + 1"
    original, args = vecir.jit(define(source), **options), (np.ones(3), np.arange(3), np.ones(3))
    expected = original.inspect(*args, cpu="haswell").llvm
    assert sent(original).inspect(*args, cpu="haswell").llvm == expected


def test_the_cache_option_travels(sent, tmp_path, monkeypatch):
    monkeypatch.setenv("VECIR_CACHE_DIR", str(tmp_path))
    assert sent(vecir.jit(define("def f(x):\n    return x + 1"), cache=True))(1) == 2
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_protocol(protocol):
    both = kernel("def f(i):\n    return math.sqrt(T[i])", T=np.array([9.0])), vecir.compile(LOAD)
    function, executable = pickle.loads(pickle.dumps(both, protocol))
    assert function(0) == 3 == executable.load(np.array([3.0]), 0)


def test_a_global_array_stays_one_with_its_other_uses(sent):
    log = np.zeros(1)
    bump = kernel("def f():\n    LOG[0] += 1", LOG=log)
    (first, its_log), (_, other_log) = sent((bump, log)), sent((bump, log))
    first()
    assert (its_log[0], other_log[0], log[0]) == (1, 0, 0)


@pytest.mark.parametrize("afterwards", [None, SENDER.replace("TABLE[k]", "-1")])
def test_a_kernel_from_main_needs_no_file(tmp_path, afterwards):
    script, stored = tmp_path / "sender.py", tmp_path / "total.pickle"
    script.write_text(SENDER)
    run_python(script, stored)
    script.unlink() if afterwards is None else script.write_text(afterwards)

    total = pickle.loads(stored.read_bytes())
    look_up = total.py_func.__globals__["look_up"]
    assert total(np.array([2, 2, 0])) == total.py_func([2, 2, 0]) == 9
    assert vecir.jit(look_up.py_func)(1) == 2
    with pytest.raises(IndexError, match=r"sender\.py:9\)"):
        total(np.array([3]))
    with pytest.raises(IndexError) as plain:
        look_up.py_func(3)
    assert traceback.extract_tb(plain.tb)[-1][:3] == (str(script), 9, "look_up")
    with pytest.raises(vecir.CompileError, match=r"sender\.py:9:12: .*\n    return TABLE\[k\]\n"):
        total(np.array([0.5]))
    assert "s += look_up(idx[i])" in total.inspect(np.array([0])).report


def test_a_kernel_from_ipython(tmp_path):
    stored = tmp_path / "total.pickle"
    shell = "from IPython import InteractiveShell as S; S.instance().run_cell({!r}, True)"
    run_python("-c", shell.format(SENDER), stored, IPYTHONDIR=str(tmp_path))
    total = pickle.loads(stored.read_bytes())
    assert total(np.array([2, 1])) == 6
    with pytest.raises(IndexError, match=r"In\[1\]:9\)"):
        total(np.array([3]))


def test_the_receiver_compiles_for_its_own_cpu(sent, monkeypatch):
    both = kernel("def f(x):\n    return x + 1"), vecir.compile(LOAD)
    sent(both)[0](1)
    monkeypatch.setattr(_options, "running_cpu", "no-such-cpu")
    with pytest.raises(ValueError, match="no-such-cpu"):
        sent(both[0])(1)
    with pytest.raises(ValueError, match="no-such-cpu"):
        sent(both[1])


def test_the_receiver_may_disable_the_jit(sent, compilations, monkeypatch):
    original = kernel("def f(x):\n    return x + 1")
    monkeypatch.setenv("VECIR_DISABLE_JIT", "1")
    plain = sent(original)
    assert (plain(2**70), compilations) == (2**70 + 1, [])
    monkeypatch.delenv("VECIR_DISABLE_JIT")
    assert (sent(plain)(1), len(compilations)) == (2, 1)


def test_copies_share_their_code_and_nothing_else(sent, compilations):
    original = kernel("def f(i):\n    return T[i] * SCALE", SCALE=2, T=None)
    for number in range(5):
        original.py_func.__globals__["T"] = np.array([number])
        assert sent(original)(0) == 2 * number
    assert len(compilations) == 1
    original.py_func.__globals__["SCALE"] = 3
    assert (sent(original)(0), len(compilations)) == (12, 2)


def test_shared_code_warns_once(sent):
    original = kernel("def f(a):\n    for i in lanes(1, len(a)):\n        a[i] = a[i - 1] / 2")
    with pytest.warns(vecir.PerformanceWarning) as seen:
        for _ in range(3):
            sent(original)(np.ones(9))
    assert [w.filename for w in seen] == [original.py_func.__code__.co_filename]


def test_a_name_that_is_missing_is_reported_by_the_call(sent):
    with pytest.raises(vecir.CompileError, match="'late' is not defined"):
        sent(kernel("def f():\n    return late"))()


def test_kernels_may_call_themselves(sent):
    @vecir.jit
    def ping(n):
        return n if n == 0 else helpers.pong(n - 1)

    @vecir.jit
    def pong(n, back=ping):
        return pair[0](n) + pong(0) + back(0) if n else 0

    @vecir.jit
    def outside(n):
        return ping(n)

    helpers, pair = types.SimpleNamespace(pong=pong), (ping, 1)
    new_ping = sent(outside).py_func.__globals__["ping"]
    new_pong = new_ping.py_func.__globals__["helpers"].pong
    variables = new_pong.py_func.__globals__
    assert new_ping is not ping and variables == {"pair": (new_ping, 1), "pong": new_pong}
    assert new_pong.py_func.__defaults__ == (new_ping,)


def test_what_could_never_compile_is_refused():
    names, count = {}, 0
    exec("def typed_in():\n    return 1", names)

    @vecir.jit
    def rebinding():
        nonlocal count

    for refused, reason in [
        (vecir.jit(names["typed_in"]), "cannot find the source text"),
        (vecir.jit(lambda: 1), "a lambda"),
        (rebinding, "cannot rebind"),
    ]:
        with pytest.raises(pickle.PicklingError, match=reason):
            pickle.dumps(refused)


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("programs/*.mlir")))
def test_a_module_keeps_its_ops_and_their_places(path):
    module = vecir.parse(path).run_passes("canonicalize")
    loaded = pickle.loads(pickle.dumps(module))
    assert (str(loaded), list(loaded.walk())) == (str(module), list(module.walk()))


def test_a_module_keeps_its_source(sent, tmp_path):
    path = tmp_path / 'a "naïve" name.mlir'
    path.write_bytes(b"// \xff\nfunc.func private @g()\nfunc.func @f() {\n  call @g() : () -> ()\n")
    path.write_bytes(path.read_bytes() + b"  return\n}")
    module = vecir.parse(path)
    path.unlink()
    with pytest.raises(vecir.CompileError, match=r'"naïve" name.mlir:4:3: .*\n  call @g'):
        vecir.compile(sent(module))


def test_a_built_module_can_still_be_called(sent):
    @vecir.build("memref<?xf64>", "index")
    def load(table, i):
        return memref.load(table, [i])

    loaded = sent(load)

    @vecir.build("memref<?xf64>", "index")
    def doubled(table, i):
        return loaded(table, i) * 2.0

    function = sent(vecir.compile(doubled).doubled)
    assert function(np.array([4.0]), 0) == 8
    line = test_a_built_module_can_still_be_called.__code__.co_firstlineno + 3
    with pytest.raises(IndexError, match=rf"test_pickle\.py:{line}\)"):
        function(np.array([4.0]), 1)


def test_executables_and_functions_compile_once(sent, compilations, request):
    executable = vecir.compile(f"{LOAD}// Compiled only by {request.node.name}")
    for _ in range(3):
        assert sent(executable).load(np.arange(3.0), 2) == sent(executable.load)([0, 2.0], 1) == 2
    assert len(compilations) == 2
    with pytest.raises(IndexError, match=r"<string>:2\)"):
        sent(executable.load)(np.arange(3.0), 3)


def test_an_executable_keeps_its_options(sent):
    unchecked = sent(vecir.compile(LOAD, boundscheck=False))
    assert unchecked.load(np.arange(9.0)[:2], 5) == 5


def test_each_copy_of_an_executable_has_its_own_variables(sent):
    executable = vecir.compile(COUNTER)
    assert executable.add(100) == 105
    (first, its_function), second = sent((executable, executable.add)), sent(executable)
    assert (first.add(1), its_function(1), second.add(1)) == (6, 7, 6)


def test_a_copy_is_the_thing_itself():
    executable = vecir.compile(LOAD)
    for value in (vecir.jit(lambda: 1), vecir.parse(LOAD), executable, executable.load):
        assert copy.copy(value) is value is copy.deepcopy([value])[0]


@pytest.mark.parametrize(
    "fail",
    [
        lambda: vecir.parse("// é\n  é"),
        lambda: vecir.parse("func.func @é() -> i32 { return }".replace("é", '"é"')),
        lambda: kernel("def f():\n    return 'é', {1}")(),
    ],
)
def test_errors(sent, fail):
    with pytest.raises(vecir.Error) as caught:
        fail()
    error, loaded = caught.value, sent(caught.value)
    assert (type(loaded), str(loaded), loaded.column) == (type(error), str(error), error.column)
    assert str(loaded).endswith("^")


def test_a_pickle_names_one_private_function_and_holds_no_bytecode():
    values = kernel("def f():\n    for i in prange(2): math.sin(i)"), vecir.compile(LOAD).load
    stream = pickle.dumps(values, 2)
    names = {argument for op, argument, _ in pickletools.genops(stream) if op.name == "GLOBAL"}
    assert names == {"vecir._stored load", "vecir prange"}
    assert cloudpickle.dumps(values, 2) == stream


def test_a_newer_version_is_refused():
    with pytest.raises(
        pickle.UnpicklingError, match=r"version 99 of vecir's format.*upgrade vecir"
    ):
        pickle.loads(b"cvecir._stored\nload\n(I99\nVsomething new\ntR.")
