"""Rewrites expressions as sums, so that what a move adds and takes away can cancel."""

from collections.abc import Mapping, Sequence
from itertools import product

from cpsolve._analysis.invariants.regions import Region
from cpsolve._task import build
from cpsolve._task.evaluate import as_function, evaluate
from cpsolve._task.expr import Expr, Op

_MAX_REMAINDERS = 32  # that are opened in one expression; they can nest and share parts


def replaced(expr: Expr, values: Mapping[int, Expr]) -> Expr:
    """Replace the variables that are terms of their own."""
    terms, offset = linear_terms(expr, {})
    new = [(factor, values.get(t.data, t) if t.op is Op.VAR else t) for factor, t in terms]
    return build.linear(new, offset)


def _is_clamped_magnitude(expr: Expr) -> bool:
    """Whether it is ``max(max(x, -x), 0)``, as `abs` is traced."""
    if expr.op is not Op.ITE or (inner := expr.args[2]).op is not Op.ITE:
        return False
    magnitude = build.maximum(inner.args[2], build.sub(build.FALSE, inner.args[2]))
    return inner is magnitude and expr is build.maximum(inner, build.FALSE)


def linear_terms(expr: Expr, decided: Mapping[Expr, bool]) -> tuple[list[tuple[int, Expr]], int]:
    """The expression as factors of simpler ones and an offset, so that more of it cancels."""
    factors: dict[Expr, int] = {}
    offset = opened = 0
    pending = [(1, expr)]
    while pending:
        factor, item = pending.pop()
        if item.op in (Op.CONST, Op.SUM):
            parts, constant = build.terms_of(item)
            offset += factor * constant
            pending += [(factor * weight, part) for weight, part in reversed(parts)]
        elif item.op is Op.ITE and item.args[0] in decided:
            pending.append((factor, item.args[1 if decided[item.args[0]] else 2]))
        elif item.op is Op.ITE and item.args[1] is build.FALSE and _is_clamped_magnitude(item):
            pending.append((factor, item.args[2]))
        elif item.op is Op.MOD and item.args[1].op is Op.CONST and opened < _MAX_REMAINDERS:
            opened += 1
            quotient = build.div(*item.args)
            factors[quotient] = factors.get(quotient, 0) - factor * item.args[1].low
            pending.append((factor, item.args[0]))
        elif item.op is Op.IN and (bit := item.args[0]).high - bit.low == 1:
            slope = (bit.high in item.data) - (bit.low in item.data)
            offset += factor * ((bit.low in item.data) - slope * bit.low)
            pending.append((factor * slope, bit))
        else:
            factors[item] = factors.get(item, 0) + factor
    return [(factor, item) for item, factor in factors.items() if factor], offset


def tabulate(exprs: Sequence[Expr], region: Region) -> list[tuple[int, ...]]:
    """The values of the expressions, for each combination of the variables that they read."""
    read = sorted(frozenset().union(*(expr.variables for expr in exprs)))
    states = [dict(zip(read, row, strict=True)) for row in product(*map(region.values, read))]
    if len(states) > 16:
        return list(map(as_function(exprs), states))
    return [tuple(evaluate(expr, state) for expr in exprs) for state in states]
