"""The exceptions and warnings that the library raises on purpose."""


class JigsawError(Exception):
    """The base of all our exceptions."""


class InvalidPuzzle(JigsawError, ValueError):
    """Raised when the input or an argument is malformed.

    `cause` says what is wrong. `source` and `line` name the file and the line, when known.
    """

    def __init__(self, cause: str, line: int | None = None, source: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.source = source

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.source, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.cause}" if place else self.cause


class TooLarge(InvalidPuzzle):
    """Raised when the input, or the formula that it needs, exceeds a stated limit."""


class Impossible(JigsawError):
    """Raised when it is proved that the puzzle has no solution."""

    @property
    def reason(self) -> str:
        return str(self)


class Undecided(JigsawError):
    """Raised when a search is stopped, as by the time limit, before it has an answer."""


class WrongSolution(JigsawError):
    """Raised when a board breaks a rule of its puzzle."""


class BackendError(JigsawError):
    """Raised when a backend crashed or gave a wrong answer, and no other is left to ask."""


class JigsawWarning(UserWarning):
    """A warning that the work went on despite a fault: a failed backend, or a likely typo."""
