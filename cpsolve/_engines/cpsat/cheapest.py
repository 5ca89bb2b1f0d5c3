"""Finds one optimal plan, and proves that none is cheaper."""

import os
from collections.abc import Sequence
from contextlib import suppress

from cpsolve._core.question import Route
from cpsolve._engines.cpsat.counting import Counting
from cpsolve._engines.cpsat.encoding import Encoding
from cpsolve._engines.cpsat.horizon import Horizon
from cpsolve._engines.cpsat.parallel import parallel_plans
from cpsolve._sat.solver import CLAUSAL, Outcome, solve

X = eval(os.environ.get("X", "{}"))
def log(*a):
    if os.environ.get("L"): print(f"{__import__('time').process_time():6.2f}", *a)


class CheapestPlan:
    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._study, self._run = encoding.study, encoding.run
        self._question = encoding.question
        self._best: Route | None = None
        self._max_cost = self._question.max_cost  # of a plan that is still of interest
        self._covered = -1  # no plan of interest has this many moves or fewer

    def find(self) -> Route | None:
        if self._question.exactly is not None and not self._study.is_hopeless:
            horizon = self._encoding.horizon(self._question.exactly, is_ordered=True)
            horizon.end_in_any_goal()
            self._optimise(horizon, proves_bound=True)
            return self._best
        stride = 1
        while True:
            if self._encoding.deepen_if_slow():
                log("deep", len(self._study.operators))
                self._narrow_the_gap()
            if self._is_settled():
                return self._best
            shortest = self._shortest()
            length = min(shortest + stride - 1, self._longest(shortest + stride))
            horizon = self._encoding.horizon(length, is_ordered=True)
            horizon.end_at_first_goal(shortest)
            log("built", shortest, length)
            work = self._optimise(horizon, proves_bound=self._study.unit_cost is not None).work
            log("solved", shortest, length, self._max_cost, self._run.lower_bound, work)
            self._covered = length
            if self._is_settled() or self._is_exhausted(length, work):
                return self._best
            stride = max(2, int(length * (self._encoding.levers.growth - 1)))

    def _shortest(self) -> int:
        least = self._study.least_length(self._run.lower_bound)
        return self._study.next_length(max(least, self._covered + 1))

    def _longest(self, otherwise: int) -> int:
        limits = [otherwise, self._question.horizon]
        if self._max_cost is not None and self._study.least_move_cost:
            limits.append(self._max_cost // self._study.least_move_cost)
        return min(limit for limit in limits if limit is not None)

    def _is_settled(self) -> bool:
        """Whether the bounds leave no room for a cheaper plan. This also raises the lower one."""
        study, run = self._study, self._run
        if study.is_hopeless:
            run.unsolvable = "the goal cannot be reached, even ignoring how moves interfere"
            return True
        self._prove_bound(study.least_cost())
        self._prove_bound(self._shortest() * study.least_move_cost)
        if self._max_cost is not None and self._max_cost < run.lower_bound:
            return True
        return self._shortest() > self._longest(self._shortest())

    def _prove_bound(self, cost: int) -> None:
        """No plan of interest is cheaper. The best so far is not of interest, and may be."""
        self._run.prove_bound(cost if self._max_cost is None else min(cost, self._max_cost + 1))

    def _is_exhausted(self, length: int, work: float) -> bool:
        """Whether no longer plan is of interest."""
        encoding = self._encoding
        if self._best is None and encoding.is_closed():
            self._run.unsolvable = "no goal is among the states that the moves can reach"
            return True
        is_needed = self._best is not None or not encoding.levers.closure
        if self._best is not None and self._study.unit_cost is not None:
            return False
        if not is_needed or encoding.may_go_on(length, self._max_cost, True, max(work, 0.05)):
            return False
        if self._max_cost is None:
            self._run.unsolvable = f"no loop-free path of {length} moves leaves the start"
        return True

    def _optimise(self, horizon: Horizon, proves_bound: bool) -> Outcome:
        total = horizon.bound_cost(self._run.lower_bound, self._max_cost)
        horizon.formula.minimize([(1, total)])
        most = horizon.formula.bounds[total][1]

        def keep(solution: Sequence[int]) -> None:
            self._offer(horizon.route(solution))

        def note(bound: int) -> None:
            if proves_bound:
                self._prove_bound(min(bound, most + 1))

        parameters = {**CLAUSAL, "use_objective_lb_search": proves_bound, **X}
        outcome = solve(horizon.formula, self._run, parameters, keep, note)
        if outcome.solution is not None:
            keep(outcome.solution)
            note(outcome.solution[total])
        return outcome

    def _offer(self, route: Route) -> None:
        cost = sum(self._study.task.moves[move].cost for move in route.moves)
        if self._max_cost is None or cost <= self._max_cost:
            self._run.incumbent = self._best = route
            self._max_cost = cost - 1

    def _narrow_the_gap(self) -> None:
        """Raise the lower bound by counting, and look for good plans with parallel steps."""
        encoding, levers = self._encoding, self._encoding.levers
        if self._is_settled():
            return
        if levers.counting:
            counting = Counting(self._study)
            log("landmarks", len(counting.landmarks), len(counting._projections))
            deadline = encoding.seconds + 1
            for bound in counting.tighten(0.5):
                log("count", bound, len(counting.landmarks))
                self._prove_bound(bound)
                if encoding.seconds > deadline:
                    break
        if levers.parallel and encoding.has_independent_moves and not self._is_settled():
            for route in parallel_plans(encoding, lambda: self._max_cost):
                self._offer(route)
                log("parallel", self._max_cost + 1)
                if self._is_settled():
                    break
