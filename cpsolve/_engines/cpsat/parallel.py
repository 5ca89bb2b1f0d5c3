"""Finds good plans early, by letting each step take several independent moves."""

from collections.abc import Callable, Iterator

from cpsolve._core.question import Route
from cpsolve._engines.cpsat.encoding import Encoding
from cpsolve._engines.cpsat.horizon import Horizon
from cpsolve._sat.solver import CLAUSAL, solve
from cpsolve._task.evaluate import evaluate
from cpsolve._task.task import Task


def parallel_plans(encoding: Encoding, max_cost: Callable[[], int | None]) -> Iterator[Route]:
    from cpsolve._engines.cpsat.cheapest import log
    study = encoding.study
    unrolling = encoding.unrolling(is_parallel=True)
    length = max(1, study._least_depth())
    work = 1.0
    while work > 0:
        horizon = Horizon(unrolling, length)
        horizon.end_at_first_goal(0)
        total = horizon.bound_cost(encoding.run.lower_bound, max_cost())
        horizon.formula.minimize([(1, total)])
        outcome = solve(horizon.formula, encoding.run, {**CLAUSAL, "max_deterministic_time": min(work, 0.3)})
        log("par", length, outcome.is_proven, outcome.work)
        work -= outcome.work + 0.02
        if outcome.solution is not None:
            route = straightened(study.task, horizon.route(outcome.solution))
            limit = encoding.question.horizon
            if limit is None or len(route.moves) <= limit:
                yield route
        length += 1 + length // 4


def straightened(task: Task, route: Route) -> Route:
    """The plan without its loops, and cut at its first goal."""
    states, moves = [route.start], []
    for move in route.moves:
        if evaluate(task.goal, states[-1]):
            break
        after = task.apply(states[-1], move)
        assert after is not None
        moves.append(move)
        if after in states:
            del moves[states.index(after) :], states[states.index(after) :]
        states.append(after)
    return Route(route.start, tuple(moves))
