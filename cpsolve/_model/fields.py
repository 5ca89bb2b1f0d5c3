"""The kinds of field that a state is made of."""

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import index as as_integer
from typing import Any, TypeVar

from cpsolve._core import limits
from cpsolve._core.errors import ModelError, caller_place

T = TypeVar("T")


def take(items: Iterable[T], most: int, what: str) -> list[T]:
    """The items as a list, refusing an endless or enormous supply before it fills memory."""
    if not isinstance(items, Iterable):
        raise ModelError(f"expected a sequence of {what}, but got {items!r}", caller_place())
    taken = list(islice(items, most + 1))
    if len(taken) > most:
        message = f"more than the limit of {most:,} {what}; make the puzzle smaller"
        raise ModelError(message, caller_place())
    return taken


class Field:
    _width: int  # the number of variables


class Scalar(Field):
    """A field of one variable, which holds each value as a code from `_low` to `_high`."""

    _width = 1
    _low: int
    _high: int
    _meanings: tuple[Any, ...] | None = None  # of the codes, where they are not the values

    def _encode(self, value: Any) -> int | None:
        """The value's code, or None if it is out of range. TypeError for the wrong kind."""
        try:
            number = as_integer(value)
        except TypeError:
            raise TypeError(f"{value!r} is not an integer") from None
        return int(number) if self._low <= number <= self._high else None

    def _decode(self, code: int) -> Any:
        return code if self._meanings is None else self._meanings[code - self._low]


class Int(Scalar):
    """An integer from `low` to `high`, both included."""

    def __init__(self, low: int, high: int) -> None:
        try:
            self._low, self._high = int(as_integer(low)), int(as_integer(high))
        except TypeError:
            message = f"Int({low!r}, {high!r}) needs two integers"
            raise ModelError(message, caller_place()) from None
        if low > high:
            raise ModelError(f"{self} has no values; put the low bound first", caller_place())
        if max(abs(low), abs(high)) > limits.MAX_FIELD_MAGNITUDE:
            message = f"the bounds of an Int must lie within ±{limits.MAX_FIELD_MAGNITUDE:,}"
            raise ModelError(message, caller_place())

    def __repr__(self) -> str:
        return f"Int({self._low}, {self._high})"


class Bool(Scalar):
    """True or False, which may be written 1 or 0."""

    _low, _high, _meanings = 0, 1, (False, True)

    def __repr__(self) -> str:
        return "Bool()"


class OneOf(Scalar):
    """One of the given strings or integers."""

    def __init__(self, *values: str | int) -> None:
        if not values:
            raise ModelError("OneOf needs at least one value", caller_place())
        for value in take(values, limits.MAX_VALUES, "values"):
            if not isinstance(value, str | int):
                hint = (
                    "; unpack a list, as in OneOf(*values)" if isinstance(value, Iterable) else ""
                )
                message = f"values must be strings or integers, but one is {value!r}{hint}"
                raise ModelError(message, caller_place())
        self._values = tuple(dict.fromkeys(values))
        numbers = [value for value in self._values if type(value) is int]
        if (
            len(numbers)
            == len(self._values)
            == max(numbers, default=0) - min(numbers, default=0) + 1
        ):
            self._low, self._high = min(numbers), max(numbers)
            self._codes: dict[Any, int] = {number: number for number in numbers}
        else:
            self._low, self._high, self._meanings = 0, len(self._values) - 1, self._values
            self._codes = {value: code for code, value in enumerate(self._values)}

    def _encode(self, value: Any) -> int | None:
        if isinstance(value, str):
            return self._codes.get(value)
        try:
            return self._codes.get(as_integer(value))
        except TypeError:
            raise TypeError(f"{value!r} is neither a string nor an integer") from None

    def __repr__(self) -> str:
        shown = [*map(repr, self._values[:12]), *(["..."] if len(self._values) > 12 else [])]
        return f"OneOf({', '.join(shown)})"


class Array(Field):
    """A fixed number of fields, read and written like a list."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self._items = take(fields, limits.MAX_VARIABLES, "fields")
        self._width = total_width(self._items)
        self._is_flat = all(isinstance(item, Scalar) for item in self._items)


class Permutation(Array):
    """The given values in any order, each once."""

    def __init__(self, values: Iterable[str | int]) -> None:
        listed = take(values, limits.MAX_VARIABLES, "values")
        cell = OneOf(*listed)
        if len(cell._values) < len(listed):
            message = "the values of a Permutation must differ; for repeats use an Array of OneOf"
            raise ModelError(message, caller_place())
        super().__init__([cell] * len(listed))


def total_width(fields: Iterable[Field]) -> int:
    width = 0
    for field in fields:
        if not isinstance(field, Field):
            message = (
                f"{field!r} is not a field; use Int(low, high), Bool(), OneOf(...), "
                "Array(fields) or Permutation(values)"
            )
            raise ModelError(message, caller_place())
        width += field._width
    if width > limits.MAX_VARIABLES:
        message = f"more than the limit of {limits.MAX_VARIABLES:,} fields; make the puzzle smaller"
        raise ModelError(message, caller_place())
    return width


def walk(name: str, field: Field, first: int) -> Iterator[tuple[str, Field, int]]:
    """The field and all inside it, each with its name and the number of its first variable."""
    yield name, field, first
    if isinstance(field, Array):
        for position, item in enumerate(field._items):
            yield from walk(f"{name}[{position}]", item, first)
            first += item._width
