"""The reachable states and the moves between them, found on the model's own rules."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush
from typing import NamedTuple

from cpsolve._core.rules import Rules, State
from cpsolve._core.run import Run
from cpsolve._explain.graph.captions import node_blocks, width_of
from cpsolve._solve.result import Plan

_NEAR_WIDTH = 80  # characters, in all, of the states that an excerpt shows beside its plan
_MAX_WALK = 200_000  # steps spent on telling loop-free optimal plans from zero-cost detours


class Arc(NamedTuple):
    source: int
    move: int
    target: int


@dataclass(frozen=True)
class Space:
    """States are numbered breadth-first, starts first.

    An incomplete space holds some of the reachable states, and every move between two of them.
    It claims nothing about dead ends or optimal plans.
    """

    rules: Rules
    states: list[State]
    depths: list[int]
    arcs: list[Arc]
    complete: bool

    @cached_property
    def numbers(self) -> dict[State, int]:
        return {state: number for number, state in enumerate(self.states)}

    @cached_property
    def starts(self) -> list[int]:
        return [number for number, depth in enumerate(self.depths) if depth == 0]

    @cached_property
    def goals(self) -> frozenset[int]:
        return frozenset(n for n, state in enumerate(self.states) if self.rules.is_goal(state))

    @cached_property
    def dead_ends(self) -> frozenset[int]:
        if not self.complete:
            return frozenset()
        return frozenset(range(len(self.states))) - self._cost_to_goal.keys()

    @cached_property
    def optimal_arcs(self) -> frozenset[Arc]:
        """The arcs that some optimal plan takes."""
        costs, left = self.rules.costs, self._cost_to_goal
        best = min((left[start] for start in self.starts if start in left), default=None)
        if best is None or not self.complete:
            return frozenset()
        onward: dict[int, list[Arc]] = {}
        for arc in self.arcs:
            is_tight = arc.target in left and left[arc.source] == costs[arc.move] + left[arc.target]
            if is_tight and arc.source not in self.goals:
                onward.setdefault(arc.source, []).append(arc)
        starts = [start for start in self.starts if left.get(start) == best]
        tight = _arcs_from(starts, onward)
        if all(costs[arc.move] for arc in tight):
            return tight
        return _loop_free_arcs(starts, onward, self.goals)

    def arcs_of(self, plan: Plan) -> frozenset[Arc]:
        """The steps of a plan that lie within the space."""
        path = [self.numbers.get(state, -1) for state in plan._path]
        return frozenset(self.arcs) & set(map(Arc, path, plan._route.moves, path[1:]))

    def walk_counts(self, length: int) -> list[Counter[int]]:
        """For each number of moves up to `length`, how many sequences end in each state."""
        counts = [Counter(self.starts)]
        for _ in range(length):
            after: Counter[int] = Counter()
            for arc in self.arcs:
                if arc.source in counts[-1]:
                    after[arc.target] += counts[-1][arc.source]
            counts.append(after)
        return counts

    @cached_property
    def _cost_to_goal(self) -> dict[int, int]:
        arriving: dict[int, list[Arc]] = {}
        for arc in self.arcs:
            arriving.setdefault(arc.target, []).append(arc)
        settled: dict[int, int] = {}
        queue = [(0, goal) for goal in sorted(self.goals)]
        while queue:
            cost, here = heappop(queue)
            if here not in settled:
                settled[here] = cost
                for arc in arriving.get(here, ()):
                    heappush(queue, (cost + self.rules.costs[arc.move], arc.source))
        return settled


def explore(
    rules: Rules, most: int, run: Run, keep: Sequence[State] = (), may_quit: bool = False
) -> Space:
    """The whole graph if it has at most `most` states; else `keep` and those nearest a start.

    `keep` is a path from a start, such as a plan. `may_quit` is for a caller who will discard an
    incomplete space: it is then returned at once, without all of its arcs.
    """
    kept = set(keep[:most])
    room = most - len(kept)
    numbers: dict[State, int] = {}
    states: list[State] = []
    depths: list[int] = []
    arcs: list[Arc] = []
    complete = True

    def admit(state: State, depth: int) -> bool:
        nonlocal room, complete
        if state not in numbers:
            if state not in kept and room == 0:
                complete = False
                return False
            room -= state not in kept
            numbers[state] = len(states)
            states.append(state)
            depths.append(depth)
        return True

    for start in rules.starts:
        admit(start, 0)
    for source, state in enumerate(states):  # the list grows as it is read
        run.budget.check()
        if may_quit and not complete:
            break
        for move, after in rules.successors(state):
            if admit(after, depths[source] + 1):
                arcs.append(Arc(source, move, numbers[after]))
    return Space(rules, states, depths, arcs, complete)


def excerpt(rules: Rules, path: Sequence[State], most: int, run: Run) -> Space:
    """A part of a large graph that can be taken in at a glance: a path, and how it begins."""
    width = width_of(node_blocks(rules, rules.starts[:1])[0])
    near = _NEAR_WIDTH // max(width, 8) + 1
    path = path[: most - near]
    return explore(rules, len(path) + near, run, path)


def _arcs_from(starts: Iterable[int], onward: dict[int, list[Arc]]) -> frozenset[Arc]:
    found: list[Arc] = []
    untaken, stack = dict(onward), list(starts)
    while stack:
        arcs = untaken.pop(stack.pop(), [])
        found += arcs
        stack += [arc.target for arc in arcs]
    return frozenset(found)


def _loop_free_arcs(
    starts: Iterable[int], onward: dict[int, list[Arc]], goals: frozenset[int]
) -> frozenset[Arc]:
    """A zero-cost move can be as cheap as any and still lie on no plan, since plans repeat no
    state. Only walking the plans tells, so a huge number of them leaves some arcs out."""
    found: set[Arc] = set()
    path: dict[int, Arc] = {}  # by target; the first arc leads to a start from nowhere
    stack = [iter([Arc(-1, -1, start) for start in starts])]
    for _ in range(_MAX_WALK):
        arc = next(stack[-1], None)
        if arc is None:
            stack.pop()
            if not stack:
                break
            path.popitem()
        elif arc.target in goals:
            found.update(path.values(), [arc])
        elif arc.target not in path:
            path[arc.target] = arc
            stack.append(iter(onward.get(arc.target, ())))
    return frozenset(arc for arc in found if arc.source >= 0)
