"""Writing DRAT proofs that a puzzle has no solution, or no second one, for an outside checker."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any, Unpack

from jigsaw_sat.cnf.dimacs import encoded, formula_for, write_dimacs
from jigsaw_sat.cnf.encoding import CnfEncoding, extended
from jigsaw_sat.cnf.selection import find_encoding
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.extension.backend import Backend, Run
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.solution import Solution, verify
from jigsaw_sat.model.solution_data import whole_data
from jigsaw_sat.running import driver
from jigsaw_sat.running.session import Session, start_session
from jigsaw_sat.running.settings import Options
from jigsaw_sat.running.task import Task
from jigsaw_sat.support.files import has_content, large_file, require_own, start_of, whole_file

# The first key of the board that goes with a proof.
_MARK = "proved_unique"


def prove(puzzle: Puzzle, path: str | PathLike[str], **options: Unpack[Options]) -> bool:
    """Write a DRAT proof that the puzzle is impossible, and return True; or False if it isn't.

    The proof goes to `path`, and its formula to `path`.cnf.
    """
    return _refute(puzzle, None, path, start_session(**options))


def prove_unique(solution: Solution, path: str | PathLike[str], **options: Unpack[Options]) -> bool:
    """Write a DRAT proof that this is the only solution, and return True; or False if it isn't.

    The proof goes to `path`, its formula to `path`.cnf, and the solution to `path`.json.
    """
    verify(solution.puzzle, solution)
    session = start_session(**options)
    session = session.able_to("encoding", "prove a puzzle unique")
    if not _refute(solution.puzzle, solution, path, session):
        return False
    with whole_file(f"{fspath(path)}.json") as file:
        json.dump({_MARK: True, **whole_data(solution)}, file)
    return True


def require_room(path: str | PathLike[str], with_board: bool) -> None:
    """Raise InvalidPuzzle if a proof at `path` would overwrite a file that no proof wrote.

    That is `path`.cnf, and `path`.json too if `with_board`.
    """
    require_own(f"{fspath(path)}.cnf", _is_proof_formula, "a proof")
    if with_board:
        require_own(f"{fspath(path)}.json", _is_proof_board, "a proof")


def _is_proof_formula(path: str) -> bool:
    """Return whether the file is a CNF that was written with a proof, and not by `export`.

    Only a proof's recipe has the key "blocked".
    """
    return re.search(rb'^c recipe .*"blocked": ', start_of(path), re.M) is not None


def _is_proof_board(path: str) -> bool:
    """Return whether the file is a solution's JSON that `prove_unique` wrote."""
    return start_of(path).startswith(f'{{"{_MARK}"'.encode())


def _refute(
    puzzle: Puzzle, known: Solution | None, path: str | PathLike[str], session: Session
) -> bool:
    """Write a proof that there is no solution other than `known`, and its formula.

    Return False, and write nothing, if there is such a solution.
    """
    require_room(path, known is not None)
    session.settings.require_unsplit("a proof")
    session = session.able_to("prove", "write a proof")
    with session.deadline:
        compiled = CompiledPuzzle(puzzle)
        instance, recipe = formula_for(compiled, session.settings.presolve)
        images = compiled.symmetry.images(compiled.catalogue.board(known)) if known else ()
        blocked = sorted(set(filter(instance.accepts, images)))
        [(_, lines)] = driver.results(session, Proving(instance, blocked))
        if lines is None:
            return False
        encoding = encoded(instance, _without(blocked, session.settings.encoding))
        with large_file(path) as proof, large_file(f"{fspath(path)}.cnf") as formula:
            # drat-trim refuses a comment of over 64 KiB, as the line for counters may be.
            recipe["blocked"] = len(blocked)
            write_dimacs(compiled, encoding, recipe, formula, for_counters=False)
            proof.writelines(f"{line}\n" for line in lines)
    if has_content(board := f"{fspath(path)}.json") and _is_proof_board(board):
        os.remove(board)  # it went with the proof that has just been replaced
    return True


def _without(boards: Sequence[Board], chosen: type[CnfEncoding] | None) -> type[CnfEncoding] | None:
    """Return the encoding `chosen`, extended with a blocking clause for each of the boards."""

    def blocking(encoding: CnfEncoding) -> Iterator[list[int]]:
        return ([-literal for literal in encoding.literals(board)] for board in boards)

    return extended(find_encoding(chosen), blocking) if boards else chosen


@dataclass
class Proving(Task):
    """The task of refuting the CNF. Its one result is the proof's lines, or None for a model."""

    blocked: Sequence[Board] = ()

    exhaustive = True

    def search(self, backend: Backend, instance: Instance, run: Run) -> Iterator[Any]:
        run.encoding = _without(self.blocked, run.encoding)
        yield backend.prove(instance, run)

    def merge(self, result: Any) -> bool:
        return True

    def restart(self) -> bool:
        return True  # its one result ends the search, so there is nothing to forget
