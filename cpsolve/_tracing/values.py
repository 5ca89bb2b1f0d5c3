"""Symbolic stand-ins for the integers, Booleans and strings in a state.

An operation that has an exact expression returns another stand-in. Any other pins its operands,
which forks the path, and lets Python do the work.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from cpsolve._core import limits
from cpsolve._model.state import Undecided
from cpsolve._task import build
from cpsolve._task.build import FALSE, TRUE
from cpsolve._task.evaluate import tabulate
from cpsolve._task.expr import Expr
from cpsolve._tracing import arithmetic
from cpsolve._tracing.paths import Path, kept_value


class Symbol(Undecided):
    __slots__ = ("_expr", "_is_key", "_path")

    _path: Path
    _expr: Expr

    def _plain(self) -> Any:
        raise NotImplementedError

    def _truth(self) -> Expr:
        raise NotImplementedError

    def _required(self) -> bool:
        return self._path.require(self._truth())

    def __bool__(self) -> bool:
        return self._path.decide(self._truth())

    def _equals(self, other: Any) -> Expr:
        raise NotImplementedError

    def __hash__(self) -> int:
        self._is_key = True
        return hash(self._plain())

    def __eq__(self, other: object) -> Any:
        for side in (self, other):
            if isinstance(side, Symbol) and side._path.is_over:
                if hasattr(side, "_is_key"):
                    return False  # a key that an earlier run left in a cache, which must miss
                raise kept_value()
        return boolean(self._path, equality(self, other))

    def __ne__(self, other: object) -> Any:
        return boolean(self._path, build.negate(equality(self, other)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._plain(), name)

    def __deepcopy__(self, memo: object = None) -> "Symbol":
        return self

    __copy__ = __deepcopy__


class Number(Symbol):
    __slots__ = ("_is_bool",)

    def __init__(self, path: Path, expr: Expr, is_bool: bool = False) -> None:
        self._path, self._expr, self._is_bool = path, expr, is_bool

    def _plain(self) -> int:
        value = self._path.pin(self._expr)
        return bool(value) if self._is_bool else value

    def _truth(self) -> Expr:
        return build.truth(self._expr)

    def __index__(self) -> int:
        return self._path.pin(self._expr)

    def __neg__(self) -> Any:
        return number(self._path, build.sub(FALSE, self._expr))

    def __pos__(self) -> Any:
        return number(self._path, self._expr)

    def __invert__(self) -> Any:
        return number(self._path, build.sub(build.const(-1), self._expr))

    def __abs__(self) -> Any:
        return number(self._path, arithmetic.absolute(self._expr))


class Choice(Symbol):
    """``table[expr - expr.low]``, for values that are not all integers."""

    __slots__ = ("_table",)

    def __init__(self, path: Path, expr: Expr, table: Sequence[Any]) -> None:
        self._path, self._expr, self._table = path, expr, table

    def _plain(self) -> Any:
        return self._table[self._path.pin(self._expr) - self._expr.low]

    def _truth(self) -> Expr:
        return self._where(bool)

    def _map(self, function: Callable[[Any], int]) -> Expr:
        return build.lookup(self._expr, [int(function(value)) for value in self._table])

    def _where(self, test: Callable[[Any], bool]) -> Expr:
        return build.truth(self._map(test))


def plain(value: Any) -> Any:
    return value._plain() if isinstance(value, Symbol) else value


def number(path: Path, expr: Expr) -> Any:
    return expr.low if expr.low == expr.high else Number(path, expr)


def boolean(path: Path, condition: Expr) -> Any:
    if condition.low == condition.high:
        return bool(condition.low)
    return Number(path, condition, is_bool=True)


def choice(path: Path, index: Expr, table: Sequence[Any]) -> Any:
    """The stand-in for ``table[index - index.low]``."""
    kinds = set(map(type, table))
    if index.low == index.high:
        return table[0]
    if kinds == {bool}:
        return boolean(path, build.truth(build.lookup(index, [int(value) for value in table])))
    if kinds == {int} and max(map(abs, table)) <= limits.MAX_FIELD_MAGNITUDE:
        return number(path, build.lookup(index, table))
    return Choice(path, index, table)


def as_expr(value: Any) -> Expr | None:
    """The expression of an integer or a Boolean, plain or symbolic."""
    if isinstance(value, Number):
        return value._expr
    return build.const(value) if type(value) in (int, bool) else None


def is_bool(value: Any) -> bool:
    return value._is_bool if isinstance(value, Number) else type(value) is bool


def like(path: Path, model: Any, expr: Expr) -> Any:
    """The expression as a Boolean if the model is one, and otherwise as an integer."""
    return boolean(path, build.truth(expr)) if is_bool(model) else number(path, expr)


def either(path: Path, condition: Expr, a: Any, b: Any) -> Any:
    """``a if condition else b``, or None unless both are integers, Booleans or strings alike."""
    left, right = as_expr(a), as_expr(b)
    if left is not None and right is not None:
        is_alike = is_bool(a) == is_bool(b)
        return like(path, a, build.ite(condition, left, right)) if is_alike else None
    if not all(isinstance(side, Choice | str) for side in (a, b)):
        return None
    tables = [side._table if isinstance(side, Choice) else [side] for side in (a, b)]
    table = list(dict.fromkeys([*tables[0], *tables[1]]))
    if not all(type(value) is str for value in table):
        return None
    left, right = (
        side._map(table.index) if isinstance(side, Choice) else build.const(table.index(side))
        for side in (a, b)
    )
    index = build.ite(condition, left, right)
    return choice(path, index, table[index.low : index.high + 1])


def truth(value: Any) -> Expr:
    if isinstance(value, Symbol):
        return value._truth()
    return TRUE if value else FALSE


def equality(a: Any, b: Any) -> Expr:
    """The condition that ``a == b``."""
    for side, opposite in ((a, b), (b, a)):
        if isinstance(side, Symbol) and not isinstance(side, Number | Choice):
            return side._equals(opposite)
    if isinstance(b, Choice) or not isinstance(a, Symbol):
        a, b = b, a
    if isinstance(a, Choice):
        return _choice_equality(a, b)
    if not isinstance(a, Number):
        return truth(b == a)
    if (other := as_expr(b)) is not None:
        return build.eq(a._expr, other)
    if b is None or type(b) in (str, tuple, list):
        return FALSE
    return truth(a._plain() == b)


def membership(expr: Expr, numbers: set[int]) -> Expr:
    variable = build.sole_small_variable(expr)
    if variable is None:
        return build.one_of(expr, numbers)
    results = zip(build.values_of(variable), tabulate(expr, variable), strict=True)
    return build.member(variable, (value for value, result in results if result in numbers))


def _choice_equality(a: Choice, b: Any) -> Expr:
    if not isinstance(b, Symbol):
        return a._where(lambda value: bool(value == b))
    if isinstance(b, Choice):
        codes = {value: code for code, value in enumerate(dict.fromkeys([*a._table, *b._table]))}
        return build.eq(a._map(codes.__getitem__), b._map(codes.__getitem__))
    return build.any_of(
        build.all_of([equality(a, value), equality(b, value)]) for value in dict.fromkeys(a._table)
    )


def _symbolic_result(name: str, path: Path, a: Any, b: Any) -> Any:
    """The result of a binary operator, or None if it has no exact expression."""
    left, right = as_expr(a), as_expr(b)
    if left is None or right is None:
        return None
    if name in arithmetic.COMPARISONS:
        return boolean(path, arithmetic.COMPARISONS[name](left, right))
    if name in ("floordiv", "mod") and path.decide(build.eq(right, FALSE)):
        raise ZeroDivisionError("integer division or modulo by zero")
    if name not in arithmetic.OPERATIONS or not (_fits(left) and _fits(right)):
        return None
    result = arithmetic.OPERATIONS[name](left, right)
    if result is None or not _fits(result):
        return None
    if name in ("and", "or", "xor") and is_bool(a) and is_bool(b):
        return boolean(path, build.truth(result))
    return number(path, result)


def _fits(expr: Expr) -> bool:
    """With room for the difference of two such values, which comparisons take."""
    return 2 * max(-expr.low, expr.high) < limits.MAX_MAGNITUDE


def _binary(name: str, is_reflected: bool) -> Callable[[Symbol, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        a, b = (other, self) if is_reflected else (self, other)
        if name == "divmod":
            return a // b, a % b
        result = _symbolic_result(name, self._path, a, b)
        return getattr(operator, f"__{name}__")(plain(a), plain(b)) if result is None else result

    return method


def _on_plain_value(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args: function(self._plain(), *map(plain, args))


def _install_operators() -> None:
    for name in (*arithmetic.OPERATIONS, "truediv", "divmod"):
        setattr(Symbol, f"__{name}__", _binary(name, is_reflected=False))
        setattr(Symbol, f"__r{name}__", _binary(name, is_reflected=True))
    for name in arithmetic.COMPARISONS:
        setattr(Symbol, f"__{name}__", _binary(name, is_reflected=False))
    function: Any
    for function in (int, float, str, repr, format, round, math.floor, math.ceil, math.trunc):
        setattr(Symbol, f"__{function.__name__}__", _on_plain_value(function))
    for function in (len, iter, abs, operator.getitem, operator.contains, operator.neg):
        setattr(Choice, f"__{function.__name__}__", _on_plain_value(function))


_install_operators()
