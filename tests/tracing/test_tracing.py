"""Rules written the natural way compile to few cases, and mean what Python means."""

import math
from functools import cache
from itertools import pairwise
from random import Random

import pytest

import cpsolve
from cpsolve import Array, Bool, Int, OneOf, Permutation, Puzzle, require
from cpsolve._core.rules import Refusal
from cpsolve._task.evaluate import evaluate
from tests.tracing.comparing import traced

SIZE = 24  # so that a rule which forks on every cell has far too many paths


def compiled(field, start, rule=lambda s: None, goal=lambda s: False):
    p = Puzzle("test", cell=Array([field] * SIZE), n=Int(-30, 30))
    p.start(cell=[start] * SIZE, n=0)
    p.goal(goal)
    p.move()(rule)
    return traced(p, is_audited=False)


def assert_faithful(problem):
    random = Random(1)
    for _ in range(60):
        state = tuple(random.choice(variable.values) for variable in problem.task.variables)
        after = problem.rules.apply(state, 0)
        assert problem.task.apply(state, 0) == (None if isinstance(after, Refusal) else after)
        assert evaluate(problem.task.goal, state) == problem.rules.is_goal(state)


def negate_all(s):
    for i in range(SIZE):
        s.cell[i] = not s.cell[i]


def count_with_if(s):
    total = 0
    for lit in s.cell:
        if lit:
            total += 1
    s.n = total


def count_with_filter(s):
    s.n = sum(1 for a, b in pairwise(s.cell) if a and not b) - len([c for c in s.cell if c])


def explain_with_the_state(s):
    require(any(s.cell), f"nothing is lit in {s.cell}")


def either(a, b):
    return a or b


def through_a_helper(s):
    require(all(either(s.cell[i], s.cell[i + 1]) for i in range(0, SIZE, 2)) or s.n > 0)


@pytest.mark.parametrize(
    "rule",
    [negate_all, count_with_if, count_with_filter, explain_with_the_state, through_a_helper],
)
def test_a_rule_on_many_flags_is_one_case(rule):
    problem = compiled(Bool(), False, rule)
    assert len(problem.task.moves[0].cases) == 1
    assert_faithful(problem)


WEIGHTS = [3, 1, 4, 1]


@pytest.mark.parametrize(
    "goal",
    [
        lambda s: max(s.cell) - min(s.cell) > s.n,
        lambda s: sorted(s.cell)[SIZE // 2] == s.n,
        lambda s: len(set(s.cell)) > s.n,
        lambda s: sum(WEIGHTS[c] for c in s.cell) > 52,
        lambda s: sum(0 < c < 3 for c in s.cell) > 11,
        lambda s: sum(c in {0, 3} for c in s.cell) > 11,
        lambda s: sum(c if c % 2 else -1 for c in s.cell if isinstance(c, int)) > s.n,
    ],
)
def test_a_predicate_on_many_numbers_compiles(goal):
    assert_faithful(compiled(Int(0, 3), 0, goal=goal))


def test_strings_merge_too():
    def toggle(s):
        for i in range(SIZE):
            s.cell[i] = "开" if s.cell[i] == "关" else "关"

    assert_faithful(compiled(OneOf("开", "关"), "开", toggle))


def uses_is(s):
    s.n = 1 if s.cell[0] is True else 2


def uses_type(s):
    s.n = 1 if type(s.cell[0]) is bool else 2


def uses_match(s):
    match s.cell[0], s.n:
        case True, int(n) if n > 3:
            s.n = 1
        case _:
            s.n = 2


def swallows_a_refusal(s):
    try:
        require(s.cell[0])
        s.n = 6 // s.n
    except:  # noqa: E722
        s.n = 7


@cache
def halved(n):
    return n // 2


def uses_a_cache(s):
    s.n = halved(s.n)


def uses_up_an_iterator(s):
    rest = iter([0, 1, 0, 0])
    s.cell[2:] = [not lit for lit in s.cell[2:]]
    s.cell[1] = s.cell[0] and any(rest)
    s.n = len(list(rest))


def has_side_effects(s):
    log = []
    s.cell[2:] = [not lit for lit in s.cell[2:]]
    s.cell[1] = s.cell[0] and log.append(1) is None
    s.n = len(log)


@pytest.mark.parametrize(
    "rule",
    [
        uses_is,
        uses_type,
        uses_match,
        swallows_a_refusal,
        uses_a_cache,
        uses_up_an_iterator,
        has_side_effects,
    ],
)
def test_python_means_what_it_always_means(rule):
    assert_faithful(compiled(Bool(), False, rule))


def test_a_rule_without_source_keeps_its_merges():
    rule = {"math": math}
    exec("def flip(s):\n s.n = sum(1 if x else 0 for x in s.cell) - math.isqrt(4)", rule)
    problem = compiled(Bool(), False, rule["flip"])
    assert len(problem.task.moves[0].cases) == 1
    assert_faithful(problem)


def test_a_rule_may_fail_on_states_that_are_ruled_out():
    p = Puzzle("test", row=Array([Int(0, 2)] * 3))
    p.start(row=(0, 1, 2))
    p.goal(lambda s: s.row.index(0) == 2)
    p.forbid("never", lambda s: s.row.index(0) > 5)
    p.forbid("no blank", lambda s: 0 not in s.row)

    @p.move()
    def rotate(s):
        s.row = s.row[1:] + s.row[:1]

    @p.move(range(3))
    def fill(s, i):
        s.row[i] = 1

    assert cpsolve.solve(p).length == 1


def test_a_move_that_breaks_a_permutation_is_illegal():
    p = Puzzle("test", order=Permutation("abc"))
    p.start(order="abc")
    p.goal(lambda s: s.order[0] == "b")

    @p.move()
    def overwrite(s):
        s.order[0] = "b"

    assert cpsolve.solve(p).status == "unsolvable"


def test_assignment_copies_and_names_may_be_in_any_script():
    p = Puzzle("测试", 棋盘=Array([Array([Int(0, 1)] * 2)] * 2))
    p.start(棋盘=[[0, 0], [1, 1]])
    p.goal(lambda s: s.棋盘 == ((1, 0), [0, 0]))

    @p.move()
    def 复制(s):
        s.棋盘[1] = s.棋盘[0]
        s.棋盘[0][0] = 1

    assert cpsolve.solve(p).plans[0].moves == ["复制"]
