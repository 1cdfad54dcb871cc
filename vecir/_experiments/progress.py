"""A progress bar that appears only once the work has taken long, and leaves nothing behind."""

from __future__ import annotations

import sys
import time
from typing import Any

from .._cells import running_shell

DELAY_SECONDS = 1.0
BAR_CELLS = 24


class Progress:
    def __init__(self) -> None:
        self._due = time.monotonic() + DELAY_SECONDS
        self._longest = 0
        self._display: Any = None

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._longest:
            self._draw("")

    def show(self, activity: str, share: float) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + DELAY_SECONDS / 10
            self._draw(f"[{'#' * round(BAR_CELLS * share):<{BAR_CELLS}}] {share:4.0%} {activity}")

    def _draw(self, text: str) -> None:
        self._longest = max(self._longest, len(text))
        if hasattr(running_shell(), "kernel"):
            # Jupyter would keep what went to stderr, on a red ground.
            from IPython.display import DisplayHandle

            if self._display is None:
                self._display = DisplayHandle()
                self._display.display({"text/plain": text}, raw=True)
            else:
                self._display.update({"text/plain": text}, raw=True)
        elif sys.stderr:
            print(
                f"\r{text:<{self._longest}}", end="" if text else "\r", file=sys.stderr, flush=True
            )
