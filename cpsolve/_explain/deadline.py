"""A time limit for one part of a run."""

from contextlib import AbstractContextManager

from cpsolve._core.run import LimitReached, Run

DEFAULT_SECONDS = 10  # for a side question, where the user set no time limit


def within(run: Run, seconds: float, reason: str) -> AbstractContextManager[None]:
    deadline = run.elapsed + seconds

    def keep_time() -> None:
        if run.elapsed > deadline:
            raise LimitReached(reason)

    return run.calling(keep_time)


def briefly(run: Run) -> AbstractContextManager[None]:
    """Keeps a side question from running for ever. A time limit takes its place."""
    seconds = DEFAULT_SECONDS if run.time_limit is None else run.time_limit
    return within(run, seconds, f"{seconds:g} s were not enough; --time-limit gives more")
