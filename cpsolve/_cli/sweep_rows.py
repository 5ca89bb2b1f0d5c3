"""Prints the rows of a sweep as they arrive."""

from collections import Counter

from cpsolve._cli.terminal import Terminal, padded, width
from cpsolve._solve.sweeps.cases import Row, Sweep

_RESULT_WIDTHS = {"status": 10, "length": 6, "cost": 6, "count": 9, "seconds": 7}


class JsonRows:
    def __init__(self, terminal: Terminal, sweep: Sweep) -> None:
        self._out = terminal
        self._before = '{"rows": ['

    def add(self, row: Row) -> None:
        self._out.begin_json(f"{self._before}\n{self._out.encode(row)}")
        self._out.flush()
        self._before = ","

    def finish(self, statuses: Counter[str], reason: str | None) -> None:
        keys = self._out.encode({"complete": reason is None, "reason": reason})
        self._out.begin_json(f"{self._before.strip(',')}\n], {keys[1:]}\n")


class TextRows:
    def __init__(self, terminal: Terminal, sweep: Sweep) -> None:
        self._out = terminal
        self._size = sweep.size
        self._widths = {
            name: max(width(self._text(x)) for x in [name, *(one.cells[name] for one in axis)])
            for axis in sweep.axes
            for name in axis[0].cells
            if name != "board" or "level" not in axis[0].cells  # its number says enough
        } | _RESULT_WIDTHS
        self._has_header = False

    def add(self, row: Row) -> None:
        if not self._has_header:
            self._has_header = True
            self._line({name: name for name in [*self._widths, "reason"]})
        self._line(row)
        self._out.flush()

    def finish(self, statuses: Counter[str], reason: str | None) -> None:
        done = f"{self._size:,} case{'s' * (self._size != 1)}"
        if reason is not None:
            done = f"Stopped ({reason}) after {statuses.total():,} of {done}"
        tally = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
        self._out.say("", f"{done}: {tally or 'none finished'}.")

    def _line(self, row: Row) -> None:
        cells = [
            padded(self._text(row[name]), columns, is_right=name != "status")
            for name, columns in self._widths.items()
        ]
        self._out.say("  ".join([*cells, row["reason"] or ""]).rstrip())

    def _text(self, value: object) -> str:
        return "-" if value is None else self._out.printable(str(value))
