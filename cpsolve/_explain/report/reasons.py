"""A result's reason in Chinese. The English is the result's own."""

import re
from collections.abc import Sequence

from cpsolve._analysis.conserved.statements import Part, Statement
from cpsolve._explain.graph.captions import value_text

_MAX_LISTED = 16

_KNOWN = {
    r"none of the (\S+) reachable states is a goal": r"可达状态只有 \1 个，其中没有目标状态",
    r"the start is not a goal, and no move leads away.*": "初始状态不是目标，也没有操作能离开它",
    r"every loop-free path.*": "从初始状态出发的每一条无环路径都已试过",
    r"no (goal state can be reached|state that can be reached is a goal)": "没有可达的目标状态",
    r"no goal is among the states that the moves can reach": "没有可达的目标状态",
    r"no loop-free path of (\S+) moves leaves.*": r"没有 \1 步的无环路径，更短的都到不了目标",
    r"the moves commute.*": "各操作的先后次序可以交换，而它们的任何组合都到不了目标",
    r"the goal cannot be reached, even ignoring.*": "即使不考虑操作之间的相互影响，也到不了目标",
    r"no sequence of the moves that bear on.*": "与目标有关的操作，无论怎样排列都到不了目标",
    r"every path from the start ends where.*": "每条路径都通向连简化后的问题也无解的状态",
    r"searching back from the goal never.*": "从目标反向搜索，到不了初始状态",
    r"grounding shows.*": "将动作实例化后可知，目标的各个条件不可能同时成立",
    r"the time limit of (\S+) s was reached": r"已到 \1 秒的时间限制",
    r"the memory limit of (\S+) MB was reached": r"已到 \1 MB 的内存限制",
    r"the machine ran out of memory": "内存耗尽",
    r"a report lists at most (\S+) plans": r"一份报告至多统计 \1 个解",
    r"interrupted": "运行被中断",
}


def reason_in(lang: str, reason: str, statements: Sequence[Statement] | None = None) -> str:
    """`statements` are the sums that the reason speaks of, if any. Unknown words stay English."""
    if lang != "zh":
        return reason
    if statements is not None:
        return _proof(statements)
    for pattern, chinese in _KNOWN.items():
        if match := re.fullmatch(pattern, reason):
            return match.expand(chinese)
    return f"求解器给出的说明是“{reason}”"


def _proof(statements: Sequence[Statement]) -> str:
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
    value = "真" if part.value is True else f" {_listed(list(map(value_text, values)), ' 或 ')} "
    if part.kind == "inversions":
        return f"{names} 的逆序数除以 2 的余数"
    if part.kind == "sum":
        return names if is_single else f"{names} 的总和"
    return f"{names} 为{value}时记 1" if is_single else f"{names} 中值为{value}的个数"


def _listed(items: Sequence[str], separator: str) -> str:
    more = f"……（共 {len(items)} 项）" if len(items) > _MAX_LISTED else ""
    return separator.join(items[:_MAX_LISTED]) + more
