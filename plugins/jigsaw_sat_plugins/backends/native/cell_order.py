"""Finding an order of the cells that suits an instance's pins, domains and colours.

The kernel has the model of the search tree, the greedy start and the simulated annealing. This
module decides how much of each to do.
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
    """Return the order with the smallest forecast tree that about `seconds` of annealing finds.

    It starts from greedy orders and the `known` ones. The work is counted and not timed, so the
    same seed gives the same order.
    """
    start = run.order[: len(run.prefix)]  # a cube of a split search has these cells filled
    cells, seeds = loaded.instance.cells, count(seed << 20)
    steps = seconds * tuning.MODEL_STEPS_A_SECOND
    greedy = range(1 + int(tuning.GREEDY_SHARE * steps / (cells**2 / 4)))
    orders = list(known)
    for _ in greedy:
        run.poll()
        orders.append(loaded.order(start, seed=next(seeds)))
    # Successive halving: anneal the best few, then the best of those for longer, and so on.
    for kept in tuning.ANNEALED:
        moves = int((1 - tuning.GREEDY_SHARE) * steps / cells / kept / len(tuning.ANNEALED))
        orders = sorted(orders, key=by_tree)[:kept]
        for place, order in enumerate(orders):
            run.poll()
            other = loaded.order(order.cells, fixed=len(start), moves=moves, seed=next(seeds))
            orders[place] = min(order, other, key=by_tree)
    return min(orders, key=by_tree)


def deepest(loaded: KernelInstance, run: Run, widest: int, seed: int) -> Order:
    """Return the order, of a few greedy ones, in which a look-ahead would get furthest.

    That is the one with the most steps before its forecast partial boards exceed half of `widest`.
    """

    def reach(order: Order) -> float:
        run.poll()
        return next((step for step, size in enumerate(order.sizes) if 2 * size > widest), math.inf)

    seeds = range(seed << 20, (seed << 20) + tuning.LOOKAHEAD_ORDERS)
    return max((loaded.order(seed=it) for it in seeds), key=reach)
