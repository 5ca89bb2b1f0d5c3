"""Plans and results, as users get them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from cpsolve._core.question import Route
from cpsolve._core.rules import Rules, State

Status = Literal["optimal", "feasible", "unsolvable", "no-plan", "unknown"]


class Plan:
    """A start state and a sequence of moves, replayed on the model's own rules."""

    __slots__ = ("_path", "_route", "_rules", "cost")

    def __init__(self, rules: Rules, route: Route, path: Sequence[State], cost: int) -> None:
        self._rules = rules
        self._route = route
        self._path = path
        self.cost = cost

    @property
    def moves(self) -> list[str]:
        """The labels of the moves."""
        labels = self._rules.labels
        return [labels[move] for move in self._route.moves]

    @property
    def states(self) -> list[dict[str, object]]:
        """Each state by field name, the start included."""
        return [self._rules.describe(state) for state in self._path]

    def _as_json(self) -> dict[str, Any]:
        return {"moves": self.moves, "states": self.states, "cost": self.cost}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plan) and self._as_json() == other._as_json()

    def __hash__(self) -> int:
        return hash((*self.moves, self.cost))

    def __repr__(self) -> str:
        return f"Plan(moves={self.moves!r}, cost={self.cost})"

    def _repr_html_(self) -> str:
        from cpsolve._solving.display import plan_html

        return plan_html(self)


@dataclass(frozen=True)
class Result:
    """The answer to a question. Its attributes are the keys of ``solve --json``."""

    status: Status
    engine: str
    length: int | None
    cost: int | None
    lower_bound: int | None
    reason: str | None
    count: int
    complete: bool
    plans: list[Plan] = field(default_factory=list)

    def _repr_html_(self) -> str:
        from cpsolve._solving.display import result_html

        return result_html(self)
