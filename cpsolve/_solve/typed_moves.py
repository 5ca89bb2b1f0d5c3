"""Matches moves, as people type them, against a model's labels."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from cpsolve._core.errors import CpsolveError, suggestion

_TOKEN = re.compile(r"\w+|\n|\S")
_SEPARATORS = frozenset({",", ";", "\n"})
_SPELLINGS = str.maketrans({"、": ",", "→": "->", "−": "-", "–": "-", "—": "-"})
_MAX_SHOWN = 12  # labels in a message


class Step(NamedTuple):
    label: str
    moves: tuple[int, ...]  # a SAS task can have several of one name


class _Token(NamedTuple):
    folded: str
    start: int
    end: int


class _Match(NamedTuple):
    after: int  # the number of the next token
    typed: str
    labels: list[str]  # more than one where the text is ambiguous


class MoveReader:
    """Longer labels come first. Case, spacing and width are ignored only where they have to be."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._moves: dict[str, list[int]] = {}
        for move, label in enumerate(labels):
            self._moves.setdefault(label, []).append(move)
        self._spelt: dict[tuple[str, ...], list[str]] = {}
        for label in self._moves:
            key = tuple(token.folded for token in _tokens(label))
            self._spelt.setdefault(key, []).append(label)
        self._lengths = sorted({len(key) for key in self._spelt}, reverse=True)

    def read(self, text: str, place: str | None = None, first: int = 1) -> list[Step]:
        """The moves in the text. Messages give the place, and number the steps from `first`."""
        tokens = _tokens(text)
        matches, stuck = self._cover(text, tokens, is_exact=True)
        if stuck is not None:
            matches, stuck = self._cover(text, tokens, is_exact=False)
        if stuck is not None:
            rest = text[tokens[stuck].start :]
            raise CpsolveError(f"step {first + len(matches)}: {self._unknown(rest)}", place)
        for number, match in enumerate(matches, first):
            if len(match.labels) > 1:
                choices = " or ".join(map(repr, match.labels))
                message = f"step {number}: {match.typed!r} could be {choices}; type it exactly"
                raise CpsolveError(message, place)
        return [Step(match.labels[0], tuple(self._moves[match.labels[0]])) for match in matches]

    def _cover(
        self, text: str, tokens: list[_Token], is_exact: bool
    ) -> tuple[list[_Match], int | None]:
        """Matches that use up the tokens; or those up to the first token that none can use."""
        best: dict[int, _Match] = {}
        can_finish = {len(tokens)}
        for at in reversed(range(len(tokens))):
            options = list(self._matches(text, tokens, at, is_exact))
            if tokens[at].folded in _SEPARATORS:
                options.append(_Match(at + 1, "", []))
            if options:
                best[at] = next((o for o in options if o.after in can_finish), options[0])
                if best[at].after in can_finish:
                    can_finish.add(at)
        matches, at = [], 0
        while at in best:
            if best[at].labels:
                matches.append(best[at])
            at = best[at].after
        return matches, None if at == len(tokens) else at

    def _matches(
        self, text: str, tokens: list[_Token], at: int, is_exact: bool
    ) -> Iterator[_Match]:
        """The labels that start at a token, longest first; then those in parentheses there."""
        for wrap in (0, 1) if tokens[at].folded == "(" else (0,):
            for length in self._lengths:
                words = tokens[at + wrap : at + wrap + length]
                labels = self._spelt.get(tuple(token.folded for token in words), [])
                after = at + length + 2 * wrap
                if not labels or after > len(tokens) or not _ends_move(tokens, after, wrap):
                    continue
                typed = text[words[0].start : words[-1].end]
                exact = [label for label in labels if label.strip() == typed]
                same_case = [label for label in labels if _squeezed(label) == _squeezed(typed)]
                if exact or not is_exact:
                    yield _Match(after, typed, exact or same_case or labels)

    def _unknown(self, rest: str) -> str:
        """Names what was meant as one move: a bracketed group, or as many words as labels have."""
        line = rest.splitlines()[0][:200]
        words = max(len(label.split()) for label in self._moves) if self._moves else 1
        word = r"(?:[(（][^()（）]*[)）]|[^\s,;，；、])+"
        found = re.match(r"\(([^()]+)\)", line) or re.match(
            rf"({word}(?: +{word}){{0,{words - 1}}})", line
        )
        typed = found[1] if found else line
        shown = ", ".join(list(self._moves)[:_MAX_SHOWN]) or "none"
        more = ", ..." if len(self._moves) > _MAX_SHOWN else "."
        advice = suggestion(typed, self._moves) or f" The moves are: {shown}{more}"
        return f"there is no move {typed!r}.{advice}"


def _tokens(text: str) -> list[_Token]:
    return [
        _Token(piece, *found.span())
        for found in _TOKEN.finditer(text)
        for piece in _TOKEN.findall(normalize("NFKC", found[0]).translate(_SPELLINGS).casefold())
    ]


def _ends_move(tokens: list[_Token], after: int, wrap: int) -> bool:
    if wrap:
        return tokens[after - 1].folded == ")"
    if after == len(tokens) or tokens[after].folded in _SEPARATORS:
        return True
    return tokens[after].start > tokens[after - 1].end


def _squeezed(text: str) -> str:
    return "".join(normalize("NFKC", text).split())
