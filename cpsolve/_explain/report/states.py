"""Every state that the fields admit, sorted into legal, illegal and impossible."""

from collections.abc import Callable, Sequence
from math import factorial, prod
from typing import Literal, NamedTuple

from cpsolve._core.rules import State
from cpsolve._core.run import Run
from cpsolve._explain.graph.captions import atom_text
from cpsolve._task import build
from cpsolve._task.evaluate import as_function
from cpsolve._task.expr import Expr
from cpsolve._task.task import Rule, Task

MAX_ENUMERATED = 50_000


class Objection(NamedTuple):
    kind: Literal["illegal", "impossible"]
    rule: str


class Census(NamedTuple):
    everything: list[State]
    legal: list[State]
    struck: dict[State, tuple[Objection, ...]]  # an illegal state is not also called impossible


def count_states(task: Task) -> int:
    permuted = {index for cells in task.permutations for index in cells}
    free = (variable.size for index, variable in enumerate(task.variables) if index not in permuted)
    return prod(free) * prod(factorial(len(cells)) for cells in task.permutations)


def take_census(task: Task, run: Run) -> Census | None:
    """None if the states are too many."""
    if count_states(task) > MAX_ENUMERATED:
        return None
    claims = [*task.invariants, *_mutex_rules(task)]
    objections = [Objection("illegal", rule.name) for rule in task.forbidden]
    objections += [Objection("impossible", rule.name) for rule in claims]
    demands = [build.negate(rule.condition) for rule in task.forbidden]
    demands += [rule.condition for rule in claims]
    everything = _solutions(task, [], run)
    legal = _solutions(task, demands, run) if demands else everything
    verdicts, allowed = as_function(demands), set(legal)
    struck = {}
    for state in everything:
        if state not in allowed:
            broken = [
                o for o, is_met in zip(objections, verdicts(state), strict=True) if not is_met
            ]
            struck[state] = tuple(dict.fromkeys(o for o in broken if o.kind == broken[0].kind))
    return Census(everything, legal, struck)


def _solutions(task: Task, demands: Sequence[Expr], run: Run) -> list[State]:
    from constraint import AllDifferentConstraint, Problem

    if not task.variables:  # python-constraint would find no solution, not the one empty state
        return [()]
    problem = Problem()
    for index, variable in enumerate(task.variables):
        problem.addVariable(index, list(variable.values))
    for cells in task.permutations:
        problem.addConstraint(AllDifferentConstraint(), list(cells))
    for demand in demands:
        if scope := sorted(demand.variables):  # a constant holds, or no start would be legal
            problem.addConstraint(_as_constraint(demand, scope), scope)
    states = []
    for solution in problem.getSolutionIter():
        run.budget.check()
        states.append(tuple(solution[index] for index in range(len(task.variables))))
    return sorted(states)


def _as_constraint(demand: Expr, scope: Sequence[int]) -> Callable[..., bool]:
    function = as_function([demand])
    return lambda *values: bool(function(dict(zip(scope, values, strict=True)))[0])


def _mutex_rules(task: Task) -> list[Rule]:
    """What a planning task knows of its impossible states."""
    rules = []
    for group in task.mutexes:
        facts = [build.member(task.var(index), (code,)) for index, code in group]
        pairs = [(task.variables[index], code) for index, code in group]
        names = [atom_text(v.name, (v.meanings or v.values)[c]) or f"¬{v.name}" for v, c in pairs]
        shown = " + ".join(names if len(names) <= 4 else [*names[:3], "…"])
        rules.append(Rule(f"{shown} ≤ 1", build.le(build.add(*facts), build.TRUE)))
    return rules
