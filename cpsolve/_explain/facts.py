"""`analyze`: facts about a puzzle's state graph and its solutions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from cpsolve._analysis.state_count import count_states
from cpsolve._core.budget import LimitReached, stop_of
from cpsolve._core.outcomes import (
    Argument,
    Limit,
    Proof,
)
from cpsolve._core.progress import Phase
from cpsolve._core.question import Question, Scope
from cpsolve._core.run import Run
from cpsolve._core.watchdog import Watchdog
from cpsolve._explain.census import count_illegal
from cpsolve._solve.driver import Driver
from cpsolve._solve.invariant_search import InvariantSearch
from cpsolve._solve.options import make_run
from cpsolve._solve.problems import Model, task_problem
from cpsolve._solve.result import Result
from cpsolve._task.problem import Problem
from cpsolve._wording.outcomes import proof_text, stop_text

if TYPE_CHECKING:
    from cpsolve._engines.search.exploration import Exploration

_SHARE_FOR_EXPLORING = 0.75  # of a time limit; the rest may still find the optimal plans
_SECONDS_FOR_REASON = 0.25


@dataclass
class Analysis:
    """Its attributes are the keys of ``analyze --json``. None stands for what is not known."""

    states: int | None = None
    illegal: int | None = None
    reachable: int | None = None
    edges: int | None = None
    dead_ends: int | None = None
    depths: list[int] | None = None
    solvable: bool | None = None
    cost: int | None = None
    optimal_plans: int | None = None
    unique: bool | None = None
    unique_unordered: bool | None = None
    dead_end_moves: list[str] | None = None
    hardest: dict[str, object] | None = None
    hardest_cost: int | None = None
    unused_moves: list[str] | None = None
    unused_rules: list[str] | None = None
    reason: str | None = None  # why there is no plan
    limit: str | None = None  # what left some of the facts unknown
    complete: bool = False


def analyze(
    puzzle: Model, *, time_limit: float | None = None, memory_limit: float | str | None = None
) -> Analysis:
    """Explore every reachable state. A limit leaves None in the facts that it cut short."""
    run, unanswered = make_run(time_limit, memory_limit), Analysis()
    with _noting_limits(unanswered), Watchdog(run.budget):
        return analyze_problem(task_problem(puzzle, run), run)
    return unanswered


def analyze_problem(problem: Problem, run: Run) -> Analysis:
    facts = Analysis()
    seconds = _SHARE_FOR_EXPLORING * ((run.budget.time_limit or float("inf")) - run.budget.elapsed)
    graph = _explore(
        facts, problem, run.within(run.budget.part(seconds, expiry=Limit.EXPLORATION_TIME))
    )
    run = run.within(run.budget.side_question()) if facts.limit else run
    with _noting_limits(facts):
        if facts.solvable is False:
            _explain_absence(facts, problem, run)
        elif graph is not None and set(problem.rules.costs) == {1}:
            _read_shortest_plans(facts, graph)
        else:
            del graph  # its memory is needed
            _search_for_plans(facts, problem, run)
    facts.complete = facts.limit is None
    return facts


def _explore(facts: Analysis, problem: Problem, run: Run) -> "Exploration | None":
    from cpsolve._engines.search.exploration import explore

    facts.states = count_states(problem.task)
    with _noting_limits(facts):
        run.progress.phase = Phase.COUNTING_ILLEGAL
        facts.illegal = count_illegal(problem.task, run)
        run.progress.phase = Phase.EXPLORING
        graph = explore(problem.task, run)
        _read_graph(facts, graph, problem)
        return graph
    return None


def _read_graph(facts: Analysis, graph: "Exploration", problem: Problem) -> None:
    rules = problem.rules
    facts.reachable, facts.edges, facts.depths = graph.reachable, graph.edges, graph.depths
    facts.solvable = graph.goals > 0
    used = {rules.labels[move] for move in graph.used_moves}
    facts.unused_moves = [label for label in dict.fromkeys(rules.labels) if label not in used]
    names = [rule.name for rule in problem.task.forbidden]
    fired = {names[rule] for rule in graph.fired_rules}
    facts.unused_rules = [name for name in dict.fromkeys(names) if name not in fired]
    facts.dead_ends = graph.dead_ends
    if graph.hardest is not None:
        facts.hardest, facts.hardest_cost = rules.describe(graph.hardest[0]), graph.hardest[1]
    live = {start: cost for start in rules.starts if (cost := graph.distance(start)) is not None}
    facts.cost = min(live.values(), default=None)
    fatal = {
        move
        for start in (live if facts.dead_ends else ())
        for move, after in rules.successors(start)
        if graph.distance(after) is None
    }
    facts.dead_end_moves = list(dict.fromkeys(rules.labels[move] for move in sorted(fatal)))


def _explain_absence(facts: Analysis, problem: Problem, run: Run) -> None:
    facts.optimal_plans, facts.reason = 0, proof_text(Proof(Argument.CLOSED_SET, facts.reachable))
    invariants = InvariantSearch(problem, run)
    invariants.work(_SECONDS_FOR_REASON)
    if invariants.quantities is not None:
        facts.reason = proof_text(invariants.proof)


def _read_shortest_plans(facts: Analysis, graph: "Exploration") -> None:
    """Where every move costs 1, depth is cost, so the optimal plans need no second search."""
    from cpsolve._engines.search.unordered import unordered_plans

    assert facts.cost is not None
    plans = graph.plans_costing(facts.cost)
    facts.optimal_plans = plans.count_paths()
    facts.unique = facts.optimal_plans == 1
    kinds = islice(unordered_plans(plans, facts.cost), 2)
    facts.unique_unordered = facts.unique or len(list(kinds)) == 1


def _search_for_plans(facts: Analysis, problem: Problem, run: Run) -> None:
    def count(question: Question) -> Result:
        driver = Driver(problem, question, "search", run, engine_only=bool(facts.solvable))
        driver.count()
        result = driver.result()
        if result.cost is not None:
            facts.solvable = True
        if result.status == "optimal":
            facts.cost = result.cost
        if result._stop is not None:
            raise LimitReached(result._stop)
        return result

    # Free moves can make plans too many to count, and two are enough to rule out uniqueness.
    limit = 2 if 0 in problem.rules.costs else None
    result = count(Question(Scope.OPTIMAL, limit=limit))
    facts.optimal_plans = None if result.count == limit else result.count
    if result.count == 0:
        facts.solvable, facts.reason = False, result.reason
        return
    facts.unique = result.count == 1
    facts.unique_unordered = (
        facts.unique or count(Question(Scope.OPTIMAL, unordered=True, limit=2)).count == 1
    )


@contextmanager
def _noting_limits(facts: Analysis) -> Iterator[None]:
    try:
        yield
    except (LimitReached, MemoryError) as error:
        facts.limit = facts.limit or stop_text(stop_of(error))
