"""Measure cpsolve beside its peers: `python -m benchmarks.peers --pddl FOLDER --boards FOLDER`.

Each run is a whole process on one core. The same command resumes an interrupted benchmark.
"""

import argparse
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue

from benchmarks.harness import available_cores, measure
from benchmarks.peers import instances, results, solvers
from benchmarks.peers.instances import Instance
from benchmarks.peers.report import Report
from benchmarks.peers.solvers import BARE_IMPORT, ENGINES, PEERS, Job
from cpsolve._cli import export
from cpsolve._cli.interrupts import Interrupts
from cpsolve._cli.parsing import parse
from cpsolve._cli.terminal import Terminal
from cpsolve._core.rules import Rules
from cpsolve._formats.export.lowering import to_sas
from cpsolve._formats.sas.writer import sas_text

_ROOT = Path(__file__).parents[2]
_SHORT, _LONG, _QUICK = 10.0, 30.0, 5.0  # seconds
_STARTUP_REPEATS = 9

_SUITES = {
    "puzzles": {"cpsat": _SHORT, "auto": _LONG, **dict.fromkeys(PEERS, _LONG)},
    "pddl": dict.fromkeys(("cpsat", "auto", *PEERS), _SHORT),
    "counting": dict.fromkeys(("auto", "symk"), _LONG),
    "listing": dict.fromkeys(("auto", "dfs", "symk"), _LONG),
    "startup": dict.fromkeys(("cpsat", BARE_IMPORT), _SHORT),
}


def main() -> int:
    args = _arguments()
    args.output.mkdir(parents=True, exist_ok=True)
    table = args.output / "runs.csv"
    done = {(*row.key, row.time_limit, row.memory_limit_mb) for row in results.load(table)}
    jobs = [
        job
        for job in _jobs(args)
        if args.redo
        or (job.suite, job.instance.name, job.solver, job.seconds, args.memory_limit) not in done
    ]
    try:
        _run_all([] if args.report_only else jobs, table, args)
    except KeyboardInterrupt:
        print(f"Interrupted. The finished runs are in {table}.", file=sys.stderr)
        return 130
    report = Report(results.load(table))
    (args.output / "report.md").write_text(report.text(), "utf-8")
    report.plot(args.output / "cactus.svg")
    print(report.text())
    return 3 if any(report.faults()) else 0


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    add, everyone = parser.add_argument, (*ENGINES, *PEERS, BARE_IMPORT)
    add("--pddl", type=Path, metavar="FOLDER", help="PDDL tasks, listed in its expected.csv")
    add("--boards", type=Path, metavar="FOLDER", help="holds rush-hour.txt and microban.xsb")
    add("--output", type=Path, metavar="FOLDER", help="default: build/peers, or build/peers-quick")
    add("--suite", type=_some_of(list(_SUITES)), default=_SUITES, help=", ".join(_SUITES))
    add("--solvers", type=_some_of(everyone), default=everyone, help=", ".join(everyone))
    add("--only", default="", metavar="TEXT", help="only the tasks whose name contains this")
    add("--lanes", type=int, default=1, help="runs at once, each on a core of its own")
    add("--memory-limit", type=float, default=2048, metavar="MB", help="of each run")
    add("--quick", action="store_true", help=f"a few tasks, at {_QUICK:g} s each")
    add("--redo", action="store_true", help="measure the chosen runs again, even if they are saved")
    add("--report-only", action="store_true", help="run nothing, and report the saved runs")
    args = parser.parse_args()
    args.output = args.output or _ROOT / "build" / ("peers-quick" if args.quick else "peers")
    if not 1 <= args.lanes <= len(available_cores()):
        parser.error(f"--lanes must be from 1 to {len(available_cores())}, the number of cores")
    for folder, name in ((args.pddl, "expected.csv"), (args.boards, "rush-hour.txt")):
        if folder is not None and not (folder / name).is_file():
            parser.error(f"there is no {name} in {folder}")
    needed = {"matplotlib", *(solvers.PACKAGES[name] for name in args.solvers if name in PEERS)}
    if missing := sorted(package for package in needed if find_spec(package) is None):
        parser.error(f'{", ".join(missing)} not installed; run: pip install ".[bench]"')
    return args


def _some_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        chosen = text.lower().replace(",", " ").split()
        if not set(chosen) <= set(choices):
            raise argparse.ArgumentTypeError(f"choose from {', '.join(choices)}")
        return chosen

    return names


def _jobs(args: argparse.Namespace) -> Iterator[Job]:
    for flag in ("pddl", "boards"):
        if getattr(args, flag) is None and not args.report_only:
            print(f"Skipping the tasks that need --{flag} FOLDER.", file=sys.stderr)
    puzzles = instances.puzzles(args.boards and args.boards.resolve())
    pddl = instances.pddl_tasks(args.pddl.resolve()) if args.pddl else []
    jug = ("water-jug", "--horizon", "10")
    tasks = {
        "puzzles": puzzles,
        "pddl": pddl,
        "counting": [instance for instance in puzzles + pddl if instance.plans],
        "listing": instances.listings(),
        "startup": [Instance(f"run-{n + 1}", jug, is_quick=True) for n in range(_STARTUP_REPEATS)],
    }
    for suite in args.suite:
        for instance in tasks[suite]:
            for solver, seconds in _SUITES[suite].items():
                is_chosen = solver in args.solvers and args.only in instance.name
                if is_chosen and (instance.is_quick or not args.quick):
                    yield Job(suite, instance, solver, _QUICK if args.quick else seconds)


def _prepare(model: tuple[str, ...], sas_file: Path) -> tuple[tuple[str, ...], Rules]:
    """The files that peers get, and the rules that their plans are replayed on."""
    terminal = Terminal(wants_json=False)
    words = [*model, "--output", str(sas_file)]
    call = parse("export", export, words, terminal, Interrupts(terminal))
    assert call is not None
    problem = call.problem()
    if model[0].endswith(".pddl"):
        return model, problem.rules
    sas_file.write_text(sas_text(to_sas(problem.task, call.run)), "utf-8")
    return (str(sas_file),), problem.rules


def _run_all(jobs: Sequence[Job], table: Path, args: argparse.Namespace) -> None:
    free_cores: SimpleQueue[int] = SimpleQueue()
    for core in available_cores()[-args.lanes :]:
        free_cores.put(core)
    cancel = threading.Event()

    def run(job: Job) -> results.Row:
        core = free_cores.get()
        try:
            return _run(job, prepared.get(job.instance.model), core, args.memory_limit, cancel)
        finally:
            free_cores.put(core)

    with tempfile.TemporaryDirectory() as exports, ThreadPoolExecutor(args.lanes) as lanes:
        # All of this comes first, so that none of it runs beside a measurement.
        models = dict.fromkeys(job.instance.model for job in jobs if job.solver in PEERS)
        prepared = {m: _prepare(m, Path(exports, f"{n}.sas")) for n, m in enumerate(models)}
        _warm_up(jobs)
        try:
            futures = [lanes.submit(run, job) for job in jobs]
            for number, future in enumerate(as_completed(futures), 1):
                row = future.result()
                results.append(table, row)
                progress = f"{number}/{len(jobs)} {' '.join(row.key)}"
                print(f"{progress}: {row.status} {row.answer} {row.wall:.2f} s", file=sys.stderr)
        finally:
            cancel.set()
            lanes.shutdown(cancel_futures=True)


def _warm_up(jobs: Sequence[Job]) -> None:
    """Peers come compiled, so what cpsolve compiles once for each installation is not timed."""
    for engine in {job.solver for job in jobs} & set(ENGINES):
        job = Job("puzzles", Instance("", ("sliding-tiles",)), engine, _QUICK)
        measure(solvers.command(job, ()), time_limit=_QUICK, cwd=_ROOT)


def _run(
    job: Job,
    prepared: tuple[tuple[str, ...], Rules] | None,
    core: int,
    memory_limit: float,
    cancel: threading.Event,
) -> results.Row:
    files, rules = prepared or ((), None)
    with tempfile.TemporaryDirectory() as folder:
        run = measure(
            solvers.command(job, files),
            time_limit=job.seconds,
            memory_limit_mb=memory_limit,
            cores=[core],
            cwd=Path(folder),
            env={"PYTHONPATH": str(_ROOT), "TMPDIR": folder},
            cancel=cancel,
        )
        answer = solvers.read_answer(job, run, Path(folder), rules)
    known = {"counting": job.instance.plans, "listing": instances.LISTED_PLANS}
    expected = str(known.get(job.suite, job.instance.cost) or "")
    key = job.suite, job.instance.name, job.solver
    return results.Row(
        *key, job.seconds, memory_limit, *answer, expected, run.wall, run.cpu, run.peak_mb
    )


if __name__ == "__main__":
    sys.exit(main())
