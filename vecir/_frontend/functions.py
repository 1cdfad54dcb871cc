"""Calls of kernels. A callee becomes one IR function for each set of argument types.

Whether a call stays a call is decided later, by the pass `inline{by-cost}`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._core import Block, Type
from .._modules.quoting import quoted
from .arguments import declare_global
from .arrays.views import Array, whole_array
from .callables import bind
from .declared import best_signature, cast
from .definition import Definition
from .effects import Effects
from .emitter import Emitter, Ir, Nesting
from .signals import DeadEnd, Refusal
from .syntax.frame import Frame
from .syntax.paths import RESULT
from .syntax.statements import run_function
from .syntax.tree import Tree
from .values.base import Keywords, Schema, Value
from .values.closures import Closure
from .values.merging import Slots, join
from .values.tuples import Tuple

# A loop's body is read again if its types widen, so nests multiply.
MOST_NODES = 30_000
MOST_RETYPINGS = 16
DEEPEST_EXPANSION = 4

# In nodes of its syntax tree. A callee up to this size is compiled for the constants that it gets.
SMALL_CALLEE = 120


@dataclass(eq=False)
class Function:
    """One function of the module. The kernel itself is one too."""

    name: str
    block: Block
    location: tuple[str, int, int]
    types: list[Type] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)
    globals: dict[int, tuple[str, np.ndarray[Any, Any], Array]] = field(default_factory=dict)
    """By their ids, the global arrays that it takes after its other arguments."""
    result_types: list[Type] = field(default_factory=list)

    def add_argument(self, e: Emitter, name: str | None, type: Type, is_cached: bool = False) -> Ir:
        attributes = [f"vecir.name = {quoted(name)}"] if name else []
        self.types.append(type)
        self.attributes.append(f"{{{', '.join(attributes + ['vecir.cached'] * is_cached)}}}")
        return e.builder.add_argument(self.block, type)

    def end(self, e: Emitter, results: list[Ir]) -> None:
        self.result_types = [result.type for result in results]
        e.add("func.return", results)

    def add_to_module(self, e: Emitter, is_public: bool) -> None:
        inputs, results = (", ".join(map(str, types)) for types in (self.types, self.result_types))
        attributes = {
            "sym_name": quoted(self.name),
            "function_type": f"({inputs}) -> ({results})",
            "arg_attrs": f"[{', '.join(self.attributes)}]",
        }
        if not is_public:
            attributes["sym_visibility"] = quoted("private")
        with e.with_settings(blocks=(e.builder.top_block(),), location=self.location):
            e.add("func.func", [], [], attributes, [self.block])


@dataclass(frozen=True)
class Contract:
    """What callers must know of a callee. For a recursive one, it is found by trial."""

    result: Schema | None = None
    """None if it never returns. Its buffers are those of the callee."""
    globals: tuple[int, ...] = ()
    writes: frozenset[Ir] = frozenset()
    errors: frozenset[type[BaseException]] = frozenset()
    prints: bool = False
    writes_elsewhere: bool = False
    """Whether it may write to a list, or to an array that it was not passed itself."""


@dataclass(eq=False)
class Callee:
    definition: Definition
    name: str
    buffers: list[Ir]
    """Stand-ins for the memrefs that it takes, in terms of which its schemas are given."""
    parameters: Schema
    site: object
    """The call's source location, for a library function, whose ops get that location."""
    nesting: Nesting | None
    """The loops around the call, if its code depends on them."""
    contract: Contract = Contract()
    function: Function | None = None
    is_recursive: bool = False


class Functions:
    def __init__(self, e: Emitter, trees: dict[Definition, Tree]) -> None:
        self._e, self._trees = e, trees
        self._callees: list[Callee] = []
        self._active: list[Definition] = []
        self._expanding: list[Tree] = []
        self._nodes_read = self._names_given = 0
        self.has_dropped_constants = False

    def start(self, root: Function) -> None:
        self.root = self._current = root

    def count_node(self) -> None:
        self._nodes_read += 1
        if self._nodes_read > MOST_NODES:
            raise Refusal(
                f"this kernel grows past the limit of {MOST_NODES} statements and expressions "
                "as its callees and its loops are typed; split it"
            )

    def tree_of(self, definition: Definition) -> Tree:
        if definition not in self._trees:
            self._trees[definition] = Tree(definition, definition.parse())
        return self._trees[definition]

    def run(self, definition: Definition, parameters: Slots) -> Value | None:
        """Translates the body where the emitter is. Gives None if it never returns."""
        e, options = self._e, definition.options
        name, signature = definition.code.co_name, None
        if options.signatures:
            signature = best_signature(name, options.signatures, list(parameters.values()))
            pairs = zip(parameters.items(), signature.arguments, strict=True)
            parameters = {n: cast(e, value, type, f"'{n}'") for (n, value), type in pairs}
        self._active.append(definition)
        with e.with_settings(boundscheck=options.boundscheck, fastmath=options.fastmath):
            result = run_function(Frame(e, self.tree_of(definition), parameters))
        self._active.pop()
        if result and signature:
            return cast(e, result, signature.result, f"the result of {name}", not self._active)
        return result

    def expand(self, closure: Closure, args: Sequence[Value], keywords: Keywords) -> Value:
        """Calls an inner function."""
        e, tree, name = self._e, closure.tree, closure.tree.root.name
        if self._expanding.count(tree) > DEEPEST_EXPANSION:
            raise Refusal(f"the inner function {name} calls itself; make it a kernel of its own")
        given = bind(name, tree.signature, args, keywords)
        found = {
            name: given.get(name) or closure.lookup(name) for name in tree.signature.parameters
        }
        parameters = {name: value.bound_to_name(e) for name, value in found.items() if value}
        return self.run_inner(closure, parameters)

    def inline(self, definition: Definition, args: Sequence[Value], keywords: Keywords) -> Value:
        """Translates a library function in place, since no call can pass an iterator."""
        tree = self.tree_of(definition)
        given = bind(tree.root.name, tree.signature, args, keywords)
        parameters = {n: x if x.is_iterator else x.bound_to_name(self._e) for n, x in given.items()}
        return self.run_inner(Closure(tree, None, (), Tuple(())), parameters)

    def run_inner(self, closure: Closure, parameters: Slots) -> Value:
        e = self._e
        self._expanding.append(closure.tree)
        with e.with_settings(call_sites=e.call_sites | {e.place}):
            result = run_function(Frame(e, closure.tree, parameters, closure))
        self._expanding.pop()
        if result is None:
            raise DeadEnd
        return result

    def add_to_module(self) -> None:
        self.root.add_to_module(self._e, is_public=True)
        for callee in self._callees:
            assert callee.function
            callee.function.add_to_module(self._e, is_public=False)

    # Global arrays.

    def global_array(self, name: str, array: np.ndarray[Any, Any]) -> Array:
        e, root, function = self._e, self.root, self._current
        if id(array) not in root.globals:
            with e.with_settings(blocks=(root.block,)):
                root.globals[id(array)] = name, array, declare_global(e, name, array)
        if id(array) not in function.globals:
            given = root.globals[id(array)][2]
            buffer = function.add_argument(e, name, given.source.buffer(e).type)
            with e.with_settings(blocks=(function.block,)):
                function.globals[id(array)] = name, array, whole_array(e, given.kind, buffer)
        value = function.globals[id(array)][2]
        e.effects.parameters.add(value.source.buffer(e))
        return value

    def _global_buffer(self, key: int) -> Ir:
        return self.global_array(*self.root.globals[key][:2]).source.buffer(self._e)

    # Calls.

    def _bind(self, definition: Definition, args: Sequence[Value], keywords: Keywords) -> Slots:
        e, name = self._e, definition.code.co_name
        signature = e.outer.signature(definition)
        shown = name.lstrip("_") if definition.options.is_library else name
        given = bind(shown, signature, args, keywords)
        return {
            name: (given.get(name) or e.outer.value_of(name, parameter.default)).as_argument(e)
            for name, parameter in signature.parameters.items()
        }

    def call(self, definition: Definition, args: Sequence[Value], keywords: Keywords) -> Value:
        e, bound = self._e, self._bind(definition, args, keywords)
        arguments = Tuple(tuple(bound.values()))
        schema = arguments.schema(e)
        buffers = list(dict.fromkeys(schema.buffers()))
        keeps_constants = definition not in self._active and (
            e.effects.plan.keeps_constants or self.tree_of(definition).size <= SMALL_CALLEE
        )
        self.has_dropped_constants |= not keeps_constants
        schema = schema.across_call(dict(zip(buffers, buffers, strict=True)), keeps_constants)
        callee = self._find(definition, schema, buffers) or self._add(
            definition, schema, buffers, bound
        )

        contract = callee.contract
        ours = dict(zip(callee.buffers, buffers, strict=True))
        shared = [self._global_buffer(key) for key in contract.globals]
        ours |= {
            self._global_stand_in(key): b for key, b in zip(contract.globals, shared, strict=True)
        }
        written = [ours[buffer] for buffer in contract.writes]
        # A value of unknown origin stands for memory that may overlap any buffer.
        written += e.new_block([e.index_type])[1] if contract.writes_elsewhere else []
        for buffer in written:
            e.effects.will_write(buffer)
        if contract.prints:
            e.effects.will_print()
        for error in contract.errors:
            e.may_raise(error)
        result = contract.result and contract.result.across_call(ours, keeps_constants=True)
        results = e.add(
            "func.call",
            [*buffers, *schema.flatten(e, arguments), *shared],
            result.types(e) if result else [],
            {"callee": f"@{quoted(callee.name)}"},
        )
        e.effects.writes += written
        if result is None:
            raise DeadEnd
        return result.rebuild(e, iter(results))

    def _global_stand_in(self, key: int) -> Ir:
        return self.root.globals[key][2].source.buffer(self._e)

    def _find(self, definition: Definition, schema: Schema, buffers: list[Ir]) -> Callee | None:
        e, types = self._e, [buffer.type for buffer in buffers]
        for callee in self._callees:
            if (
                callee.definition is definition
                and callee.site in (None, e.location)
                and [buffer.type for buffer in callee.buffers] == types
                and callee.parameters
                == schema.across_call(dict(zip(buffers, callee.buffers, strict=True)), True)
                and (callee.function is None or callee.nesting in (None, e.nesting))
            ):
                e.has_read_nesting |= callee.nesting is not None
                callee.is_recursive |= callee.function is None
                return callee
        return None

    def _add(
        self, definition: Definition, schema: Schema, buffers: list[Ir], bound: Slots
    ) -> Callee:
        e = self._e
        stand_ins = e.new_block([buffer.type for buffer in buffers])[1]
        self._names_given += 1
        callee = Callee(
            definition,
            f"{definition.code.co_name}.{self._names_given}",
            stand_ins,
            schema.across_call(dict(zip(buffers, stand_ins, strict=True)), True),
            e.location if definition.options.is_library else None,
            e.nesting,
        )
        names = {b: name for name, value in bound.items() for b in value.schema(e).buffers()}
        self._callees.append(callee)
        count, had_read_nesting = len(self._callees), e.has_read_nesting
        for _ in range(MOST_RETYPINGS):
            e.has_read_nesting = False
            function, contract = self._translate(callee, list(bound), [names[b] for b in buffers])
            is_settled = not callee.is_recursive or contract == callee.contract
            callee.contract = contract
            if is_settled:
                callee.function = function
                callee.nesting = callee.nesting if e.has_read_nesting else None
                e.has_read_nesting |= had_read_nesting
                return callee
            # Those that were translated meanwhile may have relied on the wrong contract.
            del self._callees[count:]
        raise Refusal("the type of this recursive call's result keeps changing; convert it")

    def _translate(
        self, callee: Callee, names: list[str], buffer_names: list[str]
    ) -> tuple[Function, Contract]:
        e, definition, old = self._e, callee.definition, callee.contract
        node = self.tree_of(definition).root
        own_place = (definition.filename, node.lineno, node.col_offset + 1)
        function = Function(callee.name, e.new_block()[0], e.location if callee.site else own_place)
        effects, errors = Effects(e.effects.plan), list[type[BaseException]]()
        caller, self._current = self._current, function
        settings = {"effects": effects, "errors": errors, "location": function.location}
        settings["call_sites"] = e.call_sites | {e.place}
        with (
            e.with_settings(**settings, blocks=(), loop=None, is_fusing=False, is_on_arrays=False),
            e.inside(function.block),
        ):
            own = {
                stand_in: function.add_argument(e, name, stand_in.type)
                for stand_in, name in zip(callee.buffers, buffer_names, strict=True)
            }
            effects.parameters.update(own.values())
            schema = callee.parameters.across_call(own, keeps_constants=True)
            parts = [function.add_argument(e, None, type) for type in schema.types(e)]
            for key in old.globals:
                self._global_buffer(key)
            given = schema.rebuild(e, iter(parts)).unpack(e, len(names))
            result = self.run(definition, dict(zip(names, given, strict=True)))
            if result:
                result.will_be_kept()

            for key, (_, _, array) in function.globals.items():
                own[self._global_stand_in(key)] = array.source.buffer(e)
            stand_ins = {buffer: stand_in for stand_in, buffer in own.items()}
            returned = result and result.schema(e).across_call(stand_ins, keeps_constants=True)
            returned = join(RESULT, old.result, returned) if old.result and returned else returned
            returned = returned or old.result
            function.end(e, returned.across_call(own, True).flatten(e, result) if returned else [])
        self._current = caller
        writes = {
            stand_in
            for stand_in, buffer in own.items()
            for written in set(effects.writes)
            if effects.origin_of(written) == buffer or not effects.is_traced(written)
        }
        return function, Contract(
            returned,
            tuple(function.globals),
            old.writes | writes,
            old.errors | frozenset(errors),
            old.prints or effects.prints,
            old.writes_elsewhere or not all(map(effects.is_traced, effects.writes)),
        )
