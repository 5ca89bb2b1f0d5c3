"""Which engine is to answer, and how it is set up."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cpsolve._core.errors import CpsolveError
from cpsolve._core.outcomes import Notice, Remark
from cpsolve._core.question import Question, Scope
from cpsolve._core.run import Run
from cpsolve._engines.base import Engine
from cpsolve._engines.registry import TEXTBOOK_SEARCHES, engine_named
from cpsolve._task.problem import Problem

if TYPE_CHECKING:
    from cpsolve._engines.textbook.steps import Observer

# These list plans faster than they can be replayed, and each part would search the states again.
_FASTEST_ALONE = ("search", "auto")


@dataclass(frozen=True)
class EngineChoice:
    name: str | None = None  # None is the default: CP-SAT, and then the rest of `auto`
    heuristic: str | None = None
    observer: "Observer | None" = None  # is shown each step of a textbook search
    scheduler: str | None = None
    kind: type[Engine] | None = None  # in place of the one that the name stands for

    @classmethod
    def named(
        cls,
        engine: str | None,
        heuristic: str | None = None,
        observer: "Observer | None" = None,
        scheduler: str | None = None,
    ) -> "EngineChoice":
        """From what a user wrote, such as "cpsat" or "astar:manhattan"."""
        if isinstance(engine, str):
            engine, _, attached = (
                part.strip() for part in engine.replace("：", ":").partition(":")
            )
            engine, heuristic = engine.casefold(), attached or heuristic
        engine_named(engine)
        return cls(engine, heuristic, observer, scheduler)

    def checked(self, question: Question) -> type[Engine]:
        """The engine's class, once it is known to take this question and these settings."""
        kind = self.kind or engine_named(self.name)
        if self.name not in TEXTBOOK_SEARCHES:
            for flag, value in (("--heuristic", self.heuristic), ("--trace", self.observer)):
                if value is not None:
                    raise CpsolveError(f"{flag} is for a textbook search, such as --engine astar")
        elif question.scope is not Scope.ONE or question.exactly is not None:
            raise CpsolveError(
                f"{self.name} finds one plan; to list or count, or for --exactly, "
                "use --engine search"
            )
        return kind

    def build(self, problem: Problem, question: Question, run: Run) -> Engine:
        if self._has_workers(run) and question.scope is not Scope.ONE:
            if problem.rules.has_fixed_moves:
                from cpsolve._solve.parallel.engine import ParallelEngine

                return ParallelEngine(problem, question, run, self.name, self.scheduler)
            run.progress.notify(Notice(Remark.NOT_SPLIT))
        engine = (self.kind or engine_named(self.name))(problem, question, run)
        if self.name in TEXTBOOK_SEARCHES:
            from cpsolve._engines.textbook.base import TextbookSearch

            assert isinstance(engine, TextbookSearch)
            engine.configure(self.heuristic, self.observer)
        return engine

    def _has_workers(self, run: Run) -> bool:
        is_shared = run.budget.jobs > 1 and self.name not in _FASTEST_ALONE
        return self.scheduler is not None or is_shared
