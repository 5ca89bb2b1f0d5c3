"""The time, memory and cores that a piece of work may use."""

import time
from math import inf
from threading import Event, Thread, get_ident

from cpsolve._core.outcomes import Limit, Stop

_SURELY_FREE = 2**26  # bytes that need no look at the machine
_LEAST_PAUSE = 0.05  # seconds
_SIDE_QUESTION_SECONDS = 10


class LimitReached(BaseException):
    """Ends work early. Not an Exception, so that a rule's `except Exception` lets it pass."""

    def __init__(self, stop: Stop) -> None:
        super().__init__(stop)
        self.stop = stop


def stop_of(error: BaseException) -> Stop:
    """The Stop that a LimitReached, a MemoryError or a KeyboardInterrupt stands for."""
    if isinstance(error, LimitReached):
        return error.stop
    return Stop(Limit.MACHINE_MEMORY if isinstance(error, MemoryError) else Limit.INTERRUPT)


class Budget:
    """Every time limit in cpsolve is one of these. Any thread may check it or stop it."""

    def __init__(
        self, time_limit: float | None = None, memory_limit: int | None = None, jobs: int = 1
    ) -> None:
        self.started = time.monotonic()
        self.time_limit = time_limit
        self.jobs = jobs
        self._memory_limit = memory_limit
        self._parent: Budget | None = None
        self._expiry = Limit.TIME
        self._stop: Stop | None = None
        self._pace: _Pace | None = None

    def part(
        self,
        seconds: float | None = None,
        memory_limit: int | None = None,
        expiry: Limit = Limit.TIME,
    ) -> "Budget":
        """A budget for a part of the work, which also ends when this one does.

        To tell which of the two ended, catch LimitReached and then check this one.
        """
        part = Budget(seconds, memory_limit, self.jobs)
        part._parent, part._expiry = self, expiry
        return part

    def at_least(self, seconds: float) -> "Budget":
        """This part, or a longer one of the same whole. The whole itself is never overrun."""
        if self._parent is None or self.seconds_left >= seconds:
            return self
        return self._parent.part(seconds, self._memory_limit, self._expiry)

    def side_question(self) -> "Budget":
        """A part that cannot run for ever, even where the user set no time limit."""
        seconds = _SIDE_QUESTION_SECONDS if self.seconds_left == inf else None
        return self.part(seconds, expiry=Limit.SIDE_QUESTION)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def seconds_left(self) -> float:
        own = inf if self.time_limit is None else max(0, self.time_limit - self.elapsed)
        return own if self._parent is None else min(own, self._parent.seconds_left)

    @property
    def memory_limit(self) -> int:
        """Bytes that an engine may allocate. By default, half of what is available."""
        if self._memory_limit is not None:
            return self._memory_limit
        if self._parent is not None:
            return self._parent.memory_limit
        from cpsolve._core.memory import available_memory

        self._memory_limit = available_memory() // 2
        return self._memory_limit

    @memory_limit.setter
    def memory_limit(self, size: int) -> None:
        self._memory_limit = size

    def resume(self) -> None:
        self._stop = None

    def stop(self, stop: Stop) -> None:
        self._stop = stop
        self.unthrottle()

    def throttle(self, share: float, thread: Thread) -> None:
        """From now on the thread may use this share of the time, and waits in `check`.

        Python code holds up every other thread, whatever the cores, so work in the background
        has to keep to a small share.
        """
        self._pace = _Pace(share, thread)

    def unthrottle(self) -> None:
        if self._pace is not None:
            self._pace.lifted.set()

    def check(self) -> None:
        """Raise LimitReached if the work must end. Long loops call this many times a second."""
        if self._parent is not None:
            self._parent.check()
        if self._pace is not None:
            self._pace.keep()
        if self._stop is not None:
            raise LimitReached(self._stop)
        if self.time_limit is not None and time.monotonic() - self.started >= self.time_limit:
            raise LimitReached(Stop(self._expiry, self.time_limit))

    def check_memory(self, needed: int) -> None:
        """Raise LimitReached unless an engine may hold this many bytes in all."""
        if self._memory_limit is None and self._parent is not None:
            self._parent.check_memory(needed)
        elif (self._memory_limit or needed >= _SURELY_FREE) and needed > self.memory_limit:
            raise LimitReached(Stop(Limit.MEMORY, self.memory_limit))


class _Pace:
    def __init__(self, share: float, thread: Thread) -> None:
        self.lifted = Event()
        self._share = share
        self._thread = thread.ident
        self._origin: float | None = None  # when the thread would have begun, at this share

    def keep(self) -> None:
        if get_ident() == self._thread:
            earned = time.thread_time() / self._share
            self._origin = self._origin or time.monotonic() - earned
            if (lead := self._origin + earned - time.monotonic()) > _LEAST_PAUSE:
                self.lifted.wait(lead)
