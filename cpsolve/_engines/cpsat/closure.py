"""Proves a small task unsolvable by finding a set of states that no move leaves.

CP-SAT computes the set a layer at a time, from a one-step model. Showing instead that no long
loop-free path exists is a pigeonhole problem, hopeless beyond a few dozen states.
"""

import time

from cpsolve._engines.cpsat.horizon import Horizon
from cpsolve._engines.cpsat.unrolling import Unrolling
from cpsolve._sat.solver import enumerate_solutions
from cpsolve._task.evaluate import as_function

_BATCH = 40  # states whose successors one solve finds
_MAX_STATES = 20_000


class ClosedSet(Exception):
    """Ends the search for a plan: the reachable states hold no goal."""


class Closure:
    """It serves only this proof: on meeting a goal it gives up, and tells the engine nothing."""

    def __init__(self, unrolling: Unrolling) -> None:
        self._unrolling = unrolling
        study = unrolling.study
        self._run = study.run
        self._is_goal = as_function([study.task.goal])
        self._pending = [study.task.starts[index] for index in study.starts]
        self._seen = set(self._pending)
        self._seconds = 0.0

    def is_proof_within(self, seconds: float) -> bool:
        """Go on until this much time has been spent in all."""
        while self._pending and self._seconds < seconds and len(self._seen) <= _MAX_STATES:
            began = time.monotonic()
            batch = self._pending[:_BATCH]
            if any(self._is_goal(state)[0] for state in batch):
                self._seconds = float("inf")
                break
            step = Horizon(self._unrolling, 1, batch)
            step.never_idle()
            found = {
                after for _, after in enumerate_solutions(step.formula, self._run, step.states)
            }
            self._pending = self._pending[_BATCH:] + sorted(found - self._seen)
            self._seen |= found
            self._seconds += time.monotonic() - began
        return not self._pending
