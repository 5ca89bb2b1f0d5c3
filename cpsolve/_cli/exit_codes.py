"""How a command ends. Exit code 1 is left to bugs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cpsolve._solve.result import Result

OK = 0
WRONG_INPUT = 2
REJECTED = 3  # a plan or a certificate, or engines that disagree
UNSOLVABLE = 10
NO_PLAN = 11
CUT_SHORT = 12
INTERRUPTED = 130
READER_LEFT = 141  # as for any program that `| head` ends


def for_result(result: "Result") -> int:
    if not result.complete:
        return CUT_SHORT
    return {"optimal": OK, "feasible": OK, "unsolvable": UNSOLVABLE, "no-plan": NO_PLAN}[
        result.status
    ]
