"""Whether engines gave the same answer, judged without keeping their plans."""

from collections.abc import Sequence
from contextlib import closing
from itertools import permutations
from typing import Literal, NamedTuple

from cpsolve._core.budget import LimitReached
from cpsolve._core.question import Question, Scope
from cpsolve._solve.driver import Driver
from cpsolve._solve.result import Plan, Result

Subject = Literal["existence", "cost", "count", "plans"]


class Attempt(NamedTuple):
    engine: str
    result: Result
    seconds: float
    effort: dict[str, int]
    digest: int  # the same for the same plans in any order

    @property
    def states(self) -> int | None:
        """How many the engine expanded, for pruning too. None for one that visits no states."""
        counts = [self.effort.get(name) for name in ("states expanded", "states visited")]
        return None if counts == [None, None] else sum(filter(None, counts))


class Disagreement(NamedTuple):
    first: str
    second: str
    subject: Subject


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
    if question.scope is Scope.ONE:
        return ""  # its cost is held against the others' bounds, since it may be only feasible
    if question.limit is not None:
        return f"cost {plan.cost}"
    # A move whose cost depends on the state has a number for each cost.
    origins = map(plan._rules.origin, moves)
    return f"{start} {sorted(origins) if question.unordered else moves}"


def disagreement(attempts: Sequence[Attempt]) -> Disagreement | None:
    """The first contradiction. What an engine proved before it was cut short counts too."""
    for first, second in permutations(attempts, 2):
        if subject := _contradiction(first, second):
            return Disagreement(first.engine, second.engine, subject)
    return None


def _contradiction(first: Attempt, second: Attempt) -> Subject | None:
    a, b = first.result, second.result
    if b.cost is not None and a.lower_bound is None:
        return "existence"
    if b.cost is not None and a.lower_bound is not None and b.cost < a.lower_bound:
        return "cost"
    if a.complete and b.count > a.count:
        return "count"
    if a.complete and b.complete and first.digest != second.digest and a.count == b.count:
        return "plans"
    return None
