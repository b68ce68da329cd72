"""Writing DIMACS files that carry their puzzle, so that `decode` needs no other file."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from itertools import accumulate, chain, groupby, islice
from typing import IO, TYPE_CHECKING, Any, cast

from jigsaw_sat.cnf.encoding import CnfEncoding
from jigsaw_sat.cnf.relaxed import Relaxed
from jigsaw_sat.cnf.selection import encode, find_encoding
from jigsaw_sat.compiler.compiled import CompiledPuzzle
from jigsaw_sat.compiler.instance import Instance
from jigsaw_sat.errors import Impossible, InvalidPuzzle, TooLarge
from jigsaw_sat.extension.registry import advise_on
from jigsaw_sat.formats import puzzle_json
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.support.deadline import Deadline, check_time, timed
from jigsaw_sat.support.files import large_file
from jigsaw_sat.support.geometry import FLIPPED
from jigsaw_sat.support.log import stage
from jigsaw_sat.support.wording import option

if TYPE_CHECKING:
    from jigsaw_sat.cnf.arrays import ClauseArray

VERSION = 2
_INLINE_LITERALS = 100  # of the puzzle's own clauses, in its one line

Writable = str | os.PathLike[str] | IO[str]


def export(
    puzzle: Puzzle,
    file: Writable,
    *,
    presolve: bool = True,
    keep_symmetry: bool = False,
    timeout: float | None = None,
    cnf_encoding: str | type[CnfEncoding] | None = None,
    wcnf: bool = False,
) -> None:
    """Write the puzzle as a DIMACS CNF file, or with `wcnf` as MaxSAT for the best board.

    `file` is a path or an open file. A name that ends in .gz or .xz is compressed. With
    `keep_symmetry`, the models, projected on the `c p show` variables, are the boards, one to one.
    """
    encoding = find_encoding(cnf_encoding)
    if wcnf and cnf_encoding:
        raise InvalidPuzzle(
            f"{option('wcnf', True)} has an encoding of its own: leave out {option('cnf_encoding')}"
        )
    with Deadline(timeout):
        compiled = CompiledPuzzle(puzzle)
        if wcnf:
            with stage("encode"), _opened(file) as opened:
                _write_wcnf(compiled, keep_symmetry, opened)
            return
        instance, recipe = formula_for(compiled, presolve, keep_symmetry)
        with stage("encode"), _opened(file) as opened:
            write_dimacs(compiled, encoded(instance, encoding), recipe, opened)


def formula_for(
    compiled: CompiledPuzzle, presolve: bool, keep_symmetry: bool = False
) -> tuple[Instance, dict[str, Any]]:
    """Return the instance to encode, and a record of the reductions that were applied to it.

    The record is the recipe in an export's comments. If the reductions prove the puzzle impossible,
    the instance before presolve is returned.
    """
    symmetry = None if keep_symmetry else compiled.symmetry
    try:
        instance = compiled.reduced(symmetry, presolve)
    except Impossible:  # let the solver show that for itself, from the formula before presolve
        instance, presolve = compiled.broken(symmetry), False
    models = "one for each board"
    if symmetry:
        models = "one for each solution" if symmetry.is_free else "one or more for each solution"
    is_broken = bool(symmetry) and compiled.broken(symmetry) is not compiled.whole
    return instance, {"presolve": presolve, "symmetry_breaking": is_broken, "models": models}


def encoded(instance: Instance, encoding: type[CnfEncoding] | None) -> CnfEncoding:
    """Return the instance in this encoding, or raise TooLarge with advice on other backends."""
    try:
        return encode(instance, encoding)
    except TooLarge as error:
        raise advise_on(error, instance.features) from None


def _opened(file: Writable) -> AbstractContextManager[IO[str]]:
    """Return a context manager that opens a path for writing, or passes on an open file."""
    return large_file(file) if isinstance(file, str | os.PathLike) else nullcontext(file)


def write_dimacs(
    compiled: CompiledPuzzle,
    encoding: CnfEncoding,
    recipe: dict[str, Any],
    file: IO[str],
    for_counters: bool = True,
) -> None:
    """Write the encoding's clauses as DIMACS CNF, after the comments that `decode` needs.

    With `for_counters`, it adds the lines for projected model counting. The `p` line needs the
    number of clauses, so they wait in a temporary file and not in memory.
    """
    with tempfile.SpooledTemporaryFile(2**20, "w+", encoding="ascii", newline="") as waiting:
        clauses = _write_groups(encoding._groups(), waiting)
        if for_counters:
            file.write("c t pmc\n")
        _write_comments(compiled, encoding, recipe, file)
        file.write(f"p cnf {max(encoding.variables, 1)} {clauses}\n")
        if for_counters:  # model counters take just one such line
            shown = json.dumps([*encoding.shown(), 0], separators=(" ", ""))
            file.write(f"c p show {shown[1:-1]}\n")
        waiting.seek(0)
        shutil.copyfileobj(waiting, file, 2**18)


def _write_wcnf(compiled: CompiledPuzzle, keep_symmetry: bool, file: IO[str]) -> None:
    """Write the problem of the best board as weighted MaxSAT (WCNF).

    The format is the one that the MaxSAT Evaluation has used since 2022, with no `p` line.
    """
    instance = compiled.relaxed if keep_symmetry else compiled.symmetry.broken(compiled.relaxed)
    encoding = cast(Relaxed, encoded(instance, Relaxed))
    recipe = {"presolve": False, "symmetry_breaking": instance is not compiled.relaxed}
    _write_comments(compiled, encoding, recipe, file)
    _write_clauses(encoding.clauses(), file, "h ")
    file.writelines(f"{weight} {literal} 0\n" for weight, literal in encoding.soft)


def _write_groups(groups: Iterable[Iterable[Sequence[int]]], file: IO[str]) -> int:
    """Write a DIMACS line for each clause of the groups, and return the number of lines."""
    written = 0
    for is_array, some in groupby(groups, lambda it: hasattr(it, "dimacs_text")):
        if not is_array:
            written += _write_clauses(chain.from_iterable(some), file)
            continue
        for array in cast(Iterable["ClauseArray"], some):
            check_time()
            file.write(array.dimacs_text())
            written += len(array)
    return written


def _write_clauses(clauses: Iterable[Sequence[int]], file: IO[str], start: str = "") -> int:
    """Write a DIMACS line for each clause, prefixed by `start`, and return the number of lines."""
    written, source = 0, iter(clauses)
    while some := list(islice(source, 256)):
        check_time()
        if not all(some):  # not every parser takes an empty clause
            some = [*filter(None, some), [1], [-1]]
        # json turns the numbers into text in C, several times as fast as a loop here.
        text = json.dumps(some, separators=(" ", ""), check_circular=False)
        file.write(start + text[2:-2].replace("] [", f" 0\n{start}") + " 0\n")
        written += len(some)
    return written


def _write_comments(
    compiled: CompiledPuzzle, encoding: CnfEncoding, recipe: dict[str, Any], file: IO[str]
) -> None:
    """Write the comment lines that hold the recipe, the puzzle and each placement's literals."""
    catalogue, instance = compiled.catalogue, encoding.instance
    data = puzzle_json.to_data(compiled.puzzle)
    # drat-trim refuses a long comment, so only the first few clauses stay in the puzzle's line.
    pieces, clauses = data.pop("pieces"), data.get("clauses", [])
    inline = sum(it <= _INLINE_LITERALS for it in accumulate(len(it) or 1 for it in clauses))
    later, clauses[inline:] = clauses[inline:], []
    file.write(f"c jigsaw-sat export {VERSION}\n")
    file.write(_comment("recipe", {"encoding": encoding.name, **recipe}) + _comment("puzzle", data))
    file.writelines(_comment("piece", piece) for piece in timed(pieces))
    file.writelines(_comment("clause", clause) for clause in timed(later))
    numbers = [*(piece + 1 for piece in catalogue.first_piece), 0]  # a hole is piece 0
    poses = [f"{move % FLIPPED}{'f' if move >= FLIPPED else ''}" for move in range(2 * FLIPPED)]

    @lru_cache(16)
    def lines(domain: int) -> str:
        """Return the lines of a domain's tiles, with %s for the literals and CELL for the cell."""
        return "".join(
            f"c place %s {numbers[instance.kind_of[it]]}@CELL:{poses[catalogue.move_of[it]]}\n"
            for it in instance.domains[domain]
        )

    for cell, domain in timed(enumerate(instance.domain_of), 16):
        place = "{},{}".format(*(n + 1 for n in divmod(cell, instance.columns)))
        file.write(lines(domain).replace("CELL", place) % tuple(encoding._fixings(cell)))


def _comment(name: str, data: object) -> str:
    """Return a DIMACS comment line that holds `name` and then `data` as JSON.

    The letters `cnf` are escaped, since drat-trim takes the first `cnf` that a number follows for
    the header, even in a comment.
    """
    return f"c {name} {json.dumps(data)}\n".replace("cnf", "c\\u006ef")
