"""Joins the paths through a rule into few cases."""

from collections.abc import Sequence

from cpsolve._task import build
from cpsolve._task.build import FALSE
from cpsolve._task.expr import Expr
from cpsolve._task.task import Case


def join_conditions(options: Sequence[Expr], results: Sequence[Expr]) -> Expr:
    """The truth of a predicate, given its truth under each option of a fork."""
    by_result: dict[Expr, list[Expr]] = {}
    for option, result in zip(options, results, strict=True):
        by_result.setdefault(result, []).append(option)
    if len(by_result) == 1 and len(options) > 1:  # only a guard has options that leave a gap
        return results[0]
    return build.any_of(
        build.all_of([build.any_of(group), result])
        for result, group in by_result.items()
        if result is not FALSE
    )


def join_numbers(options: Sequence[Expr], results: Sequence[Expr]) -> Expr:
    joined = results[-1]
    for option, result in zip(options[:-1], results, strict=False):
        joined = build.ite(option, result, joined)
    return joined


def join_cases(
    variables: Sequence[Expr], options: Sequence[Expr], results: Sequence[list[Case]]
) -> list[Case]:
    """The cases of a move, given its cases under each option of a fork."""
    live = [(option, cases) for option, cases in zip(options, results, strict=True) if cases]
    if len(live) > 1 and all(len(cases) == 1 for _, cases in live):
        is_exhaustive = len(live) == len(options)
        merged = _merge(variables, [(option, cases[0]) for option, cases in live], is_exhaustive)
        if merged is not None:
            return [merged]
    return [Case((option, *case.guard), case.effects) for option, cases in live for case in cases]


def _merge(
    variables: Sequence[Expr], branches: list[tuple[Expr, Case]], is_exhaustive: bool
) -> Case | None:
    """One case for all the branches, if no effect then reads more than one variable."""
    last = branches[-1][1]
    if any(case.guard != last.guard for _, case in branches):
        return None
    effects = {}
    for index in sorted({index for _, case in branches for index in case.effects}):
        values = [case.effects.get(index, variables[index]) for _, case in branches]
        value = values[-1]
        if any(other is not value for other in values):
            read = frozenset().union(*(e.variables for e in (*values, *(o for o, _ in branches))))
            if len(read) > 1 or build.sole_small_variable(branches[0][0]) is None:
                return None
            for (option, _), other in zip(branches, values, strict=True):
                value = build.ite(option, other, value)
        effects[index] = value
    taken = () if is_exhaustive else (build.any_of(option for option, _ in branches),)
    return Case((*taken, *last.guard), effects)
