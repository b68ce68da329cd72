"""The kinds and tiles of a puzzle: the way from pieces to an Instance, and back from a board.

A search that told identical pieces apart would find the same board over and over. So identical
pieces, called twins, are gathered into one kind with a stock of copies. Likewise a piece may look
the same after a turn, so a kind has only one tile for each way that it can look.

Once a backend has chosen a tile for each cell, the catalogue deals the user's own pieces onto them.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.compiler.palette import Palette
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import REUSE
from jigsaw_sat.model.solution import Placement, Solution
from jigsaw_sat.support.deadline import check_time, timed
from jigsaw_sat.support.geometry import (
    FLIPPED,
    MOVES,
    SIDES,
    in_rows,
    moved_grid,
    outline_sides,
)


class Catalogue:
    """Kinds are numbered by first piece, and tiles by kind and then by that piece's move.

    Checkpoints store these numbers, so the numbering is part of their format.
    A pinned piece is a kind of its own, and so is an upright one that has no twin.
    Holes, if there are any, are the last kind, which has one tile and no piece.
    """

    def __init__(self, puzzle: Puzzle, palette: Palette) -> None:
        self.puzzle = puzzle
        self._palette = palette
        self._moves = MOVES[puzzle.moves]
        self._label_numbers = {label: n for n, label in enumerate(palette.colour_of)}
        # Of two pins that agree on a piece, the one with turns says more.
        by_detail = sorted(puzzle.pins, key=lambda pin: pin.turns is not None)
        self.cell_pins = {(pin.row - 1) * puzzle.columns + pin.column - 1: pin for pin in by_detail}
        self._reused = puzzle.stock == REUSE
        # A piece that can be reused is still free to lie elsewhere too.
        self._pins = set() if self._reused else {pin.piece - 1 for pin in by_detail}
        self.first_piece = array("I")
        self.kind_of_piece = array("I")
        self._twins: dict[int, list[int]] = defaultdict(list)
        self.first_tile = array("I")
        # For each kind and move of its first piece, the tile's offset from first_tile.
        self.offsets: list[tuple[int, ...]] = []
        self.kind_of = array("I")
        self.move_of = array("B")
        self._sort_pieces()
        self.copies = array("I", [1]) * len(self.first_piece)
        for kind, twins in self._twins.items():
            self.copies[kind] += len(twins)
        self.hole = len(self.kind_of) if puzzle.holes else None  # its tile
        if puzzle.holes:
            self._add_kind((0,) * len(self._moves), (0,))
            self.copies.append(puzzle.holes)
        self.first_tile.append(len(self.kind_of))
        self.stock = self.copies
        if self._reused:
            self.stock = array("I", [puzzle.rows * puzzle.columns]) * len(self.copies)

    def tiles_of(self, kind: int) -> range:
        return range(self.first_tile[kind], self.first_tile[kind + 1])

    def pieces_of(self, kind: int) -> list[int]:
        return [self.first_piece[kind], *self._twins.get(kind, ())]

    def tile_of(self, index: int, move: int) -> int:
        """The tile that a piece shows after a move."""
        kind = self.kind_of_piece[index]
        if index != self.first_piece[kind]:
            move = self._looks(self.first_piece[kind]).index(self._looks(index)[move])
        return self.first_tile[kind] + self.offsets[kind][move]

    def pinned_tiles(self, pin: Pin) -> list[int]:
        """The tile for each move that a pin, and the rules, leave to its piece."""
        index = pin.piece - 1
        return [self.tile_of(index, move) for move in self._free_moves(index, pin)]

    def instance(self, *, relaxed: bool = False) -> Instance:
        """If `relaxed`, its seams need not fit, so an edge with no mate may lie inside too."""
        puzzle, palette, colours = self.puzzle, self._palette, self._colours
        frame = None if relaxed and puzzle.frame is None else palette.frame
        by_sides = self._tiles_by_sides(colours)
        # The outline needs every frame edge that there is.
        is_tight = frame is not None and palette.frame_edges <= palette.outline and not puzzle.stock
        held = {t for index in self._pins for t in self.tiles_of(self.kind_of_piece[index])}
        upright = self._lone_upright_tiles()

        def allowed_at(outline: int) -> list[int]:
            check_time()
            return sorted(
                tile
                for (framed, lonely), tiles in by_sides.items()
                if not (framed * is_tight if relaxed else lonely) & ~outline
                and (frame is None or not outline & ~framed)
                for tile in tiles
            )

        outlines = array("I")
        for row in range(puzzle.rows):
            if not 1 < row < puzzle.rows - 1:  # the inner rows are all alike
                line = [
                    outline_sides(puzzle.rows, puzzle.columns, row, column)
                    for column in range(puzzle.columns)
                ]
            outlines.extend(line)
        allowed = {outline: allowed_at(outline) for outline in sorted(set(outlines))}
        barred = held | upright
        domains = [tuple(t for t in tiles if t not in barred) for tiles in allowed.values()]
        numbers = {outline: number for number, outline in enumerate(allowed)}
        domain_of = array("I", map(numbers.__getitem__, outlines))
        pinned: dict[int, set[int]] = {}
        for pin in puzzle.pins:
            cell = (pin.row - 1) * puzzle.columns + pin.column - 1
            tiles = pinned.setdefault(cell, set(allowed[outlines[cell]]))
            tiles.intersection_update(self.pinned_tiles(pin))
        for cell, tiles in pinned.items():
            domain_of[cell] = len(domains)
            domains.append(tuple(sorted(tiles)))
        return Instance(
            rows=puzzle.rows,
            columns=puzzle.columns,
            colours=colours,
            mates=palette.mates,
            kind_of=self.kind_of,
            stock=self.stock,
            domains=tuple(domains),
            domain_of=domain_of,
            required=frozenset([0] if self.upright_among_twins and not self._reused else []),
            frame=frame,
            costs=palette.costs,
        )

    @property
    def upright_among_twins(self) -> bool:
        """Whether the upright piece has twins that may lie otherwise. Its tile is then 0."""
        return self.puzzle.upright and self.copies[0] > 1 and len(self.tiles_of(0)) > 1

    def solution(
        self,
        board: Board,
        backend: str | None,
        settled: Mapping[int, Placement | None] | None = None,
    ) -> Solution:
        """Deal the pieces onto a board that the instance accepts, around any `settled` cells."""
        placed = dict(settled or {})
        for cell, pin in self.cell_pins.items():
            moves = self._free_moves(pin.piece - 1, pin)
            move = moves[self.pinned_tiles(pin).index(board[cell])]
            placed[cell] = self._placement(pin.piece - 1, move)
        dealt = {placement.number - 1 for placement in placed.values() if placement}
        if self.upright_among_twins and 0 not in dealt and 0 in board and not self._reused:
            # Piece 1 may only lie upright, so it takes such a cell, from a twin if need be.
            cell = min((c for c, tile in enumerate(board) if tile == 0), key=placed.__contains__)
            placed[cell] = self._placement(0, 0)
            dealt = {placement.number - 1 for placement in placed.values() if placement}
        barred = {0} if self.upright_among_twins else set()
        waiting = {
            kind: [index for index in reversed(self.pieces_of(kind)) if index not in barred]
            for kind in self._twins
        }
        if not self._reused:
            waiting = {kind: [i for i in some if i not in dealt] for kind, some in waiting.items()}

        def deal(tile: int) -> Placement | None:
            if tile == self.hole:
                return None
            kind = self.kind_of[tile]
            index, move = self.first_piece[kind], self.move_of[tile]
            if kind in waiting:
                look = self._looks(index)[move]
                index = waiting[kind][-1] if self._reused else waiting[kind].pop()
                move = self._looks(index).index(look)
            return self._placement(index, move)

        cells = [placed[c] if c in placed else deal(tile) for c, tile in timed(enumerate(board))]
        grid = tuple(map(tuple, in_rows(cells, self.puzzle.columns)))
        return Solution(self.puzzle, grid, backend)

    def board(self, solution: Solution) -> Board:
        """The tiles that a solution of this puzzle shows."""
        cells = chain(*solution.grid)
        return tuple(self.tile_of(p.number - 1, p.move) if p else self.hole or 0 for p in cells)

    def _placement(self, index: int, move: int) -> Placement:
        return Placement(self.puzzle.pieces[index], index + 1, move % 4, move >= FLIPPED)

    def _looks(self, index: int) -> list[Any]:
        """What the piece looks like after each move, as values that can be ordered."""
        puzzle = self.puzzle
        piece = puzzle.pieces[index]
        if puzzle.distinct:
            return [(index, move) for move in self._moves]
        if piece.face is not None:
            return [moved_grid(piece.face, move) for move in self._moves]
        a, b, c, d = map(self._label_numbers.__getitem__, piece.edges)
        looks = [(a, b, c, d), (d, a, b, c), (c, d, a, b), (b, c, d, a)]
        if puzzle.moves == "flip":
            looks += [(a, d, c, b), (b, a, d, c), (c, b, a, d), (d, c, b, a)]
        return looks[: len(self._moves)]

    def _sort_pieces(self) -> None:
        kinds: dict[Hashable, int] = {}
        plain = tuple(self._moves)
        for index in timed(range(len(self.puzzle.pieces))):
            looks = self._looks(index)
            fresh = len(self.first_piece)
            kind = fresh if index in self._pins else kinds.setdefault(min(looks), fresh)
            self.kind_of_piece.append(kind)
            if kind != fresh:
                self._twins[kind].append(index)
                continue
            self.first_piece.append(index)
            offsets = moves = plain
            if looks.count(looks[0]) > 1:
                distinct = list(dict.fromkeys(looks))
                offsets = tuple(map(distinct.index, looks))
                moves = tuple(map(looks.index, distinct))
            self._add_kind(offsets, moves)

    def _add_kind(self, offsets: tuple[int, ...], moves: tuple[int, ...]) -> None:
        self.first_tile.append(len(self.kind_of))
        self.kind_of.extend([len(self.offsets)] * len(moves))
        self.offsets.append(offsets)
        self.move_of.extend(moves)

    @cached_property
    def _colours(self) -> tuple[Sequence[int], ...]:
        puzzle, colour_of = self.puzzle, self._palette.colour_of.__getitem__
        flat = array("I")
        for kind, index in timed(enumerate(self.first_piece)):
            piece, tiles = puzzle.pieces[index], self.tiles_of(kind)
            if len(tiles) == len(self._moves) > 1:
                for unturned in self._moves[::4]:
                    a, b, c, d = map(colour_of, puzzle.fit.shown(piece, unturned))
                    flat.extend((a, b, c, d, d, a, b, c, c, d, a, b, b, c, d, a))
            else:
                for tile in tiles:
                    flat.extend(map(colour_of, puzzle.fit.shown(piece, self.move_of[tile])))
        flat.extend([self._palette.wild] * 4 * bool(puzzle.holes))
        return tuple(flat[side::4] for side in SIDES)

    def _tiles_by_sides(self, colours: Sequence[Sequence[int]]) -> dict[tuple[int, int], list[int]]:
        """Tiles by two sets of sides, as bits: those in the frame's colour, those with no mate."""
        frame = self._palette.frame
        framing = (frame, self._palette.wild)
        mark = [(c in framing) | (not mates) << 4 for c, mates in enumerate(self._palette.mates)]
        groups: dict[int, list[int]] = defaultdict(list)
        for tile, (a, b, c, d) in timed(enumerate(zip(*colours, strict=True))):
            groups[mark[a] | mark[b] << 1 | mark[c] << 2 | mark[d] << 3].append(tile)
        return {(marks & 15, marks >> 4): tiles for marks, tiles in groups.items()}

    def _lone_upright_tiles(self) -> set[int]:
        """The tiles that an upright piece without twins can't show."""
        alone = self.puzzle.upright and self.copies[0] == 1
        return set(self.tiles_of(0)[1:] if alone else ())

    def _free_moves(self, index: int, pin: Pin) -> list[int]:
        upright = self.puzzle.upright and index == 0
        return [m for m in self._moves if pin.move in (None, m) and not (upright and m)]
