"""A second engine that races, in its own thread, to the first plan."""

import os
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from threading import Event, Thread
from typing import NamedTuple

from cpsolve._core.errors import CpsolveError
from cpsolve._core.question import Question, Route, Scope
from cpsolve._core.run import LimitReached, Run
from cpsolve._engines.registry import engine_named
from cpsolve._task.problem import Problem


class _Manners(NamedTuple):
    delay: float  # seconds that the other engine has to itself
    python_share: float  # of the time; Python code holds the other engine up on any core
    niceness: int


_SHARING_A_CORE = _Manners(delay=3, python_share=0.08, niceness=11)
_WITH_A_CORE = _Manners(delay=1, python_share=0.2, niceness=0)


class Overtaken(BaseException):
    """Unwinds the engine that lost. Like LimitReached, it passes `except Exception`."""


class Rival:
    def __init__(self, problem: Problem, question: Question, run: Run, engine: str) -> None:
        self.has_won = False
        self._problem = problem
        self._question = question
        self._main = run
        self._engine = engine
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        self._manners = _SHARING_A_CORE if cores == 1 else _WITH_A_CORE
        self._due = run.elapsed + self._manners.delay
        self._run = Run()
        self._thread: Thread | None = None
        self._is_called_off = Event()
        self._answer: tuple[Route | None, Generator[Route, None, None] | None] | None = None
        self._bug: Exception | None = None

    @contextmanager
    def racing(self) -> Iterator[None]:
        """While entered, the main run's `check` shares progress, and may raise Overtaken."""
        try:
            with self._main.calling(self._look_in):
                yield
        finally:
            self._is_called_off.set()
            if self._thread is not None:
                self._thread.join()
                self._share()
                if sys.exception() and self._main.incumbent is self._run.incumbent is not None:
                    self._main.engine = self._engine  # its plan is all that there is to show
            if not self.has_won and self._answer and self._answer[1]:
                self._answer[1].close()

    def plans(self) -> Iterator[Route]:
        """The winner's plans, from now on in the caller's thread and under the caller's limits."""
        assert self._answer is not None
        first, rest = self._answer
        if rest is None:
            yield from [first] if first else []
            return
        with closing(rest), self._run.calling(self._main.check):
            yield from [first] if first else []
            yield from rest

    def _look_in(self) -> None:
        if self._thread is None:
            if self._main.elapsed >= self._due:
                self._run = Run(memory_limit=self._main.memory_limit // 4)
                self._thread = Thread(target=self._work, name="rival", daemon=True)
                self._thread.start()
            return
        if self._bug is not None:
            raise self._bug
        self._share()
        if self._answer is None and self._has_optimum():
            self._answer = self._run.incumbent, None
        if self._answer is not None:
            self.has_won, self._main.engine = True, self._engine
            self._main.unsolvable = self._run.unsolvable
            self._main.effort.update(self._run.effort)
            raise Overtaken

    def _has_optimum(self) -> bool:
        """Whether the rival's plan meets a bound that either engine has proved."""
        plan = self._run.incumbent
        is_enough = self._question.scope is Scope.ONE
        return is_enough and plan is not None and self._cost(plan) <= self._main.lower_bound

    def _share(self) -> None:
        main, plan = self._main, self._run.incumbent
        main.prove_bound(self._run.lower_bound)
        if plan and (main.incumbent is None or self._cost(plan) < self._cost(main.incumbent)):
            main.incumbent = plan

    def _cost(self, plan: Route) -> int:
        return sum(self._problem.rules.costs[move] for move in plan.moves)

    def _work(self) -> None:
        if sys.platform == "linux":  # where priority is by thread, and its new threads inherit it
            os.nice(self._manners.niceness)
        try:
            plans = engine_named(self._engine)(self._problem, self._question, self._run).plans()
            with self._run.calling(self._keep_to_share):
                first = next(plans, None)
            self._answer = self._answer or (first, plans)
        except (LimitReached, CpsolveError, MemoryError):
            pass  # the task is beyond the rival, or the race is over
        except Exception as bug:
            self._bug = bug

    def _keep_to_share(self) -> None:
        lead = time.thread_time() / self._manners.python_share - (self._main.elapsed - self._due)
        if self._is_called_off.wait(lead if lead > 0.05 else 0):
            raise LimitReached("the race is over")
