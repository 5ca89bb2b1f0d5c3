"""A SAS task's meaning on plain values. It shares nothing with the Task's expressions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from cpsolve._core.rules import Refusal, Rules, State
from cpsolve._formats.sas.model import Fact, Facts, Operator, SasTask
from cpsolve._formats.sas.moves import Variants
from cpsolve._formats.sas.naming import Field


class SasRules(Rules):
    def __init__(self, task: SasTask, moves: Sequence[Variants], fields: Sequence[Field]) -> None:
        self.name = task.name
        self.labels = [variants[0].name for variants in moves]
        self.costs = [variants[0].cost for variants in moves]
        self.starts = (task.start,)
        self._task = task
        self._moves = moves
        self._fields = fields

    def is_goal(self, state: State) -> bool:
        return _hold(self._task.goal, self._with_derived(state))

    def apply(self, state: State, move: int) -> State | Refusal:
        values = self._with_derived(state)
        for operator in self._moves[move]:
            if _hold(operator.conditions, values):
                return _after(operator, state, values)
        unmet = ([f for f in o.conditions if values[f[0]] != f[1]] for o in self._moves[move])
        nearest = min(unmet, key=len)
        return Refusal("require", "it needs " + " and ".join(map(self._fact_text, nearest)))

    def successors(self, state: State) -> Iterator[tuple[int, State]]:
        values = self._with_derived(state)
        found: dict[int, State] = {}
        for fact in (None, *enumerate(values)):
            for move, operator in self._waiting_for.get(fact, ()):
                if _hold(operator.conditions, values):
                    found[move] = _after(operator, state, values)
        return iter(sorted(found.items()))

    def describe(self, state: State) -> dict[str, object]:
        return {name: meanings[v] for (name, meanings), v in zip(self._fields, state, strict=True)}

    @cached_property
    def _waiting_for(self) -> dict[Fact | None, list[tuple[int, Operator]]]:
        """Each operator, filed under the one of its conditions that the fewest others have."""
        uses = Counter(fact for operator in self._task.operators for fact in operator.conditions)
        waiting = defaultdict(list)
        for move, variants in enumerate(self._moves):
            for operator in variants:
                rarest = min(operator.conditions, key=uses.__getitem__, default=None)
                waiting[rarest].append((move, operator))
        return waiting

    @cached_property
    def _layers(self) -> list[list[tuple[int, Facts]]]:
        layers: dict[int, list[tuple[int, Facts]]] = defaultdict(list)
        for head, derived in enumerate(self._task.derived, len(self._task.variables)):
            layers[derived.layer] += [(head, body) for body in derived.bodies]
        return [layers[layer] for layer in sorted(layers)]

    def _with_derived(self, state: State) -> Sequence[int]:
        """Apply the rules of each layer in turn, until they derive nothing new."""
        if not self._task.derived:
            return state
        values = [*state] + [0] * len(self._task.derived)
        for rules in self._layers:
            is_growing = True
            while is_growing:
                is_growing = False
                for head, body in rules:
                    if not values[head] and _hold(body, values):
                        values[head] = 1
                        is_growing = True
        return values

    def _fact_text(self, fact: Fact) -> str:
        variable, value = fact
        if variable >= len(self._fields):
            name = self._task.derived[variable - len(self._fields)].name.removeprefix("Atom ")
            return name if value else f"not {name}"
        name, meanings = self._fields[variable]
        meaning = meanings[value]
        if isinstance(meaning, bool):
            return name if meaning else f"not {name}"
        if self._task.variables[variable].values[value].startswith("Atom "):
            return str(meaning)
        return f"no {name}" if meaning is None else f"{name} = {meaning}"


def _hold(facts: Facts, values: Sequence[int]) -> bool:
    for variable, value in facts:  # noqa: SIM110 (`all` takes three times as long)
        if values[variable] != value:
            return False
    return True


def _after(operator: Operator, state: State, values: Sequence[int]) -> State:
    after = list(state)
    for conditions, variable, value in operator.effects:
        if not conditions or _hold(conditions, values):
            after[variable] = value
    return tuple(after)
