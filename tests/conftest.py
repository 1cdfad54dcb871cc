import numpy as np
import pytest
from hypothesis import settings

import vecir
from vecir import _core, _options

pytest.register_assert_rewrite("mlir_tools")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


def runnable_cpus():
    """This CPU, as None, and the older ones whose code it can run."""
    from numpy._core._multiarray_umath import __cpu_features__ as features

    older = {"x86-64": "SSE2", "x86-64-v3": "AVX2"}
    return [None, *(cpu for cpu, feature in older.items() if features.get(feature))]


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
    count, work = vecir.get_num_threads(), _core.exchange_work_per_thread(1)
    vecir.set_num_threads(2)
    yield
    vecir.set_num_threads(count)
    _core.exchange_work_per_thread(work)
