"""The problem as it was put, and step 5: its answer."""

from collections.abc import Iterator, Sequence

from cpsolve._core.question import Question, Scope
from cpsolve._core.rules import Rules, State
from cpsolve._explain.graph.captions import has_atoms, has_costs, state_pattern
from cpsolve._explain.report.blocks import (
    Block,
    Cell,
    Heading,
    Paragraph,
    Piece,
    Table,
    code,
    table,
    text,
)
from cpsolve._explain.report.chapter import Chapter
from cpsolve._explain.report.operators import fixed_values
from cpsolve._solve.result import Plan
from cpsolve._task import build
from cpsolve._task.evaluate import as_function, evaluate
from cpsolve._wording import reports as phrases
from cpsolve._wording.outcomes import proof_text

MAX_STEPS = 300  # of one plan
_MAX_STATES = 8  # starts, or goals
_MAX_GOAL_PARTS = 40
_MAX_FULL_PLANS = 4  # given step by step; of more, only the first is
_MAX_WALK_CELLS = 120

_ASKS = {
    Scope.ONE: (phrases.ASK_ONE, phrases.ASK_ONE_EXACTLY),
    Scope.OPTIMAL: (phrases.ASK_OPTIMAL, phrases.ASK_OPTIMAL_EXACTLY),
    Scope.ALL: (phrases.ASK_ALL, phrases.ASK_ALL_EXACTLY),
}


def moves_text(number: int, lang: str) -> str:
    return (phrases.ONE_MOVE if number == 1 else phrases.MOVES).say(lang, number=number)


def size_text(rules: Rules, length: int, cost: int, lang: str) -> str:
    moves = moves_text(length, lang)
    return phrases.WITH_COST.say(lang, moves=moves, cost=cost) if has_costs(rules) else moves


class TheProblem(Chapter):
    def blocks(self) -> Iterator[Block]:
        facts = [
            (phrases.STATE, code(state_pattern(self.rules, self.lang))),
            (phrases.STARTS, self._pictured(self.rules.starts)),
            (phrases.GOALS, self._goal()),
            (phrases.OPERATORS, text(len(self.task.moves))),
            (phrases.QUESTION, text(self.say(phrases.SPACE).join(self._question()))),
        ]
        yield Table("problem", [], [[text(self.say(name)), cell] for name, cell in facts])

    def _goal(self) -> Cell:
        goals = self._goal_states()
        if 0 < len(goals) <= _MAX_STATES and not has_atoms(self.rules):
            return self._pictured(goals)
        parts = self.notation.condition(self.task.goal)
        shown = self.say(phrases.COMMA).join(parts[:_MAX_GOAL_PARTS])
        return [*code(shown), *self.more(len(parts) - _MAX_GOAL_PARTS)]

    def _goal_states(self) -> list[State]:
        """None of them, unless they are easily listed."""
        fixed = fixed_values(build.conjuncts(self.task.goal))
        if len(fixed) == len(self.task.variables):
            state = tuple(fixed[index] for index in sorted(fixed))
            return [state] if evaluate(self.task.goal, state) else []
        census = self.study.census
        holds = as_function([self.task.goal])
        return [state for state in census.legal if holds(state)[0]] if census else []

    def _pictured(self, states: Sequence[State]) -> Cell:
        """A board is better seen than read."""
        cell = self.states(states, _MAX_STATES)
        drawing = self.drawing(states[0]) if len(states) == 1 else []
        return [*cell, *(piece for piece in drawing if "\n" in piece.text)]

    def _question(self) -> Iterator[str]:
        answer = self.study.answer
        question = answer.question
        if answer.after:
            yield self.say(phrases.ASK_AFTER, moves=answer.after)
        loop_free, exact = _ASKS[question.scope]
        if question.exactly is None:
            yield self.say(loop_free)
        else:
            yield self.say(exact, moves=moves_text(question.exactly, self.lang))
            yield self.say(phrases.MAY_REPEAT)
        if question.horizon is not None:
            yield self.say(phrases.ASK_HORIZON, moves=moves_text(question.horizon, self.lang))
        if question.unordered:
            yield self.say(phrases.ASK_UNORDERED)
        if question.limit is not None:
            yield self.say(phrases.ASK_LIMIT, number=question.limit)
        if answer.is_count:
            yield self.say(phrases.ASK_COUNT)


class TheAnswer(Chapter):
    def blocks(self) -> Iterator[Block]:
        yield Heading(self.say(phrases.READ_OFF))
        yield Paragraph(self.say(phrases.SPACE).join(self._verdict()), "verdict")
        yield from map(Paragraph, self._grounds())
        yield from self._walks()
        yield from self._tallies()
        yield from self._plans()

    @property
    def _is_whole(self) -> bool:
        """Whether every plan that the question admits was counted."""
        answer = self.study.answer
        return answer.result.complete and answer.result.count != answer.question.limit

    def _verdict(self) -> Iterator[str]:
        question, result = self.study.answer.question, self.study.answer.result
        if result.length is None or result.cost is None:
            yield self._absence()
            return
        if result.status == "feasible":
            phrase = phrases.FEASIBLE
        elif self.has_costs and question.max_length is not None:  # a longer plan may be cheaper
            phrase = phrases.CHEAPEST
        else:
            phrase = phrases.OPTIMAL if question.exactly is None else phrases.POSSIBLE
        yield self.say(phrase, size=size_text(self.rules, result.length, result.cost, self.lang))
        if question.scope is not Scope.ONE and result.status == "optimal":
            exact = phrases.ONE_PLAN if result.count == 1 else phrases.PLANS
            yield self.say(exact if self._is_whole else phrases.PLANS_SO_FAR, number=result.count)

    def _absence(self) -> str:
        question, status = self.study.answer.question, self.study.answer.result.status
        exactly, horizon = question.exactly, question.horizon
        if status != "no-plan":
            return self.say(phrases.UNSOLVABLE if status == "unsolvable" else phrases.UNKNOWN)
        if exactly is not None and (horizon is None or exactly <= horizon):
            return self.say(phrases.NONE_EXACTLY, moves=moves_text(exactly, self.lang))
        phrase = phrases.NONE_WITHIN if exactly is None else phrases.NONE_FITS
        return self.say(phrase, moves=moves_text(horizon or 0, self.lang))

    def _grounds(self) -> Iterator[str]:
        answer, drawn = self.study.answer, self.study.drawn
        result = answer.result
        if not result.complete:
            yield self.say(phrases.STOPPED, reason=result._reason_in(self.lang))
            if result.status != "optimal" and result.lower_bound:
                yield self.say(phrases.BOUND, cost=result.lower_bound)
        elif result.length is None:
            if answer.proof:
                phrase = phrases.WHY if result.status == "unsolvable" else phrases.NOR_ANY
                yield self.say(phrase, reason=proof_text(answer.proof, self.lang))
            if drawn.complete and not drawn.goals:
                yield self.say(phrases.CLOSED)
        elif answer.question == Question() and drawn.optimal_arcs - drawn.arcs_of(result.plans[0]):
            yield self.say(phrases.OTHERS_TOO)

    def _walks(self) -> Iterator[Block]:
        """Why --exactly comes out as it does."""
        space, exactly = self.study.space, self.study.answer.question.exactly
        if space is None or not exactly or exactly * len(space.states) > _MAX_WALK_CELLS:
            return
        rows = []
        for step, ways in enumerate(space.walk_counts(exactly)):
            ends = [
                Piece(
                    f"{self.state(space.states[number]).text} × {count:,}",
                    "goal-state" if step == exactly and number in space.goals else "state",
                )
                for number, count in sorted(ways.items())
            ]
            rows.append([text(step), ends])
        yield Paragraph(self.say(phrases.WALKS))
        yield table("walks", self.head(phrases.LENGTH, phrases.WAYS), rows)

    def _tallies(self) -> Iterator[Block]:
        answer, space = self.study.answer, self.study.space
        if len(answer.sizes) > 1:
            rows = [
                [text(cost) if self.has_costs else [], text(length), text(count)]
                for (cost, length), count in sorted(answer.sizes.items())
            ]
            yield table("sizes", self.head(phrases.COST, phrases.LENGTH, phrases.PLAN_COUNT), rows)
        is_listed = self._is_whole and answer.endings and answer.question.scope is not Scope.ONE
        if is_listed and space is not None and 1 < len(space.goals) <= _MAX_STATES:
            goals = sorted(space.states[number] for number in space.goals)
            rows = [[[self.state(goal)], text(answer.endings[goal])] for goal in goals]
            yield table("endings", self.head(phrases.ENDING, phrases.PLAN_COUNT), rows)

    def _plans(self) -> Iterator[Block]:
        result = self.study.answer.result
        plans = result.plans
        if len(plans) > _MAX_FULL_PLANS:
            head = ["#", *self.head(phrases.LENGTH, phrases.COST, phrases.STARTS, phrases.SEQUENCE)]
            rows = [self._plan_row(*item) for item in enumerate(plans, 1)]
            yield table("plans", head, rows, self.say(phrases.EVERY_PLAN))
            if result.count > len(plans):
                yield self.omission(phrases.MORE_PLANS, number=len(plans))
        for number, plan in enumerate(plans if len(plans) <= _MAX_FULL_PLANS else plans[:1], 1):
            yield from self._steps(plan, self.say(phrases.PLAN, number=number) * (len(plans) > 1))

    def _plan_row(self, number: int, plan: Plan) -> list[Cell]:
        moves = plan.moves
        return [
            text(number),
            text(len(moves)),
            text(plan.cost) if self.has_costs else [],
            [self.state(plan._path[0])] if len(self.rules.starts) > 1 else [],
            [
                *(Piece(move, "move") for move in moves[:MAX_STEPS]),
                *self.more(len(moves) - MAX_STEPS),
            ],
        ]

    def _steps(self, plan: Plan, caption: str) -> Iterator[Block]:
        rows: list[list[Cell]] = []
        for step, state in enumerate(plan._path[: MAX_STEPS + 1]):
            move = plan._route.moves[step - 1] if step else None
            label = [] if move is None else [Piece(self.rules.labels[move], "move")]
            cost = text(self.rules.costs[move]) if move is not None and self.has_costs else []
            rows.append(
                [
                    text(step),
                    label,
                    cost,
                    self.name(state),
                    [self.state(state)],
                    self.drawing(state),
                ]
            )
        columns = (
            phrases.STEP,
            phrases.OPERATOR,
            phrases.COST,
            phrases.NAME,
            phrases.STATE,
            phrases.DRAWING,
        )
        yield table("steps", self.head(*columns), rows, caption)
        if len(plan._path) > len(rows):
            yield self.omission(phrases.MORE_STEPS, number=MAX_STEPS)
