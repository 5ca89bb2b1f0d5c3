"""Compares a trace with its rule run on plain values.

Replay catches a wrong plan but not a lost one, so this is what guards against lost plans.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from cpsolve._core.budget import Budget
from cpsolve._core.errors import ModelError
from cpsolve._core.rules import Refusal, State
from cpsolve._model.puzzle import Predicate
from cpsolve._model.rules import PuzzleRules
from cpsolve._sat.witness import find_state
from cpsolve._task import build
from cpsolve._task.evaluate import as_function, evaluate
from cpsolve._task.expr import Expr, Op
from cpsolve._task.task import Case, Task
from cpsolve._tracing.sampling import Sampler
from cpsolve._tracing.tracer import Trace

_REPEATS = 20


class Unfaithful(Exception):
    def __init__(self, state: State, is_failure: bool = False) -> None:
        self.state = state
        self.is_failure = is_failure  # the stand-ins raised an error, rather than misled the rule


def not_deterministic(name: str, place: str | None) -> ModelError:
    message = (
        f"{name} is not deterministic: a rule may depend only on the state and its arguments, "
        "not on chance, the time or earlier calls"
    )
    return ModelError(message, place)


class Auditor:
    def __init__(self, rules: PuzzleRules, variables: Sequence[Expr], budget: Budget) -> None:
        self._rules = rules
        self._budget = budget
        self._sampler = Sampler(variables, rules.layout.permutations.values(), rules.starts)

    def predicate(self, task: Task, predicate: Predicate, trace: Trace[Expr], budget: int) -> None:
        compiled = as_function([trace.result])
        guards = [build.conjuncts(trace.result)]
        self._compare(
            task,
            partial(self._rules.holds, predicate),
            lambda state: bool(compiled(state)[0]),
            trace.failing,
            self._sampler.states([trace.result], (), guards, budget),
            not_deterministic(repr(predicate.name), predicate.place),
        )

    def move(self, task: Task, move: int, trace: Trace[list[Case]], budget: int) -> None:
        def plain(state: State) -> list[State]:
            after = self._rules.edit(state, move)
            return [] if isinstance(after, Refusal) else [after]

        cases, rule = trace.result, self._rules.moves[move]
        exprs = [expr for case in cases for expr in (*case.guard, *case.effects.values())]
        written = {index for case in cases for index in case.effects}
        self._compare(
            task,
            plain,
            _CaseRunner(cases),
            trace.failing,
            self._sampler.states(exprs, written, [case.guard for case in cases], budget),
            not_deterministic(rule.label, rule.place),
        )

    def _compare(
        self,
        task: Task,
        plain: Callable[[State], object],
        traced: Callable[[State], object],
        failing: list[Expr],
        states: Iterable[State],
        if_erratic: ModelError,
    ) -> None:
        if failing and (state := find_state(task, build.any_of(failing), self._budget)) is not None:
            plain(state)  # raises the user's mistake, unless only the stand-ins caused it
            raise Unfaithful(state, is_failure=True)
        for state in states:
            self._budget.check()
            try:
                expected = plain(state)
            except ModelError:
                if task.admits(state):
                    raise
                continue
            if expected != traced(state):
                if any(plain(state) != expected for _ in range(_REPEATS)):
                    raise if_erratic
                raise Unfaithful(state)


def _allowed(part: Expr) -> tuple[int, Collection[int]] | None:
    """A variable and its values, if that is all that this part of a guard tests."""
    if part.op is Op.IN:
        return part.args[0].data, part.data
    if part.op is Op.EQ:
        match build.terms_of(part.args[0]):
            case [(1, variable)], offset if variable.op is Op.VAR:
                return variable.data, [-offset]
    return None


class _CaseRunner:
    """Gives the results of all the cases that apply in a state."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._functions: dict[Expr, Callable[[State], tuple[int, ...]]] = {}
        tested = [dict(filter(None, map(_allowed, case.guard))) for case in cases]
        # Cases are looked up by the variable that most of them fix.
        fixed = Counter(index for tests in tested for index, xs in tests.items() if len(xs) == 1)
        self._key = fixed.most_common(1)[0][0] if fixed else 0
        self._keyed: dict[int, list[Case]] = {}
        self._others: list[Case] = []
        for case, tests in zip(cases, tested, strict=True):
            if len(tests.get(self._key, ())) == 1:
                self._keyed.setdefault(min(tests[self._key]), []).append(case)
            else:
                self._others.append(case)

    def __call__(self, state: State) -> list[State]:
        results = []
        for case in self._keyed.get(state[self._key], []) + self._others:
            if all(self._value(part, state) for part in case.guard):
                after = list(state)
                for index, value in case.effects.items():
                    after[index] = self._value(value, state)
                results.append(tuple(after))
        return results

    def _value(self, expr: Expr, state: State) -> int:
        if expr.op in (Op.IN, Op.VAR, Op.CONST):
            return evaluate(expr, state)
        if expr not in self._functions:
            self._functions[expr] = as_function([expr])
        return self._functions[expr](state)[0]
