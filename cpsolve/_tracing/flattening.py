"""Turns a tree of `if` statements into a row of them, each around one simple statement.

The row means exactly what the tree did, and each of its statements can merge on its own.
"""

import ast
from collections.abc import Iterator

_TARGETS = ast.Name | ast.Attribute | ast.Subscript


def addition(statement: ast.AST) -> tuple[str, str, ast.expr] | None:
    """The name, method and item, if the statement is ``name.append(item)`` or the like."""
    match statement:
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name(name), "append" | "add" as method), [item], [])
        ) if not isinstance(item, ast.Starred):
            return name, method, item
    return None


def filled_in_branches(definition: ast.AST) -> set[str]:
    """The names of the collections that get an item in some rounds of a loop only."""
    loops = [node for node in ast.walk(definition) if isinstance(node, ast.For | ast.While)]
    rounds = (statement for loop in loops for statement in without_continue(loop.body))
    nodes = (node for part in rounds if isinstance(part, ast.If) for node in ast.walk(part))
    return {added[0] for added in map(addition, nodes) if added}


def without_continue(block: list[ast.stmt]) -> list[ast.stmt]:
    """A loop's body, in which what follows ``if c: ...; continue`` has become its `else`."""
    for at, statement in enumerate(block):
        match statement:
            case ast.If(test, [*body, ast.Continue()], []):
                choice = ast.If(test, body or [ast.Pass()], without_continue(block[at + 1 :]))
                return [*block[:at], ast.copy_location(choice, statement)]
    return block


def flattened(tree: ast.If, names: Iterator[str]) -> list[ast.stmt] | None:
    """None if the tree holds any other kind of statement, or is flat already."""
    is_flat = not tree.orelse and len(tree.body) == 1 and _is_simple(tree.body[0])
    return None if is_flat or not _is_tree(tree) else list(_guarded(tree, None, names))


def _is_simple(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([target]) | ast.AugAssign(target):
            return isinstance(target, _TARGETS)
    return addition(statement) is not None


def _is_tree(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return all(map(_is_tree, (*statement.body, *statement.orelse)))
    return all(map(_is_simple, _parts(statement)))


def _parts(statement: ast.stmt) -> list[ast.stmt]:
    """``a, b = x, y`` is two assignments, unless a value reads one of the names."""
    match statement:
        case ast.Pass():
            return []
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            names = {target.id for target in targets if isinstance(target, ast.Name)}
            if len(names) == len(targets) and not any(
                isinstance(node, ast.Call | ast.Starred) or getattr(node, "id", None) in names
                for node in ast.walk(statement.value)
            ):
                pairs = zip(targets, values, strict=True)
                return [ast.copy_location(ast.Assign([t], value), statement) for t, value in pairs]
    return [statement]


def _as_one_assignment(block: list[ast.stmt]) -> ast.Assign | None:
    """Where every branch assigns to one target, which then needs no earlier value."""
    match block:
        case [ast.Assign([_]) as assignment] if _is_simple(assignment):
            return assignment
        case [ast.If(test, body, orelse)]:
            a, b = _as_one_assignment(body), _as_one_assignment(orelse)
            if a and b and ast.dump(a.targets[0]) == ast.dump(b.targets[0]):
                choice = ast.Assign(a.targets, ast.IfExp(test, a.value, b.value))
                return ast.copy_location(choice, block[0])
    return None


def _guarded(statement: ast.stmt, guard: str | None, names: Iterator[str]) -> Iterator[ast.stmt]:
    """Statements that run this one if the variable `guard` is true."""
    statement = _as_one_assignment([statement]) or statement
    if not isinstance(statement, ast.If):
        for part in _parts(statement):
            yield ast.copy_location(ast.If(_name(guard), [part], []), part) if guard else part
        return
    holds, fails = next(names), next(names)
    branches = [(holds, _not(_not(statement.test)), statement.body)]
    if statement.orelse:
        branches.append((fails, _not(_name(holds)), statement.orelse))
    for name, test, block in branches:
        value = ast.BoolOp(ast.And(), [_name(guard), test]) if guard else test
        yield ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], value), statement)
        for inner in block:
            yield from _guarded(inner, name, names)


def _name(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _not(test: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), test)
