"""The cross-check is only worth its ability to fail, so that is tested too."""

import re
from collections import Counter
from itertools import islice

import pytest

import cpsolve
from cpsolve._core.outcomes import Argument, Proof
from cpsolve._core.question import Question, Scope
from cpsolve._engines.dfs import DepthFirstEngine
from cpsolve._engines.textbook.searches import Greedy
from cpsolve._model.rules import PuzzleRules
from tests.crosscheck import assert_agrees
from tests.crosscheck.reference import Graph, TooLarge, answer
from tests.crosscheck.shrinking import shrink
from tests.crosscheck.strategies import make_case
from tests.crosscheck.trials import run_trials


@pytest.fixture(scope="module")
def some_cases():
    return [make_case(seed) for seed in range(250)]


def test_brute_force_gives_published_answers():
    jugs = Graph(PuzzleRules(cpsolve.load("water-jug")))
    lengths = Counter(answer(jugs, Question(Scope.ALL)).values())
    assert [lengths[n] for n in range(7, 16)] == [1, 1, 2, 2, 3, 2, 1, 2, 2]
    assert len(answer(jugs, Question(Scope.ALL, horizon=10))) == 6
    assert len(answer(Graph(PuzzleRules(cpsolve.load("coins"))), Question(exactly=3))) == 7
    with pytest.raises(TooLarge):
        answer(jugs, Question(Scope.ALL), budget=10)


def test_a_good_share_of_puzzles_is_not_trivial(some_cases):
    answers = [answer(sample.graph, question) for sample, question in some_cases]
    rich = [plans for plans in answers if len(plans) > 1 and max(len(r.moves) for r in plans) >= 3]
    assert len(rich) > 60
    assert sum(not sample.graph.goals for sample, _ in some_cases) > 12
    assert sum(any(not route.moves for route in plans) for plans in answers) > 6
    assert sum(len(sample.rules.starts) > 1 for sample, _ in some_cases) > 30
    assert sum(0 in sample.rules.costs for sample, _ in some_cases) > 30
    assert sum(not sample.has_source for sample, _ in some_cases) > 25


CONSTRUCTS = r"""
    if else and or not for while min\( max\( abs\( sum\( any\( all\( sorted\( is // % isinstance
    match try: index\( count\( get\( Permutation\( Array\(Array forbid invariant twin idle
    1000000000 Int\(- 水 左 halvings
"""


@pytest.mark.parametrize("construct", CONSTRUCTS.split())
def test_puzzles_use_each_construct(some_cases, construct):
    assert any(re.search(rf"\W{construct}", sample.source) for sample, _ in some_cases)


class LosesPlans(DepthFirstEngine):
    def plans(self):
        yield from islice(super().plans(), 2)


class RepeatsPlans(DepthFirstEngine):
    def plans(self):
        routes = list(super().plans())
        yield from routes[:1] * len(routes)


class MissesTheBest(DepthFirstEngine):
    def plans(self):
        yield from islice(super().plans(), 1, None)


class OverstatesItsBound(DepthFirstEngine):
    def plans(self):
        self.run.progress.prove_bound(3)
        yield from super().plans()


class CallsTooMuchUnsolvable(DepthFirstEngine):
    def plans(self):
        if self.question.horizon is not None:
            self.run.progress.proof = Proof(Argument.NO_REACHABLE_GOAL)
        yield from super().plans()


@pytest.mark.parametrize(
    "broken", [LosesPlans, RepeatsPlans, MissesTheBest, OverstatesItsBound, CallsTooMuchUnsolvable]
)
def test_a_broken_engine_is_caught(some_cases, broken):
    with pytest.raises(AssertionError):
        for case in some_cases[:60]:
            assert_agrees(*case, broken)


def test_a_search_that_calls_any_plan_optimal_is_caught(monkeypatch):
    monkeypatch.setattr(Greedy, "is_exact", True)
    assert run_trials(range(150), "successors", ["textbook"]).failures


def test_a_large_puzzle_has_thousands_of_states():
    assert len(make_case(0, "large")[0].graph.depth) >= 1000


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_shrinking_keeps_the_fault_and_drops_the_rest(some_cases):
    sample = next(s for s, _ in some_cases if "idle" in s.source and len(s.rules.labels) > 3)

    def has_idle_move(smaller):
        try:
            return "idle" in smaller.rules.labels
        except Exception:
            return False

    assert shrink(sample, has_idle_move).rules.labels == ["idle"]
