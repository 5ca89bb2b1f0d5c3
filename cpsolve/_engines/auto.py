"""Chooses between search and CP-SAT."""

from collections.abc import Generator

from cpsolve._core.question import Route, Tally
from cpsolve._engines.base import Engine
from cpsolve._engines.search.engine import SearchEngine


class AutoEngine(Engine):
    def plans(self) -> Generator[Route, None, None]:
        self.run.engine = "search"
        return SearchEngine(self.problem, self.question, self.run).plans()

    def count(self) -> Tally | None:
        self.run.engine = "search"
        return SearchEngine(self.problem, self.question, self.run).count()
