"""The CSV or JSON Lines file of a sweep, to which a row is added as each case ends."""

import csv
import io
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import get_args

from cpsolve._core import limits
from cpsolve._core.errors import CpsolveError
from cpsolve._core.files import read_text, write_file
from cpsolve._solve.result import Status
from cpsolve._solve.sweeps.cases import Key, Row, Sweep

# What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_TAKEN_AS_TEXT = re.compile(
    r"(?is)\s*[=+\-@'＝＋－＠].*|[\t\r].*|\d+(,\d{3})*(\.\d+)?(e[+-]?\d+)?%?|\d+([/:-]\d+){1,2}"
)
# A spreadsheet keeps 15 digits of a number, or fewer with an exponent; and 1.000 may be a thousand.
_IN_DOUBT = re.compile(r"\d{16}|[eE]|\.\d{3}$")


class RowFile(ABC):
    def __init__(self, path: Path, sweep: Sweep) -> None:
        self.path = path
        self.columns = sweep.columns
        self._is_english = sweep.lang == "en"

    def read(self) -> list[Row]:
        """The rows, if the file exists. Bytes that are not UTF-8 spoil only their own cell."""
        text = read_text(self.path, errors="replace") if self.path.is_file() else ""
        lines = [line for line in text.split("\n") if line.strip()]
        # The last line of a run that was killed may be torn. A first line is never taken for one.
        is_torn = len(lines) > 1 and not text.endswith("\n")
        for attempt in (lines, lines[:-1]) if is_torn else (lines,):
            try:
                return [self._checked(row) for row in self._parse(attempt)]
            except (ValueError, TypeError, csv.Error):
                pass
        if "\ufffd" in text:
            raise self.refusal("it is not UTF-8 text, which a spreadsheet saves as CSV UTF-8")
        raise self.refusal(
            f"it was edited, or does not have exactly the columns {','.join(self.columns)}"
        )

    def write(self, rows: Iterable[Row]) -> None:
        write_file(self.path, self._header() + "".join(map(self._line, rows)))

    def add(self, row: Row) -> None:
        try:
            with self.path.open("a", encoding="utf-8", newline="") as file:
                file.write(self._line(row))
        except OSError as error:
            message = f"cannot write the file: {error.strerror}; a rerun resumes from its rows"
            raise CpsolveError(message, str(self.path)) from None

    def refusal(self, why: str) -> CpsolveError:
        message = f"cannot resume from the file: {why}; name another file, or delete it"
        return CpsolveError(message, str(self.path))

    def _checked(self, row: Row) -> Row:
        if set(row) != set(self.columns) or row["status"] not in (*get_args(Status), "error"):
            raise ValueError("not a row of this sweep")
        Key.read(row["case"])
        return {column: row[column] for column in self.columns}

    def _header(self) -> str:
        return ""

    @abstractmethod
    def _line(self, row: Row) -> str: ...

    @abstractmethod
    def _parse(self, lines: list[str]) -> Iterator[Row]: ...


class JsonLinesFile(RowFile):
    def _line(self, row: Row) -> str:
        return json.dumps(row, ensure_ascii=False) + "\n"

    def _parse(self, lines: list[str]) -> Iterator[Row]:
        return map(json.loads, lines)


class CsvFile(RowFile):
    """It is read back also as spreadsheets save it, in any of their languages."""

    def _header(self) -> str:
        # Excel reads a file as UTF-8 only after a byte-order mark.
        header = _csv_line(self.columns)
        return header if header.isascii() and self._is_english else "\ufeff" + header

    def _line(self, row: Row) -> str:
        return _csv_line([_cell(value) for value in row.values()])

    def _parse(self, lines: list[str]) -> Iterator[Row]:
        lines = lines[1:] if lines and re.fullmatch("sep=.", lines[0]) else lines
        delimiter = max(",;\t", key="".join(lines[:1]).count)
        csv.field_size_limit(limits.MAX_FILE_BYTES)  # a count may have any number of digits
        records = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        header, *body = [cells for cells in map(_trimmed, records) if cells] or [self.columns]
        if any("\ufffd" in name for name in header):
            header = self.columns  # the rows' keys will tell whether these are the right ones
        if sorted(header) != sorted(self.columns):
            raise ValueError("other columns")
        for cells in body:
            cells += [""] * (len(header) - len(cells))
            yield _row(dict(zip(header, cells, strict=True)))


def open_row_file(path: Path, sweep: Sweep) -> RowFile:
    if path.suffix.lower() == ".csv":
        return CsvFile(path, sweep)
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return JsonLinesFile(path, sweep)
    raise CpsolveError("a sweep writes a .csv or a .jsonl file; name one of those", str(path))


def _csv_line(cells: Sequence[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value)
    text = " ".join(value.splitlines())
    return "'" + text if _NOT_TAKEN_AS_TEXT.fullmatch(text) else text


def _trimmed(cells: list[str]) -> list[str]:
    """Without the empty columns that a spreadsheet adds."""
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _row(cells: dict[str, str]) -> Row:
    """A number that may have been rounded stays text."""
    row = {name: _value(cell) for name, cell in cells.items()}
    row["seconds"] = _value(cells["seconds"].replace(",", "."))
    if cells["complete"] in ("true", "false"):
        return row
    # The file was saved again, with the spreadsheet's own word for true.
    has_answer = row["status"] in ("optimal", "feasible") and not row["reason"]
    row["complete"] = has_answer or row["status"] in ("unsolvable", "no-plan")
    for name in ("length", "cost", "lower_bound", "count"):
        number, cell = row[name], cells[name]
        if _IN_DOUBT.search(cell):
            row[name] = cell
        elif isinstance(number, float) and number.is_integer():
            row[name] = int(number)
    return row


def _value(cell: str) -> object:
    if re.fullmatch(r"(?i)-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?|true|false", cell, re.ASCII):
        return json.loads(cell.lower())
    return cell.removeprefix("'") if cell else None
