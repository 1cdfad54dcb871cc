"""Kernels, errors and `%%mlir` in IPython's cells."""

import re
from pathlib import Path

import numpy as np
import pytest

import vecir

TAKE = """\
@vecir.jit
def take(table, idx):
    total = 0.0
    for i in vecir.lanes(len(idx)):
        total += SCALE * table[idx[i]]
    return total"""

DOUBLE = """\
func.func @double(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  %twice = call @sum(%same, %x) : (i32, i32) -> i32
  return %twice : i32
}
func.func private @sum(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}"""


def run(shell, cell):
    outcome = shell.run_cell(cell, store_history=True)
    outcome.raise_error()
    return outcome.result


def failure(shell, cell, capsys):
    """The cell's name, and what IPython prints, without colors."""
    capsys.readouterr()
    outcome = shell.run_cell(cell, store_history=True)
    assert not outcome.success
    return f"In[{outcome.execution_count}]", re.sub(r"\x1b\[.*?m", "", "".join(capsys.readouterr()))


def define(shell, cell):
    return f"In[{shell.run_cell(cell, store_history=True).execution_count}]"


def test_a_kernel_follows_its_cell_and_its_globals(shell):
    call = "take(np.arange(5.0), np.array([4, 1]))"
    run(shell, f"SCALE = 1\n{TAKE}")
    run(shell, "@vecir.jit\ndef outer(table, idx):\n    return take(table, idx) + 0.5")
    assert run(shell, call) == 5
    run(shell, "SCALE = 3")
    assert run(shell, call) == 15
    assert run(shell, call.replace("take", "outer")) == 15.5
    run(shell, TAKE.replace("+=", "-="))
    assert run(shell, call) == -15
    assert run(shell, call.replace("take", "outer")) == -14.5


def test_cells_that_share_a_number_keep_their_own_text(shell):
    shell.run_cell("@vecir.jit\ndef first():\n    return {1}")
    shell.run_cell("@vecir.jit\ndef second():\n    return {2}")
    for name, text in ("first", "{1}"), ("second", "{2}"):
        with pytest.raises(vecir.CompileError, match=re.escape(f"return {text}")):
            shell.user_ns[name]()


def test_a_kernel_works_in_an_ipython_that_does_not_name_its_cells(shell, monkeypatch):
    monkeypatch.delattr(type(shell.compile), "format_code_name")
    assert run(shell, f"SCALE = 2\n{TAKE}\ntake(np.ones(1), np.array([0]))") == 2


def test_a_bad_index_names_the_kernels_cell(shell, capsys):
    name = define(shell, f"SCALE = 1\n{TAKE}")
    _, text = failure(shell, "take(np.zeros(3), np.array([7]))", capsys)
    assert f"IndexError: index 7 is out of bounds for axis 0 with size 3 ({name}:6)" in text


def test_a_compile_error_shows_the_call_and_the_line(shell, capsys):
    name = define(shell, "@vecir.jit\ndef f(x):\n    return {x}")
    caller, text = failure(shell, "y = 1\nf(y)", capsys)
    call, message, line, caret = text.splitlines()
    assert call == f"{caller}:2: f(y)"
    assert message.startswith(f"CompileError: {name}:3:12: error: ")
    assert (line, caret) == ("    return {x}", " " * 11 + "^")


def test_the_builder_names_the_cell(shell, capsys):
    name, text = failure(
        shell, '@vecir.build("i32", "i64")\ndef f(x, y):\n    return x + y', capsys
    )
    assert f"VerifyError: {name}:3:" in text and "_builder" not in text


def test_reports_and_warnings_name_the_cell(shell):
    name = define(
        shell, "@vecir.jit\ndef f(x):\n    for i in vecir.lanes(len(x)):\n        x[i] += x[i - 1]"
    )
    assert shell.user_ns["f"].inspect(np.zeros(3)).report.startswith(f"{name}:3: for i in")
    with pytest.warns(vecir.PerformanceWarning) as caught:
        shell.user_ns["f"](np.zeros(3))
    assert caught[0].filename == name


def test_the_magic_defines_public_functions(shell):
    assert run(shell, f"%%mlir\n{DOUBLE}") is None
    assert run(shell, "double(4)") == 8
    assert "sum" not in shell.user_ns
    run(shell, f"%%mlir --module kept\n{DOUBLE.replace('addi %x, %y', 'muli %x, %y')}")
    assert run(shell, "double(4), vecir.compile(kept).double(3)") == (16, 9)


def test_the_magic_shows_the_ir_after_passes(shell):
    shown = run(
        shell, f"%%mlir --passes 'inline, canonicalize,unroll-vectors{{shape=2}}'\n{DOUBLE}"
    )
    assert str(shown) == str(vecir.parse(DOUBLE).run_passes("inline,canonicalize"))

    shown = run(shell, f"%%mlir --passes canonicalize,cse --diff\n{DOUBLE}")
    bundle, _ = shell.display_formatter.format(shown)
    changed = [line for line in bundle["text/plain"].splitlines() if line[0] in "+-"]
    assert len(changed) == 2 and "arith.constant" in changed[0] and "arith.addi" in changed[1]
    assert "No change from cse" in bundle["text/html"]


@pytest.mark.parametrize(
    ("old", "new", "error", "line"),
    [
        ("%x, %zero", "%x, %nothing", "ParseError", 4),
        ("return %twice : i32", "return", "VerifyError", 6),
    ],
)
def test_errors_of_the_magic_name_the_cells_line(shell, capsys, old, new, error, line):
    cell = f"%%mlir\n{DOUBLE.replace(old, new)}"
    name, text = failure(shell, cell, capsys)
    assert text.startswith(f"{error}: {name}:{line}:")
    assert text.splitlines()[1] == cell.splitlines()[line - 1]
    assert "double" not in shell.user_ns


def test_a_failed_check_names_the_cells_line(shell):
    name = define(shell, f"%%mlir\n{DOUBLE.replace('addi %x, %y', 'divsi %x, %y')}")
    with pytest.raises(ZeroDivisionError, match=re.escape(f"({name}:9)")):
        shell.user_ns["double"](0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--passes canonicalise", "did you mean 'canonicalize'"),
        ("--diff", "--diff needs --passes"),
        ("--module a.b", "takes a Python name"),
        ("--passes 'cse", "cannot read the options"),
        ("--fast", "unrecognized arguments"),
    ],
)
def test_bad_options_get_one_line(shell, capsys, options, message):
    _, text = failure(shell, f"%%mlir {options}\n{DOUBLE}", capsys)
    assert text.startswith("UsageError") and message in text and text.count("\n") == 1


def test_the_examples_of_the_manual_run(shell):
    page = (Path(__file__).parents[2] / "docs" / "jupyter.md").read_text("utf-8")
    cells = re.findall(r"^```(?:python|ipython)\n(.*?)^```", page, re.M | re.S)
    assert len(cells) == page.count("```") // 2 - page.count("```sh") > 0
    for cell in cells:
        run(shell, cell)


def test_passes_may_name_the_patterns_of_the_notebook(shell, capsys):
    cell = """\
from vecir.dialects import arith
@vecir.pattern("arith.addi")
def to_or(op):
    return arith.ori(*op.operands)
def broken(root):
    raise ValueError("mine")
cse, both = broken, [to_or, "cse"]"""
    name = define(shell, cell)
    shown = run(
        shell, "%%mlir --passes 'unroll-vectors{shape=2,4},to_or, cse,both' --diff\n" + DOUBLE
    )
    assert [name for name, _ in shown.stages[1:]] == [
        "unroll-vectors",
        "to_or",
        "cse",
        "to_or",
        "cse",
    ]
    assert shown.stages[-1][1].count("arith.ori") == 2
    _, text = failure(shell, f"%%mlir --passes broken\n{DOUBLE}", capsys)
    assert name in text and 'raise ValueError("mine")' in text


def test_a_declared_function_is_the_notebook_s(shell):
    define(shell, "@vecir.jit\ndef sum(x, y):\n    return x * y")
    declared = DOUBLE.partition("func.func private")[0] + "func.func private @sum(i32, i32) -> i32"
    assert run(shell, f"%%mlir\n{declared}") is None and run(shell, "double(7)") == 49
