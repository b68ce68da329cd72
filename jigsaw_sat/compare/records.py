"""The record of one run, and the CSV file that holds such records."""

import csv
import io
import math
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, get_args

from jigsaw_sat.errors import InvalidPuzzle, JigsawWarning
from jigsaw_sat.support.files import start_of
from jigsaw_sat.support.text import digits, printable, quoted
from jigsaw_sat.support.text_input import blaming, read_lines

ANSWERED = ("solved", "counted", "impossible", "best")
STATUSES = (*ANSWERED, "undecided", "too large", "unable", "error")
TASKS = ("solve", "count", "best")
COUNTS = ("solutions", "boards", "arrangements")

_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Record:
    """The settings, answer and measurements of one run of one backend on one puzzle.

    Its fields, less the picture, are the CSV's columns and the JSON's keys.
    """

    puzzle: str
    task: str
    backend: str
    shuffle: int
    repeat: int
    status: str = "undecided"  # one of STATUSES
    seconds: float = 0.0
    presolve_seconds: float = 0.0
    encode_seconds: float = 0.0
    search_seconds: float = 0.0
    peak_memory: int = 0
    variables: int = 0
    clauses: int = 0
    conflicts: int | None = None  # None if the solver does not tell
    placements: int = 0
    presolved: bool = False
    solutions: int | None = None
    boards: int | None = None
    arrangements: int | None = None
    error: str | None = None
    encoding: str | None = None
    cpu_seconds: float = 0.0
    wrong: bool = False
    # For the task "best".
    matched: int | None = None
    seams: int | None = None
    # How it was run, so that each row stands on its own.
    timeout: float = 0.0
    seed: int = 0
    with_presolve: bool = True
    version: str | None = None
    backend_version: str | None = None
    python: str | None = None
    machine: str | None = None
    picture: str | None = None

    @property
    def contestant(self) -> str:
        """The backend's name, followed by "/ENCODING" unless the encoding is the default."""
        is_default = self.encoding in (None, "seams")
        return self.backend if is_default else f"{self.backend}/{self.encoding}"

    @property
    def key(self) -> tuple[object, ...]:
        """The run's identity in its experiment: puzzle, task, contestant, shuffle and repeat."""
        return printable(self.puzzle), self.task, self.contestant, self.shuffle, self.repeat

    @property
    def scores(self) -> bool:
        """Whether the run gave an answer that is not known to be wrong."""
        return self.status in ANSWERED and not self.wrong

    def to_data(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _TYPES}


_TYPES: dict[str, Any] = {
    f.name: (*get_args(f.type), f.type)[0] for f in fields(Record) if f.name != "picture"
}
_MAY_BE_BLANK = {f.name for f in fields(Record) if f.default is None}


def to_csv(records: Iterable[Record], with_header: bool = True) -> str:
    """Return the records as CSV text, one row for each."""

    def inert(value: object) -> object:
        """Return the value for a cell, with `'` before text that a spreadsheet would run."""
        if not isinstance(value, str):
            return digits(value) if type(value) is int else value
        return ("'" if value.lstrip().startswith(_FORMULA_STARTS) else "") + printable(value)

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    if with_header:
        writer.writerow(_TYPES)
    writer.writerows(map(inert, record.to_data().values()) for record in records)
    return text.getvalue()


def is_saved_runs(path: Path) -> bool:
    """Return whether the file starts with the header that `compare --csv` writes."""
    return b"puzzle,task,backend," in start_of(str(path), 30).replace(b'"', b"")


def has_other_columns(path: str) -> bool:
    """Return whether the CSV file has columns that `to_csv` would not write again."""
    return not {*next(csv.reader(read_lines(path)))} <= _TYPES.keys()


def read_csv(path: str) -> list[Record]:
    """Return the file's runs. A last line that a kill cut short is dropped, with a warning."""
    with blaming(path):
        rows = csv.DictReader(lines := read_lines(path))
        try:
            found = [(rows.line_num, row) for row in rows]
        except csv.Error as error:
            raise InvalidPuzzle(f"this is not valid CSV: {error}", rows.line_num) from None
        if not set(rows.fieldnames or ()) >= {*list(_TYPES)[:7]}:
            raise InvalidPuzzle("this is not a file that `compare --csv` wrote", 1)
        if found and None in found[-1][1].values() and lines[-1]:
            message = f"{path}, line {found.pop()[0]}: this run is cut short, and is left out"
            warnings.warn(message, JigsawWarning, stacklevel=2)
        return [_record(row, line) for line, row in found if any(row.values())]


def read_together(paths: Iterable[str]) -> list[Record]:
    """Read several CSV files of runs into one list, taking each file only once.

    If a file has runs that an earlier one has too, its runs are renumbered as further repeats.
    """
    runs: list[Record] = []
    for path in {os.path.realpath(path): path for path in paths}.values():
        own = read_csv(path)
        is_again = not {run.key for run in runs}.isdisjoint(run.key for run in own)
        first = 1 + max(run.repeat for run in runs) if is_again else 0
        runs += [replace(run, repeat=first + run.repeat) for run in own]
    return runs


def by_processor_time(records: Iterable[Record]) -> list[Record]:
    """Return the records with `seconds` set to the processor time, for each that answered.

    Raise InvalidPuzzle if such a run has no processor time.
    """
    timed = [replace(run, seconds=run.cpu_seconds) if run.scores else run for run in records]
    if untimed := next((run for run in timed if run.scores and not run.seconds), None):
        raise InvalidPuzzle(f"the run on {untimed.puzzle} has no cpu_seconds: use --clock wall")
    return timed


def _record(row: dict[Any, Any], line: int) -> Record:
    """Parse a CSV row into a Record. Raise InvalidPuzzle, naming the `line`, if it is invalid."""
    if None in row.values() or any(row.get(None, ())):
        raise InvalidPuzzle("this row does not have a cell for each column", line)
    values: dict[str, Any] = {}
    for name in (name for name in _TYPES if name in row):
        if (text := row[name]).strip() or name not in _MAY_BE_BLANK:
            try:
                values[name] = _value(name, text)
            except ValueError:
                shown = f"hold {quoted(text)}" if text.strip() else "be blank"
                raise InvalidPuzzle(f"the column {name} can't {shown}", line) from None
    run = Record(**values)
    if run.status in ANSWERED and not run.seconds:
        raise InvalidPuzzle("this run has an answer, but took no time", line)
    return run


def _value(name: str, text: str) -> object:
    """Parse a cell's text for the column `name`. Raise ValueError if no run could give it."""
    column_type = _TYPES[name]
    if column_type is bool:
        return ["false", "true"].index(text.lower()) == 1
    if column_type is str:
        if not text or text not in {"status": STATUSES, "task": TASKS}.get(name, (text,)):
            raise ValueError
        is_inert = text[0] == "'" and text[1:].lstrip().startswith(_FORMULA_STARTS)
        return text[1:] if is_inert else text
    if not 0 <= (number := column_type(text)) < math.inf and name != "seed":
        raise ValueError
    return number


def append_csv(path: str, record: Record) -> None:
    """Append the record to the CSV file at once, so that a kill loses no run that has ended."""
    with open(path, "a", encoding="utf-8", newline="") as file:
        file.write(to_csv([record], with_header=False))
