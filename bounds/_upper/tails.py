"""High-probability upper bounds on the gap of a uniformly stable learner.

Each named bound is for a loss in [0, 1]; `tail` rescales them and adds the second side.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    Array,
    Real,
    result,
    unit_tail_problem,
)
from bounds._upper.moments import second_moment


def bousquet_elisseeff_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the gap with high probability, by Bousquet and Elisseeff's theorem.

    The gap is the true risk minus the empirical risk, and the probability is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1], P(gap > t) <= delta at

        t = (4 gamma + 1 / n) sqrt(n ln(1 / delta) / 2) + 2 gamma

    This is the bound as Feldman and Vondrak (2018) state it, in their equation (3). It is small
    only when gamma is well below 1 / sqrt(n).

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The threshold t. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(bousquet_elisseeff_tail(n=10_000, gamma=1e-4, delta=0.05), 7)
    0.0613937
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result((4 * gamma + 1 / n) * np.sqrt(n) * np.sqrt(-np.log(delta) / 2) + 2 * gamma)


def mcdiarmid_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the gap with high probability, by McDiarmid's inequality.

    The gap is the true risk minus the empirical risk, and the probability is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1], P(gap > t) <= delta at

        t = (2 gamma + 1 / n) sqrt(n ln(1 / delta) / 2) + gamma

    It follows from Lemma 3.3 and equation (1) of Feldman and Vondrak (2018). The bound is derived
    for gapcheck, and no person has refereed it. The proof is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The threshold t. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(mcdiarmid_tail(n=10_000, gamma=1e-4, delta=0.05), 7)
    0.0368162
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result((2 * gamma + 1 / n) * np.sqrt(n) * np.sqrt(-np.log(delta) / 2) + gamma)


def feldman_vondrak_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the gap with high probability, by Feldman and Vondrak's theorem.

    The gap is the true risk minus the empirical risk, and the probability is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1], P(gap > t) <= delta at

        t = 8 sqrt((2 gamma + 1 / n) ln(8 / delta))

    This is Theorem 1.2, equation (6), of Feldman and Vondrak (2018). Unlike
    `bousquet_elisseeff_tail`, it still falls with n when gamma = 1 / sqrt(n).

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The threshold t. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(feldman_vondrak_tail(n=10_000, gamma=1e-4, delta=0.05), 6)
    0.312159
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result(8 * np.sqrt((2 * gamma + 1 / n) * (math.log(8) - np.log(delta))))


def feldman_vondrak_optimized_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the gap with high probability, by Feldman and Vondrak's proof with better constants.

    The gap is the true risk minus the empirical risk, and the probability is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1], P(gap > t) <= delta at

        t = 2 min over eps > 0 of [exp(eps) - 1 + gamma + 2 (2 gamma + 1 / n) ln(m + 1) / eps]

    with m = ceil(ln(2) / delta). This follows the proof of equation (6) of Feldman and Vondrak
    (2018), with nothing rounded up. The bound is derived for gapcheck, and no person has refereed
    it. The proof is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The threshold t. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(feldman_vondrak_optimized_tail(n=10_000, gamma=1e-4, delta=0.05), 6)
    0.163051
    """
    from scipy.special import lambertw

    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    # Below `tiny` the ceiling changes nothing, and the quotient would end by overflowing.
    tiny = 1e-100
    copies = np.ceil(math.log(2) / np.maximum(delta, tiny))
    log_copies = np.log1p(copies) + np.log(tiny / np.minimum(delta, tiny))
    cost = 2 * (2 * gamma + 1 / n) * log_copies
    eps = 2 * lambertw(np.sqrt(cost) / 2).real  # solves eps**2 exp(eps) = cost
    return result(2 * (np.expm1(eps) + gamma + cost / eps))


def chebyshev_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the absolute gap with high probability, by Chebyshev's inequality.

    The gap is the true risk minus the empirical risk, and the probability is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1], P(|gap| > t) <= delta at

        t = sqrt(V / delta)

    V is the smallest of three bounds on E[gap**2]: `bousquet_elisseeff_second_moment`,
    `feldman_vondrak_second_moment` and `refined_second_moment`. The argument is from section 1.1 of
    Feldman and Vondrak (2018), but the refined V is not theirs. So the bound is derived for
    gapcheck, and no person has refereed it. The proof is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The threshold t. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(chebyshev_tail(n=10_000, gamma=1e-4, delta=0.05), 6)
    0.023273
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    # Named one by one because "best" may tighten, and a named method must not.
    methods = ("bousquet_elisseeff", "feldman_vondrak", "refined")
    moment = np.min([second_moment(n=n, gamma=gamma, method=m) for m in methods], axis=0)
    return result(np.sqrt(moment) / np.sqrt(delta))


def published_chebyshev_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Apply Chebyshev's inequality to the second moments that a refereed paper prints."""
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result(np.sqrt(second_moment(n=n, gamma=gamma, method="published")) / np.sqrt(delta))


def influence_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the absolute gap with high probability, through the influence of each sample point.

    The gap is the true risk minus the empirical risk, and the probability is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1], P(|gap| > t) <= delta at

        t = gamma + sqrt((1 + 1 / n) (gamma**2 + 1 / n) / delta) / 2

    The gap is within gamma of a variable with mean 0, to which this applies Chebyshev's inequality.
    The bound is derived for gapcheck, and no person has refereed it. The proof is in
    docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The threshold t. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(influence_tail(n=10_000, gamma=0.01, delta=0.05), 6)
    0.041624
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    spread = np.sqrt(1 + 1 / n) * np.hypot(gamma, 1 / np.sqrt(n)) / 2
    return result(gamma + spread / np.sqrt(delta))


def bkz_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the absolute gap with high probability, from a bound on all of its moments.

    The gap is the true risk minus the empirical risk, and the probability is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1], P(|gap| > t) <= delta at

        t = min over p >= 2 of
            delta**(-1 / p) (2 gamma + 24 sqrt(2) p gamma ceil(log2(n)) + 4 sqrt(p / n))

    The second factor bounds the p-norm of the gap. It is from Bousquet, Klochkov and Zhivotovskiy
    (COLT 2020), Theorem 4 and Lemma 7; its constants have not been checked against the paper
    itself. The step from there to a tail, by Markov's inequality, is derived for gapcheck, and no
    person has refereed it. The proof is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The threshold t. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(bkz_tail(n=10_000, gamma=1e-4, delta=0.05), 6)
    0.567972
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    linear = _bkz_slope(n, gamma)
    return result(_best_markov(delta, constant=2 * gamma, root=4 / np.sqrt(n), linear=linear))


def log_free_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the absolute gap with high probability, from a preprint's bound on its moments.

    The gap is the true risk minus the empirical risk, and the probability is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1], P(|gap| > t) <= delta at

        t = min over p >= 2 of delta**(-1 / p) (33 p gamma + sqrt(2 p / n))

    Unlike `bkz_tail`, it has no factor log(n). The source is Nguyen-Cung and Nguyen, arXiv
    2608.09870. That is a preprint, so the method "best" of `tail` leaves this bound out. The step
    from moments to a tail is that of `bkz_tail`: it is derived for gapcheck, and no person has
    refereed it.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The threshold t. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(log_free_tail(n=10_000, gamma=1e-4, delta=0.05), 7)
    0.0872731
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result(_best_markov(delta, constant=0.0, root=np.sqrt(2 / n), linear=33 * gamma))


def _bkz_slope(n: Array, gamma: Array) -> Array:
    """Return the factor of p in Bousquet, Klochkov and Zhivotovskiy's bound on the p-norm."""
    mantissa, exponent = np.frexp(n)  # log2 would round 2**49 + 1 down to 49
    return np.asarray(24 * np.sqrt(2) * gamma * (exponent - (mantissa == 0.5)))


def _best_markov(delta: Array, *, constant: Array | float, root: Array, linear: Array) -> Array:
    """Minimise delta**(-1 / p) (constant + root sqrt(p) + linear p) over p >= 2."""
    log_odds = -np.log(delta)
    p = np.maximum(2.0, log_odds)
    # At the minimum, p times the norm's elasticity in p equals ln(1 / delta). In logarithms that
    # product has a slope between 1 and 2, so each step cuts the error in ln p to a third or less.
    for _ in range(20):
        rooted = root * np.sqrt(p)
        elasticity = (rooted / 2 + linear * p) / (constant + rooted + linear * p)
        p = np.maximum(2.0, p * (log_odds / (p * elasticity)) ** (2 / 3))
    return np.asarray(np.exp(log_odds / p) * (constant + root * np.sqrt(p) + linear * p))
