"""Check a certificate that `solve --certificate` wrote, using no solver and no engine."""

from argparse import ArgumentParser
from dataclasses import asdict

from cpsolve._cli import exit_codes
from cpsolve._cli.call import Call

UNANSWERED = {"valid": None, "kind": None}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--certificate", metavar="FILE", required=True, help="the proof to check")
    add("--after", metavar="MOVES", help="the proof is for where these moves lead")


def run(call: Call) -> int:
    from cpsolve._explain.verifying import verify_file

    args = call.args
    with call.progress():
        verdict = verify_file(call.model(), args.certificate, args.after, call.run)
    if args.json:
        call.out.json(asdict(verdict))
    elif verdict:
        where = "" if args.after is None else " after those moves"
        call.out.say(f"Verified: the puzzle is unsolvable{where}, because {verdict.reason}.")
    else:
        call.out.say(f"Rejected: {verdict.reason}.")
    return exit_codes.OK if verdict else exit_codes.REJECTED
