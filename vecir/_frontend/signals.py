"""The ways in which translating a construct can end early."""


class Refusal(Exception):
    """The construct at hand cannot be compiled. The caller knows its place, and adds that."""

    def __init__(self, message: str, error: type[Exception] | None = None) -> None:
        """`error` is what plain Python would raise here, if it would."""
        super().__init__(message)
        self.error = error


class DeadEnd(Exception):
    """The present path goes no further, so nothing that follows on it needs a type.

    Either the running kernel has raised by now, or this pass over a loop or a recursive function
    serves only to find its types, and is thrown away.
    """


class UnknownAxis(Refusal):
    """An axis shows only at run time. The call that it is an argument of is made for each one."""

    def __init__(self, message: str, axis: object, rank: int) -> None:
        super().__init__(message)
        self.axis, self.rank = axis, rank
