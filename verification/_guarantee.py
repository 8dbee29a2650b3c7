"""A learner's stability and its loss's range, put into the tail bounds."""

from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

import bounds
from estimators import (
    AveragedSGD,
    FixedOrderSGD,
    GradientDescent,
    Population,
    PrivatePredictor,
    RegularizedERM,
)

Learner = RegularizedERM | GradientDescent | AveragedSGD | FixedOrderSGD | PrivatePredictor


@dataclass(frozen=True)
class Guarantee:
    """Proved: with probability at least 1 - `delta`, true risk - empirical risk <= `gap`.

    If `two_sided`, that bounds its absolute value. `gap` and `gamma` are in the loss's units.
    """

    gap: float
    method: str
    gamma: float
    loss_range: float
    n: float
    delta: float
    two_sided: bool
    vacuous: bool  # the loss's range alone says as much

    def __float__(self) -> float:
        return self.gap


def guarantee(
    learner: Learner,
    population: Population,
    *,
    n: float,
    delta: float = 0.05,
    method: str = "best",
    two_sided: bool = False,
) -> Guarantee:
    """Return the tail bound for `learner` on samples of size n from `population`.

    The stability comes from the learner's proved constants, with its solver's error included.

    >>> from estimators import easy_population
    >>> learner = RegularizedERM(loss="logistic", lam=0.01, radius=1)
    >>> result = guarantee(learner, easy_population(), n=10_000, delta=0.05)
    >>> round(result.gamma, 5), round(result.gap, 4), result.method
    (0.01069, 0.0434, 'influence')
    """
    for name, value in (("n", n), ("delta", delta)):
        if np.ndim(value):
            raise ValueError(f"{name} must be one number, got {value!r}; bounds.tail broadcasts")
    gamma = stability(learner, population, n)
    width = loss_range(learner, population)
    gap, name = min(
        (
            bounds.tail(
                n=n, gamma=gamma, delta=delta, method=m, loss_range=width, two_sided=two_sided
            ),
            m,
        )
        for m in (bounds.BEST_TAIL_METHODS if method == "best" else [method])
    )
    return Guarantee(gap, name, gamma, width, n, delta, two_sided, vacuous=gap >= width)


def loss_range(learner: Learner, population: Population) -> float:
    return (
        1.0 if isinstance(learner, PrivatePredictor) else learner.constants(population).loss_range
    )


def stability(learner: Learner, population: Population, n: float) -> float:
    """Return the proved gamma of a built-in learner."""
    if type(learner) not in get_args(Learner):
        why = "; a subclass inherits no proof" if isinstance(learner, Learner) else ""
        raise ValueError(
            f"learner must be a built-in one with a proved gamma, got {learner!r}{why}"
        )
    if isinstance(learner, PrivatePredictor):
        return bounds.private_prediction_stability(eps=learner.eps)
    known = learner.constants(population)
    if isinstance(learner, RegularizedERM):
        return bounds.erm_stability(
            n=n, lam=learner.lam, lipschitz=known.lipschitz, solver_error=known.solver_error
        )
    descent: dict[str, Any] = {
        "step": learner.step,
        "smoothness": known.smoothness,
        "lipschitz": known.lipschitz,
    }
    if isinstance(learner, FixedOrderSGD):
        return bounds.fixed_order_sgd_stability(epochs=learner.epochs, **descent)
    formula = bounds.sgd_stability if isinstance(learner, AveragedSGD) else bounds.gd_stability
    return formula(n=n, steps=learner.steps, **descent)
