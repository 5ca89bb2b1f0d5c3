"""Write a worked solution: the states, the operators, the graph and the answer."""

from argparse import ArgumentParser

from cpsolve._cli import exit_codes, flags
from cpsolve._cli.call import Call
from cpsolve._core.progress import Phase
from cpsolve._core.run import Run


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", metavar="FILE", required=True, help=".html or .md")
    add("--description", metavar="TEXT", help="the problem in words (default: the model's own)")
    add("--worksheet", action="store_true", help="leave the answers blank")
    flags.add_question(parser)
    flags.add_engine(parser, default="auto")


def run(call: Call) -> int:
    from cpsolve._explain.graph.api import format_of
    from cpsolve._explain.report.api import FORMATS, Report
    from cpsolve._explain.report.findings import Findings, ask
    from cpsolve._wording.reports import INCOMPLETE, WROTE

    args = call.args
    format_of(args.output, FORMATS)
    flags.check_writable(args.output)
    with call.progress():
        model = call.model()
        answer = ask(call.driver(model), call.variant(), args.count)
        # Limits and the first Ctrl-C end the question. What it found must still be written down.
        call.run.progress.phase, writing = Phase.WRITING_REPORT, Run()
        call.interrupts.watch(writing, despite_ctrl_c=True)
        findings = Findings(answer, args.lang, writing)
        Report(model, findings, args.description, args.worksheet).save(args.output)
    result = answer.result
    if args.json:
        call.out.json({"output": args.output, "status": result.status, "complete": result.complete})
    else:
        call.out.say(
            WROTE.say(args.lang, file=args.output, status=call.out.titles(result.status)[0])
        )
    if not result.complete:
        call.out.note(INCOMPLETE.say(args.lang, reason=result._reason_in(args.lang)))
    return exit_codes.OK if result.complete else exit_codes.CUT_SHORT
