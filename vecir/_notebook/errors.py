"""How IPython shows a `vecir.Error`: the user's calls, and then the place of the fault."""

from __future__ import annotations

import traceback

from .._cells import cell_name
from .._errors import Error

OWN_MODULES = "vecir", "IPython", "contextlib"
RED, RESET = "\x1b[31m", "\x1b[0m"


def render(error: Error) -> list[str]:
    lines = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        filename = frame.f_code.co_filename
        name = cell_name(filename) or filename
        is_own = str(frame.f_globals.get("__name__")).partition(".")[0] in OWN_MODULES
        call = traceback.FrameSummary(filename, number, "").line or ""
        if not is_own and not call.startswith("get_ipython().run_cell_magic("):
            lines.append(f"{name}:{number}: {call}")
    return [
        *lines,
        f"{RED}{type(error).__name__}{RESET}: {error}",
        *getattr(error, "__notes__", ()),
    ]
