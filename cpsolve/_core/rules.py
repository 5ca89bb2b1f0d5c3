"""A model's meaning on plain values: what the oracle searches and what plans are replayed on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from fractions import Fraction

# A hashable code for each variable. Where there is a Task they are all integers, and Rules and
# Task agree on this coding and on move numbers.
State = tuple[Any, ...]
ShownCost = Any  # an int, but for a float where a task has decimal costs


class Refusal(NamedTuple):
    """Why a move is illegal: a `require` reason, a field out of range, or a `forbid` name."""

    # "cost": here it has another cost. "absent": a successors function does not give it here.
    kind: Literal["require", "range", "forbid", "cost", "absent"]
    text: str


class Letters(NamedTuple):
    """A notation in which each move is one letter, such as Sokoban's LURD."""

    labels: Mapping[str, str]  # by letter
    subject: str = ""  # what a letter moves
    other: "Letters | None" = None  # a reading that some people mean instead


class Rules(ABC):
    """Starts, successors, goal and costs. They define a problem, and every problem has them.

    A move is a number, with one label and one cost. Several moves may share a label. Where a cost
    depends on the state, or a successors function makes its labels up, each new pair of label and
    cost is numbered when it is first met: `labels` and `costs` then grow as states are expanded.
    """

    name: str
    labels: Sequence[str]
    costs: Sequence[int]
    starts: Sequence[State]
    has_fixed_moves = True  # whether `labels` and `costs` are whole from the beginning
    has_fixed_labels = True  # whether later moves only repeat labels, at other costs
    size: int | None = None  # how many states the fields admit, where they are known and bounded
    cost_unit: "Fraction | int" = 1  # what a cost of 1 is in the task's own units
    letters: Letters | None = None
    heuristics: Mapping[str, Callable[[State], float]] = MappingProxyType({})  # the model's own

    @property
    def has_costs(self) -> bool:
        """Whether some move may cost other than 1."""
        return self.cost_unit != 1 or any(cost != 1 for cost in self.costs)

    def shown_cost(self, cost: int) -> ShownCost:
        """The cost in the task's own units."""
        exact = cost * self.cost_unit
        return int(exact) if exact == int(exact) else float(exact)

    def units_within(self, shown: ShownCost) -> int:
        """The greatest cost that `shown_cost` gives as no more than this."""
        if isinstance(shown, int):
            return int(shown // self.cost_unit)
        from fractions import Fraction

        # The float 0.3 is a little less than 3/10, and so is 0.3333333333333333 than 1/3.
        units = int(Fraction(shown) // self.cost_unit)
        return units + 1 if self.shown_cost(units + 1) <= shown else units

    def refusal_of_unlisted(self, label: str, state: State) -> Refusal | None:
        """Why a move that grounding left out of `labels` is illegal. None if it does not exist."""
        return None

    def cost_of(self, moves: Iterable[int]) -> int:
        return sum(map(self.costs.__getitem__, moves))

    def origin(self, move: int) -> int:
        """The first of the moves that the model counts as one, whatever each costs."""
        return move

    @abstractmethod
    def is_goal(self, state: State) -> bool: ...

    @abstractmethod
    def apply(self, state: State, move: int) -> State | Refusal: ...

    @abstractmethod
    def describe(self, state: State) -> dict[str, object]:
        """The state by field name, in values that JSON can hold."""

    def state_of(self, fields: Mapping[str, Any]) -> State:
        """The inverse of `describe`. A ValueError says why the fields make no state."""
        raise ValueError("this kind of model cannot read a state")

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

    def check_repeatable(self, state: State, steps: Sequence[tuple[int, State]]) -> None:  # noqa: B027
        """Raise a ModelError unless the state's successors begin with these steps once more.

        A rule that draws random numbers, or remembers earlier calls, would give false proofs.
        """

    def tuned_successors(self) -> Callable[[State], Iterator[tuple[int, State]]] | None:
        """A faster `successors` that takes a moment to prepare, where there is one."""
        return None

    def summary(self, state: State) -> str:
        """The state on one line, for messages."""
        return ", ".join(f"{name}={value!r}" for name, value in self.describe(state).items())


class RestrictedRules(Rules):
    """Other rules with fewer legal moves. A subclass says which, in `apply` and `successors`."""

    def __init__(self, whole: Rules) -> None:
        self.whole = whole
        self.name, self.starts = whole.name, whole.starts
        self.labels, self.costs, self.size = whole.labels, whole.costs, whole.size
        self.has_fixed_moves, self.heuristics = whole.has_fixed_moves, whole.heuristics
        self.has_fixed_labels = whole.has_fixed_labels
        self.cost_unit, self.letters = whole.cost_unit, whole.letters

    def refusal_of_unlisted(self, label: str, state: State) -> Refusal | None:
        return self.whole.refusal_of_unlisted(label, state)

    @property
    def has_costs(self) -> bool:
        return self.whole.has_costs

    def origin(self, move: int) -> int:
        return self.whole.origin(move)

    def is_goal(self, state: State) -> bool:
        return self.whole.is_goal(state)

    def describe(self, state: State) -> dict[str, object]:
        return self.whole.describe(state)

    def state_of(self, fields: Mapping[str, Any]) -> State:
        return self.whole.state_of(fields)

    def draw(self, state: State) -> str | None:
        return self.whole.draw(state)

    def forbidden_by(self, state: State) -> str | None:
        return self.whole.forbidden_by(state)

    def impossible_by(self, state: State) -> str | None:
        return self.whole.impossible_by(state)
