import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from kernel_tools import runnable_cpus, simd_at_width, threads_at_once

import vecir
from vecir import _options

pytest.register_assert_rewrite("mlir_tools")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(params=runnable_cpus(), ids=lambda cpu: cpu or "host")
def each_cpu(request, monkeypatch):
    """Runs the test once with each of those CPUs' lowerings."""
    monkeypatch.setattr(_options, "running_cpu", request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def eager_threads():
    """Two threads, even for loops that are small enough for plain Python to check."""
    with threads_at_once(2):
        yield


@pytest.fixture
def always_simd():
    """Each loop that can run in SIMD does, at width 8, whatever the costs say."""
    with simd_at_width(8):
        yield


@pytest.fixture(autouse=True, scope="session")
def _environment(tmp_path_factory):
    """The tests, and the processes that they start, use this vecir and not the user's cache."""
    folders = Path(vecir.__file__).parents[1], Path(__file__).with_name("support")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(map(str, folders)), prepend=os.pathsep)
        patch.setenv("VECIR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(params=[8, 0], ids=["forced", "by cost"])
def is_forced(request):
    with simd_at_width(request.param):
        yield request.param > 0
