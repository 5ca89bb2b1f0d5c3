"""Every engine, the oracle included, against brute force on generated puzzles."""

from unittest.mock import patch

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

from cpsolve._core.question import Scope
from cpsolve._engines.registry import ENGINES
from cpsolve._tracing.compiler import _Compiler
from cpsolve._tracing.tracer import Mode
from tests.crosscheck import assert_agrees, assert_task_matches_rules, cases, puzzles
from tests.crosscheck.samples import Sample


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


@settings(max_examples=80)
@given(puzzles("mixed"))
def test_rewritten_rules_mean_the_same_without_the_audit(sample):
    """Small rules are seldom rewritten, and the audit would hide a fault by tracing again."""
    with patch.multiple(_Compiler, first_mode=Mode.MERGING, _passes=lambda *_: True):
        assert_task_matches_rules(Sample(sample.source))
