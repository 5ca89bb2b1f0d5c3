"""Traces one move or predicate."""

from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from itertools import repeat
from typing import Any, Generic, NamedTuple, TypeVar

from cpsolve._core import limits
from cpsolve._core.budget import Budget
from cpsolve._model.fields import Scalar
from cpsolve._model.layout import Layout, changed
from cpsolve._model.puzzle import Function
from cpsolve._model.state import Refused, StateView
from cpsolve._task import build
from cpsolve._task.build import FALSE
from cpsolve._task.expr import Expr
from cpsolve._task.knowledge import Contradiction, siblings_of
from cpsolve._task.task import Case
from cpsolve._task.tidy import tidy
from cpsolve._tracing import values
from cpsolve._tracing.cases import join_cases, join_conditions
from cpsolve._tracing.paths import Explorer, Path
from cpsolve._tracing.values import Choice, Number
from cpsolve._tracing.views import PinnedRow, PinnedView, SymbolicRow
from cpsolve._tracing.watch import Watch

T = TypeVar("T")

_FEW_PATHS = 24


class Mode(Enum):
    """The ways to trace, in the order in which they are tried."""

    FORKING = 0  # the rule as written, while its paths are few: this gives the plainest cases
    MERGING = 1  # the rule rewritten to fork less
    PINNED = 2  # the rule on plain values only, forking at each read


class Trace(NamedTuple, Generic[T]):
    result: T
    failing: list[Expr]  # the conditions of the paths on which the rule did something wrong


class _WrongResult(Exception):
    """The plain run says what is wrong, if the path turns out to be possible."""


class Tracer:
    def __init__(self, layout: Layout, budget: Budget) -> None:
        self._layout = layout
        self._budget = budget
        self.variables = [build.var(i, s._low, s._high) for i, s in enumerate(layout.scalars)]
        self._permutations = [[self.variables[i] for i in c] for c in layout.permutations.values()]
        self.siblings = siblings_of(self._permutations)
        self._are_flags = [_is_flag(scalar) for scalar in layout.scalars]
        self._unlike_their_codes = {
            index: scalar._meanings or (scalar._low,)
            for index, scalar in enumerate(layout.scalars)
            if scalar._low == scalar._high or (scalar._meanings and not _is_flag(scalar))
        }

    def move(
        self, function: Function, arguments: Sequence[Any], mode: Mode, watch: Watch
    ) -> Trace[list[Case]]:
        def finish(path: Path, result: Any, changes: dict[int, Any]) -> list[Case]:
            if result is not None:
                raise _WrongResult
            return self._cases(path, changes)

        join = partial(join_cases, self.variables)
        none: list[Case] = []
        cases, failing = self._explore(function, arguments, mode, watch, finish, join, none, none)
        tidied = [tidy(case, self.variables, self.siblings) for case in cases]
        return Trace([case for case in tidied if case is not None], failing)

    def predicate(
        self, function: Function, mode: Mode, watch: Watch, on_failure: Expr
    ) -> Trace[Expr]:
        def finish(path: Path, result: Any, changes: dict[int, Any]) -> Expr:
            if result is None or hasattr(result, "__next__"):
                raise _WrongResult
            for index, value in changes.items():
                if not path.decide(values.equality(self._symbols(path)[index], value)):
                    raise _WrongResult
            return path.simplify(values.truth(result))

        return self._explore(function, (), mode, watch, finish, join_conditions, on_failure, None)

    def _explore(
        self,
        function: Function,
        arguments: Sequence[Any],
        mode: Mode,
        watch: Watch,
        finish: Callable[[Path, Any, dict[int, Any]], T],
        join: Callable[[Sequence[Expr], Sequence[T]], T],
        on_failure: T,
        on_refusal: T | None,
    ) -> Trace[T]:
        failing: list[Expr] = []
        merger = None
        if mode is Mode.MERGING:
            from cpsolve._tracing.merging import Merger

            merger = Merger()
        row, view = (PinnedRow, PinnedView) if mode is Mode.PINNED else (SymbolicRow, StateView)

        def leaf(path: Path) -> T:
            old = self._symbols(path)
            fields = self._layout.nest(old, row)
            rule = function
            if merger is not None:
                merger.path = path
                rule = merger.callee(function)
            try:
                with watch.watching():
                    result = rule(view(fields), *arguments)
                new = self._layout.flatten(fields)
                return finish(path, result, changed(old, new))
            except Contradiction:
                return on_failure
            except (Refused, Exception, SystemExit) as error:
                if isinstance(error, Refused) and on_refusal is not None:
                    return on_refusal
                failing.append(build.all_of(path.taken))
                return on_failure

        max_paths = _FEW_PATHS if mode is Mode.FORKING else limits.MAX_PATHS
        return Trace(
            Explorer(leaf, join, self.siblings, self._budget, max_paths).explore(), failing
        )

    def _symbols(self, path: Path) -> list[Any]:
        """A stand-in for each variable. Every path needs its own, so this is a hot spot."""
        symbols: list[Any] = list(map(Number, repeat(path), self.variables, self._are_flags))
        for index, meanings in self._unlike_their_codes.items():
            symbols[index] = values.choice(path, self.variables[index], meanings)
        return symbols

    def _cases(self, path: Path, changes: dict[int, Any]) -> list[Case]:
        effects, guard = {}, []
        for index, value in changes.items():
            effects[index], in_range = self._encode(index, value)
            guard.append(in_range)
        guard += [self._stays_permutation(path, cells, effects) for cells in self._permutations]
        condition = path.simplify(build.all_of(guard))
        return [] if condition is FALSE else [Case(build.conjuncts(condition), effects)]

    def _encode(self, index: int, value: Any) -> tuple[Expr, Expr]:
        """The code of a stored value, and the condition that it is in range."""
        field = self._layout.scalars[index]
        if isinstance(value, Number):
            if field._meanings is None or field._meanings == (False, True):
                return value._expr, build.within(value._expr, field._low, field._high)
            hits = [values.equality(value, meaning) for meaning in field._meanings]
            return build.linear(enumerate(hits)), build.any_of(hits)
        if isinstance(value, Choice):
            try:
                codes = {x: c for x in value._table if (c := field._encode(x)) is not None}
            except TypeError:  # only some paths may store the wrong kind of value
                value = value._plain()
            else:
                code = value._map(lambda item: codes.get(item, field._low))
                return code, value._where(codes.__contains__)
        known = field._encode(values.plain(value))
        return (FALSE, FALSE) if known is None else (build.const(known), build.TRUE)

    def _stays_permutation(self, path: Path, cells: list[Expr], effects: dict[int, Expr]) -> Expr:
        """The changed cells must hold between them every value that they held before."""
        changed = [cell for cell in cells if cell.variables and cell.data in effects]
        before = Counter(path.known.value(cell) for cell in changed)
        after = Counter(path.known.value(effects[cell.data]) for cell in changed)
        return build.all_of(
            build.any_of(build.eq(old, new) for new in after - before) for old in before - after
        )


def _is_flag(scalar: Scalar) -> bool:
    return scalar._meanings == (False, True) and set(map(type, scalar._meanings)) == {bool}
