"""A whole program: one entry function, its inputs, and what the model gives for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from . import accesses, control, edits, indices, named, regions, tensors, views
from .block import MAKER_OF, MAKERS, Block, Dice, Theme
from .model import Run, listed, spell, to_numpy, typed, types

RUNS = 3
ELEMENTS = ["i1", "i5", "i8", "i16", "i32", "i32", "i64", "index", "f16", "f32", "f32", "f64"]

# The families of makers that a program draws from, and the kinds of values that they may work on.
STYLES = [
    (["arithmetic"], "scalar"),
    (["arithmetic", "arithmetic", "control"], "scalar"),
    (["lanes"], "vector"),
    (["lanes"], "vector"),
    (["lanes", "arithmetic", "reductions"], "vector"),
    (["lanes", "arithmetic", "reductions", "control"], "vector"),
    (["accesses", "views"], "memref"),
    (["accesses", "views", "control"], "memref"),
    (["accesses", "accesses", "control", "arithmetic"], "memref"),
    (["accesses", "views"], "tensor"),
    (["accesses", "views", "control"], "tensor"),
    (["accesses", "views", "control", "control"], "tensor"),
    (["accesses", "views", "control", "arithmetic", "lanes", "reductions"], None),
    (["named", "views"], "memref"),
    (["named", "tensors", "views"], "tensor"),
    (["tensors", "regions", "control"], "tensor"),
    (["tensors", "accesses"], "tensor"),
    (["regions", "indices", "accesses"], "memref"),
    (["regions", "indices", "arithmetic"], "scalar"),
    (["regions", "indices", "lanes"], "vector"),
]
# Importing a family registers its makers, and nothing else here names these.
assert indices and named and regions and tensors
TENSOR_STAPLES = [accesses.store, views.update_part, control.tally]


def random_theme(seed):
    dice = Dice(seed)
    families, kind = dice.choice(STYLES)
    makers = []
    for family in families:
        members = [m for m in MAKERS if m.family == family]
        fitting = [m for m in members if kind in m.kinds] or members
        makers += dice.choices(fitting, k=dice.randint(2, 4) if len(families) < 3 else 2)
        makers += dice.choices(members, k=dice.chance(0.3))
    if kind == "tensor":
        makers += [m for m in MAKERS if m.make in dice.choices(TENSOR_STAPLES, k=2)]
    portable = dice.chance(0.6)
    elements = [e for e in ELEMENTS if not portable or e != "f16"]
    elements = dice.choices(elements, k=dice.one_of(1, 1, 2))
    # MLIR passes vectors to functions in registers, where LLVM mixes up lanes of an odd width.
    portable &= "i5" not in elements
    budget = dice.randint(4, 14 if kind == "tensor" else 10)
    return Theme(
        dice, f"p{seed}", makers, elements, portable, budget, dice.one_of(0, 3, 7, 7, 7, 7), kind
    )


def focused_theme(seed, op):
    """For a short program that MLIR can run, and that tries to make this op."""
    dice = Dice(seed)
    elements = [dice.one_of("f32", "i32", "i32", "i64", "f64", "i8")]
    return Theme(dice, f"p{seed}", [MAKER_OF[op]], elements, True, 1, 7, None, focus=op)


def observed(b):
    """Values that nothing uses, a few that something does, and what new buffers hold."""
    used = {operand for op in b.ops for operand in op.operands}
    values = [value for value in dict.fromkeys(b.pool) if value.type.kind != "memref"]
    outputs = [value for value in values if value not in used or b.dice.chance(0.1)][-5:]
    buffers = [value for value in b.pool if value.type.kind == "memref"][-2:]
    return outputs + [control.whole_vector(b, buffer) for buffer in buffers]


@dataclass(frozen=True)
class Program:
    seed: int
    edits: tuple = ()
    focus: str | None = None

    def __reduce__(self):
        return Program, (self.seed, self.edits, self.focus)

    def __str__(self):
        return f"// seed {self.seed}\n{self.text}"

    @property
    def name(self):
        return f"p{self.seed}"

    @cached_property
    def theme(self):
        return focused_theme(self.seed, self.focus) if self.focus else random_theme(self.seed)

    @cached_property
    def original(self):
        """The entry function before any edit, and the values that any op may use."""
        b = Block(self.theme)
        with np.errstate(all="ignore"):
            while self.theme.budget > 0:
                b.statement()
            outputs = observed(b)
        return b.region(b.parameters, outputs), b.free

    @cached_property
    def function(self):
        function = self.original[0]
        for edit in self.edits:
            function = edits.apply(function, *edit)
        return function

    def is_writable(self, arg):
        return arg.type.kind == "tensor" and Dice(f"{self.seed}{arg}").chance(0.4)

    @cached_property
    def text(self):
        function, definitions = self.function, {}
        body = spell(function, definitions)
        parameters = listed(
            f"{arg}: {arg.type}" + " {bufferization.writable = true}" * self.is_writable(arg)
            for arg in function.args
        )
        header = f"func.func @{self.name}({parameters}) -> ({types(function.outputs)}) {{"
        lines = [*definitions, header, body, f"return {typed(function.outputs)}", "}"]
        return "\n".join(filter(None, lines))

    def inputs(self, run):
        return [Dice(f"{self.seed}{arg}/{run}").contents(arg.type) for arg in self.function.args]

    @cached_property
    def expected(self):
        """For each run: the arguments, the results, and the arguments afterwards, as arrays."""
        args, outputs, runs = self.function.args, self.function.outputs, []
        with np.errstate(all="ignore"):
            for run in range(RUNS):
                inputs = self.inputs(run)
                before = arrays(inputs, args)
                results = Run().region(self.function, *inputs)
                runs.append((before, arrays(results, outputs), arrays(inputs, args)))
        return runs

    def is_defined(self):
        """Only an edit can make a program undefined."""
        try:
            return bool(self.expected)
        except Exception:
            return False

    def smaller(self):
        for edit in edits.candidates(self.function, self.original[1]):
            edited = Program(self.seed, (*self.edits, edit), self.focus)
            vars(edited).update(original=self.original, function=edits.apply(self.function, *edit))
            if edited.is_defined():
                yield edited


def arrays(contents, values):
    return [to_numpy(c, value.type.element) for c, value in zip(contents, values, strict=True)]


def assert_same(actual, expected, what):
    """Bit for bit, but for the bits of a NaN."""
    actual = np.asarray(actual)
    assert repr(actual.tolist()) == repr(expected.tolist()), (
        f"{what} is {actual.tolist()}, not {expected.tolist()}"
    )
