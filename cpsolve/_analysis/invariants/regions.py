"""Sets of states, as the values left to each variable and the conditions not yet used."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from cpsolve._task import build
from cpsolve._task.expr import CONDITIONS, Expr, Op
from cpsolve._task.task import Task

_MAX_ROUNDS = 8  # of narrowing; stopping early only leaves a region larger


@dataclass(frozen=True)
class Region:
    """Whoever ignores the conditions gets more states, never fewer."""

    task: Task
    box: dict[int, Sequence[int]]  # ascending values, of the variables that were narrowed
    conditions: tuple[Expr, ...] = ()

    def values(self, variable: int) -> Sequence[int]:
        return self.box.get(variable) or self.task.variables[variable].values

    def free(self, expr: Expr) -> frozenset[int]:
        """The variables that the expression reads and that have several values left."""
        return frozenset(index for index in expr.variables if len(self.values(index)) > 1)

    def where(self, conditions: Iterable[Expr]) -> "Region | None":
        """The part where the conditions hold too, or None if that is plainly empty."""
        part = Region(self.task, dict(self.box))
        rest = list(self.conditions)
        for condition in (c for whole in conditions for c in build.conjuncts(whole)):
            if condition is build.FALSE:
                return None
            if condition.op is Op.IN:
                index = condition.args[0].data
                held = part.values(index)
                part.box[index] = [value for value in sorted(condition.data) if value in held]
                if not part.box[index]:
                    return None
            else:
                rest.append(condition)
        for condition in rest:
            signs = {Op.LE: (1,), Op.EQ: (1, -1)}.get(condition.op, ())
            if not all(part._keep_at_most_zero(condition.args[0], sign) for sign in signs):
                return None
        return Region(self.task, part.box, tuple(rest))

    def settled(self, groups: Iterable[Sequence[int]]) -> "Region | None":
        """Narrowed as far as is cheap, given groups of variables whose values all differ."""
        region: Region | None = self
        for _ in range(_MAX_ROUNDS):
            if region is None:
                break
            box = region.box
            fixed = {index: build.const(left[0]) for index, left in box.items() if len(left) == 1}
            conditions = [build.substitute(condition, fixed) for condition in region.conditions]
            for cells in groups:
                taken = {fixed[cell].low for cell in cells if cell in fixed}
                for cell in cells:
                    if taken and cell not in fixed:
                        left = set(region.values(cell)) - taken
                        conditions.append(build.member(self.task.var(cell), left))
            region = Region(self.task, box).where(conditions)
            if region is not None and region.box == box:
                break
        return region

    def split(self, groups: Iterable[Sequence[int]]) -> "Iterator[Region | None] | None":
        """Smaller regions that together cover this one, or None if there is no way to divide it.

        A goal can have thousands, so they come one at a time, with None for each that is empty.
        """
        for position, condition in enumerate(self.conditions):
            if (branches := self._branches(condition)) is not None:
                others = self.conditions[:position] + self.conditions[position + 1 :]
                parts = (Region(self.task, self.box).where([*b, *others]) for b in branches)
                return (part and part.settled(groups) for part in parts)
        return None

    def _branches(self, condition: Expr) -> list[list[Expr]] | None:
        """Conjunctions of which at least one holds wherever the condition does."""
        if condition.op is Op.OR:
            return [[arg] for arg in condition.args]
        if condition.op is Op.NOT and condition.args[0].op is Op.AND:
            return [[build.negate(arg)] for arg in condition.args[0].args]
        if condition.op is Op.NOT and condition.args[0].op is Op.OR:
            return [[build.negate(arg) for arg in condition.args[0].args]]
        if condition.op in (Op.LE, Op.EQ):
            total = condition.args[0]
            for factor, term in build.terms_of(total)[0]:
                if term.op is Op.ITE or term.op in CONDITIONS:
                    test, yes, no = (
                        term.args if term.op is Op.ITE else (term, build.TRUE, build.FALSE)
                    )
                    sums = [
                        build.linear([(1, total), (-factor, term), (factor, value)])
                        for value in (yes, no)
                    ]
                    return [
                        [test, build.rebuild(condition, sums[:1])],
                        [build.negate(test), build.rebuild(condition, sums[1:])],
                    ]
        for index in sorted(self.free(condition)):
            if len(self.values(index)) <= build.SMALL:
                variable = self.task.var(index)
                return [[build.member(variable, [x]), condition] for x in self.values(index)]
        return None

    def _keep_at_most_zero(self, total: Expr, sign: int) -> bool:
        """Drop the values that would make ``sign * total`` positive. False if none is left."""
        terms, offset = build.terms_of(total)
        least = []
        for factor, term in terms:
            held = self.values(term.data) if term.op is Op.VAR else (term.low, term.high)
            least.append(min(sign * factor * held[0], sign * factor * held[-1]))
        room = -sign * offset - sum(least)
        if room < 0:
            return False
        for factor, term in terms:
            if term.op is Op.VAR:
                held, reach = self.values(term.data), room // abs(factor)
                low, high = held[0], held[-1]
                if reach < high - low:
                    low, high = (low, low + reach) if sign * factor > 0 else (high - reach, high)
                    self.box[term.data] = (
                        range(low, high + 1)
                        if isinstance(held, range)
                        else [value for value in held if low <= value <= high]
                    )
        return True


def goal_region(
    task: Task, groups: Iterable[Sequence[int]], known: Iterable[Expr] = ()
) -> Region | None:
    """A region with every reachable goal, given conditions that all reachable states meet."""
    claims = [part for rule in task.invariants for part in build.conjuncts(rule.condition)]
    useful = [claim for claim in claims if claim.op in (Op.IN, Op.LE, Op.EQ)]
    region = Region(task, {}).where([task.goal, *known, *useful])
    return region and region.settled(groups)
