"""Reading and writing the project's own JSON format for puzzles."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, cast

from jigsaw_sat.compiler.discovery import discover
from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats import clause_json
from jigsaw_sat.formats.inference.fit import stated_fit
from jigsaw_sat.formats.json_extras import with_extras
from jigsaw_sat.formats.json_parser import expect, optional, parse_object, require_version
from jigsaw_sat.formats.label_json import parse_label, parse_row, row_data
from jigsaw_sat.formats.nested import json_table
from jigsaw_sat.model.costs import refuse_costs
from jigsaw_sat.model.fits import BorderFit, EqualFit, Fit, MatchFit, OppositeFit, PairFit
from jigsaw_sat.model.pieces import FOUR_SIDES, Edge, Face, Label, Piece, Shape, piece_with_face
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import NO_FRAME, SUPPLIES, Rules, parse_rules
from jigsaw_sat.model.source import Source
from jigsaw_sat.support.deadline import timed
from jigsaw_sat.support.limits import (
    MAX_PICTURE_CHARACTERS,
    MAX_PIECE_SIZE,
    MAX_PIECES,
    require_at_most,
)
from jigsaw_sat.support.text import listed, quoted

VERSION = 3

_KEYS = [
    "version",
    "rows",
    "columns",
    "moves",
    "frame",
    "fit",
    "pairs",
    "pins",
    "upright",
    "distinct",
    "borders",
    "stock",
    "pieces",
    "clauses",
]
_PIECE_KEYS = ("edges", "face", "name")
_MOST_WARNINGS = 3


def dumps(puzzle: Puzzle) -> str:
    """Return the puzzle as JSON text, with one piece or clause on each line.

    A `match` function is asked about every pair that could fit, so that the pairs can be stored.
    """
    data = to_data(puzzle)

    def text(key: str) -> str:
        if key not in ("pieces", "clauses"):
            return json.dumps(data[key])
        return "[\n    " + ",\n    ".join(map(json.dumps, timed(data[key]))) + "\n  ]"

    return "{\n" + ",\n".join(f'  "{key}": {text(key)}' for key in data) + "\n}\n"


def to_data(puzzle: Puzzle) -> dict[str, Any]:
    """Return the puzzle as the dict that its JSON holds. A puzzle with costs is refused."""
    refuse_costs(fit := puzzle.fit)
    names: dict[Label, str] = {}
    pairs = fit.pairs if type(fit) is PairFit else ()
    if isinstance(fit, MatchFit):
        discover(puzzle)
        edges = dict.fromkeys(edge for piece in puzzle.pieces for edge in piece.edges)
        names = {edge: f"{edge.shape.value}{n}" for n, edge in enumerate(edges, 1)}
        names |= {edge: "flat" for edge in edges if puzzle.is_frame(edge)}
        names[Shape.FLAT] = "flat"
        pairs = tuple((e, m) for e in edges for m in fit.mates(e) if fit.leads(e, cast(Edge, m)))

    def text(label: Label) -> str | list[str]:
        return row_data(label) if isinstance(label, tuple) else names.get(label, str(label))

    def piece_data(piece: Piece) -> dict[str, Any]:
        named = {} if piece.name is None else {"name": str(piece.name)}
        if puzzle.borders and piece.face:
            return {**named, "face": [row_data(row) for row in piece.face]}
        return {**named, "edges": [text(label) for label in piece.edges]}

    return {
        # Older releases can still open any puzzle that needs nothing new.
        "version": 3 if puzzle.clauses else 2 if puzzle.supply else 1,
        "rows": puzzle.rows,
        "columns": puzzle.columns,
        "moves": puzzle.moves,
        "frame": None if puzzle.frame is None else text(puzzle.frame),
        "fit": PairFit.name if isinstance(fit, MatchFit) else fit.name,
        "pairs": [[text(one), text(other)] for one, other in pairs],
        "pins": [str(pin) for pin in puzzle.pins],
        "upright": puzzle.upright,
        "distinct": puzzle.distinct,
        "borders": puzzle.borders,
        **({"stock": puzzle.supply} if puzzle.supply else {}),
        "pieces": [piece_data(piece) for piece in puzzle.pieces],
        **({"clauses": clause_json.to_data(puzzle)} if puzzle.clauses else {}),
    }


def recognises(lines: Sequence[str]) -> bool:
    """Return whether the lines are JSON with this format's keys.

    Any other JSON is left to `json_table`.
    """
    if not json_table.recognises(lines):
        return False
    text = "\n".join(lines)
    has_rules = re.search(r'"(?:version|moves|frame|fit|pairs|pins|borders)"\s*:', text)
    has_pieces = re.search(r'"(?:edges|face|board)"\s*:\s*[\["]|"pieces"\s*:\s*\[\s*\]', text)
    return bool(has_rules and (has_pieces or "[" not in text))


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    """Parse the lines of a JSON puzzle into a Puzzle. `rules` override the file's own."""
    text = "\n".join(lines)
    if (listed_pieces := text.count('"edges"') + text.count('"face"')) > MAX_PIECES:
        listed_pieces = sum(1 for _ in re.finditer(r'"(?:edges|face)"\s*:', text))
    require_at_most(listed_pieces, MAX_PIECES, "the number of pieces")
    return from_data(parse_object(text, "the puzzle"), rules)


def from_data(data: dict[str, Any], rules: Rules) -> Puzzle:
    """Return the Puzzle that parsed JSON describes. `rules` override those in the data."""
    if "board" in data and "pieces" not in data:
        raise InvalidPuzzle("this is a solution, not a puzzle: give the file that was solved")
    require_version(data.get("version"), VERSION, "puzzle")
    _require_known([key for key in data if _is_misspelt(key)], _KEYS, "the puzzle")
    borders = optional(data, "borders", str)
    if borders not in (None, "shared", "dropped"):
        raise InvalidPuzzle(f"borders must be shared, dropped or null, not {quoted(borders or '')}")
    allowed = () if borders else ("frame", "fit", "pairs", "halves", "family")
    sized = ("rows", "columns") if rules.supply else ()
    rules.require_only("moves", "pins", *SUPPLIES, *allowed, *sized, subject="this JSON puzzle")
    rules = rules.with_family()
    if (stock := optional(data, "stock", str)) not in (None, *SUPPLIES):
        raise InvalidPuzzle(
            f"stock must be {listed(SUPPLIES, last='or')}, not {quoted(stock or '')}"
        )
    items = expect(data.get("pieces"), list, "pieces")
    if borders:
        _require_few_characters(items)
    stated = parse_rules(
        rows=expect(data.get("rows"), int, "rows"),
        columns=expect(data.get("columns"), int, "columns"),
        moves=optional(data, "moves", str),
        pins=[expect(pin, str, "each pin") for pin in optional(data, "pins", list) or ()],
    )
    pieces = [
        _piece(item, f"piece {number}", bool(borders))
        for number, item in timed(enumerate(items, 1))
    ]
    frame: Label | None = None
    if rules.frame not in (None, NO_FRAME):
        frame = rules.frame
    elif rules.frame is None and data.get("frame") is not None:
        frame = (parse_row if borders else parse_label)(data["frame"], "frame")
    if borders:
        _require_one_size(pieces, frame, least=2 if borders == "shared" else 3)
    rules = rules.over(stated)
    puzzle = Puzzle(
        pieces=tuple(pieces),
        rows=rules.rows or 0,
        columns=rules.columns or 0,
        fit=_fit(data, rules, pieces, bool(borders)),
        frame=frame,
        moves=rules.moves or "turn",
        pins=rules.pins,
        upright=bool(optional(data, "upright", bool)),
        distinct=bool(optional(data, "distinct", bool)),
        borders=None if borders is None else "shared" if borders == "shared" else "dropped",
        supply=rules.supply or stock,
        source=Source(warnings=() if borders else _two_spellings(pieces, data)),
    )
    if data.get("clauses") is not None:
        puzzle = clause_json.added(data["clauses"], puzzle)
    return with_extras(puzzle, data, _KEYS)


def _two_spellings(pieces: Sequence[Piece], data: dict[str, Any]) -> tuple[str, ...]:
    """Return a warning for labels that look the same, and differ only in Unicode normalisation.

    They stay two labels, since a stored file must keep its meaning.
    """
    paired = (it for pair in data.get("pairs") or () if isinstance(pair, list) for it in pair)
    labels = {*chain.from_iterable(piece.edges for piece in pieces)}
    labels.update(it for it in chain(paired, [data.get("frame")]) if isinstance(it, str))
    spellings = defaultdict(list)
    for label in sorted(it for it in labels if not it.isascii()):
        spellings[unicodedata.normalize("NFC", label)].append(json.dumps(label))
    return tuple(
        f"the label {quoted(label)} is spelt in ways that look alike but are different labels, "
        f"{listed(ways)}: if one is meant, normalise the file to NFC"
        for label, ways in spellings.items()
        if len(ways) > 1
    )[:_MOST_WARNINGS]


def _is_misspelt(key: str) -> bool:
    """Return whether an unknown key is so close to a known one that it is probably a typo.

    To go on without such a key would surely give a wrong answer.
    """
    if key in _KEYS or key in ("hints", "clues"):
        return False
    from difflib import get_close_matches

    return bool(get_close_matches(key.lower(), _KEYS, cutoff=0.75))


def _require_few_characters(items: list[Any]) -> None:
    """Raise TooLarge if a face in these JSON pieces, or all of them together, is too large."""
    faces = [item.get("face") for item in items if isinstance(item, dict)]
    sizes = [len(face) for face in faces if isinstance(face, list)]
    require_at_most(max(sizes, default=0), MAX_PIECE_SIZE, "the piece size")
    require_at_most(
        sum(size**2 for size in sizes), MAX_PICTURE_CHARACTERS, "the number of characters"
    )


def _require_known(data: Iterable[str], keys: Sequence[str], where: str) -> None:
    for key in data:
        if key not in keys:
            raise InvalidPuzzle(
                f"{where} has the unknown key {quoted(key)}; keys: {listed(keys, 20)}"
            )


def _piece(item: object, where: str, has_face: bool) -> Piece:
    """Parse one item of `pieces` into a Piece. `where` names it in errors."""
    data = expect(item, dict, where)
    _require_known(data, _PIECE_KEYS, where)
    name = None if data.get("name") is None else parse_label(data["name"], f"the name of {where}")
    if ("edges" if has_face else "face") in data:
        raise InvalidPuzzle(f"{where}: pieces have a face if borders is set, and edges if not")
    if has_face:
        where = f"the face of {where}"
        face: Face = tuple(parse_row(row, where) for row in expect(data.get("face"), list, where))
        if not face or any(len(row) != len(face) for row in face):
            raise InvalidPuzzle(f"{where} is not a square")
        return piece_with_face(face, name)
    edges = expect(data.get("edges"), list, f"the edges of {where}")
    if len(edges) != 4:
        raise InvalidPuzzle(f"{where} has {len(edges)} edges, not 4: {FOUR_SIDES}")
    return Piece([parse_label(label, f"each edge of {where}") for label in edges], name=name)


def _require_one_size(pieces: Sequence[Piece], frame: Any, least: int) -> None:
    """Raise InvalidPuzzle unless all faces and the frame have one size, of `least` or more."""
    sizes = {len(piece.edges[0]) for piece in pieces}
    if frame is not None:
        sizes.add(len(frame))
    if len(sizes) > 1 or min(sizes, default=least) < least:
        cause = f"the faces and the frame must have one size, from {least} up"
        raise InvalidPuzzle(f"{cause}, but have {listed(sorted(sizes))}")


def _fit(data: dict[str, Any], rules: Rules, pieces: Sequence[Piece], has_faces: bool) -> Fit:
    """Return the Fit that `rules` state, or else the one that the JSON's `fit` and `pairs` give."""
    if rules.pairs or rules.halves:
        return stated_fit(pieces, rules)
    pairs = [] if rules.fit else optional(data, "pairs", list) or []
    names = ["borders"] if has_faces else ["equal", "opposite", "pairs"]
    name = rules.fit or optional(data, "fit", str) or (names[-1] if pairs else names[0])
    if name not in names:
        raise InvalidPuzzle(f"fit must be {listed(names, last='or')} here, not {quoted(name)}")
    if name == "pairs":
        if any(len(expect(pair, list, "each pair")) != 2 for pair in pairs):
            raise InvalidPuzzle("each pair must be a list of two labels")
        return PairFit(
            (parse_label(a, "a paired label"), parse_label(b, "a paired label")) for a, b in pairs
        )
    if pairs:
        raise InvalidPuzzle(f"pairs are given, so fit must be pairs, not {name}")
    return OppositeFit(pieces) if name == "opposite" else BorderFit() if has_faces else EqualFit()
