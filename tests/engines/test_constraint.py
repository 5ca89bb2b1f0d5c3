"""What the cross-check's small puzzles cannot show of the python-constraint engine."""

import cpsolve
from cpsolve import Int, Puzzle


def solve(puzzle, **options):
    return cpsolve.solve(puzzle, engine="constraint", **options)


def test_a_deep_plan():
    assert solve(cpsolve.load("hanoi", disks=6)).length == 2**6 - 1


def test_the_search_that_prunes_is_counted():
    stats = solve(cpsolve.load("hanoi", disks=3)).stats
    assert stats["visited"] == 3**3
    assert stats["expanded"] >= 3**3 - 2**3  # all that are nearer than the goal


def test_free_cycles_in_a_wide_field_do_not_delay_the_proof():
    p = Puzzle("wide", x=Int(0, 10**9), dial=Int(0, 2))
    p.start(x=0, dial=0)
    p.goal(x=3)

    @p.move()
    def advance(s):
        s.x += 1

    @p.move(cost=0)
    def spin(s):
        s.dial = (s.dial + 1) % 3

    result = solve(p)
    assert (result.status, result.cost) == ("optimal", 3)


def test_the_time_limit_reaches_the_solver():
    result = solve(cpsolve.load("hanoi", disks=4), all=True, count=True, time_limit=0.5)
    assert not result.complete
    assert "time limit" in result.reason


def test_the_memory_limit_keeps_the_bound():
    result = solve(cpsolve.load("sliding-tiles"), memory_limit=1)
    assert (result.status, "memory limit" in result.reason) == ("unknown", True)
    assert 0 < result.lower_bound <= 31
