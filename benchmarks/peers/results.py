"""The CSV file of runs. Rows are added as they finish, and the last row of a run counts."""

import csv
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    suite: str
    instance: str
    solver: str
    time_limit: float
    memory_limit_mb: float
    status: str
    answer: str
    expected: str  # empty where solvers are only compared with one another
    wall: float
    cpu: float
    peak_mb: float

    @property
    def key(self) -> tuple[str, str, str]:
        return self.suite, self.instance, self.solver

    def is_solved(self, seconds: float) -> bool:
        is_right = self.expected in ("", self.answer)
        return self.status == "solved" and is_right and self.wall <= seconds

    def time(self, seconds: float) -> float:
        """A run with no answer within that many seconds counts as taking them all."""
        return self.wall if self.is_solved(seconds) else seconds


def load(path: Path) -> list[Row]:
    if not path.exists():
        return []
    kinds = list(Row.__annotations__.values())
    with open(path, encoding="utf-8", newline="") as file:
        lines = [line for line in list(csv.reader(file))[1:] if len(line) == len(kinds)]
    rows = [
        Row(*(kind(cell or kind()) for kind, cell in zip(kinds, line, strict=True)))
        for line in lines
    ]
    return list({row.key: row for row in rows}.values())


def append(path: Path, row: Row) -> None:
    with open(path, "a", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        if file.tell() == 0:
            writer.writerow(Row._fields)
        writer.writerow(round(cell, 3) if isinstance(cell, float) else cell for cell in row)
