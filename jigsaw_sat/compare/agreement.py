"""The puzzles of a comparison, their expected answers, and whether the runs agree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from jigsaw_sat.compare.records import ANSWERED, COUNTS, Record
from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.json_parser import expect, optional, parse_object
from jigsaw_sat.support.text_input import blaming, read_lines

_EXPECTED = ".expected.json"
_EXPECTED_ANSWER = "the expected answer"
_NOT_PUZZLES = (_EXPECTED, ".out", ".md", ".svg", ".png", ".pdf", ".cnf")


def puzzle_files(paths: Sequence[str]) -> list[Path]:
    """Return the files among `paths`, and the likely puzzles directly inside its folders.

    Raise InvalidPuzzle if a folder has none.
    """
    files = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
            continue
        visible = (it for it in sorted(path.iterdir()) if not it.name.startswith("."))
        inside = [it for it in visible if it.is_file() and not it.name.endswith(_NOT_PUZZLES)]
        if not inside:
            raise InvalidPuzzle("this folder has no puzzle directly in it", source=str(path))
        files += inside
    return list(dict.fromkeys(files))


def expected_answer(file: Path) -> dict[str, Any]:
    """Return the known facts about a puzzle file, from NAME.expected.json or NAME.out beside it.

    The keys are among "solvable", "picture" and the three counts. NAME.out holds the picture.
    """
    known: dict[str, Any] = {}
    if (path := file.with_suffix(_EXPECTED)).is_file():
        with blaming(str(path)):
            data = parse_object("\n".join(read_lines(path)), "the expected answer")
            known = {name: optional(data, name, int) for name in COUNTS}
            if status := optional(data, "status", str):
                known["solvable"] = status != "impossible"
            if (lines := optional(data, "picture", list)) and status != "ambiguous":
                known["picture"] = "\n".join(expect(line, str, "each line") for line in lines)
    elif (path := file.with_suffix(".out")).is_file():
        known = {"solvable": True, "picture": "\n".join(read_lines(path)).rstrip("\n")}
    return {name: value for name, value in known.items() if value is not None}


def marked(record: Record, known: dict[str, Any]) -> Record:
    """Return the record, marked as wrong if it contradicts the `known` facts of its puzzle."""
    is_wrong = any(known.get(fact, value) != value for fact, value in _claims(record, known))
    return replace(record, wrong=True) if is_wrong else record


def judged(
    records: Sequence[Record], expected: dict[str, dict[str, Any]]
) -> tuple[list[Record], list[str]]:
    """Check the runs against `expected` and one another, and return (records, fault messages).

    The records have their wrong answers marked. There is a message for each failed run and each
    disagreement.
    """
    claims: dict[tuple[str, str], dict[Any, dict[str, None]]] = defaultdict(dict)
    for record in records:
        known = expected.get(record.puzzle, {})
        for fact, value in _claims(record, known):
            if fact in known:
                claims[record.puzzle, fact].setdefault(known[fact], {_EXPECTED_ANSWER: None})
            claims[record.puzzle, fact].setdefault(value, {})[record.contestant] = None
    faults = [f"{r.puzzle}: {r.error}" for r in records if r.status == "error"]
    truths = defaultdict(dict, {puzzle: dict(known) for puzzle, known in expected.items()})
    for (puzzle, fact), values in claims.items():
        if len(values) > 1:
            truths[puzzle].setdefault(fact, _likeliest(fact, values))
            sides = (
                f"{'one' if fact == 'picture' else v} by {', '.join(by)}"
                for v, by in values.items()
            )
            faults.append(f"{puzzle}: the answers differ on {fact}: {'; '.join(sides)}")
    faults += [f"{r.puzzle}: {r.contestant} was wrong" for r in records if r.wrong and not faults]
    return [marked(r, truths[r.puzzle]) for r in records], list(dict.fromkeys(faults))


def _claims(record: Record, known: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield (fact, value) for each thing that the run's answer asserts about its puzzle."""
    if record.status not in ANSWERED or record.status == "best":
        return
    yield "solvable", record.status != "impossible"
    if record.task == "count":
        yield from ((fact, getattr(record, fact)) for fact in COUNTS)
    # An ambiguous puzzle has several right pictures, so these are not held to one another.
    elif "picture" in known and record.picture is not None:
        yield "picture", record.picture


def _likeliest(fact: str, values: dict[Any, dict[str, None]]) -> Any:
    """Return the value to take as true for a fact on which the contestants disagree.

    `values` has the contestants that claim each value. A verified board beats "impossible". A count
    needs more votes than any other, or else the result is -1, so that nobody is right.
    """
    if fact == "solvable":
        return True
    first, second, *_ = sorted(values, key=lambda value: -len(values[value]))
    return first if len(values[first]) > len(values[second]) else -1
