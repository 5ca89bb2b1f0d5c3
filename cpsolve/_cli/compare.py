"""Put one question to several engines, and show their answers, agreement, times and effort.

  cpsolve compare hanoi --disks 3 --all
  cpsolve compare route --engine bfs,ucs,greedy,astar,cpsat
  cpsolve compare sliding-tiles --engine astar:misplaced,astar:manhattan

The engines share the time limit: each gets an equal part of what is left when its turn comes.
Without --time-limit each gets 10 seconds.
"""

from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from cpsolve._cli import exit_codes, flags
from cpsolve._cli.call import Call
from cpsolve._cli.progress import ProgressLine, describe_run
from cpsolve._cli.terminal import Terminal
from cpsolve._cli.values import split_items
from cpsolve._core.budget import LimitReached
from cpsolve._core.errors import CpsolveError
from cpsolve._core.run import Run
from cpsolve._engines.base import Needs
from cpsolve._engines.registry import TEXTBOOK_SEARCHES, engine_named
from cpsolve._solve.choice import EngineChoice
from cpsolve._solve.options import make_run
from cpsolve._wording import comparisons as wording

if TYPE_CHECKING:
    from cpsolve._solve.comparing import Attempt, Disagreement
    from cpsolve._task.problem import Problem

UNANSWERED: dict[str, object] = {"agree": None, "engines": []}

_ENGINES = "cpsat,search,dfs,constraint"
_DEFAULT_SECONDS = 10
_TEXTBOOK_FIGURES = ("generated", "max_frontier", "branching_factor")


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_question(parser)
    add = partial(parser.add_argument, metavar="NAMES", action="append", type=flags.keyword)
    add("--engine", help=f"the engines to compare (default: {_ENGINES})")
    add("--heuristic", help="run greedy, astar and idastar with each of these")
    parser.add_argument("--stats", action="store_true", help="show all that each engine counted")


def run(call: Call) -> int:
    from cpsolve._cli.answers import result_keys
    from cpsolve._solve.comparing import disagreement

    out, engines = call.out, _engines(call)
    with call.progress():
        problem = call.variant().of(call.problem(), call.run)
        seconds = _prepare(call, problem, list(engines.values()))
    attempts = _attempts(call, problem, engines)
    difference = disagreement(attempts)
    finished = sum(attempt.result.complete for attempt in attempts)
    if call.args.json:
        entries = [
            result_keys(each.result, out.lang, has_stats=True)
            | {name: getattr(each, name) for name in ("engine", "seconds", "effort", "states")}
            for each in attempts
        ]
        how = difference and _difference_text(out, difference)
        out.json({"agree": not how, "disagreement": how, "engines": entries})
    else:
        _print_table(out, attempts, call.args.stats)
        out.say("")
        if seconds is not None:
            out.say(out.words(wording.TRACED_ONCE, seconds=f"{seconds:.3f}"))
        if any(attempt.result.status == "feasible" for attempt in attempts):
            out.say(out.words(wording.FEASIBLE_MAY_COST_MORE))
        out.say(_verdict(out, difference, finished, len(attempts)))
    if difference:
        return exit_codes.REJECTED
    return exit_codes.OK if finished else exit_codes.CUT_SHORT


def _engines(call: Call) -> dict[str, EngineChoice]:
    names = _names("--engine", call.args.engine or [_ENGINES], _ENGINES)
    if call.args.heuristic:
        heuristics = _names("--heuristic", call.args.heuristic, "misplaced,manhattan")
        informed = [n for n in names if n in TEXTBOOK_SEARCHES and _is_informed(n)]
        if not informed:
            raise CpsolveError("--heuristic is for greedy, astar or idastar; name one in --engine")
        suffixes = [f":{heuristic}" for heuristic in heuristics]
        names = [name + end for name in names for end in (suffixes if name in informed else [""])]
    return {name: EngineChoice.named(name) for name in names}


def _is_informed(name: str) -> bool:
    return getattr(engine_named(name), "is_informed", False)


def _names(flag: str, texts: list[str], example: str) -> list[str]:
    with suppress(ValueError):
        if names := [name for text in texts for name in split_items(text)]:
            return names
    raise CpsolveError(f"{flag} needs names, as in {flag} {example}")


def _prepare(call: Call, problem: "Problem", engines: list[EngineChoice]) -> float | None:
    """Trace once for all, so that no engine's time holds it. Gives the seconds that it took."""
    from cpsolve._solve.problems import can_trace

    question, budget = call.question(), call.run.budget
    needs = {engine.checked(question).needs for engine in engines}
    for engine in engines:
        if engine.heuristic is not None:  # so that a misspelt one is refused before any run
            engine.build(problem, question, Run())
    if needs == {Needs.RULES} or problem.builder is None:
        return None
    share = budget.part(_share(call, len(engines) + 1))
    with suppress(LimitReached):
        can_trace(problem, call.run.within(share))
    if not problem.has_task:
        problem.drop_task(problem.no_task or problem.builder.given_up())
    return share.elapsed


def _share(call: Call, turns: int) -> float:
    if call.args.time_limit is None:
        return _DEFAULT_SECONDS
    return round(call.run.budget.seconds_left / turns, 2)


def _attempts(call: Call, problem: "Problem", engines: dict[str, EngineChoice]) -> list["Attempt"]:
    from cpsolve._solve.comparing import attempt, timed_run
    from cpsolve._solve.driver import Driver

    attempts: list[Attempt] = []
    for name, engine in engines.items():
        seconds = _share(call, len(engines) - len(attempts))
        run = timed_run(make_run(seconds, call.args.memory_limit).budget)
        run.progress.on_notice = call.run.progress.on_notice
        call.interrupts.watch(run)
        with ProgressLine(call.out, partial(describe_run, run, call.out.lang, 0, problem.rules)):
            driver = Driver(problem, call.question(), engine, run, engine_only=True)
            attempts.append(attempt(name, driver, call.args.count))
    call.interrupts.allow_to_finish()
    return attempts


def _print_table(out: Terminal, attempts: list["Attempt"], has_effort: bool) -> None:
    has_textbook = any("max_frontier" in attempt.result.stats for attempt in attempts)
    extra = _TEXTBOOK_FIGURES if has_textbook else ()
    titles = ["engine", "status", "moves", "cost", "plans", "seconds", "states expanded"]
    titles += [name.replace("_", " ") for name in extra]
    rows = [out.titles(*titles, *["effort"] * has_effort)]
    for attempt in attempts:
        result = attempt.result
        count = f"{result.count:,}" + "+" * (not result.complete)
        figures = [result.length, result.cost, count, f"{attempt.seconds:.3f}", attempt.states]
        figures += map(result.stats.get, extra)
        cells = [f"{x:,}" if isinstance(x, int | float) else x or "-" for x in figures]
        effort = ", ".join(f"{amount:,} {what}" for what, amount in attempt.effort.items())
        rows.append([_name(attempt), _status(out, attempt), *cells, *[effort] * has_effort])
    out.table(rows, right=range(2, len(titles)))


def _name(attempt: "Attempt") -> str:
    name, result = attempt.engine.partition(":")[0], attempt.result
    if heuristic := result.stats.get("heuristic") if name in TEXTBOOK_SEARCHES else None:
        return f"{name}:{heuristic}"
    return name if result.engine in (name, "") else f"{name} ({result.engine})"


def _status(out: Terminal, attempt: "Attempt") -> str:
    stop = attempt.result._stop
    if stop is None:
        return out.titles(attempt.result.status)[0]
    short = wording.SHORT_STOPS.get(stop.limit)
    return out.words(short) if short else attempt.result._reason_in(out.lang) or ""


def _difference_text(out: Terminal, difference: "Disagreement") -> str:
    first, second, subject = difference
    return out.words(wording.DIFFERENCES[subject], a=first, b=second)


def _verdict(out: Terminal, difference: "Disagreement | None", finished: int, engines: int) -> str:
    if difference:
        return out.words(wording.DISAGREE, how=_difference_text(out, difference))
    if finished < 2:
        return out.words(wording.ONE_FINISHED if finished else wording.NONE_FINISHED)
    return out.words(wording.SOME_AGREE if finished < engines else wording.ALL_AGREE, n=finished)
