"""Writes plans in the competitions' format, and reads them as planners and people print them."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from unicodedata import normalize

from cpsolve._core import limits
from cpsolve._core.errors import CpsolveError
from cpsolve._core.files import read_text, write_file
from cpsolve._core.rules import Letters, Rules, State
from cpsolve._formats.run_lengths import without_run_lengths


class PlanFiles:
    """Writes plans as they come: a lone one to FILE, several to FILE.1, FILE.2 and so on.

    Use it in a `with` block, since only its end shows that a plan was the only one.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.count = 0
        self._path = os.fspath(path)
        self._first = ""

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
        labels = [rules.labels[move] for move in moves]
        if self._path.lower().endswith(".lurd"):
            if rules.letters is None:
                raise CpsolveError(
                    "this model's moves have no letters; name another file", self._path
                )
            return spelling(labels, rules.letters) + "\n"
        lines = [f"({label})" for label in labels]
        if len(rules.starts) > 1:
            lines.append(f"; start: {rules.summary(start)}")
        kind = "general" if rules.has_costs else "unit"
        lines.append(f"; cost = {rules.shown_cost(rules.cost_of(moves))} ({kind} cost)")
        return "\n".join(lines) + "\n"


class PlanLine(NamedTuple):
    number: int
    move: str  # as typed, and not yet matched against the labels


# A line that shows the text to be a planner's whole output, and the form of that planner's steps.
_LOGS = (
    (r"Solution found[.!]|Plan length: \d+ step", r"(?!\[t=).+ \(\d+\)"),  # Fast Downward, SymK
    (r"ff: found legal plan", r"(step\s+)?\d+: \S.*"),
    (r"Found Plan:|Problem Solved", r"[\d.]+: \(.*"),  # ENHSP
    (r"SequentialPlan:$", r"[^\s:(]+(\(.*\))?"),  # unified-planning
)
_NUMBER = r"(?i)(?:step\s*)?\d+(?:\.\d+)?\s*[:.)](?=[\s(])\s*"
_IN_PARENTHESES = r"\(((?:[^()]|\([^()]*\))*)\)(?:\s*\[[^\]]*\])?"  # a duration may follow
_CALL = r"([^\s(),\[\]]+)\(([^()]*)\)"


def read_plan_file(path: str | os.PathLike[str], labels: Iterable[str]) -> list[PlanLine]:
    return plan_lines(read_text(path), labels)


def plan_lines(text: str, labels: Iterable[str]) -> list[PlanLine]:
    """The steps of a plan, without their numbers, parentheses, costs and comments.

    The labels are needed because one may itself hold any of these.
    """
    known = set(labels)
    are_numbered = any(re.match(r"\d+\s*[:.)]", label) for label in known)
    have_parentheses = any("(" in label for label in known)
    lines = re.sub(r"\x1b\[[\d;]*m", "", text).split("\n")  # without a terminal's colours
    steps = []
    for number, line in _steps_of_log(list(enumerate(map(str.strip, lines), 1))):
        if line.startswith("(") and line.endswith(")") and line[1:-1] in known:
            line = line[1:-1]
        elif line not in known:
            line = line.partition(";")[0].strip()
            numbered = re.match(_NUMBER, line)
            if numbered and (not are_numbered or line[numbered.end() :].startswith("(")):
                line = line[numbered.end() :]
            without_cost = re.sub(r"\s+\(\d+\)$", "", line)
            if without_cost in known:
                line = without_cost
            elif wrapped := re.fullmatch(_IN_PARENTHESES, line):
                line = wrapped[1]
            elif not have_parentheses:
                line = _without_calls(without_cost)
            line = " ".join(line.split())
        if line and line != "REACH-GOAL":  # FF's own last step, for a goal with alternatives
            steps.append(PlanLine(number, line))
    return steps


def _steps_of_log(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Of a planner's whole output, the last plan, which is its best. Of other text, all."""
    for sign, step in _LOGS:
        signs = [n for n, line in lines if not line.startswith(";") and re.search(sign, line)]
        if signs:
            found = [(n, line) for n, line in lines if re.fullmatch(step, line)]
            first = max((n for n in signs if found and n < found[-1][0]), default=0)
            return [(n, line) for n, line in found if n > first]
    return lines


def _without_calls(line: str) -> str:
    """`go(hall, den)` becomes `go hall den`, and so does each item of a list of them."""
    if not re.search(_CALL, line):
        return line
    listed = line[1:-1] if line.startswith("[") and line.endswith("]") else line
    return re.sub(_CALL, lambda call: f"{call[1]} {call[2].replace(',', ' ')}".strip(), listed)


def spelled_moves(text: str, letters: Letters | None) -> list[str] | None:
    """The labels of a string such as `rRR` or `r2R`. None if the text is anything else."""
    if letters is None:
        return None
    text = re.sub(r"(?im)^\s*(;.*|solution\b[^:\n]*:?)", "", normalize("NFKC", text))
    text = re.sub(r"[\s,'\"]", "", text)
    labels = {letter.swapcase(): label for letter, label in letters.labels.items()}
    labels.update(letters.labels)
    try:
        text = without_run_lengths(text, limits.MAX_EXACTLY)
    except OverflowError:
        raise CpsolveError(f"the plan's repeats pass {limits.MAX_EXACTLY:,} moves") from None
    return [labels[letter] for letter in text] if text and set(text) <= set(labels) else None


def spelling(labels: Iterable[str], letters: Letters) -> str:
    letter_of = {label: letter for letter, label in letters.labels.items()}
    return "".join(letter_of[label] for label in labels)
