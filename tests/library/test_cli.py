"""The command line, run in this process but for one test."""

import io
import subprocess
import sys

import pytest

import vecir
from vecir._cli import main

PROGRAM = """// Déjà vu: one sum, twice.
func.func @entry() -> i32 attributes {note = "naïve"} {
  %c20 = arith.constant 20 : i32
  %0 = arith.addi %c20, %c20 : i32
  %1 = arith.addi %c20, %c20 : i32
  %2 = arith.muli %0, %1 : i32
  return %2 : i32
}
"""
OUT_OF_BOUNDS = """func.func @main() -> i8 {
  %i = arith.constant 4 : index
  %wide = memref.alloc() : memref<8xi8>
  %m = memref.subview %wide[0] [4] [1] : memref<8xi8> to memref<4xi8, strided<[1]>>
  %x = memref.load %m[%i] : memref<4xi8, strided<[1]>>
  return %x : i8
}
"""
BAD = "func.func @f() {\n  return %nothing : i32\n}\n"


@pytest.fixture
def cli(tmp_path, capsys, monkeypatch):
    """Gives the status, output and errors, for a text that is both in.mlir and stdin."""
    monkeypatch.chdir(tmp_path)

    def call(text, *arguments):
        data = text.encode() if isinstance(text, str) else text
        (tmp_path / "in.mlir").write_bytes(data)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        try:
            status = main(list(arguments))
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return call


def test_as_a_process():
    done = subprocess.run(
        [sys.executable, "-m", "vecir", "run"], input=BAD, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == (
        "<stdin>:2:10: error: %nothing is not defined\n  return %nothing : i32\n         ^\n"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["in.mlir", "--cse"],
        ["-cse", "in.mlir"],
        ["--cse", "-"],
        ["--pass-pipeline=builtin.module(func.func(cse))"],
        ["-pass-pipeline", "cse"],
    ],
)
def test_spellings_of_a_pass(cli, arguments):
    status, out, err = cli(PROGRAM, "opt", *arguments)
    assert (status, out.count("arith.addi"), err) == (0, 1, "")


def test_passes_run_in_order(cli):
    flags = "--cse", "--pass-pipeline=canonicalize,insert-checks", "--cse"
    _, out, err = cli(PROGRAM, "opt", *flags, "--mlir-print-ir-after-all")
    names = [line.split()[5] for line in err.splitlines() if "IR Dump" in line]
    assert names == ["cse", "canonicalize", "insert-checks", "cse"]
    assert "arith.constant 1600" in out and "arith.muli" in err


def test_generic_output_to_a_file(cli, tmp_path):
    assert cli(PROGRAM, "opt", "--mlir-print-op-generic", "-o", "out.mlir") == (0, "", "")
    assert (tmp_path / "out.mlir").read_text() == vecir.parse(PROGRAM).to_text(generic=True)


def test_split_input_keeps_line_numbers(cli):
    text = f"{PROGRAM}// -----\n{BAD}// -----\n{PROGRAM}"
    status, out, err = cli(text, "opt", "in.mlir", "--split-input-file")
    assert (status, out.count("@entry"), out.count("// -----")) == (1, 2, 2)
    assert err.startswith("in.mlir:11:10: error:")


@pytest.mark.parametrize(
    "text, complaint",
    [
        ("// expected-error@+2 {{x}}\n" + BAD, ""),
        (BAD.replace("i32", "i32 // expected-error {{x}}"), ""),
        (BAD.replace("{\n", "{\n// expected-error @below {{x}}\n// expected-note @+1 {{y}}\n"), ""),
        (BAD, "%nothing is not defined"),
        ("// expected-error@+1 {{x}}\n" + BAD, "line 2 gave no error"),
        ("// expected-error@+2 {{x}}\n" + PROGRAM, "line 3 gave no error"),
    ],
)
def test_verify_diagnostics(cli, text, complaint):
    status, _, err = cli(text, "opt", "--verify-diagnostics")
    assert status == bool(complaint) == bool(err) and complaint in err


def test_run(cli):
    assert cli(PROGRAM, "run") == (0, "1600\n", "")
    assert cli(PROGRAM + OUT_OF_BOUNDS, "run", "-e", "entry") == (0, "1600\n", "")
    assert cli(PROGRAM + OUT_OF_BOUNDS, "run", "--no-boundscheck") == (0, "0\n", "")
    status, out, err = cli(OUT_OF_BOUNDS, "run", "in.mlir")
    assert (status, out) == (1, "") and err.startswith("in.mlir:5: error: IndexError: index 4")


def test_translate(cli):
    assert "define i32 @entry" in cli(PROGRAM, "translate", "--mlir-to-llvmir")[1]
    assert "w0" in cli(PROGRAM, "translate", "--asm", "--cpu", "neoverse-n1")[1]


def test_help_and_version(cli):
    assert cli("", "--version")[1].startswith(f"vecir {vecir.__version__} (LLVM ")
    status, out, _ = cli("", "opt", "--help")
    assert status == 0 and all(f"--{name}\n" in out for name in vecir.passes())


@pytest.mark.parametrize(
    "text, arguments, message",
    [
        (PROGRAM, ["opt", "--canonicalise"], "did you mean 'canonicalize'"),
        (PROGRAM, ["opt", "--cse=depth=2"], "no option 'depth'"),
        (PROGRAM, ["opt", "absent.mlir"], "absent.mlir: No such file"),
        (PROGRAM, ["opt", "-o", "."], "Is a directory"),
        (PROGRAM, ["run", "-e", "other"], "no public function 'other'; it has entry"),
        (PROGRAM, ["translate", "--asm", "--cpu", "z80"], "'z80' is no CPU"),
        ("func.func @main(%x: i8) { return }", ["run"], "argument"),
        (PROGRAM.encode("utf-16"), ["opt"], "must be UTF-8"),
        (b"\xff\xfe\xfd", ["run"], "<stdin>:1:1: error: expected an op"),
    ],
)
def test_errors(cli, text, arguments, message):
    status, out, err = cli(text, *arguments)
    assert (status, out) == (1, "") and message in err


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("  ", "\t").encode(),
        lambda text: text.encode().replace("é".encode(), "é".encode("latin-1")),
    ],
    ids=["crlf", "cr", "bom", "tabs", "latin-1"],
)
@pytest.mark.parametrize("file", ["-", "in.mlir"])
def test_files_as_editors_save_them(cli, change, file):
    text = f"{PROGRAM}// -----\n{PROGRAM}"
    clean = cli(text, "opt", file, "--split-input-file")
    assert clean[0] == 0 and cli(change(text), "opt", file, "--split-input-file") == clean


def test_the_caret_counts_characters(cli):
    _, _, err = cli('\tmodule attributes {a = "éé"} ? {}', "opt")
    assert err.startswith("<stdin>:1:31: error:") and err.endswith("\n\t" + " " * 29 + "^\n")
