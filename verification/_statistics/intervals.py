"""Two-sided confidence intervals that are valid at every sample size.

Each misses on either side with probability at most alpha / 2.
"""

import math
from collections.abc import Callable

from scipy.special import betainc

from verification._statistics.streams import Stream

_MOST_TRIALS = 10**15


def clopper_pearson(count: int, trials: int, alpha: float) -> tuple[float, float]:
    """Return the exact interval for a probability.

    >>> [round(end, 6) for end in clopper_pearson(0, 10, 0.05)]
    [0.0, 0.308497]
    """
    from statsmodels.stats.proportion import proportion_confint  # slow to import

    low, high = proportion_confint(count, trials, alpha, method="beta")
    return float(low), float(high)


def too_few(count: int, trials: int, rate: float, level: float) -> bool:
    """Whether P(Binomial(trials, rate) <= count) <= level."""
    return too_many(trials - count, trials, 1 - rate, level)


def too_many(count: int, trials: int, rate: float, level: float) -> bool:
    """Whether P(Binomial(trials, rate) >= count) <= level."""
    return count > 0 and bool(betainc(count, trials - count + 1, rate) <= level)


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
