"""Rectangular boards: of symbols, and of numbered tiles."""

from collections.abc import Sequence

from cpsolve._core.errors import ModelError
from cpsolve._formats.boards.text import (
    check_widths,
    in_rows,
    plain,
    row_error,
    rows_of_words,
    squared,
)

_BLANKS = frozenset("_.-*xX")


def grid(board: str, symbols: str, flag: str = "--board") -> list[str]:
    """The rows of a board such as "110/011/101", each a string of the given symbols.

    Letters may be in either case, and cells may have spaces or commas between them. Errors
    name the `flag`.
    """
    rows = symbol_rows(plain(board, flag), flag)
    spelling = {symbol.swapcase(): symbol for symbol in symbols} | {s: s for s in symbols}
    for index, row in enumerate(rows):
        for symbol in row:
            if symbol not in spelling:
                raise row_error(flag, index, f"{symbol!r} is not one of {' '.join(symbols)}")
    check_widths(rows, flag)
    return ["".join(spelling[symbol] for symbol in row) for row in rows]


def symbol_rows(text: str, flag: str) -> list[str]:
    rows = rows_of_words(text, flag)
    if len(rows) == 1 and all(len(word) > 1 for word in rows[0]):
        return rows[0]  # as in "110 011 101"
    return ["".join(row) for row in rows]


def tiles(board: str, flag: str = "--board", width: int | None = None) -> list[list[int]]:
    """The rows of a board of tiles numbered from 1, with 0 for the blank.

    A flat list is cut into rows of `width`, or else taken to be square.
    """
    text = plain(board, flag)
    rows = _tile_rows(rows_of_words(text, flag))
    if len(rows) == 1 and "/" not in text:
        rows = _shaped(rows[0], flag, width)
    check_widths(rows, flag)
    return _numbered(rows, flag)


def _tile_rows(rows: list[list[str]]) -> Sequence[Sequence[str]]:
    """Tell tiles written without spaces, a digit each, from numbers of several digits."""
    if len(rows) > 1 and any(len(row) > 1 for row in rows):
        return rows
    flat = [word for row in rows for word in row]
    is_packed = len(flat) <= 5 and all(len(word) > 1 for word in flat)
    return flat if is_packed and len("".join(flat)) <= 10 else [flat]


def _shaped(cells: Sequence[str], flag: str, width: int | None) -> list[Sequence[str]]:
    rows = in_rows(cells, width) if width else squared(cells)
    if len(rows) == 1 and not width:
        raise ModelError(
            f"{flag} has {len(cells)} cells, which make no square; "
            'put / between its rows, as in "1 2 3/4 5 0"'
        )
    return rows


def _numbered(rows: Sequence[Sequence[str]], flag: str) -> list[list[int]]:
    size = len(rows) * len(rows[0])
    numbers: list[list[int]] = []
    seen: set[int] = set()
    for index, row in enumerate(rows):
        numbers.append([])
        for word in row:
            digits = "0" if _BLANKS.issuperset(word) else word
            if not digits.isdecimal() or len(digits) > 9 or int(digits) >= size:
                cause = f"{word!r} is not a tile; use 1 to {size - 1}, and 0 for the blank"
                raise row_error(flag, index, cause)
            number = int(digits)
            if number in seen:
                name = f"tile {number}" if number else "the blank"
                raise row_error(flag, index, f"{name} appears twice")
            seen.add(number)
            numbers[-1].append(number)
    return numbers
