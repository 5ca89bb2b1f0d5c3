"""A proof by conserved sums, in Chinese."""

from collections.abc import Sequence

from cpsolve._analysis.invariants.statements import Part, Statement

_MAX_LISTED = 16


def in_chinese(statements: Sequence[Statement]) -> str:
    if not statements:
        return "没有任何状态满足目标"
    if len(statements) == 1:
        (only,) = statements
        return f"{_claim(only)}。{_at_start(only)}，而{_at_goal(only)}"
    claims = [f"{_claim(each)}（{_at_start(each)}）" for each in statements]
    return f"{_listed(claims, '；')}。每个目标状态都与其中至少一条矛盾"


def _claim(statement: Statement) -> str:
    total = f"“{_total(statement.parts)}”"
    if statement.effect != "keeps":
        return f"任何操作都不会使{total}{'增大' if statement.effect == 'never raises' else '减小'}"
    modulus = statement.modulus
    aspect = {None: "", 2: "的奇偶性"}.get(modulus, f"除以 {modulus} 的余数")
    return f"任何操作都不改变{total}{aspect}"


def _at_start(statement: Statement) -> str:
    values = [_with_residue(value, statement.modulus) for value in statement.starts]
    return f"初始状态下它是 {_listed(values, ' 或 ')}"


def _at_goal(statement: Statement) -> str:
    goals, modulus = statement.goals, statement.modulus
    if goals:
        low, high = min(span.low for span in goals), max(span.high for span in goals)
        residues = sorted({span.residue or 0 for span in goals})
        if low == high:
            return f"目标状态下它是 {_with_residue(low, modulus)}"
        if modulus:
            return f"目标状态下它除以 {modulus} 余 {_listed(list(map(str, residues)), ' 或 ')}"
        if low > statement.starts[-1]:
            return f"目标状态下它至少是 {low}"
        if high < statement.starts[0]:
            return f"目标状态下它至多是 {high}"
    return "没有目标状态与此相符"


def _with_residue(value: int, modulus: int | None) -> str:
    if modulus == 2:
        return f"{value}（{'奇' if value % 2 else '偶'}数）"
    return f"{value}（余 {value % modulus}）" if modulus else str(value)


def _total(parts: Sequence[Part]) -> str:
    terms = []
    for part in parts:
        factor = "" if abs(part.weight) == 1 else f"{abs(part.weight)} × "
        term = _term(part)
        is_bare = term in part.names or (len(parts) == 1 and part.weight == 1)
        terms.append(
            f"{'−' if part.weight < 0 else '+'} {factor}{term if is_bare else f'({term})'}"
        )
    return _listed(terms, " ").removeprefix("+ ")


def _term(part: Part) -> str:
    names = part.names[0].removesuffix("[i]") if part.is_array else _listed(part.names, "、")
    is_single = len(part.names) == 1 and not part.is_array
    values = part.value if isinstance(part.value, tuple) else (part.value,)
    value = "真" if part.value is True else f" {_listed(list(map(str, values)), ' 或 ')} "
    if part.kind == "inversions":
        return f"{names} 的逆序数除以 2 的余数"
    if part.kind == "sum":
        return names if is_single else f"{names} 的总和"
    return f"{names} 为{value}时记 1" if is_single else f"{names} 中值为{value}的个数"


def _listed(items: Sequence[str], separator: str) -> str:
    more = f"……（共 {len(items)} 项）" if len(items) > _MAX_LISTED else ""
    return separator.join(items[:_MAX_LISTED]) + more
