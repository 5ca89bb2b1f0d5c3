"""Check a certificate that `solve --certificate` wrote, without asking any engine."""

from argparse import ArgumentParser
from dataclasses import asdict

from cpsolve._cli import exit_codes, flags
from cpsolve._cli.call import Call

UNANSWERED = {"valid": None, "kind": None}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--certificate", metavar="FILE", required=True, help="the proof to check")
    flags.add_variant(parser)


def run(call: Call) -> int:
    from cpsolve._explain.verifying import verify_file
    from cpsolve._wording.certificates import CHANGES, REJECTED, VERIFIED

    out, variant = call.out, call.variant()
    with call.progress():
        verdict = verify_file(call.model(), call.args.certificate, variant, call.run, out.lang)
    if call.args.json:
        out.json(asdict(verdict))
    else:
        changes = (CHANGES[name] for name, given in variant._asdict().items() if given is not None)
        where = "".join(map(out.words, changes))
        out.say(out.words(VERIFIED if verdict else REJECTED, where=where, reason=verdict.reason))
    return exit_codes.OK if verdict else exit_codes.REJECTED
