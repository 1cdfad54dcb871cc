"""The `%%mlir` cell magic."""

from __future__ import annotations

import re
import shlex
import traceback
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from IPython.core import magic_arguments
from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand

from .._builder.linking import declared_names, is_linkable
from .._cells import cell_name
from .._errors import is_from_user
from .._modules.module import Module, Source, compile, parse_source, passes
from .._modules.passes import Pass, as_passes
from . import changes, markup, views

# What stands between commas, which a pass's options may hold too.
PIPELINE_ITEM = re.compile(r"(?:\{[^}]*\}|[^,])+")


@dataclass(frozen=True)
class Changes:
    """What `--diff` shows."""

    stages: list[tuple[str, str]]

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        lines = []
        for (_, before), (name, after) in pairwise(self.stages):
            lines += [f"// {name}", *changes.diff(before, after)]
        views.show_text(printer, "\n".join(lines))

    def _repr_html_(self) -> str | None:
        if not markup.can_highlight():
            return None
        advice = "Module.run_passes gives all"
        return markup.page(changes.changes(self.stages, advice, is_open=True))


def _running_cell() -> str:
    names = (cell_name(frame.f_code.co_filename) for frame, _ in traceback.walk_stack(None))
    return next(filter(None, names), "<cell>")


def _is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_")


def _linked(module: Module, variables: dict[str, Any]) -> Module:
    """A function that the cell only declares may be one of the notebook's."""
    names = [name for name in declared_names(module) if is_linkable(variables.get(name))]
    return module.link(**{name: variables[name] for name in names}) if names else module


def _with_variables(pipeline: str, variables: dict[str, Any]) -> list[Pass]:
    """A name that is no built-in pass may be the notebook's pattern, pass or list of them."""
    found: list[Pass] = []
    for item in PIPELINE_ITEM.findall(pipeline):
        value = None if item.strip() in passes() else variables.get(item.strip())
        if callable(value) or isinstance(value, list | tuple):
            found += as_passes(value)
        elif found and isinstance(found[-1], str):
            found[-1] += f",{item}"
        else:
            found.append(item)
    return found


def _after_passes(module: Module, pipeline: list[Pass], as_diff: bool) -> Module | Changes:
    stages = [("input", module.to_text())]
    try:
        result = module._run_passes(pipeline, stages if as_diff else None)
    except ValueError as error:
        if is_from_user(error):
            raise
        raise UsageError(str(error)) from None
    return Changes(stages) if as_diff else result


@magics_class
class MlirMagics(Magics):
    @magic_arguments.magic_arguments()
    @magic_arguments.argument(
        "--passes",
        metavar="PIPELINE",
        help="show the IR after these passes, as in canonicalize,cse,my_pattern",
    )
    @magic_arguments.argument("--diff", action="store_true", help="show what each of them changed")
    @magic_arguments.argument("--module", metavar="NAME", help="also keep the Module, as NAME")
    @no_var_expand
    @cell_magic
    def mlir(self, line: str, cell: str) -> Module | Changes | None:
        """Compile the cell's MLIR, as it is written, and define its public functions."""
        try:
            options = self.mlir.parser.parse_args(shlex.split(line))
        except ValueError as error:
            raise UsageError(f"cannot read the options: {error}") from None
        if options.diff and options.passes is None:
            raise UsageError("--diff needs --passes")
        if options.module is not None and not options.module.isidentifier():
            raise UsageError(f"--module takes a Python name, not {options.module!r}")

        # The magic's own line is the cell's first.
        module = parse_source(Source(_running_cell(), "\n" + cell))
        module = _linked(module, self.shell.user_ns)
        shown = None
        if options.passes is not None:
            pipeline = _with_variables(options.passes, self.shell.user_ns)
            shown = _after_passes(module, pipeline, options.diff)
        names = {name: value for name, value in vars(compile(module)).items() if _is_public(name)}
        self.shell.push(names | ({options.module: module} if options.module else {}))
        return shown
