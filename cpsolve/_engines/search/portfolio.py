"""Shares time among searches of one space, and pays for estimates as the search proves slow."""

from bisect import bisect_right
from contextlib import suppress
from math import factorial, inf, prod
from typing import TYPE_CHECKING

from cpsolve._core.rules import State
from cpsolve._engines.search.frontier import BestFirst, BreadthFirst, Frontier
from cpsolve._engines.search.kernels.patterns import Databases
from cpsolve._engines.search.settings import Strategy
from cpsolve._engines.search.space import Space
from cpsolve._native.runtime import OutOfMemory
from cpsolve._task.task import Task

if TYPE_CHECKING:
    from cpsolve._engines.search.estimates.choosing import PatternChooser

_BLIND_SECONDS = 0.03  # before any estimate is considered
_SECONDS_PER_CASE = 1e-5  # more of them, since estimates take that long to set up
_BRIEF_SECONDS = 0.7  # a space that can be exhausted in this time needs no estimates
_LAGGARD_HANDICAP = 12
_TIED_HANDICAP = 2
_SAMPLES = 60


class _Entrant:
    """A search, with how its bound grew over its own time."""

    def __init__(self, frontier: Frontier) -> None:
        self.frontier = frontier
        self.seconds = 0.0
        self._times = [0.0]
        self._bounds = [0]

    def advance(self) -> None:
        began = self.frontier.runtime.clock()
        self.frontier.advance()
        self.seconds += self.frontier.runtime.clock() - began
        if self.frontier.search.bound > self._bounds[-1]:
            self._times.append(self.seconds)
            self._bounds.append(self.frontier.search.bound)

    def bound_at(self, seconds: float) -> int:
        return self._bounds[bisect_right(self._times, seconds) - 1]

    def handicap_against(self, other: "_Entrant") -> int:
        """Searches are compared by the bounds that they proved in equal time."""
        seconds = min(self.seconds, other.seconds)
        lead = self.bound_at(seconds) - other.bound_at(seconds)
        return 1 if lead > 0 else _TIED_HANDICAP if lead == 0 else _LAGGARD_HANDICAP


class Portfolio:
    def __init__(self, space: Space, keeps: int, ceiling: int) -> None:
        self._space = space
        self._keeps = keeps
        self._ceiling = ceiling
        self._strategies = strategies = space.settings.strategies
        self._entrants: dict[Strategy, _Entrant] = {}
        self._searched = 0.0  # seconds, by all entrants
        self._chooser: PatternChooser | None = None
        self._databases: Databases | None = None
        self._size = _count_states(space.task)
        due = _BLIND_SECONDS + _SECONDS_PER_CASE * len(space.machine.cases.owner)
        due = 0 if space.settings.is_eager or not {"blind", "dijkstra"} & {*strategies} else due
        self._patterns_due = due if "patterns" in strategies else inf
        self._landmarks_due = due if "landmarks" in strategies else inf
        if space.step and "dijkstra" not in strategies:
            self._entrants["blind"] = _Entrant(BreadthFirst(space, keeps, ceiling, space.step))
        else:
            self._entrants["blind"] = _Entrant(BestFirst(space, keeps, ceiling))

    def advance(self) -> Frontier:
        """Give a slice of time to the search that most deserves it, and return that search."""
        while True:
            self._space.tune_if_slow()
            if self._searched >= min(self._patterns_due, self._landmarks_due):
                self._escalate()
            name = min(self._entrants, key=self._weighted_seconds)
            entrant = self._entrants[name]
            seconds = entrant.seconds
            try:
                entrant.advance()
            except OutOfMemory:
                if not self._make_room(name):
                    raise
                del entrant
                continue
            self._searched += entrant.seconds - seconds
            return entrant.frontier

    def _weighted_seconds(self, name: Strategy) -> float:
        entrant = self._entrants[name]
        others = [other for other in self._entrants.values() if other is not entrant]
        return entrant.seconds * max(map(entrant.handicap_against, others), default=1)

    def _make_room(self, failed: Strategy) -> bool:
        """Give up the search with the lowest bound, or else try estimates. False if neither can."""
        if len(self._entrants) > 1:
            del self._entrants[min(self._entrants, key=lambda n: self._entrants[n].bound_at(inf))]
            return True
        if failed != "blind" or self._chooser is not None or self._patterns_due == inf:
            return False
        samples = self._samples()
        del self._entrants[failed]
        self._add_estimates(samples)
        return bool(self._entrants)

    def _escalate(self) -> None:
        if not self._is_nearly_exhausted():
            self._add_estimates(self._samples())
            if not {"blind", "dijkstra"} & {*self._strategies} and len(self._entrants) > 1:
                self._entrants.pop("blind", None)

    def _is_nearly_exhausted(self) -> bool:
        blind = self._entrants.get("blind")
        if blind is None or not blind.frontier.search.expanded:
            return False
        expanded = blind.frontier.search.expanded
        return self._size - expanded < _BRIEF_SECONDS * expanded / max(blind.seconds, 1e-6)

    def _add_estimates(self, samples: list[State]) -> None:
        with suppress(OutOfMemory):
            if self._patterns_due < inf:
                self._add_patterns(samples)
        with suppress(OutOfMemory):
            if self._landmarks_due < inf:
                self._add_landmarks()

    def _add_patterns(self, samples: list[State]) -> None:
        from cpsolve._engines.search.estimates.choosing import PatternChooser

        self._patterns_due = inf  # unless all goes well
        self._space.runtime.run.phase = "building pattern databases"
        began = self._space.runtime.clock()
        self._chooser = self._chooser or PatternChooser(self._space)
        is_ahead = "patterns" in self._entrants and self._leader() is self._entrants["patterns"]
        seconds = self._searched * (2 if is_ahead else 1 if self._databases is None else 0.25)
        databases = self._chooser.improve(min(seconds, self._seconds_left() / 3), samples)
        self._space.runtime.run.phase = "solving"
        self._patterns_due = (
            3 * self._searched + min(self._space.runtime.clock() - began, 0.1) + 0.01
        )
        if databases is not None:
            self._databases = databases
            self._entrants.pop("patterns", None)
            frontier = BestFirst(self._space, self._keeps, self._ceiling, databases)
            self._entrants["patterns"] = _Entrant(frontier)

    def _add_landmarks(self) -> None:
        from cpsolve._engines.search.estimates.relaxation import relaxation_of

        self._landmarks_due = inf
        space = self._space
        if space.task.permutations and not space.settings.is_eager:
            return  # without deletions, rearranging is next to free
        relaxation = relaxation_of(space.plain_task, space.packing, space.runtime)
        if relaxation is not None:
            frontier = BestFirst(space, self._keeps, self._ceiling, self._databases, relaxation)
            self._entrants["landmarks"] = _Entrant(frontier)

    def _seconds_left(self) -> float:
        run = self._space.runtime.run
        return inf if run.time_limit is None else run.time_limit - run.elapsed

    def _leader(self) -> _Entrant:
        return max(self._entrants.values(), key=lambda entrant: entrant.bound_at(inf))

    def _samples(self) -> list[State]:
        """States like those that will be estimated."""
        frontier = self._leader().frontier
        count = frontier.search.store.count
        return [frontier.state(number) for number in range(0, count, count // _SAMPLES + 1)]


def _count_states(task: Task) -> int:
    arranged = {cell for cells in task.permutations for cell in cells}
    free = prod(v.size for index, v in enumerate(task.variables) if index not in arranged)
    return free * prod(factorial(len(cells)) for cells in task.permutations)
