"""The `cut`, `generate` and `draw` commands."""

import os
from functools import partial
from typing import Any

import click

import jigsaw_sat as js
from jigsaw_sat.cli import options
from jigsaw_sat.cli.output import note, save
from jigsaw_sat.design.cut import SIZE as CUT_SIZE
from jigsaw_sat.design.difficulty import LEVELS
from jigsaw_sat.design.generate import FAMILIES
from jigsaw_sat.design.pair_puzzle import least_size
from jigsaw_sat.design.printout import KEY_SECONDS, SIZE, needs_answer
from jigsaw_sat.formats.pair_header import has_header
from jigsaw_sat.formats.pair_list import read_pairs
from jigsaw_sat.model.clauses import refuse_clauses
from jigsaw_sat.render.paper import PAPERS, is_page
from jigsaw_sat.support.files import has_content, protect, require_own
from jigsaw_sat.support.geometry import seam_count
from jigsaw_sat.support.limits import MAX_PAGES
from jigsaw_sat.support.text import listed, plural, quoted
from jigsaw_sat.support.text_input import blaming, name_of, read_lines, text_of

_RECIPE = ["rows", "columns", "colours", "rim_colours", "family"]
_RECIPE += ["difficulty", "unique", "impossible"]
_seed_option = click.option(
    "--seed", default=0, metavar="N", help="The same seed, the same puzzle."
)


@click.command()
@click.argument("art", type=options.INPUT, default="-")
@click.option(
    "--size",
    type=int,
    metavar="K",
    help=f"Characters along a piece's side. Without it, the nearest to {CUT_SIZE} that is unique.",
)
@_seed_option
@click.option("--turn/--no-turn", default=True, help="Turn the pieces too (the default).")
@click.option(
    "--unique/--no-unique",
    default=None,
    help="Let even a given size change, to make it unique; or do without the proof.",
)
@options.output_option
@options.backend_option
@options.timeout_option
@options.verbose_option
@options.charset_option
def cut(
    art: str, size: int | None, turn: bool, unique: bool | None, output: str | None, **given: Any
) -> None:
    """Cut text art into a picture puzzle that has just one solution.

    The art gets a frame of # if it has none. If a given --size can't be unique, it names one
    that can.

    \b
    Example:
      jigsaw-sat cut fixtures/art/cat.txt -o puzzle.txt
    """
    protect([art], output)
    with blaming(name_of(art)), options.searching(given) as chosen:
        text = "\n".join(read_lines(art, given["encoding"]))
        puzzle = js.cut(text, size, turn=turn, unique=unique, **chosen)
    if (found := int(puzzle.split(maxsplit=1)[0])) != (first := size or CUT_SIZE):
        note(f"size {first} was not proved unique, so the pieces have size {found}")
    save(output, puzzle)


@click.command()
@click.option(
    "--pairs",
    "pair_file",
    type=options.INPUT,
    help="A CSV file of two columns, such as words and translations. Each pair goes on a seam.",
)
@click.option(
    "--header/--no-header",
    default=None,
    help="Whether its first row is a header. By default, if it has words such as Question.",
)
@click.option("--rows", type=options.POSITIVE, metavar="R", help="The board's rows.")
@click.option("--columns", type=options.POSITIVE, metavar="C", help="Its columns.")
@click.option(
    "--colours",
    "--colors",
    type=options.POSITIVE,
    metavar="Q",
    help="Different labels, or characters.",
)
@click.option(
    "--difficulty",
    type=click.Choice(LEVELS),
    help="Choose the colours to suit, and prove it unique. Without --colours, it is medium.",
)
@click.option(
    "--rim-colours", type=options.POSITIVE, metavar="N", help="Further labels, for the rim alone."
)
@click.option(
    "--family",
    type=click.Choice(FAMILIES),
    default=FAMILIES[0],
    help="framed (the default) is like Eternity II, and cards like Scramble Squares.",
)
@_seed_option
@click.option("--unique", is_flag=True, help="Draw puzzles until one is proved unique.")
@click.option("--impossible", is_flag=True, help="Make one that only a search proves impossible.")
@click.option(
    "--count",
    type=options.POSITIVE,
    metavar="N",
    help="Make N, from consecutive seeds, in a folder.",
)
@click.option("-o", "--output", type=options.OUTPUT, help="The file, or with --count the folder.")
@options.backend_option
@options.timeout_option
@options.verbose_option
@options.charset_option
def generate(output: str | None, pair_file: str | None, header: bool | None, **given: Any) -> None:
    """Make a puzzle, at random or from a list of pairs.

    \b
    Example:
      jigsaw-sat generate --rows 4 --columns 5 --difficulty easy --seed 1
    """
    if given["count"] and (pair_file or output in (None, "-")):
        raise click.UsageError(
            "--count makes random puzzles in a folder: give -o FOLDER, and no --pairs"
        )
    if not given["count"]:
        protect([pair_file] if pair_file else [], output)
    if header is not None and not pair_file:
        raise click.UsageError("a header belongs to the file of --pairs")
    recipe = {name: given[name] for name in _RECIPE}
    with options.searching(given) as chosen:
        if given["count"] and output:
            _save_family(recipe, given["count"], output, chosen)
            return
        pairs = _pairs(pair_file, header, given["encoding"]) if pair_file else None
        puzzle = (
            js.generate(**recipe, pairs=pairs, **chosen) if pair_file else _recorded(recipe, chosen)
        )
    if pairs:
        rows, columns = least_size(len(pairs), given["rows"], given["columns"])
        blanks = seam_count(rows, columns) - len(pairs)
        rest = f"; {plural(blanks, 'more pair')} would fill its blank seams" if blanks else ""
        note(f"a unique puzzle of {rows}x{columns} has the {plural(len(pairs), 'pair')}{rest}")
    save(output, puzzle)


def _recorded(recipe: dict[str, Any], chosen: Any) -> str:
    """Generate a puzzle and return its text.

    A piece list begins with a comment that gives the command to make it again.
    """
    stated = {f"--{name.replace('_', '-')}": value for name, value in recipe.items() if value}
    words = (flag if value is True else f"{flag} {value}" for flag, value in stated.items())
    comment = f"# jigsaw-sat generate {' '.join(words)} --seed {chosen['seed']}\n"
    is_piece_list = recipe["family"] not in ("tiles", "picture")
    return (comment if is_piece_list else "") + js.generate(**recipe, **chosen)


def _save_family(recipe: dict[str, Any], count: int, folder: str, chosen: Any) -> None:
    """Generate `count` puzzles from consecutive seeds, and save each as SEED.txt in `folder`.

    The user named no file, so one that holds something else is refused, and not replaced.
    """
    for seed in range(chosen["seed"], chosen["seed"] + count):
        puzzle = _recorded(recipe, chosen | {"seed": seed})
        path = os.path.join(folder, f"{seed}.txt")
        try:
            os.makedirs(folder, exist_ok=True)
        except OSError as error:
            raise js.InvalidPuzzle(f"it is no folder: {error.strerror}", source=folder) from None
        if has_content(path) and read_lines(path) != text_of(puzzle).lines:
            raise js.InvalidPuzzle(
                "it holds something else: give another folder or --seed", source=path
            )
        save(path, puzzle)


def _pairs(file: str, header: bool | None, encoding: str | None) -> list[tuple[str, str]]:
    """Read the pairs in a CSV file, and tell the user whether its first row is taken as a header.

    If `header` is None, that is guessed. A header is left out of the result.
    """
    with blaming(name_of(file)):
        pairs, remarks = read_pairs(read_lines(file, encoding))
        header = has_header(pairs) if header is None else header
    if remarks:
        note("the columns after the second are taken as remarks, and left out")
    taken = "a pair; if it is a header, give --header"
    taken = "a header; if it is a pair, give --no-header" if header else taken
    note(f"the first row, {quoted(pairs[0][0])} and {quoted(pairs[0][1])}, is taken as {taken}")
    return pairs[header:]


@click.command()
@options.file_argument
@click.option(
    "-o",
    "--output",
    type=options.DRAWING,
    help="OUT.html has every page and the answer. OUT.svg is the first page, then OUT-2.svg.",
)
@click.option(
    "--paper",
    type=click.Choice(list(PAPERS), case_sensitive=False),
    default="a4",
    help="a4 by default.",
)
@click.option(
    "--size", type=float, default=SIZE, metavar="MM", help=f"A piece's side (default {SIZE:g})."
)
@click.option(
    "--plain/--no-plain",
    default=None,
    help="Labels with no colour or pattern. It is the default for a puzzle of pairs.",
)
@click.option("--title", metavar="TEXT", help="A heading on each page.")
@options.timeout_option
@options.reading_options
def draw(file: str, output: str | None, **given: Any) -> None:
    """Lay out the loose pieces at true size, to print and cut.

    \b
    Example:
      jigsaw-sat draw fixtures/garden-cards.csv -o sheet.html --size 50
    """
    puzzle = options.read_puzzle(file, given)
    refuse_clauses(puzzle, "a printed sheet")  # now, and not after the search for its answer
    style = {name: given[name] for name in ("paper", "size", "plain", "title")}
    if output and output.lower().endswith((".html", ".htm")):
        protect([file], output)
        save(output, js.to_html(puzzle, _answer(puzzle, given["timeout"]), **style))
    else:
        answer = _answer(puzzle, given["timeout"]) if needs_answer(puzzle) else None
        _save_pages(js.to_sheets(puzzle, answer, **style), file, output)


def _answer(puzzle: js.Puzzle, timeout: float | None) -> js.Solution | None:
    """Return a solution for the answer page, or warn and return None if none is found in time."""
    try:
        with options.searching({"timeout": KEY_SECONDS if timeout is None else timeout}) as chosen:
            return js.solve(puzzle, **chosen)
    except js.Impossible as error:
        note(f"warning: there is no answer page, since the puzzle is impossible: {error}")
    except js.Undecided:
        note("warning: there is no answer page, since none was found in time: give more --timeout")
    return None


def _save_pages(pages: list[str], file: str, output: str | None) -> None:
    """Write the SVG pages to OUT.svg, OUT-2.svg and so on, or a single page to stdout.

    Further pages left from an earlier drawing are removed. `file` is the puzzle, which must not be
    overwritten.
    """
    if output in (None, "-") and len(pages) > 1:
        raise click.UsageError(f"the pieces take {len(pages)} pages, so name the first with -o")
    if output is None or output == "-":
        save(output, pages[0])
        return
    stem, ending = os.path.splitext(output)
    later = {number: f"{stem}-{number}{ending}" for number in range(2, MAX_PAGES + 1)}
    names = [output, *(later[number] for number in range(2, len(pages) + 1))]
    protect([file], *names)
    for number, name in enumerate(names[1:], 2):
        require_own(name, partial(is_page, number=number), "`draw`")
    for name, page in zip(names, pages, strict=True):
        save(name, page)
    if len(pages) > 1:
        note(f"wrote {len(pages)} pages: {names[0]} to {names[-1]}")
    unused = range(len(pages) + 1, MAX_PAGES + 1)
    stale = [later[n] for n in unused if has_content(later[n]) and is_page(later[n], n)]
    for name in stale:
        os.remove(name)
    if stale:
        note(f"removed {listed(stale, 3)}, left from the earlier {output}")
