"""From the rows of runs to the targets, the tables and the cactus plot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import geometric_mean, markdown_table
from benchmarks.peers.results import Row
from benchmarks.peers.solvers import BARE_IMPORT, ENGINES, PEERS

_NOTICEABLE = 1.0  # seconds; below this, a time says more about start-up than about solving
_TITLES = {
    "puzzles": "Puzzles",
    "pddl": "PDDL",
    "counting": "Counting optimal plans",
    "listing": "Listing loop-free plans",
}


class Report:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._tasks: dict[tuple[str, str], dict[str, Row]] = defaultdict(dict)
        for row in rows:
            self._tasks[row.suite, row.instance][row.solver] = row

    def text(self) -> str:
        header = ["Peer", "Suite", "Limit (s)", "cpsat solves", "Peer solves", "Only cpsat"]
        parts = [
            "## Targets",
            markdown_table(["What", "Target", "Measured", "Verdict"], self._targets()),
            "## cpsat against each peer",
            markdown_table([*header, "Only peer", "Time ratio"], self._cpsat_against_peers()),
            f"The ratio is cpsat's time over the peer's, where either needs {_NOTICEABLE:g} s.",
        ]
        for suite, title in _TITLES.items():
            if any(row.suite == suite for row in self._rows):
                parts += [f"## {title}: wall seconds", self._times(suite)]
        faults = "\n".join(f"- {fault}" for fault in self.faults())
        return "\n\n".join([*parts, "## Wrong answers and errors", faults or "None."]) + "\n"

    def faults(self) -> Iterator[str]:
        for (suite, instance), runs in self._tasks.items():
            answers = {r.solver: r.answer for r in runs.values() if r.status == "solved"}
            for row in runs.values():
                if row.status in ("error", "invalid"):
                    yield f"{suite} {instance}, {row.solver}: {row.status} ({row.answer})"
                elif row.status == "solved" and row.expected not in ("", row.answer):
                    yield f"{suite} {instance}, {row.solver}: {row.answer}, not {row.expected}"
            if len(set(answers.values())) > 1 and not any(r.expected for r in runs.values()):
                yield f"{suite} {instance}: the solvers disagree, {answers}"

    def plot(self, path: Path) -> None:
        """For each solver, how many tasks it solves within each time."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(10, 4), layout="constrained")
        for axes, suite in zip(figure.subplots(1, 2), ("puzzles", "pddl"), strict=True):
            for colour, solver in enumerate((*ENGINES, *PEERS)):
                rows = [r for r in self._rows if (r.suite, r.solver) == (suite, solver)]
                times = sorted(row.wall for row in rows if row.is_solved(row.time_limit))
                if times:
                    axes.step(
                        [*times, rows[0].time_limit],
                        [*range(1, len(times) + 1), len(times)],
                        f"C{colour}{'-' if solver in ENGINES else '--'}",
                        where="post",
                        label=solver,
                    )
            axes.set(title=_TITLES[suite], xscale="log", xlabel="seconds", ylabel="tasks solved")
            if axes.lines:
                axes.legend()
        figure.savefig(path)

    def _duel(self, suites: Sequence[str], ours: str, rivals: Sequence[str]) -> "_Duel":
        tasks = [
            (runs[ours], [runs[rival] for rival in rivals])
            for (suite, _), runs in self._tasks.items()
            if suite in suites and runs.keys() >= {ours, *rivals}
        ]
        return _Duel(tasks)

    def _targets(self) -> Iterator[tuple[str, str, str, str]]:
        duel = self._duel(["puzzles", "pddl"], "cpsat", ["clingo"])
        yield duel.coverage("cpsat against clingo, both suites", 1.2)
        yield duel.slowness("the same, where either needs 1 s", 1.0, duel.ratio(by_either=True))
        yield self._duel(["pddl"], "cpsat", ["fd-lmcut"]).coverage(
            "cpsat against LM-cut, PDDL", 0.75
        )
        duel = self._duel(["puzzles"], "auto", PEERS)
        yield duel.containment("auto against the best peer for each puzzle")
        yield duel.slowness("the same, where that peer needs 1 s", 0.5, duel.ratio())
        yield self._duel(["pddl"], "auto", ["fd-lmcut"]).coverage("auto against LM-cut, PDDL", 1.0)
        duel = self._duel(["counting"], "auto", ["symk"])
        yield duel.speed("counting against SymK's listing, where it needs 1 s", 10, duel.ratio())
        for rival, name in (("symk", "SymK"), ("dfs", "the oracle")):
            duel = self._duel(["listing"], "auto", [rival])
            yield duel.speed(f"listing with auto against {name}", 5, duel.ratio(floor=0))
        duel = self._duel(["startup"], "cpsat", [BARE_IMPORT])
        yield duel.slowness("water-jug against importing cp_model", 0.7, duel.ratio(floor=0))

    def _cpsat_against_peers(self) -> Iterator[Sequence[object]]:
        for peer in PEERS:
            for suite in ("puzzles", "pddl"):
                duel = self._duel([suite], "cpsat", [peer])
                if duel.seconds:
                    ours, theirs = duel.solved_by_us, duel.solved_by_them
                    counts = map(len, (ours, theirs, ours - theirs, theirs - ours))
                    ratio, _ = duel.ratio(by_either=True)
                    yield peer, suite, f"{duel.seconds:g}", *counts, ratio

    def _times(self, suite: str) -> str:
        tasks = {name: runs for (of, name), runs in self._tasks.items() if of == suite}
        solvers = [s for s in (*ENGINES, *PEERS) if any(s in runs for runs in tasks.values())]
        columns = [[runs[s] for runs in tasks.values() if s in runs] for s in solvers]
        solved = [[row for row in rows if row.is_solved(row.time_limit)] for rows in columns]
        lines = [[name, *(_cell(runs.get(s)) for s in solvers)] for name, runs in tasks.items()]
        totals: list[list[object]] = [
            ["**Solved**", *map(len, solved)],
            ["**Limit (s)**", *(f"{rows[0].time_limit:g}" for rows in columns)],
            ["**Most memory when solved (MB)**", *map(_most_memory, solved)],
        ]
        return markdown_table(["Task", *solvers], lines + totals)


def _most_memory(rows: Sequence[Row]) -> int | None:
    return max((round(row.peak_mb) for row in rows), default=None)


def _cell(row: Row | None) -> object:
    if row is None:
        return None
    if row.is_solved(row.time_limit):
        return row.wall
    if row.status == "solved":
        return "time" if row.wall > row.time_limit else "wrong"
    return row.status


_Ratio = tuple[float | None, int]  # a geometric mean, and the number of tasks behind it
_Verdict = tuple[str, str, str, str]


class _Duel:
    """One of our engines against the best of some rivals, within the least limit that any had."""

    def __init__(self, tasks: Sequence[tuple[Row, Sequence[Row]]]) -> None:
        limits = (row.time_limit for ours, rivals in tasks for row in (ours, *rivals))
        self.seconds = seconds = min(limits, default=0)
        self._pairs = [(ours, min(rivals, key=lambda r: r.time(seconds))) for ours, rivals in tasks]
        self.solved_by_us = {a.key[:2] for a, _ in self._pairs if a.is_solved(seconds)}
        self.solved_by_them = {b.key[:2] for _, b in self._pairs if b.is_solved(seconds)}

    def ratio(self, by_either: bool = False, floor: float = _NOTICEABLE) -> _Ratio:
        """Our time over theirs, on the tasks where they, or either, need at least `floor`."""
        times = [(a.time(self.seconds), b.time(self.seconds)) for a, b in self._pairs]
        ratios = [a / b for a, b in times if b >= floor or (by_either and a >= floor)]
        return geometric_mean(ratios), len(ratios)

    def coverage(self, what: str, factor: float) -> _Verdict:
        ours, theirs = len(self.solved_by_us), len(self.solved_by_them)
        measured = f"{ours} against {theirs}, of {len(self._pairs)}"
        is_met = 100 * ours >= round(100 * factor) * theirs
        return self._verdict(what, f"at least {factor:g} times as many solved", measured, is_met)

    def containment(self, what: str) -> _Verdict:
        missed = sorted(name for _, name in self.solved_by_them - self.solved_by_us)
        measured = f"{len(self.solved_by_us)} against {len(self.solved_by_them)}"
        measured += f"; misses {', '.join(missed)}" if missed else ""
        return self._verdict(what, "solves all that any peer solves", measured, not missed)

    def slowness(self, what: str, most: float, ratio: _Ratio) -> _Verdict:
        mean, tasks = ratio
        measured = f"{mean:.2f}, over {tasks}" if mean else None
        target = f"at most {most:g} times the time"
        return self._verdict(what, target, measured, mean is not None and mean <= most)

    def speed(self, what: str, least: float, ratio: _Ratio) -> _Verdict:
        mean, tasks = ratio
        measured = f"{1 / mean:.1f}, over {tasks}" if mean else None
        target = f"at least {least:g} times faster"
        return self._verdict(what, target, measured, mean is not None and 1 / mean >= least)

    def _verdict(self, what: str, target: str, measured: str | None, is_met: bool) -> _Verdict:
        if not self._pairs or measured is None:
            return what, target, "–", "not measured"
        return f"{what} ({self.seconds:g} s)", target, measured, "met" if is_met else "**missed**"
