"""The quick rows of the table of published answers, and the benchmarks that check answers."""

import re
from pathlib import Path

import pytest

import cpsolve
from benchmarks.answers import OUT_OF_TIME, RIGHT, WRONG, Row, read_rows
from cpsolve._core.run import Run
from cpsolve._solve.problems import task_problem

FAMILIES = [
    *("jugs", "missionaries", "jealous-husbands", "wolf-goat-cabbage", "bridge", "hanoi"),
    *("sliding-tiles", "lights-out", "toads-and-frogs", "pancakes", "peg-triangle"),
    *("knight-swap", "rush-hour", "sokoban"),
]
SLOW = (
    r"pegs=3; disks=[45]\b|disks=11|rows=4|size=(5x5|9x9)|stack=1 7 5|stack=.* 9$|times=.* 12"
    r"|couples=6|board=BB\.C|level=([5-8]|1[0-9]|20|15[45])$"
)


@pytest.mark.parametrize("family", FAMILIES)
def test_quick_rows(family, shared, cli):
    rows = [row for row in read_rows(shared) if row.family == family and row.command("search")]
    quick = [row for row in rows if not re.search(SLOW, row.parameters)]
    assert quick
    for row in quick:
        assert row.judge(cli("", *row.command("search")).json) == (RIGHT, row.value), row


def test_only_rows_without_a_question_are_left_out(shared):
    for row in read_rows(shared):
        has_no_question = re.search("press sets|are named|one cell", row.parameters + row.quantity)
        assert (row.command("auto") is None) == bool(has_no_question), row


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        ({"complete": True, "length": 7}, RIGHT),
        ({"complete": True, "length": 8}, WRONG),
        ({"complete": True, "length": None}, WRONG),
        ({"complete": False, "length": 9, "lower_bound": 7}, OUT_OF_TIME),
        ({"complete": False, "length": None, "lower_bound": 8}, WRONG),
        ({"error": "no such model"}, WRONG),
    ],
)
def test_verdicts(output, verdict):
    row = Row("hanoi", "pegs=3; disks=3", "shortest length", "7", Path())
    assert row.judge(output)[0] == verdict


@pytest.mark.parametrize(("name", "plans"), [("hanoi", 12), ("missionaries", 4)])
def test_the_textbook_baseline_is_correct(name, plans):
    from benchmarks import textbook_encoding

    task = task_problem(cpsolve.load(name), Run()).task
    routes = list(textbook_encoding.plans(task, wants_all=True))
    assert len(set(routes)) == len(routes) == plans
