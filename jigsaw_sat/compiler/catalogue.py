"""The numbering of a puzzle's kinds and tiles, which maps pieces to an Instance and back.

A search that told identical pieces apart would find the same board over and over. So identical
pieces, called twins, are gathered into one kind with a stock of copies. Likewise a piece may look
the same after a turn, so a kind has only one tile for each distinct signature.

Once a backend has chosen a tile for each cell, the catalogue deals the user's own pieces onto them.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, product, repeat

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.compiler.palette import Palette
from jigsaw_sat.compiler.signatures import Signatures
from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import REUSE
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.support.deadline import check_time, timed
from jigsaw_sat.support.geometry import FLIPPED, MOVES, SIDES, SOURCE_SIDES, in_rows, outline_sides
from jigsaw_sat.support.machine import collector_paused
from jigsaw_sat.support.tuning import LONG_VECTOR
from jigsaw_sat.support.vectors import (
    Vector,
    computed,
    low_bytes,
    nonzero,
    running_sums,
    taken,
    vector,
)

_TURNS = [move % 4 for move in MOVES["flip"]]
_FLIPS = [move >= FLIPPED for move in MOVES["flip"]]


class Catalogue:
    """A puzzle's pieces, grouped into numbered kinds and tiles.

    Kinds are numbered in the order of their first pieces, and tiles by kind and then by that
    piece's move. Checkpoints store these numbers, so the numbering is part of their format.

    A pinned piece is a kind of its own, and so is an upright one that has no twin. Holes, if there
    are any, are the last kind, which has one tile and no piece.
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
        self._pinned_pieces = set() if self._reused else {pin.piece - 1 for pin in by_detail}
        self.signatures = Signatures(puzzle)
        twins = self.signatures.twins(excluded=self._pinned_pieces)
        is_first = bytearray([True]) * len(puzzle.pieces)
        for index in twins:
            is_first[index] = False
        self.first_piece = nonzero(is_first)
        self.kind_of_piece = running_sums(is_first[1:])
        self._twins: dict[int, list[int]] = defaultdict(list)
        for index, first in twins.items():
            kind = self.kind_of_piece[index] = self.kind_of_piece[first]
            self._twins[kind].append(index)
        self.copies = vector([1]) * len(self.first_piece)
        for kind, others in self._twins.items():
            self.copies[kind] += len(others)

        # offsets[kind][move]: the tile that this move of the first piece gives, less first_tile.
        self.offsets = [tuple(self._moves)] * len(self.first_piece)
        # For each kind, the first move that gives each of its tiles.
        shown = [bytes(self._moves)] * len(self.first_piece)
        self._symmetric = {self.kind_of_piece[index] for index in self.signatures.symmetric()}
        for kind in timed(self._symmetric):
            signatures = self.signatures.of(self.first_piece[kind])
            distinct = list(dict.fromkeys(signatures))
            self.offsets[kind] = tuple(map(distinct.index, signatures))
            shown[kind] = bytes(map(signatures.index, distinct))
        if puzzle.holes:
            self.offsets.append((0,) * len(self._moves))
            shown.append(bytes([0]))
            self.copies.append(puzzle.holes)
        self.move_of = array("B", b"".join(shown))
        begins_kind = computed(lambda move: move == 0, self.move_of)
        self.first_tile = nonzero(begins_kind) + vector([len(self.move_of)])
        self.kind_of = running_sums(begins_kind[1:])
        self.hole = len(self.kind_of) - 1 if puzzle.holes else None  # the tile of a hole
        self.stock = self.copies
        if self._reused:
            self.stock = vector([puzzle.rows * puzzle.columns]) * len(self.copies)

    def tiles_of(self, kind: int) -> range:
        return range(self.first_tile[kind], self.first_tile[kind + 1])

    def pieces_of(self, kind: int) -> list[int]:
        """Return the indices, from 0, of the pieces of a kind."""
        return [self.first_piece[kind], *self._twins.get(kind, ())]

    def tile_of(self, index: int, move: int) -> int:
        """Return the tile that the piece with this index, from 0, shows after `move`."""
        kind = self.kind_of_piece[index]
        if index != self.first_piece[kind]:
            signature = self.signatures.of(index)[move]
            move = self.signatures.of(self.first_piece[kind]).index(signature)
        return self.first_tile[kind] + self.offsets[kind][move]

    def pinned_tiles(self, pin: Pin) -> list[int]:
        """Return the tile that the pinned piece shows after each move of `pinned_moves`."""
        return [self.tile_of(pin.piece - 1, move) for move in pinned_moves(self.puzzle, pin)]

    def instance(self, *, relaxed: bool = False) -> Instance:
        """Build the puzzle's Instance, with the candidate tiles of each cell.

        If `relaxed`, seams need not fit, so an edge without a mate may lie inside the board.
        """
        puzzle, palette, colours = self.puzzle, self._palette, self._colours
        frame = None if relaxed and puzzle.frame is None else palette.frame
        masks = self._side_masks()
        # Whether the outline takes every frame edge, so that none can lie inside.
        is_tight = (
            frame is not None and palette.frame_edges <= palette.outline and not puzzle.supply
        )
        # A pinned piece lies only in its own cell, and an upright piece without twins only upright.
        barred = {t for i in self._pinned_pieces for t in self.tiles_of(self.kind_of_piece[i])}
        if puzzle.upright and self.copies[0] == 1:
            barred.update(self.tiles_of(0)[1:])

        def is_allowed(unmated: int, framed: int, outline: int) -> bool:
            """Return whether a tile may lie in a cell, given three bit masks of sides.

            `unmated` has the tile's sides that have no mate, `framed` those that show the frame,
            and `outline` the cell's sides that are on the board's outline.
            """
            must_face_out = (framed if is_tight else 0) if relaxed else unmated
            return not must_face_out & ~outline and (frame is None or not outline & ~framed)

        @cache
        def allowing(outline: int) -> bytes:
            """Return a table that says, for each side mask, whether such a tile suits a cell.

            `outline` has a bit for each of the cell's sides that is on the board's outline.
            """
            every = product(range(16), repeat=2)
            return bytes(is_allowed(unmated, framed, outline) for unmated, framed in every)

        def domain_at(outline: int) -> Sequence[int]:
            """Return the candidates of an unpinned cell that has these sides on the outline."""
            check_time()
            allowed = bytearray(masks.translate(allowing(outline)))
            for tile in barred:
                allowed[tile] = False
            tiles = nonzero(allowed)
            return tiles if len(tiles) >= LONG_VECTOR else tuple(tiles)

        outlines = bytearray()
        for row in range(puzzle.rows):
            if not 1 < row < puzzle.rows - 1:  # the inner rows are all alike
                line = bytes(
                    outline_sides(puzzle.rows, puzzle.columns, row, column)
                    for column in range(puzzle.columns)
                )
            outlines.extend(line)
        distinct = [it for it in range(16) if it in outlines]
        domains = list(map(domain_at, distinct))
        numbers = vector(bisect_left(distinct, it) for it in range(16))
        domain_of = vector(taken(numbers, outlines))
        pinned: dict[int, set[int]] = {}
        for pin in puzzle.pins:
            cell = (pin.row - 1) * puzzle.columns + pin.column - 1
            fitting = {t for t in self.pinned_tiles(pin) if allowing(outlines[cell])[masks[t]]}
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
        """Whether piece 1 must lie upright and has twins that may show other tiles.

        The upright piece's tile is then 0.
        """
        return self.puzzle.upright and self.copies[0] > 1 and len(self.tiles_of(0)) > 1

    def solution(
        self,
        board: Board,
        backend: str | None,
        settled: Mapping[int, Placement | None] | None = None,
    ) -> Solution:
        """Return the Solution that assigns the user's pieces to the tiles of `board`.

        The instance must accept the board. `settled` maps cells to placements that are to be kept.
        The result is not verified.
        """
        placed = dict(settled or {})
        for cell, pin in self.cell_pins.items():
            move = pinned_moves(self.puzzle, pin)[self.pinned_tiles(pin).index(board[cell])]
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

        tiles, first_piece = vector(board), self.first_piece + vector([0])  # 0 stands in for holes
        kinds = taken(self.kind_of, tiles)
        indices, moves = vector(taken(first_piece, kinds)), vector(taken(self.move_of, tiles))
        for cell, kind in timed(enumerate(kinds if waiting else ())):
            if (twins := waiting.get(kind)) is not None and cell not in placed:
                signature = self.signatures.of(indices[cell])[moves[cell]]
                indices[cell] = twins[-1] if self._reused else twins.pop()
                moves[cell] = self.signatures.of(indices[cell]).index(signature)
        with collector_paused(len(board)):
            cells: list[Placement | None] = [*self._placements(indices, moves)]
        is_hole = computed(lambda it: it == self.hole, tiles) if self.puzzle.holes else ()
        holes = dict.fromkeys(nonzero(is_hole))
        for cell, placement in (holes | placed).items():
            cells[cell] = placement
        grid = tuple(map(tuple, in_rows(cells, self.puzzle.columns)))
        return Solution(self.puzzle, grid, backend)

    def board(self, solution: Solution) -> Board:
        """Return the tile that a solution of this puzzle shows in each cell, row by row."""
        cells = chain(*solution.grid)
        return tuple(self.tile_of(p.number - 1, p.move) if p else self.hole or 0 for p in cells)

    def _placements(self, indices: Sequence[int], moves: Sequence[int]) -> Iterator[Placement]:
        """Return a Placement for each piece index, from 0, with the corresponding move."""
        pieces, numbers = taken(self.puzzle.pieces, indices), computed(lambda it: it + 1, indices)
        fields = zip(pieces, numbers, taken(_TURNS, moves), taken(_FLIPS, moves), strict=True)
        return map(tuple.__new__, repeat(Placement), fields)  # twice as fast as Placement(...)

    @cached_property
    def _colours(self) -> tuple[Vector, ...]:
        """The colour that each tile shows on each side, indexed by [side][tile]."""
        puzzle, colour_of, moves = self.puzzle, self._palette.colour_of, len(self._moves)
        sides = self.signatures.sides
        if self._twins:
            sides = [taken(labels, self.first_piece) for labels in sides]
        # Begin with an entry for every move, and then drop the moves that repeat a tile.
        found = [vector([0]) * (moves * len(self.first_piece)) for _ in SIDES]
        for flip in self._moves[::FLIPPED]:
            labels = puzzle._edge_table.labels
            labels = list(map(puzzle.fit.mirrored, labels)) if flip else labels
            of_label = vector(map(colour_of.__getitem__, labels))
            unturned = [vector(taken(of_label, side)) for side in sides]
            for move, side in product(self._moves[flip : flip + FLIPPED], SIDES):
                found[side][move::moves] = unturned[SOURCE_SIDES[move][side]]
        if self._symmetric:
            is_tile = bytearray([True]) * len(found[0])
            for kind, move in timed(product(self._symmetric, self._moves)):
                is_tile[kind * moves + move] = (
                    self.offsets[kind][move] not in self.offsets[kind][:move]
                )
            tiles = nonzero(is_tile)
            found = [vector(taken(shown, tiles)) for shown in found]
        for shown in found if puzzle.holes else ():
            shown.append(self._palette.wild)
        return tuple(found)

    def _side_masks(self) -> bytes:
        """Return a byte for each tile, with the two bit masks that decide where it may lie.

        The low four bits are its sides that show the frame, and the high four those with no mate.
        """
        framing = (self._palette.frame, self._palette.wild)
        mask = [(c in framing) | (not mates) << 4 for c, mates in enumerate(self._palette.mates)]
        masks = computed(
            lambda it, a, b, c, d: it[a] | it[b] << 1 | it[c] << 2 | it[d] << 3,
            *self._colours,
            tables=[mask],
        )
        return low_bytes(masks)


def pinned_moves(puzzle: Puzzle, pin: Pin) -> list[int]:
    """Return the moves that both the pin and the puzzle's rules allow the pinned piece."""
    moves = MOVES["fixed" if puzzle.upright and pin.piece == 1 else puzzle.moves]
    return [move for move in moves if pin.move in (None, move)]
