"""A plan as an aligned table of step, move and state."""

from functools import lru_cache
from operator import add
from typing import NamedTuple

from cpsolve._cli.terminal import Terminal, padded, width
from cpsolve._core.rules import Rules, State
from cpsolve._solve.result import Plan

CACHED_STEPS = 2**14  # plans share most of their steps, so each is laid out once

_LONGEST_PICTURED = 1000  # moves
_WIDEST_STATE = 90  # columns; of a wider state only the changes are shown


class _Row(NamedTuple):
    cells: list[str]
    drawing: list[str]  # lines that follow the cells


class PlanTable:
    """Columns only ever widen, so that the text of a step can serve many plans."""

    def __init__(self, rules: Rules, terminal: Terminal) -> None:
        self._rules = rules
        self._printable = terminal.printable
        self._has_costs = any(cost != 1 for cost in rules.costs)
        start = rules.describe(rules.starts[0])
        drawing = rules.draw(rules.starts[0])
        is_narrow = sum(max(len(k), len(_shown(v))) + 2 for k, v in start.items()) < _WIDEST_STATE
        is_board = drawing is not None and "\n" in drawing.strip("\n")
        self._fields = list(start) if is_narrow and not is_board else []
        self._last_title = "changes" * (not self._fields) if drawing is None else "picture"
        titles = ["move", *["cost"] * self._has_costs, *self._fields]
        self._titles = [self._printable(title) for title in titles]
        self._widths = [width(title) for title in self._titles]
        self._numbers: list[str] = []
        self._step_width = len("step")
        self._row_text = lru_cache(CACHED_STEPS)(self._lay_out)
        self._header = ""

    def text(self, plan: Plan) -> str:
        path, moves = plan._path, plan._route.moves
        if len(path) > len(self._numbers):
            self._step_width = max(self._step_width, len(str(len(moves))))
            self._numbers = [str(step).rjust(self._step_width) for step in range(len(path))]
            self._header = ""
        while True:
            if not self._header:
                self._row_text.cache_clear()
                titles = self._line(_Row(self._titles, [self._last_title]))
                self._header = "step".rjust(self._step_width) + titles
            rows = map(self._row_text, (None, *path), (None, *moves), path)
            body = "".join(map(add, self._numbers, rows))
            if self._header:  # no column had to widen
                return self._header + body

    def lone_text(self, plan: Plan) -> str:
        """The text of a plan that no other follows. A very long one goes without its pictures."""
        path, moves, rules = plan._path, plan._route.moves, self._rules
        if len(moves) <= _LONGEST_PICTURED or not self._fields:
            return self.text(plan)
        states = list(map(rules.describe, path))
        columns = [["(start)", *map(rules.labels.__getitem__, moves)]]
        if self._has_costs:
            columns.append(["", *(str(rules.costs[move]) for move in moves)])
        columns += [[_shown(state.get(name, "")) for state in states] for name in self._fields]
        texts = [self._column(*pair) for pair in zip(self._titles, columns, strict=True)]
        digits = max(len("step"), len(str(len(moves))))
        steps = [str(step).rjust(digits) for step in ("step", *range(len(path)))]
        return "".join("  ".join(row).rstrip() + "\n" for row in zip(steps, *texts, strict=True))

    def _column(self, title: str, cells: list[str]) -> list[str]:
        cells = [title, *cells]
        if (whole := "".join(cells)).isascii() and whole.isprintable():
            widest = max(map(len, cells))
            return [cell.ljust(widest) for cell in cells]
        cells = list(map(self._cell, cells))
        widest = max(map(width, cells))
        return [padded(cell, widest) for cell in cells]

    def _cell(self, text: str) -> str:
        return self._printable(text).replace("\n", r"\n")

    def _lay_out(self, before: State | None, move: int | None, after: State) -> str:
        row = self._row(before, move, after)
        widths = list(map(max, self._widths, map(width, row.cells)))
        if widths != self._widths:
            self._widths, self._header = widths, ""
        return self._line(row)

    def _row(self, before: State | None, move: int | None, after: State) -> _Row:
        rules = self._rules
        cells = ["(start)" if move is None else rules.labels[move]]
        if self._has_costs:
            cells.append("" if move is None else str(rules.costs[move]))
        if self._fields:
            values = rules.describe(after)
            cells += [_shown(values.get(name, "")) for name in self._fields]
        drawing = rules.draw(after)
        if drawing is None:
            drawing = "" if self._fields else self._changes(before, after)
        lines = self._printable(drawing.expandtabs()).strip("\n").split("\n")
        return _Row(list(map(self._cell, cells)), lines)

    def _changes(self, before: State | None, after: State) -> str:
        new = _flat(self._rules.describe(after))
        old = {} if before is None else _flat(self._rules.describe(before))
        if before is None and len(self._rules.starts) == 1:
            return ""
        return ", ".join(f"{k}={_shown(v)}" for k, v in new.items() if old.get(k) != v)

    def _line(self, row: _Row) -> str:
        cells = "".join(f"  {padded(*pair)}" for pair in zip(row.cells, self._widths, strict=True))
        first, *rest = row.drawing
        margin = " " * (self._step_width + width(cells))
        lines = [f"{cells}  {first}", *(f"{margin}  {line}" for line in rest), *[""] * bool(rest)]
        return "".join(line.rstrip() + "\n" for line in lines)


def _shown(value: object) -> str:
    if isinstance(value, list):
        kinds = set(map(type, value))
        if list in kinds:
            return " / ".join(map(_shown, value))
        return " ".join(map(_shown if bool in kinds else str, value))
    return str(int(value) if isinstance(value, bool) else value)


def _flat(values: dict[str, object]) -> dict[str, object]:
    flat: dict[str, object] = {}
    for name, value in values.items():
        if isinstance(value, list):
            flat |= _flat({f"{name}[{index}]": item for index, item in enumerate(value)})
        else:
            flat[name] = value
    return flat
