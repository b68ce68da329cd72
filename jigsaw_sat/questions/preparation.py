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
    session: Session, compiled: CompiledPuzzle, question: str, unbroken: bool = False
) -> Iterator[tuple[Symmetry, "Checkpoint | None"]]:
    """Open the session's checkpoint, and give the block (symmetry, checkpoint or None).

    With `unbroken`, the symmetry is ignored. But a resumed search treats it as the stored one did.
    """
    symmetry = compiled.symmetry.ignored() if unbroken else compiled.symmetry
    if session.settings.checkpoint is None:
        yield symmetry, None
        return
    from jigsaw_sat.running.checkpoint import Checkpoint

    with closing(Checkpoint(session.settings.checkpoint, compiled.puzzle, question)) as checkpoint:
        if checkpoint.kept_tiles:
            symmetry = Symmetry(compiled.catalogue, compiled.whole, checkpoint.kept_tiles)
        elif checkpoint.order:
            symmetry = compiled.symmetry.ignored()
        checkpoint.kept_tiles = sorted(symmetry.kept)  # which a new checkpoint will store
        yield symmetry, checkpoint


def reduced(session: Session, compiled: CompiledPuzzle, symmetry: Symmetry) -> Instance:
    """Return the instance to search: its symmetry broken, and presolved if that is wanted.

    Raise Impossible if this shows that there is no board. The session's time so far is recorded as
    presolve time.
    """
    stats, settings, tiles = session.meter.stats, session.settings, compiled.whole.tiles
    presolve, look_ahead = settings.presolve, settings.look_ahead * tuning.LOOKAHEAD_WORK_PER_CELL
    # Propagation alone is for checkpoints and contests, which need one instance for all backends.
    if settings.look_ahead and _is_led_by_backtracker(session, compiled.whole):
        presolve = presolve and tiles <= tuning.PRESOLVED_TILES
        # With pins, the backtracker looks ahead by itself, and in better orders.
        is_useful = tiles <= tuning.LOOKAHEAD_TILES and not compiled.puzzle.pins
        look_ahead = min(look_ahead, tuning.BRIEF_LOOKAHEAD_WORK_PER_CELL * is_useful)
    try:
        instance = compiled.reduced(symmetry, presolve, look_ahead)
        stats.presolved = presolve and instance.placements == instance.cells
    except Impossible:
        stats.presolved = True
        raise
    finally:
        stats.presolve_seconds = stats.presolve_seconds or session.deadline.elapsed
    check_time()
    return instance


def _is_led_by_backtracker(session: Session, instance: Instance) -> bool:
    """Return whether a compiled backtracker searches first: a backend that can `count` and `find`.

    Its whole search of an easy board takes less time than presolve does in Python.
    """
    lineup = session.lineup
    leader = lineup.backends[0].abilities
    is_first = lineup.is_auto or len(lineup.backends) == 1
    return is_first and leader.count and leader.find and instance.features <= leader.features
