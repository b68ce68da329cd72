"""The options that a caller may give to a search, and their checked, frozen form."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from threading import Event
from typing import TYPE_CHECKING, Literal, Self, TypedDict

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.extension.backend import Backend, Stats
from jigsaw_sat.running.progress import Progress
from jigsaw_sat.support.machine import usable_cores

if TYPE_CHECKING:
    from jigsaw_sat.cnf.encoding import CnfEncoding


class UnseededOptions(TypedDict, total=False):
    """The search options other than `seed`, for `cut` and `generate`, which have their own."""

    backend: str | Backend
    timeout: float | None
    stop: Event | None
    presolve: bool | Literal["propagation"]  # the last is presolve without look-ahead
    jobs: int | None
    cluster: str | None
    checkpoint: str | PathLike[str] | None
    progress: Callable[[Progress], None] | None
    stats: Stats | None
    cnf_encoding: "str | type[CnfEncoding] | None"


def refuse_checkpoint(options: UnseededOptions) -> None:
    """Raise InvalidPuzzle if the options for making a puzzle name a checkpoint.

    A checkpoint holds the search of one puzzle, and making a puzzle searches many.
    """
    if options.get("checkpoint") is not None:
        raise InvalidPuzzle("making a puzzle checks many, so it can't use a checkpoint")


class Options(UnseededOptions, total=False):
    """The keyword arguments that the searching functions share."""

    seed: int


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The checked options that say how to search, apart from the backends and the time limit."""

    presolve: bool
    look_ahead: bool
    seed: int
    jobs: int | None
    cluster: str | None
    checkpoint: str | PathLike[str] | None
    encoding: "type[CnfEncoding] | None"  # None is the default one

    @classmethod
    def of(cls, options: Options) -> Self:
        """Return the settings for the caller's options. Raise InvalidPuzzle if one is invalid."""
        if (jobs := options.get("jobs")) is not None and jobs < 1:
            raise InvalidPuzzle(f"jobs must be 1 or more, not {jobs}")
        encoding, presolve = None, options.get("presolve", True)
        if isinstance(presolve, str) and presolve != "propagation":
            raise InvalidPuzzle(f'presolve must be True, False or "propagation", not {presolve!r}')
        if (choice := options.get("cnf_encoding")) not in (None, "seams"):
            from jigsaw_sat.cnf.selection import find_encoding

            encoding = find_encoding(choice)
        return cls(
            presolve=bool(presolve),
            # Stored cubes must mean the same in every release, however look-ahead is tuned.
            look_ahead=presolve != "propagation" and options.get("checkpoint") is None,
            seed=options.get("seed") or 0,
            jobs=jobs,
            cluster=options.get("cluster"),
            checkpoint=options.get("checkpoint"),
            encoding=encoding,
        )

    def cores(self) -> int:
        """Return how many cores to use: `jobs` if it was given, or else all usable ones."""
        return self.jobs or usable_cores()

    @property
    def must_split(self) -> bool:
        """Whether the search must be split into cubes, as a checkpoint or a cluster needs."""
        return self.checkpoint is not None or self.cluster is not None

    def require_unsplit(self, what: str) -> None:
        """Raise InvalidPuzzle if there is a checkpoint or a cluster, which `what` can't use."""
        if self.must_split:
            raise InvalidPuzzle(f"{what} can't use a checkpoint or a cluster")
