"""An excess risk of order 1 / sqrt(n), in closed form, for regularized ERM and gradient descent.

As in `erm_excess_risk`, the loss is convex and L-Lipschitz with a range of width B, and the excess
risk is the true risk minus the best risk in a ball of radius R. Throughout, l = ln(2 / delta) and
K = l + sqrt(l) + 3 / 2. The proof is under "Excess risk" in docs/race.md.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    LARGEST_COUNT,
    Array,
    Real,
    at_least,
    positive,
    probability,
    require,
    result,
    together,
    whole,
    whole_result,
)
from bounds._race.tails import ROUND_UP


def race_excess_risk(
    *,
    n: ArrayLike,
    delta: ArrayLike,
    radius: ArrayLike = 1.0,
    lipschitz: ArrayLike = 1.0,
    loss_range: ArrayLike = 1.0,
) -> Real:
    """Bound the excess risk of tuned ERM or tuned gradient descent, except with probability delta.

        B sqrt(2 l / n) + 2 L R sqrt(K / n),    l = ln(2 / delta),  K = l + sqrt(l) + 3 / 2

    It holds for the exact minimiser of regularized ERM at `race_erm_lam`. It also holds for
    full-batch projected gradient descent from 0 on a smooth loss, with `race_gd_steps` steps or
    more, of the size `race_gd_step`.

    Parameters
    ----------
    n : array_like
        The number of sample points, at least 1.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.
    radius : array_like, optional
        R, the radius of the ball compared against.
    lipschitz, loss_range : array_like, optional
        L and B. They must hold on that ball and wherever the learner can end.

    Returns
    -------
    float or ndarray
        The bound, in the loss's units. It is never clipped: from `loss_range` up it is vacuous.

    Notes
    -----
    Derived for gapcheck and refereed by no person: see "Excess risk" in docs/race.md. It rests on
    Theorem B there, for whose rate Nguyen-Cung and Nguyen (arXiv 2608.09870) have the credit.

    Examples
    --------
    >>> round(race_excess_risk(n=1e6, delta=0.05), 5)
    0.00805
    """
    n, delta, radius, lipschitz, width = _problem(
        n, delta, radius, lipschitz, loss_range=positive("loss_range", loss_range)
    )
    sampling = width * np.sqrt(2 * _log_odds(delta))
    tuned = 2 * lipschitz * radius * np.sqrt(_slope(delta))
    return result(ROUND_UP * (sampling + tuned) / np.sqrt(n))


def race_erm_lam(
    *, n: ArrayLike, delta: ArrayLike, radius: ArrayLike = 1.0, lipschitz: ArrayLike = 1.0
) -> Real:
    """Return the lam at which regularized ERM meets `race_excess_risk`.

        lam = (2 L / R) sqrt(K / n)

    Parameters
    ----------
    n, delta, radius, lipschitz : array_like
        As in `race_excess_risk`, which also defines K and gives the source.

    Returns
    -------
    float or ndarray
        The lam of the objective mean loss + (lam / 2) |w|**2.

    Examples
    --------
    >>> round(race_erm_lam(n=1e6, delta=0.05), 5)
    0.00533
    """
    return result(_lam(*_problem(n, delta, radius, lipschitz)))


def race_gd_steps(
    *,
    n: ArrayLike,
    smoothness: ArrayLike,
    delta: ArrayLike,
    radius: ArrayLike = 1.0,
    lipschitz: ArrayLike = 1.0,
) -> Real:
    """Return the fewest steps with which gradient descent meets `race_excess_risk`.

        steps = max(1, ceil(smoothness / race_erm_lam))

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    smoothness : array_like
        The Lipschitz constant of the loss's gradient.
    delta, radius, lipschitz : array_like
        As in `race_excess_risk`, which also gives the source.

    Returns
    -------
    int or ndarray
        The number of steps, which grows as sqrt(n). Take their size from `race_gd_step`.

    Examples
    --------
    >>> race_gd_steps(n=1e6, smoothness=1, delta=0.05)
    188
    """
    *problem, beta = _problem(
        n, delta, radius, lipschitz, smoothness=at_least("smoothness", smoothness, 0)
    )
    steps = np.maximum(1, np.ceil(beta / _lam(*problem)))
    require("smoothness", beta, steps <= LARGEST_COUNT, "small enough for 2**53 steps to serve")
    return whole_result(steps)


def race_gd_step(
    *,
    n: ArrayLike,
    steps: ArrayLike,
    smoothness: ArrayLike,
    delta: ArrayLike,
    radius: ArrayLike = 1.0,
    lipschitz: ArrayLike = 1.0,
) -> Real:
    """Return the step with which `steps` steps of gradient descent meet `race_excess_risk`.

        step = 1 / (steps race_erm_lam)

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    steps : array_like
        The number of steps, at least `race_gd_steps`.
    smoothness : array_like
        The Lipschitz constant of the loss's gradient.
    delta, radius, lipschitz : array_like
        As in `race_excess_risk`, which also gives the source.

    Returns
    -------
    float or ndarray
        The step, which is at most 1 / smoothness.

    Examples
    --------
    >>> round(race_gd_step(n=1e6, steps=1000, smoothness=1, delta=0.05), 4)
    0.1875
    """
    *problem, beta, steps = _problem(
        n,
        delta,
        radius,
        lipschitz,
        smoothness=at_least("smoothness", smoothness, 0),
        steps=whole("steps", steps, 1),
    )
    lam = _lam(*problem)
    require("steps", steps, steps >= beta / lam, "at least race_gd_steps")
    return result(1 / np.maximum(steps * lam, beta))  # so that rounding cannot pass 1 / smoothness


def _problem(
    n: ArrayLike, delta: ArrayLike, radius: ArrayLike, lipschitz: ArrayLike, **checked: Array
) -> tuple[Array, ...]:
    return together(
        n=at_least("n", n, 1),
        delta=probability("delta", delta),
        radius=positive("radius", radius),
        lipschitz=positive("lipschitz", lipschitz),
        **checked,
    )


def _log_odds(delta: Array) -> Array:
    return np.asarray(math.log(2) - np.log(delta))


def _slope(delta: Array) -> Array:
    """Return K: `race_symmetric_tail` at delta / 2 is at most Hoeffding's bound plus K gamma."""
    log_odds = _log_odds(delta)
    return np.asarray(log_odds + np.sqrt(log_odds) + 1.5)


def _lam(n: Array, delta: Array, radius: Array, lipschitz: Array) -> Array:
    return np.asarray(2 * lipschitz / radius * np.sqrt(_slope(delta)) / np.sqrt(n))
