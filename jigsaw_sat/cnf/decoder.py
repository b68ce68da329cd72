"""Decoding an outside solver's answer into a Solution, using the comments in an exported CNF."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from jigsaw_sat.cnf.dimacs import VERSION
from jigsaw_sat.cnf.solver_output import read_maxsat_output, read_solver_output
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.errors import Impossible, InvalidPuzzle, Undecided
from jigsaw_sat.formats import puzzle_json
from jigsaw_sat.formats.json_parser import parse_json, parse_object, require_version
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.support.geometry import MOVES
from jigsaw_sat.support.text import quoted
from jigsaw_sat.support.text_input import Readable, blaming, name_of, read_lines, stream_lines

_NUMBER = "([0-9]{1,10})"
_VERSION_LINE = re.compile(f"c jigsaw-sat (?:cnf|export) {_NUMBER}")
_PLACE = re.compile(f"c place ((?:-?[0-9]{{1,10}} )*){_NUMBER}@{_NUMBER},{_NUMBER}:([0-3])(f?)")
_PROBLEM = re.compile(f"p cnf {_NUMBER} {_NUMBER}")


def decode(cnf: Readable, answer: Readable) -> Solution:
    """Return the Solution that a solver's `answer` gives for an exported `cnf` file.

    Each argument is a path, "-" or an open file. Raise InvalidPuzzle if the model does not satisfy
    the formula, Impossible if the solver says that it is unsatisfiable, and Undecided if it gave
    up.
    """
    with blaming(name_of(answer)):
        output = read_lines(answer)
    with blaming(name_of(cnf)):
        lines: Iterator[tuple[int, str]] = enumerate(stream_lines(cnf), 1)
        head = list(islice(lines, 20))
        is_maxsat = any(line.startswith('c recipe {"encoding": "relaxed"') for _, line in head)
        lines = chain(head, lines)
        with blaming(name_of(answer)):
            (satisfiable, model), optimum = (
                read_maxsat_output(output) if is_maxsat else (read_solver_output(output), None)
            )
            true = set(model)
            if clash := next((literal for literal in model if -literal in true), None):
                cause = f"the model makes variable {abs(clash)} both true and false"
                is_last = abs(clash) == abs(model[-1])
                raise InvalidPuzzle(f"{cause}. It may be cut short" if is_last else cause)
        puzzle, chosen, variables, clauses = _read_preamble(lines, true, is_maxsat)
        if satisfiable is None:
            raise Undecided("the solver gave no verdict")
        if not satisfiable:
            raise Impossible("the solver says that the formula is unsatisfiable")
        if not is_maxsat and (highest := max(map(abs, model), default=0)) > variables:
            cause = f"the model has variable {highest}, and the formula has only {variables}"
            raise InvalidPuzzle(cause, source=name_of(answer))
        hard = (item for item in lines if not is_maxsat or item[1].startswith("h"))
        if line := _first_unsatisfied(hard, true, clauses):
            cause = f"the model does not satisfy the clause on line {line} of {name_of(cnf)}"
            if len(model) < variables:
                cause += f". It may be cut short: it has {len(model):,} of {variables:,} variables"
            raise InvalidPuzzle(cause, source=name_of(answer))
        solution = _solution(puzzle, chosen, is_maxsat)
        return solution.proved_best() if solution.cost in (0, optimum) else solution


def _read_preamble(
    lines: Iterator[tuple[int, str]], true: set[int], is_maxsat: bool
) -> tuple[Puzzle, list[Pin], int, int]:
    """Read an export's header, and return (puzzle, true placements, variables, clauses).

    `true` holds the model's literals. The two counts are from the `p` line, and 0 if a MaxSAT file
    has none.
    """
    is_export, data = False, None
    pieces, chosen = [], []
    for number, line in lines:
        line = line.strip()
        try:
            if found := _PLACE.fullmatch(line):
                if all((abs(n) in true) == (n > 0) for n in map(int, found[1].split())):
                    piece, row, column, turns = map(int, found.groups()[1:5])
                    chosen.append(Pin(piece, row, column, turns, bool(found[6])))
            elif found := _VERSION_LINE.fullmatch(line):
                require_version(int(found[1]), VERSION, "CNF")
                is_export = True
            elif is_export and line.startswith("c puzzle "):
                data = parse_object(line.removeprefix("c puzzle "), "the puzzle")
            elif is_export and line.startswith("c piece "):
                pieces.append(parse_object(line.removeprefix("c piece "), "a piece"))
            elif line.startswith("c clause ") and data and isinstance(data.get("clauses"), list):
                data["clauses"].append(parse_json(line.removeprefix("c clause ")))
            elif line and not line.startswith("c"):
                if data is None:
                    raise InvalidPuzzle("this CNF has no puzzle in it: only `export` writes one")
                if not (found := _PROBLEM.fullmatch(" ".join(line.split()))) and not is_maxsat:
                    raise InvalidPuzzle(f"expected 'p cnf VARIABLES CLAUSES', not {quoted(line)}")
                puzzle = puzzle_json.from_data({**data, "pieces": pieces}, Rules())
                variables, clauses = (int(found[1]), int(found[2])) if found else (0, 0)
                return puzzle, chosen, variables, clauses
        except InvalidPuzzle as error:
            error.line = number
            raise
    raise InvalidPuzzle("the file ends before its 'p cnf' line")


def _first_unsatisfied(
    lines: Iterator[tuple[int, str]], true: set[int], clauses: int
) -> int | None:
    """Return the line number of the first clause with no literal in `true`, or None.

    Raise InvalidPuzzle if the lines hold fewer than `clauses` clauses.
    """
    words = set(map(str, true))
    satisfied = False
    seen = 0
    for number, line in lines:
        for word in [] if line.startswith("c") else line.split():
            if word != "0":
                satisfied = satisfied or word in words
            elif satisfied:
                satisfied, seen = False, seen + 1
            else:
                return number
    if seen < clauses:
        raise InvalidPuzzle(f"the file is cut short: it has {seen:,} of its {clauses:,} clauses")
    return None


def _solution(puzzle: Puzzle, chosen: Sequence[Pin], is_maxsat: bool) -> Solution:
    """Return the Solution with the `chosen` placements, or raise InvalidPuzzle if they are wrong.

    If `is_maxsat`, its seams need not fit.
    """
    compiled = CompiledPuzzle(puzzle)
    in_order = sorted(chosen, key=lambda placed: (placed.row, placed.column))
    board = tuple(_tile(compiled, placed) for placed in in_order)
    if not (compiled.relaxed.admits if is_maxsat else compiled.whole.accepts)(board):
        raise InvalidPuzzle("the model is no board of the puzzle: the CNF has been altered")
    return (compiled.catalogue if is_maxsat else compiled).solution(board, None)


def _tile(compiled: CompiledPuzzle, placed: Pin) -> int:
    """Return the tile that a placement shows, or -1 if the puzzle has no such piece or move.

    Piece 0 stands for a hole.
    """
    catalogue, puzzle = compiled.catalogue, compiled.puzzle
    if placed.piece == 0:
        return -1 if catalogue.hole is None else catalogue.hole
    exists = placed.piece <= len(puzzle.pieces) and placed.move in MOVES[puzzle.moves]
    return catalogue.tile_of(placed.piece - 1, placed.move or 0) if exists else -1
