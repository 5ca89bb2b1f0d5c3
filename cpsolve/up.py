"""cpsolve as an engine of unified-planning. Register it with:

get_environment().factory.add_engine("cpsolve", "cpsolve.up", "CpsolveEngine")
"""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import closing
from fractions import Fraction
from math import lcm
from pathlib import Path
from typing import IO, Any

from cpsolve._core.errors import CpsolveError
from cpsolve._engines.registry import engine_named
from cpsolve._formats.pddl.translator import require_translator
from cpsolve._formats.sources import open_source
from cpsolve._solve.api import Options, make_driver
from cpsolve._solve.result import Plan
from cpsolve._task.problem import Source

try:
    from unified_planning import engines, io, model, plans
    from unified_planning.engines import mixins
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "cpsolve.up needs the extra 'up'; in a clone of cpsolve, run: pip install \".[up]\""
    ) from error

__all__ = ["CpsolveEngine"]

_Status = engines.PlanGenerationResultStatus

_FEATURES = (
    *("ACTION_BASED", "FLAT_TYPING", "HIERARCHICAL_TYPING", "EQUALITIES"),
    *("NEGATIVE_CONDITIONS", "DISJUNCTIVE_CONDITIONS"),
    *("EXISTENTIAL_CONDITIONS", "UNIVERSAL_CONDITIONS", "CONDITIONAL_EFFECTS", "FORALL_EFFECTS"),
    *("STATIC_FLUENTS_IN_BOOLEAN_ASSIGNMENTS", "FLUENTS_IN_BOOLEAN_ASSIGNMENTS"),
    *("PLAN_LENGTH", "ACTIONS_COST"),
    *("STATIC_FLUENTS_IN_ACTIONS_COST", "INT_NUMBERS_IN_ACTIONS_COST"),
    "REAL_NUMBERS_IN_ACTIONS_COST",
    "UNDEFINED_INITIAL_NUMERIC",  # an action whose cost is undefined cannot be taken
)


class CpsolveEngine(engines.Engine, mixins.OneshotPlannerMixin, mixins.AnytimePlannerMixin):  # type: ignore[misc]
    """One-shot, it gives an optimal plan. Anytime, it gives every loop-free plan, cheapest first.

    The parameters mean what the flags of the same names do.
    """

    def __init__(
        self,
        engine: str | None = None,
        *,
        all_optimal: bool = False,
        memory_limit: float | str | None = None,
    ) -> None:
        engines.Engine.__init__(self)
        mixins.OneshotPlannerMixin.__init__(self)
        mixins.AnytimePlannerMixin.__init__(self)
        engine_named(engine)
        require_translator()
        self._options = Options(engine=engine, memory_limit=memory_limit)
        self._listing = Options(all_optimal=all_optimal, all=not all_optimal)

    @property
    def name(self) -> str:
        return "cpsolve"

    @staticmethod
    def supported_kind() -> model.ProblemKind:
        return model.ProblemKind(_FEATURES, version=3)

    @staticmethod
    def supports(problem_kind: model.ProblemKind) -> bool:
        return bool(problem_kind <= CpsolveEngine.supported_kind())

    @staticmethod
    def satisfies(optimality_guarantee: engines.OptimalityGuarantee) -> bool:
        return True

    def _solve(
        self,
        problem: Any,
        heuristic: object = None,
        timeout: float | None = None,
        output_stream: IO[str] | None = None,
    ) -> engines.PlanGenerationResult:
        if heuristic is not None:
            warnings.warn("cpsolve ignores the heuristic", stacklevel=3)
        (result,) = self._results(problem, Options(time_limit=timeout), output_stream)
        return result

    def _get_solutions(
        self, problem: Any, timeout: float | None = None, output_stream: IO[str] | None = None
    ) -> Iterator[engines.PlanGenerationResult]:
        return self._results(problem, {**self._listing, "time_limit": timeout}, output_stream)

    def _results(
        self, problem: Any, options: Options, stream: IO[str] | None
    ) -> Iterator[engines.PlanGenerationResult]:
        for status, plan, message in _outcomes(problem, {**self._options, **options}):
            if stream is not None:
                print(f"{status.name}: {message}", file=stream)
            log = [engines.LogMessage(engines.LogLevel.INFO, message)]
            yield engines.PlanGenerationResult(status, plan, self.name, log_messages=log)


def _outcomes(problem: Any, options: Options) -> Iterator[tuple[Any, Any, str]]:
    """A status, a plan and a message for each plan; then, unless all went well, why not."""
    # The caller may have skipped the check, and PDDL would silently drop some of these.
    beyond = problem.kind.features - set(_FEATURES)
    if len(getattr(problem, "quality_metrics", ())) > 1:
        beyond.add("several metrics")
    if beyond:
        yield _Status.UNSUPPORTED_PROBLEM, None, f"cpsolve cannot take {', '.join(sorted(beyond))}"
        return
    if any(goal.simplify().is_false() for goal in problem.goals):
        yield _Status.UNSOLVABLE_PROVEN, None, "the goal is false in every state"
        return
    try:
        pddl = _Pddl(problem)
        driver = make_driver(pddl.source(), options)
        with closing(driver.plans()) as found:
            for plan in found:
                is_optimal = driver.best is not None and plan.cost == driver.best.cost
                status = _Status.SOLVED_OPTIMALLY if is_optimal else _Status.SOLVED_SATISFICING
                yield status, pddl.plan(plan), f"a plan of cost {pddl.cost(plan)}"
    except CpsolveError as error:
        if error.place is None:  # the fault is in the call, not in the problem
            raise
        yield _Status.UNSUPPORTED_PROBLEM, None, error.message
        return
    result = driver.result([])
    reason = result.reason or ""
    if result.status == "unsolvable":
        yield _Status.UNSOLVABLE_PROVEN, None, reason
    elif result.status == "feasible":
        yield _Status.SOLVED_SATISFICING, pddl.plan(result.plans[0]), reason
    elif not result.complete:
        yield _Status.MEMOUT if "memory" in reason else _Status.TIMEOUT, None, reason


class _Pddl:
    """A problem on its way to PDDL, and plans on their way back."""

    def __init__(self, problem: model.Problem) -> None:
        self._problem = problem
        # The writer spoils an action with no effects, and no loop-free plan can hold one.
        active = problem.clone()
        actions = [action for action in active.actions if getattr(action, "effects", ())]
        active.clear_actions()
        active.add_actions(actions)
        self._unit = Fraction(1, _make_costs_whole(active))
        self._writer = io.PDDLWriter(
            active, needs_requirements=False, rewrite_bool_assignments=True
        )

    def source(self) -> Source:
        with tempfile.TemporaryDirectory(prefix="cpsolve-") as folder:
            domain, problem = Path(folder, "domain.pddl"), Path(folder, "problem.pddl")
            domain.write_text(self._writer.get_domain(), "utf-8")
            problem.write_text(self._writer.get_problem(), "utf-8")
            return open_source(domain, problem)

    def cost(self, plan: Plan) -> Fraction:
        return plan.cost * self._unit

    def plan(self, plan: Plan) -> plans.SequentialPlan:
        problem, steps = self._problem, []
        for move in plan.moves:
            action, *objects = (self._writer.get_item_named(word).name for word in move.split())
            steps.append(problem.action(action)(*map(problem.object, objects)))
        return plans.SequentialPlan(steps, problem.environment)


def _make_costs_whole(problem: Any) -> int:
    """Multiply every cost by the least number that leaves no fraction, and return that number."""
    metric = next((m for m in problem.quality_metrics if m.is_minimize_action_costs()), None)
    if metric is None:
        return 1
    given = {action: metric.get_action_cost(action) for action in problem.actions}
    costs = {action: cost.simplify() for action, cost in given.items() if cost is not None}
    # Any numeric fluent is a static cost, since no other kind is supported.
    numbers = {
        holder: Fraction(value.constant_value())
        for holder, value in (costs | problem.initial_values).items()
        if value.is_int_constant() or value.is_real_constant()
    }
    scale = lcm(*(number.denominator for number in numbers.values()))
    for holder, number in numbers.items():
        if holder in costs:
            costs[holder] = int(number * scale)
        else:
            problem.set_initial_value(holder, int(number * scale))
    problem.clear_quality_metrics()
    problem.add_quality_metric(model.MinimizeActionCosts(costs, 0, problem.environment))
    return scale
