"""`vecir opt`: passes over a file or its parts, with dumps, times and expected errors."""

from __future__ import annotations

import argparse
import re
import sys
import time
from collections.abc import Iterator

from .._errors import Error
from .._modules.module import Module, Source, parse_source
from .files import read_input, read_module, report, write_output
from .flags import SEPARATOR

PASS_WITH_OPTIONS = re.compile(r"[\w.-]+(?![\w.-]|\s*\()(?:\s*\{(?:[^{}]|\{[^{}]*\})*\})?")
EXPECTED_ERROR = re.compile(
    r"//.*\bexpected-error(?:-re)?\s*(?:@\s*([+-]\d+|above|below))?\s*\{\{(.*)\}\}"
)
DIRECTIVE = re.compile(r"//.*\bexpected-(error|note|warning|remark)")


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
