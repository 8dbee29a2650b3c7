"""Uniform stability of learners with a convex, Lipschitz loss, when one point is replaced."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Real, at_least, positive, require, result, together, whole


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
