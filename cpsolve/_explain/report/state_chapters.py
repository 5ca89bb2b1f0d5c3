"""Steps 1 and 2: list every state, and strike some out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from cpsolve._core.rules import State
from cpsolve._explain.graph.space import Space
from cpsolve._explain.report.blocks import (
    Block,
    Cell,
    Heading,
    Paragraph,
    Piece,
    States,
    code,
    table,
    text,
)
from cpsolve._explain.report.chapter import Chapter
from cpsolve._explain.report.classics import name_in
from cpsolve._explain.report.states import Census, Objection, count_states
from cpsolve._explain.report.study import MAX_ROWS
from cpsolve._wording import reports as phrases
from cpsolve._wording.graphs import GOAL, START

_MAX_LISTED = 300  # states written side by side
_MAX_STRUCK_ROWS = 32  # more are grouped by rule
_EXAMPLES_WIDTH = 40  # characters of struck-out states beside a rule
_MAX_FIELDS = 30
_MAX_VALUES = 16


class EveryState(Chapter):
    def blocks(self) -> Iterator[Block]:
        yield Heading(self.say(phrases.LIST_STATES))
        yield table("fields", self.head(phrases.FIELD, phrases.VALUES), self._fields())
        total, census = count_states(self.task), self.study.census
        yield Paragraph(self.say(phrases.ALL_STATES, total=total))
        if census is not None and total <= _MAX_LISTED:
            struck = census.struck
            yield States(
                [self.state(s, "struck" if s in struck else "state") for s in census.everything]
            )
            if struck:
                yield Paragraph(self.say(phrases.STRUCK_NOTE), "footnote")
        else:
            yield self.omission(phrases.NOT_LISTED)

    def _fields(self) -> list[list[Cell]]:
        """A row for each run of variables with the same values."""
        permuted = {index: cells[0] for cells in self.task.permutations for index in cells}
        rows = []
        for (values, group), indices in groupby(
            range(len(self.task.variables)), key=lambda i: (self._values(i), permuted.get(i))
        ):
            names = [self.task.variables[index].name for index in indices]
            is_one_array = len({name.partition("[")[0] for name in names}) == 1
            shown = f"{names[0]} … {names[-1]}" if len(names) > 4 and is_one_array else None
            remark = [] if group is None else [Piece(self.say(phrases.EACH_ONCE), "faint")]
            rows.append([code(shown or ", ".join(names)), [*code(values), *remark]])
        if len(rows) > _MAX_FIELDS:
            rows[_MAX_FIELDS:] = [[self.more(len(rows) - _MAX_FIELDS), []]]
        return rows

    def _values(self, index: int) -> str:
        variable = self.task.variables[index]
        if variable.meanings is None and variable.size > 3:
            return f"{variable.low} … {variable.high}"
        names = [self.notation.value(index, value) for value in variable.values[:_MAX_VALUES]]
        return ", ".join(names + ["…"] * (variable.size > _MAX_VALUES))


class LegalStates(Chapter):
    def blocks(self) -> Iterator[Block]:
        yield Heading(self.say(phrases.STRIKE_OUT))
        census, space = self.study.census, self.study.space
        has_rows = space is not None and census is not None and len(census.legal) <= MAX_ROWS
        if census is None:
            yield from self._rules_alone()
        else:
            yield self._tally(census)
            if len(census.struck) > (_MAX_STRUCK_ROWS if has_rows else 0):
                yield self._struck_by_rule(census)
        if space is None:
            yield self.omission(phrases.NO_STATE_TABLE, most=MAX_ROWS)
            return
        states: Sequence[State] = space.states
        if census is None or not has_rows:
            yield self.omission(phrases.ONLY_REACHABLE)
        else:
            states = census.everything if len(census.struck) <= _MAX_STRUCK_ROWS else census.legal
        head = self.head(
            phrases.NAME, phrases.STATE, phrases.DRAWING, phrases.DISTANCE, phrases.MARKS
        )
        yield table("states", head, [self._row(state, space) for state in states])
        yield Paragraph(self.say(phrases.MARKS_NOTE), "footnote")

    def _rules_alone(self) -> Iterator[Block]:
        objections = [Objection("illegal", rule.name) for rule in self.task.forbidden]
        objections += [Objection("impossible", rule.name) for rule in self.task.invariants]
        if objections:
            rows: list[list[Cell]] = [[[self._mark(o)]] for o in dict.fromkeys(objections)]
            yield table("struck", self.head(phrases.RULE), self._first(rows))
        if objections or self.task.mutexes:
            yield self.omission(phrases.NO_CENSUS)
        else:
            yield Paragraph(self.say(phrases.NOTHING_STRUCK))

    def _tally(self, census: Census) -> Paragraph:
        kinds = Counter(objections[0].kind for objections in census.struck.values())
        phrase = phrases.CENSUS if kinds else phrases.NOTHING_STRUCK
        counts = {"illegal": kinds["illegal"], "impossible": kinds["impossible"]}
        return Paragraph(self.say(phrase, legal=len(census.legal), **counts))

    def _struck_by_rule(self, census: Census) -> Block:
        """Each state goes under the first rule that it breaks, so the numbers add up."""
        groups: dict[Objection, list[State]] = {}
        for state, objections in census.struck.items():
            groups.setdefault(objections[0], []).append(state)
        examples = 1 + _EXAMPLES_WIDTH // len(self.state(census.legal[0]).text)
        rows = [
            [[self._mark(objection)], text(len(states)), self.states(states, examples, "struck")]
            for objection, states in groups.items()
        ]
        head = self.head(phrases.RULE, phrases.NUMBER, phrases.STRUCK_STATES)
        return table("struck", head, self._first(rows))

    def _first(self, rows: list[list[Cell]]) -> list[list[Cell]]:
        if len(rows) <= _MAX_FIELDS:
            return rows
        blanks: list[Cell] = [[] for _ in rows[0][1:]]
        return [*rows[:_MAX_FIELDS], [self.more(len(rows) - _MAX_FIELDS), *blanks]]

    def _row(self, state: State, space: Space) -> list[Cell]:
        census, number = self.study.census, space.numbers.get(state)
        if census is not None and state in census.struck:
            objections = [self._mark(objection) for objection in census.struck[state]]
            return [[], [self.state(state, "struck")], [], [], objections]
        roles = [
            (START, "start", state in self.rules.starts),
            (GOAL, "goal", self.rules.is_goal(state)),
            (phrases.UNREACHABLE, "unreachable", number is None),
            (phrases.DEAD_END, "dead-end", number in space.dead_ends),
        ]
        return [
            self.name(state),
            [self.state(state)],
            self.drawing(state),
            [] if number is None else text(space.depths[number]),
            [Piece(self.say(phrase), style) for phrase, style, applies in roles if applies],
        ]

    def _mark(self, objection: Objection) -> Piece:
        phrase = phrases.ILLEGAL if objection.kind == "illegal" else phrases.IMPOSSIBLE
        return Piece(self.say(phrase, rule=name_in(self.lang, objection.rule)), objection.kind)
