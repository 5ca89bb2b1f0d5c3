"""Operator counting: an integer program over how often each operator is used, in whatever order.

Every plan uses an operator of each landmark, and is a unit flow through each projection (the state
equation). So its counts are a solution, and the cheapest solution bounds its cost from below.
"""

from collections import defaultdict
from collections.abc import Iterator

from cpsolve._analysis.flows import Node, Projection, Projector
from cpsolve._analysis.landmarks import LandmarkFinder
from cpsolve._engines.cpsat.task_analysis import TaskAnalysis
from cpsolve._sat.formula import Formula
from cpsolve._sat.solver import Parameters, solve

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


class OperatorCounting:
    def __init__(self, analysis: TaskAnalysis) -> None:
        self._analysis = analysis
        self._costs = {
            index: analysis.abstraction.operators[index].cost for index in analysis.operators
        }
        self._finder = LandmarkFinder(analysis.sets, analysis.operators, analysis.run.budget)
        self._landmarks = [landmark for _, landmark in analysis.landmarks]
        self._projector = Projector(
            analysis.abstraction, analysis.operators, self._can_hold, analysis.run.budget
        )
        # Nothing limits the uses of a free move, and a variable must have a limit. So with free
        # moves there are no flows, and a variable says only whether its operator is used.
        self._has_flows = analysis.least_move_cost > 0
        self._projections = list(self._projector.singles(_ARC_BUDGET)) if self._has_flows else []
        self.bound = 0

    def add_pairs(self) -> bool:
        """Add flows over pairs of features, which are stronger and slower. False if none."""
        pairs = list(self._projector.pairs(_ARC_BUDGET)) if self._has_flows else []
        self._projections += pairs
        return bool(pairs)

    def _can_hold(self, features: tuple[int, ...], values: Node) -> bool:
        analysis = self._analysis
        facts = [analysis.sets.first[f] + value for f, value in zip(features, values, strict=True)]
        together = (
            analysis.possible if analysis.pairs is None else analysis.pairs.partners[facts[0]]
        )
        return all((together & analysis.possible) >> fact & 1 for fact in facts)

    def solutions(self, work: float) -> Iterator[tuple[int, dict[int, int] | None]]:
        """Yield a bound on the cost, with the uses of each operator if they might make a plan.

        Counts that miss a landmark cannot. That landmark is added, which may raise the bound.
        """
        tried: list[dict[int, int]] = []
        while len(tried) < _MAX_TRIES:
            formula = Formula()
            variables = self._add_to(formula)
            cost = [(self._costs[index], x) for index, x in variables.items()]
            formula.linear(cost, self.bound, None)
            for uses in tried:  # ask for other counts, which says nothing about the bound
                formula.linear([(1, x) for i, x in variables.items() if i not in uses], 1, None)
            formula.minimize(cost)
            parameters = {**_LINEAR, "max_deterministic_time": work}
            note = None if tried else self._note_bound
            outcome = solve(formula, self._analysis.run, parameters, on_bound=note)
            if outcome.solution is None:
                yield self.bound, None
                return
            uses = {i: outcome.solution[x] for i, x in variables.items() if outcome.solution[x]}
            total = sum(self._costs[index] * times for index, times in uses.items())
            if outcome.is_proven and not tried:
                self._note_bound(total)
            missed = [landmark for _, landmark in self._finder.cost_disjoint(uses)]
            self._landmarks += missed
            is_candidate = self._has_flows and not missed and total == self.bound
            yield self.bound, uses if is_candidate else None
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
        formula.minimize((-1, x) for x in uses.values())
        bounds = [-most]
        parameters = {**_LINEAR, "max_deterministic_time": work}
        outcome = solve(formula, self._analysis.run, parameters, on_bound=bounds.append)
        if not outcome.is_proven:
            return -max(bounds)
        return -1 if outcome.solution is None else sum(outcome.solution[x] for x in uses.values())

    def _note_bound(self, bound: int) -> None:
        if self._has_flows:  # a plan that uses an operator past its variable's limit costs more
            bound = min(bound, _MOST_USES * self._analysis.least_move_cost)
        self.bound = max(self.bound, bound)

    def _add_to(self, formula: Formula) -> dict[int, int]:
        """Add the constraints, and return the variable for the uses of each operator."""
        uses = {i: formula.integer(0, _MOST_USES if self._has_flows else 1) for i in self._costs}
        for landmark in self._landmarks:
            formula.linear([(1, uses[index]) for index in landmark], 1, None)
        for projection in self._projections:
            _conserve_flow(formula, projection, uses)
        return uses


def _conserve_flow(formula: Formula, projection: Projection, uses: dict[int, int]) -> None:
    """A plan leaves each node as often as it arrives, but for one start and one goal."""
    balance: dict[Node, list[tuple[int, int]]] = defaultdict(list)
    for sign, nodes in ((1, sorted(projection.starts)), (-1, projection.goals)):
        ends = [formula.boolean() for _ in nodes]
        formula.exactly_one(ends)
        for node, end in zip(nodes, ends, strict=True):
            balance[node].append((sign, end))
    for index, arcs in projection.arcs.items():
        shares = [uses[index]]
        if len(arcs) != 1:
            shares = [formula.integer(*formula.bounds[uses[index]]) for _ in arcs]
            formula.linear([(-1, uses[index]), *((1, share) for share in shares)], 0, 0)
        for (old, new), share in zip(arcs, shares, strict=True):
            balance[old].append((-1, share))
            balance[new].append((1, share))
    for terms in balance.values():
        formula.linear(terms, 0, 0)
