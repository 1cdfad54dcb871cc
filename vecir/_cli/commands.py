"""The command line: `vecir opt`, `run`, `translate` and `demo`."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import vecir._core as _core

from .. import __version__
from .._errors import Error
from .._modules.module import Module, Source, compile, parse_source, passes, read_source

SEPARATOR = "// -----"
OPT_SWITCHES = {
    "--split-input-file": f"treat the parts between lines of '{SEPARATOR}' as separate files",
    "--verify-diagnostics": "succeed if errors come at just the lines that expected-error marks",
    "--verify-roundtrip": "also read the printed module back, in both forms",
    "--mlir-print-op-generic": "print every op in the generic form",
    "--mlir-print-debuginfo": "print the generic form, with each op's location",
    "--mlir-print-ir-before-all": "print the module to standard error before each pass",
    "--mlir-print-ir-after-all": "print the module to standard error after each pass",
    "--mlir-print-ir-after-change": "the same, but only after the passes that change it",
    "--mlir-timing": "print the time of each step to standard error",
}
# Flags of MLIR's tools that are accepted, with or without a value, and have nothing left to do.
IDLE_FLAGS = {
    "opt": {
        "allow-unregistered-dialect": "an op that vecir does not know is still refused by name",
        "mlir-disable-threading": "passes always run on one thread",
        "mlir-print-ir-module-scope": "dumps always show the whole module",
        "mlir-print-local-scope": "aliases are never printed",
        "mlir-print-op-on-diagnostic": "errors always show their line",
        "mlir-timing-display": "times are always a list",
        "mlir-use-nameloc-as-prefix": "values are always numbered",
        "verify-each": "the module is always verified before it is printed",
    },
    "run": {
        "entry-point-result": "the function's own type says what it gives",
        "shared-libs": "the helpers of mlir-runner are built in",
        **dict.fromkeys(["O0", "O1", "O2", "O3"], "the code is always optimized"),
    },
}
PASS_WITH_OPTIONS = re.compile(r"[\w.-]+(?![\w.-]|\s*\()(?:\s*\{(?:[^{}]|\{[^{}]*\})*\})?")
EXPECTED_ERROR = re.compile(
    r"//.*\bexpected-error(?:-re)?\s*(?:@\s*([+-]\d+|above|below))?\s*\{\{(.*)\}\}"
)
DIRECTIVE = re.compile(r"//.*\bexpected-(error|note|warning|remark)")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="vecir", description="Transform, compile and run programs in MLIR's vector dialect."
    )
    version = f"vecir {__version__} (LLVM {_core.LLVM_VERSION})"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(dest="command", required=True)

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.add_argument("--version", action="version", version=version)
        command.add_argument("file", nargs="?", default="-", help="the default, -, is stdin")
        return command

    opt = add_command("opt", "apply passes to a module and print it")
    opt.add_argument("-o", dest="output", default="-", help="the file to write")
    opt.add_argument(
        "-p",
        "--pass-pipeline",
        action="append",
        default=[],
        metavar="PASSES",
        help="a list such as 'builtin.module(canonicalize,cse)'",
    )
    for switch, summary in OPT_SWITCHES.items():
        opt.add_argument(switch, action="store_true", help=summary)
    opt.epilog = "passes, which run in the order given, as --NAME or --NAME='OPTIONS':\n" + "".join(
        f"  --{name}\n        {summary}\n" for name, summary in passes().items()
    )
    opt.epilog += "\nand under mlir-opt's names:\n" + "".join(
        "".join(f"  --{name}\n" for name in names.split()) + f"        {summary}\n"
        for names, _, summary in _core.pass_aliases()
    )

    run = add_command("run", "compile a module and call a function that takes no arguments")
    run.add_argument("-e", dest="entry", help="the function; the default is main, else entry")
    run.add_argument("--no-boundscheck", action="store_true", help="leave out the run-time checks")
    run.add_argument(
        "--cross-rows",
        action="store_true",
        help="let vector loads and stores run on into the next row of a contiguous memref",
    )

    translate = add_command("translate", "compile a module and print LLVM IR or assembly")
    form = translate.add_mutually_exclusive_group(required=True)
    form.add_argument("--mlir-to-llvmir", action="store_true", help="print LLVM IR")
    form.add_argument("--asm", action="store_true", help="print assembly")
    translate.add_argument(
        "--one-to-one",
        action="store_true",
        help="with --mlir-to-llvmir: take the LLVM dialect just as it stands, like mlir-translate",
    )
    translate.add_argument("--cpu", help="an x86-64 or AArch64 CPU; the default is this one")
    translate.add_argument("-o", dest="output", default="-", help="the file to write")

    commands.add_parser("demo", help="run a kernel on built-in data, beside NumPy")
    return parser


def standard_spelling(argument: str, command: str) -> list[str]:
    """MLIR's tools take long flags with one dash too, switches with a value of true or false, and
    each pass as a flag of its own."""
    flag = re.fullmatch(r"--?([a-zO][\w.-]+)(?:=(.*))?", argument, re.DOTALL)
    if not flag:
        return [argument]
    name, value = flag.groups()
    if name in IDLE_FLAGS.get(command, ()):
        return []
    if f"--{name}" in OPT_SWITCHES and value in ("true", "1", "false", "0"):
        return [f"--{name}"] if value in ("true", "1") else []
    if command != "opt" or f"--{name}" in (*OPT_SWITCHES, "--pass-pipeline", "--help", "--version"):
        return ["--" + argument.lstrip("-")]
    return [f"--pass-pipeline={name}" + (f"{{{value}}}" if value else "")]


def read_input(file: str) -> Source:
    if file == "-":
        return read_source("<stdin>", io.BytesIO(sys.stdin.buffer.read()))
    return read_source(file, open(file, "rb"))


def read_module(source: Source) -> Module:
    module = parse_source(source)
    for filename, line, text, _ in _core.remarks_of(module._handle):
        print(f"{filename}:{line}: note: {text}", file=sys.stderr)
    return module


def write_output(file: str, text: str) -> None:
    if file == "-":
        sys.stdout.write(text)
    else:
        Path(file).write_text(text, "utf-8")


def report(problem: object) -> None:
    sys.stdout.flush()
    located = isinstance(problem, Error) and problem.filename
    print(problem if located else f"vecir: error: {problem}", file=sys.stderr)


def split_source(source: Source) -> Iterator[Source]:
    """Each part starts with blank lines, so that it keeps its line numbers."""
    lines_before = 0
    for part in re.split(rf"(?m)^[ \t]*{SEPARATOR}[ \t]*$", source.text):
        yield Source(source.filename, "\n" * lines_before + part)
        lines_before += part.count("\n")


def expected_errors(source: Source) -> Iterator[tuple[int, int, str]]:
    """For each expected-error comment: its line, the line that it marks, and its text."""
    lines = source.text.split("\n")
    for number, line in enumerate(lines, 1):
        if found := EXPECTED_ERROR.search(line):
            step = {"above": -1, "below": 1}.get(found[1], 0)
            marked = number + (step or int(found[1] or 0))
            while step and 0 < marked <= len(lines) and DIRECTIVE.search(lines[marked - 1]):
                marked += step
            yield number, marked, found[2]


def surprises(source: Source, error: Error | None) -> Iterator[Error]:
    """Only lines are compared, since vecir words its errors differently from MLIR."""
    expected = list(expected_errors(source))
    if error and all(error.line != marked for _, marked, _ in expected):
        yield error
    for number, marked, text in expected:
        if not error or error.line != marked:
            yield Error(
                f"line {marked} gave no error, but expects: {text}", source.filename, number
            )


class Stopwatch:
    """The seconds that each step has taken, in all parts of a file together."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.last = time.perf_counter()

    def lap(self, step: str) -> None:
        before, self.last = self.last, time.perf_counter()
        self.seconds[step] = self.seconds.get(step, 0) + self.last - before

    def __str__(self) -> str:
        steps = {**self.seconds, "Total": sum(self.seconds.values())}
        return "\n".join(f"{seconds:10.4f} s  {step}" for step, seconds in steps.items())


def dump(when: str, name: str, text: str) -> None:
    print(f"// -----// IR Dump {when} {name} //----- //\n{text}", file=sys.stderr)


def run_dumping(module: Module, pipeline: str, options: argparse.Namespace) -> Module:
    before_all, after_all = options.mlir_print_ir_before_all, options.mlir_print_ir_after_all
    if not (before_all or after_all or options.mlir_print_ir_after_change):
        return module.run_passes(pipeline)
    stages: list[tuple[str, str]] = []
    try:
        return module._run_passes(pipeline, stages)
    finally:
        earlier = module.to_text()
        for name, text in stages:
            if before_all:
                dump("Before", name, earlier)
            if text != earlier if options.mlir_print_ir_after_change else after_all:
                dump("After", name, text)
            earlier = text


def transform(source: Source, options: argparse.Namespace, stopwatch: Stopwatch) -> str:
    module = read_module(source)
    stopwatch.lap("Parser")
    pipeline = ",".join(options.pass_pipeline)
    for step in PASS_WITH_OPTIONS.findall(pipeline) if options.mlir_timing else [pipeline]:
        module = run_dumping(module, step, options)
        stopwatch.lap(step)
    for generic in [False, True] if options.verify_roundtrip else []:
        parse_source(Source("<printed>", module.to_text(generic=generic)))
    if options.mlir_print_debuginfo:
        text = module._handle.to_located_text()
    else:
        text = module.to_text(generic=options.mlir_print_op_generic)
    stopwatch.lap("Output")
    return text


def opt(options: argparse.Namespace) -> int:
    source = read_input(options.file)
    outputs, failed, stopwatch = [], False, Stopwatch()
    for part in split_source(source) if options.split_input_file else [source]:
        text, error = "", None
        try:
            text = transform(part, options, stopwatch)
        except Error as caught:
            error = caught
        outputs.append(text)
        for problem in surprises(part, error) if options.verify_diagnostics else [error]:
            if problem:
                report(problem)
                failed = True
    if not failed or any(outputs):
        write_output(options.output, f"\n{SEPARATOR}\n".join(outputs))
    if options.mlir_timing:
        print(stopwatch, file=sys.stderr)
    return int(failed)


def run(options: argparse.Namespace) -> int:
    source = read_input(options.file)
    executable = compile(
        read_module(source), boundscheck=not options.no_boundscheck, cross_rows=options.cross_rows
    )
    has_only_entry = hasattr(executable, "entry") and not hasattr(executable, "main")
    entry = options.entry or ("entry" if has_only_entry else "main")
    try:
        function = executable[entry]
    except KeyError as missing:
        raise Error(missing.args[0], source.filename) from None
    try:
        result = function()
    except BrokenPipeError:
        raise
    except Exception as failure:
        # The message of a failed check ends with its place.
        message, _, place = str(failure).partition(f" ({source.filename}:")
        line = int(place[:-1]) if place[:-1].isdigit() else 0
        with source.shown_in_errors():
            raise Error(f"{type(failure).__name__}: {message}", source.filename, line) from None
    for value in result if isinstance(result, tuple) else [result]:
        if value is not None:
            print(value)
    return 0


def translate(options: argparse.Namespace) -> int:
    source = read_input(options.file)
    module = read_module(source)
    if options.one_to_one:
        with source.shown_in_errors():
            text = _core.direct_llvm_ir(module._handle)
    else:
        inspection = module.inspect(options.cpu)
        text = inspection.asm if options.asm else inspection.llvm
    write_output(options.output, text)
    return 0


def demo(options: argparse.Namespace) -> int:
    return int(importlib.import_module("vecir._cli.demo").run())


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    spelled = [word for argument in arguments for word in standard_spelling(argument, arguments[0])]
    parser = make_parser()
    options = parser.parse_args(spelled)
    if options.command == "translate" and options.one_to_one and (options.asm or options.cpu):
        parser.error("--one-to-one gives LLVM IR for no particular CPU: leave out --asm and --cpu")
    command = {"opt": opt, "run": run, "translate": translate, "demo": demo}[options.command]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        status = command(options)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # Python would flush once more as it exits, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        report(f"{error.filename}: {error.strerror}" if error.filename else error)
    except (Error, ValueError) as error:
        report(error)
    except MemoryError:
        report("out of memory")
    except KeyboardInterrupt:
        return 130
    return 1
