"""Steps 3 and 4: the operators, and the graph that they make."""

from collections.abc import Iterator

from cpsolve._explain.report.blocks import (
    Block,
    Cell,
    Figure,
    Heading,
    Paragraph,
    Piece,
    code,
    table,
    text,
)
from cpsolve._explain.report.chapter import Chapter
from cpsolve._explain.report.operators import Operator, Operators
from cpsolve._task import build
from cpsolve._task.expr import Expr
from cpsolve._wording import reports as phrases

_MAX_OPERATORS = 60
_MAX_CASES, _SAMPLE_CASES = 8, 2
_MAX_LINES = 12  # of one cell
_MAX_EXAMPLES = 6
_MAX_LAYERS = 100


class OperatorTable(Chapter):
    def blocks(self) -> Iterator[Block]:
        yield Heading(self.say(phrases.TABULATE))
        census, moves = self.study.census, self.task.moves
        legal = None if census is None else census.legal
        operators = Operators(self.task, legal, self.notation.quantities, self.run)
        rows = []
        for move in self._chosen():
            operator = operators.describe(moves[move])
            cost = text(moves[move].cost) if self.has_costs else []
            before = self._condition(operator.precondition)
            label = [Piece(moves[move].label, "move")]
            rows.append([label, cost, before, self._result(operator), self._sharpened(operator)])
        columns = (
            phrases.OPERATOR,
            phrases.COST,
            phrases.PRECONDITION,
            phrases.RESULT,
            phrases.SHARPENED,
        )
        yield Paragraph(self.say(phrases.OPERATORS_NOTE))
        if rows:
            yield table("operators", self.head(*columns), rows)
        if any("pos(" in piece.text for row in rows for cell in row[2:] for piece in cell):
            yield Paragraph(self.say(phrases.POSITIONS_NOTE), "footnote")
        if self.notation.is_abridged:
            yield self.omission(phrases.ABRIDGED)
        if len(moves) > len(rows):
            yield self.omission(phrases.MORE_OPERATORS, number=len(moves) - len(rows))

    def _chosen(self) -> list[int]:
        """Where the moves are too many, those of the first plan come before the rest."""
        everything = range(len(self.task.moves))
        if len(everything) <= _MAX_OPERATORS:
            return list(everything)
        used = [move for plan in self.study.answer.result.plans[:1] for move in plan._route.moves]
        return sorted(list(dict.fromkeys([*used, *everything]))[: _MAX_OPERATORS // 3])

    def _condition(self, condition: Expr, first: Expr = build.TRUE) -> Cell:
        parts = self.notation.condition(condition, first)
        comma = self.say(phrases.COMMA).strip()
        lines = [part + comma for part in parts[:-1]] + parts[-1:]
        return [
            *(Piece(line, "part") for line in lines[:_MAX_LINES]),
            *self.more(len(lines) - _MAX_LINES),
        ]

    def _result(self, operator: Operator) -> Cell:
        cell: list[Piece] = []
        most = _MAX_CASES if len(operator.outcomes) <= _MAX_CASES else _SAMPLE_CASES
        for when, effects in operator.outcomes[:most]:
            if when is not build.TRUE:
                test = self.say(phrases.COMMA).join(self.notation.condition(when))
                cell.append(Piece(self.say(phrases.WHEN, test=test), "case"))
            shown = list(effects.items())[:_MAX_LINES]
            lines = [self.notation.assignment(index, value) for index, value in shown]
            cell += [
                *code(*lines or [self.say(phrases.NO_CHANGE)]),
                *self.more(len(effects) - _MAX_LINES),
            ]
        return cell + self.more(len(operator.outcomes) - most, phrases.MORE_CASES)

    def _sharpened(self, operator: Operator) -> Cell:
        is_same = operator.sharpened is operator.precondition
        cell = list(
            text(self.say(phrases.SAME))
            if is_same
            else self._condition(operator.sharpened, operator.precondition)
        )
        if operator.applies_in and len(operator.applies_in) <= _MAX_EXAMPLES:
            states = " ".join(self.state(state).text for state in operator.applies_in)
            if len(states) <= 100:
                cell.append(Piece(self.say(phrases.APPLIES_IN, states=states), "faint"))
        return cell


class TheGraph(Chapter):
    def blocks(self) -> Iterator[Block]:
        yield Heading(self.say(phrases.DRAW))
        size = self.study.size
        if size is None:
            yield self.omission(phrases.NOT_COUNTED)
        else:
            yield Paragraph(self.say(phrases.GRAPH_SIZE, **size._asdict()))
        if not self.study.drawn.complete:
            if size is not None:
                layers = [
                    *map(str, size.depths[:_MAX_LAYERS]),
                    *["…"] * (len(size.depths) > _MAX_LAYERS),
                ]
                yield Paragraph(self.say(phrases.LAYER_SIZES, sizes=", ".join(layers)))
            yield self.omission(phrases.NOT_ALL_DRAWN)
        yield Figure()
