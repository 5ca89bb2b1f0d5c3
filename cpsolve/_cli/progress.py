"""The line that shows, on a terminal, how a long run is going."""

import threading
from collections.abc import Callable

from cpsolve._cli.terminal import Terminal
from cpsolve._core.progress import Phase
from cpsolve._core.rules import Rules
from cpsolve._core.run import Run
from cpsolve._wording import terminal as wording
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


def describe_run(
    run: Run, lang: str, found: int = 0, rules: Rules | None = None, may_advise: bool = False
) -> str:
    """With `rules`, the bounds are in the task's own units."""
    progress, parts = run.progress, [f"{run.budget.elapsed:.0f} s"]
    shown = int if rules is None else rules.shown_cost
    if progress.horizon is None or progress.phase != Phase.SOLVING:
        parts.append(phase_text(progress.phase, lang))
    if progress.horizon is not None:
        parts.append(wording.HORIZON.say(lang, n=progress.horizon))
    upper = progress.upper_bound
    if found:
        parts.append(wording.PLANS_FOUND.say(lang, n=found))
    elif progress.lower_bound or upper is not None:
        parts.append(wording.LOWER_BOUND.say(lang, n=shown(progress.lower_bound)))
        if upper is not None:
            parts.append(wording.UPPER_BOUND.say(lang, n=shown(upper)))
    line = f"{progress.engine}: " * bool(progress.engine) + ", ".join(parts)
    is_slow = may_advise and run.budget.elapsed > _SLOW_SECONDS
    return line + wording.TRY_AUTO.say(lang) * is_slow
