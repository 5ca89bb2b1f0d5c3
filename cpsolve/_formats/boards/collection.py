"""Files of many boards, with their titles and comments."""

import os
import re
from itertools import groupby
from math import isqrt
from unicodedata import normalize

from cpsolve._core.errors import ModelError
from cpsolve._core.files import read_text
from cpsolve._formats.boards.text import is_comment, words

_NUMBERED_TITLE = r"(?i)\W*(?:title\W*)?(?:level|no|maze|第)?\W*(\d{1,9})(?:$|[\s.:)关'\"])"
_ONE_LINE_BOARD = r"[^/]/[^/]|[^\s\d,;]{30}"


def read_boards(path: str | os.PathLike[str]) -> dict[int, str]:
    """The text of each board in a file, by level number.

    The file is a Sokoban collection, or has a board on each line or between blank lines.
    """
    lines = normalize("NFKC", read_text(path)).splitlines()
    is_sokoban = any(is_sokoban_row(line) and "###" in line for line in lines)
    boards = sokoban_levels(lines) if is_sokoban else dict(enumerate(_other_boards(lines), 1))
    if not boards:
        raise ModelError("there is no board in the file", str(path))
    return boards


def sokoban_levels(lines: list[str]) -> dict[int, str]:
    """Levels keep the numbers in their titles, if all have one. Otherwise they count from 1."""
    levels: list[str] = []
    gaps: list[list[int]] = [[]]  # the title numbers before each level, and after the last
    for is_level, group in groupby(_without_double_spacing(lines), key=is_sokoban_row):
        block = list(group)
        if is_level and (len(block) > 1 or "@" in block[0]):  # a lone row of # is a ruled line
            levels.append("\n".join(block))
            gaps.append([])
        else:
            titles = (re.match(_NUMBERED_TITLE, line) for line in block)
            gaps[-1] += [int(title[1]) for title in titles if title]
    for numbers in ([gap[-1] for gap in gaps[:-1] if gap], [gap[0] for gap in gaps[1:] if gap]):
        if len(set(numbers)) == len(levels):
            return dict(zip(numbers, levels, strict=True))
    return dict(enumerate(levels, 1))


def is_sokoban_row(line: str) -> bool:
    """A row with a stray symbol in it is still a row, so that the error can name it."""
    if not re.match(r"[\s_.$*@+-]*#", line):
        return False
    symbols = line.partition(";")[0].rstrip()
    return symbols.endswith("#") or not re.search(r"[^\W_]{2}|^#\s*\d", symbols)


def _without_double_spacing(lines: list[str]) -> list[str]:
    """Some editors and web pages put a blank line after every line."""
    is_double = not any(line.strip() for line in lines[1::2])
    return lines[::2] if is_double else lines


def _other_boards(lines: list[str]) -> list[str]:
    boards: list[str] = []
    for is_board, group in groupby(lines, lambda line: bool(words(line)) and not is_comment(line)):
        if is_board:
            block = list(group)
            whole = [_is_whole_board(line, len(block)) for line in block]
            # Lines above the first board are a title, or the names of columns.
            boards += block[whole.index(True) :] if any(whole) else ["\n".join(block)]
    if any(re.search(_ONE_LINE_BOARD, board) for board in boards):
        return [board for board in boards if not _is_heading(board)]
    return boards


def _is_whole_board(line: str, lines_in_block: int) -> bool:
    if re.search(_ONE_LINE_BOARD, line):
        return True
    cells = words(line)
    is_square = len(cells) >= 9 and isqrt(len(cells)) ** 2 == len(cells)
    return is_square and len(set(cells)) == len(cells) != lines_in_block


def _is_heading(text: str) -> bool:
    """Prose, where a board was expected."""
    return "\n" not in text and not re.search(_ONE_LINE_BOARD, text) and len(words(text)) > 1
