"""Every engine, the oracle included, against brute force on generated puzzles."""

import pytest
from hypothesis import given, settings

from cpsolve._core.question import Scope
from cpsolve._engines.registry import ENGINES
from tests.crosscheck import assert_agrees, assert_task_matches_rules, cases, puzzles
from tests.crosscheck.generator import FAMILIES


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("scope", Scope, ids=lambda scope: scope.name.lower())
def test_every_question(engine, scope):
    @settings(max_examples=40)
    @given(cases(scope=scope))
    def check(case):
        assert_agrees(*case, engine)

    check()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("family", FAMILIES[1:])
def test_puzzles_that_engines_treat_specially(engine, family):
    @settings(max_examples=25)
    @given(cases(family))
    def check(case):
        assert_agrees(*case, engine)

    check()


@settings(max_examples=150)
@given(puzzles("mixed"))
def test_the_traced_task_means_what_the_rules_mean(sample):
    assert_task_matches_rules(sample)
