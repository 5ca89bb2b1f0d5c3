"""Write a worked solution: the states, the operators, the graph and the answer."""

import re
from argparse import ArgumentParser

from cpsolve._cli import exit_codes, flags
from cpsolve._cli.call import Call
from cpsolve._core.budget import LimitReached
from cpsolve._core.outcomes import (
    CANCELLED,
)
from cpsolve._core.progress import Phase
from cpsolve._core.run import Run


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", metavar="FILE", required=True, help=".html or .md")
    add(
        "--lang", type=flags.keyword, default="en", help="en (English, the default) or zh (Chinese)"
    )
    text = "the problem in words (default: the model's docstring, if no parameter is set)"
    add("--description", metavar="TEXT", help=text)
    flags.add_question(parser)
    flags.add_engine(parser, default="auto")


def run(call: Call) -> int:
    from cpsolve._explain.graph.api import format_of
    from cpsolve._explain.graph.dot import HOW_TO_DRAW, can_draw
    from cpsolve._explain.report.api import FORMATS, Report
    from cpsolve._explain.report.study import ask
    from cpsolve._wording.phrase import language

    args = call.args
    kind, lang = format_of(args.output, FORMATS), language(args.lang)
    with call.progress():
        driver = call.driver()
        answer = ask(driver, args.count, args.after)
        if answer is None:
            raise LimitReached(driver.stop or CANCELLED)
        # Limits and the first Ctrl-C end the question. What it found must still be written down.
        call.run.progress.phase, writing = Phase.WRITING_REPORT, Run()
        call.interrupts.watch(writing, despite_ctrl_c=True)
        Report(answer, lang, _description(call, lang), writing).save(args.output)
    result = answer.result
    if args.json:
        call.out.json({"output": args.output, "status": result.status, "complete": result.complete})
    else:
        call.out.say(f"Wrote {args.output} (status: {result.status}).")
    if not result.complete:
        call.out.note(f"The answer is incomplete: {result.reason}.")
    if kind == "html" and not can_draw():
        call.out.note(f"For the picture of the graph, run {HOW_TO_DRAW} in a clone of cpsolve.")
    return exit_codes.OK if result.complete else exit_codes.CUT_SHORT


def _description(call: Call, lang: str) -> str:
    """A docstring tells of the default parameters, and its flags are no part of a handout."""
    from cpsolve._explain.report.classics import STATEMENTS
    from cpsolve._solve.loading import catalogue

    if call.args.description is not None:
        return str(call.args.description)
    blueprint = call.model_flags.blueprint if call.model_flags else None
    if blueprint is None or blueprint.place is None or call.parameters:
        return ""
    if lang == "zh" and blueprint.name in catalogue():
        return STATEMENTS.get(blueprint.name, "")
    sentences = re.split(r"(?<=[.?!])\s+", " ".join(blueprint.doc.split()))
    return " ".join(sentence for sentence in sentences if "--" not in sentence)
