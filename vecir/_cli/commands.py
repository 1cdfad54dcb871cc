"""The command line: `vecir opt`, `run`, `translate` and `demo`."""

from __future__ import annotations

import argparse
import io
import os
import sys

import vecir._core as _core

from .._errors import Error
from .._modules.module import compile
from .files import read_input, read_module, report, write_output
from .flags import parse_arguments
from .opt import opt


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
    from .demo import run as run_demo

    return run_demo()


def main(arguments: list[str] | None = None) -> int:
    options = parse_arguments(sys.argv[1:] if arguments is None else arguments)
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
