"""Finds conserved sums, exact or modulo any number, by elimination over the integers.

Every plan adds a whole-number combination of the moves' changes to the features. If the gap
between start and goal is no such combination, the step where elimination fails gives the weights.
"""

from collections.abc import Iterable
from math import gcd

from cpsolve._analysis.invariants.quantity import Feature, Quantity, Vector

Row = dict[int, int]


class Lattice:
    """The combinations of some vectors, kept in echelon form."""

    def __init__(self, features: Iterable[Feature]) -> None:
        self._features = list(features)
        self._column = {feature: column for column, feature in enumerate(self._features)}
        self._rows: dict[int, Row] = {}  # by first column; never edited, so copies can share them

    def copy(self) -> "Lattice":
        twin = Lattice(())
        twin._features, twin._column = self._features, self._column
        twin._rows = dict(self._rows)
        return twin

    def in_good_order(self, vectors: Iterable[Vector]) -> list[Vector]:
        """Adding the rows from the bottom up lets each be reduced by those already there."""
        return sorted(filter(None, vectors), key=lambda v: (-min(self._row(v)), len(v)))

    def add(self, vector: Vector) -> None:
        row = self._row(vector)
        while row:
            first = min(row)
            pivot = self._rows.get(first, {})
            if pivot:
                _subtract(row, pivot, first)
            if first in row:  # a new row, or a smaller remainder as in Euclid's algorithm
                self._rows[first], row = self._reduced(row, first), dict(pivot)

    def separating(self, gap: Vector) -> Quantity | None:
        """A sum that every vector conserves and the gap does not, if there is one."""
        row = self._row(gap)
        while row:
            first = min(row)
            pivot = self._rows.get(first)
            if pivot is None:
                return self._exact(first)
            if row[first] % pivot[first]:
                return self._modular(first, row[first])
            _subtract(row, pivot, first)
        return None

    def _row(self, vector: Vector) -> Row:
        return {self._column[feature]: amount for feature, amount in vector.items() if amount}

    def _reduced(self, row: Row, column: int) -> Row:
        """The row less multiples of later ones. Without this the numbers grow out of all bounds."""
        while later := [other for other in row if other > column and other in self._rows]:
            column = min(later)
            _subtract(row, self._rows[column], column)
        return row

    def _exact(self, last: int) -> Quantity:
        weights, _ = self._back_substitute(last, 0)
        common = gcd(*weights.values())
        return Quantity({self._features[c]: weight // common for c, weight in weights.items()})

    def _modular(self, last: int, amount: int) -> Quantity:
        step = abs(self._rows[last][last])
        # The gap's sum has this order. Its least prime factor separates too, and is easier to read.
        order = step // gcd(step, amount)
        prime = next((p for p in range(2, min(order, 1000)) if order % p == 0), order)
        weights, modulus = self._back_substitute(last, step // (order // prime))
        common = gcd(modulus, *weights.values())
        modulus //= common
        reduced = {self._features[c]: w // common % modulus for c, w in weights.items()}
        return Quantity({feature: w for feature, w in reduced.items() if w}, modulus)

    def _back_substitute(self, last: int, modulus: int) -> tuple[Row, int]:
        """Weights, with 1 at `last` up to scale, that make each earlier row sum to 0."""
        weights = {last: 1}
        for first in sorted((column for column in self._rows if column < last), reverse=True):
            row = self._rows[first]
            total = sum(amount * weights.get(column, 0) for column, amount in row.items())
            if total := total % modulus if modulus else total:
                scale = abs(row[first]) // gcd(row[first], total)
                if scale > 1:
                    weights = {column: weight * scale for column, weight in weights.items()}
                    modulus *= scale
                weights[first] = -total * scale // row[first]
        return weights, modulus


def _subtract(row: Row, pivot: Row, first: int) -> None:
    """Leave only a remainder in the pivot's first column."""
    if factor := row[first] // pivot[first]:
        for column, amount in pivot.items():
            if left := row.get(column, 0) - factor * amount:
                row[column] = left
            else:
                del row[column]
