"""Makes Ctrl-C and the time limit end a command promptly, whatever it is doing.

Both first ask the run to stop, so that it ends at a point where nothing found is lost. The
watchdog breaks in only if that does not happen. A second Ctrl-C breaks in at once.
"""

import signal
import sys
import threading
import time
from contextlib import ExitStack
from copy import copy
from types import FrameType
from typing import Any

from cpsolve._cli.terminal import OutputError, Terminal
from cpsolve._core.budget import LimitReached
from cpsolve._core.outcomes import INTERRUPTED, Stop
from cpsolve._core.run import Run
from cpsolve._core.watchdog import Watchdog, is_model_frame


class Interrupts:
    def __init__(self, terminal: Terminal) -> None:
        self.was_interrupted = False
        self._interrupted_at = 0.0
        self._terminal = terminal
        self._stop: Stop | None = None
        self._cleanup = ExitStack()
        # A signal also wakes a rule that sleeps or waits for input.
        self._has_signals = threading.current_thread() is threading.main_thread()
        has_alarm = self._has_signals and hasattr(signal, "pthread_kill")
        self._run = Run()
        self._watchdog = Watchdog(self._run.budget, self._send_alarm if has_alarm else None)

    def watch(self, run: Run, *, despite_ctrl_c: bool = False) -> None:
        """Make this the run that Ctrl-C stops, and whose time limit is enforced."""
        self._run, self._watchdog.budget = run, run.budget
        if self.was_interrupted and not despite_ctrl_c:
            run.budget.stop(INTERRUPTED)

    def allow_to_finish(self) -> None:
        """Start the period of grace again, so that there is time to print what was found."""
        self._watchdog.budget = copy(self._watchdog.budget)

    def __enter__(self) -> None:
        handlers = {
            "SIGINT": self._on_ctrl_c,
            "SIGTERM": self._on_ctrl_c,
            "SIGALRM": self._on_alarm,
        }
        for name, handler in handlers.items():
            if self._has_signals and hasattr(signal, name):
                number = getattr(signal, name)
                self._cleanup.callback(signal.signal, number, signal.signal(number, handler))
        self._cleanup.enter_context(self._watchdog)

    def __exit__(self, *exception: object) -> None:
        self._stop = None
        self._cleanup.close()

    def _on_ctrl_c(self, number: int, frame: FrameType | None) -> None:
        # `timeout` and its like signal both the process and its group: that is one Ctrl-C.
        if self.was_interrupted and time.monotonic() > self._interrupted_at + 0.1:
            raise KeyboardInterrupt
        self.was_interrupted, self._interrupted_at = True, time.monotonic()
        self._run.budget.stop(INTERRUPTED)
        self._watchdog.budget.stop(INTERRUPTED)

    def _send_alarm(self, stop: Stop) -> None:
        self._stop = stop
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGALRM)

    def _on_alarm(self, number: int, frame: FrameType | None) -> None:
        if self._terminal.is_writing and self.was_interrupted:
            raise OutputError("interrupted") from KeyboardInterrupt()
        if not self._stop or self._terminal.is_writing:  # a slow reader must get whole output
            return
        if frame is not None and is_model_frame(frame):
            self._escape_bare_except(frame, self._stop)
        raise LimitReached(self._stop)

    def _escape_bare_except(self, frame: FrameType, stop: Stop) -> None:
        """Raise again at the frame's next line, in case that is an `except:` inside the loop."""

        def trace(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line":
                raise LimitReached(stop)
            if event == "return":
                sys.settrace(previous)
            return trace

        previous, frame.f_trace = sys.gettrace(), trace
        sys.settrace(previous or (lambda *event: None))
