"""Bounds on a formula over a box. A box is (3, 2): the two ends of x, of y and of t.

Beside its range, each node carries three numbers for each axis:

    change     how far its value can move across the box along that axis
    sharpness  how many features wide the box is: radians of a sine, e-foldings of an exponential, and so on.
               Up to 1, a sample stands for the whole box
    crossing   positive if a jump or a kink may cross the box, and greatest on the axis that meets it most squarely
"""

import math
from typing import NamedTuple

import numpy as np

from solvers.jit import Array, helper, inline, kernel

NUMBER, AXIS, ADD, NEGATE, MULTIPLY, DIVIDE, POWER, EXP, LOG, SIN, TANH, ATAN, ASIN, ATAN2 = range(14)
ABS, MIN, FLOOR, MOD, LESS, AT_MOST, EQUAL, WHERE = range(14, 22)

LOW, HIGH, CHANGE, SHARPNESS, CROSSING, PARTIAL, COLUMNS = 0, 1, 2, 5, 8, 11, 12
"""A node's columns. PARTIAL is 1 if it may have no value somewhere in the box."""


class Program(NamedTuple):
    """codes: (node, 4) an operation and its operands, which are earlier nodes; the last node is the result.
    numbers: (node,) the value of a NUMBER, or which AXIS it is. equates: whether the formula has an equals sign.
    """

    codes: Array
    numbers: Array
    equates: bool

    def scratch(self) -> Array:
        """(node, column) room for the bounds of each node."""
        return np.zeros((len(self.codes), COLUMNS))


class _Node(NamedTuple):
    """An operation's range; the most that it moves with each operand; the features in a unit of the first; and the
    size of its jump, which is 0 at a kink and negative where it is smooth."""

    low: float
    high: float
    by_first: float
    by_second: float
    density: float
    jump: float


SMOOTH = -1.0


def bounds(program: Program, boxes: Array, settled: bool = False) -> Array:
    """(box, COLUMNS) of the result, for `boxes` (box, 3, 2)."""
    out = np.empty((len(boxes), COLUMNS))
    _bound_each(program, np.ascontiguousarray(boxes, np.float64), settled, program.scratch(), out)
    return out


@kernel
def _bound_each(program: Program, boxes: Array, settled: bool, nodes: Array, out: Array) -> None:
    for k in range(len(boxes)):
        bound(program, boxes[k], settled, nodes)
        for column in range(COLUMNS):
            out[k, column] = nodes[-1, column]


@inline
def _times(one: float, other: float) -> float:
    """A product in which zero beats infinity."""
    return 0.0 if one == 0 or other == 0 else one * other


@inline
def _least_size(low: float, high: float) -> float:
    return max(low, -high, 0.0)


@inline
def _size(low: float, high: float) -> float:
    return max(-low, high)


@inline
def _hull(a: float, b: float, c: float, d: float) -> tuple[float, float]:
    return min(min(a, b), min(c, d)), max(max(a, b), max(c, d))


@inline
def _quotient(a: float, b: float, c: float, d: float) -> _Node:
    if c == d:
        return _Node(min(a / c, b / c), max(a / c, b / c), 1 / abs(c), 0.0, 0.0, SMOOTH)
    if c < 0 < d:
        return _Node(-np.inf, np.inf, 0.0, 0.0, 0.0, np.inf)
    first, second, near = 1 / c if c else np.inf, 1 / d if d else -np.inf, _least_size(c, d)
    low, high = _hull(_times(a, first), _times(a, second), _times(b, first), _times(b, second))
    if near == 0:
        return _Node(low, high, 0.0, 0.0, 0.0, np.inf)
    return _Node(low, high, 1 / near, _size(a, b) / near**2, 0.0, SMOOTH)


@inline
def _power(a: float, b: float, c: float, d: float) -> _Node:
    if c != d:
        if a < 0:
            return _Node(-np.inf, np.inf, 0.0, 0.0, 0.0, np.inf)
        low, high = _hull(a**c, a**d, b**c, b**d)
        if a == 0:
            return _Node(low, high, 0.0, 0.0, 0.0, high - low)
        return _Node(low, high, high * _size(c, d) / a, high * _size(np.log(a), np.log(b)), _size(c, d) / a, SMOOTH)
    whole = c == np.floor(c)
    if not whole or c % 2 == 0:
        a, b = (_least_size(a, b), _size(a, b)) if whole else (max(a, 0.0) if b >= 0 else np.nan, b)
    if c == 2:
        return _Node(a * a, b * b, 2 * b, 0.0, 0.0, SMOOTH)
    near, far = _least_size(a, b), _size(a, b)
    if c < 0 and a < 0 <= b:
        return _Node(-np.inf, np.inf, 0.0, 0.0, 0.0, np.inf)
    first, last = (np.sqrt(a), np.sqrt(b)) if c == 0.5 else (a**c, b**c)
    low, high = min(first, last), max(first, last)
    if c >= 1:
        return _Node(low, high, c * _size(low, high) / far, 0.0, c / 8 / far, SMOOTH)
    if near == 0:
        return _Node(low, high, 0.0, 0.0, 0.0, high - low)
    return _Node(low, high, abs(c) * _size(low, high) / near, 0.0, abs(c) / near, SMOOTH)


@inline
def _sine(a: float, b: float) -> _Node:
    first, last = np.sin(a), np.sin(b) if b > a else np.sin(a)
    crest = np.floor(b / (2 * np.pi) - 0.25) > np.floor(a / (2 * np.pi) - 0.25)
    trough = np.floor(b / (2 * np.pi) + 0.25) > np.floor(a / (2 * np.pi) + 0.25)
    return _Node(-1.0 if trough else min(first, last), 1.0 if crest else max(first, last), 1.0, 0.0, 1.0, SMOOTH)


@inline
def _angle(a: float, b: float, c: float, d: float) -> _Node:
    if a < b and a <= 0 <= b and c <= 0:
        return _Node(-np.pi, np.pi, 0.0, 0.0, 0.0, 2 * np.pi)
    low, high = _hull(math.atan2(a, c), math.atan2(a, d), math.atan2(b, c), math.atan2(b, d))
    near = max(_least_size(a, b), _least_size(c, d))
    return _Node(low, high, 1 / near, 1 / near, 0.0, SMOOTH) if near else _Node(low, high, 0.0, 0.0, 0.0, high - low)


@inline
def _remainder(a: float, b: float, c: float, d: float, settled: bool) -> _Node:
    least, most = _hull(np.floor(a / c), np.floor(a / d), np.floor(b / c), np.floor(b / d))
    if least == most and not c < 0 < d:
        first, second = least * c, least * d
        return _Node(a - max(first, second), b - min(first, second), 1.0, abs(least), 0.0, SMOOTH)
    if settled:
        return _Node(0.0, 0.0, 0.0, 0.0, 0.0, SMOOTH)
    return _Node(min(c, 0.0), max(d, 0.0), 1.0, _size(least, most), 0.0, _size(c, d))


@inline
def _comparison(code: int, a: float, b: float, c: float, d: float, partial: bool, settled: bool) -> _Node:
    """In a `settled` box, sides that overlap are equal."""
    if code == EQUAL:
        may, must = a <= d and c <= b, a == b == c == d
    else:
        may, must = (a < d, b < c) if code == LESS else (a <= d, b <= c)
    if settled:
        may = must = must if code == LESS else may
    return _Node(1.0 * (must and not partial), 1.0 * may, 0.0, 0.0, 0.0, 1.0)


@inline
def _operate(code: int, a: float, b: float, c: float, d: float, partial: bool, settled: bool) -> _Node:
    """On [a, b] and [c, d]."""
    if code == ADD:
        return _Node(a + c, b + d, 1.0, 1.0, 0.0, SMOOTH)
    if code == NEGATE:
        return _Node(-b, -a, 1.0, 0.0, 0.0, SMOOTH)
    if code == MULTIPLY:
        low, high = _hull(_times(a, c), _times(a, d), _times(b, c), _times(b, d))
        return _Node(low, high, _size(c, d), _size(a, b), 0.0, SMOOTH)
    if code >= LESS:
        return _comparison(code, a, b, c, d, partial, settled)
    if code == ABS:
        return _Node(_least_size(a, b), _size(a, b), 1.0, 0.0, 0.0, 0.0 if a < 0 < b else SMOOTH)
    if code == DIVIDE:
        return _quotient(a, b, c, d)
    if code == POWER:
        return _power(a, b, c, d)
    if code == EXP:  # far down its tail, nothing can hide
        high = np.exp(b)
        return _Node(np.exp(a) if a < b else high, high, high, 0.0, 1 / (1 + max(-b, 0.0) / 2), SMOOTH)
    if code == SIN:
        return _sine(a, b)
    if code == MIN:
        return _Node(min(a, c), min(b, d), 1.0 * (a < d), 1.0 * (c < b), 0.0, 0.0 if a < d and c < b else SMOOTH)
    if code == LOG:
        if a <= 0:
            return _Node(-np.inf if b >= 0 else np.nan, np.log(b), 0.0, 0.0, 0.0, np.inf)
        return _Node(np.log(a), np.log(b), 1 / a, 0.0, 1 / a, SMOOTH)
    if code in (TANH, ATAN):
        low, high = (np.tanh(a), np.tanh(b)) if code == TANH else (np.arctan(a), np.arctan(b))
        near = _least_size(a, b)
        return _Node(low, high, 1 / (1 + near * near), 0.0, 1 / (1 + near / 2), SMOOTH)
    if code == ASIN:
        low, high, far = np.arcsin(max(a, -1.0)), np.arcsin(min(b, 1.0)), _size(a, b)
        return _Node(low, high, 1 / np.sqrt(1 - far * far) if far < 1 else 0.0, 0.0, 0.0, SMOOTH if far < 1 else 3.2)
    if code == ATAN2:
        return _angle(a, b, c, d)
    if code == FLOOR:
        return _Node(np.floor(b if settled else a), np.floor(b), 0.0, 0.0, 0.0, np.floor(b) - np.floor(a))
    return _remainder(a, b, c, d, settled)


@helper
def bound(program: Program, box: Array, settled: bool, nodes: Array) -> None:
    """Fill in `nodes` (node, COLUMNS). A `settled` box is as small as rounding, and stands for the one point in it
    at which two sides are equal."""
    for k in range(len(program.codes)):
        code, out = program.codes[k, 0], nodes[k]
        first, second = nodes[program.codes[k, 1]], nodes[program.codes[k, 2]]
        if code == NUMBER:
            out[LOW] = out[HIGH] = program.numbers[k]
        elif code == AXIS:
            axis = int(program.numbers[k])
            out[LOW], out[HIGH], out[CHANGE + axis] = box[axis, 0], box[axis, 1], box[axis, 1] - box[axis, 0]
        elif code == WHERE:
            _choose(first, second, nodes[program.codes[k, 3]], out)
        else:
            _combine(code, first, second, settled, out)


@inline
def _combine(code: int, first: Array, second: Array, settled: bool, out: Array) -> None:
    a, b, c, d = first[LOW], first[HIGH], second[LOW], second[HIGH]
    total = 0.0
    for axis in range(3):
        total += first[CHANGE + axis] + second[CHANGE + axis]
    partial = first[PARTIAL] + second[PARTIAL] > 0
    node = _operate(code, a, b, c, d, partial, settled)
    partial |= (code == LOG or (code == POWER and (c != d or c != np.floor(c)))) and a < 0
    partial |= code == ASIN and _size(a, b) > 1
    out[LOW], out[HIGH], out[PARTIAL] = node.low, node.high, partial and code < LESS
    if np.isnan(node.low) or np.isnan(node.high):  # either it has no value at all, or infinities have met
        undefined = np.isnan(a) or np.isnan(c) or partial or total == 0
        out[LOW], out[HIGH] = (np.nan, np.nan) if undefined else (-np.inf, np.inf)
    constant, broken = not out[LOW] < out[HIGH], node.jump >= 0
    uses_first, uses_second = broken or node.by_first > 0, broken or node.by_second > 0
    second_density = 1 / _least_size(c, d) if code == DIVIDE and not broken else 0.0
    if code == POWER and c != d and not broken:
        second_density = node.by_second / node.high
    for axis in range(3):
        one, other = first[CHANGE + axis], second[CHANGE + axis]
        if constant or one + other == 0:
            out[CHANGE + axis] = out[SHARPNESS + axis] = out[CROSSING + axis] = 0.0
            continue
        out[CHANGE + axis] = _times(node.by_first, one) + _times(node.by_second, other) + max(node.jump, 0.0)
        inherited = max(
            _times(1.0 * uses_first, first[SHARPNESS + axis]), _times(1.0 * uses_second, second[SHARPNESS + axis])
        )
        out[SHARPNESS + axis] = max(inherited, _times(node.density, one) + _times(second_density, other))
        crossing = max(uses_first * first[CROSSING + axis], uses_second * second[CROSSING + axis])
        if broken:
            crossing = max(crossing, (one + other) / total if total < np.inf else 1.0)
        out[CROSSING + axis] = crossing


@inline
def _choose(test: Array, yes: Array, no: Array, out: Array) -> None:
    if test[LOW] == test[HIGH]:
        for column in range(COLUMNS):
            out[column] = yes[column] if test[LOW] else no[column]
        return
    out[LOW], out[HIGH] = np.fmin(yes[LOW], no[LOW]), np.fmax(yes[HIGH], no[HIGH])
    out[PARTIAL] = yes[PARTIAL] + no[PARTIAL] > 0 or np.isnan(yes[LOW] + no[LOW])
    for column in range(CHANGE, PARTIAL):
        out[column] = max(test[column], yes[column], no[column]) if out[LOW] < out[HIGH] else 0.0
    for axis in range(3):
        out[CHANGE + axis] += _times(np.sign(test[CHANGE + axis]), out[HIGH] - out[LOW])
