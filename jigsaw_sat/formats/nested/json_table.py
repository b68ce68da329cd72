"""Anyone's JSON that holds one list of pieces, each with four labels."""

import re
from collections.abc import Sequence

from jigsaw_sat.formats.json_parser import parse_json
from jigsaw_sat.formats.nested.table_search import puzzle_in, refuse_too_many
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules


def recognises(lines: Sequence[str]) -> bool:
    """Return whether the lines start like JSON.

    JSON that is broken, or is no puzzle, is recognised too, so that it gets an error about that.
    """
    start = "\n".join(line[:200] for line in lines[:20])
    as_object = r'^ *\{\s*(?:"[^"]*"\s*:|\}|\Z)'
    as_list = r'\A\s*\[(?:\s*[\[{]|\s*"[^"]{4}"\s*,[^]]*+(?:\]\s*)?\Z)'
    return re.search(f"{as_object}|{as_list}", start, re.M) is not None


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    """Parse the lines as JSON of any layout, and return the puzzle of its list of pieces."""
    text = "\n".join(lines)
    refuse_too_many(text, "[{", r"[\[{][^][{},]*+(?:,[^][{},]*+){3,}+[]}]")
    return puzzle_in(parse_json(text), rules, is_all_data=True)
