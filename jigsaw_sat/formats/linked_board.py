"""Reading a viewer's link as a board of a given puzzle, though its colours have other names.

The colours are matched by colour refinement (Weisfeiler-Leman), as in graph isomorphism. Each
colour gets a signature from those of the colours that follow it round its pieces, and a few rounds
of that tell most colours apart. Any that stay alike are individualised: each match is tried in
turn.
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

_MOST_RENAMINGS = 500  # to try, if the set is symmetric, in search of one that keeps the pins

Edges = tuple[Label, ...]
Signatures = dict[Label, int]


def linked_board(puzzle: Puzzle, linked: Puzzle) -> Solution:
    """Return the board that a viewer's link shows, laid out in the pieces of `puzzle`.

    `linked` is the link, read as a puzzle of its own. The board's puzzle gains the link's hints as
    pins. Raise InvalidPuzzle if no renaming of colours makes the two sets of pieces the same.
    """
    if puzzle.fit.name != "equal":
        raise InvalidPuzzle("a viewer's link holds only a piece list whose equal labels fit")
    sizes = [f"{len(it.pieces)} pieces on {it.rows}x{it.columns}" for it in (linked, puzzle)]
    if sizes[0] != sizes[1]:
        raise InvalidPuzzle(f"the link has {sizes[0]}, and the puzzle {sizes[1]}")
    sets = [[piece.edges for piece in it.pieces] for it in (linked, puzzle)]
    signatures = [
        {label: int(it.is_frame(label)) for edges in pieces for label in edges}
        for it, pieces in zip((linked, puzzle), sets, strict=True)
    ]
    renamings = islice(_renamings(sets, signatures), _MOST_RENAMINGS)
    boards = [board for names in renamings if (board := _laid(puzzle, linked, names))]
    if not boards:
        raise InvalidPuzzle(
            "the link's pieces are not this puzzle's, whatever the colours are called"
        )
    return max(boards, key=lambda board: _agreement(board, puzzle, linked))


def _renamings(
    sets: Sequence[list[Edges]], signatures: Sequence[Signatures]
) -> Iterator[dict[Label, Label]]:
    """Yield candidate mappings from the first set's colours to the second's.

    `signatures` has a number for each colour of each set. Only colours with equal numbers are
    mapped to each other.
    """
    check_time()
    before = 0
    while before != (before := len(set(signatures[0].values()))):
        signatures = [_refined(*both) for both in zip(sets, signatures, strict=True)]
    theirs, ours = signatures
    if (alike := Counter(theirs.values())) != Counter(ours.values()):
        return
    if (ambiguous := next((it for it in theirs if alike[theirs[it]] > 1), None)) is None:
        by_signature = {signature: label for label, signature in ours.items()}
        yield {label: by_signature[signature] for label, signature in theirs.items()}
        return
    same = [label for label in ours if ours[label] == theirs[ambiguous]]
    for label in sorted(same, key=lambda label: label != ambiguous):
        fresh = hash((theirs[ambiguous], len(same)))
        yield from _renamings(sets, [theirs | {ambiguous: fresh}, ours | {label: fresh}])


def _refined(pieces: list[Edges], signatures: Signatures) -> Signatures:
    """Return a new signature for each colour, by one round of colour refinement.

    It is a hash of the signatures round each piece that has the colour, starting from that edge.
    """
    contexts = defaultdict(list)
    for edges in pieces:
        for turns in range(4):
            turned = edges[turns:] + edges[:turns]
            contexts[turned[0]].append(tuple(map(signatures.__getitem__, turned)))
    return {label: hash(tuple(sorted(contexts[label]))) for label in signatures}


def _laid(puzzle: Puzzle, linked: Puzzle, names: dict[Label, Label]) -> Solution | None:
    """Return the link's board in the puzzle's pieces, with its colours renamed by `names`.

    Return None if some cell finds no unused piece. Among twins, a cell gets the one that is pinned
    there, or else the one whose number the link gives.
    """
    placements = defaultdict(list)
    for number, piece in enumerate(puzzle.pieces, 1):
        for turns in range(1 if puzzle.moves == "fixed" else 4):
            placements[tuple(puzzle.fit.shown(piece, turns))].append(
                Placement(piece, number, turns, False)
            )
    pinned = {(pin.row - 1) * puzzle.columns + pin.column - 1: pin for pin in puzzle.pins}
    cells: list[Placement | None] = [None] * (puzzle.rows * puzzle.columns)
    link, used = linked.source.link, dict[int, int]()
    assert link
    for index, cell in sorted(enumerate(linked.source.cells), key=lambda it: it[1] not in pinned):
        pin, number = pinned.get(cell, Pin(0, 0, 0)), link.numbers[index] if link.numbers else 0
        shown = tuple(map(names.__getitem__, linked.pieces[index].edges))
        if not (free := [it for it in placements[shown] if it.number not in used]):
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
    """Return how many of the puzzle's pins, and of the link's piece numbers, the board keeps."""
    at = [(pin, board.grid[pin.row - 1][pin.column - 1]) for pin in puzzle.pins]
    pins = sum(it.number == pin.piece and pin.turns in (None, it.turns) for pin, it in at if it)
    laid = (puzzle.number_of(it.number - 1) for row in board.grid for it in row if it)
    return pins, sum(map(int.__eq__, laid, linked.source.numbers))
