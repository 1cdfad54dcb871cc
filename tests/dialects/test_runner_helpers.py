"""The functions that programs for mlir-runner take from its libraries."""

import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from mlir_tools import run_main, run_tool
from processes import start_python

import vecir

PROGRAM = Path(__file__).parents[1] / "programs" / "printing.mlir"


def without_addresses(text):
    return re.sub(r"base@ = 0x[0-9a-f]+", "base@", text)


def test_the_output_is_mlir_runners(capsys):
    passes = "--expand-strided-metadata", "--convert-to-llvm", "--reconcile-unrealized-casts"
    lowered = run_tool("mlir-opt", PROGRAM.read_text(), *passes)
    theirs = run_main(lowered)
    vecir.compile(PROGRAM).main()
    assert without_addresses(capsys.readouterr().out) == without_addresses(theirs)


def calling(name, type):
    return f"""
        func.func private @{name}({type})
        func.func @f(%x: {type}) {{
          call @{name}(%x) : ({type}) -> ()
          return
        }}"""


def test_an_empty_memref_is_not_read(capsys):
    vecir.compile(calling("printMemref2dF32", "memref<?x?xf32>")).f(np.zeros((2, 0), np.float32))
    assert capsys.readouterr().out.endswith("data = \n[[], \n []]\n")


def test_clocks_and_flops(capfd):
    exe = vecir.compile(
        calling("printFlops", "f64")
        + """
        func.func private @rtclock() -> f64
        func.func private @nanoTime() -> i64
        func.func @now() -> (i64, f64) {
          %0 = call @nanoTime() : () -> i64
          %1 = call @rtclock() : () -> f64
          return %0, %1 : i64, f64
        }"""
    )
    before, (nanoseconds, seconds), after = time.monotonic_ns(), exe.now(), time.monotonic_ns()
    assert before <= nanoseconds <= after and before / 1e9 <= seconds <= after / 1e9
    exe.f(2.5e9)
    assert capfd.readouterr().err == "2.500000 GFLOPS\n"


@pytest.mark.parametrize(
    "name, type, message",
    [
        ("printF32", "i32", "must be declared with the type (f32) -> ()"),
        ("printMemrefF32", "memref<2xi16>", "@printMemref1dI16 does"),
        ("printMemrefI1", "memref<2xi1>", "must take one memref"),
        ("puts", "i64", "has no body"),
    ],
)
def test_wrong_declarations(name, type, message):
    with pytest.raises(vecir.CompileError, match=re.escape(message)):
        vecir.compile(calling(name, type))


IN_GERMAN = """
import locale, vecir
locale.setlocale(locale.LC_NUMERIC, "de_DE")
assert locale.str(1.5) == "1,5"
vecir.compile('''
    func.func private @printFlops(f64)
    func.func @f() {
        %x = arith.constant 2.5e9 : f64
        vector.print %x : f64
        call @printFlops(%x) : (f64) -> ()
        return
    }''').f()

@vecir.jit
def refuse(x):
    raise ValueError(f"got {x}")

try:
    refuse(1.5)
except ValueError as error:
    print(error)
"""


@pytest.mark.skipif(
    not shutil.which("localedef") or not Path("/usr/share/i18n/locales/de_DE").exists(),
    reason="needs the sources of glibc's locales",
)
def test_numbers_keep_their_decimal_point_in_any_locale(tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    (tmp_path / "script.py").write_text(IN_GERMAN)
    process = start_python(str(tmp_path / "script.py"), LOCPATH=str(tmp_path))
    assert process.communicate() == ("2.5e+09\ngot 1.5\n", "2.500000 GFLOPS\n")
