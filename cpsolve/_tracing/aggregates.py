"""Stand-ins for sets and strings that a rewritten rule builds from values of the state.

Hashing or joining a value pins it, so building either would fork on every part. These answer the
common questions with one expression, and build the real thing only for any other use.
"""

import operator
from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any

from cpsolve._task import build
from cpsolve._task.build import FALSE, TRUE
from cpsolve._task.expr import Expr
from cpsolve._tracing.paths import Path, WouldFork
from cpsolve._tracing.values import Choice, Symbol, boolean, equality, number, plain

Members = list[tuple[Expr, Any]]  # each item with the condition that it is present


def is_key(value: Any) -> bool:
    """Whether it is a scalar or a tuple of them, which `same_key` can compare."""
    if type(value) is tuple:
        return all(map(is_key, value))
    return isinstance(value, Symbol) or type(value) in (int, bool, str)


def is_symbolic(key: Any) -> bool:
    return any(map(is_symbolic, key)) if type(key) is tuple else isinstance(key, Symbol)


def same_key(a: Any, b: Any) -> Expr:
    if type(a) is not tuple and type(b) is not tuple:
        return equality(a, b)
    if type(a) is not type(b) or len(a) != len(b):
        return FALSE
    return build.all_of(map(same_key, a, b))


def _plain_key(key: Any) -> Any:
    return tuple(map(_plain_key, key)) if type(key) is tuple else plain(key)


def _plain_keys(path: Path, members: Members) -> list[Any]:
    return [_plain_key(item) for present, item in members if path.decide(present)]


def _holds(members: Members, key: Any) -> Expr:
    return build.any_of(build.all_of([present, same_key(key, item)]) for present, item in members)


class Text(Symbol):
    """A string, as its characters."""

    __slots__ = ("_characters",)
    __hash__ = Symbol.__hash__

    def __init__(self, path: Path, characters: list[Any]) -> None:
        self._path, self._characters = path, characters

    def _plain(self) -> str:
        return "".join(map(plain, self._characters))

    def _truth(self) -> Expr:
        return TRUE

    def _equals(self, other: Any) -> Expr:
        if isinstance(other, Text):
            return same_key(tuple(self._characters), tuple(other._characters))
        if type(other) is str:
            return same_key(tuple(self._characters), tuple(other))
        return equality(self._plain(), other)

    def __len__(self) -> int:
        return len(self._characters)

    def __iter__(self) -> Any:
        return iter(self._characters)

    def __getitem__(self, index: Any) -> Any:
        part = self._characters[index]
        return joined(self._path, "", part) if type(index) is slice else part

    def __contains__(self, part: Any) -> bool:
        part = plain(part)
        if type(part) is not str:
            return part in self._plain()
        starts = range(len(self) - len(part) + 1)
        windows = (tuple(self._characters[i : i + len(part)]) for i in starts)
        return self._path.decide(build.any_of(same_key(w, tuple(part)) for w in windows))


def joined(path: Path, separator: str, iterable: Iterable[Any]) -> Any:
    """``separator.join(iterable)``."""
    parts = list(iterable)
    characters: list[Any] = []
    for position, part in enumerate(parts):
        if position:
            characters += separator
        if isinstance(part, Choice) and all(type(x) is str and len(x) == 1 for x in part._table):
            characters.append(part)
        elif isinstance(text := part if isinstance(part, Text) else plain(part), str | Text):
            characters += list(text)
        else:
            return separator.join(map(plain, parts))
    return Text(path, characters) if any(map(is_symbolic, characters)) else "".join(characters)


class Lazy:
    """A collection, as its members. Once the real one is built, it is the only one that counts."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, path: Path, members: Members, make: Callable[[], Any]) -> None:
        self._path = path
        self._members: Members | None = members
        self._make = make  # repeats the rule's own steps, so the order of iteration is Python's

    def _real(self) -> Any:
        if self._members is not None:
            made = self._make()
            self._members, self._make = None, lambda: made
        return self._make()

    def _size(self) -> Any:
        raise NotImplementedError

    def _add_if(self, condition: Expr, item: Any) -> bool:
        """False, and nothing is added, if the item cannot be a member."""
        raise NotImplementedError

    def _keys(self) -> Members | None:
        """The members, while they count and `same_key` can compare them."""
        members = self._members
        return members if members is not None and all(is_key(x) for _, x in members) else None

    def _has(self, key: Any) -> Any:
        if not is_key(key) or (members := self._keys()) is None:
            return key in self._real()
        return boolean(self._path, _holds(members, key))

    def __copy__(self) -> Any:
        return self._real().copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return deepcopy(self._real(), memo)

    def __contains__(self, key: Any) -> bool:
        return bool(self._has(key))

    def __bool__(self) -> bool:
        if self._members is None:
            return bool(self._real())
        return self._path.decide(build.any_of(present for present, _ in self._members))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._real(), name)


class LazySet(Lazy):
    def _keys(self) -> Members | None:
        return self._members

    def _size(self) -> Any:
        if self._members is None:
            return len(self._real())
        firsts = (
            build.all_of([present, build.negate(_holds(self._members[:position], item))])
            for position, (present, item) in enumerate(self._members)
        )
        return number(self._path, build.add(*firsts))

    def _combined(self, name: str, a: Any, b: Any) -> Any:
        operation = getattr(operator, f"__{name}__")
        left, right = _members_of(a), _members_of(b)
        if left is None or right is None:
            return operation(real(a), real(b))
        if name in ("eq", "le"):
            sides = [(left, right), (right, left)] if name == "eq" else [(left, right)]
            extra = (present for x, y in sides for present, _ in _filtered(x, y, False))
            return boolean(self._path, build.negate(build.any_of(extra)))
        if isinstance(a, frozenset):  # then so is the result
            return operation(a, real(b))
        members = left + right if name == "or" else _filtered(left, right, name == "and")
        first, second = _snapshot(a), _snapshot(b)
        return LazySet(self._path, members, lambda: operation(first(), second()))

    def _grow(self, method: str, argument: Callable[[], Any], members: Members | None) -> None:
        if self._path.is_speculating:
            raise WouldFork
        if self._members is None or members is None:
            getattr(self._real(), method)(argument())
            return
        before = self._make

        def make() -> set[Any]:
            made: set[Any] = before()
            getattr(made, method)(argument())
            return made

        self._members, self._make = self._members + members, make

    def _add_if(self, condition: Expr, item: Any) -> bool:
        if self._members is None or not is_key(item):
            return False
        members = [(condition, item)]
        self._grow("update", lambda: _plain_keys(self._path, members), members)
        return True

    def add(self, key: Any) -> None:
        self._grow("add", lambda: _plain_key(key), [(TRUE, key)] if is_key(key) else None)

    def update(self, *others: Any) -> None:
        for other in others:
            if isinstance(other, LazySet | set | frozenset):
                self._grow("update", _snapshot(other), _members_of(other))
            else:
                for key in other:
                    self.add(key)

    def isdisjoint(self, other: Any) -> Any:
        keys = other if isinstance(other, LazySet) else set_of(self._path, other)
        return not self._combined("and", self, keys)

    def __ior__(self, other: Any) -> Any:
        if not isinstance(other, LazySet | set | frozenset):
            return NotImplemented
        self.update(other)
        return self


def set_of(path: Path, iterable: Iterable[Any]) -> Any:
    """``set(iterable)``. An empty one is lazy too, since a rule is about to fill it."""
    if isinstance(iterable, LazySet | set | frozenset | dict):
        return set(real(iterable))
    if isinstance(iterable, Lazy) and (members := iterable._keys()) is not None:
        return LazySet(path, members, lambda: set(_plain_keys(path, members)))
    keys = list(iterable)
    if keys and not (all(map(is_key, keys)) and any(map(is_symbolic, keys))):
        return set(keys)
    return LazySet(path, [(TRUE, key) for key in keys], lambda: set(map(_plain_key, keys)))


def real(value: Any) -> Any:
    return value._real() if isinstance(value, Lazy) else value


def _members_of(value: Any) -> Members | None:
    if isinstance(value, LazySet):
        return value._members
    if type(value) in (set, frozenset) and all(map(is_key, value)):
        return [(TRUE, key) for key in value]
    return None


def _snapshot(value: Any) -> Callable[[], Any]:
    """Gives the real set as it is now, whatever the rule does to it later."""
    if isinstance(value, LazySet) and value._members is not None:
        return value._make
    copy = real(value).copy()
    return lambda: copy


def _filtered(members: Members, others: Members, is_inside: bool) -> Members:
    tests = (_holds(others, item) for _, item in members)
    return [
        (build.all_of([present, test if is_inside else build.negate(test)]), item)
        for (present, item), test in zip(members, tests, strict=True)
    ]


def _on_real_set(name: str) -> Callable[..., Any]:
    def method(self: LazySet, *args: Any) -> Any:
        result = getattr(self._real(), name)(*map(real, args))
        return self if result is self._real() else result

    return method


def _install_operators() -> None:
    for name in ("and", "or", "sub", "eq", "le"):
        setattr(LazySet, f"__{name}__", lambda a, b, name=name: a._combined(name, a, b))
    for name, mirror in (("and", "rand"), ("or", "ror"), ("sub", "rsub"), ("le", "ge")):
        setattr(LazySet, f"__{mirror}__", lambda a, b, name=name: a._combined(name, b, a))
    for name in ("len", "iter", "repr", "lt", "gt", "xor", "rxor", "iand", "isub", "ixor"):
        setattr(LazySet, f"__{name}__", _on_real_set(f"__{name}__"))


_install_operators()
