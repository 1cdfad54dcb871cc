"""The flags of each command, also as MLIR's tools spell them."""

from __future__ import annotations

import argparse
import re

import vecir._core as _core

from .. import __version__
from .._modules.module import passes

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


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    spelled = [word for argument in arguments for word in standard_spelling(argument, arguments[0])]
    parser = make_parser()
    options = parser.parse_args(spelled)
    if options.command == "translate" and options.one_to_one and (options.asm or options.cpu):
        parser.error("--one-to-one gives LLVM IR for no particular CPU: leave out --asm and --cpu")
    return options
