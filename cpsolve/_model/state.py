"""The state as a rule sees it, and `require`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn, SupportsIndex

from cpsolve._core.errors import ModelError, caller_place, suggestion


class Refused(BaseException):
    """Raised by `require`. Not an Exception, so that `except Exception` in a rule lets it pass."""


class Undecided:
    """A value that tracing passes to a rule in place of a plain one."""

    __slots__ = ()

    def _required(self) -> bool:
        """Take the value to be true from here on, unless it cannot be."""
        raise NotImplementedError


def require(condition: object, reason: str = "") -> None:
    """Refuse the move unless the condition holds."""
    if not (condition._required() if isinstance(condition, Undecided) else condition):
        raise Refused(reason)


class Slice(list[Any]):
    """Part of an array: a list that also equals a tuple with equal items."""

    __slots__ = ()
    __hash__ = None

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, list | tuple):
            return NotImplemented
        return list.__eq__(self, list(other))

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        item = list.__getitem__(self, index)
        return Slice(item) if type(index) is slice else item


class Row(Slice):
    """An array's value. Its length is fixed, and what is assigned to it is copied."""

    __slots__ = ()

    def __setitem__(self, index: Any, value: Any) -> None:
        if type(index) is not slice:
            old = list.__getitem__(self, index)
            list.__setitem__(self, index, stored(old, value) if isinstance(old, Row) else value)
            return
        olds = list.__getitem__(self, index)
        list.__setitem__(self, index, _stored_items(olds, value))

    def __reduce__(self) -> tuple[Any, ...]:
        return Slice, (list(self),)  # so a copy is no longer part of the state, and may grow

    def _resize(self, *args: Any) -> NoReturn:
        message = "an array has a fixed length; assign to its items or slices instead"
        raise ModelError(message, caller_place())

    append = extend = insert = pop = remove = clear = _resize
    __delitem__ = __iadd__ = __imul__ = _resize


def stored(old: Any, value: Any) -> Any:
    """What takes the place of `old` when `value` is assigned. Arrays are copied, never shared."""
    if not isinstance(old, Row):
        return value
    return type(old)(_stored_items(list.copy(old), value))


def _stored_items(olds: Sequence[Any], values: Any) -> list[Any]:
    if not isinstance(values, Iterable):
        raise ModelError(f"an array needs {len(olds)} values, not just one", caller_place())
    items = list(_unread(values))
    if len(items) != len(olds):
        # Like an IndexError this may happen in some states only, so it is reported with its state.
        message = f"an array has a fixed length: it needs {len(olds)} values here, not {len(items)}"
        raise ValueError(message)
    return [stored(old, item) for old, item in zip(olds, items, strict=True)]


def _unread(values: Iterable[Any]) -> Iterator[Any]:
    """Copying a traced array must not look at its values, since looking can fork the trace."""
    return list.__iter__(values) if isinstance(values, list) else iter(values)


class StateView:
    """The `s` of a rule. Its fields are its attributes."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, fields: dict[str, Any]) -> None:
        object.__setattr__(self, "__dict__", fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise unknown_field(name, vars(self))

    def __setattr__(self, name: str, value: Any) -> None:
        fields = vars(self)
        if name not in fields:
            raise unknown_field(name, fields)
        fields[name] = stored(fields[name], value)

    def __delattr__(self, name: str) -> None:
        raise ModelError(f"the field {name!r} cannot be deleted", caller_place())

    def __repr__(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in vars(self).items())


def unknown_field(name: str, fields: Iterable[str]) -> ModelError:
    advice = suggestion(name, fields) or f" The fields are: {', '.join(fields)}."
    return ModelError(f"there is no field {name!r}.{advice}", caller_place())
