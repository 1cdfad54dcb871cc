"""The exceptions, and how they show the place of a fault."""

from __future__ import annotations

import linecache
import traceback

from numpy.exceptions import AxisError


def is_from_user(error: BaseException) -> bool:
    """Whether its traceback so far has a frame that is not vecir's."""
    frames = traceback.walk_tb(error.__traceback__)
    packages = {str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in frames}
    return not packages <= {"vecir", "contextlib"}


class Error(Exception):
    """The base of the errors that the compiler reports about a program.

    `message` says what is wrong. `filename`, `line` and `column` give the place, counted from 1;
    they are empty or 0 if unknown.
    """

    __module__ = "vecir"

    def __init__(self, message: str, filename: str = "", line: int = 0, column: int = 0) -> None:
        # A subclass may have a second base, which takes other arguments.
        Exception.__init__(self, message, filename, line, column)
        self.message = message
        self.filename = filename
        self.line = line
        self.column = self._byte_column = column
        self._show(linecache.getline(filename, line) if line else "")

    def _show(self, source_line: str) -> None:
        """Take the line to display. The compiler counts columns in bytes, people in characters."""
        encoded = source_line.rstrip("\r\n").encode(errors="surrogateescape")
        self._source_line = "" if b"\0" in encoded else encoded.decode(errors="replace")
        if encoded and self._byte_column:
            self.column = len(encoded[: self._byte_column - 1].decode(errors="replace")) + 1

    def _without_own_frames(self) -> Error:
        """The compiler's frames say nothing, unless they lead to a pass that a user wrote."""
        return self if is_from_user(self) else self.with_traceback(None)

    def _render_traceback_(self) -> list[str]:
        from ._notebook.errors import render

        return render(self)

    def __str__(self) -> str:
        place = "".join(f"{part}:" for part in (self.filename, self.line, self.column) if part)
        lines = [f"{place} error: {self.message}" if place else self.message]
        if self._source_line:
            lines.append(self._source_line)
        if self._source_line and self.column:
            before = self._source_line[: self.column - 1]
            lines.append("".join(c if c == "\t" else " " for c in before) + "^")
        return "\n".join(lines)


class ParseError(Error):
    """Text is not well-formed MLIR, or uses an op or a type that vecir lacks."""

    __module__ = "vecir"


class VerifyError(Error):
    """IR breaks a rule of one of its ops."""

    __module__ = "vecir"


class CompileError(Error):
    """A valid program uses something that vecir cannot compile.

    Where plain Python would raise a TypeError, a ValueError or an IndexError, it is that too.
    """

    __module__ = "vecir"


# Where plain Python would raise too, the CompileError is also of the class that Python raises.
# Pickles hold these names, so they must stay.


class _TypeCompileError(CompileError, TypeError):
    pass


class _ValueCompileError(CompileError, ValueError):
    pass


class _IndexCompileError(CompileError, IndexError):
    pass


class _AxisCompileError(CompileError, AxisError):
    pass


def compile_error(
    message: str, place: tuple[str, int, int], in_python: type[Exception] | None = None
) -> CompileError:
    both = (kind for kind in CompileError.__subclasses__() if in_python in kind.__bases__)
    return next(both, CompileError)(message, *place)


class PerformanceWarning(UserWarning):
    """A kernel gives the right answer, but not in the way that its loops ask for."""

    __module__ = "vecir"
