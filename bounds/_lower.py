"""Lower bounds: gaps that some gamma-stable function reaches, so that no theorem can beat them.

The witnesses and their proofs are in docs/derivations.md. A witness needs a whole sample, so a
fractional n is rounded up. Results are rounded down, by about one part in 1e13, so that rounding
never carries one past its witness.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    LARGEST_COUNT,
    Array,
    Real,
    chosen,
    probability,
    require,
    result,
    unit_problem,
    unit_tail_problem,
)
from bounds._binomial import log_conditional_tail, log_pmf, log_tail
from bounds._search import Integers, first_true, zoom_to_minimum

_ROUNDING = 1e-13
# Covers the error of a log-probability. A near tie goes to the smaller gap, which is the safe one.
_LOG_MARGIN = 1e-11


def mean_lower(*, n: ArrayLike, gamma: ArrayLike, loss_range: ArrayLike = 1.0) -> Real:
    """Return an expected gap that some stable function reaches.

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). The memorizer is the witness whose loss is lower by gamma on the points of its
    sample. It has

        E[gap] = min(gamma, loss_range)

    which shows that the upper bound `mean` is attained. This lower bound is derived for gapcheck,
    and no person has refereed it. The witness and the proof are in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.

    Returns
    -------
    float or ndarray
        The memorizer's expected gap, in the loss's units.

    Examples
    --------
    >>> mean_lower(n=100, gamma=0.01)
    0.01
    """
    _, _, width = unit_problem(n, gamma, loss_range)
    return result(np.minimum(np.asarray(gamma, np.float64), width))


def second_moment_lower(
    *, n: ArrayLike, gamma: ArrayLike, loss_range: ArrayLike = 1.0, method: str = "memorizers"
) -> Real:
    """Return a mean squared gap that some stable function reaches.

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). No upper bound on E[gap**2] can be below a witness's value. For a loss in [0,
    1], the witness called the memorizer has

        E[gap**2] = gamma**2 + (1 - gamma)**2 / (4 n)

    This lower bound is derived for gapcheck, and no person has refereed it. The witness and the
    proof are in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1. A fraction is rounded up.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.
    method : {"memorizers", "signed_memorizer", "best"}, default "memorizers"
        "memorizers" gives the larger of the memorizer's value and, if gamma is at most half of the
        loss's range, the aligned memorizer's. "signed_memorizer" gives
        `signed_memorizer_second_moment`, and "best" the largest of all.

    Returns
    -------
    float or ndarray
        The witness's E[gap**2], rounded down by about one part in 1e13.

    Examples
    --------
    >>> f"{second_moment_lower(n=10_000, gamma=0.01):.6e}"
    '2.014029e-04'
    """
    names = chosen(method, tuple(_SECOND_MOMENTS), best=tuple(_SECOND_MOMENTS))
    n, gamma, width = unit_problem(n, gamma, loss_range)
    values = [_SECOND_MOMENTS[name](n=n, gamma=gamma) for name in names]
    return result(width**2 * np.max(values, axis=0))


def _memorizers_second_moment(*, n: Array, gamma: Array) -> Array:
    n, gamma = _whole(n), np.minimum(gamma, 1.0)
    plain = gamma**2 + (1 - gamma) ** 2 / 4 / n

    # With s the sum of the signs and c = clip(s / 2, -1, 1): gap = gamma c + rest s / (2 n).
    central, odd, rest = _central(n), n % 2, 1 - 2 * gamma
    c_squared = 1 - central * (1 + odd / 2)
    c_times_s_over_n = central
    aligned = gamma**2 * c_squared + gamma * rest * c_times_s_over_n + rest**2 / 4 / n
    return np.where(gamma <= 0.5, np.maximum(plain, aligned), plain) * (1 - _ROUNDING)


def signed_memorizer_second_moment(*, n: ArrayLike, gamma: ArrayLike) -> Real:
    """Return the mean squared gap of the signed memorizer, a stable function with loss in [0, 1].

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). This one gives its memorized part the sign of its sampling error, so that the
    two add up. With s a sum of n fair signs,

        E[gap**2] = gamma**2 + gamma (1 - gamma) E|s| / n + (1 - gamma)**2 / (4 n)

    No upper bound on E[gap**2] can be below that. This lower bound is derived for gapcheck, and no
    person has refereed it. The witness and the proof are in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1. A fraction is rounded up.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100; a value above 1 counts as 1.

    Returns
    -------
    float or ndarray
        The witness's E[gap**2], rounded down by about one part in 1e13.

    Examples
    --------
    >>> f"{signed_memorizer_second_moment(n=10_000, gamma=0.01):.6e}"
    '2.034911e-04'
    """
    n, gamma, _ = unit_problem(n, gamma)
    n, gamma = _whole(n), np.minimum(gamma, 1.0)
    size = _central(n) * (1 + n % 2 / n)  # E|s| / n
    value = gamma**2 + gamma * (1 - gamma) * size + (1 - gamma) ** 2 / 4 / n
    return result(value * (1 - _ROUNDING))


def _central(n: Array) -> Array:
    return np.asarray(np.exp(log_pmf(n, np.floor(n / 2))))


_SECOND_MOMENTS: dict[str, Callable[..., Real]] = {
    "memorizers": _memorizers_second_moment,
    "signed_memorizer": signed_memorizer_second_moment,
}


def memorizer_tail_lower(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return the 1 - delta quantile of the memorizer's gap, for a loss in [0, 1].

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). The memorizer is the witness whose loss is lower by gamma on the points of its
    sample. Its quantile is

        t = gamma + (1 - gamma) (2 j - n) / (2 n)

    with j the least integer such that P(Binomial(n, 1/2) > j) <= delta. No valid tail bound is
    below it. This lower bound is derived for gapcheck, and no person has refereed it. The witness
    and the proof are in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, from 1 to 2**53. A fraction is rounded up.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100; a value above 1 counts as 1.
    delta : array_like
        The failure probability of the upper bound to compare with, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The quantile t, rounded down by about one part in 1e13.

    Examples
    --------
    >>> round(memorizer_tail_lower(n=10_000, gamma=1e-4, delta=0.05), 8)
    0.00829918
    """
    n, gamma, delta = _lattice_problem(n, gamma, delta)
    j = _upper_count(n, delta)
    sampling = (1 - gamma) * (j - n / 2) / n
    return result(gamma + sampling - _ROUNDING * (gamma + np.abs(sampling)))


def switching_memorizer_tail_lower(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return a gap that the switching memorizer reaches with probability above delta.

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). This one has a loss in [0, 1], and turns a large sampling error of either sign
    into a positive gap. So it reaches `memorizer_tail_lower` at delta / 2, provided that the value
    2 j - n in that function's formula is at least 1 + 1 / gamma. No valid tail bound is below the
    result.

    This lower bound is derived for gapcheck, and no person has refereed it. The witness and the
    proof are in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, from 1 to 2**53. A fraction is rounded up.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100; a value above 1 counts as 1.
    delta : array_like
        The failure probability of the upper bound to compare with, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The gap. Where the condition fails it is -1, which says nothing.

    Examples
    --------
    >>> round(switching_memorizer_tail_lower(n=10_000, gamma=0.01, delta=0.05), 6)
    0.019702
    """
    n, gamma, delta = _lattice_problem(n, gamma, delta)
    half = np.maximum(delta / 2, 5e-324)
    switched = gamma * (2 * _upper_count(n, half) - n - 1) >= 1 + _ROUNDING
    return result(np.where(switched, memorizer_tail_lower(n=n, gamma=gamma, delta=half), -1.0))


def _upper_count(n: Array, delta: Array) -> Integers:
    """Return the least j with P(Binomial(n, 1/2) > j) <= delta."""
    margin = _LOG_MARGIN * np.minimum(1.0, -np.log(delta))

    def rare_enough(j: Integers) -> Any:
        return log_tail(n, np.minimum(j + 1, n)) <= np.log(delta) + margin

    return first_true(rare_enough, -1, n)


def rare_feature_tail_lower(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return a gap that the rare-feature witness reaches with probability above delta.

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). This one has a loss in [0, 1]. A point has D random bits, and the witness
    lowers its loss on any bit that is set in more than h of the sample's points. Its tail grows
    like gamma ln(1 / delta), which the memorizers' tails do not.

    For C ~ Binomial(n, 1/2), h >= n / 2, i >= 1 and D = floor(1 / P(C > h)),

        P(gap >= min(1, gamma i) ((h + i) / n - 1/2)) >= D P(C >= h + i) P(C <= h)**(D - 1)

    This function searches for the pair (h, i) with the largest gap whose right side is above delta.
    No valid tail bound is below that gap. The search is exhaustive when at most 256 values of i
    compete, and refines a grid otherwise.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, from 1 to 2**53. A fraction is rounded up.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100; a value above 1 counts as 1.
    delta : array_like
        The failure probability of the upper bound to compare with, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The gap, or 0 if no pair (h, i) is likely enough.

    Notes
    -----
    This lower bound is derived for gapcheck, and no person has refereed it. The witness and the
    proof are in docs/derivations.md.

    The witness is a one-scale simplification of an idea of Dewasurendra, arXiv 2608.24098. A public
    tracker lists that paper as withdrawn by arXiv over its authorship, and nothing here rests on
    it.

    Examples
    --------
    >>> round(rare_feature_tail_lower(n=1e6, gamma=0.01, delta=1e-6), 4)
    0.0326
    """
    search = np.vectorize(lambda *point: _best_rare_feature(*point)[0], otypes=[float])
    return result(search(*_lattice_problem(n, gamma, delta)))


def rare_feature_threshold(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> int | Any:
    """Return the threshold h of the witness behind `rare_feature_tail_lower`.

    That witness reacts to a bit that is set in more than h of the sample's points. Pass h as
    `threshold` to `estimators.RareFeature` to compute the law of its gap. The witness is derived
    for gapcheck, and no person has refereed it; `rare_feature_tail_lower` gives its inequality and
    the origin of the idea.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, from 1 to 2**53. A fraction is rounded up.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100; a value above 1 counts as 1.
    delta : array_like
        The failure probability of the upper bound to compare with, strictly between 0 and 1.

    Returns
    -------
    int or ndarray of int
        The threshold at which the search found its largest gap. It is at least n / 2.

    Examples
    --------
    >>> rare_feature_threshold(n=1e6, gamma=0.01, delta=1e-6)
    612451
    """
    search = np.vectorize(lambda *point: _best_rare_feature(*point)[1], otypes=[np.int64])
    thresholds = search(*_lattice_problem(n, gamma, delta))
    return thresholds if thresholds.ndim else int(thresholds)


_TAILS = {
    "memorizer": memorizer_tail_lower,
    "rare_feature": rare_feature_tail_lower,
    "switching_memorizer": switching_memorizer_tail_lower,
}
TAIL_LOWER_METHODS = tuple(_TAILS)


def tail_lower(
    *,
    n: ArrayLike,
    gamma: ArrayLike,
    delta: ArrayLike,
    method: str = "best",
    loss_range: ArrayLike = 1.0,
) -> Real:
    """Return a gap below which no high-probability bound for stable learners can lie.

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). If t is below the result, then some witness has P(gap > t) > delta. So the
    distance from this value to `tail` is the most by which that bound could be improved.

    Each method is one witness, and has a function that describes it: "memorizer" has
    `memorizer_tail_lower`, and so on. All are derived for gapcheck, and no person has refereed
    them. The proofs are in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, from 1 to 2**53. A fraction is rounded up.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    delta : array_like
        The failure probability of the upper bound to compare with, strictly between 0 and 1.
    method : str, default "best"
        One of `TAIL_LOWER_METHODS`, or "best" for their maximum.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.

    Returns
    -------
    float or ndarray
        The gap, in the loss's units.

    Examples
    --------
    >>> round(tail_lower(n=1e6, gamma=1e-3, delta=0.01, method="memorizer"), 8)
    0.00216184
    """
    names = chosen(method, TAIL_LOWER_METHODS, best=TAIL_LOWER_METHODS)
    n, gamma, width, delta = unit_problem(n, gamma, loss_range, delta=probability("delta", delta))
    values = [_TAILS[name](n=n, gamma=gamma, delta=delta) for name in names]
    return result(width * np.max(values, axis=0))


def _whole(n: Array) -> Array:
    return np.asarray(np.ceil(n - 1e-6))  # 100.00000000000001, from a logspace, means 100


def _lattice_problem(n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> tuple[Array, ...]:
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    require("n", n, n <= LARGEST_COUNT, "at most 2**53 for a lower bound on the tail")
    return _whole(n), np.minimum(gamma, 1.0), delta


@functools.lru_cache(maxsize=1024)
def _best_rare_feature(size: float, gamma: float, delta: float) -> tuple[float, int]:
    """Return the largest gap found, and its threshold h.

    The probability falls as h or i grows, so for each i a bisection finds the best h.
    """
    n, lowest = np.asarray(size), math.ceil(size / 2)

    def too_rare(h: Integers | int, i: Integers) -> Any:
        low, high = np.minimum(h + 1, n), np.minimum(h + i, n)
        chance = _log_exactly_one(log_tail(n, low)) + log_conditional_tail(n, low, high)
        return (h + i > n) | (chance <= math.log(delta) + _LOG_MARGIN + 1e-15 * i)

    def threshold(i: Integers) -> Integers:
        return first_true(lambda h: too_rare(h, i), lowest, size - i + 1) - 1

    def gap(i: Integers, h: Integers) -> Array:
        return np.asarray(np.minimum(1.0, gamma * i) * (h + i - size / 2) / size)

    longest = int(first_true(lambda i: too_rare(lowest, i), 0, size - lowest + 1)) - 1
    if longest == 0 or gamma == 0:
        return 0.0, lowest
    if gamma * longest > 1:  # past 1 / gamma the witness saturates, and a higher h is likelier
        longest = math.ceil(1 / gamma)
    best = np.asarray(zoom_to_minimum(lambda i: -gap(i, threshold(i)), 1, longest, count=256))
    h = threshold(best)
    return float(gap(best, h)) * (1 - _ROUNDING), int(h)


def _log_exactly_one(log_q: Array) -> Array:
    """Return ln(D q (1 - q)**(D - 1)) for D = floor(1 / q). It falls to -1 with q."""
    q = np.exp(np.maximum(log_q, -40.0))
    features = np.floor(1 / q)
    return np.asarray(np.log(features * q) + (features - 1) * np.log1p(-q))
