"""Excess risk of stable learners: true risk minus the best risk in a ball of radius R.

The loss is convex and L-Lipschitz, with a range of width B. Feldman and Vondrak (2018), section
1.1, give the rates; docs/derivations.md derives the constants.
"""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    Array,
    Real,
    at_least,
    positive,
    probability,
    require,
    result,
    together,
    whole,
)
from bounds._learners import erm_stability, gd_stability
from bounds._record import Bound
from bounds._search import minimise_on
from bounds._upper.best_tail import least_tail, tail_records


def erm_excess_risk(
    *,
    n: ArrayLike,
    lam: ArrayLike,
    delta: ArrayLike,
    method: str = "best",
    radius: ArrayLike = 1.0,
    lipschitz: ArrayLike = 1.0,
    loss_range: ArrayLike = 1.0,
    solver_error: ArrayLike = 0.0,
) -> Real:
    """Bound the excess risk of regularized empirical risk minimisation (ERM).

    The excess risk is the learner's true risk minus the least true risk of any weight vector in a
    ball of radius R. The learner minimises mean loss + (lam / 2) |w|**2, for a loss that is convex
    and L-Lipschitz in w. Except with probability delta, its excess risk is at most

        t(delta / 2) + lam R**2 / 2 + B sqrt(ln(2 / delta) / (2 n)) + L r

    Here t is `tail` at the gamma that `erm_stability` gives. L and B must hold on the ball and
    wherever the learner can end.

    Section 1.1 of Feldman and Vondrak (2018) gives the rate. With these constants the bound is
    derived for gapcheck, and no person has refereed it. The proof is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    lam : array_like
        The strength of the penalty (lam / 2) |w|**2. At least 1e-300.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.
    method : str, default "best"
        The bound on the gap to use: one of `TAIL_METHODS`, "best" or "published"; see `tail`. This
        learner ignores the order of its sample, so "best" includes "race_symmetric".
    radius : array_like, default 1.0
        R, the radius of the ball of weight vectors that the learner is compared against. Positive.
    lipschitz : array_like, default 1.0
        L, the most that the loss changes per unit of distance between two weight vectors. Positive.
    loss_range : array_like, default 1.0
        B, the width of the interval in which the loss lies. Positive.
    solver_error : array_like, default 0.0
        r, a limit on the distance from the solver's output to the exact minimiser that holds on
        every sample. At least 0.

    Returns
    -------
    float or ndarray
        The bound on the excess risk, in the loss's units.

    Examples
    --------
    >>> round(erm_excess_risk(n=1e6, lam=0.01, delta=0.05), 4)
    0.0082
    """
    gamma = erm_stability(n=n, lam=lam, lipschitz=lipschitz, solver_error=solver_error)
    from_penalty = np.multiply(lam, positive("radius", radius) ** 2 / 2)
    from_solver = np.multiply(lipschitz, solver_error)
    bias = from_penalty + from_solver
    return result(bias + _estimation(n, gamma, delta, _records(method), loss_range))


def gd_excess_risk(
    *,
    n: ArrayLike,
    step: ArrayLike,
    steps: ArrayLike,
    smoothness: ArrayLike,
    delta: ArrayLike,
    method: str = "best",
    radius: ArrayLike = 1.0,
    lipschitz: ArrayLike = 1.0,
    loss_range: ArrayLike = 1.0,
) -> Real:
    """Bound the excess risk of gradient descent that starts at 0.

    The excess risk is the learner's true risk minus the least true risk of any weight vector in a
    ball of radius R. The loss is convex, L-Lipschitz and smooth in the weights. Except with
    probability delta, the excess risk is at most

        t(delta / 2) + R**2 / (2 step steps) + B sqrt(ln(2 / delta) / (2 n))

    Here t is `tail` at the gamma that `gd_stability` gives. L and B must hold on the ball and
    wherever the learner can end.

    Section 1.1 of Feldman and Vondrak (2018) gives the rate. With these constants the bound is
    derived for gapcheck, and no person has refereed it. The proof is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    step : array_like
        The step size. Positive, and at most 1 / `smoothness`.
    steps : array_like
        The number of steps, a whole number from 1 to 2**53.
    smoothness : array_like
        The Lipschitz constant of the loss's gradient. Finite, and at least 0.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.
    method : str, default "best"
        The bound on the gap to use: one of `TAIL_METHODS`, "best" or "published"; see `tail`. This
        learner ignores the order of its sample, so "best" includes "race_symmetric".
    radius : array_like, default 1.0
        R, the radius of the ball of weight vectors that the learner is compared against. Positive.
    lipschitz : array_like, default 1.0
        L, the most that the loss changes per unit of distance between two weight vectors. Positive.
    loss_range : array_like, default 1.0
        B, the width of the interval in which the loss lies. Positive.

    Returns
    -------
    float or ndarray
        The bound on the excess risk, in the loss's units.

    Examples
    --------
    >>> round(gd_excess_risk(n=1e6, step=1, steps=100, smoothness=1, delta=0.05), 4)
    0.0082
    """
    step, steps, beta = together(
        step=positive("step", step),
        steps=whole("steps", steps, 1),
        smoothness=at_least("smoothness", smoothness, 0),
    )
    require("step", step, step * beta <= 1, "at most 1/smoothness for the excess risk")
    gamma = gd_stability(n=n, step=step, steps=steps, smoothness=beta, lipschitz=lipschitz)
    bias = positive("radius", radius) ** 2 / (2 * step * steps)
    return result(bias + _estimation(n, gamma, delta, _records(method), loss_range))


def _records(method: str) -> list[Bound]:
    """Return the tail bounds that `method` stands for. Both learners ignore their sample's order.

    An inexact solver need not. But the exact minimiser does, every loss is within L r of its own,
    and the 2 L r that this adds to the gap is part of gamma, which "race_symmetric" adds in full.
    """
    return tail_records(method, symmetric=True)


def _estimation(
    n: ArrayLike, gamma: ArrayLike, delta: ArrayLike, records: list[Bound], loss_range: ArrayLike
) -> Array:
    half = probability("delta", delta) / 2
    gap = least_tail(records, n, gamma, half, loss_range)
    return np.asarray(
        gap + np.multiply(loss_range, np.sqrt(-np.log(half) / 2 / np.asarray(n, float)))
    )


def best_erm_lam(
    *,
    n: ArrayLike,
    delta: ArrayLike,
    method: str = "best",
    radius: ArrayLike = 1.0,
    lipschitz: ArrayLike = 1.0,
    loss_range: ArrayLike = 1.0,
) -> Real:
    """Return the regularization strength that minimises `erm_excess_risk` for an exact solver.

    A larger lam makes the learner more stable, but pulls it further from the best weights. This
    searches numerically for the balance. It minimises the bound, not the real excess risk; that
    bound is derived for gapcheck, and no person has refereed it.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.
    method : str, default "best"
        The bound on the gap to use: one of `TAIL_METHODS`, "best" or "published"; see `tail`. This
        learner ignores the order of its sample, so "best" includes "race_symmetric".
    radius : array_like, default 1.0
        R, the radius of the ball of weight vectors that the learner is compared against. Positive.
    lipschitz : array_like, default 1.0
        L, the most that the loss changes per unit of distance between two weight vectors. Positive.
    loss_range : array_like, default 1.0
        B, the width of the interval in which the loss lies. Positive.

    Returns
    -------
    float or ndarray
        The best lam, for the penalty (lam / 2) |w|**2.

    Examples
    --------
    >>> round(best_erm_lam(n=1e6, delta=0.05), 4)
    0.0048
    """
    return _best_lam(_records(method), n, delta, radius, lipschitz, loss_range)


def _best_lam(
    records: list[Bound],
    n: ArrayLike,
    delta: ArrayLike,
    radius: ArrayLike,
    lipschitz: ArrayLike,
    loss_range: ArrayLike,
) -> Real:
    n, delta, radius, lipschitz, width = together(
        n=at_least("n", n, 1),
        delta=probability("delta", delta),
        radius=positive("radius", radius),
        lipschitz=positive("lipschitz", lipschitz),
        loss_range=positive("loss_range", loss_range),
    )

    def excess(record: Bound, log_lam: Array) -> Array:
        lam = np.exp(log_lam)
        gamma = erm_stability(n=n, lam=lam, lipschitz=lipschitz)
        return np.asarray(lam * radius**2 / 2 + _estimation(n, gamma, delta, [record], width))

    # Each method is minimised alone, as their minimum can have several dips.
    usual = np.log(lipschitz / radius) - np.log(n) / 2
    low, high = usual - 10, usual + np.log(n) / 2 - np.log(delta) / 3 + math.log(1e4)
    places, values = zip(
        *(minimise_on(functools.partial(excess, r), low, high) for r in records), strict=True
    )
    return result(np.exp(np.choose(np.argmin(values, axis=0), places)))


def best_gd_step(
    *,
    n: ArrayLike,
    steps: ArrayLike,
    smoothness: ArrayLike,
    delta: ArrayLike,
    method: str = "best",
    radius: ArrayLike = 1.0,
    lipschitz: ArrayLike = 1.0,
    loss_range: ArrayLike = 1.0,
) -> Real:
    """Return the step size that minimises `gd_excess_risk`.

    That bound equals `erm_excess_risk` at lam = 1 / (step steps), so the step comes from
    `best_erm_lam`, capped at 1 / smoothness. It minimises the bound, not the real excess risk; that
    bound is derived for gapcheck, and no person has refereed it.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    steps : array_like
        The number of steps, a whole number from 1 to 2**53.
    smoothness : array_like
        The Lipschitz constant of the loss's gradient. Finite, and at least 0.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.
    method : str, default "best"
        The bound on the gap to use: one of `TAIL_METHODS`, "best" or "published"; see `tail`. This
        learner ignores the order of its sample, so "best" includes "race_symmetric".
    radius : array_like, default 1.0
        R, the radius of the ball of weight vectors that the learner is compared against. Positive.
    lipschitz : array_like, default 1.0
        L, the most that the loss changes per unit of distance between two weight vectors. Positive.
    loss_range : array_like, default 1.0
        B, the width of the interval in which the loss lies. Positive.

    Returns
    -------
    float or ndarray
        The best step size, at most 1 / `smoothness`.

    Examples
    --------
    >>> round(best_gd_step(n=1e6, steps=1000, smoothness=1, delta=0.05), 3)
    0.209
    """
    count, beta = whole("steps", steps, 1), at_least("smoothness", smoothness, 0)
    given = {
        "n": n,
        "delta": delta,
        "radius": radius,
        "lipschitz": lipschitz,
        "loss_range": loss_range,
    }
    options = [1 / np.maximum(_best_lam([r], **given) * count, beta) for r in _records(method)]
    values = [
        gd_excess_risk(step=s, steps=count, smoothness=beta, method=method, **given)
        for s in options
    ]
    return result(np.choose(np.argmin(values, axis=0), options))
