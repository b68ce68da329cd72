"""A backend that always fills the cell with the fewest choices."""

from collections import Counter
from collections.abc import Iterator

from jigsaw_sat.plugin import Abilities, Backend, Board, Instance, Run, hookimpl


class Fewest(Backend):
    name = "fewest"
    abilities = Abilities(stop=True)

    def boards(self, instance: Instance, run: Run) -> Iterator[Board]:
        partial_boards: list[dict[int, int]] = [{}]
        while partial_boards:
            run.poll()
            placed = partial_boards.pop()
            empty = [cell for cell in range(instance.cells) if cell not in placed]
            if empty:
                choices = {cell: fitting(instance, placed, cell) for cell in empty}
                cell = min(empty, key=lambda cell: len(choices[cell]))
                partial_boards += [{**placed, cell: tile} for tile in choices[cell]]
                run.stats.placements += len(choices[cell])
            elif not instance.required or instance.required & set(placed.values()):
                yield tuple(placed[cell] for cell in range(instance.cells))


def fitting(instance: Instance, placed: dict[int, int], cell: int) -> list[int]:
    used = Counter(instance.kind_of[tile] for tile in placed.values())
    around = [(side, placed[other]) for side, other in instance.neighbours(cell) if other in placed]
    return [
        tile
        for tile in instance.candidates(cell)
        if used[instance.kind_of[tile]] < instance.stock[instance.kind_of[tile]]
        and all(instance.fits(tile, side, other) for side, other in around)
    ]


@hookimpl
def jigsaw_sat_backends() -> list[Backend]:
    return [Fewest()]
