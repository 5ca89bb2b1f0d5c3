"""Whether an engine that needs a Task gets a trace or a table."""

import cpsolve
from cpsolve._core.run import Run
from cpsolve._solve import problems


def test_a_trace_that_outlasts_its_forecast_gives_way_to_a_table(monkeypatch):
    run, turns = Run(), iter(range(3))
    problem = problems.problem_of(cpsolve.load("water-jug"), run)
    monkeypatch.setattr(problems, "try_task", lambda *_: next(turns) < 0)
    monkeypatch.setattr(problem.builder, "seconds_left", lambda: 0.01)
    monkeypatch.setattr(problems, "_PATIENCE", -1)
    assert not problems.can_trace(problem, run)
