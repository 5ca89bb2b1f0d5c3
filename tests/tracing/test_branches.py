"""Loops over many fields whose branches only assign compile, and keep Python's meaning."""

from dataclasses import dataclass

import pytest

from cpsolve import Int, require
from tests.tracing.test_tracing import SIZE, assert_faithful, compiled


def counts_two_kinds(s):
    ones = twos = 0
    for c in s.cell:
        if c == 1:
            ones += 1
        elif c == 2:
            twos += 1
    s.n = ones - twos


def remembers_the_last_blank(s):
    row = column = 0
    for i in range(SIZE):
        if s.cell[i] == 0:
            row, column = i // 4, i % 4
    s.n = 2 * row - column


def goes_on_early(s):
    total = 0
    for i in range(SIZE - 1):
        if s.cell[i] == 0:
            continue
        if s.cell[i] == s.cell[i + 1]:
            total -= 1
            continue
        total += 1
    s.n = total


def changes_what_it_tested(s):
    for i in range(0, SIZE, 2):
        if s.cell[i] < 2:
            s.cell[i] += 2
            if s.cell[i + 1]:
                s.cell[i + 1] -= 1
            else:
                pass
        else:
            s.cell[i] = 0


def names_a_value_in_every_branch(s):
    for i in range(SIZE):
        if s.cell[i] == 0:
            value = 3
        elif s.cell[i] == 1:
            value = 2
        else:
            value = 0
        s.cell[i] = value


def swaps_locals(s):
    low, high = s.cell[0], s.cell[1]
    if low > high:
        low, high = high, low
    s.n = 4 * low - high + max(s.cell)


@pytest.mark.parametrize(
    "rule",
    [
        counts_two_kinds,
        remembers_the_last_blank,
        goes_on_early,
        changes_what_it_tested,
        names_a_value_in_every_branch,
        swaps_locals,
    ],
)
def test_branches_over_many_cells_compile(rule):
    assert_faithful(compiled(Int(0, 3), 0, rule))


def test_a_dataclass_of_fields_does_not_pin_the_other_fields():
    @dataclass(frozen=True)
    class Place:
        row: int
        column: int

    def rule(s):
        require(Place(s.cell[0], s.cell[1]) not in {Place(1, 2), Place(0, 0)})
        s.n = sum(s.cell) // 3

    assert_faithful(compiled(Int(0, 3), 0, rule))
