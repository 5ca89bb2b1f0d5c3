"""Hands the parts of a listing to workers, and merges their plans, cheapest first.

Each part has a floor: every cheaper plan of it has arrived. Plans are passed on once no floor is
below them. A part with no more plans may take for ever to prove so, and must not hold the others
up. So a job that falls silent is stopped, and the part's next job covers only a band of costs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from math import gcd, inf

from cpsolve._core.question import Route
from cpsolve._core.run import Run
from cpsolve._solve.parallel.jobs import Job, Kind, Message, Pool
from cpsolve._solve.parallel.part_jobs import Part, Stop, Why, list_plans
from cpsolve._solve.parallel.spool import Spool

_LEAST_TURN_SECONDS = 0.2
_LEAST_SILENCE_SECONDS = 2.0


@dataclass
class _Progress:
    number: int
    part: Part
    floor: int
    width: int  # of its next band
    needs_band: bool = False
    ceiling: float = inf  # of the job under way
    plans: int = 0  # so far; the largest parts go first, so that none is left to run alone


class Merger:
    def __init__(
        self, parts: list[Part], costs: list[int], pool: Pool, run: Run, memory_limit: int | None
    ) -> None:
        question = parts[0].question
        self._pool, self._run, self._memory_limit = pool, run, memory_limit
        self._parts = parts
        self._step = gcd(*costs) or 1  # every plan's cost is a multiple of this
        self._top: float = inf if question.max_cost is None else question.max_cost
        if question.max_length is not None or not any(costs):
            self._top = min(self._top, (question.max_length or 0) * max(costs, default=0))
        self._waiting = [
            _Progress(number, part, question.min_cost, self._step)
            for number, part in enumerate(parts)
        ]
        self._running: dict[int, _Progress] = {}
        self._job_numbers = count()

    def plans(self, spool: Spool) -> Iterator[Route]:
        while self._waiting or self._running:
            self._run.budget.check()
            self._start_jobs()
            message = self._pool.receive()
            if message is None:
                continue
            self._hear(message, spool)
            self._start_jobs()
            floors = [part.floor for part in (*self._waiting, *self._running.values())]
            for number, endings in spool.take(min(floors, default=inf)):
                yield from map(self._parts[number].prefix.route, endings)

    def _start_jobs(self) -> None:
        while self._waiting and len(self._running) < self._pool.size:
            progress = min(self._waiting, key=lambda part: (part.floor, -part.plans))
            self._waiting.remove(progress)
            number = next(self._job_numbers)
            self._running[number] = progress
            self._pool.submit(number, self._next_job(progress))

    def _next_job(self, progress: _Progress) -> Job:
        # Turns lengthen with the run, so that starting an engine again stays a small share of it.
        elapsed = self._run.budget.elapsed
        turn = max(_LEAST_TURN_SECONDS, elapsed * self._pool.size / len(self._parts))
        question = replace(progress.part.question, min_cost=progress.floor)
        band_top = progress.floor + progress.width - self._step
        if progress.needs_band or band_top >= self._top:
            progress.ceiling, silence = min(self._top, band_top), inf
            question = replace(question, max_cost=int(progress.ceiling))
        else:
            progress.ceiling, silence = inf, max(_LEAST_SILENCE_SECONDS, elapsed)
        part = progress.part._replace(question=question)
        return Job(list_plans, (part, turn, silence), memory_limit=self._memory_limit)

    def _hear(self, message: Message, spool: Spool) -> None:
        job, kind, value = message
        progress = self._running[job]
        if kind is Kind.STARTED:
            spool.start(progress.number, progress.floor)
        elif kind is Kind.SENT:
            if value.cost >= progress.floor:  # a job that is run again starts from its beginning
                spool.add(progress.number, value)
                progress.floor = value.cost
                progress.plans += len(value.endings)
        elif kind is Kind.RAISED:
            raise value
        else:
            del self._running[job]
            self._advance(progress, value)

    def _advance(self, progress: _Progress, stop: Stop) -> None:
        progress.needs_band = stop.why is Why.SILENCE
        if stop.why is Why.TURN:
            progress.floor = max(progress.floor, stop.next_cost)
        elif stop.why is Why.DONE:
            if progress.ceiling >= self._top:
                return
            progress.floor = int(progress.ceiling) + self._step
            progress.width *= 2
        self._waiting.append(progress)
