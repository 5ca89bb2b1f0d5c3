"""Every engine, the oracle included, against brute force on generated puzzles."""

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

from cpsolve._core.question import Scope
from cpsolve._engines.registry import ENGINES
from tests.crosscheck import assert_agrees, assert_task_matches_rules, cases, puzzles


def assert_all_engines_agree(case):
    for engine in ENGINES:
        note(f"engine: {engine}")
        assert_agrees(*case, engine)


@pytest.mark.parametrize("scope", Scope, ids=lambda scope: scope.name.lower())
@settings(max_examples=50)
@given(data=st.data())
def test_every_question(scope, data):
    assert_all_engines_agree(data.draw(cases(scope=scope)))


@pytest.mark.parametrize("family", ["strips", "commuting"])
@settings(max_examples=25)
@given(data=st.data())
def test_puzzles_that_engines_treat_specially(family, data):
    assert_all_engines_agree(data.draw(cases(family)))


@settings(max_examples=80)
@given(puzzles("mixed"))
def test_the_traced_task_means_what_the_rules_mean(sample):
    assert_task_matches_rules(sample)
