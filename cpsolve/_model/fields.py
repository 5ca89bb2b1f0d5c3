"""The fields of one variable, and how a value of each is coded."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import partial
from itertools import islice
from operator import index as as_integer
from typing import Any, TypeVar

from cpsolve._core import limits
from cpsolve._core.errors import ModelError, caller_place
from cpsolve._core.rules import State
from cpsolve._model.data import frozen, thawed

T = TypeVar("T")
Maker = Callable[[], Any]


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

    def _size(self) -> int | None:
        """How many values it admits, or None if there is no end of them."""
        raise NotImplementedError

    def _maker(self, state: State, first: int) -> Maker:
        """A function that gives a new copy of its value in the state, for a rule to edit."""
        raise NotImplementedError

    def _write(self, value: Any, codes: list[Any]) -> bool:
        """Append the value's codes. False if it is out of range; TypeError for the wrong kind."""
        raise NotImplementedError


class Scalar(Field):
    """A field of one variable, which holds each value as a code from `_low` to `_high`."""

    _width = 1
    _low: int
    _high: int
    _meanings: tuple[Any, ...] | None = None  # of the codes, where they are not the values
    _names: dict[Any, int] | None = None  # the codes, where no value is a number

    def _encode(self, value: Any) -> int | None:
        """The value's code, or None if it is out of range. TypeError for the wrong kind."""
        try:
            number = as_integer(value)
        except TypeError:
            raise TypeError(f"{value!r} is not an integer") from None
        return int(number) if self._low <= number <= self._high else None

    def _decode(self, code: int) -> Any:
        return code if self._meanings is None else self._meanings[code - self._low]

    def _size(self) -> int | None:
        return self._high - self._low + 1

    def _maker(self, state: State, first: int) -> Maker:
        return partial(self._decode, state[first])

    def _write(self, value: Any, codes: list[Any]) -> bool:
        codes.append(code := self._encode(value))
        return code is not None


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
            message = (
                f"the bounds of an Int must lie within ±{limits.MAX_FIELD_MAGNITUDE:,}; "
                "Data() holds any integer"
            )
            raise ModelError(message, caller_place())

    def _write(self, value: Any, codes: list[Any]) -> bool:
        if type(value) is not int:
            return super()._write(value, codes)
        codes.append(value)
        return self._low <= value <= self._high

    def __repr__(self) -> str:
        return f"Int({self._low}, {self._high})"


class Bool(Scalar):
    """True or False, which may be written 1 or 0."""

    _low, _high, _meanings = 0, 1, (False, True)

    def __repr__(self) -> str:
        return "Bool()"


class OneOf(Scalar):
    """One of the given values: strings, integers, None, Enum members, or tuples of these."""

    def __init__(self, *values: Any) -> None:
        if not values:
            raise ModelError("OneOf needs at least one value", caller_place())
        self._values = distinct_values(values, "OneOf(*values)")
        numbers = [value for value in self._values if type(value) is int]
        span = max(numbers, default=0) - min(numbers, default=0) + 1
        if len(numbers) == len(self._values) == span:
            self._low, self._high = min(numbers), max(numbers)
            self._codes: dict[Any, int] = {number: number for number in numbers}
        else:
            self._low, self._high, self._meanings = 0, len(self._values) - 1, self._values
            self._codes = {value: code for code, value in enumerate(self._values)}
        if not any(isinstance(value, int) for value in self._values):
            self._names = self._codes
        self._kinds = {_kind(value) for value in self._values}

    def _encode(self, value: Any) -> int | None:
        if isinstance(value, str):
            return self._codes.get(value)
        if _kind(value) in self._kinds - {int}:
            return self._codes.get(_with_tuples(value))
        try:
            return self._codes.get(as_integer(value))
        except TypeError:
            if self._kinds <= {str, int}:
                raise TypeError(f"{value!r} is neither a string nor an integer") from None
            raise TypeError(f"{value!r} is of another kind") from None

    def __repr__(self) -> str:
        return f"OneOf({listed_values(self._values)})"


class Data(Field):
    """Any plain data, with no bounds. A rule may edit it in place."""

    _width = 1

    def _size(self) -> int | None:
        return None

    def _maker(self, state: State, first: int) -> Maker:
        return partial(thawed, state[first])

    def _write(self, value: Any, codes: list[Any]) -> bool:
        codes.append(frozen(value))
        return True

    def __repr__(self) -> str:
        return "Data()"


def _kind(value: Any) -> type:
    if isinstance(value, list | tuple):
        return tuple
    return type(value) if isinstance(value, Enum) or not isinstance(value, int) else int


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list | tuple) else value


def _is_name(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_name, value))
    return value is None or isinstance(value, str | int | Enum)


def distinct_values(values: Iterable[Any], usage: str) -> tuple[Any, ...]:
    listed = take(values, limits.MAX_VALUES, "values")
    for value in listed:
        if not _is_name(value):
            is_packed = isinstance(value, Iterable) and len(listed) == 1
            message = (
                "values must be strings, integers, None, Enum members or tuples of these, "
                f"but one is {value!r}" + f"; unpack a list, as in {usage}" * is_packed
            )
            raise ModelError(message, caller_place())
    return tuple(dict.fromkeys(listed))


def listed_values(values: Sequence[Any]) -> str:
    return ", ".join([*map(repr, values[:12]), *["..."] * (len(values) > 12)])
