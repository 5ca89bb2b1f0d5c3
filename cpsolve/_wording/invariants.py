"""A proof as English."""

from collections.abc import Sequence

from cpsolve._analysis.invariants.statements import Part, Statement
from cpsolve._wording.invariants_zh import in_chinese

_MAX_NAMES = 20  # in one part
_MAX_PARTS = 16
_MAX_STATEMENTS = 4


def invariants_text(statements: Sequence[Statement], lang: str = "en") -> str:
    return in_chinese(statements) if lang == "zh" else in_english(statements)


def in_english(statements: Sequence[Statement]) -> str:
    """Like every reason, it starts in lower case and has no full stop at the end."""
    if not statements:
        return "no state meets the goal"
    first, *others = statements
    if not others:
        return f"{_claim(first)}. {_at_start(first).capitalize()}; {_at_goal(first)}"
    claims = [f"{_claim(each)} ({_at_start(each)})" for each in statements[:_MAX_STATEMENTS]]
    if len(statements) > _MAX_STATEMENTS:
        claims.append(f"{len(statements) - _MAX_STATEMENTS} more sums are bound in the same way")
    return f"{'; '.join(claims)}. Each goal is ruled out by these"


def _claim(statement: Statement) -> str:
    total, modulus = _total(statement.parts), statement.modulus
    if statement.effect != "keeps":
        return f"no move {statement.effect.removeprefix('never ')} {total}"
    if modulus is None:
        return f"no move changes {total}"
    residues = {value % modulus for value in statement.starts}
    if modulus == 2 and len(residues) == 1:
        return f"every move keeps {total} {'odd' if residues.pop() else 'even'}"
    return f"every move keeps {total} the same modulo {modulus}"


def _at_start(statement: Statement) -> str:
    starts = statement.starts
    if len(starts) == 1:
        return f"the start has {_with_residue(starts[0], statement.modulus)}"
    return f"the starts have {_listed([str(value) for value in starts], 'or')}"


def _at_goal(statement: Statement) -> str:
    goals, modulus = statement.goals, statement.modulus
    if not goals:
        return "no goal fits that"
    low, high = min(span.low for span in goals), max(span.high for span in goals)
    if low == high:
        return f"the goal has {_with_residue(low, modulus)}"
    if modulus:
        residues = sorted({span.residue or 0 for span in goals})
        if modulus == 2:
            return f"every goal has an {'odd' if residues[0] else 'even'} number"
        return f"every goal has {_listed(list(map(str, residues)), 'or')} modulo {modulus}"
    if low > statement.starts[-1]:
        return f"every goal has at least {low}"
    return f"every goal has at most {high}" if high < statement.starts[0] else "no goal has that"


def _with_residue(value: int, modulus: int | None) -> str:
    if modulus is None or modulus == 2 or 0 <= value < modulus:
        return str(value)
    return f"{value}, which leaves {value % modulus}"


def _total(parts: Sequence[Part]) -> str:
    text = ""
    for part in parts[:_MAX_PARTS]:
        term = _term(part, is_alone=len(parts) == 1 and part.weight == 1)
        if abs(part.weight) != 1:
            term = f"{abs(part.weight)} × {term}"
        if part.weight < 0:
            text += f" - {term}" if text else f"-{term}"
        else:
            text += f" + {term}" if text else term
    if len(parts) > _MAX_PARTS:
        text += f" + {len(parts) - _MAX_PARTS} more terms"
    return text


def _term(part: Part, is_alone: bool) -> str:
    names, is_single = _listed(part.names, "and"), len(part.names) == 1 and not part.is_array
    if part.kind == "inversions":
        text = f"the parity of the pairs out of order in {names.removesuffix('[i]')}"
    elif part.kind == "sum" and is_single:
        return names
    elif part.kind == "sum":
        text = f"the sum of {names.removesuffix('[i]')}"
    elif is_single:
        text = f"1 if {names}" + ("" if part.value is True else f" is {_values(part.value)}")
    else:
        where = f"in {names.removesuffix('[i]')}" if part.is_array else f"among {names}"
        plural = "s" if type(part.value) is int else " values"
        text = f"the number of {_values(part.value)}{plural} {where}"
    return text if is_alone and not is_single else f"({text})"


def _values(value: object) -> str:
    held = value if isinstance(value, tuple) else (value,)
    return _listed(["true" if each is True else repr(each) for each in held], "or")


def _listed(items: Sequence[str], conjunction: str) -> str:
    if len(items) > _MAX_NAMES:
        items = [*items[: _MAX_NAMES - 1], f"{len(items) - _MAX_NAMES + 1} more"]
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
