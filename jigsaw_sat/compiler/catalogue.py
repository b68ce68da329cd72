"""The kinds and tiles of a puzzle: the way from pieces to an Instance, and back from a board.

A search that told identical pieces apart would find the same board over and over. So identical
pieces, called twins, are gathered into one kind with a stock of copies. Likewise a piece may look
the same after a turn, so a kind has only one tile for each way that it can look.

Once a backend has chosen a tile for each cell, the catalogue deals the user's own pieces onto them.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate, chain, compress, product, repeat
from operator import add, eq, not_

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.compiler.palette import Palette
from jigsaw_sat.compiler.signatures import Looks
from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import REUSE
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.support.bulk import narrowest, picked, places, records
from jigsaw_sat.support.deadline import batches, check_time, timed
from jigsaw_sat.support.geometry import FLIPPED, MOVES, SIDES, SOURCE_SIDES, in_rows, outline_sides

_TURNS = [move % 4 for move in MOVES["flip"]]
_FLIPS = [move >= FLIPPED for move in MOVES["flip"]]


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
        # Of two pins that agree on a piece, the one with turns says more.
        by_detail = sorted(puzzle.pins, key=lambda pin: pin.turns is not None)
        self.cell_pins = {(pin.row - 1) * puzzle.columns + pin.column - 1: pin for pin in by_detail}
        self._reused = puzzle.supply == REUSE
        # A piece that can be reused is still free to lie elsewhere too.
        self._pins = set() if self._reused else {pin.piece - 1 for pin in by_detail}
        self._looks = Looks(puzzle)
        twins = self._looks.twins(but=self._pins)
        is_first = bytearray([True]) * len(puzzle.pieces)
        for index in twins:
            is_first[index] = False
        self.first_piece = array("I", places(is_first))
        self.kind_of_piece = array("I", accumulate(is_first[1:], initial=0))
        self._twins: dict[int, list[int]] = defaultdict(list)
        for index, first in twins.items():
            kind = self.kind_of_piece[index] = self.kind_of_piece[first]
            self._twins[kind].append(index)
        self.copies = array("I", [1]) * len(self.first_piece)
        for kind, others in self._twins.items():
            self.copies[kind] += len(others)

        # For each kind and move of its first piece, the tile's offset from first_tile.
        self.offsets = [tuple(self._moves)] * len(self.first_piece)
        shown = self.offsets.copy()  # the first move that gives each of its tiles
        self._symmetric = {self.kind_of_piece[index] for index in self._looks.symmetric()}
        for kind in timed(self._symmetric):
            looks = self._looks.of(self.first_piece[kind])
            distinct = list(dict.fromkeys(looks))
            self.offsets[kind] = tuple(map(distinct.index, looks))
            shown[kind] = tuple(map(looks.index, distinct))
        if puzzle.holes:
            self.offsets.append((0,) * len(self._moves))
            shown.append((0,))
            self.copies.append(puzzle.holes)
        self.first_tile = array("I", accumulate(map(len, shown), initial=0))
        self.move_of = array("B", bytes(chain.from_iterable(shown)))
        # A new kind begins at each tile whose move is 0.
        self.kind_of = array("I", accumulate(map(not_, self.move_of[1:]), initial=0))
        self.hole = len(self.kind_of) - 1 if puzzle.holes else None  # its tile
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
            move = self._looks.of(self.first_piece[kind]).index(self._looks.of(index)[move])
        return self.first_tile[kind] + self.offsets[kind][move]

    def pinned_tiles(self, pin: Pin) -> list[int]:
        """The tile for each move that a pin, and the rules, leave to its piece."""
        index = pin.piece - 1
        return [self.tile_of(index, move) for move in self._free_moves(index, pin)]

    def instance(self, *, relaxed: bool = False) -> Instance:
        """The puzzle's Instance. If `relaxed`, seams need not fit, so any edge may lie inside."""
        puzzle, palette, colours = self.puzzle, self._palette, self._colours
        frame = None if relaxed and puzzle.frame is None else palette.frame
        marks, tiles = self._marks(), list(range(len(self.kind_of)))
        # Whether the outline takes every frame edge, so that none can lie inside.
        is_tight = (
            frame is not None and palette.frame_edges <= palette.outline and not puzzle.supply
        )
        held = {t for index in self._pins for t in self.tiles_of(self.kind_of_piece[index])}
        barred = held | self._lone_upright_tiles()

        def is_allowed(lonely: int, framed: int, outline: int) -> bool:
            """Three sets of sides, as bits: with no mate, with the frame, and on the outline."""
            must_face_out = (framed if is_tight else 0) if relaxed else lonely
            return not must_face_out & ~outline and (frame is None or not outline & ~framed)

        @cache
        def allowing(outline: int) -> bytes:
            """For each mark, whether a tile with it may lie in a cell with these sides outside."""
            every = product(range(16), repeat=2)
            return bytes(is_allowed(lonely, framed, outline) for lonely, framed in every)

        def domain_at(outline: int) -> tuple[int, ...]:
            check_time()
            allowed = bytearray(marks.translate(allowing(outline)))
            for tile in barred:
                allowed[tile] = False
            return tuple(compress(tiles, allowed))

        outlines = array("I")
        for row in range(puzzle.rows):
            if not 1 < row < puzzle.rows - 1:  # the inner rows are all alike
                line = [
                    outline_sides(puzzle.rows, puzzle.columns, row, column)
                    for column in range(puzzle.columns)
                ]
            outlines.extend(line)
        numbers = {outline: number for number, outline in enumerate(sorted(set(outlines)))}
        domains = list(map(domain_at, numbers))
        domain_of = array("I", map(numbers.__getitem__, outlines))
        pinned: dict[int, set[int]] = {}
        for pin in puzzle.pins:
            cell = (pin.row - 1) * puzzle.columns + pin.column - 1
            fitting = {t for t in self.pinned_tiles(pin) if allowing(outlines[cell])[marks[t]]}
            pinned[cell] = fitting & pinned.get(cell, fitting)
        for cell, fitting in pinned.items():
            domain_of[cell] = len(domains)
            domains.append(tuple(sorted(fitting)))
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
            [placed[cell]] = self._placements([pin.piece - 1], [move])
        dealt = {placement.number - 1 for placement in placed.values() if placement}
        if self.upright_among_twins and 0 not in dealt and 0 in board and not self._reused:
            # Piece 1 may only lie upright, so it takes such a cell, from a twin if need be.
            cell = min((c for c, tile in enumerate(board) if tile == 0), key=placed.__contains__)
            [placed[cell]] = self._placements([0], [0])
            dealt = {placement.number - 1 for placement in placed.values() if placement}
        barred = {0} if self.upright_among_twins else set()
        waiting = {
            kind: [index for index in reversed(self.pieces_of(kind)) if index not in barred]
            for kind in self._twins
        }
        if not self._reused:
            waiting = {kind: [i for i in some if i not in dealt] for kind, some in waiting.items()}

        first_piece = self.first_piece + array("I", [0])  # a stand-in for the holes
        cells: list[Placement | None] = []
        for tiles in batches(board):
            kinds, start = picked(self.kind_of, tiles), len(cells)
            indices, moves = list(picked(first_piece, kinds)), list(picked(self.move_of, tiles))
            for at in places(map(waiting.__contains__, kinds)):
                if start + at not in placed:
                    look, twins = self._looks.of(indices[at])[moves[at]], waiting[kinds[at]]
                    indices[at] = twins[-1] if self._reused else twins.pop()
                    moves[at] = self._looks.of(indices[at]).index(look)
            cells += self._placements(indices, moves)
        holes = dict.fromkeys(places(map(eq, board, repeat(self.hole))))
        for cell, placement in (holes | placed).items():
            cells[cell] = placement
        grid = tuple(map(tuple, in_rows(cells, self.puzzle.columns)))
        return Solution(self.puzzle, grid, backend)

    def board(self, solution: Solution) -> Board:
        """The tiles that a solution of this puzzle shows."""
        cells = chain(*solution.grid)
        return tuple(self.tile_of(p.number - 1, p.move) if p else self.hole or 0 for p in cells)

    def _placements(self, indices: Sequence[int], moves: Sequence[int]) -> Iterator[Placement]:
        pieces, numbers = picked(self.puzzle.pieces, indices), map(add, indices, repeat(1))
        return records(Placement, pieces, numbers, picked(_TURNS, moves), picked(_FLIPS, moves))

    def _by_tile(self, of_colour: Sequence[int], typecode: str) -> "list[array[int]]":
        """For each side, `of_colour` of what each tile shows there."""
        puzzle, colour_of, moves = self.puzzle, self._palette.colour_of, len(self._moves)
        sides = self._looks.sides
        if self._twins:
            sides = [picked(labels, self.first_piece) for labels in sides]
        # First as if every move gave a tile. Those that repeat another are then taken out.
        found = [array(typecode, [0]) * (moves * len(self.first_piece)) for _ in SIDES]
        for flip in self._moves[::FLIPPED]:
            labels = puzzle._edge_table.labels
            labels = list(map(puzzle.fit.mirrored, labels)) if flip else labels
            of_label = [of_colour[colour_of[label]] for label in labels]
            unturned = [array(typecode, picked(of_label, side)) for side in timed(sides, 1)]
            for move, side in product(self._moves[flip : flip + FLIPPED], SIDES):
                found[side][move::moves] = unturned[SOURCE_SIDES[move][side]]
        if self._symmetric:
            is_tile = bytearray([True]) * len(found[0])
            for kind, move in timed(product(self._symmetric, self._moves)):
                is_tile[kind * moves + move] = (
                    self.offsets[kind][move] not in self.offsets[kind][:move]
                )
            found = [array(typecode, compress(shown, is_tile)) for shown in timed(found, 1)]
        for shown in found if puzzle.holes else ():
            shown.append(of_colour[self._palette.wild])
        return found

    @cached_property
    def _colours(self) -> tuple[Sequence[int], ...]:
        colours = range(len(self._palette.mates))
        return tuple(self._by_tile(colours, narrowest(len(colours))))

    def _marks(self) -> bytes:
        """A byte for each tile, with all that decides where it may lie.

        The low four bits are its sides that show the frame, and the high four those with no mate.
        """
        framing = (self._palette.frame, self._palette.wild)
        mark = [(c in framing) | (not mates) << 4 for c, mates in enumerate(self._palette.mates)]
        # One long integer holds a byte for each tile, so that one operation serves them all.
        sides = enumerate(self._by_tile(mark, "B"))
        return sum(int.from_bytes(marks) << side for side, marks in sides).to_bytes(
            len(self.kind_of)
        )

    def _lone_upright_tiles(self) -> set[int]:
        """The tiles that an upright piece without twins can't show."""
        alone = self.puzzle.upright and self.copies[0] == 1
        return set(self.tiles_of(0)[1:] if alone else ())

    def _free_moves(self, index: int, pin: Pin) -> list[int]:
        upright = self.puzzle.upright and index == 0
        return [m for m in self._moves if pin.move in (None, m) and not (upright and m)]
