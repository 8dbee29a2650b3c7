"""High-probability upper bounds on the gap of a uniformly stable learner.

Each named bound is for a loss in [0, 1]; `tail` rescales them and adds the second side.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    Array,
    Real,
    chosen,
    probability,
    result,
    unit_problem,
    unit_tail_problem,
)
from bounds._moments import bkz_slope, second_moment


def bousquet_elisseeff_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(gap > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = (4 gamma + 1 / n) sqrt(n ln(1 / delta) / 2) + 2 gamma

    Bousquet and Elisseeff's bound as Feldman and Vondrak (2018) state it, equation (3).

    >>> round(bousquet_elisseeff_tail(n=10_000, gamma=1e-4, delta=0.05), 7)
    0.0613937
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result((4 * gamma + 1 / n) * np.sqrt(n) * np.sqrt(-np.log(delta) / 2) + 2 * gamma)


def mcdiarmid_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(gap > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = (2 gamma + 1 / n) sqrt(n ln(1 / delta) / 2) + gamma

    Derived from Feldman and Vondrak's Lemma 3.3 and equation (1) in docs/derivations.md.

    >>> round(mcdiarmid_tail(n=10_000, gamma=1e-4, delta=0.05), 7)
    0.0368162
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result((2 * gamma + 1 / n) * np.sqrt(n) * np.sqrt(-np.log(delta) / 2) + gamma)


def feldman_vondrak_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(gap > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = 8 sqrt((2 gamma + 1 / n) ln(8 / delta))

    Feldman and Vondrak (2018), Theorem 1.2, equation (6).

    >>> round(feldman_vondrak_tail(n=10_000, gamma=1e-4, delta=0.05), 6)
    0.312159
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result(8 * np.sqrt((2 * gamma + 1 / n) * (math.log(8) - np.log(delta))))


def feldman_vondrak_optimized_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(gap > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = 2 min over eps > 0 of [exp(eps) - 1 + gamma + 2 (2 gamma + 1 / n) ln(m + 1) / eps]

    with m = ceil(ln(2) / delta). This is the proof of Feldman and Vondrak's equation (6) with
    nothing rounded up; see docs/derivations.md.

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
    """Return t with P(|gap| > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = sqrt(V / delta)

    with V the smallest of the Bousquet-Elisseeff, Feldman-Vondrak and refined second-moment
    bounds. Feldman and Vondrak (2018), section 1.1.

    >>> round(chebyshev_tail(n=10_000, gamma=1e-4, delta=0.05), 6)
    0.023273
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    # Named one by one because "best" may tighten, and a named method must not.
    methods = ("bousquet_elisseeff", "feldman_vondrak", "refined")
    moment = np.min([second_moment(n=n, gamma=gamma, method=m) for m in methods], axis=0)
    return result(np.sqrt(moment) / np.sqrt(delta))


def influence_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(|gap| > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = gamma + sqrt((1 + 1 / n) (gamma**2 + 1 / n) / delta) / 2

    The gap is within gamma of a variable with mean 0, to which this applies Chebyshev's inequality.
    Derived in docs/derivations.md.

    >>> round(influence_tail(n=10_000, gamma=0.01, delta=0.05), 6)
    0.041624
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    spread = np.sqrt(1 + 1 / n) * np.hypot(gamma, 1 / np.sqrt(n)) / 2
    return result(gamma + spread / np.sqrt(delta))


def bkz_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(|gap| > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = min over p >= 2 of
            delta**(-1 / p) (2 gamma + 24 sqrt(2) p gamma ceil(log2(n)) + 4 sqrt(p / n))

    Bousquet, Klochkov and Zhivotovskiy (COLT 2020), Theorem 4 and Lemma 7.

    >>> round(bkz_tail(n=10_000, gamma=1e-4, delta=0.05), 6)
    0.567972
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    linear = bkz_slope(n, gamma)
    return result(_best_markov(delta, constant=2 * gamma, root=4 / np.sqrt(n), linear=linear))


def log_free_tail(*, n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> Real:
    """Return t with P(|gap| > t) <= delta, for a gamma-stable learner with loss in [0, 1].

        t = min over p >= 2 of delta**(-1 / p) (33 p gamma + sqrt(2 p / n))

    Nguyen-Cung and Nguyen, arXiv 2608.09870. A preprint, so "best" leaves it out.

    >>> round(log_free_tail(n=10_000, gamma=1e-4, delta=0.05), 7)
    0.0872731
    """
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    return result(_best_markov(delta, constant=0.0, root=np.sqrt(2 / n), linear=33 * gamma))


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


_ONE_SIDED = {
    "bousquet_elisseeff": bousquet_elisseeff_tail,
    "mcdiarmid": mcdiarmid_tail,
    "feldman_vondrak": feldman_vondrak_tail,
    "feldman_vondrak_optimized": feldman_vondrak_optimized_tail,
}
_TWO_SIDED = {
    "chebyshev": chebyshev_tail,
    "bkz": bkz_tail,
    "log_free": log_free_tail,
    "influence": influence_tail,
}
_TAILS = _ONE_SIDED | _TWO_SIDED

TAIL_METHODS = tuple(_TAILS)
BEST_TAIL_METHODS = tuple(name for name in TAIL_METHODS if name != "log_free")


def tail(
    *,
    n: ArrayLike,
    gamma: ArrayLike,
    delta: ArrayLike,
    method: str = "best",
    loss_range: ArrayLike = 1.0,
    two_sided: bool = False,
) -> Real:
    """Return t with P(gap > t) <= delta, or P(|gap| > t) <= delta if `two_sided`.

    The learner is gamma-stable and its loss has a range of width `loss_range`; `gamma` and t are
    in the loss's units. `method` is one of `TAIL_METHODS`, or "best" for the minimum over
    `BEST_TAIL_METHODS`, which leaves out preprints. The value is never clipped: from `loss_range`
    up it is vacuous.

    >>> round(tail(n=1e6, gamma=1e-3, delta=0.01), 7)
    0.0080711
    """
    names = chosen(method, TAIL_METHODS, best=BEST_TAIL_METHODS)
    if not isinstance(two_sided, bool | np.bool_):
        raise ValueError(f"two_sided must be True or False, got {two_sided!r}")
    n, gamma, width, delta = unit_problem(n, gamma, loss_range, delta=probability("delta", delta))
    each_side = delta / 2 if two_sided else delta
    values = [
        _TAILS[name](n=n, gamma=gamma, delta=each_side if name in _ONE_SIDED else delta)
        for name in names
    ]
    return result(width * np.min(values, axis=0))
