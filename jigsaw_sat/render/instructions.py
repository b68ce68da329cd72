"""The instructions that are printed with the pieces: the aim, the rules and the clues."""

from jigsaw_sat.model.pieces import label_text
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.render.cards import piece_name
from jigsaw_sat.support.text import plural, shortened

_MOVES = {
    "fixed": "Don't turn the pieces.",
    "flip": "Fold each piece on its dashed line and glue it: either side may lie up.",
}
_SUPPLIES = {
    "spare": "Some pieces are left over.",
    "missing": "Some pieces are missing.",
    "reuse": "Print as many of each piece as you need.",
}


def rules(puzzle: Puzzle, is_plain: bool, has_arrows: bool) -> list[str]:
    """Return the sentences that tell a person what board to make, and by which rules."""
    aim = f"Make a board of {plural(puzzle.rows, 'row')} and {plural(puzzle.columns, 'column')}."
    outline = "A side of # lies" if puzzle.borders else "A double line lies"
    said = [
        aim,
        _what_fits(puzzle, is_plain),
        f"{outline} on the outline." * (puzzle.frame is not None),
        "An arrow points to the top." * has_arrows,
        _MOVES.get(puzzle.moves, ""),
        _SUPPLIES.get(puzzle.supply or "", ""),
    ]
    return [sentence for sentence in said if sentence]


def _what_fits(puzzle: Puzzle, is_plain: bool) -> str:
    """Return the sentence that tells a person which sides of pieces may touch."""
    fit, stated = puzzle.fit, puzzle.source.stated
    if puzzle.borders:
        return "Sides that touch show the same characters."
    if fit.name == "equal":
        return "Sides that touch have the same label."
    if fit.name in ("match", "costs"):
        return "Sides that touch have the same number."
    labels = dict.fromkeys(label for piece in puzzle.pieces for label in piece.edges)
    pairs = ((one, other) for one in labels for other in fit.mates(one) if one != other)
    # An example of a teacher's pairs would give one answer away.
    is_halves = fit.name == "opposite" or (stated is not None and not stated.pairs)
    if is_halves and (example := next(pairs, None)):
        one, other = (shortened(label_text(it), 24) for it in example)
        return f"Sides that touch are two halves, such as {one} and {other}."
    blanks = ", or are both blank" * ("" in labels)
    return f"Sides that touch {'make a pair' if is_plain else 'have the same pattern'}{blanks}."


def clues(puzzle: Puzzle) -> list[str]:
    """Return "Clues:" and a phrase for where each pinned piece lies, or nothing without pins."""
    names = (piece_name(puzzle.pieces[pin.piece - 1], pin.piece) for pin in puzzle.pins)
    said = [
        f"{name} in row {pin.row}, column {pin.column}{'.' if pin is puzzle.pins[-1] else ';'}"
        for name, pin in zip(names, puzzle.pins, strict=True)
    ]
    return ["Clues:", *said] if said else []
