"""The witnesses with features, of whose laws only the part with one high count is known."""

import math
from collections.abc import Callable
from fractions import Fraction

from ._binomial import binomial, fair_binomial_above
from ._reals import E, exp, hull, log, multiply
from ._rejected import Rejected, show
from ._schema import MemorizingFeature, RareFeature
from ._statistics import Law

_SCALE = 1 << 128
_TINY = Fraction(1, 10**9)


def rare_feature_law(witness: RareFeature, n: int, gamma: Fraction) -> Law:
    """Check the witness, and return the known part of the law of its gap."""
    h, slope = witness.threshold, witness.slope
    _require_valid(h, slope, n, gamma)
    step, one = slope.as_integer_ratio()  # weights are counted in units of 1 / one

    def gap(c: int) -> Fraction:
        weight = min(one, step * (c - h))
        return Fraction(weight * (2 * c - n), one * 2 * n)

    return _one_high_count(n, h, gap)


def memorizing_feature_law(witness: MemorizingFeature, n: int, gamma: Fraction) -> Law:
    """Check the witness, and return the known part of the law of its gap.

    As 0 <= slope <= gamma <= 1, a weight is from 0 to 1 - slope, and so M is in [0, 1]. When z
    enters the sample, each of its set bits is read at the old count or at one less. So M falls by
    the slope, and rises by at most as much.
    """
    h, slope = witness.threshold, witness.slope
    _require_valid(h, slope, n, gamma)
    step, one = slope.as_integer_ratio()  # weights are counted in units of 1 / one
    height = min(step * witness.ramp, one - step)

    def weight(c: int) -> int:
        return min(height, step * max(0, c - h))

    def gap(c: int) -> Fraction:
        # Each mean loss is multiplied by 2 n, which makes it a whole number of those units.
        on_a_fresh_point = 2 * n * one - n * weight(c)
        on_the_sample = 2 * n * (one - step) - 2 * c * weight(c - 1)
        return Fraction(on_a_fresh_point - on_the_sample, 2 * n * one)

    return _one_high_count(n, h, gap)


def _require_valid(h: int, slope: Fraction, n: int, gamma: Fraction) -> None:
    if not n <= 2 * h < 2 * n:
        raise Rejected("witness: the threshold must be at least n/2, and below n")
    if not 0 <= slope <= gamma:
        raise Rejected(
            f"not stable: between neighbours with counts {h} and {h + 1}, a feature's weight "
            f"moves by the slope {show(slope)}, which is outside [0, gamma]"
        )


def _one_high_count(n: int, h: int, gap: Callable[[int], Fraction]) -> Law:
    """Return the part of the law in which just one count c passes h, and the gap is gap(c)."""
    just_one = math.floor(_SCALE * chance_of_just_one(n, h))
    weights, total = fair_binomial_above(n, h)
    return Law([(gap(c), just_one * weight) for c, weight in weights.items()], _SCALE * total)


def chance_of_just_one(n: int, h: int) -> Fraction:
    """Bound from below the chance that just one of F = floor(1/q) counts passes h.

    Each does with probability q, so that chance is F q (1 - q)**(F - 1). It is at least (1 - q)/e,
    because F q > 1 - q and (1 - q)**(F - 1) >= (1 - q)**(1/q - 1) >= 1/e. Unless q is tiny, that
    loses too much, and each factor is bounded from the binomial's own weights.
    """
    hoeffding = exp(hull(-2 * (h + 1 - Fraction(n, 2)) ** 2 / n)).high
    if hoeffding < _TINY:
        return (1 - hoeffding) / E.high
    weights, total = binomial(n, Fraction(1, 2))
    least = Fraction(sum(weight for c, weight in weights.items() if c > h), total)
    most = 1 - Fraction(sum(weight for c, weight in weights.items() if c <= h), total)
    others = exp(multiply(hull(math.floor(1 / least) - 1), log(hull(1 - most)))).low
    return max(math.floor(1 / most) * least * others, (1 - min(most, Fraction(1, 2))) / E.high)
