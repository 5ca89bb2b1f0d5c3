"""Models as people write them, beside their authors' own searches: python -m benchmarks.natural

Each run is a whole process on one core. The exit code is 1 if a cost is wrong.
"""

import argparse
import csv
import json
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import (
    CPSOLVE,
    ROOT,
    SHARED,
    Measurement,
    available_cores,
    markdown_table,
    measure,
)

BY_HAND = "by hand"
_ENGINES = {"default": [], "auto": ["--engine", "auto"]}


class Row(NamedTuple):
    model: str
    solver: str
    status: str  # right, wrong, time or memory
    engine: str  # that answered
    wall: float
    cpu: float
    peak_mb: float


def _measure(command: list[object], seconds: float) -> Measurement:
    cores = available_cores()[-1:]
    return measure(command, time_limit=seconds, memory_limit_mb=8192, cores=cores, cwd=ROOT)


def _run(folder: Path, task: dict[str, str], solver: str, seconds: float) -> Row:
    model, argument = task["model"], task["by_hand_argument"]
    if solver == BY_HAND:
        run = _measure([sys.executable, folder / "by_hand.py", model, *argument.split()], seconds)
        is_right, engine = run.stdout.strip() == task["cost"], ""
    else:
        flags = [*shlex.split(task["flags"]), *_ENGINES[solver], "--json"]
        run = _measure([*CPSOLVE, folder / f"{model}.py", *flags], seconds)
        result = json.loads(run.stdout) if run.exit_code == 0 else {}
        is_right = (result.get("status"), result.get("cost")) == ("optimal", int(task["cost"]))
        engine = result.get("engine", "")
    status = run.limit or ("right" if is_right else "memory" if run.exit_code == 12 else "wrong")
    name = f"{model}, larger" if task["flags"] else model
    return Row(
        name, solver, status, engine, *(round(x, 3) for x in (run.wall, run.cpu, run.peak_mb))
    )


def _line(runs: dict[str, Row]) -> list[object]:
    def cell(row: Row) -> str:
        return f"{row.wall:.2f} s, {row.peak_mb:.0f} MB" if row.status == "right" else row.status

    hand, auto = runs.get(BY_HAND), runs.get("auto")
    is_compared = hand and auto and hand.status == auto.status == "right"
    ratio = hand.wall / auto.wall if is_compared else None
    return [next(iter(runs.values())).model, *map(cell, runs.values()), ratio]


def main() -> int:
    solvers = [BY_HAND, *_ENGINES]
    parser = argparse.ArgumentParser("python -m benchmarks.natural", description=__doc__)
    add = parser.add_argument
    add("--folder", type=Path, default=SHARED / "natural", help="with expected.csv and by_hand.py")
    add("--only", default="", metavar="TEXT", help="only the models whose name contains this")
    add("--solver", action="append", choices=solvers, help="may repeat (default: all)")
    add("--time-limit", type=float, default=30, metavar="SECONDS", help="of each run")
    add("--levels", type=int, default=1000, help="how many small levels to solve in one process")
    add("--output", type=Path, default=ROOT / "build" / "natural.csv", help="gets every run")
    args = parser.parse_args()
    folder, solvers = args.folder.resolve(), args.solver or solvers
    if not (folder / "expected.csv").is_file():
        parser.error(f"there is no expected.csv in {folder}; name its folder with --folder")
    with open(folder / "expected.csv", encoding="utf-8-sig", newline="") as file:
        tasks = [task for task in csv.DictReader(file) if args.only in task["model"]]

    _measure([*CPSOLVE, "hanoi", "--disks", "11", "--engine", "auto"], 30)  # fills the cache
    table = []
    for task in tasks:
        table.append({solver: _run(folder, task, solver, args.time_limit) for solver in solvers})
        print(*_line(table[-1]), sep=" | ", file=sys.stderr)
    rows = [row for runs in table for row in runs.values()]
    args.output.parent.mkdir(parents=True, exist_ok=True)
    with open(args.output, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Row._fields, *rows])
    header = ["Model", *map(str.capitalize, solvers), "By hand ÷ auto"]
    print(markdown_table(header, map(_line, table)), end="\n\n", flush=True)
    is_wrong = any(row.status == "wrong" for row in rows)
    if args.levels:
        script = [sys.executable, "-m", "benchmarks.small_levels", folder / "bloxorz.py"]
        run = _measure([*script, args.levels], 600)
        print(run.stdout or run.stderr, f"The process needed {run.peak_mb:.0f} MB.", sep="")
        is_wrong |= run.exit_code != 0
    return int(is_wrong)


if __name__ == "__main__":
    sys.exit(main())
