"""The CSV or JSON Lines file of a sweep: a row is added as each case ends, and a rerun resumes."""

import csv
import io
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from cpsolve._core.errors import CpsolveError
from cpsolve._core.files import read_text, write_file
from cpsolve._solve.result import Status
from cpsolve._solve.sweeps.cases import Row, Sweep

# What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_TAKEN_AS_TEXT = re.compile(
    r"(?is)\s*[=+\-@'＝＋－＠].*|[\t\r].*|\d+(,\d{3})*(\.\d+)?(e[+-]?\d+)?%?|\d+([/:-]\d+){1,2}"
)


class RowFile(ABC):
    def __init__(self, path: Path, sweep: Sweep) -> None:
        self._path = path
        self._sweep = sweep

    def resume(self) -> dict[str, Row]:
        """The rows that need not be worked out again, by the names of their cases.

        A row that will be is dropped from the file: a failure, or one cut short by other limits.
        """
        names = {_without_limits(case.name): case.name for case in self._sweep.cases()}
        identity = self._sweep.identity()
        done: dict[str, Row] = {}
        kept = [self._header()]
        for row in self._read():
            if row["status"] == "error":
                continue
            if not row["case"].startswith(identity):
                raise self._refusal("it holds a sweep of another model, flags or question")
            name = names.get(_without_limits(row["case"]))
            if name is None or row["complete"] or name == row["case"]:
                kept.append(self._line(row))
                done[name or ""] = row
        done.pop("", None)  # of cases outside this run's ranges, which stay in the file
        write_file(self._path, "".join(kept))
        return done

    def add(self, row: Row) -> None:
        try:
            with self._path.open("a", encoding="utf-8", newline="") as file:
                file.write(self._line(row))
        except OSError as error:
            message = f"cannot write the file: {error.strerror}; a rerun resumes from its rows"
            raise CpsolveError(message, str(self._path)) from None

    def _read(self) -> list[Row]:
        text = read_text(self._path) if self._path.is_file() else ""
        lines = [line for line in text.split("\n") if line.strip()]
        # The last line of a run that was killed may be torn. A first line is never taken for one.
        is_torn = len(lines) > 1 and not text.endswith("\n")
        for attempt in (lines, lines[:-1]) if is_torn else (lines,):
            try:
                rows = list(self._parse(attempt))
                if all(list(row) == self._sweep.columns and _is_sound(row) for row in rows):
                    return rows
            except (ValueError, TypeError, csv.Error):
                pass
        columns = ",".join(self._sweep.columns)
        raise self._refusal(f"it was edited, or does not have exactly the columns {columns}")

    def _refusal(self, why: str) -> CpsolveError:
        message = f"cannot resume from the file: {why}; name another file, or delete it"
        return CpsolveError(message, str(self._path))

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
    def _header(self) -> str:
        header = _csv_line(self._sweep.columns)
        # Excel reads a file as UTF-8 only after a byte-order mark.
        return header if header.isascii() else "\ufeff" + header

    def _line(self, row: Row) -> str:
        return _csv_line([_cell(value) for value in row.values()])

    def _parse(self, lines: list[str]) -> Iterator[Row]:
        records = (record for record in csv.reader(lines) if any(record))
        if next(records, self._sweep.columns) != self._sweep.columns:
            raise ValueError("other columns")
        for record in records:
            yield dict(zip(self._sweep.columns, map(_value, record), strict=True))


def open_row_file(path: Path, sweep: Sweep) -> RowFile:
    formats = {".csv": CsvFile, ".jsonl": JsonLinesFile, ".ndjson": JsonLinesFile}
    if path.suffix.lower() not in formats:
        raise CpsolveError("a sweep writes a .csv or a .jsonl file; name one of those", str(path))
    return formats[path.suffix.lower()](path, sweep)  # type: ignore[abstract]


def _is_sound(row: Row) -> bool:
    return (
        row["status"] in (*get_args(Status), "error")
        and isinstance(row["complete"], bool)
        and re.fullmatch(r"v\d+(\.\w{12}){2}\.\w{4}", str(row["case"])) is not None
    )


def _without_limits(name: str) -> str:
    return name.rpartition(".")[0]


def _csv_line(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value)
    text = " ".join(value.splitlines())
    return "'" + text if _NOT_TAKEN_AS_TEXT.fullmatch(text) else text


def _value(cell: str) -> object:
    if re.fullmatch(r"(?i)-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?|true|false", cell):
        return json.loads(cell.lower())
    return cell.removeprefix("'") if cell else None
