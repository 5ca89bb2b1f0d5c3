"""Finds all-different groups of variables, and the moves that only permute their values."""

from collections.abc import Callable, Iterable, Iterator

from cpsolve._analysis.invariants.quantity import inversions
from cpsolve._analysis.invariants.regions import Region
from cpsolve._task import build
from cpsolve._task.expr import Expr, Op
from cpsolve._task.task import Case, Task

Group = tuple[int, ...]


def distinct_groups(task: Task, check: Callable[[], None]) -> list[Group]:
    """The declared permutations, and the groups that start distinct and are only ever shuffled."""
    groups = [cells for cells in task.permutations if 1 < len(cells) <= build.SMALL]
    for cells in _candidates(task):
        if all(len({start[cell] for cell in cells}) == len(cells) for start in task.starts):
            for _, case in task.cases():
                if case.effects.keys().isdisjoint(cells):
                    continue
                check()
                before = where_it_applies(task, case, [cells])
                if before is not None and shuffle_parity(case, cells, before) is None:
                    break
            else:
                groups.append(cells)
    return groups


def where_it_applies(task: Task, case: Case, groups: Iterable[Group]) -> Region | None:
    """The states that meet the guard, given that the values in each group differ."""
    region = Region(task, {}).where(case.guard)
    if region is None:
        return None
    for cells in groups:
        fixed = {c: region.box[c][0] for c in cells if len(region.box.get(c, ())) == 1}
        taken = set(fixed.values())
        for cell in cells:
            if taken and cell in case.effects and cell not in fixed:
                region.box[cell] = [value for value in region.values(cell) if value not in taken]
                if not region.box[cell]:
                    return None
    return region


def shuffle_parity(case: Case, cells: Group, before: Region) -> int | None:
    """1 if the case amounts to an odd number of swaps among the cells, and 0 if to an even one.

    None if it is not plainly a rearrangement. Among distinct values, each swap changes the number
    of pairs out of order by an odd amount.
    """
    changed = [cell for cell in cells if cell in case.effects]
    holder = {before.values(cell)[0]: cell for cell in changed if len(before.values(cell)) == 1}
    sources = []
    for cell in changed:
        effect = case.effects[cell]
        if effect.op is Op.CONST and effect.low in holder:
            sources.append(holder[effect.low])
        elif effect.op is Op.VAR or _copies_its_variable(effect, before):
            sources.append(min(effect.variables))
        else:
            return None
    if sorted(sources) != sorted(changed):
        return None
    return inversions([changed.index(source) for source in sources]) % 2


def _copies_its_variable(effect: Expr, before: Region) -> bool:
    if effect.op is not Op.LOOKUP:
        return False
    variable = effect.args[0]
    return all(effect.data[x - variable.low] == x for x in before.values(variable.data))


def _candidates(task: Task) -> Iterator[Group]:
    """Variables with the same small range."""
    declared = {cell for cells in task.permutations for cell in cells}
    alike: dict[tuple[int, int], list[int]] = {}
    for index, variable in enumerate(task.variables):
        if index not in declared and 2 < variable.size <= build.SMALL:
            alike.setdefault((variable.low, variable.high), []).append(index)
    return (tuple(cells) for cells in alike.values() if len(cells) > 2)
