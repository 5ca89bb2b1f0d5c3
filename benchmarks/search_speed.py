"""Time `--engine search` beside hand-written Python: python -m benchmarks.search_speed

Every figure is for a whole process on one core. The exit code is 1 if an answer is wrong.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from math import factorial, log10
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import CPSOLVE, ROOT, Measurement, available_cores, markdown_table, measure

_UNSOLVABLE = 10  # the exit code
_FOUNDING = "water-jug wolf-goat-cabbage matches switches coins missionaries hanoi"
_HARDEST_STACK = "1,3,2,4,6,8,10,5,7,9"  # no stack of ten needs more flips


class Puzzle(NamedTuple):
    name: str
    model: str
    peer: str
    states: int
    length: int  # OEIS A000225, A007664 and A058986


def _hanoi(disks: int, pegs: int, length: int) -> Puzzle:
    model = f"hanoi --disks {disks} --pegs {pegs}"
    name = f"Hanoi, {disks} disks, {pegs} pegs"
    return Puzzle(name, model, f"hanoi {disks} {pegs}", pegs**disks, length)


_LARGE = [
    _hanoi(14, 3, 2**14 - 1),
    _hanoi(11, 4, 65),
    Puzzle(
        "10 pancakes",
        f"pancakes --stack {_HARDEST_STACK}",
        f"pancakes {_HARDEST_STACK}",
        factorial(10),
        11,
    ),
]
_GROWING = [
    (_hanoi(13, 3, 2**13 - 1), _hanoi(15, 3, 2**15 - 1)),
    (_hanoi(11, 4, 65), _hanoi(13, 4, 97)),
]


class Bench:
    def __init__(self, folder: Path, repeats: int) -> None:
        self._folder = folder
        self._repeats = repeats

    def once(self, command: Sequence[str], cache: str = "warm") -> Measurement:
        # Python's own bytecode is cached too, as it is after an install.
        env = {
            "CPSOLVE_CACHE": str(self._folder / cache),
            "PYTHONPYCACHEPREFIX": str(self._folder / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
        }
        found = measure(command, time_limit=300, cores=available_cores()[-1:], cwd=ROOT, env=env)
        if found.exit_code not in (0, _UNSOLVABLE):
            sys.exit(f"{' '.join(command)} failed: {found.stderr}")
        return found

    def warm(self, *commands: Sequence[str]) -> list[Measurement]:
        """The median run of each command, after one that fills the caches.

        They take turns, so that a change in the machine's load hits them all.
        """
        rounds = [[self.once(command) for command in commands] for _ in range(1 + self._repeats)]
        runs = zip(*rounds[1:], strict=True)
        return [sorted(each, key=lambda run: run.wall)[self._repeats // 2] for each in runs]

    def large(self) -> Iterator[list[object]]:
        questions = {"one plan": [], "--count": ["--count"]}
        for puzzle in _LARGE:
            peer, *searches = self.warm(
                [sys.executable, "-m", "benchmarks.search_peers", *puzzle.peer.split()],
                *(_command(puzzle.model, *flags) for flags in questions.values()),
            )
            _expect(puzzle, int(peer.stdout))
            for (question, flags), warm in zip(questions.items(), searches, strict=True):
                _expect(puzzle, json.loads(warm.stdout)["length"])
                cold = self.once(_command(puzzle.model, *flags), f"{puzzle.name} {question}")
                bytes_each = round(warm.peak_mb * 2**20 / puzzle.states)
                times = [peer.wall, warm.wall, peer.wall / warm.wall, cold.wall]
                yield [puzzle.name, puzzle.states, question, *times, bytes_each]

    def growth(self) -> Iterator[list[object]]:
        for small, large in _GROWING:
            before, after = self.warm(_command(small.model), _command(large.model))
            for puzzle, run in ((small, before), (large, after)):
                _expect(puzzle, json.loads(run.stdout)["length"])
            power = 1 / log10(large.states / small.states)
            ratios = (after.wall / before.wall, after.peak_mb / before.peak_mb)
            yield [small.name, large.name, *(ratio**power for ratio in ratios)]

    def start_up(self) -> Iterator[list[object]]:
        bare, *runs = self.warm(
            [sys.executable, "-c", "from ortools.sat.python import cp_model"],
            *map(_command, _FOUNDING.split()),
        )
        for name, run in zip(_FOUNDING.split(), runs, strict=True):
            yield [name, run.wall, bare.wall, run.wall / bare.wall]


def _command(model: str, *flags: str) -> list[str]:
    return [*CPSOLVE, *model.split(), "--engine", "search", "--json", *flags]


def _expect(puzzle: Puzzle, length: int) -> None:
    if length != puzzle.length:
        sys.exit(f"{puzzle.name}: got {length} moves, not {puzzle.length}")


_TABLES = {
    "large": "Puzzle|States|Question|Python BFS, s|Search, s|Times faster|Cold, s|Bytes a state",
    "growth": "From|To|Time, per tenfold states|Memory, per tenfold states",
    "start_up": "Puzzle|Search, s|Import of cp_model, s|Ratio",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search_speed", description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="of each run")
    parser.add_argument("--only", choices=_TABLES)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.repeats)
        for name in [arguments.only] if arguments.only else _TABLES:
            print(markdown_table(_TABLES[name].split("|"), getattr(bench, name)()), end="\n\n")


if __name__ == "__main__":
    main()
