"""`cache=True`: later compilations skip LLVM, and nothing in the folder can change a result."""

import os
import shutil
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest
from kernel_tools import define
from processes import output_of, run_python, start_python

import vecir
from vecir import _core, _options
from vecir._kernels import cache

TAKE = """
def take(table, idx, out):
    for i in lanes(len(idx)):
        out[i] = table[idx[i]] * SCALE + 1
"""
PROGRAM = """
import os
import numpy as np
import vecir

SCALE = int(os.environ.get("SCALE", 2))

@vecir.jit
def adjust(value):
    return value + 1

@vecir.jit(cache=True)
def take(table, idx, out):
    for i in vecir.lanes(len(idx), parallel=True):
        if idx[i] != 1:
            out[i] = adjust(table[idx[i]] * SCALE)

out = np.zeros(3, int)
take(np.array([10, 20, 30]), np.array([2, 0, -2]), out)
print(out)
"""
# Stands in front of the first function of LLVM's that any code generation needs.
TRIPWIRE = """
#include <stdio.h>
#include <stdlib.h>
void *LLVMCreateTargetMachine(void) { puts("LLVM was asked for code"); exit(0); }
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VECIR_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def stores(folder, monkeypatch):
    """Gains an item each time that LLVM has made an object."""
    made, store = [], cache.store
    monkeypatch.setattr(cache, "store", lambda *args: made.append(store(*args)))
    return made


@pytest.fixture
def program(tmp_path, folder):
    (tmp_path / "program.py").write_text(PROGRAM)
    return tmp_path / "program.py"


@pytest.fixture
def take():
    return define(TAKE, SCALE=2.0)


def check(function, scale=2.0, dtype=np.float64, **options):
    """With a new kernel, which has no code in memory."""
    function.__globals__["SCALE"] = scale
    table, idx, out = np.arange(9, dtype=dtype), np.arange(40) % 9, np.zeros(40)
    vecir.jit(function, **{"cache": True, **options})(table, idx, out)
    assert np.array_equal(out, table[idx] * scale + 1)


def test_a_second_process_generates_no_code(program, tmp_path):
    library = tmp_path / "tripwire.so"
    build = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(build, input=TRIPWIRE, text=True, check=True)
    preload = f"{os.environ.get('LD_PRELOAD', '')} {library}"

    assert run_python(program, LD_PRELOAD=preload) == "LLVM was asked for code\n"
    assert run_python(program, PYTHONHASHSEED="1") == "[61 21 41]\n"
    assert run_python(program, PYTHONHASHSEED="2", LD_PRELOAD=preload) == "[61 21 41]\n"

    assert run_python(program, SCALE="3") == "[91 31 61]\n"
    program.write_text(PROGRAM.replace("value + 1", "value + 7"))
    assert run_python(program) == "[67 27 47]\n"


def test_processes_may_race(program, folder):
    racers = [start_python(program) for _ in range(4)]
    assert [output_of(racer) for racer in racers] == ["[61 21 41]\n"] * 4
    assert len(list(folder.iterdir())) == 1


def test_another_build_of_the_same_version_shares_nothing(program, folder, tmp_path, monkeypatch):
    run_python(program)
    descriptions = []
    monkeypatch.setattr(cache, "store", lambda description, code: descriptions.append(description))
    check(define(TAKE))
    build, llvm = descriptions[0].split(b"\n")[:2]
    assert llvm.decode() == _core.LLVM_VERSION

    other = tmp_path / "other"
    shutil.copytree(Path(vecir.__file__).parent, other / "vecir")
    extension = other / "vecir" / Path(_core.__file__).name
    assert extension.read_bytes().count(build) == 1
    extension.write_bytes(extension.read_bytes().replace(build, build[::-1]))
    assert run_python(program, PYTHONPATH=str(other)) == "[61 21 41]\n"
    assert len(list(folder.iterdir())) == 2


def test_it_is_off_by_default(take, folder):
    check(take, cache=False)
    assert not folder.exists()


@pytest.mark.parametrize(
    "change",
    [
        {"scale": np.nextafter(2.0, 3)},
        {"dtype": np.float32},
        {"boundscheck": False},
        {"fastmath": True},
    ],
)
def test_each_variant_has_its_own_entry(take, stores, change):
    for _ in range(2):
        check(take)
        check(take, **change)
        assert len(stores) == 2


def test_each_cpu_has_its_own_entry(take, stores, monkeypatch):
    check(take)
    oldest = "x86-64" if os.uname().machine == "x86_64" else "cortex-a53"
    monkeypatch.setattr(_options, "running_cpu", oldest)
    check(take)
    assert len(stores) == 2


def test_constants_that_print_alike_are_kept_apart(stores):
    function = define("def f(out):\n    out[0] = VALUE")
    for bits in (0, 1 << 63, 0x7FF8 << 48, (0x7FF8 << 48) + 1):
        function.__globals__["VALUE"] = np.uint64(bits).view(np.float64)
        out = np.ones(1)
        vecir.jit(function, cache=True)(out)
        assert out.view(np.uint64)[0] == bits


def test_errors_and_warnings_are_the_same_when_warm(stores):
    source = "def f(a):\n    for i in lanes(1, len(a) + 1):\n        a[i] = a[i - 1] / 2"

    def outcome(function):
        with warnings.catch_warnings(record=True) as seen, pytest.raises(IndexError) as error:
            warnings.simplefilter("always")
            vecir.jit(function, cache=True)(np.zeros(40))
        return str(error.value), [(w.category, w.filename, w.lineno, str(w.message)) for w in seen]

    function, moved = define(source), define("pass\n" + source)
    cold = outcome(function)
    assert f"{function.__code__.co_filename}:3" in cold[0]
    assert cold[1][0][0] is vecir.PerformanceWarning
    assert (outcome(function), len(stores)) == (cold, 1)
    assert f"{moved.__code__.co_filename}:4" in outcome(moved)[0]


def flipped(entry, at):
    damaged = bytearray(entry)
    damaged[at] ^= 1
    return damaged


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry, other: b"",
        lambda entry, other: entry[:20],
        lambda entry, other: entry[:-1],
        lambda entry, other: entry + b"\0",
        lambda entry, other: flipped(entry, 0),
        lambda entry, other: flipped(entry, len(entry) // 2),
        lambda entry, other: bytes(len(entry)),
        lambda entry, other: other,
    ],
)
def test_a_damaged_entry_is_replaced(take, folder, stores, damage):
    check(take)
    (path,) = folder.iterdir()
    check(take, 3.0)
    (other,) = set(folder.iterdir()) - {path}
    path.write_bytes(damage(path.read_bytes(), other.read_bytes()))
    for _ in range(2):
        check(take)
        assert len(stores) == 3


def test_a_folder_that_cannot_be_used_costs_a_compile(take, folder, stores):
    folder.touch()
    check(take)
    folder.unlink()
    check(take)
    (path,) = folder.iterdir()
    path.unlink()
    path.mkdir()
    check(take)
    assert (len(stores), list(folder.iterdir())) == (3, [path])


def test_a_full_disk_leaves_nothing_behind(program, folder):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    program.write_text(limit + PROGRAM)
    assert run_python(program) == "[61 21 41]\n"
    assert not list(folder.iterdir())


def test_an_interrupt_while_loading_is_raised(take, folder, monkeypatch):
    def interrupted(*args):
        raise KeyboardInterrupt

    for name in ("store", "load"):
        monkeypatch.setattr(cache, name, interrupted)
        with pytest.raises(KeyboardInterrupt):
            check(take)


def test_the_default_folder(take, tmp_path, monkeypatch):
    monkeypatch.setenv("VECIR_CACHE_DIR", "")
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable, used in (("", tmp_path / ".cache"), (tmp_path / "xdg", tmp_path / "xdg")):
        monkeypatch.setenv("XDG_CACHE_HOME", str(variable))
        check(take)
        assert len(list(used.glob("vecir/*"))) == 1
        assert (used / "vecir").stat().st_mode & 0o077 == 0


def test_the_entries_used_longest_ago_go(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_ENTRIES", 8)
    names = [b"%d" % number for number in range(9)]
    for name in names[:8]:
        cache.store(name, b"code")
        os.utime(cache._path_of(name), (0, int(name) + 1))
    (folder / "notes.txt").touch()
    os.utime(folder / "notes.txt", (0, 0))
    assert cache.load(b"0") == b"code"
    cache.store(b"8", b"code")
    assert [int(name) for name in names if cache.load(name)] == [0, 4, 5, 6, 7, 8]
    assert (folder / "notes.txt").exists()
