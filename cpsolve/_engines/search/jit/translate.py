"""Translates a kernel, and the functions that it calls, to LLVM's text form."""

import ast
import builtins
import inspect
from itertools import count
from typing import Any, NamedTuple

from cpsolve._engines.search.jit.language import code_of, fields_of, is_record

_ARITHMETIC = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "ashr",
}
_COMPARISONS = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "slt",
    ast.LtE: "sle",
    ast.Gt: "sgt",
    ast.GtE: "sge",
}
_ITEMS = {"q": ("i64", ""), "i": ("i32", "sext"), "H": ("i16", "zext"), "B": ("i8", "zext")}
_INTRINSICS = {
    "min": "call i64 @llvm.smin.i64(i64 {0}, i64 {1})",
    "max": "call i64 @llvm.smax.i64(i64 {0}, i64 {1})",
    "abs": "call i64 @llvm.abs.i64(i64 {0}, i1 false)",
    "lowest_bit": "call i64 @llvm.cttz.i64(i64 {0}, i1 true)",
    "wrapping_product": "call i64 @wrapping_product(i64 {0}, i64 {1})",
}
_PRELUDE = """
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.abs.i64(i64, i1)
declare i64 @llvm.cttz.i64(i64, i1)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
define internal i64 @wrapping_product(i64 %a, i64 %b) alwaysinline {
  %product = mul i64 %a, %b
  %low = and i64 %product, 9223372036854775807
  ret i64 %low
}
define internal i64 @FloorDiv(i64 %a, i64 %b) alwaysinline {
  %quotient = sdiv i64 %a, %b
  %rest = srem i64 %a, %b
  %signs = xor i64 %a, %b
  %is_negative = icmp slt i64 %signs, 0
  %is_inexact = icmp ne i64 %rest, 0
  %was_raised = and i1 %is_negative, %is_inexact
  %correction = sext i1 %was_raised to i64
  %floor = add i64 %quotient, %correction
  ret i64 %floor
}
define internal i64 @Mod(i64 %a, i64 %b) alwaysinline {
  %floor = call i64 @FloorDiv(i64 %a, i64 %b)
  %whole = mul i64 %floor, %b
  %rest = sub i64 %a, %whole
  ret i64 %rest
}
!0 = !{!"memory"}
"""


class _Value(NamedTuple):
    text: str
    kind: Any = int


class _Place(NamedTuple):
    """Where a value is stored."""

    address: str
    kind: Any
    item: str
    widening: str = ""
    tag: str = ""


def _llvm_type(kind: Any) -> str:
    return "ptr" if is_record(kind) or code_of(kind) else "i64"


def translate(kernel: Any, symbol: str) -> str:
    module = _Module()
    module.symbols[kernel] = symbol
    module.lines += _Function(module, kernel).translate(linkage="")
    return "\n".join(module.lines)


class _Module:
    def __init__(self) -> None:
        self.lines = [_PRELUDE]
        self.symbols: dict[Any, str] = {}
        self._tags: dict[str, int] = {}

    def symbol(self, function: Any) -> str:
        if function not in self.symbols:
            self.symbols[function] = f"{function.__module__}.{function.__name__}"
            self.lines += _Function(self, function).translate(linkage="internal")
        return self.symbols[function]

    def tag(self, name: str) -> str:
        """Tells LLVM that accesses under different names never overlap."""
        if name not in self._tags:
            self._tags[name] = number = 2 * len(self._tags) + 1
            self.lines.append(f'!{number} = !{{!"{name}", !0, i64 0}}')
            self.lines.append(f"!{number + 1} = !{{!{number}, !{number}, i64 0}}")
        return f", !tbaa !{self._tags[name] + 1}"


class _Function:
    def __init__(self, module: _Module, function: Any) -> None:
        self._module = module
        self._function = function
        self._locals: dict[str, _Place] = {}
        self._body: list[str] = []
        self._numbers = count()
        self._loops: list[tuple[str, str]] = []  # where `continue` and `break` go

    def translate(self, linkage: str) -> list[str]:
        kinds = {k: v for k, v in self._function.__annotations__.items() if k != "return"}
        for name, kind in kinds.items():
            self._assign(ast.Name(name), _Value(f"%{name}.given", kind))
        definition: Any = ast.parse(inspect.getsource(self._function)).body[0]
        self._block(definition.body)
        parameters = ", ".join(f"{_llvm_type(kind)} %{name}.given" for name, kind in kinds.items())
        hint = "alwaysinline" if hasattr(self._function, "is_inline") else ""
        symbol = self._module.symbols[self._function]
        # With no builtins, LLVM turns no loop into a call to the C library.
        head = f'define {linkage} i64 @{symbol}({parameters}) nounwind {hint} "no-builtins" {{'
        slots = [f"{place.address} = alloca {place.item}" for place in self._locals.values()]
        return [head, *slots, *self._body, "ret i64 0", "}"]

    def _refuse(self, node: ast.AST) -> SyntaxError:
        return SyntaxError(f"{self._function.__name__}: a kernel cannot use `{ast.unparse(node)}`")

    def _emit(self, instruction: str) -> str:
        name = f"%.{next(self._numbers)}"
        self._body.append(f"{name} = {instruction}")
        return name

    def _labels(self, number: int) -> list[str]:
        return [f".{next(self._numbers)}" for _ in range(number)]

    def _jump(self, target: str, then: str) -> None:
        self._body += [f"br label %{target}", f"{then}:"]

    def _branch(self, test: ast.expr, yes: str, no: str) -> None:
        """Go on at `yes` if the test holds."""
        flag = self._emit(f"icmp ne i64 {self._integer(test)}, 0")
        self._body += [f"br i1 {flag}, label %{yes}, label %{no}", f"{yes}:"]

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Constant(str())):
                pass
            case ast.Expr(value):
                self._value(value)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(items)):
                for target, item in zip(targets, list(map(self._value, items)), strict=True):
                    self._assign(target, item)
            case ast.Assign([target], value):
                self._assign(target, self._value(value))
            case ast.AugAssign(target, op, value):
                self._assign(target, self._value(ast.BinOp(target, op, value)))
            case ast.Return(result):
                self._body.append(f"ret i64 {self._integer(result) if result else 0}")
                self._body.append(f"{self._labels(1)[0]}:")
            case ast.If(test, body, otherwise):
                yes, no, end = self._labels(3)
                self._branch(test, yes, no)
                self._block(body)
                self._jump(end, then=no)
                self._block(otherwise)
                self._jump(end, then=end)
            case ast.While(test, body, []):
                self._loop(test, body)
            case ast.For(target, ast.Call(ast.Name("range"), [_, *_] as bounds), body, []):
                self._count(target, bounds, body)
            case ast.Continue() | ast.Break():
                self._jump(self._loops[-1][isinstance(node, ast.Break)], self._labels(1)[0])
            case _:
                raise self._refuse(node)

    def _loop(self, test: ast.expr, body: list[ast.stmt]) -> None:
        head, inside, end = self._labels(3)
        self._jump(head, then=head)
        self._branch(test, inside, end)
        self._loops.append((head, end))
        self._block(body)
        self._loops.pop()
        self._jump(head, then=end)

    def _count(self, target: ast.expr, bounds: list[ast.expr], body: list[ast.stmt]) -> None:
        """A `for` over a range, whose step must be positive."""
        bounds = [ast.Constant(0), *bounds] if len(bounds) == 1 else bounds
        at, stop, step = map(ast.Name, self._labels(3))
        for name, bound in zip((at, stop, step), [*bounds, ast.Constant(1)], strict=False):
            self._assign(name, self._value(bound))
        advance = [ast.Assign([target], at), ast.AugAssign(at, ast.Add(), step)]
        self._loop(ast.Compare(at, [ast.Lt()], [stop]), [*advance, *body])

    def _assign(self, target: ast.expr, value: _Value) -> None:
        if isinstance(target, ast.Name) and target.id not in self._locals:
            self._locals[target.id] = _Place(f"%{target.id}.at", value.kind, _llvm_type(value.kind))
        place, text = self._place(target), value.text
        if place.widening:
            text = self._emit(f"trunc i64 {text} to {place.item}")
        self._body.append(f"store {place.item} {text}, ptr {place.address}{place.tag}")

    def _place(self, node: ast.expr) -> _Place:
        match node:
            case ast.Name(name):
                return self._locals[name]
            case ast.Attribute(owner, name):
                record = self._value(owner)
                fields = fields_of(record.kind)
                at = self._emit(
                    f"getelementptr i64, ptr {record.text}, i64 {list(fields).index(name)}"
                )
                tag = self._module.tag(f"{record.kind.__name__}.{name}")
                return _Place(at, fields[name], _llvm_type(fields[name]), tag=tag)
            case ast.Subscript(owner, index):
                buffer = self._value(owner)
                item, widening = _ITEMS[code_of(buffer.kind)]
                at = self._emit(
                    f"getelementptr {item}, ptr {buffer.text}, i64 {self._integer(index)}"
                )
                return _Place(at, buffer.kind, item, widening, self._module.tag(item))
        raise self._refuse(node)

    def _integer(self, node: ast.expr) -> str:
        value = self._value(node)
        if _llvm_type(value.kind) != "i64":
            raise self._refuse(node)
        return value.text

    def _value(self, node: ast.expr) -> _Value:
        match node:
            case ast.Constant(int(number)):
                return _Value(str(int(number)))
            case ast.Name(name) if name not in self._locals:
                return _Value(str(int(self._function.__globals__[name])))
            case ast.Subscript(owner, ast.Slice(ast.expr() as lower, None, None)):
                place = self._place(ast.Subscript(owner, lower))
                return _Value(place.address, place.kind)
            case ast.Name() | ast.Attribute() | ast.Subscript():
                place = self._place(node)
                text = self._emit(f"load {place.item}, ptr {place.address}{place.tag}")
                if place.widening:
                    text = self._emit(f"{place.widening} {place.item} {text} to i64")
                return _Value(text, int if isinstance(node, ast.Subscript) else place.kind)
            case ast.Call(ast.Name(name), arguments, []):
                return _Value(self._call(name, arguments))
            case ast.IfExp(test, yes, no):
                result = ast.Name(self._labels(1)[0])
                self._statement(
                    ast.If(test, [ast.Assign([result], yes)], [ast.Assign([result], no)])
                )
                return self._value(result)
            case ast.BoolOp(op, [first, *others]):
                rest = others[0] if len(others) == 1 else ast.BoolOp(op, others)
                if isinstance(op, ast.And):
                    return self._value(ast.IfExp(first, rest, ast.Constant(0)))
                return self._value(ast.IfExp(first, ast.Constant(1), rest))
        return _Value(self._operation(node))

    def _operation(self, node: ast.expr) -> str:
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return self._operation(ast.Compare(operand, [ast.Eq()], [ast.Constant(0)]))
            case ast.UnaryOp(ast.USub(), operand):
                return self._emit(f"sub i64 0, {self._integer(operand)}")
            case ast.UnaryOp(ast.Invert(), operand):
                return self._emit(f"xor i64 -1, {self._integer(operand)}")
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as op, right):
                a, b = self._integer(left), self._integer(right)
                return self._emit(f"call i64 @{type(op).__name__}(i64 {a}, i64 {b})")
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                a, b = self._integer(left), self._integer(right)
                return self._emit(f"{_ARITHMETIC[type(op)]} i64 {a}, {b}")
            case ast.Compare(left, [relation], [right]) if type(relation) in _COMPARISONS:
                a, b = self._integer(left), self._integer(right)
                flag = self._emit(f"icmp {_COMPARISONS[type(relation)]} i64 {a}, {b}")
                return self._emit(f"zext i1 {flag} to i64")
        raise self._refuse(node)

    def _call(self, name: str, arguments: list[ast.expr]) -> str:
        if name == "prefetch":
            address = self._place(ast.Subscript(arguments[0], arguments[1])).address
            self._body.append(f"call void @llvm.prefetch.p0(ptr {address}, i32 0, i32 3, i32 1)")
            return "0"
        if name in _INTRINSICS and len(arguments) == _INTRINSICS[name].count("{"):
            return self._emit(_INTRINSICS[name].format(*map(self._integer, arguments)))
        if hasattr(builtins, name):
            raise self._refuse(ast.Call(ast.Name(name), arguments, []))
        symbol = self._module.symbol(self._function.__globals__[name])
        values = [self._value(argument) for argument in arguments]
        listed = ", ".join(f"{_llvm_type(value.kind)} {value.text}" for value in values)
        return self._emit(f"call i64 @{symbol}({listed})")
