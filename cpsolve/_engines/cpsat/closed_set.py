"""The reachable states of a small task, which CP-SAT computes from a one-step model.

They serve two proofs that are otherwise pigeonhole problems, hopeless beyond a few dozen states:
that no plan exists, and that no loop-free plan is longer. No plan is ever read from them.
"""

import time

from cpsolve._core.rules import State
from cpsolve._engines.cpsat.horizon import Horizon
from cpsolve._engines.cpsat.loops import Successors
from cpsolve._engines.cpsat.unrolling import Unrolling
from cpsolve._sat.solver import enumerate_solutions
from cpsolve._task.evaluate import as_function

_BATCH = 40  # states whose successors one solve finds
_MAX_STATES = 20_000
_FEW_STATES = 300
_SECONDS_FOR_FEW = 1.0


class ClosedSet(Exception):
    """Ends the search for a plan: the reachable states hold no goal."""


class Closure:
    def __init__(self, unrolling: Unrolling) -> None:
        self._unrolling = unrolling
        analysis = unrolling.analysis
        self._run = analysis.run
        self._is_goal = as_function([analysis.task.goal])
        self._seen: dict[State, set[State]] = {}  # each with its successors
        self._pending: list[State] = []
        self._has_goal = False
        self._seconds = 0.0
        self._add({analysis.task.starts[index] for index in analysis.starts})

    def shows_no_goal_within(self, seconds: float) -> bool:
        """Go on until a goal turns up, or this much time has been spent in all."""
        while not self._has_goal and self._can_grow(_MAX_STATES, seconds):
            self._grow()
        return not self._pending and not self._has_goal

    def few_states(self) -> Successors | None:
        """Every state that a plan can visit, with those it can go on to, if they are few."""
        while self._can_grow(_FEW_STATES, _SECONDS_FOR_FEW):
            self._grow()
        return None if self._pending or len(self._seen) > _FEW_STATES else self._seen

    def _can_grow(self, states: int, seconds: float) -> bool:
        return bool(self._pending) and len(self._seen) <= states and self._seconds < seconds

    def _grow(self) -> None:
        began = time.monotonic()
        step = Horizon(self._unrolling, 1, self._pending[:_BATCH])
        step.never_idle()
        edges = list(enumerate_solutions(step.formula, self._run, step.states))
        del self._pending[:_BATCH]
        for before, after in edges:
            self._seen[before].add(after)
        self._add({after for _, after in edges})
        self._seconds += time.monotonic() - began

    def _add(self, states: set[State]) -> None:
        for state in sorted(state for state in states if state not in self._seen):
            self._seen[state] = set()
            if self._is_goal(state)[0]:
                self._has_goal = True
            else:
                self._pending.append(state)
