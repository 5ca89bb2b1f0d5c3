"""Counts the states that the fields admit, and the illegal ones, without listing them."""

from collections import Counter

from cpsolve._analysis.state_count import count_states
from cpsolve._core.run import Run
from cpsolve._task import build
from cpsolve._task.expr import Expr, postorder
from cpsolve._task.task import Task

_MAX_WORK = 300_000  # nodes of expressions that are rewritten, which takes a second or so

# What is left of a condition, and the values that the current permutation has used.
_Partial = tuple[Expr, frozenset[int]]


def count_illegal(task: Task, run: Run) -> int | None:
    """Fixes one variable after another, merging the choices that leave the same condition."""
    condition = build.any_of(rule.condition for rule in task.forbidden)
    group_of = {cell: group for group in task.permutations for cell in group}
    ways: Counter[_Partial] = Counter({(condition, frozenset()): 1})
    completions, illegal, work = count_states(task), 0, 0
    group, placed = None, 0
    for index in sorted(condition.variables):  # the cells of a permutation are neighbours
        is_same_group = index in group_of and group_of[index] is group
        group, placed = group_of.get(index), placed + 1 if is_same_group else 0
        variable = task.variables[index]
        completions //= variable.size - placed
        following: Counter[_Partial] = Counter()
        for (rest, used), number in ways.items():
            work += variable.size * len(postorder([rest]))
            if work > _MAX_WORK:
                return None
            used = used if is_same_group else frozenset()
            for value in (value for value in variable.values if value not in used):
                run.budget.check()
                left = build.substitute(rest, {index: build.const(value)})
                if left is build.TRUE:
                    illegal += number * completions
                elif left is not build.FALSE:
                    following[left, used | {value} if group else used] += number
        ways = following
    return completions if condition is build.TRUE else illegal
