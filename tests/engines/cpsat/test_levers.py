"""Each technique of the CP-SAT engine, forced on or left out, against brute force."""

from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpsolve._core.question import Scope
from cpsolve._core.run import Run
from cpsolve._engines.cpsat.counting import Counting
from cpsolve._engines.cpsat.engine import CpSatEngine
from cpsolve._engines.cpsat.levers import Levers
from cpsolve._engines.cpsat.study import Study
from tests.crosscheck import assert_agrees, cases, puzzles

SWITCHES = [field.name for field in fields(Levers) if field.type is bool]
FAMILIES = st.sampled_from(["mixed", "strips", "commuting"])


def engine_with(**levers):
    """Generated puzzles are too easy to reach the dear analyses unless those start at once."""
    return type("Engine", (CpSatEngine,), {"levers": Levers(patience=0, **levers)})


@pytest.mark.parametrize("scope", Scope, ids=lambda scope: scope.name.lower())
@settings(max_examples=100)
@given(data=st.data())
def test_every_lever_at_once(scope, data):
    assert_agrees(*data.draw(cases(data.draw(FAMILIES), scope=scope)), engine_with())


@settings(max_examples=30)
@given(cases(scope=Scope.ALL))
def test_a_listing_split_into_batches(case):
    assert_agrees(*case, engine_with(batch=3), ["list"])


@pytest.mark.parametrize("lever", SWITCHES)
@settings(max_examples=15)
@given(data=st.data())
def test_without_one_lever(lever, data):
    """What one lever settles early, another never gets to try."""
    horizon = {"horizon": 6, "exactly": None} if lever == "closure" else {}
    case = data.draw(cases(data.draw(FAMILIES), **horizon))
    assert_agrees(*case, engine_with(**{lever: False}))


@settings(max_examples=120)
@given(data=st.data())
def test_no_bound_exceeds_the_true_cost(data):
    sample = data.draw(puzzles(data.draw(FAMILIES)))
    if not sample.graph.goals:
        return
    costs = sample.graph.cheapest_costs()
    optimum = min(costs[start] for start in sample.graph.starts)
    study = Study(sample.problem.task, Levers(), Run())
    study.deepen()
    assert not study.is_hopeless
    assert study.least_cost() <= optimum
    assert study.least_length(0) <= min(sample.graph.depth[goal] for goal in sample.graph.goals)
    assert all(study.next_length(d) == d for d in map(sample.graph.depth.get, sample.graph.goals))
    counting = Counting(study)
    counting.add_pairs()
    assert all(bound <= optimum for bound, _ in counting.solutions(work=1))
