"""The gaps that the memorizers reach."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    Array,
    Real,
    result,
    unit_problem,
)
from bounds._lower.binomial import log_pmf, log_tail
from bounds._lower.lattice import LOG_MARGIN, ROUNDING, lattice_problem, whole_size
from bounds._search import Integers, first_true


def memorizers_second_moment(*, n: Array, gamma: Array) -> Array:
    n, gamma = whole_size(n), np.minimum(gamma, 1.0)
    plain = gamma**2 + (1 - gamma) ** 2 / 4 / n

    # With s the sum of the signs and c = clip(s / 2, -1, 1): gap = gamma c + rest s / (2 n).
    central, odd, rest = _central(n), n % 2, 1 - 2 * gamma
    c_squared = 1 - central * (1 + odd / 2)
    c_times_s_over_n = central
    aligned = gamma**2 * c_squared + gamma * rest * c_times_s_over_n + rest**2 / 4 / n
    return np.where(gamma <= 0.5, np.maximum(plain, aligned), plain) * (1 - ROUNDING)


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
    n, gamma = whole_size(n), np.minimum(gamma, 1.0)
    size = _central(n) * (1 + n % 2 / n)  # E|s| / n
    value = gamma**2 + gamma * (1 - gamma) * size + (1 - gamma) ** 2 / 4 / n
    return result(value * (1 - ROUNDING))


def _central(n: Array) -> Array:
    return np.asarray(np.exp(log_pmf(n, np.floor(n / 2))))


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
    n, gamma, delta = lattice_problem(n, gamma, delta)
    j = _upper_count(n, delta)
    sampling = (1 - gamma) * (j - n / 2) / n
    return result(gamma + sampling - ROUNDING * (gamma + np.abs(sampling)))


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
    n, gamma, delta = lattice_problem(n, gamma, delta)
    half = np.maximum(delta / 2, 5e-324)
    switched = gamma * (2 * _upper_count(n, half) - n - 1) >= 1 + ROUNDING
    return result(np.where(switched, memorizer_tail_lower(n=n, gamma=gamma, delta=half), -1.0))


def _upper_count(n: Array, delta: Array) -> Integers:
    """Return the least j with P(Binomial(n, 1/2) > j) <= delta."""
    margin = LOG_MARGIN * np.minimum(1.0, -np.log(delta))

    def rare_enough(j: Integers) -> Any:
        return log_tail(n, np.minimum(j + 1, n)) <= np.log(delta) + margin

    return first_true(rare_enough, -1, n)
