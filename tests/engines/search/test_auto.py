import threading
from math import factorial

import pytest
from hypothesis import given, settings

import cpsolve
from cpsolve._engines import rival
from cpsolve._engines.search.engine import CompiledSearch
from cpsolve._engines.search.jit.runtime import OutOfMemory
from tests.crosscheck import assert_agrees, cases


def rivals():
    return [thread for thread in threading.enumerate() if thread.name in ("rival", "cp-sat")]


@pytest.fixture
def race_at_once(monkeypatch):
    for name in ("_SHARING_A_CORE", "_WITH_A_CORE"):
        monkeypatch.setattr(rival, name, rival._Manners(delay=0, python_share=100, niceness=0))


@pytest.fixture
def stuck_search(monkeypatch):
    def searching(self):
        while True:
            self.run.budget.check()
            threading.Event().wait(0.001)

    monkeypatch.setattr(CompiledSearch, "_searching", searching)


def test_a_small_puzzle_goes_to_search():
    result = cpsolve.solve(cpsolve.load("water-jug"), engine="auto")
    assert (result.engine, result.cost) == ("search", 7)


def test_commuting_moves_go_to_cpsat():
    result = cpsolve.count(cpsolve.load("lights-out", size=5), engine="auto")
    assert (result.engine, result.count) == ("cpsat", 4 * factorial(15))


def test_the_loser_is_stopped(race_at_once):
    result = cpsolve.solve(cpsolve.load("hanoi", disks=10), engine="auto")
    assert (result.engine, result.cost) == ("search", 1023)
    for thread in rivals():
        thread.join(5)
    assert not rivals()


def test_cpsat_is_named_when_it_wins(race_at_once, stuck_search):
    result = cpsolve.solve(cpsolve.load("water-jug"), all=True, limit=16, engine="auto")
    assert (result.engine, result.count) == ("cpsat", 16)


def test_a_winning_rival_answers_in_full(race_at_once, stuck_search):
    @settings(max_examples=20)
    @given(cases())
    def check(case):
        assert_agrees(*case, "auto", modes=["list"])

    check()


def test_a_close_race_is_answered_rightly(race_at_once):
    @settings(max_examples=25)
    @given(cases())
    def check(case):
        assert_agrees(*case, "auto")

    check()


@pytest.mark.parametrize("ask", [cpsolve.solve, cpsolve.count])
def test_cpsat_takes_over_when_search_runs_out_of_memory(ask, monkeypatch):
    def searching(self):
        raise OutOfMemory("the memory limit was reached")

    monkeypatch.setattr(CompiledSearch, "_searching", searching)
    result = ask(cpsolve.load("water-jug"), engine="auto")
    assert (result.engine, result.status, result.cost) == ("cpsat", "optimal", 7)
