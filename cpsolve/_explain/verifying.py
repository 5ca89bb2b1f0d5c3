"""`verify`: gives the checker a certificate, and the model in the form that its kind needs."""

import os
from copy import copy

from cpsolve._core.budget import LimitReached
from cpsolve._core.errors import CpsolveError
from cpsolve._core.progress import Phase
from cpsolve._core.rules import Rules
from cpsolve._core.run import Run
from cpsolve._core.watchdog import Watchdog
from cpsolve._explain.certificates import Verdict, check_closed_set, check_invariant
from cpsolve._formats import certificates
from cpsolve._model.puzzle import Puzzle
from cpsolve._model.rules import PuzzleRules
from cpsolve._solve.options import make_run
from cpsolve._solve.problems import Model, problem_of, task_problem
from cpsolve._solve.walking import Moves, states_after
from cpsolve._task.task import Variable
from cpsolve._wording.outcomes import stop_text


def verify(
    puzzle: Model,
    certificate: certificates.Path,
    *,
    after: Moves | None = None,
    time_limit: float | None = None,
) -> Verdict:
    """Check that the file, as `solve` wrote it, proves the puzzle unsolvable."""
    run = make_run(time_limit)
    try:
        with Watchdog(run.budget):
            return verify_file(puzzle, certificate, after, run)
    except LimitReached as limit:
        raise TimeoutError(f"the certificate was not checked: {stop_text(limit.stop)}") from None


def verify_file(model: Model, path: certificates.Path, after: Moves | None, run: Run) -> Verdict:
    if not isinstance(path, str | os.PathLike):
        raise CpsolveError(f"a certificate is given by its file's name, not as {path!r}")
    document = certificates.read_certificate(path)
    kind = document.get("kind")
    if kind == certificates.INVARIANT:
        problem = task_problem(model, run)
        if after is not None:
            problem = problem.starting_from(states_after(problem.rules, after, run))
        run.progress.phase = Phase.CHECKING_CERTIFICATE
        return check_invariant(document, problem.task, run.budget.check)
    if kind == certificates.CLOSED_SET:
        rules, variables = _untraced(model, run)
        if after is not None:
            rules.starts = states_after(rules, after, run)
        run.progress.phase = Phase.CHECKING_CERTIFICATE
        return check_closed_set(document, rules, variables, run.budget.check)
    return Verdict(False, None, f"there is no kind of proof called {kind!r}")


def _untraced(model: Model, run: Run) -> tuple[Rules, list[Variable]]:
    if not isinstance(model, Puzzle):
        problem = problem_of(model, run)
        return copy(problem.rules), list(problem.task.variables)
    rules = PuzzleRules(model)
    fields = zip(rules.layout.names, rules.layout.scalars, strict=True)
    return rules, [Variable(name, f._low, f._high, f._meanings) for name, f in fields]
