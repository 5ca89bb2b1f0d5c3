"""Chooses between search and CP-SAT, and races them when search proves slow."""

from collections.abc import Generator
from contextlib import closing
from functools import cached_property
from math import prod

from cpsolve._analysis.independence import all_moves_commute
from cpsolve._core.question import Route, Scope, Tally
from cpsolve._engines.base import Engine
from cpsolve._engines.registry import engine_named
from cpsolve._engines.rival import Overtaken, Rival
from cpsolve._native.runtime import OutOfMemory

_FEW_STATES = 2**17  # which search exhausts sooner than CP-SAT is loaded


class AutoEngine(Engine):
    _is_out_of_memory = False

    def plans(self) -> Generator[Route, None, None]:
        if not self._belongs_to_cpsat():
            rival = Rival(self.problem, self.question, self.run, "cpsat")
            with closing(self._engine("search").plans()) as plans:
                first = self._race(plans, rival)
                if rival.has_won:
                    plans.close()
                    yield from rival.plans()
                    return
                if not self._is_out_of_memory:
                    if first is not None:
                        yield first
                        yield from plans
                    return
        yield from self._engine("cpsat").plans()

    def count(self) -> Tally | None:
        if not self._belongs_to_cpsat():
            search = self._engine("search")
            try:
                return search.count()
            except OutOfMemory:
                if search.counted is not None:
                    raise
                self._is_out_of_memory = True
            finally:
                self.counted = search.counted
            del search
        return self._engine("cpsat").count()

    def _race(self, plans: Generator[Route, None, None], rival: Rival) -> Route | None:
        """Search's first plan. None if it has none, was overtaken, or ran out of memory."""
        try:
            with rival.racing():
                return next(plans, None)
        except Overtaken:
            pass
        except OutOfMemory:
            self._is_out_of_memory = True
        return None

    def _belongs_to_cpsat(self) -> bool:
        return self._is_out_of_memory or self._needs_no_steps

    @cached_property
    def _needs_no_steps(self) -> bool:
        """Whether CP-SAT can solve for how often each move is used."""
        task, question = self.problem.task, self.question
        return (
            question.scope is not Scope.ALL
            and question.exactly is None
            and prod(variable.size for variable in task.variables) > _FEW_STATES
            and all_moves_commute(task)
        )

    def _engine(self, name: str) -> Engine:
        self.run.engine = name
        return engine_named(name)(self.problem, self.question, self.run)
