"""Puts one question to one engine, and says only what was proven."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from cpsolve._core.question import Question, Route, Scope
from cpsolve._core.run import LimitReached, Run
from cpsolve._engines.base import Engine
from cpsolve._engines.registry import engine_named
from cpsolve._solving.compiling import Model, compile_model
from cpsolve._solving.replay import Replayer, WrongPlanError
from cpsolve._solving.result import Plan, Result, Status
from cpsolve._task.problem import Problem


class Inquiry:
    """Call `plans` or `count` once. `result` is truthful at any moment, also after Ctrl-C."""

    def __init__(
        self, model: Model, question: Question, engine: str, run: Run, after: str | None = None
    ) -> None:
        self.question = question
        self.run = run
        self.problem: Problem | None = None  # once the model is compiled
        self.best: Plan | None = None  # proven optimal
        self.found = 0
        self.complete = False
        self.stop_reason: str | None = None
        self.engine_type = engine_named(engine)
        self._model = model
        self._after = after
        run.engine = engine

    def plans(self) -> Generator[Plan, None, None]:
        """Yield proven plans. If a limit leaves only an unproven one, `result` carries it."""
        with self._recording_limits():
            engine = self._engine()
            if engine is not None:
                yield from self._list(engine)
            self.complete = True

    def count(self) -> None:
        with self._recording_limits():
            engine = self._engine()
            if engine is not None:
                tally = engine.count()
                if tally is None:
                    for _ in self._list(engine):
                        pass
                elif tally.best is not None:
                    self.best = self._replayer.replay(tally.best)
                    self.found = min(tally.total, self.question.limit or tally.total)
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

    def _engine(self) -> Engine | None:
        """The engine, or None where the absence of plans is already proven."""
        self.problem = problem = compile_model(self._model, self.run)
        question = self.question
        self._replayer = Replayer(problem.rules, question)
        if question.exactly is not None and question.horizon is not None:
            if question.exactly > question.horizon:
                return None
            question = replace(question, horizon=None)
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
