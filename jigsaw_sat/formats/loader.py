"""Reading a puzzle in whichever format it is."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Unpack

from jigsaw_sat.errors import InvalidPuzzle, JigsawError, JigsawWarning
from jigsaw_sat.extension.hookspecs import Format, hookimpl
from jigsaw_sat.extension.registry import located, provided_by
from jigsaw_sat.formats import picture, puzzle_json, tiles, viewer
from jigsaw_sat.formats.inference.rules import guessed_puzzle
from jigsaw_sat.formats.nested import json_table, minizinc, source_code
from jigsaw_sat.formats.piece_list import reader as piece_list
from jigsaw_sat.model.pieces import FOUR_SIDES, Piece
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import RuleArguments, Rules, clean_label, parse_rules
from jigsaw_sat.support.log import stage
from jigsaw_sat.support.machine import collector_paused
from jigsaw_sat.support.text import listed, plural, quoted
from jigsaw_sat.support.text_input import Readable, blaming, name_of, read_whole, text_of


@hookimpl
def jigsaw_sat_formats() -> list[Format]:
    """Return the built-in formats. Those with a higher priority are tried first."""
    return [
        Format("url", viewer.recognises, viewer.read, priority=-1),
        Format("minizinc", minizinc.recognises, minizinc.read, priority=-1),
        Format("python", source_code.recognises_python, source_code.read, priority=-2),
        Format("json", puzzle_json.recognises, puzzle_json.read, priority=-3),
        Format("json-table", json_table.recognises, json_table.read, priority=-4),
        Format("tiles", tiles.recognises, tiles.read, priority=-5),
        Format("picture", picture.recognises, picture.read, priority=-6),
        Format("code", source_code.recognises, source_code.read, priority=-7),
        Format("list", lambda lines: True, piece_list.read, priority=-100),
    ]


def load(
    file: Readable,
    *,
    format: str | None = None,
    encoding: str | None = None,
    **rules: Unpack[RuleArguments],
) -> Puzzle:
    """Read a puzzle from a path, "-" for standard input, an open file or a viewer URL.

    The format and the encoding are detected unless given. `rules` override the file's own.
    """
    is_url = isinstance(file, str) and viewer.is_url(file)
    name = "<url>" if is_url else name_of(file)
    with blaming(name), stage("read"):
        puzzle = loads(
            str(file) if is_url else read_whole(file), format=format, encoding=encoding, **rules
        )
    return replace(puzzle, source=puzzle.source._replace(name=name))


def loads(
    text: str | bytes,
    *,
    format: str | None = None,
    encoding: str | None = None,
    **rules: Unpack[RuleArguments],
) -> Puzzle:
    """Read a puzzle from a file's contents, as `load` does."""
    stated = parse_rules(**rules)
    known: list[tuple[str, Format]] = provided_by("jigsaw_sat_formats", Format)
    known.sort(key=lambda it: -it[1].priority)
    if format is not None:
        names = listed(found.name for _, found in known)
        if not (known := [it for it in known if it[1].name == format.lower()]):
            raise InvalidPuzzle(f"there is no format {quoted(format)}; there are {names}")

    def read(content: Any, *, binary: bool) -> Puzzle | None:
        """Read the content in the first format that recognises it. Return None if none does."""
        for plugin, found in known:
            with _blaming_plugin(plugin, found):
                if found.binary == binary and (format or found.recognises(content)):
                    return found.read(content, stated)
        return None

    # Formats of bytes go first, since their files could not be decoded.
    if any(found.binary for _, found in known):
        data = text if isinstance(text, bytes) else text.encode("utf-8", "surrogatepass")
        if puzzle := read(data, binary=True):
            return puzzle
    lines, assumptions = text_of(text, encoding)
    del text  # it may be large
    _blank_out_fence(lines)
    if not any(map(str.strip, lines)):
        raise InvalidPuzzle("the file is empty: write a line of four labels for each piece", 1)
    try:
        with collector_paused(len(lines)):
            puzzle = read(lines, binary=False)
    except InvalidPuzzle as error:
        shown = lines[error.line - 1] if 0 < (error.line or 0) <= len(lines) and error.line else ""
        if shown.strip() and quoted(shown) not in error.cause:
            error.cause += f". The line reads {quoted(shown, 60)}"
        error.cause += "".join(f" (assumed {assumption})" for assumption in assumptions)
        raise
    if not isinstance(puzzle, Puzzle):
        raise JigsawError("the plugin that recognised this file gave no Puzzle")
    source = puzzle.source._replace(assumptions=assumptions + puzzle.source.assumptions)
    return _warned(replace(puzzle, source=source))


def _from_labels(pieces: Iterable[Iterable[object]], rules: Rules) -> Puzzle:
    """Return a puzzle from four labels for each piece. This implements `Puzzle.from_labels`."""
    written = []
    for number, labels in enumerate(pieces, 1):
        if len(edges := [clean_label(label) for label in labels]) != 4:
            cause = f"piece {number} has {plural(len(edges), 'edge')}, not 4"
            raise InvalidPuzzle(f"{cause}: {FOUR_SIDES}")
        written.append(Piece(edges))
    return _warned(guessed_puzzle(written, rules))


def _warned(puzzle: Puzzle) -> Puzzle:
    """Issue each of the reader's warnings as a JigsawWarning, and return the puzzle."""
    for message in puzzle.source.warnings:
        warnings.warn(message, JigsawWarning, stacklevel=4)
    return puzzle


@contextmanager
def _blaming_plugin(plugin: str, format: Format) -> Iterator[None]:
    """Turn an unexpected exception in the block into a JigsawError that names the plugin."""
    try:
        yield
    except (JigsawError, MemoryError):
        raise
    except Exception as error:
        cause = f"the format {format.name} of the plugin {plugin} failed: {located(error)}"
        raise JigsawError(cause) from error


def _blank_out_fence(lines: list[str]) -> None:
    """If a Markdown code fence surrounds the text, blank its two lines in place.

    A puzzle pasted from a chat or a README may still be inside one.
    """
    first, last = (
        next((index for index in indices if lines[index].strip()), 0)
        for indices in (range(len(lines)), reversed(range(len(lines))))
    )
    if first < last and lines[first].startswith("```") and lines[last].strip() == "```":
        lines[first] = lines[last] = ""
