"""What it means for an engine, or the tracer, to be right."""

from collections import Counter
from itertools import product
from math import prod
from random import Random

from cpsolve._core.budget import Budget
from cpsolve._core.question import Scope
from cpsolve._core.rules import Refusal
from cpsolve._core.run import Run
from cpsolve._solve.choice import EngineChoice
from cpsolve._solve.driver import Driver
from cpsolve._solve.problems import task_problem
from cpsolve._task.evaluate import evaluate
from tests.crosscheck.reference import Graph, answer
from tests.crosscheck.samples import Sample


class OutOfTime(AssertionError):
    """These questions take milliseconds, so an engine that reaches the limit is at fault."""


def assert_agrees(model, question, engine, modes=("list", "count"), time_limit=60):
    """The engine lists and counts what brute force does, and claims nothing false on the way.

    The model is a Sample, a Puzzle or a Problem. The engine is a name or an Engine class.
    Returns the effort that the engine recorded, which tells what ran.
    """
    if isinstance(model, Sample):
        problem, graph = model.problem, model.graph
    else:
        problem = task_problem(model, Run())
        graph = Graph(problem.rules)
    expected, effort = answer(graph, question), Counter()
    choice = EngineChoice(engine) if isinstance(engine, str) else EngineChoice("dfs", kind=engine)
    for mode in modes:
        if mode == "count" and question.scope is Scope.ONE:
            continue
        run = Run(Budget(time_limit))
        driver = Driver(problem, question, choice, run, engine_only=True)
        costs = _costs_due(expected, question)
        plans = list(driver.plans()) if mode == "list" else driver.count()
        if not driver.complete:
            raise OutOfTime(f"no answer: {driver.stop}")
        if mode == "list":
            _check_listing(plans, expected, costs, question)
        _check_result(driver, costs, graph)
        effort += run.progress.effort
    return effort


def _identity(route, question):
    return (route.start, tuple(sorted(route.moves))) if question.unordered else route


def _costs_due(expected, question):
    """The cost of each plan that a listing must hold, in order."""
    distinct = {_identity(route, question): cost for route, cost in expected.items()}
    return sorted(distinct.values())[: 1 if question.scope is Scope.ONE else question.limit]


def _check_listing(plans, expected, costs, question):
    routes = [plan._route for plan in plans]
    extra = [route for route in routes if route not in expected]
    assert not extra, f"plans that the question does not admit: {extra[:3]}"
    listed = {_identity(route, question) for route in routes}
    assert len(listed) == len(routes), "a plan came twice"
    lost = [route for route in expected if _identity(route, question) not in listed]
    found = [plan.cost for plan in plans]
    assert found == costs, f"the plans cost {found}, not {costs}; not listed: {lost[:3]}"


def _check_result(driver, costs, graph):
    result, question, run = driver.result(), driver.question, driver.run
    assert result.count == len(costs), f"counted {result.count}, not {len(costs)}"
    assert not (run.progress.proof and graph.goals), f"a false proof: {run.progress.proof}"
    if costs:
        assert (result.status, result.cost) == ("optimal", costs[0]), f"{result}, not {costs[0]}"
        assert run.progress.lower_bound <= costs[0], (
            f"the bound {run.progress.lower_bound} exceeds {costs[0]}"
        )
    else:
        is_bounded = question.min_cost or {question.max_length, question.max_cost} != {None}
        assert result.status == ("no-plan" if is_bounded else "unsolvable"), result


def assert_task_matches_rules(sample):
    """On every admitted state, the traced Task does what the plain rules do."""
    rules, task = sample.rules, sample.problem.task
    assert task.starts == rules.starts
    assert [(m.label, m.cost) for m in task.moves] == [*zip(rules.labels, rules.costs, strict=True)]
    for state in admitted_states(sample):
        where = rules.summary(state)
        assert not task.is_forbidden(state), f"wrongly forbidden: {where}"
        assert bool(evaluate(task.goal, state)) == rules.is_goal(state), f"the goal in {where}"
        for index, move in enumerate(task.moves):
            after = rules.apply(state, index)
            after = None if isinstance(after, Refusal) else after
            assert task.apply(state, index) == after, f"{move.label} in {where}"
            open_cases = [c for c in move.cases if all(evaluate(g, state) for g in c.guard)]
            assert len(open_cases) <= 1, f"two cases of {move.label} apply in {where}"


def admitted_states(sample, most=400):
    """All of them where they are few. Otherwise the reachable ones, and a sample."""
    rules, rng = sample.rules, Random(0)
    domains = [range(scalar._low, scalar._high + 1) for scalar in rules.layout.scalars]
    if prod(map(len, domains)) <= 10 * most:
        states = product(*domains)
    else:
        reached = list(sample.graph.depth)
        states = {*reached}
        for _ in range(most):
            near = zip(rng.choice(reached), domains, strict=True)
            states.add(tuple(_near_or_anywhere(rng, value, domain) for value, domain in near))
    return [
        state
        for state in states
        if not rules.layout.broken_permutation(state)
        and rules.impossible_by(state) is None
        and rules.forbidden_by(state) is None
    ]


def _near_or_anywhere(rng, value, domain):
    choice = rng.choice([value, value - 1, value + 1, rng.choice(domain)])
    return choice if choice in domain else value
