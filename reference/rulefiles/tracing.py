"""Follows a rule file's syntax tree, and records what its functions work out.

Whatever is not plainly a formula in a function's arguments is refused, with its line. So a traced
function keeps no state of its own, and cannot tell what kind of number it is given.
"""

import ast
import inspect
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

from reference.arithmetic.numbers import rational
from reference.errors import InputError
from reference.rulefiles.recording import Predicate, Recorder, Value

METHODS = ("sum", "mean", "dot", "max", "min", "clip", "copy")
FUNCTIONS = (
    *("exp", "log", "log1p", "sqrt", "abs", *METHODS),
    *("maximum", "minimum", "where", "zeros_like", "ones_like"),
)
_GIVE_ARRAYS = ("where", "ones_like", "zeros_like", "copy")
_GIVE_NO_INT64 = ("exp", "log", "log1p", "sqrt", "mean", "max_of_two", "min_of_two")
_MODULES = ("numpy", "math", "typing", "__future__")
_ARITHMETIC = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_NO_BRANCH = "a rule cannot branch: write np.where(a < b, x, y)"
_NO_LOOP = "a rule cannot loop: write it on whole vectors, such as state * np.exp(-eta * costs)"
_NO_MEMORY = "a rule keeps nothing outside its state: return a tuple as the state, and put it there"
_NO_SIZE = "take n as an argument for the number of experts, and ones for a vector of that length"
_REMEDIES: dict[Any, str] = {
    **dict.fromkeys((ast.If, ast.IfExp, ast.Match, ast.Try), _NO_BRANCH),
    **dict.fromkeys((ast.For, ast.While, ast.ListComp, ast.GeneratorExp), _NO_LOOP),
    **dict.fromkeys((ast.Global, ast.Nonlocal, ast.ClassDef, ast.Dict), _NO_MEMORY),
    **dict.fromkeys(("len", "size", "shape", "ones", "zeros", "full"), _NO_SIZE),
    **dict.fromkeys(("float", "int", "array", "asarray", "astype"), "leave the conversion out"),
    **dict.fromkeys((ast.BoolOp, ast.BitAnd, ast.BitOr), "put one np.where inside another"),
    ast.List: "write a tuple, as in (weights, totals)",
    ast.Lambda: "write the function with def, at the top of the file",
    ast.FunctionDef: "write the function at the top of the file",
    ast.Assert: "leave the assertion out",
    "power": "write x ** y",
    "square": "write x * x",
    "e": "write np.exp(1)",
    "expm1": "write np.exp(x) - 1",
    "log2": "write np.log(x) / np.log(2)",
}
_ALLOWED = f"a rule may use + - * / ** @, .copy(), and NumPy's {', '.join(FUNCTIONS)}"


class MistakeError(InputError):
    """It already names its line."""


class Imported(NamedTuple):
    path: str  # such as numpy.exp


@dataclass(eq=False)
class Function:
    node: ast.FunctionDef
    defaults: dict[str, Any] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        arguments = self.node.args
        return [each.arg for each in (*arguments.args, *arguments.kwonlyargs)]


def refuse(node: ast.AST, message: str) -> NoReturn:
    raise MistakeError(f"line {getattr(node, 'lineno', 1)}: {message}")


def _not_allowed(node: ast.AST, what: Any = None) -> NoReturn:
    text = ast.unparse(node).partition("\n")[0]
    remedy = _REMEDIES.get(what or type(node), _ALLOWED)
    refuse(node, f"`{text[:60]}` is not allowed: {remedy}")


def _as_value(node: ast.expr, value: Any) -> Value:
    if isinstance(value, Predicate):
        refuse(node, "a comparison goes only in np.where: write np.where(a < b, 1, 0)")
    if type(value) is tuple:
        refuse(node, f"`{ast.unparse(node)[:60]}` is a tuple: unpack it first")
    if not isinstance(value, Value):
        refuse(node, f"`{ast.unparse(node)[:60]}` is not a vector or a number")
    return value


def _argument(name: str, node: ast.expr, value: Any) -> Any:
    """Of one of NumPy's functions."""
    if name == "condition":
        if not isinstance(value, Predicate):
            refuse(node, "np.where takes a comparison first, as in np.where(a < b, x, y)")
        return value
    return None if name in ("min", "max") and value is None else _as_value(node, value)


class Tracer:
    """Reads the top of the file into `names`; `call` then follows one of its functions."""

    def __init__(self, module: ast.Module, recorder: Recorder) -> None:
        self.recorder, self.returned_on = recorder, 0
        self.names: dict[str, Any] = {}
        self.has_boxed_number = False  # NumPy gives some numbers as arrays, which += changes
        self.number_changed_on = 0
        self.int64_on = 0  # a line on which NumPy may make an integer of its own, which can wrap
        self._calls: list[Function] = []
        for node in module.body:
            self._top_statement(node)

    def _top_statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.FunctionDef():
                self.names[node.name] = self._function(node)
            case ast.If(orelse=[]) if ast.unparse(node.test) == "__name__ == '__main__'":
                if "__name__" in self.names:
                    refuse(node, "the file has set __name__ itself: leave that out")
            case _:
                self._statement(node, self.names)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            root = path.partition(".")[0]
            if root not in _MODULES or alias.name == "*":
                refuse(node, f"a rule file cannot import {path}: write `import numpy as np`")
            is_whole = isinstance(node, ast.Import) and not alias.asname
            self.names[root if is_whole else alias.asname or alias.name] = Imported(
                root if is_whole else path
            )

    def _function(self, node: ast.FunctionDef) -> Function:
        arguments = node.args
        if node.decorator_list:
            refuse(node.decorator_list[0], "a rule's functions take no decorator")
        if arguments.posonlyargs or arguments.vararg:
            refuse(node, f"{node.name} has to take each argument by name")
        pairs = (
            *zip(reversed(arguments.args), reversed(arguments.defaults), strict=False),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        )
        return Function(node, {a.arg: self.evaluate(v, self.names) for a, v in pairs if v})

    def call(self, function: Function, arguments: dict[str, Any]) -> Any:
        if function in self._calls:
            refuse(function.node, f"{function.node.name} calls itself. {_NO_LOOP.capitalize()}")
        self._calls.append(function)
        scope = function.defaults | arguments
        for node in function.node.body:
            if isinstance(node, ast.Return) and node.value:
                result = self.evaluate(node.value, scope)
                self._calls.pop()
                self.returned_on = node.lineno
                return result
            self._statement(node, scope)
        refuse(function.node, f"{function.node.name} returns nothing: end it with `return …`")

    def _statement(self, node: ast.stmt, scope: dict[str, Any]) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                result = self.evaluate(value, scope)
                for target in targets:
                    self._bind(target, result, scope)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._bind(target, self.evaluate(value, scope), scope)
            case ast.AugAssign(target=ast.Name(id=name) as target):
                if name not in scope:
                    refuse(node, _NO_MEMORY)
                whole = ast.copy_location(ast.BinOp(target, node.op, node.value), node)
                before, after = self._value(target, scope), self._value(whole, scope)
                if before.is_vector and after.is_vector:
                    before.slot = after.slot
                else:
                    scope[name], self.number_changed_on = after, node.lineno
            case ast.AugAssign(target=target):
                self._bind(target, None, scope)
            case ast.Expr(value=ast.Constant()) | ast.Pass():
                pass
            case ast.Expr(value=value):
                self.evaluate(value, scope)  # a function of the file may change its argument
            case _:
                _not_allowed(node)

    def _bind(self, target: ast.expr, result: Any, scope: dict[str, Any]) -> None:
        match target:
            case ast.Name(id=name):
                scope[name] = result
            case ast.Tuple(elts=parts) if type(result) is tuple and len(result) == len(parts):
                for part, each in zip(parts, result, strict=True):
                    self._bind(part, each, scope)
            case ast.Tuple(elts=parts):
                refuse(target, f"the right side is not a tuple of {len(parts)}")
            case _:
                refuse(target, "a rule assigns to names only: for some entries, write np.where")

    def evaluate(self, node: ast.expr, scope: dict[str, Any]) -> Any:
        try:
            return self._evaluate(node, scope)
        except MistakeError:
            raise
        except InputError as error:
            refuse(node, str(error))

    def _evaluate(self, node: ast.expr, scope: dict[str, Any]) -> Any:
        match node:
            case ast.Constant(value=None):
                return None
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                return Value(constant=rational(number), may_be_int=isinstance(number, int))
            case ast.Name(id=name):
                if name not in scope and name not in self.names:
                    refuse(node, f"{name} is not known here: take it as an argument")
                return scope.get(name, self.names.get(name))
            case ast.Tuple(elts=parts):
                return tuple(self.evaluate(part, scope) for part in parts)
            case ast.Subscript(value=whole, slice=index):
                return self._part(node, self.evaluate(whole, scope), index, scope)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self.recorder.apply("negate", *self._values(node, scope, operand))
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.recorder.copy(self._value(operand, scope))
            case ast.BinOp():
                return self._arithmetic(node, scope)
            case ast.Compare(ops=[relation], comparators=[right]):
                return self._comparison(node, relation, node.left, right, scope)
            case ast.Call():
                return self._call(node, scope)
            case ast.Attribute(attr=name):
                _not_allowed(node, name)
        _not_allowed(node)

    def _value(self, node: ast.expr, scope: dict[str, Any]) -> Value:
        return _as_value(node, self.evaluate(node, scope))

    def _values(self, whole: ast.expr, scope: dict[str, Any], *parts: ast.expr) -> list[Value]:
        """The operands of `whole`, whose line the next step then has."""
        values = [self._value(part, scope) for part in parts]
        self.recorder.line = whole.lineno
        return values

    def _part(self, node: ast.expr, whole: Any, index: ast.expr, scope: dict[str, Any]) -> Any:
        if type(whole) is not tuple:
            refuse(node, "a rule cannot pick out an expert: work on whole vectors, with np.where")
        place = self._value(index, scope).constant
        if place is None or place not in range(-len(whole), len(whole)):
            refuse(node, f"the tuple has {len(whole)} parts: give one of their numbers")
        return whole[int(place)]

    def _arithmetic(self, node: ast.BinOp, scope: dict[str, Any]) -> Value:
        kind = type(node.op)
        if kind not in (*_ARITHMETIC, ast.Pow, ast.MatMult):
            _not_allowed(node, kind)
        left, right = self._values(node, scope, node.left, node.right)
        if kind is ast.Pow:
            return self.recorder.power(left, right)
        if kind is not ast.MatMult:
            return self.recorder.apply(_ARITHMETIC[kind], left, right)
        if not (left.is_vector and right.is_vector):
            refuse(node, "@ takes two vectors: to multiply by a number, write *")
        return self.recorder.dot(left, right)

    def _comparison(
        self, node: ast.expr, relation: ast.cmpop, left: ast.expr, right: ast.expr, scope: Any
    ) -> Predicate:
        sides = self._values(node, scope, left, right)
        match relation:
            case ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE():
                name = "less" if isinstance(relation, ast.Lt | ast.Gt) else "at_most"
                rises = isinstance(relation, ast.Lt | ast.LtE)
                return self.recorder.compare(name, *(sides if rises else reversed(sides)))
            case ast.Eq() | ast.NotEq():
                return Predicate(self.recorder.apply("equal", *sides), type(relation) is ast.NotEq)
        _not_allowed(node)

    def _call(self, node: ast.Call, scope: dict[str, Any]) -> Any:
        callee, first = self._callee(node, scope)
        if any(keyword.arg is None for keyword in node.keywords):
            _not_allowed(node)
        keywords = {str(keyword.arg): keyword.value for keyword in node.keywords}
        if isinstance(callee, Function):
            return self._call_own(node, callee, keywords, scope)
        if "dtype=float" in map(ast.unparse, node.keywords) and "float" not in self.names | scope:
            del keywords["dtype"]
        method = getattr(self.recorder, callee)
        keywords = {name.removeprefix("a_"): value for name, value in keywords.items()}
        try:
            given = inspect.signature(method).bind(*first, *node.args, **keywords).arguments
        except TypeError:
            refuse(node, f"write {callee}({', '.join(inspect.signature(method).parameters)})")
        # In the order written, since one argument may change another in place.
        written = (*first, *node.args, *keywords.values())
        found = {each: self.evaluate(each, scope) for each in written}
        values = {name: _argument(name, each, found[each]) for name, each in given.items()}
        numbers = [each for each in values.values() if isinstance(each, Value)]
        if callee not in _GIVE_NO_INT64 and all(each.may_be_int for each in numbers):
            self.int64_on = node.lineno
        self.recorder.line = node.lineno
        result = method(**values)
        self.has_boxed_number |= callee in _GIVE_ARRAYS and not result.is_vector
        return result

    def _callee(self, node: ast.Call, scope: dict[str, Any]) -> tuple[Any, list[ast.expr]]:
        """A function of the file or the name of one of NumPy's, and what it is a method of."""
        known, found = self.names | scope, None
        match node.func:
            case ast.Name(id=name) if name in known:
                found = known[name]
            case ast.Name(id="abs" | "sum" | "max" | "min" as name):
                is_pair = name in ("max", "min") and len(node.args) == 2
                return f"{name}_of_two" if is_pair else name, []
            case ast.Name(id=name):
                _not_allowed(node, name)
            case ast.Attribute(value=ast.Name(id=owner), attr=name) if isinstance(
                known.get(owner), Imported
            ):
                found = Imported(f"{known[owner].path}.{name}")
            case ast.Attribute(value=owner_node, attr=name):
                if name not in METHODS:
                    _not_allowed(node, name)
                return name, [owner_node]
        if isinstance(found, Function):
            return found, []
        module, _, name = found.path.rpartition(".") if isinstance(found, Imported) else ("",) * 3
        if name not in FUNCTIONS:
            _not_allowed(node, name)
        if module != "numpy":
            refuse(node, f"{module}.{name} takes one float, and rounds: write np.{name}")
        return name, []

    def _call_own(
        self, node: ast.Call, function: Function, keywords: dict[str, ast.expr], scope: Any
    ) -> Any:
        given = dict(zip(function.names, node.args, strict=False))
        fits = len(node.args) <= len(function.node.args.args) and not given.keys() & keywords.keys()
        given |= keywords
        if not fits or given.keys() | function.defaults.keys() != set(function.names):
            refuse(node, f"write {function.node.name}({', '.join(function.names)})")
        return self.call(function, {name: self.evaluate(v, scope) for name, v in given.items()})
