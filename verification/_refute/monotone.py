"""Prove that a formula never falls as C rises, so that refuting one C refutes every smaller one.

The proof is for one n, gamma and delta, and for the C from LEAST_C to LARGEST_C at which the
formula has a value. It follows the formula's structure, and gives each part two sets of signs:
those that its value may have, and those that its change may have when C rises. The sets may be too
large, and are never too small. Every number in it comes from the checker's exact arithmetic.
"""

import ast
import math
from collections.abc import Iterable
from typing import TypeAlias

from verification._refute.candidates import Point, exact, place
from verification._refute.constant import LARGEST_C, LEAST_C
from verification._refute.formula import Conjecture
from verification._replay import Interval, Rejected, evaluate

_Signs: TypeAlias = frozenset[int]  # 0 is always allowed, so the empty set means exactly 0
_ZERO: _Signs = frozenset()
_PLUS, _MINUS, _EITHER = frozenset({1}), frozenset({-1}), frozenset({1, -1})


def require_rising(conjecture: Conjecture, point: Point) -> None:
    """Refuse a formula unless it provably never falls as C rises. Any other conjecture passes."""
    if conjecture.is_formula and conjecture.has_constant and not rises(conjecture.right, point):
        raise ValueError(
            "the formula must not fall as C rises, and that cannot be proved of it at "
            f"{place(point, conjecture.statistic.is_tail)}; write it with a single C, or put a "
            "number in place of C"
        )


def rises(formula: str, point: Point) -> bool:
    """Whether the formula, which must be valid, is proved never to fall as C rises."""
    source = formula.replace("^", "**")
    return _Proof(source, point).change(ast.parse(source, mode="eval").body) <= _PLUS


def _times(first: _Signs, second: _Signs) -> _Signs:
    return frozenset(a * b for a in first for b in second)


def _any_of(signs: Iterable[_Signs]) -> _Signs:
    return _ZERO.union(*signs)


class _Proof:
    def __init__(self, source: str, point: Point) -> None:
        self.source = source
        self.point = {name: exact(value) for name, value in point._asdict().items()}
        # Each answer is kept, as `change` and `sign` call each other on every part.
        self.changes: dict[tuple[ast.expr, bool], _Signs] = {}
        self.signs: dict[ast.expr, _Signs] = {}

    def change(self, node: ast.expr, positive_part: bool = False) -> _Signs:
        """Return the signs of the change in the node, or in max(node, 0), when C rises."""
        if (node, positive_part) not in self.changes:
            self.changes[node, positive_part] = self._change(node, positive_part)
        return self.changes[node, positive_part]

    def sign(self, node: ast.expr) -> _Signs:
        """Return the signs of the node's value."""
        if node not in self.signs:
            self.signs[node] = self._sign_by_structure(node) & self._compared(node, 0)
        return self.signs[node]

    def _change(self, node: ast.expr, positive_part: bool) -> _Signs:
        match node:
            case ast.Name("C"):
                return _PLUS
            case ast.Name() | ast.Constant():
                return _ZERO
            case ast.UnaryOp(ast.UAdd(), part):
                return self.change(part)
            case ast.UnaryOp(ast.USub(), part):
                return _times(_MINUS, self.change(part))
            case ast.BinOp(left, ast.Add(), right):
                return self.change(left) | self.change(right)
            case ast.BinOp(left, ast.Sub(), right):
                return self.change(left) | _times(_MINUS, self.change(right))
            case ast.BinOp(left, ast.Mult(), right):
                if self.sign(left) <= _PLUS:
                    left, right = right, left
                return self._product(left, self.sign(right), self.change(right), positive_part)
            case ast.BinOp(left, ast.Div(), right):
                if self.change(right) and self.sign(right) == _EITHER:  # it may cross a pole
                    return _EITHER
                reciprocal = _times(_MINUS, self.change(right))
                return self._product(left, self.sign(right), reciprocal, positive_part)
            case ast.BinOp(base, ast.Pow(), exponent):
                return self._power(base, exponent)
            case ast.Call(ast.Name("sqrt" | "log" | "log2"), [part]):
                return self.change(part, positive_part=True)  # elsewhere it has no value
            case ast.Call(ast.Name("exp" | "ceil" | "floor" | "min" | "max"), parts):
                return _any_of(map(self.change, parts))
        return _EITHER

    def _product(self, node: ast.expr, sign: _Signs, change: _Signs, positive_part: bool) -> _Signs:
        """Return the change in node * g, where g has this sign and change.

        It follows from f2 g2 - f1 g1 = (f2 - f1) g2 + f1 (g2 - g1).
        """
        if positive_part and sign <= _PLUS:  # then max(f g, 0) = max(f, 0) g
            return _times(self.change(node, True), sign) | _times(self.sign(node) & _PLUS, change)
        return _times(self.change(node), sign) | _times(self.sign(node), change)

    def _power(self, base: ast.expr, exponent: ast.expr) -> _Signs:
        if not self.change(base) and not self.change(exponent):
            return _ZERO
        if not self._never_negative(base, exponent):
            return _EITHER
        # It rises with the base if the exponent is positive, and with the exponent if base > 1.
        by_base = _times(self.change(base, positive_part=True), self.sign(exponent))
        return by_base | _times(self.change(exponent), self._compared(base, 1))

    def _never_negative(self, base: ast.expr, exponent: ast.expr) -> bool:
        """Whether the base is at least 0 wherever the power has a value."""
        if self.sign(base) <= _PLUS:
            return True
        power = None if self.change(exponent) else self._value(exponent, LEAST_C)
        return power is not None and math.floor(power.high) < power.low  # it is no integer

    def _sign_by_structure(self, node: ast.expr) -> _Signs:
        match node:
            case ast.UnaryOp(ast.USub(), part):
                return _times(_MINUS, self.sign(part))
            case ast.BinOp(left, ast.Add(), right):
                return self.sign(left) | self.sign(right)
            case ast.BinOp(left, ast.Sub(), right):
                return self.sign(left) | _times(_MINUS, self.sign(right))
            case ast.BinOp(left, ast.Mult() | ast.Div(), right):
                return _times(self.sign(left), self.sign(right))
            case ast.BinOp(base, ast.Pow(), exponent) if self._never_negative(base, exponent):
                return _PLUS
            case ast.Call(ast.Name("sqrt" | "exp")):
                return _PLUS
            case ast.Call(ast.Name("ceil" | "floor" | "min" | "max"), parts):
                return _any_of(map(self.sign, parts))
        return _EITHER

    def _compared(self, node: ast.expr, level: int) -> _Signs:
        """Return the signs of node - level. A part that moves one way is extreme at the ends."""
        change = self.change(node)
        if change == _EITHER:
            return _EITHER
        ends = (LARGEST_C, LEAST_C) if change == _MINUS else (LEAST_C, LARGEST_C)
        lowest, highest = (self._value(node, C) for C in ends)
        below = _MINUS if lowest is None or lowest.low < level else _ZERO
        above = _PLUS if highest is None or highest.high > level else _ZERO
        return below | above

    def _value(self, node: ast.expr, C: float) -> Interval | None:
        text = self.source[node.col_offset : node.end_col_offset].replace("**", "^")
        try:
            return evaluate(text, self.point | {"C": exact(C)})
        except Rejected:
            return None
