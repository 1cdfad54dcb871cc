"""Random kernels in which Python's numbers, sentinels and several dtypes meet, also through calls.

Variables only choose among values. Arithmetic comes last, and only where the promise fixes it.
"""

from kernel_expressions import RELATIONS, spelled
from kernel_statements import indented
from kernel_tools import FLOAT_TYPES, INT_TYPES

INTEGERS = "0 -1 1 16 255 300 -129 2**31 2**60+1 2**63-1 -(2**63)".split()
WIDE = "2**63 2**64 -(10**20)".split()
FLOATS = "0.0 0.5 0.1 -1e30 1e300 math.inf -math.inf 3".split()
CONTAINERS = [
    "bytes({})",
    "bytearray({})",
    "list({})",
    "array.array('h', {})",
    "[v > 99 for v in {}]",
]
MATH = "sin cos tanh atan erf asinh exp expm1 log1p sqrt cbrt".split()
VARIABLES = ["u", "v", "w"]

CALLEES = """
@jit
def better(p, q):
    if p > q:
        return p
    return q

@jit
def search(row, wanted, missing={missing}):
    if len(row) == 0:
        return missing
    return row[0] if row[0] > wanted else search(row[1:], wanted, missing)

@jit
def ordered(p, q):
    return (p, q) if p < q else (q, p)
"""


class Paths:
    def __init__(self, choices):
        self.choices = choices
        self.pick, self.chance = choices.pick, choices.chance
        self.has_floats = self.chance(0.3)
        if self.has_floats:
            self.types = [self.pick(*FLOAT_TYPES[1:])] * 2
            self.constants = FLOATS
        else:
            self.types = [self.pick(*INT_TYPES) for _ in range(2)]
            self.constants = [*INTEGERS, self.pick(*WIDE)]
        self.has_infinity = not self.has_floats and self.chance(0.3)
        self.loop = self.pick("range(n)", "range(n)", "lanes(n)", "lanes(n, width=4)")

    def constant(self):
        if self.has_infinity and self.chance(0.5):
            return self.pick("math.inf", "-math.inf")
        return f"({self.pick(*self.constants)})"

    def leaf(self):
        makers = {"x[i]": 4, "y[i]": 3, "b[i]": 1.5, "d": 1, "i": 0.5}
        text = self.choices.weighted(makers | dict.fromkeys(VARIABLES, 2) | {None: 2})
        return text or self.constant()

    def test(self):
        return f"{self.leaf()} {self.pick(*RELATIONS)} {self.leaf()}"

    def value(self, depth=1):
        with self.choices.part("value"):
            if depth == 0 or self.chance(0.35):
                return self.leaf()
            a, b = self.value(depth - 1), self.value(depth - 1)
            return self.pick(
                f"max({a}, {b})",
                f"min({a}, {b})",
                f"({a} if {self.test()} else {b})",
                f"({a} or {b})",
                f"better({a}, {b})",
                f"ordered({a}, {b})[i & 1]",
                f"search({self.pick('x', 'y', 'b')}[i : i + 3], {a})",
            )

    def statement(self):
        name, element = self.pick(*VARIABLES), self.pick("x[i]", "y[i]", "b[i]")
        function = f"{self.pick('math', 'np')}.{self.pick(*MATH)}"
        function = function.replace("np.erf", "math.erf").replace("math.cbrt", "np.cbrt")
        return self.pick(
            [f"{name} = {self.value(2)}"],
            [f"{name} = {self.pick('min', 'max')}({name}, {element})"],
            [f"if {element} {self.pick(*RELATIONS[:4])} {name}:", f"    {name}, at = {element}, i"],
            [f"if {self.test()}:", f"    {name} = {self.value()}"],
            [f"if {self.test()}:", f"    {self.pick('continue', 'break')}"],
            [f"close[i] = {function}(float(min(abs(float({self.value()})), 20.0)))"],
        )

    def result(self, name):
        if self.has_floats or self.has_infinity:
            return self.pick(name, f"bool({name} > 2)")
        return self.pick(
            name, name, f"int({name} {self.pick('- 20', '* 3', '^ 5', '>> 2')}) & 65535"
        )

    def call(self):
        n, seed = self.choices.below(40), self.choices.below(1000)
        styles = [self.pick("small", "rough", "extreme") for _ in self.types]
        arrays = [
            f"arranged(sample({spelled(kind)}, ({n},), {style!r}, {seed + k}), 'plain')"
            for k, (kind, style) in enumerate(zip(self.types, styles, strict=True))
        ]
        items = self.container.format(f"[(37 * k + {seed}) % 256 for k in range({n + 1})]")
        d = self.pick(*FLOATS[:5]) if self.has_floats else self.pick(*INTEGERS)
        values = ", ".join([*arrays, items, f"np.zeros({n})", str(n), d])
        return ["@call", "def arguments():", f"    return [{values}]"]

    def text(self):
        self.container = self.pick(*CONTAINERS)
        body = [
            *(f"{name} = {self.constant()}" for name in VARIABLES),
            "at = -1",
            f"for i in {self.loop}:",
        ]
        for _ in self.choices.several("statement", 1, 4):
            body += indented(self.statement())
        body += ["    pass", f"return {', '.join(map(self.result, VARIABLES))}, at"]
        settings = {
            "boundscheck": True,
            "gather": "auto",
            "cpu": self.pick(None, "x86-64-v3", "x86-64"),
            "threads": 1,
            "forced_width": self.pick(0, 4),
            "is_exact": "range" in self.loop,
            "errors": [],
            "either_zero": ["x", "y"],
            "approximate": ["close"],
        }
        lines = ["import array", f"settings = {settings}", CALLEES.format(missing=self.constant())]
        lines += ["@jit", "def f(x, y, b, close, n, d):", *indented(body)]
        for _ in self.choices.several("call", 3, 3):
            lines += ["", *self.call()]
        return "\n".join(lines) + "\n"
