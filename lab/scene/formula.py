"""Formulas are data: a small whitelist over Python's syntax tree, evaluated on arrays. Nothing in one can run code."""

import ast
import functools
import keyword
import operator
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from lab.errors import suggestion

LONGEST = 4000
DEEPEST = 200

Values = Mapping[str, Any]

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
_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "pow",
    ast.Mod: "mod",
    ast.USub: "negate",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.And: "and",
    ast.Or: "or",
    ast.Not: "not",
}
_LOGIC: dict[str, Callable[..., Any]] = {"and": np.logical_and, "or": np.logical_or, "not": np.logical_not}
_COMPARISONS: dict[str, Callable[..., Any]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "negate": np.negative}
_OPERATIONS = FUNCTIONS | _LOGIC | _COMPARISONS | _ARITHMETIC | {"pow": operator.pow}
CONDITIONS = frozenset(_LOGIC | _COMPARISONS)
"""The operations that give only 0 or 1."""


class Node(NamedTuple):
    """An operation on earlier nodes, by their places; or else a `leaf`, which is a number or a name."""

    operation: str
    operands: tuple[int, ...] = ()
    leaf: float | str = 0.0


class Formula(str):
    """The text of a formula, parsed. Raises ValueError, in words for the user, if it is not one."""

    nodes: tuple[Node, ...]
    """Its syntax tree, with operands first, the result last, and nothing twice."""
    uses: tuple[frozenset[str], ...]
    """The variables that each node depends on."""
    variables: frozenset[str]
    jumps_in_space: bool
    jumps: bool
    """Whether its value can jump between two nearby points."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST:
            raise ValueError(f"the formula has {len(text):,} characters, and the limit is {LONGEST:,}")
        try:
            tree = ast.parse(" ".join(text.translate(_AS_TYPED).split()), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = str(getattr(error, "msg", error)).split(". ")[0]
            raise ValueError(f"cannot read the formula ({cause}); write it like 2*(x - 1)^2") from None
        places: dict[Node, int] = {}
        _flatten(tree, DEEPEST, places)
        self._hold(tuple(places))

    def _hold(self, nodes: tuple[Node, ...]) -> None:
        self.nodes = nodes
        self.variables = frozenset(node.leaf for node in nodes if isinstance(node.leaf, str))
        uses: list[frozenset[str]] = []
        for _, operands, leaf in nodes:
            uses.append(frozenset([leaf] if isinstance(leaf, str) else ()).union(*(uses[each] for each in operands)))
        self.uses = tuple(uses)
        jumping = [used for node, used in zip(nodes, uses, strict=True) if node.operation in CONDITIONS | _JUMPY.keys()]
        self.jumps, self.jumps_in_space = any(jumping), any(used - {"t"} for used in jumping)
        self._last_uses = {operand: place for place, node in enumerate(nodes) for operand in node.operands}

    def __call__(self, values: Values) -> Any:
        """Its value, which broadcasts against the variables that it uses. Comparisons stay boolean."""
        known: dict[int, Any] = {}
        for place, (operation, operands, leaf) in enumerate(self.nodes):
            if operation:
                known[place] = apply(operation, *(known[operand] for operand in operands))
            else:
                known[place] = values[leaf] if isinstance(leaf, str) else np.float64(leaf)
            for operand in operands:
                if self._last_uses[operand] == place:
                    known.pop(operand, None)
        return known[place]

    def given(self, constants: Mapping[str, float]) -> Formula:
        """With those of its variables fixed."""
        used = {place: constants[str(node.leaf)] for place, node in enumerate(self.nodes) if node.leaf in constants}
        return self.with_numbers(used) if used else self

    def renamed(self, names: Mapping[str, str]) -> Formula:
        """With other names for some of its variables."""
        if not self.variables & names.keys():
            return self
        other = str.__new__(Formula, f"{self} with {names}")
        other._hold(
            tuple(node._replace(leaf=names[str(node.leaf)]) if node.leaf in names else node for node in self.nodes)
        )
        return other

    def with_numbers(self, numbers: Mapping[int, float]) -> Formula:
        """With the nodes at some places fixed. The text then says so, since caches tell formulas apart by it."""
        fixed = str.__new__(Formula, f"{self} given {numbers}")
        fixed._hold(tuple(Node("", leaf=numbers[k]) if k in numbers else node for k, node in enumerate(self.nodes)))
        return fixed

    def plus(self, text: str) -> Formula:
        """The sum of this formula and another."""
        other, both, offset = Formula(text), str.__new__(Formula, f"({self}) + {text}"), len(self.nodes)
        moved = [node._replace(operands=tuple(offset + each for each in node.operands)) for node in other.nodes]
        both._hold((*self.nodes, *moved, Node("+", (offset - 1, offset + len(moved) - 1))))
        return both


def apply(operation: str, *operands: Any) -> Any:
    """The result of one operation on arrays, with no warnings."""
    with np.errstate(all="ignore"):
        numbers = operands if operation in _LOGIC else (np.asarray(each, np.float64) for each in operands)
        return _OPERATIONS[operation](*numbers)


def naming_fault(name: str) -> str | None:
    """Why a formula could not call a parameter by this name."""
    if name in ("x", "y", "t", *CONSTANTS, *FUNCTIONS) or keyword.iskeyword(name):
        return f"{name} already means something in a formula; choose another name"
    if not name.isidentifier() or name != unicodedata.normalize("NFKC", name.translate(_AS_TYPED)):
        return "a name is made of letters, digits and _, and starts with a letter"
    return None


def _flatten(node: ast.expr, depth: int, places: dict[Node, int]) -> int:
    """Add a syntax tree's nodes to `places`, and give the place of its root."""
    if depth == 0:
        raise ValueError(f"the formula nests more than {DEEPEST} deep; group its terms in brackets")

    def each(*children: ast.expr) -> list[int]:
        return [_flatten(child, depth - 1, places) for child in children]

    def add(operation: str, *operands: int, leaf: float | str = 0.0) -> int:
        return places.setdefault(Node(operation, operands, leaf), len(places))

    def fold(operation: str, operands: list[int]) -> int:
        return functools.reduce(functools.partial(add, operation), operands)

    match node:
        case ast.Constant(value=int() | float() as value):
            return add("", leaf=float(value) if abs(value) < 1e308 else np.inf)
        case ast.Name(id=name) if name in FUNCTIONS:
            raise ValueError(f"{name} is a function; write {name}(…)")
        case ast.Name(id=name):
            return add("", leaf=CONSTANTS.get(name, name))
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return each(operand)[0]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            return add(_OPERATORS[type(op)], *each(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return add(_OPERATORS[type(op)], *each(left, right))
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            raise ValueError("write and for &, and or for |")
        case ast.BoolOp(op=op, values=parts):
            return fold(_OPERATORS[type(op)], each(*parts))
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(type(op) in _OPERATORS for op in ops):
            sides = each(left, *rest)
            return fold("and", [add(_OPERATORS[type(op)], *sides[k : k + 2]) for k, op in enumerate(ops)])
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return add("where", *each(test, body, otherwise))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            operands = each(*arguments)
            _check_call(name, len(operands))
            return fold(name, operands) if name in ("min", "max") else add(name, *operands)
    raise ValueError(
        f"a formula cannot hold {ast.unparse(node)[:40]}; use numbers, variables, arithmetic and functions"
    )


def _check_call(name: str, given: int) -> None:
    if name not in FUNCTIONS:
        raise ValueError(f"there is no function {name}; {suggestion(name, FUNCTIONS)}")
    wanted = getattr(FUNCTIONS[name], "nin", 3)
    if given != wanted and not (name in ("min", "max") and given > wanted):
        raise ValueError(f"{name} takes {wanted} argument{'s' * (wanted > 1)}, not {given}")
