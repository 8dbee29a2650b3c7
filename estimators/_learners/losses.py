"""Convex losses of a prediction w.x, and their constants for |x| <= 1, |y| <= 1 and |w| <= R."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from estimators._learners import kernels
from estimators._types import Array


class Differentiable(Protocol):
    """Methods take one row of `predictions` per sample, and may overwrite it."""

    def slopes(self, predictions: Array, y: Array, shares: Array) -> Array:
        """Return the derivative in the prediction, times each row's share of its sample."""
        ...

    def curvatures(self, predictions: Array, y: Array) -> Array: ...


class Loss(Differentiable, Protocol):
    classifies: bool
    smoothness: float | None
    at_zero: float  # the largest loss of w = 0

    def values(self, predictions: Array, y: Array) -> Array: ...
    def lipschitz(self, radius: float) -> float: ...
    def width(self, radius: float) -> float: ...


class Logistic:
    """ln(1 + exp(-y w.x))"""

    classifies = True
    smoothness: float | None = 0.25
    at_zero = math.log(2)

    def values(self, predictions: Array, y: Array) -> Array:
        kernels.logistic_values(predictions, y)
        return predictions

    def slopes(self, predictions: Array, y: Array, shares: Array) -> Array:
        kernels.logistic_slopes(predictions, y, shares)
        return predictions

    def curvatures(self, predictions: Array, y: Array) -> Array:
        small = np.exp(-np.abs(predictions))
        return np.asarray(small / (1 + small) ** 2)

    def lipschitz(self, radius: float) -> float:
        return 1 / (1 + math.exp(-radius))

    def width(self, radius: float) -> float:
        return radius


class Squared:
    """(w.x - y)**2 / 2"""

    classifies = False
    smoothness: float | None = 1.0
    at_zero = 0.5

    def values(self, predictions: Array, y: Array) -> Array:
        return (predictions - y) ** 2 / 2

    def slopes(self, predictions: Array, y: Array, shares: Array) -> Array:
        predictions -= y
        predictions *= shares
        return predictions

    def curvatures(self, predictions: Array, y: Array) -> Array:
        return np.ones_like(predictions)

    def lipschitz(self, radius: float) -> float:
        return radius + 1

    def width(self, radius: float) -> float:
        return (radius + 1) ** 2 / 2


class Hinge:
    """max(0, 1 - y w.x), with slope 0 at the kink"""

    classifies = True
    smoothness: float | None = None
    at_zero = 1.0

    def values(self, predictions: Array, y: Array) -> Array:
        return np.maximum(0.0, 1 - y * predictions)

    def slopes(self, predictions: Array, y: Array, shares: Array) -> Array:
        kernels.hinge_slopes(predictions, y, shares)
        return predictions

    def curvatures(self, predictions: Array, y: Array) -> Array:
        return np.zeros_like(predictions)

    def lipschitz(self, radius: float) -> float:
        return 1.0

    def width(self, radius: float) -> float:
        return radius + min(1.0, radius)


class Linear:
    """1/2 + y w.x, which attains the stability constants. It needs a ball."""

    classifies = True
    smoothness: float | None = 0.0
    at_zero = 0.5

    def values(self, predictions: Array, y: Array) -> Array:
        return 0.5 + y * predictions

    def slopes(self, predictions: Array, y: Array, shares: Array) -> Array:
        return y * shares

    def curvatures(self, predictions: Array, y: Array) -> Array:
        return np.zeros_like(predictions)

    def lipschitz(self, radius: float) -> float:
        return 1.0

    def width(self, radius: float) -> float:
        return 2 * radius


LOSSES: dict[str, Loss] = {
    "logistic": Logistic(),
    "squared": Squared(),
    "hinge": Hinge(),
    "linear": Linear(),
}


@dataclass(frozen=True)
class Constants:
    """What a stability theorem needs to know about a learner on a population.

    A learner's `constants` method returns them. They are proved for every sample, not measured, and
    refer to the features after division by `feature_scale`.

    Attributes
    ----------
    lipschitz : float
        The most that the loss changes per unit of distance between two weight vectors of norm at
        most `radius`.
    smoothness : float or None
        The Lipschitz constant of the loss's gradient, or None if the loss is not smooth.
    radius : float
        A limit on the norm of every fit.
    loss_range : float
        The width of the interval in which the loss lies, over all such fits.
    solver_error : float
        A limit on the distance from every fit to the exact one.
    feature_scale : float
        The population's largest row norm, by which the learner divides the features.

    Examples
    --------
    >>> from estimators import RegularizedERM, easy_population
    >>> constants = RegularizedERM(loss="hinge", lam=0.1, radius=1).constants(easy_population())
    >>> constants.lipschitz, constants.smoothness, constants.loss_range
    (1.0, None, 2.0)
    """

    lipschitz: float
    smoothness: float | None
    radius: float
    loss_range: float
    solver_error: float
    feature_scale: float
