"""`for` and `while` loops."""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

from .._core import Block
from .casts import convert, truth
from .expressions import Expressions
from .frame import JUMP_STATE, LEAVING, RESULT, RETURNED, SKIPPING
from .iteration import Iteration, items_of
from .liveness import Names, jumps_in, names_in
from .merging import Forms, Variables, all_types, flatten_all, join_into, rebuild_all
from .values import BOOL, FALSE, INT, TRUE, Const, Ir, Kind, Refusal, Scalar, Value

MOST_RETYPINGS = 16


def _accumulators(loop: ast.stmt) -> set[str]:
    """The variables that the loop adds to, subtracts from or multiplies."""
    names: set[str] = set()
    for node in ast.walk(loop):
        if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult):
            names |= names_in([node.target], ast.Store)
        elif isinstance(node, ast.Assign) and isinstance(
            getattr(node.value, "op", None), ast.Add | ast.Sub | ast.Mult
        ):
            names |= names_in(node.targets, ast.Store) & names_in([node.value], ast.Load)
    return names


class Loops(Expressions):
    @abstractmethod
    def run(self, body: Sequence[ast.stmt]) -> None: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    def flag(self, name: str) -> Scalar | Const:
        return truth(self.e, self.variables.get(name, TRUE))

    def unless(self, flag: str, action: Callable[[], None], live: Names) -> None:
        def cleared() -> None:
            self.variables |= dict.fromkeys([SKIPPING, LEAVING, RETURNED], FALSE)
            action()

        # Outside a loop, the only jump is a return.
        implied = (
            [SKIPPING, LEAVING, RETURNED] if flag == SKIPPING and not self.loop_depth else [flag]
        )
        self.branch(
            self.flag(flag),
            lambda: self.variables.update(dict.fromkeys(implied, TRUE)),
            cleared,
            live,
        )

    def _live_around(self, loop: ast.For | ast.While) -> Names:
        liveness = self.liveness
        return (
            liveness.between_iterations[loop] | liveness.after[loop]
            if any(jumps_in(loop.body))
            else liveness.between_iterations[loop]
        )

    def _carried_names(self, loop: ast.For | ast.While) -> list[str]:
        assigned = names_in([getattr(loop, "target", None), *loop.body], ast.Store)
        jumps = {type(jump) for jump in jumps_in(loop.body)}
        flags = (
            [LEAVING, RETURNED, RESULT] if ast.Return in jumps else [LEAVING] * (ast.Break in jumps)
        )
        return [*sorted(assigned & self._live_around(loop)), *flags]

    def _run_iteration(self, loop: ast.For | ast.While, item: Value | None) -> None:
        outer, self.live_at_jumps = self.live_at_jumps, self._live_around(loop)
        self.variables |= dict.fromkeys([SKIPPING, LEAVING, RETURNED], FALSE)
        self.loop_depth += 1
        was_in_loop, self.e.in_loop = self.e.in_loop, True
        with self.until_unset_read():
            if isinstance(loop, ast.For) and item is not None:
                self.assign(loop.target, item)
            self.run(loop.body)
        self.loop_depth -= 1
        self.e.in_loop = was_in_loop
        self.live_at_jumps = outer

    def _warn_of_narrow_sums(self, loop: ast.stmt, before: Forms, after: Forms) -> None:
        for name, kind in after.items():
            is_narrow = isinstance(kind, Kind) and kind.is_integer and kind.bits <= 16
            if is_narrow and before.get(name) == INT and name in _accumulators(loop):
                message = (
                    f"'{name}' becomes {kind} in this loop, as in NumPy, and will wrap early; "
                    "start it as np.int64(0) for a wide sum"
                )
                self.shared.warnings[self.definition.filename, loop.lineno, message] = None

    def _build_body(
        self, loop: ast.For | ast.While, items: Iteration | None, own_counter: bool
    ) -> tuple[Block, Forms]:
        """Translates the body again for as long as it widens the type of a carried variable."""
        e, before, names = self.e, self.variables, self._carried_names(loop)
        forms = first = join_into({}, before, names, keeps_numbers=False)
        mark, allocations = e.op("vecir.mark"), e.allocations
        outer_reads = self.unset_reads
        for _ in range(MOST_RETYPINGS):
            self.unset_reads = []
            block, args = e.new_block(["index"] * bool(items) + all_types(forms))
            with e.inside(block):
                self.variables = before | rebuild_all(e, forms, args[bool(items) :])
                self._run_iteration(loop, items.item(args[0]) if items else None)
                wider = join_into(forms, self.variables, names, keeps_numbers=False)
                if wider == forms:
                    reads = self.unset_reads
                    if reads and outer_reads is None:
                        raise reads[0]
                    self.unset_reads = None if outer_reads is None else outer_reads + reads
                    carried = flatten_all(e, self.variables, forms)
                    if e.allocations > allocations:
                        e.add(
                            "vecir.sweep",
                            [mark, *(ir for ir in carried if str(ir.type).startswith("memref"))],
                        )
                    e.add(
                        "scf.yield",
                        [e.with_int("arith.addi", args[0], 1), *carried]
                        if own_counter
                        else carried,
                    )
                    self.variables = before
                    self._warn_of_narrow_sums(loop, first, forms)
                    return block, forms
            forms = wider
        raise Refusal("the types of this loop's variables keep changing; convert them explicitly")

    def _while_op(
        self,
        inits: list[Ir],
        forms: Forms,
        test: Callable[[list[Ir]], Value],
        body: Block,
        marks: dict[str, str],
    ) -> list[Ir]:
        e, before = self.e, self.variables
        types = [str(init.type) for init in inits]

        def condition(*state: Ir) -> list[Ir]:
            self.variables = before | rebuild_all(
                e, forms, list(state[len(state) - len(all_types(forms)) :])
            )
            goes_on = self.choose(self.flag(LEAVING), lambda: FALSE, lambda: test(list(state)))
            return [convert(e, goes_on, BOOL), *state]

        results = e.add(
            "scf.while", inits, types, marks, [e.region(types, condition, "scf.condition"), body]
        )
        self.variables = before
        return results

    def _finish(self, loop: ast.For | ast.While, carried: Variables, can_end: bool = True) -> None:
        """What comes after the iterations: the `else`, and a `return` on its way out."""
        self.variables |= carried
        left = self.flag(LEAVING) if can_end else TRUE
        has_break = any(isinstance(jump, ast.Break) for jump in jumps_in(loop.body))
        if not can_end and not has_break:
            self.variables[RETURNED] = TRUE
        self.variables[SKIPPING] = self.variables[LEAVING] = self.flag(RETURNED)
        if loop.orelse:

            def otherwise() -> None:
                self.variables |= dict.fromkeys([SKIPPING, LEAVING, RETURNED], FALSE)
                self.run(loop.orelse)

            self.branch(left, lambda: None, otherwise, self.liveness.after[loop])

    def _run_While(self, loop: ast.While) -> None:
        is_endless = isinstance(loop.test, ast.Constant) and bool(loop.test.value)
        body, forms = self._build_body(loop, None, own_counter=False)
        results = self._while_op(
            flatten_all(self.e, self.variables, forms),
            forms,
            lambda _: self.test(loop.test),
            body,
            self.e.loop_marks({}),
        )
        self._finish(loop, rebuild_all(self.e, forms, results), can_end=not is_endless)

    def _unroll(self, loop: ast.For, items: tuple[Value, ...]) -> None:
        before = self.variables
        self.variables = dict(before)
        for item in items:
            self.unless(LEAVING, partial(self._run_iteration, loop, item), self._live_around(loop))
        carried = {
            name: value
            for name, value in self.variables.items()
            if name in self._live_around(loop) | JUMP_STATE
        }
        self.variables = before
        self._finish(loop, carried)

    def _run_For(self, loop: ast.For) -> None:
        e, items = self.e, items_of(self, loop.iter)
        if isinstance(items, tuple):
            self._unroll(loop, items)
            return
        ends_early = LEAVING in self._carried_names(loop)
        outer = e.in_lanes, e.in_marked_loop, self.live_around_marked_loops
        before = self.variables

        # Were these to pass through this loop, a marked one around it would seem to carry them.
        fresh = self.liveness.overwritten[loop] & self.live_around_marked_loops
        self.variables = {name: value for name, value in before.items() if name not in fresh}

        e.in_lanes |= "vecir.lanes" in items.marks
        if items.marks:
            e.in_marked_loop = True
            self.live_around_marked_loops |= self._live_around(loop)
        body, forms = self._build_body(loop, items, own_counter=ends_early)
        e.in_lanes, e.in_marked_loop, self.live_around_marked_loops = outer

        inits, marks = flatten_all(e, self.variables, forms), e.loop_marks(items.marks)
        if ends_early:
            upper = items.upper
            results = self._while_op(
                [items.lower, *inits],
                forms,
                lambda state: Scalar(BOOL, e.compare("slt", state[0], upper)),
                body,
                marks,
            )[1:]
        else:
            results = e.add(
                "scf.for", [items.lower, items.upper, e.index(1), *inits], [], marks, [body]
            )
        self.variables, carried = before, rebuild_all(e, forms, results)
        assigned = {name: carried.pop(name) for name in sorted(fresh) if name in carried}
        if assigned:
            ran = Scalar(BOOL, e.usually("arith.cmpi", items.lower, items.upper, predicate="slt"))
            self.branch(ran, lambda: self.variables.update(assigned), lambda: None, fresh)
        self._finish(loop, carried)
