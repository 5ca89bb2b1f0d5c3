"""The rules of a puzzle that is given by a successors function."""

from collections.abc import Iterator, Mapping
from numbers import Number
from typing import Any

from cpsolve._core.errors import ModelError
from cpsolve._core.rules import Refusal, State
from cpsolve._model.data import as_json, shaped_like
from cpsolve._model.model_rules import ModelRules
from cpsolve._model.puzzle import Predicate, Puzzle, checked_cost
from cpsolve._model.state import Refused

_NO_STEP = "from {state}, successors gave {value}; yield (label, next) or (label, next, cost)"
_NO_LABEL = "from {state}, successors gave the label {value}, which is not one line of text"
_UNHASHABLE = (
    "from {state}, successors gave the state {value}, which is not hashable; "
    "use tuples and frozensets"
)


class SuccessorRules(ModelRules):
    """A state is the user's own, as the one item of a tuple."""

    has_fixed_moves = has_fixed_labels = False

    def __init__(self, puzzle: Puzzle) -> None:
        assert puzzle._successors is not None
        self._successors = puzzle._successors
        self._known: dict[tuple[str, int], int] = {}  # the first move with each label and cost
        super().__init__(puzzle)

    def successors(self, state: State) -> Iterator[tuple[int, State]]:
        self._check_claims(state)
        steps = self._steps(state)
        if self.forbidden:
            return (step for step in steps if self.forbidden_by(step[1]) is None)
        return iter(steps)

    def apply(self, state: State, move: int) -> State | Refusal:
        after = dict(self._steps(state)).get(move)
        if after is None:
            return Refusal("require", "it is not among the successors of this state")
        if (name := self.forbidden_by(after)) is not None:
            return Refusal("forbid", name)
        self._check_claims(after)
        return after

    def _steps(self, state: State) -> list[tuple[int, State]]:
        name, function, place = self._successors
        try:
            given = list(function(state[0]))
        except Refused:
            message = "successors calls require; simply do not yield an illegal move"
            raise ModelError(message, place) from None
        except (Exception, SystemExit) as error:
            raise self._failure(error, name, place, state) from error
        steps = []
        uses: dict[str, int] = {}  # two successors with one label are two moves
        for item in given:
            if not isinstance(item, tuple | list) or len(item) not in (2, 3):
                raise self._mistake(_NO_STEP, state, item)
            label, after, cost = str(item[0]), item[1], item[2] if len(item) == 3 else 1
            try:
                hash(after)
            except TypeError:
                raise self._mistake(_UNHASHABLE, state, after) from None
            use = uses[label] = uses.get(label, -1) + 1
            move = self._known.get((label, cost)) if type(cost) is int and not use else None
            steps.append((self._move(state, label, use, cost) if move is None else move, (after,)))
        return steps

    def _move(self, state: State, label: str, use: int, cost: Any) -> int:
        if len(label.splitlines()) != 1 or not label.strip():
            raise self._mistake(_NO_LABEL, state, label)
        if isinstance(cost, float) and cost.is_integer():
            cost = int(cost)
        cost = checked_cost(cost, f"{label} from {self.summary(state)}", self._successors.place)
        move = self._number((label, use), label, cost)
        if not use:
            self._known[label, cost] = move
        return move

    def _place_of(self, move: int) -> str | None:
        return self._successors.place

    def _mistake(self, message: str, state: State, value: object) -> ModelError:
        place = self._successors.place
        return ModelError(message, place, state=self.summary(state), value=repr(value))

    def _evaluate(self, predicate: Predicate, state: State) -> Any:
        return predicate.function(state[0])

    def describe(self, state: State) -> dict[str, object]:
        return {"state": as_json(state[0])}

    def state_of(self, fields: Mapping[str, Any]) -> State:
        if list(fields) != ["state"]:
            raise ValueError("this puzzle has the one field 'state'")
        model = self.starts[0][0]
        try:
            value = _hashable(shaped_like(model, fields["state"]))
            hash(value)
        except (TypeError, KeyError, ZeroDivisionError):
            value = None
        if type(value) is not type(model) and not isinstance(value, Number):
            raise ValueError(f"it is not of the same kind as the start, {as_json(model)!r}")
        return (value,)


def _hashable(value: Any) -> Any:
    """With tuples for the lists that JSON has, where the start gave no hint."""
    return tuple(map(_hashable, value)) if type(value) in (list, tuple) else value
