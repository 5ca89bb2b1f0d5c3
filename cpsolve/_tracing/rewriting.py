"""Recompiles a function from its source so that it calls a Merger where Python would fork.

A function whose source cannot be found, or no longer matches its bytecode, is left as it is.
"""

import ast
import linecache
from copy import deepcopy
from functools import lru_cache
from types import CellType, CodeType, FunctionType

from cpsolve._core.errors import is_user_code
from cpsolve._model.state import require
from cpsolve._tracing.transformer import BUILTINS, MERGER, Transformer

Definition = ast.FunctionDef | ast.Lambda

_IMPURE = (ast.Global, ast.Nonlocal, ast.Delete, ast.With, ast.Try, ast.AugAssign, ast.Import)


def rewritten(function: FunctionType, merger: object) -> tuple[FunctionType, bool]:
    """An equivalent function, and whether it has no side effects of its own."""
    original = function.__code__
    if MERGER in original.co_freevars or not is_user_code(original):
        return function, False
    names = function.__globals__
    special = {name for name in BUILTINS if name not in names}
    if names.get("require") is require:
        special.add("require")
    found = _rewritten_code(original, original.co_filename, frozenset(special))
    if found is None:
        return function, False
    code, is_pure = found
    cells = dict(zip(original.co_freevars, function.__closure__ or (), strict=True))
    cells[MERGER] = CellType(merger)
    closure = tuple(cells[name] for name in code.co_freevars)
    made = FunctionType(code, names, function.__name__, function.__defaults__, closure)
    made.__kwdefaults__ = function.__kwdefaults__
    return made, is_pure


@lru_cache(maxsize=1024)
def _rewritten_code(
    code: CodeType, filename: str, special: frozenset[str]
) -> tuple[CodeType, bool] | None:
    definitions = _definitions("".join(linecache.getlines(filename)))
    for candidate in definitions.get((code.co_name, code.co_firstlineno), ()):
        definition = _bare(candidate)
        try:
            if _fingerprint(_compiled(definition, code)) != _fingerprint(code):
                continue
            is_pure = _is_pure(definition)
            shadowed = {*code.co_freevars, *_bound_names(definition)}
            Transformer(special - shadowed, definition).generic_visit(definition)
            return _compiled(definition, code), is_pure
        except SyntaxError:
            continue
    return None


@lru_cache(maxsize=16)
def _definitions(source: str) -> dict[tuple[str, int], list[Definition]]:
    """The functions of a module by name and first line."""
    found: dict[tuple[str, int], list[Definition]] = {}
    try:
        tree = ast.parse(source)
    except SyntaxError:  # such as a notebook cell with a magic line
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            line = min([node.lineno, *(part.lineno for part in node.decorator_list)])
            found.setdefault((node.name, line), []).append(node)
    return found


def _bare(definition: Definition) -> Definition:
    """A copy without the parts that run when the function is defined."""
    bare = deepcopy(definition)
    bare.args.defaults = []
    bare.args.kw_defaults = [None] * len(bare.args.kwonlyargs)
    if isinstance(bare, ast.FunctionDef):
        bare.decorator_list = []
        bare.name = "<rule>"  # so that a recursive call finds its name where it did before
    return bare


def _compiled(definition: Definition, like: CodeType) -> CodeType:
    """Compile inside a function that has the same free variables, and the merger."""
    module = ast.parse(f"def outer({', '.join([*like.co_freevars, MERGER])}): pass")
    outer = module.body[0]
    assert isinstance(outer, ast.FunctionDef)
    outer.body = [ast.Expr(definition) if isinstance(definition, ast.Lambda) else definition]
    code = compile(ast.fix_missing_locations(module), like.co_filename, "exec", dont_inherit=True)
    for _ in range(2):
        code = [inner for inner in code.co_consts if isinstance(inner, CodeType)][-1]
    return code


def _fingerprint(code: CodeType) -> object:
    constants = [
        _fingerprint(c) if isinstance(c, CodeType) else (type(c), c) for c in code.co_consts
    ]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, constants


def _bound_names(definition: Definition) -> set[str]:
    names = set()
    for node in ast.walk(definition):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        for attribute in ("arg", "name", "asname", "rest"):
            names.add(str(getattr(node, attribute, "")))
    return names


def _is_pure(definition: Definition) -> bool:
    """Whether it assigns only to its own locals. Its calls are vetted as they happen."""
    return not any(
        isinstance(node, _IMPURE)
        or (isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store))
        for node in ast.walk(definition)
    )
