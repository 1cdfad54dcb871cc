"""Writes programs in NumPy's notation. It runs each line as it goes, and so knows every shape.

Only floats that are small multiples of a quarter are computed with further. So the order of a sum
cannot show in what follows it.
"""

import math
import warnings

import numpy as np

DTYPES = ["float64", "int64", "float32", "int32", "bool", "uint8", "int8", "uint64", "float16"]
DTYPES += ["complex128", "complex64"]
FAULTS = (IndexError, OverflowError, TypeError, ValueError)
MOST_ELEMENTS = 4000


class Unfit(Exception):
    """Another choice is needed."""


def filled(dtype, shape, seed, has_nan=False):
    random = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    values = random.integers(0 if kind in "ub" else -4, 2 if kind == "b" else 6, shape)
    values = values + 1j * random.integers(-2, 3, shape) if kind == "c" else values
    values = np.array(values / 2 if kind in "fc" else values, dtype)
    if has_nan and kind == "f":
        values[random.random(shape) < 0.15] = np.nan
    return values


def in_records(array, filler):
    """The array as a field, behind another that sets how it is aligned."""
    records = np.zeros(array.shape, [("filler", filler), ("value", array.dtype)])
    records["value"] = array
    return records


def is_exact(value):
    array = np.asarray(value)
    if array.dtype.kind == "c":
        return bool(np.isfinite(array).all()) and is_exact(array.real) and is_exact(array.imag)
    if array.dtype.kind != "f":
        return True
    numbers = array[~np.isnan(array)].astype(float)
    return bool(
        np.all(abs(numbers) <= (16 if array.itemsize == 2 else 256)) and np.all(numbers % 0.25 == 0)
    )


class _Casts:
    """What a float that does not fit becomes as an integer is not defined."""

    def write(self, message):
        if "cast" in message or ("overflow" in message and "scalar" not in message):
            raise Unfit


def run(code, space, mode="eval"):
    with np.errstate(all="log", call=_Casts()), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        warnings.simplefilter("error", DeprecationWarning)
        warnings.simplefilter("error", np.exceptions.ComplexWarning)
        try:
            return eval(compile(code, "<generated>", mode), space)
        except (DeprecationWarning, np.exceptions.ComplexWarning):
            raise Unfit from None


class Term:
    """An expression, and its value in the first iteration of the loop around it."""

    def __init__(self, text, value):
        self.text, self.value = text, value
        self.shape, self.rank = np.shape(value), np.ndim(value)
        self.size, self.kind = np.size(value), np.asarray(value).dtype.kind

    def __str__(self):
        return self.text


class Expressions:
    def __init__(self, choices):
        self.choices, self.pick, self.chance = choices, choices.pick, choices.chance
        self.space = {"np": np}
        self.names = []
        self.iterations = [{}]
        self.depth = 0

    # Operands.

    def term(self, text, must_be_exact=True):
        values = [run(text, self.space | counter) for counter in self.iterations]
        if any(np.size(x) > MOST_ELEMENTS or (must_be_exact and not is_exact(x)) for x in values):
            raise Unfit
        return Term(text, values[0])

    def operand(self, fits=lambda term: True):
        """An array."""
        for _ in range(6):
            if self.depth < 3 and self.chance(0.4):
                try:
                    found = [self.term(f"({self.expression()})")]
                except (Unfit, *FAULTS):
                    continue
            else:
                found = [self.term(name) for name in self.names]
            if found := [x for x in found if isinstance(x.value, np.ndarray) and fits(x)]:
                return self.pick(*found[::-1])
        raise Unfit

    def with_axes(self, least=1):
        return self.operand(lambda x: x.rank >= least)

    def number(self):
        scalars = [name for name in self.names if np.isscalar(self.term(name).value)]
        return self.pick("2", "0", "1", "-1", "0.5", "3", "True", "np.int8(3)", "300", *scalars)

    def partner(self, shape):
        """Most often, something that broadcasts to that shape."""

        def fits(other):
            pairs = zip(other.shape[::-1], shape[::-1], strict=False)
            return all(a in (1, b) or b == 1 for a, b in pairs)

        if self.chance(0.25):
            return self.number()
        return self.operand() if self.chance(0.05) else self.operand(fits)

    def shaped(self, shape):
        if self.chance(0.5):
            try:
                return self.operand(lambda x: x.shape == shape)
            except Unfit:
                pass
        return self.term(f"(np.arange({math.prod(shape)}).reshape({shape}) * 7 % 5)")

    def axis(self, x):
        return (
            self.choices.below(2 * x.rank) - x.rank if x.rank and not self.chance(0.02) else x.rank
        )

    def indices(self, size, shape=None):
        """Most often in range."""
        x = self.operand(lambda x: x.rank <= 2) if shape is None else self.shaped(shape)
        text = x.text if x.kind in "iu" else f"({x} > 0).astype(np.int16)"
        # In another order, NumPy would let another of several equal indices be the last.
        text = f"np.ascontiguousarray({text})" if x.rank > 1 else text
        if self.chance(0.15) or not size:
            return text
        return self.pick(f"({text} % {size})", f"(({text} % {size}).astype(np.intp) - {size})")

    def mask(self, shape):
        x = self.shaped(shape)
        return x.text if x.kind == "b" else f"({x} {self.pick('> 0', '!= 1', '< 2', '> 99')})"

    def key(self, x):
        parts, axis, shape = [], 0, None
        while axis < x.rank and (not parts or self.chance(0.75)):
            size = x.shape[axis]
            sort = self.choices.weighted(
                {
                    "slice": 4,
                    "number": 2,
                    "array": 4,
                    "mask": 1.5,
                    "new": 1,
                    "dots": 0.5,
                    "list": 0.5,
                }
            )
            axis += 1
            if sort == "slice":
                parts.append(self.pick(":", "1:", ":-1", "::2", "::-1", "1:3", "3:0:-2", "5:2"))
            elif sort == "number":
                parts.append(str(self.choices.below(2 * size + 1) - size))
            elif sort == "array":
                parts.append(self.indices(size, shape if self.chance(0.9) else None))
                shape = self.term(parts[-1]).shape
            elif sort == "mask":
                count = 1 + self.choices.below(x.rank - axis + 1)
                parts.append(self.mask(x.shape[axis - 1 : axis - 1 + count]))
                axis += count - 1
            elif sort == "list":
                parts.append(self.pick("[0, -1]", "[1, 1, 0]", "[[0], [0]]"))
            else:
                parts.append("None" if sort == "new" or "..." in parts else "...")
                axis = max(axis - 1, x.rank - 1) if parts[-1] == "..." else axis - 1
        return ", ".join(parts) or self.pick("...", "()", "None")

    def dtype(self):
        return f"np.{self.pick(*DTYPES)}"

    # Expressions.

    def expression(self):
        makers = {
            self.arithmetic: 8,
            self.function: 4,
            self.subscript: 7,
            self.reduction: 4,
            self.view: 3,
            self.picked: 3,
            self.joined: 2,
            self.product: 1.5,
            self.ordered: 1.5,
            self.made: 1,
        }
        self.depth += 1
        try:
            with self.choices.part("expression"):
                return self.choices.weighted(makers)()
        finally:
            self.depth -= 1

    def arithmetic(self):
        x = self.operand()
        operator = self.pick(*"+ - * + * < == >= != & | ^ // %".split())
        y = self.partner(x.shape)
        if operator in ("//", "%"):
            return f"{x} {operator} {self.pick('2', '3', f'np.maximum({y}, 1)')}"
        return f"{x} {operator} {y}" if self.chance(0.7) else f"{y} {operator} {x}"

    def function(self):
        x = self.operand()
        unary = "abs negative square sign floor isnan logical_not invert rint".split()
        binary = "minimum maximum fmin fmax add logical_and logical_xor less_equal".split()
        return self.pick(
            lambda: f"np.{self.pick(*unary)}({x})",
            lambda: f"np.{self.pick(*binary)}({x}, {self.partner(x.shape)})",
            lambda: f"{x}.astype({self.cast_for(x)})",
            lambda: f"np.where({self.mask(x.shape)}, {x}, {self.partner(x.shape)})",
            lambda: f"np.clip({x}, {self.pick('0', '-1', 'None')}, {self.pick('2', '1.5', '300')})",
            lambda: f"{x} ** {self.pick('2', '3')}",
            lambda: f"{x}.copy()",
        )()

    def cast_for(self, x):
        """A negative float has no defined value as an unsigned integer."""
        dtype = self.dtype()
        return "np.int16" if x.kind == "f" and "uint" in dtype else dtype

    def subscript(self):
        x = self.operand()
        return f"{x}[{self.mask(x.shape) if x.rank and self.chance(0.15) else self.key(x)}]"

    def axes(self, x, takes_several=True):
        forms = ["", f"axis={self.axis(x)}", f"axis={self.axis(x)}, keepdims=True", "keepdims=True"]
        if not x.rank:
            return ""
        return self.pick(*forms, *["axis=(0, -1)"] * (takes_several and x.rank > 1))

    def reduction(self):
        x = self.operand()
        plain = "sum min max any all nansum nanmin nanmax count_nonzero".split()
        return self.pick(
            lambda: f"np.{self.pick(*plain)}({x}, {self.axes(x)})",
            lambda: f"{x}.{self.pick(*plain[:5])}({self.axes(x)})",
            lambda: f"np.{self.pick('prod', 'nanprod')}(np.clip({x}, 0, 1), {self.axes(x)})",
            lambda: (
                f"np.{self.pick('', 'nan')}arg{self.pick('min', 'max')}({x}, {self.axes(x, False)})"
            ),
            lambda: f"np.{self.pick('cumsum', 'nancumsum')}({x}, {self.axis_or_none(x)})",
            lambda: f"np.diff({x}, {self.pick(1, 2)}, {self.axis(x)})",
        )()

    def axis_or_none(self, x):
        return self.axis(x) if x.rank and self.chance(0.7) else None

    def view(self):
        x = self.operand()
        order = sorted(range(x.rank), key=lambda _: self.choices.below(9))
        shapes = ["-1", "(1, -1)", "(2, -1)", "(-1, 3)", x.shape[::-1], (*x.shape, 1)]
        return self.pick(
            lambda: f"{x}.T",
            lambda: f"np.transpose({x}, {tuple(order)})",
            lambda: f"{x}.reshape({self.pick(*shapes)})",
            lambda: f"{x}.{self.pick('ravel', 'flatten')}()",
            lambda: f"np.{self.pick('asarray', 'ascontiguousarray', 'array', 'atleast_2d')}({x})",
            lambda: f"np.flip({x}, {self.axis_or_none(x)})",
            lambda: f"{x}.flat[{self.flat_key(x)}]",
            self.as_bytes,
        )()

    def as_bytes(self):
        x = self.operand(lambda x: x.kind in "iu" and x.text in self.names)
        return f"{x}.view({self.pick('np.int8', 'np.uint8')})"

    def flat_key(self, x):
        return self.pick(
            lambda: "-1",
            lambda: "1::3",
            lambda: f"np.asarray({self.indices(x.size)}).astype(np.intp)",
        )()

    def picked(self):
        x = self.with_axes()
        axis = self.choices.below(x.rank)
        size, mode = x.shape[axis], self.pick("raise", "wrap", "clip")
        along = (*x.shape[:axis], self.pick(1, 2, 5), *x.shape[axis + 1 :])
        if not x.size:  # NumPy's `take` then checks some indices and not others.
            return f"np.flatnonzero({x})"
        return self.pick(
            lambda: f"np.take({x}, {self.signed(self.indices(x.size))}, mode={mode!r})",
            lambda: f"{x}.take({self.signed(self.indices(size))}, {axis})",
            lambda: f"np.take_along_axis({x}, {self.indices(size, along)}, {axis})",
            lambda: f"np.nonzero({x})[{axis}]",
            lambda: f"np.{self.pick('flatnonzero', 'argwhere')}({x})",
            lambda: (
                f"np.compress({self.mask((max(0, size + self.pick(0, 0, -1, 1)),))}, {x}, {axis})"
            ),
            lambda: self.counts(size),
        )()

    def counts(self, size):
        bins, weights = self.signed(self.indices(5, (size,))), self.pick(None, self.shaped((size,)))
        # With a negative bin as well, either error could come first.
        if weights and self.term(str(weights)).kind == "c" and np.any(self.term(bins).value < 0):
            raise Unfit
        return f"np.bincount({bins}, {weights}, {self.pick(0, 7)})"

    def signed(self, indices):
        """Releases of NumPy differ on whether some functions take uint64."""
        if np.asarray(self.term(indices).value).dtype == np.uint64:
            raise Unfit
        return indices

    def joined(self):
        x = self.operand()
        y = self.operand() if self.chance(0.2) else self.shaped(x.shape)
        stacks = "stack hstack vstack dstack column_stack".split()
        return self.pick(
            lambda: f"np.concatenate(({x}, {y}), {self.axis_or_none(x)})",
            lambda: f"np.{self.pick(*stacks)}([{x}, {y}, {x}])",
            lambda: f"np.repeat({x}, {self.pick(2, 0, 3)}, {self.axis_or_none(x)})",
            lambda: f"np.repeat({x}, {self.signed(self.indices(3, x.shape[:1]))}, 0)",
            lambda: f"np.tile({x}, {self.pick(2, (2, 1), (1, 1, 2))})",
            lambda: f"np.roll({x}, {self.pick(1, -2, 11)}, {self.axis_or_none(x)})",
            lambda: f"np.append({x}, {y})",
        )()

    def product(self):
        x = self.with_axes()
        shape = self.pick((x.shape[-1],), (x.shape[-1], 3), (x.shape[-1], 17), (2, x.shape[-1], 1))
        y = self.pick(lambda: self.shaped(shape), lambda: f"{x}.T", self.operand)()
        return self.pick(f"{x} @ {y}", f"np.dot({x}, {y})", f"np.outer({x}, {y})", f"{y} @ {x}")

    def ordered(self):
        x, side = self.operand(), self.pick("left", "right")
        return self.pick(
            lambda: f"np.sort({x}, {self.axis_or_none(x)})",
            lambda: f"np.argsort({x}, {self.axis_or_none(x)}, kind='stable')",
            lambda: f"np.unique({x})",
            lambda: f"np.unique({x}, True, True, True)[{self.pick(1, 3)}]",
            lambda: f"np.searchsorted(np.sort({x}, None), {self.partner(())}, {side!r})",
        )()

    def made(self):
        size = self.pick(3, 0, 1, 5, 20, "len(a0.shape)")
        return self.pick(
            lambda: f"np.arange({size})",
            lambda: f"np.arange(-2, {size}, {self.pick(2, 0.5, -1)})",
            lambda: f"np.linspace(0, 4, {self.pick(0, 1, 5, 17)})",
            lambda: f"np.eye({size}, dtype={self.dtype()})",
            lambda: f"np.{self.pick('zeros', 'ones')}_like({self.operand()})",
            lambda: f"np.full(({size}, 2), {self.number()})",
            lambda: f"np.array([{self.number()}, {self.number()}])",
        )()

    def rounded(self):
        """An expression whose last bits may differ from NumPy's."""
        x = self.operand()
        statistics = "mean var std nanmean nanvar nanstd median nanmedian".split()
        return self.pick(
            lambda: f"np.{self.pick(*statistics)}({x}, {self.axes(x)})",
            lambda: f"np.{self.pick('sqrt', 'tanh', 'log1p', 'arctan')}({x})",
            lambda: f"{x} / (np.abs(np.real({self.partner(x.shape)})) + 0.5)",
            lambda: f"np.linalg.norm({x}, {self.pick(None, 1, 'np.inf')}, {self.axes(x)})",
        )()
