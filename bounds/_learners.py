"""Uniform stability of learners with a convex, Lipschitz loss, when one point is replaced."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Real, at_least, chosen, positive, require, result, together, whole


def erm_stability(
    *, n: ArrayLike, lam: ArrayLike, lipschitz: ArrayLike = 1.0, solver_error: ArrayLike = 0.0
) -> Real:
    """Return gamma for the minimiser of mean loss + (lam / 2) |w|**2 over a convex set.

        gamma = 2 L**2 / (lam n) + 2 L r

    The loss is convex and L-Lipschitz in w, every coordinate is penalised, and the solver ends
    within r = `solver_error` of the minimiser on every sample. A linear loss attains the first
    term, which is twice what Feldman and Vondrak print; see docs/derivations.md.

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
    """Return gamma for projected gradient descent with a constant step and a fixed start.

    For a convex, L-Lipschitz loss whose gradient is `smoothness`-Lipschitz, and a step of at most
    2 / smoothness (Hardt, Recht and Singer, ICML 2016, Theorem 3.7),

        gamma = 2 L**2 step steps / n

    For a loss that is not smooth, such as the hinge, pass `smoothness=None`. Then for any step
    (derived in docs/derivations.md),

        gamma = 2 L**2 (step sqrt(steps) + step steps / n)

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
    """Return gamma for the loss of projected SGD, averaged over its `steps` uniform draws.

        gamma = 2 L**2 step steps / n

    The loss is smooth and step <= 2 / smoothness. It does not bound the loss of a single run.
    Hardt, Recht and Singer (ICML 2016), Theorem 3.7.

    >>> sgd_stability(n=100, step=0.5, steps=4, smoothness=1)
    0.04
    """
    smoothness = at_least("smoothness", smoothness, 0)
    return gd_stability(n=n, step=step, steps=steps, smoothness=smoothness, lipschitz=lipschitz)


def fixed_order_sgd_stability(
    *, step: ArrayLike, epochs: ArrayLike, smoothness: ArrayLike, lipschitz: ArrayLike = 1.0
) -> Real:
    """Return gamma for projected SGD that passes over the sample `epochs` times in a fixed order.

        gamma = 2 L**2 step epochs

    The conditions and the source are those of `sgd_stability`. It does not fall with n.

    >>> fixed_order_sgd_stability(step=0.01, epochs=2, smoothness=1)
    0.04
    """
    steps = whole("epochs", epochs, 0)
    return sgd_stability(n=1, step=step, steps=steps, smoothness=smoothness, lipschitz=lipschitz)


def private_prediction_stability(*, eps: ArrayLike, method: str = "best") -> Real:
    """Return gamma for the expected loss, in [0, 1], of an eps-differentially private predictor.

        "feldman_vondrak":  gamma = exp(eps) - 1     (their section 1.1)
        "total_variation":  gamma = tanh(eps / 2)    (derived in docs/derivations.md)

    Randomized response attains the second, so it is rounded up by one part in 1e15.

    >>> round(private_prediction_stability(eps=0.1), 6)
    0.049958
    """
    names = chosen(method, ("feldman_vondrak", "total_variation"), best=["total_variation"])
    eps = at_least("eps", eps, 0)
    require("eps", eps, eps <= 700, "at most 700")
    return result(np.tanh(eps / 2) * (1 + 1e-15) if "total_variation" in names else np.expm1(eps))
