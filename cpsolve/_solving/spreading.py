"""Decides whether --jobs or --scheduler splits a question among workers."""

from functools import partial

from cpsolve._core.question import Scope
from cpsolve._solving.inquiry import Inquiry
from cpsolve._solving.options import check_scheduler

# These list plans faster than they can be replayed, and each part would search the states again.
_FASTEST_ALONE = ("search", "auto")


def spread(inquiry: Inquiry, scheduler: str | None) -> Inquiry:
    """The same inquiry, set to list or count in parts where that is asked for and can help."""
    check_scheduler(scheduler)
    run = inquiry.run
    has_workers = scheduler is not None or (run.jobs > 1 and run.engine not in _FASTEST_ALONE)
    if has_workers and inquiry.question.scope is not Scope.ONE:
        from cpsolve._parallel.engine import ParallelEngine

        inquiry.engine_type = partial(ParallelEngine, engine=run.engine, scheduler=scheduler)
    return inquiry
