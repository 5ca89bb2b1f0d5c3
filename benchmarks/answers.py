"""Check cpsolve against a table of published answers: python -m benchmarks.answers

Each row that cpsolve has a question for runs as a whole process, and is right, wrong or out of
time. The exit code is 1 if any is wrong.
"""

import argparse
import csv
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import CPSOLVE, SHARED, markdown_table, measure

RIGHT, WRONG, OUT_OF_TIME, NO_QUESTION = "right", "wrong", "out of time", "no question"
_GRACE_SECONDS = 5  # for a run to report, once its own time limit has passed

Parameters = Mapping[str, str]


class Row(NamedTuple):
    family: str
    parameters: str
    quantity: str
    value: str
    folder: Path  # that the row's file names start from

    def command(self, engine: str) -> list[str] | None:
        """The arguments of cpsolve, or None if it has no such puzzle or question."""
        pairs = (part.strip().partition("=") for part in self.parameters.split(";"))
        given = {name: value for name, _, value in pairs}
        if "file" in given:
            given["file"] = str(self.folder / given["file"])
        model = _MODELS[self.family](given) if self.family in _MODELS else None
        if model is None or self.quantity not in _QUESTIONS:
            return None
        verb, flags, _ = _QUESTIONS[self.quantity]
        return [verb, *model, *flags, *(["--engine", engine] if verb == "solve" else []), "--json"]

    def judge(self, output: Mapping[str, Any]) -> tuple[str, str]:
        """The verdict on cpsolve's JSON, and the value that it gave."""
        if "error" in output:
            return WRONG, output["error"]
        verb, _, key = _QUESTIONS[self.quantity]
        found = output.get(key)
        if not (output["complete"] if verb == "solve" else found is not None):
            bound = output.get("lower_bound") or 0
            if key in ("length", "cost") and bound > int(self.value):
                return WRONG, f"a lower bound of {bound}"
            return OUT_OF_TIME, ""
        if key == "status":
            found = "true" if found == "unsolvable" else "false"
        text = " ".join(map(str, found)) if isinstance(found, list) else str(found)
        return RIGHT if text == self.value else WRONG, text


def read_rows(shared: Path) -> Iterator[Row]:
    folder = shared / "answers"
    with open(folder / "answers.csv", encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            yield Row(row["family"], row["parameters"], row["quantity"], row["value"], folder)


def _flags(model: str, given: Parameters, *names: str) -> list[str]:
    return [model, *(word for name in names for word in (f"--{name}", given[name]))]


def _jugs(given: Parameters) -> list[str]:
    amount, is_target, _ = given["goal"].partition(" in any jug")
    goal = ["--target" if is_target else "--goal", amount]
    tap = ["--tap"] if given["tap and drain"] == "yes" else []
    return _flags("water-jug", given, "capacities", "start") + goal + tap


def _missionaries(given: Parameters) -> list[str] | None:
    if "people are named" in given:
        return None
    rule = ["--boat-rule"] if given["rule in boat"] == "yes" else []
    return _flags("missionaries", given, "missionaries", "cannibals", "boat") + rule


def _tiles(given: Parameters) -> list[str]:
    width = int(given["cols"])

    def in_rows(flat: str) -> str:
        tiles = flat.split()
        return "/".join(" ".join(tiles[i : i + width]) for i in range(0, len(tiles), width))

    return ["sliding-tiles", "--board", in_rows(given["start"]), "--goal", in_rows(given["goal"])]


def _pegs(given: Parameters) -> list[str]:
    last = [] if given["last peg"] == "anywhere" else ["--last", given["last peg"]]
    return ["peg-solitaire", "--side", given["side"], "--empty", given["empty hole"], *last]


_MODELS: dict[str, Callable[[Parameters], list[str] | None]] = {
    "jugs": _jugs,
    "missionaries": _missionaries,
    "jealous-husbands": lambda given: _flags("jealous-husbands", given, "couples", "boat"),
    "wolf-goat-cabbage": lambda given: ["wolf-goat-cabbage"],
    "bridge": lambda given: _flags("bridge", given, "times"),
    "hanoi": lambda given: _flags("hanoi", given, "disks", "pegs"),
    "sliding-tiles": _tiles,
    "lights-out": lambda given: ["lights-out", "--size", given["size"].partition("x")[0]],
    "toads-and-frogs": lambda given: ["toads-and-frogs", "--size", given["toads"]],
    "pancakes": lambda given: _flags("pancakes", given, "stack"),
    "peg-triangle": _pegs,
    "knight-swap": lambda given: _flags("knight-swap", given, "start", "goal"),
    "rush-hour": lambda given: (
        _flags("rush-hour", given, "board") if given["move"] == "any distance" else None
    ),
    "sokoban": lambda given: _flags("sokoban", given, "file", "level"),
}

# The verb, its flags, and the key of the JSON that holds the answer.
_QUESTIONS: dict[str, tuple[str, list[str], str]] = {
    "shortest length": ("solve", [], "length"),
    "least cost": ("solve", [], "cost"),
    "fewest pushes": ("solve", ["--pushes"], "cost"),
    "unsolvable": ("solve", [], "status"),
    "number of shortest plans": ("solve", ["--count"], "count"),
    "number of least-cost plans": ("solve", ["--count"], "count"),
    "number of loop-free plans": ("solve", ["--count", "--all"], "count"),
    "reachable states": ("analyze", [], "reachable"),
    "states at each distance": ("analyze", [], "depths"),
}


def _run(row: Row, engine: str, time_limit: float) -> tuple[str, str, float | None]:
    command = row.command(engine)
    if command is None:
        return NO_QUESTION, "", None
    run = measure(
        [*CPSOLVE, *command, "--time-limit", time_limit], time_limit=time_limit + _GRACE_SECONDS
    )
    if run.limit is not None:
        return OUT_OF_TIME, "it overran its time limit", run.wall
    try:
        return *row.judge(json.loads(run.stdout)), run.wall
    except json.JSONDecodeError:
        return WRONG, f"exit code {run.exit_code}: {run.stderr.strip()[-200:]}", run.wall


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.answers", description=__doc__)
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--engine", default="auto")
    parser.add_argument("--time-limit", type=float, default=10, help="seconds for each row")
    parser.add_argument("--only", default="", help="rows whose family has this in its name")
    arguments = parser.parse_args()
    if not (arguments.shared / "answers" / "answers.csv").is_file():
        print(f"Skipped: {arguments.shared} has no answers/answers.csv; name one with --shared.")
        return 0

    tallies: dict[str, Counter[str]] = {}
    exceptions = []
    for row in read_rows(arguments.shared):
        if arguments.only in row.family:
            verdict, found, seconds = _run(row, arguments.engine, arguments.time_limit)
            print(f"{verdict:12}{seconds or 0:6.2f} s ", *row[:3], sep=" ", file=sys.stderr)
            tallies.setdefault(row.family, Counter())[verdict] += 1
            if verdict != RIGHT:
                exceptions.append((*row[:4], verdict, found))
    total = tallies["all"] = sum(tallies.values(), Counter())
    verdicts = (RIGHT, WRONG, OUT_OF_TIME, NO_QUESTION)
    print(f"Engine {arguments.engine}, {arguments.time_limit:g} s for each row.\n")
    rows = [(family, *(tally[v] for v in verdicts)) for family, tally in tallies.items()]
    print(markdown_table(["Family", *map(str.capitalize, verdicts)], rows))
    if exceptions:
        header = ["Family", "Parameters", "Quantity", "Expected", "Verdict", "Found"]
        print("\n" + markdown_table(header, exceptions))
    return 1 if total[WRONG] else 0


if __name__ == "__main__":
    sys.exit(main())
