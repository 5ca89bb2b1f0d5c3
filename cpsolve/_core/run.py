"""One attempt at a question."""

from dataclasses import dataclass, field

from cpsolve._core.budget import Budget
from cpsolve._core.progress import Progress


@dataclass(frozen=True, eq=False)
class Run:
    """What an engine may use, and where it records what it finds."""

    budget: Budget = field(default_factory=Budget)
    progress: Progress = field(default_factory=Progress)

    def within(self, budget: Budget) -> "Run":
        """The same run, for a part of the work that has a budget of its own."""
        return Run(budget, self.progress)
