"""Laying a puzzle's own pieces as a link shows them, though the link has other colours.

A colour is known by the company that it keeps: the colours that follow it round its pieces. Those
are known in the same way, so a few rounds tell most colours apart. Any that stay alike are tried
in turn.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.model.grid import Placement
from jigsaw_sat.model.pieces import Label, Pin
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.support.deadline import check_time
from jigsaw_sat.support.geometry import in_rows

_MOST_RENAMINGS = 500  # of a symmetric set, among which one that keeps the pins is looked for

Edges = tuple[Label, ...]
Marks = dict[Label, int]


def linked_board(puzzle: Puzzle, linked: Puzzle) -> Solution:
    """The board of the link that was read as `linked`. Its puzzle gains the hints as pins."""
    if puzzle.fit.name != "equal":
        raise InvalidPuzzle("a viewer's link holds only a piece list whose equal labels fit")
    sizes = [f"{len(it.pieces)} pieces on {it.rows}x{it.columns}" for it in (linked, puzzle)]
    if sizes[0] != sizes[1]:
        raise InvalidPuzzle(f"the link has {sizes[0]}, and the puzzle {sizes[1]}")
    sets = [[piece.edges for piece in it.pieces] for it in (linked, puzzle)]
    marks = [
        {label: int(it.is_frame(label)) for edges in pieces for label in edges}
        for it, pieces in zip((linked, puzzle), sets, strict=True)
    ]
    renamings = islice(_renamings(sets, marks), _MOST_RENAMINGS)
    boards = [board for names in renamings if (board := _laid(puzzle, linked, names))]
    if not boards:
        raise InvalidPuzzle(
            "the link's pieces are not this puzzle's, whatever the colours are called"
        )
    return max(boards, key=lambda board: _agreement(board, puzzle, linked))


def _renamings(sets: Sequence[list[Edges]], marks: Sequence[Marks]) -> Iterator[dict[Label, Label]]:
    """Ways to give the first set's colours the second's names. Marks tell colours apart."""
    check_time()
    before = 0
    while before != (before := len(set(marks[0].values()))):
        marks = [_refined(*both) for both in zip(sets, marks, strict=True)]
    theirs, ours = marks
    if (alike := Counter(theirs.values())) != Counter(ours.values()):
        return
    if (open_label := next((it for it in theirs if alike[theirs[it]] > 1), None)) is None:
        by_mark = {mark: label for label, mark in ours.items()}
        yield {label: by_mark[mark] for label, mark in theirs.items()}
        return
    same = [label for label in ours if ours[label] == theirs[open_label]]
    for label in sorted(same, key=lambda label: label != open_label):
        fresh = hash((theirs[open_label], len(same)))
        yield from _renamings(sets, [theirs | {open_label: fresh}, ours | {label: fresh}])


def _refined(pieces: list[Edges], marks: Marks) -> Marks:
    company = defaultdict(list)
    for edges in pieces:
        for turns in range(4):
            turned = edges[turns:] + edges[:turns]
            company[turned[0]].append(tuple(map(marks.__getitem__, turned)))
    return {label: hash(tuple(sorted(company[label]))) for label in marks}


def _laid(puzzle: Puzzle, linked: Puzzle, names: dict[Label, Label]) -> Solution | None:
    """The link's board. A cell gets the twin that is pinned there, or else the one it numbers."""
    lies = defaultdict(list)
    for number, piece in enumerate(puzzle.pieces, 1):
        for turns in range(1 if puzzle.moves == "fixed" else 4):
            lies[tuple(puzzle.fit.shown(piece, turns))].append(
                Placement(piece, number, turns, False)
            )
    pinned = {(pin.row - 1) * puzzle.columns + pin.column - 1: pin for pin in puzzle.pins}
    cells: list[Placement | None] = [None] * (puzzle.rows * puzzle.columns)
    link, used = linked.source.link, dict[int, int]()
    assert link
    for index, cell in sorted(enumerate(linked.source.cells), key=lambda it: it[1] not in pinned):
        pin, number = pinned.get(cell, Pin(0, 0, 0)), link.numbers[index] if link.numbers else 0
        shown = tuple(map(names.__getitem__, linked.pieces[index].edges))
        if not (free := [it for it in lies[shown] if it.number not in used]):
            return None
        cells[cell] = placed = max(
            free,
            key=lambda it: (
                it.number == pin.piece,
                it.turns == pin.turns,
                puzzle.number_of(it.number - 1) == number,
            ),
        )
        used[placed.number] = index
    hints = [(pin, cells[linked.source.cells[pin.piece - 1]]) for pin in linked.pins]
    pins = [pin._replace(piece=it.number, turns=it.turns) for pin, it in hints if it]
    said = dict(link.turns)
    own = puzzle.source.link.numbers if puzzle.source.link else tuple(range(1, len(used) + 1))
    link = link._replace(
        numbers=tuple(link.numbers[used[n]] for n in sorted(used)) if link.numbers else own,
        turns=tuple((it.number - 1, said[pin.piece - 1] - it.turns) for pin, it in hints if it),
        labels=tuple((str(its), own) for its, own in names.items()),
    )
    puzzle = replace(puzzle, source=puzzle.source._replace(link=link)).with_pins(pins)
    return Solution(puzzle, tuple(map(tuple, in_rows(cells, puzzle.columns))))


def _agreement(board: Solution, puzzle: Puzzle, linked: Puzzle) -> tuple[int, int]:
    """How many of the puzzle's pins it keeps, and how many of the link's numbers."""
    at = [(pin, board.grid[pin.row - 1][pin.column - 1]) for pin in puzzle.pins]
    pins = sum(it.number == pin.piece and pin.turns in (None, it.turns) for pin, it in at if it)
    laid = (puzzle.number_of(it.number - 1) for row in board.grid for it in row if it)
    return pins, sum(map(int.__eq__, laid, linked.source.numbers))
