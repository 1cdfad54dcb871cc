"""The command line, run in this process but for one test."""

import io
import re
import subprocess
import sys

import pytest
from mlir_tools import run_main, run_tool

import vecir
from vecir._cli.commands import main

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


def test_a_pasted_pipeline(cli):
    flags = [
        "--allow-unregistered-dialect",
        "-mlir-disable-threading",
        "--split-input-file=false",
        "--verify-roundtrip",
        "-canonicalize=top-down=true region-simplify='normal' disable-patterns={a,b}",
        "-p",
        "any(llvm.func(cse),convert-vector-to-scf{full-unroll})",
        "-convert-scf-to-cf",
        "-convert-vector-to-llvm",
        "-convert-func-to-llvm",
        "-reconcile-unrealized-casts",
    ]
    status, out, err = cli(PROGRAM, "opt", *flags)
    assert (status, err) == (0, "") and "llvm.func @entry" in out and "arith." not in out
    runner_flags = "-O3", "-e", "entry", "-entry-point-result=i32", "-shared-libs=a.so,b.so"
    assert cli(out, "run", *runner_flags) == (0, "1600\n", "")


def test_each_of_mlirs_names_is_mlirs_and_keeps_the_result():
    known = run_tool("mlir-opt", "", "--help-hidden") + " --test-transform-dialect-interpreter "
    for names, pipeline, _ in vecir._core.pass_aliases():
        assert all(f" --{name} " in known for name in names.split())
        if pipeline is not None:
            module = vecir.parse(PROGRAM).run_passes(",".join(names.split()))
            assert vecir.compile(module).entry() == 1600


def test_timing_names_each_step(cli):
    flags = "-p", "builtin.module(func.func(cse), canonicalize{top-down=true})", "--mlir-timing"
    status, out, err = cli(PROGRAM, "opt", *flags)
    steps = [line.split(None, 2)[2] for line in err.splitlines()]
    assert steps == ["Parser", "cse", "canonicalize{top-down=true}", "Output", "Total"]
    assert (status, out) == cli(PROGRAM, "opt", *flags[:2])[:2]


def test_other_dumps(cli):
    def dumps(flag):
        return re.findall(r"IR Dump (\w+ \w+)", cli(PROGRAM, "opt", "--cse", "--cse", flag)[2])

    assert dumps("--mlir-print-ir-before-all") == ["Before cse"] * 2
    assert dumps("--mlir-print-ir-after-change") == ["After cse"]
    assert 'loc("<stdin>":3:10)' in cli(PROGRAM, "opt", "--mlir-print-debuginfo")[1]


SCHEDULES = """module attributes {transform.with_named_sequence} {
  transform.named_sequence private @"a }"(!transform.any_op {transform.readonly})
      -> !transform.op<"func.func">
  transform.named_sequence @__transform_main(%root: !transform.any_op) attributes {a = ">"} {
    %0 = transform.structured.match ops{["arith.addi"]} in %root // }
      : (!transform.any_op) -> !transform.any_op
    transform.yield
  } transform.sequence failures(propagate) {
  ^bb0(%root: !transform.any_op):
  }
}
"""


def test_schedules_are_dropped_with_a_note(cli):
    status, out, err = cli(SCHEDULES + PROGRAM, "run")
    assert (status, out) == (0, "1600\n")
    assert re.findall(r"<stdin>:(\d): note: this transform schedule is dropped", err) == [*"248"]
    generic = run_tool(
        "mlir-opt",
        re.sub(r"(?s)  transform.named_sequence private.*?>\n", "", SCHEDULES) + PROGRAM,
        "--mlir-print-op-generic",
    )
    assert cli(generic, "run")[:2] == (0, "1600\n")
    assert "never closed" in cli(SCHEDULES[:300], "opt")[2]


ACROSS_ROWS = """func.func @main() -> vector<4xi8> {
  %m = memref.get_global @rows : memref<2x3xi8>
  %row = arith.constant ROW : index
  %c1 = arith.constant 1 : index
  %v = vector.load %m[%row, %c1] : memref<2x3xi8>, vector<4xi8>
  return %v : vector<4xi8>
}
memref.global @rows : memref<2x3xi8> = dense<[[1, 2, 3], [4, 5, 6]]>
"""


def test_crossing_rows(cli):
    first, last = ACROSS_ROWS.replace("ROW", "0"), ACROSS_ROWS.replace("ROW", "1")
    assert "--cross-rows" in cli(first, "run")[2]
    assert cli(first, "run", "--cross-rows") == (0, "[2 3 4 5]\n", "")
    status, _, err = cli(last, "run", "--cross-rows")
    assert status == 1 and "index 7 is out of bounds for axis 0 with size 6\n" in err


LLVM_DIALECT = """llvm.mlir.global private constant @table(dense<[1, 2]> : tensor<2xi32>)
    : !llvm.array<2 x i32>
llvm.mlir.global external @elsewhere() : i64
llvm.func @puts(!llvm.ptr) -> i32
llvm.func @"a b"(%x: f16, %y: vector<4xbf16>, %n: i8 {llvm.signext}) -> f16 {
  %0 = llvm.fadd %y, %y {fastmathFlags = #llvm.fastmath<nnan, contract>} : vector<4xbf16>
  %1 = llvm.fmul %x, %x : f16
  llvm.return %1 : f16
}
llvm.func internal @sqrt(%p: !llvm.ptr {llvm.noalias}, %i: i64, %d: i64) -> i64 {
  %four = llvm.mlir.constant(4 : i64) : i64
  %room = llvm.alloca %four x i32 {alignment = 4 : i64} : (i64) -> !llvm.ptr
  %0 = llvm.add %i, %four overflow<nsw> : i64
  %1 = llvm.getelementptr inbounds %p[%0] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %2 = llvm.load %1 {alignment = 8 : i64} : !llvm.ptr -> i64
  %3 = llvm.call @puts(%room) : (!llvm.ptr) -> i32
  %4 = llvm.sdiv exact %2, %d : i64
  llvm.br ^end(%4 : i64)
^end(%result: i64):
  llvm.return %result : i64
}
"""


@pytest.mark.skipif(int(vecir._core.LLVM_VERSION.split(".")[0]) < 19, reason="an older spelling")
def test_translate_one_to_one(cli):
    def code(text):
        return [line for line in text.splitlines() if re.match(r"@|de|  |\d+:", line)]

    status, out, _ = cli(LLVM_DIALECT, "translate", "--mlir-to-llvmir", "--one-to-one")
    expected = code(run_tool("mlir-translate", LLVM_DIALECT, "--mlir-to-llvmir"))
    assert status == 0 and len(expected) > 15 and code(out) == expected


def test_help_and_version(cli):
    assert cli("", "--version")[1].startswith(f"vecir {vecir.__version__} (LLVM ")
    status, out, _ = cli("", "opt", "--help")
    assert status == 0 and all(f"--{name}\n" in out for name in vecir.passes())


@pytest.mark.parametrize(
    "text, arguments, message",
    [
        (PROGRAM, ["opt", "--canonicalise"], "did you mean 'canonicalize'"),
        (PROGRAM, ["opt", "--convert-vector-to-lvm"], "did you mean 'convert-vector-to-llvm'"),
        (PROGRAM, ["opt", "--convert-gpu-to-nvvm"], "'convert-gpu-to-nvvm'; `vecir opt --help`"),
        (PROGRAM, ["opt", "--transform-interpreter"], "'transform-interpreter' is refused"),
        (PROGRAM, ["opt", "--convert-vector-to-scf=unroll"], "no option 'unroll'"),
        (PROGRAM, ["translate", "--mlir-to-llvmir", "--one-to-one"], "'func.func' is not of it"),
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


FOR_MLIR_TO_LOWER = """memref.global @table : memref<2x2xf32> = dense<[[1.0, 2.0], [3.0, 4.5]]>
func.func @f(%m: memref<?x2xf32>, %x: f32) -> (f32, vector<2x2xf32>)
    attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %weights = arith.constant dense<[[1.0, 10.0], [100.0, 1000.0]]> : vector<2x2xf32>
  %row = vector.load %m[%c0, %c0] : memref<?x2xf32>, vector<2xf32>
  %rows = vector.broadcast %row : vector<2xf32> to vector<2x2xf32>
  %weighted = arith.mulf %rows, %weights : vector<2x2xf32>
  %sum = vector.reduction <add>, %row, %x : vector<2xf32> into f32
  %most = vector.reduction <maximumf>, %row, %sum : vector<2xf32> into f32
  return %most, %weighted : f32, vector<2x2xf32>
}
func.func @main() {
  %table = memref.get_global @table : memref<2x2xf32>
  %x = arith.constant 0.25 : f32
  memref.alloca_scope {
    %copy = memref.alloca() : memref<2x2xf32>
    memref.copy %table, %copy : memref<2x2xf32> to memref<2x2xf32>
    %m = memref.cast %copy : memref<2x2xf32> to memref<?x2xf32>
    %most, %weighted = func.call @f(%m, %x) : (memref<?x2xf32>, f32) -> (f32, vector<2x2xf32>)
    %last = vector.extract %weighted[1, 1] : f32 from vector<2x2xf32>
    vector.print %most : f32
    vector.print %last : f32
  }
  return
}"""


@pytest.mark.skipif(int(vecir._core.LLVM_VERSION.split(".")[0]) < 19, reason="an older spelling")
def test_what_mlir_has_lowered_translates_one_to_one(cli):
    def signatures(text):
        return sorted(line for line in text.splitlines() if line.startswith(("@", "define")))

    lowered = run_tool("mlir-opt", FOR_MLIR_TO_LOWER, "--test-lower-to-llvm")
    for generic in [False, True]:
        printed = vecir.parse(lowered).to_text(generic=generic)
        assert run_tool("mlir-opt", printed) == run_tool("mlir-opt", lowered)
    status, out, _ = cli(lowered, "translate", "--mlir-to-llvmir", "--one-to-one")
    assert status == 0
    assert signatures(out) == signatures(run_tool("mlir-translate", lowered, "--mlir-to-llvmir"))
    # mlir-runner cannot read the data layout that the import puts on the module.
    imported = re.sub(
        "module attributes .*", "module {", run_tool("mlir-translate", out, "--import-llvm")
    )
    assert run_main(imported) == "3.25\n2000\n"
    assert "cannot compile" in cli(lowered, "run")[2]
