"""Python's integer operators as expressions. Each gives None where it has no exact form."""

from collections.abc import Callable
from functools import reduce

from cpsolve._task import build
from cpsolve._task.build import FALSE, TRUE
from cpsolve._task.expr import Expr, Op

_MAX_SHIFT = 60
_MAX_EXPONENT = 8


def absolute(a: Expr) -> Expr:
    return build.maximum(build.maximum(a, build.sub(FALSE, a)), FALSE) if a.low < 0 else a


def _power_of_two(b: Expr) -> Expr | None:
    if b.low < 0 or b.high > _MAX_SHIFT:
        return None
    return build.lookup(b, [2**shift for shift in build.values_of(b)])


def _shift_left(a: Expr, b: Expr) -> Expr | None:
    factor = _power_of_two(b)
    return None if factor is None else build.mul(a, factor)


def _shift_right(a: Expr, b: Expr) -> Expr | None:
    factor = _power_of_two(b)
    return None if factor is None else build.div(a, factor)


def _power(a: Expr, b: Expr) -> Expr | None:
    if b.op is Op.CONST and 0 <= b.low <= _MAX_EXPONENT:
        return reduce(build.mul, [a] * b.low, TRUE)
    return None


def _bit(a: Expr, position: int) -> Expr:
    return build.truth(build.mod(build.div(a, build.const(2**position)), build.const(2)))


def _bitwise_and(a: Expr, b: Expr) -> Expr | None:
    if a.low < 0 or (b.op is Op.CONST and b.low >= 0):
        a, b = b, a
    if a.low < 0:
        return None
    return build.linear(
        (2**position, build.all_of([bit, _bit(b, position)]))
        for position in range(a.high.bit_length())
        if (bit := _bit(a, position)) is not FALSE
    )


def _bitwise_or(a: Expr, b: Expr) -> Expr | None:
    if _are_flags(a, b):
        return build.any_of([build.truth(a), build.truth(b)])
    common = _bitwise_and(a, b)
    return None if common is None else build.linear([(1, a), (1, b), (-1, common)])


def _bitwise_xor(a: Expr, b: Expr) -> Expr | None:
    if _are_flags(a, b):
        return build.negate(build.eq(a, b))
    common = _bitwise_and(a, b)
    return None if common is None else build.linear([(1, a), (1, b), (-2, common)])


def _are_flags(a: Expr, b: Expr) -> bool:
    return min(a.low, b.low) >= 0 and max(a.high, b.high) <= 1


OPERATIONS: dict[str, Callable[[Expr, Expr], Expr | None]] = {
    "add": build.add,
    "sub": build.sub,
    "mul": build.mul,
    "floordiv": build.div,
    "mod": build.mod,
    "pow": _power,
    "lshift": _shift_left,
    "rshift": _shift_right,
    "and": _bitwise_and,
    "or": _bitwise_or,
    "xor": _bitwise_xor,
}

COMPARISONS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "lt": build.lt,
    "le": build.le,
    "gt": lambda a, b: build.lt(b, a),
    "ge": lambda a, b: build.le(b, a),
}
