"""Random Python expressions over a state `s`. None raises, whatever the state."""

from tests.crosscheck.shapes import WIDE_STEP

HELPERS = """\
TABLE = [2, -1, 0, 3]

def clamp(value, low, high):
    if value < low:
        return low
    return high if value > high else value

def first_positive(values):
    for index, value in enumerate(values):
        if value > 0:
            return index
    return -1

def halvings(value):
    return 0 if value <= 0 else 1 + halvings(value // 2)

def kind_of(value):
    return 2 if isinstance(value, bool) else 1 if type(value) is int else 0
"""

# {i} is an integer, {b} a condition, {k} a constant, {n} a constant other than 0, {x} an integer
# variable, {any} any small variable and {v} one of its values, {row} an array and {r} one of its
# values, {nums} an array of integers, {at} an index into {row} that depends on the state.
INTEGERS = [
    "({i} + {i})",
    "({i} - {i})",
    "({x} * {x})",
    "({k} * {i})",
    "(-{i})",
    "({i} // {n})",
    "({i} % {n})",
    "({i} // ({x} or {n}))",
    "({i} % ({x} or {n}))",
    "({k} // {same} if {same} else {k})",
    "divmod({i}, {n})[{bit}]",
    "min({i}, {i})",
    "max({i}, {i}, {k})",
    "max([{i}, {i}], key=abs)",
    "abs({i})",
    "({x} ** 2)",
    "({x} & {x})",
    "({x} ^ {k})",
    "({x} | 1)",
    "({x} >> 1)",
    "(~({x} + 0))",
    "({i} if {b} else {i})",
    "({i} or {i})",
    "({i} and {i})",
    "int({b})",
    "({b} + {b})",
    "sum([{i}, {b}, {k}])",
    "sum(j for j in range({i} % 4))",
    "sorted([{i}, {i}, {k}])[1]",
    "TABLE[{i} % 4]",
    "TABLE[{i} % 4 - 4]",
    "({i}, {i})[bool({b})]",
    "{{{v}: {k}}}.get({any}, {k})",
    "{mapping}[{choice}]",
    "{{0: {k}, 1: {k}, 2: {k}}}[{i} % 3]",
    "len({{{x}, {x}, {k}}})",
    "len(str({any}))",
    "clamp({i}, -1, 2)",
    "first_positive([{i}, {i}])",
    "halvings({x})",
    "(lambda t: t - {k})({i})",
    "{row}.count({r})",
    "({row}.index({r}) if {r} in {row} else -1)",
    "len([t for t in {row} if t != {r}])",
    "len(set({row}))",
    "len({{t for t in {row} if t != {r}}} | {{{r}}})",
    "([j for j, t in enumerate({row}) if t == {r}] or [5])[{bit} - 1]",
    "([t + {k} for t in {nums} if t {compare} {k}] + [{k}, 0])[{bit}]",
    "max((t for t in {nums} if {b} if t), default={k})",
    "sum([6 // t for t in {nums} if t])",
    "sum({nums})",
    "max({nums})",
    "min({nums}[1:])",
    "sorted({nums})[-1]",
    "{nums}[{i} % 2]",
    "sum(j * t for j, t in enumerate({nums}))",
    "sum({grid}[{i} % 2])",
    "{grid}[{i} % 2][{i} % 2]",
    "sum(map(sum, zip(*{grid})))",
]
CONDITIONS = [
    *["({i} {compare} {i})"] * 4,
    *["({any} {equal} {v})"] * 3,
    "({k} {compare} {i} {compare} {i})",
    "({b} and {b})",
    "({b} or {b})",
    "(not {b})",
    "(not {i})",
    "({b} {equal} {b})",
    "({b} ^ {b})",
    "bool({i})",
    "({any} in {{{v}, {k}}})",
    "({any} not in ({v}, 'other'))",
    "({i} in range({k}, 3))",
    "({i} in [{i}, {k}])",
    "(({i}, {i}) {compare} ({k}, {i}))",
    "(({any}, {x}) in {{({v}, 0), ({v}, 1)}})",
    "any([{b}, {b}])",
    "all(t {compare} {k} for t in ({i}, {i}))",
    "({r} in {row})",
    "({bit} in [j for j, t in enumerate({row}) if t != {r}])",
    "([t for t in {row} if t != {r}] {equal} [{r}])",
    "({row}[{at}] {equal} {r})",
    "({row} {equal} {row}[::-1])",
    "({row}[:2] {equal} ({r}, {r}))",
    "({row} {equal} sorted({row}))",
    "any(t == u for t, u in zip({row}, {row}[1:]))",
    "all(t {compare} {k} for t in {nums})",
    "({grid}[0] {equal} {grid}[1])",
    "({wide} {compare} {far})",
    "({wide} + {x} {compare} {far})",
]
# These would see through a symbolic value, so the tracer must run them on concrete ones.
REVEALING = [
    "({b} is True)",
    "({any} is not None)",
    "isinstance({any}, int)",
    "(kind_of({any}) == 1)",
]


class Missing(Exception):
    """The template needs a kind of field that the state lacks."""


class Writer:
    def __init__(self, rng, shape, is_revealing=False):
        self.rng = rng
        self.shape = shape
        self.is_revealing = is_revealing
        self.locals = []  # names of the integers in scope

    def integer(self, depth=2):
        if depth > 0 and self.rng.random() < 0.75:
            return self.fill(INTEGERS, depth - 1)
        if self.rng.random() < 0.2:
            return self.rng.choice([*self.locals, self.constant()])
        return self.variable()

    def condition(self, depth=2):
        if self.is_revealing and depth > 0 and self.rng.random() < 0.3:
            return self.fill(REVEALING, depth - 1)
        return self.fill(CONDITIONS if depth > 0 else CONDITIONS[:7], depth - 1)

    def constant(self):
        return f"({self.rng.randint(-2, 3)})"

    def variable(self):
        """A small integer that is read from one variable."""
        cell = self.rng.choice(self.shape.cells)
        if cell.kind == "wide":
            return self.rng.choice([f"({cell.code} // {WIDE_STEP})", f"({cell.code} % 3)"])
        if isinstance(cell.values[0], str):
            return f"int({cell.code} == {self.rng.choice(cell.values)!r})"
        return f"({cell.code} % 7)" if max(cell.values) > 9 else cell.code

    def fill(self, templates, depth):
        while True:
            try:
                return self.rng.choice(templates).format_map(_Blanks(self, depth))
            except Missing:
                continue


class _Blanks(dict):
    """The blanks of one template. Those that name a field keep it for the whole template."""

    def __init__(self, writer, depth):
        self.writer = writer
        self.depth = depth
        self.rng = writer.rng
        self.shape = writer.shape
        self.chosen = {}

    def pick(self, role, choices):
        if not choices:
            raise Missing
        return self.chosen.setdefault(role, self.rng.choice(choices))

    def cell(self, *kinds):
        return self.pick(kinds, self.shape.of_kind(*kinds))

    def small(self):
        return self.cell("int", "bool", "word", "sparse", "tile")

    def scalar(self):
        return self.cell("int", "bool", "word", "sparse")

    def choice(self):
        """A cell that stays within its values even in the middle of a move."""
        return self.cell("bool", "word", "sparse")

    def row(self):
        return self.pick("row", self.shape.rows)

    def rows_of(self, *kinds):
        return self.pick(kinds, [row for row in self.shape.rows if row.cells[0].kind in kinds])

    def __missing__(self, blank):
        return _BLANKS[blank](self)


_BLANKS = {
    "i": lambda b: b.writer.integer(b.depth),
    "b": lambda b: b.writer.condition(b.depth),
    "x": lambda b: b.writer.variable(),
    "same": lambda b: b.pick("same", [b.writer.variable()]),
    "k": lambda b: b.writer.constant(),
    "n": lambda b: f"({b.rng.choice([2, 3, -2, -3])})",
    "bit": lambda b: b.rng.randint(0, 1),
    "compare": lambda b: b.rng.choice(["<", "<=", ">", ">=", "==", "!=", "!="]),
    "equal": lambda b: b.rng.choice(["==", "!="]),
    "any": lambda b: b.small().code,
    "v": lambda b: repr(b.rng.choice(b.small().values)),
    "mapping": lambda b: repr({value: b.rng.randint(-1, 2) for value in b.choice().values}),
    "row": lambda b: b.row().code,
    "r": lambda b: repr(b.pick("r", b.row().cells[0].values)),
    "at": lambda b: f"{b.writer.integer(b.depth)} % {len(b.row().cells)}",
    "nums": lambda b: b.rows_of("int", "bool").code,
    "grid": lambda b: b.pick("grid", b.shape.grids),
    "wide": lambda b: b.cell("wide").code,
    "far": lambda b: b.rng.choice(b.cell("wide").values) + b.rng.choice([0, 0, 1, -1]),
    # What statements write to.
    "step": lambda b: b.rng.choice([*b.writer.locals, "1", "(-1)"]),
    "stride": lambda b: WIDE_STEP,
    "int": lambda b: b.cell("int").code,
    "low": lambda b: f"({b.cell('int').values[0]})",
    "high": lambda b: f"({b.cell('int').values[-1]})",
    "size": lambda b: len(b.cell("int").values),
    "other": lambda b: b.pick("other", b.shape.of_kind("int")).code,
    "bool": lambda b: b.cell("bool").code,
    "cell": lambda b: b.scalar().code,
    "value": lambda b: repr(b.rng.choice(b.scalar().values)),
    "values": lambda b: repr(list(b.scalar().values)),
    "count": lambda b: len(b.scalar().values),
    "choice": lambda b: b.choice().code,
    "choices": lambda b: repr(list(b.choice().values)),
    "span": lambda b: len(b.choice().values),
    "ints": lambda b: b.rows_of("int").code,
    "flags": lambda b: b.rows_of("bool").code,
}
