"""Chooses how CP-SAT answers a question."""

from collections.abc import Generator

from cpsolve._analysis.independence import all_moves_commute
from cpsolve._analysis.relevance import relevant_part
from cpsolve._core.question import Route, Scope, Tally
from cpsolve._engines.base import Engine
from cpsolve._engines.cpsat.cheapest import CheapestPlan
from cpsolve._engines.cpsat.commuting import CommutingModel
from cpsolve._engines.cpsat.encoding import Encoding
from cpsolve._engines.cpsat.listing import Listing
from cpsolve._engines.cpsat.options import Options


class CpSatEngine(Engine):
    options = Options()

    @classmethod
    def with_options(cls, options: Options) -> type["CpSatEngine"]:
        return type(cls.__name__, (cls,), {"options": options})

    def plans(self) -> Generator[Route, None, None]:
        if self._needs_no_steps():
            yield from CommutingModel(self.problem.task, self.question, self.run).plans()
            return
        task = relevant_part(self.problem.task, self.question)
        encoding = Encoding(task, self.question, self.options, self.run)
        best = CheapestPlan(encoding).find()
        if best is None:
            return
        cost = sum(task.moves[move].cost for move in best.moves)
        self.run.progress.prove_bound(cost)
        if self.question.scope is Scope.ONE:
            yield best
        else:
            yield from Listing(encoding, cost).plans()

    def count(self) -> Tally | None:
        if self._needs_no_steps():
            return CommutingModel(self.problem.task, self.question, self.run).count()
        return None

    def _needs_no_steps(self) -> bool:
        return (
            self.options.commuting
            and self.question.scope is not Scope.ALL
            and self.question.exactly is None
            and all_moves_commute(self.problem.task)
        )
