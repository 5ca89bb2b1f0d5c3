"""Everything that a report needs to know, found with bounded effort."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from cpsolve._core.budget import LimitReached
from cpsolve._core.outcomes import (
    Argument,
    Limit,
    Proof,
    Stop,
)
from cpsolve._core.question import Question
from cpsolve._core.rules import State
from cpsolve._core.run import Run
from cpsolve._explain.graph.space import Space, excerpt, explore
from cpsolve._explain.report.states import Census, take_census
from cpsolve._solve.driver import Driver
from cpsolve._solve.result import Plan, Result
from cpsolve._solve.variant import Moves
from cpsolve._task.problem import Problem

MAX_ROWS = 250  # of the state table
MAX_DRAWN = 100  # states; more do not fit a page
MAX_SHOWN_PLANS = 100
MAX_LISTED_PLANS = 10_000
_COUNTING_SECONDS, _COUNTING_BYTES = 3, 2**29  # for the size of a graph that cannot be tabulated


@dataclass(frozen=True)
class Answer:
    problem: Problem  # its starts are where --after leads
    question: Question
    is_count: bool
    after: str | None
    result: Result  # with the first plans only
    proof: Proof | None  # that no plan of any length exists
    sizes: Counter[tuple[int, int]]  # plans by cost and length
    endings: Counter[State]


class GraphSize(NamedTuple):
    reachable: int
    edges: int
    dead_ends: int
    depths: list[int]


@dataclass(frozen=True)
class Study:
    answer: Answer
    census: Census | None
    space: Space | None  # all the reachable states, if they can be tabulated
    drawn: Space
    size: GraphSize | None  # None if it could not be counted in time


def ask(driver: Driver, is_count: bool, after: Moves | None) -> Answer | None:
    """Put the question. None if a limit came before the model was even compiled."""
    shown: list[Plan] = []
    sizes: Counter[tuple[int, int]] = Counter()
    endings: Counter[State] = Counter()
    if is_count:
        driver.count()
    else:
        with closing(driver.plans()) as plans:
            for plan in plans:
                if len(shown) < MAX_SHOWN_PLANS:
                    shown.append(plan)
                sizes[plan.cost, len(plan._path) - 1] += 1
                endings[plan._path[-1]] += 1
                if driver.found == MAX_LISTED_PLANS:
                    driver.run.budget.stop(Stop(Limit.REPORT_PLANS, MAX_LISTED_PLANS))
    if driver.problem is None:
        return None
    result = driver.result(None if is_count else shown)
    proof = result._proof
    after = after if after is None or isinstance(after, str) else " ".join(after)
    if proof is None and result.status == "unsolvable":
        proof = Proof(Argument.NO_REACHABLE_GOAL)
    return Answer(driver.problem, driver.question, is_count, after, result, proof, sizes, endings)


def make_study(answer: Answer, run: Run) -> Study:
    rules, plans = answer.problem.rules, answer.result.plans
    answer.problem.build_task(run.budget)
    census = take_census(answer.problem.task, run)
    space = explore(rules, MAX_ROWS, run, may_quit=True)
    drawn = space
    if len(space.states) > MAX_DRAWN:
        drawn = excerpt(rules, plans[0]._path if plans else (), MAX_DRAWN, run)
    if not space.complete:
        return Study(answer, census, None, drawn, _count_graph(answer, run))
    depths = list(Counter(space.depths).values())
    size = GraphSize(len(space.states), len(space.arcs), len(space.dead_ends), depths)
    return Study(answer, census, space, drawn, size)


def _count_graph(answer: Answer, run: Run) -> GraphSize | None:
    from cpsolve._engines.search import exploration

    seconds = _COUNTING_SECONDS if answer.result.complete else _COUNTING_SECONDS / 10
    brief = Run(run.budget.part(seconds, min(run.budget.memory_limit, _COUNTING_BYTES)))
    try:
        found = exploration.explore(answer.problem.task, brief)
        return GraphSize(found.reachable, found.edges, found.dead_ends, found.depths)
    except (LimitReached, MemoryError):
        run.budget.check()
        return None
