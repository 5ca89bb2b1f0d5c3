"""Answers questions by explicit search."""

from collections.abc import Generator, Iterator
from functools import cached_property

from cpsolve._analysis.relevance import relevant_part
from cpsolve._core.question import Question, Route, Scope, Tally
from cpsolve._core.run import Run
from cpsolve._engines.base import Engine
from cpsolve._engines.search.frontier import GREATEST_COST, Frontier
from cpsolve._engines.search.kernels.progress import ALL_EDGES, PARENTS, TIGHT_EDGES
from cpsolve._engines.search.kernels.queue import NEVER
from cpsolve._engines.search.plan_graph import PlanGraph
from cpsolve._engines.search.portfolio import Portfolio
from cpsolve._engines.search.settings import Settings
from cpsolve._engines.search.space import Space
from cpsolve._engines.search.unordered import unordered_plans
from cpsolve._native.runtime import Runtime
from cpsolve._task.problem import Problem

_KEEPS = {Scope.ONE: PARENTS, Scope.OPTIMAL: TIGHT_EDGES, Scope.ALL: ALL_EDGES}


class SearchEngine(Engine):
    def __init__(
        self, problem: Problem, question: Question, run: Run, settings: Settings | None = None
    ) -> None:
        super().__init__(problem, question, run)
        self._settings = settings or Settings()
        self._runtime = Runtime(run, self._settings.mode)
        self._incumbent_cost = NEVER

    def plans(self) -> Generator[Route, None, None]:
        if self.question.scope is Scope.ALL:
            yield from self._cheapest_first()
        elif (frontier := self._search_optimum()) is None:
            return
        elif self.question.scope is Scope.ONE:
            yield frontier.best_route()
        else:
            cost = frontier.search.best_cost
            yield from self._plans_costing(PlanGraph(frontier, cost), cost)

    def count(self) -> Tally | None:
        question = self.question
        if question.scope is Scope.ONE or question.unordered or question.min_cost:
            return None
        if question.scope is Scope.OPTIMAL:
            frontier = self._search_optimum()
            if frontier is None:
                return Tally(0, None)
            return self._tally(PlanGraph(frontier, frontier.search.best_cost), are_all_paths=True)
        if question.limit is not None and question.exactly is None:
            return None
        plans = None
        for plans in self._growing_graphs():
            self.run.incumbent = self.run.incumbent or plans.cheapest()
        assert plans is not None
        return self._tally(plans, are_all_paths=plans.ceiling == GREATEST_COST)

    def _tally(self, plans: PlanGraph, are_all_paths: bool) -> Tally:
        """`are_all_paths` says that no path in the graph is dearer than its ceiling."""
        best = self.run.incumbent = plans.cheapest()
        if are_all_paths and not plans.has_loops:
            return Tally(plans.count_paths(), best)
        total = 0
        for found in plans.count_by_walking():
            total += found
            if total >= (self.question.limit or NEVER):
                break
        return Tally(total, best)

    def _plans_costing(self, plans: PlanGraph, cost: int) -> Iterator[Route]:
        if self.question.unordered and not plans.has_loops:
            return unordered_plans(plans, cost)
        return plans.plans_costing(cost)

    def _cheapest_first(self) -> Iterator[Route]:
        cost = self.question.min_cost
        for plans in self._growing_graphs():
            cost = max(cost, plans.least_cost)
            while cost <= plans.ceiling:
                yield from self._plans_costing(plans, cost)
                cost = plans.next_cost
            cost = max(plans.ceiling + 1, self.question.min_cost)

    def _growing_graphs(self) -> Iterator[PlanGraph]:
        """Graphs with ever higher ceilings, of which the last holds every admitted plan."""
        expanded, ceiling = 0, -1
        for frontier in self._searching():
            search = frontier.search
            if frontier.is_done:
                yield PlanGraph(frontier, self._ceiling)
            elif (
                search.bound > max(search.best_cost, ceiling + 1, self.question.min_cost)
                and self.run.effort["states expanded"] > 2 * expanded
            ):
                expanded, ceiling = self.run.effort["states expanded"], search.bound - 1
                yield PlanGraph(frontier, ceiling)

    def _search_optimum(self) -> Frontier | None:
        """A finished search, or None if there is no plan."""
        for frontier in self._searching():
            if frontier.is_done and frontier.search.best_cost <= self._ceiling:
                return frontier
        return None

    def _searching(self) -> Iterator[Frontier]:
        """The search that has just advanced, again and again until one is done."""
        question = self.question
        portfolio = self._portfolio(question.exactly)
        while True:
            frontier = portfolio.advance()
            if self._may_pass_horizon(frontier):
                del frontier, portfolio
                portfolio = self._portfolio(question.horizon)
                continue
            self._publish(frontier)
            yield frontier
            if frontier.is_done:
                return

    def _portfolio(self, steps: int | None) -> Portfolio:
        task, is_exact = self.problem.task, self.question.exactly is not None
        if self._settings.drops_irrelevant:
            task = relevant_part(task, self.question)
        space = Space(task, self._runtime, self._settings, steps, is_exact)
        return Portfolio(space, _KEEPS[self.question.scope], self._ceiling)

    @cached_property
    def _ceiling(self) -> int:
        """No admitted plan costs more."""
        question, ceilings = self.question, [GREATEST_COST]
        if question.max_cost is not None:
            ceilings.append(question.max_cost)
        if question.horizon is not None:
            dearest = max((move.cost for move in self.problem.task.moves), default=0)
            ceilings.append(question.horizon * dearest)
        return min(ceilings)

    def _may_pass_horizon(self, frontier: Frontier) -> bool:
        """Whether the search has reached plans that may be too long, so that it must count steps.

        That multiplies the states, so it is put off while cost or the number of states limits
        the length.
        """
        horizon, space, search = self.question.horizon, frontier.space, frontier.search
        if horizon is None or space.counts_steps or search.expanded <= horizon:
            return False
        if frontier.is_exhausted and search.best_cost == NEVER:
            return False
        dearest = (
            search.ceiling if search.keeps != PARENTS else min(self._ceiling, search.best_cost)
        )
        return min(search.bound, dearest) >= (horizon + 1) * space.least_cost

    def _publish(self, frontier: Frontier) -> None:
        run, search = self.run, frontier.search
        if search.best_cost == NEVER and frontier.is_exhausted:
            if not frontier.space.counts_steps:
                run.unsolvable = frontier.proof_of_absence()
            return
        run.prove_bound(min(search.bound, search.best_cost))
        if search.keeps == PARENTS and search.best_cost < min(
            self._incumbent_cost, self._ceiling + 1
        ):
            route = frontier.best_route()
            if self.question.horizon is None or len(route.moves) <= self.question.horizon:
                run.incumbent, self._incumbent_cost = route, search.best_cost
