"""What the features can be in a region, and how a case can change them.

The answers hold for any weights, so the finder solves for weights and the checker tries given ones.
They may include what cannot happen, and never leave out what can.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from cpsolve._analysis.invariants.algebra import linear_terms, replaced, tabulate
from cpsolve._analysis.invariants.quantity import Feature, Vector, combined, inversions
from cpsolve._analysis.invariants.regions import Region
from cpsolve._analysis.invariants.shuffles import Group, shuffle_parity, where_it_applies
from cpsolve._core import limits
from cpsolve._task import build
from cpsolve._task.expr import Expr, Op
from cpsolve._task.task import Case, Task

_QUICK, _THOROUGH = 64, 2048  # combinations of values that are tried together
_MAX_DECISIONS = 5  # conditional expressions of one case that are followed both ways
_MAX_EQUATIONS, _MAX_INEQUALITIES = 100, 2  # of a goal, that are solved for a variable

Term = tuple[int, int, Expr]  # a sign, a variable, and the value at which its features are read
Atoms = dict[Expr, dict[int, int]]  # for each expression, the factor that each variable gives it


class Spread(NamedTuple):
    """The vectors made of the base and one alternative from each choice.

    A long straight run of alternatives is given by its first two and its last. That is enough to
    find the bounds of a sum, and to tell whether it is constant modulo a number.
    """

    base: Vector
    choices: list[list[Vector]]


@dataclass(frozen=True)
class Basis:
    """A choice of features."""

    task: Task
    is_tabled: Mapping[int, bool]  # by variable: a feature for each value, or just the number
    groups: Sequence[Group]  # whose values all differ, and whose inversions are counted
    is_thorough: bool

    def changes(self, case: Case) -> Iterator[Spread]:
        """Whenever the case applies, the change in the features lies in one of these."""
        before = where_it_applies(self.task, case, self.groups)
        if before is None:
            return
        terms: list[Term] = []
        for index, effect in case.effects.items():
            if index in self.is_tabled:
                terms += [(1, index, effect), (-1, index, self.task.var(index))]
        flips = []
        for cells in self.groups:
            parity, feature = shuffle_parity(case, cells, before), Feature(cells)
            if parity != 0:
                flips.append([{feature: 1}, {feature: -1}] + ([] if parity else [{}]))
        involved = set(case.effects).union(*(e.variables for e in case.effects.values()))
        for region, atoms in self._followed(terms, before, {}):
            if (spread := self._spread(atoms, region, involved)) is not None:
                yield Spread(spread.base, spread.choices + flips)

    def views(self, region: Region) -> Iterator[Spread]:
        """The features of every state in the region lie in each of these."""
        orders: list[list[Vector]] = []
        for cells in self.groups:
            is_fixed = all(len(region.values(cell)) == 1 for cell in cells)
            parity = inversions([region.values(cell)[0] for cell in cells]) % 2
            orders.append([{Feature(cells): x} for x in ([parity] if is_fixed else [0, 1])])
        for part, rewritten in [(region, {}), *self._rewrites(region)]:
            terms = [(1, i, rewritten.get(i, self.task.var(i))) for i in self.is_tabled]
            if (spread := self._spread(self._atoms(terms, {}), part, set())) is not None:
                yield Spread(spread.base, spread.choices + orders)

    def _rewrites(self, region: Region) -> Iterator[tuple[Region, dict[int, Expr]]]:
        """Use conditions such as ``x + y == 7``, by reading x as ``7 - y``."""
        equations, inequalities = (
            [condition.args[0] for condition in region.conditions if condition.op is op]
            for op in (Op.EQ, Op.LE)
        )
        solved: dict[int, Expr] = {}
        for total in equations[:_MAX_EQUATIONS]:
            solved = self._solve(total, build.FALSE, solved, region)
        if solved:
            yield region, solved
        for total in inequalities[:_MAX_INEQUALITIES]:
            spare, least = len(self.task.variables), min(total.low, 0)
            more = self._solve(total, build.var(spare, least, 0), solved, region)
            if more is not solved and -least <= limits.MAX_MAGNITUDE:
                yield Region(self.task, {**region.box, spare: range(least, 1)}), more

    def _solve(
        self, total: Expr, value: Expr, solved: dict[int, Expr], region: Region
    ) -> dict[int, Expr]:
        """One more variable in terms of the others, if ``total == value`` plainly gives one."""
        total = replaced(total, solved)
        for factor, term in build.terms_of(total)[0]:
            is_number = term.op is Op.VAR and self.is_tabled.get(term.data) is False
            if is_number and abs(factor) == 1 and region.free(term):
                new = {term.data: build.linear([(1, term), (factor, value), (-factor, total)])}
                return {index: replaced(expr, new) for index, expr in solved.items()} | new
        return solved

    def _followed(
        self, terms: list[Term], region: Region, decided: dict[Expr, bool]
    ) -> Iterator[tuple[Region, Atoms]]:
        """Follow each branch of the conditional expressions that have too many values to try."""
        atoms = self._atoms(terms, decided)
        hard = (a for a in atoms if a.op is Op.ITE and not self._is_few(a.variables, region))
        atom = next(hard, None)
        if atom is None or len(decided) == _MAX_DECISIONS:
            yield region, atoms
            return
        test = atom.args[0]
        for outcome, condition in ((True, test), (False, build.negate(test))):
            if (part := region.where([condition])) is not None:
                yield from self._followed(terms, part, {**decided, test: outcome})

    def _atoms(self, terms: Iterable[Term], decided: Mapping[Expr, bool]) -> Atoms:
        atoms: Atoms = {}
        for sign, index, expr in terms:
            if self.is_tabled[index]:
                while expr.op is Op.ITE and expr.args[0] in decided:
                    expr = expr.args[1 if decided[expr.args[0]] else 2]
                parts = [(1, expr)]
            else:
                parts, offset = linear_terms(expr, decided)
                parts.append((offset, build.TRUE))
            for factor, atom in parts:
                factors = atoms.setdefault(atom, {})
                factors[index] = factors.get(index, 0) + sign * factor
        return {atom: factors for atom, factors in atoms.items() if any(factors.values())}

    def _spread(self, atoms: Atoms, region: Region, involved: set[int]) -> Spread | None:
        """Atoms that share a variable, or a condition, make one choice. None for no state."""
        base: Vector = {}
        choices = []
        for variables, exprs in self._components(atoms, region, involved):
            own = [expr for expr in exprs if expr in atoms]
            if not own:
                continue
            if (len(exprs) > 1 or own[0].op is not Op.VAR) and self._is_few(variables, region):
                tests = [expr for expr in exprs if expr in region.conditions]
                rows = tabulate([*own, *tests], region)
                listed = [(own, {row[: len(own)] for row in rows if all(row[len(own) :])})]
            else:
                listed = [([a], {(x,) for x in self._alone(a, atoms[a], region)}) for a in own]
            for part, values in listed:
                made = (self._vector(atoms, part, row) for row in sorted(values))
                alternatives = [vector for vector in made if vector is not None]
                if not alternatives:
                    return None
                if len(alternatives) == 1:
                    base = combined(base, alternatives[0])
                else:
                    choices.append(alternatives)
        return Spread(base, choices)

    def _components(
        self, atoms: Atoms, region: Region, involved: set[int]
    ) -> list[tuple[frozenset[int], list[Expr]]]:
        links = [c for c in region.conditions if self.is_thorough and region.free(c) <= involved]
        constant: list[tuple[frozenset[int], list[Expr]]] = []
        members: dict[frozenset[int], list[Expr]] = {}
        home: dict[int, frozenset[int]] = {}
        for expr in dict.fromkeys([*atoms, *links]):
            free = region.free(expr)
            touched = {home[index] for index in free if index in home}
            joined = free.union(*touched)
            if not free:
                constant.append((free, [expr]))
            elif expr in atoms or self._is_few(joined, region):
                members[joined] = [*(e for part in touched for e in members.pop(part)), expr]
                home.update(dict.fromkeys(joined, joined))
        return [*constant, *members.items()]

    def _alone(self, atom: Expr, factors: dict[int, int], region: Region) -> Iterable[int]:
        """The values of one atom, whatever the others are."""
        if atom.op is Op.VAR:
            held = region.values(atom.data)
        elif self._is_few(atom.variables, region):
            return [value for (value,) in tabulate([atom], region)]
        else:
            held = range(atom.low, atom.high + 1)
        for index, factor in factors.items():
            if factor and self.is_tabled[index]:
                return [value for value in self.task.variables[index].values if value in held]
        return [*held[:2], held[-1]] if isinstance(held, range) else held

    def _vector(self, atoms: Atoms, part: list[Expr], values: Sequence[int]) -> Vector | None:
        """None if a variable would leave its range, which the guard rules out."""
        vector: Vector = {}
        for atom, value in zip(part, values, strict=True):
            for index, factor in atoms[atom].items():
                if not self.is_tabled[index]:
                    feature, factor = Feature((index,)), factor * value
                elif value in self.task.variables[index].values:
                    feature = Feature((index,), value)
                else:
                    return None
                vector[feature] = vector.get(feature, 0) + factor
        return {feature: amount for feature, amount in vector.items() if amount}

    def _is_few(self, variables: Iterable[int], region: Region) -> bool:
        most = _THOROUGH if self.is_thorough else _QUICK
        return prod(len(region.values(index)) for index in variables) <= most
