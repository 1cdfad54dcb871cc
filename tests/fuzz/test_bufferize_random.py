"""Random tensor programs against NumPy: a wrong in-place decision changes some element."""

import itertools
import os
import re

import numpy as np
import pytest
from mlir_tools import run_tool
from tensor_programs import SHAPES, Programs

import vecir

SEEDS = range(int(os.environ.get("VECIR_TENSOR_SEEDS", "24")))
BOUNDARIES = "one-shot-bufferize{bufferize-function-boundaries}"


def random_module(seed):
    programs = Programs(seed)
    entries = []
    for _ in range(3):
        kinds = programs.random.choices(list(SHAPES), k=programs.random.randint(1, 3))
        writable = [i for i in range(len(kinds)) if programs.random.random() < 0.5]
        entries.append((*programs.function(kinds, writable=writable), kinds, writable))
    return programs, entries


def check_entries(module, programs, entries, gives_values=True):
    exe = vecir.compile(module)
    rng = np.random.default_rng(0)
    for name, model, kinds, writable in entries:
        for first, second in np.ndindex(4, 4):
            arrays = [rng.integers(0, 1000, SHAPES[kind], np.int32) for kind in kinds]
            expected = model(*arrays, first, second)
            given = [np.array(array, order="CF"[second % 2]) for array in arrays]
            *results, number = exe[name](*given, first, second)
            assert [result.tolist() for result in results] == [e.tolist() for e in expected[:-1]]
            assert (number, exe.tally(0)) == (expected[-1], programs.total)
            for i in range(len(given) * gives_values):
                if i not in writable:
                    assert given[i].tolist() == arrays[i].tolist()
                    assert not any(np.shares_memory(given[i], result) for result in results)
                assert not any(np.shares_memory(results[i], other) for other in results[:i])


@pytest.mark.parametrize("seed", SEEDS)
def test_compiled_programs_have_value_semantics(seed):
    programs, entries = random_module(seed)
    check_entries(programs.text(), programs, entries)


@pytest.mark.parametrize("seed", SEEDS[::3])
@pytest.mark.parametrize("passes", [BOUNDARIES, "one-shot-bufferize", "canonicalize,cse"])
def test_passes_keep_the_meaning(passes, seed):
    programs, entries = random_module(1_000_000 + seed)
    changed = str(vecir.parse(programs.text()).run_passes(passes))
    check_entries(changed, programs, entries, gives_values=passes != BOUNDARIES)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_programs_of_blocks_and_branches_have_value_semantics(seed):
    programs, entries = random_module(3_000_000 + seed)
    check_entries(run_tool("mlir-opt", programs.text(), "--convert-scf-to-cf"), programs, entries)


COUNTER = """
memref.global "private" @live : memref<i64> = dense<0>
func.func @count(%change: i64) -> i64 {
    %live = memref.get_global @live : memref<i64>
    %old = memref.load %live[] : memref<i64>
    %new = arith.addi %old, %change : i64
    memref.store %new, %live[] : memref<i64>
    return %new : i64
}"""
COUNTED = "%change_NAME = arith.constant {} : i64  func.call @count(%change_NAME) : (i64) -> i64"
SPOILED = r"%junk_NAME = arith.constant -1 : i32  linalg.fill ins(%junk_NAME : i32) outs(%\1 : \2)"


def with_counted_buffers(text):
    """Counts the buffers that are not freed yet, and fills a buffer with junk as it is freed."""
    text = re.sub(r"%(\w+) = memref.alloc.*", r"\g<0> " + COUNTED.format(1), text)
    text = re.sub(r"memref.dealloc %(\S+) : (.*)", rf"{SPOILED} {COUNTED.format(-1)}", text)
    lines = [line.replace("NAME", str(i)) for i, line in enumerate(text.splitlines())]
    return "\n".join([*lines[:-1], COUNTER, "}"])


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_each_buffer_is_freed_once_after_its_last_use_or_is_returned(seed):
    programs, entries = random_module(2_000_000 + seed)
    exe = vecir.compile(
        with_counted_buffers(str(vecir.parse(programs.text()).run_passes(BOUNDARIES)))
    )
    for (name, model, kinds, _), numbers in itertools.product(entries, np.ndindex(4, 4)):
        given = [np.arange(16, dtype=np.int32).reshape(4, 4) + i for i in range(len(kinds))]
        given = [np.resize(array, SHAPES[kind]) for array, kind in zip(given, kinds, strict=True)]
        expected = [np.array(value).tolist() for value in model(*given, *numbers)]
        before, results = exe.count(0), exe[name](*given, *numbers)
        assert [result.tolist() for result in results] == expected
        assert exe.tally(0) == programs.total
        new = [r for r in results[:-1] if not any(np.shares_memory(r, array) for array in given)]
        assert exe.count(0) - before == len(new)


def test_mlir_accepts_the_programs_and_their_bufferization():
    module = vecir.parse(
        "\n".join(f"module {{{random_module(seed)[0].text()}}}" for seed in range(4))
    )
    run_tool("mlir-opt", str(module))
    run_tool("mlir-opt", module.to_text(generic=True))
    for seed in range(4):
        module = vecir.parse(random_module(seed)[0].text())
        run_tool("mlir-opt", str(module.run_passes(f"{BOUNDARIES},linearize-gather-indices")))
