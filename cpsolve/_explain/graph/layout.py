"""Places a picture's nodes, edges and labels. Points are complex numbers, with y upward."""

from collections.abc import Sequence
from math import copysign
from typing import NamedTuple

from cpsolve._explain.graph.captions import width_of
from cpsolve._explain.graph.picture import Link, Node, Picture
from cpsolve._explain.graph.rows import Rows

STATE_SIZE, SMALL_SIZE = 12, 9  # of the fonts, in points
ARROW = 7
_LETTER, _LEADING = 0.61, 1.2  # the width and height of a character, in font sizes
_MAX_BESIDE = 4  # among more edges, a label beside its line could be taken for another's
_MAX_ROUTED = 600  # lines; among more, steering each round the nodes is slow and helps no reader
_BENDS = (0, 70, -70, 110, -110, 160, -160, 240, -240, 360)
_REACH = 90  # points, of a label from its line
_SAMPLES = [step / 40 for step in range(41)]
_LABEL_SPOTS = (0.5, 0.6, 0.4, 0.68, 0.32, 0.76, 0.24)


class Box(NamedTuple):
    centre: complex
    width: float
    height: float

    def overlap(self, other: "Box") -> float:
        apart = self.centre - other.centre
        across = (self.width + other.width) / 2 - abs(apart.real)
        down = (self.height + other.height) / 2 - abs(apart.imag)
        return max(0, across) * max(0, down)

    def holds(self, point: complex, margin: float = 0) -> bool:
        return self.overlap(Box(point, 2 * margin, 2 * margin)) > 0


class Curve(NamedTuple):
    """A quadratic Bézier curve."""

    start: complex
    control: complex
    end: complex

    def at(self, t: float) -> complex:
        return self._blossom(t, t)

    def part(self, first: float, last: float) -> "Curve":
        return Curve(self.at(first), self._blossom(first, last), self.at(last))

    def _blossom(self, s: float, t: float) -> complex:
        inner = s * (1 - t) + t * (1 - s)
        return (1 - s) * (1 - t) * self.start + inner * self.control + s * t * self.end


class Stroke(NamedTuple):
    curve: Curve  # from the border of the tail to that of the head
    label: list[str]
    label_at: complex


class Layout(NamedTuple):
    boxes: list[Box]
    strokes: dict[Link, Stroke]  # of the links that are drawn


def lay_out(picture: Picture) -> Layout:
    drawn = [link for link in picture.links if not link.is_noted]
    depths = [node.depth for node in picture.nodes]
    arriving: list[list[Link]] = [[] for _ in range(max(depths) + 1)]
    for link in drawn:
        arriving[depths[link.head]].append(link)
    labelled = [[link for link in links if link.is_labelled] for links in arriving]
    boxes = _boxes(picture, arriving, labelled)
    curves = {link: _curve(link, depths, boxes, len(drawn) <= _MAX_ROUTED) for link in drawn}
    strokes = {link: Stroke(curve, [], 0) for link, curve in curves.items()}
    for links, named in zip(arriving, labelled, strict=True):
        taken = [boxes[end] for end in {end for link in links for end in (link.tail, link.head)}]
        for link in sorted(named, key=lambda link: not link.is_bold):
            lines = _label(link, depths, boxes)
            others = [curves[other] for other in named if _are_near(curves[other], curves[link])]
            taken.append(_free_spot(curves[link], _label_box(lines), taken, others))
            strokes[link] = Stroke(curves[link], lines, taken[-1].centre)
    return Layout(boxes, strokes)


def _node_box(node: Node) -> Box:
    small = [" · ".join(node.tags)] * bool(node.tags) + node.notes
    width = max(width_of(node.lines) * STATE_SIZE, width_of(small) * SMALL_SIZE) * _LETTER
    height = (len(node.lines) * STATE_SIZE + len(small) * SMALL_SIZE) * _LEADING
    return Box(0, width + 16, height + 11)


def _label_box(lines: Sequence[str]) -> Box:
    return Box(
        0, width_of(lines) * SMALL_SIZE * _LETTER + 4, len(lines) * SMALL_SIZE * _LEADING + 2
    )


def _boxes(picture: Picture, arriving: list[list[Link]], labelled: list[list[Link]]) -> list[Box]:
    sizes = [_node_box(node) for node in picture.nodes]
    widest = [0.0] * len(sizes)  # of the labels on the edges that arrive at each node
    between: dict[frozenset[int], float] = {}
    for links in labelled:
        for link in links:
            width = between[frozenset((link.tail, link.head))] = _label_box(link.lines()).width
            widest[link.head] = max(widest[link.head], width)

    def distance(left: int, right: int) -> float:
        gap = between.get(frozenset((left, right)), -10) + 4 * ARROW + 10
        for_labels = 0.9 * (widest[left] + widest[right]) + 20
        return max((sizes[left].width + sizes[right].width) / 2 + gap, for_labels)

    rows = Rows(picture)
    xs, floor = rows.spread(distance), 0.0
    boxes = sizes.copy()
    for row, links, named in zip(rows.rows, arriving, labelled, strict=True):
        label = max((_label_box(link.lines()).height for link in named), default=0)
        reach = max((abs(xs[link.tail] - xs[link.head]) for link in links), default=0)
        crowding = min(len(links), 12) * 3 * (len(links) > 4)
        gap = max(label + 4 * ARROW + 2 + crowding, min(reach / 4, 200))
        height = max(sizes[node].height for node in row)
        for node in row:
            boxes[node] = sizes[node]._replace(centre=complex(xs[node], floor - gap - height / 2))
        floor -= gap + height
    return boxes


def _curve(link: Link, depths: Sequence[int], boxes: Sequence[Box], is_routed: bool) -> Curve:
    tail, head = boxes[link.tail], boxes[link.head]
    if depths[link.head] == depths[link.tail] + 1:
        start, end = _port(tail, head), _port(head, tail)
        return Curve(start, (start + end) / 2, end)
    # Within a row or across several, bend by as little as clears the nodes in the way.
    chord = head.centre - tail.centre
    middle = tail.centre + chord / 2
    side = chord / abs(chord) * (-1j if chord.real > 0 else 1j)
    span = range(depths[link.tail], depths[link.head] + 1)
    near = [b for b, d in zip(boxes, depths, strict=True) if d in span and b not in (tail, head)]
    for bend in _BENDS if is_routed else _BENDS[1:2]:
        curve = Curve(tail.centre, middle + bend * side, head.centre)
        if not is_routed or not any(
            box.holds(point, 8) for point in map(curve.at, _SAMPLES) for box in near
        ):
            break
    return curve.part(_exit(curve, tail, 0), _exit(curve, head, 1))


def _port(box: Box, other: Box) -> complex:
    """Where an edge to another row meets the box: the more it slants, the nearer the corner."""
    way = other.centre - box.centre
    slant = way.real / (abs(way.real) + 0.6 * abs(way.imag))
    down = (box.height / 2 + 2) * (1 if way.imag > 0 else -1)
    return box.centre + complex(slant * (box.width / 2 - 6), down)


def _exit(curve: Curve, box: Box, inside: float) -> float:
    """The parameter at which the curve leaves the box that holds one of its ends."""
    outside = 1 - inside
    for _ in range(14):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if box.holds(curve.at(middle), 2) else (inside, middle)
    return outside


def _label(link: Link, depths: Sequence[int], boxes: Sequence[Box]) -> list[str]:
    if depths[link.tail] < depths[link.head]:
        return link.lines()
    is_rightward = boxes[link.tail].centre.real < boxes[link.head].centre.real
    return link.lines("→", "←") if is_rightward else link.lines("←", "→")


def _are_near(first: Curve, second: Curve) -> bool:
    """Whether one of two lines could get in the way of the other's label."""
    a, b = (sorted(point.real for point in curve) for curve in (first, second))
    return first is not second and a[0] - _REACH < b[-1] and b[0] - _REACH < a[-1]


def _free_spot(curve: Curve, label: Box, taken: Sequence[Box], others: Sequence[Curve]) -> Box:
    """The place along the curve where the label hides the least."""
    points = [other.at(t) for other in others for t in _SAMPLES]
    way = curve.end - curve.start
    is_flat = abs(way.imag) < 0.3 * abs(way.real)
    if is_flat:
        aside = complex(0, label.height / 2 + 2)
    else:  # the outer side first, and far enough for the label's corner to clear a slanting line
        aside = copysign(
            label.width / 2 + 3 + label.height / 2 * abs(way.real / way.imag), way.real + 3
        )
    spots = (
        [curve.at(0.5) + aside, curve.at(0.5) - aside]
        if is_flat or len(others) < _MAX_BESIDE
        else []
    )
    spots += [curve.at(t) for t in _LABEL_SPOTS]

    def hidden(spot: Box) -> float:
        ends = 40 * (spot.holds(curve.start, 4) + spot.holds(curve.end, 4))
        return sum(map(spot.overlap, taken)) + 4 * sum(spot.holds(p, 4) for p in points) + ends

    return min((label._replace(centre=spot) for spot in spots), key=hidden)
