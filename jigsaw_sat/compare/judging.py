"""The puzzles of a comparison, their expected answers, and whether the runs agree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from jigsaw_sat.compare.experiment import ANSWERED, COUNTS, Record
from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.json_reading import expect, optional, parse_object
from jigsaw_sat.support.decoding import blaming, read_lines

_EXPECTED = ".expected.json"
_NOT_PUZZLES = (_EXPECTED, ".out", ".md", ".svg", ".png", ".cnf")


class Score(NamedTuple):
    backend: str
    task: str
    runs: int
    answered: int
    wins: int
    # The mean time, with each unanswered run at twice the limit.
    par2: float


def puzzle_files(paths: Sequence[str]) -> list[Path]:
    """The files named, and those directly inside the folders named."""
    files = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
            continue
        inside = [file for file in sorted(path.iterdir()) if file.is_file()]
        inside = [
            f for f in inside if not (f.name.startswith(".") or f.name.endswith(_NOT_PUZZLES))
        ]
        if not inside:
            raise InvalidPuzzle("this folder has no puzzle directly in it", source=str(path))
        files += inside
    return list(dict.fromkeys(files))


def expected_answer(file: Path) -> dict[str, Any]:
    """What is known of a puzzle, from NAME.expected.json or the picture in NAME.out beside it."""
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


def disagreements(records: Sequence[Record], expected: dict[str, dict[str, Any]]) -> Iterator[str]:
    """Each failure, and each fact on which runs differ from one another or from what is known."""
    claims: dict[tuple[str, str], dict[Any, dict[str, None]]] = defaultdict(dict)

    def claim(puzzle: str, fact: str, value: Any, by: str) -> None:
        claims[puzzle, fact].setdefault(value, {})[by] = None

    for puzzle, known in expected.items():
        for fact, value in known.items():
            claim(puzzle, fact, value, "the expected answer")
    for record in records:
        if record.status == "error":
            yield f"{record.puzzle}: {record.error}"
        elif record.status in ANSWERED:
            claim(record.puzzle, "solvable", record.status != "impossible", record.backend)
            # An ambiguous puzzle has several right pictures, so these are not held to each other.
            facts = (
                COUNTS if record.task == "count" else expected[record.puzzle].keys() & {"picture"}
            )
            for fact in facts:
                claim(record.puzzle, fact, getattr(record, fact), record.backend)
    for (puzzle, fact), values in claims.items():
        if len(values) > 1:
            sides = (
                f"{'one' if fact == 'picture' else value} by {', '.join(by)}"
                for value, by in values.items()
            )
            yield f"{puzzle}: the answers differ on {fact}: {'; '.join(sides)}"


def par2(record: Record, timeout: float) -> float:
    return record.seconds if record.status in ANSWERED else 2 * timeout


def grouped(records: Sequence[Record]) -> dict[tuple[str, str], dict[str, list[Record]]]:
    """Runs by (puzzle, task), and then by backend."""
    groups: dict[tuple[str, str], dict[str, list[Record]]] = defaultdict(dict)
    for record in records:
        groups[record.puzzle, record.task].setdefault(record.backend, []).append(record)
    return groups


def typical(runs: Sequence[Record], timeout: float) -> Record:
    """The run of median time."""
    return sorted(runs, key=lambda run: par2(run, timeout))[len(runs) // 2]


def winner(by_backend: dict[str, list[Record]], timeout: float) -> str | None:
    """Nobody wins a puzzle that nobody answered, or that presolve did."""
    best = min(
        (typical(runs, timeout) for runs in by_backend.values()), key=lambda r: par2(r, timeout)
    )
    return best.backend if best.status in ANSWERED and not best.presolved else None


def scores(records: Sequence[Record], timeout: float) -> list[Score]:
    wins = [(winner(runs, timeout), task) for (_, task), runs in grouped(records).items()]
    found = []
    for backend, task in dict.fromkeys((record.backend, record.task) for record in records):
        runs = [record for record in records if (record.backend, record.task) == (backend, task)]
        answered = sum(run.status in ANSWERED for run in runs)
        mean = fmean(par2(run, timeout) for run in runs)
        found.append(Score(backend, task, len(runs), answered, wins.count((backend, task)), mean))
    return sorted(found, key=lambda score: (score.task != "solve", score.par2))
