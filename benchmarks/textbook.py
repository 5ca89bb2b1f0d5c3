"""The tuned CP-SAT engine beside a textbook encoding: python -m benchmarks.textbook

The oracle and python-constraint run too. Each run is a whole process on one core, and its answer
is checked. The exit code is 1 if any answer is wrong.
"""

import argparse
import json
import statistics
import sys
from typing import Any, NamedTuple

from benchmarks.harness import (
    CPSOLVE,
    ROOT,
    Measurement,
    available_cores,
    geometric_mean,
    markdown_table,
    measure,
)

BASELINE = "textbook"
SOLVERS = ("cpsat", BASELINE, "dfs", "constraint")
_HEADLINE = (*CPSOLVE, "water-jug", "--horizon", "10", "--engine", "cpsat")
_BARE_IMPORT = (sys.executable, "-c", "from ortools.sat.python import cp_model")
_START_UP_RUNS = 9


class Instance(NamedTuple):
    model: str
    parameters: dict[str, Any]
    length: int
    plans: int | None = None  # where every loop-free plan is to be listed

    @property
    def arguments(self) -> list[str]:
        words = [self.model]
        for name, value in self.parameters.items():
            words += [
                f"--{name}",
                ",".join(map(str, value)) if type(value) is tuple else str(value),
            ]
        return words + (["--all"] if self.plans else [])


# Lengths: 2^n - 1 and OEIS A007664 for Hanoi; 2n - 3 for a boat of four (OEIS A356480); and
# a + b - 1 for coprime jugs a, b and a + b.
INSTANCES = [
    *(Instance("hanoi", {"disks": n}, 2**n - 1) for n in (4, 5, 6, 7)),
    Instance("hanoi", {"disks": 5, "pegs": 4}, 13),
    Instance("hanoi", {"disks": 6, "pegs": 4}, 17),
    *(Instance("missionaries", {"missionaries": n, "boat": 4}, 2 * n - 3) for n in (10, 20)),
    *(
        Instance("water-jug", {"capacities": (a, b, a + b)}, a + b - 1)
        for a, b in ((19, 21), (49, 51))
    ),
    Instance("hanoi", {"disks": 3}, 7, plans=1872),
]


class Outcome(NamedTuple):
    seconds: float  # the limit, where time ran out
    text: str
    is_wrong: bool = False


def _run(instance: Instance, solver: str, time_limit: float) -> Outcome:
    if solver == BASELINE:
        command = [sys.executable, "-m", "benchmarks.textbook_encoding", instance.model]
        command += [json.dumps(instance.parameters), *(["--all"] if instance.plans else [])]
    else:
        command = [*CPSOLVE, *instance.arguments, "--engine", solver, "--json"]
    run = measure(command, time_limit=time_limit, cores=available_cores()[-1:], cwd=ROOT)
    if run.limit is not None:
        return Outcome(time_limit, f"over {time_limit:g} s, {run.peak_mb:.0f} MB")
    answer = json.loads(run.stdout) if run.exit_code == 0 else {}
    if (answer.get("length"), answer.get("count")) != (instance.length, instance.plans or 1):
        return Outcome(time_limit, f"WRONG (exit code {run.exit_code})", is_wrong=True)
    return Outcome(run.wall, f"{run.wall:.2f} s, {run.peak_mb:.0f} MB")


def _compare(time_limit: float, other_limit: float) -> bool:
    rows, ratios, is_right = [], [], True
    for instance in INSTANCES:
        name = " ".join(instance.arguments)
        print(name, file=sys.stderr)
        outcomes = [
            _run(instance, solver, time_limit if solver in SOLVERS[:2] else other_limit)
            for solver in SOLVERS
        ]
        tuned, baseline = outcomes[:2]
        ratio = baseline.seconds / tuned.seconds
        if baseline.seconds >= 1:
            ratios.append(ratio)
        is_right &= not any(outcome.is_wrong for outcome in outcomes)
        rows.append([f"`{name}`", instance.length, *(o.text for o in outcomes), ratio])
    print(markdown_table(["Task", "Moves", *SOLVERS, f"{BASELINE} ÷ cpsat"], rows))
    print(
        f"\nOver the {len(ratios)} tasks where the textbook encoding takes 1 s or more, cpsat is "
        f"{geometric_mean(ratios) or 0:.1f} times as fast (geometric mean).\n"
    )
    return is_right


def _start_up() -> bool:
    """The two commands take turns, so that a change in the machine's load hits both."""
    runs: dict[tuple[str, ...], list[Measurement]] = {_HEADLINE: [], _BARE_IMPORT: []}
    for _ in range(1 + _START_UP_RUNS):
        for command, done in runs.items():
            done.append(measure(command, time_limit=30))
    # The first round only warms the caches.
    seconds = [statistics.median(run.wall for run in done[1:]) for done in runs.values()]
    peaks = [round(max(run.peak_mb for run in done)) for done in runs.values()]
    names = ["`cpsolve water-jug --horizon 10 --engine cpsat`", "a bare import of `cp_model`"]
    header = ["Command", f"Seconds (median of {_START_UP_RUNS})", "Peak MB"]
    print(markdown_table(header, zip(names, seconds, peaks, strict=True)))
    print(f"\nThe ratio is {seconds[0] / seconds[1]:.2f}.")
    return all(run.exit_code == 0 for done in runs.values() for run in done)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.textbook", description=__doc__)
    parser.add_argument("--time-limit", type=float, default=18, help="for the two CP-SAT solvers")
    parser.add_argument("--other-limit", type=float, default=3, help="for dfs and constraint")
    parser.add_argument("--start-up", action="store_true", help="measure only the start-up")
    arguments = parser.parse_args()
    is_right = arguments.start_up or _compare(arguments.time_limit, arguments.other_limit)
    return 0 if _start_up() and is_right else 1


if __name__ == "__main__":
    sys.exit(main())
