"""A formula in the few operations that interval arithmetic has."""

import functools
import math

import numpy as np

from lab.scene.formula import CONDITIONS, Formula, Node, apply
from solvers.intervals import arithmetic as ops
from solvers.intervals.arithmetic import Program

AXES = {"x": 0, "r": 0, "y": 1, "t": 2}
_PRIMITIVES = {
    "+": ops.ADD,
    "negate": ops.NEGATE,
    "*": ops.MULTIPLY,
    "/": ops.DIVIDE,
    "pow": ops.POWER,
    "mod": ops.MOD,
    "exp": ops.EXP,
    "log": ops.LOG,
    "sin": ops.SIN,
    "tanh": ops.TANH,
    "abs": ops.ABS,
    "min": ops.MIN,
    "atan": ops.ATAN,
    "asin": ops.ASIN,
    "atan2": ops.ATAN2,
    "floor": ops.FLOOR,
    "<": ops.LESS,
    "<=": ops.AT_MOST,
    "==": ops.EQUAL,
    "where": ops.WHERE,
}
_DEFINITIONS = {
    "-": "a + -b",
    ">": "b < a",
    ">=": "b <= a",
    "!=": "1 + -(a == b)",
    "and": "a*b",
    "or": "max(a, b)",
    "not": "1 - a",
    "max": "-min(-a, -b)",
    "clip": "min(max(a, b), c)",
    "cos": "sin(a + pi/2)",
    "tan": "sin(a)/cos(a)",
    "acos": "pi/2 - asin(a)",
    "expm1": "exp(a) - 1",
    "sinh": "(exp(a) - exp(-a))/2",
    "cosh": "(exp(a) + exp(-a))/2",
    "sqrt": "a^0.5",
    "hypot": "sqrt(a^2 + b^2)",
    "ln": "log(a)",
    "log2": "log(a)/log(2)",
    "log10": "log(a)/log(10)",
    "log1p": "log(1 + a)",
    "ceil": "-floor(-a)",
    "round": "floor(a + 0.5)",
    "sign": "(a > 0) - (a < 0)",
}
_definition = functools.cache(Formula)


@functools.lru_cache(maxsize=64)
def program_of(formula: Formula, as_condition: bool = False, part: int = -1) -> Program:
    """For the formula's result, or for the node of it at the place `part`. `as_condition` asks if that is not zero."""
    builder = _Builder()
    result = builder.lower(formula.nodes, {})[part]
    equates = any(node.operation in ("==", "!=", "<=", ">=") for node in formula.nodes)
    return builder.finished(builder.condition(result) if as_condition else result, equates)


def parts_in_time_alone(formula: Formula) -> list[int]:
    """The places of the largest parts of a formula that depend on t and on nothing else."""
    uses = formula.uses
    mixed = (node.operands for node, used in zip(formula.nodes, uses, strict=True) if used != {"t"})
    return sorted({place for operands in (*mixed, (len(uses) - 1,)) for place in operands if uses[place] == {"t"}})


class _Builder:
    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._places: dict[Node, int] = {}
        self._conditions: set[int] = set()

    def lower(self, nodes: tuple[Node, ...], names: dict[str, int]) -> list[int]:
        places: list[int] = []
        for node in nodes:
            if node.operation:
                places.append(self._operate(node.operation, [places[operand] for operand in node.operands]))
            else:
                places.append(names[str(node.leaf)] if node.leaf in names else self._add(node))
        return places

    def condition(self, place: int) -> int:
        return place if place in self._conditions else self._operate("!=", [place, self._add(Node(""))])

    def _operate(self, operation: str, operands: list[int]) -> int:
        operation, given = operation.replace("arc", "a"), [self._nodes[operand] for operand in operands]
        if not any(node.operation or isinstance(node.leaf, str) for node in given):
            return self._add(Node("", leaf=float(apply(operation, *(node.leaf for node in given)))))
        if operation == "*" and operands[0] == operands[1]:  # a square is never negative
            operation, operands = "pow", [operands[0], self._add(Node("", leaf=2.0))]
        for k in range({"and": 2, "or": 2, "not": 1, "where": 1}.get(operation, 0)):
            operands[k] = self.condition(operands[k])
        if operation in _PRIMITIVES:
            place = self._add(Node(operation, tuple(operands)))
        else:
            place = self.lower(_definition(_DEFINITIONS[operation]).nodes, dict(zip("abc", operands, strict=False)))[-1]
        if operation in CONDITIONS:
            self._conditions.add(place)
        return place

    def _add(self, node: Node) -> int:
        if node not in self._places:
            self._places[node] = len(self._nodes)
            self._nodes.append(node)
        return self._places[node]

    def finished(self, result: int, equates: bool) -> Program:
        """Just what the result needs, after a zero that stands for each operand that an operation lacks."""
        needed = {result}
        for place in range(result, -1, -1):
            needed.update(self._nodes[place].operands if place in needed else ())
        rows = {place: row for row, place in enumerate(sorted(needed), 1)}
        codes, numbers = np.zeros((len(rows) + 1, 4), np.int64), np.zeros(len(rows) + 1)
        for place, row in rows.items():
            operation, operands, leaf = self._nodes[place]
            codes[row, 0] = _PRIMITIVES[operation] if operation else ops.AXIS if leaf in AXES else ops.NUMBER
            codes[row, 1 : 1 + len(operands)] = [rows[operand] for operand in operands]
            numbers[row] = AXES.get(leaf, math.nan) if isinstance(leaf, str) else leaf
        return Program(codes, numbers, equates)
