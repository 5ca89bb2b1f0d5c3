"""Rush Hour boards: a square of characters, on one line or in rows, or a line of a database."""

from collections import defaultdict
from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

from cpsolve._core.errors import ModelError
from cpsolve._formats.boards.grids import symbol_rows
from cpsolve._formats.boards.text import (
    Cell,
    check_widths,
    is_comment,
    plain,
    row_error,
    squared,
    words,
)

_SIDES = range(3, 17)
_FLAG = "--board"
_EMPTY = "o._-"
_WALLS = "x#"
_RED_ON_CARDS = ("X", "R", "r")

_Cells = dict[str, list[Cell]]  # by symbol


class Car(NamedTuple):
    name: str
    length: int
    lane: tuple[Cell, ...]  # the row or column that it moves along
    position: int  # of its first cell in the lane


def rush_hour(board: str, red: str | None = None) -> tuple[list[Car], set[Cell]]:
    """The cars and the walls. The red car is first, and the others are in alphabetical order."""
    rows = _rows(plain(board, _FLAG))
    red = None if red is None else plain(red, "--red").strip()
    cells: _Cells = defaultdict(list)
    for r, row in enumerate(rows):
        for c, symbol in enumerate(row):
            if not (symbol.isascii() and symbol.isalpha()) and symbol not in _EMPTY + _WALLS:
                cause = f"{symbol!r} is not a car's letter, o or . for empty, or x for a wall"
                raise row_error(_FLAG, r, cause)
            cells[symbol].append((r, c))
    exit_row = (len(rows) - 1) // 2
    _settle_x(cells, red, exit_row)
    _settle_letter_case(cells, exit_row)
    walls = {cell for symbol in _WALLS for cell in cells.get(symbol, ())}
    names = sorted(name for name in cells if name not in _EMPTY + _WALLS)
    cars = {name: _car(name, cells[name], len(rows)) for name in names}
    first = cars.pop(_usual_red(cars, exit_row) if red is None else _named_red(cars, red))
    if first.lane[0][0] != first.lane[1][0]:
        cause = f"the red car {first.name} must lie along a row"
        raise row_error(_FLAG, cells[first.name][0][0], cause)
    return [first, *cars.values()], walls


def _rows(text: str) -> list[str]:
    rows = symbol_rows("\n".join(map(_without_figures, text.splitlines())), _FLAG)
    if len(rows) == 1:
        rows = ["".join(row) for row in squared(rows[0])]
        if len(rows) == 1:
            raise ModelError(f"{_FLAG} has {len(rows[0])} cells, but needs a square, such as 36")
    check_widths(rows, _FLAG)
    width = len(rows[0])
    if width > _SIDES[-1] and isqrt(width) in _SIDES and isqrt(width) ** 2 == width:
        raise ModelError(f"{_FLAG} holds {len(rows)} boards; give one, or use `cpsolve sweep`")
    if len(rows) != width:
        raise ModelError(f"{_FLAG} has {len(rows)} rows, but needs {width} to be square")
    if width not in _SIDES:
        raise ModelError(f"{_FLAG} has {width} rows, but needs {_SIDES[0]} to {_SIDES[-1]}")
    return rows


def _without_figures(line: str) -> str:
    """Michael Fogleman's database puts the fewest moves before a board, and its states after."""
    rest = [word for word in words(line.replace(";", " ")) if not word.isdecimal()]
    is_entry = len(rest) == 1 and len(rest[0]) >= 16 and not is_comment(line)
    return rest[0] if is_entry else line


def _usual_red(cars: dict[str, Car], exit_row: int) -> str:
    """The database calls the red car A. Printed cards call it X or R, and A is another car."""
    if not any(name in cars for name in _RED_ON_CARDS):
        if "A" not in cars:
            raise ModelError(f"{_FLAG} has no red car; mark it A, or name it with --red LETTER")
        return "A"
    named = [name for name in ("A", *_RED_ON_CARDS) if name in cars]
    in_row = [name for name in named if _is_in_row(cars[name].lane, exit_row)]
    if len(in_row) == 1:
        return in_row[0]
    fault = f"{' and '.join(in_row)} lie" if in_row else f"no car {' or '.join(named)} lies"
    raise row_error(_FLAG, exit_row, f"{fault} along the exit row; name the red car with --red")


def _named_red(cars: dict[str, Car], red: str) -> str:
    for name in (red, red.upper()):
        if name in cars:
            return name
    raise ModelError(f"--red {red} is not on the board, whose cars are: {' '.join(cars) or 'none'}")


def _settle_x(cells: _Cells, red: str | None, exit_row: int) -> None:
    """A small x is a wall, unless it can only be the red car of a card typed in lower case."""
    if "X" in cells or not _is_straight(cells.get("x", [])):
        return
    rivals = [name for name in "AaRr" if name in cells]
    leaving = [name for name in ("x", *rivals) if _is_in_row(cells[name], exit_row)]
    may_be_red = red is None and leaving == ["x"]
    if red in ("x", "X") or (may_be_red and not rivals):
        cells["X"] = cells.pop("x")
    elif may_be_red and not any(map(str.isupper, cells)):
        raise ModelError(f"{_FLAG} is in lower case, so x may be walls or red; give --red")


def _settle_letter_case(cells: _Cells, exit_row: int) -> None:
    """Put cars in capitals, unless a letter is two cars. The case of O and X matters too."""
    is_lower_case = not any(name.isupper() and name != "X" for name in cells)
    if is_lower_case and "." in cells and _is_straight(cells.get("o", [])):
        cells["O"] = cells.pop("o")
    if "n" in cells and "o" in cells:
        raise ModelError(
            f"{_FLAG} is in lower case, so o may be a car or empty; write the cars in capitals"
        )
    if "O" in cells and not any(symbol in cells for symbol in _EMPTY):
        if _is_straight(cells.get("X", [])) and _is_in_row(cells.get("A"), exit_row):
            raise ModelError(
                f"{_FLAG} is in capitals, so X may be a car or walls; write o for empty cells "
                "and x for walls"
            )
        cells["o"] = cells.pop("O")
    if "X" in cells and "x" not in cells and not _is_straight(cells["X"]):
        cells["x"] = cells.pop("X")
    for name in [name for name in cells if name.islower() and name not in _EMPTY + _WALLS]:
        capital = cells.get(name.upper(), [])
        if not (_is_straight(capital) and _is_straight(cells[name])):
            cells[name.upper()] = sorted(capital + cells.pop(name))


def _is_in_row(cells: Sequence[Cell] | None, row: int) -> bool:
    return {r for r, _ in cells or ()} == {row}


def _is_straight(cells: list[Cell]) -> bool:
    if len(cells) < 2:
        return False
    (top, left), steps = cells[0], range(len(cells))
    return cells in ([(top, left + i) for i in steps], [(top + i, left) for i in steps])


def _car(name: str, cells: list[Cell], side: int) -> Car:
    top, left = cells[0]
    if len(cells) == 1:
        raise row_error(_FLAG, top, f"car {name} has only one cell; a wall is written x")
    if not _is_straight(cells):
        stray = next(cells[n] for n in range(1, len(cells)) if not _is_straight(cells[: n + 1]))
        cause = f"car {name} is bent or in pieces; give each car its own letter"
        raise row_error(_FLAG, stray[0], cause)
    if cells[1][0] == top:
        return Car(name, len(cells), tuple((top, c) for c in range(side)), left)
    return Car(name, len(cells), tuple((r, left) for r in range(side)), top)
