"""A task, compiled for search."""

from dataclasses import replace
from math import inf
from time import thread_time

from cpsolve._analysis.relevance import relevant_part
from cpsolve._core.question import Question, Scope
from cpsolve._core.rules import State
from cpsolve._engines.search.jit.runtime import Runtime
from cpsolve._engines.search.packing import Packing
from cpsolve._engines.search.settings import Settings
from cpsolve._engines.search.splitting import Splitter
from cpsolve._engines.search.successor_generator import branches_of, make_generator
from cpsolve._task import build
from cpsolve._task.task import Case, Task, Variable

_QUICK_CHUNK_BITS = 4
_EVERYTHING = Question(Scope.ALL)


class Space:
    """For `exactly`, and for a horizon that is heeded, states also count the moves made."""

    def __init__(
        self,
        task: Task,
        runtime: Runtime,
        settings: Settings,
        question: Question = _EVERYTHING,
        heeds_horizon: bool = False,
    ) -> None:
        self.plain_task = relevant_part(task, question) if settings.drops_irrelevant else task
        self.is_trimmed, task = self.plain_task is not task, self.plain_task
        is_exact = question.exactly is not None
        steps = question.horizon if heeds_horizon else question.exactly
        self.task = task if steps is None else _counting_steps(task, steps, is_exact)
        self.runtime = runtime
        self.settings = settings
        self.counts_steps = steps is not None
        self.has_horizon = self.counts_steps and not is_exact
        self.packing = Packing(self.task.variables)
        self.costs = [move.cost for move in task.moves]
        self.least_cost = min(self.costs, default=1)
        self.floor = (question.exactly or 0) * self.least_cost  # no plan costs less
        # The cost that all moves share, or 0.
        self.step = self.least_cost if len(set(self.costs)) <= 1 else 0
        self._branches = branches_of(self.task)
        began = thread_time()
        self._compile(_QUICK_CHUNK_BITS)
        self._is_tuned = False
        self._tuning_due = runtime.compiled_seconds + 0.01 + 8 * (thread_time() - began)

    def tune_if_slow(self) -> None:
        """Pay for faster tables in proportion to the time spent. Searches go on with them."""
        run, settings = self.runtime.run, self.settings
        spent = self.runtime.compiled_seconds
        if not (spent >= self._tuning_due or (settings.is_eager and not self._is_tuned)):
            return
        splitter = Splitter(self.task, run.budget.part(None if settings.is_eager else spent / 2))
        branches = splitter.split(self._branches) if settings.splits_cases else self._branches
        if branches != self._branches:
            run.progress.effort["rounds of case splitting"] += 1
        if branches != self._branches or not self._is_tuned:
            self._branches, has_fired = branches, self.generator.has_fired
            cases = len(branches.cases)
            self._compile(10 if cases < 130 else 8 if cases < 4000 else _QUICK_CHUNK_BITS)
            self.generator.has_fired = has_fired
        self._is_tuned = True
        self._tuning_due = inf if splitter.is_complete else 6 * spent

    def plain(self, state: State) -> State:
        return state[: len(self.plain_task.variables)]

    def _compile(self, chunk_bits: int) -> None:
        bits = chunk_bits if self.settings.indexes_guards else None
        self.generator = make_generator(
            self.task, self._branches, self.packing, bits, self.runtime.run
        )


def _counting_steps(task: Task, steps: int, is_exact: bool) -> Task:
    index = len(task.variables)
    counter = build.var(index, 0, steps)
    may_move = build.conjuncts(build.lt(counter, build.const(steps)))
    tick = {index: build.add(counter, build.TRUE)}
    moves = [
        move._replace(cases=tuple(Case(c.guard + may_move, c.effects | tick) for c in move.cases))
        for move in task.moves
    ]
    is_due = build.eq(counter, build.const(steps)) if is_exact else build.TRUE
    return replace(
        task,
        variables=(*task.variables, Variable("steps", 0, steps)),
        starts=tuple((*start, 0) for start in task.starts),
        goal=build.all_of([task.goal, is_due]),
        moves=tuple(moves),
    )
