"""Parsers for solvers' output: the competitions' `s`, `v` and `o` lines, or result files."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.text import quoted

_VERDICTS = {
    "SAT": True,
    "SATISFIABLE": True,
    "OPTIMUM FOUND": True,
    "UNSAT": False,
    "UNSATISFIABLE": False,
    "UNKNOWN": None,
    "INDET": None,
    "INDETERMINATE": None,
}
_LITERALS = re.compile(r"(?:-?[0-9]{1,10}(?: |$))*")
_WRAPPED_BITS = 100  # a solver that wraps a model over lines puts fewer on each


class SolverAnswer(NamedTuple):
    """A solver's verdict, and the literals of its model. `satisfiable` is None if it gave up."""

    satisfiable: bool | None
    model: list[int]


def read_solver_output(lines: Iterable[str]) -> SolverAnswer:
    """Parse a SAT solver's output, and return its verdict and model.

    Lines of no known form are skipped. Raise InvalidPuzzle if the answer is malformed or missing.
    """
    said = _Output(lines)
    model: list[int] = []
    for number, words in (line for block in said.blocks for line in block.items()):
        if not _LITERALS.fullmatch(text := " ".join(words)):
            raise InvalidPuzzle(f"{quoted(text)} is not a line of literals", number)
        literals = [*model[-1:], *map(int, words)]
        if 0 in literals[:-1]:
            raise InvalidPuzzle("the model goes on after its closing 0", number)
        model += map(int, words)
    return said.answer([literal for literal in model if literal])  # z3 writes no closing 0


def read_maxsat_output(lines: Iterable[str]) -> tuple[SolverAnswer, int | None]:
    """Parse a MaxSAT solver's output, and return its answer and the proved optimum, or None.

    Such a solver may print each better model that it finds, so the last one counts.
    """
    said = _Output(lines)
    model = _last_model([*said.blocks[-1].values()]) if said.blocks else []
    if model and said.verdicts == {None}:  # it was stopped, and gave its best so far
        said.verdicts = {True}
    return said.answer(model), said.cost if said.is_optimal else None


class _Output:
    """A solver's output, parsed into its verdicts, its last cost and its lines of values."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.verdicts: set[bool | None] = set()
        self.cost: int | None = None
        self.is_optimal = self._gave_up = False
        # The words of each line of values, by its number. A cost or a verdict starts a new block.
        self.blocks: list[dict[int, list[str]]] = []
        self._is_in_block = False
        for number, line in enumerate(lines, 1):
            self._read(line, number)

    def _read(self, line: str, number: int) -> None:
        """Record the verdict, cost or values on one line of output, which has this line number."""
        words = line.upper().replace("\u2212", "-").split()
        mark, rest = (words[0], words[1:]) if words[:1] in (["S"], ["V"], ["O"]) else ("", words)
        text = " ".join(rest)
        is_values = bool(_LITERALS.fullmatch(text) or re.fullmatch("[01 ]+", text))
        self._gave_up |= words == ["C", "UNKNOWN"]  # what CaDiCaL prints when it gives up
        if text in _VERDICTS:
            self.verdicts.add(_VERDICTS[text])
            self.is_optimal |= text == "OPTIMUM FOUND"
            self._is_in_block = False
        elif mark == "O":
            self.cost = int(text) if re.fullmatch("[0-9]{1,18}", text) else None
            self._is_in_block = False
        elif mark == "V" and not is_values:
            raise InvalidPuzzle(f"{quoted(line)} is not a line of literals", number)
        # A result file has no marks. Minisat's has a verdict above the model, and Glucose's none.
        elif mark == "V" or (rest and is_values and (self.verdicts or number == 1)):
            if not self._is_in_block:
                self.blocks.append({})
            self.blocks[-1][number] = rest
            self._is_in_block = True

    def answer(self, model: list[int]) -> SolverAnswer:
        """Return the SolverAnswer with the output's verdict and this model.

        Raise InvalidPuzzle if the verdicts conflict, if there is no answer, or if the output says
        satisfiable and has no model.
        """
        if len(self.verdicts) > 1:
            raise InvalidPuzzle("the solver's output holds different verdicts")
        if not (self.verdicts or self.blocks or self._gave_up):
            raise InvalidPuzzle("this is not a solver's answer: it has no verdict and no model")
        satisfiable = next(iter(self.verdicts), True if self.blocks else None)
        if satisfiable and not self.blocks:
            raise InvalidPuzzle(
                "the solver says satisfiable but printed no model: ask it for one, as with "
                "`rc2.py -vv`, `z3 -model` or `glucose -model`. For minisat, decode its result file"
            )
        return SolverAnswer(satisfiable, model if satisfiable else [])


def _last_model(lines: Sequence[Sequence[str]]) -> list[int]:
    """Return the literals of the last model in these lines, which hold literals or else bits."""
    words = [word for line in lines for word in line]
    if all(re.fullmatch("[01]+", word) for word in words):
        rows = ["".join(line) for line in lines]
        is_one_to_a_line = len(set(map(len, rows))) == 1 and len(rows[0]) > _WRAPPED_BITS
        bits = rows[-1] if is_one_to_a_line else "".join(rows)
        return [variable if bit == "1" else -variable for variable, bit in enumerate(bits, 1)]
    model: dict[int, int] = {}
    for literal in filter(None, (int(word[:20]) for word in words)):
        if abs(literal) in model:  # a variable comes again, so this is the next model
            model = {}
        model[abs(literal)] = literal
    return list(model.values())
