"""Proves that the plan of a textbook search is optimal, where its heuristic cannot be trusted.

A student's heuristic may overestimate, so a search that it guides proves nothing by itself. An
exact search with no heuristic of the model's is asked for a cheaper plan. Its effort is not
counted in the statistics, which describe the textbook search alone.
"""

from contextlib import closing
from dataclasses import replace

from cpsolve._core.budget import LimitReached
from cpsolve._core.progress import Phase
from cpsolve._core.run import Run
from cpsolve._engines.base import Engine
from cpsolve._engines.portfolio.search import SearchEngine


def prove_bound(engine: Engine, cost: int) -> None:
    """Raise the run's lower bound towards the cost of its plan, as far as can be proven."""
    question, run = engine.question, engine.run
    if cost == 0 or question.first:
        return
    run.progress.phase = Phase.CHECKING_HEURISTICS
    side = Run(run.budget.side_question())
    cheaper = SearchEngine(engine.problem, replace(question, max_cost=cost - 1), side)
    try:
        with closing(cheaper.plans()) as plans:
            best = next(plans, None)
        bound = cost if best is None else engine.problem.rules.cost_of(best.moves)
    except LimitReached:
        bound = min(cost, side.progress.lower_bound)
    run.progress.prove_bound(bound)
