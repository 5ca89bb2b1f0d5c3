"""A picture as a Mermaid flowchart."""

import re
from collections.abc import Iterable

from cpsolve._explain.graph.captions import printable
from cpsolve._explain.graph.dot import BOLD, DEAD_FILL, GOAL_FILL, INK, START_FILL
from cpsolve._explain.graph.picture import Picture, state_name

_SPECIAL = re.compile(r"[^\w ,()=+\-\x80-\U0010ffff]|_")


def as_mermaid(picture: Picture, with_legend: bool = True) -> str:
    lines = ["flowchart TD"]
    for number, node in enumerate(picture.nodes):
        text = _label([*node.tags, *node.lines, *node.notes])
        roles = {"goal": node.is_goal, "start": node.depth == 0, "dead": node.is_dead_end}
        role = next((name for name, applies in roles.items() if applies), "plain")
        lines.append(f"{state_name(number)}({text}):::{role}")
    drawn = [link for link in picture.links if not link.is_noted]
    for link in drawn:
        ends = [state_name(link.tail), state_name(link.head)]
        source, target = ends if link.forward else reversed(ends)
        arrow = "<-->" if link.forward and link.backward else "-->"
        label = f"|{_label(link.lines())}|" if link.is_labelled else ""
        lines.append(f"{source} {arrow}{label} {target}")
    if bold := [str(index) for index, link in enumerate(drawn) if link.is_bold]:
        lines.append(f"linkStyle {','.join(bold)} stroke:{BOLD},stroke-width:4px")
    lines += [
        f"classDef plain fill:#fff,stroke:{INK},color:{INK}",
        f"classDef start fill:{START_FILL},stroke:{INK},color:{INK}",
        f"classDef goal fill:{GOAL_FILL},stroke:{INK},color:{INK},stroke-width:3px",
        f"classDef dead fill:{DEAD_FILL},stroke:{INK},color:{INK},stroke-dasharray:4",
    ]
    if with_legend:
        lines += [f"%% {_text(sentence)}" for sentence in [picture.title, *picture.legend]]
    return "\n  ".join(lines) + "\n"


def _label(lines: Iterable[str]) -> str:
    return '"' + "<br>".join(map(_text, lines)) + '"'


def _text(text: str) -> str:
    """Mermaid reads HTML, Markdown and directives in labels, so punctuation goes by number."""
    return _SPECIAL.sub(lambda match: f"#{ord(match[0])};", printable(text))
