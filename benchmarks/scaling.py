"""Time and memory at a usual size and at ten times that: python -m benchmarks.scaling

Each run is a whole process on one core. The exit code is 1 if an answer is wrong.
"""

import json
import sys

from benchmarks.harness import CPSOLVE, available_cores, markdown_table, measure

_TIME_LIMIT = 10

# What grows, the command, its usual size, and the length of the best plan at a size.
_CASES = [
    ("Fields and moves", "matches --size {}", 40, lambda size: size // 2),
    ("Values of a field", "missionaries --missionaries {} --boat 4", 20, lambda size: 2 * size - 3),
    ("Steps", "coins --exactly {}", 100, lambda size: size),
    ("Horizon", "water-jug --horizon {}", 10**5, lambda size: 7),
    ("Plans listed", "hanoi --disks 4 --all --limit {}", 500, lambda size: 15),
]


def _cell(command: str, engine: str, length: int) -> str:
    words = [*CPSOLVE, *command.split(), "--engine", engine, "--json"]
    run = measure(words, time_limit=_TIME_LIMIT, cores=available_cores()[-1:])
    if run.limit is not None:
        return f"over {_TIME_LIMIT} s, {run.peak_mb:.0f} MB"
    if json.loads(run.stdout)["length"] != length:
        sys.exit(f"{command} on {engine} did not give {length} moves")
    return f"{run.wall:.2f} s, {run.peak_mb:.0f} MB"


def main() -> None:
    rows = [
        [
            what,
            f"`{command.format(usual)}`",
            engine,
            *(_cell(command.format(size), engine, length(size)) for size in (usual, 10 * usual)),
        ]
        for what, command, usual, length in _CASES
        for engine in ("cpsat", "auto")
    ]
    print(markdown_table(["What grows", "Command", "Engine", "Usual", "Ten times"], rows))


if __name__ == "__main__":
    main()
