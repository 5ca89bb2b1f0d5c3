"""Everyday Python keeps its meaning in a trace, in every state and with the audit off."""

import pytest

from cpsolve import Array, Bool, Int, List, OneOf, Puzzle, Set
from tests.tracing.comparing import MODES, assert_exact, traced

HELPERS = """
import bisect, copy, enum, functools, heapq, itertools, json, math, operator
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass
from fractions import Fraction
from numpy import array
from cpsolve import require

TABLE, GRID, CELLS = [5, 7, 11], {(0, 0): "a", (1, 2): "b", (2, 1): "c"}, {(0, 1), (2, 2), (1, 0)}
Point = namedtuple("Point", "x y")
Colour = enum.Enum("Colour", "RED GREEN BLUE")

@dataclass
class Box:
    size: int
    def grow(self, more):
        self.size += more
        return self.size

class Meter:
    reads = 0
    @property
    def value(self):
        self.reads += 1
        return self.reads
    def __eq__(self, other):
        return self.value > 0
    def __bool__(self):
        return self.value > 0
    def __getitem__(self, key):
        return self.value
    def __add__(self, other):
        return self.value

def pay(purse):
    if (coin := purse.pop()) > 0:
        return coin
    return 0

def first_full(row):
    for i, x in enumerate(row):
        if x:
            return i
    return -1

def evens(row):
    for x in row:
        if x % 2 == 0:
            yield x

def factorial(n):
    return 1 if n <= 0 else n * factorial(n - 1)

def weigh(first, second=2, *more, scale=1, **named):
    return (first + second + sum(more) + sum(named.values())) * scale

def look_up(index, is_lenient):
    try:
        return TABLE[index]
    except IndexError:
        if is_lenient:
            return 1
        raise

def remembered(x, memo={}):
    if x not in memo:
        memo[x] = x * x
    return memo[x]

@functools.cache
def square(x):
    return x * x
"""

# Each sets `r`. a and b are from 0 to 2, row holds them, and f is a flag.
ON_NUMBERS = """
r = a and b
r = a or b or 7
r = f and a
r = not a
r = 0 < a < b
r = a if f else None
r = (a, b) if f else (b, a)
r = a is None
r = f is True
r = (a > 0) is (b > 0)
r = type(f) is bool and type(a) is int
r = isinstance(a, bool), isinstance(f, int), isinstance(row, list)
r = (a - 2) // (b + 1), (a - 2) % -2
r = a / 2
r = a ** b
r = -a ** 2 + ~b + +f
r = a << b | 1, 5 >> a, (a - 1) & 6, a ^ b
r = f & True, f | False, f ^ f, ~a
r = divmod(a - 5, b + 1)
r = abs(a - b), round(a / 3), int(f), float(a)
r = min(a, b), max(a, b, 1), max(f, a)
r = max(row, key=lambda x: -x), min([], default=a)
r = max(enumerate(row), key=operator.itemgetter(1))
r = sorted(row, reverse=True)
r = sorted([(b, 0), (a, 1)])
r = sorted(range(2), key=lambda i: row[i])
r = sum(x for x in row if x > 1), sum(row, 10), sum([[a], [b]], [])
r = any(row), all(row), any(x == 2 for x in row)
r = [x for x in row if x]
r = [i for i, x in enumerate(row) if x == 1]
r = [i for i, _ in enumerate(x for x in row if x)]
r = {x for x in row}
r = list({a * 8, b * 16, 64, 3})
r = set([7]); r.update({a * 8, b * 16, 64, 3, 35, 67}); r = list(r)
r = {a, 1} | {b}; r = sorted(r), len(r), sum(r), max(r)
r = {a, b} & {1, 2} == {1}, {a} <= {0, b}, {a} < {a, b}, len({a, 2} ^ {b})
r = {0, 8}; r.add(a * 16); r.discard(b * 8); r = list(r)
r = all(x > 0 for x in {a, b}), sum(x + 1 for x in {a, b})
r = []; any(r.append(x) for x in {a * 8, b})
r = frozenset(row) in {frozenset({0, 1})}
r = {x: i for i, x in enumerate(row)}
r = {"a": a, "b": b}["a" if f else "b"]
r = {}; r[a] = 1; r[b] = r.get(b, 0) + 1
r = TABLE[a] + TABLE[-b]
r = GRID.get((a, b), "-")
r = (a, b) in CELLS, (a, b) not in GRID, a in range(1, 3), a in [0, b]
r = row == (1, 2), row == [1, 2], list(row) == (1, 2), row[:1] == (1,)
r = row.count(1), row.index(1) if 1 in row else -1
r = row[::-1] + [a] * b
r = [*row, *reversed(row)]
r = list(zip(row, row[1:])), list(itertools.product(row, repeat=2))
r = list(map(str, row)), list(filter(None, row)), list(map(operator.add, row, row))
r = next((i for i, x in enumerate(row) if x), -1)
r = functools.reduce(operator.mul, row, 1), math.prod(row), math.gcd(a, b)
r = list(itertools.accumulate(row)), list(itertools.chain(row, [f]))
r = [k for k, _ in itertools.groupby(row)]
r = "".join(map(str, row)) == "12", "-".join("xyz"[x] for x in row)
r = f"{a}:{b!r:>3}:{f}:{row}", "%d" % a, "{}".format(b)
r = "abc"[a].upper() * b, "abc"[a:], chr(97 + a) in "ab"
r = json.dumps(list(row))
r = Counter(row).most_common(1)
r = defaultdict(lambda: 4); f and r[a]; r = len(r)
r = deque(row); r.rotate(1); r = list(r)
r = [3]; heapq.heappush(r, a); bisect.insort(r, b)
r = Fraction(a, b + 1)
r = int((~array([f, a > 0])).sum())
r = Point(a, b)._replace(y=1).x, Point(a, b) == (1, 2)
r = list(Colour)[a].name, list(Colour)[a] is Colour.RED
r = Box(a); f and r.grow(b); r = r.size
r = square(a), factorial(b), first_full(row), list(evens(row))
r = weigh(a), weigh(a, b, 1, scale=2, extra=f), weigh(*row, **{"scale": 3})
r = functools.partial(weigh, a)(b)
r = copy.deepcopy(s); r.row[0] = 9; r = r.row, s.row
r = copy.copy(row); r.append(1)
r = getattr(s, "f"), hasattr(a, "real"), a.bit_length()
r = 0; f and (r := a + 1)
r = [(y := x + 1) for x in row if x] and y
r = [1, 1]; f and pay(r); a and pay(r)
r = iter([1, 2, 3]); f and next(r); r = list(r)
r = (x for x in row); any(r); r = list(r)
r = evens([a, b, 0]); a and next(r); r = list(r)
r = Meter(); f and r.value; r = r.reads
r = Meter(); f and r == 1; a and r + 1; b and r[0]; r = r.reads
r = Meter(); (a and not r, b and 1 in [r]); r = r.reads
r = []; f and r.append(a); b and r.append(b)
r = [[0]] * 2; r[0][0] = a
r = [0]; other = r; r += row; r = other
r = [0]; other = r; r = r + row; r = other
r, other = [1], [2]; (r if f else other).append(a)
r = list(row); r.insert(a, 5); r.pop(b); r.remove(r[0]); r.reverse()
r = list(row); r[:1] = [7] * a; del r[-1]; r.sort()
first, *r = [x for x in (3, a, b) if x]
(x, y), r = row, 0; r = x - y
r = [lambda: x for x in row][0]()
len = sum; r = len(row)
r = a; r += 1; r *= b; r //= 2; r -= f
r = 2**70 * a > b, min(2**63 - 1, a) if f else 2**63
import math as m; from math import isqrt; r = m.floor(a / 2) + isqrt(b)
assert a < 3, "never"; r = a
require(a, f"{row} is empty"); r = 6 // a
f or require(a == b); r = a
r = sorted({1} & {f}), sorted({f} & {1, 0})
r = remembered(a) + (2 if f else 3) / (b + 1)
""".strip().splitlines()

ON_NUMBERS += [
    "r = 0\nfor x in row:\n if x == 1: continue\n if x == 2: break\n r += 1\nelse: r += 10",
    "r = 0\nwhile a and r < b: r += 1",
    "r = 0\nwhile True:\n r += 1\n if r > a: break",
    "r = 0\nfor i in range(a):\n for j in range(2):\n  if row[j] == i: break\n  r += 1",
    "if f: r = 1\nelif a: r = 'x'\nelse: r = [b]",
    "if f: x = a\nr = x if f else 5",
    "r = [a]\nfor x in r:\n if x: r.append(x - 1)",
    "r = []\nfor x in row:\n if x: r.append(x)\nfor x in r:\n r[0] = 9",
    "r = set()\nfor x in row:\n if x: r |= {x}\nr = len(r), 1 in r",
    "r = 0\ndef add(x):\n nonlocal r\n r += x\nif f: add(a)\nif b: add(1)",
    "r = {}\nif f: r['k'] = a\nr = list(r.items())",
    "try: r = 6 // a\nexcept ZeroDivisionError: r = -1",
    "try: r = TABLE[a + b]\nexcept (KeyError, IndexError): r = 0\nelse: r += 1\nfinally: r += f",
    "r = 0\ntry:\n if f: r = row.index(2)\n r += 5\nexcept ValueError as error: r = -1",
    "try:\n require(a)\n r = 1\nexcept BaseException: r = 2",
    "try:\n if a > b: raise KeyError(a)\n r = 1\nexcept KeyError as error: r = error.args",
    "match a, f:\n case 0, _: r = 1\n case int(n), True if n > b: r = 2\n case _: r = 3",
    "match row:\n case [0, *rest]: r = rest\n case [x, 1 | 2]: r = x\n case _: r = None",
    "match Box(a):\n case Box(size=1): r = 1\n case Box(size): r = size + 5",
    "def inner(xs):\n yield from xs\nr = list(inner([a, b]))",
    "global LAST\nLAST = a\nr = LAST",
    "if a > b: row[0], row[1] = row[1], row[0]\nr = 0",
    "if f: s.row = [b, a]\nrow[0] = 2\nr = 0",
    "row[row[0] % 2] += 1\ns.f = not s.f\nr = 0",
    "row.sort()\nrow.reverse()\nr = 0",
    "s.row[:] = (x + 1 for x in row)\nr = 0",
    "r = [0.5]\nif f: r[0] = 1.5\nif f: str(r)",
    "r, ones = 0, [1 for x in row if x]\nfor x in ones: r += len(ones[:])",
    "try: r = look_up(a + b, f)\nexcept IndexError: r = 2\nexcept Exception: r = 3",
    "try: text = f'{None if a else 3:3}'; r = 1\nexcept TypeError: r = 2",
    "def items():\n try: yield a; yield b\n finally: r.append(1)\nr = []\nany(items())",
]

# stack holds up to two letters, held is a set of numbers, and at is a cell or None.
ON_COLLECTIONS = """
require(stack); r = stack.pop()
stack.append("a")
stack.append("z")
s.at is None or stack.append("b")
r = len(stack), bool(stack), "a" in stack, stack.count("b")
r = stack == ["a"], stack != ("b", "a"), stack == stack[::-1]
r = stack[-1] if stack else None
r = [x.upper() for x in stack], list(enumerate(stack)), "".join(stack)
r = len(set(stack)) == 1
stack.sort(); stack.insert(0, "b")
s.stack = [x for x in stack if x != "a"]
s.stack = stack[1:] + stack[:1]; stack.clear()
s.stack = ["b" for x in stack]
s.stack += ["a"] * len(held)
"a" in stack and stack.remove("a")
del stack[:1]
held.add(8)
held.add(5)
held.add(False); r = list(held)
held.add(len(stack) * 8)
held.discard(0); r = len(held)
8 in held and held.remove(8)
r = list(held), sum(held), sorted(held), min(held, default=-1)
r = held == {8}, held <= {0, 1}, held.isdisjoint([8]), held.issuperset({0})
r = list(held | {0}), list({0, 8} & held), list(held.copy())
r = list(set(held))
s.held = {0, 8} - held
s.held ^= {8}
s.held = [len(stack) * 8]
require(held); r = held.pop()
held.clear()
r = s.at is None, s.at == (0, 1), s.at in {(1, 1), None}
require(s.at); s.at = (s.at[0] + 1, s.at[1])
s.at = None if stack else (len(held), 1)
require(s.at is not None); x, y = s.at; r = x + y
""".strip().splitlines()


@pytest.fixture
def names():
    found = {"__name__": __name__}
    exec(HELPERS, found)
    return found


def assert_idiom_is_exact(names, fields, start, preamble, idiom, mode):
    """The result is stored as a checksum of its text, so that its type counts too."""
    body = "\n".join(
        [preamble, idiom, "s.out = sum(i * c for i, c in enumerate(repr(r).encode(), 1)) % 9973"]
    )
    exec("def rule(s):\n " + body.replace("\n", "\n "), names)
    p = Puzzle("idiom", **fields, out=Int(0, 9972))
    p.start(**start, out=0)
    p.goal(out=1)
    p.move()(names["rule"])
    assert_exact(traced(p, mode, is_audited=False), ignoring=-1)


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode.name)
@pytest.mark.parametrize("idiom", ON_NUMBERS)
def test_an_idiom_on_numbers(names, idiom, mode):
    fields, start = {"row": Array([Int(0, 2)] * 2), "f": Bool()}, {"row": [0, 0], "f": False}
    assert_idiom_is_exact(names, fields, start, "a, b = row = s.row; f = s.f", idiom, mode)


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: mode.name)
@pytest.mark.parametrize("idiom", ON_COLLECTIONS)
def test_an_idiom_on_lists_and_sets(names, idiom, mode):
    fields = {
        "stack": List(OneOf("a", "b"), 2),
        "held": Set([8, 0]),
        "at": OneOf(None, (0, 1), (1, 1)),
    }
    start = {"stack": [], "held": set(), "at": None}
    assert_idiom_is_exact(names, fields, start, "stack, held, r = s.stack, s.held, 0", idiom, mode)
