"""Mechanisms that answer every query. All but `DomainAverage` and `Hybrid` are natural."""

import math
from dataclasses import dataclass

import numpy as np

from estimators._arguments import between, positive, whole
from estimators._games.game import MOST_ROUNDS, Query
from estimators._types import Array

FINEST_GRID = 2**53


@dataclass(frozen=True)
class SampleMean:
    """Answer with the mean on the sample."""

    def answer(self, query: Query, rng: np.random.Generator) -> float:
        return float(query.values.mean())


@dataclass(frozen=True, kw_only=True)
class RoundedMean:
    """Answer with the sample mean, rounded to a multiple of 1 / m."""

    m: int

    def __post_init__(self) -> None:
        whole("m", self.m, 1, FINEST_GRID)

    def answer(self, query: Query, rng: np.random.Generator) -> float:
        return round(float(query.values.mean()) * self.m) / self.m


@dataclass(frozen=True, kw_only=True)
class GaussianNoise:
    """Answer with the sample mean plus Gaussian noise of standard deviation `sigma`."""

    sigma: float

    def __post_init__(self) -> None:
        between("sigma", self.sigma, 0, math.inf)

    def answer(self, query: Query, rng: np.random.Generator) -> float:
        return float(query.values.mean()) + rng.normal(0, self.sigma)


@dataclass(frozen=True, kw_only=True)
class SampleSplitting:
    """Give each of k queries floor(n / k) points of its own, and answer 1/2 when there are none."""

    k: int

    def __post_init__(self) -> None:
        whole("k", self.k, 1, MOST_ROUNDS)

    def answer(self, query: Query, rng: np.random.Generator) -> float:
        size = int(len(query.values) // self.k)
        part = query.values[query.round * size : (query.round + 1) * size]
        return float(part.mean()) if len(part) else 0.5


@dataclass(frozen=True, kw_only=True)
class Thresholdout:
    """Split the sample into a training half, which comes first, and a holdout half.

    Answer with the training mean if it is within `threshold` plus noise of the holdout mean, and
    otherwise with the holdout mean plus noise. This is the form in the experiment of Dwork et al.
    (Science, 2015): the noise is Gaussian and there is no budget, so no guarantee is proved for it.
    With threshold and sigma both 0 it is a plain holdout.
    """

    threshold: float
    sigma: float

    def __post_init__(self) -> None:
        between("threshold", self.threshold, 0, math.inf)
        between("sigma", self.sigma, 0, math.inf)

    def answer(self, query: Query, rng: np.random.Generator) -> float:
        half = whole("n", len(query.values), 2, FINEST_GRID) // 2
        return float(self._release(query.values[:half].mean(), query.values[half:].mean(), rng))

    def _release(
        self, train: Array | float, holdout: Array | float, rng: np.random.Generator
    ) -> Array:
        in_threshold, in_answer = rng.normal(0, self.sigma, (2, *np.shape(train)))
        close = np.abs(train - holdout) < self.threshold + in_threshold
        return np.where(close, train, holdout + in_answer)


@dataclass(frozen=True)
class DomainAverage:
    """Ignore the sample, and average the query over the whole domain. Not natural."""

    natural = False

    def answer(self, query: Query, rng: np.random.Generator) -> float | None:
        return query.domain_mean


@dataclass(frozen=True, kw_only=True)
class Hybrid:
    """Answer with the domain average if it is within eps / 4 of the sample mean, else with that.

    Not natural. It is accurate whatever the population is, and leaks little about its sample when
    the population is uniform on the domain and n eps**2 is large.
    """

    eps: float
    natural = False

    def __post_init__(self) -> None:
        positive("eps", self.eps)

    def answer(self, query: Query, rng: np.random.Generator) -> float:
        mean, average = float(query.values.mean()), query.domain_mean
        return average if average is not None and abs(average - mean) <= self.eps / 4 else mean
