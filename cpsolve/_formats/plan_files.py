"""Plan files in the format of the planning competitions: a move a line, in parentheses."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cpsolve._core.files import read_text, write_file
from cpsolve._core.rules import Rules, State


class PlanFiles:
    """Writes plans as they come: a lone one to FILE, several to FILE.1, FILE.2 and so on.

    Use it in a `with` block, since only its end shows that a plan was the only one.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.count = 0
        self._path = os.fspath(path)
        self._first = ""
        self._kind_of_cost = ""

    def __enter__(self) -> "PlanFiles":
        return self

    def __exit__(self, *exception: object) -> None:
        if self.count == 1:
            write_file(self._path, self._first)

    def add(self, rules: Rules, start: State, moves: Sequence[int]) -> None:
        text = self._text(rules, start, moves)
        self.count += 1
        if self.count == 1:
            self._first = text
            return
        if self.count == 2:
            write_file(self._numbered(1), self._first)
        write_file(self._numbered(self.count), text)

    def _numbered(self, number: int) -> str:
        is_stream = os.path.exists(self._path) and not os.path.isfile(self._path)
        return self._path if is_stream else f"{self._path}.{number}"

    def _text(self, rules: Rules, start: State, moves: Sequence[int]) -> str:
        if not self._kind_of_cost:
            self._kind_of_cost = "unit" if set(rules.costs) <= {1} else "general"
        lines = [f"({rules.labels[move]})" for move in moves]
        if len(rules.starts) > 1:
            lines.append(f"; start: {rules.summary(start)}")
        cost = sum(rules.costs[move] for move in moves)
        lines.append(f"; cost = {cost} ({self._kind_of_cost} cost)")
        return "\n".join(lines) + "\n"


class PlanLine(NamedTuple):
    number: int
    move: str  # as typed, and not yet matched against the labels


# Planners may number a step, give its duration and add a comment: "3: (move a b) [1] ; why".
_STEP = re.compile(r"(?:\d+(?:\.\d*)?\s*:\s*)?\((.*?)\)(?:\s*\[[^\]]*\])?\s*(?:;.*)?")


def read_plan_file(path: str | os.PathLike[str], labels: Iterable[str]) -> list[PlanLine]:
    """The moves of a plan file, with or without their parentheses.

    The labels are needed because one may itself hold parentheses or a semicolon.
    """
    known = set(labels)
    moves = []
    for number, raw in enumerate(read_text(path).split("\n"), 1):
        line = raw.strip()
        if line.startswith("(") and line.endswith(")") and line[1:-1] in known:
            line = line[1:-1]
        elif line not in known:
            step = _STEP.fullmatch(line)
            line = " ".join((step[1] if step else line.partition(";")[0]).split())
        if line:
            moves.append(PlanLine(number, line))
    return moves
