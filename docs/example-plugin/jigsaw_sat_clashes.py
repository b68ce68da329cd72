"""An encoding that forbids each pair of tiles that clash, and a format of one word a piece."""

from itertools import product

from jigsaw_sat import Puzzle
from jigsaw_sat.plugin import CnfEncoding, Format, hookimpl


class Clashes(CnfEncoding):
    name = "clashes"

    def __init__(self, instance):
        super().__init__(instance)
        pairs = [(c, tile) for c in range(instance.cells) for tile in instance.candidates(c)]
        self.place = dict(zip(pairs, self.fresh(len(pairs)), strict=True))

    def fix(self, cell, tile):
        return [self.place[cell, tile]]

    def clauses(self):
        instance, place = self.instance, self.place
        for cell in range(instance.cells):
            yield from self.exactly(1, [place[cell, tile] for tile in instance.candidates(cell)])
        for kind, copies in enumerate(instance.stock):
            uses = [v for (_, tile), v in place.items() if instance.kind_of[tile] == kind]
            yield from self.exactly(copies, uses)
        if instance.required:
            yield [v for (_, tile), v in place.items() if tile in instance.required]
        for cell, side, other in instance.seams():
            for one, two in product(instance.candidates(cell), instance.candidates(other)):
                if not instance.fits(one, side, two):
                    yield [-place[cell, one], -place[other, two]]


@hookimpl
def jigsaw_sat_encodings():
    return [Clashes]


def read_words(lines, rules):
    words = " ".join(lines[1:]).split()
    return Puzzle.from_labels(words, rows=rules.rows, columns=rules.columns, frame=rules.frame)


@hookimpl
def jigsaw_sat_formats():
    return [Format("words", lambda lines: lines[0] == "WORDS", read_words, priority=100)]
