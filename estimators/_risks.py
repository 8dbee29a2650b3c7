"""Excess risk, against the population's true optimum."""

import functools

import numpy as np

from estimators._gaps import sample_statistic
from estimators._learners.descent import GradientDescent
from estimators._learners.erm import RegularizedERM
from estimators._population import Population
from estimators._types import Array, Seed

_BIAS = 1e-8


@functools.lru_cache(maxsize=8)
def best_risk(population: Population, *, loss: str, radius: float) -> float:
    """Return a lower limit on the least true risk in the ball, within 1e-8 (1 + radius) of it.

    A slightly regularized fit to the whole population gives it: that objective's minimum is at most
    the least risk plus lam radius**2 / 2, and the fit's certificate bounds its own error.
    """
    learner = RegularizedERM(loss=loss, lam=1, radius=radius)  # checks the arguments
    learner = RegularizedERM(loss=loss, lam=_BIAS / radius**2, radius=learner.radius)
    weights = learner.fit(population)
    risk = learner.losses(population, population.weights) @ population.weights
    unsolved = learner._certificate() * max(1.0, 2 * radius)
    return float(risk - learner.lam / 2 * (radius**2 - weights @ weights) - unsolved)


def sample_excess_risks(
    learner: RegularizedERM | GradientDescent,
    population: Population,
    *,
    n: float,
    trials: float,
    rng: Seed = None,
    jobs: int | None = None,
) -> Array:
    """Return each trial's true risk less `best_risk` in the learner's ball. See `sample_gaps`."""
    if not isinstance(learner, RegularizedERM | GradientDescent) or learner.radius is None:
        raise ValueError(f"learner must be ERM or gradient descent with a radius, got {learner!r}")
    best = best_risk(population, loss=learner.loss, radius=learner.radius)

    def excess(losses: Array, shares: Array) -> Array:
        return np.asarray(losses @ population.weights - best)

    return sample_statistic(excess, learner, population, n, trials, rng, jobs)
