"""Hands the parts of a listing to workers, and merges their plans, cheapest first.

Each part has a floor: every cheaper plan of it has arrived. Plans are passed on once no floor is
below them. A job covers only a band of costs above its part's floor, because a part with no more
plans may take for ever to prove so, and it must not hold the others up.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from math import gcd, inf

from cpsolve._core.question import Route
from cpsolve._core.run import LimitReached, Run
from cpsolve._parallel.jobs import Job, Kind, Message, Pool
from cpsolve._parallel.part_jobs import Part, list_plans, next_cost
from cpsolve._parallel.spool import Spool

_LEAST_SECONDS = 0.5  # that a job may take before it gives other parts a turn


@dataclass
class _Progress:
    number: int
    part: Part
    floor: int
    width: int  # of its next band
    ceiling: int = 0  # of the band under way
    seconds: float = 0  # that its last job took
    is_barren: bool = False  # its last band had no plan
    is_probing: bool = False  # its job looks for any plan at all, with a time limit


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
        self._dearest = question.min_cost  # plan that is known
        self._waiting = [
            _Progress(number, part, question.min_cost, self._step)
            for number, part in enumerate(parts)
        ]
        self._running: dict[int, _Progress] = {}
        self._job_numbers = count()

    def plans(self, spool: Spool) -> Iterator[Route]:
        while self._waiting or self._running:
            self._run.check()
            self._start_jobs()
            message = self._pool.receive()
            if message is None:
                continue
            self._hear(message, spool)
            self._start_jobs()
            floors = [part.floor for part in (*self._waiting, *self._running.values())]
            for number, endings in spool.take(min(floors, default=inf)):
                yield from map(self._parts[number].prefix.route, endings)

    def _patience(self) -> float:
        """Jobs lengthen with the run, so that starting an engine again stays a small share."""
        return max(_LEAST_SECONDS, self._run.elapsed * self._pool.size / len(self._parts))

    def _start_jobs(self) -> None:
        while self._waiting and len(self._running) < self._pool.size:
            progress = min(self._waiting, key=lambda part: (part.floor, -part.seconds))
            self._waiting.remove(progress)
            number = next(self._job_numbers)
            self._running[number] = progress
            self._pool.submit(number, self._next_job(progress))
            progress.seconds = -self._run.elapsed

    def _next_job(self, progress: _Progress) -> Job:
        part = progress.part
        question = replace(part.question, min_cost=progress.floor)
        progress.is_probing = progress.is_barren and progress.floor > self._dearest
        progress.is_barren = not progress.is_probing
        if progress.is_probing:
            arguments = (part._replace(question=question),)
            return Job(next_cost, arguments, self._patience(), self._memory_limit)
        progress.ceiling = int(min(self._top, progress.floor + progress.width - self._step))
        part = part._replace(question=replace(question, max_cost=progress.ceiling))
        return Job(list_plans, (part, self._patience()), None, self._memory_limit)

    def _hear(self, message: Message, spool: Spool) -> None:
        job, kind, value = message
        progress = self._running[job]
        if kind is Kind.STARTED:
            spool.start(job)
        elif kind is Kind.SENT:
            spool.add(job, progress.number, value)
            progress.floor, progress.is_barren = max(progress.floor, value.cost), False
            self._dearest = max(self._dearest, value.cost)
        else:
            spool.end(job)
            del self._running[job]
            progress.seconds += self._run.elapsed
            if kind is Kind.RETURNED:
                self._advance(progress, value)
            elif progress.is_probing and isinstance(value, LimitReached):
                self._waiting.append(progress)
            else:
                raise value

    def _advance(self, progress: _Progress, cost_of_next_plan: int | None) -> None:
        if cost_of_next_plan is not None:
            progress.floor = cost_of_next_plan
            self._dearest = max(self._dearest, cost_of_next_plan)
        elif progress.is_probing:
            return
        else:
            progress.floor = progress.ceiling + self._step
            if progress.seconds < self._patience():
                progress.width *= 2
        if progress.floor <= self._top:
            self._waiting.append(progress)
