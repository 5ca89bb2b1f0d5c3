import io

import pytest

from tests.formats.samples import FEATURES, TOLLS, WALK

up = pytest.importorskip("unified_planning.shortcuts")

from unified_planning.engines import AnytimeGuarantee  # noqa: E402
from unified_planning.io import PDDLReader  # noqa: E402

from cpsolve.up import CpsolveEngine  # noqa: E402

up.get_environment().factory.add_engine("cpsolve", "cpsolve.up", "CpsolveEngine")
up.get_environment().credits_stream = None


def read(sample):
    return PDDLReader().parse_problem_string(sample.domain, sample.problem)


def solve(problem, **keywords):
    with up.OneshotPlanner(name="cpsolve") as planner:
        return planner.solve(problem, **keywords)


def is_valid(problem, plan):
    with up.PlanValidator(name="sequential_plan_validator") as validator:
        return validator.validate(problem, plan).status.name == "VALID"


def lamps():
    """Names that PDDL cannot hold, a Boolean assignment, and an action with no effect."""
    lamp = up.UserType("Lamp")
    problem = up.Problem("two lamps")
    on = problem.add_fluent("is On", default_initial_value=False, x=lamp)
    flip = up.InstantaneousAction("Flip!", x=lamp)
    flip.add_effect(on(flip.x), up.Not(on(flip.x)))
    problem.add_actions([flip, up.InstantaneousAction("wait")])
    for name in ("左", "右"):
        problem.add_goal(on(problem.add_object(name, lamp)))
    return problem


@pytest.mark.parametrize("feature", ["equality", "universal conditions", "conditional effects"])
def test_one_shot_gives_an_optimal_plan(feature):
    problem = read(FEATURES[feature])
    result = solve(problem)
    assert result.status.name == "SOLVED_OPTIMALLY"
    assert len(result.plan.actions) == FEATURES[feature].cost
    assert is_valid(problem, result.plan)


@pytest.mark.parametrize(("toll", "steps", "cost"), [("0", 3, "3"), ("4.25", 2, "7")])
def test_costs_count_and_may_be_fractions(toll, steps, cost):
    problem = read(TOLLS.edit("(toll b c) 0", f"(toll b c) {toll}"))
    assert CpsolveEngine.supports(problem.kind)
    result = solve(problem)
    assert len(result.plan.actions) == steps
    assert result.log_messages[0].message == f"a plan of cost {cost}"


def test_a_problem_built_in_python():
    problem, log = lamps(), io.StringIO()
    problem.add_quality_metric(up.MinimizeActionCosts({problem.action("Flip!"): 3}, default=1))
    assert CpsolveEngine.supports(problem.kind)
    assert is_valid(problem, solve(problem, output_stream=log).plan)
    assert log.getvalue() == "SOLVED_OPTIMALLY: a plan of cost 6\n"


@pytest.mark.parametrize(("params", "dearer"), [({}, 1), ({"all_optimal": True}, 0)])
def test_anytime_gives_plan_after_plan(params, dearer):
    problem = read(WALK)
    with up.AnytimePlanner(name="cpsolve", params=params) as planner:
        results = list(planner.get_solutions(problem))
    statuses = [result.status.name for result in results]
    assert statuses == ["SOLVED_OPTIMALLY"] * 2 + ["SOLVED_SATISFICING"] * dearer
    assert len({result.plan for result in results}) == len(results)
    assert all(is_valid(problem, result.plan) for result in results)
    assert not any(map(CpsolveEngine.ensures, AnytimeGuarantee))


def test_statuses_without_a_plan():
    assert solve(read(FEATURES["a goal against a mutex"])).status.name == "UNSOLVABLE_PROVEN"
    assert solve(read(WALK), timeout=0).status.name == "TIMEOUT"
    problem = lamps()
    problem.add_goal(up.FALSE())
    assert solve(problem).status.name == "UNSOLVABLE_PROVEN"


def test_a_problem_with_no_goal_has_the_empty_plan():
    problem = lamps()
    problem.clear_goals()
    assert solve(problem).plan.actions == []


@pytest.mark.filterwarnings("ignore:We cannot establish")
def test_what_cannot_be_taken_is_neither_claimed_nor_solved():
    numeric, invariant = lamps(), lamps()
    numeric.add_goal(up.LE(numeric.add_fluent("fuel", up.IntType(), default_initial_value=1), 0))
    invariant.add_state_invariant(up.Not(invariant.goals[0]))
    for problem in (numeric, invariant):
        assert not CpsolveEngine.supports(problem.kind)
        assert solve(problem).status.name == "UNSUPPORTED_PROBLEM"
