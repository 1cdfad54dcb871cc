"""Numbers whose type depends on the path that was taken, and the schema of all numbers.

After `best = -1` and `if c: best = a[i]`, Python has either its own int or one of NumPy's. A Mixed
has a case for each, and a flag that tells them apart. Beside those it has the value in one common
type. Most uses need only that, and the flags then vanish as dead code.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce

import numpy as np

from ..._core import Type
from ..arithmetic.casts import astype
from ..emitter import Condition, Emitter, Ir
from ..kinds import BOOL, INT, INT64, Bounds, Kind, numpy_kind, promote
from ..memo import memoized
from ..signals import DeadEnd, Refusal
from .base import Boxed, Schema, Value
from .merging import choose, select
from .numbers import Literal, Number, Scalar

# A schema keeps only these bounds, so that those of a loop's variable soon stop growing.
LIMITS = (0, 2**48, 2**53)
COMMON_INTEGERS = [numpy_kind(name) for name in ("int16", "int32", "int64", "uint64")]


@dataclass(frozen=True)
class Case:
    """The numbers of one kind that may arrive."""

    kind: Kind
    bounds: Bounds
    known: Literal | Scalar | None = None
    """The case's number, if it is always the same one and so needs no part."""

    @property
    def is_wide(self) -> bool:
        return isinstance(self.known, Literal) and self.known.is_wide

    def join(self, other: Case) -> Case:
        if self == other:
            return self
        low, high = min(self.bounds.low, other.bounds.low), max(self.bounds.high, other.bounds.high)
        return _any_within(self.kind, Bounds(low, high))

    def fits_in(self, kind: Kind) -> bool:
        """Whether `kind` has each of these numbers exactly."""
        if isinstance(self.known, Literal) and kind.is_float:
            return _survives(self.known.value, kind)
        if self.kind.is_float:
            return kind.is_float and kind.bits >= self.kind.bits
        return kind.exact_integers.includes(self.bounds)


def _survives(number: float, kind: Kind) -> bool:
    exact = number.item() if isinstance(number, np.generic) else number
    try:
        with np.errstate(all="ignore"):
            return exact != exact or float(kind.dtype.type(float(exact))) == exact
    except OverflowError:
        return False


def _any_within(kind: Kind, bounds: Bounds) -> Case:
    whole = kind.exact_integers
    if not kind.is_python_int or not whole.includes(bounds):
        return Case(kind, whole)
    low = next((-limit for limit in LIMITS if -limit <= bounds.low), whole.low)
    high = next((limit for limit in LIMITS if limit >= bounds.high), whole.high)
    return Case(kind, Bounds(low, high))


def any_of(kind: Kind) -> NumberSchema:
    return NumberSchema((Case(kind, kind.exact_integers),))


def _case_of(e: Emitter, number: Number) -> Case:
    if isinstance(number, Literal) or (isinstance(number, Scalar) and e.is_visible(number.ir)):
        return Case(number.kind, number.bounds, number)
    return _any_within(number.kind, number.bounds)


def schema_of(e: Emitter, number: Number) -> NumberSchema:
    return NumberSchema((_case_of(e, number),))


def _joined(cases: Sequence[Case]) -> NumberSchema:
    """One case for each kind, and one more for a wide constant. Only real kinds are kept apart."""
    if not all(case.kind.is_real for case in cases):
        return any_of(reduce(promote, (case.kind for case in cases)))
    by_kind: dict[tuple[Kind, bool], Case] = {}
    for case in cases:
        if case.is_wide and by_kind.setdefault((case.kind, True), case) == case:
            continue
        key = case.kind, False
        by_kind[key] = by_kind.get(key, _any_within(INT, case.bounds) if case.is_wide else case)
        by_kind[key] = by_kind[key].join(case)
    schema = NumberSchema(tuple(sorted(by_kind.values(), key=lambda c: (str(c.kind), c.is_wide))))
    return any_of(schema.promoted) if len(by_kind) > 1 and schema.acts_as_promoted else schema


@dataclass(frozen=True)
class NumberSchema(Schema):
    """Its parts are the value in the common kind; a flag for each case but the last; and a value
    for each case that is neither known nor to be had from the common one."""

    cases: tuple[Case, ...]

    @memoized
    def promoted(self) -> Kind:
        return reduce(promote, (case.kind for case in self.cases))

    @memoized
    def is_promotable(self) -> bool:
        """Whether NumPy's promotion loses no value."""
        return all(case.fits_in(self.promoted) for case in self.cases)

    @property
    def acts_as_promoted(self) -> bool:
        """Whether, beyond that, no case would wrap at another width than the promoted kind."""
        kind = self.promoted
        return self.is_promotable and (
            kind.is_float
            or (kind.dtype == np.int64 and all(c.kind.weak or c.kind == kind for c in self.cases))
        )

    @memoized
    def common(self) -> Kind:
        """The kind that carries all cases. Integers that fit no one type wrap into int64."""
        if len(self.cases) == 1 or any(case.kind.is_float for case in self.cases):
            return self.promoted
        kinds = [self.promoted.strong] * (not self.promoted.is_float) + COMMON_INTEGERS
        return next((k for k in kinds if all(case.fits_in(k) for case in self.cases)), INT64)

    @memoized
    def is_exact_in_common(self) -> bool:
        return all(case.fits_in(self.common) for case in self.cases)

    def _needs_part(self, case: Case) -> bool:
        return not case.known and self.common.is_float and not case.fits_in(self.common)

    def describe(self) -> str:
        return " or ".join(dict.fromkeys(str(case.kind) for case in self.cases))

    def join(self, other: Schema) -> Schema | None:
        with suppress(Refusal):
            return _joined(self.cases + other.cases) if isinstance(other, NumberSchema) else None
        return None

    def loosened(self) -> Schema:
        [first, *others] = self.cases
        return self if others or first.is_wide else any_of(first.kind)

    def widened(self, start: Schema, outcome: Schema) -> Schema | None:
        wider = self.join(outcome)
        if wider in (self, None) or self != start.loosened():
            return wider
        # The first guess was too loose if its kind comes only from the start, as in `s = 0`. If the
        # loop makes other numbers of that kind, the next pass brings them back.
        assert isinstance(start, NumberSchema) and isinstance(outcome, NumberSchema)
        kinds = {case.kind for case in self.cases}
        guess = _joined([*start.cases, *(c for c in outcome.cases if c.kind not in kinds)])
        return wider if guess == self else guess

    def across_call(self, buffers: Mapping[Ir, Ir], keeps_constants: bool) -> Schema:
        def is_kept(case: Case) -> bool:
            is_flag = case.kind.is_bool or case.is_wide or len(self.cases) > 1
            return isinstance(case.known, Literal) and (keeps_constants or is_flag)

        return NumberSchema(
            tuple(c if is_kept(c) else Case(c.kind, c.kind.exact_integers) for c in self.cases)
        )

    def types(self, e: Emitter) -> list[Type]:
        if len(self.cases) == 1:
            return [] if self.cases[0].known else e.word_types(e.type_of(self.cases[0].kind))
        own = [e.type_of(case.kind) for case in self.cases if self._needs_part(case)]
        return [e.type_of(self.common), *[e.bool_type] * (len(self.cases) - 1), *own]

    def flatten(self, e: Emitter, value: Number | None) -> list[Ir]:
        if value is None:
            return [e.number(0, type) for type in self.types(e)]
        if len(self.cases) == 1:
            return [] if self.cases[0].known else [*e.words(value.convert(e, self.cases[0].kind))]
        flags: dict[Case, Condition] = {}
        own: dict[Case, Number] = {}
        for flag, number in alternatives(value):
            case = self._case_for(number)
            if case in own:
                number = select(e, flag, number.cast(e, case.kind), own[case]).number(e)
                flag = e.op("arith.ori", e.bit(flag), e.bit(flags[case]))
            flags[case], own[case] = flag, number
        return [
            _in_common(e, value, self.common),
            *(e.bit(flags.get(case, False)) for case in self.cases[:-1]),
            *(
                own[case].convert(e, case.kind) if case in own else e.number(0, case.kind)
                for case in self.cases
                if self._needs_part(case)
            ),
        ]

    def _case_for(self, number: Number) -> Case:
        """The case that carries `number`. It has a wider kind if an earlier join promoted it."""
        open_cases = [case for case in self.cases if not case.known]
        for cases, belongs in (
            (self.cases, lambda case: case.known == number),
            (open_cases, lambda case: case.kind == number.kind),
            (open_cases, lambda case: _any_within(number.kind, number.bounds).fits_in(case.kind)),
            (open_cases, lambda case: promote(case.kind, number.kind) == case.kind),
        ):
            for case in filter(belongs, cases):
                return case
        return next(case for case in self.cases if case.kind == number.kind)

    def rebuild(self, e: Emitter, parts: Iterator[Ir]) -> Value:
        if len(self.cases) == 1:
            [case] = self.cases
            type = e.type_of(case.kind)
            return case.known or Scalar(case.kind, e.from_words(type, parts), case.bounds)
        common = Scalar(self.common, next(parts))
        flags = [next(parts) for _ in self.cases[:-1]]
        flags.append(e.invert(reduce(partial(e.op, "arith.ori"), flags)))

        def number_of(case: Case) -> Number:
            if case.known:
                return case.known
            own = self._needs_part(case)
            ir = next(parts) if own else astype(e, common.ir, common.kind, case.kind)
            return Scalar(case.kind, ir, case.bounds)

        return Mixed(self, common, tuple(zip(flags, map(number_of, self.cases), strict=True)))


def _in_common(e: Emitter, number: Number, kind: Kind) -> Ir:
    """Converts without the check that the number fits."""
    if isinstance(number, Mixed) and not kind.is_float:
        number = number.common
    with e.with_settings(boundscheck=False):
        return number.convert(e, kind)


def alternatives(number: Number) -> Sequence[tuple[Condition, Number]]:
    return number.alternatives if isinstance(number, Mixed) else [(True, number)]


@dataclass(eq=False)
class Mixed(Number):
    carrier: NumberSchema
    """The schema in which it has passed the place where the paths met."""
    common: Scalar
    alternatives: tuple[tuple[Ir, Number], ...]
    """Exactly one of the flags holds, and its number is the value."""
    was_split: bool = field(default=False, init=False)
    """Whether arithmetic on it has needed the flags."""
    conversions: dict[Kind, Callable[[], Ir]] = field(default_factory=dict, init=False)
    """Cheaper conversions to some kinds, supplied by the operation that made this number."""

    @property
    def kind(self) -> Kind:  # type: ignore[override]
        return self.common.kind

    @property
    def is_exact(self) -> bool:
        """Whether `common` has the value, whichever case holds."""
        return self.carrier.is_exact_in_common

    def describe(self) -> str:
        return self.carrier.describe()

    def schema(self, e: Emitter) -> Schema:
        return NumberSchema(tuple(_case_of(e, number) for _, number in self.alternatives))

    def _converts_as_common(self, target: Kind) -> bool:
        common, cases = self.common.kind, self.carrier.cases
        if not target.is_real:
            return self._converts_as_common(target.word or INT64)
        if target.is_float and target.dtype == common.dtype:
            return True
        if not self.is_exact:
            return target == INT and not common.is_float
        if not target.is_integer:
            # A Python int is rounded twice on its way to a narrow float.
            return target.bits in (1, 64) or common.is_float or common.bits < 64
        return not common.is_float and all(c.fits_in(target) or not c.kind.weak for c in cases)

    def convert(self, e: Emitter, target: Kind) -> Ir:
        if self._converts_as_common(target):
            return astype(e, self.common.ir, self.common.kind, target)
        if target in self.conversions:
            return self.conversions[target]()
        if self.common.kind.is_signed and self.is_exact and target.is_integer:
            if all(case.kind.weak or case.fits_in(target) for case in self.carrier.cases):
                return self.common.cast(e, INT).convert(e, target)
        return by_case(e, lambda x: x.cast(e, target), self).number(e).convert(e, target)

    def to_index(self, e: Emitter) -> Ir:
        if self.is_exact and not self.kind.is_float:
            return self.common.to_index(e)
        return index_by_case(e, lambda number: number.to_index(e), self)

    def attribute(self, e: Emitter, name: str) -> Value:
        return self.cast(e, self.carrier.promoted).attribute(e, name)

    def boxed(self, e: Emitter) -> Boxed:
        if self.carrier.is_promotable:
            return self.cast(e, self.carrier.promoted).boxed(e)
        boxes = [Scalar(BOOL, flag).boxed(e) for flag, _ in self.alternatives]
        boxes += [number.boxed(e) for _, number in self.alternatives]
        return [_chosen, tuple(spec for spec, _ in boxes)], [
            ir for _, parts in boxes for ir in parts
        ]


def _chosen(flags_and_numbers: tuple[object, ...]) -> object:
    return flags_and_numbers[len(flags_and_numbers) // 2 + flags_and_numbers.index(True)]


def by_case(
    e: Emitter, function: Callable[..., Value], *args: Value, has_effects: bool = False
) -> Value:
    """`function(*args)`, with the number that each Mixed turns out to be."""
    mixed = next((arg for arg in args if isinstance(arg, Mixed)), None)
    if mixed is None:
        return function(*args)

    def apply(number: Number) -> Value:
        chosen = (number if arg is mixed else arg for arg in args)
        return by_case(e, function, *chosen, has_effects=has_effects)

    refusals: list[Refusal] = []

    def apply_or_raise(number: Number) -> Value:
        try:
            return apply(number)
        except Refusal as refusal:
            refusals.append(refusal)
            if len(refusals) == len(mixed.alternatives):
                raise
        e.check(False, refusals[-1].error or TypeError, str(refusals[-1]))
        raise DeadEnd

    def among(rest: Sequence[tuple[Ir, Number]], may_fail: bool) -> Value:
        (flag, number), *others = rest
        if not others:
            return apply_or_raise(number)
        if may_fail:
            return choose(e, flag, lambda: apply_or_raise(number), lambda: among(others, True))
        return select(e, flag, apply(number), among(others, False))

    # Without branches, what does not change in a loop can move out of it. A trial that is thrown
    # away shows whether any case could raise.
    with e.trial() as errors, suppress(DeadEnd):
        among(mixed.alternatives, may_fail=True)
    refusals.clear()
    return among(mixed.alternatives, may_fail=has_effects or bool(errors))


def index_by_case(e: Emitter, function: Callable[[Number], Ir], number: Number) -> Ir:
    def as_integer(case: Number) -> Value:
        return Scalar(INT, e.op("arith.index_cast", function(case), to=INT))

    return by_case(e, as_integer, number).number(e).to_index(e)
