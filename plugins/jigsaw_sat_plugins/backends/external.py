"""Any DIMACS solver as a backend: `external:COMMAND`. No shell is involved.

In the command, `{cnf}` stands for the formula's file, which otherwise goes last, and `{out}`
for a file that the solver writes its answer to, which is otherwise read from its output.
`{proof}` stands for a file that it writes a DRAT proof to, as text or in binary.
"""

import os
import re
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain, islice

from jigsaw_sat import BackendError, InvalidPuzzle, Undecided
from jigsaw_sat.plugin import (
    CLAUSES,
    STOCK_BOUNDS,
    Abilities,
    Backend,
    Board,
    CnfEncoding,
    Instance,
    Run,
    SolverAnswer,
    encode,
    encoding_memory,
    hookimpl,
    read_solver_output,
)

_FILES = {"{cnf}": "puzzle.cnf", "{out}": "answer", "{proof}": "proof.drat"}


class External(Backend):
    """The backend that runs a DIMACS solver's `command` as a separate program."""

    name = "external"
    ready = False
    # Without `stop` it runs in a process of its own, and the solver is ended along with that.
    abilities = Abilities(cnf=True, encoding=True, features=frozenset([CLAUSES, STOCK_BOUNDS]))
    command: tuple[str, ...] = ()

    def with_option(self, option: str) -> Backend:
        """Return the backend that runs the command line `option`, with `{cnf}` added if needed."""
        import shutil

        lexer = shlex.shlex(option, posix=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        lexer.escape = "" if os.name == "nt" else "\\"  # there, a backslash separates folders
        try:
            words = list(lexer)
        except ValueError as error:
            raise InvalidPuzzle(f"the solver's command can't be read: {error}") from None
        if not words:
            raise InvalidPuzzle("give the solver's command, as in 'external:kissat -q'")
        if shutil.which(words[0]) is None:
            raise InvalidPuzzle(f"the solver {words[0]!r} is not a program on the PATH")
        if "{cnf}" not in option:
            # A solver that takes the proof's file as an argument has the formula's before it.
            words.insert(words.index("{proof}") if words[-1] == "{proof}" else len(words), "{cnf}")
            # These print no model: they write one to their second argument.
            writes_a_file = os.path.basename(words[0]).startswith(("minisat", "glucose"))
            if writes_a_file and "{out}" not in option:
                words.append("{out}")
        backend = self.variant(option)
        backend.command = tuple(words)
        backend.abilities = replace(self.abilities, prove="{proof}" in option)
        return backend

    def version(self) -> str:
        if not self.command:
            return "external:COMMAND, any DIMACS solver"
        return _version_of(self.command[0])

    def memory(self, instance: Instance) -> int:
        return encoding_memory(instance)

    def boards(self, instance: Instance, run: Run) -> Iterator[Board]:
        """Yield each board, running the solver anew each time with the earlier boards blocked."""
        import tempfile

        encoding, lines = _encoded(instance, run)
        with tempfile.TemporaryDirectory(prefix="jigsaw-sat-") as folder:
            while "0\n" not in lines:
                run.poll()
                answer = self._answer(folder, encoding.variables, lines)
                if not answer.satisfiable:
                    return
                board = encoding.board(answer.model)
                yield board
                lines.append("".join(f"{-it} " for it in encoding.literals(board)) + "0\n")

    def prove(self, instance: Instance, run: Run) -> Sequence[str] | None:
        import tempfile

        encoding, lines = _encoded(instance, run)
        if "0\n" in lines:
            return ["0"]
        with tempfile.TemporaryDirectory(prefix="jigsaw-sat-") as folder:
            if self._answer(folder, encoding.variables, lines).satisfiable:
                return None
            if not os.path.exists(path := os.path.join(folder, _FILES["{proof}"])):
                raise BackendError(f"{self.command[0]} wrote no proof to {{proof}}")
            with open(path, "rb") as file:
                return _finished([*_proof_lines(file.read())], lines)

    def _answer(self, folder: str, variables: int, lines: list[str]) -> SolverAnswer:
        """Write the clause `lines` as a CNF file in `folder`, and return the solver's answer.

        Raise Undecided if the solver gives up.
        """
        with open(os.path.join(folder, _FILES["{cnf}"]), "w", encoding="ascii") as file:
            file.write(f"p cnf {variables} {len(lines)}\n")
            file.writelines(lines)
        if (answer := self._run(folder)).satisfiable is None:
            raise Undecided(f"{self.command[0]} gave up")
        return answer

    def _run(self, folder: str) -> SolverAnswer:
        """Run the solver on the CNF file in `folder`, and return its parsed answer.

        Raise BackendError if it fails, or its output can't be read.
        """
        import subprocess

        command, out = list(self.command), os.path.join(folder, _FILES["{out}"])
        for mark, name in _FILES.items():
            command = [word.replace(mark, os.path.join(folder, name)) for word in command]
        with open(out, "w"):
            pass  # so that an earlier answer can't be taken for this one
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
        output = done.stdout
        if any("{out}" in word for word in self.command):
            with open(out, errors="replace") as file:
                output = file.read() or output  # with no model, Glucose may only print its verdict
        cause = (done.stderr.strip().splitlines() or ["no message"])[-1]
        try:
            answer = read_solver_output(output.splitlines())
            # A solver that gives up ends with a code of its own choice, such as 15.
            if answer.satisfiable is None or done.returncode in (0, 10, 20):
                return answer
        except InvalidPuzzle as error:
            cause = cause if done.returncode not in (0, 10, 20) else str(error)
        raise BackendError(f"{self.command[0]} ended with {done.returncode}: {cause}")


def _encoded(instance: Instance, run: Run) -> tuple[CnfEncoding, list[str]]:
    """Encode the instance, and return the encoding and its clauses as lines of DIMACS."""
    began, encoding = time.monotonic(), encode(instance, run.encoding)
    lines: list[str] = []
    clauses = iter(encoding.clauses())
    while some := list(islice(clauses, 10_000)):
        lines += [" ".join(map(str, [*clause, "0\n"])) for clause in some]
        run.stats.variables, run.stats.clauses = encoding.variables, len(lines)
        run.stats.encode_seconds = time.monotonic() - began
        run.poll()
    return encoding, lines


def _finished(proof: list[str], formula: list[str]) -> list[str]:
    """Return the proof, with the empty clause added if the solver left that out.

    A solver may do so once unit propagation gives that clause. Raise BackendError if the proof does
    not get that far.
    """
    from pysat.solvers import Glucose4

    added = [line for line in proof if not line.startswith("d")]
    if any(line.split() == ["0"] for line in added):
        return proof
    if all(line.split()[-1] == "0" for line in proof):
        with Glucose4() as solver:
            clauses = ([*map(int, line.split()[:-1])] for line in chain(formula, added))
            if not all(solver.add_clause(clause, no_return=False) for clause in clauses):
                return [*proof, "0"]
    raise BackendError("the solver's proof is cut short: it does not reach the empty clause")


def _proof_lines(proof: bytes) -> Iterator[str]:
    """Yield the steps of a proof as lines of DRAT. It may be DRAT, as text or in binary, or FRAT.

    Binary DRAT has "a" or "d", each literal in groups of 7 bits with its sign lowest, and 0.
    """
    if b"\0" not in proof:
        text = proof.decode("latin-1")
        lines = [it for it in text.splitlines() if not re.fullmatch(r"c.*|o proof \w+|\s*", it)]
        if lines and re.match(r"o +\d", lines[0]):  # FRAT, whose added clauses are the proof
            added = (re.match(r"a +\d+ +(.*?\b0\b)", line) for line in lines)
            lines = [found[1] for found in added if found]
        if odd := next((it for it in lines if not re.fullmatch(r"d?[-\d\s]*", it)), None):
            raise BackendError(f"the solver's proof is not DRAT: it has the line {odd[:40]!r}")
        yield from lines
        return
    for step in proof.split(b"\0")[:-1]:
        words, number, shift = ["d"] * step.startswith(b"d"), 0, 0
        for byte in step[1:]:
            number, shift = number | (byte & 127) << shift, shift + 7
            if byte < 128:
                words.append(str(-(number >> 1) if number & 1 else number >> 1))
                number = shift = 0
        yield " ".join([*words, "0"])


@cache
def _version_of(program: str) -> str:
    """Return the program's name, followed by the first line that it prints for --version."""
    import subprocess

    said = ""
    with suppress(OSError, subprocess.SubprocessError):
        asking = [program, "--version"]
        output = subprocess.check_output(
            asking, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=5
        )
        said = output.decode(errors="replace").strip().partition("\n")[0][:100]
    return f"{os.path.basename(program)}: {said or 'version unknown'}"


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [External()]
