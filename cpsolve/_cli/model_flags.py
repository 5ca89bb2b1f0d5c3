"""A model's parameters as command-line flags."""

import re
from collections.abc import Iterator
from inspect import Parameter
from typing import Any

from cpsolve._cli.flags import RESERVED
from cpsolve._cli.values import choices_of, is_switch, kind_of, options_of, read_value, written
from cpsolve._cli.words import Flag, plain, quoted
from cpsolve._core.errors import CpsolveError
from cpsolve._solve.loading import Blueprint


class ModelFlags:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.kinds = {name: kind_of(p, blueprint.maker) for name, p in blueprint.parameters.items()}
        self.names = {flag_of(name): name for name in self.kinds if flag_of(name) not in RESERVED}
        self._negations = {
            f"--no-{flag[2:]}": name
            for flag, name in self.names.items()
            if is_switch(self.kinds[name])
        }

    def take(self, flag: Flag) -> tuple[str, Any] | None:
        """The parameter that the flag sets and its value, or None if it is not the model's."""
        name = self.names.get(flag.name)
        if name is None and flag.name.casefold() not in RESERVED:
            folded = {known.casefold(): name for known, name in self.names.items()}
            name = folded.get(flag.name.casefold())
        if name is None:
            is_negation = flag.name in self._negations and not flag.values
            return (self._negations[flag.name], False) if is_negation else None
        if flag.values:
            return name, self.read(name, " ".join(flag.values))
        if is_switch(self.kinds[name]):
            return name, True
        raise CpsolveError(f"{flag.name} needs a value, as in {self.example(name)}")

    def assignment(self, flag: str, text: str) -> tuple[str, str]:
        """Split the NAME=VALUE of `--param` or `--vary`."""
        parts = re.split("[=＝]", text, maxsplit=1)
        if len(parts) != 2:
            raise CpsolveError(f"{flag} needs NAME=VALUE, not {text!r}")
        return self.name_of(parts[0]), parts[1]

    def name_of(self, typed: str) -> str:
        name = plain(typed).strip("-").replace("-", "_")
        spellings = {known.casefold().strip("_"): known for known in self.kinds}
        return name if name in self.kinds else spellings.get(name.casefold(), name)

    def read(self, name: str, text: str) -> Any:
        self.blueprint.check_name(name)
        try:
            return read_value(text, self.kinds.get(name, Any))
        except ValueError as error:
            shown = flag_of(name) if flag_of(name) in self.names else f"the parameter {name}"
            raise CpsolveError(f"{shown} {error}") from None

    def example(self, name: str) -> str:
        """The flag with its default, or with a placeholder."""
        default = self.blueprint.parameters[name].default
        if flag_of(name) not in self.names:
            return f"--param {name}={self._shown(name)}"
        if is_switch(self.kinds[name]):
            return f"--no-{flag_of(name)[2:]}" if default is True else flag_of(name)
        return f"{flag_of(name)} {self._shown(name)}"

    def help_heading(self) -> tuple[str, str | None]:
        reserved = ", ".join(self.example(n) for n in self.kinds if flag_of(n) not in self.names)
        text = f"A parameter with a reserved name is set like this: {reserved}"
        return f"parameters of {self.blueprint.name}", text if reserved else None

    def help_entries(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each flag, with its settings for argparse."""
        for flag, name in self.names.items():
            kind, default = self.kinds[name], self.blueprint.parameters[name].default
            if is_switch(kind):
                text = "on by default" if default is True else "off by default"
                yield self.example(name), {"action": "store_true", "help": text}
                continue
            if default is None or default is Parameter.empty:
                text = "optional" if default is None else "required"
            else:
                text = f"default: {self._shown(name)}".replace("%", "%%")
            choices = [choice for option in options_of(kind) for choice in choices_of(option)]
            yield flag, {"metavar": "|".join(choices) or name.upper(), "help": text}

    def _shown(self, name: str) -> str:
        default = self.blueprint.parameters[name].default
        if default is None or default is Parameter.empty:
            return name.upper()
        return quoted(written(default))


def flag_of(name: str) -> str:
    return "--" + name.strip("_").replace("_", "-")
