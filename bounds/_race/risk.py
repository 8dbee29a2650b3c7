"""The fast rate: a bound on the true risk that is smaller where the empirical risk is small."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Array, Real, at_least, probability, require, result, unit_problem
from bounds._race.tails import ROUND_UP


def risk(
    *,
    n: ArrayLike,
    gamma: ArrayLike,
    delta: ArrayLike,
    empirical_risk: ArrayLike,
    loss_range: ArrayLike = 1.0,
) -> Real:
    """Bound the true risk of a gamma-stable learner from its empirical risk.

    Take a loss in [0, 1], and put L = ln(1 / delta), s0 = 1 / sqrt(8 n L) and
    J = 1 + max(0, ceil(log2(s0 / (gamma / L + 1 / (4 n))))). Except with probability delta, the
    true risk is at most 1, and for each j = 0, ..., J - 1 it is at most

        expm1(-theta empirical_risk - (L + ln(J) + log1p(2 gamma / s) / 2) / n) / expm1(-theta)

    where s = gamma / L + s0 / 2**j and theta = 1 / (n (2 gamma + s)). This is a fast rate: at an
    empirical risk of 0 it falls as gamma + 1 / n, where a bound on the gap falls as
    gamma + 1 / sqrt(n).

    Parameters
    ----------
    n : array_like
        The number of sample points, at least 1.
    gamma : array_like
        The most that replacing one sample point moves the loss at any point, in the loss's units.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.
    empirical_risk : array_like
        The learner's mean loss on its own sample, from 0 to `loss_range`.
    loss_range : array_like, optional
        The largest possible loss. The loss must lie in [0, loss_range]: unlike in the bounds on
        the gap, it is not enough that its range has this width.

    Returns
    -------
    float or ndarray
        The least of those bounds on the true risk, in the loss's units. As `loss_range` is one of
        them, that value means that the theorem says nothing.

    Notes
    -----
    Derived for gapcheck and refereed by no person: see "The fast rate" in docs/race.md. It rests
    on Theorem A there, for whose rate Nguyen-Cung and Nguyen (arXiv 2608.09870) have the credit.

    Which of this and `empirical_risk + race_tail(...)` is smaller depends on the sample, so to
    report the smaller, give each a part of delta. The value rises with `empirical_risk`. It is
    not monotone in the other arguments, as it jumps a little wherever J changes.

    Examples
    --------
    >>> round(risk(n=10_000, gamma=1e-4, delta=0.05, empirical_risk=0), 7)
    0.0017963
    """
    n, gamma, width, delta, seen = unit_problem(
        n,
        gamma,
        loss_range,
        delta=probability("delta", delta),
        empirical_risk=at_least("empirical_risk", empirical_risk, 0),
    )
    require("empirical_risk", seen, seen <= width, "at most loss_range")
    seen, log_odds = seen / width, -np.log(delta)
    widest, least = np.sqrt(1 / 8 / log_odds) / np.sqrt(n), gamma / log_odds
    count = 1 + np.maximum(0, np.ceil(np.log2(widest / (least + 1 / 4 / n))))
    shared_cost = log_odds + np.log(count)
    best = np.ones_like(seen)
    for j in range(int(count.max(initial=0))):
        # An entry whose own grid has ended repeats its last point.
        room = least + widest * 0.5 ** np.minimum(j, count - 1)
        scale = 2 * gamma + room
        theta, cost = 1 / n / scale, shared_cost + np.log1p(2 * gamma / room) / 2
        # The quotient of the two expm1, arranged to survive a theta that underflows.
        linear = seen + scale * cost
        bound = linear * _mean_decay(theta * seen + cost / n) / _mean_decay(theta)
        best = np.minimum(best, ROUND_UP * bound)
    return result(width * best)


def _mean_decay(x: Array) -> Array:
    """Return (1 - exp(-x)) / x, which is 1 at x = 0."""
    x = np.maximum(x, 1e-100)
    return np.asarray(-np.expm1(-x) / x)
