"""Cuts a failing puzzle down to the few lines that show the fault."""

import ast

from tests.crosscheck.samples import Sample


def shrink(sample, still_fails, attempts=2000):
    """The smallest variant found for which `still_fails(sample)` is true."""
    position = 0  # edits that failed once are retried only on the next pass
    has_shrunk = False
    for _ in range(attempts):
        tree = ast.parse(sample.source)
        edits = list(_edits(tree))
        if position >= len(edits):
            if not has_shrunk:
                break
            position, has_shrunk = 0, False
            continue
        holder, key, value = edits[position]
        if isinstance(holder, list):
            holder[key] = value
        else:
            setattr(holder, key, value)
        smaller = Sample(ast.unparse(tree) + "\n", sample.has_source)
        if still_fails(smaller):
            sample, has_shrunk = smaller, True
        else:
            position += 1
    return sample


def _edits(tree):
    """Ways to drop a statement, or to put one of its parts in the place of a node."""
    for node in ast.walk(tree):
        for name, value in ast.iter_fields(node):
            if isinstance(value, ast.expr):
                yield from ((node, name, part) for part in _parts(value))
            for index, item in enumerate(value if isinstance(value, list) else ()):
                if isinstance(item, ast.expr):
                    yield from ((value, index, part) for part in _parts(item))
                elif isinstance(item, ast.stmt):
                    for rest in ([], getattr(item, "body", None), getattr(item, "orelse", None)):
                        if rest is not None:
                            yield value, slice(index, index + 1), rest


def _parts(expression):
    kinds = ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.UnaryOp | ast.Call
    if not isinstance(expression, kinds):
        return []
    return [part for part in ast.iter_child_nodes(expression) if isinstance(part, ast.expr)]
