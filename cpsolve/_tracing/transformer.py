"""The source-to-source rules by which `rewriting` routes forking operations to a Merger."""

import ast
from collections.abc import Set
from copy import deepcopy
from functools import reduce
from itertools import count

from cpsolve._tracing.flattening import addition, filled_in_branches, flattened, without_continue

MERGER = "_cpsolve_merger_"

_ONE_ARGUMENT = {"sorted": "ordered", "int": "integer", "bool": "truth"}
_ANY_ARGUMENTS = {"min": "minimum", "max": "maximum", "isinstance": "instance_of"}
_NEUTRAL = {"sum": 0, "any": False, "all": True}
_EXHAUSTING = {"list", "tuple", "set", "sorted", "min", "max"}  # these read all of a generator
BUILTINS = frozenset({*_ONE_ARGUMENT, *_ANY_ARGUMENTS, *_NEUTRAL, *_EXHAUSTING, "len"})

_TIED_TO_SCOPE = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)


def _method(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(MERGER, ast.Load()), name, ast.Load())


def _call(method: str, *args: ast.expr) -> ast.expr:
    return ast.Call(_method(method), list(args), [])


def _listed(node: ast.expr) -> ast.expr:
    return ast.ListComp(node.elt, node.generators) if isinstance(node, ast.GeneratorExp) else node


def _thunk(body: ast.expr) -> ast.expr:
    return ast.Lambda(ast.arguments([], [], None, [], [], None, []), body)


def _contains(node: ast.AST, kinds: tuple[type, ...]) -> bool:
    return any(isinstance(inner, kinds) for inner in ast.walk(node))


def _loaded(target: ast.expr) -> ast.expr:
    assert isinstance(target, ast.Name | ast.Attribute | ast.Subscript)
    copy = deepcopy(target)
    copy.ctx = ast.Load()
    return copy


def _assignment(statement: ast.stmt) -> tuple[ast.expr, ast.expr] | None:
    """The target and new value, if the statement assigns to one target that calls nothing."""
    match statement:
        case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript() as target], value):
            pass
        case ast.AugAssign(target, operator, operand):
            value = ast.BinOp(_loaded(target), operator, operand)
        case _:
            return None
    return None if _contains(target, (ast.Call,)) else deepcopy((target, value))


class Transformer(ast.NodeTransformer):
    """`special` holds the names, of BUILTINS and `require`, that have their usual meaning."""

    def __init__(self, special: Set[str], definition: ast.AST) -> None:
        self._special = special
        self._temporaries = (f"_cpsolve_{number}_" for number in count())
        self._filled = filled_in_branches(definition)

    def _expr(self, node: ast.expr) -> ast.expr:
        visited = self.visit(node)
        assert isinstance(visited, ast.expr)
        return visited

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.ClassDef) or (
            isinstance(node, ast.expr) and _contains(node, _TIED_TO_SCOPE)
        ):
            return node  # these would change meaning inside a lambda
        new: ast.AST = super().visit(node)
        return new if isinstance(new, list) else ast.copy_location(new, node)

    def _test(self, node: ast.expr) -> ast.expr:
        """Where only truth matters, operands of any type can merge."""
        if isinstance(node, ast.BoolOp) and not _contains(node, _TIED_TO_SCOPE):
            return self._junction(node.op, [self._test(value) for value in node.values])
        return ast.copy_location(_call("truth", self._expr(node)), node)

    def _junction(self, operator: ast.boolop, operands: list[ast.expr]) -> ast.expr:
        method = "conjunction" if isinstance(operator, ast.And) else "disjunction"
        return reduce(lambda rest, first: _call(method, first, _thunk(rest)), reversed(operands))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        return self._junction(node.op, [self._expr(value) for value in node.values])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return _call("negation", self._test(node.operand))
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        branches = _thunk(self._expr(node.body)), _thunk(self._expr(node.orelse))
        return _call("choose", self._test(node.test), *branches)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        operands = [node.left, *node.comparators]
        if len(node.ops) > 1:
            if any(_contains(middle, (ast.Call,)) for middle in operands[1:-1]):
                return self.generic_visit(node)  # a middle operand would be evaluated twice
            links: list[ast.expr] = [
                ast.Compare(deepcopy(operands[i]), [operator], [deepcopy(operands[i + 1])])
                for i, operator in enumerate(node.ops)
            ]
            return self._expr(ast.BoolOp(ast.And(), links))
        operator = node.ops[0]
        if not isinstance(operator, ast.In | ast.NotIn | ast.Is | ast.IsNot):
            return self.generic_visit(node)
        if isinstance(operands[1], ast.Constant) and operands[1].value is None:
            return self.generic_visit(node)
        method = "contains" if isinstance(operator, ast.In | ast.NotIn) else "same"
        test = _call(method, *map(self._expr, operands))
        return _call("negation", test) if isinstance(operator, ast.NotIn | ast.IsNot) else test

    def visit_Set(self, node: ast.Set) -> ast.AST:
        if all(isinstance(item, ast.Constant) for item in node.elts):
            return node
        return _call("set", self._expr(ast.List(node.elts, ast.Load())))

    def visit_SetComp(self, node: ast.SetComp) -> ast.expr:
        return _call("set", self._expr(ast.ListComp(node.elt, node.generators)))

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        test = _take_filter(node)
        self.generic_visit(node)
        if test is None:
            return node
        node.elt = _call("candidate", self._test(test), _thunk(node.elt))
        return _call("selection", node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.BitOr | ast.BitAnd | ast.BitXor | ast.Sub | ast.Add):
            is_name = isinstance(node.target, ast.Name)
            target = _loaded(node.target) if is_name else ast.Constant(None)
            node.value = _call("operand", target, node.value)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(node.ctx, ast.Load) and not _contains(node.slice, (ast.Slice, ast.Starred)):
            return _call("item", self._expr(node.value), self._expr(node.slice))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = self._special_name(node)
        if name == "require" and node.args and not _contains(node.args[0], (ast.Starred,)):
            # Formatting the reason could fork, and tracing has no use for it.
            return ast.Call(_call("callee", node.func), [self._test(node.args[0])], [])
        if name in _EXHAUSTING and len(node.args) == 1:
            node.args = [_listed(node.args[0])]
        match node:
            case ast.Call(_, [item], []) if name and not isinstance(item, ast.Starred):
                if (call := self._builtin(name, item)) is not None:
                    return call
        self.generic_visit(node)
        method = _ANY_ARGUMENTS.get(name or "")
        node.func = _method(method) if method else _call("callee", node.func)
        return node

    def _special_name(self, node: ast.expr) -> str | None:
        match node:
            case ast.Call(ast.Name(name)) if name in self._special:
                return name
        return None

    def _builtin(self, name: str, argument: ast.expr) -> ast.expr | None:
        if name in _ONE_ARGUMENT:
            return _call(_ONE_ARGUMENT[name], self._expr(argument))
        if name == "len":
            return self._length(argument)
        if name not in _NEUTRAL:
            return None
        if isinstance(argument, ast.GeneratorExp | ast.ListComp):
            _fold_filter(argument, _NEUTRAL[name])
        if name == "sum":
            return ast.Call(ast.Name("sum", ast.Load()), [self._expr(argument)], [])
        return _call(name, _thunk(self._expr(argument)))

    def _length(self, argument: ast.expr) -> ast.expr | None:
        match argument:
            case ast.Call(_, [items], []) if self._special_name(argument) == "set":
                if not isinstance(items, ast.Starred):
                    return _call("distinct", self._expr(_listed(items)))
        return None

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(items)) if len(targets) == len(items):
                items[:] = map(self._fillable, targets, items)
            case ast.Assign([target], value):
                node.value = self._fillable(target, value)
        return node

    def _fillable(self, target: ast.expr, value: ast.expr) -> ast.expr:
        match target, value:
            case ast.Name(name), ast.List([]) if name in self._filled:
                return _call("empty_list")
        return value

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        node.body = without_continue(node.body)
        return self.generic_visit(node)

    visit_While = visit_For

    def visit_If(self, node: ast.If) -> ast.AST | list[ast.stmt]:
        """``if c: x = a`` assigns a merged value when it can, and otherwise runs as written."""
        may_merge = not _contains(node, _TIED_TO_SCOPE)
        if may_merge and (row := flattened(node, self._temporaries)) is not None:
            block = ast.Module(row, [])
            self.generic_visit(block)
            return block.body
        test, merged = (ast.Name(next(self._temporaries), ast.Load()) for _ in range(2))
        is_single = may_merge and len(node.body) == 1 and not node.orelse
        attempt = self._attempt(test, node.body[0], merged) if is_single else None
        condition, node.test = self._test(node.test), test
        self.generic_visit(node)
        if attempt is None:
            node.test = condition
            return node
        statements = [
            ast.Assign([ast.Name(test.id, ast.Store())], condition),
            ast.Assign([ast.Name(merged.id, ast.Store())], attempt[0]),
            ast.If(ast.Compare(merged, [ast.Is()], [ast.Constant(None)]), [node], attempt[1]),
        ]
        return [ast.copy_location(statement, node) for statement in statements]

    def _attempt(
        self, test: ast.expr, statement: ast.stmt, merged: ast.expr
    ) -> tuple[ast.expr, list[ast.stmt]] | None:
        """A call that merges the statement or gives None, and what is left to do if it merges."""
        if (assignment := _assignment(statement)) is not None:
            target, value = assignment
            values = (_thunk(self._expr(branch)) for branch in (value, _loaded(target)))
            return _call("merged", test, *values), [ast.Assign([target], merged)]
        if (added := addition(statement)) is not None:
            name, method, item = added
            both = ast.Tuple([ast.Name(name, ast.Load()), self._expr(deepcopy(item))], ast.Load())
            return _call("added", test, ast.Constant(method), _thunk(both)), []
        return None


def _fold_filter(comprehension: ast.GeneratorExp | ast.ListComp, neutral: int) -> None:
    """Turn ``x for ... if c`` into ``x if c else neutral for ...``, which can merge."""
    if (test := _take_filter(comprehension)) is not None:
        comprehension.elt = ast.IfExp(test, comprehension.elt, ast.Constant(neutral))


def _take_filter(comprehension: ast.GeneratorExp | ast.ListComp) -> ast.expr | None:
    """Remove the conditions of the innermost loop, and return them as one."""
    innermost = comprehension.generators[-1]
    tests, innermost.ifs = innermost.ifs, []
    return reduce(lambda a, b: ast.BoolOp(ast.And(), [a, b]), tests) if tests else None
