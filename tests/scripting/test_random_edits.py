"""Random edits through the public handles, with wrong, foreign and stale ones among them.

Each run must raise or give valid IR. VECIR_EDIT_RUNS asks for more of them.
"""

import os
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
from kernel_tools import kernel
from mlir_tools import run_tool

import vecir
from vecir.dialects import Block, arith, cf, func, memref, scf, vector

RUNS = int(os.environ.get("VECIR_EDIT_RUNS", "400"))
REFUSALS = vecir.Error, TypeError, LookupError
JUNK = None, (), "lhs", -1, 0, 1, 2**70, 0.5, True, [1, 2], np.arange(4), object()
KERNEL = """
def f(table, idx, out):
    for i in lanes(len(idx), width=4):
        if idx[i] > 0:
            out[idx[i]] += table[idx[i]]
"""
UPSTREAM = """
func.func private @g(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func @f(%m: memref<?xi32>, %n: index, %x: i32, %on: vector<4xi1>, %c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = vector.broadcast %x : i32 to vector<4xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %x) -> i32 {
    %y = memref.load %m[%i] : memref<?xi32>
    %z = scf.if %c -> i32 {
      %w = func.call @g(%y) : (i32) -> i32
      scf.yield %w : i32
    } else {
      memref.store %s, %m[%i] : memref<?xi32>
      scf.yield %s : i32
    }
    scf.yield %z : i32
  }
  cf.cond_br %c, ^some(%sum : i32), ^end(%x : i32)
^some(%a: i32):
  %g = vector.gather %m[%c0] [%v], %on, %v
    : memref<?xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %r = vector.mask %on { vector.reduction <add>, %g, %a : vector<4xi32> into i32 }
    : vector<4xi1> -> i32
  cf.br ^end(%r : i32)
^end(%b: i32):
  return %b : i32
}"""


class Meddler:
    """Keeps every handle that it meets, also those of earlier runs."""

    def __init__(self):
        self.stale_ops, self.stale_values, self.counts = [], [], Counter()

    def start(self, root, rng):
        self.rng, self.ops = rng, [root, *root.walk()]
        self.values = [v for op in self.ops for v in (*op.operands, *op.results)]

    def end(self):
        self.stale_ops = [*self.stale_ops[-30:], *self.rng.choices(self.ops, k=3)]
        self.stale_values = [*self.stale_values[-30:], *self.rng.choices(self.values, k=3)]

    def op(self):
        is_stale = self.stale_ops and self.rng.random() < 0.1
        return self.rng.choice(self.stale_ops if is_stale else self.ops)

    def value(self, type=None):
        fitting = [value for value in self.values if value.type == type]
        choices = fitting or self.values, self.values, self.stale_values or JUNK, JUNK
        return self.rng.choice(self.rng.choices(choices, [12, 2, 1, 1])[0])

    def built(self, type="index"):
        """Whatever the builder gives, at the present place."""
        x, y = self.value(type), self.value(type)
        made = self.rng.choice(
            [
                lambda: arith.select(self.value("i1"), x, y),
                lambda: arith.addi(x, y),
                lambda: vector.broadcast(x, "vector<4xi32>"),
                lambda: memref.store(x, self.value(), [self.value("index")]),
                lambda: scf.if_(self.value("i1"), lambda: self.built(type), lambda: x),
                lambda: scf.for_(0, 2, 1, [x], lambda i, s: self.in_region(s)),
                lambda: vector.mask(self.value("vector<4xi1>"), self.built),
                lambda: scf.yield_([x]),
                lambda: func.return_([x]),
                lambda: func.call("g", [x]),
                lambda: func.func(type, name=self.rng.choice("fgh"))(self.in_region) and None,
                lambda: cf.br(Block()),
            ]
        )()
        if isinstance(made, vecir.dialects.Value):
            self.values.append(made)
            self.ops += [made.op, *made.op.walk()]
        return made

    def in_region(self, argument):
        """The values of a region that is not finished get loose too."""
        self.values.append(argument)
        self.ops.append(arith.select(True, argument, argument).op)
        self.edit(self.op())
        return self.value(argument.type)

    def build_before(self, op):
        with op.before():
            return self.built(self.rng.choice(op.result_types or ["i32"]))

    def set_operand(self, op):
        which = self.rng.randrange(len(op.operands) + 1)
        op.set_operand(which, self.value([*op.operand_types, None][which]))

    def read(self, op):
        for value in (*op.operands, *op.results, *(a for r in op.regions for a in r.arguments)):
            repr((value, value.op, value.users, value.constant))
        repr((op, op.parent, op.regions, op.operand(self.rng.choice(["lhs", "indices"]))))

    def edit(self, op):
        name, action = self.rng.choice(
            [
                ("erase", op.erase),
                ("replace", lambda: op.replace([self.value(type) for type in op.result_types])),
                ("replace", lambda: op.replace(self.build_before(op))),
                ("set_operand", lambda: self.set_operand(op)),
                ("set_operand", lambda: op.set_operand(self.rng.choice(JUNK), self.value())),
                ("build", lambda: self.build_before(op)),
                ("read", lambda: self.read(op)),
            ]
        )
        try:
            action()
            self.counts[name] += 1
        except REFUSALS:
            self.counts[f"{name} refused"] += 1

    def passes(self, rng):
        def meddle(root):
            self.start(root, rng)
            for _ in range(rng.choice([1, 2, 4, 30])):
                self.edit(self.op())
            self.end()

        chances = iter(range(rng.randint(1, 4)))

        @vecir.pattern("arith.constant", "memref.load", "scf.if", "scf.yield", "func.func")
        def meddling(op):
            if rng.random() < 0.3 and next(chances, None) is not None:
                root = op
                while root.parent:
                    root = root.parent
                self.start(root, rng)
                self.edit(rng.choice([op, self.op()]))
                self.end()
                with suppress(*REFUSALS):
                    return rng.choice([lambda: None, lambda: self.built(*op.result_types[:1])])()

        return rng.choice([meddle, meddle, meddling])


def test_each_run_raises_or_gives_valid_ir():
    ir = kernel(KERNEL).inspect(np.ones(3), np.ones(3, int), np.ones(3)).ir
    files = sorted(Path(__file__).parents[1].glob("programs/*.mlir"))
    upstream = vecir.parse(UPSTREAM)
    modules = [upstream] * len(files) + [vecir.parse(source) for source in (ir, *files)]
    meddler, for_mlir = Meddler(), set()
    for seed in range(RUNS):
        rng = random.Random(seed)
        module = rng.choice(modules)
        before = str(module)
        try:
            if seed % 40 == 0:
                vecir.compile(upstream, passes=meddler.passes(rng))
                continue
            edited = module.run_passes(meddler.passes(rng))
        except REFUSALS:
            meddler.counts["invalid"] += 1
        else:
            assert str(vecir.parse(str(edited))) == str(edited), seed
            meddler.counts["changed"] += str(edited) != before
            # MLIR lets no function reuse the name of a value that stands directly in the module.
            if module is upstream and "\n  %" not in str(edited):
                for_mlir.add(str(edited))
        assert str(module) == before

    edits = "erase", "replace", "set_operand", "build"
    for outcome in "changed", "invalid", *edits, *(f"{edit} refused" for edit in edits):
        assert meddler.counts[outcome] >= RUNS // 20, meddler.counts
    run_tool("mlir-opt", "// -----\n".join(sorted(for_mlir)), "--split-input-file")
