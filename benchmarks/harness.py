"""What the benchmarks share: running one whole process under limits, and summing up."""

import os
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"  # other people's tasks, which are not in the repository
CPSOLVE = (sys.executable, "-m", "cpsolve")

_MB = 2**20
_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Measurement:
    """Times are in seconds. All figures cover the process and its descendants."""

    exit_code: int
    limit: Literal["time", "memory"] | None  # the one that ended the run
    wall: float
    cpu: float
    peak_mb: float
    stdout: str
    stderr: str


def measure(
    command: Sequence[object],
    *,
    time_limit: float,
    memory_limit_mb: float | None = None,
    cores: Collection[int] | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    keep_stdout: bool = True,
    cancel: threading.Event | None = None,
) -> Measurement:
    """Run a command to its end or to a limit, and leave none of its processes behind.

    `cores` are numbers from `available_cores`, and `env` is added to the environment. Several
    threads may measure at once. Setting `cancel` ends the run as Ctrl-C would.
    """
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        with _pinned(cores):
            started = time.perf_counter()
            process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=out if keep_stdout else subprocess.DEVNULL,
                stderr=err,
                cwd=cwd,
                env={**os.environ, **(env or {})},
                start_new_session=True,
            )
        tree = _Tree(process)
        try:
            limit = tree.watch(started + time_limit, memory_limit_mb, cancel)
        finally:
            tree.end()
        out.seek(0)
        err.seek(0)
        return Measurement(
            exit_code=process.returncode,
            limit=limit,
            wall=tree.ended - started,
            cpu=tree.cpu,
            peak_mb=tree.peak / _MB,
            stdout=out.read().decode(errors="replace"),
            stderr=err.read().decode(errors="replace"),
        )


def available_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


@contextmanager
def _pinned(cores: Collection[int] | None) -> Iterator[None]:
    """Pin this thread, so that a process started meanwhile is pinned from its first moment."""
    if cores is None or not hasattr(os, "sched_setaffinity"):
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


class _Tree:
    """A process that leads its own group, with its descendants."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.ended = self.cpu = self.peak = 0.0
        self._process = process
        self._root = psutil.Process(process.pid)
        self._done = threading.Event()
        threading.Thread(target=self._reap, daemon=True).start()

    def _reap(self) -> None:
        _, status, self._usage = os.wait4(self._process.pid, 0)
        self.ended = time.perf_counter()
        self._process.returncode = os.waitstatus_to_exitcode(status)
        self._done.set()

    def watch(
        self, deadline: float, memory_limit_mb: float | None, cancel: threading.Event | None
    ) -> Literal["time", "memory"] | None:
        pause = 0.01  # often at first for the sake of short runs, then rarely, to disturb little
        while not self._done.wait(min(pause, deadline - time.perf_counter())):
            pause = min(pause * 1.3, 0.2)
            self._sample()
            if cancel is not None and cancel.is_set():
                raise KeyboardInterrupt
            if time.perf_counter() >= deadline:
                return "time"
            if memory_limit_mb is not None and self.peak > memory_limit_mb * _MB:
                return "memory"
        return None

    def _sample(self) -> None:
        memory = cpu = 0.0
        with suppress(psutil.Error):
            for member in (self._root, *self._root.children(recursive=True)):
                memory += member.memory_info().rss
                cpu += sum(member.cpu_times()[:4])
        self.peak, self.cpu = max(self.peak, memory), max(self.cpu, cpu)

    def end(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._done.wait()
        self.cpu = max(self.cpu, self._usage.ru_utime + self._usage.ru_stime)
        # A child starts out with its parent's peak, so the kernel's figure counts only above ours.
        if self._usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
            self.peak = max(self.peak, self._usage.ru_maxrss * _MAXRSS_BYTES)


def geometric_mean(values: Iterable[float]) -> float | None:
    """None where there are no values."""
    listed = list(values)
    return statistics.geometric_mean(listed) if listed else None


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Floats get two decimals, integers get thousands separators, and None is a dash."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(_cell, line)) + " |" for line in lines)


def _cell(value: object) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:,.2f}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return str(value).replace("|", "\\|").replace("\n", " ")
