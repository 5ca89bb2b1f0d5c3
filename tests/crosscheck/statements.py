"""Random bodies of moves. The blanks are those of `expressions`."""

from textwrap import indent

# Most edits keep a field in range, so that the puzzle has somewhere to go.
EDITS = [
    *["{int} += {step}"] * 3,
    *["{int} = ({int} + {step} - {low}) % {size} + {low}"] * 2,
    "{int} = ({int} + {i}) % {size} + {low}",
    # Two variables and a negative sign, so that rounding is the solver's work and not a table's.
    *["{int} = ({x} - {int} - {x} - 1) // {n} % {size} + {low}"] * 2,
    "{int} = ({int} - {x} - {x} - 1) % {size} + {low}",
    "{int} = {i}",
    "{int} -= {b}",
    "{int} = clamp({int} + {i}, {low}, {high})",
    "{int} = {high} + {low} - {int}",
    "{int}, {other} = {other}, {int}",
    "amount = min({other}, {high} - {int})\n{other} -= amount\n{int} += amount",
    "if (t := {int} + {step}) <= {high}:\n    {int} = t",
    "while {int} < {high} and {b}:\n    {int} += 1",
    "for _ in range({i} % 3):\n    {int} += {step}",
    *["{bool} = not {bool}"] * 2,
    "{bool} ^= True",
    "{bool} = {b}",
    "{bool} |= {b}",
    "{cell} = {value}",
    "{cell} = {value} if {b} else {value}",
    *["{choice} = {choices}[({choices}.index({choice}) + {step}) % {span}]"] * 2,
    "{cell} = {values}[{i} % {count}]",
    "{row}[0], {row}[-1] = {row}[-1], {row}[0]",
    "t = {at}\n{row}[0], {row}[t] = {row}[t], {row}[0]",
    *["{row} = {row}[1:] + {row}[:1]"] * 2,
    *["{row}[:2] = {row}[:2][::-1]"] * 2,
    "t = 1 + {at}\n{row}[:t] = reversed({row}[:t])",
    "kept = [t for t in {row} if t != {row}[0]]\n"
    "{row} = kept + [{row}[0]] * (len({row}) - len(kept))",
    "u = w = 0\nfor j, t in enumerate({row}):\n    if t == {r}:\n        u, w = j, {k}\n"
    "        continue\n    if {b}:\n        u += 1\n    elif {b}:\n        w -= u\n"
    "{int} = (u + w) % {size} + {low}",
    "found = []\nfor j, t in enumerate({row}):\n    if t != {r}:\n        found.append(j)\n"
    "found.append({k})\n{int} = (len(found) + found[{bit} - 1]) % {size} + {low}",
    "met = set()\nfor t in {row}:\n    if {b}:\n        met.add(t)\n"
    "require({r} not in met or len(list(met)) > 1)",
    "{row}.reverse()",
    "{row}.sort()",
    "{row} = sorted({row}, reverse=True)",
    "{row}[{at}] = {r}",
    "if {r} in {row}:\n    t = {row}.index({r})\n"
    "    {row}[t - 1], {row}[t] = {row}[t], {row}[t - 1]",
    "{ints}[{i} % 2] += {step}",
    "{flags}[{i} % 2] ^= True",
    "{flags} = [not t for t in {flags}]",
    "for j, t in enumerate({row}):\n    if t == {r}:\n        continue\n"
    "    {row}[j] = {r}\n    break\nelse:\n    require({b})",
    "{grid}[0] = {grid}[1]\n{grid}[1].reverse()",
    "{grid}[0], {grid}[1] = {grid}[1], {grid}[0]",
    "{grid} = list(zip(*{grid}))",
    "line = {grid}[{i} % 2]\nline[0], line[1] = line[1], line[0]",
    *["{wide} += {step} * {stride}"] * 5,
    "{wide} = min({wide} + {stride}, {far})",
    "{wide} = {far}",
    "{wide} = 2 * {stride} - {wide}",
    "{wide} = {wide} // (2 * {stride}) * {stride}",
    "{wide} = ({wide} + {x} * {stride}) % (2 * {stride})",
]
# EDIT stands for the lines of another statement.
CONTROL = [
    *["require({b}, 'a reason')\nEDIT"] * 3,
    "EDIT\nrequire({b})",
    "if {b}:\n    EDIT",
    "if {b}:\n    EDIT\nelse:\n    EDIT",
    "if {b}:\n    EDIT\nelif {b}:\n    require({b})\nelse:\n    EDIT",
    "if {b}:\n    return\nEDIT",
    "for _ in range(2):\n    EDIT",
    "def inner():\n    EDIT\ninner()",
]
REVEALING = [
    "match {any}:\n    case {v}:\n        EDIT\n    case _:\n        EDIT",
    "match {x}:\n    case int(t) if t > 0:\n        EDIT\n    case 0 | -1:\n        EDIT",
    "match {row}:\n    case [{r}, *_]:\n        EDIT\n    case _:\n        EDIT",
    "match {b}:\n    case True:\n        EDIT",
    "try:\n    t = 6 // {x}\nexcept ZeroDivisionError:\n    EDIT\nelse:\n    EDIT",
    "try:\n    t = TABLE[{i}]\nexcept IndexError:\n    t = 0\nif t >= 0:\n    EDIT",
    "try:\n    {row}.index({r})\nexcept ValueError:\n    EDIT\nfinally:\n    EDIT",
    "try:\n    require({b})\nexcept:\n    EDIT",
    "try:\n    t = {{{v}: 1}}[{any}]\nexcept Exception:\n    EDIT",
]


def statement(writer, depth=1):
    rng = writer.rng
    if depth <= 0 or rng.random() < 0.45:
        return writer.fill(EDITS, rng.choice([0, 1, 1, 2]))
    templates = REVEALING if writer.is_revealing and rng.random() < 0.6 else CONTROL
    lines = []
    for line in writer.fill(templates, rng.choice([0, 1, 1, 2])).splitlines():
        if line.endswith("EDIT"):
            line = indent(statement(writer, depth - 1), line.removesuffix("EDIT"))
        lines.append(line)
    return "\n".join(lines)


def mixed_body(writer):
    count = writer.rng.choice([1, 1, 1, 2])
    return "\n".join(statement(writer, writer.rng.choice([1, 1, 2])) for _ in range(count))


def strips_body(writer):
    """Preconditions and effects on single values, with now and then a conditional effect."""
    rng, cells = writer.rng, writer.shape.cells
    changed = rng.sample(cells, rng.choice([1, 1, 2]))
    needs, effects = [], []
    for cell in cells:
        old, new = rng.sample(cell.values, 2)
        if rng.random() < (0.6 if cell in changed else 0.8 / len(cells)):
            needs.append(f"require({cell.code} == {old!r})")
        if cell in changed:
            effects.append(f"{cell.code} = {new!r}")
    if rng.random() < 0.15:
        effects.insert(0, writer.fill(["if {any} == {v}:\n    {cell} = {value}"], 0))
    return "\n".join(needs + effects)


def commuting_body(writer):
    """Each cell goes round a cycle, so order does not matter; or, rarely, it nearly does not."""
    rng, lines = writer.rng, []
    for cell in rng.sample(writer.shape.cells, rng.randint(1, 2)):
        low, size, step = cell.values[0], len(cell.values), rng.choice([1, 1, 2, -1])
        if cell.kind == "bool":
            lines.append(rng.choice([f"{cell.code} = not {cell.code}", f"{cell.code} ^= True"]))
        elif rng.random() < 0.08:
            lines.append(f"{cell.code} += {step}")
        else:
            lines.append(f"{cell.code} = ({cell.code} + {step - low}) % {size} + ({low})")
    if rng.random() < 0.04:
        lines.append(statement(writer))
    return "\n".join(lines)
