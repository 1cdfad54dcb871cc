"""Arrays that are a shape and a function for one element, and the rules for when one is stored."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..._modules.quoting import quoted
from ..emitter import Emitter, Ir
from ..kinds import Kind
from ..values.numbers import Number
from .shapes import are_same, product, require_rank
from .traversal import ANY_ORDER, nest
from .views import LONGEST_STATIC_ROW, Array, Memory, Source, view_of

Compute = Callable[[Sequence[Ir]], Number]

# Costs, in additions for each element. From WORTH_STORING on, it pays to store what is used twice.
FREE, CHEAP, GATHER, WORTH_STORING, DEAR = 0, 1, 3, 6, 20
MOST_FUSED = 40  # Computing an element recurses through the parts.


def allocate(e: Emitter, kind: Kind, sizes: Sequence[Ir], will_be_filled: bool = True) -> Array:
    """The array starts as zeros, unless the caller is about to fill it."""
    if kind.word:
        words = [*sizes, e.index(kind.count_of(kind.word))]
        return allocate(e, kind.word, words, will_be_filled and kind.is_complex).of_words(e, kind)
    require_rank(len(sizes))
    attributes = {"vecir.temporary": "unit"}
    if e.array_name:
        attributes["vecir.name"] = quoted(e.array_name)
    if will_be_filled:
        attributes["vecir.scratch"] = "unit"
    row = e.known(sizes[-1]) if len(sizes) > 1 else None
    is_short = row is not None and 0 < row <= LONGEST_STATIC_ROW
    dynamic = list(sizes[:-1] if is_short else sizes)
    type = e.memref_type(kind, [*[None] * len(dynamic), *[row] * is_short])
    [buffer] = e.add("memref.alloc", [dynamic, []], [type], attributes)
    e.effects.allocated.add(buffer)
    return view_of(kind, Memory(buffer), sizes)


@dataclass(frozen=True)
class Operand:
    """An array that an expression reads."""

    array: Array
    is_aligned: bool = False
    """Whether each element of the result reads only the one that broadcasts to its place."""
    is_covered: bool = True
    """Whether computing the whole result reads all its elements, unless the result is empty."""


class Expression(Source):
    def __init__(
        self,
        e: Emitter,
        kind: Kind,
        sizes: Sequence[Ir],
        compute: Compute,
        operands: Sequence[Operand],
        cost: int,
        errors: frozenset[type[BaseException]],
    ) -> None:
        self.kind, self.sizes, self.operands = kind, list(sizes), operands
        self._compute, self._own_cost = compute, cost
        self.errors = errors
        """What its own operation may raise, not counting those of its operands."""
        self.place = e.place, kind, len(sizes), cost
        self.block, self._loop, self._writes_before = e.blocks[-1], e.loop, len(e.effects.writes)
        self._settings = {n: vars(e)[n] for n in ("location", "boundscheck", "fastmath")}
        self._name = e.array_name
        self._elements: dict[tuple[Ir, ...], Ir] = {}
        self.memory: Array | None = None
        self.was_traversed = False

    def load(self, e: Emitter, position: Sequence[Ir]) -> Ir:
        if self.memory:
            return self.memory.source.load(e, position)
        element = self._elements.get(tuple(position))
        if element is None or not e.is_visible(element):
            with e.with_settings(**self._settings, is_fusing=True):
                element = self._compute(position).convert(e, self.kind)
            self._elements[tuple(position)] = element
        return element

    def buffer(self, e: Emitter) -> Ir:
        return self.stored(e).buffer(e)

    def store(self, e: Emitter, position: Sequence[Ir], element: Ir) -> None:
        self.stored(e).store(e, position, element)

    def stored(self, e: Emitter) -> Source:
        if self.memory is None:
            if self.block != e.blocks[-1] and not e.is_fusing:
                self.store_early(e)
            with e.with_settings(array_name=e.array_name or self._name):
                self.memory = self.compute_all(e)
        return self.memory.source

    def compute_all(self, e: Emitter) -> Array:
        whole = view_of(self.kind, self, self.sizes)
        will_traverse(e, [whole], self.sizes)
        result = allocate(e, self.kind, self.sizes)

        def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
            result.store(e, position, whole.element(e, position))
            return []

        nest(e, self.sizes, [], visit, ANY_ORDER)
        return result

    def check(self, e: Emitter, is_rare: bool = False) -> None:
        """Computes each element, for its errors alone."""

        def visit(position: list[Ir], _: list[Ir]) -> list[Ir]:
            self.load(e, position)
            return []

        nest(e, self.sizes, [], visit, {"vecir.final": "unit"} if is_rare else ANY_ORDER)

    def store_early(self, e: Emitter) -> None:
        """Has the next translation store it where it stands, which makes this one void."""
        e.effects.plan.stored.add(self.place)

    def parts(self) -> Iterator[Expression]:
        """Itself and the expressions that it reads, as far as they are not stored."""
        found = {self: None}
        waiting = [self]
        while waiting:
            part = waiting.pop()
            yield part
            for operand in part.operands:
                if (inner := unstored(operand.array)) and inner not in found:
                    found[inner] = None
                    waiting.append(inner)

    @property
    def cost(self) -> int:
        return sum(part._own_cost for part in self.parts())

    def is_outdated(self, e: Emitter) -> bool:
        """Whether something that it reads may have changed, now or in a later iteration."""
        writes = set(e.effects.writes[self._writes_before :])
        reads = {read.array.source.buffer(e) for read in reads_of(self)} if writes else set()
        has_changed = any(e.effects.may_overlap(a, b) for a in writes for b in reads)
        return has_changed or (e.loop is not self._loop and self.cost > FREE)


def unstored(array: Array) -> Expression | None:
    source = array.source
    return source if isinstance(source, Expression) and source.memory is None else None


def reads_of(root: Expression) -> Iterator[Operand]:
    """The stored arrays behind an expression."""
    waiting, seen = [(root, True)], set()
    while waiting:
        expression, is_aligned = waiting.pop()
        for operand in expression.operands:
            array, stays_aligned = operand.array, is_aligned and operand.is_aligned
            if not (inner := unstored(array)):
                yield replace(operand, is_aligned=stays_aligned)
            elif (step := (inner, stays_aligned and array.is_whole)) not in seen:
                seen.add(step)
                waiting.append(step)


def lazy(
    e: Emitter,
    kind: Kind,
    sizes: Sequence[Ir],
    compute: Compute,
    operands: Sequence[Operand] = (),
    cost: int = CHEAP,
    errors: frozenset[type[BaseException]] = frozenset(),
) -> Array:
    """A new array, whose elements are computed where they are needed."""
    require_rank(len(sizes))
    return adopt(e, Expression(e, kind, sizes, compute, operands, cost, errors))


def adopt(e: Emitter, expression: Expression) -> Array:
    """Gives the expression as an array. If the plan says so, it is stored or checked now."""
    effects, array = e.effects, view_of(expression.kind, expression, expression.sizes)
    if e.is_fusing:
        return array
    for operand in expression.operands:
        if not operand.is_covered or not operand.array.has_all_of_source:
            will_read(e, operand.array)
    for error in expression.errors:
        effects.may_raise(e, error)
    if expression.place in effects.plan.stored or len(list(expression.parts())) > MOST_FUSED:
        return array.stored(e)
    if expression.errors and expression.place in effects.plan.checked:
        will_traverse(e, [array], expression.sizes, is_counted=False)
        expression.check(e)
    elif expression.errors:
        effects.unchecked.append(expression)
    return array


def will_read(e: Emitter, array: Array) -> None:
    """Announces that some of its elements are about to be read, perhaps many times."""
    expression = unstored(array)
    if expression is None or e.is_fusing:
        return
    if expression.cost >= WORTH_STORING or expression.is_outdated(e):
        expression.store_early(e)
    for part in expression.parts():
        if part is not expression and part.is_outdated(e):
            part.store_early(e)
    e.effects.check_early(expression.parts())


def will_traverse(
    e: Emitter, arrays: Sequence[Array], sizes: Sequence[Ir], is_counted: bool = True
) -> None:
    """Announces a loop of that shape over all their elements, which raises their errors."""
    if e.is_fusing:
        return
    for array in arrays:
        if not array.has_all_of_source:
            will_read(e, array)
    waiting = [root for array in arrays if (root := unstored(array))]
    seen = dict.fromkeys(waiting)
    while waiting:
        part = waiting.pop()
        if part.is_outdated(e) or (part.was_traversed and part.cost >= WORTH_STORING):
            part.store_early(e)
            continue
        part.was_traversed |= is_counted
        inner = [x for o in part.operands if (x := unstored(o.array)) and x not in seen]
        seen |= dict.fromkeys(inner)
        waiting += dict.fromkeys(inner)

    due = [part for part in e.effects.unchecked if part in seen and part.block == e.blocks[-1]]
    for error in {error for part in seen for error in part.errors}:
        e.effects.may_raise(e, error)
    due = [part for part in due if part in e.effects.unchecked]
    # An empty loop would skip the elements of an operand that is not empty.
    skipped = [x for x in due if not all(any(are_same(e, a, b) for b in x.sizes) for a in sizes)]
    if skipped:
        e.effects.check_if(e, e.compare("eq", product(e, sizes), 0), skipped)
    e.effects.unchecked = [part for part in e.effects.unchecked if part not in due]


def lazy_copy(e: Emitter, array: Array, kind: Kind | None = None) -> Array:
    """As by `astype`."""
    kind = kind or array.kind
    return lazy(
        e,
        kind,
        array.sizes,
        lambda position: array.element(e, position).cast(e, kind),
        [Operand(array, is_aligned=True)],
    )
