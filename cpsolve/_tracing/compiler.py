"""Compiles a Puzzle to a Task, and refuses it unless the two agree."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from cpsolve._core import limits
from cpsolve._core.budget import Budget
from cpsolve._core.errors import ModelError
from cpsolve._core.outcomes import (
    NoTask,
    Obstacle,
)
from cpsolve._core.rules import State
from cpsolve._model.puzzle import Function, Predicate
from cpsolve._model.rules import PuzzleRules
from cpsolve._task import build
from cpsolve._task.build import FALSE, TRUE
from cpsolve._task.expr import Expr
from cpsolve._task.problem import TaskBuilder
from cpsolve._task.task import Move, Rule, Task, Variable
from cpsolve._tracing.audit import Auditor, Unfaithful, not_deterministic
from cpsolve._tracing.invariants import prove_invariants
from cpsolve._tracing.paths import Diverged, TooManyPaths
from cpsolve._tracing.tracer import Mode, Trace, Tracer
from cpsolve._tracing.watch import Watch

T = TypeVar("T")

_AUDIT_BUDGET = 10_000  # plain runs of one rule, shared among its moves


class PuzzleTracer(TaskBuilder):
    def __init__(self, rules: PuzzleRules, variables: tuple[Variable, ...]) -> None:
        self._rules = rules
        self._built: Task | None = None
        self._spent = 0.0

    def build(self, budget: Budget) -> Task | NoTask:
        if self._built is None:
            whole = budget._parent or budget
            task = _Compiler(self._rules, whole).compile()
            prove_invariants(task, self._rules, whole)
            self._built = task
        return self._built

    def seconds_left(self) -> float:
        return 0

    def given_up(self) -> NoTask:
        return NoTask(Obstacle.TOO_SLOW)

    def audit(self, task: Task, states: Iterable[State], budget: Budget) -> NoTask | None:
        return None

    def is_current(self) -> bool:
        return False


class _Compiler:
    first_mode = Mode.FORKING

    def __init__(self, rules: PuzzleRules, budget: Budget) -> None:
        self._rules = rules
        self._budget = budget
        self._tracer = Tracer(rules.layout, budget)
        self._auditor = Auditor(rules, self._tracer.variables, budget)
        self._modes: dict[int, Mode] = {}  # by function: what one of its moves needed, all get

    def compile(self) -> Task:
        layout = self._rules.layout
        variables = tuple(
            Variable(name, field._low, field._high, field._meanings)
            for name, field in zip(layout.names, layout.scalars, strict=True)
        )
        permutations = tuple(map(tuple, layout.permutations.values()))
        task = Task(
            self._rules.name, variables, tuple(self._rules.starts), FALSE, (), (), (), permutations
        )
        task = self._with_state_rules(task)
        return replace(task, goal=self._goal(task), moves=self._moves(task))

    def _with_state_rules(self, task: Task) -> Task:
        """Trace `forbid` and `invariant` together, since each may fail where another applies."""
        forbidden, invariants = self._rules.forbidden, self._rules.invariants
        while True:
            traces = [self._trace_predicate(rule, FALSE) for rule in forbidden]
            traces += [self._trace_predicate(rule, TRUE) for rule in invariants]
            pairs = list(zip((*forbidden, *invariants), traces, strict=True))
            named = tuple(Rule(rule.name, trace.result) for rule, trace in pairs)
            task = replace(
                task, forbidden=named[: len(forbidden)], invariants=named[len(forbidden) :]
            )
            if all(self._predicate_passes(task, rule, trace) for rule, trace in pairs):
                return task

    def _goal(self, task: Task) -> Expr:
        goals = []
        for codes, predicate in self._rules.goals:
            condition = build.all_of(
                build.eq(task.var(i), build.const(c)) for i, c in codes.items()
            )
            while predicate is not None:
                trace = self._trace_predicate(predicate, FALSE)
                if self._predicate_passes(task, predicate, trace):
                    condition = build.all_of([condition, trace.result])
                    break
            goals.append(condition)
        return build.any_of(goals)

    def _moves(self, task: Task) -> tuple[Move, ...]:
        moves = []
        total = 0
        sharers = Counter(id(rule.function) for rule in self._rules.moves)
        for index, (label, cost, function, arguments, place, _) in enumerate(self._rules.moves):
            budget = max(32, _AUDIT_BUDGET // sharers[id(function)])
            while True:
                attempt = partial(self._tracer.move, function, arguments)
                trace = self._trace(function, label, place, attempt)
                audit = partial(self._auditor.move, task, index, trace, budget)
                if self._passes(function, label, place, audit):
                    break
            moves.append(Move(label, cost, tuple(trace.result)))
            total += len(trace.result)
            if total > limits.MAX_CASES:
                message = f"the moves have more than the limit of {limits.MAX_CASES:,} paths in all"
                raise ModelError(f"{message}; make the puzzle smaller", place)
        return tuple(moves)

    def _trace_predicate(self, predicate: Predicate, on_failure: Expr) -> Trace[Expr]:
        name, function, place = predicate
        attempt = partial(self._tracer.predicate, function, on_failure=on_failure)
        return self._trace(function, repr(name), place, attempt)

    def _predicate_passes(self, task: Task, predicate: Predicate, trace: Trace[Expr]) -> bool:
        audit = partial(self._auditor.predicate, task, predicate, trace, _AUDIT_BUDGET)
        return self._passes(predicate.function, repr(predicate.name), predicate.place, audit)

    def _trace(
        self,
        function: Function,
        name: str,
        place: str | None,
        attempt: Callable[[Mode, Watch], Trace[T]],
    ) -> Trace[T]:
        while True:
            mode = self._modes.get(id(function), self.first_mode)
            watch = Watch()
            try:
                trace = attempt(mode, watch)
                if watch.drew_random_numbers:
                    raise not_deterministic(name, place)
                if mode is Mode.PINNED or not watch.saw_through:
                    return trace
            except Diverged:
                if mode is Mode.PINNED:
                    raise not_deterministic(name, place) from None
            except TooManyPaths as error:
                if mode is not Mode.FORKING:
                    raise _too_many_paths(name, mode, error.args[0] or place) from None
            self._modes[id(function)] = Mode(mode.value + 1)

    def _passes(
        self, function: Function, name: str, place: str | None, audit: Callable[[], Any]
    ) -> bool:
        """If not, the function's next trace will be of the more cautious kind."""
        try:
            audit()
        except Unfaithful as error:
            mode = self._modes.get(id(function), self.first_mode)
            if mode is Mode.PINNED:
                message = (
                    f"{name} cannot be compiled faithfully, or is not deterministic: its trace is "
                    f"wrong in the state {self._rules.summary(error.state)}. A rule may depend "
                    "only on the state and its arguments"
                )
                raise ModelError(message, place) from None
            self._modes[id(function)] = Mode(mode.value + 1) if error.is_failure else Mode.PINNED
            return False
        return True


def _too_many_paths(name: str, mode: Mode, place: str | None) -> ModelError:
    advice: Sequence[str] = [
        "Split it into moves with arguments, or use arithmetic in place of branches",
        "a wide field cannot be an index, a key, a float or a loop's count",
    ]
    if mode is Mode.PINNED:
        advice = [
            "It forks on every field that it reads, because it uses type, match, try or the like "
            "on the state; do without those"
        ]
    message = f"{name} has too many paths (the limit is {limits.MAX_PATHS:,}), most from this line"
    return ModelError(f"{message}. {'; '.join(advice)}", place)
