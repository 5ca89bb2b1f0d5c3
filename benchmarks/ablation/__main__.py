"""What each lever contributes: python -m benchmarks.ablation ENGINE --pddl FOLDER

Each task is solved with every lever, and then with one lever off. Times are processor seconds in
the engine, with its kernels already compiled. The exit code is 1 if two answers differ.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.ablation import cpsat, search
from benchmarks.ablation.trials import MakeEngine, Trial
from benchmarks.harness import markdown_table
from cpsolve._core.question import Question
from cpsolve._core.run import LimitReached, Run
from cpsolve._task.problem import Problem

_TRIALS = {"cpsat": cpsat.TRIALS, "search": search.TRIALS}
_LISTED = 2000


def _time(
    problem: Problem, question: Question, engine: MakeEngine, limit: float
) -> tuple[float, list[int] | None]:
    """The seconds taken, and the costs of the first plans unless time ran out."""
    began = time.process_time()
    try:
        routes = engine(problem, question, Run(limit)).plans()
        plans = _distinct(tuple(sorted(r.moves)) if question.unordered else r.moves for r in routes)
        costs = [sum(problem.rules.costs[m] for m in plan) for plan in islice(plans, _LISTED)]
    except LimitReached:
        return limit, None
    return time.process_time() - began, costs


def _distinct(plans: Iterator[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
    seen = set()
    for plan in plans:
        if plan not in seen:
            seen.add(plan)
            yield plan


def _row(trial: Trial, pddl: Path, limit: float) -> list[object]:
    name, problem = trial.subject.name, trial.subject.compile(pddl)
    _time(problem, trial.question, trial.on, min(limit, 2))  # loads and compiles what it needs
    on, answer = _time(problem, trial.question, trial.on, limit)
    if answer is None:
        return [trial.lever, name, f"over {on:.2f}", None, None]
    off, other = _time(problem, trial.question, trial.off, limit)
    if other not in (None, answer):
        sys.exit(f"{name}: the answer changes without {trial.lever}")
    past = "" if other is not None else "over "
    return [trial.lever, name, on, f"{past}{off:.2f}", f"{past}{off / on:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("engine", choices=_TRIALS)
    parser.add_argument("--pddl", type=Path, help="the folder of competition tasks")
    parser.add_argument("--only", default="", help="levers with this in their name")
    parser.add_argument("--time-limit", type=float, default=10)
    arguments = parser.parse_args()
    rows = [
        _row(trial, arguments.pddl, arguments.time_limit)
        for trial in _TRIALS[arguments.engine]
        if arguments.only in trial.lever and (trial.subject.model is not None or arguments.pddl)
    ]
    print(markdown_table(["Lever", "Task", "With, s", "Without, s", "Ratio"], rows))


if __name__ == "__main__":
    main()
