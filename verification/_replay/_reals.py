"""Interval arithmetic with rational ends. An interval whose ends agree is an exact value.

The one thing taken on trust is that `decimal` rounds ln and exp correctly, as it documents.
"""

import math
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from ._rejected import Rejected

EXACT_BITS = 16_384  # a longer denominator is rounded
_HUGE = Fraction(10**1000)
_TINY = 1 / _HUGE
_LOG_HUGE = 2303  # exp(2303) > _HUGE
_TOO_LARGE = "a value is beyond 1e1000"


class Interval(NamedTuple):
    low: Fraction
    high: Fraction


def rounding(digits: int, *, up: bool) -> Context:
    """The context that keeps `digits` digits, and rounds one way."""
    mode = ROUND_CEILING if up else ROUND_FLOOR
    return Context(prec=digits, rounding=mode, Emin=MIN_EMIN, Emax=MAX_EMAX)


DOWN, UP = rounding(60, up=False), rounding(60, up=True)


def _decimal(x: Fraction, side: Context) -> Decimal:
    return side.divide(Decimal(x.numerator), Decimal(x.denominator))


def _step_out(nearest: Decimal, side: Context) -> Fraction:
    """ln and exp round to nearest in every context, so the next number out is a bound."""
    step = side.next_plus if side.rounding == ROUND_CEILING else side.next_minus
    return Fraction(step(nearest))


def log_bound(x: Fraction, side: Context) -> Fraction:
    """Bound the logarithm of x > 0 from one side."""
    rounded = _decimal(x, side)
    return Fraction(0) if rounded == 1 else _step_out(side.ln(rounded), side)


def exp_bound(x: Fraction, side: Context) -> Fraction:
    """Bound exp(x) from one side. The caller keeps x to a modest size."""
    return Fraction(1) if x == 0 else _step_out(side.exp(_decimal(x, side)), side)


def shortened(x: Fraction) -> Fraction:
    """Return x, rounded down to about 256 bits if its denominator is too long to carry."""
    if x.denominator.bit_length() <= EXACT_BITS:
        return x
    unit = Fraction(2) ** (x.numerator.bit_length() - x.denominator.bit_length() - 256)
    return x // unit * unit


def _integer_root(value: int, degree: int) -> int:
    """The floor of the root of a positive integer, by Newton's method from above."""
    root = 1 << -(-value.bit_length() // degree)
    while (closer := ((degree - 1) * root + value // root ** (degree - 1)) // degree) < root:
        root = closer
    return int(root)


def rational_power(x: Fraction, y: Fraction) -> Fraction | None:
    """Return x**y, for x > 0, if it is a rational of modest length."""
    if x == 1:
        return x
    bits = max(x.numerator, x.denominator).bit_length()
    if y.denominator > 1000 or bits * abs(y) > EXACT_BITS:
        return None
    top, bottom = (_integer_root(part, y.denominator) for part in x.as_integer_ratio())
    root = Fraction(top, bottom)
    return root**y.numerator if root**y.denominator == x else None


def _lowered(x: Fraction) -> Fraction:
    if abs(x) > _HUGE:
        raise Rejected(_TOO_LARGE)
    if abs(x) < _TINY:
        return -_TINY if x < 0 else Fraction(0)
    return shortened(x)


def hull(*values: Fraction | int) -> Interval:
    """An interval that holds all the values, and whose ends are of bounded length."""
    return Interval(_lowered(Fraction(min(values))), -_lowered(-Fraction(max(values))))


def add(x: Interval, y: Interval) -> Interval:
    return hull(x.low + y.low, x.high + y.high)


def negate(x: Interval) -> Interval:
    return Interval(-x.high, -x.low)


def multiply(x: Interval, y: Interval) -> Interval:
    return hull(*(a * b for a in x for b in y))


def divide(x: Interval, y: Interval) -> Interval:
    if y.low <= 0 <= y.high:
        raise Rejected("a divisor may be 0")
    return hull(*(a / b for a in x for b in y))


def exp(x: Interval) -> Interval:
    if x.high > _LOG_HUGE:
        raise Rejected(_TOO_LARGE)
    low = 0 if x.low < -_LOG_HUGE else exp_bound(x.low, DOWN)
    high = _TINY if x.high < -_LOG_HUGE else exp_bound(x.high, UP)
    return hull(low, high)


def log(x: Interval) -> Interval:
    if x.low <= 0:
        raise Rejected("the argument of a logarithm may be 0 or less")
    return hull(log_bound(x.low, DOWN), log_bound(x.high, UP))


def log2(x: Interval) -> Interval:
    exponent = x.low.numerator.bit_length() - x.low.denominator.bit_length()
    if x.low == x.high == Fraction(2) ** exponent:
        return hull(exponent)
    return divide(log(x), log(hull(2)))


def _corner(x: Fraction, y: Fraction) -> Interval:
    """Enclose x**y, where y is an integer if x < 0, and is positive if x = 0."""
    if x < 0:
        return negate(_corner(-x, y)) if y % 2 else _corner(-x, y)
    if x == 0:
        return hull(0)
    if (value := rational_power(x, y)) is not None:
        return hull(value)
    exponents = [y * log_bound(x, side) for side in (DOWN, UP)]
    return exp(Interval(min(exponents), max(exponents)))


def power(x: Interval, y: Interval) -> Interval:
    """x**y is monotone in y, and in x on either side of 0: its extremes are at corners or at 0."""
    if x.low < 0 and not (y.low == y.high and y.low.denominator == 1):
        raise Rejected("a root or a fractional power may be of a negative number")
    bases = set(x)
    if x.low <= 0 <= x.high:
        if y.low <= 0:
            raise Rejected("0 may be raised to a power of 0 or less")
        bases.add(Fraction(0))
    return hull(*(end for a in bases for b in set(y) for end in _corner(a, b)))


def sqrt(x: Interval) -> Interval:
    return power(x, hull(Fraction(1, 2)))


def ceil(x: Interval) -> Interval:
    return hull(math.ceil(x.low), math.ceil(x.high))


def floor(x: Interval) -> Interval:
    return hull(math.floor(x.low), math.floor(x.high))


_PI_TRUNCATED = Fraction("3.141592653589793238462643383279502884197169399375105820974944")
PI = hull(_PI_TRUNCATED, _PI_TRUNCATED + Fraction(1, 10**60))
E = exp(hull(1))
