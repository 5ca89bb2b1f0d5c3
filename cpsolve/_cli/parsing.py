"""Parses the words after the verb into a Call.

The model has to be found and opened first, since its parameters are flags too. So argparse only
declares the flags and writes the help, and each flag's action is called from here.
"""

from argparse import (
    Action,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections import Counter
from types import ModuleType
from typing import Any

from cpsolve._cli.call import Call
from cpsolve._cli.flags import add_common
from cpsolve._cli.interrupts import Interrupts
from cpsolve._cli.model_flags import ModelFlags, flag_of
from cpsolve._cli.terminal import Terminal
from cpsolve._cli.words import Flag, names_a_model, split_flags
from cpsolve._core.errors import CpsolveError, suggestion
from cpsolve._solve.loading import is_pddl, open_model
from cpsolve._solve.options import make_run
from cpsolve._wording.outcomes import notice_text
from cpsolve._wording.terminal import REPEATED

_EARLY = ("--time-limit", "--memory-limit", "--jobs", "--lang")  # needed before the model loads


class _Parser(ArgumentParser):
    """`add_argument` also takes the title of a `section` of the help."""

    def __init__(self, verb: str, module: ModuleType, model: ModelFlags | None = None) -> None:
        self.takes_model = getattr(module, "TAKES_MODEL", True)
        name = "MODEL " * self.takes_model if model is None else f"{model.blueprint.name} "
        super().__init__(
            prog=f"cpsolve {verb}",
            usage=f"%(prog)s {name.replace('%', '%%')}[FLAGS]",
            description=(model and model.blueprint.doc) or module.__doc__,
            formatter_class=RawDescriptionHelpFormatter,
            conflict_handler="resolve",
            add_help=False,
        )
        self.known: dict[str, Action] = {}
        self.repeatable: set[str] = set()
        own = None if model is None else self.add_argument_group(*model.help_heading())
        self.sections = {"": self.add_argument_group(f"flags of {verb}")}
        module.add_arguments(self)
        add_common(self, self.takes_model)
        if model is not None and own is not None:  # last, so that they replace built-in flags
            for flag, settings in model.help_entries():
                own.add_argument(flag, **settings)

    def add_argument(self, *names: str, section: str = "", **settings: Any) -> Action:
        if section not in self.sections:
            self.sections[section] = self.add_argument_group(section)
        action = self.known[names[0]] = self.sections[section].add_argument(*names, **settings)
        if settings.get("action") == "append":
            self.repeatable.add(names[0])
        return action

    def own_values(self, flag: Flag) -> int:
        """How many of the words after the flag cannot be the model's name."""
        action = self.known.get(flag.name.casefold())
        return int(flag.is_attached or (action is not None and action.nargs != 0))

    def read(self, flags: list[Flag], model_flags: list[str]) -> Namespace:
        args = Namespace(**{action.dest: action.default for action in self.known.values()})
        for flag in flags:
            name = flag.name.casefold()
            if name not in self.known:
                advice = suggestion(name[2:], [known[2:] for known in [*self.known, *model_flags]])
                advice = advice.replace("'", "'--", 1) or f" `{self.prog} --help` lists the flags."
                raise CpsolveError(f"there is no flag {flag.name}.{advice}")
            action = self.known[name]
            convert: Any = action.type or str
            for text in self._texts(name, flag.values):
                try:
                    action(self, args, convert(text))
                except ArgumentTypeError as error:
                    raise CpsolveError(f"{name} {error}") from None
        return args

    def _texts(self, name: str, words: list[str]) -> list[str]:
        """The words after a flag are one value, but a shell may have spread out a list of files."""
        action = self.known[name]
        if action.nargs == 0 and words:
            raise CpsolveError(f"{name} takes no value, but {words[0]!r} follows it")
        if action.nargs != 0 and not words:
            raise CpsolveError(f"{name} needs a value, as in {name} {action.metavar or 'VALUE'}")
        if action.metavar != "FILE":
            return [" ".join(words)]
        if len(words) > 1 and name not in self.repeatable:
            raise CpsolveError(f"{name} takes one file; put a name with spaces in quotes")
        return words


def parse(
    verb: str, module: ModuleType, words: list[str], terminal: Terminal, interrupts: Interrupts
) -> Call | None:
    """The call, or None once the help that was asked for is printed."""
    parser = _Parser(verb, module)
    leading, *flags = split_flags(words)
    files = _take_model(leading, flags, parser) if parser.takes_model else []
    if leading.values:
        raise CpsolveError(f"{leading.values[0]!r} is neither a flag nor the value of one")

    early = vars(parser.read([flag for flag in flags if flag.name.casefold() in _EARLY], []))
    terminal.speak(lang := early.get("lang", "en"))
    run = make_run(early.get("time_limit"), early.get("memory_limit"), early.get("jobs", 1))
    run.progress.on_notice = lambda notice: terminal.note(f"cpsolve: {notice_text(notice, lang)}")
    interrupts.watch(run)  # before the model's file runs, since that may never end
    model = ModelFlags(open_model(*files)) if files else None
    if any(flag.name.casefold() == "--help" for flag in flags):
        terminal.say(_Parser(verb, module, model).format_help().rstrip())
        return None
    if parser.takes_model and model is None:
        raise CpsolveError(f"name a model, as in `cpsolve {verb} water-jug`; see `cpsolve list`")

    assignments: list[tuple[str, Any]] = []
    own = []
    for flag in flags:
        if model is not None and (assignment := model.take(flag)) is not None:
            assignments.append(assignment)
        else:
            own.append(flag)
    args = parser.read(own, list(model.names) if model else [])
    for name, action in parser.known.items():
        if action.required and getattr(args, action.dest) is None:
            raise CpsolveError(f"{verb} needs {name} {action.metavar}")
    if model is not None:
        for text in args.param:
            name, value = model.assignment("--param", text)
            assignments.append((name, model.read(name, value)))
    given = Counter(flag.name.casefold() for flag in own)
    given |= Counter(flag_of(name) for name, _ in assignments)
    for name, times in given.items():
        if times > 1 and name not in parser.repeatable:
            terminal.note(f"cpsolve: warning: {terminal.words(REPEATED, flag=name)}")
    return Call(args, run, terminal, interrupts, model, dict(assignments))


def _take_model(leading: Flag, flags: list[Flag], parser: _Parser) -> list[str]:
    """Remove the model's one or two words from wherever they stand, and return them."""
    if not leading.values:
        spare = [(flag, parser.own_values(flag)) for flag in flags]
        places = [(flag, i) for flag, own in spare for i in range(own, len(flag.values))]
        likely = [(flag, i) for flag, i in places if names_a_model(flag.values[i])]
        possible = [(flag, i) for flag, i in places if flag.name in parser.known]
        for flag, first in (likely or possible)[:1]:
            leading.values, flag.values = flag.values[first:], flag.values[:first]
    if not leading.values or not is_pddl(*leading.values[:2]):
        return [leading.values.pop(0)] if leading.values else []
    files, leading.values = leading.values[:2], leading.values[2:]
    for flag in flags:
        if len(files) == 1 and len(flag.values) > parser.own_values(flag):
            files.append(flag.values.pop())
    return files
