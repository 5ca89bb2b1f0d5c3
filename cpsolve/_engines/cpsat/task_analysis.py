"""Task analysis: what reachability, h² mutexes, landmarks and the heuristic say about a task.

All of it is computed on an abstraction, so it holds for every plan.
"""

from functools import cached_property, reduce
from operator import or_

from cpsolve._analysis.abstraction import abstraction_of
from cpsolve._analysis.factsets import FactSets, bits
from cpsolve._analysis.grounding import grounded
from cpsolve._analysis.h2 import Pairs, compatible_pairs
from cpsolve._analysis.heuristic import Heuristic, additive_heuristic
from cpsolve._analysis.landmarks import LandmarkFinder
from cpsolve._analysis.parity import length_parity
from cpsolve._analysis.reachability import Layers, layers
from cpsolve._core.run import Run
from cpsolve._engines.cpsat.options import Options
from cpsolve._task import build
from cpsolve._task.task import Fact, Task

_MAX_PAIR_FACTS = 2_000


class TaskAnalysis:
    """It starts with the cheap analyses. `deepen` adds the dear ones."""

    def __init__(self, task: Task, options: Options, run: Run) -> None:
        self.options, self.run = options, run
        self.pairs: Pairs | None = None
        self.landmarks: list[tuple[int, list[int]]] = []  # a share of cost, and operators
        self.is_deep = False
        self._take(task)

    def _take(self, task: Task) -> None:
        self.task = task
        self.cases = list(task.cases())
        self.abstraction = abstraction_of(task, self.run.budget)
        self.sets = FactSets(self.abstraction)
        self._prune(list(range(len(self.abstraction.operators))), self.sets.everything)

    def deepen(self) -> None:
        self.is_deep = True
        if self.options.grounding and (ground := grounded(self.task, self.run.budget)) is not None:
            self._take(ground)
        if self.options.mutexes and len(self.sets.facts) <= _MAX_PAIR_FACTS:
            self.pairs = compatible_pairs(self.sets, self.operators, self.run.budget)
            self._prune(self.pairs.operators, self.pairs.possible & self.possible)
        if self.options.landmarks and not self.is_hopeless:
            finder = LandmarkFinder(self.sets, self.operators, self.run.budget)
            self.landmarks = list(finder.cost_disjoint())

    def _prune(self, usable: list[int], allowed: int) -> None:
        """Keep the facts and operators that lie between a start and a goal."""
        sets, run = self.sets, self.run
        if self.options.reachability:
            self.forward = layers(
                sets.forward, usable, reduce(or_, sets.starts), allowed, run.budget
            )
            allowed = sum(1 << fact for fact in self.forward.facts)
            self.backward = layers(
                sets.backward, self.forward.operators, sets.goal, allowed, run.budget
            )
        else:
            everything = Layers(dict.fromkeys(bits(allowed), 0), dict.fromkeys(usable, 0))
            self.forward = self.backward = everything
        self.operators = sorted(self.backward.operators)
        self.possible = sum(1 << fact for fact in self.backward.facts)
        self.heuristic: Heuristic = {}
        if self.options.heuristic:
            self.heuristic = additive_heuristic(self.abstraction, self.operators, run.budget)
        for feature, table in self.heuristic.items():
            self.possible &= ~sets.whole[feature] | sets.mask(feature, table)
        self.starts = [i for i, start in enumerate(sets.starts) if not start & ~self.possible]
        self.live_cases = sorted({self.abstraction.operators[i].case for i in self.operators})
        self.live_moves = sorted({self.cases[case][0] for case in self.live_cases})
        self.costs = sorted({self.cost_of(case) for case in self.live_cases})

    def cost_of(self, case: int) -> int:
        return self.task.moves[self.cases[case][0]].cost

    @property
    def is_hopeless(self) -> bool:
        """Whether analysis alone shows that no plan exists."""
        return (
            self.task.goal is build.FALSE
            or not self.starts
            or not all(need & self.possible for need in self.sets.goal_needs)
        )

    @property
    def least_move_cost(self) -> int:
        return self.costs[0] if self.costs else 1

    @property
    def unit_cost(self) -> int | None:
        """The cost of every move, if they all cost the same and are not free."""
        return self.least_move_cost if len(self.costs) <= 1 and self.least_move_cost else None

    def impossible_facts(self) -> set[Fact]:
        return {self.sets.facts[fact] for fact in bits(self.sets.everything & ~self.possible)}

    def least_cost(self) -> int:
        estimates = (
            sum(table[self.abstraction.starts[start][f]] for f, table in self.heuristic.items())
            for start in self.starts
        )
        shares = sum(share for share, _ in self.landmarks)
        return max(min(estimates), shares, self.least_depth() * self.least_move_cost)

    def landmark_cases(self) -> list[tuple[int, set[int]]]:
        """The landmarks by case, if they say more about the start than the heuristic does."""
        if sum(share for share, _ in self.landmarks) < self.least_cost():
            return []
        operators = self.abstraction.operators
        return [(share, {operators[i].case for i in group}) for share, group in self.landmarks]

    def least_length(self, cost: int) -> int:
        """Of a plan that costs at least this much."""
        dearest = max(self.costs, default=0)
        return self.next_length(max(self.least_depth(), -(-cost // dearest) if dearest else 0))

    def least_depth(self) -> int:
        """The fewest steps of a plan, even with several moves to a step."""
        there = [
            min(self.forward.facts[fact] for fact in bits(need & self.possible))
            for need in self.sets.goal_needs
        ]
        back = min(
            max((self.backward.facts[fact] for fact in bits(self.sets.starts[start])), default=0)
            for start in self.starts
        )
        return max([back, *there])

    def next_length(self, length: int) -> int:
        """The first length from this one on that a plan could have."""
        return length if self.parity in (None, length % 2) else length + 1

    @cached_property
    def parity(self) -> int | None:
        return (
            length_parity(self.sets, self.operators, self.run.budget)
            if self.options.parity
            else None
        )
