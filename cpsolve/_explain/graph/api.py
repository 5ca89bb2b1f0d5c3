"""`cpsolve.graph`: chooses how much of the state graph to show, and writes it in one format."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cpsolve._core.errors import CpsolveError
from cpsolve._core.files import write_file
from cpsolve._core.progress import Phase
from cpsolve._core.question import Question
from cpsolve._core.run import Run
from cpsolve._explain.graph import data, dot, mermaid
from cpsolve._explain.graph.captions import Captions
from cpsolve._explain.graph.picture import Picture, compose, excerpt
from cpsolve._explain.graph.space import Space, explore
from cpsolve._solve.driver import Driver
from cpsolve._solve.problems import Model, problem_of
from cpsolve._task.problem import Problem
from cpsolve._wording.phrase import language

FORMATS = {
    ".svg": "svg",
    ".png": "png",
    ".dot": "dot",
    ".gv": "dot",
    ".graphml": "graphml",
    ".mmd": "mermaid",
    ".mermaid": "mermaid",
}
DRAWN_STATES = 250  # by default
STORED_STATES, STORED_UNBOUNDED_STATES = 200_000, 10_000  # the latter may grow without end
MAX_DRAWN_STATES = 5000
_PLAN_SECONDS = 5  # to find the plan that an excerpt shows


def format_of(path: str | os.PathLike[str], formats: Mapping[str, str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in formats:
        message = f"the extension names no format; use one of {', '.join(formats)}"
        raise CpsolveError(message, str(path))
    return formats[suffix]


class Graph:
    """A model's state graph. Jupyter shows it."""

    def __init__(self, problem: Problem, max_states: int | None, lang: str, run: Run) -> None:
        if max_states is not None and (type(max_states) is not int or max_states < 1):
            raise CpsolveError(
                f"--max-states needs a whole number of 1 or more, not {max_states!r}"
            )
        self._problem = problem
        self._max_states = max_states
        self._captions = Captions(problem.rules, language(lang))
        self._run = run

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .svg, .png, .dot, .graphml or .mmd, as the extension says."""
        self._warn(*self._write(path))

    def to_networkx(self) -> Any:
        """A MultiDiGraph with a node for each state and an edge for each legal move."""
        space = self._stored()
        self._warn(space)
        return data.as_networkx(space)

    def _repr_svg_(self) -> str:
        return dot.as_svg(self._drawn()[1])

    def __repr__(self) -> str:
        return f"<Graph of {self._problem.rules.name!r}>"

    def _write(self, path: str | os.PathLike[str]) -> tuple[Space, str | None]:
        """Write the file. Return what went into it, and any warning about the format."""
        kind = format_of(path, FORMATS)
        if kind == "png" and not dot.has_graphviz():
            raise CpsolveError(
                f"PNG needs the extra 'draw': run {dot.HOW_TO_DRAW} in a clone of "
                "cpsolve, or write .svg, .dot, .graphml or .mmd"
            )
        self._run.progress.phase = Phase.EXPLORING
        content: str | bytes
        warning = None
        if kind == "graphml":
            content = data.as_graphml(space := self._stored())
        elif kind == "dot":
            content = dot.as_dot(compose(space := self._stored(), self._captions))
        elif kind == "mermaid":
            space, picture = self._drawn()
            content = mermaid.as_mermaid(picture)
            if warning := mermaid.size_warning(content, self._captions.lang):
                content += f"  %% {warning}\n"
        else:
            space, picture = self._drawn()
            draw = dot.as_svg if kind == "svg" else dot.as_png
            content = draw(picture, seconds=self._run.budget.seconds_left / 2)
        write_file(path, content)
        return space, warning

    def _stored(self) -> Space:
        most = STORED_UNBOUNDED_STATES if self._problem.variables is None else STORED_STATES
        return explore(self._problem.rules, self._max_states or most, self._run.budget)

    def _drawn(self) -> tuple[Space, Picture]:
        """The whole graph; or of one too large, a plan and the states nearest the start."""
        rules, budget = self._problem.rules, self._run.budget
        most = self._max_states or DRAWN_STATES
        if most > MAX_DRAWN_STATES:
            raise CpsolveError(
                f"a picture holds at most {MAX_DRAWN_STATES:,} states; "
                "lower --max-states, or write .graphml or .dot"
            )
        space = explore(rules, most, budget)
        if space.complete:
            return space, compose(space, self._captions)
        brief = Run(budget.part(min(_PLAN_SECONDS, budget.seconds_left / 2)))
        driver = Driver(self._problem, Question(), "auto", brief)
        plans = driver.result(list(driver.plans())).plans
        path = plans[0]._path if plans else ()
        if self._max_states is None:
            space = excerpt(self._captions, path, most, budget)
        else:
            space = explore(rules, most, budget, path)
        return space, compose(space, self._captions, space.arcs_of(plans))

    def _warn(self, space: Space, warning: str | None = None) -> None:
        if not space.complete and self._max_states is None:
            message = f"only {len(space.states):,} of the states are included; raise max_states"
            warnings.warn(message, stacklevel=3)
        if warning:
            warnings.warn(warning, stacklevel=3)


def graph(
    puzzle: Model,
    output: str | os.PathLike[str] | None = None,
    *,
    max_states: int | None = None,
    lang: str = "en",
) -> Graph:
    """The graph of the reachable states, written to `output` if that is given."""
    run = Run()
    made = Graph(problem_of(puzzle, run), max_states, lang, run)
    if output is not None:
        made.save(output)
    return made
