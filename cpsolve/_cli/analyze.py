"""Give facts about the state graph: its size, dead ends, hardest position and more."""

from argparse import ArgumentParser
from collections.abc import Iterator
from math import log10
from textwrap import wrap
from typing import TYPE_CHECKING

from cpsolve._cli import exit_codes
from cpsolve._cli.call import Call

if TYPE_CHECKING:
    from cpsolve._explain.facts import Analysis

UNANSWERED = dict.fromkeys(("states", "illegal", "reachable", "edges", "dead_ends", "depths"))

_MAX_DEPTHS = 120  # that are printed; --json has them all
_WIDTH = 72


def add_arguments(parser: ArgumentParser) -> None:
    """It has only the flags that every verb has."""


def run(call: Call) -> int:
    from cpsolve._explain.facts import analyze_problem
    from cpsolve._solve.problems import task_problem

    with call.progress():
        facts = analyze_problem(task_problem(call.model(), call.run), call.run)
    call.interrupts.allow_to_finish()
    if call.args.json:
        call.out.json(vars(facts))
    else:
        call.out.table(
            ("" if position else title, line)
            for title, text in (*_graph_rows(facts), *_level_rows(facts))
            for position, line in enumerate(wrap(text, _WIDTH, break_on_hyphens=False))
        )
        if facts.limit:
            call.out.say("", f"Some facts are unknown: {facts.limit}.")
    return exit_codes.OK if facts.complete else exit_codes.CUT_SHORT


def _graph_rows(facts: "Analysis") -> Iterator[tuple[str, str]]:
    yield "states", _number(facts.states)
    yield "illegal", _number(facts.illegal)
    yield "reachable", _number(facts.reachable)
    yield "edges", _number(facts.edges)
    yield "dead ends", _number(facts.dead_ends)
    if facts.depths is not None:
        shown = " ".join(map(str, facts.depths[:_MAX_DEPTHS]))
        more = f" ... to depth {len(facts.depths) - 1:,}" * (len(facts.depths) > _MAX_DEPTHS)
        yield "states by depth", shown + more


def _level_rows(facts: "Analysis") -> Iterator[tuple[str, str]]:
    from cpsolve._wording.terminal import listing

    answers = {True: "yes", False: "no", None: "unknown"}
    yield "solvable", answers[facts.solvable] + (f": {facts.reason}" if facts.reason else "")
    if facts.solvable:
        yield "optimal cost", _number(facts.cost)
        plans = "several" if facts.optimal_plans is None else _number(facts.optimal_plans)
        if facts.unique is False:
            kinds = {True: ", all orderings of the same moves", False: ", not only reorderings"}
            order = "" if facts.unique_unordered is None else kinds[facts.unique_unordered]
            yield "unique solution", f"no: {plans} optimal plans{order}"
        else:
            yield "unique solution", answers[facts.unique]
        if facts.dead_end_moves is not None:
            yield "fatal first moves", listing(facts.dead_end_moves, "en")
    if facts.hardest is not None:
        state = ", ".join(f"{name}={value!r}" for name, value in facts.hardest.items())
        yield "hardest position", f"cost {_number(facts.hardest_cost)} from {state}"
    if facts.unused_moves is not None:
        yield "moves never legal", listing(facts.unused_moves, "en")
    if facts.unused_rules is not None:
        yield "rules never needed", listing(facts.unused_rules, "en")


def _number(value: int | None) -> str:
    if value is None:
        return "unknown"
    return f"{value:,}" if value < 10**30 else f"about 10^{log10(value):.0f}"
