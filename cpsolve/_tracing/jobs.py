"""Runs a long piece of work as a series of short jobs, so that it can be paused between them."""

import time
from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar

from cpsolve._core.budget import Budget, LimitReached
from cpsolve._core.outcomes import Limit

T = TypeVar("T")

# It yields each job, and gets back the job's result or its exception. A job may be run again.
Work = Generator[Callable[[Budget], Any], Any, T]


class Resumable(Generic[T]):
    def __init__(self, work: Work[T]) -> None:
        self.seconds_spent = 0.0
        self._work = work
        self._job: Callable[[Budget], Any] = lambda budget: None
        self._patience = 0.0  # a job that was cut short gets longer, so that there is progress
        self._outcome: StopIteration | Exception | None = None

    def run(self, budget: Budget) -> T:
        """The work's result. After a LimitReached or Ctrl-C, a new call goes on."""
        while self._outcome is None:
            budget.check()
            began, used = time.monotonic(), time.thread_time()
            try:
                self._step(budget.at_least(self._patience))
                self._patience = 0
            except LimitReached as limit:
                if limit.stop.limit is Limit.MEMORY:
                    raise
                self._patience = 2 * (time.monotonic() - began)
                budget.check()
            finally:
                self.seconds_spent += time.thread_time() - used
        if isinstance(self._outcome, StopIteration):
            return self._outcome.value  # type: ignore[no-any-return]
        raise self._outcome

    def _step(self, budget: Budget) -> None:
        try:
            answer, resume = self._job(budget), self._work.send
        except (LimitReached, KeyboardInterrupt, MemoryError):
            raise
        except BaseException as error:
            answer, resume = error, self._work.throw
        try:
            self._job = resume(answer)
        except Exception as outcome:
            self._outcome = outcome
