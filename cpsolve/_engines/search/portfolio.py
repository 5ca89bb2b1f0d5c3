"""Shares time among searches of one space, and pays for estimates as the search proves slow."""

from contextlib import suppress
from math import factorial, inf, prod
from typing import TYPE_CHECKING

from cpsolve._core.progress import Phase
from cpsolve._core.rules import State
from cpsolve._engines.search.both_ends import BothEnds
from cpsolve._engines.search.entrant import Entrant
from cpsolve._engines.search.frontier import BestFirst, BreadthFirst, Frontier
from cpsolve._engines.search.jit.runtime import OutOfMemory
from cpsolve._engines.search.kernels.patterns import Databases
from cpsolve._engines.search.kernels.progress import ALL_EDGES
from cpsolve._engines.search.settings import Strategy
from cpsolve._engines.search.space import Space
from cpsolve._task.task import Task

if TYPE_CHECKING:
    from cpsolve._engines.search.estimates.choosing import PatternChooser

_BLIND_SECONDS = 0.04  # before any estimate is considered
_SECONDS_PER_CASE = 1e-5  # more of them, since estimates take that long to set up
_BRIEF_SECONDS = 1.0  # a space that can be exhausted in this time needs no estimates
_SAMPLES = 60


class Portfolio:
    def __init__(self, space: Space, keeps: int, ceiling: int) -> None:
        self._space = space
        self._settings = settings = space.settings
        self._keeps = keeps
        self._ceiling = ceiling
        self._entrants: dict[Strategy, Entrant] = {"blind": Entrant(self._blind_search())}
        self._size = _count_states(space.task)
        self._chooser: PatternChooser | None = None
        self._databases: Databases | None = None
        # When to take each step, in the seconds of the entrant that it concerns.
        set_up = _SECONDS_PER_CASE * len(space.machine.cases.owner)
        is_eager = settings.is_eager or "blind" not in settings.strategies
        self._estimates_due = 0 if is_eager else _BLIND_SECONDS + set_up
        self._backward_due = 0 if is_eager else _BLIND_SECONDS / 8 + 2 * set_up
        if not settings.searches_backward:
            self._backward_due = inf
        self._improvement_due = inf

    def advance(self) -> Frontier:
        """Give a slice of time to the search that most deserves it, and return that search."""
        while True:
            self._space.tune_if_slow()
            name = self._choose()
            try:
                self._entrants[name].advance()
                return self._entrants[name].frontier
            except OutOfMemory:
                if len(self._entrants) == 1 and self._estimates_due == inf:
                    raise
            self._make_room()

    def _blind_search(self) -> Frontier:
        space = self._space
        if not space.step or not self._settings.goes_by_layers:
            return BestFirst(space, self._keeps, self._ceiling)
        if self._keeps != ALL_EDGES and not space.counts_steps:
            return BothEnds(space, self._keeps, self._ceiling)
        return BreadthFirst(space, self._keeps, self._ceiling, space.step)

    def _choose(self) -> Strategy:
        entrants = self._entrants
        if blind := entrants.get("blind"):
            if blind.seconds >= self._backward_due and isinstance(blind.frontier, BothEnds):
                self._start_backward(blind.frontier, blind.seconds)
            if self._is_nearly_exhausted(blind):
                return "blind"
            if blind.seconds >= self._estimates_due:
                self._add_estimates(self._samples(), blind.seconds)
                if "blind" not in self._settings.strategies and len(entrants) > 1:
                    del entrants["blind"]
            elif "patterns" not in entrants and blind.seconds >= self._improvement_due:
                self._improve_patterns(self._samples(), blind.seconds / 16)
        name = min(entrants, key=lambda name: entrants[name].claim(entrants.values()))
        if name == "patterns" and entrants[name].seconds >= self._improvement_due:
            is_ahead = entrants[name].bound == max(other.bound for other in entrants.values())
            self._improve_patterns(self._samples(), entrants[name].seconds / (1 if is_ahead else 3))
        return name

    def _start_backward(self, frontier: BothEnds, seconds: float) -> None:
        self._backward_due = inf
        try:
            frontier.start_backward(inf if self._settings.is_eager else 2 * seconds + 0.02)
        except TimeoutError:
            self._backward_due = 8 * seconds + 0.1
        except OutOfMemory:
            pass

    def _is_nearly_exhausted(self, blind: Entrant) -> bool:
        """Whether blind search is set to end soon, or soon for the time that has gone."""
        seconds = min(blind.seconds, self._space.runtime.compiled_seconds)
        if self._estimates_due == 0 or not seconds:
            return False
        expanded = blind.frontier.expanded
        patience = max(_BRIEF_SECONDS, sum(entrant.seconds for entrant in self._entrants.values()))
        return (
            blind.frontier.states_to_expand(self._size) - expanded < patience * expanded / seconds
        )

    def _make_room(self) -> None:
        """Give up the search with the lowest bound. If it is the only one, turn to estimates."""
        entrants, samples = self._entrants, self._samples()
        seconds = entrants.pop(min(entrants, key=lambda name: entrants[name].bound)).seconds
        if not entrants:
            self._add_estimates(samples, seconds)
        if not entrants:
            self._space.runtime.run.budget.check_memory(2**62)

    def _add_estimates(self, samples: list[State], seconds: float) -> None:
        self._estimates_due = inf
        if "patterns" in self._settings.strategies:
            self._improve_patterns(samples, seconds)
        if "landmarks" in self._settings.strategies:
            with suppress(OutOfMemory):
                self._add_landmarks()

    def _improve_patterns(self, samples: list[State], seconds: float) -> None:
        """Spend about twice so long on better databases, and if there are any, start A* afresh."""
        from cpsolve._engines.search.estimates.choosing import PatternChooser

        run, clock = self._space.runtime.run, self._space.runtime.clock
        if run.budget.time_limit is not None:
            seconds = min(seconds, (run.budget.time_limit - run.budget.elapsed) / 4)
        phase, run.progress.phase = run.progress.phase, Phase.PATTERN_DATABASES
        with suppress(OutOfMemory):
            self._chooser = self._chooser or PatternChooser(self._space)
            began = clock()
            if databases := self._chooser.improve(2 * seconds, samples):
                frontier = BestFirst(self._space, self._keeps, self._ceiling, databases)
                self._entrants.setdefault("patterns", Entrant(frontier)).frontier = frontier
                self._databases = databases
            if "patterns" in self._entrants:
                self._entrants["patterns"].charge(clock() - began, databases is not None)
        run.progress.phase = phase
        if "patterns" in self._entrants:
            self._improvement_due = 2 * self._entrants["patterns"].seconds + _BLIND_SECONDS
        elif "blind" in self._entrants:  # larger patterns may yet be of use
            self._improvement_due = 6 * self._entrants["blind"].seconds + 1

    def _add_landmarks(self) -> None:
        from cpsolve._engines.search.estimates.relaxation import relaxation_of

        space = self._space
        if space.task.permutations and not self._settings.is_eager:
            return  # without deletions, rearranging is next to free
        relaxation = relaxation_of(space.plain_task, space.packing, space.runtime)
        if relaxation is not None:
            frontier = BestFirst(space, self._keeps, self._ceiling, self._databases, relaxation)
            self._entrants["landmarks"] = Entrant(frontier)

    def _samples(self) -> list[State]:
        """States like those that will be estimated."""
        frontier = max(self._entrants.values(), key=lambda entrant: entrant.bound).frontier
        count = frontier.search.store.count
        return [frontier.state(number) for number in range(0, count, count // _SAMPLES + 1)]


def _count_states(task: Task) -> int:
    arranged = {cell for cells in task.permutations for cell in cells}
    free = prod(v.size for index, v in enumerate(task.variables) if index not in arranged)
    return free * prod(factorial(len(cells)) for cells in task.permutations)
