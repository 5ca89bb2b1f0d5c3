"""The constraint that no state of a plan comes twice."""

from collections.abc import Sequence
from itertools import combinations, product
from math import prod

from cpsolve._core.run import Run
from cpsolve._sat.encoder import Cell, Encoder, combine
from cpsolve._sat.formula import Formula, Linear

_FEW_STATES = 300
_MAX_CODE = 2**40


def forbid_loops(formula: Formula, states: Sequence[Sequence[Cell]], run: Run) -> None:
    cells = states[0]
    if all(c.literals for c in cells) and prod(len(c.literals or ()) for c in cells) <= _FEW_STATES:
        _visit_each_once(formula, states)
        return
    codes = [_codes(formula, state) for state in states]
    if len(codes[0]) == 1:
        formula.all_different([code for (code,) in codes])
        return
    for first, second in combinations(codes, 2):
        run.check()
        differences = []
        for a, b in zip(first, second, strict=True):
            differs = formula.boolean()
            formula.differs([(1, a), (-1, b)], 0, [differs])
            formula.linear([(1, a), (-1, b)], 0, 0, [~differs])
            differences.append(differs)
        formula.clause(differences)


def _visit_each_once(formula: Formula, states: Sequence[Sequence[Cell]]) -> None:
    """With a literal for each whole state and step, a visit rules out all others at once."""
    encoder = Encoder(formula, ())
    visits = [
        [encoder.all_of(facts) for facts in product(*((c.literals or {}).values() for c in state))]
        for state in states
    ]
    for row in visits:
        formula.exactly_one(row)
    for column in zip(*visits, strict=True):
        formula.at_most_one(column)


def _codes(formula: Formula, state: Sequence[Cell]) -> list[int]:
    """Integer variables that together identify the state, with each cell as a digit."""
    groups: list[list[tuple[int, Linear]]] = [[]]
    sizes = [1]
    for cell in state:
        if cell.literals is None:
            assert cell.integer is not None
            low, high = formula.bounds[cell.integer]
            digit, base = Linear(((1, cell.integer),), -low), high - low + 1
        else:
            digit, base = Linear(tuple(enumerate(cell.literals.values()))), len(cell.literals)
        if sizes[-1] > 1 and sizes[-1] * base > _MAX_CODE:
            groups.append([])
            sizes.append(1)
        groups[-1].append((sizes[-1], digit))
        sizes[-1] *= base
    codes = []
    for digits, size in zip(groups, sizes, strict=True):
        codes.append(formula.integer(0, size - 1))
        value = combine(digits)
        formula.linear([*value.terms, (-1, codes[-1])], -value.offset, -value.offset)
    return codes
