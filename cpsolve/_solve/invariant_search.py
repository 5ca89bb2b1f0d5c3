"""Looks for a conserved sum that proves there is no plan, in a small share of an engine's time."""

import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from threading import Event, Thread
from typing import TYPE_CHECKING

from cpsolve._core.budget import Budget, LimitReached
from cpsolve._core.exploration import StateGraph
from cpsolve._core.outcomes import CANCELLED, Argument, Proof
from cpsolve._core.question import Question
from cpsolve._core.run import Run
from cpsolve._engines.portfolio.search import try_task
from cpsolve._task.problem import Problem

if TYPE_CHECKING:
    from cpsolve._analysis.invariants.quantity import Quantity

PATIENCE = 0.25  # seconds that an engine has to itself; most runs end sooner and pay nothing
_HEAD_START = 0.02  # seconds that the search then gets at once
_SHARE = 0.05  # of the engine's time from then on
_TURN = 0.1  # seconds between turns
_BURST = 0.002  # seconds between readings of the processor's clock, which are slow
_LAST_CHANCE = 0.3  # more seconds, once half of a time limit is gone
# Seconds, after an engine has ended without a plan:
SECONDS_FOR_TRACING, _FOR_A_REASON, _FOR_A_REASON_IN_DOUBT, _FOR_CLOSED_SET = 0.5, 0.25, 0.02, 0.05


class InvariantSearch:
    """It can be paused and taken up again. It does nothing while the problem has no Task."""

    def __init__(self, problem: Problem, run: Run) -> None:
        self.quantities: list[Quantity] | None = None  # once the checker has accepted them
        self.is_over = False
        self._problem = problem
        self._run = run
        self._steps = self._search()
        self._spent = 0.0
        self._price = 0.0  # of the next step
        self._leaving = Event()
        self._bug: Exception | None = None

    @cached_property
    def proof(self) -> Proof:
        from cpsolve._analysis.invariants.statements import statements_of

        assert self.quantities is not None
        return Proof(Argument.INVARIANT, statements_of(self._problem.task, self.quantities))

    @contextmanager
    def in_background(self, engine_budget: Budget) -> Iterator[None]:
        """While entered, work in a thread, and stop the engine once there is a proof."""
        thread = Thread(target=self._take_turns, args=(engine_budget,), name="invariant search")
        thread.start()
        try:
            yield
        finally:
            self._leaving.set()
            thread.join()
            self._leaving.clear()
        if self._bug is not None:
            raise self._bug

    def proves_absence(self, seconds: float) -> bool:
        """Go on for this long, and record the proof if there is one."""
        if self._run.progress.incumbent is None:
            with suppress(LimitReached):
                self.work(seconds)
        if self.quantities is not None:
            self._run.progress.proof = self.proof
        return self.quantities is not None

    def explain_absence(self, question: Question, may_trace: bool) -> None:
        """An engine has found no plan: look briefly for a reason that a person can follow."""
        progress, budget = self._run.progress, self._run.budget
        is_whole = question.max_length is None and question.max_cost is None
        is_proven = progress.proof is not None or is_whole
        with suppress(LimitReached):
            if may_trace and is_proven:
                try_task(self._problem, self._run, SECONDS_FOR_TRACING)
            seconds = (_FOR_A_REASON if is_proven else _FOR_A_REASON_IN_DOUBT) + budget.elapsed / 20
            if self.proves_absence(seconds) or not is_proven:
                return
            if progress.proof is None or progress.proof.argument is not Argument.CLOSED_SET:
                graph = StateGraph(self._problem.rules, budget)
                deadline = time.thread_time() + _FOR_CLOSED_SET  # so a busy machine says the same
                graph.explore(until=lambda: graph.goals or time.thread_time() > deadline)
                if graph.is_complete and not graph.goals:
                    progress.proof = Proof(Argument.CLOSED_SET, len(graph.states))

    def work(self, seconds: float) -> None:
        """Go on for about this much processor time, so a busy machine finds the same proofs."""
        if self.is_over or not self._problem.has_task:
            return
        allowance = self._spent + seconds
        try:
            while self._spent + self._price < allowance and not self._leaving.is_set():
                self._run.budget.check()
                charge, before = self._price, time.thread_time()
                pause = time.monotonic() + _BURST
                while not (price := next(self._steps)) and time.monotonic() < pause:
                    pass
                self._price = max(price, 0)
                # The solver has its own thread, so its steps are charged at their price.
                self._spent += max(charge, time.thread_time() - before) + min(price, 0)
        except StopIteration as end:
            self.is_over, self.quantities = True, end.value

    def _take_turns(self, engine_budget: Budget) -> None:
        budget = self._run.budget
        began, limit = budget.elapsed, budget.seconds_left
        pause = min(PATIENCE, limit / 10)
        try:
            with suppress(LimitReached, MemoryError):
                while not (self._leaving.wait(pause) or self.is_over):
                    if self._run.progress.incumbent is not None:
                        return
                    elapsed, pause = budget.elapsed - began, _TURN
                    allowance = (
                        _HEAD_START + _SHARE * elapsed + _LAST_CHANCE * (elapsed > limit / 2)
                    )
                    self.work(allowance - self._spent)
                    if self.quantities is not None:
                        engine_budget.stop(CANCELLED)
        except Exception as bug:
            self._bug = bug

    def _search(self) -> "Generator[float, None, list[Quantity] | None]":
        from cpsolve._analysis.invariants.finder import find_quantities

        return (yield from find_quantities(self._problem.task, self._run.budget))
