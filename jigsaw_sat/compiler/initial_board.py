"""A first full board, whose seams need not fit, from which to search for the best one.

Cells with the same candidates are interchangeable, and so are kinds that the same cells take. What
is left is a small maximum-flow problem between those classes, which augmenting paths solve.
"""

from collections import Counter, defaultdict
from itertools import pairwise

from jigsaw_sat.compiler.instance import Board, Instance
from jigsaw_sat.support.deadline import check_time, timed


def any_filling(instance: Instance) -> Board | None:
    """Return a board that keeps the candidates and the stock, or None if there is none.

    Unless the instance has clauses, `instance.admits` is true of it.
    """
    # One piece must lie as a required tile. It is taken out of its kind and made an extra kind,
    # which has only those tiles.
    stock, extra = list(instance.stock), len(instance.stock)
    special = instance.kind_of[min(instance.required)] if instance.required else None
    tile_of: dict[int, dict[int, int]] = defaultdict(dict)  # by kind, and then by domain
    for domain, tiles in enumerate(instance.domains):
        for tile in timed(tiles):
            tile_of[instance.kind_of[tile]].setdefault(domain, tile)
            if tile in instance.required:
                tile_of[extra].setdefault(domain, tile)
    if special is not None:
        stock[special] -= 1
        stock.append(1)

    classes: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for kind, domains in timed(tile_of.items()):
        classes[tuple(domains)] += [kind] * min(stock[kind], instance.cells)
    flow = _max_flow(Counter(instance.domain_of), {c: len(k) for c, k in classes.items()})
    if flow is None:
        return None
    dealt: dict[int, list[int]] = defaultdict(list)
    for (domain, group), copies in flow.items():
        dealt[domain] += (tile_of[classes[group].pop()][domain] for _ in range(copies))
    return tuple(dealt[domain].pop() for domain in instance.domain_of)


def _max_flow(
    cells: Counter[int], pieces: dict[tuple[int, ...], int]
) -> Counter[tuple[int, tuple[int, ...]]] | None:
    """Assign pieces to all cells by augmenting paths, and return the count by (domain, class).

    `cells` counts the cells of each domain. `pieces` counts the pieces of each class, and is used
    up. A class is the tuple of the domains in which its pieces may lie. Return None if some cell
    can't be filled.
    """
    flow: Counter[tuple[int, tuple[int, ...]]] = Counter()
    classes_of = defaultdict(list)
    for group in pieces:
        for domain in group:
            classes_of[domain].append(group)
    for start, wanted in cells.items():
        while wanted:
            check_time()
            # Search breadth first for an augmenting path, which ends at a class with a free piece.
            # Along it, each domain passes a piece that it already has to the domain before it.
            paths: dict[int, list[tuple[int, tuple[int, ...]]]] = {start: []}
            reached = [start]
            for domain, group in ((d, group) for d in reached for group in classes_of[d]):
                path = [*paths[domain], (domain, group)]
                if pieces[group]:
                    break
                for other in group:
                    if other not in paths and flow[other, group]:
                        paths[other] = path
                        reached.append(other)
            else:
                return None
            given_up = [(after[0], before[1]) for before, after in pairwise(path)]
            moved = min(wanted, pieces[group], *(flow[step] for step in given_up))
            flow.update(dict.fromkeys(path, moved))
            flow.subtract(dict.fromkeys(given_up, moved))
            pieces[group] -= moved
            wanted -= moved
    return flow
