"""What a report is made of. Each format has a template that knows these and no more."""

from collections.abc import Sequence
from typing import NamedTuple


class Piece(NamedTuple):
    """Plain text. Its style is one of the classes in report.css."""

    text: str
    style: str = "text"


Cell = Sequence[Piece]


class Heading(NamedTuple):
    text: str
    kind: str = "heading"


class Paragraph(NamedTuple):
    text: str
    style: str = "plain"  # or verdict, omission, footnote
    kind: str = "paragraph"


class States(NamedTuple):
    cell: Cell
    kind: str = "states"


class Table(NamedTuple):
    name: str
    head: Sequence[str]  # empty where each row names itself
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    kind: str = "table"


class Figure(NamedTuple):
    """The place of the graph."""

    kind: str = "figure"


Block = Heading | Paragraph | States | Table | Figure


def text(value: object) -> Cell:
    return [Piece(f"{value:,}" if isinstance(value, int) else str(value))]


def code(*lines: str) -> Cell:
    return [Piece(line, "code") for line in lines]


def table(
    name: str, head: Sequence[str], rows: Sequence[Sequence[Cell]], caption: str = ""
) -> Table:
    """A table without the columns that are empty."""
    used = [column for column in range(len(head)) if any(row[column] for row in rows)]
    return Table(name, [head[c] for c in used], [[row[c] for c in used] for row in rows], caption)
