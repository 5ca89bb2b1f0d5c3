"""Picks the pool that --jobs and --scheduler ask for."""

from cpsolve._core.errors import CpsolveError
from cpsolve._solve.parallel.jobs import Pool
from cpsolve._solve.parallel.local import LocalPool


def open_pool(jobs: int, scheduler: str | None) -> Pool:
    if scheduler is None:
        return LocalPool(jobs)
    try:
        from cpsolve._solve.parallel.cluster import ClusterPool
    except ImportError:
        raise CpsolveError(
            '--scheduler needs Dask; in a clone of cpsolve, run: pip install ".[cluster]"'
        ) from None
    return ClusterPool(scheduler)
