from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, final

LLVM_VERSION: str
MAX_THREADS: int

# A file, a line, the text, and whether it is a warning.
Remark = tuple[str, int, str, bool]

# A pipeline, or a name and a function; see csrc/python/steps.h.
Step = str | tuple[str, Callable[[Builder], Module]]

@final
class Module:
    def to_text(self, generic: bool, /) -> str: ...
    def to_located_text(self) -> str: ...
    def run_passes(
        self, steps: tuple[Step, ...], stages: list[tuple[str, str]] | None, /
    ) -> Module: ...
    def with_width(self, width: int, /) -> Module:
        """A copy in which each lanes loop has this width."""

# Two handles are equal if they stand for the same thing.

@final
class Type:
    width: int
    """Of a scalar, in bits."""
    is_float: bool
    is_memref: bool
    shape: tuple[int | None, ...]
    """None for a size that is known only at run time."""
    strides: tuple[int | None, ...] | None
    """Of a memref that has a layout."""
    offset: int | None

@final
class Value:
    type: Type
    block: Block
    """The one that defines it."""
    op: Op | None
    def users(self) -> list[Op]: ...
    def constant_bits(self) -> bytes | None:
        """An int64 for each element, or one for all."""

@final
class Op:
    name: str
    place: tuple[str, int]
    is_erased: bool
    operands: list[Value]
    results: list[Value]
    parent: Op | None
    block: Block
    def group_ends(self) -> list[int]: ...
    def attributes(self) -> list[tuple[str, str]]: ...
    def nested(self) -> list[Op]: ...
    def regions(self) -> list[tuple[list[Value], list[Op]]]: ...

@final
class Block: ...

@final
class Builder:
    def __init__(self, original: Module = ..., /) -> None: ...
    def root(self) -> Op: ...
    def top_block(self) -> Block: ...
    def new_block(self, types: Sequence[Type | str], /) -> tuple[Block, list[Value]]: ...
    def type(self, text: str, /) -> Type: ...
    def add_argument(self, block: Block, type: Type | str, /) -> Value: ...
    def add_op(
        self,
        block: Block,
        location: tuple[str, int, int],
        name: str,
        operands: list[Value] | list[list[Value]],
        result_types: Sequence[Type | str],
        attributes: dict[str, str],
        bodies: list[Block] | list[list[Block]],
        successors: list[Block] = ...,
        verifies: bool = False,
        anchor: Op | None = None,
        /,
    ) -> list[Value]: ...
    def erase(self, op: Op, author: tuple[str, int], /) -> None: ...
    def replace(self, op: Op, values: list[Value], author: tuple[str, int], /) -> None: ...
    def set_operand(self, op: Op, at: int, value: Value, author: tuple[str, int], /) -> None: ...
    def rewrite(self, names: tuple[str, ...], visit: Callable[[Op], None], /) -> Op | None:
        """See `rewrite_until_settled` in csrc/rewrite/worklist.h."""
    def include(self, module: Module, /) -> None: ...
    def include_privately(self, module: Module, /) -> str: ...
    def function_signature(self, name: str, /) -> tuple[str, list[str], list[str]] | None: ...
    @staticmethod
    def op_rows() -> list[tuple[str, str, str, bool, bool, bool, str]]: ...
    def finish(self) -> Module: ...

@final
class Function:
    __name__: str
    _origin: object
    def __call__(self, *args: Any) -> Any: ...

@final
class Argument:
    """What selects the compiled code, of one argument. Items and columns follow their owner."""

    sort: Literal["constant", "number", "array", "tuple", "list"]
    detail: Any
    """A constant itself; the dtype of an array or a NumPy scalar; the layout of a list, from
    `_calls.lists.pack`; or else the Python type."""
    count: int
    """An array's rank, a tuple's length, or the number of a list's columns."""
    order: Literal["C", "rows", "columns", "any"]
    row_length: int
    """That of the last axis, if the code is compiled for it; or 0."""
    is_large: bool
    is_uncached: bool
    has_python_items: bool

@final
class Key:
    def __init__(self, values: tuple[Any, ...], names: tuple[str, ...], /) -> None: ...
    def __iter__(self) -> Iterator[Argument]: ...

@final
class Specialization:
    """One compilation of a kernel. It is made from a tuple of these fields."""

    key: Key
    function: Function
    result_spec: Any
    """How to return the results; see `call_function` in csrc/python/function.h."""
    guards: tuple[tuple[object, str, object], ...]
    hidden: tuple[tuple[str, Any], ...]
    """The global arrays that the function takes after the arguments, each with its name."""
    hidden_key: Key
    def __init__(self, fields: tuple[Any, ...], /) -> None: ...

class Dispatcher:
    def __init__(
        self,
        names: tuple[str, ...],
        bind: Callable[..., tuple[Any, ...]],
        positional: int,
        specializations: list[Specialization],
        /,
    ) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

def parse(text: bytes, filename: str, /) -> Module: ...
def passes() -> list[tuple[str, str, str]]: ...
def pass_aliases() -> list[tuple[str, str | None, str]]: ...
def remarks_of(module: Module, /) -> list[Remark]: ...
def direct_llvm_ir(module: Module, /) -> str: ...

# Each `job` is a vecir._options.Job.

def compile(*job: Any) -> tuple[list[Function], list[Remark]]: ...
def prepare_for_inclusion(*job: Any) -> Module:
    """With the job's checks and passes, for a kernel to call."""

def describe_function(
    function: Function, /
) -> tuple[list[tuple[str, str, bool]], list[tuple[str, str, bool]]]:
    """Of each argument and each result: its label, its type, and whether it is written to."""

def inspect(
    *job: Any,
) -> tuple[list[tuple[str, str]], int, str, str, str, list[Remark], list[Remark]]:
    """The stages, and which is the vector IR; the lowered IR, with its places; the LLVM IR;
    the assembly; and the remarks from before lowering, and from lowering."""

def assembly_by_op(*job: Any) -> str:
    """For lowered IR. The line of each `.loc` is an op's position in a walk, counted from 1."""

def instrument(
    job: tuple[Any, ...], name: str, limit: int, /
) -> tuple[list[Function], list[tuple[str, int, bool, str]], object]: ...
def read_recorder(recorder: object, /) -> tuple[bytes, bytes, bool]: ...
def make_ufunc(
    parts: tuple[object, str, str | None, bytes, tuple[object, ...], object],
    inputs: int,
    outputs: int,
    layout: str | None,
    written_inputs: int,
    is_reorderable: bool,
    /,
) -> Any:
    """The parts are an owner, the name, the docstring, the type numbers of all loops, for each loop
    an object with its `kernel`, and the identity. `written_inputs` has a bit for each."""

def owner_of_ufunc(anything: object, /) -> object: ...
def thread_count() -> int: ...
def set_thread_count(count: int, /) -> None: ...
def exchange_allocations_until_failure(count: int, /) -> int: ...
def exchange_forced_width(width: int, /) -> int: ...
def exchange_work_per_thread(work: int, /) -> int: ...
