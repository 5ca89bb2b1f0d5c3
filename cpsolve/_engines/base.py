"""What every engine offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import TYPE_CHECKING

from cpsolve._core.question import Question, Route, Tally
from cpsolve._core.run import Run

if TYPE_CHECKING:
    from cpsolve._task.problem import Problem


class Engine(ABC):
    """Answers one question once.

    An engine calls `run.check()` many times a second, and records its bound, its best unproven
    plan, its effort and any proof of unsolvability in the run as soon as it has them.
    """

    counted: Tally | None = None  # what `count` has found so far, in case a limit cuts it short

    def __init__(self, problem: "Problem", question: Question, run: Run) -> None:
        self.problem = problem
        self.question = question
        self.run = run

    @abstractmethod
    def plans(self) -> Generator[Route, None, None]:
        """Yield each plan in the question's scope once, cheapest first.

        To yield a plan is to claim that no cheaper one remains, and to return is to claim that
        none remains at all. Closing the generator stops all work.
        """

    def count(self) -> Tally | None:
        """Count the plans, heeding `unordered`; or return None to have them listed and counted."""
        return None
