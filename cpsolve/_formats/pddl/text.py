"""Prepares a user's PDDL file for the translator, and finds faults that it would miss or garble.

This is no parser: it looks at words and parentheses only, and keeps each line where it was.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from cpsolve._core.errors import CpsolveError, suggestion
from cpsolve._core.files import read_text

_MAX_DEPTH = 200
_SECTION = re.compile(
    r"\(\s*:(?:requirements|types|constants|predicates|functions|action|derived"
    r"|domain|objects|init|goal|metric)(?![\w-])"
)
_NUMBER = r"-?\d[\d.]*"
# Where a predicate has the name of a numeric operator, its arguments are not in parentheses.
_UNSUPPORTED = {
    "durative actions": r":durative-actions?|:duration-inequalities|:continuous-effects",
    "numeric fluents": (
        r":(?:numeric-)?fluents|\(\s*(?:decrease|assign|scale-up|scale-down)\s*\("
        r"|\(\s*increase\s*\((?!\s*total-cost\s*\))|\(\s*[<>]=?[\s(]"
        rf"|\(\s*[-+*/](?:\s*\(|\s+{_NUMBER}[\s(])"
    ),
    "object fluents": r":object-fluents",
    "timed initial literals": rf":timed-initial-literals|\(\s*at\s+{_NUMBER}\s*\(",
    "preferences": r":preferences|\(\s*preference(?:\s+[^\s()?]+)?\s*\(",
    "trajectory constraints": r":constraints",
    "processes and events": r":process|:event|:time",
    "probabilistic or non-deterministic effects": r":probabilistic-effects|:non-deterministic",
    "hierarchical tasks": r":hierarchy|:htn|:method|:task",
}


class PddlFile(NamedTuple):
    path: str
    text: str  # in lower-case ASCII, and without comments
    kind: str  # "domain" or "problem"
    name: str

    def error(self, message: str, position: int) -> CpsolveError:
        return _error(message, self.path, self.text, position)

    def blocks(self, word: str) -> Iterator[tuple[int, int]]:
        """Where each `(word ...)` starts and ends."""
        for match in re.finditer(rf"\(\s*{word}(?![\w-])", self.text):
            yield match.start(), _end_of_block(self.text, match.start())


def read_pddl(path: str) -> PddlFile:
    # Comments in old files are often in another encoding, and need not be understood.
    text = re.sub(r"[;；].*", "", read_text(path, errors="replace"))
    if "\ufffd" in text or "\0" in text:
        raise CpsolveError("the file is not UTF-8 text; save it as UTF-8", path)
    text = _to_ascii(normalize("NFKC", text).lower())
    header = re.match(r"\s*\(\s*define\s*\(\s*(domain|problem)\s+([^\s()]+)", text)
    if not text.strip():
        raise CpsolveError("the file is empty, or holds only comments", path)
    if header is None:
        message = "PDDL starts with '(define (domain NAME)' or '(define (problem NAME)'"
        raise _error(message, path, text, len(text) - len(text.lstrip()))
    file = PddlFile(path, text, header[1], from_ascii(header[2]))
    _check_features(file)
    _check_parentheses(file)
    return _mend_effects(file) if file.kind == "domain" else file


def _to_ascii(text: str) -> str:
    """The translator takes only ASCII names, so other characters travel as their numbers."""
    return re.sub(r"[^\x00-\x7f]", lambda match: f"~{ord(match[0]):06x}~", text)


def from_ascii(text: str) -> str:
    return re.sub(r"~((?:0[0-9a-f]|10)[0-9a-f]{4})~", lambda match: chr(int(match[1], 16)), text)


def _error(message: str, path: str, text: str, position: int) -> CpsolveError:
    line = text.count("\n", 0, position) + 1
    return CpsolveError(from_ascii(message), f"{path}:{line}")


def _unsupported(file: PddlFile, feature: str, position: int) -> CpsolveError:
    return file.error(
        f"{feature} are not supported; cpsolve takes classical PDDL, with action costs", position
    )


def _check_features(file: PddlFile) -> None:
    for feature, pattern in _UNSUPPORTED.items():
        found = re.search(rf"(?:{pattern})(?:(?<![\w-])|(?![\w-]))", file.text)
        if found:
            raise _unsupported(file, feature, found.start())
    # An initial value has this form too, but is allowed.
    goal = re.search(r"\(\s*:goal", file.text)
    comparison = re.compile(r"\(\s*=\s*(?:[^\s()]+\s*)?\(")
    found = comparison.search(file.text, goal.start() if goal else 0)
    if found and (goal or file.kind == "domain"):
        raise _unsupported(file, "numeric fluents", found.start())


def _check_parentheses(file: PddlFile) -> None:
    text = file.text
    opened: list[int] = []
    for match in re.finditer(r"[()]", text):
        position = match.start()
        if match[0] == ")":
            opened.pop()
            if not opened and text[position + 1 :].strip():
                message = "this ')' ends the definition, yet more follows; is one ')' too many?"
                raise file.error(message, position)
            continue
        if len(opened) > 1 and _SECTION.match(text, position):
            break
        opened.append(position)
        if len(opened) > _MAX_DEPTH:
            raise file.error(f"parentheses are nested more than {_MAX_DEPTH} deep", position)
    if opened:
        start = opened[:2][-1]
        words = " ".join(text[start : start + 80].split("\n")[0].split()[:2])
        raise file.error(f"a ')' is missing: '{words}' is never closed", start)


def _end_of_block(text: str, start: int) -> int:
    depth = 0
    for match in re.compile(r"[()]").finditer(text, start):
        depth += 1 if match[0] == "(" else -1
        if depth == 0:
            return match.end()
    return len(text)


def _mend_effects(domain: PddlFile) -> PddlFile:
    """The translator keeps only an action's last cost, and crashes on an effect with no atom."""
    cost = re.compile(r"\(\s*increase\s*\(")
    for start, end in domain.blocks(":action"):
        costs = list(cost.finditer(domain.text, start, end))
        if len(costs) > 1:
            message = "an action may increase total-cost only once; add the amounts together"
            raise domain.error(message, costs[1].start())
    for start, end in domain.blocks("(?:when|forall)"):
        if found := cost.search(domain.text, start, end):
            raise _unsupported(domain, "costs inside 'when' or 'forall'", found.start())
    text = re.sub(r"(:effect\s*\()(?=\s*\))", r"\1and", domain.text)
    lone_cost = r"(:effect\s*)(\(\s*increase\s*\([^()]*\)[^()]*(?:\([^()]*\)\s*)?\))"
    return domain._replace(text=re.sub(lone_cost, r"\1(and \2)", text))


def check_types(domain: PddlFile, problem: PddlFile) -> None:
    """To the translator a misspelt type is an empty one, which silently takes actions away."""
    declared = {"object", "number"}
    for start, end in domain.blocks(":types"):
        declared.update(re.findall(r"[^\s()]+", domain.text[start:end]))
    for file in (domain, problem):
        harmless = range(*next(file.blocks(":predicates"), (0, 0)))
        for use in re.finditer(r"-(?<=[\s()]-)\s+([^\s()]+)", file.text):
            if use[1] not in declared and use.start() not in harmless:
                advice = suggestion(use[1], declared - {"-", ":types"})
                message = f"the type '{use[1]}' is not declared in :types.{advice}"
                raise file.error(message, use.start(1))
