"""Find one optimal plan, or list or count plans."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from cpsolve._cli import exit_codes, flags
from cpsolve._cli.call import Call
from cpsolve._cli.progress import Progress, describe_run
from cpsolve._core.errors import CpsolveError
from cpsolve._core.run import LimitReached

if TYPE_CHECKING:
    from cpsolve._cli.answers import Answer
    from cpsolve._solving.inquiry import Inquiry
    from cpsolve._solving.result import Plan, Result

UNANSWERED: dict[str, object] = {
    "engine": None,
    "length": None,
    "cost": None,
    "lower_bound": 0,
    "count": 0,
    "plans": [],
}


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_question(parser)
    flags.add_engine(parser)
    flags.add_workers(parser)
    add = parser.add_argument
    add("--output", metavar="FILE", help="write plan files: FILE, or FILE.1, FILE.2 and so on")
    add("--certificate", metavar="FILE", help="if unsolvable, save the proof for `cpsolve verify`")


def run(call: Call) -> int:
    from cpsolve._cli.answers import JsonAnswer, TextAnswer

    args = call.args
    call.out.unanswered["engine"] = args.engine
    if args.count and args.output:
        raise CpsolveError("--count gives no plans for --output to write; leave one out")
    for path in (args.output, args.certificate):
        if path is not None:
            flags.check_writable(path)
    inquiry = call.inquiry()
    answer = (
        JsonAnswer(call.out) if args.json else TextAnswer(call.out, call.question(), args.count)
    )
    try:
        with Progress(call.out, lambda: describe_run(call.run, inquiry.found)):
            if args.count:
                inquiry.count()
                result = inquiry.result()
            else:
                result = _list(call, inquiry, answer)
            is_cut_short = args.certificate is not None and not _certify(call, inquiry, result)
    except CpsolveError as error:
        answer.fail(error)
        raise
    call.interrupts.allow_to_finish()
    answer.finish(result, None if inquiry.problem is None else inquiry.problem.rules)
    if inquiry.problem is None:
        call.out.note(f"The run ended while {call.run.phase}, before any engine had started.")
    return exit_codes.CUT_SHORT if is_cut_short else exit_codes.for_result(result)


def _certify(call: Call, inquiry: "Inquiry", result: "Result") -> bool:
    """Save the proof, if there is one to save. False if a limit came first."""
    from cpsolve._solving.certifying import save_certificate

    if result.status != "unsolvable":
        call.out.note(f"No certificate was written: the status is {result.status}, not unsolvable.")
        return True
    try:
        save_certificate(inquiry, call.args.certificate)
    except LimitReached as limit:
        call.out.note(f"No certificate was written: {limit}.")
        return False
    return True


def _list(call: Call, inquiry: "Inquiry", answer: "Answer") -> "Result":
    with _saving(call.args.output) as save:
        try:
            with closing(inquiry.plans()) as plans:
                for plan in plans:
                    save(plan)
                    answer.add(plan)
        except (LimitReached, KeyboardInterrupt) as stop:  # it broke in between two plans
            inquiry.complete, inquiry.stop_reason = False, str(stop) or "interrupted"
        call.interrupts.allow_to_finish()
        result = inquiry.result([])
        for plan in result.plans:  # the best found, where a limit cut its proof short
            save(plan)
            answer.add(plan)
    return replace(result, count=answer.count)


@contextmanager
def _saving(path: str | None) -> Iterator[Callable[["Plan"], None]]:
    if path is None:
        yield lambda plan: None
        return
    from cpsolve._formats.plan_files import PlanFiles

    with PlanFiles(path) as files:
        yield lambda plan: files.add(plan._rules, *plan._route)
