"""Runs a puzzle's rules on plain values. This defines what the puzzle means."""

from collections.abc import Iterable
from operator import is_
from typing import Any

from cpsolve._core.errors import ModelError, raising_place
from cpsolve._core.rules import Refusal, Rules, State
from cpsolve._model.puzzle import Function, Predicate, Puzzle
from cpsolve._model.state import Refused, Row, StateView


class PuzzleRules(Rules):
    """A snapshot of a Puzzle: later changes to the puzzle do not reach it."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.name = puzzle.name
        self.layout = puzzle._layout
        self.moves = tuple(puzzle._moves.values())
        self.goals = tuple(puzzle._goals)
        self.forbidden = tuple(puzzle._forbidden)
        self.invariants = tuple(puzzle._invariants)
        self._drawing = puzzle._drawing
        self.labels = tuple(move.label for move in self.moves)
        self.costs = tuple(move.cost for move in self.moves)
        self.starts = tuple(puzzle._starts)
        if not self.starts:
            raise ModelError("the puzzle has no start; call p.start(...)", puzzle._place)
        if not self.goals:
            raise ModelError("the puzzle has no goal; call p.goal(...)", puzzle._place)
        for start, place in puzzle._starts.items():
            if (name := self.forbidden_by(start)) is not None:
                raise ModelError(f"the start {self.summary(start)} is forbidden by {name!r}", place)
            for claim in self.invariants:
                if not self.holds(claim, start):
                    message = (
                        f"the invariant {claim.name!r} is false at the start {self.summary(start)}"
                    )
                    raise ModelError(message, claim.place)

    def is_goal(self, state: State) -> bool:
        return any(
            all(state[index] == code for index, code in goal.codes.items())
            and (goal.predicate is None or self.holds(goal.predicate, state))
            for goal in self.goals
        )

    def forbidden_by(self, state: State) -> str | None:
        return self._first_that_is(True, self.forbidden, state)

    def impossible_by(self, state: State) -> str | None:
        return self._first_that_is(False, self.invariants, state)

    def _first_that_is(self, truth: bool, rules: Iterable[Predicate], state: State) -> str | None:
        """A rule may fail on a state that another rules out, whichever was declared first."""
        failure = None
        for rule in rules:
            try:
                if self.holds(rule, state) is truth:
                    return rule.name
            except ModelError as error:
                failure = failure or error
        if failure is not None:
            raise failure
        return None

    def apply(self, state: State, move: int) -> State | Refusal:
        after = self.edit(state, move)
        if self.forbidden and not isinstance(after, Refusal):
            name = self.forbidden_by(after)
            if name is not None:
                return Refusal("forbid", name)
        return after

    def edit(self, state: State, move: int) -> State | Refusal:
        """Run a move, without asking whether its result is forbidden."""
        rule = self.moves[move]
        old = self.layout.decode(state)
        fields = self.layout.nest(old, Row)
        try:
            result = self._call(
                rule.function, fields, rule.arguments, rule.label, rule.place, state
            )
        except Refused as refused:
            return Refusal("require", str(refused.args[0]))
        if result is not None:
            message = (
                f"the move {rule.label} returned a value ({result!r}); edit the state in place, "
                "and refuse a move with require(...)"
            )
            raise ModelError(message, rule.place)
        try:
            return self.layout.encode_changes(state, old, self.layout.flatten(fields))
        except ModelError as error:
            raise ModelError(error.message, rule.place) from None
        except TypeError as error:
            message = f"after the move {rule.label} from {self.summary(state)}: {error}"
            raise ModelError(message, rule.place) from None

    def holds(self, predicate: Predicate, state: State) -> bool:
        return bool(self._ask(predicate, state))

    def describe(self, state: State) -> dict[str, object]:
        return self.layout.nest(self.layout.decode(state), list)

    def draw(self, state: State) -> str | None:
        return None if self._drawing is None else str(self._ask(self._drawing, state))

    def _ask(self, predicate: Predicate, state: State) -> Any:
        name, function, place = predicate
        old = self.layout.decode(state)
        fields = self.layout.nest(old, Row)
        try:
            result = self._call(function, fields, (), repr(name), place, state)
        except Refused:
            raise ModelError(f"{name!r} calls require, which is only for moves", place) from None
        new = self.layout.flatten(fields)
        if not all(map(is_, old, new)) and old != new:
            raise ModelError(f"the predicate {name!r} edits the state; only a move may", place)
        if result is None:
            message = f"the predicate {name!r} returned None in {self.summary(state)}; add a return"
            raise ModelError(message, place)
        if hasattr(result, "__next__"):
            message = (
                f"the predicate {name!r} returned a generator; wrap it in any(...) or all(...)"
            )
            raise ModelError(message, place)
        return result

    def _call(
        self,
        function: Function,
        fields: dict[str, Any],
        arguments: tuple[Any, ...],
        name: str,
        place: str | None,
        state: State,
    ) -> Any:
        try:
            return function(StateView(fields), *arguments)
        except ModelError as error:
            raise ModelError(error.message, error.place or raising_place(error) or place) from None
        except (Exception, SystemExit) as error:
            message = (
                f"{name} raised {type(error).__name__}: {error}, in the state {self.summary(state)}"
            )
            if state not in self.starts:
                message += ". If that state cannot occur, rule it out with require or p.invariant"
            raise ModelError(message, raising_place(error) or place) from error
