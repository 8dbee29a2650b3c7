"""Lower bounds on the statistics of a gap whose law is known in whole or in part."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from ._reals import DOWN, exp_bound, log_bound, rational_power, rounding, shortened
from ._rejected import Rejected
from ._schema import DECIMAL, number

_QUICK_DOWN = rounding(24, up=False)


class Law(NamedTuple):
    """Disjoint events (gap, weight), each with a probability of at least weight / total.

    Where the rest of the probability lies is unknown, but every gap is in [-1, 1].
    """

    atoms: list[tuple[Fraction, int]]
    total: int


def statistic(name: str, delta: Fraction | None) -> Callable[[Law], Fraction]:
    """Return the function that bounds the named statistic from below."""
    if name == "mean":
        return _mean
    if name == "abs_mean":
        return lambda law: _power_mean(law, 1)
    if name == "second_moment":
        return lambda law: _power_mean(law, 2)
    if name == "tail":
        if delta is None:
            raise Rejected("delta: a tail needs one")
        return lambda law: _tail(law, delta)
    if match := re.fullmatch(rf"moment\s*\(\s*({DECIMAL})\s*\)", name, re.ASCII):
        try:
            p = number(match[1])
        except ValueError as error:
            raise Rejected(f"conjecture: p: {error}") from None
        if 1 <= p <= 64:
            return lambda law: _norm(law, p)
    raise Rejected(
        "conjecture: the statistic must be mean, abs_mean, second_moment, tail, "
        "or moment(p) with p from 1 to 64"
    )


def _weighted_sum(terms: Iterable[tuple[Fraction, int]]) -> Fraction:
    """Add up value * weight: exactly, or rounding down where denominators grow too long."""
    numerators: defaultdict[int, int] = defaultdict(int)
    for value, weight in terms:
        numerators[value.denominator] += value.numerator * weight
    result = Fraction(0)
    for denominator, numerator in numerators.items():
        result = shortened(result + Fraction(numerator, denominator))
    return result


def _mean(law: Law) -> Fraction:
    unknown = law.total - sum(weight for _, weight in law.atoms)
    return (_weighted_sum(law.atoms) - unknown) / law.total


def _power_mean(law: Law, p: int) -> Fraction:
    """E |gap|**p, to which the unknown part adds at least 0."""
    return _weighted_sum((shortened(abs(gap)) ** p, w) for gap, w in law.atoms) / law.total


def _fractional_power_mean(law: Law, p: Fraction) -> Fraction:
    """The same for any p. Floats only choose which terms to skip, and skipping is always safe."""
    terms = [(abs(gap), w) for gap, w in law.atoms if gap and w]
    sizes = [
        math.log(w) + float(p) * (math.log(x.numerator) - math.log(x.denominator)) for x, w in terms
    ]
    negligible = max(sizes, default=0) - 45
    powers = (
        (exp_bound(p * log_bound(x, _QUICK_DOWN), _QUICK_DOWN), w)
        for (x, w), size in zip(terms, sizes, strict=True)
        if size > negligible
    )
    return _weighted_sum(powers) / law.total


def _norm(law: Law, p: Fraction) -> Fraction:
    mean = _power_mean(law, int(p)) if p.denominator == 1 else _fractional_power_mean(law, p)
    if mean == 0 or p == 1:
        return mean
    return rational_power(mean, 1 / p) or exp_bound(log_bound(mean, DOWN) / p, DOWN)


def _tail(law: Law, delta: Fraction) -> Fraction:
    """The largest v with P(gap >= v) > delta, strictly: then no t < v has P(gap > t) <= delta."""
    allowed = math.floor(delta * law.total)
    reached = 0
    for gap, weight in sorted(law.atoms, key=lambda atom: atom[0], reverse=True):
        reached += weight
        if reached > allowed:
            return gap
    return Fraction(-1)
