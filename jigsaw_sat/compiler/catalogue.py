"""The kinds and tiles of a puzzle: the way from pieces to an Instance, and back from a board.

A search that told identical pieces apart would find the same board over and over. So identical
pieces, called twins, are gathered into one kind with a stock of copies. Likewise a piece may look
the same after a turn, so a kind has only one tile for each way that it can look.

Once a backend has chosen a tile for each cell, the catalogue deals the user's own pieces onto them.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain
from math import factorial, prod
from typing import Any

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.compiler.palette import Palette
from jigsaw_sat.model.puzzle import Puzzle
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
    """

    def __init__(self, puzzle: Puzzle, palette: Palette) -> None:
        self.puzzle = puzzle
        self._palette = palette
        self._moves = MOVES[puzzle.moves]
        self._label_numbers = {label: n for n, label in enumerate(palette.colour_of)}
        # Of two pins that agree on a piece, the one with turns says more.
        by_detail = sorted(puzzle.pins, key=lambda pin: pin.turns is not None)
        self._pins = {pin.piece - 1: pin for pin in by_detail}
        self.first_piece = array("I")
        self._twins: dict[int, list[int]] = defaultdict(list)
        self.first_tile = array("I")
        # For each kind and move of its first piece, the tile's offset from first_tile.
        self.offsets: list[tuple[int, ...]] = []
        self.kind_of = array("I")
        self.move_of = array("B")
        self._sort_pieces()
        self.first_tile.append(len(self.kind_of))
        self.stock = array("I", [1]) * len(self.first_piece)
        for kind, twins in self._twins.items():
            self.stock[kind] += len(twins)

    def tiles_of(self, kind: int) -> range:
        return range(self.first_tile[kind], self.first_tile[kind + 1])

    def pieces_of(self, kind: int) -> list[int]:
        return [self.first_piece[kind], *self._twins.get(kind, ())]

    def tile_numbers(self) -> dict[tuple[int, int], int]:
        """The tile for each (first piece of a kind, move)."""
        return {
            (piece, move): self.first_tile[kind] + offset
            for kind, piece in enumerate(self.first_piece)
            for move, offset in enumerate(self.offsets[kind])
        }

    def instance(self) -> Instance:
        puzzle, palette = self.puzzle, self._palette
        colours = self._colours()
        by_sides = self._tiles_by_sides(colours)
        held = {tile for kind in self._held_kinds() for tile in self.tiles_of(kind)}
        upright = self._lone_upright_tiles()

        def allowed_at(outline: int) -> list[int]:
            check_time()
            return sorted(
                tile
                for (framed, lonely), tiles in by_sides.items()
                if not lonely & ~outline and (palette.frame is None or not outline & ~framed)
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
        for kind in self._held_kinds():
            pin = self._pins[self.first_piece[kind]]
            cell = (pin.row - 1) * puzzle.columns + pin.column - 1
            lies = {self.first_tile[kind] + self.offsets[kind][m] for m in self._free_moves(kind)}
            domain_of[cell] = len(domains)
            domains.append(tuple(sorted(lies.intersection(allowed[outlines[cell]]))))
        return Instance(
            rows=puzzle.rows,
            columns=puzzle.columns,
            colours=colours,
            mates=palette.mates,
            kind_of=self.kind_of,
            stock=self.stock,
            domains=tuple(domains),
            domain_of=domain_of,
            required=frozenset([0] if self.upright_among_twins else []),
            frame=palette.frame,
        )

    @property
    def upright_among_twins(self) -> bool:
        """Whether the upright piece has twins that may lie otherwise. Its tile is then 0."""
        return self.puzzle.upright and self.stock[0] > 1 and len(self.tiles_of(0)) > 1

    def arrangements_per_board(self) -> int:
        """With `upright_among_twins`, this is for each cell that shows tile 0."""
        return prod(self._arrangements_of(kind) for kind in range(len(self.stock)))

    def solution(
        self,
        board: Board,
        backend: str | None,
        settled: Mapping[int, Placement] | None = None,
    ) -> Solution:
        """Deal the pieces onto a board that the instance accepts, around any `settled` cells."""
        pieces = self.puzzle.pieces
        placed = dict(settled or {})
        first = []
        if self.upright_among_twins and all(p.number != 1 for p in placed.values()):
            # Piece 0 is dealt before its twins, so a cell that shows it upright must come first.
            first = [min((c for c, tile in enumerate(board) if tile == 0), key=placed.__contains__)]
            placed.pop(first[0], None)
        dealt = {placement.number - 1 for placement in placed.values()}
        waiting = {
            kind: [index for index in reversed(self.pieces_of(kind)) if index not in dealt]
            for kind in self._twins
        }
        for cell in timed([*first, *range(len(board))]):
            if cell in placed:
                continue
            tile = board[cell]
            kind = self.kind_of[tile]
            index, move = self.first_piece[kind], self.move_of[tile]
            if kind in waiting:
                look = self._looks(index)[move]
                index = waiting[kind].pop()
                move = self._looks(index).index(look)
            elif index in self._pins and (pinned := self._pins[index].move) is not None:
                move = pinned
            placed[cell] = Placement(pieces[index], index + 1, move % 4, move >= FLIPPED)
        cells = tuple(placed[cell] for cell in range(len(board)))
        return Solution(
            self.puzzle, tuple(map(tuple, in_rows(cells, self.puzzle.columns))), backend
        )

    def board(self, solution: Solution) -> Board:
        """The tiles that a solution of this puzzle shows."""
        kind_of = {i: kind for kind in range(len(self.stock)) for i in self.pieces_of(kind)}
        tiles = []
        for placed in chain(*solution.grid):
            kind = kind_of[placed.number - 1]
            look = self._looks(placed.number - 1)[placed.move]
            move = self._looks(self.first_piece[kind]).index(look)
            tiles.append(self.first_tile[kind] + self.offsets[kind][move])
        return tuple(tiles)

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
            if kind != fresh:
                self._twins[kind].append(index)
                continue
            self.first_piece.append(index)
            self.first_tile.append(len(self.kind_of))
            offsets = moves = plain
            if looks.count(looks[0]) > 1:
                distinct = list(dict.fromkeys(looks))
                offsets = tuple(map(distinct.index, looks))
                moves = tuple(map(looks.index, distinct))
            self.offsets.append(offsets)
            self.move_of.extend(moves)
            self.kind_of.extend([kind] * len(moves))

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
        return tuple(flat[side::4] for side in SIDES)

    def _tiles_by_sides(self, colours: Sequence[Sequence[int]]) -> dict[tuple[int, int], list[int]]:
        """Tiles by two sets of sides, as bits: those in the frame's colour, those with no mate."""
        frame = self._palette.frame
        mark = [(c == frame) | (not mates) << 4 for c, mates in enumerate(self._palette.mates)]
        groups: dict[int, list[int]] = defaultdict(list)
        for tile, (a, b, c, d) in timed(enumerate(zip(*colours, strict=True))):
            groups[mark[a] | mark[b] << 1 | mark[c] << 2 | mark[d] << 3].append(tile)
        return {(marks & 15, marks >> 4): tiles for marks, tiles in groups.items()}

    def _held_kinds(self) -> Iterator[int]:
        if self._pins:
            yield from (kind for kind, piece in enumerate(self.first_piece) if piece in self._pins)

    def _lone_upright_tiles(self) -> set[int]:
        """The tiles that an upright piece without twins can't show."""
        alone = self.puzzle.upright and self.stock[0] == 1
        return set(self.tiles_of(0)[1:] if alone else ())

    def _free_moves(self, kind: int) -> list[int]:
        """The moves that the rules and its pins leave to a kind's first piece."""
        index = self.first_piece[kind]
        pinned = self._pins[index].move if index in self._pins else None
        upright = self.puzzle.upright and index == 0
        return [m for m in self._moves if pinned in (None, m) and not (upright and m)]

    def _arrangements_of(self, kind: int) -> int:
        copies = self.stock[kind]
        alike = len(self._moves) // len(self.tiles_of(kind))
        held = self.first_piece[kind] in self._pins or (self.puzzle.upright and kind == 0)
        if not held or len(self._free_moves(kind)) > 1:
            return factorial(copies) * int(alike**copies)
        orders = factorial(copies - 1 if kind == 0 and self.upright_among_twins else copies)
        return orders * int(alike ** (copies - 1))
