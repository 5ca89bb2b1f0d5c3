"""Explores every path through a rule by running it again and again with different answers."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import prod
from typing import Any, Generic, TypeVar

from cpsolve._core import limits
from cpsolve._core.budget import Budget
from cpsolve._core.errors import ModelError, caller_place
from cpsolve._task import build
from cpsolve._task.build import FALSE, TRUE
from cpsolve._task.evaluate import tabulate
from cpsolve._task.expr import Expr, Op, postorder
from cpsolve._task.knowledge import Contradiction, Knowledge, Siblings

T = TypeVar("T")

_MAX_QUESTIONS = 15 * limits.MAX_PATHS  # over all the paths of one rule
_FEW_COMBINATIONS = 1024
_COMBINATIONS_A_VALUE = 3  # past this, as with a count, forking on each variable wastes paths


# These pass through users' rules, so none is an Exception.
class TooManyPaths(BaseException):
    """Its argument is the line that forked most."""


class Diverged(BaseException):
    """Given the same answers as before, the rule asked another question."""


class WouldFork(BaseException):
    """Ends a speculative evaluation."""


def kept_value() -> ModelError:
    message = (
        "a value of the state was kept from an earlier call of a rule; keep nothing between "
        "calls, or cache a helper with functools.cache"
    )
    return ModelError(message, caller_place())


class _Fork:
    def __init__(self, options: tuple[Expr, ...]) -> None:
        self.options = options  # mutually exclusive conditions
        self.results: list[Any] = []  # of the options explored so far


class Explorer(Generic[T]):
    """`leaf` runs the rule along one path. `join` combines the results of a fork's options."""

    def __init__(
        self,
        leaf: Callable[["Path"], T],
        join: Callable[[Sequence[Expr], Sequence[T]], T],
        siblings: Siblings,
        budget: Budget,
        max_paths: int,
    ) -> None:
        self._leaf, self._join, self._budget = leaf, join, budget
        self.siblings = siblings
        self.forks: list[_Fork] = []
        self._max_paths = max_paths
        self._paths = 1
        self._questions_left = _MAX_QUESTIONS
        self._spenders: Counter[str | None] = Counter()

    def explore(self) -> T:
        while True:
            self._budget.check()
            path = Path(self)
            try:
                result = self._leaf(path)
            finally:
                path.is_over = True
            if path.depth != len(self.forks):
                raise Diverged
            while self.forks:
                fork = self.forks[-1]
                fork.results.append(result)
                if len(fork.results) < len(fork.options):
                    break
                result = self._join(self.forks.pop().options, fork.results)
            else:
                return result

    def spend_paths(self, paths: int) -> None:
        if paths:
            self._paths += paths
            # One fork on the value of a field is how a rule should be traced, however wide.
            self._max_paths = min(max(self._max_paths, 3 * paths), limits.MAX_PATHS)
            self._spenders[caller_place()] += paths
            if self._paths > self._max_paths or len(self.forks) > limits.MAX_DECISIONS:
                raise TooManyPaths(self._spenders.most_common(1)[0][0])

    def spend_question(self) -> None:
        self._questions_left -= 1
        if self._questions_left % 256 == 0:
            self._budget.check()
            if self._questions_left < 0:
                raise TooManyPaths(caller_place())


class Path:
    """One run of a rule. It answers the rule's questions about the state, and remembers them."""

    def __init__(self, explorer: Explorer[Any]) -> None:
        self._explorer = explorer
        self.known = Knowledge(explorer.siblings)
        self.taken: list[Expr] = []
        self.is_speculating = False
        self.is_over = False

    @property
    def depth(self) -> int:
        return len(self.taken)

    def simplify(self, condition: Expr) -> Expr:
        if self.is_over:
            raise kept_value()
        self._explorer.spend_question()
        return self.known.simplify(condition)

    def decide(self, condition: Expr) -> bool:
        condition = self.simplify(condition)
        if condition.op is Op.CONST:
            return condition is TRUE
        return self._choose((condition, build.negate(condition))) == 0

    def require(self, condition: Expr) -> bool:
        """Add a guard. The path on which it fails is never run."""
        condition = self.simplify(condition)
        if condition.op is not Op.CONST:
            self._choose((condition,))
        return condition is not FALSE

    def pin(self, expr: Expr) -> int:
        """Fork until the expression has one value, and return it."""
        self.simplify(TRUE)
        if expr.op is Op.VAR and expr.data in self.known.fixed:  # by far the commonest
            return self.known.fixed[expr.data].low
        if build.sole_small_variable(expr) is expr and expr.high - expr.low > 1:
            return self._pin_by_value(expr, expr.low, expr.high)
        while True:
            expr = self.known.value(expr)
            low, high = self.known.bounds(expr)
            if low == high:
                return low
            if (low, high) == (0, 1):
                return int(self.decide(build.truth(expr)))
            variables = [item for item in postorder([expr]) if item.op is Op.VAR]
            combinations = prod(len(self.known.values(item)) for item in variables)
            few = min(_FEW_COMBINATIONS, _COMBINATIONS_A_VALUE * (high - low + 1))
            if len(variables) == 1 or combinations > few:
                return self._pin_by_value(expr, low, high)
            self.pin(variables[0])  # guards on single variables suit every engine best

    def _pin_by_value(self, expr: Expr, low: int, high: int) -> int:
        variable = build.sole_small_variable(expr)
        if variable is expr:
            xs = self.known.values(expr)
            return xs[self._choose(lambda: [build.member(expr, (x,)) for x in xs])]
        if variable is None:
            if high - low >= limits.MAX_PATHS:
                raise WouldFork if self.is_speculating else TooManyPaths(caller_place())
            values: Sequence[int] = range(low, high + 1)
            return values[self._choose(lambda: [build.eq(expr, build.const(v)) for v in values])]
        table = tabulate(expr, variable)
        sources: dict[int, list[int]] = {}
        for value in self.known.values(variable):
            sources.setdefault(table[value - variable.low], []).append(value)
        if len(sources) == 1:
            return min(sources)
        chosen = self._choose(lambda: [build.member(variable, xs) for xs in sources.values()])
        return list(sources)[chosen]

    def _choose(self, options: tuple[Expr, ...] | Callable[[], list[Expr]]) -> int:
        """Many options come as a function, so that they are built only for a new fork."""
        if self.is_speculating:
            raise WouldFork
        forks = self._explorer.forks
        if self.depth == len(forks):
            forks.append(_Fork(tuple(options()) if callable(options) else options))
            self._explorer.spend_paths(len(forks[-1].options) - 1)
        fork = forks[self.depth]
        if not callable(options) and options != fork.options:
            raise Diverged
        chosen = len(fork.results)
        self.taken.append(fork.options[chosen])
        if self.known.simplify(fork.options[chosen]) is FALSE:
            raise Contradiction
        self.known.assume(fork.options[chosen])
        return chosen
