"""`for` and `while` loops."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from ..._core import Block
from ..declared import cast_counter
from ..emitter import Condition, Ir, Nesting
from ..signals import DeadEnd, Refusal
from ..values.base import Counted, Value, joined
from ..values.constants import NONE
from ..values.merging import Schemas, Slots, choose, flatten, mismatch, rebuild, types_of
from ..values.numbers import FALSE, from_condition
from .accumulators import accumulators, as_reduction, warn_if_narrow
from .expressions import evaluate, test
from .frame import Frame
from .liveness import jumps_in, names_in
from .paths import RESULT, Jump, is_needed

MOST_RETYPINGS = 16


class LoopStatement:
    def __init__(
        self,
        frame: Frame,
        node: ast.For | ast.While,
        run_block: Callable[[Sequence[ast.stmt]], None],
        assign: Callable[[ast.expr, Value], None],
    ) -> None:
        self._frame, self._e, self._path, self._node = frame, frame.e, frame.path, node
        self._run_block, self._assign = run_block, assign
        self._jumps = {type(jump) for jump in jumps_in(node.body)}
        self._sums = accumulators(node)
        self._live = frame.liveness.between_iterations[node]
        if self._jumps:
            self._live |= frame.liveness.after[node]
        assigned = names_in([getattr(node, "target", None), *node.body], ast.Store)
        self._carried: list[object] = [*sorted(assigned & self._live)]
        if ast.Return in self._jumps:
            self._carried += [Jump.BREAK, Jump.RETURN, RESULT]
        elif ast.Break in self._jumps:
            self._carried += [Jump.BREAK]

    def run(self) -> None:
        if isinstance(self._node, ast.While):
            self._run_while(self._node)
            return
        with self._frame.at(self._node.iter):
            items = evaluate(self._frame, self._node.iter).items(self._e)
        if isinstance(items, Counted) and items.grid and self._can_nest():
            self._run_nest(*items.grid)
        elif isinstance(items, Counted):
            declared = self._frame.tree.declared.get(getattr(self._node.target, "id", ""))
            self._run_counted(cast_counter(self._e, items, declared) if declared else items)
        else:
            self._unroll(items)

    # The body.

    def _run_iteration(self, item: Callable[[], Value] | None) -> None:
        e, path, node = self._e, self._path, self._node

        def iteration() -> None:
            if isinstance(node, ast.For) and item:
                self._assign(node.target, item())
            self._run_block(node.body)

        outer, path.live_at_jumps = path.live_at_jumps, self._live
        path.resume()
        self._frame.loop_depth += 1
        with e.with_settings(nesting=max(e.nesting, Nesting.PLAIN)):
            path.follow(iteration)
        self._frame.loop_depth -= 1
        path.live_at_jumps = outer

    def _widened(self, schemas: Schemas, starts: Schemas, entry: Slots, outcome: Slots) -> Schemas:
        wider: Schemas = {}
        for slot in self._carried:
            schema, found = schemas.get(slot), slot in outcome and outcome[slot].schema(self._e)
            if not schema or not found:
                if schema := schema or (found and found.loosened()) or None:
                    wider[slot] = schema
                continue
            guess = schema.widened(starts.get(slot, schema), found) or joined(schema, found)
            if guess is None:
                raise mismatch(slot, schema, found)
            wider[slot] = as_reduction(schema, guess, entry[slot]) if slot in self._sums else guess
        return wider

    def _build_body(self, items: Counted | None, own_counter: bool) -> tuple[Block, Schemas]:
        """Translates the body again for as long as it widens the schema of a carried variable."""
        e, frame, path, before = self._e, self._frame, self._path, self._path.slots
        starts = {slot: before[slot].schema(e) for slot in self._carried if slot in before}
        schemas = {slot: start.loosened() for slot, start in starts.items()}
        outer_reads = frame.unset_reads
        for _ in range(MOST_RETYPINGS):
            reads = frame.unset_reads = []
            block, args = e.new_block([e.index_type] * bool(items) + types_of(e, schemas))
            with e.inside(block), e.with_settings(loop=block):
                entry = rebuild(e, schemas, args[bool(items) :])
                path.slots = before | entry
                self._run_iteration(partial(items.item, args[0]) if items else None)
            wider = self._widened(schemas, starts, entry, path.slots)
            if wider == schemas:
                break
            schemas = wider
        else:
            raise Refusal(
                "the types of this loop's variables keep changing; convert them explicitly"
            )

        if reads and outer_reads is None:
            raise reads[0]
        frame.unset_reads = None if outer_reads is None else outer_reads + reads
        with e.inside(block):
            counter = [e.with_int("arith.addi", args[0], 1)] if own_counter else []
            e.add("scf.yield", counter + flatten(e, schemas, path.slots))
        path.slots = before
        for name in sorted(self._sums & starts.keys()):
            warn_if_narrow(e, name, starts[name], schemas[name])
        return block, schemas

    # The ops.

    def _while_op(
        self,
        counter: list[Ir],
        schemas: Schemas,
        goes_on: Callable[[Sequence[Ir]], Condition],
        body: Block,
        marks: dict[str, str],
    ) -> Slots:
        e, path, before = self._e, self._path, self._path.slots
        inits = counter + flatten(e, schemas, before)
        types = [init.type for init in inits]

        def condition(*state: Ir) -> list[Ir]:
            path.slots = before | rebuild(e, schemas, state[len(counter) :])
            holds: Condition = False
            with suppress(DeadEnd), e.with_settings(loop=body):
                has_left = path.has_taken(Jump.BREAK)
                holds = choose(
                    e, has_left, lambda: FALSE, lambda: from_condition(goes_on(state))
                ).truth(e)
            return [e.bit(holds), *state]

        header = e.region(types, condition, "scf.condition")
        path.slots = before
        results = e.add("scf.while", inits, types, e.loop_marks(marks), [header, body])
        return rebuild(e, schemas, results[len(counter) :])

    def _run_while(self, node: ast.While) -> None:
        is_endless = isinstance(node.test, ast.Constant) and bool(node.test.value)
        body, schemas = self._build_body(None, own_counter=False)
        carried = self._while_op([], schemas, lambda _: test(self._frame, node.test), body, {})
        self._finish(carried, can_end=not is_endless)

    def _unroll(self, items: Sequence[Value]) -> None:
        path, before = self._path, self._path.slots
        path.slots = dict(before)
        for item in items:
            iteration = partial(self._run_iteration, partial(lambda value: value, item))
            path.unless(Jump.BREAK, iteration, self._live, Jump.BREAK)
        carried = {slot: value for slot, value in path.slots.items() if is_needed(slot, self._live)}
        path.slots = before if Jump.BREAK in carried else {}
        self._finish(carried)

    def _can_nest(self) -> bool:
        """A `break` or an `else` would belong to one level alone."""
        is_plain = ast.Break not in self._jumps and not self._node.orelse
        return is_plain and not self._frame.live_around_marked_loops

    def _run_nest(self, sizes: Sequence[Ir], item: Callable[[Sequence[Ir]], Value]) -> None:
        zero, position = self._e.index(0), list[Ir]()

        def enter(counter: Ir) -> Value:
            position[:] = [counter]
            return NONE

        def run_inner(body: Sequence[ast.stmt]) -> None:
            inner = LoopStatement(self._frame, self._node, self._run_block, self._assign)
            inner._run_nest(sizes[1:], lambda rest: item([*position, *rest]))

        if len(sizes) == 1:
            self._run_counted(Counted(zero, sizes[0], lambda counter: item([counter])))
        else:
            outer = LoopStatement(self._frame, self._node, run_inner, lambda target, value: None)
            outer._run_counted(Counted(zero, sizes[0], enter))

    def _run_counted(self, items: Counted) -> None:
        e, frame, path, before = self._e, self._frame, self._path, self._path.slots
        ends_early = Jump.BREAK in self._carried or items.limit is not None
        around = frame.live_around_marked_loops

        # A variable that each iteration overwrites needs no value from before. If it took one, a
        # marked loop around this would seem to hand it from one of its iterations to the next.
        fresh = frame.liveness.overwritten[self._node] & around
        path.slots = {slot: value for slot, value in before.items() if slot not in fresh}

        if items.marks:
            frame.live_around_marked_loops |= self._live
        with e.with_settings(nesting=Nesting.MARKED if items.marks else e.nesting):
            body, schemas = self._build_body(items, own_counter=ends_early)
        frame.live_around_marked_loops = around

        if ends_early:
            carried = self._while_op(
                [items.lower],
                schemas,
                lambda at: e.compare("slt", at[0], items.limit() if items.limit else items.upper),
                body,
                items.marks,
            )
        else:
            operands = [items.lower, items.upper, e.index(1), *flatten(e, schemas, path.slots)]
            carried = rebuild(
                e, schemas, e.add("scf.for", operands, [], e.loop_marks(items.marks), [body])
            )
        path.slots = before
        assigned = {name: carried.pop(name) for name in sorted(fresh) if name in carried}
        if assigned:
            ran = e.usually("arith.cmpi", items.lower, items.upper, predicate="slt")
            path.branch(ran, lambda: path.slots.update(assigned), lambda: None, fresh)
        self._finish(carried)

    def _finish(self, carried: Slots, can_end: bool = True) -> None:
        """What comes after the iterations: the `else`, and a `return` on its way out."""
        path, node = self._path, self._node
        path.slots = path.slots | carried
        has_left = path.has_taken(Jump.BREAK) if can_end else True
        has_returned = path.has_taken(Jump.RETURN) if can_end or ast.Break in self._jumps else True
        path.slots |= dict.fromkeys(Jump, from_condition(has_returned))
        if node.orelse:

            def otherwise() -> None:
                path.resume()
                self._run_block(node.orelse)

            path.branch(has_left, lambda: None, otherwise, self._frame.liveness.after[node])
