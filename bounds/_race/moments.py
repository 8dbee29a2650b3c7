"""The race bounds on the gap's exponential moment, and on its p-norms. See docs/race.md."""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Array, Real, at_least, flag, positive, require, result, unit_problem
from bounds._race.tails import ROUND_UP
from bounds._search import minimise_on


def race_log_mgf(
    *, n: ArrayLike, gamma: ArrayLike, lam: ArrayLike, symmetric: bool = False
) -> Real:
    """Bound ln E exp(lam gap), for a gamma-stable learner with loss in [0, 1].

        A:  lam**2 / (8 n) - ln(1 - 2 lam gamma) / 2                  if 2 lam gamma < 1
        B:  lam**2 / (8 n) + lam gamma - ln(1 - lam gamma) / 2        if lam gamma < 1

    A holds for every such learner, and B for one that ignores the order of its sample. Both also
    hold for minus the gap.

    Parameters
    ----------
    n : array_like
        The number of sample points, at least 1.
    gamma : array_like
        The most that replacing one sample point moves the loss at any point.
    lam : array_like
        Positive, and below 1 / (2 gamma); below 1 / gamma if `symmetric`.
    symmetric : bool, optional
        Whether the learner ignores the order of its sample.

    Returns
    -------
    float or ndarray
        A, or if `symmetric` the smaller of A and B. A value beyond the largest float is infinity.

    Notes
    -----
    Derived for gapcheck and refereed by no person: see Theorems A and B in docs/race.md.
    Nguyen-Cung and Nguyen (arXiv 2608.09870) have the credit for the rate.

    The product lam gamma is rounded up. Within one part in 1e7 of the limit on lam, that can raise
    the value by more than one part in 1e9.

    Examples
    --------
    >>> round(race_log_mgf(n=100, gamma=0.01, lam=20), 6)
    0.755413
    >>> round(race_log_mgf(n=100, gamma=0.01, lam=80, symmetric=True), 6)
    9.604719
    """
    flag("symmetric", symmetric)
    n, gamma, _, lam = unit_problem(n, gamma, lam=positive("lam", lam))
    with np.errstate(over="ignore", divide="ignore"):
        y = lam * gamma * (1 + 2.0**-52)
        log_z = -np.log1p(-np.minimum(2 * y, 1)) / 2  # infinite where A does not apply
        if symmetric:
            require("lam", lam, y < 1, "below 1 / gamma")
            log_z = np.minimum(log_z, y - np.log1p(-y) / 2)
        else:
            require("lam", lam, 2 * y < 1, "below 1 / (2 gamma)")
        return result(ROUND_UP * (lam / n / 8 * lam + log_z))


def race_moment(*, n: ArrayLike, gamma: ArrayLike, p: ArrayLike, symmetric: bool = False) -> Real:
    """Bound the p-norm E[|gap|**p]**(1 / p), for a gamma-stable learner with loss in [0, 1].

        min over lam of p / (e lam) (2 exp(race_log_mgf(lam)))**(1 / p)

    It grows as sqrt(p / n) + p gamma, with no log n.

    Parameters
    ----------
    n : array_like
        The number of sample points, at least 1.
    gamma : array_like
        The most that replacing one sample point moves the loss at any point.
    p : array_like
        The order of the norm, at least 1.
    symmetric : bool, optional
        Whether the learner ignores the order of its sample.

    Returns
    -------
    float or ndarray
        The bound. It is never clipped: from 1 up it is vacuous. A value beyond the largest float
        is infinity.

    Notes
    -----
    Derived for gapcheck and refereed by no person: see "Moments" in docs/race.md.
    Nguyen-Cung and Nguyen (arXiv 2608.09870) have the credit for the rate.

    For p up to 2 and n from 3, the square root of `second_moment` is smaller.

    Examples
    --------
    >>> round(race_moment(n=10_000, gamma=0.01, p=4), 5)
    0.05214
    """
    flag("symmetric", symmetric)
    n, gamma, _, p = unit_problem(n, gamma, p=at_least("p", p, 1))
    with np.errstate(over="ignore", divide="ignore"):
        log_norm = _best_log_norm(n, 2 * gamma, p, drift=0.0)
        if symmetric:
            log_norm = np.minimum(log_norm, _best_log_norm(n, gamma, p, drift=1.0))
        return result(ROUND_UP * np.exp(log_norm))


def _best_log_norm(n: Array, pole: Array, p: Array, drift: float) -> Array:
    """Return the logarithm of the best bound on the p-norm that follows from

    ln E exp(lam gap) <= lam**2 / (8 n) + drift lam pole - ln(1 - lam pole) / 2.
    """
    log_n, log_pole, log_p = np.log(n), np.log(pole), np.log(p)

    def log_norm(log_room: Array) -> Array:  # 1 / lam = pole + room, so every room is feasible
        log_scale = np.logaddexp(log_pole, log_room)
        sampling = np.exp(-2 * log_scale - log_n - log_p) / 8
        log_z = drift * np.exp(log_pole - log_scale) + (log_scale - log_room) / 2
        return np.asarray(log_p + log_scale - 1 + sampling + (math.log(2) + log_z) / p)

    # At the minimum, lam**2 / (4 n) + drift lam pole + pole / (2 room) = p. That puts the room
    # below 1 / sqrt(n p) + 2 pole / p, and above the same divided by 12 p.
    high = np.logaddexp(-(log_n + log_p) / 2, math.log(2) + log_pole - log_p)
    return minimise_on(log_norm, high - math.log(12) - log_p, high)[1]
