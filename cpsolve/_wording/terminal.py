"""Says in words what a result proves, and no more."""

from typing import TYPE_CHECKING

from cpsolve._core.question import Question, Scope
from cpsolve._wording.outcomes import moves_text

if TYPE_CHECKING:
    from cpsolve._solve.result import Result


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def size(length: int | None, cost: int | None) -> str:
    return moves_text(length or 0) + ("" if cost == length else f", cost {cost:,}")


def headline(result: "Result", question: Question, has_costs: bool) -> str:
    """The line above a single plan, or the whole answer where there is none."""
    reason, engine = (result.reason or "").rstrip("."), result.engine
    engine = "an invariant" if engine == "invariant" else engine
    bound = result.lower_bound or 0
    floor = f"costs at least {bound:,}" if has_costs else f"needs at least {moves_text(bound)}"
    known = f" Any plan {floor}." if bound else ""
    match result.status:
        case "optimal":
            rivals = "cheaper plan" if has_costs else "shorter plan"
            if question.exactly is not None:
                proof = f"no cheaper plan has exactly {moves_text(question.exactly)}"
                if not has_costs:
                    return f"A plan of exactly {moves_text(question.exactly)}, found by {engine}."
            elif question.horizon is not None and has_costs:
                proof = f"no {rivals} exists within {moves_text(question.horizon)}"
            else:
                proof = f"no {rivals} exists"
            return f"Optimal plan: {size(result.length, result.cost)}. Proven by {engine}: {proof}."
        case "feasible":
            found = size(result.length, result.cost)
            why = f": {reason}" if reason else ""
            return f"Feasible plan: {found}. Not proven to be the best{why}.{known}"
        case "unsolvable":
            return f"Unsolvable: {reason}. Proven by {engine}, for plans of any length."
        case "no-plan":
            others = "Other lengths" if question.exactly is not None else "Longer plans"
            caveat = "" if "any other length" in reason else f" {others} were not considered."
            return f"{reason[:1].upper()}{reason[1:]}. Proven by {engine}.{caveat}"
    return f"Unknown: {reason}.{known}"


def total(result: "Result", question: Question) -> str:
    """The line that gives the number of plans, listed or counted."""
    is_all = result.complete and result.count != question.limit
    if question.scope is Scope.OPTIMAL:
        text = counted(result.count, "optimal plan")
    else:
        text = counted(result.count, "plan" if question.exactly is not None else "loop-free plan")
    if question.exactly is not None:
        text += f" of exactly {moves_text(question.exactly)}"
    elif question.horizon is not None:
        text += f" within {moves_text(question.horizon)}"
    if question.unordered:
        text += ", counting reorderings once"
    if is_all:
        return f"{text}. Proven by {result.engine}: there are no others."
    why = "--limit was reached" if result.complete else result.reason
    return f"{text} so far. There may be more: {why}."
