"""Solves the cases of a sweep on a pool of workers."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from cpsolve._core.budget import Budget, LimitReached
from cpsolve._core.errors import CpsolveError
from cpsolve._core.question import Scope
from cpsolve._core.run import Run
from cpsolve._solve.driver import Driver
from cpsolve._solve.options import make_question
from cpsolve._solve.parallel.jobs import Job, Kind, Pool, Send
from cpsolve._solve.parallel.shipping import pack, unpack
from cpsolve._solve.problems import problem_of
from cpsolve._solve.sweeps.cases import Case, Row, Sweep
from cpsolve._solve.variant import Variant
from cpsolve._task.problem import Source
from cpsolve._wording.outcomes import stop_text


class Runner:
    """Models are built here, where the user's files are, and traced and solved by the workers.

    `watch` is given the run that this process is working for, so that its limit can be enforced.
    """

    def __init__(self, sweep: Sweep, pool: Pool, run: Run, watch: Callable[[Run], None]) -> None:
        self._sweep, self._pool, self._run, self._watch = sweep, pool, run, watch
        self._running: dict[int, tuple[Case, float]] = {}
        self._packed_task: bytes | None = None

    def rows(self, cases: Iterable[Case], memory_limit: int | None) -> Iterator[Row]:
        """A row for each case, as it finishes."""
        for number, case in enumerate(cases):
            while len(self._running) >= self._pool.size:
                yield from self._finished()
            started = self._run.budget.elapsed
            try:
                packed = self._packed_model(case)
            except (CpsolveError, LimitReached) as error:
                self._run.budget.check()
                yield self._row(case, _failure(error, self._run.budget.elapsed - started))
                continue
            seconds = self._sweep.time_limit
            if seconds is not None:
                seconds = max(0, seconds - round(self._run.budget.elapsed - started, 1))
            self._running[number] = case, started
            self._pool.submit(number, Job(_solve, (packed, case.options), seconds, memory_limit))
        while self._running:
            yield from self._finished()

    def _packed_model(self, case: Case) -> bytes:
        if self._packed_task is not None:
            return self._packed_task
        building = Run(Budget(self._sweep.time_limit, self._sweep.memory_limit))
        self._watch(building)
        try:
            model = self._sweep.blueprint.build(case.parameters)
            if isinstance(model, Source):  # it has no parameters, so once serves every case
                self._packed_task = pack(problem_of(model, building))
            return self._packed_task or pack(model)
        finally:
            self._watch(self._run)

    def _finished(self) -> Iterator[Row]:
        self._run.budget.check()
        message = self._pool.receive()
        if message is not None and message.kind in (Kind.RETURNED, Kind.RAISED):
            case, started = self._running.pop(message.job)
            if message.kind is Kind.RETURNED:
                yield self._row(case, message.value)
            else:
                yield self._row(case, _failure(message.value, self._run.budget.elapsed - started))

    def _row(self, case: Case, outcome: Row) -> Row:
        cells = {**case.cells, **outcome, "case": case.name}
        return {column: cells.get(column) for column in self._sweep.columns}


def _failure(error: BaseException, seconds: float) -> Row:
    status = "unknown" if isinstance(error, LimitReached) else "error"
    reason = stop_text(error.stop) if isinstance(error, LimitReached) else str(error)
    return {"status": status, "complete": False, "seconds": round(seconds, 3), "reason": reason}


def _solve(run: Run, send: Send, packed: bytes, options: dict[str, Any]) -> Row:
    """Runs on a worker. A row has no room for plans, so a listing is counted."""
    keywords = dict(options)
    engine, after = keywords.pop("engine"), keywords.pop("after")
    driver = Driver(
        unpack(packed), make_question(**keywords), engine, run, Variant(after=after), explains=True
    )
    if driver.question.scope is Scope.ONE:
        result = driver.result(list(driver.plans()))
    else:
        driver.count()
        result = driver.result()
    keys = ("status", "length", "cost", "lower_bound", "count", "complete", "engine", "reason")
    return {key: getattr(result, key) for key in keys} | {"seconds": round(run.budget.elapsed, 3)}
