"""`solve`, `plans` and `count`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from typing import Any, TypedDict, Unpack

from cpsolve._core.errors import CpsolveError, suggestion
from cpsolve._core.run import LimitReached, Run
from cpsolve._core.watchdog import Watchdog
from cpsolve._engines.registry import DEFAULT_ENGINE
from cpsolve._solving.compiling import Model
from cpsolve._solving.inquiry import Inquiry
from cpsolve._solving.options import make_question, make_run
from cpsolve._solving.result import Plan, Result, Status
from cpsolve._solving.spreading import spread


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
    scheduler: str | None
    certificate: str | PathLike[str] | None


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
    if rest.pop("certificate", None) is not None:
        raise CpsolveError("only solve and count write a certificate")
    scheduler = rest.pop("scheduler", None)
    return spread(Inquiry(puzzle, make_question(**rest), engine, run, after), scheduler)


def _enforcing(run: Run) -> AbstractContextManager[object]:
    """Keeps the time limit even if one of the user's rules never returns."""
    return nullcontext() if run.time_limit is None else Watchdog(run)


def solve(puzzle: Model, **options: Unpack[Options]) -> Result:
    """Answer a question: by default, find one plan and prove that none is cheaper."""
    certificate = options.pop("certificate", None)
    inquiry = make_inquiry(puzzle, options)
    with _enforcing(inquiry.run):
        if options.get("count"):
            inquiry.count()
            result = inquiry.result()
        else:
            result = inquiry.result(list(inquiry.plans()))
    if certificate is not None and result.status == "unsolvable":
        from cpsolve._solving.certifying import save_certificate

        try:
            save_certificate(inquiry, certificate)
        except LimitReached as limit:
            raise TimeoutError(f"unsolvable, but no certificate was written: {limit}") from None
    return result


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
        # Tracing tries every rule before the first plan, so that is where one gets stuck.
        with nullcontext() if self._inquiry.found else _enforcing(self._inquiry.run):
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
