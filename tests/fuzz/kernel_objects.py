"""Random kernels on lists, named tuples, inner functions, strings and values that may be None.

Lists and arrays get several names, and pass through branches, loops and calls, so that a buffer
which is freed too early, or a change which one name does not see, shows in the results.
"""

from kernel_expressions import RELATIONS
from kernel_statements import indented

CALLEES = """
Entry = collections.namedtuple("Entry", "key row")

@jit
def rotate(items, times):
    if times > 0 and items:
        items.append(items.pop(0))
        rotate(items, times - 1)

@jit
def find(items, wanted):
    for at, item in enumerate(items):
        if item == wanted:
            return at
    return None

@jit
def renew(rows, size):
    rows[-1] = np.full(size & 3, len(rows))
    return rows[0]

@jit
def keep(test, items):
    return [item for item in items if test(item)]
"""
START = [
    "k, maybe, mode, row = 1, None, 'low', np.arange(3)",
    "xs, ys, zs = [3, 1], [], list(range(n))",
    "rows, table, entries = [row, a], [xs, [7]], [Entry(2, row)]",
    "def shifted(v, by=n):",
    "    return (v + by + k) & 255",
]
RESULTS = "k, maybe, mode, row, xs, ys, zs, rows, table, entries"


class Objects:
    def __init__(self, choices):
        self.choices = choices
        self.pick, self.chance = choices.pick, choices.chance
        self.counters = []

    def name(self):
        return self.pick("xs", "ys", "zs", "given")

    def index(self, sequence):
        """Mostly one that is in range, unless the sequence is empty."""
        wrapped = f"{self.number(0)} % max(len({sequence}), 1)"
        return self.choices.weighted({"0": 6, "-1": 6, wrapped: 12, "d": 0.5})

    def item(self, sequence, otherwise):
        text = f"{sequence}[{self.index(sequence)}]"
        return text if self.chance(0.03) else f"({text} if {sequence} else {otherwise})"

    def slice(self):
        first, last = (self.pick("", "", "1", "-1", "d", "k & 3") for _ in range(2))
        return f"{first}:{last}{self.pick('', '', ':2', ':-1')}"

    def number(self, depth=1):
        with self.choices.part("number"):
            if depth == 0 or self.chance(0.3):
                return self.pick("k", "n", "d", "2", "5", *self.counters * 2)
            makers = [
                lambda: self.item(self.name(), "0"),
                lambda: f"len({self.numbers(depth - 1)})",
                lambda: f"(sum({self.numbers(depth - 1)}) & 255)",
                lambda: f"(int({self.array(depth - 1)}.sum()) & 255)",
                lambda: f"shifted({self.number(depth - 1)})",
                lambda: f"({self.number(depth - 1)} if maybe is None else maybe)",
                lambda: f"{self.item('entries', 'Entry(0, a)')}.key",
                lambda: f"max({self.numbers(depth - 1)} + [0])",
            ]
            return self.pick(*makers)()

    def numbers(self, depth=1):
        with self.choices.part("numbers"):
            if depth == 0 or self.chance(0.3):
                return self.name()
            makers = [
                lambda: f"[{self.number(depth - 1)}, {self.number(0)}]",
                lambda: f"{self.numbers(depth - 1)}[{self.slice()}]",
                lambda: f"({self.numbers(depth - 1)} + {self.name()})[:20]",
                lambda: f"({self.numbers(depth - 1)}[:4] * ({self.number(0)} & 3))",
                lambda: f"[shifted(w) for w in {self.numbers(depth - 1)} if w & 1]",
                lambda: f"keep(lambda w: w > {self.number(0)}, {self.numbers(depth - 1)})",
                lambda: f"sorted({self.numbers(depth - 1)}, key=lambda w: w % 3)",
                lambda: f"({self.numbers(depth - 1)} if {self.test()} else {self.numbers(0)})",
                lambda: f"{self.array(depth - 1)}.tolist()",
                lambda: self.item("table", "[]"),
            ]
            return self.pick(*makers)()

    def array(self, depth=1):
        with self.choices.part("array"):
            if depth == 0 or self.chance(0.2):
                return self.pick("row", "a")
            makers = [
                lambda: self.item("rows", "row"),
                lambda: f"{self.item('entries', 'Entry(0, a)')}.row",
                lambda: f"({self.array(depth - 1)} ^ {self.number(0)})",
                lambda: f"{self.array(depth - 1)}[{self.slice()}]",
                lambda: f"np.array({self.numbers(depth - 1)}, np.int64)",
                lambda: f"np.concatenate(rows + [row])[:{self.pick(3, 9)}]",
                lambda: f"(row, a)[{self.number(0)} & 1]",
            ]
            return self.pick(*makers)()

    def test(self):
        relation = self.pick(*RELATIONS)
        return self.pick(
            f"{self.number(0)} {relation} {self.number(0)}",
            f"{self.name()} {relation} {self.name()}",
            f"{self.number(0)} in {self.name()}",
            self.name(),
            "maybe is not None",
            "mode == 'low'",
        )

    def change(self):
        """Of any list, with an item of its type."""
        sequence, variable, item = self.pick(
            (self.name(), "k", self.number),
            ("rows", "row", self.array),
            ("table", "ys", self.numbers),
            ("entries", "_", lambda depth: f"Entry({self.number()}, {self.array(depth)})"),
        )
        at = self.index(sequence)
        return self.pick(
            f"if len({sequence}) < 30: {sequence}.append({item(2)})",
            f"if len({sequence}) < 30: {sequence}.insert({self.number(0)}, {item(1)})",
            f"if {sequence}: {sequence}[{at}] = {item(2)}",
            f"if {sequence}: {variable} = {sequence}.pop({self.pick('', at)})",
            f"del {sequence}[{self.slice()}]",
            f"{sequence}.reverse()",
            f"rotate({sequence}, {self.number(0)} & 3)",
        )

    def block(self, heading, depth, counter=None):
        self.counters += [counter] if counter else []
        body = [line for _ in self.choices.several("line", 1, 3) for line in self.lines(depth - 1)]
        if counter and self.chance(0.2):
            body.append(f"if {self.test()}: {self.pick('break', f'return {RESULTS}')}")
        self.counters = [name for name in self.counters if name != counter]
        return [heading, *indented([*body, "pass"])]

    def lines(self, depth):
        if depth and self.chance(0.35):
            counter = f"i{depth}"
            if self.chance(0.35):
                return self.block(f"if {self.test()}:", depth)
            return self.block(
                f"for {counter} in {self.pick('range(n)', self.name())}:", depth, counter
            )
        makers = [
            *[self.change] * 5,
            lambda: f"{self.pick('xs', 'ys', 'zs')} = {self.numbers(2)}",
            lambda: f"k = {self.number(2)}",
            lambda: f"row = {self.array(2)}",
            lambda: f"{self.pick('row', '(rows[0] if rows else a)')}[:1] = {self.number()}",
            lambda: f"maybe = find({self.numbers()}, {self.number(0)})",
            lambda: f"mode = 'high' if {self.test()} else 'low'",
            lambda: f"if rows: row = renew(rows, {self.number(0)})",
            lambda: f"if len(xs) < 30: heapq.heappush(xs, {self.number()})",
        ]
        return [self.pick(*makers)()]

    def text(self):
        body = [line for _ in self.choices.several("line", 3, 7) for line in self.lines(2)]
        settings = {
            "boundscheck": True,
            "gather": "auto",
            "cpu": None,
            "threads": 1,
            "forced_width": self.pick(0, 0, 4),
            "is_exact": True,
            "errors": ["IndexError"],
            "either_zero": [],
        }
        lines = ["import collections, heapq", f"settings = {settings}", CALLEES]
        lines += ["@jit", "def f(a, given, n, d):", *indented([*START, *body, f"return {RESULTS}"])]
        for _ in self.choices.several("call", 3, 3):
            given = [self.choices.below(9) for _ in range(1 + self.choices.below(5))]
            numbers = f"{self.choices.below(7)}, {self.pick(1, 0, 2, -1, -3, 9)}"
            lines += ["", "@call", "def arguments():"]
            lines += [f"    return [arranged(np.arange(5, 9), 'plain'), {given}, {numbers}]"]
        return "\n".join(lines) + "\n"
