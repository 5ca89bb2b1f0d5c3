"""A model in both of its forms."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace

from cpsolve._core.rules import Rules, State
from cpsolve._core.run import Run
from cpsolve._task.task import Task


@dataclass(frozen=True)
class Problem:
    rules: Rules
    task: Task

    def starting_from(self, starts: Iterable[State]) -> "Problem":
        """The same problem from other starts, which must be reachable from the present ones."""
        rules = copy(self.rules)
        rules.starts = tuple(dict.fromkeys(starts))
        return Problem(rules, replace(self.task, starts=rules.starts))


class Source(ABC):
    """A model that is not a Python puzzle, such as a pair of PDDL files."""

    name: str

    @abstractmethod
    def compile(self, run: Run) -> Problem: ...
