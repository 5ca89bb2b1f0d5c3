"""Picks the states on which a trace is compared with its rule."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from random import Random

from cpsolve._core.rules import State
from cpsolve._task import build
from cpsolve._task.expr import Expr, Op, postorder

Guard = Sequence[Expr]

_POOL = 16


class Sampler:
    """Its states keep the permutations, but may be forbidden or impossible."""

    def __init__(
        self, variables: Sequence[Expr], permutations: Iterable[range], starts: Sequence[State]
    ) -> None:
        self._variables = variables
        self._cells = {index: cells for cells in permutations for index in cells}
        self._random = Random(0)
        self._start = starts[0]
        self._pool = [*starts[:_POOL], *(self._scrambled(starts[0]) for _ in range(_POOL))]

    def states(
        self, exprs: Sequence[Expr], written: Iterable[int], guards: Sequence[Guard], budget: int
    ) -> Iterator[State]:
        """Every combination of the variables involved if the budget allows, or else a sample."""
        involved = sorted(frozenset(written).union(*(expr.variables for expr in exprs)))
        domains = [build.values_of(self._variables[index]) for index in involved]
        yield from self._pool[:3]
        if prod(map(len, domains)) <= budget:
            for combination in product(*domains):
                yield self._with(zip(involved, combination, strict=True))
            return
        edges = _edge_values(exprs)
        rounds = max(1, min(budget // 16, 200) // len(guards)) if guards else 0
        for guard in [(), (), *guards] * max(rounds, 1):
            wanted = [part for part in guard if part.op is Op.IN]
            free = self._random.sample(involved, self._random.randint(0, min(len(involved), 12)))
            yield self._with(
                [(index, self._value(index, edges)) for index in free]
                + [(part.args[0].data, self._random.choice(tuple(part.data))) for part in wanted]
            )

    def _with(self, values: Iterable[tuple[int, int]]) -> State:
        state = list(self._random.choice(self._pool))
        for index, value in values:
            self._set(state, index, value)
        return tuple(state)

    def _scrambled(self, start: State) -> State:
        state = list(start)
        for index in range(len(state)):
            self._set(state, index, self._value(index, ()))
        return tuple(state)

    def _set(self, state: list[int], index: int, value: int) -> None:
        if index in self._cells:
            cells = self._cells[index]
            state[state.index(value, cells.start, cells.stop)] = state[index]
        state[index] = value

    def _value(self, index: int, edges: Sequence[int]) -> int:
        low, high = self._variables[index].low, self._variables[index].high
        if high - low >= build.SMALL and self._random.random() < 0.7:
            near = self._random.choice([low, high, self._start[index], *edges])
            return min(max(near + self._random.randint(-2, 2), low), high)
        return low + int(self._random.random() * (high - low + 1))  # faster than randint


def _edge_values(exprs: Sequence[Expr]) -> list[int]:
    """The constants near which a condition on a wide variable changes its answer."""
    return [abs(item.data[1]) for item in postorder(exprs) if item.op is Op.SUM][:32]
