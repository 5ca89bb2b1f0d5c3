"""Prints an answer as its plans arrive, as text or as JSON, keeping none of them."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import fields
from functools import lru_cache

from cpsolve._cli.plan_table import CACHED_STEPS, PlanTable
from cpsolve._cli.terminal import Terminal
from cpsolve._core.errors import CpsolveError
from cpsolve._core.question import Question, Scope
from cpsolve._core.rules import Rules
from cpsolve._solve.result import Plan, Result
from cpsolve._wording import terminal as wording

_RUSH_SECONDS = 0.002  # plans that follow each other this closely share one write


def result_keys(result: Result) -> dict[str, object]:
    """The keys of `solve --json`, but for the plans."""
    names = [field.name for field in fields(result) if field.name[0] != "_"]
    return {name: getattr(result, name) for name in names if name not in ("plans", "stats")}


class Answer(ABC):
    def __init__(self, terminal: Terminal) -> None:
        self.count = 0
        self._out = terminal
        self._flushed = 0.0

    def add(self, plan: Plan) -> None:
        if not self.count:
            self._prepare(plan._rules)
        self._write(plan)
        self.count += 1
        now = time.monotonic()
        if self.count < 1000 or now > self._flushed + _RUSH_SECONDS:
            self._out.flush()
            self._flushed = now

    @abstractmethod
    def _prepare(self, rules: Rules) -> None: ...

    @abstractmethod
    def _write(self, plan: Plan) -> None: ...

    @abstractmethod
    def finish(self, result: Result, rules: Rules | None) -> None: ...

    def fail(self, error: CpsolveError) -> None:  # noqa: B027
        """End the output, after an error that may have come in the middle of it."""


class JsonAnswer(Answer):
    """The plans come first, since the other keys are known only at the end."""

    def _prepare(self, rules: Rules) -> None:
        encode = self._out.encode
        self._label = lru_cache(None)(lambda move: encode(rules.labels[move]))
        self._state = lru_cache(CACHED_STEPS)(lambda state: encode(rules.describe(state)))

    def _write(self, plan: Plan) -> None:
        moves = ", ".join(map(self._label, plan._route.moves))
        states = ", ".join(map(self._state, plan._path))
        before = "," if self.count else '{"plans": ['
        self._out.begin_json(
            f'{before}\n{{"moves": [{moves}], "states": [{states}], "cost": {plan.cost}}}'
        )

    def finish(self, result: Result, rules: Rules | None) -> None:
        if self.count:
            self._close(result_keys(result))
        else:
            self._out.json({**result_keys(result), "plans": []})

    def fail(self, error: CpsolveError) -> None:
        if self.count:
            self._close({"error": str(error), "complete": False})

    def _close(self, keys: dict[str, object]) -> None:
        self._out.write(f"\n], {self._out.encode(keys)[1:]}\n")


class TextAnswer(Answer):
    def __init__(self, terminal: Terminal, question: Question, is_count: bool) -> None:
        super().__init__(terminal)
        self._question = question
        self._is_count = is_count
        self._lone_plan = ""  # waits for the line above it
        self._sizes: Counter[tuple[int, int]] = Counter()

    def _prepare(self, rules: Rules) -> None:
        self._table = PlanTable(rules, self._out)

    def _write(self, plan: Plan) -> None:
        if self._question.scope is Scope.ONE:
            self._lone_plan = self._table.lone_text(plan)
        else:
            table, length = self._table.text(plan), len(plan._route.moves)
            self._out.write(f"Plan {self.count + 1}: {wording.size(length, plan.cost)}\n{table}\n")
            self._sizes[plan.cost, length] += 1

    def finish(self, result: Result, rules: Rules | None) -> None:
        question, out = self._question, self._out
        has_costs = rules is not None and rules.has_costs
        if result.status != "optimal" or question.scope is Scope.ONE:
            out.say(wording.headline(result, question, has_costs))
            if self._lone_plan:
                out.write(f"\n{self._lone_plan}\n")
                out.say(self._hint(result))
            elif self._is_count and result.complete:
                out.say("0 plans.")
            return
        out.say(wording.total(result, question))
        if self._is_count:
            out.say(f"The best has {wording.size(result.length, result.cost)}.")
        elif self._sizes:
            rows = [(cost, length, f"{n:,}") for (cost, length), n in sorted(self._sizes.items())]
            out.say("")
            table = [("cost", "moves", "plans"), *rows]
            out.table([row if has_costs else row[1:] for row in table], right=range(3))

    def _hint(self, result: Result) -> str:
        if result.status == "feasible":
            return "More time, or --engine auto, may finish the proof."
        if self._question.exactly is not None:
            return "--all lists every plan of this length, and --count counts them."
        return "--all-optimal lists every optimal plan, and --all every loop-free one."
