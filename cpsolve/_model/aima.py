"""Reads a problem object of the textbook by Russell and Norvig (AIMA), in either style."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from cpsolve._core.errors import ModelError, caller_place


class AimaProblem:
    def __init__(self, problem: Any) -> None:
        self._problem = problem
        goal_tests = [name for name in ("goal_test", "is_goal") if hasattr(problem, name)]
        for name in ("initial", "actions", "result", *(goal_tests or ["goal_test"])):
            if not hasattr(problem, name):
                message = (
                    f"a problem needs initial, actions, result and goal_test, but has no {name}"
                )
                raise ModelError(message, caller_place())
        self.goal = getattr(problem, _most_derived(problem, goal_tests))
        costs = [name for name in ("action_cost", "path_cost") if hasattr(problem, name)]
        self._pricing = _most_derived(problem, costs) if costs else None

    def successors(self, state: Any) -> Iterator[tuple[str, Any, Any]]:
        problem = self._problem
        for action in problem.actions(state):
            after, cost = problem.result(state, action), 1
            if self._pricing == "action_cost":
                cost = problem.action_cost(state, action, after)
            elif self._pricing == "path_cost":
                cost = problem.path_cost(0, state, action, after)
            yield str(action), after, cost

    def h(self, state: Any) -> Any:
        return self._problem.h(SimpleNamespace(state=state))


def _most_derived(problem: Any, names: list[str]) -> str:
    """Of methods that mean the same, the user's own, and not a base class's default."""
    owners = [getattr(problem, "__dict__", {}), *map(vars, type(problem).__mro__)]
    return next((name for owner in owners for name in names if name in owner), names[0])
