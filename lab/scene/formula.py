"""Formulas are data: a small whitelist over Python's syntax tree, evaluated on arrays. Nothing in one can run code."""

import ast
import functools
import keyword
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lab.errors import suggestion

LONGEST = 4000
DEEPEST = 200

Values = Mapping[str, Any]
Evaluator = Callable[[Values], Any]

_AS_TYPED = str.maketrans(
    {"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "π": "pi", "²": "**2", "³": "**3"}
    | {"≤": "<=", "≥": ">=", "≠": "!="}
)
CONSTANTS = {"pi": np.pi, "e": np.e}
_SMOOTH: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "sqrt", "abs")},
    **{name: getattr(np, name) for name in ("log", "log2", "log10", "log1p", "expm1", "hypot")},
    **{short + name: getattr(np, "arc" + name) for name in ("sin", "cos", "tan", "tan2") for short in ("a", "arc")},
    "ln": np.log,
    "pow": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "clip": np.clip,
}
_JUMPY: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("floor", "ceil", "sign", "mod", "where")},
    "round": np.rint,
}
FUNCTIONS = _SMOOTH | _JUMPY
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: lambda base, power: base**power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}


class Formula(str):
    """The text of a formula, parsed. Raises ValueError, in words for the user, if it is not one."""

    variables: frozenset[str]
    jumps: bool
    """Whether its value can leap between two nearby points."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise ValueError(f"the formula has {len(text):,} characters, and the limit is {LONGEST:,}")
        try:
            tree = ast.parse(" ".join(text.translate(_AS_TYPED).split()), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = str(getattr(error, "msg", error)).split(". ")[0]
            raise ValueError(f"cannot read the formula ({cause}); write it like 2*(x - 1)^2") from None
        self._evaluate = _compile(tree, DEEPEST)
        nodes = list(ast.walk(tree))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        names = {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}
        self.variables = frozenset(names - CONSTANTS.keys())
        self.jumps = any(isinstance(node, ast.Compare | ast.BoolOp | ast.Not | ast.Mod) for node in nodes) or any(
            getattr(function, "id", "") in _JUMPY for function in called
        )

    def __call__(self, values: Values) -> Any:
        """Its value, which broadcasts against the variables that it uses. Comparisons stay boolean."""
        with np.errstate(all="ignore"):
            return self._evaluate(values)

    def given(self, constants: Mapping[str, float]) -> "Formula":
        """With those of its variables fixed. The text then says so, since caches tell formulas apart by their text."""
        used = {name: np.float64(constants[name]) for name in sorted(self.variables & constants.keys())}
        if not used:
            return self
        fixed = str.__new__(Formula, f"{self} given {used}")
        fixed.variables, fixed.jumps = self.variables.difference(used), self.jumps
        fixed._evaluate = lambda values: self._evaluate({**values, **used})
        return fixed


def naming_fault(name: str) -> str | None:
    """Why a formula could not call a parameter by this name."""
    if name in ("x", "y", "t", *CONSTANTS, *FUNCTIONS) or keyword.iskeyword(name):
        return f"{name} already means something in a formula; choose another name"
    if not name.isidentifier() or name != unicodedata.normalize("NFKC", name.translate(_AS_TYPED)):
        return "a name is made of letters, digits and _, and starts with a letter"
    return None


def _number(value: Any) -> Any:
    return np.asarray(value, np.float64)


def _apply(function: Callable[..., Any], parts: list[Evaluator]) -> Evaluator:
    return lambda values: function(*(_number(part(values)) for part in parts))


def _fold(function: Callable[..., Any], parts: list[Evaluator]) -> Evaluator:
    return lambda values: functools.reduce(function, (part(values) for part in parts))


def _compile(node: ast.expr, depth: int) -> Evaluator:
    if depth == 0:
        raise ValueError(f"the formula nests more than {DEEPEST} deep; group its terms in brackets")

    def each(*children: ast.expr) -> list[Evaluator]:
        return [_compile(child, depth - 1) for child in children]

    match node:
        case ast.Constant(value=int() | float() as value):
            number = np.float64(value if abs(value) < 1e308 else np.inf)
            return lambda _: number
        case ast.Name(id=name) if name in FUNCTIONS:
            raise ValueError(f"{name} is a function; write {name}(…)")
        case ast.Name(id=name):
            return (lambda _: CONSTANTS[name]) if name in CONSTANTS else (lambda values: values[name])
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            (inner,) = each(operand)
            return lambda values: np.logical_not(inner(values))
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _ARITHMETIC:
            return _apply(_ARITHMETIC[type(op)], each(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return _apply(_ARITHMETIC[type(op)], each(left, right))
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            raise ValueError("write and for &, and or for |")
        case ast.BoolOp(op=op, values=parts):
            return _fold(np.logical_and if isinstance(op, ast.And) else np.logical_or, each(*parts))
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(type(op) in _COMPARISONS for op in ops):
            sides = each(left, *rest)
            return _fold(np.logical_and, [_apply(_COMPARISONS[type(op)], sides[k : k + 2]) for k, op in enumerate(ops)])
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return _apply(np.where, each(test, body, otherwise))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            return _call(name, each(*arguments))
    raise ValueError(
        f"a formula cannot hold {ast.unparse(node)[:40]}; use numbers, variables, arithmetic and functions"
    )


def _call(name: str, arguments: list[Evaluator]) -> Evaluator:
    if name not in FUNCTIONS:
        raise ValueError(f"there is no function {name}; {suggestion(name, FUNCTIONS)}")
    function = FUNCTIONS[name]
    wanted = getattr(function, "nin", 3)
    if name in ("min", "max") and len(arguments) > wanted:
        return _fold(function, arguments)
    if len(arguments) != wanted:
        raise ValueError(f"{name} takes {wanted} argument{'s' * (wanted > 1)}, not {len(arguments)}")
    return _apply(function, arguments)
