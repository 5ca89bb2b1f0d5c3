"""The stand-in for a list that takes items under conditions on the state, as a filter does.

Building the list would fork on every item. This answers `len`, `in`, `set` and one index with few
forks or none, and builds the real list only for any other use.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, islice
from typing import Any

from cpsolve._task import build
from cpsolve._task.build import FALSE, TRUE
from cpsolve._task.expr import Expr
from cpsolve._tracing.aggregates import Lazy, Members, real
from cpsolve._tracing.paths import Path
from cpsolve._tracing.values import Symbol, either, number


class LazyList(Lazy):
    def __init__(self, path: Path, members: Members) -> None:
        super().__init__(path, members, self._listed)

    def _open(self) -> Members:
        """The members, less what the path has settled since they were added."""
        members = ((self._path.simplify(present), item) for present, item in self._members or ())
        return [(present, item) for present, item in members if present is not FALSE]

    def _add_if(self, condition: Expr, item: Any) -> bool:
        if self._members is not None:
            self._members = [*self._members, (condition, item)]  # a set may share the old ones
        return self._members is not None

    def append(self, item: Any) -> None:
        if not self._add_if(TRUE, item):
            self._real().append(item)

    def _size(self) -> Any:
        if self._members is None:
            return len(self._real())
        return number(self._path, _count(self._open()))

    def _listed(self) -> list[Any]:
        members = self._open()
        squeezed = self._squeezed(members) if _are_values(members) else None
        return list(self._present(members)) if squeezed is None else squeezed

    def _present(self, members: Members) -> Iterator[Any]:
        """Forks on each item in turn, until the list is as long as it can be."""
        room = self._path.known.bounds(_count(members))[1]
        return islice((item for present, item in members if self._path.decide(present)), room)

    def _squeezed(self, members: Members) -> list[Any] | None:
        """Forks on the length alone. None if the items are too unlike to share an expression."""
        length = self._path.pin(_count(members))
        counts = list(accumulate((present for present, _ in members), build.add))
        items = []
        for place in range(length):
            last = place + len(members) - length
            item = members[last][1]
            for source in reversed(range(place, last)):
                is_filled = self._path.simplify(build.lt(build.const(place), counts[source]))
                item = either(self._path, is_filled, members[source][1], item)
                if item is None:
                    return None
            items.append(item)
        return items

    def __getitem__(self, index: Any) -> Any:
        members = self._open()
        if self._members is None or type(index) is not int or _are_values(members):
            return self._real()[index]
        ordered, skipped = (members, index) if index >= 0 else (members[::-1], -index - 1)
        for item in islice(self._present(ordered), skipped, None):
            return item
        raise IndexError("list index out of range")


def selection(path: Path, candidates: Iterable[tuple[Any, Any]]) -> Any:
    """The list of those items whose condition holds."""
    members = [(present, item) for present, item in candidates if present is not FALSE]
    if all(present is TRUE for present, _ in members):
        return [item for _, item in members]
    return LazyList(path, members)


def _count(members: Members) -> Expr:
    return build.add(*(present for present, _ in members))


def _are_values(members: Members) -> bool:
    """Values of the state are worth merging. Plain items mostly go on to serve as indices."""
    return any(isinstance(item, Symbol) for _, item in members)


def _on_real_lists(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: LazyList, *args: Any) -> Any:
        result = operation(self._real(), *map(real, args[:1]), *args[1:])
        return self if result is self._real() else result

    return method


def _install_operators() -> None:
    for name in "eq ne lt le gt ge add iadd mul imul setitem delitem".split():  # noqa: SIM905
        setattr(LazyList, f"__{name}__", _on_real_lists(getattr(operator, name)))
    for function in (len, iter, reversed, repr):
        setattr(LazyList, f"__{function.__name__}__", _on_real_lists(function))
    mirrored = {"radd": lambda items, other: other + items, "rmul": operator.mul}
    for name, operation in mirrored.items():
        setattr(LazyList, f"__{name}__", _on_real_lists(operation))


_install_operators()
