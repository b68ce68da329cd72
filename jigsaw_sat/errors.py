"""Everything that the library raises or warns of on purpose."""


class JigsawError(Exception):
    """The base of all our exceptions."""


class InvalidPuzzle(JigsawError, ValueError):
    """The input or an argument is malformed. `source` and `line` say where, when known."""

    def __init__(self, cause: str, line: int | None = None, source: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.source = source

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.source, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.cause}" if place else self.cause


class TooLarge(InvalidPuzzle):
    """The input, or the formula that it needs, is past a stated limit."""


class Impossible(JigsawError):
    """It is proved that no board exists."""

    @property
    def reason(self) -> str:
        return str(self)


class Undecided(JigsawError):
    """The search was stopped before it knew."""


class WrongSolution(JigsawError):
    """A board breaks a rule of its puzzle."""


class BackendError(JigsawError):
    """A backend crashed or gave a wrong answer, and no other was left to ask."""


class JigsawWarning(UserWarning):
    """A plugin or backend failed, and the work went on without it."""
