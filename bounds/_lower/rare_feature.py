"""The gap that the rare feature reaches."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    Array,
    Real,
    result,
    whole_result,
)
from bounds._lower.features import best_overshoot, lowest_threshold, steps_to_reach
from bounds._lower.lattice import ROUNDING, lattice_problem
from bounds._search import Integers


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
    return whole_result(search(*lattice_problem(n, gamma, delta)))


@functools.lru_cache(maxsize=1024)
def _best_rare_feature(size: float, gamma: float, delta: float) -> tuple[float, int]:
    """Return the largest gap found, and its threshold h."""

    def gap(h: Integers, i: Integers) -> Array:
        return np.asarray(np.minimum(1.0, gamma * i) * (h + i - size / 2) / size)

    found = best_overshoot(size, delta, gap, 1, steps_to_reach(1.0, gamma, size)) if gamma else None
    if found is None:
        return 0.0, lowest_threshold(size)
    reached, h, _ = found
    return reached * (1 - ROUNDING), h
