"""What a worker does with one part of a listing."""

from collections.abc import Generator
from contextlib import closing
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from cpsolve._core.budget import LimitReached
from cpsolve._core.question import Question
from cpsolve._core.run import Run
from cpsolve._engines.registry import engine_named
from cpsolve._solve.parallel.jobs import Send
from cpsolve._solve.parallel.prefixes import Prefix, remainder
from cpsolve._solve.parallel.shipping import unpack

_BATCH_MOVES = 50_000
_BATCH_SECONDS = 0.1

_unpack_problem = lru_cache(maxsize=1)(unpack)


class Part(NamedTuple):
    """The plans that begin with the prefix, from the question's min_cost to its max_cost."""

    problem: bytes
    engine: str | None
    question: Question
    prefix: Prefix


class Batch(NamedTuple):
    cost: int
    endings: list[tuple[int, ...]]  # the moves that follow the prefix


class Why(Enum):
    DONE = "every plan was sent"
    TURN = "its turn ended, between two costs"
    SILENCE = "no plan came for too long, and the last cost may have more"


class Stop(NamedTuple):
    why: Why
    next_cost: int = 0


def list_plans(run: Run, send: Send, part: Part, turn: float, silence: float) -> Stop:
    """Send the plans in batches, cheapest first. The last two arguments are seconds."""
    batch, size, due = Batch(-1, []), 0, 0.0
    run.budget.time_limit = silence
    why = Why.DONE
    try:
        with closing(_plans(part, run)) as plans:
            for cost, ending in plans:
                run.budget.time_limit = None  # sending may have to wait for the reader
                if cost != batch.cost or size > _BATCH_MOVES or run.budget.elapsed > due:
                    if batch.endings:
                        send(batch)
                        if cost != batch.cost and run.budget.elapsed > turn:
                            return Stop(Why.TURN, cost)
                    batch, size, due = Batch(cost, []), 0, run.budget.elapsed + _BATCH_SECONDS
                batch.endings.append(ending)
                size += len(ending) + 1
                run.budget.time_limit = 2 * run.budget.elapsed + silence
    except LimitReached:
        if (
            run.budget.time_limit is None or run.budget.elapsed < run.budget.time_limit
        ):  # some other limit
            raise
        why = Why.SILENCE
    run.budget.time_limit = None
    if batch.endings:
        send(batch)
    return Stop(why)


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
            run.budget.check()
