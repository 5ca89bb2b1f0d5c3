"""`cpsolve.report`."""

import os
from html import escape
from typing import Unpack

from cpsolve._core.errors import CpsolveError
from cpsolve._core.files import write_file
from cpsolve._core.outcomes import CANCELLED
from cpsolve._core.run import Run
from cpsolve._explain.graph.api import format_of
from cpsolve._explain.report.formats import Document
from cpsolve._explain.report.study import Answer, ask, make_study
from cpsolve._solve.api import Options, _enforcing, make_driver
from cpsolve._solve.problems import Model
from cpsolve._solve.result import Result
from cpsolve._wording.outcomes import stop_text
from cpsolve._wording.phrase import language

FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".markdown": "markdown"}


class Report:
    """A worked solution. Jupyter shows it."""

    def __init__(self, answer: Answer, lang: str, description: str, run: Run) -> None:
        self.result: Result = answer.result
        self._document = Document(make_study(answer, run), lang, description, run)

    def to_html(self) -> str:
        """One page that needs no other file."""
        return self._document.as_html()

    def to_markdown(self) -> str:
        """The graph is a Mermaid block."""
        return self._document.as_markdown()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .html or .md, as the extension says."""
        is_html = format_of(path, FORMATS) == "html"
        write_file(path, self.to_html() if is_html else self.to_markdown())

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and ids apart from the notebook's.
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe style="{style}" srcdoc="{escape(self.to_html())}"></iframe>'

    def __repr__(self) -> str:
        return f"<Report: {self.result.status}>"


def report(
    puzzle: Model,
    output: str | os.PathLike[str] | None = None,
    *,
    lang: str = "en",
    description: str = "",
    **options: Unpack[Options],
) -> Report:
    """Work out a question, asked as for `solve`, and write it to `output` if that is given."""
    lang = language(lang)
    if output is not None:
        format_of(output, FORMATS)
    options.setdefault("engine", "auto")
    driver = make_driver(puzzle, options, explains=True)
    with _enforcing(driver.run):
        answer = ask(driver, bool(options.get("count")), options.get("after"))
    if answer is None:
        raise CpsolveError(f"there is nothing to report yet: {stop_text(driver.stop or CANCELLED)}")
    made = Report(answer, lang, description, Run())
    if output is not None:
        made.save(output)
    return made
