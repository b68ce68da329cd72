"""The puzzles of the half-finished checkpoints beside this file: one for each kind of rule."""

import jigsaw_sat as js

LIST = "1 1 1 2\n1 2 1 2\n1 1 2 2\n2 2 2 1\n1 1 2 2\n2 2 2 2\n"
ROWS = "aé aa #é #a aé éa ## aé ## #a a# a# ## aa éa aé ## é# ## éa"
ROWS += " aé aa #a #a ## #a ## éa ## aa éa aa ## #é é# a# #é #a aé aa"
PICTURE = "2 20\n5 4\n6 5\n" + ROWS.replace(" ", "\n") + "\n"


def jigsaw():
    flat, tab, blank = (
        js.Edge(shape) for shape in (js.Shape.FLAT, js.Shape.OUTWARD, js.Shape.INWARD)
    )
    middles = ([flat, js.Edge(js.Shape.OUTWARD), flat, js.Edge(js.Shape.INWARD)] for _ in range(4))
    pieces = [[flat, tab, flat, flat], *middles, [flat, flat, flat, blank]]
    return js.Puzzle.from_match(map(js.Piece, pieces), lambda one, other: True)


PUZZLES = {
    "flips": lambda: js.loads(LIST, rows=2, moves="flip"),
    "pins": lambda: js.loads(LIST, rows=2, pins=["3@1,1", "2@2,3:1"]),
    "pairs": lambda: js.loads(LIST, rows=2, pairs=["1=2", "2=2"]),
    "opposite": lambda: js.loads(
        "ID,N,E,S,W\n" + "".join(f"é{n},1,-1,{n % 2 + 1},-{n % 3 % 2 + 1}\n" for n in range(6)),
        rows=2,
    ),
    "picture": lambda: js.loads(PICTURE),
    "tiles": lambda: js.loads(
        "".join(f"Tile {n}:\n.{'#.'[n % 2]}.\n.{n}.\n...\n" for n in range(4))
    ),
    "match": jigsaw,
}
