"""Monte Carlo samples of a learner's generalization gap."""

import functools
from collections.abc import Callable
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from estimators._arguments import generator_of, whole
from estimators._counts import counts_of, draw_counts
from estimators._learners.descent import GradientDescent
from estimators._learners.erm import RegularizedERM
from estimators._learners.marks import marks_gap
from estimators._learners.orthogonal import OrthogonalTrials
from estimators._population import AnyPopulation, InfinitePopulation, Population, checked_population
from estimators._populations.orthogonal import OrthogonalPopulation
from estimators._types import LARGEST_SAMPLE, MOST_TRIALS, Array, Rows, Seed, TrialError

_BATCH_CELLS = 2**16  # trials times rows: keeps a batch's few work arrays near the cache
_LARGEST_ORDERED = 10**5


class CountsLearner(Protocol):
    """A learner that ignores the order of its sample."""

    def losses(self, population: Population, counts: Array) -> Array:
        """Fit on each row of `counts`, and return each fit's loss on every row of the table."""
        ...


@runtime_checkable
class OrderedLearner(Protocol):
    """A learner that depends on the order of its sample, so that a trial's cost grows with n."""

    def losses_in_order(self, population: Population, samples: Rows) -> Array:
        """Return each fit's loss on every row, for samples given as indices into the table."""
        ...


AnyLearner: TypeAlias = CountsLearner | OrderedLearner


def checked_size(learner: AnyLearner, population: Population, n: float) -> int:
    ordered = isinstance(learner, OrderedLearner)
    if not (ordered or hasattr(learner, "losses")):
        raise ValueError(
            f"learner must be one of gapcheck's, such as RegularizedERM, got {learner!r}"
        )
    checked_population(population)
    return whole("n", n, 1, _LARGEST_ORDERED if ordered else LARGEST_SAMPLE)


def sample_gaps(
    learner: AnyLearner,
    population: AnyPopulation,
    *,
    n: float,
    trials: float,
    rng: Seed = None,
    jobs: int | None = None,
) -> Array:
    """Measure a learner's generalization gap on many independent samples.

    Each trial draws n points from the population, fits the learner, and takes its true risk minus
    its mean loss on those points. The true risk is computed exactly, not estimated.

    Parameters
    ----------
    learner : learner
        One of gapcheck's learners, such as `RegularizedERM`.
    population : Population
        The distribution that the sample is drawn from. For `RegularizedERM` and `GradientDescent`
        it may be sparse, or come from `orthogonal_population` or `marks_population`.
    n : int
        The number of points in a sample, a whole number from 1 to 1e12. For a learner that depends
        on the order of its sample (`FixedOrderSGD`, `PrivatePredictor`), at most 100,000.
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
        The gap of each trial, in the loss's units.

    Raises
    ------
    TrialError
        If a fit does not converge, or a gap is not finite.

    Examples
    --------
    >>> from estimators import RegularizedERM, easy_population
    >>> learner = RegularizedERM(loss="logistic", lam=0.01)
    >>> gaps = sample_gaps(learner, easy_population(), n=1e8, trials=100, rng=0)
    >>> gaps.shape, bool(abs(gaps).max() < 1e-3)
    ((100,), True)
    """
    if isinstance(population, InfinitePopulation):
        return _gaps_without_table(learner, population, n, trials, rng, jobs)

    def gaps(losses: Array, shares: Array) -> Array:
        return np.asarray(np.vecdot(losses, population.weights - shares))

    return sample_statistic(gaps, learner, population, n, trials, rng, jobs)


def _gaps_without_table(
    learner: AnyLearner,
    population: InfinitePopulation,
    n: float,
    trials: float,
    rng: Seed,
    jobs: int | None,
) -> Array:
    # The shortcuts rest on what these two learners do, which a subclass may change.
    if type(learner) is not RegularizedERM and type(learner) is not GradientDescent:
        raise ValueError(
            f"learner must be exactly RegularizedERM or GradientDescent on {population!r}, "
            f"which has no finite table; got {learner!r}"
        )
    learner.constants(population)  # refuses a loss that does not suit the population
    n = whole("n", n, 1, LARGEST_SAMPLE)
    if isinstance(population, OrthogonalPopulation):
        orthogonal = OrthogonalTrials(learner, population, n)
        size = max(1, _BATCH_CELLS // len(orthogonal.chances))
        return _in_batches(orthogonal.draw, size, trials, rng, jobs)
    gap = marks_gap(learner)
    return _in_batches(lambda _, count: np.full(count, gap), _BATCH_CELLS, trials, rng, jobs)


def sample_statistic(
    statistic: Callable[[Array, Array], Array],
    learner: AnyLearner,
    population: Population,
    n: float,
    trials: float,
    rng: Seed,
    jobs: int | None,
) -> Array:
    """Run trials in batches. `statistic` gets their losses on the table, and its rows' shares."""
    n = checked_size(learner, population, n)
    size = max(1, _BATCH_CELLS // population.rows)
    if isinstance(learner, OrderedLearner):
        size = min(size, 100 * _LARGEST_ORDERED // n)

    def draw(generator: np.random.Generator, count: int) -> Array:
        if isinstance(learner, OrderedLearner):
            samples = generator.choice(population.rows, (count, n), p=population.weights)
            counts = counts_of(samples, population.rows)
            return statistic(learner.losses_in_order(population, samples), counts / n)
        counts = draw_counts(generator, population.weights, n, count)
        return statistic(learner.losses(population, counts), counts / n)

    return _in_batches(draw, size, trials, rng, jobs)


def _in_batches(
    draw: Callable[[np.random.Generator, int], Array],
    size: int,
    trials: float,
    rng: Seed,
    jobs: int | None,
) -> Array:
    """Call `draw` for `size` trials at a time, each time with a generator of its own."""
    trials = whole("trials", trials, 1, MOST_TRIALS)
    threads = -1 if jobs is None else whole("jobs", jobs, 1, 1024)
    entropy = generator_of(rng).integers(2**63, size=2).tolist()

    def batch(first: int) -> Array:
        try:
            return draw(np.random.default_rng([*entropy, first]), min(size, trials - first))
        except TrialError as error:
            raise TrialError(first + error.trial, error.cause) from error

    # Once it has freed a block this large, glibc keeps the batches' work arrays for reuse. Until
    # then it can return them to the system after each batch, and their pages fault in again.
    np.empty(16 * _BATCH_CELLS)
    with thread_pools().limit(limits=1):
        tasks = (delayed(batch)(first) for first in range(0, trials, size))
        values: Array = np.concatenate(Parallel(threads, backend="threading")(tasks))
    if not np.isfinite(values).all():
        trial = int(np.argmin(np.isfinite(values)))
        raise TrialError(trial, f"its result is {values[trial]}")
    return values


@functools.cache
def thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # finding the loaded libraries takes milliseconds
