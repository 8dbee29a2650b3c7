"""Enclose the value of a formula, by recursive descent. Nothing in it is executed.

sum     = product {("+" | "-") product}
product = factor {("*" | "/") factor}
factor  = ("+" | "-") factor | atom [("^" | "**") factor]
atom    = decimal | name | "(" sum ")" | function "(" sum {"," sum} ")"
"""

import re
from collections import deque
from collections.abc import Mapping
from fractions import Fraction

from . import _reals as reals
from ._reals import Interval
from ._rejected import Rejected
from ._schema import DECIMAL

_TOKEN = re.compile(rf"{DECIMAL}|\w+|\*\*|\S", re.ASCII)
_END = "the end"
_EXTREMES = {"min": min, "max": max}
_FUNCTIONS = {
    "sqrt": reals.sqrt,
    "log": reals.log,
    "log2": reals.log2,
    "exp": reals.exp,
    "ceil": reals.ceil,
    "floor": reals.floor,
}


def evaluate(formula: str, point: Mapping[str, Fraction | None]) -> Interval:
    """Enclose the formula where its names have the values in `point`."""
    try:
        if len(formula) > 1000:
            raise Rejected("it is longer than 1,000 characters")
        reader = _Reader(formula, point)
        value = reader.sum(0)
        reader.expect(_END)
    except Rejected as error:
        raise Rejected(f"formula: {error}") from None
    return value


def _literal(token: str) -> Interval:
    digits, _, exponent = token.lower().partition("e")
    scale = reals.power(reals.hull(10), reals.hull(int(exponent or 0)))
    return reals.multiply(reals.hull(Fraction(digits)), scale)


class _Reader:
    def __init__(self, formula: str, point: Mapping[str, Fraction | None]) -> None:
        self.tokens: deque[str] = deque([*_TOKEN.findall(formula), _END])
        self.point = point

    def take(self, *wanted: str) -> str | None:
        return self.tokens.popleft() if self.tokens[0] in wanted else None

    def expect(self, wanted: str) -> None:
        if not self.take(wanted):
            raise Rejected(f"expected {wanted} but found {self.tokens[0]}")

    def sum(self, depth: int) -> Interval:
        value = self.product(depth)
        while sign := self.take("+", "-"):
            term = self.product(depth)
            value = reals.add(value, term if sign == "+" else reals.negate(term))
        return value

    def product(self, depth: int) -> Interval:
        value = self.factor(depth)
        while sign := self.take("*", "/"):
            value = (reals.multiply if sign == "*" else reals.divide)(value, self.factor(depth))
        return value

    def factor(self, depth: int) -> Interval:
        if depth > 50:
            raise Rejected("it is more than 50 levels deep")
        if sign := self.take("+", "-"):
            value = self.factor(depth + 1)
            return value if sign == "+" else reals.negate(value)
        value = self.atom(depth)
        return reals.power(value, self.factor(depth + 1)) if self.take("^", "**") else value

    def atom(self, depth: int) -> Interval:
        token = self.tokens.popleft()
        if re.fullmatch(DECIMAL, token):
            return _literal(token)
        if token in ("e", "pi"):
            return reals.E if token == "e" else reals.PI
        if token in self.point:
            if (given := self.point[token]) is None:
                raise Rejected(f"it uses {token}, which is null")
            return reals.hull(given)
        if token == "(":
            value = self.sum(depth + 1)
            self.expect(")")
            return value
        if token in _FUNCTIONS or token in _EXTREMES:
            return self.call(token, depth + 1)
        raise Rejected(f"expected a value but found {token}")

    def call(self, name: str, depth: int) -> Interval:
        self.expect("(")
        arguments = [self.sum(depth)]
        while self.take(","):
            arguments.append(self.sum(depth))
        self.expect(")")
        if name in _FUNCTIONS:
            if len(arguments) != 1:
                raise Rejected(f"{name} takes one argument")
            return _FUNCTIONS[name](arguments[0])
        if len(arguments) < 2:
            raise Rejected(f"{name} takes two arguments or more")
        pick = _EXTREMES[name]
        return Interval(pick(x.low for x in arguments), pick(x.high for x in arguments))
