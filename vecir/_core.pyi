from collections.abc import Callable
from typing import Any, final

LLVM_VERSION: str

# A file, a line, the text, and whether it is a warning.
Remark = tuple[str, int, str, bool]

@final
class Module:
    def to_text(self, generic: bool, /) -> str: ...
    def run_passes(self, pipeline: str, stages: list[tuple[str, str]] | None, /) -> Module: ...
    def walk(self) -> list[tuple[str, list[str], list[str], list[tuple[str, str]], str, int]]: ...

@final
class Value:
    def type(self) -> str: ...

@final
class Block: ...

@final
class Builder:
    def top_block(self) -> Block: ...
    def new_block(self, types: list[str], /) -> tuple[Block, list[Value]]: ...
    def add_argument(self, block: Block, type: str, /) -> Value: ...
    def add_op(
        self,
        block: Block,
        location: tuple[str, int, int],
        name: str,
        operands: list[Value] | list[list[Value]],
        result_types: list[str],
        attributes: dict[str, str],
        bodies: list[Block] | list[list[Block]],
        successors: list[Block] = ...,
        verifies: bool = False,
        /,
    ) -> list[Value]: ...
    def include(self, module: Module, /) -> None: ...
    def function_signature(self, name: str, /) -> tuple[str, list[str], list[str]] | None: ...
    @staticmethod
    def op_rows() -> list[tuple[str, str, str, bool, bool, bool]]: ...
    def finish(self) -> Module: ...

@final
class Function:
    __name__: str
    def __call__(self, *args: Any) -> Any: ...

class Dispatcher:
    def __init__(
        self,
        names: tuple[str, ...],
        bind: Callable[..., tuple[Any, ...]],
        positional: int,
        specializations: list[Any],
        /,
    ) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    @staticmethod
    def _key_of(values: tuple[Any, ...], names: tuple[str, ...], /) -> bytes: ...

def parse(text: bytes, filename: str, /) -> Module: ...
def passes() -> list[tuple[str, str]]: ...
def compile(
    module: Module, inserts_checks: bool, gather: int, cpu: str | None, /
) -> tuple[list[Function], list[Remark]]: ...
def inspect(
    module: Module, inserts_checks: bool, gather: int, cpu: str | None, /
) -> tuple[str, str, str, list[tuple[str, str]], list[Remark]]: ...
