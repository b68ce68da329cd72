"""What carries over from one solve to the next, when a sheet is taken again."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from jigsaw_sat_plugins.scan.finding.likeness import same_pieces
from jigsaw_sat_plugins.scan.finding.sheets import Sheet
from jigsaw_sat_plugins.scan.showing.guide import name_of


def new_names(old: Sheet, new: Sheet) -> dict[str, str]:
    """For each piece that both pictures show, its name in the new one by its name in the old."""
    return {name_of(old, one): name_of(new, other) for one, other in same_pieces(old, new)}


def remnants(replaced: list[Sheet], laid: Collection[str]) -> list[Sheet]:
    """The replaced pictures with just their laid pieces, which no new picture can show."""
    kept = ((old, [it for it in old.pieces if name_of(old, it) in laid]) for old in replaced)
    return [old._replace(finds=finds) for old, finds in kept if finds]


def turns_back(old: dict[str, Any], new: dict[str, Any], laid: Collection[str]) -> int:
    """The quarter turns that give a new guide the old one's way up, as the table does not turn."""
    before = {it["name"]: it["degrees"] for it in old["pieces"] if it["kind"] != "loose"}
    votes: Counter[int] = Counter()
    for piece in (it for it in new["pieces"] if it["name"] in before and it["kind"] != "loose"):
        turns = round((before[piece["name"]] - piece["degrees"]) / 90) % 4
        votes[turns] += len(new["pieces"]) if piece["name"] in laid else 1
    return max(votes, key=votes.__getitem__, default=0)
