"""A proof in the puzzle's own names: data from which a sentence in any language can be made."""

import re
from collections.abc import Sequence
from math import gcd
from typing import Literal, NamedTuple

from cpsolve._analysis.invariants import checker
from cpsolve._analysis.invariants.quantity import Feature, Quantity, Vector
from cpsolve._analysis.invariants.regions import goal_region
from cpsolve._analysis.invariants.shuffles import distinct_groups
from cpsolve._task.task import Task, Variable

_ATOM = re.compile(r"[\w-]+\(.*\)")  # a value that needs no variable's name, as in PDDL


class Part(NamedTuple):
    """Some variables that share a weight.

    "count" is how many of them equal `value`, or any of it if it is a tuple. "sum" is their total.
    "inversions" is 1 if an odd number of their pairs are out of order. A whole array has the one
    name ``peg[i]``.
    """

    weight: int
    kind: Literal["count", "sum", "inversions"]
    names: tuple[str, ...]
    value: object = None
    is_array: bool = False


class Statement(NamedTuple):
    """What every move does to the weighted sum of the parts."""

    parts: tuple[Part, ...]
    effect: Literal["keeps", "never raises", "never lowers"]
    modulus: int | None
    starts: tuple[int, ...]  # the sum's values, ascending and not reduced by the modulus
    goals: tuple[checker.Span, ...]  # they cover every goal; none if the proof takes several sums


def statements_of(task: Task, quantities: Sequence[Quantity]) -> list[Statement]:
    """No goal agrees with a start on all of these. With none, no state is a goal."""
    statements = []
    for quantity in quantities:
        weights = _in_plain_terms(task, quantity)
        sign = -1 if 2 * sum(weight < 0 for weight in weights.values()) > len(weights) else 1
        shown = quantity._replace(weights=weights)
        goals = _goal_spans(task, shown) if len(quantities) == 1 else []
        if sign < 0:
            modulus = quantity.modulus or 1
            goals = [
                checker.Span(-high, -low, None if residue is None else -residue % modulus)
                for low, high, residue in goals
            ]
        statements.append(
            Statement(
                _parts(task, {feature: sign * weight for feature, weight in weights.items()}),
                ("never raises" if sign > 0 else "never lowers") if shown.is_one_way else "keeps",
                quantity.modulus,
                tuple(sorted({sign * shown.of(start) for start in task.starts})),
                tuple(dict.fromkeys(goals)),
            )
        )
    return statements


def _in_plain_terms(task: Task, quantity: Quantity) -> Vector:
    """Weights that prove the same, count what is true, and are near 0."""
    weights: Vector = {}
    for feature, weight in quantity.weights.items():
        variable = task.variables[feature.variables[0]]
        is_number = len(feature.variables) == 1 and feature.value is None
        if is_number and variable.size == 2 and _meaning(variable, variable.low) is True:
            feature, weight = feature._replace(value=variable.low), -weight
        weights[feature] = weight
    if (modulus := quantity.modulus) and weights:
        first = next(iter(weights.values()))
        unit = pow(first, -1, modulus) if gcd(first, modulus) == 1 else 1
        half = (modulus - 1) // 2
        weights = {f: (weight * unit + half) % modulus - half for f, weight in weights.items()}
    return weights


def _goal_spans(task: Task, quantity: Quantity) -> list[checker.Span]:
    groups = distinct_groups(task, lambda: None)
    basis = checker.basis_of(task, quantity, groups)
    root = goal_region(task, groups, checker.known_totals(task, [quantity]))
    pending = [root] if root else []
    starts = {quantity.of(start) for start in task.starts}
    found: list[checker.Span] = []
    for _ in range(checker.MAX_REGIONS):
        if not pending:
            return found
        region = pending.pop()
        spans = (checker.span_of(quantity, view) for view in basis.views(region))
        apart = [s for s in spans if all(checker.rules_out(quantity, x, s) for x in starts)]
        found += apart[:1]
        if (parts := [] if apart else region.split(groups)) is None:
            break
        pending += parts
    return []


def _parts(task: Task, weights: Vector) -> tuple[Part, ...]:
    values: dict[tuple[Part, tuple[str, ...]], list[object]] = {}
    for feature, weight in weights.items():
        part = _part_for(task, feature, weight)
        names = tuple(task.variables[index].name for index in feature.variables)
        if isinstance(part.value, str) and _ATOM.fullmatch(part.value) and "(" in names[0]:
            names, part = (part.value,), part._replace(value=True)
        values.setdefault((part._replace(value=None), names), []).append(part.value)
    alike: dict[Part, list[str]] = {}
    for (part, names), held in values.items():
        value = held[0] if len(held) == 1 else tuple(held)
        alike.setdefault(part._replace(value=value), []).extend(names)
    parts = []
    for part, listed in alike.items():
        names = tuple(listed)
        array = names[0].partition("[")[0] + "["
        whole = tuple(v.name for v in task.variables if v.name.startswith(array))
        is_array = len(names) > 1 and names == whole
        parts.append(part._replace(names=(array + "i]",) if is_array else names, is_array=is_array))
    return tuple(sorted(parts, key=lambda part: part.weight < 0))


def _part_for(task: Task, feature: Feature, weight: int) -> Part:
    variable = task.variables[feature.variables[0]]
    if len(feature.variables) > 1:
        return Part(weight, "inversions", (variable.name,))  # named, so that groups stay apart
    if feature.value is not None:
        return Part(weight, "count", (), _meaning(variable, feature.value))
    if (variable.low, variable.high) == (0, 1):
        return Part(weight, "count", (), _meaning(variable, 1))
    return Part(weight, "sum", ())


def _meaning(variable: Variable, code: int) -> object:
    return code if variable.meanings is None else variable.meanings[code - variable.low]
