"""The value of an expression in a state."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from cpsolve._task.expr import Expr, Op, postorder

Values = Sequence[int] | Mapping[int, int]

_OPERATIONS: dict[Op, Callable[..., int]] = {
    Op.CONST: lambda e: e.data,
    Op.SUM: lambda e, *xs: sum(c * x for c, x in zip(e.data[0], xs, strict=True)) + e.data[1],
    Op.MUL: lambda e, a, b: a * b,
    Op.DIV: lambda e, a, b: a // b if b else 0,
    Op.MOD: lambda e, a, b: a % b if b else 0,
    Op.ITE: lambda e, test, a, b: a if test else b,
    Op.LOOKUP: lambda e, x: e.data[x - e.args[0].low],
    Op.IN: lambda e, x: int(x in e.data),
    Op.LE: lambda e, x: int(x <= 0),
    Op.EQ: lambda e, x: int(x == 0),
    Op.NOT: lambda e, x: 1 - x,
    Op.AND: lambda e, *xs: int(all(xs)),
    Op.OR: lambda e, *xs: int(any(xs)),
}


def evaluate(expr: Expr, state: Values) -> int:
    """For an occasional value. Use `as_function` for many."""
    if expr.op is Op.IN:
        return int(state[expr.args[0].data] in expr.data)
    if expr.op is Op.VAR:
        return state[expr.data]
    if expr.op is Op.CONST:
        return expr.low
    values: dict[Expr, int] = {}
    for item in postorder([expr]):
        if item.op is Op.VAR:
            values[item] = state[item.data]
        else:
            values[item] = _OPERATIONS[item.op](item, *[values[arg] for arg in item.args])
    return values[expr]


def tabulate(expr: Expr, variable: Expr) -> list[int]:
    """The values of an expression that reads only this variable, from its low to its high."""
    domain = range(variable.low, variable.high + 1)
    columns = {variable: list(domain)}
    for item in postorder([expr], known=columns):
        if item.op is Op.SUM and len(item.args) == 1:  # by far the commonest
            (slope,), offset = item.data
            columns[item] = [slope * x + offset for x in columns[item.args[0]]]
        elif item.args:
            operation = partial(_OPERATIONS[item.op], item)
            columns[item] = list(map(operation, *(columns[arg] for arg in item.args)))
        else:
            columns[item] = [item.low] * len(domain)
    return columns[expr]


_SOURCE = {
    Op.MUL: "{0} * {1}",
    Op.DIV: "{0} // {1} if {1} else 0",
    Op.MOD: "{0} % {1} if {1} else 0",
    Op.ITE: "{1} if {0} else {2}",
    Op.LE: "1 if {0} <= 0 else 0",
    Op.EQ: "0 if {0} else 1",
    Op.NOT: "1 - {0}",
}


def as_function(exprs: Sequence[Expr]) -> Callable[[Values], tuple[int, ...]]:
    """Compile the expressions to one Python function from a state to their values."""
    names: dict[Expr, str] = {}
    tables: dict[str, Any] = {}
    lines = ["def function(state):"]
    for index, item in enumerate(postorder(exprs)):
        if item.op is Op.CONST:
            names[item] = f"({item.low})"
            continue
        args = [names[arg] for arg in item.args]
        if item.op is Op.VAR:
            source = f"state[{item.data}]"
        elif item.op is Op.SUM:
            terms = [f"{c} * {arg}" for c, arg in zip(item.data[0], args, strict=True)]
            terms.append(str(item.data[1]))
            # A long chain of additions is too deep for Python's compiler.
            source = " + ".join(terms) if len(terms) < 50 else f"sum(({', '.join(terms)}))"
        elif item.op is Op.IN:
            tables[f"t{index}"] = item.data
            source = f"1 if {args[0]} in t{index} else 0"
        elif item.op is Op.LOOKUP:
            tables[f"t{index}"] = item.data
            source = f"t{index}[{args[0]} - {item.args[0].low}]"
        elif item.op in (Op.AND, Op.OR):
            source = f" {item.op.value} ".join(args)
        else:
            source = _SOURCE[item.op].format(*args)
        names[item] = f"x{index}"
        lines.append(f" x{index} = {source}")
    lines.append(f" return ({''.join(names[expr] + ', ' for expr in exprs)})")
    exec("\n".join(lines), tables)  # the source holds only our own names and integers
    function: Callable[[Values], tuple[int, ...]] = tables["function"]
    return function


@lru_cache(maxsize=2**14)
def evaluator(expr: Expr) -> Callable[[Values], int]:
    """One expression as a function. A shallow one becomes closures, which are quick to make."""
    op, args, data = expr.op, expr.args, expr.data
    if op is Op.CONST:
        return lambda state: expr.low
    if op is Op.VAR:
        return lambda state: state[data]
    if op is Op.IN:
        index = args[0].data
        return lambda state: state[index] in data
    if not _is_shallow(expr, 3):
        function = as_function([expr])
        return lambda state: function(state)[0]
    parts = [evaluator(arg) for arg in args]
    first = parts[0]
    if op is Op.EQ or op is Op.NOT:
        return lambda state: not first(state)
    if op is Op.SUM and len(parts) == 2:
        (a, b), offset = data
        second = parts[1]
        return lambda state: a * first(state) + b * second(state) + offset
    operation = _OPERATIONS[op]
    return lambda state: operation(expr, *[part(state) for part in parts])


def _is_shallow(expr: Expr, depth: int) -> bool:
    if expr.op in (Op.CONST, Op.VAR, Op.IN):
        return True
    return depth > 0 and all(_is_shallow(arg, depth - 1) for arg in expr.args)
