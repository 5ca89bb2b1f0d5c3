"""Whether engines gave the same answer, judged without keeping their plans."""

from collections.abc import Sequence
from contextlib import closing
from itertools import permutations
from typing import NamedTuple

from cpsolve._core.budget import LimitReached
from cpsolve._core.question import Question, Scope
from cpsolve._solve.driver import Driver
from cpsolve._solve.result import Plan, Result


class Attempt(NamedTuple):
    engine: str
    result: Result
    seconds: float
    effort: dict[str, int]
    digest: int  # the same for the same plans in any order


def attempt(engine: str, driver: Driver, is_count: bool) -> Attempt:
    digest = 0
    try:
        if is_count:
            driver.count()
        else:
            with closing(driver.plans()) as plans:
                for plan in plans:
                    digest += hash(_identity(plan, driver.question))
    except LimitReached as stop:
        driver.complete, driver.stop = False, stop.stop
    run = driver.run
    return Attempt(
        engine, driver.result(), round(run.budget.elapsed, 3), dict(run.progress.effort), digest
    )


def _identity(plan: Plan, question: Question) -> str:
    """What engines must agree on. Which of several equal plans they pick is up to them."""
    start, moves = plan._route
    if question.scope is Scope.ONE or question.limit is not None:
        return f"cost {plan.cost}"
    return repr((start, sorted(moves) if question.unordered else moves))


def disagreement(attempts: Sequence[Attempt]) -> str | None:
    """The first contradiction. What an engine proved before it was cut short counts too."""
    for first, second in permutations(attempts, 2):
        if difference := _contradiction(first, second):
            return f"{first.engine} and {second.engine} {difference}"
    return None


def _contradiction(first: Attempt, second: Attempt) -> str | None:
    a, b = first.result, second.result
    if b.cost is not None and a.lower_bound is None:
        return "differ on whether there is a plan"
    if b.cost is not None and a.lower_bound is not None and b.cost < a.lower_bound:
        return "differ on the least cost"
    if a.complete and b.count > a.count:
        return "differ on the number of plans"
    if a.complete and b.complete and first.digest != second.digest and a.count == b.count:
        return "list different plans"
    return None
