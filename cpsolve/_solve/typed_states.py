"""Reads states as people and programs write them."""

import json
from typing import Any

from cpsolve._core.rules import State
from cpsolve._task.problem import Problem


def read_start(problem: Problem, given: Any) -> State:
    return problem.rules.state_of(json.loads(given) if isinstance(given, str) else given)
