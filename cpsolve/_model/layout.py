"""Converts between a puzzle's nested fields and the flat tuple of codes that engines use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from operator import is_not
from typing import Any

from cpsolve._core.errors import ModelError, caller_place
from cpsolve._core.rules import Refusal, State
from cpsolve._model.fields import Array, Field, Permutation, Scalar, walk
from cpsolve._model.state import unknown_field


class Layout:
    def __init__(self, fields: Mapping[str, Field]) -> None:
        self.fields = dict(fields)
        self.names: list[str] = []
        self.scalars: list[Scalar] = []
        self.permutations: dict[str, range] = {}
        self._first: dict[str, int] = {}
        for field_name, field in fields.items():
            self._first[field_name] = len(self.scalars)
            for name, part, first in walk(field_name, field, len(self.scalars)):
                if isinstance(part, Scalar):
                    self.names.append(name)
                    self.scalars.append(part)
                elif isinstance(part, Permutation):
                    self.permutations[name] = range(first, first + part._width)
        # Only an Int, or a OneOf of consecutive integers, has codes that do not start at 0.
        self._coded = [(i, s._meanings) for i, s in enumerate(self.scalars) if s._meanings]

    def decode(self, state: State) -> list[Any]:
        """The value of each variable."""
        values: list[Any] = list(state)
        for index, meanings in self._coded:
            values[index] = meanings[state[index]]
        return values

    def nest(self, values: Sequence[Any], row: Callable[[Iterable[Any]], Any]) -> dict[str, Any]:
        """Arrange one value per variable by field, making each array with `row`."""
        nested = {}
        for name, first in self._first.items():  # a comprehension costs more, on this hot path
            nested[name] = _nested(values, row, self.fields[name], first)
        return nested

    def flatten(self, nested: Mapping[str, Any]) -> list[Any]:
        """The inverse of `nest`."""
        values: list[Any] = []
        for name, field in self.fields.items():
            _flatten_into(values, field, nested[name])
        return values

    def encode_changes(self, state: State, old: list[Any], new: list[Any]) -> State | Refusal:
        """The state whose values went from `old` to `new`. TypeError names a value's wrong kind."""
        codes = list(state)
        refusal = None
        for index, value in changed(old, new).items():
            code = self.encode_one(index, value)
            if code is not None:
                codes[index] = code
            elif refusal is None:
                text = f"{self.names[index]} would be {value!r}, outside {self.scalars[index]}"
                refusal = Refusal("range", text)
        if refusal is None and (name := self.broken_permutation(codes)):
            refusal = Refusal("range", f"{name} would hold a value twice")
        return tuple(codes) if refusal is None else refusal

    def encode_one(self, index: int, value: Any) -> int | None:
        try:
            return self.scalars[index]._encode(value)
        except TypeError as error:
            raise TypeError(f"{self.names[index]} is {self.scalars[index]}, but {error}") from None

    def broken_permutation(self, codes: Sequence[int]) -> str | None:
        for name, cells in self.permutations.items():
            if len(set(codes[cells.start : cells.stop])) < len(cells):
                return name
        return None

    def read_given(self, given: Mapping[str, Any], role: str) -> dict[int, int]:
        """The codes of values given for a start or a goal. None leaves a variable out."""
        codes: dict[int, int] = {}

        def read(name: str, field: Field, first: int, value: Any) -> None:
            if value is None:
                return
            if isinstance(field, Array):
                items = list(value) if isinstance(value, Iterable) else [value]
                if len(items) != len(field._items) or not isinstance(value, Iterable):
                    raise ValueError(f"{name} needs {len(field._items)} values, not {value!r}")
                for position, item in enumerate(field._items):
                    read(f"{name}[{position}]", item, first, items[position])
                    first += item._width
            elif (code := self.encode_one(first, value)) is None:
                raise ValueError(f"{name} is {value!r}, which is out of range for {field}")
            else:
                codes[first] = code

        try:
            for name, value in given.items():
                if name not in self.fields:
                    raise unknown_field(name, self.fields)
                read(name, self.fields[name], self._first[name], value)
            for name, cells in self.permutations.items():
                named = [codes[cell] for cell in cells if cell in codes]
                if len(set(named)) < len(named):
                    raise ValueError(f"{name} holds a value twice, but it is a Permutation")
        except (TypeError, ValueError) as error:
            raise ModelError(f"in the {role}, {error}", caller_place()) from None
        return codes


def changed(old: list[Any], new: list[Any]) -> dict[int, Any]:
    """The variables that were assigned to, with their new values."""
    return dict(compress(enumerate(new), map(is_not, old, new)))


def _nested(
    values: Sequence[Any], row: Callable[[Iterable[Any]], Any], field: Field, first: int
) -> Any:
    if not isinstance(field, Array):
        return values[first]
    if field._is_flat:
        return row(values[first : first + field._width])
    items = []
    for item in field._items:
        items.append(_nested(values, row, item, first))
        first += item._width
    return row(items)


def _flatten_into(values: list[Any], field: Field, value: Any) -> None:
    if not isinstance(field, Array):
        values.append(value)
    elif field._is_flat:
        values += list.copy(value)
    else:
        for item, inner in zip(field._items, list.__iter__(value), strict=True):
            _flatten_into(values, item, inner)
