"""What a worker does with one part of a listing."""

import time
from collections.abc import Generator
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

from cpsolve._core.question import Question
from cpsolve._core.run import Run
from cpsolve._engines.registry import engine_named
from cpsolve._parallel.jobs import Send
from cpsolve._parallel.prefixes import Prefix, remainder
from cpsolve._parallel.shipping import unpack

_BATCH_MOVES = 50_000
_BATCH_SECONDS = 0.1

_unpack_problem = lru_cache(maxsize=1)(unpack)


class Part(NamedTuple):
    """The plans that begin with the prefix, from the question's min_cost to its max_cost."""

    problem: bytes
    engine: str
    question: Question
    prefix: Prefix


class Batch(NamedTuple):
    cost: int
    endings: list[tuple[int, ...]]  # the moves that follow the prefix


def list_plans(run: Run, send: Send, part: Part, seconds: float) -> int | None:
    """Send the plans in batches, cheapest first.

    After this many seconds, stop between two costs, and return the next. None means all were sent.
    """
    batch, size, sent = Batch(-1, []), 0, time.monotonic()
    with closing(_plans(part, run)) as plans:
        for cost, ending in plans:
            if (
                cost != batch.cost
                or size > _BATCH_MOVES
                or time.monotonic() > sent + _BATCH_SECONDS
            ):
                if batch.endings:
                    send(batch)
                    if cost != batch.cost and run.elapsed > seconds:
                        return cost
                batch, size, sent = Batch(cost, []), 0, time.monotonic()
            batch.endings.append(ending)
            size += len(ending) + 1
    if batch.endings:
        send(batch)
    return None


def next_cost(run: Run, send: Send, part: Part) -> int | None:
    """The cost of the part's cheapest plan, or None if it has no plan."""
    with closing(_plans(part, run)) as plans:
        return next((cost for cost, _ in plans), None)


def _plans(part: Part, run: Run) -> Generator[tuple[int, tuple[int, ...]], None, None]:
    problem, question = remainder(_unpack_problem(part.problem), part.question, part.prefix)
    if question.max_cost is not None and question.max_cost < 0:
        return
    cost_of = problem.rules.costs.__getitem__
    with closing(engine_named(part.engine)(problem, question, run).plans()) as routes:
        for route in routes:
            cost = sum(map(cost_of, route.moves))
            if cost >= question.min_cost:
                yield part.prefix.cost + cost, route.moves
            run.check()
