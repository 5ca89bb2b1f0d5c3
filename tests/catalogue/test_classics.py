"""The seven founding puzzles, with the figures that textbooks give for them."""

import json
from collections import Counter
from itertools import product

import pytest

import cpsolve
from cpsolve._engines.registry import ENGINES
from cpsolve._model.rules import PuzzleRules
from tests.crosscheck.reference import Graph

on_every_engine = pytest.mark.parametrize("engine", ENGINES)


def all_states(rules):
    return list(product(*(range(f._low, f._high + 1) for f in rules.layout.scalars)))


@pytest.mark.parametrize(
    ("name", "states", "illegal", "impossible", "reachable", "edges", "operators"),
    [
        ("water-jug", 216, 0, 192, 16, 58, 6),
        ("wolf-goat-cabbage", 16, 6, 0, 10, 20, 8),
        ("matches", 8, 0, 0, 4, 8, 2),
        ("switches", 8, 0, 0, 8, 24, 3),
        ("missionaries", 32, 12, 2, 16, 34, 10),
        ("coins", 8, 0, 0, 8, 24, 3),
        ("hanoi", 9, 0, 0, 9, 24, 12),
    ],
)
def test_the_state_graph(name, states, illegal, impossible, reachable, edges, operators):
    rules = PuzzleRules(cpsolve.load(name))
    graph, every = Graph(rules), all_states(rules)
    assert len(every) == states
    assert sum(rules.forbidden_by(state) is not None for state in every) == illegal
    assert sum(rules.impossible_by(state) is not None for state in every) == impossible
    assert len(graph.edges) == reachable
    assert sum(map(len, graph.edges.values())) == edges
    assert len(rules.labels) == operators


def test_which_river_states_are_struck_out():
    rules = PuzzleRules(cpsolve.load("wolf-goat-cabbage"))
    illegal = {"".join(map(str, s)) for s in all_states(rules) if rules.forbidden_by(s)}
    assert illegal == {"0011", "0110", "0111", "1100", "1001", "1000"}

    rules = PuzzleRules(cpsolve.load("missionaries"))
    impossible = {state for state in all_states(rules) if rules.impossible_by(state)}
    legal = {state for state in all_states(rules) if not rules.forbidden_by(state)}
    assert impossible == {(3, 3, 0), (0, 0, 1)}
    assert legal - impossible - set(Graph(rules).edges) == {(0, 3, 0), (3, 0, 1)}


@on_every_engine
@pytest.mark.parametrize(
    ("name", "length", "plans"),
    [("water-jug", 7, 1), ("wolf-goat-cabbage", 7, 2), ("missionaries", 11, 4), ("hanoi", 3, 1)],
)
def test_optimal_plans(engine, name, length, plans):
    puzzle = cpsolve.load(name)
    one, counted = cpsolve.solve(puzzle, engine=engine), cpsolve.count(puzzle, engine=engine)
    assert (one.status, one.length, counted.count) == ("optimal", length, plans)


@on_every_engine
def test_loop_free_plans_of_the_jugs(engine):
    puzzle = cpsolve.load("water-jug")
    lengths = Counter(plan.cost for plan in cpsolve.plans(puzzle, engine=engine))
    assert lengths == dict(zip(range(7, 16), [1, 1, 2, 2, 3, 2, 1, 2, 2], strict=True))
    assert cpsolve.count(puzzle, all=True, horizon=10, engine=engine).count == 6


@on_every_engine
def test_the_jug_plans_state_by_state(engine, shared):
    expected = json.loads((shared / "answers" / "water-jug-plans.json").read_text())
    plans = cpsolve.plans(cpsolve.load("water-jug"), engine=engine)
    assert sorted([state["jug"] for state in plan.states] for plan in plans) == sorted(expected)


@on_every_engine
def test_what_the_hunter_carries(engine):
    plans = cpsolve.plans(cpsolve.load("wolf-goat-cabbage"), all_optimal=True, engine=engine)
    assert {" ".join(plan.moves) for plan in plans} == {
        "goat-> alone<- cabbage-> goat<- wolf-> alone<- goat->",
        "goat-> alone<- wolf-> goat<- cabbage-> alone<- goat->",
    }


@on_every_engine
@pytest.mark.parametrize(
    ("name", "parameters"), [("matches", {}), ("missionaries", {"missionaries": 4})]
)
def test_unsolvable_puzzles_end_without_a_horizon(engine, name, parameters):
    assert cpsolve.solve(cpsolve.load(name, **parameters), engine=engine).status == "unsolvable"


@on_every_engine
@pytest.mark.parametrize(
    ("name", "goal", "plans"),
    [("switches", "000", 7), ("switches", "111", 0), ("coins", "111", 7), ("coins", "000", 0)],
)
def test_exactly_three_moves(engine, name, goal, plans):
    result = cpsolve.count(cpsolve.load(name, goal=(goal,)), exactly=3, engine=engine)
    assert (result.count, result.status) == (plans, "optimal" if plans else "no-plan")
