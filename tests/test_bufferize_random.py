"""Random tensor programs against NumPy: a wrong in-place decision changes some element."""

import os

import numpy as np
import pytest
from mlir_tools import run_tool
from tensor_programs import SHAPES, Programs

import vecir

SEEDS = range(int(os.environ.get("VECIR_TENSOR_SEEDS", "8")))
BOUNDARIES = "one-shot-bufferize{bufferize-function-boundaries}"


def random_module(seed):
    programs = Programs(seed)
    entries = []
    for _ in range(3):
        kinds = programs.random.choices(list(SHAPES), k=programs.random.randint(1, 3))
        writable = [i for i in range(len(kinds)) if programs.random.random() < 0.5]
        entries.append((*programs.function(kinds, writable=writable), kinds, writable))
    return programs.text(), entries


def check_entries(module, entries, gives_values=True):
    exe = vecir.compile(module)
    rng = np.random.default_rng(0)
    for name, model, kinds, writable in entries:
        for first, second in np.ndindex(4, 4):
            arrays = [rng.integers(0, 1000, SHAPES[kind], np.int32) for kind in kinds]
            expected = model(*arrays, first, second)
            given = [np.array(array, order="CF"[second % 2]) for array in arrays]
            *results, number = exe[name](*given, first, second)
            assert [result.tolist() for result in results] == [e.tolist() for e in expected[:-1]]
            assert number == expected[-1]
            for i in range(len(given) * gives_values):
                if i not in writable:
                    assert given[i].tolist() == arrays[i].tolist()
                    assert not any(np.shares_memory(given[i], result) for result in results)
                assert not any(np.shares_memory(results[i], other) for other in results[:i])


@pytest.mark.parametrize("seed", SEEDS)
def test_compiled_programs_have_value_semantics(seed):
    check_entries(*random_module(seed))


@pytest.mark.parametrize("seed", SEEDS[::3])
@pytest.mark.parametrize("passes", [BOUNDARIES, "one-shot-bufferize", "canonicalize,cse"])
def test_passes_keep_the_meaning(passes, seed):
    text, entries = random_module(1_000_000 + seed)
    changed = str(vecir.parse(text).run_passes(passes))
    check_entries(changed, entries, gives_values=passes != BOUNDARIES)


def test_mlir_accepts_the_programs_and_their_bufferization():
    module = vecir.parse("\n".join(f"module {{{random_module(seed)[0]}}}" for seed in range(4)))
    run_tool("mlir-opt", str(module))
    run_tool("mlir-opt", module.to_text(generic=True))
    for seed in range(4):
        module = vecir.parse(random_module(seed)[0])
        run_tool("mlir-opt", str(module.run_passes(f"{BOUNDARIES},linearize-gather-indices")))
