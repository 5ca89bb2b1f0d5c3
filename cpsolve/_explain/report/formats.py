"""A study written out as HTML or Markdown."""

import re
from functools import cached_property
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cpsolve._core.rules import State
from cpsolve._core.run import Run
from cpsolve._explain.graph import dot
from cpsolve._explain.graph.captions import has_costs, printable, value_text
from cpsolve._explain.graph.layout import lay_out
from cpsolve._explain.graph.mermaid import as_mermaid
from cpsolve._explain.graph.picture import Picture, compose, state_name
from cpsolve._explain.report.answer_chapters import MAX_STEPS, TheAnswer, TheProblem, moves_text
from cpsolve._explain.report.blocks import Block, Paragraph, Piece, Table, table
from cpsolve._explain.report.classics import name_in
from cpsolve._explain.report.formulas import Notation
from cpsolve._explain.report.operator_chapters import OperatorTable, TheGraph
from cpsolve._explain.report.state_chapters import EveryState, LegalStates
from cpsolve._explain.report.study import Study
from cpsolve._wording import reports as phrases

_CHAPTERS = (TheProblem, EveryState, LegalStates, OperatorTable, TheGraph, TheAnswer)
_PIXELS_PER_POINT = 4 / 3

# Only what could start markup is escaped, so that `2->1` and `jug[0]` read well as source too.
_MARKDOWN = re.compile(r"[\\`*|~$#]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]|^[>+-]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)] )")
_HTML_IN_MARKDOWN = re.compile(r"<(?![ =]|-(?!\S*@))|&(?=[\w#])")


class Document:
    def __init__(self, study: Study, lang: str, description: str, run: Run) -> None:
        self._study = study
        self._lang = lang
        notation = Notation(study.answer.problem, lang)
        self._blocks: list[Block] = [Paragraph(description)] if description else []
        for chapter in _CHAPTERS:
            self._blocks += chapter(study, self._picture, notation, lang, run).blocks()

    def as_html(self) -> str:
        svg, width = None, 0.0
        if dot.can_draw():
            svg = dot.as_svg(self._picture, lay_out(self._picture), with_legend=False)
            width = float(re.findall(r'width="([\d.]+)pt"', svg)[0]) * _PIXELS_PER_POINT
        values = {"svg": svg, "width": round(width), "how_to_draw": dot.HOW_TO_DRAW}
        return self._render("report.html.j2", blocks=self._blocks, walk=self._walk(), **values)

    def as_markdown(self) -> str:
        blocks = [_without_drawings(b) if isinstance(b, Table) else b for b in self._blocks]
        mermaid = as_mermaid(self._picture, with_legend=False)
        return self._render("report.md.j2", blocks=blocks, mermaid=mermaid, separator=_separator)

    @cached_property
    def _picture(self) -> Picture:
        answer, space = self._study.answer, self._study.drawn
        question, plans = answer.question, answer.result.plans
        # Optimal plans stand out unless the question is about other plans, or admits none.
        fits_horizon = question.horizon is None or (bool(plans) and not has_costs(space.rules))
        if space.complete and question.exactly is None and fits_horizon:
            return compose(space, self._lang)
        return compose(space, self._lang, space.arcs_of(plans[0]) if plans else frozenset())

    def _walk(self) -> dict[str, Any]:
        """What the script needs to step through the plans."""
        answer, drawn = self._study.answer, self._study.drawn.numbers
        rules, lang = answer.problem.rules, self._lang
        numbers: dict[State, int] = {}
        plans = []
        for number, plan in enumerate(answer.result.plans, 1):
            path, length = plan._path[: MAX_STEPS + 1], len(plan._path) - 1
            size = moves_text(length, lang) + (f" [{plan.cost}]" if has_costs(rules) else "")
            plans.append(
                {
                    "name": f"{phrases.PLAN.say(lang, number=number)} · {size}",
                    "length": length,
                    "moves": plan.moves[:MAX_STEPS],
                    "states": [numbers.setdefault(state, len(numbers)) for state in path],
                }
            )
        states = [
            {
                "node": state_name(drawn[state]) if state in drawn else None,
                "drawing": rules.draw(state) or "",
                "values": [value_text(value) for value in rules.describe(state).values()],
            }
            for state in numbers
        ]
        progress = phrases.PROGRESS.say(lang, step="{step}", length="{length}")
        fields = list(rules.describe(rules.starts[0]))
        return {"plans": plans, "states": states, "fields": fields, "progress": progress}

    def _render(self, template: str, **values: object) -> str:
        environment = Environment(
            loader=PackageLoader(__package__),
            autoescape=".html" in template,
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters["markdown"] = _markdown
        answer, lang = self._study.answer, self._lang
        text = environment.get_template(template).render(
            lang=lang,
            title=name_in(lang, answer.problem.rules.name),
            legend=self._picture.legend,
            credit=phrases.CREDIT.say(lang, engine=answer.result.engine),
            say=lambda name, **parts: getattr(phrases, name).say(lang, **parts),
            **values,
        )
        return printable(text)


def _markdown(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))
    escaped = _LIST_NUMBER.sub(r"\g<0>\\", escaped)
    return _HTML_IN_MARKDOWN.sub(lambda match: "&lt;" if match[0] == "<" else "&amp;", escaped)


def _separator(piece: Piece, following: Piece) -> str:
    """A Markdown cell is one line, so punctuation does what line breaks do in HTML."""
    if piece.text.endswith((",", "，", ":", "：")) or piece.style in (
        "state",
        "struck",
        "goal-state",
    ):
        return " "
    return "; " if following.style in ("case", "faint") else ", "


def _without_drawings(given: Table) -> Table:
    """Drawings need their line breaks and spaces, which a Markdown table cannot keep."""
    if not given.head:
        return given
    rows = [[[p for p in cell if p.style != "drawing"] for cell in row] for row in given.rows]
    return table(given.name, given.head, rows, given.caption)
