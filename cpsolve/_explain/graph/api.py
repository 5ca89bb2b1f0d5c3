"""`cpsolve.graph`."""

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
from cpsolve._explain.graph import data, dot
from cpsolve._explain.graph.layout import lay_out
from cpsolve._explain.graph.mermaid import as_mermaid
from cpsolve._explain.graph.picture import Picture, compose
from cpsolve._explain.graph.space import Space, excerpt, explore
from cpsolve._solve.driver import Driver
from cpsolve._solve.problems import Model, problem_of
from cpsolve._solve.result import Plan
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
STORED_STATES = 200_000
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
        self._lang = language(lang)
        self._run = run

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .svg, .png, .dot, .graphml or .mmd, as the extension says."""
        self._warn_of_part(self._write(path))

    def to_networkx(self) -> Any:
        """A MultiDiGraph with a node for each state and an edge for each legal move."""
        space = self._stored()
        self._warn_of_part(space)
        return data.as_networkx(space)

    def _repr_svg_(self) -> str | None:
        if not dot.can_draw():
            return None
        _, picture = self._drawn()
        return dot.as_svg(picture, lay_out(picture))

    def __repr__(self) -> str:
        advice = "" if dot.can_draw() else f"; to see it, run {dot.HOW_TO_DRAW} in a clone"
        return f"<Graph of {self._problem.rules.name!r}{advice}>"

    def _write(self, path: str | os.PathLike[str]) -> Space:
        """Write the file, and return what went into it."""
        kind = format_of(path, FORMATS)
        if kind in ("svg", "png") and not dot.can_draw():
            raise CpsolveError(
                f"{kind.upper()} needs the extra 'draw': run {dot.HOW_TO_DRAW} in a clone of "
                "cpsolve, or write .dot, .graphml or .mmd"
            )
        self._run.progress.phase = Phase.EXPLORING
        content: str | bytes
        if kind == "graphml":
            space = self._stored()
            content = data.as_graphml(space)
        elif kind == "dot":
            space = self._stored()
            picture = compose(space, self._lang)
            is_small = len(space.states) <= DRAWN_STATES
            content = dot.as_dot(picture, lay_out(picture) if is_small else None)
        elif kind == "mermaid":
            space, picture = self._drawn()
            content = as_mermaid(picture)
        else:
            space, picture = self._drawn()
            content = (dot.as_svg if kind == "svg" else dot.as_png)(picture, lay_out(picture))
        write_file(path, content)
        return space

    def _stored(self) -> Space:
        return explore(self._problem.rules, self._max_states or STORED_STATES, self._run)

    def _drawn(self) -> tuple[Space, Picture]:
        """The whole graph; or of one too large, a plan and the states nearest the start."""
        rules, most = self._problem.rules, self._max_states or DRAWN_STATES
        if most > MAX_DRAWN_STATES:
            raise CpsolveError(
                f"a picture holds at most {MAX_DRAWN_STATES:,} states; "
                "lower --max-states, or write .graphml or .dot"
            )
        space = explore(rules, most, self._run, may_quit=True)
        if space.complete:
            return space, compose(space, self._lang)
        plan = self._quick_plan()
        path = plan._path if plan else ()
        if self._max_states is None:
            space = excerpt(rules, path, most, self._run)
        else:
            space = explore(rules, most, self._run, path)
        return space, compose(space, self._lang, space.arcs_of(plan) if plan else frozenset())

    def _quick_plan(self) -> Plan | None:
        run = self._run
        brief = Run(run.budget.part(min(_PLAN_SECONDS, run.budget.seconds_left / 2)))
        driver = Driver(self._problem, Question(), "auto", brief)
        plans = driver.result(list(driver.plans())).plans
        return plans[0] if plans else None

    def _warn_of_part(self, space: Space) -> None:
        if not space.complete and self._max_states is None:
            message = f"only {len(space.states):,} of the states are included; raise max_states"
            warnings.warn(message, stacklevel=3)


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
