"""Stochastic gradient descent: in a fixed order, and averaged over uniform draws."""

import functools
from dataclasses import dataclass

import numpy as np

from estimators._arguments import whole
from estimators._learners.descent import GradientDescent
from estimators._learners.linear import project
from estimators._learners.losses import LOSSES, Constants
from estimators._population import Population
from estimators._types import Array, Rows

_MOST_PATHS = 10**5


@dataclass(frozen=True, kw_only=True)
class _SGD:
    loss: str = "logistic"
    step: float
    radius: float

    def __post_init__(self) -> None:
        if self.radius is None or LOSSES[self._one_step.loss].smoothness is None:
            raise ValueError(f"SGD needs a radius and a smooth loss, got {self}")

    def constants(self, population: Population) -> Constants:
        """Return the constants that hold for every sample from `population`."""
        return self._one_step.constants(population)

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
    """Pass over the sample `epochs` times in its own order, one projected step for each point."""

    epochs: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "epochs", whole("epochs", self.epochs, 1, 10**4))

    def losses_in_order(self, population: Population, samples: Rows) -> Array:
        """Return the losses on the table, for each sample given as indices into it."""
        return self._run(population, samples, self.epochs)


@dataclass(frozen=True, kw_only=True)
class AveragedSGD(_SGD):
    """The loss after `steps` projected steps on uniform draws from the sample, averaged over them.

    That average is what is stable. It is an exact sum over every sequence of the table's rows, so
    rows**steps is at most 100,000.
    """

    steps: int

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "steps", whole("steps", self.steps, 1, 16))

    def losses(self, population: Population, counts: Array) -> Array:
        """Return the expected losses on the table, for each row of `counts`."""
        outcomes = _outcomes(self, population)
        return np.array([_average(outcomes, row / row.sum(), self.steps) for row in counts])


def _average(outcomes: Array, shares: Array, steps: int) -> Array:
    for _ in range(steps):  # over the first draw, then the second, and so on
        outcomes = shares @ outcomes.reshape(len(shares), -1)
    return outcomes


@functools.lru_cache(maxsize=2)
def _outcomes(learner: AveragedSGD, population: Population) -> Array:
    rows, steps = population.rows, learner.steps
    if rows**steps > _MOST_PATHS or rows > 1000:
        raise ValueError(
            f"AveragedSGD needs at most 1,000 rows and rows**steps <= {_MOST_PATHS:,}, "
            f"got {rows}**{steps}"
        )
    return learner._run(population, np.indices((rows,) * steps).reshape(steps, -1).T)
