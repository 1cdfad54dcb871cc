"""Finds the main loops in the assembly, from its branches and from each instruction's op."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from .. import _core
from .._builder.graph import Op, root_of
from .._options import Job
from .main_loops import main_loops, usual_ops

BLOCK_LABEL = re.compile(r"\.LBB\d+_\d+")
NEVER_FALLS_THROUGH = {"jmp", "jmpq", "retq", "ud2", "b", "br", "ret", "brk"}
RARE_CALL = re.compile(r"vecir\.(fail|poll|text)\b")


@dataclass(eq=False)
class BasicBlock:
    label: str = ""
    instructions: list[str] = field(default_factory=list)
    origins: list[int] = field(default_factory=list)  # for each, its op's number; 0 if unknown
    successors: list[BasicBlock] = field(default_factory=list)
    predecessors: list[BasicBlock] = field(default_factory=list)

    @property
    def is_function_entry(self) -> bool:
        return bool(self.label) and not BLOCK_LABEL.fullmatch(self.label)

    @property
    def target(self) -> str | None:
        branch = BLOCK_LABEL.search(self.instructions[-1]) if self.instructions else None
        return branch[0] if branch else None

    @property
    def falls_through(self) -> bool:
        return not self.instructions or self.instructions[-1].split()[0] not in NEVER_FALLS_THROUGH


def _read_blocks(assembly: str) -> list[BasicBlock]:
    blocks, origin = [BasicBlock()], 0
    for line in assembly.splitlines():
        words = line.split() or ["."]
        if words[0] == ".loc":
            origin = int(words[2])
        elif not line[:1].isspace():
            if line.endswith(":") and (BLOCK_LABEL.match(line) or not line.startswith(".L")):
                blocks.append(BasicBlock(line[:-1]))
        elif words[0][0].isalpha():
            if blocks[-1].target or not blocks[-1].falls_through:
                blocks.append(BasicBlock())
            blocks[-1].instructions.append(line.strip())
            blocks[-1].origins.append(origin)
    return blocks


def _link(blocks: list[BasicBlock]) -> None:
    labelled = {block.label: block for block in blocks}
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if block.target in labelled:
            block.successors.append(labelled[block.target])
        if block.falls_through and following and not following.is_function_entry:
            block.successors.append(following)
        for successor in block.successors:
            successor.predecessors.append(block)


def _reached(
    start: BasicBlock, edges: Callable[[BasicBlock], list[BasicBlock]], within: set[BasicBlock]
) -> set[BasicBlock]:
    """By one edge or more."""
    found: set[BasicBlock] = set()
    waiting = [start]
    while waiting:
        new = within.intersection(edges(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _innermost_loop(block: BasicBlock, within: set[BasicBlock]) -> frozenset[BasicBlock]:
    """A loop is a strongly connected component. Without its headers, the inner loops remain."""
    loop: set[BasicBlock] = set()
    while block in within:
        onward = _reached(block, lambda each: each.successors, within)
        cycle = _reached(block, lambda each: each.predecessors, onward)
        headers = {each for each in cycle if not cycle.issuperset(each.predecessors)}
        loop, within = cycle or loop, cycle - headers if headers else set()
    return frozenset(loop)


def _loops_of(number: int, blocks: list[BasicBlock]) -> list[frozenset[BasicBlock]]:
    """LLVM may have copied the op's loop. Its test on entry lies in a loop further out."""
    everything = set(blocks)
    ends = [block for block in blocks if block.target and block.origins[-1] == number]
    loops = {_innermost_loop(block, everything) for block in ends} - {frozenset()}
    return [loop for loop in loops if not any(other < loop for other in loops)]


def _is_rare(block: BasicBlock, usual: set[int]) -> bool:
    origins = set(block.origins) - {0}
    return bool(origins and not origins & usual) or any(map(RARE_CALL.search, block.instructions))


def _usual_path(blocks: list[BasicBlock], usual: set[int]) -> list[BasicBlock]:
    """Of a loop or of all functions, the blocks that are reached without passing a rare one."""
    inside = set(blocks)
    kept = {block for block in blocks if not _is_rare(block, usual)}
    entries = [b for b in blocks if b.is_function_entry or not inside.issuperset(b.predecessors)]
    reached = set(entries).union(
        *(_reached(b, lambda each: each.successors, kept) for b in entries)
    )
    # LLVM may put a loop's last blocks first, so that they fall through to its header.
    start = blocks.index(entries[0]) if entries else 0
    return [block for block in blocks[start:] + blocks[:start] if block in reached]


def _listed(
    blocks: Sequence[BasicBlock], ops: list[Op], quote: Callable[[str, int], str]
) -> Iterator[str]:
    origins = {ops[origin] for block in blocks for origin in block.origins if origin}
    # A constant has the place of just one of the lines that use it.
    places = {(op.filename, op.line) for op in origins if op.name != "arith.constant" and op.line}
    for filename, line in sorted(places):
        yield f"# {filename}:{line}: {quote(filename, line).strip()}".rstrip()
    targets = {block.target for block in blocks}
    for block in blocks:
        if block.label in targets or (block.is_function_entry and block.instructions):
            yield f"{block.label}:"
        for mnemonic, *operands in (text.split(maxsplit=1) for text in block.instructions):
            yield f"    {mnemonic:<12} {''.join(operands)}".rstrip()


def hot_loop(job: Job, quote: Callable[[str, int], str]) -> str:
    """For a job whose module is lowered. `quote` gives the text of a source line."""
    root = root_of(job.module)
    ops = [root, *root.walk()]
    numbers = {op: number for number, op in enumerate(ops)}
    blocks = _read_blocks(_core.assembly_by_op(*job))
    _link(blocks)
    usual = {numbers[op] for op in usual_ops(root)}
    parts = []
    for op in main_loops(root):
        for loop in _loops_of(numbers[op], blocks):
            members = [block for block in blocks if block in loop]
            parts.append((op.filename, op.line, _usual_path(members, usual)))
    # Among the copies of a loop, the shorter ones are for special cases.
    parts.sort(key=lambda part: (*part[:2], -sum(len(block.origins) for block in part[2])))
    shown = dict.fromkeys(tuple(kept) for _, _, kept in parts if kept)
    listings = (_listed(kept, ops, quote) for kept in shown or [_usual_path(blocks, usual)])
    return "\n".join("".join(f"{line}\n" for line in listing) for listing in listings)
