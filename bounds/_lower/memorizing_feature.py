"""The gap that the memorizing feature reaches."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Array, Real, result, whole_result
from bounds._lower.features import best_overshoot, lowest_threshold, steps_to_reach
from bounds._lower.lattice import ROUNDING, lattice_problem
from bounds._search import Integers


class _Member(NamedTuple):
    gap: float
    threshold: int
    ramp: int


def memorizing_feature_tail_lower(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return a gap that the memorizing-feature witness reaches with probability above delta.

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). This one has a loss in [0, 1], and ignores the order of the sample. Like the
    memorizer, it lowers its loss by gamma on the points of its sample. Like the rare feature, it
    also lowers its loss on any of D random bits that is set in more than h of those points: by
    gamma for each further point, up to the height H = min(gamma i, 1 - gamma).

    For C ~ Binomial(n, 1/2), h >= n / 2, i >= 1 and D = floor(1 / P(C > h)),

        P(gap >= gamma + H ((h + i + 1) / n - 1/2)) >= D P(C > h + i) P(C <= h)**(D - 1)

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
        The gap, rounded down by about one part in 1e13. If no pair (h, i) is likely enough it is
        -1, which says nothing. That is so whenever n < 4 or delta >= 1/2.

    Notes
    -----
    This lower bound is derived for gapcheck, and no person has refereed it. The witness and the
    proof are in docs/race.md. `rare_feature_tail_lower` gives the origin of the rare feature.

    Examples
    --------
    >>> round(memorizing_feature_tail_lower(n=1e6, gamma=0.01, delta=1e-6), 7)
    0.0420354
    """
    search = np.vectorize(lambda *point: _best_member(*point).gap, otypes=[float])
    return result(search(*lattice_problem(n, gamma, delta)))


def memorizing_feature_threshold(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> int | Any:
    """Return the threshold h of the witness behind `memorizing_feature_tail_lower`.

    That witness reacts to a bit that is set in more than h of the sample's points. Pass h as
    `threshold` to `estimators.MemorizingFeature`, with `memorizing_feature_ramp` as `ramp`, to
    compute the law of its gap. The witness is derived for gapcheck, and no person has refereed it.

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
        The threshold at which the search found its largest gap. If no witness is likely enough, it
        is n / 2, rounded up.

    Examples
    --------
    >>> memorizing_feature_threshold(n=1e6, gamma=0.01, delta=1e-6)
    532259
    """
    search = np.vectorize(lambda *point: _best_member(*point).threshold, otypes=[np.int64])
    return whole_result(search(*lattice_problem(n, gamma, delta)))


def memorizing_feature_ramp(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> int | Any:
    """Return the number of steps i of the witness behind `memorizing_feature_tail_lower`.

    Once a bit's count passes the threshold, that witness lowers its loss on the bit in at most i
    steps of gamma. Pass i as `ramp` to `estimators.MemorizingFeature`, with
    `memorizing_feature_threshold` as `threshold`, to compute the law of its gap. The witness is
    derived for gapcheck, and no person has refereed it.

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
        The number of steps at which the search found its largest gap. If no witness is likely
        enough, it is 1.

    Examples
    --------
    >>> memorizing_feature_ramp(n=1e6, gamma=0.01, delta=1e-6)
    99
    """
    search = np.vectorize(lambda *point: _best_member(*point).ramp, otypes=[np.int64])
    return whole_result(search(*lattice_problem(n, gamma, delta)))


@functools.lru_cache(maxsize=1024)
def _best_member(size: float, gamma: float, delta: float) -> _Member:
    """Search the excess of the count over h, which is i + 1."""

    def beyond_gamma(h: Integers, excess: Integers) -> Array:
        height = np.minimum(gamma * (excess - 1), 1 - gamma)
        return np.asarray(height * (h + excess - size / 2) / size)

    longest_ramp = steps_to_reach(1 - gamma, gamma, size) if gamma else 1
    found = best_overshoot(size, delta, beyond_gamma, 2, longest_ramp + 1)
    if found is None:
        return _Member(-1.0, lowest_threshold(size), 1)
    extra, h, excess = found
    # The last step down is for a subnormal gamma, where a relative rounding changes nothing.
    return _Member(math.nextafter((gamma + extra) * (1 - ROUNDING), 0), h, excess - 1)
