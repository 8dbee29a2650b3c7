"""Monte Carlo samples of a learner's generalization gap on a table."""

import functools
from typing import Protocol

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from estimators._arguments import generator_of, whole
from estimators._counts import draw_counts
from estimators._population import Population, checked_population
from estimators._types import LARGEST_SAMPLE, MOST_TRIALS, Array, Seed, TrialError

_BATCH_CELLS = 2**16  # trials times rows: keeps a batch's few work arrays near the cache


class CountsLearner(Protocol):
    """A learner that ignores the order of its sample."""

    def losses(self, population: Population, counts: Array) -> Array:
        """Fit on each row of `counts`, and return each fit's loss on every row of the table."""
        ...


def sample_gaps(
    learner: CountsLearner,
    population: Population,
    *,
    n: float,
    trials: float,
    rng: Seed = None,
    jobs: int | None = None,
) -> Array:
    """Return the gaps, true risk minus empirical risk, of `trials` independent samples of size n.

    The gaps are in the loss's units, and each true risk is an exact sum over the table. Batches
    run on `jobs` threads (default: all cores), and the result does not depend on `jobs`. A fit
    that does not converge, or a gap that is not finite, raises a `TrialError`.

    >>> from estimators import RegularizedERM, easy_population
    >>> learner = RegularizedERM(loss="logistic", lam=0.01)
    >>> gaps = sample_gaps(learner, easy_population(), n=1e8, trials=100, rng=0)
    >>> gaps.shape, bool(abs(gaps).max() < 1e-3)
    ((100,), True)
    """
    n = whole("n", n, 1, LARGEST_SAMPLE)
    trials = whole("trials", trials, 1, MOST_TRIALS)
    threads = -1 if jobs is None else whole("jobs", jobs, 1, 1024)
    if not hasattr(learner, "losses"):
        raise ValueError(f"learner must be a RegularizedERM or a GradientDescent, got {learner!r}")
    checked_population(population)
    size = max(1, _BATCH_CELLS // population.rows)
    entropy = generator_of(rng).integers(2**63, size=2).tolist()

    def batch(first: int) -> Array:
        generator = np.random.default_rng([*entropy, first])
        counts = draw_counts(generator, population.weights, n, min(size, trials - first))
        try:
            losses = learner.losses(population, counts)
        except TrialError as error:
            raise TrialError(first + error.trial, error.cause) from error
        return np.asarray(np.vecdot(losses, population.weights - counts / n))

    with _blas().limit(limits=1):
        tasks = (delayed(batch)(first) for first in range(0, trials, size))
        gaps: Array = np.concatenate(Parallel(threads, backend="threading")(tasks))
    if not np.isfinite(gaps).all():
        trial = int(np.argmin(np.isfinite(gaps)))
        raise TrialError(trial, f"the gap is {gaps[trial]}")
    return gaps


@functools.cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()  # finding the loaded libraries takes milliseconds
