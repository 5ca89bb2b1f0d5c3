"""The cases of a sweep, and what identifies them from one run to the next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import file_digest, sha256
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from cpsolve._core import limits
from cpsolve._core.errors import CpsolveError
from cpsolve._solve.loading import Blueprint

FORMAT = "v1"
RESULT_COLUMNS = (
    *("status", "length", "cost", "lower_bound", "count", "complete"),
    *("seconds", "engine", "reason", "case"),
)

Row = dict[str, Any]


class Setting(NamedTuple):
    """One value of what is varied."""

    cells: Row  # how a row shows it
    parameters: Mapping[str, Any]  # of the model
    options: Mapping[str, Any]  # of the question


class Case(NamedTuple):
    cells: Row
    parameters: dict[str, Any]
    options: dict[str, Any]
    name: str  # the format, then digests of the sweep, this case and the limits


@dataclass(frozen=True)
class Sweep:
    blueprint: Blueprint
    parameters: Mapping[str, Any]
    options: Mapping[str, Any]  # keywords of `solve`, without the limits
    axes: Sequence[Sequence[Setting]]
    time_limit: float | None = None
    memory_limit: int | None = None

    def __post_init__(self) -> None:
        check_size(self.size)

    @property
    def size(self) -> int:
        return prod(map(len, self.axes))

    @property
    def varied_columns(self) -> list[str]:
        return [name for axis in self.axes for name in axis[0].cells]

    @property
    def columns(self) -> list[str]:
        return [*self.varied_columns, *RESULT_COLUMNS]

    def identity(self) -> str:
        """The same for two sweeps whose rows belong in one file."""
        model = Path(self.blueprint.place) if self.blueprint.place else self.blueprint.name
        fixed = {name: value for name, value in self.options.items() if value is not None}
        return f"{FORMAT}.{_digest({**self.parameters, '': model}, fixed, self.varied_columns)}"

    def cases(self) -> Iterator[Case]:
        identity, bounds = self.identity(), _digest(self.time_limit, self.memory_limit)[:4]
        for settings in product(*self.axes):
            cells, varied, options = _merged(settings)
            name = f"{identity}.{_digest(cells, varied, options)}.{bounds}"
            yield Case(cells, {**self.parameters, **varied}, {**self.options, **options}, name)


def _merged(settings: Sequence[Setting]) -> list[dict[str, Any]]:
    return [
        {k: v for part in parts for k, v in part.items()} for parts in zip(*settings, strict=True)
    ]


def check_size(cases: int) -> None:
    if cases > limits.MAX_SWEEP_CASES:
        raise CpsolveError(
            f"the sweep is past the limit of {limits.MAX_SWEEP_CASES:,} cases; vary less"
        )


def _digest(*parts: object) -> str:
    return sha256(repr([_stable(part) for part in parts]).encode()).hexdigest()[:12]


def _stable(value: object) -> object:
    """The value in a form whose repr is the same in every run. A file stands for its content."""
    if isinstance(value, Mapping):
        return sorted((repr(key), _stable(item)) for key, item in value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, Path) and value.is_file():
        try:
            with value.open("rb") as file:
                return file_digest(file, sha256).hexdigest()
        except OSError:
            return str(value)
    return value
