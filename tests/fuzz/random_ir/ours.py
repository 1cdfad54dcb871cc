"""Checks of vecir on one program."""

import re
from functools import cache
from itertools import islice

import numpy as np
from kernel_tools import runnable_cpus

import vecir
from vecir import _options

from .block import Dice
from .program import assert_same

BOUNDARIES = "one-shot-bufferize{bufferize-function-boundaries}"
WITH_OPTIONS = [
    BOUNDARIES,
    "one-shot-bufferize{copy-before-write}",
    "one-shot-bufferize{unknown-type-conversion=fully-dynamic-layout-map}",
    BOUNDARIES[:-1] + " function-boundary-type-conversion=identity-layout-map}",
    BOUNDARIES[:-1] + " function-boundary-type-conversion=fully-dynamic-layout-map}",
    "lower-large-vectors{lanes=1}",
    "lower-large-vectors{lanes=4}",
    "insert-checks,lower-to-branches,lower-large-vectors{lanes=2}",
    "lower-linalg{plain}",
    "unroll-vectors{shape=2}",
    "unroll-vectors{shape=2,1}",
    "unroll-vectors{shape=1,3}",
]
CLEAN_UPS = ["canonicalize", "cse", "loop-invariant-code-motion", "inline"]


@cache
def public_passes():
    """XeGPU's ops do not run here, and `unroll-vectors` needs a shape."""
    left_out = ["convert-vector-to-xegpu", "unroll-vectors"]
    return [name for name in vecir.passes() if name not in left_out] + WITH_OPTIONS


@cache
def stages():
    return [name for name, _ in vecir.parse("").inspect().stages[1:]]


def with_passes(module, pipeline):
    try:
        return module.run_passes(pipeline)
    except vecir.Error as error:
        raise type(error)(f"{error}\nin the passes {pipeline}") from None


def after_passes(module, dice):
    """After each pass, after each stage of compiling, and after passes in any order. Gives each
    pipeline, with the module before and after its last pass."""
    mixed = dice.choices(public_passes() + CLEAN_UPS * 6, k=5)
    for names in [*([name] for name in public_passes()), stages(), mixed]:
        after = module
        for count, name in enumerate(names, 1):
            before, after = after, with_passes(after, name)
            yield ",".join(names[:count]), before, after


def versions(program):
    """Pipelines that change the program, each with the text that it gives. The order depends on
    the pipelines alone, so that it stays while the program shrinks."""
    module = vecir.parse(program.text)
    steps = list(after_passes(module, Dice(program.seed)))
    Dice(program.seed).shuffle(steps)
    seen = {str(module)}
    yield "", str(module)
    for pipeline, before, after in steps:
        if (text := str(after)) not in seen and text != str(before):
            seen.add(text)
            yield pipeline, text


def assert_round_trips(text):
    module = vecir.parse(text)
    assert str(module) == text, "the custom form changes when it is read back"
    assert str(vecir.parse(module.to_text(generic=True))) == text, "the generic form changes it"


def random_settings(dice):
    return dice.choice(runnable_cpus()), dice.chance(0.6), dice.choice(_options.GATHER_CHOICES)


def compiled(text, cpu, boundscheck, gather):
    usual, _options.running_cpu = _options.running_cpu, cpu
    try:
        return vecir.compile(text, boundscheck=boundscheck, gather=gather)
    finally:
        _options.running_cpu = usual


def results_of(program, function, given):
    pairs = zip(given, program.function.args, strict=True)
    results = function(*(array[()] if arg.type.kind == "scalar" else array for array, arg in pairs))
    return [results] if len(program.function.outputs) == 1 else results or []


def assert_runs_right(program, function, where, keeps_tensors=True):
    args, outputs = program.function.args, program.function.outputs
    for run, (inputs, expected, afterwards) in enumerate(program.expected):
        place = f"{where}, given {[array.tolist() for array in inputs]}:"
        given = [np.array(array, order="CCF"[run]) for array in inputs]
        results = results_of(program, function, given)
        for output, result, right in zip(outputs, results, expected, strict=True):
            assert_same(result, right, f"{place} {output}")
        for arg, array, right in zip(args, given, afterwards, strict=True):
            is_kept = arg.type.kind == "tensor" and keeps_tensors and not program.is_writable(arg)
            if arg.type.kind != "tensor" or is_kept:
                assert_same(array, right, f"{place} the argument {arg}")
            if is_kept:
                assert not any(np.shares_memory(array, result) for result in results), place


def check(program, most_versions=None):
    """Runs the program as it is and in its other versions: all, or this many in all."""
    words = []
    for pipeline, text in islice(versions(program), most_versions):
        assert_round_trips(text)
        settings = random_settings(Dice(f"{program.seed}/{pipeline}"))
        where = f"after [{pipeline}], with the CPU, checks and gather {settings}"
        try:
            function = compiled(text, *settings)[program.name]
            assert_runs_right(program, function, where, "boundaries" not in pipeline)
        except (vecir.Error, IndexError, ValueError, ZeroDivisionError) as error:
            raise RuntimeError(f"{where}: {error!r}") from None
        words.append("ran after " + re.sub(r"{.*?}", "", pipeline).rpartition(",")[2])
    return words[1:]
