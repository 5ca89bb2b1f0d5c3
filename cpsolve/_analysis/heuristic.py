"""An admissible heuristic: a sum of single-feature projections under saturated cost partitioning.

Each projection uses only the share of an operator's cost that the earlier ones left, so their
distances may be added.
"""

from collections import Counter
from collections.abc import Collection
from heapq import heappop, heappush

from cpsolve._analysis.abstraction import Abstraction
from cpsolve._core.budget import Budget

Heuristic = dict[int, dict[int, int]]  # feature, value, cost; a value left out is a dead end


def additive_heuristic(
    abstraction: Abstraction, usable: Collection[int], budget: Budget
) -> Heuristic:
    """Each feature's distance to its goal, on what earlier features left of each operator's cost.

    Features that few operators change go first, so that a busy one, such as a blank or a vehicle,
    does not use up the costs that the others could add.
    """
    movers: dict[int, list[int]] = {feature: [] for feature in abstraction.goal}
    for index in usable:
        operator = abstraction.operators[index]
        for feature in (*operator.sets, *operator.maps):
            if feature in movers:
                movers[feature].append(index)
    left = Counter({index: abstraction.operators[index].cost for index in usable})
    estimate = {}
    for feature in sorted(movers, key=lambda feature: len(movers[feature])):
        budget.check()
        size = len(abstraction.features[feature])
        arcs = [
            (old, new, index)
            for index in movers[feature]
            for old, new in abstraction.operators[index].transitions(feature, size)
        ]
        distance = estimate[feature] = _distances(arcs, left, abstraction.goal[feature])
        spent: Counter[int] = Counter()
        for old, new, index in arcs:
            if new in distance:
                spent[index] = max(spent[index], distance[old] - distance[new])
        left.subtract(spent)
    return estimate


def _distances(
    arcs: list[tuple[int, int, int]], costs: Counter[int], goal: Collection[int]
) -> dict[int, int]:
    into: dict[int, list[tuple[int, int]]] = {}
    for old, new, index in arcs:
        into.setdefault(new, []).append((old, costs[index]))
    distance: dict[int, int] = {}
    queue = [(0, value) for value in sorted(goal)]
    while queue:
        cost, value = heappop(queue)
        if value not in distance:
            distance[value] = cost
            for old, step in into.get(value, ()):
                heappush(queue, (cost + step, old))
    return distance
