"""DIMACS files that carry their puzzle, and the way back from an outside solver's answer."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import IO

from jigsaw_sat.cnf.encoding import Encoding, encode
from jigsaw_sat.cnf.solver_output import read_solver_output
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.errors import Impossible, InvalidPuzzle, TooLarge, Undecided
from jigsaw_sat.extension.registry import advise_on
from jigsaw_sat.formats import puzzle_json
from jigsaw_sat.formats.json_reading import parse_object, require_version
from jigsaw_sat.model.pieces import Pin
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.support.deadline import Deadline, timed
from jigsaw_sat.support.decoding import Readable, blaming, name_of, read_lines, stream_lines
from jigsaw_sat.support.files import whole_file
from jigsaw_sat.support.geometry import FLIPPED, MOVES
from jigsaw_sat.support.log import stage
from jigsaw_sat.support.text import quoted

VERSION = 1

_NUMBER = "([0-9]{1,10})"
_SIGNATURE = re.compile(f"c jigsaw-sat cnf {_NUMBER}")
_PLACE = re.compile(f"c place {_NUMBER} {_NUMBER}@{_NUMBER},{_NUMBER}:([0-3])(f?)")
_PROBLEM = re.compile(f"p cnf {_NUMBER} {_NUMBER}")


def export(
    puzzle: Puzzle,
    file: str | os.PathLike[str] | IO[str],
    *,
    presolve: bool = True,
    keep_symmetry: bool = False,
    timeout: float | None = None,
) -> None:
    """Write the CNF. With `keep_symmetry`, its models on `c p show` are the boards, one to one."""
    with Deadline(timeout), ExitStack() as stack:
        compiled = CompiledPuzzle(puzzle)
        symmetry = None if keep_symmetry else compiled.symmetry
        try:
            instance = compiled.reduced(symmetry, presolve)
        except Impossible:  # let the outside solver find that out for itself
            instance = compiled.broken(symmetry)
        if isinstance(file, str | os.PathLike):
            file = stack.enter_context(whole_file(file))
        with stage("encode"):
            write_dimacs(compiled, instance, file)


def write_dimacs(compiled: CompiledPuzzle, instance: Instance, file: IO[str]) -> None:
    """All comments come before the `p` line, as the strictest parsers want."""
    try:
        encoding = encode(instance)
    except TooLarge as error:
        raise advise_on(error) from None

    # The clauses are made twice, so that they are never all in memory.
    clauses = sum(1 if clause else 2 for clause in timed(encoding.clauses()))
    file.writelines(f"c {comment}\n" for comment in timed(_comments(compiled, encoding)))
    file.write(f"p cnf {max(encoding.variables, 1)} {clauses}\n")
    for clause in timed(encoding.clauses()):
        # Not every parser takes an empty clause.
        file.write(" ".join(map(str, clause)) + " 0\n" if clause else "1 0\n-1 0\n")


def _comments(compiled: CompiledPuzzle, encoding: Encoding) -> Iterator[str]:
    catalogue = compiled.catalogue
    data = puzzle_json.to_data(compiled.puzzle)
    pieces = data.pop("pieces")
    yield f"jigsaw-sat cnf {VERSION}"
    yield f"puzzle {json.dumps(data)}"
    yield from (f"piece {json.dumps(piece)}" for piece in pieces)
    for cell in range(encoding.instance.cells):
        row, column = divmod(cell, encoding.instance.columns)
        for tile, variable in encoding.place(cell).items():
            piece = -1 if tile == catalogue.hole else catalogue.first_piece[catalogue.kind_of[tile]]
            flipped, turns = divmod(catalogue.move_of[tile], FLIPPED)
            yield f"place {variable} {Pin(piece + 1, row + 1, column + 1, turns, bool(flipped))}"
    shown = range(1, encoding.placements + 1)
    yield " ".join(["p show", *map(str, shown), "0"])


def decode(cnf: Readable, answer: Readable) -> Solution:
    """The solution in a solver's `answer` to an exported `cnf`: paths, "-" or open files.

    A model that does not satisfy the formula is InvalidPuzzle. The solver's other verdicts
    are raised as Impossible and Undecided.
    """
    with blaming(name_of(answer)):
        satisfiable, model = read_solver_output(read_lines(answer))
        true = set(model)
        if clash := next((literal for literal in model if -literal in true), None):
            raise InvalidPuzzle(f"the model makes variable {abs(clash)} both true and false")
    with blaming(name_of(cnf)):
        lines = enumerate(stream_lines(cnf), 1)
        puzzle, chosen, variables, clauses = _read_preamble(lines, true)
        if satisfiable is None:
            raise Undecided("the solver gave no verdict")
        if not satisfiable:
            raise Impossible("the solver says that the formula is unsatisfiable")
        if (highest := max(map(abs, model), default=0)) > variables:
            cause = f"the model has variable {highest}, and the formula has only {variables}"
            raise InvalidPuzzle(cause, source=name_of(answer))
        if line := _first_unsatisfied(lines, true, clauses):
            cause = f"the model does not satisfy the clause on line {line} of {name_of(cnf)}"
            raise InvalidPuzzle(cause, source=name_of(answer))
        return _solution(puzzle, chosen)


def _read_preamble(
    lines: Iterator[tuple[int, str]], true: set[int]
) -> tuple[Puzzle, list[Pin], int, int]:
    """The puzzle, the placements that are true, and the numbers on the `p` line."""
    signed, data = False, None
    pieces, chosen = [], []
    for number, line in lines:
        line = line.strip()
        try:
            if found := _PLACE.fullmatch(line):
                variable, piece, row, column, turns = map(int, found.groups()[:5])
                if variable in true:
                    chosen.append(Pin(piece, row, column, turns, bool(found[6])))
            elif found := _SIGNATURE.fullmatch(line):
                require_version(int(found[1]), VERSION, "CNF")
                signed = True
            elif signed and line.startswith("c puzzle "):
                data = parse_object(line.removeprefix("c puzzle "), "the puzzle")
            elif signed and line.startswith("c piece "):
                pieces.append(parse_object(line.removeprefix("c piece "), "a piece"))
            elif line and not line.startswith("c"):
                if data is None:
                    raise InvalidPuzzle("this CNF has no puzzle in it: only `export` writes one")
                if not (found := _PROBLEM.fullmatch(" ".join(line.split()))):
                    raise InvalidPuzzle(f"expected 'p cnf VARIABLES CLAUSES', not {quoted(line)}")
                puzzle = puzzle_json.from_data({**data, "pieces": pieces}, Rules())
                return puzzle, chosen, int(found[1]), int(found[2])
        except InvalidPuzzle as error:
            error.line = number
            raise
    raise InvalidPuzzle("the file ends before its 'p cnf' line")


def _first_unsatisfied(
    lines: Iterator[tuple[int, str]], true: set[int], clauses: int
) -> int | None:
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


def _solution(puzzle: Puzzle, chosen: Sequence[Pin]) -> Solution:
    compiled = CompiledPuzzle(puzzle)
    in_order = sorted(chosen, key=lambda placed: (placed.row, placed.column))
    board = tuple(_tile(compiled, placed) for placed in in_order)
    if not compiled.whole.accepts(board):
        raise InvalidPuzzle("the model is no board of the puzzle: the CNF has been altered")
    return compiled.solution(board, None)


def _tile(compiled: CompiledPuzzle, placed: Pin) -> int:
    """Piece 0 is a hole. What is no piece of the puzzle gives -1, which is no tile."""
    catalogue, puzzle = compiled.catalogue, compiled.puzzle
    if placed.piece == 0:
        return -1 if catalogue.hole is None else catalogue.hole
    exists = placed.piece <= len(puzzle.pieces) and placed.move in MOVES[puzzle.moves]
    return catalogue.tile_of(placed.piece - 1, placed.move or 0) if exists else -1
