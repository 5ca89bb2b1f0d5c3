"""Check a certificate that `solve --certificate` wrote, without asking any engine."""

from argparse import ArgumentParser
from dataclasses import asdict

from cpsolve._cli import exit_codes, flags
from cpsolve._cli.call import Call

UNANSWERED = {"valid": None, "kind": None}
_CHANGES = (" from that state", " without those moves", " after those moves")  # as in Variant


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--certificate", metavar="FILE", required=True, help="the proof to check")
    flags.add_variant(parser)


def run(call: Call) -> int:
    from cpsolve._explain.verifying import verify_file

    args, variant = call.args, call.variant()
    with call.progress():
        verdict = verify_file(call.model(), args.certificate, variant, call.run)
    if args.json:
        call.out.json(asdict(verdict))
    elif verdict:
        where = "".join(
            text for text, given in zip(_CHANGES, variant, strict=True) if given is not None
        )
        call.out.say(f"Verified: the puzzle is unsolvable{where}, because {verdict.reason}.")
    else:
        call.out.say(f"Rejected: {verdict.reason}.")
    return exit_codes.OK if verdict else exit_codes.REJECTED
