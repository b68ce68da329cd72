"""One puzzle under one session: the steps that solving, checking and counting share."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from jigsaw_sat.errors import Impossible, InvalidPuzzle
from jigsaw_sat.instance import Board, Instance
from jigsaw_sat.problem import Problem
from jigsaw_sat.search import strategy
from jigsaw_sat.search.session import Session
from jigsaw_sat.search.tasks import Listing, Tally
from jigsaw_sat.symmetry import Symmetry

if TYPE_CHECKING:
    from jigsaw_sat.search.checkpoint import Checkpoint

EXHAUSTED = "the search was exhausted: no way of placing the pieces fits"

# Backends hand over to one another only within their first few boards, so only those can repeat.
_REMEMBERED = 256


@contextmanager
def resumed(
    session: Session, problem: Problem, question: str
) -> "Iterator[tuple[Symmetry, Checkpoint | None]]":
    """The session's checkpoint, if any, and the symmetry as that search broke it."""
    if session.checkpoint is None:
        yield problem.symmetry, None
        return
    from jigsaw_sat.search.checkpoint import Checkpoint

    with closing(Checkpoint(session.checkpoint, problem.puzzle, question)) as checkpoint:
        yield Symmetry(problem.catalogue, problem.whole, checkpoint.kept_tiles), checkpoint


def first_boards(session: Session, problem: Problem, enough: int) -> list[tuple[str, Board]]:
    """From one to `enough` solutions, as (backend, board). Raises Impossible."""
    with resumed(session, problem, "list") as (symmetry, checkpoint):
        instance = session.reduce(problem, symmetry)
        if found := list(distinct_boards(session, instance, symmetry, enough, checkpoint)):
            return found
    raise Impossible(EXHAUSTED)


def distinct_boards(
    session: Session,
    instance: Instance,
    symmetry: Symmetry,
    enough: int | None,
    checkpoint: "Checkpoint | None" = None,
) -> Generator[tuple[str, Board], None, None]:
    """(backend, board) for one board of each solution, up to `enough`."""
    seen: set[Board] = set()
    given = 0
    with closing(strategy.run(session, Listing(instance, symmetry, enough), checkpoint)) as results:
        for backend, board in results:
            chosen = symmetry.representative(board)
            if chosen in seen:
                continue
            if enough is not None or len(seen) < _REMEMBERED:
                seen.add(chosen)
            elif chosen != board:
                continue
            given += 1
            session.tally = Tally(given)
            yield backend, board
            if given == enough:
                return
            session.poll()


def require_unsplit(session: Session, what: str) -> None:
    if session.checkpoint is not None or session.cluster is not None:
        raise InvalidPuzzle(f"{what} can't use a checkpoint or a cluster")
