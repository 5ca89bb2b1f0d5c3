"""Looks for a readable proof that there is no plan, in a small share of an engine's time."""

import time
from collections.abc import Generator
from functools import cached_property
from typing import TYPE_CHECKING

from cpsolve._core.run import LimitReached, Run
from cpsolve._task.task import Task

if TYPE_CHECKING:
    from cpsolve._analysis.conserved.quantity import Quantity
    from cpsolve._analysis.conserved.statements import Statement

PATIENCE = 0.25  # seconds that an engine has to itself; most runs end sooner and pay nothing
_HEAD_START = 0.02  # seconds that the search then gets at once
_SHARE = 0.05  # of the engine's time from then on
_TURN = 0.1  # seconds between turns
_BURST = 0.002  # seconds between readings of the processor's clock, which are slow
_LAST_CHANCE = 0.3  # more seconds, once half of a time limit is gone


class Refuter:
    """The search for conserved quantities, which can be paused and taken up again."""

    def __init__(self, task: Task, run: Run) -> None:
        self.quantities: list[Quantity] | None = None  # once the checker has accepted them
        self.is_over = False
        self._task = task
        self._run = run
        self._began = run.elapsed
        self._next_turn = self._began + min(PATIENCE, (run.time_limit or 10) / 10)
        self._steps = _search(task, run)
        self._spent = 0.0
        self._price = 0.0  # of the next step
        self._is_working = False

    @cached_property
    def statements(self) -> "list[Statement]":
        from cpsolve._analysis.conserved.statements import statements_of

        assert self.quantities is not None
        return statements_of(self._task, self.quantities)

    def reason(self) -> str:
        from cpsolve._analysis.conserved.wording import in_english

        return in_english(self.statements)

    def take_turn(self) -> None:
        """A hook for `Run.check`, which ends the run once there is a proof."""
        if self._is_working:
            return
        if not self.is_over and (now := self._run.elapsed) >= self._next_turn:
            self.is_over = self._run.incumbent is not None
            allowance = _HEAD_START + _SHARE * (now - self._began)
            if self._run.time_limit is not None and now > self._run.time_limit / 2:
                allowance += _LAST_CHANCE
            self.work(allowance - self._spent)
            self._next_turn = self._run.elapsed + _TURN
        if self.quantities is not None:
            raise LimitReached("it is proven that there is no plan")

    def work(self, seconds: float) -> None:
        """Go on for about this much processor time, so a busy machine finds the same proofs."""
        if self.is_over:
            return
        allowance = self._spent + seconds
        self._is_working = True
        try:
            while self._spent + self._price < allowance:
                self._run.check()
                charge, before = self._price, time.thread_time()
                pause = time.monotonic() + _BURST
                while not (price := next(self._steps)) and time.monotonic() < pause:
                    pass
                self._price = max(price, 0)
                # The solver has its own thread, so its steps are charged at their price.
                self._spent += max(charge, time.thread_time() - before) + min(price, 0)
        except StopIteration as end:
            self.is_over, self.quantities = True, end.value
        finally:
            self._is_working = False


def _search(task: Task, run: Run) -> "Generator[float, None, list[Quantity] | None]":
    from cpsolve._analysis.conserved.finder import find_quantities

    return (yield from find_quantities(task, run))
