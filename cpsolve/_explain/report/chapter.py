"""What the chapters of a report share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from cpsolve._core.rules import State
from cpsolve._core.run import Run
from cpsolve._explain.graph.captions import has_costs, state_text
from cpsolve._explain.graph.picture import Picture, state_name
from cpsolve._explain.report.blocks import Block, Cell, Paragraph, Piece
from cpsolve._explain.report.formulas import Notation
from cpsolve._explain.report.study import Study
from cpsolve._wording import reports as phrases
from cpsolve._wording.phrase import Phrase

_MAX_STATE_TEXT = 400
_MAX_DRAWING_LINES = 8  # in a table's row


class Chapter(ABC):
    def __init__(
        self, study: Study, picture: Picture, notation: Notation, lang: str, run: Run
    ) -> None:
        self.study = study
        self._picture = picture
        self.notation = notation
        self.lang = lang
        self.run = run
        self.rules = study.answer.problem.rules
        self.task = study.answer.problem.task
        self.has_costs = has_costs(self.rules)

    @abstractmethod
    def blocks(self) -> Iterator[Block]: ...

    def say(self, phrase: Phrase, **values: object) -> str:
        return phrase.say(self.lang, **values)

    def head(self, *columns: Phrase) -> list[str]:
        return [self.say(column) for column in columns]

    def omission(self, phrase: Phrase, **values: object) -> Paragraph:
        return Paragraph(self.say(phrase, **values), "omission")

    def name(self, state: State) -> Cell:
        """What the picture calls the state, if it calls states anything."""
        number = self.study.drawn.numbers.get(state)
        return [Piece(state_name(number))] if self._picture.has_names and number is not None else []

    def state(self, state: State, style: str = "state") -> Piece:
        text = state_text(self.rules, state)
        return Piece(text if len(text) <= _MAX_STATE_TEXT else text[:_MAX_STATE_TEXT] + "…", style)

    def states(self, states: Sequence[State], most: int, style: str = "state") -> Cell:
        cell = [self.state(state, style) for state in states[:most]]
        return cell + self.more(len(states) - most)

    def more(self, number: int, phrase: Phrase = phrases.AND_MORE) -> list[Piece]:
        return [Piece(self.say(phrase, number=number), "faint")] if number > 0 else []

    def drawing(self, state: State) -> Cell:
        drawing = self.rules.draw(state) or ""
        lines = drawing.splitlines()
        fits = 0 < len(lines) <= _MAX_DRAWING_LINES and max(map(cell_len, lines)) <= 60
        return [Piece(drawing, "drawing")] if fits else []
