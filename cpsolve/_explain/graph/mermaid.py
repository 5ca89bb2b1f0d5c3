"""A picture as a Mermaid flowchart."""

import re
from collections.abc import Iterable

from cpsolve._explain.graph.captions import printable
from cpsolve._explain.graph.picture import BOLD, FILLS, INK, Picture
from cpsolve._wording.graphs import MERMAID_LIMIT

_SPECIAL = re.compile(r"[^\w ,()=+\-\x80-\U0010ffff]|_")
_BORDERS = {"goal": ",stroke-width:3px", "dead": ",stroke-dasharray:4"}
_MAX_EDGES, _MAX_CHARACTERS = 500, 50_000  # Mermaid's defaults; past either it draws nothing


def as_mermaid(picture: Picture, with_legend: bool = True) -> str:
    lines = ["flowchart TD"]
    for number, node in enumerate(picture.nodes):
        text = _label(filter(None, [node.tag, *node.lines, *node.notes]))
        lines.append(f"{picture.id(number)}({text}):::{node.role}")
    drawn = [link for link in picture.links if not link.is_noted]
    for link in drawn:
        ends = [picture.id(link.tail), picture.id(link.head)]
        source, target = ends if link.forward else reversed(ends)
        arrow = "<-->" if link.forward and link.backward else "-->"
        # Mermaid keeps no rows, and puts the first end of a line above the second.
        text = _label(re.sub("^→", "↓", re.sub("^←", "↑", line)) for line in picture.label(link))
        lines.append(f"{source} {arrow}{f'|{text}|' * link.is_labelled} {target}")
    if bold := [str(index) for index, link in enumerate(drawn) if link.is_bold]:
        lines.append(f"linkStyle {','.join(bold)} stroke:{BOLD},stroke-width:4px")
    for role, fill in FILLS.items():
        border = _BORDERS.get(role, "")
        lines.append(f"classDef {role} fill:{fill},stroke:{INK},color:{INK}{border}")
    if with_legend:
        lines += [f"%% {_text(sentence)}" for sentence in [picture.title, *picture.legend]]
    return "\n  ".join(lines) + "\n"


def size_warning(source: str, lang: str) -> str | None:
    """What to tell the reader of a flowchart that Mermaid will refuse."""
    edges = len(re.findall(r"^  \w+ <?-->", source, re.MULTILINE))
    if edges <= _MAX_EDGES and len(source) <= _MAX_CHARACTERS:
        return None
    return MERMAID_LIMIT.say(lang, edges=edges, characters=len(source))


def _label(lines: Iterable[str]) -> str:
    return '"' + "<br>".join(map(_text, lines)) + '"'


def _text(text: str) -> str:
    """Mermaid reads HTML, Markdown and directives in labels, so punctuation goes by number."""
    return _SPECIAL.sub(lambda match: f"#{ord(match[0])};", printable(text))
