"""Bounds on integer fluents, by interval analysis with widening.

The intervals grow from the start until no effect can leave them from any state within them. They
then hold in every reachable state, by induction. An effect's own conditions limit what it can do:
`x + y` is at most 8 under the condition `y <= 8 - x`, whatever x and y are.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count, product
from math import floor, inf
from typing import NamedTuple

from cpsolve._core.budget import Budget
from cpsolve._core.limits import MAX_FIELD_MAGNITUDE
from cpsolve._formats.numeric.model import ALWAYS, COST, NumericTask
from cpsolve._formats.numeric.terms import (
    Comparison,
    Fluent,
    Linear,
    Operation,
    Term,
    inequalities,
    linear,
)

Ceilings = Mapping[tuple[Fluent, int], float]  # by fluent and sign: the most that sign * fluent is

_ROUNDS_BEFORE_WIDENING, _ROUNDS_BEFORE_GIVING_UP = 8, 24


class _Step(NamedTuple):
    """One way that a fluent gets a new value."""

    fluent: Fluent
    value: Term
    conditions: frozenset[Comparison]
    extras: tuple[Term, ...] = ()  # each of which may be added too


def ceilings_of(task: NumericTask, budget: Budget) -> Ceilings:
    """For a task whose fluents start as integers, and whose updates are linear."""
    sides = list(product(task.fluents, (1, -1)))
    unbounded = dict.fromkeys(sides, inf)
    alone = (task.comparisons_in(facts) for _, facts in task.violations if len(facts) == 1)
    legal = _forms([broken.opposite() for comparisons in alone for broken in comparisons])
    limits = {(f, sign): _highest(Linear({f: sign}), legal, unbounded, 1) for f, sign in sides}
    ceilings: dict[tuple[Fluent, int], float] = {
        (fluent, sign): sign * int(task.fluents[fluent] or 0) for fluent, sign in sides
    }
    steps = [(step, _forms(list(step.conditions))) for step in dict.fromkeys(_steps(task, budget))]
    for rounds in count():
        before = dict(ceilings)
        for (step, guards), sign in product(steps, (1, -1)):
            budget.check()
            side = step.fluent, sign
            if ceilings[side] >= limits[side]:
                continue
            reach = _reach(step, sign, guards, ceilings)
            if reach > ceilings[side]:
                if rounds >= _ROUNDS_BEFORE_WIDENING:  # as far as its conditions alone allow
                    reach = _reach(step, sign, guards, {**ceilings, side: limits[side]})
                is_endless = rounds >= _ROUNDS_BEFORE_GIVING_UP
                ceilings[side] = limits[side] if is_endless else min(reach, limits[side])
        if ceilings == before:
            break
    return ceilings


def lowest(term: Term, conditions: Sequence[Comparison], ceilings: Ceilings) -> float:
    return -_highest(_form(term).times(-1), _forms(conditions), ceilings)


def _steps(task: NumericTask, budget: Budget) -> Iterator[_Step]:
    for operator in task.sas.operators:
        budget.check()
        for fluent in dict.fromkeys(u.fluent for u in operator.updates if u.fluent != COST):
            needed = frozenset(task.comparisons_in(operator.conditions))
            updates = [update for update in operator.updates if update.fluent == fluent]
            total: Term = fluent
            for update in updates:
                if update.is_additive and update.ways == ALWAYS:
                    total = Operation("+", total, update.term)
            yield _Step(fluent, total, needed)
            uncertain = [u for u in updates if not u.is_additive or u.ways != ALWAYS]
            for update in uncertain:
                others = tuple(u.term for u in uncertain if u.is_additive and u is not update)
                for way in update.ways:
                    conditions = needed.union(task.comparisons_in(way))
                    if update.is_additive:
                        yield _Step(fluent, Operation("+", total, update.term), conditions, others)
                    else:
                        yield _Step(fluent, update.term, conditions)


def _reach(step: _Step, sign: int, guards: Sequence[Linear], ceilings: Ceilings) -> float:
    value, *extras = (
        _highest(_form(term).times(sign), guards, ceilings) for term in (step.value, *step.extras)
    )
    return value + sum(max(extra, 0) for extra in extras)


def _highest(form: Linear, guards: Sequence[Linear], ceilings: Ceilings, depth: int = 2) -> float:
    """The most that a whole-numbered form can be where each guard is at most 0."""
    forms = [form]
    for _ in range(depth):  # taking away a multiple of a guard can only raise a form
        forms += [
            known.plus(guard, -Fraction(weight, guard.weights[fluent]))
            for known, guard in product(forms, guards)
            for fluent, weight in known.weights.items()
            if weight * guard.weights.get(fluent, 0) > 0
        ]
    return min(_ceiling(raised, ceilings) for raised in forms)


def _ceiling(form: Linear, ceilings: Ceilings) -> float:
    total = form.constant
    for fluent, weight in form.weights.items():
        most = ceilings[fluent, 1 if weight > 0 else -1]
        if most > MAX_FIELD_MAGNITUDE:
            return inf
        total += max(weight, -weight) * int(most)
    return floor(total)


def _form(term: Term) -> Linear:
    form = linear(term)
    assert form is not None
    return form


def _forms(comparisons: Sequence[Comparison]) -> list[Linear]:
    return [form for comparison in comparisons for form in inequalities(comparison) or ()]
