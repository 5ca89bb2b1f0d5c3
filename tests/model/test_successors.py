"""Puzzles from a successors function or a textbook problem."""

from math import comb

import pytest

import cpsolve
from cpsolve import Puzzle

on_every_engine = pytest.mark.parametrize("engine", [None, "cpsat", "search", "dfs", "constraint"])


def lattice(size):
    def successors(at):
        if at[0] < size:
            yield "east", (at[0] + 1, at[1])
        if at[1] < size:
            yield "north", (at[0], at[1] + 1)

    return Puzzle.from_successors((0, 0), successors, lambda at: at == (size, size))


def doubling(target):
    return Puzzle.from_successors(1, lambda n: [("double", 2 * n), ("add", n + 3)], target.__eq__)


@on_every_engine
def test_plans_are_counted_and_forbid_gets_the_state(engine):
    p = lattice(3)
    assert cpsolve.count(p, engine=engine).count == comb(6, 3)
    p.forbid("above the diagonal", lambda at: at[1] > at[0])
    assert cpsolve.count(p, engine=engine).count == comb(6, 3) // 4


@on_every_engine
def test_successors_with_one_label_are_different_moves(engine):
    p = Puzzle.from_successors(0, lambda n: [("go", 1, 2), ("go", 1, 2), ("go", 2, 1)], bool)
    assert [plan.cost for plan in cpsolve.plans(p, engine=engine)] == [1, 2, 2]


def test_an_endless_space_gives_a_plan_a_bounded_proof_or_unknown():
    assert cpsolve.solve(doubling(10)).plans[0].states[-1] == {"state": 10}
    assert cpsolve.solve(doubling(9), horizon=6).status == "no-plan"
    assert cpsolve.solve(doubling(9), max_cost=6).status == "no-plan"
    result = cpsolve.solve(doubling(9), time_limit=0.3)
    assert (result.status, result.complete) == ("unknown", False)


def test_an_endless_space_ends_at_the_memory_limit():
    result = cpsolve.solve(doubling(9), memory_limit=8)
    assert (result.status, result.reason) == ("unknown", "the memory limit of 8 MB was reached")


def test_cpsat_says_that_it_tabulates_and_stops_at_its_limit(caplog, monkeypatch):
    assert cpsolve.solve(lattice(2), engine="cpsat").engine == "cpsat"
    assert "table of their 9 reachable states" in caplog.text
    monkeypatch.setattr("cpsolve._core.limits.MAX_TABULATED_STATES", 50)
    assert cpsolve.solve(doubling(9), engine="cpsat").status == "unknown"


class Base:
    initial = "a"

    def actions(self, state):
        return {"a": "bc", "b": "c"}.get(state, "")

    def result(self, state, action):
        return action

    def goal_test(self, state):
        raise NotImplementedError

    def path_cost(self, so_far, state, action, after):
        return so_far + 1


class ThirdEdition(Base):
    def goal_test(self, state):
        return state == "c"

    def path_cost(self, so_far, state, action, after):
        return so_far + (5.0 if (state, after) == ("a", "c") else 2)

    def h(self, node):
        return {"a": 4, "b": 2, "c": 0}[node.state]


class FourthEdition(Base):
    def is_goal(self, state):
        return state == "c"

    def action_cost(self, state, action, after):
        return 5 if (state, after) == ("a", "c") else 2


@pytest.mark.parametrize("problem", [ThirdEdition(), FourthEdition()])
@pytest.mark.parametrize("engine", [None, "astar"])
def test_a_textbook_problem(problem, engine):
    result = cpsolve.solve(Puzzle.from_problem(problem), engine=engine)
    assert (result.status, result.cost, result.plans[0].moves) == ("optimal", 4, ["b", "c"])
