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
    """Compute the least true risk of a linear model whose weights lie in a ball.

    The result is never above that least risk, and is within 1e-8 (1 + radius) of it. As in the
    learners, the features are first divided by the population's largest row norm.

    Parameters
    ----------
    population : Population
        The distribution over which the risk is taken.
    loss : {"logistic", "squared", "hinge", "linear"}
        The loss, as in `RegularizedERM`.
    radius : float
        The radius of the ball. Positive and finite.

    Returns
    -------
    float
        A lower limit on the least true risk, in the loss's units.

    Notes
    -----
    The value comes from a slightly regularized fit to the whole population. That objective's
    minimum is at most the least risk plus lam radius**2 / 2, and the fit's certificate bounds its
    own error.

    Examples
    --------
    >>> from estimators import easy_population
    >>> round(best_risk(easy_population(), loss="logistic", radius=1), 4)
    0.5543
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
    """Measure a learner's excess risk on many independent samples.

    Each trial draws n points from the population and fits the learner, as in `sample_gaps`. Its
    excess risk is the fit's true risk minus `best_risk` in the learner's ball.

    Parameters
    ----------
    learner : RegularizedERM or GradientDescent
        The learner. It must have a `radius`.
    population : Population
        The distribution that the sample is drawn from.
    n : int
        The number of points in a sample, a whole number from 1 to 1e12.
    trials : int
        The number of independent samples, a whole number from 1 to 1e8.
    rng : int, SeedSequence, Generator or None, optional
        The source of randomness, or a seed of at least 0 for one. None gives different draws on
        every call.
    jobs : int, optional
        The number of threads, from 1 to 1,024. The default is all cores. The result does not depend
        on it.

    Returns
    -------
    ndarray of shape (trials,)
        The excess risk of each trial, in the loss's units.

    Raises
    ------
    TrialError
        If a fit does not converge, or a result is not finite.

    Examples
    --------
    >>> from estimators import easy_population
    >>> learner = RegularizedERM(lam=0.01, radius=1)
    >>> risks = sample_excess_risks(learner, easy_population(), n=10_000, trials=20, rng=0)
    >>> risks.shape, bool(0 <= risks.min() <= risks.max() < 0.01)
    ((20,), True)
    """
    if not isinstance(learner, RegularizedERM | GradientDescent) or learner.radius is None:
        raise ValueError(f"learner must be ERM or gradient descent with a radius, got {learner!r}")
    best = best_risk(population, loss=learner.loss, radius=learner.radius)

    def excess(losses: Array, shares: Array) -> Array:
        return np.asarray(losses @ population.weights - best)

    return sample_statistic(excess, learner, population, n, trials, rng, jobs)
