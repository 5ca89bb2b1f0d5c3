"""What each lever of CP-SAT contributes: python -m benchmarks.cpsat_ablation --pddl FOLDER

Each task is solved with every lever, and then with one lever off. Times are processor seconds in
the engine. The exit code is 1 if two answers differ.
"""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import cpsolve
from benchmarks.harness import markdown_table
from cpsolve._core.question import Question
from cpsolve._core.run import LimitReached, Run
from cpsolve._engines.cpsat.engine import CpSatEngine
from cpsolve._engines.cpsat.levers import Levers
from cpsolve._solving.compiling import compile_model
from cpsolve._task.problem import Problem

_PUZZLES: dict[str, tuple[str, dict[str, Any]]] = {
    "Hanoi, 6 disks": ("hanoi", {"disks": 6}),
    "8-puzzle": ("sliding-tiles", {"board": "8 6 7/0 5 4/2 3 1"}),
    "Toads and frogs, 5": ("toads-and-frogs", {"size": 5}),
    "Lights Out, 9x9": ("lights-out", {"size": 9}),
    "4 couples, unsolvable": ("jealous-husbands", {"couples": 4}),
    "Jugs 19, 21, 40": ("water-jug", {"capacities": (19, 21, 40)}),
    "Knight swap": ("knight-swap", {}),
}

# The lever, how to switch it off, and tasks: a puzzle above, or a PDDL problem in the folder.
_TRIALS: list[tuple[str, dict[str, Any], list[str]]] = [
    ("A Boolean per value", {"one_hot": False}, ["Hanoi, 6 disks"]),
    ("Solver parameters", {"tuned_solver": False}, ["Hanoi, 6 disks", "storage/p07"]),
    ("Growing by half", {"growth": 1.0}, ["Hanoi, 6 disks"]),
    ("Reachability", {"reachability": False}, ["Toads and frogs, 5", "storage/p07"]),
    ("Estimate", {"estimate": False}, ["8-puzzle"]),
    ("Parity", {"parity": False}, ["8-puzzle", "Knight swap"]),
    ("Grounding", {"grounding": False}, ["Jugs 19, 21, 40"]),
    ("Mutexes", {"mutexes": False}, ["blocks/probBLOCKS-9-0"]),
    ("Landmarks", {"landmarks": False}, ["freecell/p02", "visitall-opt11-strips/problem06-half"]),
    ("Operator counting", {"counting": False}, ["gripper/prob05", "transport-opt08-strips/p02"]),
    ("Parallel steps", {"parallel": False}, ["freecell/p02", "nomystery-opt11-strips/p04"]),
    ("Ordering", {"ordering": False}, ["pegsol-08-strips/p03", "nomystery-opt11-strips/p04"]),
    ("Commuting moves", {"commuting": False}, ["Lights Out, 9x9"]),
    ("Closed set", {"closure": False}, ["4 couples, unsolvable"]),
]


def _time(problem: Problem, levers: Levers, limit: float) -> tuple[float, list[int] | None]:
    """The seconds taken, and the cost of the plan, if there is one and time did not run out."""
    engine = CpSatEngine(problem, Question(), Run(limit))
    engine.levers = levers
    began = time.process_time()
    try:
        costs = [sum(problem.rules.costs[move] for move in plan.moves) for plan in engine.plans()]
    except LimitReached:
        return limit, None
    return time.process_time() - began, costs


def _load(task: str, pddl: Path) -> Problem:
    if task in _PUZZLES:
        return compile_model(cpsolve.load(_PUZZLES[task][0], **_PUZZLES[task][1]), Run())
    file = pddl / f"{task}.pddl"
    return compile_model(cpsolve.load(file.with_name("domain.pddl"), file), Run())


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.cpsat_ablation", description=__doc__)
    parser.add_argument("--pddl", type=Path, help="the folder of competition tasks")
    parser.add_argument("--time-limit", type=float, default=5)
    arguments = parser.parse_args()
    rows, with_all = [], {}
    for lever, change, tasks in _TRIALS:
        for task in tasks if arguments.pddl else filter(_PUZZLES.__contains__, tasks):
            problem = _load(task, arguments.pddl)
            if task not in with_all:
                with_all[task] = _time(problem, Levers(), arguments.time_limit)
            timings = [with_all[task], _time(problem, Levers(**change), arguments.time_limit)]
            if len({tuple(costs) for _, costs in timings if costs is not None}) > 1:
                sys.exit(f"{task}: the answer changes without {lever}")
            texts = [f"{'over ' * (costs is None)}{seconds:.2f}" for seconds, costs in timings]
            rows.append([lever, task, *texts])
    print(markdown_table(["Lever", "Task", "With, s", "Without, s"], rows))


if __name__ == "__main__":
    main()
