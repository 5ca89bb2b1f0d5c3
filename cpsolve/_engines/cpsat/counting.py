"""Constraints on how often each operator is used, whatever the order. They bound a plan's cost."""

from collections import defaultdict
from collections.abc import Iterator

from cpsolve._analysis.flows import Node, Projection, Projector
from cpsolve._analysis.landmarks import LandmarkFinder
from cpsolve._engines.cpsat.study import Study
from cpsolve._sat.formula import Formula
from cpsolve._sat.solver import Parameters, solve

LINEAR: Parameters = {
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 2,
    "add_lp_constraints_lazily": False,
}

_MOST_USES = 10_000
_ARC_BUDGET = 4_000


class Counting:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._costs = {index: study.outline.operators[index].cost for index in study.operators}
        self._finder = LandmarkFinder(study.sets, study.operators, study.run)
        self.landmarks = list(self._finder.cost_disjoint())
        self.bound = 0
        self.cheapest: dict[int, int] = {}  # uses by operator, in the last solution
        self._projections: list[Projection] = []
        # Nothing limits the uses of a free move, and a variable must have a limit.
        if study.least_move_cost:
            projector = Projector(study.outline, study.operators, self._can_hold, study.run)
            self._projections = [*projector.singles(_ARC_BUDGET), *projector.pairs(_ARC_BUDGET)]

    def _can_hold(self, features: tuple[int, ...], values: Node) -> bool:
        study = self._study
        facts = [study.sets.first[f] + value for f, value in zip(features, values, strict=True)]
        together = study.possible if study.pairs is None else study.pairs.partners[facts[0]]
        return all((together & study.possible) >> fact & 1 for fact in facts)

    def tighten(self, work: float) -> Iterator[int]:
        """Yield better bounds, adding landmarks that the cheapest counts miss until they miss none."""
        while True:
            formula = Formula()
            uses = self.add_to(formula, None)
            cost = self.cost_terms(uses)
            formula.linear(cost, self.bound, None)
            formula.minimize(cost)
            outcome = solve(formula, self._study.run, {**LINEAR, "max_deterministic_time": work})
            if outcome.solution is None or outcome.bound is None:
                return
            # A plan that uses an operator more often than its variable allows costs more than this.
            self.bound = min(outcome.bound, _MOST_USES) if self._projections else outcome.bound
            self.cheapest = {i: outcome.solution[x] for i, x in uses.items() if outcome.solution[x]}
            yield self.bound
            missed = list(self._finder.cost_disjoint(self.cheapest))
            if not missed or not outcome.is_proven:
                return
            self.landmarks += missed

    def cost_terms(self, uses: dict[int, int]) -> list[tuple[int, int]]:
        return [(self._costs[index], x) for index, x in uses.items()]

    def add_to(self, formula: Formula, max_cost: int | None) -> dict[int, int]:
        """Add the constraints, and return the variable for the uses of each operator."""
        uses = {}
        for index, cost in self._costs.items():
            most = _MOST_USES if max_cost is None or not cost else max_cost // cost
            uses[index] = formula.integer(0, most)
        for landmark in self.landmarks:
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
