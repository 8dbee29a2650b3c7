"""Lower bounds, in integers, on the probabilities of a multinomial sample's likely counts."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from estimators._binomial import walk_up
from estimators._laws import BigIntegers
from estimators._types import Array

TOTAL = 2**160
_LEAST = TOTAL >> 90  # less likely counts are left out: those beyond about 11 standard deviations


def likely_counts(probabilities: Array, n: int) -> tuple[Array, BigIntegers]:
    """Return counts and weights with P(counts[i]) >= weights[i] / TOTAL.

    The probabilities are taken at their exact binary values, and divided by their exact sum.
    """
    fractions = [Fraction(probability) for probability in probabilities.tolist()]
    common = math.lcm(*(fraction.denominator for fraction in fractions))
    odds = [int(fraction * common) for fraction in fractions]
    counts, weights = zip(*_split(odds, n, TOTAL), strict=True)
    return np.array(counts, dtype=np.float64), np.array(weights, dtype=object)


def _split(odds: list[int], n: int, mass: int) -> Iterator[tuple[tuple[int, ...], int]]:
    """Share out `mass` by the first row's count, which is binomial, and then by the other rows'."""
    if len(odds) == 1:
        yield (n,), mass
        return
    first, weights, total = _binomial(n, odds[0], sum(odds[1:]))
    for count, weight in enumerate(weights, first):
        if (share := mass * weight // total) >= _LEAST:
            for rest, part in _split(odds[1:], n - count, share):
                yield (count, *rest), part


def _binomial(n: int, heads: int, tails: int) -> tuple[int, list[int], int]:
    """Return a first count, weights and a total with P(first + i heads) >= weights[i] / total."""
    mode = (n + 1) * heads // (heads + tails)
    from_mode = walk_up(n, mode, TOTAL, heads, tails)
    below = walk_up(n, n - mode, TOTAL, tails, heads)[1:]  # fewer heads are more tails
    weights = [*reversed(below), *from_mode]
    # Rounding leaves the weight i steps from the mode short by at most i. The first weight that
    # rounds to 0 is therefore at most len(weights), and so is every later one.
    return mode - len(below), weights, sum(weights) + len(weights) * (n + 1)
