"""The `auto` engine: `search`, which CP-SAT races once there is a Task and search proves slow."""

from cpsolve._engines.base import Engine
from cpsolve._engines.portfolio.search import SearchEngine


class AutoEngine(SearchEngine):
    def with_task(self) -> Engine:
        from cpsolve._engines.portfolio.race import Race

        return Race(self.problem, self.question, self.run)
