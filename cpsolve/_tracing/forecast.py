"""Guesses how much longer tracing will take, so that an engine can tell whether to wait for it."""

from itertools import pairwise

_LONGEST_REST = 4  # times what a rule has taken; its share can look tiny just before it merges
_TELLING_RULES = 4  # that must be done before their times predict the rest
_SLOW_MOVE = 0.04  # seconds, which are more than a cold start explains


class Forecast:
    """`spent` is always the seconds that tracing has had so far."""

    def __init__(self, rules: int) -> None:
        self.moves_alike = 0  # that wait behind the first move of a function, while it is traced
        self._rules_left = rules
        self._finished = [0.0]  # the seconds spent when each rule was done

    def finish_rule(self, spent: float) -> None:
        self.moves_alike = 0
        self._rules_left -= 1
        self._finished.append(spent)

    def seconds_left(self, spent: float, share_traced: float) -> float:
        """The rest of this rule, and for each other what the last few took.

        The first few say little: predicates are unlike moves, and a move may be traced for many.
        But where a function's first move proves slow, its others are likely to be as slow.
        """
        so_far, current, alike = spent - self._finished[-1], 0.0, 0.0
        if share := share_traced / 2:  # tracing is about half of a rule's work
            current = so_far * min(1 / share - 1, _LONGEST_REST)
            alike = self.moves_alike * (so_far + current) if so_far > _SLOW_MOVE else 0
        recent = sorted(after - before for before, after in pairwise(self._finished[-6:]))
        typical = recent[(len(recent) - 1) // 2] if len(recent) >= _TELLING_RULES else 0
        return current + max(alike, typical * self._rules_left) + 0.1 * spent
