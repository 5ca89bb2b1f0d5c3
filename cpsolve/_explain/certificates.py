"""The checker of certificates. It uses no solver and no engine, and import-linter sees to that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cpsolve._analysis.invariants.checker import find_flaw
from cpsolve._analysis.invariants.statements import statements_of
from cpsolve._core.errors import ModelError
from cpsolve._core.rules import Rules, State
from cpsolve._formats import certificates
from cpsolve._formats.certificates import Document, MisfitError
from cpsolve._task.task import Task, Variable
from cpsolve._wording.invariants import in_english


@dataclass(frozen=True)
class Verdict:
    """Whether a certificate proves a model unsolvable. Its attributes are the JSON keys."""

    valid: bool
    kind: str | None
    reason: str

    def __bool__(self) -> bool:
        return self.valid


def check_invariant(document: Document, task: Task, check: Callable[[], None]) -> Verdict:
    """On the starts, the goal and every case of the task, so this trusts tracing."""
    try:
        quantities = certificates.quantities_in(document, task)
    except MisfitError as misfit:
        return Verdict(False, certificates.INVARIANT, str(misfit))
    flaw = find_flaw(task, quantities, check)
    reason = flaw or in_english(statements_of(task, quantities))
    return Verdict(flaw is None, certificates.INVARIANT, reason)


def check_closed_set(
    document: Document, rules: Rules, variables: Sequence[Variable], check: Callable[[], None]
) -> Verdict:
    """On the model's own rules."""
    states: dict[State, None] = {}
    try:
        for state in certificates.states_in(document, variables):
            check()
            states[state] = None
        flaw = _way_out(states, rules, check)
    except (MisfitError, ModelError) as error:  # a rule may fail in a state that cannot arise
        flaw = str(error)
    proof = (
        f"the set of {len(states):,} states holds every start and no goal, and no move leaves it"
    )
    return Verdict(flaw is None, certificates.CLOSED_SET, flaw or proof)


def _way_out(states: dict[State, None], rules: Rules, check: Callable[[], None]) -> str | None:
    for start in rules.starts:
        if start not in states:
            return f"the start {rules.summary(start)} is not in the set"
    for state in states:
        check()
        if rules.is_goal(state):
            return f"the set holds the goal {rules.summary(state)}"
        for move, after in rules.successors(state):
            if after not in states:
                return (
                    f"the move {rules.labels[move]} leads out of the set, "
                    f"from {rules.summary(state)} to {rules.summary(after)}"
                )
    return None
