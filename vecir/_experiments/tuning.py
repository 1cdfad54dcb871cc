"""The variants of a kernel that `Kernel.tune` compares."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any

from .._errors import CompileError
from .._kernels.kernel import Kernel
from .progress import Progress

WIDTHS = 4, 8, 16, 32, 64
GATHERS = "hardware", "scalar"


def variants_of(kernel: Kernel, args: tuple[Any, ...]) -> dict[str, Callable[..., Any]]:
    """The kernel itself comes first. Of those that have the same code, only one is kept."""
    variants: dict[str, Callable[..., Any]] = {"as it is": kernel}
    own = kernel.inspect(*args)
    seen = {own.asm}
    widths = WIDTHS if "vecir.lanes" in own.stages[0][1] else ()
    candidates: list[dict[str, Any]] = [{"gather": gather} for gather in GATHERS]
    candidates += [{"width": width, "gather": gather} for width, gather in product(widths, GATHERS)]
    with Progress() as progress:
        for done, options in enumerate(candidates):
            name = ", ".join(f"{option}={value!r}" for option, value in options.items())
            progress.show(f"compiling {name}", done / len(candidates))
            variant = kernel.with_options(**options)
            try:
                assembly = variant.inspect(*args).asm
            except CompileError:
                continue  # its code is past a limit at this width
            if assembly not in seen:
                seen.add(assembly)
                variants[name] = variant
    return variants
