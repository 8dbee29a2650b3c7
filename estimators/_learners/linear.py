"""What all the built-in learners share: scaled features, targets, and the ball."""

import functools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from estimators._arguments import positive
from estimators._learners.losses import LOSSES, Constants, Loss
from estimators._population import Population, checked_population
from estimators._types import Array


@dataclass(frozen=True, eq=False)
class Design:
    """A table as a solver sees it: rows of norm at most 1, and targets in [-1, 1]."""

    X: Array
    y: Array
    scale: float


@functools.lru_cache(maxsize=4)
def design_of(population: Population, classifies: bool) -> Design:
    peak = float(np.abs(population.X).max())  # dividing by it first keeps the squares finite
    scale = peak * float(np.linalg.norm(population.X / peak, axis=1).max()) if peak else 1.0
    labels = np.unique(population.y)
    if classifies:
        if len(labels) != 2:
            raise ValueError(
                f"a classification loss needs exactly two labels in y, got {len(labels)}: "
                f"{labels[:5].tolist()}{' and more' if len(labels) > 5 else ''}"
            )
        return Design(population.X / scale, np.where(population.y == labels[1], 1.0, -1.0), scale)
    if labels.dtype.kind != "f":
        raise ValueError(f"the squared loss needs numbers in y, got {str(labels[0])!r}")
    worst = max(labels[0], labels[-1], key=abs)
    if abs(worst) > 1:
        raise ValueError(f"the squared loss needs |y| <= 1, got y = {worst}; rescale y")
    return Design(population.X / scale, np.array(population.y), scale)


def project(weights: Array, radius: float) -> Array:
    """Project each row of `weights` onto the ball, whose radius may be infinite."""
    norms = np.linalg.norm(weights, axis=-1, keepdims=True)
    return np.asarray(weights / np.maximum(1.0, norms / radius))


@dataclass(frozen=True, kw_only=True)
class LinearLearner(ABC):
    """Predicts w.x / s, with s the population's largest row norm. There is no intercept.

    A classification loss maps the smaller of two labels to -1 and the larger to +1.
    """

    loss: str = "logistic"
    radius: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.loss, str) or self.loss not in LOSSES:
            raise ValueError(f"loss must be one of {', '.join(LOSSES)}; got {self.loss!r}")
        if self.radius is not None:
            object.__setattr__(self, "radius", positive("radius", self.radius))
        elif self.loss == "linear":
            raise ValueError("radius must be given for the linear loss, got None")

    def constants(self, population: Population) -> Constants:
        """Return the constants that a stability theorem needs for this learner.

        Parameters
        ----------
        population : Population
            The distribution that the sample is drawn from.

        Returns
        -------
        Constants
            The Lipschitz constant, the loss's range and the rest. They hold for every sample from
            `population`.
        """
        radius = self._reach() if self.radius is None else self.radius
        return Constants(
            lipschitz=self._loss.lipschitz(radius),
            smoothness=self._loss.smoothness,
            radius=radius,
            loss_range=self._loss.width(radius),
            solver_error=self._solver_error(),
            feature_scale=self._design(population).scale,
        )

    def fit(self, population: Population, counts: ArrayLike | None = None) -> Array:
        """Fit the model to a sample, or to several, and return the weights.

        Parameters
        ----------
        population : Population
            The distribution that the sample is drawn from.
        counts : array_like of shape (rows,) or (samples, rows), optional
            The number of times that the sample holds each row of `population.X`. Those rows are
            sorted, so they are not in the order of the X that the population was built from. Counts
            are finite, at least 0 and not all 0. A matrix gives one fit for each of its rows. The
            default is to fit the population itself.

        Returns
        -------
        ndarray of shape (features,) or (samples, features)
            The weights, which apply to the features after division by
            `constants(population).feature_scale`.
        """
        checked_population(population)
        mass = np.asarray(population.weights if counts is None else counts, dtype=np.float64)
        if mass.ndim not in (1, 2) or mass.shape[-1] != population.rows:
            raise ValueError(f"counts must have {population.rows} columns, got shape {mass.shape}")
        totals = mass.sum(axis=-1, keepdims=True)
        if not (mass.min() >= 0 and totals.min() > 0 and totals.max() < math.inf):
            raise ValueError(
                "counts must be finite, at least 0 and not all 0, "
                f"got values from {mass.min()} to {mass.max()}"
            )
        weights = self._fit(population, np.ascontiguousarray(np.atleast_2d(mass / totals)))
        return weights if mass.ndim == 2 else weights[0]

    def losses(self, population: Population, counts: ArrayLike) -> Array:
        """Fit the model to each sample, and return each fit's loss on every row of the table.

        Parameters
        ----------
        population : Population
            The distribution that the sample is drawn from.
        counts : array_like of shape (rows,) or (samples, rows)
            The sample or samples, as in `fit`.

        Returns
        -------
        ndarray
            The losses, with the shape of `counts`.
        """
        design, weights = self._design(population), self.fit(population, counts)
        values = self._loss.values(np.atleast_2d(weights) @ design.X.T, design.y)
        return values if weights.ndim == 2 else values[0]

    @property
    def _loss(self) -> Loss:
        return LOSSES[self.loss]

    @property
    def _ball(self) -> float:
        return math.inf if self.radius is None else self.radius

    def _design(self, population: Population) -> Design:
        return design_of(checked_population(population), self._loss.classifies)

    @abstractmethod
    def _fit(self, population: Population, shares: Array) -> Array:
        """Return one row of weights for each row of `shares`, which sums to 1."""

    @abstractmethod
    def _reach(self) -> float:
        """Bound the norm of an unconstrained fit."""

    @abstractmethod
    def _solver_error(self) -> float:
        """Bound the distance of a fit from the exact one."""
