"""What all the built-in learners share: scaled features, targets, and the ball."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from estimators._arguments import positive
from estimators._learners.design import Design, Sample, SparseDesign, design_of, sparse_design_of
from estimators._learners.losses import LOSSES, Constants, Loss
from estimators._population import AnyPopulation, Population, checked_population
from estimators._populations.marks import MarksPopulation
from estimators._populations.orthogonal import OrthogonalPopulation
from estimators._types import Array

_MARKS = "marks"  # the one loss that is not of a prediction w.x, and so is not in LOSSES
_MOST_WEIGHTS = 10**8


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
        if not isinstance(self.loss, str) or self.loss not in (*LOSSES, _MARKS):
            raise ValueError(
                f"loss must be one of {', '.join(LOSSES)}; got {self.loss!r} "
                f"(on marks_population(), it is {_MARKS})"
            )
        if self.radius is not None:
            object.__setattr__(self, "radius", positive("radius", self.radius))
        elif self.loss in ("linear", _MARKS):
            raise ValueError(f"radius must be given for the {self.loss} loss, got None")

    def constants(self, population: AnyPopulation) -> Constants:
        """Return the constants that a stability theorem needs for this learner.

        Parameters
        ----------
        population : Population
            The distribution that the sample is drawn from. It may also come from
            `orthogonal_population` or `marks_population`.

        Returns
        -------
        Constants
            The Lipschitz constant, the loss's range and the rest. They hold for every sample from
            `population`.
        """
        if isinstance(population, MarksPopulation):
            if self.loss != _MARKS:
                raise ValueError(f"loss must be {_MARKS!r} on the marks problem, got {self.loss!r}")
            return Constants(
                lipschitz=1.0,
                smoothness=None,
                radius=self._ball,
                loss_range=self._ball,
                solver_error=0.0,
                feature_scale=1.0,
            )
        radius = self._reach() if self.radius is None else self.radius
        return Constants(
            lipschitz=self._loss.lipschitz(radius),
            smoothness=self._loss.smoothness,
            radius=radius,
            loss_range=self._loss.width(radius),
            solver_error=self._solver_error(),
            feature_scale=self._feature_scale(population),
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
            `constants(population).feature_scale`. They are dense even if the table is sparse, and
            may then number at most 1e8.
        """
        shares = _shares(population, counts)
        batch = np.ascontiguousarray(np.atleast_2d(shares))
        if issparse(population.X):
            weights = self._sparse_weights(population, batch)
        else:
            weights = self._fit(population, batch)
        return weights if shares.ndim == 2 else weights[0]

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
        if issparse(checked_population(population).X):
            shares = _shares(population, counts)
            return self._sparse_losses(population, np.atleast_2d(shares)).reshape(shares.shape)
        design, weights = self._design(population), self.fit(population, counts)
        values = self._loss.values(np.atleast_2d(weights) @ design.X.T, design.y)
        return values if weights.ndim == 2 else values[0]

    @property
    def _loss(self) -> Loss:
        if self.loss == _MARKS:
            raise ValueError(f"the {_MARKS} loss needs marks_population(), and takes no other")
        return LOSSES[self.loss]

    @property
    def _smoothness(self) -> float | None:
        return None if self.loss == _MARKS else self._loss.smoothness

    @property
    def _ball(self) -> float:
        return math.inf if self.radius is None else self.radius

    def _design(self, population: Population) -> Design:
        return design_of(checked_population(population), self._loss.classifies)

    def _sparse_design(self, population: Population) -> SparseDesign:
        return sparse_design_of(population, self._loss.classifies)

    def _feature_scale(self, population: AnyPopulation) -> float:
        if isinstance(population, OrthogonalPopulation):
            return 1.0 if population.table is None else self._feature_scale(population.table)
        table = checked_population(population)
        return (self._sparse_design(table) if issparse(table.X) else self._design(table)).scale

    def _sparse_fits(self, design: SparseDesign, shares: Array) -> Iterator[tuple[Sample, Array]]:
        """Yield each sample, and its weights on its own columns. On the others they are 0."""
        for trial, share in enumerate(shares):
            sample = design.sample(share)
            if len(sample.columns):
                yield sample, self._fit_sample(sample.X, sample.y, sample.shares, trial)
            else:
                yield sample, np.empty(0)

    def _sparse_weights(self, population: Population, shares: Array) -> Array:
        samples, features = len(shares), int(population.X.shape[1])
        if samples * features > _MOST_WEIGHTS:
            raise ValueError(
                f"fit returns at most {_MOST_WEIGHTS:,} weights, got {samples:,} samples of "
                f"{features:,} features; losses and sample_gaps have no such limit"
            )
        design, weights = self._sparse_design(population), np.zeros((samples, features))
        for trial, (sample, fitted) in enumerate(self._sparse_fits(design, shares)):
            weights[trial, design.features[sample.columns]] = fitted
        return weights

    def _sparse_losses(self, population: Population, shares: Array) -> Array:
        design = self._sparse_design(population)
        predictions = [design.predictions(*fit) for fit in self._sparse_fits(design, shares)]
        return self._loss.values(np.array(predictions), design.y)

    @abstractmethod
    def _fit_sample(self, X: csr_array, y: Array, shares: Array, trial: int) -> Array:
        """Return the weights for one sample of sparse rows. `shares` is a matrix of one row."""

    @abstractmethod
    def _fit(self, population: Population, shares: Array) -> Array:
        """Return one row of weights for each row of `shares`, which sums to 1."""

    @abstractmethod
    def _reach(self) -> float:
        """Bound the norm of an unconstrained fit."""

    @abstractmethod
    def _solver_error(self) -> float:
        """Bound the distance of a fit from the exact one."""


def _shares(population: Population, counts: ArrayLike | None) -> Array:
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
    return np.asarray(mass / totals)
