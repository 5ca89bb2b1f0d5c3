"""The driver: from a model and a question, through an engine, to a replayed result."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from copy import copy
from dataclasses import replace
from itertools import islice

from cpsolve._core.budget import LimitReached, stop_of
from cpsolve._core.errors import CpsolveError, ModelError
from cpsolve._core.exploration import StateGraph
from cpsolve._core.outcomes import (
    CANCELLED,
    Argument,
    Limit,
    NoTask,
    Notice,
    Obstacle,
    Proof,
    Remark,
    Stop,
)
from cpsolve._core.progress import Phase
from cpsolve._core.question import Question, Route, Scope
from cpsolve._core.rules import Rules, State
from cpsolve._core.run import Run
from cpsolve._engines.base import Engine, Needs
from cpsolve._engines.portfolio.search import try_task
from cpsolve._solve.choice import EngineChoice
from cpsolve._solve.invariant_search import InvariantSearch
from cpsolve._solve.problems import Model, can_trace, problem_of
from cpsolve._solve.replay import Replayer, WrongPlanError
from cpsolve._solve.result import Plan, Result, make_result
from cpsolve._solve.variant import AS_WRITTEN, Variant
from cpsolve._task.problem import Problem

PROOF_ENGINE = "invariant"  # the name in a result that a conserved sum gave, and no engine

# Seconds for finding a reason that a person can follow, after an engine has ended without a plan.
_FOR_QUANTITIES, _FOR_QUANTITIES_IN_DOUBT, _FOR_CLOSED_SET, _FOR_TRACING = 0.25, 0.02, 0.05, 0.5
_REPEATS = 20  # of a step that failed in replay, to see whether its rule is erratic
_FOR_LAST_RESORT = 1.0  # after it has given up


class _WrongTraceError(Exception):
    def __init__(self, mismatch: NoTask) -> None:
        self.mismatch = mismatch


class Driver:
    """Call `plans` or `count` once. `result` is truthful at any moment, also after Ctrl-C.

    With `engine_only` no proof is sought besides the engine's own. With `explains`, rules that
    the plain search has exhausted are still traced for a moment, to look for a better reason.
    """

    def __init__(
        self,
        model: Model,
        question: Question,
        engine: EngineChoice | str | None,
        run: Run,
        variant: Variant = AS_WRITTEN,
        *,
        engine_only: bool = False,
        explains: bool = False,
    ) -> None:
        self.question = question
        self.run = run
        self.choice = engine if isinstance(engine, EngineChoice) else EngineChoice(engine)
        self.problem: Problem | None = None  # once it is read, and as the variant changes it
        self.invariants: InvariantSearch | None = None
        self.best: Plan | None = None  # the first plan of the answer
        self.found = 0
        self.complete = False
        self.stop: Stop | None = None
        self._model = model
        self._variant = variant
        self._kind = self.choice.checked(question)
        self._is_engine_only = engine_only or self._kind.is_standalone
        self._explains = explains
        self._background = ExitStack()  # while open, the invariant search runs beside the engine
        run.progress.engine = self.choice.name or "cpsat"

    def plans(self) -> Generator[Plan, None, None]:
        """Yield proven plans. If a limit leaves only an unproven one, `result` carries it."""
        return self._answer(is_count=False)

    def count(self) -> None:
        for _ in self._answer(is_count=True):
            pass

    def result(self, plans: list[Plan] | None = None) -> Result:
        """The result so far, with the plans that the caller kept. None stands for a count."""
        progress, best, found = self.run.progress, self.best, self.found
        is_optimal = best is not None and self._is_optimal(best)
        if best is None and not self.complete and progress.incumbent is not None:
            try:
                best = self._replay(progress.incumbent)
                plans, found = (None, found) if plans is None else ([best], 1)
            except _WrongTraceError:
                progress.retract()
        stop = None if self.complete else self.stop or CANCELLED
        return make_result(
            self.question, progress, self.problem, best, is_optimal, stop, found, plans or []
        )

    def _is_optimal(self, best: Plan) -> bool:
        if self.stop == Stop(Limit.WRONG_TRACE):
            return False
        is_claimed = self._kind.is_exact and not self.question.first
        return is_claimed or best._cost <= self.run.progress.lower_bound

    def _answer(self, is_count: bool) -> Generator[Plan, None, None]:
        with self._recording_limits():
            self.problem = problem = self._variant.of(problem_of(self._model, self.run), self.run)
            self._replayer = Replayer(problem.rules, self.question)
            try:
                while not self.complete:
                    try:
                        with self._seeking_invariants(problem):
                            yield from self._ask(problem, is_count)
                    except _WrongTraceError as error:
                        self._distrust(problem, error.mismatch)
                    except CpsolveError:  # the Task may be beyond the engine, and a table not
                        obstacle = self.run.progress.obstacle
                        if obstacle is None or self.found or not self._may_tabulate(problem):
                            raise
                        self.problem = problem = copy(problem)
                        self._distrust(problem, obstacle)
            finally:
                if problem.no_task is not None and problem.no_task.obstacle is Obstacle.MISMATCH:
                    self.run.progress.notify(Notice(Remark.WRONG_TRACE, problem.no_task))

    @contextmanager
    def _recording_limits(self) -> Iterator[None]:
        try:
            yield
        except (LimitReached, MemoryError) as error:
            self.stop = stop_of(error)
        except KeyboardInterrupt as error:
            self.stop = stop_of(error)
            raise

    def _may_tabulate(self, problem: Problem) -> bool:
        return self._kind.needs is Needs.TASK and problem.has_task

    def _distrust(self, problem: Problem, mismatch: NoTask) -> None:
        """Take back all that rests on the trace, so that the next attempt runs without it."""
        problem.drop_task(mismatch)
        self.run.progress.retract()
        if self.found:
            raise LimitReached(Stop(Limit.WRONG_TRACE))

    def _ask(self, problem: Problem, is_count: bool) -> Iterator[Plan]:
        engine = self._engine(problem)
        if engine is not None and not (is_count and self._count(engine)):
            yield from self._list(engine)
        self.complete = True

    def _engine(self, problem: Problem) -> Engine | None:
        """The engine, or None where the absence of plans is already proven."""
        question, progress = self.question, self.run.progress
        if question.max_cost is not None:
            question = replace(question, max_cost=int(question.max_cost // problem.rules.cost_unit))
        if question.exactly is not None and question.horizon is not None:
            if question.exactly > question.horizon:
                return None
            question = replace(question, horizon=None)
        if problem.proof is not None:
            progress.engine, progress.proof = "grounding", problem.proof
            return None
        if question.unordered and not problem.rules.has_fixed_moves:
            # An engine would take one move at two costs for two moves.
            question = replace(question, unordered=False, limit=None)
        run = self.run
        if not self._is_engine_only:
            run = run.within(run.budget.part())
            self.invariants = InvariantSearch(problem, self.run)
            self._background.enter_context(self.invariants.in_background(run.budget))
            if self._kind.needs is Needs.RULES:
                try_task(problem, run, _FOR_TRACING)
        if self._kind.needs is Needs.TASK and not can_trace(problem, self.run):
            from cpsolve._tracing.tabulation import tabulate

            progress.phase = Phase.TABULATING
            _check_first_steps(problem.rules)
            problem = tabulate(problem.rules, question, run.budget)
            progress.notify(Notice(Remark.TABULATED, problem.task.variables[0].size))
        elif self._kind.needs is Needs.RULES:
            _check_first_steps(problem.rules)
        progress.phase = Phase.SOLVING
        return self.choice.build(problem, question, run)

    def _count(self, engine: Engine) -> bool:
        """Have the engine count, if it can do so without listing."""
        assert self.problem is not None
        if self.question.unordered and not self.problem.rules.has_fixed_moves:
            return False
        tally = None
        try:
            tally = engine.count()
        finally:
            if (known := tally or engine.counted) and known.best is not None:
                best = self._replay(known.best)
                if tally is not None:
                    self._audit(best)
                self.best, self.found = best, min(known.total, self.question.limit or known.total)
        if tally is None:
            self.best, self.found = None, 0
        return tally is not None

    def _list(self, engine: Engine) -> Iterator[Plan]:
        assert self.problem is not None
        question, rules = self.question, self.problem.rules
        level = -1
        multisets: set[Route] = set()
        with closing(engine.plans()) as routes:
            for route in routes:
                plan = self._replay(route)
                if level < 0:
                    self._background.close()
                    self._audit(plan)
                if plan._cost != level:
                    if plan._cost < level or (level >= 0 and question.scope is not Scope.ALL):
                        raise WrongPlanError(f"a plan of cost {plan._cost} came after {level}")
                    level = plan._cost
                    if rules.has_fixed_moves:  # then a reordering costs the same
                        multisets.clear()
                if question.unordered:
                    multiset = Route(route.start, tuple(sorted(map(rules.origin, route.moves))))
                    if multiset in multisets:
                        continue
                    multisets.add(multiset)
                if plan._cost < question.min_cost:
                    continue
                self.best = self.best or plan
                self.found += 1
                self.complete = question.scope is Scope.ONE or self.found == question.limit
                yield plan
                if self.complete:
                    return
                self.run.budget.check()

    def _rests_on_trace(self) -> bool:
        problem = self.problem
        is_traced = problem is not None and problem.builder is not None and problem.has_task
        return is_traced and self._kind.needs is not Needs.RULES

    def _replay(self, route: Route) -> Plan:
        assert self.problem is not None
        if self._kind.needs is Needs.TASK and not self.problem.has_task:
            # A table numbers the starts first, and in their order.
            route = Route(self.problem.rules.starts[route.start[0]], route.moves)
        try:
            return self._replayer.replay(route)
        except WrongPlanError as error:
            self._audit_states(error.states)
            for state in error.states[-1:] * _REPEATS:
                self.problem.rules.check_repeatable(state, [*self.problem.rules.successors(state)])
            raise  # the rules and the Task are right, so the engine is wrong

    def _audit(self, plan: Plan) -> None:
        with suppress(LimitReached):  # the Task has passed its own audit, so the plan stands
            self._audit_states(plan._path)

    def _audit_states(self, states: Sequence[State]) -> None:
        if self._rests_on_trace():
            assert self.problem is not None and self.problem.builder is not None
            mismatch = self.problem.builder.audit(self.problem.task, states, self.run.budget)
            if mismatch is not None:
                raise _WrongTraceError(mismatch)

    @contextmanager
    def _seeking_invariants(self, problem: Problem) -> Iterator[None]:
        """Where the engine gives no plan, let a conserved sum answer or give the reason."""
        progress, question = self.run.progress, self.question
        try:
            with self._background:
                yield
        except (LimitReached, MemoryError, CpsolveError) as error:
            if isinstance(error, ModelError) or not self._find_invariant(_FOR_LAST_RESORT):
                raise
            self.complete, progress.engine = True, PROOF_ENGINE
            return
        if self.invariants is None or self.best is not None or question.min_cost:
            return
        is_whole = question.max_length is None and question.max_cost is None
        is_proven = progress.proof is not None or is_whole
        if self._explains and is_proven:
            with suppress(LimitReached):
                try_task(problem, self.run, _FOR_TRACING)
        seconds = _FOR_QUANTITIES if is_proven else _FOR_QUANTITIES_IN_DOUBT
        if not self._find_invariant(seconds + self.run.budget.elapsed / 20) and is_proven:
            self._describe_closed_set(problem)

    def _find_invariant(self, seconds: float) -> bool:
        search, progress = self.invariants, self.run.progress
        if search is None or self.best is not None or progress.incumbent is not None:
            return False
        with suppress(LimitReached):
            search.work(seconds)
        if search.quantities is not None:
            progress.proof = search.proof
        return search.quantities is not None

    def _describe_closed_set(self, problem: Problem) -> None:
        progress = self.run.progress
        if progress.proof is None or progress.proof.argument is not Argument.CLOSED_SET:
            graph = StateGraph(problem.rules, self.run.budget)
            deadline = time.thread_time() + _FOR_CLOSED_SET  # so a busy machine says the same
            with suppress(LimitReached):
                graph.explore(until=lambda: graph.goals or time.thread_time() > deadline)
            if graph.is_complete and not graph.goals:
                progress.proof = Proof(Argument.CLOSED_SET, len(graph.states))


def _check_first_steps(rules: Rules) -> None:
    if not rules.is_goal(start := rules.starts[0]):
        rules.check_repeatable(start, list(islice(rules.successors(start), 100)))
