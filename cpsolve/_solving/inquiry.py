"""Puts one question to one engine, and says only what was proven."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

from cpsolve._core.errors import CpsolveError, ModelError
from cpsolve._core.question import Question, Route, Scope
from cpsolve._core.run import LimitReached, Run
from cpsolve._engines.base import Engine
from cpsolve._engines.registry import engine_named
from cpsolve._solving.closure import closed_set, closed_set_reason
from cpsolve._solving.compiling import Model, compile_model
from cpsolve._solving.refuting import Refuter
from cpsolve._solving.replay import Replayer, WrongPlanError
from cpsolve._solving.result import Plan, Result, Status
from cpsolve._task.problem import Problem

PROOF_ENGINE = "invariant"  # the name in a result that a conserved quantity gave, and no engine

# Seconds for finding a reason that a person can follow, after an engine has ended without a plan.
_FOR_QUANTITIES, _FOR_QUANTITIES_IN_DOUBT, _FOR_CLOSED_SET = 0.25, 0.02, 0.05
_FOR_LAST_RESORT = 1.0  # after it has given up


class Inquiry:
    """Call `plans` or `count` once. `result` is truthful at any moment, also after Ctrl-C.

    With `engine_only`, and always for the oracle, no proof is sought besides the engine's own.
    """

    def __init__(
        self,
        model: Model,
        question: Question,
        engine: str,
        run: Run,
        after: str | Iterable[str] | None = None,
        *,
        engine_only: bool = False,
    ) -> None:
        self.question = question
        self.run = run
        self.problem: Problem | None = None  # once compiled, and with the starts that `after` gives
        self.refuter: Refuter | None = None  # its `quantities` are the reason, if it has any
        self.best: Plan | None = None  # proven optimal
        self.found = 0
        self.complete = False
        self.stop_reason: str | None = None
        self.engine_type: Callable[[Problem, Question, Run], Engine] = engine_named(engine)
        self._model = model
        self._after = after
        self._is_engine_only = engine_only or engine == "dfs"
        self._turns = ExitStack()  # while open, the refuter takes turns with the engine
        run.engine = engine

    def plans(self) -> Generator[Plan, None, None]:
        """Yield proven plans. If a limit leaves only an unproven one, `result` carries it."""
        with self._recording_limits(), self._refuting():
            engine = self._engine()
            if engine is not None:
                yield from self._list(engine)
            self.complete = True

    def count(self) -> None:
        with self._recording_limits(), self._refuting():
            engine = self._engine()
            if engine is not None:
                tally = None
                try:
                    tally = engine.count()
                finally:
                    if (known := tally or engine.counted) and known.best is not None:
                        self.best = self._replayer.replay(known.best)
                        self.found = min(known.total, self.question.limit or known.total)
                if tally is None:
                    for _ in self._list(engine):
                        pass
            self.complete = True

    def result(self, plans: list[Plan] | None = None) -> Result:
        """The result so far, with the plans that the caller kept. None stands for a count."""
        best, found, bound = self.best, self.found, self.run.lower_bound
        reason = None if self.complete else self.stop_reason or "the run was stopped early"
        status: Status
        if best is not None:
            status, bound = "optimal", best.cost
        elif self.complete:
            status, reason = self._absence()
        elif self.run.incumbent is not None:
            best = self._replayer.replay(self.run.incumbent)
            status = "feasible"
            if plans is not None:
                plans, found = [best], 1
        else:
            status = "unknown"
        return Result(
            status=status,
            engine=self.run.engine,
            length=None if best is None else len(best._route.moves),
            cost=None if best is None else best.cost,
            lower_bound=None if status in ("unsolvable", "no-plan") else bound,
            reason=reason,
            count=found,
            complete=self.complete,
            plans=plans or [],
        )

    @contextmanager
    def _recording_limits(self) -> Iterator[None]:
        try:
            yield
        except LimitReached as limit:
            self.stop_reason = str(limit)
        except MemoryError:
            self.stop_reason = "the machine ran out of memory"
        except KeyboardInterrupt:
            self.stop_reason = "interrupted"
            raise

    @contextmanager
    def _refuting(self) -> Iterator[None]:
        """Where the engine gives no plan, let a conserved quantity answer or give the reason."""
        try:
            with self._turns:
                yield
        except (LimitReached, MemoryError, CpsolveError) as error:
            if isinstance(error, ModelError) or not self._refute(_FOR_LAST_RESORT):
                raise
            self.complete, self.run.engine = True, PROOF_ENGINE
            return
        question, proof = self.question, self.run.unsolvable
        if question.max_cost is not None or question.min_cost:
            return  # a slice of a larger question, whose caller gives the reason
        is_proven = proof is not None or question.max_length is None
        seconds = _FOR_QUANTITIES if is_proven else _FOR_QUANTITIES_IN_DOUBT
        if not self._refute(seconds + self.run.elapsed / 20) and is_proven:
            self._describe_closed_set()

    def _refute(self, seconds: float) -> bool:
        refuter = self.refuter
        if refuter is None or self.best is not None or self.run.incumbent is not None:
            return False
        with suppress(LimitReached):
            refuter.work(seconds)
        if refuter.quantities is not None:
            self.run.unsolvable = refuter.reason()
        return refuter.quantities is not None

    def _describe_closed_set(self) -> None:
        if self.problem is not None and self.refuter is not None and self.best is None:
            deadline = time.thread_time() + _FOR_CLOSED_SET
            states = closed_set(self.problem.rules, lambda _: time.thread_time() < deadline)
            if states is not None:
                self.run.unsolvable = closed_set_reason(len(states))

    def _engine(self) -> Engine | None:
        """The engine, or None where the absence of plans is already proven."""
        problem = compile_model(self._model, self.run)
        if self._after is not None:
            from cpsolve._solving.walking import states_after

            problem = problem.starting_from(states_after(problem.rules, self._after, self.run))
        self.problem = problem
        question = self.question
        self._replayer = Replayer(problem.rules, question)
        if question.exactly is not None and question.horizon is not None:
            if question.exactly > question.horizon:
                return None
            question = replace(question, horizon=None)
        if self.run.unsolvable is not None:  # only grounding a PDDL task proves it this early
            self.run.engine = "grounding"
            return None
        if not self._is_engine_only:
            self.refuter = Refuter(problem.task, self.run)
            self._turns.enter_context(self.run.calling(self.refuter.take_turn))
        self.run.phase = "solving"
        return self.engine_type(problem, question, self.run)

    def _list(self, engine: Engine) -> Iterator[Plan]:
        question = self.question
        level = -1
        multisets: set[Route] = set()  # of this cost alone, since a reordering costs the same
        with closing(engine.plans()) as routes:
            for route in routes:
                plan = self._replayer.replay(route)
                if plan.cost != level:
                    self._turns.close()
                    if plan.cost < level or (level >= 0 and question.scope is not Scope.ALL):
                        raise WrongPlanError(f"a plan of cost {plan.cost} came after {level}")
                    level = plan.cost
                    multisets.clear()
                if question.unordered:
                    multiset = Route(route.start, tuple(sorted(route.moves)))
                    if multiset in multisets:
                        continue
                    multisets.add(multiset)
                if plan.cost < question.min_cost:
                    continue
                self.best = self.best or plan
                self.found += 1
                self.complete = question.scope is Scope.ONE or self.found == question.limit
                yield plan
                if self.complete:
                    return
                self.run.check()

    def _absence(self) -> tuple[Status, str]:
        question, proof = self.question, self.run.unsolvable
        if question.exactly is not None:
            reason = f"no plan of exactly {moves_text(question.exactly)}"
            if question.horizon is not None and question.horizon < question.exactly:
                reason += f" fits a horizon of {question.horizon}"
        elif question.horizon is not None:
            reason = f"no plan within {moves_text(question.horizon)}"
        elif question.max_cost is not None or question.min_cost:
            reason = "no plan at the costs asked"
        else:
            return "unsolvable", proof or "no goal state can be reached"
        return "no-plan", reason + (f", nor of any other length: {proof}" if proof else "")


def moves_text(number: int) -> str:
    return "1 move" if number == 1 else f"{number:,} moves"
