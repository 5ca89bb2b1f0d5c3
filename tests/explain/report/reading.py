"""Reads reports and graphs back, as their readers would."""

import re
from html.parser import HTMLParser
from xml.etree import ElementTree

from cpsolve import Int, OneOf, Puzzle, require

HOSTILE = (
    "<script>alert(1)</script>",
    "\"quoted\" 'text'",
    "back\\slash \\N \\n end\\",
    "[bold]loud[/bold]",
    "a|b *c* `d` _e_ [f](g) &amp; #35; {{ 7*7 }}",
    "]]> --> </svg> 狼",
)


def hostile_puzzle(text):
    """The text is its name, a value, a rule, a label, its drawing and part of a field's name."""
    field = f"f {text}"
    p = Puzzle(text, n=Int(0, 3), **{field: OneOf(text, "plain")})
    p.start(n=0, **{field: "plain"})
    p.goal(n=2, **{field: text})
    p.forbid(text, lambda s: s.n == 3)
    p.draw(lambda s: f"{text}\n{s.n}")

    @p.move(label=lambda: text)
    def step(s):
        require(s.n < 3, text)
        s.n += 1
        setattr(s, field, text)

    return p


def endless_puzzle():
    """From 1, add 1 or double: 10 is four moves away, and the states never end."""
    return Puzzle.from_successors(1, lambda n: [("+1", n + 1), ("x2", 2 * n)], lambda n: n == 10)


class Page(HTMLParser):
    """The tags, the visible text and the tables of some HTML."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.tables = [], "", {}
        self._is_code = self._is_cell = False
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._is_code = tag in ("script", "style")
        if tag == "table":
            name = dict(attributes).get("class", "").removeprefix("table-")
            self._rows = self.tables.setdefault(name, [])
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th"):
            self._rows[-1].append("")
            self._is_cell = True

    def handle_endtag(self, tag):
        self._is_code = False
        if tag in ("td", "th"):
            self._rows[-1][-1] = " ".join(self._rows[-1][-1].split())
            self._is_cell = False

    def handle_data(self, data):
        if not self._is_code:
            self.text += data
        if self._is_cell:
            self._rows[-1][-1] += data

    def rows(self, name):
        head, *rows = self.tables[name]
        return [dict(zip(head, row, strict=True)) for row in rows if row != head]


def svg_texts(svg):
    texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
    return [" ".join("".join(text.itertext()).split()) for text in texts]


def svg_groups(svg, kind):
    groups = ElementTree.fromstring(svg).iterfind(".//{*}g")
    return {group.get("id"): group for group in groups if group.get("class") == kind}


def value_of(formula, rules, state):
    """Evaluate an English formula, by rewriting its signs as Python's."""
    layout = rules.layout
    scope = rules.describe(state)
    words = {v: repr(v) for s in layout.scalars for v in s._meanings or () if isinstance(v, str)}
    for name, code in zip(layout.names, state, strict=True):
        formula = formula.replace(f"pos({name})", str(code))
    formula = re.sub(r"'[^']*'|\w+", lambda word: words.get(word[0], word[0]), formula)
    signs = {" = ": " == ", "≠": "!=", "≤": "<=", "≥": ">=", "∈": "in", "∉": "not in", "−": "-"}
    signs |= {"×": "*", " mod ": " % ", "always": "True", "never applies": "False"}
    for sign, python in signs.items():
        formula = formula.replace(sign, python)
    return eval(formula, scope)
