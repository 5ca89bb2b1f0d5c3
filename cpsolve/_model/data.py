"""Plain data: a hashable form of it for states, and a form that JSON can hold.

A frozen list, dict or dataclass is a tuple that begins with its type. Plain data holds no types,
so such a tuple equals none of the user's, and equal data has equal frozen forms.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import fields, is_dataclass
from enum import Enum
from numbers import Integral, Number, Rational
from typing import Any

_ATOMS = frozenset({int, str, bool, bytes, type(None)})


class _Set(frozenset[Any]):
    """Equals a frozenset, as a set does, but thaws to a set."""

    __slots__ = ()


class _Items(frozenset[Any]):
    """A dict's items, which are equal in any order. `original` keeps the order and the class."""

    __slots__ = ("original",)
    original: dict[Any, Any]


class _Uncompared(tuple[Any]):
    """A dataclass's field with compare=False."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Uncompared)

    def __hash__(self) -> int:
        return 0


def frozen(value: Any) -> Any:
    """A TypeError names any part that is not plain data."""
    kind = type(value)
    if kind in _ATOMS:
        return value
    if isinstance(value, list):
        is_flat = _ATOMS.issuperset(map(type, value))
        return (list, *(value if is_flat else map(frozen, value)))
    if isinstance(value, tuple):
        if _ATOMS.issuperset(map(type, value)):
            return value
        return tuple.__new__(kind, map(frozen, value))
    if isinstance(value, Enum | str) or (isinstance(value, Number) and value == value):
        return value
    if isinstance(value, set | frozenset):
        for item in value:
            frozen(item)  # which is hashable already, but may not be plain
        return _Set(value) if isinstance(value, set) else value
    if isinstance(value, dict):
        original = copy(value)
        for key, item in value.items():
            frozen(key)
            original[key] = frozen(item)
        items = _Items(original.items())
        items.original = original
        return dict, items
    if isinstance(value, deque):
        return deque, value.maxlen, *map(frozen, value)
    if is_dataclass(value) and not isinstance(value, type):
        parts = ((field.compare, frozen(getattr(value, field.name))) for field in fields(value))
        return kind, *(part if is_compared else _Uncompared((part,)) for is_compared, part in parts)
    raise TypeError(
        f"{value!r} is not plain data; use numbers, strings, None, Enum members, tuples, lists, "
        "sets, dicts or dataclasses"
    )


def thawed(code: Any) -> Any:
    """A new copy of the data that was frozen."""
    if not isinstance(code, tuple):
        return set(code) if type(code) is _Set else code
    if not code or _ATOMS.issuperset(map(type, code)):
        return code
    kind = code[0]
    if not isinstance(kind, type):
        return tuple.__new__(type(code), map(thawed, code))
    if kind is list:
        return [thawed(item) if isinstance(item, tuple | _Set) else item for item in code[1:]]
    if kind is dict:
        mapping = copy(code[1].original)
        for key, item in code[1].original.items():
            mapping[key] = thawed(item)
        return mapping
    if kind is deque:
        return deque(map(thawed, code[2:]), code[1])
    instance: Any = object.__new__(kind)
    for field, part in zip(fields(kind), code[1:], strict=True):
        object.__setattr__(instance, field.name, thawed(part if field.compare else part[0]))
    return instance


def as_json(value: Any) -> Any:
    """A set becomes a list, a Fraction "8/3", an Enum member its name and a dataclass an object."""
    if isinstance(value, Enum):
        return value.name
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, set | frozenset):
        return list(map(as_json, in_order(value)))
    if isinstance(value, list | tuple | deque):
        return list(map(as_json, value))
    if isinstance(value, Mapping):
        return {_key(key): as_json(item) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: as_json(getattr(value, field.name)) for field in fields(value)}
    if str(value) == object.__repr__(value):  # which shows only an address
        return as_json(getattr(value, "__dict__", None) or type(value).__name__)
    return str(value)


def _key(key: Any) -> str:
    return str(key if isinstance(key, tuple) else as_json(key))


def in_order(items: Iterable[Any]) -> list[Any]:
    by_text = sorted(items, key=lambda item: repr(as_json(item)))
    try:
        return sorted(by_text)
    except TypeError:
        return by_text


def shaped_like(model: Any, value: Any) -> Any:
    """The data that `value` is the JSON of, taking the types that JSON loses from `model`."""
    if isinstance(model, Enum) and isinstance(value, str) and not isinstance(value, Enum):
        return type(model).__members__.get(value, value)
    if isinstance(model, Rational) and isinstance(value, str):
        from fractions import Fraction

        return Fraction(value)
    if isinstance(model, str) and type(value) is int:
        return str(value)
    if is_dataclass(model) and isinstance(value, Mapping | list | tuple):
        names = [field.name for field in fields(model)]
        given = value if isinstance(value, Mapping) else dict(zip(names, value, strict=True))
        instance = copy(model)
        for name in names:
            object.__setattr__(instance, name, shaped_like(getattr(model, name), given[name]))
        return instance
    if isinstance(model, dict) and isinstance(value, Mapping):
        keys, mapping = {_key(key): key for key in model}, copy(model)
        mapping.clear()
        for written, item in value.items():
            key = keys.get(written, written)
            mapping[key] = shaped_like(model.get(key, next(iter(model.values()), None)), item)
        return mapping
    sequences = (list, tuple, set, frozenset, deque)
    if isinstance(model, sequences) and isinstance(value, sequences):
        return _sequence_like(model, list(value))
    return value


def _sequence_like(model: Any, values: list[Any]) -> Any:
    models = list(model)
    # An empty part, such as a bare peg, says nothing of its items, so a fuller one stands in.
    fullest = next(filter(None, models), models[0] if models else None)
    if len(models) != len(values) or isinstance(model, set | frozenset):
        models = [fullest] * len(values)
    items = [
        shaped_like(fullest if not part and type(part) is type(fullest) else part, value)
        for part, value in zip(models, values, strict=True)
    ]
    if isinstance(model, set | frozenset):
        return type(model)(tuple(item) if isinstance(item, list) else item for item in items)
    return tuple.__new__(type(model), items) if isinstance(model, tuple) else type(model)(items)
