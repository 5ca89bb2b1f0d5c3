"""Builds a Task with the audit off, and compares it with the rules in every state."""

from functools import partial
from itertools import product
from unittest.mock import patch

from cpsolve._core.budget import Budget
from cpsolve._core.run import Run
from cpsolve._solve.problems import problem_of
from cpsolve._task.evaluate import evaluate
from cpsolve._tracing.compiler import PuzzleTracer
from cpsolve._tracing.tracer import Mode

MODES = [Mode.FORKING, Mode.MERGING]


def traced(puzzle, mode=Mode.FORKING, is_audited=True):
    problem = problem_of(puzzle, Run(Budget()))
    with patch.multiple(PuzzleTracer, first_mode=mode, is_audited=is_audited):
        problem.build_task(Budget(20))
    return problem


def assert_exact(problem, ignoring=None):
    """Where the Task admits a state the rules do not fail, and just one case gives their result."""
    assert problem.no_task is None, problem.no_task
    task, rules = problem.task, problem.rules
    ranges = [variable.values for variable in task.variables]
    if ignoring is not None:  # a variable that no rule reads
        ranges[ignoring] = ranges[ignoring][:1]
    for state in filter(partial(evaluate, task.admitted()), product(*ranges)):
        results = [
            (
                move,
                tuple(
                    evaluate(case.effects[i], state) if i in case.effects else x
                    for i, x in enumerate(state)
                ),
            )
            for move, case in task.cases()
            if all(evaluate(part, state) for part in case.guard)
        ]
        assert sorted(results) == sorted(rules.successors(state)), rules.summary(state)
        assert evaluate(task.goal, state) == rules.is_goal(state), rules.summary(state)
