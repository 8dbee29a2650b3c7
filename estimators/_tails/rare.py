"""A far quantile of a learner's gap, by importance sampling."""

import warnings
from dataclasses import dataclass

from estimators._arguments import between, generator_of, whole
from estimators._gaps import checked_size, thread_pools
from estimators._learners.descent import GradientDescent
from estimators._learners.erm import RegularizedERM
from estimators._population import Population
from estimators._tails.pilot import batches, choose_mixture
from estimators._tails.tilts import Problem
from estimators._tails.weighted import WeightedGaps
from estimators._types import Seed

_FEWEST_EFFECTIVE = 50  # with fewer, the tail's probability has a standard error above 14%
_LARGEST_ERROR = 0.01  # a relative standard error above this can hide a miss of 2%


@dataclass(frozen=True, kw_only=True)
class RareQuantile:
    """What `rare_quantile` found: an estimate of a quantile, and a certified limit below it.

    Only `certified_lower` carries a guarantee. There is no upper limit, because the sampling can
    miss a kind of sample on which the gap is large. So the result can refute a tail bound, and can
    never confirm one.

    Attributes
    ----------
    estimate : float
        The estimated 1 - delta quantile of the gap, in the loss's units.
    standard_error : float
        The estimate's standard deviation over bootstrap resamples. It is itself an estimate, and
        knows nothing of samples that the trials missed.
    certified_lower : float
        A limit that is at most the true quantile, except with probability `alpha`. That holds for
        any number of trials, even if the weights have collapsed. It may be minus infinity.
    effective_trials : float
        The number of equally weighted trials that those at or above the estimate are worth.
    n : int
        The number of points in a sample.
    delta : float
        The probability that is allowed above the quantile.
    alpha : float
        The probability that `certified_lower` is allowed to be wrong.
    trials : int
        The number of trials behind the estimate.
    fits : int
        The number of fits made in all: the trials, and those that chose how to draw them.
    too_wide : bool
        Whether the gap seems to be spread over more directions than the sampler follows, which is
        at most 1,024. The estimate may then be too low.
    rugged : bool
        Whether the large gaps lie in scattered kinds of sample, of which the pilot's search may
        not have found all. The estimate may then be too low.

    Examples
    --------
    >>> from estimators import easy_population
    >>> learner = RegularizedERM(lam=0.1)
    >>> found = rare_quantile(learner, easy_population(), n=1e4, delta=1e-9, trials=2000, rng=0)
    >>> found.certified_lower < found.estimate, found.collapsed
    (True, False)
    """

    estimate: float
    standard_error: float
    certified_lower: float
    effective_trials: float
    n: int
    delta: float
    alpha: float
    trials: int
    fits: int
    too_wide: bool = False
    rugged: bool = False

    @property
    def collapsed(self) -> bool:
        """Whether there are under 50 effective trials, too few to trust the estimate."""
        return self.effective_trials < _FEWEST_EFFECTIVE

    @property
    def imprecise(self) -> bool:
        """Whether the standard error is above 1% of the estimate, which may then be off by 2%."""
        return self.standard_error > _LARGEST_ERROR * abs(self.estimate)


def rare_quantile(
    learner: RegularizedERM | GradientDescent,
    population: Population,
    *,
    n: float,
    delta: float,
    trials: float = 10_000,
    rng: Seed = None,
    alpha: float = 1e-3,
) -> RareQuantile:
    """Estimate the gap that a learner exceeds with a very small probability.

    The quantile is the least t with P(gap > t) <= delta. Plain sampling needs more than 1 / delta
    fits to see it. This function draws its samples from reweighted tables, on which such gaps are
    common, and weights each trial by its likelihood ratio. A separate pilot run chooses the tables.

    Parameters
    ----------
    learner : RegularizedERM or GradientDescent
        The learner.
    population : Population
        The distribution that the sample is drawn from.
    n : int
        The number of points in a sample, a whole number from 1 to 1e12.
    delta : float
        The probability that is allowed above the quantile, from 1e-18 to 0.5.
    trials : int, default 10,000
        The number of weighted trials, a whole number from 100 to 1e6. At the default, the pilot
        adds 2,500 to 6,500 fits, and up to 20,000 more where the large gaps are scattered.
    rng : int, SeedSequence, Generator or None, optional
        The source of randomness, or a seed of at least 0 for one. None gives different draws on
        every call.
    alpha : float, default 0.001
        The probability that the certified lower limit is allowed to be wrong, from 1e-30 to 0.5.

    Returns
    -------
    RareQuantile
        The estimate, its standard error, and the certified lower limit.

    Raises
    ------
    TrialError
        If a fit does not converge, or a loss is not finite.

    Warns
    -----
    RuntimeWarning
        If the weights have collapsed, so that the estimate rests on a few trials; if the standard
        error is above 1% of the estimate; or if the result is `too_wide` or `rugged`, so that the
        sampler may have missed large gaps.

    See Also
    --------
    gap_law : Limits on both sides, for a table of at most three rows.

    Examples
    --------
    The exact quantile here is 0.0686:

    >>> coin = Population.from_arrays([[1.0], [1.0]], [-1, 1], weights=[0.4, 0.6])
    >>> learner = RegularizedERM(loss="hinge", lam=0.1, radius=1)
    >>> found = rare_quantile(learner, coin, n=1e4, delta=1e-12, trials=1e4, rng=0)
    >>> round(found.estimate, 3), found.certified_lower <= 0.0686
    (0.069, True)
    """
    if not isinstance(learner, RegularizedERM | GradientDescent):
        raise ValueError(f"learner must be a RegularizedERM or a GradientDescent, got {learner!r}")
    problem = Problem(learner, population, checked_size(learner, population, n))
    delta, alpha = between("delta", delta, 1e-18, 0.5), between("alpha", alpha, 1e-30, 0.5)
    trials, generator = whole("trials", trials, 100, 10**6), generator_of(rng)

    with thread_pools().limit(limits=1):
        mixture = choose_mixture(problem, delta, trials, generator)
        parts = [part for part, _ in batches(problem, mixture, trials, generator)]
    sample = WeightedGaps.joined(parts)
    estimate = sample.quantile(delta)
    found = RareQuantile(
        estimate=estimate,
        standard_error=sample.standard_error(delta, generator),
        certified_lower=sample.lower_limit(delta, alpha),
        effective_trials=sample.effective_trials(estimate),
        n=problem.n,
        delta=delta,
        alpha=alpha,
        trials=trials,
        fits=problem.fits,
        too_wide=problem.too_wide,
        rugged=problem.rugged,
    )
    if found.collapsed:
        warnings.warn(
            f"the importance weights have collapsed: {trials:,} trials are worth "
            f"{found.effective_trials:.1f} in the tail. The estimate and its standard error are "
            "unreliable, and certified_lower is still valid. Raise trials or delta",
            RuntimeWarning,
            stacklevel=2,
        )
    elif found.imprecise:
        warnings.warn(
            f"the importance sampler's estimate, {estimate:.4g}, has a standard error of "
            f"{found.standard_error:.2g}, and so may be off by more than 2%. Raise trials",
            RuntimeWarning,
            stacklevel=2,
        )
    if found.rugged:
        warnings.warn(
            "the importance sampler found large gaps in scattered kinds of sample, and may have "
            "missed others. The estimate may be too low, and certified_lower is still valid. "
            "Compare several seeds, with more trials",
            RuntimeWarning,
            stacklevel=2,
        )
    if found.too_wide:
        warnings.warn(
            "the importance sampler follows too few of the directions in which this gap varies. "
            "The estimate may be too low, and certified_lower is still valid",
            RuntimeWarning,
            stacklevel=2,
        )
    return found
