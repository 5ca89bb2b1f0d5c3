"""Proves a model's invariants by induction, or shows the move that breaks one."""

from cpsolve._core.budget import Budget
from cpsolve._core.errors import ModelError
from cpsolve._core.rules import Refusal
from cpsolve._model.rules import PuzzleRules
from cpsolve._sat.witness import find_state
from cpsolve._task import build
from cpsolve._task.build import FALSE
from cpsolve._task.expr import Expr
from cpsolve._task.knowledge import Contradiction, Knowledge
from cpsolve._task.task import Case, Task


def prove_invariants(task: Task, rules: PuzzleRules, budget: Budget) -> None:
    """The starts were checked on plain values. What remains is that every move keeps each claim."""
    for claim, declared in zip(task.invariants, rules.invariants, strict=True):
        for index, move in enumerate(task.moves):
            budget.check()
            broken = build.any_of(_breaks(task, case, claim.condition) for case in move.cases)
            before = find_state(task, broken, budget)
            if before is not None:
                after = rules.apply(before, index)
                assert not isinstance(after, Refusal)
                message = (
                    f"the invariant {claim.name!r} cannot be proven: the move {move.label} breaks "
                    f"it, going from {rules.summary(before)} to {rules.summary(after)}. Mend the "
                    "move, or if that first state cannot arise, add an invariant that says so"
                )
                raise ModelError(message, declared.place)


def _breaks(task: Task, case: Case, claim: Expr) -> Expr:
    """The condition that the case applies, is legal, and makes the claim false."""
    known = Knowledge({})
    try:
        for part in case.guard:
            known.assume(part)
    except Contradiction:
        return FALSE
    after = known.simplify(build.substitute(claim, case.effects))
    if after is build.TRUE or after is known.simplify(claim):
        return FALSE
    legal = [build.negate(build.substitute(r.condition, case.effects)) for r in task.forbidden]
    return build.all_of([*case.guard, *legal, build.negate(after)])
