"""One attempt at a question: its limits, and what it has established so far."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import get_ident

from cpsolve._core.question import Route


class LimitReached(BaseException):
    """Ends a run early. Not an Exception, so that a rule's `except Exception` lets it pass."""


class Run:
    """Engines write their progress here as they go, so that a limit loses none of it.

    Any thread may read a run or call `stop`.
    """

    def __init__(
        self, time_limit: float | None = None, memory_limit: int | None = None, jobs: int = 1
    ) -> None:
        self.started = time.monotonic()
        self.time_limit = time_limit
        self.jobs = jobs
        self._memory_limit = memory_limit
        self._stop_reason: str | None = None
        self._hooks: tuple[tuple[int, Callable[[], None]], ...] = ()  # each with its thread

        self.engine = ""  # the one at work
        self.phase = "loading the model"
        self.horizon: int | None = None
        self.lower_bound = 0  # proven, on the cost of the cheapest plan that the question admits
        self.incumbent: Route | None = None  # the best admitted plan so far, not proven optimal
        self.unsolvable: str | None = None  # a proof that no plan of any length or cost exists
        self.effort: Counter[str] = Counter()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def memory_limit(self) -> int:
        """Bytes that an engine may allocate. By default, half of what is available."""
        if self._memory_limit is None:
            from cpsolve._core.memory import available_memory

            self._memory_limit = available_memory() // 2
        return self._memory_limit

    def stop(self, reason: str) -> None:
        self._stop_reason = reason

    def check(self) -> None:
        """Raise LimitReached if the run must end. Long loops call this many times a second."""
        if self._stop_reason is not None:
            raise LimitReached(self._stop_reason)
        if self.time_limit is not None and self.elapsed >= self.time_limit:
            raise LimitReached(f"the time limit of {self.time_limit:g} s was reached")
        for thread, hook in self._hooks:
            if thread == get_ident():
                hook()

    @contextmanager
    def calling(self, hook: Callable[[], None]) -> Iterator[None]:
        """While entered, `check` in this thread also calls the hook, which may end the run."""
        entry = (get_ident(), hook)
        self._hooks += (entry,)
        try:
            yield
        finally:
            self._hooks = tuple(other for other in self._hooks if other is not entry)

    def check_memory(self, needed: int) -> None:
        """Raise LimitReached unless an engine may hold this many bytes in all."""
        is_surely_fine = self._memory_limit is None and needed < 2**26
        if not is_surely_fine and needed > self.memory_limit:
            raise LimitReached(
                f"the memory limit of {self.memory_limit / 2**20:,.0f} MB was reached"
            )

    def prove_bound(self, cost: int) -> None:
        self.lower_bound = max(self.lower_bound, cost)
