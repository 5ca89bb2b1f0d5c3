"""A search in a portfolio, judged by how fast it raises the lower bound."""

from bisect import bisect_right
from collections.abc import Collection
from math import log

from cpsolve._engines.search.frontier import Frontier

_SPAN = 6  # a trend is measured over this factor of time, and followed as far past the longest run
_TIED_HANDICAP = 2
_LAGGARD_HANDICAP = 12


class Entrant:
    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.seconds = 1e-6  # its own, with those for its estimates
        self._trial_end = 0.0
        self._times: list[float] = []
        self._bounds: list[int] = []

    @property
    def bound(self) -> int:
        return self._bounds[-1] if self._bounds else 0

    def advance(self) -> None:
        began = self.frontier.runtime.clock()
        self.frontier.advance()
        self.seconds += self.frontier.runtime.clock() - began
        if self.frontier.bound > self.bound or not self._bounds:
            self._times.append(self.seconds)
            self._bounds.append(self.frontier.bound)

    def charge(self, seconds: float, is_improved: bool) -> None:
        """Add time spent on estimates. Better ones earn a trial in which to show their worth."""
        self.seconds += seconds
        if is_improved:
            self._trial_end = self.seconds + seconds / 2

    def claim(self, entrants: Collection["Entrant"]) -> float:
        """The entrant with the lowest claim gets the next slice."""
        if not self._bounds or self.seconds < self._trial_end:
            return 0
        handicaps = [self._handicap(other) for other in entrants if other is not self]
        return self.seconds * max(handicaps, default=1)

    def _handicap(self, other: "Entrant") -> int:
        """It is 1 for an entrant that did better in equal time, or is set to overtake."""
        past, future = min(self.seconds, other.seconds), _SPAN * max(self.seconds, other.seconds)
        lead = max(
            self._bound_at(past) - other._bound_at(past),
            self._forecast(future) - other._forecast(future),
        )
        return 1 if lead > 0 else _TIED_HANDICAP if lead == 0 else _LAGGARD_HANDICAP

    def _bound_at(self, seconds: float) -> int:
        return self._bounds[max(bisect_right(self._times, seconds) - 1, 0)] if self._bounds else 0

    def _forecast(self, seconds: float) -> float:
        """Searches grow exponentially, so bounds grow with the logarithm of time."""
        gain = self.bound - self._bound_at(self.seconds / _SPAN)
        return self.bound + gain * log(seconds / self.seconds, _SPAN) if gain else self.bound
