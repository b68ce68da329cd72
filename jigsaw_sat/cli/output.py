"""What commands print, and how they end. Results go to stdout and all else to stderr."""

import enum
import json
import sys
from typing import Any, NoReturn

import click

import jigsaw_sat as js
from jigsaw_sat.errors import Impossible, Undecided
from jigsaw_sat.model.solution import Solution
from jigsaw_sat.model.solution_data import whole_data
from jigsaw_sat.support.files import has_content, set_aside, whole_file
from jigsaw_sat.support.text import digits, plural, printable

WANTS_JSON, ASSUMPTIONS = "jigsaw_sat.json", "jigsaw_sat.assumptions"


class Exit(enum.IntEnum):
    """The exit codes of the commands."""

    DONE = 0
    FAULT = 1
    BAD_INPUT = 2
    IMPOSSIBLE = 3
    AMBIGUOUS = 4
    UNDECIDED = 5
    INTERRUPTED = 130
    PIPE_CLOSED = 141


def finish(code: Exit) -> NoReturn:
    """End the command with this exit code."""
    raise click.exceptions.Exit(int(code))


def wants_json() -> bool:
    """Return whether the running command was given `--json`."""
    return bool(click.get_current_context().meta.get(WANTS_JSON))


def note(message: str) -> None:
    """Print a message on stderr, made safe for a terminal."""
    click.echo(printable(message), err=True)


def show(text: str) -> None:
    """Print the text and a newline on stdout.

    A pipe gets the exact characters. A terminal gets no control characters that it would act on.
    """
    if sys.stdout.isatty():
        text = "\n".join(map(printable, text.split("\n")))
    sys.stdout.write(text + "\n")


def assumptions() -> list[str]:
    """Return what was assumed, and warned of, in reading the command's puzzle."""
    return list(click.get_current_context().meta.get(ASSUMPTIONS, ()))


def show_json(status: str | None, **data: Any) -> None:
    """Print `data` as the command's one JSON object, with the format's version.

    A result with a `status` is about a puzzle, so it also lists what was assumed in reading that.
    """
    verdict = {"status": status, "assumptions": assumptions()} if status else {}
    show(f"{{{json_members({'version': 1, **verdict, **data})}}}")


def json_members(data: dict[str, Any]) -> str:
    """Return `data` as a JSON object's text, without the enclosing braces.

    Integers are written by `digits`, since `json` would take minutes over a huge count.
    """
    return ", ".join(
        f"{json.dumps(key)}: {digits(value) if type(value) is int else json.dumps(value)}"
        for key, value in data.items()
    )


def score(solution: Solution) -> str:
    """Return a phrase that says how many of the seams match, and if that is proved best."""
    proved = ", which is proved best" if solution.optimal and solution.status != "solved" else ""
    return f"{solution.matched:,} of {plural(solution.seams, 'seam')} match{proved}"


def show_solution(
    solution: Solution, *, scored: bool = False, image: str | None = None, url: bool = False
) -> None:
    """Print the solution as JSON, a viewer link, its picture, or a board with a legend.

    With `scored`, the text says how many seams match. With `image`, an SVG is saved there too.
    """
    # Freeing a million pieces takes half a second. A cycle leaves that to the end of the process.
    kept: list[object] = [solution]
    kept.append(kept)
    try:
        if wants_json():
            show_json(**whole_data(solution), **({"url": js.to_url(solution)} if url else {}))
        elif url:
            show(js.to_url(solution))
        elif (picture := solution.picture) is not None and not solution.mismatches:
            show(picture)
        else:
            from jigsaw_sat.render.board import with_legend

            for lines in with_legend(solution):
                show(lines)
        if not wants_json():
            if scored:
                (note if url or solution.puzzle.borders else show)(score(solution))
            if not url:
                show_leftovers(solution)
    finally:  # if one output fails, the other still has the board
        if image:
            save(image, js.to_svg(solution))


def show_leftovers(solution: Solution) -> None:
    """Print the solution's spare pieces and holes, if the puzzle can have any.

    Beside a picture they go to stderr, so that stdout has only the picture.
    """
    if solution.puzzle.supply:
        from jigsaw_sat.render.board import leftovers

        for line in leftovers(solution):
            (note if solution.puzzle.borders else show)(line)


def report_no_answer(error: Impossible | Undecided, **more: Any) -> NoReturn:
    """Report that the puzzle is impossible or undecided, and exit with the code for that.

    `more` has further members for the JSON result.
    """
    status = "impossible" if isinstance(error, Impossible) else "undecided"
    if wants_json():
        show_json(status, reason=str(error), **more)
    note(f"{status}: {error}")
    finish(Exit.IMPOSSIBLE if isinstance(error, Impossible) else Exit.UNDECIDED)


def keep_earlier(path: str) -> None:
    """Keep the file's content, if it has any, under another name, and tell the user which.

    Call this before a file of results is replaced.
    """
    if has_content(path):
        note(f"the earlier {path} is kept as {set_aside(path)}")


def save(path: str | None, text: str) -> None:
    """Write the text to the file at `path`, or to stdout if `path` is None or "-"."""
    if path in (None, "-"):
        show(text.removesuffix("\n"))
        return
    with whole_file(str(path)) as file:
        file.write(text)
