"""Everything that a report needs to know, found with bounded effort."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from cpsolve._analysis.conserved.statements import Statement
from cpsolve._core.question import Question
from cpsolve._core.rules import State
from cpsolve._core.run import LimitReached, Run
from cpsolve._explain.graph.space import Space, excerpt, explore
from cpsolve._explain.report.states import Census, take_census
from cpsolve._solving.inquiry import Inquiry
from cpsolve._solving.result import Plan, Result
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
    proof: str | None  # that no plan of any length exists
    statements: list[Statement] | None  # the sums that the proof speaks of, if it is of that kind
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


def ask(inquiry: Inquiry, is_count: bool, after: str | None) -> Answer | None:
    """Put the question. None if a limit came before the model was even compiled."""
    shown: list[Plan] = []
    sizes: Counter[tuple[int, int]] = Counter()
    endings: Counter[State] = Counter()
    if is_count:
        inquiry.count()
    else:
        with closing(inquiry.plans()) as plans:
            for plan in plans:
                if len(shown) < MAX_SHOWN_PLANS:
                    shown.append(plan)
                sizes[plan.cost, len(plan._path) - 1] += 1
                endings[plan._path[-1]] += 1
                if inquiry.found == MAX_LISTED_PLANS:
                    inquiry.run.stop(f"a report lists at most {MAX_LISTED_PLANS:,} plans")
    if inquiry.problem is None:
        return None
    result = inquiry.result(None if is_count else shown)
    proof = result.reason if result.status == "unsolvable" else inquiry.run.unsolvable
    refuter = inquiry.refuter
    sums = refuter.statements if refuter and refuter.quantities is not None else None
    return Answer(
        inquiry.problem, inquiry.question, is_count, after, result, proof, sums, sizes, endings
    )


def make_study(answer: Answer, run: Run) -> Study:
    rules, plans = answer.problem.rules, answer.result.plans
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
    brief = Run(seconds, min(run.memory_limit, _COUNTING_BYTES))
    try:
        with brief.calling(run.check):
            found = exploration.explore(answer.problem.task, brief)
            return GraphSize(found.reachable, found.edges, found.dead_ends, found.depths)
    except (LimitReached, MemoryError):
        run.check()
        return None
