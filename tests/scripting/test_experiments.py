"""`with_options`, `compare`, `tune`, and what an inspection tells about them."""

import pickle
import re
from types import SimpleNamespace

import numpy as np
import pytest
from kernel_tools import kernel

import vecir
from vecir._experiments import comparison, progress, tuning
from vecir.dialects import vector

TAKE = """
def take(table, idx, out):
    for i in lanes(len(idx), width=4):
        out[i] = table[idx[i]]
"""
GATHER = """\
func.func @some(%table: memref<?xf32>, %at: vector<16xi32>) -> vector<16xf32> {
  %c0 = arith.constant 0 : index
  %all = vector.constant_mask [16] : vector<16xi1>
  %zeros = arith.constant dense<0.0> : vector<16xf32>
  %v = vector.gather %table[%c0] [%at], %all, %zeros
    : memref<?xf32>, vector<16xi32>, vector<16xi1>, vector<16xf32> into vector<16xf32>
  return %v : vector<16xf32>
}"""
ARGS = np.arange(99.0), np.arange(70) * 7 % 99, np.zeros(70)


@pytest.fixture(autouse=True)
def _brief_timing(monkeypatch):
    monkeypatch.setattr(comparison, "SECONDS_FOR_EACH", 0.001)


@pytest.fixture
def clock(monkeypatch):
    """Time passes only where a test says so."""
    now = SimpleNamespace(seconds=0.0)
    fake = SimpleNamespace(perf_counter=lambda: now.seconds, monotonic=lambda: now.seconds)
    for module in comparison, progress:
        monkeypatch.setattr(module, "time", fake)
    return now


def test_with_options_changes_only_what_it_is_given():
    take = kernel(TAKE)
    wide = take.with_options(width=16, gather="scalar")
    unchecked = wide.with_options(boundscheck=False)
    reports = [
        each.inspect(*ARGS, cpu="sapphirerapids").report
        for each in (take, wide, unchecked, wide.with_options(width=None))
    ]
    assert [re.search(r"at width (\d+)", text)[1] for text in reports] == ["4", "16", "16", "4"]
    assert ["a scalar load" in text for text in reports] == [False, True, True, True]
    assert ["vecir.index check" in each.inspect(*ARGS).ir for each in (wide, unchecked)] == [
        True,
        False,
    ]
    vecir.testing.assert_matches(wide, *ARGS)
    with pytest.raises(ValueError, match="width must be from 1 to 256, not 0"):
        take.with_options(width=0)
    with pytest.raises(TypeError, match="no option 'wdith'"):
        take.with_options(wdith=4)


@pytest.mark.parametrize("field", ["signatures", "warns_of_wrapping"])
def test_the_fields_of_a_pickle_are_no_options(field):
    for function in (vecir.jit, vecir.njit, vecir.jit(lambda: 0).with_options):
        with pytest.raises(TypeError, match=f"no option '{field}'"):
            function(**{field: ()})


def test_compare_times_each_call_from_the_same_data(clock):
    calls, counts = [], np.zeros(2)

    def taking(seconds):
        def variant(counts, step):
            calls.append((seconds, counts.tolist()))
            counts += step
            clock.seconds += seconds * (3 if len(calls) % 4 == 0 else 1)

        return variant

    variants = {"slow": taking(0.25), "<quick>": taking(2**-11)}
    found = vecir.compare(variants, counts, 1)
    assert found.times == {"slow": 0.25, "<quick>": 2**-11} and found.best is variants["<quick>"]
    assert all(seen == [0, 0] for _, seen in calls) and not counts.any()
    assert np.count_nonzero(np.diff([seconds for seconds, _ in calls])) >= 4  # in turns
    assert str(found).split() == [
        "slow",
        "250",
        "ms",
        "512.00\xd7",
        "<quick>",
        "488",
        "\xb5s",
        "best",
    ]
    assert "&lt;quick&gt;" in found._repr_html_()


@pytest.mark.parametrize(("seconds", "has_bar"), [(0.01, False), (2.0, True)])
def test_compare_shows_progress_only_if_it_takes_long(clock, capsys, seconds, has_bar):
    def variant():
        clock.seconds += seconds

    vecir.compare({"a": variant, "b": variant})
    shown = capsys.readouterr().err
    assert bool(re.search(r"\[#+ +\] +50% timing", shown)) == bool(shown) == has_bar
    assert not shown.rstrip("\r").rpartition("\r")[2].strip()


def numpy_take(table, idx, out):
    out[:] = table[idx]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda table, idx, out: None, r"argument 2 at \[1\] is 0.0, but should be 7.0"),
        (lambda table, idx, out: table[idx], "the result is array"),
        (lambda table, idx, out: table[100], "it raised IndexError"),
    ],
)
def test_compare_names_the_variant_that_disagrees(wrong, message):
    with pytest.raises(AssertionError, match=f"'odd' disagrees with 'NumPy': {message}"):
        vecir.compare({"NumPy": numpy_take, "same": numpy_take, "odd": wrong}, *ARGS)


@pytest.mark.parametrize(
    ("variants", "error"),
    [([len], TypeError), ({}, ValueError), ({"a": 1}, TypeError), ({"a": [].pop}, IndexError)],
)
def test_compare_needs_variants_that_run(variants, error):
    with pytest.raises(error):
        vecir.compare(variants)


def test_compare_copies_other_containers_as_they_are():
    def count_up(counts, items):
        assert (counts, items) == (bytearray(2), [[0]]) or items[0][0] > 0 == counts[0]
        counts[0] += 1
        items[0][0] += 1
        return [np.ones(2) * 1j, np.ones(3)]

    counts, items = bytearray(2), [[0]]
    vecir.compare({"a": count_up, "b": count_up}, counts, items)
    assert (counts, items) == (bytearray(2), [[0]])


def test_compare_takes_a_function_of_an_executable():
    variants = {"NumPy": np.take, "MLIR": vecir.compile(GATHER).some}
    found = vecir.compare(variants, np.arange(40, dtype="f4"), np.arange(16, dtype="i4") * 2)
    assert list(found.times) == ["NumPy", "MLIR"] and min(found.times.values()) > 0


def test_tune_tries_each_distinct_code_once(monkeypatch):
    monkeypatch.setattr(tuning, "WIDTHS", (4, 8))
    found = kernel(TAKE).with_options(gather="scalar").tune(*ARGS)
    assert [name for name in found.times if "hardware" not in name and "8" not in name] == [
        "as it is"
    ]
    assert any(name.startswith("width=8") for name in found.times)
    vecir.testing.assert_matches(found.best, *ARGS)
    plain = kernel("def f(x):\n    return x + 1")
    assert plain.tune(1).best is plain


def instructions(assembly):
    lines = (line.split() for line in assembly.splitlines() if line[:1].isspace())
    return [" ".join(words) for words in lines if words and words[0][0].isalpha()]


@pytest.mark.parametrize(("cpu", "multiply"), [("x86-64-v3", "vmulpd"), ("neoverse-n1", "fmul")])
def test_the_hot_loop_is_a_small_part_of_the_assembly(cpu, multiply):
    found = kernel("""
        def f(image, idx, sums):
            for row in range(len(sums)):
                total = 0.0
                for i in lanes(len(idx), width=4):
                    total += image[row, idx[i]] * 3.5
                sums[row] = total / 7
    """).inspect(np.ones((3, 99)), ARGS[1], np.zeros(3), cpu=cpu)
    for loop in found.hot_loop.split("\n\n"):
        assert re.findall(r"^# <kernel \d+>:(\d): (\w+)", loop, re.M) == [
            ("4", "for"),
            ("5", "total"),
        ]
        assert multiply in loop and "div" not in loop
        label = re.search(r"^(\.LBB\w+):", loop, re.M)[1]
        assert any(line.endswith(label) for line in instructions(loop))
    assert set(instructions(found.hot_loop)) < set(instructions(found.asm))
    assert len(instructions(found.hot_loop)) < len(instructions(found.asm)) / 4
    assert pickle.loads(pickle.dumps(found)).__dict__["hot_loop"] == found.hot_loop


def test_code_without_a_loop_is_shown_without_its_failures():
    found = vecir.parse(GATHER).inspect(cpu="sapphirerapids")
    assert "vgatherdps" in found.hot_loop and "# <string>:5: %v = vector.gather" in found.hot_loop
    assert "vecir.fail" in found.asm and "vecir.fail" not in found.hot_loop


def test_an_executable_shows_the_code_of_its_options():
    checked, scalar = (
        vecir.compile(GATHER, **options).inspect("sapphirerapids")
        for options in ({}, {"boundscheck": False, "gather": "scalar"})
    )
    assert "vgatherdps" in checked.asm and "vgatherdps" not in scalar.asm
    assert "vecir.fail" in checked.asm and "vecir.fail" not in scalar.asm
    start = "<string>:5: %v = vector.gather %table[%c0] [%at], %all, %zeros\n"
    start += "    vector.gather of vector<16xf32>: by"
    assert checked.report == f"{start} the CPU's instruction\n"
    assert scalar.report == f"{start} a scalar load for each lane\n"
    assert vecir.compile("func.func @inspect() { return }").inspect() is None


def test_a_builder_function_has_a_report():
    @vecir.build("memref<?xf32>", "vector<4xi32>")
    def put(base, at):
        vector.scatter(base, 0, [at], at >= 0, 1.0)

    assert put.inspect(cpu="x86-64").report.endswith(
        ": vector.scatter(base, 0, [at], at >= 0, 1.0)\n"
        "    vector.scatter of vector<4xf32>: by a scalar store for each lane\n"
    )
