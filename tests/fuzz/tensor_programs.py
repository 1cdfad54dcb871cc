"""Random programs on tensors, each made both as IR and as steps on NumPy arrays.

The steps never change an array, so they give what value semantics asks for.
"""

import random

import numpy as np

GRID, HALF, ROW = "tensor<4x4xi32>", "tensor<2x4xi32>", "tensor<4xi32>"
SHAPES = {GRID: (4, 4), HALF: (2, 4), ROW: (4,)}
LANES = "vector<4xi32>"

# The operands of a slice, and its NumPy index, given an offset that is 0 or 1.
SLICES = {
    (GRID, HALF): [
        ("[{0}, 0] [2, 4] [1, 1]", lambda k: np.s_[k : k + 2]),
        ("[{0}, 0] [2, 4] [2, 1]", lambda k: np.s_[k::2]),
    ],
    (GRID, ROW): [
        ("[{0}, 0] [1, 4] [1, 1]", lambda k: np.s_[k]),
        ("[0, {0}] [4, 1] [1, 1]", lambda k: np.s_[:, k]),
    ],
    (HALF, ROW): [("[{0}, 0] [1, 4] [1, 1]", lambda k: np.s_[k])],
}

# Programs add up tensors on the way, so that a wrong element shows even if it reaches no result.
TALLY = """
memref.global "private" @total : memref<i32> = dense<0>
func.func @tally(%more: i32) -> i32 {
    %total = memref.get_global @total : memref<i32>
    %old = memref.load %total[] : memref<i32>
    %new = arith.addi %old, %more : i32
    memref.store %new, %total[] : memref<i32>
    return %new : i32
}"""
PLAIN_UPDATES = ["scatter", "transfer", "generic", "fill", "add", "cast", "select", "update_slice"]
NESTED_UPDATES = ["branch", "for_loop", "while_loop", "call"]


def changed(array, index, values):
    array = array.copy()
    array[index] = values
    return array


def listed(items):
    return ", ".join(items)


class Block:
    """Ops in order. Each step reads and writes `env`, a dict from value names to values."""

    def __init__(self, module, types, depth):
        self.module, self.random = module, module.random
        self.types = dict(types)
        self.depth = depth
        self.lines, self.steps = [], []

    def run(self, env):
        for step in self.steps:
            step(env)

    def fresh(self, kind):
        self.module.count += 1
        name = f"%v{self.module.count}"
        self.types[name] = kind
        return name

    def define(self, kind, text, compute, *operands):
        name = self.fresh(kind)
        self.lines.append(f"{name} = {text}")
        self.steps.append(lambda env: env.update({name: compute(*map(env.get, operands))}))
        return name

    def define_all(self, kinds, text, compute):
        names = [self.fresh(kind) for kind in kinds]
        self.lines.append(f"{listed(names)} = {text}")
        self.steps.append(lambda env: env.update(zip(names, compute(env), strict=True)))
        return names

    def inner(self, kinds=()):
        block = Block(self.module, self.types, self.depth + 1)
        return block, [block.fresh(kind) for kind in kinds]

    def ended(self, terminator, values):
        kinds = listed(self.types[value] for value in values)
        return "\n".join([*self.lines, f"{terminator} {listed(values)} : {kinds}"])

    # Operands. Recent ones are likelier, which makes chains that can work in place.

    def pick(self, *kinds):
        names = [name for name, kind in self.types.items() if kind in kinds]
        if not names:
            return self.create(kinds[0])
        return self.random.choice(names[-self.random.choice([1, 2, 3, len(names)]) :])

    def tensor(self):
        name = self.pick(*SHAPES)
        return name, self.types[name]

    def constant(self, value, kind="index"):
        return self.define(kind, f"arith.constant {value} : {kind}", lambda: value)

    def index(self, limit):
        source, mask = self.pick("index"), self.constant(limit - 1)
        text = f"arith.andi {source}, {mask} : index"
        return self.define("index", text, lambda a, b: a & b, source, mask)

    def position(self, kind):
        return [self.index(size) for size in SHAPES[kind]]

    def condition(self):
        bit, one = self.index(2), self.constant(1)
        return self.define("i1", f"arith.cmpi eq, {bit}, {one} : index", lambda a: a == 1, bit)

    def number(self):
        return self.constant(self.random.randrange(1000), "i32")

    def dense(self, kind, values):
        text = f"arith.constant dense<{str(values.tolist()).lower()}> : {kind}"
        return self.define(kind, text, lambda: values)

    def numbers(self, shape, limit=1000):
        values = [self.random.randrange(limit) for _ in range(np.prod(shape))]
        return np.array(values, np.int32).reshape(shape)

    def create(self, kind):
        shape, how = SHAPES[kind], self.random.randrange(3)
        if how == 0:
            return self.dense(kind, self.numbers(shape))
        if how == 1:
            items = [self.number() for _ in range(np.prod(shape))]
            text = f"tensor.from_elements {listed(items)} : {kind}"
            return self.define(kind, text, lambda *x: np.int32(x).reshape(shape), *items)
        return self.fill(self.define(None, f"tensor.empty() : {kind}", lambda: None), kind)

    # Updates, each of a given tensor.

    def fill(self, tensor, kind):
        value = self.number()
        text = f"linalg.fill ins({value} : i32) outs({tensor} : {kind}) -> {kind}"
        return self.define(kind, text, lambda x: np.full(SHAPES[kind], x, np.int32), value)

    def insert(self, tensor, kind):
        value, at = self.random.choice([self.number, self.extract])(), self.position(kind)
        text = f"tensor.insert {value} into {tensor}[{listed(at)}] : {kind}"
        return self.define(kind, text, lambda t, x, *i: changed(t, i, x), tensor, value, *at)

    def indexed(self, tensor, kind):
        """The operands of a gather or scatter with one index vector, which may leave its row."""
        shape = SHAPES[kind]
        lanes, on = self.numbers(4, np.prod(shape)), self.numbers(4, 4) > 0
        zeros = listed([self.constant(0)] * len(shape))
        text = f"{tensor}[{zeros}] [{self.dense(LANES, lanes)}], {self.dense('vector<4xi1>', on)}"
        return text, f"{kind}, {LANES}, vector<4xi1>, {LANES}", lanes, on

    def gather(self):
        tensor, kind = self.tensor()
        operands, types, lanes, on = self.indexed(tensor, kind)
        other = self.dense(LANES, self.numbers(4))
        text = f"vector.gather {operands}, {other} : {types} into {LANES}"
        return self.define(LANES, text, lambda t, x: np.where(on, t.flat[lanes], x), tensor, other)

    def scatter(self, tensor, kind):
        values = self.gather()
        operands, types, lanes, on = self.indexed(tensor, kind)
        index = np.unravel_index(lanes[on], SHAPES[kind])
        text = f"vector.scatter {operands}, {values} : {types} -> {kind}"
        return self.define(kind, text, lambda t, x: changed(t, index, x[on]), tensor, values)

    def transfer(self, tensor, kind):
        values, on = self.dense(LANES, self.numbers(4)), np.full(4, True)
        at = [*self.position(kind)[:-1], self.constant(0)]
        text = f"vector.transfer_write {values}, {tensor}[{listed(at)}] : {LANES}, {kind}"
        if self.random.random() < 0.5:
            on = self.numbers(4, 2) > 0
            mask = self.dense("vector<4xi1>", on)
            text = f"vector.mask {mask} {{ {text} }} : vector<4xi1> -> {kind}"
        return self.define(
            kind, text, lambda t, x, *i: changed(t, (*i[:-1], on), x[on]), tensor, values, *at
        )

    def generic(self, tensor, kind):
        """out = in + out + table[3, 3 - i...], where `in` may be transposed."""
        source, table = self.pick(kind), self.pick(GRID)
        loops = ["i", "j"][: len(SHAPES[kind])]
        axes = (1, 0) if kind == GRID and self.random.random() < 0.5 else range(len(loops))
        maps = [f"affine_map<({listed(loops)}) -> ({listed(loops[d] for d in order)})>"
                for order in (axes, range(len(loops)))]  # fmt: skip
        looks_up, last = self.random.random() < 0.4, self.constant(3)
        extra = f"tensor.extract {table}[{last}, %k] : {GRID}"
        text = f"""linalg.generic {{indexing_maps = [{listed(maps)}],
                iterator_types = [{listed('"parallel"' for _ in loops)}]}}
                ins({source} : {kind}) outs({tensor} : {kind}) {{
            ^bb0(%in: i32, %out: i32):
                %j = linalg.index {len(loops) - 1} : index
                %k = arith.subi {last}, %j : index
                %extra = {extra if looks_up else "arith.constant 1 : i32"}
                %sum = arith.addi %in, %out : i32
                %all = arith.addi %sum, %extra : i32
                linalg.yield %all : i32
            }} -> {kind}"""
        return self.define(
            kind,
            text,
            lambda x, out, t: x.transpose(axes) + out + (t[3, ::-1] if looks_up else 1),
            *(source, tensor, table),
        )

    def add(self, tensor, kind):
        other = self.pick(kind)
        return self.define(kind, f"arith.addi {tensor}, {other} : {kind}", np.add, tensor, other)

    def cast(self, tensor, kind):
        loose = f"tensor<{'?x' * len(SHAPES[kind])}i32>"
        wide = self.define(loose, f"tensor.cast {tensor} : {kind} to {loose}", np.copy, tensor)
        return self.define(kind, f"tensor.cast {wide} : {loose} to {kind}", np.copy, wide)

    def select(self, tensor, kind):
        flag, other = self.condition(), self.pick(kind)
        text = f"arith.select {flag}, {tensor}, {other} : {kind}"
        return self.define(kind, text, lambda c, a, b: a if c else b, flag, tensor, other)

    # Slices.

    def window(self, kind):
        part = self.random.choice([part for whole, part in SLICES if whole == kind])
        operands, index = self.random.choice(SLICES[kind, part])
        offset = self.index(2)
        return part, operands.format(offset), index, offset

    def take_slice(self, tensor, kind, window):
        part, operands, index, offset = window
        text = f"tensor.extract_slice {tensor}{operands} : {kind} to {part}"
        return self.define(part, text, lambda t, k: t[index(k)], tensor, offset)

    def put_slice(self, source, tensor, kind, window):
        part, operands, index, offset = window
        text = f"tensor.insert_slice {source} into {tensor}{operands} : {part} into {kind}"
        return self.define(
            kind, text, lambda t, k, x: changed(t, index(k), x), tensor, offset, source
        )

    def update_slice(self, tensor, kind):
        if kind == ROW:
            return self.insert(tensor, kind)
        window = self.window(kind)
        part = self.take_slice(tensor, kind, window)
        for _ in range(self.random.randrange(3)):
            part = self.update(part, window[0])
        if self.random.random() < 0.2:
            self.statement()
        if self.random.random() < 0.15:
            window = self.window(kind)
        if self.types[part] != window[0] or self.random.random() < 0.15:
            part = self.pick(window[0])
        if self.random.random() < 0.15:
            tensor = self.pick(kind)
        return self.put_slice(part, tensor, kind, window)

    # Loops, branches and calls, whose first result is an update of the given tensor.

    def body(self, inputs, kinds):
        """Fills the block, and gives values of these types that mostly come from `inputs`."""
        for _ in range(self.random.randrange(3)):
            self.statement()
        outputs = []
        for value, kind in zip(inputs, kinds, strict=True):
            chance = self.random.random()
            value = self.pick(kind) if chance < 0.25 else value
            outputs.append(self.update(value, kind) if 0.15 < chance < 0.8 else value)
        if self.random.random() < 0.3:
            self.statement()
        return outputs

    def carried(self, tensor):
        values = [tensor, *(self.tensor()[0] for _ in range(self.random.randrange(3)))]
        return values, [self.types[value] for value in values]

    def branch(self, tensor, kind):
        flag, (values, kinds) = self.condition(), self.carried(tensor)
        blocks = [self.inner()[0] for _ in range(2)]
        outputs = [block.body(values, kinds) for block in blocks]
        texts = [block.ended("scf.yield", out) for block, out in zip(blocks, outputs, strict=True)]

        def compute(env):
            taken = 0 if env[flag] else 1
            blocks[taken].run(env)
            return [env[name] for name in outputs[taken]]

        text = f"scf.if {flag} -> ({listed(kinds)}) {{\n{texts[0]}\n}} else {{\n{texts[1]}\n}}"
        return self.define_all(kinds, text, compute)[0]

    def for_loop(self, tensor, kind):
        zero, one, count = self.constant(0), self.constant(1), self.index(4)
        inits, kinds = self.carried(tensor)
        block, (counter, *args) = self.inner(["index", *kinds])
        outputs = block.body(args, kinds)

        def compute(env):
            values = [env[name] for name in inits]
            for i in range(env[count]):
                env.update(zip([counter, *args], [i, *values], strict=True))
                block.run(env)
                values = [env[name] for name in outputs]
            return values

        pairs = listed(f"{arg} = {init}" for arg, init in zip(args, inits, strict=True))
        text = (
            f"scf.for {counter} = {zero} to {count} step {one} iter_args({pairs}) "
            f"-> ({listed(kinds)}) {{\n{block.ended('scf.yield', outputs)}\n}}"
        )
        return self.define_all(kinds, text, compute)[0]

    def while_loop(self, tensor, kind):
        zero, one, count = self.constant(0), self.constant(1), self.index(4)
        inits, kinds = self.carried(tensor)
        (before, args), (after, passed) = (self.inner([*kinds, "index"]) for _ in range(2))
        tested = [*before.body(args[:-1], kinds), args[-1]]
        text = f"arith.cmpi slt, {args[-1]}, {count} : index"
        goes_on = before.define("i1", text, lambda i, n: i < n, args[-1], count)
        text = f"arith.addi {passed[-1]}, {one} : index"
        step = after.define("index", text, lambda i: i + 1, passed[-1])
        outputs = [*after.body(passed[:-1], kinds), step]
        inits, kinds = [*inits, zero], [*kinds, "index"]

        def compute(env):
            env.update(zip(args, [env[name] for name in inits], strict=True))
            before.run(env)
            while env[goes_on]:
                env.update(zip(passed, [env[name] for name in tested], strict=True))
                after.run(env)
                env.update(zip(args, [env[name] for name in outputs], strict=True))
                before.run(env)
            return [env[name] for name in tested]

        pairs = listed(f"{arg} = {init}" for arg, init in zip(args, inits, strict=True))
        labels = listed(f"{name}: {after.types[name]}" for name in passed)
        text = (
            f"scf.while ({pairs}) : ({listed(kinds)}) -> ({listed(kinds)}) {{\n"
            f"{before.ended(f'scf.condition({goes_on})', tested)}\n}} do {{\n^bb0({labels}):\n"
            f"{after.ended('scf.yield', outputs)}\n}}"
        )
        return self.define_all(kinds, text, compute)[0]

    def call(self, tensor, kind):
        values, kinds = self.carried(tensor)
        name, model = self.module.function(
            kinds, self.depth + 1, self.random.choice(["private", "private", ""])
        )
        values = [*values, self.index(4), self.index(4)]
        text = (
            f"func.call @{name}({listed(values)}) : ({listed(kinds)}, index, index) "
            f"-> ({listed(kinds)}, i32)"
        )
        return self.define_all([*kinds, "i32"], text, lambda env: model(*map(env.get, values)))[0]

    def update(self, tensor, kind):
        names = [name for name in self.module.updates if self.depth < 2 or name in PLAIN_UPDATES]
        result = getattr(self, self.random.choice(["insert", *names]))(tensor, kind)
        while self.random.random() < self.module.curiosity:
            self.tally()
        return result

    def tally(self):
        (tensor, kind), zero = self.tensor(), self.constant(0)
        vector, flat = kind.replace("tensor", "vector"), f"vector<{np.prod(SHAPES[kind])}xi32>"
        at = listed([zero] * len(SHAPES[kind]))
        text = f"vector.transfer_read {tensor}[{at}], {self.number()} : {kind}, {vector}"
        lanes = self.define(None, text, np.copy, tensor)
        lanes = self.define(None, f"vector.shape_cast {lanes} : {vector} to {flat}", np.copy, lanes)
        total = self.define(
            None, f"vector.reduction <add>, {lanes} : {flat} into i32", np.sum, lanes
        )
        self.define(None, f"func.call @tally({total}) : (i32) -> i32", self.module.tally, total)

    def extract(self):
        tensor, kind = self.tensor()
        at = self.position(kind)
        text = f"tensor.extract {tensor}[{listed(at)}] : {kind}"
        return self.define("i32", text, lambda t, *i: t[i], tensor, *at)

    def statement(self):
        tensor, kind = self.tensor()
        if kind != ROW and self.random.random() < 0.15:
            self.take_slice(tensor, kind, self.window(kind))
        else:
            self.update(tensor, kind)


class Programs:
    """A module of functions. Each takes tensors and two indices, and gives tensors and an i32."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        self.functions = [TALLY]
        self.total = 0
        # A module that keeps to a few kinds of ops meets their rare combinations sooner.
        self.updates = self.random.choices(PLAIN_UPDATES, [1] * 7 + [6], k=3)
        self.updates += self.random.choices(NESTED_UPDATES, k=self.random.randrange(4))
        self.curiosity = self.random.choice([0.1, 0.3, 0.5])

    def tally(self, more):
        self.total = (self.total + int(more) + 2**31) % 2**32 - 2**31

    def function(self, kinds, depth=0, visibility="", writable=()):
        """Adds a function, and gives its name and its model."""
        block = Block(self, {}, depth)
        args = [block.fresh(kind) for kind in [*kinds, "index", "index"]]
        name = f"f{self.count}"
        outputs = [*block.body(args[:-2], kinds), block.extract()]
        parameters = listed(
            f"{arg}: {block.types[arg]}" + " {bufferization.writable = true}" * (i in writable)
            for i, arg in enumerate(args)
        )
        self.functions.append(
            f"func.func {visibility} @{name}({parameters}) -> ({listed(kinds)}, i32) {{\n"
            f"{block.ended('return', outputs)}\n}}"
        )

        def model(*values):
            env = dict(zip(args, values, strict=True))
            block.run(env)
            return [env[name] for name in outputs]

        return name, model

    def text(self):
        return "\n".join(self.functions)
