"""Writes version 3 of the SAS format."""

from collections.abc import Iterator

from cpsolve._formats.sas.model import Fact, Facts, Operator, SasTask


def sas_text(task: SasTask) -> str:
    return "".join(f"{line}\n" for line in _Writer(task).lines())


class _Writer:
    def __init__(self, task: SasTask) -> None:
        self._task = task

    def lines(self) -> Iterator[object]:
        task = self._task
        has_costs = any(operator.cost != 1 for operator in task.operators)
        yield from _section("version", 3)
        yield from _section("metric", int(has_costs))
        yield len(task.variables) + len(task.derived)
        for name, values in task.variables:
            yield from _section("variable", "_".join(name.split()), -1, len(values), *values)
        for name, layer, _ in task.derived:
            values = f"Atom {name}()", f"NegatedAtom {name}()"
            yield from _section("variable", name, layer, 2, *values)
        yield len(task.mutexes)
        for group in task.mutexes:
            yield from _section("mutex_group", *self._facts(group))
        yield from _section("state", *task.start, *[1] * len(task.derived))
        yield from _section("goal", *self._facts(task.goal))
        yield len(task.operators)
        for operator in task.operators:
            yield from _section("operator", *self._operator(operator))
        yield sum(len(derived.bodies) for derived in task.derived)
        for head, derived in enumerate(task.derived, len(task.variables)):
            for body in derived.bodies:
                yield from _section("rule", *self._facts(body), f"{head} 1 0")

    def _operator(self, operator: Operator) -> Iterator[object]:
        changed = {effect.variable for effect in operator.effects}
        needed = dict(operator.conditions)
        yield operator.name
        yield from self._facts(tuple(f for f in operator.conditions if f[0] not in changed))
        yield len(operator.effects)
        for conditions, variable, value in operator.effects:
            yield " ".join(
                [*self._facts(conditions), f"{variable} {needed.get(variable, -1)} {value}"]
            )
        yield operator.cost

    def _facts(self, facts: Facts) -> list[str]:
        return [str(len(facts)), *map(self._fact, facts)]

    def _fact(self, fact: Fact) -> str:
        """By custom, value 0 of a derived variable means that it holds."""
        variable, value = fact
        return f"{variable} {value if variable < len(self._task.variables) else 1 - value}"


def _section(name: str, *lines: object) -> tuple[object, ...]:
    return f"begin_{name}", *lines, f"end_{name}"
