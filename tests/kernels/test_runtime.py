"""Threads and signals under unusual conditions, and what the environment says about them."""

import os
import resource
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from kernel_tools import kernel
from mlir_tools import library_path
from processes import forks_and_starts_threads, run_python

import vecir
from vecir import _options
from vecir._kernels import cache, threads

SCRIPT = Path(__file__).with_name("disturbed.py")


@pytest.mark.parametrize(
    "cases",
    [
        "gevent",
        "imported_by_a_thread ctrl_c_in_heavy_passes",
        "pinned_caller a_failure_stops_later_tasks a_failure_stops_the_tasks_of_later_tasks",
        "float_mode",
        pytest.param("fork_in_a_handler", marks=forks_and_starts_threads),
    ],
)
def test_in_a_process_of_its_own(cases):
    if cases == "gevent" and not find_spec("gevent"):
        pytest.skip("needs gevent")
    assert run_python(SCRIPT, *cases.split()) == "done\n"


@pytest.mark.parametrize(
    "cases",
    [
        "ctrl_c ctrl_c_on_threads",
        pytest.param("fork_on_a_small_stack", marks=forks_and_starts_threads),
    ],
)
def test_signals_are_handled_on_a_small_stack(cases):
    output = subprocess.check_output(
        [sys.executable, SCRIPT, *cases.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (768 << 10,) * 2),
    )
    assert output == b"done\n"


@pytest.mark.parametrize(("op", "polls"), [("math.absf", 1), ("math.sin", 2)])
def test_an_inner_pass_over_an_array_polls_if_it_does_much(op, polls):
    module = vecir.parse(f"""
        func.func @f(%a: memref<?xf32>, %start: index, %stop: index, %step: index) {{
          scf.for %again = %start to %stop step %step {{
            scf.for %i = %start to %stop step %step {{
              %x = memref.load %a[%i] : memref<?xf32>
              %y = {op} %x : f32
              memref.store %y, %a[%i] : memref<?xf32>
            }}
          }}
          return
        }}
    """)
    assert module.run_passes("insert-polls").to_text().count("vecir.poll") == polls


@pytest.mark.usefixtures("eager_threads")
def test_the_error_of_a_threaded_loop_does_not_depend_on_timing():
    compiled = kernel("""
        def f(work, table, out):
            for i in prange(len(work)):
                h = 0
                for k in range(work[i]):
                    h = h * 3 ^ k
                out[i] = h + table[i + 1]
    """)
    args = np.array([10**6, 0, 0, 0]), np.zeros(1, int), np.zeros(4, int)
    for _ in range(20):
        with pytest.raises(IndexError, match="index 1 is out of bounds"):
            compiled(*args)


@pytest.mark.parametrize(
    ("given", "expected"), [("1", 1), (" 3,2", 3), ("99", 8), ("0", 8), ("many", 8), ("", 8)]
)
def test_openmps_limit_is_heeded(monkeypatch, given, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(8))
    monkeypatch.setattr(threads, "_cpu_quotas", lambda root: [])
    monkeypatch.setenv("OMP_NUM_THREADS", given)
    assert threads._default_count() == expected


V1 = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/", {"cpu.max": "max 100000\n"}, 8),
        ("0::/a/b", {"a/b/cpu.max": "500 100\n", "a/cpu.max": "300 100\n", "c/cpu.max": "1 1"}, 3),
        ("4:cpu,cpuacct:/unseen\n0::/", V1 | {"cpu/cpu.cfs_quota_us": "5000\n"}, 1),
        ("4:cpu:/", V1 | {"cpu/cpu.cfs_quota_us": "-1\n"}, 8),
        ("", {}, 8),
    ],
)
def test_a_cgroups_quota_is_heeded(monkeypatch, tmp_path, groups, files, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    quotas = threads._cpu_quotas
    monkeypatch.setattr(threads, "_cpu_quotas", lambda root: quotas(tmp_path))
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(8))
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert threads._default_count() == expected


LIMITED = """
import vecir, threadpoolctl
counts = [vecir.get_num_threads()]
vecir.set_num_threads(5)
with threadpoolctl.threadpool_limits(2):
    counts.append(vecir.get_num_threads())
print(*counts, vecir.get_num_threads())
"""


@pytest.mark.parametrize(("own", "expected"), [("", "1 2 5\n"), ("3", "3 5 5\n")])
def test_other_limits_hold_unless_vecirs_own_is_set(own, expected):
    assert run_python("-c", LIMITED, OMP_NUM_THREADS="1", VECIR_NUM_THREADS=own) == expected


@pytest.mark.parametrize("relative", ["cache", "./cache", "~/cache"])
def test_a_relative_xdg_cache_home_is_ignored(monkeypatch, tmp_path, relative):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VECIR_CACHE_DIR")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", relative)
    cache.store(b"description", b"code")
    assert [entry.parent for entry in tmp_path.rglob("*.vecir")] == [tmp_path / "home/.cache/vecir"]


@pytest.mark.parametrize("cpu", ["generic", "native"])
def test_llvms_names_for_no_cpu_in_particular(monkeypatch, cpu):
    monkeypatch.setattr(_options, "running_cpu", cpu)
    compiled, x = kernel("def f(x):\n    return x.sum()"), np.arange(99)
    assert compiled(x) == x.sum()
    assert cpu == "native" or '"target-cpu"="generic"' in compiled.inspect(x, cpu=cpu).llvm


def test_a_files_name_in_place_of_text_gets_advice(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("program").touch()
    for name in ("k.mlir", "/some folder/k.mlir", "program"):
        for read in (vecir.parse, vecir.compile):
            with pytest.raises(vecir.ParseError, match=rf"pass pathlib.Path\('{name}'\)"):
                read(name)
    assert str(vecir.parse("// from k.mlir")) == str(vecir.parse(""))


def test_mlirs_libraries_are_found_without_their_development_links(monkeypatch, tmp_path):
    monkeypatch.delenv("VECIR_REQUIRE_MLIR", raising=False)
    with pytest.raises(pytest.skip.Exception):
        library_path(tmp_path, "mlir_runner_utils")
    library = tmp_path / "libmlir_runner_utils.so.22.1"
    library.touch()
    assert library_path(tmp_path, "mlir_runner_utils") == str(library)
