"""The steps between compiling a puzzle and searching it, which the questions share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.compiler.symmetry import Symmetry
from jigsaw_sat.errors import Impossible
from jigsaw_sat.running.session import Session
from jigsaw_sat.support import tuning
from jigsaw_sat.support.deadline import check_time

if TYPE_CHECKING:
    from jigsaw_sat.running.checkpoint import Checkpoint


@contextmanager
def resuming(
    session: Session, compiled: CompiledPuzzle, question: str
) -> Iterator[tuple[Symmetry, "Checkpoint | None"]]:
    """Open the checkpoint, if there is one. The symmetry is then broken as its search broke it."""
    if session.settings.checkpoint is None:
        yield compiled.symmetry, None
        return
    from jigsaw_sat.running.checkpoint import Checkpoint

    with closing(Checkpoint(session.settings.checkpoint, compiled.puzzle, question)) as checkpoint:
        yield Symmetry(compiled.catalogue, compiled.whole, checkpoint.kept_tiles), checkpoint


def reduced(session: Session, compiled: CompiledPuzzle, symmetry: Symmetry | None) -> Instance:
    """The instance to search, or Impossible. All the time so far is booked as presolve."""
    stats = session.meter.stats
    presolve = session.settings.presolve and not _is_quicker_without_presolve(session, compiled)
    try:
        instance = compiled.reduced(symmetry, presolve)
        stats.presolved = presolve and instance.placements == instance.cells
    except Impossible:
        stats.presolved = True
        raise
    finally:
        stats.presolve_seconds = stats.presolve_seconds or session.deadline.elapsed
    check_time()
    return instance


def _is_quicker_without_presolve(session: Session, compiled: CompiledPuzzle) -> bool:
    """On a vast board, presolve takes longer than the compiled backtracker's whole search.

    That backend is the one that can `count`. A checkpoint's parts rely on presolve, though.
    """
    return (
        compiled.whole.tiles > tuning.PRESOLVED_TILES
        and session.settings.checkpoint is None
        and session.lineup.is_auto
        and any(leader.abilities.count for leader in session.lineup.backends[:1])
    )
