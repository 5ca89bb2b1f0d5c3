"""Work that the engine does in small steps while it waits for the solver."""

from collections.abc import Iterator

from cpsolve._core.budget import Budget


class SideJob:
    def __init__(self, steps: Iterator[object], clock: Budget, share: float) -> None:
        self._steps: Iterator[object] | None = steps
        self._clock, self._share = clock, share
        self._seconds = 0.0

    def take_turn(self) -> bool:
        """Make a step, unless the job is over or has had its share of the clock. True if it did."""
        began = self._clock.elapsed
        if self._steps is None or self._seconds > self._share * began:
            return False
        if next(self._steps, self) is self:
            self._steps = None
        self._seconds += self._clock.elapsed - began
        return True
