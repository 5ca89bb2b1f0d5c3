"""Operator counting: an integer program over how often each operator is used, in whatever order.

Every plan uses an operator of each landmark, and is a unit flow through each projection (the state
equation). So its counts are a solution, and the cheapest solution bounds its cost from below.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from cpsolve._analysis.flows import Node, Projection, Projector
from cpsolve._analysis.landmarks import LandmarkFinder
from cpsolve._core.budget import Budget
from cpsolve._engines.cpsat.statistics import count_use
from cpsolve._engines.cpsat.task_analysis import TaskAnalysis
from cpsolve._sat.encoder import Encoder, cell_of
from cpsolve._sat.formula import FALSE, Formula
from cpsolve._sat.solver import Parameters, solve
from cpsolve._task import build
from cpsolve._task.expr import Op

_LINEAR: Parameters = {
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 2,
    "add_lp_constraints_lazily": False,
}

_MOST_USES = 1_000
_MAX_TRIES = 3
_ARC_BUDGET = 4_000
_PATH_WORK = 0.05
_SECONDS_TO_MATCH = 0.25


class OperatorCounting:
    def __init__(self, analysis: TaskAnalysis) -> None:
        self._analysis = analysis
        self._costs = {
            index: analysis.abstraction.operators[index].cost for index in analysis.operators
        }
        self._finder = LandmarkFinder(analysis.sets, analysis.operators, analysis.run.budget)
        self._landmarks = [landmark for _, landmark in analysis.landmarks]
        self._projector = Projector(
            analysis.abstraction, analysis.operators, analysis.can_hold, analysis.run.budget
        )
        self._singles = list(self._projector.singles(_ARC_BUDGET))
        self._projections = self._singles[:]
        # A variable must have a limit. A plan that passes it with a paid move is dear, but free
        # moves can be counted only if something limits the length.
        are_counted = analysis.least_move_cost or self.longest_path is not None
        self._uncounted = {i for i, cost in self._costs.items() if not (cost or are_counted)}
        self.bound = 0

    def add_pairs(self) -> bool:
        """Add flows over pairs of features, which are stronger and slower. False if none."""
        pairs = list(self._projector.pairs(_ARC_BUDGET))
        self._projections += pairs
        return bool(pairs)

    def solutions(self, to_match: int, allowance: Budget) -> Iterator[dict[int, int] | None]:
        """Raise `bound`, and yield after each solve the uses that might make a plan, or None.

        Counts that miss a landmark cannot. That landmark is added, which may raise the bound.
        A solve is given up when the allowance ends, and sooner if it stays below `to_match`.
        """

        def is_over() -> bool:
            is_behind = self.bound < to_match and allowance.elapsed > _SECONDS_TO_MATCH
            return is_behind or not allowance.seconds_left

        count_use(self._analysis.run, "operator_counting")
        tried: list[dict[int, int]] = []
        while len(tried) < _MAX_TRIES:
            formula = Formula()
            variables = self._add_to(formula)
            cost = [(self._costs[index], x) for index, x in variables.items()]
            formula.linear(cost, self.bound, None)
            for uses in tried:  # ask for other counts, which says nothing about the bound
                formula.linear([(1, x) for i, x in variables.items() if i not in uses], 1, None)
            formula.minimize(cost)
            note = None if tried else self._note_bound
            outcome = solve(formula, self._analysis.run, _LINEAR, on_bound=note, until=is_over)
            if outcome.solution is None:
                yield None
                return
            uses = {i: outcome.solution[x] for i, x in variables.items() if outcome.solution[x]}
            total = sum(self._costs[index] * times for index, times in uses.items())
            if outcome.is_proven and not tried:
                self._note_bound(total)
            missed = [landmark for _, landmark in self._finder.cost_disjoint(uses)]
            self._landmarks += missed
            is_candidate = not self._uncounted and not missed and total == self.bound
            yield uses if is_candidate else None
            if is_candidate:
                tried.append(uses)
            elif not missed:
                return

    def most_moves(self, max_cost: int, work: float) -> int:
        """A bound on the length of a plan within this cost. Every move must cost something."""
        most = max_cost // self._analysis.least_move_cost
        if most > _MOST_USES:
            return most
        formula = Formula()
        uses = self._add_to(formula)
        formula.linear([(self._costs[index], x) for index, x in uses.items()], None, max_cost)
        return self._most_uses(formula, uses, most, work)

    @cached_property
    def longest_path(self) -> int | None:
        """A bound on the length of any path from a start, whether or not it reaches a goal.

        A longer path would begin with one of just one more move, which the limit on uses admits.
        """
        if any(pair.saving is None for pair in self._analysis.redundant_pairs):
            return None
        formula = Formula()
        uses = {index: formula.integer(0, _MOST_USES) for index in self._costs}
        for projection in self._singles:
            _conserve_flow(formula, projection, uses, _one_of(formula, projection.nodes))
        formula.linear([(1, x) for x in uses.values()], None, _MOST_USES)
        most = self._most_uses(formula, uses, _MOST_USES, _PATH_WORK)
        return most if most < _MOST_USES else None

    def _most_uses(self, formula: Formula, uses: dict[int, int], most: int, work: float) -> int:
        formula.minimize((-1, x) for x in uses.values())
        bounds = [-most]
        parameters = {**_LINEAR, "max_deterministic_time": work}
        outcome = solve(formula, self._analysis.run, parameters, on_bound=bounds.append)
        if not outcome.is_proven:
            return -max(bounds)
        return -1 if outcome.solution is None else sum(outcome.solution[x] for x in uses.values())

    def _note_bound(self, bound: int) -> None:
        least = min(filter(None, self._costs.values()), default=0)
        self.bound = max(self.bound, min(bound, _MOST_USES * least))

    def _add_to(self, formula: Formula) -> dict[int, int]:
        """Add the constraints, and return the variable for the uses of each operator."""
        uses = {i: formula.integer(0, _MOST_USES) for i in self._costs}
        for landmark in self._landmarks:
            formula.linear([(1, uses[index]) for index in landmark], 1, None)
        counted = {index: x for index, x in uses.items() if index not in self._uncounted}
        ends = [_one_of(formula, projection.goals) for projection in self._projections]
        for projection, end in zip(self._projections, ends, strict=True):
            _conserve_flow(formula, projection, counted, end)
        goal = self._analysis.task.goal
        if any(part.op is not Op.IN for part in build.conjuncts(goal)):
            self._end_in_real_goal(formula, ends)
        return uses

    def _end_in_real_goal(self, formula: Formula, ends: list[dict[Node, int]]) -> None:
        """The flows end in a state that meets all of the goal, such as "one peg is left"."""
        task, features = self._analysis.task, self._analysis.abstraction.features
        cells = [cell_of(formula, variable) for variable in task.variables]
        encoder = Encoder(formula, cells)
        encoder.require(task.goal)
        for projection, end in zip(self._singles, ends, strict=False):
            for place, (index, value) in enumerate(features[projection.pattern[0]]):
                is_end = end.get((place,), FALSE)
                formula.linear([(1, encoder.has_value(cells[index], value)), (-1, is_end)], 0, 0)


def _one_of(formula: Formula, nodes: list[Node]) -> dict[Node, int]:
    chosen = {node: formula.boolean() for node in nodes}
    formula.exactly_one(list(chosen.values()))
    return chosen


def _conserve_flow(
    formula: Formula, projection: Projection, uses: dict[int, int], ends: dict[Node, int]
) -> None:
    """A plan leaves each node as often as it arrives, but for one start and one end.

    Operators without a variable in `uses` are free. Between two paid moves, a path needs each free
    arc once at most.
    """
    balance: dict[Node, list[tuple[int, int]]] = defaultdict(list)
    for sign, chosen in ((1, _one_of(formula, sorted(projection.starts))), (-1, ends)):
        for node, flag in chosen.items():
            balance[node].append((sign, flag))
    free = {arc for index, arcs in projection.arcs.items() if index not in uses for arc in arcs}
    for old, new in sorted(free):
        flow = formula.integer(0, _MOST_USES + 1)
        balance[old].append((-1, flow))
        balance[new].append((1, flow))
    for index, arcs in projection.arcs.items():
        if index not in uses:
            continue
        shares = [uses[index]]
        if len(arcs) != 1:
            shares = [formula.integer(*formula.bounds[uses[index]]) for _ in arcs]
            formula.linear([(-1, uses[index]), *((1, share) for share in shares)], 0, 0)
        for (old, new), share in zip(arcs, shares, strict=True):
            balance[old].append((-1, share))
            balance[new].append((1, share))
    for terms in balance.values():
        formula.linear(terms, 0, 0)
