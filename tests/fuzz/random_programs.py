"""Random IR against its model, and the model against mlir-runner."""

import shutil
from dataclasses import dataclass, replace

from random_ir import ours, theirs
from random_ir.program import Program
from shrinking import without_runs

# MLIR's tools are slow to start, so one case gives them the programs of this many seeds.
BATCH = 50
# Every program goes through every pass, but compiling is dear: one in this many runs in all its
# versions, and the rest as they are and in one other.
THOROUGH = 250


@dataclass(frozen=True)
class Case:
    for_vecir: tuple = ()
    for_mlir: tuple = ()
    most_versions: int | None = None

    def __str__(self):
        lines = [*self.for_vecir, *(f"// for mlir-runner\n{program}" for program in self.for_mlir)]
        return "\n".join(map(str, lines))


def portable(seeds):
    return tuple(program for program in map(Program, seeds) if program.theme.portable)


def has_mlir():
    return shutil.which("mlir-runner-22") is not None


def generate(seed):
    batch = portable(range(seed, seed + BATCH)) if seed % BATCH == 0 and has_mlir() else ()
    return Case((Program(seed),), batch, None if seed % THOROUGH == 0 else 2)


def check(case):
    words = []
    for program in case.for_vecir:
        words += ours.check(program, case.most_versions)
        words += ["in a batch for mlir-runner"] * (program.theme.portable and has_mlir())
    if case.for_mlir:
        words += [f"MLIR cannot lower seed {seed}" for seed in theirs.check(case.for_mlir)]
    return words


def smaller(case):
    if case.for_vecir and case.for_mlir:
        yield from (replace(case, for_mlir=()), replace(case, for_vecir=()))
    elif len(case.for_mlir) > 1:
        yield from (replace(case, for_mlir=fewer) for fewer in without_runs(case.for_mlir))
    else:
        field = "for_mlir" if case.for_mlir else "for_vecir"
        for program in getattr(case, field):
            yield from (replace(case, **{field: (less,)}) for less in program.smaller())
