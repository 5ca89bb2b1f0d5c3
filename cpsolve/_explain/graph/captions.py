"""States as short text."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from rich.cells import cell_len

from cpsolve._core.rules import Rules, State
from cpsolve._formats.sas.rules import SasRules
from cpsolve._wording.graphs import ATOMS

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ATOM = re.compile(r"[\w-]+\(.*\)")
_SHORT = 18  # characters; a longer state is better seen as its drawing
_MAX_LINES, _MAX_WIDTH = 12, 40  # of a node


def printable(text: str) -> str:
    """The text without the characters that XML and UTF-8 cannot hold."""
    return _UNPRINTABLE.sub("\ufffd", text)


def has_costs(rules: Rules) -> bool:
    """Whether costs are worth showing, being more than the number of moves."""
    return any(cost != 1 for cost in rules.costs)


def value_text(value: object) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(value_text, value))}]"
    if value is None:  # in a planning task, none of a variable's atoms holds
        return "∅"
    return str(int(value) if isinstance(value, bool) else value)


def has_atoms(rules: Rules) -> bool:
    """Whether the model is a planning task, whose values are mostly atoms such as on(a, b)."""
    return isinstance(rules, SasRules)


def atom_text(name: str, value: object) -> str | None:
    """That a planning task's variable has a value. None where that says only what is false."""
    if value is None or isinstance(value, bool):
        return name if value else None
    return str(value) if _ATOM.fullmatch(str(value)) else f"{name} = {value}"


def _facts(rules: Rules, state: State) -> list[str]:
    fields = rules.describe(state).items()
    if has_atoms(rules):
        return [atom for name, value in fields if (atom := atom_text(name, value))]
    return [f"{name} = {value_text(value)}" for name, value in fields]


def state_text(rules: Rules, state: State) -> str:
    """A state as textbooks write it: a tuple of its values, or the set of its true atoms."""
    if has_atoms(rules):
        return f"{{{', '.join(_facts(rules, state))}}}"
    values = list(rules.describe(state).values())
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    return f"({','.join(map(value_text, values))})"


def state_pattern(rules: Rules, lang: str) -> str:
    """What stands where in `state_text`."""
    if has_atoms(rules):
        return ATOMS.say(lang)
    fields = rules.describe(rules.starts[0])
    names = list(fields)
    if len(names) == 1 and isinstance(items := fields[names[0]], list):
        names = [f"{names[0]}[{index}]" for index in range(len(items))]
    return f"({', '.join(names if len(names) <= 8 else [*names[:2], '…', names[-1]])})"


def node_blocks(rules: Rules, states: Sequence[State]) -> list[list[str]]:
    """The states as lines for their nodes, in the first manner that suits them all; or no lines."""

    def as_text(state: State) -> list[str]:
        return [state_text(rules, state)]

    def as_drawing(state: State) -> list[str]:
        return (rules.draw(state) or "").expandtabs().splitlines()

    manners: list[tuple[Callable[[State], list[str]], int]] = [
        (as_text, _SHORT),
        (as_drawing, _MAX_WIDTH),
        (as_text, _MAX_WIDTH),
        (partial(_facts, rules), _MAX_WIDTH),
    ]
    for write, width in manners:
        if all(0 < len(b) <= _MAX_LINES and width_of(b) <= width for b in map(write, states)):
            return list(map(write, states))
    return [[] for _ in states]


def width_of(lines: Sequence[str]) -> int:
    return max(map(cell_len, lines), default=0)
