"""Two-sided confidence intervals that are valid at every sample size.

Each misses on either side with probability at most alpha / 2.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import betainc, betaincc

from verification._statistics.streams import Stream

_MOST_TRIALS = 10**15
# A computed binomial tail is raised by this share, to cover its rounding. Against mpmath, SciPy's
# error is below 1e-10.
_TAIL_ROUNDING = 1e-8


def clopper_pearson(count: int, trials: int, alpha: float) -> tuple[float, float]:
    """Return the exact interval for a probability, rounded outward.

    Each end is the innermost rate that `too_many` or `too_few` rules out. It is found by bisection,
    because SciPy's inverse of the beta function can miss by a large factor when trials are many.

    >>> [round(end, 6) for end in clopper_pearson(0, 10, 0.05)]
    [0.0, 0.308497]
    """
    low = _last_ruled_out(lambda rate: too_many(count, trials, rate, alpha / 2), 0.0, 1.0)
    high = _last_ruled_out(lambda rate: too_few(count, trials, rate, alpha / 2), 1.0, 0.0)
    return low, high


def _last_ruled_out(ruled_out: Callable[[float], bool], start: float, stop: float) -> float:
    """Return the last float from `start` toward `stop` that is ruled out, or `start` if none is."""
    # Floats that are not negative are in the same order as their bits, read as integers.
    outside, inside = np.array([start, stop]).view(np.int64).tolist()
    while abs(outside - inside) > 1:
        middle = (outside + inside) // 2
        if ruled_out(float(np.int64(middle).view(np.float64))):
            outside = middle
        else:
            inside = middle
    return float(np.int64(outside).view(np.float64))


def too_few(count: int, trials: int, rate: float, level: float) -> bool:
    """Whether P(Binomial(trials, rate) <= count) <= level, with room for rounding."""
    return count < trials and _within(betaincc(count + 1, trials - count, rate), level)


def too_many(count: int, trials: int, rate: float, level: float) -> bool:
    """Whether P(Binomial(trials, rate) >= count) <= level, with room for rounding."""
    return count > 0 and _within(betainc(count, trials - count + 1, rate), level)


def _within(tail: float, level: float) -> bool:
    return bool(tail * (1 + _TAIL_ROUNDING) <= level)


def trials_to_separate(rate: float, level: float, alpha: float) -> int | None:
    """Return about how many trials with this `rate` of events put `level` outside the interval."""
    decisive, whole = (too_few, math.ceil) if rate < level else (too_many, math.floor)
    return least(lambda trials: decisive(whole(rate * trials), trials, level, alpha / 2))


def quantile_interval(values: Stream, delta: float, alpha: float) -> tuple[float, float]:
    """Return order statistics that enclose the 1 - delta quantile, or infinities if none do.

    A level is at or above the upper end just when so few values exceed it that Clopper-Pearson
    puts their rate below delta, and likewise for the lower end. So the two always agree.
    """
    trials = len(values)
    not_few = least(lambda k: not too_few(k, trials, delta, alpha / 2), 0, trials)
    many = least(lambda k: too_many(k, trials, delta, alpha / 2), 1, trials)
    return (
        values.largest(many) if many else -math.inf,
        values.largest(not_few) if not_few else math.inf,
    )


def bernstein_radius(variance: float, width: float, trials: int, alpha: float) -> float:
    """Return the empirical Bernstein radius for a mean of values in a range of this `width`.

    `variance` is the unbiased sample variance. This is Maurer and Pontil's inequality.
    """
    if trials < 2:
        return math.inf
    level = math.log(4 / alpha)
    return math.sqrt(2 * variance * level / trials) + 7 * width * level / (3 * (trials - 1))


def least(enough: Callable[[int], bool], low: int = 1, high: int = _MOST_TRIALS) -> int | None:
    """Return the least integer in [low, high] that is `enough`, or None if `high` is not."""
    if not enough(high):
        return None
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle + 1, high)
    return low
