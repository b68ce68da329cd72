"""What outside solvers print: the competition's `s` and `v` lines, or minisat's result file."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.support.text import quoted

_VERDICTS = {
    "SAT": True,
    "SATISFIABLE": True,
    "UNSAT": False,
    "UNSATISFIABLE": False,
    "UNKNOWN": None,
    "INDET": None,
    "INDETERMINATE": None,
}
_LITERALS = re.compile(r"(?:-?[0-9]{1,10}(?: |$))*")


class SolverAnswer(NamedTuple):
    """`satisfiable` is None if the solver gave up. `model` holds its literals."""

    satisfiable: bool | None
    model: list[int]


def read_maxsat_output(lines: Sequence[str]) -> tuple[SolverAnswer, bool]:
    """The answer, and whether it is said to be optimal.

    A MaxSAT solver gives its model as one string of 0 and 1, or as literals with no closing 0.
    One that was stopped may give a model with no verdict.
    """
    words = [line.upper().split() for line in lines]
    values = [word for line in words if line[:1] == ["V"] for word in line[1:]]
    if not values:
        return read_solver_output(lines), False
    if all(re.fullmatch("[01]+", word) for word in values) and "0" not in values[1:]:
        bits = enumerate("".join(values), 1)
        values = [str(variable if bit == "1" else -variable) for variable, bit in bits]
    model = read_solver_output([" ".join(["v", *(word for word in values if word != "0"), "0"])])
    return model, ["S", "OPTIMUM", "FOUND"] in words


def read_solver_output(lines: Iterable[str]) -> SolverAnswer:
    """Lines of neither form are the solver's chatter, and are passed over."""
    verdicts: set[bool | None] = set()
    model: list[int] = []
    gave_up = has_model = ended = False
    for number, line in enumerate(lines, 1):
        words = line.upper().replace("\u2212", "-").split()
        text = " ".join(words[1:] if words[:1] in (["S"], ["V"]) else words)
        gave_up |= words == ["C", "UNKNOWN"]  # CaDiCaL's way
        if text in _VERDICTS:
            verdicts.add(_VERDICTS[text])
        elif words[:1] == ["V"] or (verdicts and text and _LITERALS.fullmatch(text)):
            if not _LITERALS.fullmatch(text):
                raise InvalidPuzzle(f"{quoted(line)} is not a line of literals", number)
            has_model = True
            for literal in map(int, text.split()):
                if ended:
                    raise InvalidPuzzle("the model goes on after its closing 0", number)
                ended = literal == 0
                model.append(literal)
    if len(verdicts) > 1:
        raise InvalidPuzzle("the solver's output holds different verdicts")
    if not (verdicts or has_model or gave_up):
        raise InvalidPuzzle("this is not a solver's answer: it has no verdict and no model")
    satisfiable = verdicts.pop() if verdicts else has_model or None
    if satisfiable and not has_model:
        raise InvalidPuzzle(
            "the solver says satisfiable but printed no model "
            "(for minisat, run `minisat CNF MODEL` and decode the file MODEL)"
        )
    if satisfiable and not ended:
        raise InvalidPuzzle("the model is cut short: it does not end with 0")
    return SolverAnswer(satisfiable, model[:-1] if satisfiable else [])
