"""Finds a short condition that agrees with a given one on a list of states.

This is sequential covering, as in the rule learner FOIL (Quinlan 1990). The result is exact on
those states, since each conjunction is grown until it admits no unwanted one, and conjunctions are
added until every wanted one is covered. A set of states is an integer with one bit for each.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import reduce
from itertools import combinations
from math import log2
from operator import and_, or_

from cpsolve._core.budget import Budget
from cpsolve._task import build
from cpsolve._task.evaluate import Values, as_function
from cpsolve._task.expr import Expr, Op, postorder
from cpsolve._task.task import Task

_MAX_PAIRED = 12  # variables that are compared with each other
_MAX_TESTED = 40  # values of one variable
_MAX_TERMS = 6  # alternatives; more would not be short


def size(expr: Expr) -> int:
    """Roughly how many names and numbers it takes to write."""
    sizes: dict[Expr, int] = {}
    for item in postorder([expr]):
        if item.op is Op.IN:
            listed = min(len(item.data), len(build.values_of(item.args[0])) - len(item.data))
            is_range = max(item.data) - min(item.data) < len(item.data)
            sizes[item] = 2 if is_range else 1 + listed
        else:
            has_number = item.op in (Op.VAR, Op.CONST) or (item.op is Op.SUM and item.data[1] != 0)
            sizes[item] = has_number + sum(sizes[arg] for arg in item.args)
    return sizes[expr]


class Simplifier:
    """Some states, and simple tests on the given variables that can tell them apart."""

    def __init__(
        self,
        task: Task,
        states: Sequence[Values],
        variables: Sequence[int],
        quantities: Set[int],
        budget: Budget,
    ) -> None:
        self._states = states
        self._budget = budget
        self._everything = (1 << len(states)) - 1
        self._sets: dict[Expr, int] = {}
        self._tests = self._measured(_simple_tests(task, states, variables, quantities))

    def where(self, condition: Expr) -> int:
        self._measured([condition])
        return self._sets[condition]

    def shorten(self, condition: Expr, given: Expr = build.TRUE, keep: Expr = build.TRUE) -> Expr:
        """A condition that is the same wherever `given` holds, and no longer.

        The parts of `keep`, which the condition implies, are preferred to other tests.
        """
        among = self.where(given)
        wanted = self.where(condition) & among
        if not wanted:
            return build.FALSE
        unwanted = among & ~wanted
        familiar = self._measured(build.conjuncts(keep))
        leaves = [e for e in postorder([condition]) if e.op in (Op.IN, Op.LE, Op.EQ)]
        tests = self._measured([*leaves, *map(build.negate, leaves), *self._tests])
        tests.sort(key=size)
        common = self._excluding(unwanted, familiar, [t for t in tests if self._covers(t, wanted)])
        terms = self._alternatives(wanted, unwanted & self._all(common), tests)
        if terms is None:
            return condition
        either = reduce(or_, map(self._all, terms))
        common = self._needed(common, unwanted & either)
        found = build.all_of([*common, build.any_of(map(build.all_of, terms))])
        return min(found, condition, key=size)

    def _measured(self, conditions: Iterable[Expr]) -> list[Expr]:
        listed = list(dict.fromkeys(conditions))
        if new := [condition for condition in listed if condition not in self._sets]:
            self._budget.check()
            columns = zip(*map(as_function(new), reversed(self._states)), strict=True)
            for condition, column in zip(new, columns, strict=True):
                self._sets[condition] = int("".join(map(str, column)), 2)
        return listed

    def _covers(self, test: Expr, states: int) -> bool:
        return not states & ~self._sets[test]

    def _all(self, tests: Iterable[Expr]) -> int:
        return reduce(and_, map(self._sets.__getitem__, tests), self._everything)

    def _excluding(self, unwanted: int, first: list[Expr], tests: list[Expr]) -> list[Expr]:
        """`first`, and then greedily the tests that shut out most of what is unwanted."""
        chosen = first.copy()
        while tests and (left := unwanted & self._all(chosen)):
            best = min(tests, key=lambda test: (left & self._sets[test]).bit_count())
            if self._covers(best, left):
                break
            chosen.append(best)
        return chosen

    def _alternatives(
        self, wanted: int, unwanted: int, tests: list[Expr]
    ) -> list[list[Expr]] | None:
        """A few conjunctions that let in all that is wanted and nothing unwanted."""
        terms: list[list[Expr]] = []
        while wanted:
            term = self._grown(wanted, unwanted, tests)
            if term is None or len(terms) == _MAX_TERMS:
                return None
            terms.append(self._needed(term, unwanted))
            wanted &= ~self._all(terms[-1])
        return terms

    def _grown(self, wanted: int, unwanted: int, tests: list[Expr]) -> list[Expr] | None:
        """One conjunction, grown by information gain as rule learners do."""
        term: list[Expr] = []
        while unwanted:
            self._budget.check()
            purity = wanted.bit_count() / (wanted | unwanted).bit_count()
            gains = {
                test: kept * log2(kept / ((wanted | unwanted) & holds).bit_count() / purity)
                for test in tests
                if unwanted & ~(holds := self._sets[test])
                and (kept := (wanted & holds).bit_count())
            }
            if not gains:
                return None
            term.append(max(gains, key=gains.__getitem__))
            wanted &= self._sets[term[-1]]
            unwanted &= self._sets[term[-1]]
        return term

    def _needed(self, tests: list[Expr], unwanted: int) -> list[Expr]:
        """The tests without those that the rest make idle, dropping the last chosen first."""
        for test in tests[::-1]:
            rest = [other for other in tests if other is not test]
            if not unwanted & self._all(rest):
                tests = rest
        return tests


def _simple_tests(
    task: Task, states: Sequence[Values], variables: Sequence[int], quantities: Set[int]
) -> Iterator[Expr]:
    """Ties go to the earlier test, so the plainest come first."""
    for index in variables:
        variable = task.var(index)
        for code in sorted({state[index] for state in states})[:_MAX_TESTED]:
            value = build.const(code)
            yield build.eq(variable, value)
            yield build.negate(build.eq(variable, value))
            if index in quantities:
                yield from (build.le(variable, value), build.le(value, variable))
    for first, second in combinations(variables if len(variables) <= _MAX_PAIRED else (), 2):
        a, b = task.var(first), task.var(second)
        if first in quantities and second in quantities:
            yield from (build.eq(a, b), build.negate(build.eq(a, b)))
            yield from (build.lt(a, b), build.lt(b, a), build.le(a, b), build.le(b, a))
        elif task.variables[first][1:] == task.variables[second][1:]:
            yield from (build.eq(a, b), build.negate(build.eq(a, b)))
