"""`check`: replays a plan on the model's own rules, and says what is wrong with it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cpsolve._core.budget import LimitReached
from cpsolve._core.errors import CpsolveError
from cpsolve._core.progress import Phase
from cpsolve._core.question import Question
from cpsolve._core.rules import Rules, State
from cpsolve._core.run import Run
from cpsolve._core.watchdog import Watchdog
from cpsolve._engines.registry import engine_named
from cpsolve._formats.plan_files import read_plan_file
from cpsolve._solve.driver import Driver
from cpsolve._solve.options import make_run
from cpsolve._solve.problems import Model, problem_of
from cpsolve._solve.result import Plan
from cpsolve._solve.typed_moves import MoveReader, Step
from cpsolve._solve.walking import Moves, legal_labels, read_moves, walk
from cpsolve._task.problem import Problem
from cpsolve._wording.outcomes import stop_text

PlanFile = str | os.PathLike[str]


@dataclass(frozen=True)
class Check:
    """The verdict on a plan. Its attributes are the keys of ``check --json``."""

    valid: bool
    length: int
    reason: str | None = None  # why the plan is not valid, or why the optimum is not known
    # Of a plan that is not valid:
    step: int | None = None  # the first illegal one, from 1; None if it only ends short of a goal
    move: str | None = None
    state: dict[str, object] | None = None  # before that step, or at the end
    legal_moves: list[str] | None = None
    # Of a valid plan:
    cost: int | None = None
    optimal_cost: int | None = None
    lower_bound: int | None = None
    excess: int | None = None  # over the optimal cost
    _state: State | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.valid


def check(
    puzzle: Model,
    plan: Moves | Plan | None = None,
    *,
    plan_file: PlanFile | None = None,
    engine: str = "auto",
    time_limit: float | None = None,
    memory_limit: float | str | None = None,
) -> Check:
    """Replay typed moves, a list of labels or a plan file, and compare its cost with the best."""
    run = make_run(time_limit, memory_limit)
    moves = plan.moves if isinstance(plan, Plan) else plan
    try:
        with Watchdog(run.budget):
            return check_plan(problem_of(puzzle, run), moves, plan_file, engine, run)
    except LimitReached as limit:
        raise TimeoutError(f"the plan was not checked: {stop_text(limit.stop)}") from None


def check_plan(
    problem: Problem, moves: Moves | None, path: PlanFile | None, engine: str, run: Run
) -> Check:
    engine_named(engine)
    if moves is not None and path is None:
        steps = read_moves(problem.rules, moves, "--plan")
    elif moves is None and path is not None:
        steps = _read_file(problem.rules, path)
    else:
        raise CpsolveError('give the plan either as --plan "MOVES" or as --plan-file FILE')
    run.progress.phase = Phase.REPLAYING
    verdict = _replay(problem.rules, steps, run)
    return _compared(verdict, problem, engine, run) if verdict else verdict


def _read_file(rules: Rules, path: PlanFile) -> list[Step]:
    reader = MoveReader(rules.labels)
    steps: list[Step] = []
    for line in read_plan_file(path, rules.labels):
        steps += reader.read(line.move, f"{path}:{line.number}", len(steps) + 1)
    return steps


def _replay(rules: Rules, steps: Sequence[Step], run: Run) -> Check:
    reached, stumble = walk(rules, steps, run)
    if stumble is not None:
        state = stumble.state
        verdict = Check(False, len(steps), stumble.cause, stumble.number, stumble.label)
    elif costs := [cost for end, cost in reached.items() if rules.is_goal(end)]:
        return Check(True, len(steps), cost=min(costs))
    else:
        state = next(iter(reached))
        verdict = Check(False, len(steps), "every move is legal, but the last state is not a goal")
    legal = legal_labels(rules, state)
    return replace(verdict, state=rules.describe(state), legal_moves=legal, _state=state)


def _compared(verdict: Check, problem: Problem, engine: str, run: Run) -> Check:
    """The verdict on a valid plan, with what can be proven about the optimum."""
    assert verdict.cost is not None
    # The plan itself shows that there is one, so no time goes into disproving that.
    driver = Driver(
        problem, Question(), engine, run.within(run.budget.side_question()), engine_only=True
    )
    try:
        result = driver.result(list(driver.plans()))
    except CpsolveError as error:  # the engine cannot take this model, yet the plan is valid
        return replace(verdict, lower_bound=run.progress.lower_bound, reason=str(error))
    if result.lower_bound is None or result.lower_bound > verdict.cost:
        raise RuntimeError(f"{result.engine} missed a valid plan of cost {verdict.cost}")
    verdict = replace(verdict, lower_bound=result.lower_bound)
    if result.status == "optimal" or result.lower_bound == verdict.cost:
        best = result.lower_bound
        return replace(verdict, optimal_cost=best, excess=(verdict.cost or 0) - best)
    return replace(verdict, reason=result.reason)
