"""The state that a rule sees while it is traced."""

from collections.abc import Iterable, Iterator
from typing import Any

from cpsolve._model.state import Row, Slice, StateView
from cpsolve._task import build
from cpsolve._task.expr import Expr
from cpsolve._tracing.values import Symbol, boolean, equality, number, plain


class SymbolicSlice(Slice):
    """Answers questions about all its items with one expression, where a list forks on each."""

    __slots__ = ()
    __hash__ = None

    def __getitem__(self, index: Any) -> Any:
        item = list.__getitem__(self, index)
        return SymbolicSlice(item) if type(index) is slice else item

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, list | tuple):
            return NotImplemented
        theirs = list.copy(other) if isinstance(other, list) else other
        if len(self) != len(theirs):
            return False
        equal = build.all_of(map(equality, list.copy(self), theirs))
        return self._reveal(boolean, equal, theirs)

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else equal ^ True

    def __contains__(self, value: object) -> bool:
        return bool(self._reveal(boolean, build.any_of(self._matches(value)), [value]))

    def count(self, value: Any) -> Any:
        return self._reveal(number, build.add(*self._matches(value)), [value])

    def _matches(self, value: object) -> list[Expr]:
        return [equality(item, value) for item in list.copy(self)]

    def _reveal(self, kind: Any, expr: Expr, others: Iterable[Any]) -> Any:
        symbol = _first_symbol([*list.copy(self), *others])
        return kind(None if symbol is None else symbol._path, expr)


class SymbolicRow(SymbolicSlice, Row):
    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return SymbolicSlice, (list(self),)


class PinnedRow(SymbolicRow):
    """Hands out plain values only, for rules that could tell a stand-in from the real thing."""

    __slots__ = ()

    def __getitem__(self, index: Any) -> Any:
        item = list.__getitem__(self, index)
        return Slice(map(plain, item)) if type(index) is slice else plain(item)

    def __iter__(self) -> Iterator[Any]:
        return map(plain, list.__iter__(self))

    def __reversed__(self) -> Iterator[Any]:
        return map(plain, list.__reversed__(self))

    def copy(self) -> list[Any]:
        return list(self)

    def __add__(self, other: Any) -> Any:
        return list(self) + other

    def __radd__(self, other: Any) -> Any:
        return other + list(self)

    def __mul__(self, times: Any) -> Any:
        return list(self) * times

    __rmul__ = __mul__

    def sort(self, **options: Any) -> None:
        self[:] = sorted(self, **options)

    def _reveal(self, kind: Any, expr: Expr, others: Iterable[Any]) -> Any:
        return plain(super()._reveal(kind, expr, others))


class PinnedView(StateView):
    def __getattribute__(self, name: str) -> Any:
        return plain(object.__getattribute__(self, name))


def _first_symbol(items: Iterable[Any]) -> Symbol | None:
    for item in items:
        found = _first_symbol(list.copy(item)) if isinstance(item, list) else item
        if isinstance(item, tuple):
            found = _first_symbol(item)
        if isinstance(found, Symbol):
            return found
    return None
