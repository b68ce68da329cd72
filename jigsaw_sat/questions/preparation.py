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
    """Open the session's checkpoint, and give the block (symmetry, checkpoint or None).

    A resumed search breaks the symmetry just as the stored one did.
    """
    if session.settings.checkpoint is None:
        yield compiled.symmetry, None
        return
    from jigsaw_sat.running.checkpoint import Checkpoint

    with closing(Checkpoint(session.settings.checkpoint, compiled.puzzle, question)) as checkpoint:
        symmetry = Symmetry(compiled.catalogue, compiled.whole, checkpoint.kept_tiles)
        checkpoint.kept_tiles = sorted(symmetry.kept)  # which a new checkpoint will store
        yield symmetry, checkpoint


def reduced(session: Session, compiled: CompiledPuzzle, symmetry: Symmetry) -> Instance:
    """Return the instance to search: its symmetry broken, and presolved if that is wanted.

    Raise Impossible if this shows that there is no board. The session's time so far is recorded as
    presolve time.
    """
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
    """Return whether to skip presolve because the board is vast and `auto` is in use.

    There, presolve takes longer than the whole search of the compiled backtracker, which is the
    leader that can `count`. A checkpoint's cubes rely on presolve, though.
    """
    return (
        compiled.whole.tiles > tuning.PRESOLVED_TILES
        and session.settings.checkpoint is None
        and session.lineup.is_auto
        and any(leader.abilities.count for leader in session.lineup.backends[:1])
    )
