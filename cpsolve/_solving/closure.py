"""The reachable states of a small puzzle, on its own rules."""

from collections.abc import Callable

from cpsolve._core.rules import Rules, State


def closed_set(rules: Rules, may_go_on: Callable[[int], bool]) -> list[State] | None:
    """Every reachable state; None if one is a goal, or if `may_go_on` refuses their number."""
    states = list(rules.starts)
    seen = set(states)
    for state in states:
        if not may_go_on(len(states)) or rules.is_goal(state):
            return None
        for _, after in rules.successors(state):
            if after not in seen:
                seen.add(after)
                states.append(after)
    return states


def closed_set_reason(size: int) -> str:
    if size == 1:
        return "the start is not a goal, and no move leads away from it"
    return f"none of the {size:,} reachable states is a goal"
