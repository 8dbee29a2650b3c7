"""Upper bounds on the first two moments of the gap of a uniformly stable learner."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Array, Real, at_least, chosen, result, unit_problem


def mean(*, n: ArrayLike, gamma: ArrayLike, loss_range: ArrayLike = 1.0) -> Real:
    """Bound the expected gap of a gamma-stable learner.

        |E[gap]| <= gamma

    Attained; see `mean_lower`. Feldman and Vondrak (2018), equation (1).

    >>> mean(n=100, gamma=0.01)
    0.01
    """
    n, _, _ = unit_problem(n, gamma, loss_range)
    return result(np.broadcast_to(gamma, n.shape))


def abs_mean(*, n: ArrayLike, gamma: ArrayLike, loss_range: ArrayLike = 1.0) -> Real:
    """Bound the expected absolute gap of a gamma-stable learner. For a loss in [0, 1],

        E|gap| <= sqrt(16 gamma**2 + 2 / n)

    Feldman and Vondrak (2018), equation (4), with the constant that (5) gives by Jensen.

    >>> round(abs_mean(n=10_000, gamma=0.01), 6)
    0.042426
    """
    n, gamma, width = unit_problem(n, gamma, loss_range)
    return result(width * np.sqrt(feldman_vondrak_second_moment(n=n, gamma=gamma)))


def bousquet_elisseeff_second_moment(*, n: ArrayLike, gamma: ArrayLike) -> Real:
    """Bound the mean squared gap of a gamma-stable learner with loss in [0, 1].

        E[gap**2] <= 1 / (2 n) + 6 gamma

    Bousquet and Elisseeff's bound as Feldman and Vondrak (2018) state it, equation (2).

    >>> round(bousquet_elisseeff_second_moment(n=10_000, gamma=0.01), 6)
    0.06005
    """
    n, gamma, _ = unit_problem(n, gamma)
    return result(0.5 / n + 6 * gamma)


def feldman_vondrak_second_moment(*, n: ArrayLike, gamma: ArrayLike) -> Real:
    """Bound the mean squared gap of a gamma-stable learner with loss in [0, 1].

        E[gap**2] <= 16 gamma**2 + 2 / n

    Tight up to a constant; see `second_moment_lower`.
    Feldman and Vondrak (2018), Theorem 1.2, equation (5).

    >>> round(feldman_vondrak_second_moment(n=10_000, gamma=0.01), 6)
    0.0018
    """
    n, gamma, _ = unit_problem(n, gamma)
    return result(16 * gamma**2 + 2 / n)


def refined_second_moment(*, n: ArrayLike, gamma: ArrayLike) -> Real:
    """Bound the mean squared gap of a gamma-stable learner with loss in [0, 1].

        E[gap**2] <= (2 gamma + sqrt(4 gamma**2 + 1 / (4 n)))**2

    Attained at gamma = 0. Derived from Feldman and Vondrak's Lemma 4.2 in docs/derivations.md.

    >>> round(refined_second_moment(n=10_000, gamma=0.01), 6)
    0.00165
    """
    n, gamma, _ = unit_problem(n, gamma)
    return result((2 * gamma + np.sqrt(4 * gamma**2 + 0.25 / n)) ** 2)


def influence_second_moment(*, n: ArrayLike, gamma: ArrayLike) -> Real:
    """Bound the mean squared gap of a gamma-stable learner with loss in [0, 1].

        E[gap**2] <= (gamma + sqrt(n + 1) / (2 n))**2              if gamma**2 <= 1 / (n + 1),
        E[gap**2] <= (gamma + sqrt((2 + 1 / n) (gamma**2 + 1 / n)))**2 / 4         otherwise

    At gamma = 1 / sqrt(n) and large n it is within 1.11 of `signed_memorizer_second_moment`.
    Derived in docs/derivations.md, from the Efron-Stein decomposition.

    >>> round(influence_second_moment(n=10_000, gamma=0.01), 7)
    0.000225
    """
    n, gamma, _ = unit_problem(n, gamma)
    small = gamma + np.sqrt(1 + 1 / n) / (2 * np.sqrt(n))
    large = (gamma + np.sqrt(2 + 1 / n) * np.hypot(gamma, 1 / np.sqrt(n))) / 2
    return result(np.where(gamma <= 1 / np.sqrt(n + 1), small, large) ** 2)


_SECOND_MOMENTS = {
    "bousquet_elisseeff": bousquet_elisseeff_second_moment,
    "feldman_vondrak": feldman_vondrak_second_moment,
    "refined": refined_second_moment,
    "influence": influence_second_moment,
}
SECOND_MOMENT_METHODS = tuple(_SECOND_MOMENTS)


def second_moment(
    *, n: ArrayLike, gamma: ArrayLike, method: str = "best", loss_range: ArrayLike = 1.0
) -> Real:
    """Bound E[gap**2] for a gamma-stable learner whose loss has a range of width `loss_range`.

    `method` is one of `SECOND_MOMENT_METHODS`, or "best" for their minimum. `gamma` is in the
    loss's units. The value is never clipped: from `loss_range**2` up it is vacuous.

    >>> round(second_moment(n=10_000, gamma=0.02, method="feldman_vondrak", loss_range=2), 6)
    0.0072
    """
    names = chosen(method, SECOND_MOMENT_METHODS, best=SECOND_MOMENT_METHODS)
    n, gamma, width = unit_problem(n, gamma, loss_range)
    values = [_SECOND_MOMENTS[name](n=n, gamma=gamma) for name in names]
    return result(width**2 * np.min(values, axis=0))


def moment(*, n: ArrayLike, gamma: ArrayLike, p: ArrayLike, loss_range: ArrayLike = 1.0) -> Real:
    """Bound the p-norm of the gap, E[|gap|**p]**(1 / p), for p >= 1.

    For a loss in [0, 1], with V the best `second_moment` and q = max(p, 2), it is the least of

        V**(1 / q)
        gamma + (2 gamma + 1 / n) sqrt(n / 2) (q Gamma(q / 2))**(1 / q)           (McDiarmid)
        2 gamma + 24 sqrt(2) q gamma ceil(log2(n)) + 4 sqrt(q / n)                (BKZ)

    Like every "best", it may tighten between releases.

    >>> round(moment(n=10_000, gamma=0.01, p=2), 4)
    0.015
    """
    from scipy.special import gammaln

    n, gamma, width, p = unit_problem(n, gamma, loss_range, p=at_least("p", p, 1))
    q = np.maximum(p, 2.0)
    from_tails = (2 * gamma + 1 / n) * np.sqrt(n / 2) * np.exp((np.log(q) + gammaln(q / 2)) / q)
    options = (
        second_moment(n=n, gamma=gamma) ** (1 / q),
        gamma + from_tails,
        2 * gamma + q * bkz_slope(n, gamma) + 4 * np.sqrt(q / n),
    )
    return result(width * np.min(options, axis=0))


def bkz_slope(n: Array, gamma: Array) -> Array:
    """Return the factor of p in Bousquet, Klochkov and Zhivotovskiy's bound on the p-norm."""
    mantissa, exponent = np.frexp(n)  # log2 would round 2**49 + 1 down to 49
    return np.asarray(24 * np.sqrt(2) * gamma * (exponent - (mantissa == 0.5)))
