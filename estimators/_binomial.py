"""Lower bounds, in integers, on the probabilities of a binomial count C."""

import functools
import math

import numpy as np

from estimators._laws import BigIntegers

_FIRST_WEIGHT = 2**160  # the walk ends about 15 standard deviations out, omitting under 1e-35
_EXACT_UP_TO = 160  # up to here the binomial coefficients themselves are no longer than that


def walk_up(n: int, start: int, weight: int, heads: int = 1, tails: int = 1) -> list[int]:
    """Return weights for the counts from `start`, which has this one, until they round to 0.

    The coin's odds are `heads` to `tails`, and `start` is at least the mode, so the probabilities
    fall. Each weight is the last one times their ratio, rounded down, which leaves weight i short
    by at most i.
    """
    weights = []
    for count in range(start, n + 1):
        weights.append(weight)
        weight = weight * ((n - count) * heads) // ((count + 1) * tails)
        if not weight:
            break
    return weights


def upper_tail(n: int, start: int) -> tuple[BigIntegers, int]:
    """Return weights and a total with P(C = start + i | C >= start) >= weights[i] / total.

    The coin is fair, and `start` is at least n / 2. The total makes up for the weights' rounding.
    """
    exact = n <= _EXACT_UP_TO
    weights = walk_up(n, start, math.comb(n, start) if exact else _FIRST_WEIGHT)
    shortfall = 0 if exact else len(weights) * (n + 1)
    return np.array(weights, dtype=object), sum(weights) + shortfall


@functools.lru_cache(maxsize=2)
def window(n: int) -> tuple[BigIntegers, BigIntegers, int]:
    """Return a fair coin's counts, weights and total: P(C = counts[i]) >= weights[i] / total."""
    middle = (n + 1) // 2
    upper, total = upper_tail(n, middle)
    mirrored = upper[::-1] if n % 2 else upper[:0:-1]
    counts = np.arange(middle - len(mirrored), middle + len(upper)).astype(object)
    return counts, np.concatenate([mirrored, upper]), 2 * total - (0 if n % 2 else upper[0])
