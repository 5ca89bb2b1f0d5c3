"""The text that the template families are made of. `{name}` is a blank with choices in BLANKS."""

from cpsolve._core.limits import MAX_FIELD_MAGNITUDE

BLANKS = {
    "k": ["0", "1", "2"],
    "step": ["1", "-1", "2"],
    "compare": ["<", "<=", ">", ">=", "==", "!="],
    # For idioms.
    "x": ["s.a", "s.b", "s.row[0]", "s.row[s.a % 2]", "s.flags[1]"],
    "test": ["{x} {compare} {k}", "{x} {compare} {x}", "s.flags[0]", "{k} in s.row", "{x}"],
    # For values near the limits.
    "far": ["s.high", "s.low", "s.wide", "(s.high - s.low)", "(s.n - 2)"],
    "huge": [
        *("2**31", "2**53 + 1", "2**61", "2**62", "2**63 - 1", "2**63", "2**64", "-2**63"),
        *("10**18", "10**30"),
    ],
    "vast": [
        *("{far} * {far}", "{far} * {far} * {far}", "{far} * ({huge})", "{far} + ({huge})"),
        *("s.n * ({huge}) + s.n * ({huge})", "(s.n << 62)", "-{far} - ({huge})", "{far} ** 3"),
        *("({huge}) if s.n {compare} {k} else {far}", "min({far} * ({huge}), {huge})"),
        *("abs({far} * ({huge}))", "({huge}) // (s.n + 1)", "{far} * ({huge}) // ({huge})"),
        "max([({huge}) - s.n, {far}]) + ({huge})",
    ],
    # For collections and data.
    "token": ["'a'", "'b'", "None", "(0, 1)", "Suit.RED"],
    "item": ["0", "1", "2", "len(s.pile) % 3", "s.n"],
    "cell": ["0", "1", "2", "3", "-1", "s.at"],
    "digit": ["0", "1", "2", "3", "4"],
}

HELPERS = {
    "Suit": "from enum import Enum\nSuit = Enum('Suit', 'RED BLACK')",
    "vector": "from numpy import array as vector",
    "math.": "import math",
    "heapq.": "import heapq",
    "operator.": "import operator",
    "itertools.": "import itertools",
    "collections.": "import collections",
    "suppress": "from contextlib import suppress",
    "Fraction": "from fractions import Fraction",
    "triangle": "from functools import cache\n"
    "@cache\ndef triangle(n):\n    return n * (n + 1) // 2",
    "Meter": "class Meter:\n    count = 0\n    @property\n    def tick(self):\n"
    "        self.count += 1\n        return self.count\n"
    "    def __bool__(self):\n        return self.tick > 1",
    "Pawn": "from dataclasses import dataclass\n"
    "@dataclass\nclass Pawn:\n    at: int\n    bag: list",
}

# Each leaves an integer in t. Most have a side effect that only one side of a branch may cause.
IDIOMS = [
    "t = 0\nif {test} and (t := t + 2):\n    t += 1",
    "t = 1\nu = (t := 3) if {test} else 0",
    "u = [1, 2, 3]\nw = u.pop() if {test} else 0\nt = len(u) + 2 * w",
    "u = list(s.row)\nif {test}:\n    u.pop(0)\nt = u[0] + len(u)",
    "u = (j * j for j in range(5))\nif {test}:\n    next(u)\nt = next(u)",
    "u = iter(s.row)\nw = ({test}) and next(u)\nt = next(u)",
    "u = iter([0, 1, 2, 3])\nany(j {compare} {x} for j in u)\nt = len(list(u))",
    "u = iter(range(5))\nw = {x} % 3 in u\nt = next(u, 7)",
    "u = Meter()\nw = u.tick if {test} else 0\nt = u.count",
    "u = Meter()\nw = ({test}) or u or u\nt = u.count",
    "u = Meter()\nw = {x} < {x} < u.tick\nt = u.count",
    "t = int((~vector(s.flags)).sum())",
    "t = int((vector(s.flags) + vector(s.flags)).sum())",
    "t = int(vector(s.row).argmax())",
    "u = set([7])\nu.update({{s.a * 8, s.b * 16, 64, 3, 35, 67}})\nt = list(u)[1]",
    "t = next(iter({{s.a * 8 + 8, s.b * 8, 1}}))",
    "u = {{s.a: 1, s.b: 2}}\nt = len(u) + sum(u.values())",
    "u = {{}}\nw = u.setdefault(1, 2) if {test} else 0\nt = len(u)",
    "u = collections.defaultdict(int)\nw = u['key'] if {test} else 0\nt = len(u)",
    "t = collections.Counter(s.row).most_common(1)[0][0]",
    "u = collections.deque([1, 2, 3])\nu.rotate({x})\nt = u[0]",
    "u = [2, {x}, {x}]\nheapq.heapify(u)\nif {test}:\n    heapq.heappop(u)\nt = u[0]",
    "t = 0\ndef bump():\n    nonlocal t\n    t += 1\n    return t\nw = bump() if {test} else 0",
    "u = w = [1]\nif {test}:\n    w += [2]\nt = len(u)",
    "u, w = [0], [5]\n(u if {test} else w).append(1)\nt = len(u)",
    "u = [[0]] * 2\nif {test}:\n    u[0][0] = 3\nt = u[1][0]",
    "u = []\nall(u.append(j) or j for j in s.row)\nt = len(u)",
    "u = [1, 2, 3]\nif {test}:\n    del u[0]\nt = u[0]",
    "t = 0\ntry:\n    t = 6 // {x}\nexcept ZeroDivisionError:\n    t = 1\nfinally:\n    t += 1",
    "t = 4\nwith suppress(IndexError):\n    t = [1, 2][{x} + 1]",
    "t = max(range(3), key=lambda j: s.row[j % 2])",
    "t = sorted([0, 1, 2], key=lambda j: j {compare} {x})[0]",
    "u = [lambda: j + {x} for j in range(3)]\nt = u[0]()",
    "t = round({x} / 2) + int(-{x} / 2)",
    "t = math.gcd({x}, 4) + math.floor({x} / 2)",
    "t = operator.sub({x}, {x}) + operator.not_({x})",
    "t = len(list(itertools.takewhile(bool, s.row)))",
    "t = len([key for key, _ in itertools.groupby([*s.row, s.a])])",
    "t = len(f'{{s.a}}{{s.flags[0]}}')",
    "t = triangle({x}) + (type({x}) is bool)",
    "t = (s.flags[0] & s.flags[1]) + (s.flags[0] is True) + -({x} > 0)",
]
IDIOM_FIELDS = {
    "a": ("Int(-1, 2)", ["-1", "0", "1", "2"]),
    "b": ("Int(0, 2)", ["0", "1", "2"]),
    "row": ("Array([Int(0, 1)] * 2)", ["[0, 1]", "[1, 0]", "[1, 1]"]),
    "flags": ("Array([Bool()] * 2)", ["[False, True]", "[False, False]"]),
}
IDIOM_USES = [
    *("s.a = t % 4 - 1", "s.b = (s.b + t) % 3", "s.flags[t % 2] ^= True"),
    "require(t % 3 != {k})\ns.b = (s.b + 1) % 3",
]
IDIOM_EDITS = ["s.a += {step}", "s.row.reverse()", "s.b = 2 - s.b"]
# Each is true at one point or a few, among up to a million.
NEEDLES = [
    *("s.x * s.y", "s.x * s.x + s.y", "(31 * s.x + 17 * s.y) % 1009", "s.x * s.y % 997 + s.x"),
    *("s.x * 1000 - s.y", "s.x // 3 * s.y", "(s.x, s.y)", "abs(s.x * s.x - s.y * s.y)"),
]

_TOP = MAX_FIELD_MAGNITUDE
EXTREME_FIELDS = {
    "high": (f"Int({_TOP - 2}, {_TOP})", [f"{_TOP}", f"{_TOP - 1}"]),
    "low": (f"Int({-_TOP}, {2 - _TOP})", [f"{-_TOP}", f"{2 - _TOP}"]),
    "wide": (f"Int({-_TOP}, {_TOP})", [f"{_TOP}", f"{-_TOP}"]),
    "n": ("Int(0, 3)", ["0", "1", "3"]),
}
EXTREME_MOVES = [
    *("s.high += {step}", "s.low -= {step}", "s.wide = -s.wide", "s.wide += s.wide"),
    *["s.n = ({vast}) % 7 % 4", "require(({vast}) {compare} ({vast}))\ns.n += {step}"] * 3,
    *["if ({vast}) {compare} 0:\n    s.n = (s.n + 1) % 4\nelse:\n    s.high += {step}"] * 2,
]

COLLECTION_FIELDS = {
    "pile": ("List(Int(0, 2), 2)", ["[]", "[1]", "[2, 0]"]),
    "pegs": ("Array([List(OneOf(1, 2), 2)] * 2)", ["[[2, 1], []]", "[[1], [2]]"]),
    "held": ("Set(['a', 'b', None, (0, 1), Suit.RED])", ["[]", "['b']", "[None, (0, 1)]"]),
    "mark": ("OneOf('a', 'b', None, (0, 1), Suit.RED)", ["None", "'a'", "Suit.RED"]),
    "n": ("Int(0, 2)", ["0", "1"]),
}
COLLECTION_MOVES = [
    *["s.pile.append({item})", "require(s.pile)\ns.n = s.pile.pop()"] * 2,
    "require(s.pile)\ns.pile.pop(0)",
    "s.pile.insert(0, {item})",
    "require(1 in s.pile)\ns.pile.remove(1)",
    "s.pile = s.pile[1:] + [{item}]",
    "s.pile = [j for j in s.pile if j != {item}]",
    "s.pile += s.pile",
    "s.pile.reverse()",
    "s.pile.sort()",
    "del s.pile[{k}:]",
    "require(len(s.pile) > 1 and s.pile[-1] {compare} s.pile[0])\ns.pile.clear()",
    "if s.pile:\n    s.pile[-1] = (s.pile[-1] + sum(s.pile) + 1) % 3",
    "require(s.pile {compare} [{k}])\ns.n = s.pile.count({k})",
    "require(s.pegs[0])\ns.pegs[1].append(s.pegs[0].pop())",
    "u = s.pegs[s.n % 2]\nrequire(u)\ns.pegs[1 - s.n % 2].insert(0, u.pop())",
    "s.pegs[0], s.pegs[1] = s.pegs[1], s.pegs[0]",
    *["s.held.add({token})", "s.held ^= {{{token}}}"] * 2,
    "s.held.discard(s.mark)",
    "require(s.mark not in s.held)\ns.held.add(s.mark)",
    "u = {token}\nrequire(u in s.held)\ns.held.remove(u)\ns.mark = u",
    "s.held = s.held & {{{token}, {token}}} | {{s.mark}}",
    "require(s.held {compare} {{{token}, {token}}})\ns.n = (s.n + 1) % 3",
    "s.held -= {{{token}, 'other'}}\ns.n = len(s.held)",
    "s.held.add('other')",
    "s.mark = {token}",
    "s.mark = {token} if s.mark is None else None",
    "require(isinstance(s.mark, tuple))\ns.n = s.mark[1]",
]
COLLECTION_PROBES = [
    *("list(s.pile)", "len(s.pile)", "len(s.held)", "({token} in s.held)", "(s.mark == {token})"),
    *("s.n", "list(s.pegs[1])"),
]

DATA_FIELDS = {
    "pile": ("Data()", ["[]", "[1]", "[2, 0]"]),
    "stock": ("Data()", ["{{}}", "{{'a': [1], None: []}}"]),
    "pawn": ("Data()", ["Pawn(0, [])", "Pawn(1, [{{'a'}}])"]),
    "share": ("Data()", ["Fraction(1, 2)", "1", "10**30"]),
    "n": ("Int(0, 2)", ["0", "1"]),
}
DATA_MOVES = [
    "require(len(s.pile) < 2)\ns.pile.append({item})",
    "require(s.pile)\ns.n = s.pile.pop()",
    "s.pile = s.pile[::-1]",
    "s.stock.setdefault({token}, [])",
    "s.stock[{token}] = [{item}]",
    "s.stock.pop({token}, None)",
    "for u in s.stock.values():\n    u[:] = [1][len(u):]",
    "s.stock['b'] = s.pile\ns.pile = list(s.pile[:1])",
    "s.pawn.at = (s.pawn.at + {step}) % 3",
    "require(not s.pawn.bag)\ns.pawn.bag.append({{{token}}})",
    "require(s.pawn.bag)\ns.pawn.bag[0] ^= {{{token}}}",
    "s.pawn = Pawn(s.n, [])",
    "s.share = 1 / Fraction(s.share) if s.share else 1",
    "require(Fraction(1, 4) < s.share < 3)\ns.share *= Fraction({digit}, 2)",
    "s.n += {step}",
]
DATA_PROBES = [
    *("s.pile", "len(s.stock)", "({token} in s.stock)", "s.pawn.at", "len(s.pawn.bag)"),
    *("str(s.share)", "s.n"),
]

REARRANGEMENTS = [
    *(f"s.row[:{count}] = s.row[:{count}][::-1]" for count in (2, 3, 4)),
    *("s.row[1:3] = s.row[1:3][::-1]", "s.row[2:] = s.row[2:][::-1]"),
    *("s.row = s.row[1:] + s.row[:1]", "s.row[:3] = s.row[1:3] + s.row[:1]"),
]

LARGE_SHAPES = [
    (
        {"row": ("Permutation(range(6))", ["[3, 0, 5, 1, 4, 2]"]), "at": ("Int(0, 2)", ["0", "2"])},
        [
            *("s.at = (s.at + {step}) % 3", "s.row = s.row[1:] + s.row[:1]", "s.at += {step}"),
            "s.row[s.at], s.row[s.at + 1] = s.row[s.at + 1], s.row[s.at]",
            "s.row[: s.at + 3] = s.row[: s.at + 3][::-1]",
            "j = s.row.index(0)\ns.row[j], s.row[j - 2] = s.row[j - 2], s.row[j]",
            "require(s.row[{cell}] != {digit})\ns.row[3], s.row[5] = s.row[5], s.row[3]",
        ],
    ),
    (
        {
            "row": ("Array([Int(0, 3)] * 5)", ["[0] * 5", "[1, 3, 0, 2, 0]"]),
            "at": ("Int(0, 2)", ["0"]),
        },
        [
            *("s.at = (s.at + {step}) % 3", "s.row = s.row[1:] + s.row[:1]"),
            *("s.row[{cell}] += {step}", "s.row[s.at] = (s.row[s.at] + 1) % 4"),
            "s.row[{cell}] -= 1\ns.row[{cell}] += 1",
            "require(s.row[{cell}] {compare} s.row[{cell}])\ns.row[{cell}] = {k}",
            "require(s.row[{cell}] == {k} and s.at != {k})\ns.row[4] = (s.row[4] + 1) % 4",
        ],
    ),
]

# Each is the body of a move of piece i, which treats all the pieces alike.
SYMMETRIC_MOVES = [
    *("s.piece[i] += {step}", "s.piece[i] = (s.piece[i] + 1) % 3"),
    "require(s.piece[i] + 1 not in s.piece)\ns.piece[i] += 1",
    "require(s.piece[i] == {k})\ns.piece[i] = {k}\ns.lamp = not s.lamp",
    "require(s.lamp == (s.piece[i] == {k}))\ns.piece[i] = {k}",
    "require(s.piece.count(s.piece[i]) == 1)\ns.piece[i] = 2 - s.piece[i]\ns.lamp = True",
]
