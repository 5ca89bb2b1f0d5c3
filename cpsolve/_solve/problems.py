"""From any kind of model to a Problem. Nothing is traced here."""

from cpsolve._core.errors import CpsolveError
from cpsolve._core.outcomes import NoTask, Obstacle
from cpsolve._core.rules import Rules
from cpsolve._core.run import Run
from cpsolve._model.puzzle import Puzzle
from cpsolve._model.rules import PuzzleRules
from cpsolve._task.problem import Problem, Source
from cpsolve._task.task import Variable

Model = Puzzle | Source | Problem


def problem_of(model: Model, run: Run) -> Problem:
    if isinstance(model, Problem):
        return model
    if isinstance(model, Source):
        return model.compile(run)
    if not isinstance(model, Puzzle):
        raise CpsolveError(f"expected a Puzzle, or what cpsolve.load returns, but got {model!r}")
    return traceable(PuzzleRules(model))


def traceable(rules: Rules) -> Problem:
    """The problem of a puzzle's rules, which are traced when an engine asks for a Task."""
    if not isinstance(rules, PuzzleRules):
        return Problem(rules, NoTask(Obstacle.UNBOUNDED_STATE))
    from cpsolve._solve.lazy_tracing import LazyTracer

    layout = rules.layout
    variables = tuple(
        Variable(name, field._low, field._high, field._meanings)
        for name, field in zip(layout.names, layout.scalars, strict=True)
    )
    return Problem(rules, LazyTracer(rules, variables), variables)


def task_problem(model: Model, run: Run) -> Problem:
    """The problem with its Task, for a verb that can do nothing without one."""
    from cpsolve._core.progress import Phase
    from cpsolve._wording.outcomes import no_task_text

    problem = problem_of(model, run)
    if not problem.has_task:
        run.progress.phase = Phase.TRACING
        problem.build_task(run.budget)
    if problem.no_task is not None:
        raise CpsolveError(no_task_text(problem.no_task))
    return problem
