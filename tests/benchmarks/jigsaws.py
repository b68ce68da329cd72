"""Jigsaws for `Puzzle.from_match`, in which each edge has one mate."""

import jigsaw_sat as js


def jigsaw(rows, columns, rng, alternating=False):
    """Shuffled, turned pieces. An edge's data is a list (so unhashable) of its seam's number."""
    edges = {(r, c): [js.Edge(js.Shape.FLAT)] * 4 for r in range(rows) for c in range(columns)}
    seams = [(cell, 1, (cell[0], cell[1] + 1)) for cell in edges if cell[1] + 1 < columns]
    seams += [(cell, 2, (cell[0] + 1, cell[1])) for cell in edges if cell[0] + 1 < rows]
    for number, (cell, side, other) in enumerate(seams):
        shapes = [js.Shape.INWARD, js.Shape.OUTWARD]
        first = (sum(cell) + side) % 2 if alternating else rng.randrange(2)
        edges[cell][side] = js.Edge(shapes[first], [number])
        edges[other][side ^ 2] = js.Edge(shapes[1 - first], [number])
    turns = [rng.randrange(4) for _ in edges]
    pieces = [js.Piece(e[t:] + e[:t], {}) for e, t in zip(edges.values(), turns, strict=True)]
    rng.shuffle(pieces)
    return pieces


class Matcher:
    """A `match` that counts its calls, and refuses those that it was promised not to get."""

    def __init__(self, fits=lambda one, other: one.data == other.data):
        self._fits = fits
        self._asked = set()

    @property
    def calls(self):
        return len(self._asked)

    def __call__(self, one, other):
        assert {one.shape, other.shape} == {js.Shape.INWARD, js.Shape.OUTWARD}
        pair = frozenset((one, other))
        assert pair not in self._asked
        self._asked.add(pair)
        return self._fits(one, other)
