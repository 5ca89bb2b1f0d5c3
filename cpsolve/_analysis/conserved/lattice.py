"""Finds conserved sums, exact or modulo any number, by elimination over the integers.

Every plan adds a whole-number combination of the moves' changes to the features. If the gap
between start and goal is no such combination, the step where elimination fails gives the weights.
"""

from collections.abc import Iterable
from math import gcd

from cpsolve._analysis.conserved.quantity import Feature, Quantity, Vector

Row = dict[int, int]


class Lattice:
    """The combinations of some vectors, kept in echelon form."""

    def __init__(self, features: Iterable[Feature]) -> None:
        self._features = list(features)
        self._column = {feature: column for column, feature in enumerate(self._features)}
        self._rows: dict[int, Row] = {}  # by first column; never edited, so copies can share them
        self._periods: Row = {}  # multiples of one column that it holds; they keep numbers small

    def copy(self) -> "Lattice":
        twin = Lattice(())
        twin._features, twin._column = self._features, self._column
        twin._rows, twin._periods = dict(self._rows), dict(self._periods)
        return twin

    def add(self, vector: Vector) -> None:
        row = self._row(vector)
        single = dict(row) if len(row) == 1 else {}
        while row:
            first = min(row)
            pivot = self._rows.setdefault(first, row)
            if pivot is row:
                break
            self._subtract(row, pivot, first)
            if first in row:  # a smaller remainder, as in Euclid's algorithm
                self._rows[first], row = row, dict(pivot)
        for column, amount in single.items():
            self._periods[column] = gcd(amount, self._periods.get(column, 0))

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
            self._subtract(row, pivot, first)
        return None

    def _row(self, vector: Vector) -> Row:
        return {self._column[feature]: amount for feature, amount in vector.items() if amount}

    def _subtract(self, row: Row, pivot: Row, first: int) -> None:
        factor = row[first] // pivot[first]
        for column, amount in pivot.items():
            left = row.get(column, 0) - factor * amount
            if column != first and column in self._periods:
                left %= self._periods[column]
            if left:
                row[column] = left
            else:
                row.pop(column, None)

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
