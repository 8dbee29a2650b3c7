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
    """Ask for each feature's correlation, then for the accuracy of a vote of the best ones.

    With n points in each half, it keeps the features whose training and reported correlations agree
    in sign and both exceed 1 / sqrt(n), and votes the `top` by training correlation.
    """

    features: int = 10_000
    top: int = 500

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", whole("features", self.features, 1, 10**7))
        object.__setattr__(self, "top", whole("top", self.top, 1, 10**7))

    def population(self, n: int, rng: np.random.Generator) -> _Features:
        if n % 2:
            raise ValueError(f"n must be even, for a training and a holdout half, got {n}")
        return _Features(n // 2, int(rng.integers(2**63)))

    def queries(self, population: _Features, rng: np.random.Generator) -> Queries:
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
    """Draw the outcome of `play(mechanism, analyst, n=n)` without drawing the n d features.

    The selection depends on the columns' means alone. Given those, the vote's margins on a half
    are their known mean plus centred Gaussians, so the law is the game's exactly.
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
