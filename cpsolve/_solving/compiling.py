"""From any kind of model to a Problem."""

from cpsolve._core.errors import CpsolveError
from cpsolve._core.run import Run
from cpsolve._modeling.puzzle import Puzzle
from cpsolve._task.problem import Problem, Source

Model = Puzzle | Source | Problem


def compile_model(model: Model, run: Run) -> Problem:
    """Every engine starts here, so a wrong model is refused on all of them alike."""
    if isinstance(model, Problem):
        return model
    if isinstance(model, Source):
        return model.compile(run)
    if not isinstance(model, Puzzle):
        raise CpsolveError(f"expected a Puzzle, or what cpsolve.load returns, but got {model!r}")
    from cpsolve._tracing.compiler import compile_puzzle

    run.phase = "tracing the rules"
    return compile_puzzle(model, run)
