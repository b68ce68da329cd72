"""The fingerprint by which a checkpoint recognises its puzzle.

Checkpoints on users' disks hold these fingerprints, so the result for a given puzzle must never
change. That is why this file shares no code with the puzzle's JSON form, which may change.
"""

import hashlib
import json
from dataclasses import fields
from typing import Any

from jigsaw_sat.compiler.discovery import discover
from jigsaw_sat.model.fits import MatchFit, PairFit
from jigsaw_sat.model.pieces import Label, Shape
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support.text import characters

_KEYS = {"supply": "stock"}
_PLAIN_RULES = ("rows", "columns", "moves", "upright", "distinct", "borders")


def fingerprint(puzzle: Puzzle) -> str:
    """Return a hexadecimal digest of the puzzle's pieces and of every rule."""
    fit, pairs = puzzle.fit.name, puzzle.fit.pairs if type(puzzle.fit) is PairFit else ()
    names: dict[Label, str] = {Shape.FLAT: "flat"} if puzzle.frame is Shape.FLAT else {}
    if isinstance(puzzle.fit, MatchFit):
        discover(puzzle)
        edges = dict.fromkeys(edge for piece in puzzle.pieces for edge in piece.edges)
        names |= {e: names.get(e.shape, f"{e.shape.value}{n}") for n, e in enumerate(edges, 1)}
        outward = (edge for edge in edges if edge.shape is not Shape.INWARD)
        fit, pairs = "pairs", tuple((e, mate) for e in outward for mate in puzzle.fit.mates(e))

    def text(label: Label) -> str | tuple[str, ...]:
        if isinstance(label, tuple):
            return "".join(label) if characters("".join(label)) == label else label
        return names.get(label, str(label))

    data: dict[str, Any] = {
        "version": 1,
        **{rule: getattr(puzzle, rule) for rule in _PLAIN_RULES},
        "frame": None if puzzle.frame is None else text(puzzle.frame),
        "fit": fit,
        "pairs": [[text(one), text(other)] for one, other in pairs],
        "pins": [str(pin) for pin in puzzle.pins],
        "pieces": [
            ({} if p.name is None else {"name": str(p.name)})
            | ({"face": [*map(text, p.face)]} if puzzle.borders and p.face else {})
            | ({} if puzzle.borders and p.face else {"edges": [*map(text, p.edges)]})
            for p in puzzle.pieces
        ],
    }
    # A rule that Puzzle gains later counts only where it is set, so old fingerprints still hold.
    for rule in fields(puzzle):
        if rule.name not in (*data, "source") and getattr(puzzle, rule.name) != rule.default:
            data[_KEYS.get(rule.name, rule.name)] = getattr(puzzle, rule.name)
    return digest(json.dumps(data, sort_keys=True))


def digest(text: str) -> str:
    """Return the first 32 hexadecimal digits of the text's SHA-256 hash."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]
