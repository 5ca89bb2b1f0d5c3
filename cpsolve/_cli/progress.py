"""The line that shows, on a terminal, how a long run is going."""

import threading
from collections.abc import Callable

from cpsolve._cli.terminal import Terminal
from cpsolve._core.progress import Phase
from cpsolve._core.run import Run
from cpsolve._wording.outcomes import phase_text

_QUIET_SECONDS = 0.5  # a run that is quicker shows nothing
_TICK_SECONDS = 0.2
_SLOW_SECONDS = 3


class ProgressLine:
    def __init__(self, terminal: Terminal, describe: Callable[[], str]) -> None:
        self._terminal = terminal
        self._describe = describe
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=self._show, name="progress", daemon=True)

    def __enter__(self) -> None:
        if self._terminal.is_interactive:
            self._thread.start()

    def __exit__(self, *exception: object) -> None:
        if self._terminal.is_interactive:
            self._leaving.set()
            self._thread.join()
            self._terminal.status("")

    def _show(self) -> None:
        from shutil import get_terminal_size

        pause = _QUIET_SECONDS
        while not self._leaving.wait(pause):
            self._terminal.status(self._describe()[: get_terminal_size().columns - 1])
            pause = _TICK_SECONDS


def describe_run(run: Run, found: int = 0, may_advise: bool = True) -> str:
    parts = [f"{run.budget.elapsed:.0f} s"]
    if run.progress.horizon is None or run.progress.phase != Phase.SOLVING:
        parts.append(phase_text(run.progress.phase))
    if run.progress.horizon is not None:
        parts.append(f"horizon {run.progress.horizon:,}")
    if found:
        parts.append(f"{found:,} plans")
    elif run.progress.lower_bound:
        parts.append(f"lower bound {run.progress.lower_bound:,}")
    is_slow = may_advise and run.progress.engine == "cpsat" and run.budget.elapsed > _SLOW_SECONDS
    line = f"{run.progress.engine}: " * bool(run.progress.engine) + ", ".join(parts)
    return line + " (--engine auto may be faster)" * is_slow
