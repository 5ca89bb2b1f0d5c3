"""Finds one optimal plan by planning as satisfiability, with a horizon that grows.

The plan is proven optimal once every length that a cheaper plan could have has been refuted.
"""

from collections.abc import Sequence

from cpsolve._core.outcomes import Argument, Proof
from cpsolve._core.question import Route
from cpsolve._engines.cpsat.encoding import Encoding
from cpsolve._engines.cpsat.horizon import Horizon
from cpsolve._engines.cpsat.operator_counting import OperatorCounting
from cpsolve._engines.cpsat.parallel import ever_cheaper_plans, sequenced
from cpsolve._sat.solver import CLAUSAL, Outcome, solve
from cpsolve._task.evaluate import as_function
from cpsolve._task.task import Task

# Work is in CP-SAT's deterministic seconds, each about a real one or two.
_FEW_CASES = 120  # up to here, simplifying clauses between restarts pays for itself
_SHALLOW_WORK = 0.4  # for one horizon, before the dear analyses have run
_COUNTING_SECONDS = 0.6
_COUNTING_WORK = 0.5
_SEQUENCING_WORK = 0.3
_PARALLEL_WORK = 1.0


class CheapestPlan:
    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._analysis, self._run = encoding.analysis, encoding.run
        self._question = encoding.question
        self._best: Route | None = None
        self._max_cost = self._question.max_cost  # of a plan that is still of interest
        self._covered = -1  # no plan of interest has this many moves or fewer
        self._proof_work = 0.03

    def find(self) -> Route | None:
        if self._question.exactly is not None and not self._analysis.is_hopeless:
            horizon = self._encoding.horizon(self._question.exactly, is_ordered=False)
            horizon.end_in_any_goal()
            self._optimise(horizon, proves_bound=True)
        else:
            self._grow_horizon()
        return self._best

    def _grow_horizon(self) -> None:
        stride = 1
        while True:
            if self._encoding.deepen_if_slow():
                bound = self._run.progress.lower_bound
                self._narrow_the_gap()
                if self._run.progress.lower_bound > bound:
                    stride = 1  # the new bound may be exact
            if self._is_settled():
                return
            shortest = self._shortest()
            length = self._longest(shortest + stride - 1)
            # Ordering speeds up proofs but hides plans, so it waits until there is one.
            horizon = self._encoding.horizon(length, is_ordered=self._best is not None)
            horizon.end_at_first_goal(shortest)
            limit = None if self._analysis.is_deep else _SHALLOW_WORK
            outcome = self._optimise(horizon, self._analysis.unit_cost is not None, limit)
            if self._reaches_no_goal():
                self._run.progress.proof = Proof(Argument.NO_REACHABLE_GOAL)
                return
            if not outcome.is_proven:
                continue
            self._covered = length
            if self._is_settled() or self._is_exhausted(length, outcome.work):
                return
            stride = max(1, round(length * (self._encoding.options.growth - 1)))

    def _reaches_no_goal(self) -> bool:
        is_in_doubt = self._best is None and self._question.exactly is None
        return is_in_doubt and self._encoding.reaches_no_goal()

    def _shortest(self) -> int:
        least = self._analysis.least_length(self._run.progress.lower_bound)
        return self._analysis.next_length(max(least, self._covered + 1))

    def _longest(self, otherwise: int) -> int:
        limits = [otherwise, self._encoding.longest(self._max_cost)]
        return min(limit for limit in limits if limit is not None)

    def _is_settled(self) -> bool:
        """Whether the bounds leave no room for a cheaper plan. This also raises the lower one."""
        analysis, run = self._analysis, self._run
        if analysis.is_hopeless:
            run.progress.proof = Proof(Argument.RELAXATION)
            return True
        self._prove_bound(analysis.least_cost())
        self._prove_bound(self._shortest() * analysis.least_move_cost)
        if self._max_cost is not None and self._max_cost < run.progress.lower_bound:
            return True
        return self._shortest() > self._longest(self._shortest())

    def _prove_bound(self, cost: int) -> None:
        """No plan of interest is cheaper. The best so far is not of interest, and may be."""
        self._run.progress.prove_bound(
            cost if self._max_cost is None else min(cost, self._max_cost + 1)
        )

    def _is_exhausted(self, length: int, work: float) -> bool:
        """Whether no longer plan is of interest, where its length alone does not show that."""
        if self._analysis.unit_cost is not None and self._best is not None:
            return False
        if self._best is None and self._encoding.options.closed_set and self._max_cost is None:
            return False
        self._proof_work = max(1.5 * self._proof_work, 2 * work)
        if self._encoding.may_go_on(length, self._max_cost, True, self._proof_work):
            return False
        if self._max_cost is None:
            self._run.progress.proof = Proof(Argument.LONGEST_PATH, length)
        return True

    def _optimise(self, horizon: Horizon, proves_bound: bool, work: float | None = None) -> Outcome:
        total = horizon.bound_cost(self._run.progress.lower_bound, self._max_cost)
        horizon.formula.minimize([(1, total)])
        most = horizon.formula.bounds[total][1]

        def keep(solution: Sequence[int]) -> None:
            self._offer(horizon.route(solution))

        def note(bound: int) -> None:
            if proves_bound:
                self._prove_bound(min(bound, most + 1))

        # Trying the lower bound first climbs the lengths in one solve, which keeps what it learns.
        tuned = {**CLAUSAL, "use_objective_lb_search": proves_bound}
        tuned["use_sat_inprocessing"] = len(self._analysis.live_cases) <= _FEW_CASES
        parameters = tuned if self._encoding.options.tuned_solver else {}
        if work is not None:
            parameters["max_deterministic_time"] = work
        outcome = solve(
            horizon.formula,
            self._run,
            parameters,
            keep,
            note,
            self._reaches_no_goal,
            self._run.budget.jobs,
        )
        if outcome.solution is not None:
            keep(outcome.solution)
            if outcome.is_proven:
                note(outcome.solution[total])
        return outcome

    def _offer(self, route: Route) -> None:
        if self._question.exactly is None:
            route = _straightened(self._analysis.task, route)
        cost = sum(self._analysis.task.moves[move].cost for move in route.moves)
        most = self._question.max_length
        if (most is None or len(route.moves) <= most) and (
            self._max_cost is None or cost <= self._max_cost
        ):
            self._best = route
            self._run.progress.offer(route, cost)
            self._max_cost = cost - 1

    def _narrow_the_gap(self) -> None:
        """Raise the lower bound by counting, and lower the upper one with parallel steps."""
        encoding, options = self._encoding, self._encoding.options
        if not self._is_settled() and (counting := encoding.counting) is not None:
            self._count_operators(counting)
            is_promising = 2 * counting.bound >= self._run.progress.lower_bound
            if is_promising and not self._is_settled() and counting.add_pairs():
                self._count_operators(counting)
        if options.parallel and encoding.has_independent_moves and not self._is_settled():
            unrolling = encoding.unrolling(is_parallel=True)
            for route in ever_cheaper_plans(unrolling, self._max_cost, _PARALLEL_WORK):
                self._offer(route)
                if self._is_settled():
                    return

    def _count_operators(self, counting: OperatorCounting) -> None:
        """The cheapest counts bound the cost. If they can be put in order, that plan is optimal."""
        allowance = self._run.budget.part(_COUNTING_SECONDS)
        for bound, uses in counting.solutions(_COUNTING_WORK):
            is_tight = bound >= self._run.progress.lower_bound
            self._prove_bound(bound)
            if uses is not None and is_tight and not self._is_settled():
                route = sequenced(self._analysis, uses, _SEQUENCING_WORK)
                if route is not None:
                    self._offer(route)
            is_useless = 2 * bound < self._run.progress.lower_bound or (
                uses is not None and not is_tight
            )
            if self._is_settled() or is_useless or not allowance.seconds_left:
                return


def _straightened(task: Task, route: Route) -> Route:
    """The plan without its loops, and cut at its first goal."""
    is_goal = as_function([task.goal])
    states, moves = {route.start: 0}, []
    state = route.start
    for move in route.moves:
        if is_goal(state)[0]:
            break
        after = task.apply(state, move)
        assert after is not None
        moves.append(move)
        state = after
        del moves[states.setdefault(state, len(moves)) :]
        while len(states) > len(moves) + 1:
            states.popitem()
    return Route(route.start, tuple(moves))
