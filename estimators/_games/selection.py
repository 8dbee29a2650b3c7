"""The feature-selection experiment of Dwork et al. (Science, 2015).

A point is d Gaussian features and a label that is independent of them. The analyst holds the
training half of the sample, and reaches the holdout half only through the mechanism.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from estimators._arguments import generator_of, whole
from estimators._games.game import LARGEST_GAME, Queries, Query
from estimators._games.mechanisms import Thresholdout
from estimators._types import Array, Seed

_Vote = tuple[NDArray[np.int64], Array]  # features, and the sign of each


@dataclass(frozen=True)
class _Features:
    """A query is a feature j, for its correlation x_j y, or a vote, for its accuracy.

    The correlations are unbounded, unlike a statistical query. Each half of the sample is a seed,
    from which a feature's column of x_j y is drawn when it is needed.
    """

    half: int
    train_seed: int

    def column(self, seed: int, feature: int) -> Array:
        return np.random.default_rng([seed, feature]).standard_normal(self.half)

    def draw(self, n: int, rng: np.random.Generator) -> tuple[int, int]:
        return self.train_seed, int(rng.integers(2**63))

    def mean(self, query: int | _Vote) -> float:
        return 0.0 if isinstance(query, int) else 0.5

    def show(self, query: int | _Vote, sample: tuple[int, int], round: int | None) -> Query:
        def both(feature: int) -> Array:
            return np.concatenate([self.column(seed, feature) for seed in sample])

        if isinstance(query, int):
            return Query(both(query), round or 0, 0.0)
        margins = sum(
            (sign * both(j) for j, sign in zip(*query, strict=True)), np.zeros(2 * self.half)
        )
        return Query(_correct(margins), round or 0, 0.5)


def _correct(margins: Array) -> Array:
    return np.asarray((1 + np.sign(margins)) / 2)  # a vote of no features is half right


@dataclass(frozen=True, kw_only=True)
class FeatureSelectionAnalyst:
    """An analyst that selects features with the help of a holdout set, and so overfits to it.

    The features are Gaussian and the labels are independent of them, so every classifier has a true
    accuracy of 1/2. The analyst holds the first half of the sample for training, and reaches the
    second half only through the mechanism.

    It asks for each feature's correlation with the label. With h points in each half, it keeps the
    features whose training and reported correlations agree in sign and both exceed 1 / sqrt(h) in
    size. Then it asks for the accuracy of a vote of the best of them. This is the experiment of
    Dwork et al. (Science, 2015).

    Parameters
    ----------
    features : int, default 10000
        The number of features, from 1 to 1e7.
    top : int, default 500
        The most features that vote, from 1 to 1e7. Those with the largest absolute training
        correlation are taken.

    See Also
    --------
    reusable_holdout : The same game against `Thresholdout`, without drawing the features.

    Examples
    --------
    >>> from estimators import play
    >>> analyst = FeatureSelectionAnalyst(features=200, top=20)
    >>> result = play(Thresholdout(threshold=0, sigma=0), analyst, n=200, rng=0)
    >>> result.true_mean, result.last_answer > 0.55
    (0.5, True)
    """

    features: int = 10_000
    top: int = 500

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", whole("features", self.features, 1, 10**7))
        object.__setattr__(self, "top", whole("top", self.top, 1, 10**7))

    def population(self, n: int, rng: np.random.Generator) -> _Features:
        """Choose the population of Gaussian features, and the training half of its sample.

        Parameters
        ----------
        n : int
            The number of points in both halves together. It must be even.
        rng : Generator
            The analyst's source of randomness.

        Returns
        -------
        population
            The distribution, for `play` to draw from.
        """
        if n % 2:
            raise ValueError(f"n must be even, for a training and a holdout half, got {n}")
        return _Features(n // 2, int(rng.integers(2**63)))

    def queries(self, population: _Features, rng: np.random.Generator) -> Queries:
        """Ask for each feature's correlation, and then for the accuracy of the vote.

        The generator is sent each answer. A withheld answer counts as a correlation of 0.

        Parameters
        ----------
        population : object
            What the method `population` returned.
        rng : Generator
            The analyst's source of randomness. It is not used here.

        Yields
        ------
        int or tuple of two ndarray
            The index of a feature or, last, the features that vote and the sign of each.
        """
        train, reported = np.zeros((2, self.features))
        for j in range(self.features):
            train[j] = population.column(population.train_seed, j).mean()
            reported[j] = (yield j) or 0.0
        yield self._vote(train, reported, population.half)

    def _vote(self, train: Array, reported: Array, half: int) -> _Vote:
        level = 1 / math.sqrt(half)
        kept = np.flatnonzero((np.abs(train) > level) & (reported * np.sign(train) > level))
        best = kept[np.argsort(-np.abs(train[kept]))[: self.top]]
        return best, np.sign(train[best])


class Accuracies(NamedTuple):
    """Of the final vote. On fresh data its accuracy is exactly 1/2."""

    train: float
    holdout: float
    reported: float


def reusable_holdout(
    mechanism: Thresholdout, analyst: FeatureSelectionAnalyst, *, n: float, rng: Seed = None
) -> Accuracies:
    """Run the feature-selection experiment of Dwork et al. (Science, 2015) quickly.

    The outcome has exactly the distribution of `play(mechanism, analyst, n=n)`, but the table of
    features is never drawn. The selection depends only on the means of its columns. Given those,
    the vote's margins on each half are their known mean plus centred Gaussians.

    Parameters
    ----------
    mechanism : Thresholdout
        The mechanism that guards the holdout. `Thresholdout(threshold=0, sigma=0)` is a plain
        holdout.
    analyst : FeatureSelectionAnalyst
        The analyst, which sets the number of features and the size of the vote.
    n : int
        The number of points in the training and holdout halves together. Even, from 2 to 1e7.
    rng : int, SeedSequence, Generator or None, optional
        The source of randomness, or a seed of at least 0 for one. None gives different draws on
        every call.

    Returns
    -------
    train : float
        The final vote's accuracy on the training half. On fresh data it is exactly 1/2.
    holdout : float
        Its accuracy on the holdout half.
    reported : float
        The accuracy that the mechanism reports. The three values form a named tuple.

    Examples
    --------
    A plain holdout reports about 63% for a vote that is no better than a coin:

    >>> plain = Thresholdout(threshold=0, sigma=0)
    >>> round(reusable_holdout(plain, FeatureSelectionAnalyst(), n=20_000, rng=0).reported, 2)
    0.63
    """
    if not isinstance(mechanism, Thresholdout):
        raise ValueError(f"mechanism must be a Thresholdout, got {mechanism!r}; play takes any")
    generator = generator_of(rng)
    half = analyst.population(whole("n", n, 2, LARGEST_GAME), generator).half
    means = generator.standard_normal((2, analyst.features)) / math.sqrt(half)
    best, signs = analyst._vote(means[0], mechanism._release(means[0], means[1], generator), half)
    noise = generator.standard_normal((2, half)) * math.sqrt(len(best))
    margins = (means[:, best] @ signs)[:, None] + noise - noise.mean(axis=1, keepdims=True)
    train, holdout = _correct(margins).mean(axis=1).tolist()
    return Accuracies(train, holdout, float(mechanism._release(train, holdout, generator)))
