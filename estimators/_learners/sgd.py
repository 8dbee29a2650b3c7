"""Stochastic gradient descent: in a fixed order, and averaged over uniform draws."""

import functools
from dataclasses import dataclass

import numpy as np

from estimators._arguments import whole
from estimators._learners.descent import GradientDescent
from estimators._learners.linear import project
from estimators._learners.losses import LOSSES, Constants
from estimators._population import Population, dense_population
from estimators._types import Array, Rows

_MOST_PATHS = 10**5


@dataclass(frozen=True, kw_only=True)
class _SGD:
    loss: str = "logistic"
    step: float
    radius: float

    def __post_init__(self) -> None:
        if self.radius is None or self._one_step._smoothness is None:
            raise ValueError(f"SGD needs a radius and a smooth loss, got {self}")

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
        return self._one_step.constants(dense_population(population))

    @property
    def _one_step(self) -> GradientDescent:
        return GradientDescent(loss=self.loss, step=self.step, steps=1, radius=self.radius)

    def _run(self, population: Population, visits: Rows, epochs: int = 1) -> Array:
        """Step through each row of `visits` from w = 0; return each run's losses on the table."""
        design, loss = self._one_step._design(population), LOSSES[self.loss]
        weights, ones = np.zeros((len(visits), design.X.shape[1])), np.ones((1, len(visits)))
        for _ in range(epochs):
            for rows in visits.T:
                x = design.X[rows]
                slopes = loss.slopes(np.vecdot(x, weights)[None], design.y[rows], ones)
                weights = project(weights - self.step * slopes.T * x, self.radius)
        return loss.values(weights @ design.X.T, design.y)


@dataclass(frozen=True, kw_only=True)
class FixedOrderSGD(_SGD):
    """Stochastic gradient descent that visits the sample's points in their own order.

    It starts at w = 0, and takes one projected gradient step for each point. Nothing is shuffled,
    so the fit is a deterministic function of the ordered sample.

    The model is linear, with no intercept. Its features x are the population's, divided by their
    largest row norm. `bounds.fixed_order_sgd_stability` gives its uniform stability.

    Parameters
    ----------
    loss : {"logistic", "squared", "linear"}, default "logistic"
        The loss, as in `GradientDescent`. It must be smooth, so the hinge loss is refused.
    step : float
        The step size. Positive, and at most 2 / smoothness, which is 8 for the logistic loss and 2
        for the squared loss.
    radius : float
        The radius of the ball onto which each step is projected. Positive and finite.
    epochs : int, default 1
        The number of passes over the sample, from 1 to 10,000.

    Examples
    --------
    The later of two points counts for more:

    >>> signs = Population.from_arrays([[1.0], [1.0]], [-1, 1])
    >>> learner = FixedOrderSGD(loss="squared", step=0.5, radius=1)
    >>> learner.losses_in_order(signs, np.array([[0, 1], [1, 0]]))
    array([[0.78125, 0.28125],
           [0.28125, 0.78125]])
    """

    epochs: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "epochs", whole("epochs", self.epochs, 1, 10**4))

    def losses_in_order(self, population: Population, samples: Rows) -> Array:
        """Fit the model to each sample, and return each fit's loss on every row of the table.

        Parameters
        ----------
        population : Population
            The distribution that the sample is drawn from.
        samples : ndarray of int, of shape (samples, n)
            One sample in each row, given in order as indices into `population.X`.

        Returns
        -------
        ndarray of shape (samples, rows)
            The losses.
        """
        return self._run(population, samples, self.epochs)


@dataclass(frozen=True, kw_only=True)
class AveragedSGD(_SGD):
    """Stochastic gradient descent, with its loss averaged over its own random draws.

    It starts at w = 0, and each projected gradient step uses one point drawn uniformly from the
    sample. The average loss is what is stable, not the loss of a single run. The average is an
    exact sum over every sequence of the table's rows. So the table has at most 1,000 rows, and
    rows**steps is at most 100,000.

    The model is linear, with no intercept. Its features x are the population's, divided by their
    largest row norm. `bounds.sgd_stability` gives its uniform stability.

    Parameters
    ----------
    loss : {"logistic", "squared", "linear"}, default "logistic"
        The loss, as in `GradientDescent`. It must be smooth, so the hinge loss is refused.
    step : float
        The step size. Positive, and at most 2 / smoothness, which is 8 for the logistic loss and 2
        for the squared loss.
    radius : float
        The radius of the ball onto which each step is projected. Positive and finite.
    steps : int
        The number of steps, from 1 to 16.

    Examples
    --------
    >>> signs = Population.from_arrays([[1.0], [1.0]], [-1, 1])
    >>> learner = AveragedSGD(loss="squared", step=0.5, radius=1, steps=1)
    >>> learner.losses(signs, np.array([[1.0, 3.0]]))
    array([[0.875, 0.375]])
    """

    steps: int

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "steps", whole("steps", self.steps, 1, 16))

    def losses(self, population: Population, counts: Array) -> Array:
        """Return the expected loss on every row of the table, after training on each sample.

        Parameters
        ----------
        population : Population
            The distribution that the sample is drawn from.
        counts : ndarray of shape (samples, rows)
            One sample in each row, given as the number of times that it holds each row of
            `population.X`.

        Returns
        -------
        ndarray of shape (samples, rows)
            The losses, averaged over the draws that the steps make.
        """
        outcomes = _outcomes(self, population)
        return np.array([_average(outcomes, row / row.sum(), self.steps) for row in counts])


def _average(outcomes: Array, shares: Array, steps: int) -> Array:
    for _ in range(steps):  # over the first draw, then the second, and so on
        outcomes = shares @ outcomes.reshape(len(shares), -1)
    return outcomes


@functools.lru_cache(maxsize=2)
def _outcomes(learner: AveragedSGD, population: Population) -> Array:
    rows, steps = dense_population(population).rows, learner.steps
    if rows**steps > _MOST_PATHS or rows > 1000:
        raise ValueError(
            f"AveragedSGD needs at most 1,000 rows and rows**steps <= {_MOST_PATHS:,}, "
            f"got {rows}**{steps}"
        )
    return learner._run(population, np.indices((rows,) * steps).reshape(steps, -1).T)
