"""Finds plans early with parallel steps (∀-step semantics): several independent moves a step.

Nothing here proves anything. Its plans bound the cost from above.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cpsolve._core.question import Route
from cpsolve._engines.cpsat.horizon import Horizon
from cpsolve._engines.cpsat.task_analysis import TaskAnalysis
from cpsolve._engines.cpsat.unrolling import Unrolling
from cpsolve._sat.solver import CLAUSAL, solve

_WORK_PER_BYTE = 2e-9  # charged for building and loading a model


def sequenced(analysis: TaskAnalysis, uses: dict[int, int], work: float) -> Route | None:
    """A plan that uses each operator at most so often, if one is quickly found."""
    allowed: Counter[int] = Counter()
    for index, times in uses.items():
        allowed[analysis.abstraction.operators[index].case] += times
    cases = {id(analysis.cases[case][1]): times for case, times in allowed.items()}
    moves = [
        m._replace(cases=tuple(c for c in m.cases if id(c) in cases)) for m in analysis.task.moves
    ]
    options = replace(analysis.options, grounding=False, landmarks=False)  # no cost is bounded here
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


def ever_cheaper_plans(unrolling: Unrolling, max_cost: int | None, work: float) -> Iterator[Route]:
    """Grow the number of steps to a first plan, and then for as long as cheaper ones turn up."""
    analysis = unrolling.analysis
    length = max(1, analysis.least_depth())
    misses = 0
    while work > 0 and misses < 2:
        horizon = Horizon(unrolling, length)
        horizon.end_at_first_goal(0)
        if max_cost is not None:
            total = horizon.bound_cost(analysis.run.progress.lower_bound, max_cost)
            horizon.formula.minimize([(1, total)])
        limit = work / 2 if max_cost is None else work / 3
        outcome = solve(horizon.formula, analysis.run, {**CLAUSAL, "max_deterministic_time": limit})
        work -= outcome.work + 0.01 + _WORK_PER_BYTE * horizon.formula.estimated_bytes()
        if outcome.solution is None:
            misses += max_cost is not None or not outcome.is_proven
        else:
            route = horizon.route(outcome.solution)
            yield route
            is_first = max_cost is None
            max_cost = sum(analysis.task.moves[move].cost for move in route.moves) - 1
            if is_first:
                continue
        length += 1 + length // 8
