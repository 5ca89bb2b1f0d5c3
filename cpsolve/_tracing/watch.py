"""Notices when a traced rule runs code that could tell a stand-in from a plain value."""

import copy
import copyreg
import dis
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FrameType
from typing import Any
from weakref import WeakValueDictionary

from cpsolve._core.errors import is_own_code, is_user_code

_REVEALING_NAMES = frozenset(
    {"isinstance", "hasattr", "__class__", "is_", "is_not", "dumps", "numpy", "np"}
)
_REVEALING_GLOBALS = frozenset({"type", "id"})  # as attributes, these are ordinary field names
# Stand-ins copy as themselves, just as the plain values do.
_TRUSTED_FILES = frozenset({copy.__file__, copyreg.__file__})
_DATACLASS_METHODS = "__create_fn__."  # generated ones, which test the class of no field
_REVEALING_OPERATIONS = frozenset({"MATCH_CLASS", "MATCH_SEQUENCE", "PUSH_EXC_INFO"})
_RANDOM_NAMES = frozenset({"random", "getrandbits"})
_INTERNING = WeakValueDictionary.get.__code__  # called for every expression, so skipped early


class Watch:
    """Collects all the Python code that runs inside `watching`, helpers included."""

    def __init__(self) -> None:
        self._seen: dict[int, CodeType] = {}
        self.drew_random_numbers = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        seen = self._seen
        own: set[int] = set()

        def note(frame: FrameType, event: str, arg: Any) -> None:
            code = frame.f_code
            if id(code) in own or id(code) in seen or code is _INTERNING:
                return
            if is_own_code(code):
                own.add(id(code))
            elif _runs_for_the_rule(frame):
                seen[id(code)] = code

        generator_state = _random_state()
        previous = sys.gettrace()
        was_collecting = gc.isenabled()
        gc.disable()  # its callbacks and finalizers would pass for the rule's own code
        sys.settrace(note)
        try:
            yield
        finally:
            sys.settrace(previous)
            if was_collecting:
                gc.enable()
            if _random_state() != generator_state:  # by this code, unless by another thread
                self.drew_random_numbers = any(
                    _RANDOM_NAMES & set(c.co_names) for c in self._seen.values()
                )

    @property
    def saw_through(self) -> bool:
        return any(map(_can_see_through, self._seen.values()))


def _runs_for_the_rule(frame: FrameType | None) -> bool:
    """Whether this is the user's code, or a library's that the user's code called."""
    while frame is not None and not is_own_code(frame.f_code):
        if is_user_code(frame.f_code):
            return True
        frame = frame.f_back
    return False


def _random_state() -> object:
    module = sys.modules.get("random")
    return module and module.getstate()


@lru_cache(maxsize=4096)
def _can_see_through(code: CodeType) -> bool:
    if code.co_filename in _TRUSTED_FILES or code.co_qualname.startswith(_DATACLASS_METHODS):
        return False
    if not _REVEALING_NAMES.isdisjoint(code.co_names):
        return True
    for before, instruction in pairwise(dis.get_instructions(code)):
        if instruction.opname in _REVEALING_OPERATIONS:
            return True
        if instruction.opname == "LOAD_GLOBAL" and instruction.argval in _REVEALING_GLOBALS:
            return True
        is_none_test = before.opname == "LOAD_CONST" and before.argval is None
        if instruction.opname == "IS_OP" and (instruction.is_jump_target or not is_none_test):
            return True
    return False
