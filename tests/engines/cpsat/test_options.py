"""Each technique of the CP-SAT engine, forced on or left out, against brute force."""

from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpsolve._core.question import Scope
from cpsolve._core.run import Run
from cpsolve._engines.cpsat.engine import CpSatEngine
from cpsolve._engines.cpsat.operator_counting import OperatorCounting
from cpsolve._engines.cpsat.options import Options
from cpsolve._engines.cpsat.task_analysis import TaskAnalysis
from tests.crosscheck import assert_agrees, cases, puzzles

SWITCHES = [field.name for field in fields(Options) if field.type is bool]
FAMILIES = st.sampled_from(["mixed", "strips", "commuting"])


def engine_with(**options):
    """Generated puzzles are too easy to reach the dear analyses unless those start at once."""
    return type("Engine", (CpSatEngine,), {"options": Options(patience=0, **options)})


@pytest.mark.parametrize("scope", Scope, ids=lambda scope: scope.name.lower())
@settings(max_examples=100)
@given(data=st.data())
def test_every_option_at_once(scope, data):
    assert_agrees(*data.draw(cases(data.draw(FAMILIES), scope=scope)), engine_with())


@settings(max_examples=30)
@given(cases(scope=Scope.ALL))
def test_a_listing_split_into_batches(case):
    assert_agrees(*case, engine_with(batch=3), ["list"])


@pytest.mark.parametrize("option", SWITCHES)
@settings(max_examples=15)
@given(data=st.data())
def test_without_one_option(option, data):
    """What one option settles early, another never gets to try."""
    horizon = {"horizon": 6, "exactly": None} if option == "closed_set" else {}
    case = data.draw(cases(data.draw(FAMILIES), **horizon))
    assert_agrees(*case, engine_with(**{option: False}))


@settings(max_examples=120)
@given(data=st.data())
def test_no_bound_exceeds_the_true_cost(data):
    sample = data.draw(puzzles(data.draw(FAMILIES)))
    if not sample.graph.goals:
        return
    costs = sample.graph.cheapest_costs()
    optimum = min(costs[start] for start in sample.graph.starts)
    analysis = TaskAnalysis(sample.problem.task, Options(), Run())
    analysis.deepen()
    assert not analysis.is_hopeless
    assert analysis.least_cost() <= optimum
    assert analysis.least_length(0) <= min(sample.graph.depth[goal] for goal in sample.graph.goals)
    assert all(
        analysis.next_length(d) == d for d in map(sample.graph.depth.get, sample.graph.goals)
    )
    counting = OperatorCounting(analysis)
    counting.add_pairs()
    assert all(bound <= optimum for bound, _ in counting.solutions(work=1))
