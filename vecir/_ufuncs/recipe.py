"""What a ufunc is made from, whatever the dtypes of its loops are."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from .._kernels.kernel import Kernel

_OPERAND = r"\((?:(?:[A-Za-z_]\w*|[1-9]\d*)(?:,(?:[A-Za-z_]\w*|[1-9]\d*))*)?\)"
_LAYOUT = re.compile(rf"({_OPERAND}(?:,{_OPERAND})*)(?:->({_OPERAND}(?:,{_OPERAND})*)?)?", re.ASCII)

# The names of one operand's core dimensions. One that has a fixed size is named by its digits.
Core = tuple[str, ...]


@dataclass(frozen=True)
class CoreLayout:
    """What NumPy calls the signature of a generalized ufunc, such as "(n),(n)->()"."""

    inputs: tuple[Core, ...]
    outputs: tuple[Core, ...]

    @property
    def operands(self) -> tuple[Core, ...]:
        return self.inputs + self.outputs

    def __str__(self) -> str:
        sides = filter(None, (self.inputs, self.outputs))
        return "->".join(",".join(f"({','.join(core)})" for core in side) for side in sides)


def parse_layout(text: object) -> CoreLayout:
    if not isinstance(text, str):
        raise TypeError(f"a layout is text such as '(n),(n)->()', not {type(text).__name__}")
    match = _LAYOUT.fullmatch(re.sub(r"\s*([(),]|->)\s*", r"\1", text))
    if not match:
        raise ValueError(f"cannot read the layout {text!r}; write one as in '(m,n),(n)->(m)'")
    inputs, outputs = (
        tuple(tuple(re.findall(r"\w+", core)) for core in re.findall(_OPERAND, side or ""))
        for side in match.groups()
    )
    return CoreLayout(inputs, outputs)


@dataclass(frozen=True, eq=False)
class Recipe:
    kernel: Kernel
    layout: CoreLayout
    is_generalized: bool
    """Whether the kernel is given its outputs to fill. If not, it returns the one result."""
    identity: Any = None
    """A number, None or "reorderable"."""
    target: str = "cpu"
    writable: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.kernel.__name__

    @property
    def nin(self) -> int:
        return len(self.layout.inputs)

    @property
    def nout(self) -> int:
        return len(self.layout.outputs)

    @property
    def start(self) -> Any:
        """The number that a reduction starts from, if there is one."""
        return None if isinstance(self.identity, str) else self.identity
