"""The race bounds: tail bounds for uniform stability with no log n, proved in docs/race.md.

Each holds at every feasible lam, and each function returns its formula at a feasible lam. So a
search that ends early can only make a bound larger.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Array, Real, result, unit_tail_problem

# Covers rounding. The worst case is an exponential, which magnifies it up to 745 times.
ROUND_UP = 1 + 2e-12

_NEWTON_STEPS = 9  # 7 reach rounding level; the slowest case has a tiny delta and both terms alike


def race_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(gap > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = min over 0 < lam < 1 / (2 gamma) of
            lam / (8 n) + (ln(1 / delta) - ln(1 - 2 lam gamma) / 2) / lam

    At gamma = 0 this is Hoeffding's bound.

    Parameters
    ----------
    n : array_like
        The number of sample points, at least 1.
    gamma : array_like
        The most that replacing one sample point moves the loss at any point.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The one-sided bound t. It is never clipped: from 1 up it is vacuous.

    Notes
    -----
    Derived for gapcheck and refereed by no person: see Theorem A in docs/race.md.
    Nguyen-Cung and Nguyen (arXiv 2608.09870) have the credit for the rate.

    Examples
    --------
    >>> round(race_tail(n=10_000, gamma=1e-4, delta=0.05), 7)
    0.012344
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result(ROUND_UP * _best_chernoff(n, 2 * gamma, -np.log(delta)))


def race_symmetric_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(gap > t) <= delta, for a gamma-stable learner that ignores the order of S.

        t = gamma + min over 0 < lam < 1 / gamma of
            lam / (8 n) + (ln(1 / delta) - ln(1 - lam gamma) / 2) / lam

    The loss is in [0, 1]. Regularized ERM and full-batch gradient descent ignore the order of
    their sample S; SGD in a fixed order does not, and needs `race_tail`.

    Parameters
    ----------
    n : array_like
        The number of sample points, at least 1.
    gamma : array_like
        The most that replacing one sample point moves the loss at any point.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The one-sided bound t. It is never clipped: from 1 up it is vacuous.

    Notes
    -----
    Derived for gapcheck and refereed by no person: see Theorem B in docs/race.md.
    Nguyen-Cung and Nguyen (arXiv 2608.09870) have the credit for the rate.

    Examples
    --------
    >>> round(race_symmetric_tail(n=1e6, gamma=1e-3, delta=1e-6), 7)
    0.017171
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result(ROUND_UP * (gamma + _best_chernoff(n, gamma, -np.log(delta))))


def _best_chernoff(n: Array, pole: Array, log_odds: Array) -> Array:
    """Minimise lam / (8 n) + (log_odds - ln(1 - lam pole) / 2) / lam over 0 < lam < 1 / pole."""
    # With 1 / lam = pole + room, every positive room is feasible, and 1 - lam pole never cancels.
    noise, root = math.sqrt(1 / 8) / np.sqrt(n), np.sqrt(log_odds)
    room = noise / root + pole / (2 * (root + log_odds))
    # At the minimum `level` equals log_odds. This is Newton's method, with both in logarithms.
    for _ in range(_NEWTON_STEPS):
        odds, sampling = pole / room, (noise / (pole + room)) ** 2
        level = sampling + (odds - np.log1p(odds)) / 2
        slope = (2 * sampling + odds * odds / 2) / (1 + odds)
        room = room * (level / log_odds) ** (level / slope)
    scale = pole + room
    return np.asarray(noise * (noise / scale) + scale * (log_odds + np.log1p(pole / room) / 2))
