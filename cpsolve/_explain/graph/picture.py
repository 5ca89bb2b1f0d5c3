"""What to draw of a space, whatever the format."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from cpsolve._explain.graph.captions import has_costs, node_blocks, state_pattern, state_text
from cpsolve._explain.graph.space import Arc, Space
from cpsolve._wording import graphs as phrases

_FEW_RETURNS = 3  # more lines than this back up the page make a tangle
_MAX_LABELLED = 24  # lines into one row, however they cross
_MAX_NOTES = 4
_MAX_TWINS = 3  # moves named on one line


class Node(NamedTuple):
    lines: list[str]
    tags: list[str]  # "start" and "goal", in the reader's language
    notes: list[str]  # moves that are written here instead of drawn
    summary: str
    depth: int
    is_goal: bool
    is_dead_end: bool


class Link(NamedTuple):
    """Every move between two states. The tail is never deeper than the head."""

    tail: int
    head: int
    forward: str  # the moves from tail to head, or ""
    backward: str
    is_bold: bool
    is_noted: bool  # written in a node's notes, so not drawn
    is_labelled: bool

    def lines(self, there: str = "↓", back: str = "↑") -> list[str]:
        """Its label, given the signs that point from the tail and from the head."""
        if self.forward and self.backward and self.forward != self.backward:
            return [f"{there} {self.forward}", f"{back} {self.backward}"]
        return [self.forward or self.backward]


@dataclass(frozen=True)
class Picture:
    title: str
    nodes: list[Node]
    links: list[Link]
    legend: list[str]

    @property
    def has_names(self) -> bool:
        return self.nodes[0].lines[0] == state_name(0)


def compose(space: Space, lang: str, plan: Set[Arc] | None = None) -> Picture:
    """The picture in which a plan stands out; by default, every optimal plan."""
    bold = space.optimal_arcs if plan is None else plan
    links = _links(space, bold)
    nodes = _nodes(space, links, lang)
    noted = [link for link in links if link.is_noted]
    legend = [
        (phrases.EXCERPT, not space.complete),
        (phrases.PATTERN, nodes[0].lines == [state_text(space.rules, space.states[0])]),
        (phrases.LAYERS, space.complete and max(space.depths) > 0),
        (phrases.OPTIMAL if plan is None else phrases.ONE_PLAN, bool(bold)),
        (phrases.COSTS, has_costs(space.rules)),
        (phrases.CROWDED, not all(link.is_labelled or link.is_noted for link in links)),
        (phrases.DEAD_ENDS, bool(space.dead_ends)),
        (phrases.RETURNS, any(link.tail != link.head for link in noted)),
        (phrases.IDLE, any(link.tail == link.head for link in noted)),
    ]
    values = {"shown": len(nodes), "pattern": state_pattern(space.rules, lang)}
    sentences = [phrase.say(lang, **values) for phrase, applies in legend if applies]
    return Picture(space.rules.name, nodes, links, sentences)


def state_name(number: int) -> str:
    return f"S{number}"


def _links(space: Space, bold: Set[Arc]) -> list[Link]:
    pairs: dict[tuple[int, int], tuple[list[int], list[int]]] = {}
    for source, move, target in space.arcs:
        pair = min(source, target), max(source, target)  # numbers rise with depth
        pairs.setdefault(pair, ([], []))[source > target].append(move)
    bold_pairs = {(min(a.source, a.target), max(a.source, a.target)) for a in bold}
    returns = {
        (tail, head)
        for (tail, head), (forward, _) in pairs.items()
        if not forward and space.depths[tail] < space.depths[head]
    } - bold_pairs
    noted = {(tail, head) for tail, head in pairs if tail == head}
    if len(returns) > _FEW_RETURNS:
        noted |= returns
    crowded = _crowded_rows(space, pairs.keys() - noted)
    crowded_bold = _crowded_rows(space, bold_pairs)
    rules = space.rules
    names = rules.labels
    if has_costs(space.rules):
        names = [f"{label} [{cost}]" for label, cost in zip(names, rules.costs, strict=True)]
    return [
        Link(
            tail,
            head,
            _joined([names[move] for move in forward]),
            _joined([names[move] for move in backward]),
            is_bold=(tail, head) in bold_pairs,
            is_noted=(tail, head) in noted,
            is_labelled=space.depths[head]
            not in (crowded_bold if (tail, head) in bold_pairs else crowded),
        )
        for (tail, head), (forward, backward) in pairs.items()
    ]


def _crowded_rows(space: Space, lines: Set[tuple[int, int]]) -> set[int]:
    """The depths at which so many lines end that their labels could not be told apart."""
    states = Counter(space.depths)
    ends = Counter(space.depths[head] for _, head in lines)
    return {
        d
        for d, count in ends.items()
        if count > max(_MAX_LABELLED, states[d] + states[d - 1] * 1.5)
    }


def _joined(names: Sequence[str]) -> str:
    more = [f"+{len(names) - _MAX_TWINS}"] if len(names) > _MAX_TWINS else []
    return " | ".join([*names[:_MAX_TWINS], *more])


def _nodes(space: Space, links: Sequence[Link], lang: str) -> list[Node]:
    blocks = node_blocks(space.rules, space.states)
    # A note names a state by its one line. Where that will not do, every state shows its name.
    if not all(blocks) or (max(map(len, blocks)) > 1 and any(link.is_noted for link in links)):
        blocks = [[state_name(number), *lines] for number, lines in enumerate(blocks)]
    notes: dict[int, list[str]] = {}
    for link in links:
        if link.is_noted:
            is_idle = link.tail == link.head
            note = f"{link.forward} ↻" if is_idle else f"{link.backward} ↩ {blocks[link.tail][0]}"
            notes.setdefault(link.head, []).append(note)
    nodes = []
    for number, (state, depth) in enumerate(zip(space.states, space.depths, strict=True)):
        is_goal = number in space.goals
        roles = [(phrases.START, depth == 0), (phrases.GOAL, is_goal)]
        own = sorted(notes.get(number, []))
        if len(own) > _MAX_NOTES:
            own[_MAX_NOTES - 1 :] = [f"+{len(own) - _MAX_NOTES + 1} ↩"]
        tags = [phrase.say(lang) for phrase, applies in roles if applies]
        summary = space.rules.summary(state)
        nodes.append(
            Node(blocks[number], tags, own, summary, depth, is_goal, number in space.dead_ends)
        )
    return nodes
