"""Put one question to several engines, and show their answers, agreement, times and effort.

The engines share the time limit: each gets an equal part of what is left when its turn comes.
Without --time-limit each gets 10 seconds.
"""

from argparse import ArgumentParser
from functools import partial
from typing import TYPE_CHECKING

from cpsolve._cli import exit_codes, flags
from cpsolve._cli.call import Call
from cpsolve._cli.progress import ProgressLine, describe_run
from cpsolve._cli.values import split_items
from cpsolve._core.errors import CpsolveError
from cpsolve._core.outcomes import Limit
from cpsolve._engines.registry import engine_named
from cpsolve._solve.options import make_run
from cpsolve._solve.variant import Variant

if TYPE_CHECKING:
    from cpsolve._solve.comparing import Attempt

UNANSWERED: dict[str, object] = {"agree": None, "engines": []}

_ENGINES = "cpsat,search,dfs,constraint"
_DEFAULT_SECONDS = 10
_SHORT_STOPS = {Limit.TIME: "out of time", Limit.MEMORY: "out of memory"}


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_question(parser)
    parser.add_argument(
        "--engine",
        action="append",
        type=flags.keyword,
        metavar="NAMES",
        help=f"the engines to compare (default: {_ENGINES})",
    )


def run(call: Call) -> int:
    from cpsolve._cli.answers import result_keys
    from cpsolve._solve.comparing import disagreement

    attempts = _attempts(call)
    difference = disagreement(attempts)
    finished = sum(attempt.result.complete for attempt in attempts)
    if call.args.json:
        entries = [
            {**result_keys(result), "engine": engine, "seconds": seconds, "effort": effort}
            for engine, result, seconds, effort, _ in attempts
        ]
        call.out.json({"agree": not difference, "disagreement": difference, "engines": entries})
    else:
        titles = ("engine", "status", "moves", "cost", "plans", "seconds", "effort")
        call.out.table([titles, *map(_row, attempts)], right={2, 3, 4, 5})
        call.out.say("", _verdict(difference, finished, len(attempts)))
    if difference:
        return exit_codes.REJECTED
    return exit_codes.OK if finished else exit_codes.CUT_SHORT


def _attempts(call: Call) -> list["Attempt"]:
    from cpsolve._solve.comparing import attempt
    from cpsolve._solve.driver import Driver

    args, question, engines = call.args, call.question(), _engines(call)
    with call.progress():
        problem = call.problem()
    attempts = []
    for position, engine in enumerate(engines):
        seconds: float = _DEFAULT_SECONDS
        if args.time_limit is not None:
            seconds = round(
                max(0, args.time_limit - call.run.budget.elapsed) / len(engines[position:]), 2
            )
        run = make_run(seconds, args.memory_limit)
        call.interrupts.watch(run)
        with ProgressLine(call.out, partial(describe_run, run, may_advise=False)):
            driver = Driver(
                problem, question, engine, run, Variant(after=args.after), engine_only=True
            )
            attempts.append(attempt(engine, driver, args.count))
    call.interrupts.allow_to_finish()
    return attempts


def _engines(call: Call) -> list[str]:
    try:
        names = [name for text in call.args.engine or [_ENGINES] for name in split_items(text)]
    except ValueError:
        names = []
    if not names:
        raise CpsolveError(f"--engine needs names, as in --engine {_ENGINES}")
    for name in names:
        engine_named(name)
    return list(dict.fromkeys(names))


def _row(attempt: "Attempt") -> list[object]:
    result = attempt.result
    status: str = result.status
    if result._stop is not None:
        status = _SHORT_STOPS.get(result._stop.limit) or result.reason or ""
    name = attempt.engine + f" ({result.engine})" * (result.engine != attempt.engine)
    figures = ["-" if figure is None else f"{figure:,}" for figure in (result.length, result.cost)]
    count = f"{result.count:,}" + "+" * (not result.complete)
    effort = ", ".join(f"{amount:,} {what}" for what, amount in attempt.effort.items())
    return [name, status, *figures, count, f"{attempt.seconds:.3f}", effort]


def _verdict(difference: str | None, finished: int, engines: int) -> str:
    if difference:
        return f"The engines DISAGREE: {difference}. This is a bug in cpsolve."
    if finished < 2:
        return f"{('No', 'Only one')[finished]} engine finished, so there is little to compare."
    if finished < engines:
        return f"The {finished} engines that finished agree."
    return f"All {engines} engines agree."
