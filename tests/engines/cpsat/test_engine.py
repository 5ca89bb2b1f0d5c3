"""What the CP-SAT engine proves by itself, with no help from conserved sums."""

from math import factorial

import pytest

import cpsolve
from cpsolve import Bool, Int, Puzzle, require
from cpsolve._core.budget import Budget
from cpsolve._core.question import Question, Scope
from cpsolve._core.run import Run
from cpsolve._engines.cpsat.engine import CpSatEngine
from cpsolve._engines.cpsat.options import Options
from cpsolve._solve.problems import task_problem


def engine_for(puzzle, question=None, **options):
    run = Run(Budget(time_limit=60))
    engine = CpSatEngine(task_problem(puzzle, run), question or Question(), run)
    engine.options = Options(**options)
    return engine


@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        ("matches", {}),
        ("missionaries", {"missionaries": 4}),
        ("jealous-husbands", {"couples": 4}),
        pytest.param(
            "knight-swap", {"start": "W.W/.../B.B", "goal": "W.B/.../B.W"}, marks=pytest.mark.long
        ),
    ],
)
def test_ends_on_small_unsolvable_puzzles(model, parameters):
    engine = engine_for(cpsolve.load(model, **parameters))
    assert list(engine.plans()) == []
    assert engine.run.progress.proof


def test_the_cheapest_plan_may_be_long_and_pass_a_free_cycle():
    p = Puzzle("detour", at=Int(0, 12), light=Bool())
    p.start(at=0, light=False)
    p.goal(at=12)

    @p.move(cost=5)
    def fly(s):
        s.at = 12

    @p.move(cost=0)
    def blink(s):
        s.light = not s.light

    @p.move(range(12), cost=lambda at: int(at % 3 == 0))
    def walk(s, at):
        require(s.at == at)
        s.at += 1

    result = cpsolve.solve(p)
    assert (result.status, result.cost) == ("optimal", 4)
    assert cpsolve.solve(p, horizon=11).cost == 5


def test_commuting_moves_need_no_horizon():
    nine = engine_for(cpsolve.load("lights-out", size=9))
    assert len(next(nine.plans()).moves) == 25
    five = engine_for(cpsolve.load("lights-out", size=5), Question(Scope.OPTIMAL))
    assert five.count().total == 4 * factorial(15)
    assert nine.run.progress.horizon is five.run.progress.horizon is None


def test_commuting_moves_beside_and_on_a_wide_field():
    p = Puzzle("dial", dial=Int(0, 10**9 - 1), idle=Int(0, 10**9))
    p.start(dial=0, idle=7)
    p.goal(dial=3 * 10**8, idle=7)

    @p.move()
    def turn(s):
        s.dial = (s.dial + 7 * 10**8) % 10**9

    engine = engine_for(p)
    assert len(next(engine.plans()).moves) == 9  # 9 * 7 ends in 3
    assert engine.run.progress.horizon is None
