"""Reading a puzzle in whichever format it is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.extension.hookspecs import Format, hookimpl
from jigsaw_sat.extension.registry import provided
from jigsaw_sat.formats import picture, piece_list, puzzle_json, tiles
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import RuleArguments, parse_rules
from jigsaw_sat.support.decoding import Readable, blaming, decode, name_of, read_whole
from jigsaw_sat.support.log import stage
from jigsaw_sat.support.text import listed, quoted


@hookimpl
def jigsaw_sat_formats() -> list[Format]:
    return [
        Format("json", puzzle_json.recognises, puzzle_json.read, priority=-1),
        Format("tiles", tiles.recognises, tiles.read, priority=-2),
        Format("picture", picture.recognises, picture.read, priority=-3),
        Format("list", lambda lines: True, piece_list.read, priority=-100),
    ]


def formats() -> list[Format]:
    return sorted(provided("jigsaw_sat_formats", Format), key=lambda found: -found.priority)


def load(
    file: Readable,
    *,
    format: str | None = None,
    encoding: str | None = None,
    **rules: Unpack[RuleArguments],
) -> Puzzle:
    """Read a path, "-" or open file. The format is recognised, and `rules` override the file's."""
    with blaming(name_of(file)), stage("read"):
        puzzle = loads(read_whole(file), format=format, encoding=encoding, **rules)
    return replace(puzzle, source=puzzle.source._replace(name=name_of(file)))


def loads(
    text: str | bytes,
    *,
    format: str | None = None,
    encoding: str | None = None,
    **rules: Unpack[RuleArguments],
) -> Puzzle:
    """As `load`, from a file's contents."""
    stated = parse_rules(**rules)
    lines, assumptions = decode(text, encoding)
    _blank_out_fence(lines)
    if not any(map(str.strip, lines)):
        raise InvalidPuzzle("the file is empty", 1)
    try:
        puzzle = _format(format, lines).read(lines, stated)
    except InvalidPuzzle as error:
        error.cause += "".join(f" (assumed {assumption})" for assumption in assumptions)
        raise
    source = puzzle.source._replace(assumptions=assumptions + puzzle.source.assumptions)
    return replace(puzzle, source=source)


def _blank_out_fence(lines: list[str]) -> None:
    """A puzzle pasted from a chat or a README may still be inside its code fence."""
    first, last = (
        next((index for index in indices if lines[index].strip()), 0)
        for indices in (range(len(lines)), reversed(range(len(lines))))
    )
    if first < last and lines[first].startswith("```") and lines[last].strip() == "```":
        lines[first] = lines[last] = ""


def _format(name: str | None, lines: Sequence[str]) -> Format:
    known = formats()
    for found in known:
        if found.recognises(lines) if name is None else found.name == name.lower():
            return found
    names = listed(found.name for found in known)
    raise InvalidPuzzle(f"there is no format {quoted(str(name))}; there are {names}")
