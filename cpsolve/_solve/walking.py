"""Follows typed moves on the model's own rules, from every start at once."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cpsolve._core.errors import CpsolveError
from cpsolve._core.rules import Refusal, Rules, State
from cpsolve._core.run import Run
from cpsolve._solve.typed_moves import MoveReader, Step

Moves = str | Iterable[str]  # as typed on one line, or a move an item

_MAX_SHOWN = 30  # legal moves in a message


class Stumble(NamedTuple):
    """A step that is illegal wherever the earlier ones can lead."""

    number: int  # from 1
    label: str
    state: State
    refusal: Refusal

    @property
    def cause(self) -> str:
        kind, text = self.refusal
        if kind == "forbid":
            return f"it leads to a state that the rule {text!r} forbids"
        return text or "a condition that it requires is false"


class Walk(NamedTuple):
    reached: dict[State, int]  # with the least cost; before the stumble, if there is one
    stumble: Stumble | None


def read_moves(rules: Rules, moves: Moves, place: str | None = None) -> list[Step]:
    lines = [moves] if isinstance(moves, str) or not isinstance(moves, Iterable) else list(moves)
    for line in lines:
        if not isinstance(line, str):
            raise CpsolveError(f"moves are given as text or as a list of labels, not as {line!r}")
    return MoveReader(rules.labels).read("\n".join(lines), place)


def walk(rules: Rules, steps: Sequence[Step], run: Run) -> Walk:
    reached = dict.fromkeys(rules.starts, 0)
    for number, step in enumerate(steps, 1):
        following: dict[State, int] = {}
        stumble = None
        for state, spent in reached.items():
            run.budget.check()
            for move in step.moves:
                after, cost = rules.apply(state, move), spent + rules.costs[move]
                if not isinstance(after, Refusal):
                    following[after] = min(cost, following.get(after, cost))
                elif stumble is None:
                    stumble = Stumble(number, step.label, state, after)
        if not following:
            return Walk(reached, stumble)
        reached = following
    return Walk(reached, None)


def legal_labels(rules: Rules, state: State) -> list[str]:
    return list(dict.fromkeys(rules.labels[move] for move, _ in sorted(rules.successors(state))))


def states_after(rules: Rules, moves: Moves, run: Run) -> list[State]:
    """Where the moves of --after lead."""
    reached, stumble = walk(rules, read_moves(rules, moves, "--after"), run)
    if stumble is not None:
        raise CpsolveError(
            f"step {stumble.number}, {stumble.label}, is illegal in the state "
            f"{rules.summary(stumble.state)}: {stumble.cause}. "
            f"Legal there: {shortened(legal_labels(rules, stumble.state))}",
            "--after",
        )
    return list(reached)


def shortened(labels: Sequence[str]) -> str:
    more = f" and {len(labels) - _MAX_SHOWN:,} more" if len(labels) > _MAX_SHOWN else ""
    return (", ".join(labels[:_MAX_SHOWN]) or "none") + more


def labels_named(rules: Rules, moves: Moves, run: Run) -> frozenset[str]:
    """The labels that --without names."""
    return frozenset(step.label for step in read_moves(rules, moves, "--without"))
