"""Each lever, forced on or off, against brute force on generated puzzles."""

from math import inf

import pytest
from hypothesis import assume, given, settings

from cpsolve._core.question import Scope
from cpsolve._core.run import Run
from cpsolve._engines.search.estimates.choosing import PatternChooser
from cpsolve._engines.search.estimates.relaxation import relaxation_of
from cpsolve._engines.search.exploration import explore
from cpsolve._engines.search.jit.language import Words
from cpsolve._engines.search.jit.runtime import Runtime, buffer_of
from cpsolve._engines.search.kernels.landmark_cut import landmark_cut
from cpsolve._engines.search.kernels.patterns import look_up, rank_states
from cpsolve._engines.search.kernels.queue import NEVER
from cpsolve._engines.search.reversing import reversed_task
from cpsolve._engines.search.settings import Settings
from cpsolve._engines.search.space import Space
from cpsolve._task.evaluate import evaluate
from tests.crosscheck import assert_agrees, cases, puzzles
from tests.engines.search.support import engine_with

# Interpreted kernels check their indices, and pause often, which exercises resuming.
MODES = ["interpreted", "compiled"]
LEVERS = {
    "plain": {"strategies": ("blind",)},
    "tuned": {"strategies": ("blind",), "is_eager": True},
    "dijkstra": {"strategies": ("blind",), "goes_by_layers": False, "is_eager": True},
    "bytecode": {"indexes_guards": False, "merges_orderings": False, "drops_irrelevant": False},
    "small patterns": {"strategies": ("patterns",), "trial_states": 8},
    "patterns": {"strategies": ("patterns",)},
    "landmarks": {"strategies": ("landmarks",), "is_eager": True},
    "portfolio": {"is_eager": True, "trial_states": 16},
}


@settings(max_examples=40)
@given(cases())
def test_every_lever_answers_every_question(case):
    for mode in MODES:
        for lever in LEVERS.values():
            assert_agrees(*case, engine_with(mode=mode, **lever))


@settings(max_examples=60)
@given(cases(scope=Scope.ONE, exactly=None) | cases(scope=Scope.OPTIMAL, exactly=None))
def test_search_from_both_ends(case):
    for mode in MODES:
        assert_agrees(*case, engine_with(mode=mode, **LEVERS["tuned"]))


@settings(max_examples=60)
@given(cases(scope=Scope.ALL, unordered=True))
def test_merging_orderings_loses_no_multiset(case):
    assert_agrees(*case, engine_with(mode="interpreted"))


def estimates_of(space, states):
    """For each kind of estimate, a function of a packed state."""
    relaxation = relaxation_of(space.task, space.packing, space.runtime)
    yield lambda key: landmark_cut(relaxation, key)
    if databases := PatternChooser(space).improve(0, states):

        def by_patterns(key):
            rank_states(databases, key, 1, len(key))
            return look_up(databases, 0)

        yield by_patterns


@pytest.mark.parametrize("family", ["mixed", "strips"])
def test_no_estimate_exceeds_the_true_cost(family):
    informed = []

    @settings(max_examples=60)
    @given(puzzles(family))
    def check(sample):
        costs = sample.graph.cheapest_costs()
        space = Space(sample.problem.task, Runtime(Run(), "interpreted"), Settings(trial_states=12))
        for estimate in estimates_of(space, list(costs)):
            for state, cost in costs.items():
                value = estimate(buffer_of(Words, space.packing.pack(state)))
                assert (inf if value == NEVER else value) <= cost
                informed.append(value > 0)

    check()
    assert sum(informed) > len(informed) / 4


@settings(max_examples=50)
@given(puzzles())
def test_the_reversed_task_has_the_same_edges(sample):
    graph, task = sample.graph, reversed_task(sample.problem.task, Run())
    assume(task is not None)
    assert graph.goals == set(task.starts) & set(graph.edges)
    backward = set()
    for state in graph.edges:
        for move, case in task.cases():
            if all(evaluate(condition, state) for condition in case.guard):
                old = {index: evaluate(value, state) for index, value in case.effects.items()}
                backward.add((tuple(old.get(i, x) for i, x in enumerate(state)), move, state))
    forward = {(state, *edge) for state, edges in graph.edges.items() for edge in edges}
    assert {edge for edge in backward if edge[0] in graph.edges} == forward


@settings(max_examples=60)
@given(puzzles())
def test_exploration_agrees_with_the_rules(sample):
    graph, task = sample.graph, sample.problem.task
    costs = graph.cheapest_costs()
    live = [cost for cost in costs.values() if cost < inf]
    depths = list(graph.depth.values())
    for mode, is_eager in [("interpreted", False), ("compiled", True)]:
        found = explore(task, Run(), Settings(mode=mode, is_eager=is_eager))
        assert sorted(found.states()) == sorted(costs)
        assert (found.reachable, found.goals) == (len(costs), len(graph.goals))
        assert found.edges == sum(map(len, graph.edges.values()))
        assert found.depths == [depths.count(depth) for depth in range(max(depths) + 1)]
        assert found.dead_ends == len(costs) - len(live)
        assert found.used_moves == {move for edges in graph.edges.values() for move, _ in edges}
        assert found.fired_rules == fired_rules(task, costs)
        assert all(found.distance(s) == (None if c == inf else c) for s, c in costs.items())
        if live:
            assert found.hardest[1] == costs[found.hardest[0]] == max(live)
        else:
            assert found.hardest is None


def fired_rules(task, states):
    results = [
        [evaluate(case.effects[i], state) if i in case.effects else x for i, x in enumerate(state)]
        for state in states
        for _, case in task.cases()
        if all(evaluate(condition, state) for condition in case.guard)
    ]
    rules = enumerate(task.forbidden)
    return {n for n, rule in rules if any(evaluate(rule.condition, after) for after in results)}
