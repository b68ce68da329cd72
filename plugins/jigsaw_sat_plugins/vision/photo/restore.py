"""The work of `photo solve`: reading the tiles, assembling them, and reporting the result."""

import json
import os
from itertools import pairwise
from typing import Any, Literal

import numpy as np

import jigsaw_sat as js
from jigsaw_sat import kit
from jigsaw_sat.plugin import ExtraEvidence, assembled_solutions, protect, with_evidence
from jigsaw_sat_plugins.vision import images
from jigsaw_sat_plugins.vision.photo import cuts, rings, seams, tiles
from jigsaw_sat_plugins.vision.photo.grid import Numbers

_SECONDS = 120.0
_FEW_TILES = 64  # with so few, each wrong one is plain to see
_PUT_BACK = 0.75  # of the seams must be sure, for many tiles to be called put back
_BROKEN = 0.3  # seams for each tile: JPEG's own blocks may make so many show
_CLEAR_GAIN = 0.9  # of the cost as the tiles lay: a shuffled picture gains far more


def run(
    source: str, moves: Literal["fixed", "turn"], output: str | None, given: dict[str, Any]
) -> None:
    """Put a shuffled picture back, write it to `output`, and say how sure that is."""
    files = sorted(images.files_in(source)) if os.path.isdir(source) else []
    protect([source, *files], output)
    is_guessed = not (files or given["tile"] or (given["rows"] and given["columns"]))
    given["timeout"] = _SECONDS if given["timeout"] is None else given["timeout"]

    def deliver(board: js.Solution) -> None:
        poses = [(it.number - 1, it.turns) for row in board.grid for it in row if it]
        is_doubtful = tiled.cells <= _FEW_TILES and _looks_wrong(tiled, _laid(levels, board))
        sure = frozenset[int]() if is_doubtful else js.sure_pieces(board)
        if is_guessed:
            _require_shuffled(source, board, costs)
        if writer:
            writer.write(poses)
        _report(board, sure, tiled.tile)

    with kit.keeping_best(deliver) as keep, kit.searching(given) as options:
        if files:
            tiled = tiles.gathered(source, files, given["rows"], given["columns"])
        else:
            tiled = tiles.found(source, given["tile"], given["rows"], given["columns"])
        tiles.require_turnable(tiled, moves)
        writer = tiles.Output(output, tiled, source, files) if output else None
        kit.show_stage(f"comparing the edges of {tiled.cells:,} tiles")
        costs = seams.seam_costs(levels := tiled.levels(), moves == "turn", tiled.is_inset)
        names = [os.path.basename(files[n]) if files else None for n in range(tiled.cells)]
        pieces = [js.Piece([js.Edge() for _ in range(4)], name=name) for name in names]
        rows, columns = tiled.down.cells, tiled.across.cells
        extra = ExtraEvidence(scale=seams.USUAL_SCALE if tiled.cells <= _FEW_TILES else None)

        def solved(costs: Numbers) -> js.Solution:
            puzzle = js.Puzzle.from_costs(pieces, costs, rows=rows, columns=columns, moves=moves)
            for board in assembled_solutions(with_evidence(puzzle, extra), **options):
                keep(board)
            return board

        if border := _plain_border(tiled, levels, solved(costs)):
            barred = costs.copy()
            barred[border] = np.maximum(costs[border], costs[costs < np.inf].max())
            barred[:, border] = barred[border].T
            solved(barred)


def _laid(levels: Numbers, board: js.Solution) -> Numbers:
    """Return the tiles' pixels as they lie on the board, as [row, column, y, x, channel]."""
    rows = ([np.rot90(levels[it.number - 1], -it.turns) for it in row if it] for row in board.grid)
    return np.array([*rows])


def _borders(tiled: tiles.Tiled, laid: Numbers) -> list[list[int]]:
    """Return the board's `rings.possible_borders`: between its rows, and between its columns."""
    return [
        rings.possible_borders(it, tiled.is_inset) for it in (laid, laid.transpose(1, 0, 3, 2, 4))
    ]


def _plain_border(tiled: tiles.Tiled, levels: Numbers, board: js.Solution) -> list[int]:
    """Return the edges along any line at which a picture that is a ring must be cut open."""
    edges, views = [], (board.grid, [*zip(*board.grid, strict=True)])
    for side, lines, found in zip(
        (2, 1), views, _borders(tiled, _laid(levels, board)), strict=True
    ):
        for line in found if len(found) == 1 else ():
            for own, its in ((side, lines[line]), (side ^ 2, lines[(line + 1) % len(lines)])):
                edges += [4 * (it.number - 1) + (own - it.turns) % 4 for it in its if it]
    return edges


def _looks_wrong(tiled: tiles.Tiled, laid: Numbers) -> bool:
    """Return whether the board may be cut open at another line, or many seams still show on it.

    They do if the grid is wrong.
    """
    if any(it and it != [n - 1] for it, n in zip(_borders(tiled, laid), laid.shape, strict=False)):
        return True
    has_gap = seams.gap_tile(np.concatenate(laid)) is not None
    return tiled.is_seamless and cuts.broken_seams(laid) > 4 * has_gap + _BROKEN * tiled.cells


def _require_shuffled(source: str, board: js.Solution, costs: Numbers) -> None:
    """Raise InvalidPuzzle unless the board is clearly cheaper than the tiles as they lay.

    A drawing's own straight lines may look like a grid. Its tiles then fit well as they lie.
    """
    tops = 4 * np.arange(board.rows * board.columns).reshape(board.rows, -1)
    as_given = costs[tops[:, :-1] + 1, tops[:, 1:] + 3].sum() + costs[tops[:-1] + 2, tops[1:]].sum()
    if board.cost >= _CLEAR_GAIN * as_given:
        cause = "it does not look shuffled. If it is, give the size of a tile with --tile"
        raise js.InvalidPuzzle(cause, source=source)


def _report(board: js.Solution, sure: frozenset[int], tile: tuple[int, int]) -> None:
    """Print the board as JSON, or say whether the picture is put back or doubtful."""
    grid = [[it is not None and it.number in sure for it in row] for row in board.grid]
    found = [a and b for line in [*grid, *zip(*grid, strict=True)] for a, b in pairwise(line)]
    share = sum(found) / len(found) if found else 1.0
    if kit.wants_json():
        more = {"tile": tile, "sure_share": round(share, 4)}
        kit.show(json.dumps(json.loads(board.to_json()) | more))
        return
    what, cells = f"{board.rows} rows of {board.columns} tiles", board.rows * board.columns
    placed = _largest_island(grid)  # sure islands may still have changed places
    if min(share, placed / cells) < (1 if cells <= _FEW_TILES else _PUT_BACK):
        kit.note(f"doubtful: {what} were laid, but only {placed:,} surely lie together")
        return
    but = f", but for {cells - placed:,} that may be misplaced" * (share < 1)
    turned = "; it may be turned as a whole" * (board.puzzle.moves == "turn")
    kit.note(f"put back {what}{but}{turned}")


def _largest_island(grid: list[list[bool]]) -> int:
    """Return the size of the largest connected region of true cells."""
    left = {complex(x, y) for y, row in enumerate(grid) for x, is_sure in enumerate(row) if is_sure}
    largest = 0
    while left:
        island = [left.pop()]
        for cell in island:
            island += (near := left & {cell + 1j**side for side in range(4)})
            left -= near
        largest = max(largest, len(island))
    return largest
