"""Generated puzzles, and the check that an engine answers them as brute force does.

@given(cases())
def test_my_engine(case):
    assert_agrees(*case, engine="cpsat")
"""

from tests.crosscheck.agreement import assert_agrees, assert_task_matches_rules
from tests.crosscheck.samples import Sample
from tests.crosscheck.strategies import cases, puzzles

__all__ = ["Sample", "assert_agrees", "assert_task_matches_rules", "cases", "puzzles"]
