"""Files from MLIR's own test suite, read in place from the folder that VECIR_MLIR_TESTS names."""

import re
import shlex

import pytest
from mlir_tools import run_tool, upstream_tests

import vecir
from vecir._cli import commands as _cli

FOLDER = upstream_tests()
PROGRAMS = sorted([*FOLDER.glob("run/*.mlir"), *FOLDER.glob("structured/*.mlir")]) if FOLDER else []
pytestmark = pytest.mark.skipif(FOLDER is None, reason="VECIR_MLIR_TESTS is not set")

# It promises in_bounds for a 2x5x3 box of a 5x4x2 array, and expects what lies in the next rows.
OVERRUNS = "transfer-read-3d.mlir"
SPLIT = "// -----\n"


def parts_of(name):
    return (FOLDER / "text" / name).read_text().split(SPLIT)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_program_prints_what_its_checks_ask(path, capsys):
    flags = ["--no-boundscheck"] if path.name == OVERRUNS else []
    assert _cli.main(["run", str(path), *flags]) == 0
    run_tool("FileCheck", capsys.readouterr().out, str(path))


def first_pipelines(text):
    """The flags of each mlir-opt in the first RUN command."""
    commands = "\n".join(re.findall(r"// RUN:(.*)", text)).replace("\\\n", " ")
    stages = map(shlex.split, commands.partition("\n")[0].split("|"))
    return [[w for w in words[1:] if w != "%s"] for words in stages if words[0] == "mlir-opt"]


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_program_prints_the_same_after_its_own_pipeline(path, capsys, tmp_path):
    pipelines, source, lowered = first_pipelines(path.read_text()), path, tmp_path / "lowered.mlir"
    assert pipelines
    for flags in pipelines:
        status = _cli.main(["opt", str(source), *flags, "-o", str(lowered)])
        if "-transform-interpreter" in flags:
            assert status == 1 and "'transform-interpreter' is refused" in capsys.readouterr().err
            return
        assert status == 0
        source = lowered
    assert "func.func" not in lowered.read_text() and _cli.main(["run", str(lowered)]) == 0
    run_tool("FileCheck", capsys.readouterr().out, str(path))


def test_a_false_in_bounds_is_reported():
    with pytest.raises(IndexError, match="index 4 is out of bounds for axis 2 with size 4"):
        vecir.compile(FOLDER / "run" / OVERRUNS).entry()


def through_mlir(parts, *flags):
    return run_tool("mlir-opt", SPLIT.join(parts), "--split-input-file", *flags).split(SPLIT)


@pytest.mark.parametrize("name", ["ops.mlir", "canonicalize.mlir", "lower-vector-mask.mlir"])
def test_text_goes_both_ways(name):
    parts = parts_of(name)
    custom, generic = through_mlir(parts), through_mlir(parts, "--mlir-print-op-generic")
    for source in [parts, custom, generic]:
        modules = [vecir.parse(part) for part in source]
        assert through_mlir([str(module) for module in modules]) == custom
        assert through_mlir([module.to_text(generic=True) for module in modules]) == custom
    assert len(through_mlir([str(m.run_passes("canonicalize")) for m in modules])) == len(parts)


def test_each_invalid_part_is_refused_at_its_line():
    marks = [
        (part, re.search(r"expected-error ?@\+(\d)", part)) for part in parts_of("invalid.mlir")
    ]
    assert len([mark for _, mark in marks if mark]) > 100
    for part, mark in marks:
        if mark:
            with pytest.raises((vecir.ParseError, vecir.VerifyError)) as caught:
                vecir.parse(part)
            assert caught.value.line == part[: mark.start()].count("\n") + 1 + int(mark[1]), part


def test_masks_move_into_their_ops():
    lowered = [
        vecir.parse(part).run_passes("lower-vector-mask")
        for part in parts_of("lower-vector-mask.mlir")
    ]
    through_mlir([str(module) for module in lowered])
    ops = [op for module in lowered for op in module.walk()]
    transfers = [op for op in ops if op.name.startswith("vector.transfer")]
    assert "vector.mask" not in [op.name for op in ops]
    assert transfers and all(op.operand_types[-1].endswith("xi1>") for op in transfers)
