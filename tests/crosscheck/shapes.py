"""Random state fields, and the names by which generated code reaches their parts."""

from dataclasses import dataclass, field
from typing import NamedTuple

WIDE_STEP = 250_000_000
_MAX_STATES = 100


class Cell(NamedTuple):
    """One variable. Its kind is int, bool, word, sparse, wide or tile (of a Permutation)."""

    code: str
    kind: str
    values: tuple


class Row(NamedTuple):
    """An array of like cells."""

    code: str
    cells: list[Cell]


@dataclass
class Shape:
    declarations: dict[str, str] = field(default_factory=dict)
    cells: list[Cell] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    grids: list[str] = field(default_factory=list)
    size: int = 1

    def of_kind(self, *kinds):
        return [cell for cell in self.cells if cell.kind in kinds]

    def add_scalar(self, name, declaration, kind, values):
        self.declarations[name] = declaration
        self.cells.append(Cell(f"s.{name}", kind, tuple(values)))
        self.size *= len(values)

    def add_array(self, name, length, declaration, kind, values):
        self.declarations[name] = f"Array([{declaration}] * {length})"
        self._add_row(f"s.{name}", length, kind, values)
        self.size *= len(values) ** length

    def add_grid(self, name, declaration, kind, values):
        self.declarations[name] = f"Array(Array([{declaration}] * 2) for _ in range(2))"
        self.grids.append(f"s.{name}")
        for index in range(2):
            self._add_row(f"s.{name}[{index}]", 2, kind, values)
        self.size *= len(values) ** 4

    def add_permutation(self, name, values):
        self.declarations[name] = f"Permutation({values!r})"
        self._add_row(f"s.{name}", len(values), "tile", values)
        self.size *= 6 if len(values) == 3 else 24

    def _add_row(self, code, length, kind, values):
        cells = [Cell(f"{code}[{index}]", kind, tuple(values)) for index in range(length)]
        self.rows.append(Row(code, cells))
        self.cells += cells

    def random_state(self, rng):
        """Values by field name. They are drawn cell by cell, except for permutations."""
        values = {cell.code: rng.choice(cell.values) for cell in self.cells}
        for code, cells in self.rows:
            if cells[0].kind == "tile":
                values[code] = rng.sample(cells[0].values, len(cells))
            else:
                values[code] = [values[cell.code] for cell in cells]
        for code in self.grids:
            values[code] = [values[f"{code}[0]"], values[f"{code}[1]"]]
        return {name: values[f"s.{name}"] for name in self.declarations}


def scalar(rng, kind, most=6):
    """A declaration, its kind and its values."""
    if kind == "int":
        low = rng.choice([0, 0, 0, 1, -1, -3, -7])
        high = low + rng.randint(1, most - 1) - (rng.random() < 0.03)
        return f"Int({low}, {high})", kind, range(low, high + 1)
    if kind == "bool":
        return "Bool()", kind, (False, True)
    if kind == "wide":
        low = rng.choice([0, 0, -2 * WIDE_STEP])
        return f"Int({low}, {low + 10**9})", kind, range(low, low + 10**9 + 1, WIDE_STEP)
    pool = ["red", "green", "左", "b c", ""] if kind == "word" else [-5, 0, 2, 3, 7, 1000]
    values = rng.sample(pool, rng.randint(2, min(4, most)))
    return f"OneOf(*{values!r})", kind, values


def mixed_shape(rng, is_wide):
    """Tracing takes most of the cross-check's time, and grows with the number of states."""
    while True:
        shape = _any_shape(rng, is_wide)
        if shape.size <= _MAX_STATES:
            return shape


def _any_shape(rng, is_wide):
    shape = Shape()
    if is_wide:
        shape.add_scalar("far", *scalar(rng, "wide"))
    for name in rng.sample(["a", "b", "c", "d", "水"], rng.choice([1, 2, 2, 3, 3, 4])):
        if shape.size * 4 > _MAX_STATES:
            break
        form = rng.random()
        if form < 0.55:
            kind = rng.choice(["int", "int", "int", "bool", "word", "sparse"])
            shape.add_scalar(name, *scalar(rng, kind, most=7))
        elif form < 0.77:
            kind = rng.choice(["int", "int", "bool", "word", "sparse"])
            shape.add_array(name, rng.randint(2, 3), *scalar(rng, kind, most=3))
        elif form < 0.87:
            shape.add_grid(name, *scalar(rng, rng.choice(["int", "bool"]), most=2))
        else:
            tiles = [[0, 1, 2], [1, 2, 3], [0, 1, 2, 3], [7, -1, 3], ["x", "y", "z"]]
            shape.add_permutation(name, rng.choice(tiles))
    return shape


def flat_shape(rng, kinds, most):
    shape = Shape()
    for name in "abcdefg"[: rng.randint(2, most)]:
        shape.add_scalar(name, *scalar(rng, rng.choice(kinds), most=4))
    return shape
