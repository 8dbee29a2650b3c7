"""The degree bound: a tail bound with no log n, for learners that may use their sample's order.

It is proved in docs/race.md. It holds at every feasible theta, so a search that ends early can
only make it larger.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    LARGEST_FLOAT,
    Array,
    Real,
    at_least,
    require,
    result,
    unit_tail_problem,
)
from bounds._race.tails import ROUND_UP

# phi(y) = sum over k >= 2 of d_k y**k / k!, where d_k bounds a k by k determinant with a zero
# diagonal and entries in [-1, 1]. Hadamard's inequality gives every d_k but these two.
ENUMERATED_DETERMINANTS = {3: 2, 5: 22}
LARGEST_Y = 0.857088  # rounded down from the root of phi(y) = 1

_ORDERS = range(40, 1, -1)  # the later terms total less than 1e-19 of phi, far below its rounding
_PHI = [ENUMERATED_DETERMINANTS.get(k, (k - 1) ** (k / 2)) / math.factorial(k) for k in _ORDERS]
_SLOPE = [k * term for k, term in zip(_ORDERS, _PHI, strict=True)]  # of y phi'(y)
_BEND = [(k - 1) * term for k, term in zip(_ORDERS, _SLOPE, strict=True)]  # of y**2 phi''(y)
_ROUGH = slice(-22, None)  # enough terms to steer the search; the value returned uses them all

_NEWTON_STEPS = 8  # 6 reach rounding level


def degree_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(gap > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = gamma + min over 0 < theta < 1 with phi(n theta gamma) < 1 of
            expm1((ln(1 / delta) - ln(1 - phi(n theta gamma))) / n + ln(1 - theta)**2 / 8) / theta

    where phi(y) is the sum over k >= 2 of d_k y**k / k!, with d_3 = 2, d_5 = 22 and otherwise
    d_k = (k - 1)**(k / 2). For large n and small delta its term in gamma is about
    1.167 gamma ln(1 / delta), where that of `race_tail` is about 2 gamma ln(1 / delta).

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
        The one-sided bound t, from 1 up vacuous. It is the formula at a feasible theta, and is
        not clipped, except that a value beyond the largest float is returned as that float.

    Notes
    -----
    Derived for gapcheck and refereed by no person: see Theorem C in docs/race.md.
    Nguyen-Cung and Nguyen (arXiv 2608.09870) have the credit for the rate.

    Examples
    --------
    >>> round(degree_tail(n=1e6, gamma=1e-3, delta=1e-6), 7)
    0.0202928
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    log_odds = -np.log(delta)
    lam = _best_lam(n, gamma, log_odds)  # n theta, since theta itself can underflow
    log_ratio = np.log1p(-lam / n)
    cost = log_odds - np.log1p(-_series(_PHI, lam * gamma)) + n * log_ratio * log_ratio / 8
    exponent = np.maximum(cost / n, 1e-100)
    with np.errstate(over="ignore"):
        value = ROUND_UP * (gamma + cost / lam * (np.expm1(exponent) / exponent))
    return result(np.minimum(value, LARGEST_FLOAT))


def _best_lam(n: Array, gamma: Array, log_odds: Array) -> Array:
    """Return n theta for the best theta.

    Let Q(lam) = -ln(1 - phi(lam gamma)) + n ln(1 - lam / n)**2 / 8. At the minimum,

        lam Q'(lam) - exp(-log_odds / n) n (1 - exp(-Q / n)) = n (1 - exp(-log_odds / n)).

    The left side rises with lam. This is Newton's method, with both sides in logarithms.
    """
    # With 1 / lam = pole + room, every positive room is feasible.
    pole = np.maximum(gamma / LARGEST_Y, 1 / n)
    # Beyond 1e100 points the next two lines have reached their limits, and would next underflow.
    size = np.minimum(n, 1e100)
    kept, target = np.exp(-log_odds / size), -size * np.expm1(-log_odds / size)
    root = np.sqrt(target)
    room = math.sqrt(1 / 8) / np.sqrt(n) / root + gamma / (root + target)
    phi, slope, bend = _PHI[_ROUGH], _SLOPE[_ROUGH], _BEND[_ROUGH]
    for _ in range(_NEWTON_STEPS):
        lam = 1 / (pole + room)
        y, theta = lam * gamma, lam / n
        used = _series(phi, y)
        log_ratio, odds, pull = (
            -np.log1p(-theta),
            theta / (1 - theta),
            _series(slope, y) / (1 - used),
        )
        cost = n * log_ratio * log_ratio / 8 - np.log1p(-used)
        first = pull + n * odds * log_ratio / 4  # lam Q'
        second = pull * pull + _series(bend, y) / (1 - used) + n * odds * odds * (1 + log_ratio) / 4
        spent = -kept * np.expm1(-cost / size)
        level = first - size * spent
        growth = (second + first * (target / size + spent)) * (room * lam)
        room = room * (level / target) ** (level / growth)
    return np.asarray(1 / (pole + room))


def degree_trace(*, y: ArrayLike) -> Real:
    """Return 1 / (1 - phi(y)), the bound in the lemma behind `degree_tail`.

    For each x in {0, 1}**n let p_i(. | x) be laws on {0, 1} that ignore x_i, and that move by at
    most y / n when another bit flips. Then the sum over x of the product over i of p_i(x_i | x)
    is at most this.

    Parameters
    ----------
    y : array_like
        From 0 to 0.857088.

    Returns
    -------
    float or ndarray
        The bound, which holds for every n.

    Notes
    -----
    Derived for gapcheck and refereed by no person: see Lemma 2 in docs/race.md.

    Examples
    --------
    >>> round(degree_trace(y=0.5), 4)
    1.2495
    """
    y = at_least("y", y, 0)
    require("y", y, y <= LARGEST_Y, f"at most {LARGEST_Y}")
    return result(1 / (1 - (1 + 1e-14) * _series(_PHI, y)) * (1 + 1e-15))  # both rounded up


def _series(terms: list[float], y: Array) -> Array:
    """Sum a power series whose coefficients are listed from the highest order down to y**2."""
    total = terms[0] * y
    for term in terms[1:]:
        total += term
        total *= y
    return total * y
