"""The guess at tracing's remaining time."""

from pytest import approx

from cpsolve._tracing.forecast import Forecast


def test_a_slow_first_move_foretells_its_functions_others():
    alone, first = Forecast(10), Forecast(10)
    first.moves_alike = 9
    assert first.seconds_left(0.01, 0.5) == alone.seconds_left(0.01, 0.5)  # it may be a cold start
    # A quarter of its work took 1 s, so each of the others takes 4 s.
    assert first.seconds_left(1, 0.5) - alone.seconds_left(1, 0.5) == approx(9 * 4)


def test_one_slow_rule_among_quick_ones_foretells_nothing():
    forecast = Forecast(105)
    for spent in (0.001, 0.002, 1.002, 1.003, 1.004):
        forecast.finish_rule(spent)
    assert forecast.seconds_left(1.004, 0) < 0.3
