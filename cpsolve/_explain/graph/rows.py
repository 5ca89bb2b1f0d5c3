"""Orders and spaces the nodes of each row.

Graphviz's own layered layout bends edges round their labels and leans to one side, which hides
the symmetry that most puzzles have. Here edges join neighbouring rows, so they can be straight.
"""

from bisect import bisect, insort
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from random import Random
from statistics import fmean

from cpsolve._explain.graph.picture import Picture

_SWEEPS = 3
_MAX_POLISHED = 14  # nodes in a row whose every place is tried
_RELAXATIONS, _WORK = 200, 60_000  # rounds of averaging, and edges looked at in them all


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
        pulls = [
            up + down or [n]
            for n, (up, down) in enumerate(zip(self._above, self._below, strict=True))
        ]
        for _ in range(_rounds(pulls)):
            for row, shifts in [*levels, *reversed(levels)]:
                wishes = [
                    (sum(xs[other] - shift for other in pulls[node]), len(pulls[node]))
                    for node, shift in zip(row, shifts, strict=True)
                ]
                for node, x, shift in zip(row, _nearest_rising(wishes), shifts, strict=True):
                    xs[node] = x + shift
        return xs

    def _untangle(self) -> None:
        self.rows = min([*self._sweeps(), *self._sweeps(self._smoothed())])[1]

    def _smoothed(self) -> list[float]:
        """Random numbers averaged over neighbours until the graph's left and right have parted.

        This finds orders that need a whole branch mirrored, which moving single nodes cannot.
        """
        random = Random(0)
        xs = [random.random() for _ in self._places]
        near = [[n, *self._above[n], *self._below[n], *self._beside[n]] for n in range(len(xs))]
        for _ in range(_rounds(near)):
            xs = [sum(xs[other] for other in others) / len(others) for others in near]
            scale = max(map(abs, xs)) or 1
            for row in self.rows:
                middle = fmean([xs[node] for node in row])
                for node in row:
                    xs[node] = (xs[node] - middle) / scale
        return xs

    def _sweeps(self, xs: Sequence[float] = ()) -> Iterator[tuple[int, list[list[int]]]]:
        """Orders, each with its faults, met in sweeping down and up from that of `xs`."""
        for row in self.rows:
            row.sort(key=xs.__getitem__ if xs else None)
            self._number(row)
        for sweep in range(2 * _SWEEPS):
            is_down = sweep % 2 == 0
            guides = self._above if is_down else self._below
            for row in self.rows if is_down else reversed(self.rows):
                if sweep or not xs:
                    self._follow(row, guides)
                if len(row) <= _MAX_POLISHED:
                    self._polish(row, [guides] if sweep == 0 else [self._above, self._below])
            faults = sum(self._faults(row, [self._above]) for row in self.rows)
            yield faults, [row.copy() for row in self.rows]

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


def _rounds(neighbours: Sequence[Sequence[int]]) -> int:
    return max(10, min(_RELAXATIONS, _WORK // sum(map(len, neighbours))))


def _nearest_rising(wishes: Sequence[tuple[float, int]]) -> list[float]:
    """The non-decreasing sequence nearest to some means, each given as a total and a weight."""
    pools: list[tuple[float, int, int]] = []  # with the number of wishes in each
    for total, weight in wishes:
        members = 1
        while pools and pools[-1][0] / pools[-1][1] > total / weight:
            last = pools.pop()
            total, weight, members = total + last[0], weight + last[1], members + last[2]
        pools.append((total, weight, members))
    return [total / weight for total, weight, members in pools for _ in range(members)]
