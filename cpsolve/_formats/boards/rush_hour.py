"""Rush Hour boards: 36 characters, a 6×6 grid, or a line of Michael Fogleman's database."""

from collections import defaultdict
from typing import NamedTuple

from cpsolve._core.errors import ModelError
from cpsolve._formats.boards.grids import symbol_rows
from cpsolve._formats.boards.text import (
    Cell,
    check_widths,
    in_rows,
    is_comment,
    plain,
    row_error,
    words,
)

SIDE = 6
_FLAG = "--board"
_EMPTY = "o._-"
_WALLS = "x#"


class Car(NamedTuple):
    name: str
    length: int
    lane: tuple[Cell, ...]  # the row or column that it moves along
    position: int  # of its first cell in the lane


def rush_hour(board: str) -> tuple[list[Car], set[Cell]]:
    """The cars in alphabetical order, so that the red car A is first, and the walls."""
    rows = _rows(plain(board, _FLAG))
    cells: dict[str, list[Cell]] = defaultdict(list)
    for r, row in enumerate(rows):
        for c, symbol in enumerate(row):
            if not (symbol.isascii() and symbol.isalpha()) and symbol not in _EMPTY + _WALLS:
                cause = f"{symbol!r} is not a car's letter, o or . for empty, or x for a wall"
                raise row_error(_FLAG, r, cause)
            cells[symbol].append((r, c))
    _settle_letter_case(cells)
    walls = {cell for symbol in _WALLS for cell in cells.get(symbol, ())}
    cars = [_car(name, cells[name]) for name in sorted(cells) if name not in _EMPTY + _WALLS]
    if not cars or cars[0].name != "A":
        raise ModelError(f"{_FLAG} has no red car; mark it with the letter A")
    if cars[0].lane[0][0] != cars[0].lane[1][0]:
        raise row_error(_FLAG, cells["A"][0][0], "the red car A must lie along a row")
    return cars, walls


def _rows(text: str) -> list[str]:
    rows = symbol_rows("\n".join(map(_without_figures, text.splitlines())), _FLAG)
    if len(rows) > 1 and all(len(row) == SIDE * SIDE for row in rows):
        raise ModelError(f"{_FLAG} holds {len(rows)} boards; give one, or use `cpsolve sweep`")
    if len(rows) == 1:
        if len(rows[0]) != SIDE * SIDE:
            raise ModelError(f"{_FLAG} has {len(rows[0])} cells, but needs 36: six rows of six")
        return ["".join(row) for row in in_rows(rows[0], SIDE)]
    check_widths(rows, _FLAG, SIDE)
    if len(rows) != SIDE:
        raise ModelError(f"{_FLAG} has {len(rows)} rows, but needs {SIDE}")
    return rows


def _without_figures(line: str) -> str:
    """The database puts the fewest moves before a board, and its number of states after."""
    rest = [word for word in words(line.replace(";", " ")) if not word.isdecimal()]
    is_entry = len(rest) == 1 and len(rest[0]) > SIDE and not is_comment(line)
    return rest[0] if is_entry else line


def _settle_letter_case(cells: dict[str, list[Cell]]) -> None:
    """Put cars in capitals. O and X may be cars too, so their case matters."""
    if "n" in cells and "o" in cells:
        raise ModelError(
            f"{_FLAG} is in lower case, so o may be a car or empty; write the cars in capitals"
        )
    if "O" in cells and not any(symbol in cells for symbol in _EMPTY):
        if len(cells.get("X", ())) > 1 and _is_straight(cells["X"]):
            raise ModelError(
                f"{_FLAG} is in capitals, so X may be a car or walls; write o for empty cells "
                "and x for walls"
            )
        cells["o"] = cells.pop("O")
    if "X" in cells and "x" not in cells and not _is_straight(cells["X"]):
        cells["x"] = cells.pop("X")
    for name in [name for name in cells if name.islower() and name not in _EMPTY + _WALLS]:
        cells[name.upper()] = sorted(cells.get(name.upper(), []) + cells.pop(name))


def _is_straight(cells: list[Cell]) -> bool:
    (top, left), steps = cells[0], range(len(cells))
    lines = [(top, left + i) for i in steps], [(top + i, left) for i in steps]
    return len(cells) > 1 and cells in lines


def _car(name: str, cells: list[Cell]) -> Car:
    top, left = cells[0]
    if len(cells) == 1:
        raise row_error(_FLAG, top, f"car {name} has only one cell; a wall is written x")
    if not _is_straight(cells):
        stray = next(cells[n] for n in range(1, len(cells)) if not _is_straight(cells[: n + 1]))
        cause = f"car {name} is bent or in pieces; give each car its own letter"
        raise row_error(_FLAG, stray[0], cause)
    if cells[1][0] == top:
        return Car(name, len(cells), tuple((top, c) for c in range(SIDE)), left)
    return Car(name, len(cells), tuple((r, left) for r in range(SIDE)), top)
