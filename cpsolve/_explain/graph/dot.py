"""A picture in Graphviz's DOT language, and rendered by Graphviz."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from xml.etree import ElementTree

from rich.cells import set_cell_size

from cpsolve._explain.graph.captions import printable, width_of
from cpsolve._explain.graph.layout import ARROW, SMALL_SIZE, STATE_SIZE, Box, Layout, Stroke
from cpsolve._explain.graph.picture import Link, Node, Picture, state_name

HOW_TO_DRAW = 'pip install ".[draw]"'
INK, FAINT, BOLD = "#1f2933", "#66727f", "#c2410c"
START_FILL, GOAL_FILL, DEAD_FILL = "#dbeafe", "#dcfce7", "#f1f3f5"
_MONO = "DejaVu Sans Mono,Menlo,Consolas,monospace"
_SANS = "DejaVu Sans,Verdana,sans-serif"
_SVG = "http://www.w3.org/2000/svg"
_SPACER = '<tr><td height="10"></td></tr>'
_MAX_PIXELS = 8000  # along a PNG's longer side


def can_draw() -> bool:
    try:
        import pygraphviz  # noqa: F401
    except ImportError:
        return False
    return True


def as_dot(picture: Picture, layout: Layout | None, with_legend: bool = True) -> str:
    """With a layout, Graphviz keeps its positions. Without, `dot` arranges the same layers."""
    lines = [
        f"digraph {_quoted(picture.title)} {{",
        *(["layout=nop2  // delete this line to have dot arrange the graph"] if layout else []),
        f'graph [pad=0.12 fontname="{_SANS}" fontsize={SMALL_SIZE} fontcolor="{FAINT}"]',
        f'node [shape=box style="rounded,filled" fillcolor=white color="{INK}" '
        f'fontcolor="{INK}" fontname="{_MONO}" fontsize={STATE_SIZE}]',
        f'edge [color="{FAINT}" fontcolor="{INK}" fontname="{_SANS}" fontsize={SMALL_SIZE} '
        f"arrowsize={ARROW / 10}]",
    ]
    if with_legend:
        title = f'<font point-size="{STATE_SIZE}"><b>{_text(picture.title)} </b></font>'
        rows = "".join(f"<tr><td>{row}</td></tr>" for row in [title, *map(_text, picture.legend)])
        lines.append(f'label=<<table border="0" cellpadding="0">{_SPACER}{rows}</table>>')
    for number, node in enumerate(picture.nodes):
        look = _node_attributes(node, layout.boxes[number] if layout else None)
        lines.append(f"{state_name(number)} [id={state_name(number)} {' '.join(look)}]")
    for _, row in groupby(enumerate(picture.nodes), key=lambda item: item[1].depth):
        lines.append(f"{{rank=same {' '.join(state_name(number) for number, _ in row)}}}")
    for link in picture.links:
        tail, head = state_name(link.tail), state_name(link.head)
        look = _link_attributes(link, layout.strokes.get(link) if layout else None)
        lines.append(f'{tail} -> {head} [id="{tail}-{head}" {" ".join(look)}]')
    return "\n  ".join(lines) + "\n}\n"


def as_png(picture: Picture, layout: Layout) -> bytes:
    inches = _MAX_PIXELS // 144
    return _render(as_dot(picture, layout), "png", dpi="144", size=f"{inches},{inches}")


def as_svg(picture: Picture, layout: Layout, with_legend: bool = True) -> str:
    """One <svg> element. Its groups have the ids S3 and S3-S4, and titles in the model's words."""
    root = ElementTree.fromstring(_render(as_dot(picture, layout, with_legend), "svg"))
    titles = {state_name(number): node.summary for number, node in enumerate(picture.nodes)}
    for link in picture.links:
        titles[f"{state_name(link.tail)}-{state_name(link.head)}"] = "\n".join(link.lines())
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
    for group in root.iter("g"):
        for title in group.findall("title"):
            title.text = printable(titles.get(group.get("id", ""), picture.title))
    root.set("xmlns", _SVG)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _render(source: str, kind: str, **attributes: str) -> bytes:
    from pygraphviz import AGraph

    graph = AGraph(string=source)
    graph.graph_attr.update(attributes)
    rendered: bytes = graph.draw(format=kind, prog="nop2")
    return rendered


def _node_attributes(node: Node, box: Box | None) -> Iterator[str]:
    width = width_of(node.lines)
    # Equal widths and hard spaces keep a drawing's columns in line when its rows are centred.
    rows = [_text(set_cell_size(line, width).replace(" ", "\xa0")) for line in node.lines]
    tags = [_small(" · ".join(node.tags), INK)] if node.tags else []
    notes = [_small(note, FAINT) for note in node.notes]
    cells = "".join(f"<tr><td>{row}</td></tr>" for row in [*tags, *rows, *notes])
    yield f'label=<<table border="0" cellpadding="0" cellspacing="0">{cells}</table>>'
    if node.is_goal:
        yield f'fillcolor="{GOAL_FILL}" penwidth=2.2'
    elif node.depth == 0:
        yield f'fillcolor="{START_FILL}"'
    elif node.is_dead_end:
        yield f'fillcolor="{DEAD_FILL}"'
    if node.is_dead_end:
        yield 'style="rounded,filled,dashed"'
    if box:
        yield f'pos="{_point(box.centre)}" fixedsize=shape margin=0'
        yield f"width={box.width / 72:.2f} height={box.height / 72:.2f}"


def _link_attributes(link: Link, stroke: Stroke | None) -> Iterator[str]:
    if link.backward:
        yield "dir=both" if link.forward else "dir=back"
    if link.is_bold:
        yield f'color="{BOLD}" penwidth=2.4'
    if link.is_noted:
        yield f"style=invis constraint=false tooltip={_quoted(link.lines()[0])}"
    elif stroke is None:
        yield f"label={_edge_label(link.lines())}"
    else:
        yield f'pos="{_spline(link, stroke)}"'
        if stroke.label:
            yield f'label={_edge_label(stroke.label)} lp="{_point(stroke.label_at)}"'
        else:
            yield f"comment={_quoted(' '.join(link.lines()))}"


def _edge_label(lines: Sequence[str]) -> str:
    cells = "".join(f'<tr><td align="left">{_text(line)}</td></tr>' for line in lines)
    return f'<<table border="0" cellpadding="0" cellspacing="0" bgcolor="white">{cells}</table>>'


def _spline(link: Link, stroke: Stroke) -> str:
    """A cubic curve that stops short of each arrow's tip."""
    start, control, end = stroke.curve
    room = ARROW + 3 * link.is_bold
    tips = []
    if link.backward:
        tips.append(f"s,{_point(start)}")
        start += room * (control - start) / abs(control - start)
    if link.forward:
        tips.append(f"e,{_point(end)}")
        end += room * (control - end) / abs(control - end)
    points = [start, (start + 2 * control) / 3, (end + 2 * control) / 3, end]
    return " ".join([*tips, *map(_point, points)])


def _point(point: complex) -> str:
    return f"{point.real:.1f},{point.imag:.1f}"


def _small(text: str, colour: str) -> str:
    return f'<font point-size="{SMALL_SIZE}" color="{colour}">{_text(text)}</font>'


def _text(text: str) -> str:
    """For an HTML-like label, in which Graphviz still expands \\N and its like."""
    return escape(printable(text)).replace("\\", "\\\\").replace("]", "&#93;")


def _quoted(text: str) -> str:
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
