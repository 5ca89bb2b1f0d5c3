"""The size of a task's state space, reachable or not."""

from math import factorial, prod

from cpsolve._task.task import Task


def count_states(task: Task) -> int:
    """How many states the variables admit. A permutation of n values gives n!."""
    cells = {cell for group in task.permutations for cell in group}
    sizes = (variable.size for i, variable in enumerate(task.variables) if i not in cells)
    return prod(sizes) * prod(factorial(len(group)) for group in task.permutations)
