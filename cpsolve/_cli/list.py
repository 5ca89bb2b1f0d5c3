"""Show the catalogue of puzzles, each with its flags and their defaults."""

from argparse import ArgumentParser

from cpsolve._cli import exit_codes
from cpsolve._cli.call import Call
from cpsolve._cli.model_flags import ModelFlags
from cpsolve._solve.loading import catalogue, open_model

TAKES_MODEL = False


def add_arguments(parser: ArgumentParser) -> None:
    """It has no flags of its own."""


def run(call: Call) -> int:
    models = [ModelFlags(open_model(name)) for name in catalogue()]
    if call.args.json:
        entries = [
            {"name": model.blueprint.name, "summary": _summary(model), "flags": [*model.names]}
            for model in models
        ]
        call.out.json({"models": entries})
        return exit_codes.OK
    rows = []
    for model in models:
        rows.append((model.blueprint.name, _summary(model)))
        if model.kinds:
            rows.append(("", "  " + _flags(model)))
    call.out.table(rows)
    call.out.say("", "`cpsolve NAME` solves one, and `cpsolve NAME --help` explains its flags.")
    return exit_codes.OK


def _flags(model: ModelFlags) -> str:
    """A flag that follows from the others when it is left out is shown in brackets."""
    parameters = model.blueprint.parameters
    return " ".join(
        f"[{model.example(name).split()[0]}]"
        if parameters[name].default is None
        else model.example(name)
        for name in model.kinds
    )


def _summary(model: ModelFlags) -> str:
    return " ".join(model.blueprint.doc.split("\n\n")[0].split())
