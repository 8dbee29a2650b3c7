"""The gap that the rare feature reaches."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    Array,
    Real,
    result,
)
from bounds._lower.binomial import log_conditional_tail, log_tail
from bounds._lower.lattice import LOG_MARGIN, ROUNDING, lattice_problem
from bounds._search import Integers, first_true, zoom_to_minimum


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
    return result(search(*lattice_problem(n, gamma, delta)))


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
    thresholds = search(*lattice_problem(n, gamma, delta))
    return thresholds if thresholds.ndim else int(thresholds)


@functools.lru_cache(maxsize=1024)
def _best_rare_feature(size: float, gamma: float, delta: float) -> tuple[float, int]:
    """Return the largest gap found, and its threshold h.

    The probability falls as h or i grows, so for each i a bisection finds the best h.
    """
    n, lowest = np.asarray(size), math.ceil(size / 2)

    def too_rare(h: Integers | int, i: Integers) -> Any:
        low, high = np.minimum(h + 1, n), np.minimum(h + i, n)
        chance = _log_exactly_one(log_tail(n, low)) + log_conditional_tail(n, low, high)
        return (h + i > n) | (chance <= math.log(delta) + LOG_MARGIN + 1e-15 * i)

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
    return float(gap(best, h)) * (1 - ROUNDING), int(h)


def _log_exactly_one(log_q: Array) -> Array:
    """Return ln(D q (1 - q)**(D - 1)) for D = floor(1 / q). It falls to -1 with q."""
    q = np.exp(np.maximum(log_q, -40.0))
    features = np.floor(1 / q)
    return np.asarray(np.log(features * q) + (features - 1) * np.log1p(-q))
