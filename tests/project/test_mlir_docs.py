"""The examples of docs/mlir.md run as shown, and the generated references are current."""

import doctest
import re
import shlex
from pathlib import Path

import vecir
from tools import api_reference, function_reference, op_reference
from vecir._builder.table import dialects
from vecir._cli.commands import main

PAGE = (Path(__file__).parents[2] / "docs" / "mlir.md").read_text("utf-8")


def blocks(language):
    found = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    assert found
    return found


def test_python_examples():
    examples = doctest.DocTestParser().get_doctest("".join(blocks("python")), {}, "page", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted and not failed


def test_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "square.mlir").write_text(blocks("mlir")[0])
    for block in blocks("console"):
        command, _, output = block.partition("\n")
        assert main(shlex.split(command.removeprefix("$ vecir"))) == 0
        assert capsys.readouterr() == (output, "")


def test_the_op_reference_is_current():
    written = op_reference.PAGE.read_text("utf-8")
    assert written == op_reference.page(), "run `python -m tools.op_reference`"


def test_the_op_reference_has_every_attribute():
    names = re.findall(r'"(vecir\.\w+)"', op_reference.ATTRIBUTES.read_text())
    assert [name for name in names if f"`{name}`" not in op_reference.attribute_table()] == []


def test_each_of_our_own_ops_is_explained():
    guide = op_reference.PAGE.with_name("reading-ir.md").read_text("utf-8")
    assert [op for op in dialects()["vecir"].values() if f"`{op}`" not in guide] == []


def test_the_api_reference_is_current_and_has_every_name():
    written = api_reference.PAGE.read_text("utf-8")
    assert written == api_reference.page(), "run `python -m tools.api_reference`"
    assert set(vecir.__all__) <= set(re.findall(r"^### `vecir\.(\w+)", written, re.M))


def test_the_function_reference_lacks_nothing():
    """It may have more, since older releases of Python and NumPy have fewer functions."""
    pages = function_reference.page(), function_reference.PAGE.read_text("utf-8")
    current, written = (set(re.findall(r"`(.+?)`", page)) for page in pages)
    assert current <= written, "run `python -m tools.function_reference`"
