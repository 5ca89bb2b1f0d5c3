"""Replay a plan: find its first bad step, or say how far from optimal it is."""

from argparse import ArgumentParser
from typing import TYPE_CHECKING

from cpsolve._cli import exit_codes, flags
from cpsolve._cli.call import Call

if TYPE_CHECKING:
    from cpsolve._core.rules import Rules
    from cpsolve._explain.checking import Check

UNANSWERED = {"valid": None}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--plan", metavar="MOVES", help="moves, separated by spaces, commas, semicolons or lines")
    add("--plan-file", metavar="FILE", help="a file with one move a line")
    flags.add_engine(parser, default="auto")


def run(call: Call) -> int:
    from cpsolve._explain.checking import check_plan

    args = call.args
    with call.progress():
        problem = call.problem()
        verdict = check_plan(problem, args.plan, args.plan_file, args.engine, call.run)
    call.interrupts.allow_to_finish()
    if args.json:
        call.out.json({key: value for key, value in vars(verdict).items() if key[0] != "_"})
    elif verdict:
        call.out.say(_praise(verdict))
    else:
        call.out.say(*_objection(verdict, problem.rules))
    return exit_codes.OK if verdict else exit_codes.REJECTED


def _praise(verdict: "Check") -> str:
    from cpsolve._wording.terminal import size

    valid = f"Valid plan: {size(verdict.length, verdict.cost, 'en')}."
    if verdict.excess == 0:
        return f"{valid} It is optimal."
    if verdict.excess is not None:
        return (
            f"{valid} It costs {verdict.excess:,} more than the optimum, {verdict.optimal_cost:,}."
        )
    gap = (verdict.cost or 0) - (verdict.lower_bound or 0)
    unknown = f"The optimum is unknown: {verdict.reason}."
    return f"{valid} It costs at most {gap:,} more than the best. {unknown}"


def _objection(verdict: "Check", rules: "Rules") -> list[str]:
    from cpsolve._solve.walking import shortened

    assert verdict._state is not None
    if verdict.step is None:
        first, when = f"Not a plan: {verdict.reason}.", "at the end"
    else:
        first = f"Step {verdict.step}, {verdict.move}, is illegal: {verdict.reason}."
        when = "before it"
    drawing = (rules.draw(verdict._state) or "").strip("\n").splitlines()
    return [
        first,
        f"State {when}: {rules.summary(verdict._state)}",
        *(f"  {line}" for line in drawing),
        f"Legal moves there: {shortened(verdict.legal_moves or [])}",
    ]
