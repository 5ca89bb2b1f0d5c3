"""Writes a report's blocks out as one HTML page, or as Markdown."""

import re
from collections.abc import Sequence
from math import ceil
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from cpsolve._explain.graph import dot, mermaid
from cpsolve._explain.graph.captions import printable, width_of
from cpsolve._explain.graph.picture import SMALL_SIZE, Picture
from cpsolve._explain.report.section import Block, Figure, Paragraph
from cpsolve._wording import reports as phrases
from cpsolve._wording import tables
from cpsolve._wording.tables import Piece, Table

# In points. Both A4 and Letter have this much room inside the margins, with a caption.
_PAGE_WIDTH, _PAGE_HEIGHT, _OVERLAP = 500, 620, 40
_LEAST_SCALE, _USUAL_SCALE = 6.5 / SMALL_SIZE, 0.85
_NARROW = 42  # characters of a row that fit a phone

_MARKDOWN_STYLES = {"heading": "## {}", "verdict": "**{}**", "omission": "> {}", "blank": "{}\n\n…"}


def as_html(blocks: Sequence[Block], title: str, subtitle: str, lang: str) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"table": tables.html_table, "cell": tables.html_cell}
    environment.filters |= {"drawn": _drawn, "widths": _widths}
    page = environment.get_template("report.html.j2").render(
        blocks=blocks,
        title=title,
        subtitle=subtitle,
        lang=lang,
        narrow=_NARROW,
        say=lambda name: getattr(phrases, name).say(lang),
    )
    return printable(page)


def _drawn(picture: Picture) -> dict[str, Any]:
    """The SVG, and the bands of it that go on successive pages: none if it is too wide to read."""
    svg = dot.as_svg(picture, with_legend=False)
    width, height = (
        float(re.findall(rf'{side}="([\d.]+)pt"', svg)[0]) for side in ("width", "height")
    )
    scale = min(_USUAL_SCALE, _PAGE_WIDTH / width, max(_LEAST_SCALE, _PAGE_HEIGHT / height))
    band = min(height, _PAGE_HEIGHT / scale)
    pages = ceil(round((height - _OVERLAP) / (band - _OVERLAP), 6)) if band < height else 1
    tops = [page * (band - _OVERLAP) for page in range(pages if scale >= _LEAST_SCALE else 0)]
    bands = [(round(top), ceil(min(band, height - top))) for top in tops]
    return {"svg": svg, "width": width, "printed_width": round(width * scale), "bands": bands}


def _widths(table: Table) -> tuple[int, int]:
    """The characters in its widest drawing, and in a row if lines break only between pieces."""

    def width(piece: Piece) -> int:
        is_prose = piece.style in ("text", "faint", "illegal", "impossible")
        return width_of(piece.text.split() if is_prose else piece.text.splitlines())

    columns = [[p for cell in column for p in cell] for column in zip(*table.rows, strict=True)]
    drawings = [width(p) for column in columns for p in column if p.style == "drawing"]
    for column, name in zip(columns, table.head, strict=False):
        column.append(Piece(name))
    return max(drawings, default=1), sum(max([4, *map(width, column)]) + 2 for column in columns)


def as_markdown(blocks: Sequence[Block], title: str, subtitle: str, lang: str) -> str:
    parts = [f"# {tables.markdown_text(title)}", subtitle]
    for block in blocks:
        if isinstance(block, Paragraph):
            cell = [Piece(block.text)] if isinstance(block.text, str) else block.text
            written = block.text if block.style == "heading" else tables.markdown_cell(cell)
            parts.append(_MARKDOWN_STYLES.get(block.style, "{}").format(written))
        elif isinstance(block, Table):
            parts.append(tables.markdown_table(block))
        else:
            parts += _markdown_figure(block, lang)
    return printable("\n\n".join(parts) + "\n")


def _markdown_figure(figure: Figure, lang: str) -> list[str]:
    picture = figure.pictures[0]
    source = mermaid.as_mermaid(picture, with_legend=False)
    if (warning := mermaid.size_warning(source, lang)) is None:
        legend = phrases.SPACE.say(lang).join(picture.legend)
        return [f"```mermaid\n{source}```", tables.markdown_text(legend)]
    return [f"> {warning}", *([tables.markdown_table(figure.table)] if figure.table else [])]
