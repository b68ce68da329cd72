"""Orders of the cells that come from the instance: its pins, its domains and its colours.

The kernel has the model, the greedy start and the annealing. This decides how much of each to do.
"""

import math
from collections.abc import Sequence
from itertools import count
from operator import attrgetter

from jigsaw_sat.plugin import Run
from jigsaw_sat_plugins.backends.native import tuning
from jigsaw_sat_plugins.backends.native.bindings import KernelInstance, Order

by_tree = attrgetter("placements")


def planned(
    loaded: KernelInstance, run: Run, seconds: float, seed: int, known: Sequence[Order] = ()
) -> Order:
    """A good order, from about so many seconds of work. It may be a `known` one, improved.

    The work is counted and not timed, so the same seed gives the same order.
    """
    start = run.order[: len(run.prefix)]  # a part of a split search has these cells filled
    cells, seeds = loaded.instance.cells, count(seed << 20)
    steps = seconds * tuning.MODEL_STEPS_A_SECOND
    greedy = range(1 + int(tuning.GREEDY_SHARE * steps / (cells**2 / 4)))
    orders = list(known)
    for _ in greedy:
        run.poll()
        orders.append(loaded.order(start, seed=next(seeds)))
    # The best few are annealed, and then the best of those for longer, and so on.
    for kept in tuning.ANNEALED:
        moves = int((1 - tuning.GREEDY_SHARE) * steps / cells / kept / len(tuning.ANNEALED))
        orders = sorted(orders, key=by_tree)[:kept]
        for place, order in enumerate(orders):
            run.poll()
            other = loaded.order(order.cells, fixed=len(start), moves=moves, seed=next(seeds))
            orders[place] = min(order, other, key=by_tree)
    return min(orders, key=by_tree)


def furthest(loaded: KernelInstance, run: Run, widest: int, seed: int) -> Order:
    """The greedy order that takes the most steps before its partial boards outnumber `widest`."""

    def reach(order: Order) -> float:
        run.poll()
        return next((step for step, size in enumerate(order.sizes) if 2 * size > widest), math.inf)

    seeds = range(seed << 20, (seed << 20) + tuning.NARROWING_ORDERS)
    return max((loaded.order(seed=it) for it in seeds), key=reach)
