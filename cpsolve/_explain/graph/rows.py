"""Orders and spaces the nodes of each row.

Graphviz's own layered layout bends edges round their labels and leans to one side, which hides
the symmetry that most puzzles have. Here edges join neighbouring rows, so they can be straight.
"""

from bisect import bisect, insort
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from statistics import fmean

from cpsolve._explain.graph.picture import Picture

_SWEEPS = 4
_MAX_POLISHED = 14  # nodes in a row whose every place is tried
_RELAXATIONS = 60


class Rows:
    def __init__(self, picture: Picture) -> None:
        depths = [node.depth for node in picture.nodes]
        self.rows: list[list[int]] = [[] for _ in range(max(depths) + 1)]
        for number, depth in enumerate(depths):
            self.rows[depth].append(number)
        self._above: list[list[int]] = [[] for _ in depths]
        self._below: list[list[int]] = [[] for _ in depths]
        self._beside: list[list[int]] = [[] for _ in depths]
        for link in picture.links:
            drop = depths[link.head] - depths[link.tail]
            if not link.is_noted and drop <= 1:
                (self._below if drop else self._beside)[link.tail].append(link.head)
                (self._above if drop else self._beside)[link.head].append(link.tail)
        self._places = [0] * len(depths)
        self._untangle()

    def spread(self, distance: Callable[[int, int], float]) -> list[float]:
        """Each node's x: amid its neighbours, yet `distance` from the next in its row."""
        xs = [0.0] * len(self._places)
        offsets = [
            [*accumulate((distance(*p) for p in pairwise(r)), initial=0.0)] for r in self.rows
        ]
        levels = list(zip(self.rows, offsets, strict=True))
        for row, shifts in levels:
            for node, shift in zip(row, shifts, strict=True):
                xs[node] = shift - shifts[-1] / 2
        for _ in range(_RELAXATIONS):
            for row, shifts in [*levels, *reversed(levels)]:
                wishes = [
                    fmean([xs[other] for other in self._above[n] + self._below[n] or [n]]) - shift
                    for n, shift in zip(row, shifts, strict=True)
                ]
                for node, x, shift in zip(row, _nearest_rising(wishes), shifts, strict=True):
                    xs[node] = x + shift
        return xs

    def _untangle(self) -> None:
        for row in self.rows:
            self._number(row)
        tried = []
        for sweep in range(2 * _SWEEPS):
            is_down = sweep % 2 == 0
            guides = self._above if is_down else self._below
            for row in self.rows if is_down else reversed(self.rows):
                self._follow(row, guides)
                if len(row) <= _MAX_POLISHED:
                    self._polish(row, [guides] if sweep == 0 else [self._above, self._below])
            faults = sum(self._faults(row, [self._above]) for row in self.rows)
            tried.append((faults, sweep, [row.copy() for row in self.rows]))
        self.rows = min(tried)[2]

    def _number(self, row: Sequence[int]) -> None:
        for place, node in enumerate(row):
            self._places[node] = place

    def _follow(self, row: list[int], guides: list[list[int]]) -> None:
        """Sort by the mean place of the guides. A node without any stays where it is."""
        guided = [node for node in row if guides[node]]
        ranked = iter(sorted(guided, key=lambda n: fmean([self._places[g] for g in guides[n]])))
        row[:] = [next(ranked) if guides[node] else node for node in row]
        self._number(row)

    def _polish(self, row: list[int], sides: list[list[list[int]]]) -> None:
        """Move each node in turn to the place in its row that gives the fewest faults."""
        for node in row.copy():
            rest = [other for other in row if other != node]
            orders = [[*rest[:place], node, *rest[place:]] for place in range(len(row))]
            row[:] = min([row, *orders], key=lambda order: self._faults(order, sides))
        self._number(row)

    def _faults(self, row: Sequence[int], sides: list[list[list[int]]]) -> int:
        """Crossings, plus the nodes that edges within the row must jump."""
        self._number(row)
        places = self._places
        faults = sum(max(0, places[a] - places[b] - 1) for a in row for b in self._beside[a])
        for side in sides:
            passed: list[int] = []
            for node in row:
                for end in sorted(places[other] for other in side[node]):
                    faults += len(passed) - bisect(passed, end)
                    insort(passed, end)
        return faults


def _nearest_rising(values: Sequence[float]) -> list[float]:
    """The non-decreasing sequence nearest to the values, by pooling those out of order."""
    pools: list[list[float]] = []
    for value in values:
        pools.append([value])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return [mean for pool in pools for mean in [fmean(pool)] * len(pool)]
