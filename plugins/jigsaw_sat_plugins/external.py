"""Any DIMACS solver as a backend: `external:COMMAND`. No shell is involved.

In the command, `{cnf}` stands for the formula's file, which otherwise goes last, and `{out}`
for a file that the solver writes its answer to, which is otherwise read from its output.
"""

import os
import shlex
import time
from collections.abc import Iterator
from itertools import islice

from jigsaw_sat import BackendError, InvalidPuzzle, Undecided
from jigsaw_sat.plugin import (
    STOCK_BOUNDS,
    Abilities,
    Backend,
    Board,
    Instance,
    Run,
    SolverAnswer,
    encode,
    encoding_memory,
    hookimpl,
    read_solver_output,
)


class External(Backend):
    name = "external"
    ready = False
    # Without `stop` it runs in a process of its own, and the solver is ended along with that.
    abilities = Abilities(cnf=True, encoding=True, features=frozenset([STOCK_BOUNDS]))
    command: tuple[str, ...] = ()

    def with_option(self, option: str) -> Backend:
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
            words.append("{cnf}")
            # These print no model: they write one to their second argument.
            writes_a_file = os.path.basename(words[0]).startswith(("minisat", "glucose"))
            if writes_a_file and "{out}" not in option:
                words.append("{out}")
        backend = self.variant(option)
        backend.command = tuple(words)
        return backend

    def version(self) -> str:
        return "external:COMMAND, any DIMACS solver"

    def memory(self, instance: Instance) -> int:
        return encoding_memory(instance)

    def boards(self, instance: Instance, run: Run) -> Iterator[Board]:
        """Each further board costs a new run, with the earlier ones forbidden."""
        import tempfile

        began = time.monotonic()
        encoding = encode(instance, run.encoding)
        lines: list[str] = []
        clauses = iter(encoding.clauses())
        while some := list(islice(clauses, 10_000)):
            lines += [" ".join(map(str, [*clause, "0\n"])) for clause in some]
            run.stats.variables, run.stats.clauses = encoding.variables, len(lines)
            run.stats.encode_seconds = time.monotonic() - began
            run.poll()
        with tempfile.TemporaryDirectory(prefix="jigsaw-sat-") as folder:
            cnf, out = os.path.join(folder, "puzzle.cnf"), os.path.join(folder, "answer")
            while "0\n" not in lines:
                run.poll()
                with open(cnf, "w", encoding="ascii") as file:
                    file.write(f"p cnf {encoding.variables} {len(lines)}\n")
                    file.writelines(lines)
                answer = self._run(cnf, out)
                if answer.satisfiable is None:
                    raise Undecided(f"{self.command[0]} gave up")
                if not answer.satisfiable:
                    return
                board = encoding.board(answer.model)
                yield board
                lines.append(
                    "".join(f"{-literal} " for literal in encoding.literals(board)) + "0\n"
                )

    def _run(self, cnf: str, out: str) -> SolverAnswer:
        import subprocess

        command = [word.replace("{cnf}", cnf).replace("{out}", out) for word in self.command]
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


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [External()]
