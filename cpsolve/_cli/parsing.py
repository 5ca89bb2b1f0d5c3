"""From the words after the verb to a Call.

The model has to be found and opened first, since its parameters are flags too.
"""

from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from types import ModuleType
from typing import Any, NoReturn

from cpsolve._cli.call import Call
from cpsolve._cli.flags import add_common
from cpsolve._cli.interrupts import Interrupts
from cpsolve._cli.model_flags import ModelFlags
from cpsolve._cli.terminal import Terminal
from cpsolve._cli.words import Flag, names_a_model, split_flags
from cpsolve._core.errors import CpsolveError, suggestion
from cpsolve._solve.loading import open_model
from cpsolve._solve.options import make_run
from cpsolve._wording.outcomes import notice_text


class _Parser(ArgumentParser):
    def __init__(self, verb: str, module: ModuleType) -> None:
        self.takes_model = getattr(module, "TAKES_MODEL", True)
        super().__init__(
            prog=f"cpsolve {verb}",
            usage=f"%(prog)s {'MODEL ' * self.takes_model}[FLAGS]",
            description=module.__doc__,
            formatter_class=RawDescriptionHelpFormatter,
            conflict_handler="resolve",
            add_help=False,
            allow_abbrev=False,
        )
        self._optionals.title = f"flags of {verb}"
        module.add_arguments(self)
        add_common(self, self.takes_model)
        self.known = self._option_string_actions

    def error(self, message: str) -> NoReturn:
        if message.startswith("argument --"):
            flag, _, problem = message.removeprefix("argument ").partition(": ")
            message = f"{flag}{' ' if problem.startswith('needs') else ': '}{problem}"
        raise CpsolveError(message)

    def own_values(self, flag: Flag) -> int:
        """How many of the words after the flag cannot be the model's name."""
        action = self.known.get(flag.name.casefold())
        return int(flag.is_attached or (action is not None and action.nargs != 0))

    def word_for(self, flag: Flag, others: list[str]) -> str:
        """The flag and its value as one word, so that a value may start with a hyphen."""
        name = flag.name.casefold()
        if name not in self.known:
            advice = suggestion(name[2:], [known[2:] for known in [*self.known, *others]])
            advice = advice.replace("'", "'--", 1) or f" `{self.prog} --help` lists the flags."
            raise CpsolveError(f"there is no flag {flag.name}.{advice}")
        action = self.known[name]
        if action.nargs == 0:
            if flag.values:
                raise CpsolveError(f"{name} takes no value, but {flag.values[0]!r} follows it")
            return name
        if not flag.values:
            raise CpsolveError(f"{name} needs a value, as in {name} {action.metavar or 'VALUE'}")
        if len(flag.values) > 1 and action.metavar == "FILE":
            raise CpsolveError(f"{name} takes one file; put a name with spaces in quotes")
        return f"{name}={' '.join(flag.values)}"


def parse(
    verb: str, module: ModuleType, words: list[str], terminal: Terminal, interrupts: Interrupts
) -> Call | None:
    """The call, or None once the help that was asked for is printed."""
    parser = _Parser(verb, module)
    leading, *flags = split_flags(words)
    files = _take_model(leading, flags, parser) if parser.takes_model else []
    if leading.values:
        raise CpsolveError(f"{leading.values[0]!r} is neither a flag nor the value of one")

    run = make_run(**_limits(flags, parser))
    run.progress.on_notice = lambda notice: terminal.note(f"cpsolve: {notice_text(notice)}")
    interrupts.watch(run)  # before the model's file runs, since that may never end
    model = ModelFlags(open_model(*files)) if files else None
    if any(flag.name.casefold() == "--help" for flag in flags):
        _show_help(parser, model, terminal)
        return None
    if parser.takes_model and model is None:
        raise CpsolveError(f"name a model, as in `cpsolve {verb} water-jug`; see `cpsolve list`")

    parameters: dict[str, Any] = {}
    own = []
    for flag in flags:
        taken = model.take(flag) if model else None
        if taken is None:
            own.append(parser.word_for(flag, list(model.names) if model else []))
        else:
            parameters |= taken
    args = parser.parse_args(own)
    if model is not None:
        for text in args.param:
            name, value = model.assignment("--param", text)
            parameters[name] = model.read(name, value)
    return Call(args, run, terminal, interrupts, model, parameters)


def _take_model(leading: Flag, flags: list[Flag], parser: _Parser) -> list[str]:
    """Remove the model's one or two words from wherever they stand, and return them."""
    if not leading.values:
        spare = [(flag, parser.own_values(flag)) for flag in flags]
        places = [(flag, i) for flag, own in spare for i in range(own, len(flag.values))]
        likely = [(flag, i) for flag, i in places if names_a_model(flag.values[i])]
        possible = [(flag, i) for flag, i in places if flag.name in parser.known]
        for flag, first in (likely or possible)[:1]:
            leading.values, flag.values = flag.values[first:], flag.values[:first]
    if not leading.values or not leading.values[0].lower().endswith(".pddl"):
        return [leading.values.pop(0)] if leading.values else []
    files, leading.values = leading.values[:2], leading.values[2:]
    for flag in flags:
        if len(files) == 1 and len(flag.values) > parser.own_values(flag):
            files.append(flag.values.pop())
    return files


def _limits(flags: list[Flag], parser: _Parser) -> dict[str, Any]:
    found = {}
    for flag in flags:
        action = parser.known.get(flag.name.casefold())
        if action is not None and action.dest in ("time_limit", "memory_limit", "jobs"):
            text = parser.word_for(flag, []).partition("=")[2]
            try:
                found[action.dest] = action.type(text) if callable(action.type) else text
            except ArgumentTypeError as error:
                raise CpsolveError(f"{flag.name} {error}") from None
    return found


def _show_help(parser: _Parser, model: ModelFlags | None, terminal: Terminal) -> None:
    if model is not None:
        name = model.blueprint.name
        parser.usage = f"%(prog)s {name.replace('%', '%%')} [FLAGS]"
        parser.description = model.blueprint.doc or parser.description
        model.add_help(parser)
        parser._action_groups.insert(0, parser._action_groups.pop())
    terminal.say(parser.format_help().rstrip())
