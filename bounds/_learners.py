"""Uniform stability of learners with a convex, Lipschitz loss, when one point is replaced."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Real, at_least, positive, require, result, together, whole


def erm_stability(
    *, n: ArrayLike, lam: ArrayLike, lipschitz: ArrayLike = 1.0, solver_error: ArrayLike = 0.0
) -> Real:
    """Return the uniform stability of regularized empirical risk minimisation (ERM).

    The stability gamma is the most that replacing one sample point can change the loss at any
    point. The learner minimises mean loss + (lam / 2) |w|**2 over a convex set of weight vectors w.
    If the loss is convex and L-Lipschitz in w, then

        gamma = 2 L**2 / (lam n) + 2 L r

    Every coordinate of w must be penalised, so an unpenalised intercept is not covered. A linear
    loss attains the first term, which is twice what Feldman and Vondrak (2018) print in their
    section 1.1. The formula is derived for gapcheck, and no person has refereed it. The proof is in
    docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    lam : array_like
        The strength of the penalty (lam / 2) |w|**2. At least 1e-300.
    lipschitz : array_like, default 1.0
        L, the most that the loss changes per unit of distance between two weight vectors. Positive.
    solver_error : array_like, default 0.0
        r, a limit on the distance from the solver's output to the exact minimiser that holds on
        every sample. At least 0.

    Returns
    -------
    float or ndarray
        The stability gamma, in the loss's units.

    Examples
    --------
    >>> erm_stability(n=100, lam=0.5)
    0.04
    """
    n, lam, lipschitz, error = together(
        n=at_least("n", n, 1),
        lam=positive("lam", lam),
        lipschitz=positive("lipschitz", lipschitz),
        solver_error=at_least("solver_error", solver_error, 0),
    )
    require("lam", lam, lam >= 1e-300, "at least 1e-300")
    return result(2 * lipschitz * (lipschitz / lam / n + error))


def gd_stability(
    *,
    n: ArrayLike,
    step: ArrayLike,
    steps: ArrayLike,
    smoothness: ArrayLike | None,
    lipschitz: ArrayLike = 1.0,
) -> Real:
    """Return the uniform stability of projected gradient descent.

    The stability gamma is the most that replacing one sample point can change the loss at any
    point. The learner takes full-batch steps of a constant size from a fixed start, on a loss that
    is convex and L-Lipschitz in the weights.

    If the loss is smooth and the step is at most 2 / smoothness, then by Theorem 3.7 of Hardt,
    Recht and Singer (ICML 2016),

        gamma = 2 L**2 step steps / n

    If the loss is not smooth, as with the hinge loss, then for any step,

        gamma = 2 L**2 (step sqrt(steps) + step steps / n)

    The second formula is derived for gapcheck, and no person has refereed it. The proof is in
    docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    step : array_like
        The step size. Positive, and at most 2 / `smoothness` unless that is None.
    steps : array_like
        The number of steps, a whole number from 0 to 2**53.
    smoothness : array_like or None
        The Lipschitz constant of the loss's gradient. Finite, and at least 0. Pass None for a loss
        that is not smooth, to get the second formula.
    lipschitz : array_like, default 1.0
        L, the most that the loss changes per unit of distance between two weight vectors. Positive.

    Returns
    -------
    float or ndarray
        The stability gamma, in the loss's units.

    Examples
    --------
    >>> gd_stability(n=100, step=0.5, steps=4, smoothness=1)
    0.04
    >>> gd_stability(n=100, step=0.5, steps=4, smoothness=None)
    2.04
    """
    if smoothness is not None and np.any(np.asarray(smoothness) == np.inf):
        raise ValueError(
            "smoothness must be finite, got inf: the smooth formula needs a smooth loss; "
            "pass smoothness=None for one that is not, such as the hinge"
        )
    n, step, steps, lipschitz, beta = together(
        n=at_least("n", n, 1),
        step=positive("step", step),
        steps=whole("steps", steps, 0),
        lipschitz=positive("lipschitz", lipschitz),
        smoothness=at_least("smoothness", 0.0 if smoothness is None else smoothness, 0),
    )
    rule = "at most 2/smoothness for the smooth formula (smoothness=None allows any step)"
    require("step", step, step * beta <= 2, rule)
    drift = np.sqrt(steps) if smoothness is None else 0.0
    return result(2 * lipschitz**2 * step * (drift + steps / n))


def sgd_stability(
    *,
    n: ArrayLike,
    step: ArrayLike,
    steps: ArrayLike,
    smoothness: ArrayLike,
    lipschitz: ArrayLike = 1.0,
) -> Real:
    """Return the uniform stability of the expected loss of stochastic gradient descent (SGD).

    The stability gamma is the most that replacing one sample point can change the loss at any
    point. Each projected step of SGD uses one point, drawn uniformly from the sample. If the loss
    is convex, L-Lipschitz and smooth in the weights, then the loss averaged over those draws has

        gamma = 2 L**2 step steps / n

    This does not bound the loss of a single run. It is from Theorem 3.7 of Hardt, Recht and Singer
    (ICML 2016).

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    step : array_like
        The step size. Positive, and at most 2 / `smoothness`.
    steps : array_like
        The number of steps, a whole number from 0 to 2**53.
    smoothness : array_like
        The Lipschitz constant of the loss's gradient. Finite, and at least 0.
    lipschitz : array_like, default 1.0
        L, the most that the loss changes per unit of distance between two weight vectors. Positive.

    Returns
    -------
    float or ndarray
        The stability gamma, in the loss's units.

    Examples
    --------
    >>> sgd_stability(n=100, step=0.5, steps=4, smoothness=1)
    0.04
    """
    smoothness = at_least("smoothness", smoothness, 0)
    return gd_stability(n=n, step=step, steps=steps, smoothness=smoothness, lipschitz=lipschitz)


def fixed_order_sgd_stability(
    *, step: ArrayLike, epochs: ArrayLike, smoothness: ArrayLike, lipschitz: ArrayLike = 1.0
) -> Real:
    """Return the uniform stability of stochastic gradient descent in a fixed order.

    The stability gamma is the most that replacing one sample point can change the loss at any
    point. The learner passes over the sample `epochs` times in a fixed order, and takes one
    projected step for each point. If the loss is convex, L-Lipschitz and smooth in the weights,
    then

        gamma = 2 L**2 step epochs

    For a fixed step this does not fall with the sample size. The source is that of `sgd_stability`:
    Theorem 3.7 of Hardt, Recht and Singer (ICML 2016).

    Parameters
    ----------
    step : array_like
        The step size. Positive, and at most 2 / `smoothness`.
    epochs : array_like
        The number of passes over the sample, a whole number from 0 to 2**53.
    smoothness : array_like
        The Lipschitz constant of the loss's gradient. Finite, and at least 0.
    lipschitz : array_like, default 1.0
        L, the most that the loss changes per unit of distance between two weight vectors. Positive.

    Returns
    -------
    float or ndarray
        The stability gamma, in the loss's units.

    Examples
    --------
    >>> fixed_order_sgd_stability(step=0.01, epochs=2, smoothness=1)
    0.04
    """
    steps = whole("epochs", epochs, 0)
    return sgd_stability(n=1, step=step, steps=steps, smoothness=smoothness, lipschitz=lipschitz)


def private_prediction_stability(*, eps: ArrayLike, method: str = "best") -> Real:
    """Return the uniform stability of a differentially private predictor's expected loss.

    The stability gamma is the most that replacing one sample point can change the loss at any
    point. A predictor is eps-differentially private if such a replacement changes the probability
    of each prediction by at most a factor exp(eps). For a loss in [0, 1], averaged over the
    predictor's own randomness, there are two formulas:

        "feldman_vondrak":  gamma = exp(eps) - 1
        "total_variation":  gamma = tanh(eps / 2)

    The first is from section 1.1 of Feldman and Vondrak (2018). The second, which is smaller, is
    derived for gapcheck, and no person has refereed it. The proof is in docs/derivations.md.
    Randomized response attains it, so it is rounded up by one part in 1e15.

    Parameters
    ----------
    eps : array_like
        The privacy parameter, from 0 to 700.
    method : {"best", "feldman_vondrak", "total_variation"}, default "best"
        The formula to use. "best" is "total_variation".

    Returns
    -------
    float or ndarray
        The stability gamma.

    Examples
    --------
    >>> round(private_prediction_stability(eps=0.1), 6)
    0.049958
    """
    if not isinstance(method, str) or method not in ("best", "feldman_vondrak", "total_variation"):
        raise ValueError(
            f"method must be one of best, feldman_vondrak, total_variation; got {method!r}"
        )
    eps = at_least("eps", eps, 0)
    require("eps", eps, eps <= 700, "at most 700")
    if method == "feldman_vondrak":
        return result(np.expm1(eps))
    return result(np.tanh(eps / 2) * (1 + 1e-15))
