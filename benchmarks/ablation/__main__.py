"""What each technique contributes: python -m benchmarks.ablation ENGINE --pddl FOLDER...

Each task is solved with every technique, and then with one of them off. Times are processor
seconds in the engine, with its kernels already compiled. It exits 1 if two answers differ.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.ablation import cpsat, search
from benchmarks.ablation.trials import MakeEngine, Trial
from benchmarks.harness import markdown_table
from cpsolve._core.budget import Budget, LimitReached
from cpsolve._core.question import Question
from cpsolve._core.run import Run
from cpsolve._task.problem import Problem

_TRIALS = {"cpsat": cpsat.TRIALS, "search": search.TRIALS}
_LISTED = 2000


class Attempt(NamedTuple):
    seconds: float
    costs: list[int] | None  # of the first plans, or None if time ran out
    text: str


def _attempt(problem: Problem, question: Question, engine: MakeEngine, limit: float) -> Attempt:
    def cost(moves: tuple[int, ...]) -> int:
        return sum(problem.rules.costs[move] for move in moves)

    began, run = time.process_time(), Run(Budget(limit))
    try:
        routes = engine(problem, question, run).plans()
        plans = _distinct(tuple(sorted(r.moves)) if question.unordered else r.moves for r in routes)
        costs = list(map(cost, islice(plans, _LISTED)))
    except LimitReached:
        found = (
            ""
            if run.progress.incumbent is None
            else f", with a plan of {cost(run.progress.incumbent.moves)}"
        )
        return Attempt(limit, None, f"over {limit:g}{found}")
    seconds = time.process_time() - began
    return Attempt(seconds, costs, f"{seconds:.2f}")


def _distinct(plans: Iterator[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
    seen = set()
    for plan in plans:
        if plan not in seen:
            seen.add(plan)
            yield plan


def _row(trial: Trial, pddl: list[Path], limit: float) -> list[object]:
    name, problem = trial.subject.name, trial.subject.compile(pddl)
    _attempt(problem, trial.question, trial.on, min(limit, 2))  # loads and compiles what it needs
    on, off = (_attempt(problem, trial.question, each, limit) for each in (trial.on, trial.off))
    # Any plan answers --first, so those costs may differ.
    if not trial.question.first and None not in (on.costs, off.costs) and on.costs != off.costs:
        sys.exit(f"{name}: the answer changes without {trial.technique}")
    ratio = f"{'over ' * (off.costs is None)}{off.seconds / on.seconds:.1f}"
    return [trial.technique, name, on.text, off.text, None if on.costs is None else ratio]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("engine", choices=_TRIALS)
    parser.add_argument("--pddl", type=Path, nargs="+", help="the folders of competition tasks")
    parser.add_argument("--only", default="", help="techniques with this in their name")
    parser.add_argument("--time-limit", type=float, default=10)
    arguments = parser.parse_args()
    rows = [
        _row(trial, arguments.pddl, arguments.time_limit)
        for trial in _TRIALS[arguments.engine]
        if arguments.only in trial.technique and (trial.subject.model is not None or arguments.pddl)
    ]
    print(markdown_table(["Technique", "Task", "With, s", "Without, s", "Ratio"], rows))


if __name__ == "__main__":
    main()
