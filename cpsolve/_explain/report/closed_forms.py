"""Recognises arithmetic in a table of values.

Tracing turns whatever reads one small variable into a table, so `(x + 1) % 6` arrives as
1, 2, 3, 4, 5, 0. A reader wants the formula back.
"""

from collections.abc import Iterator, Sequence

from cpsolve._task import build
from cpsolve._task.evaluate import tabulate
from cpsolve._task.expr import Expr, Op, node

_MIN_SIZE = 3  # a table of two values is always linear


def closed_form(variable: Expr, table: Sequence[int]) -> Expr | None:
    """An unsimplified expression that has these values, from the variable's low to its high."""
    if len(table) < _MIN_SIZE:
        return None
    guesses = _guesses(variable, table)
    return next((guess for guess in guesses if tabulate(guess, variable) == list(table)), None)


def _guesses(x: Expr, table: Sequence[int]) -> Iterator[Expr]:
    low, high = min(table), max(table)

    def raw(op: Op, *args: Expr) -> Expr:
        return node(op, args, None, low, high)

    def line(slope: int, offset: int) -> Expr:
        return build.linear([(slope, x)], offset)

    for modulus in sorted({high - low + 1, len(table)}):
        slope = (table[1] - table[0]) % modulus
        cycle = line(slope, (table[0] - low - slope * x.low) % modulus)
        rest = raw(Op.MOD, cycle, build.const(modulus))
        yield node(Op.SUM, (rest,), ((1,), low), low, high) if low else rest
    for bound, step in ((high, table[0] - x.low), (low, table[-1] - x.high)):
        moved, limit = line(1, step), build.const(bound)
        test = build.le(moved, limit)
        yield raw(Op.ITE, test, moved, limit) if bound == high else raw(Op.ITE, test, limit, moved)
    for divisor in range(2, min(len(table), 11)):
        yield raw(Op.DIV, x, build.const(divisor))
    yield raw(Op.MUL, x, x)
