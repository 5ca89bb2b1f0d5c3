"""Each technique of the CP-SAT engine, forced on or left out, against brute force."""

from dataclasses import replace
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpsolve._core.budget import Budget
from cpsolve._core.question import Scope
from cpsolve._core.run import Run
from cpsolve._engines.cpsat.engine import CpSatEngine
from cpsolve._engines.cpsat.operator_counting import OperatorCounting
from cpsolve._engines.cpsat.options import EAGER, TECHNIQUES
from cpsolve._engines.cpsat.task_analysis import TaskAnalysis
from tests.crosscheck import assert_agrees, cases, puzzles

FAMILIES = st.sampled_from(["mixed", "strips", "commuting", "symmetric"])


def engine_without(*techniques):
    return CpSatEngine.with_options(replace(EAGER, **dict.fromkeys(techniques, False)))


@pytest.mark.parametrize("scope", Scope, ids=lambda scope: scope.name.lower())
@settings(max_examples=12)
@given(data=st.data())
def test_every_technique_at_once(scope, data):
    assert_agrees(*data.draw(cases(data.draw(FAMILIES), scope=scope)), engine_without())


@settings(max_examples=40)
@given(data=st.data())
def test_without_some_techniques(data):
    """What one technique settles early, another never gets to try."""
    off = data.draw(st.sets(st.sampled_from(TECHNIQUES)))
    horizon = {"horizon": 6, "exactly": None} if "closed_set" in off else {}
    assert_agrees(*data.draw(cases(data.draw(FAMILIES), **horizon)), engine_without(*off))


@settings(max_examples=80)
@given(data=st.data())
def test_no_bound_exceeds_the_true_cost(data):
    sample = data.draw(puzzles(data.draw(FAMILIES)))
    graph, task = sample.graph, sample.problem.build_task(Budget())
    if not graph.goals or task is None:
        return
    costs = graph.cheapest_costs()
    optimum = min(costs[start] for start in graph.starts)
    lengths = [graph.depth[goal] for goal in graph.goals]
    analysis = TaskAnalysis(task, EAGER, Run())
    analysis.deepen()
    assert not analysis.is_hopeless
    assert analysis.least_cost() <= optimum
    assert analysis.least_length(0) <= min(lengths)
    assert all(analysis.next_length(length) == length for length in lengths)
    analysis.try_pattern_databases()
    for state in graph.depth:
        values = analysis.abstraction.values_in(state)
        if costs.get(state, inf) < inf:
            assert sum(table.at(values) for table in analysis.heuristic) <= costs[state]
    counting = OperatorCounting(analysis)
    counting.add_pairs()
    list(counting.solutions(0, Budget(5)))
    assert counting.bound <= optimum
    assert counting.longest_path is None or counting.longest_path >= max(lengths)
