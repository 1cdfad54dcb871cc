"""Ways to make a function smaller. An edit is a tuple of names, so that it can be pickled."""

from dataclasses import replace

import numpy as np
from shrinking import without_runs

from .model import NAME, Op, Region, all_ops, attribute


def label(op):
    """Each op has a result, or a text of its own."""
    return op.results[0].name if op.results else op.text


def is_alive(op, dead):
    return dead.isdisjoint([*NAME.findall(op.text + op.definition), *map(str, op.operands)])


def rewritten(region, change, renames, dead):
    """`change` gives the ops that stand for an op. What needs a dead value dies too."""

    def current(values):
        return tuple(renames.get(value.name, value) for value in values)

    def respelled(text, own):
        return NAME.sub(lambda m: m[0] if m[0] in own else str(renames.get(m[0], m[0])), text)

    ops = []
    for original in region.ops:
        for op in change(original):
            own = [result.name for result in op.results]
            regions = tuple(rewritten(inner, change, renames, dead) for inner in op.regions)
            op = replace(
                op,
                text=respelled(op.text, own),
                definition=respelled(op.definition, own),
                operands=current(op.operands),
                regions=regions,
            )
            if is_alive(op, dead):
                ops.append(op)
            else:
                dead.update(own)
    return Region(region.args, tuple(ops), current(region.outputs))


def zero(value):
    type = value.type
    lanes = [0.0 if type.is_float else 0]
    text = f"{value} = arith.constant {attribute(lanes, type)} : {type}"
    return Op((value,), text, lambda: [np.full(type.shape, lanes[0], object)])


def unwrapped(op, number, renames):
    """The ops of a region, run once on the op's last operands."""
    region = op.regions[number]
    for old, new in [(region.args, op.operands), (op.results, region.outputs)]:
        for value, other in zip(old[::-1], new[::-1], strict=False):
            renames[value.name] = renames.get(other.name, other)
    return region.ops


def fits_unwrapped(op, region):
    pairs = [(region.args, op.operands), (op.results, region.outputs)]
    return not any(
        "cf." in inner.text or "linalg.index" in inner.text for inner in region.ops
    ) and all(
        [value.type for value in old] == [value.type for value in new[len(new) - len(old) :]]
        for old, new in pairs
    )


def apply(function, how, target, other=None):
    values = {v.name: v for op in all_ops(function) for v in (*op.results, *op.operands)}
    values.update((arg.name, arg) for arg in function.args)
    renames = {target: values[other]} if how == "bypass" else {}
    dead = set()

    def change(op):
        if how == "drop" and label(op) in target:
            dead.update(result.name for result in op.results)
            return []
        if how == "unwrap" and label(op) == target:
            return unwrapped(op, other, renames)
        if how in ["zero", "take"] and label(op) == target:
            return [zero(op.results[0])] * (how == "zero")
        return [op]

    if how == "return":
        function = replace(function, outputs=tuple(values[name] for name in target))
    if how == "take":
        function = replace(function, args=(*function.args, values[target]))
    function = rewritten(function, change, renames, dead)
    outputs = tuple(value for value in function.outputs if value.name not in dead)
    texts = [op.text for op in all_ops(function)]
    used = {*NAME.findall(" ".join(texts)), *map(str, outputs)}
    return Region(tuple(arg for arg in function.args if arg.name in used), function.ops, outputs)


def unused(function):
    """The ops that no output and no op without results needs."""
    needed, labels = set(map(str, function.outputs)), []
    for op in all_ops(function):
        needed.update(str(value) for region in op.regions for value in region.outputs)
    for op in reversed(list(all_ops(function))):
        if op.results and needed.isdisjoint(map(str, op.results)):
            labels.append(label(op))
        else:
            needed.update(NAME.findall(op.text))
    return tuple(labels)


def candidates(function, free):
    """Only a `free` value may be exchanged for another: the rest keep the program defined."""
    ops = list(all_ops(function))
    if dead := unused(function):
        yield "drop", dead
    for kept in without_runs(function.outputs):
        yield "return", tuple(map(str, kept))
    labels = tuple(map(label, ops))
    for kept in without_runs(labels):
        yield "drop", tuple(name for name in labels if name not in kept)
    for op in reversed(ops):
        yield from replacements(function, op, free)


def replacements(function, op, free):
    for number, region in enumerate(op.regions):
        if fits_unwrapped(op, region):
            yield "unwrap", label(op), number
    is_outermost = any(op is other for other in function.ops)
    for result in op.results:
        for other in [*op.operands, *(function.args if is_outermost else [])]:
            if result in free and other in free and other.type == result.type:
                yield "bypass", result.name, other.name
        if result in function.outputs:
            for operand in op.operands:
                if operand in free and operand.type.kind != "memref":
                    yield "return", (operand.name,)
    if len(op.results) == 1 and op.operands:
        type = op.results[0].type
        if type.kind != "memref" and not type.dynamic:
            yield "zero", label(op)
        if op.results[0] in free and is_outermost and not type.layout:
            yield "take", label(op)
