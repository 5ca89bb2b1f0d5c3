"""`solve`, `plans` and `count`."""

from collections.abc import Iterator
from typing import Any, TypedDict, Unpack

from cpsolve._core.errors import CpsolveError, suggestion
from cpsolve._engines.registry import DEFAULT_ENGINE
from cpsolve._solving.compiling import Model
from cpsolve._solving.inquiry import Inquiry
from cpsolve._solving.options import make_question, make_run
from cpsolve._solving.result import Plan, Result, Status


class Options(TypedDict, total=False):
    """The keywords of a question, named after the command line's flags."""

    all: bool
    all_optimal: bool
    exactly: int | None
    count: bool
    unordered: bool
    horizon: int | None
    limit: int | None
    after: str | None
    engine: str
    time_limit: float | None
    memory_limit: float | str | None
    jobs: int


def make_inquiry(puzzle: Model, options: Options) -> Inquiry:
    known = Options.__annotations__
    for name in options:
        if name not in known:
            raise CpsolveError(f"there is no keyword {name!r}.{suggestion(name, known)}")
    rest: dict[str, Any] = dict(options)
    run = make_run(
        rest.pop("time_limit", None), rest.pop("memory_limit", None), rest.pop("jobs", 1)
    )
    engine, after = rest.pop("engine", DEFAULT_ENGINE), rest.pop("after", None)
    return Inquiry(puzzle, make_question(**rest), engine, run, after)


def solve(puzzle: Model, **options: Unpack[Options]) -> Result:
    """Answer a question: by default, find one plan and prove that none is cheaper."""
    inquiry = make_inquiry(puzzle, options)
    if options.get("count"):
        inquiry.count()
        return inquiry.result()
    return inquiry.result(list(inquiry.plans()))


def count(puzzle: Model, **options: Unpack[Options]) -> Result:
    """Count the optimal plans, or those that `all` or `exactly` name, into `result.count`."""
    options["count"] = True
    return solve(puzzle, **options)


def plans(puzzle: Model, **options: Unpack[Options]) -> "Plans":
    """Yield plans lazily, cheapest first: every loop-free one, unless `all_optimal` is set."""
    options.setdefault("all", not options.get("all_optimal"))
    return Plans(make_inquiry(puzzle, options))


class Plans(Iterator[Plan]):
    """Plans as they are found. Closing the iterator, or dropping it, stops its engine."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._plans = inquiry.plans()
        self._is_spent = False

    def __next__(self) -> Plan:
        plan = next(self._plans, None)
        if plan is not None:
            return plan
        was_spent, self._is_spent = self._is_spent, True
        if not was_spent and self.status == "feasible":
            return self._inquiry.result([]).plans[0]
        raise StopIteration

    def close(self) -> None:
        self._is_spent = True
        self._plans.close()

    @property
    def status(self) -> Status:
        return self._inquiry.result().status

    @property
    def complete(self) -> bool:
        return self._inquiry.complete

    @property
    def reason(self) -> str | None:
        return self._inquiry.result().reason
