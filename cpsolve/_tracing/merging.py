"""What rewritten rules call in place of the Python operations that always fork.

`not`, `and`, `or`, `if`, `in`, `min` and the like cannot be overloaded, so a rule that uses them on
many fields has exponentially many paths. Each function here means exactly what Python means, but
returns one expression where it can. It may evaluate an operand that Python would have skipped;
such speculation is abandoned at the first fork, exception or call that might have side effects.
"""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from cpsolve._task import build
from cpsolve._task.build import FALSE, TRUE
from cpsolve._task.evaluate import tabulate
from cpsolve._task.expr import Expr, Op
from cpsolve._tracing import values
from cpsolve._tracing.aggregates import (
    Lazy,
    LazySet,
    is_key,
    is_symbolic,
    joined,
    real,
    same_key,
    set_of,
)
from cpsolve._tracing.paths import Path, WouldFork
from cpsolve._tracing.rewriting import rewritten
from cpsolve._tracing.selections import LazyList, selection
from cpsolve._tracing.values import Choice, Number, Symbol, as_expr, boolean, is_bool
from cpsolve._tracing.views import SymbolicSlice

Thunk = Callable[[], Any]

_PURE_BUILTINS = (abs, divmod, enumerate, len, list, range, reversed, set, sum, tuple, zip)
_PURE_METHODS = frozenset({"count", "index", "get", "items", "keys", "values"})
_CONTAINERS = (list, tuple, set, frozenset, dict)
_SCALARS = (int, bool, str)


class Merger:
    """One for each traced function. Rewritten code reaches it through a closure variable."""

    path: Path

    def callee(self, function: Any) -> Any:
        if isinstance(function, MethodType) and not isinstance(function.__self__, SymbolicSlice):
            return MethodType(self.callee(function.__func__), function.__self__)
        if function is len:
            return _length
        if function is set or function is str:
            return self.set if function is set else self._text
        if function is map and not self.path.is_speculating:
            return lambda each, *items, **named: map(self._vetted(each), *items, **named)
        if isinstance(function, BuiltinMethodType) and type(function.__self__) is str:
            return self._string_method(function)
        is_count = isinstance(function, BuiltinMethodType) and function.__name__ == "count"
        if is_count and type(function.__self__) in (list, tuple):
            return partial(self._count, function.__self__)
        is_pure = any(function is pure for pure in _PURE_BUILTINS)
        if isinstance(function, FunctionType):
            function, is_pure = rewritten(function, self)
        elif isinstance(function, BuiltinMethodType | MethodType) and not is_pure:
            is_pure = function.__name__ in _PURE_METHODS
        if self.path.is_speculating and not is_pure:
            raise WouldFork
        return function

    def _vetted(self, function: Any) -> Any:
        """For a function that is called later, perhaps while speculating."""
        return lambda *args: self.callee(function)(*args)

    def _text(self, *args: Any, **named: Any) -> Any:
        match args:
            case [Number() as value] if not named and value._expr.high - value._expr.low < 10:
                kind = bool if value._is_bool else int
                table = [str(kind(x)) for x in build.values_of(value._expr)]
                return values.choice(self.path, value._expr, table)
        return str(*args, **named)

    def _count(self, items: Any, value: Any) -> Any:
        if not is_key((value, *items)):
            return items.count(value)
        return values.number(self.path, build.add(*(same_key(item, value) for item in items)))

    def _string_method(self, method: Any) -> Any:
        if method.__name__ == "join":
            return partial(joined, self.path, method.__self__)
        return lambda *args, **named: method(*map(values.plain, args), **named)

    def set(self, iterable: Iterable[Any] = ()) -> Any:
        return set_of(self.path, iterable)

    def operand(self, target: Any, value: Any) -> Any:
        """The right side of ``target |= value`` and the like: a real target changes in place."""
        return value if isinstance(target, LazySet) else real(value)

    def _speculate(self, compute: Thunk, *thunks: Thunk) -> Any:
        """The result of `compute`, or None if it cannot be had without committing to a path."""
        for thunk in thunks:
            for cell in getattr(thunk, "__closure__", None) or ():
                try:
                    if hasattr(cell.cell_contents, "__next__"):  # reading an iterator uses it up
                        return None
                except ValueError:  # a local that is not set yet
                    return None
        was_speculating, self.path.is_speculating = self.path.is_speculating, True
        try:
            return compute()
        except (WouldFork, Exception):
            return None
        finally:
            self.path.is_speculating = was_speculating

    def _condition(self, value: Any) -> Expr:
        return self.path.simplify(values.truth(value))

    def truth(self, value: Any) -> Any:
        return boolean(self.path, values.truth(value))

    def negation(self, value: Any) -> Any:
        return boolean(self.path, build.negate(values.truth(value)))

    def _undecided(self, test: Any) -> Expr | None:
        if not isinstance(test, Symbol) or (condition := self._condition(test)).op is Op.CONST:
            return None
        return condition

    def merged(self, test: Any, then: Thunk, otherwise: Thunk) -> Any:
        """One value for both branches of an undecided test, or None."""
        if (condition := self._undecided(test)) is None:
            return None
        return self._speculate(
            lambda: values.either(self.path, condition, then(), otherwise()), then, otherwise
        )

    def added(self, test: Any, method: str, collection_and_item: Thunk) -> bool | None:
        """``if test: collection.append(item)``, or with `add`. None if that takes a fork."""
        if self.path.is_speculating or (condition := self._undecided(test)) is None:
            return None
        collection, item = self._speculate(collection_and_item, collection_and_item) or (None, None)
        kind = LazyList if method == "append" else LazySet
        return (isinstance(collection, kind) and collection._add_if(condition, item)) or None

    def empty_list(self) -> LazyList:
        return LazyList(self.path, [])

    def choose(self, test: Any, then: Thunk, otherwise: Thunk) -> Any:
        both = self.merged(test, then, otherwise)
        if both is not None:
            return both
        return then() if test else otherwise()

    def candidate(self, test: Any, item: Thunk) -> tuple[Expr, Any]:
        """One round of ``[item for ... if test]``: whether it adds an item, and which."""
        if (condition := self._undecided(test)) is not None:
            found: tuple[Expr, Any] | None = self._speculate(lambda: (condition, item()), item)
            if found is not None:
                return found
        return (TRUE, item()) if test else (FALSE, None)

    def selection(self, candidates: list[tuple[Expr, Any]]) -> Any:
        return selection(self.path, candidates)

    def conjunction(self, first: Any, second: Thunk) -> Any:
        return self.choose(first, second, lambda: False if is_bool(first) else first)

    def disjunction(self, first: Any, second: Thunk) -> Any:
        return self.choose(first, lambda: True if is_bool(first) else first, second)

    def any(self, items: Thunk) -> Any:
        found = self._speculate(lambda: self._any_of(map(values.truth, items())), items)
        return any(items()) if found is None else found

    def all(self, items: Thunk) -> Any:
        def is_any_false() -> Any:
            return self._any_of(build.negate(values.truth(item)) for item in items())

        found = self._speculate(is_any_false, items)
        return all(items()) if found is None else self.negation(found)

    def _any_of(self, conditions: Iterable[Expr]) -> Any:
        seen = []
        for condition in conditions:
            seen.append(self.path.simplify(condition))
            if seen[-1] is TRUE:
                break
        return boolean(self.path, build.any_of(seen))

    def minimum(self, *args: Any, **named: Any) -> Any:
        return self._extreme(min, build.minimum, args, named)

    def maximum(self, *args: Any, **named: Any) -> Any:
        return self._extreme(max, build.maximum, args, named)

    def _extreme(
        self, builtin: Any, pick: Callable[[Expr, Expr], Expr], args: Any, named: dict[str, Any]
    ) -> Any:
        if named and (named.keys() != {"default"} or len(args) != 1):
            return self.callee(builtin)(*args, **named)
        items = list(args[0] if len(args) == 1 else args)
        if exprs := _numbers(items):
            return values.like(self.path, items[0], reduce(pick, exprs))
        return builtin(items, **named)

    def ordered(self, iterable: Iterable[Any]) -> list[Any]:
        items = list(iterable)
        exprs = _numbers(items)
        if not exprs:
            return sorted(items)
        for end in range(1, len(exprs)):  # an insertion sort, as a network
            for i in range(end, 0, -1):
                pair = exprs[i - 1], exprs[i]
                exprs[i - 1], exprs[i] = build.minimum(*pair), build.maximum(*pair)
        return [values.like(self.path, items[0], expr) for expr in exprs]

    def distinct(self, iterable: Iterable[Any]) -> Any:
        """``len(set(iterable))``."""
        return _length(self.set(iterable if isinstance(iterable, LazyList) else list(iterable)))

    def integer(self, value: Any) -> Any:
        return +value if isinstance(value, Number) else int(value)

    def contains(self, item: Any, container: Any) -> Any:
        if isinstance(item, Number) and type(container) is range and container.step == 1:
            inside = build.within(item._expr, container.start, container.stop - 1)
            return boolean(self.path, inside)
        if isinstance(container, Lazy):
            return container._has(item)
        if type(container) is str and isinstance(item, Symbol):
            if isinstance(item, Choice) and all(type(value) is str for value in item._table):
                return boolean(self.path, item._where(container.__contains__))
            return values.plain(item) in container
        if isinstance(item, Number | Choice) and self.path.known.value(item._expr).op is Op.CONST:
            item = values.plain(item)
        is_sequence = isinstance(container, SymbolicSlice) or type(container) in (list, tuple)
        if is_sequence or (is_symbolic(item) and type(container) in _CONTAINERS):
            members = [item, *container]
            if isinstance(item, Number) and all(type(m) is int for m in members[1:]):
                return boolean(self.path, values.membership(item._expr, set(members[1:])))
            if all(map(is_key, members)):
                return boolean(self.path, build.any_of(same_key(item, m) for m in members[1:]))
        return item in container

    def item(self, container: Any, key: Any) -> Any:
        """``container[key]``, as a table if the key is symbolic and the items are plain."""
        if self.path.is_speculating and hasattr(container, "__missing__"):
            raise WouldFork  # reading, or writing back, would add a key to a Counter or defaultdict
        if isinstance(key, Number | Choice) and type(container) in (list, tuple, dict, str):
            variable = build.sole_small_variable(key._expr)
            if variable is not None and len(possible := self.path.known.values(variable)) > 1:
                keys = tabulate(key._expr, variable)
                if isinstance(key, Choice):
                    keys = [key._table[code - key._expr.low] for code in keys]
                try:
                    found = {value: container[keys[value - variable.low]] for value in possible}
                except (LookupError, TypeError):
                    return container[key]
                if all(type(value) in _SCALARS for value in found.values()):
                    table = [found.get(x, found[possible[0]]) for x in build.values_of(variable)]
                    return values.choice(self.path, variable, table)
        return container[key]

    def same(self, a: Any, b: Any) -> bool:
        return a is b or values.plain(a) is values.plain(b)

    def instance_of(self, value: Any, kinds: Any) -> bool:
        if isinstance(value, Number):
            value = True if value._is_bool else 0
        return isinstance(real(values.plain(value)), kinds)


def _length(sized: Any) -> Any:
    return sized._size() if isinstance(sized, Lazy) else len(sized)


def _numbers(items: list[Any]) -> list[Expr]:
    """The items' expressions if they are all integers or all Booleans, and some symbolic."""
    exprs = [expr for item in items if (expr := as_expr(item)) is not None]
    is_uniform = len(exprs) == len(items) and len(set(map(is_bool, items))) == 1
    return exprs if is_uniform and any(isinstance(item, Symbol) for item in items) else []
