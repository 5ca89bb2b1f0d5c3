"""Screening moves by their opening requirements never changes the successors."""

from collections import defaultdict

import pytest
from hypothesis import given, settings

from cpsolve import Data, Int, List, Puzzle, require
from cpsolve._model.preconditions import screen_for
from cpsolve._model.rules import PuzzleRules
from tests.crosscheck import puzzles


def test_generated_rules_keep_their_successors():
    screened = []

    @settings(max_examples=40)
    @given(puzzles("mixed"))
    def check(sample):
        if tuned := sample.rules.tuned_successors():
            screened.append(sample)
            for state in sample.graph.depth:
                assert list(tuned(state)) == list(sample.rules.successors(state))

    check()
    assert screened


def edits(s, i):
    require(s.pile.pop() == i)


def rebinds(s, i, len=print):
    require(len(s.pile) == i)


def assigns_first(s, i):
    s.n = i
    require(s.n == 1)


def assigns_in_a_loop(s, i):
    require(all(True for s.n in [i]))


@pytest.mark.parametrize("rule", [edits, rebinds, assigns_first, assigns_in_a_loop])
def test_a_requirement_that_may_do_more_than_read_is_left_to_its_rule(rule):
    assert screen_for(rule, 1) is None


def test_a_read_that_edits_plain_data_misleads_no_other_move():
    p = Puzzle("reads", seen=Data(), n=Int(0, 1), pile=List(Int(0, 1), 1))
    p.start(seen=defaultdict(int), n=0, pile=[])
    p.goal(n=1)

    @p.move("ab")
    def look(s, key):
        require(len(s.seen) == 0 and s.seen[key] == 0)
        s.n = 1

    rules = PuzzleRules(p)
    assert [move for move, _ in rules.tuned_successors()(rules.starts[0])] == [0, 1]
