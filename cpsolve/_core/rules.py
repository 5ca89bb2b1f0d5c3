"""A model's meaning on plain values: what the oracle searches and what plans are replayed on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

# One integer per variable of the Task. Rules and Task agree on this coding and on move numbers.
State = tuple[int, ...]


class Refusal(NamedTuple):
    """Why a move is illegal: a `require` reason, a field out of range, or a `forbid` name."""

    kind: Literal["require", "range", "forbid"]
    text: str


class Rules(ABC):
    name: str
    labels: Sequence[str]
    costs: Sequence[int]
    starts: Sequence[State]

    @abstractmethod
    def is_goal(self, state: State) -> bool: ...

    @abstractmethod
    def apply(self, state: State, move: int) -> State | Refusal: ...

    @abstractmethod
    def describe(self, state: State) -> dict[str, object]:
        """The state by field name, in values that JSON can hold."""

    def draw(self, state: State) -> str | None:
        """The state as monospaced text, if the model says how to draw one."""
        return None

    def forbidden_by(self, state: State) -> str | None:
        """The name of a rule that makes the state illegal."""
        return None

    def impossible_by(self, state: State) -> str | None:
        """The name of an invariant that the state breaks."""
        return None

    def successors(self, state: State) -> Iterator[tuple[int, State]]:
        for move in range(len(self.labels)):
            result = self.apply(state, move)
            if not isinstance(result, Refusal):
                yield move, result

    def summary(self, state: State) -> str:
        """The state on one line, for messages."""
        return ", ".join(f"{name}={value!r}" for name, value in self.describe(state).items())
