"""Finds plans early with parallel steps (∀-step semantics): several independent moves a step.

Nothing here proves anything. Its plans bound the cost from above.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from cpsolve._core.question import Route
from cpsolve._engines.cpsat.bounds import Bounds
from cpsolve._engines.cpsat.horizon import Horizon
from cpsolve._engines.cpsat.task_analysis import TaskAnalysis
from cpsolve._engines.cpsat.unrolling import Unrolling
from cpsolve._sat.solver import CLAUSAL, solve

_FIRST_WORK = 0.05  # deterministic seconds
_MISSES_IN_A_SWEEP = 3
_MAX_BYTES = 2**28


def sequenced(analysis: TaskAnalysis, uses: dict[int, int], work: float) -> Route | None:
    """A plan that uses each operator at most so often, if one is quickly found."""
    allowed: Counter[int] = Counter()
    for index, times in uses.items():
        allowed[analysis.abstraction.operators[index].case] += times
    cases = {id(analysis.cases[case][1]): times for case, times in allowed.items()}
    moves = [
        m._replace(cases=tuple(c for c in m.cases if id(c) in cases)) for m in analysis.task.moves
    ]
    options = replace(
        analysis.options, heuristic=False, grounding=False, landmarks=False, move_pruning=False
    )  # no cost is bounded here
    part = TaskAnalysis(replace(analysis.task, moves=tuple(moves)), options, analysis.run)
    part.deepen()
    if part.is_hopeless:
        return None
    horizon = Horizon(Unrolling(part, is_parallel=True), allowed.total())
    horizon.end_at_first_goal(0)
    for case in part.live_cases:
        times = cases[id(part.cases[case][1])]
        horizon.formula.linear([(1, chosen) for chosen in horizon.uses(case)], None, times)
    outcome = solve(horizon.formula, analysis.run, {**CLAUSAL, "max_deterministic_time": work})
    return None if outcome.solution is None else horizon.route(outcome.solution)


def parallel_plans(
    unrolling: Unrolling, bounds: Bounds, longest: Callable[[int], int]
) -> Iterator[None]:
    """Offer ever cheaper plans, and pause after each solve.

    Refuting too few steps is hard and finding a plan in enough is easy. So each sweep gives some
    lengths a little work each, and the next sweep gives them more. `longest` cuts a length down
    to the most moves that a plan of interest can have.
    """
    analysis = unrolling.analysis
    shortest, work = max(1, analysis.least_depth()), _FIRST_WORK
    while longest(shortest) == shortest:
        length, misses = shortest, 0
        while misses < _MISSES_IN_A_SWEEP:
            if unrolling.estimated_bytes(length) > min(
                _MAX_BYTES, analysis.run.budget.memory_limit // 4
            ):
                if not misses:
                    return
                break
            horizon, max_cost = Horizon(unrolling, length), bounds.max_cost
            horizon.end_at_first_goal(0)
            if max_cost is not None:
                horizon.formula.minimize([(1, horizon.bound_cost(bounds.lower, max_cost))])
            limit = work + horizon.formula.loading_work()
            outcome = solve(
                horizon.formula, analysis.run, {**CLAUSAL, "max_deterministic_time": limit}
            )
            if outcome.solution is not None:
                bounds.offer(horizon.route(outcome.solution))
            yield
            if outcome.is_proven and outcome.solution is None and not misses:
                shortest = length + 1
            if outcome.solution is None:
                misses += max_cost is not None or not outcome.is_proven
            if outcome.solution is None or bounds.max_cost is None or max_cost is not None:
                last, length = length, longest(length + 1 + length // 4)
                if length <= last:
                    break
        work *= 2
