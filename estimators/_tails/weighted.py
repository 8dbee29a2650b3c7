"""Statistics of gaps that were drawn with importance weights, which are never normalised."""

import bisect
import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from estimators._types import Array

_RESAMPLES = 200
_BETS = 0.9 * 2.0 ** -np.arange(16)
_WEIGHT_ROUNDING = 1e-6  # relative; a weight's logarithm sums terms of up to about 1e7


@dataclass(frozen=True, eq=False)
class WeightedGaps:
    """Independent trials: their computed gaps, limits on those gaps' errors, and their weights."""

    gaps: Array
    errors: Array
    weights: Array

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        columns = zip(*((part.gaps, part.errors, part.weights) for part in parts), strict=True)
        return cls(*(np.concatenate(column) for column in columns))

    def quantile(self, delta: float) -> float:
        """Return the least gap above which the estimated probability is at most delta."""
        order = np.argsort(-self.gaps)
        return _crossing(self.gaps[order], self.weights[order], delta)

    def cautious_quantile(self, delta: float) -> float:
        """Return `quantile` with the weights capped, so that about ten trials must reach it."""
        capped = np.minimum(self.weights, delta * len(self.weights) / 10)
        return replace(self, weights=capped).quantile(delta)

    def standard_error(self, delta: float, rng: np.random.Generator) -> float:
        """Return the standard deviation of `quantile` over bootstrap resamples of the trials."""
        order, trials = np.argsort(-self.gaps), len(self.gaps)
        gaps, weights = self.gaps[order], self.weights[order]
        quantiles = []
        for _ in range(_RESAMPLES):
            repeats = np.bincount(rng.integers(trials, size=trials), minlength=trials)
            quantiles.append(_crossing(gaps, weights * repeats, delta))
        # One value of the gap can be computed as several, which differ within their errors.
        if np.ptp(quantiles) <= 2 * self.errors[np.isin(self.gaps, quantiles)].min():
            return 0.0
        return float(np.std(quantiles, ddof=1))

    def tail_weights(self, level: float) -> Array:
        """Return the weights, with 0 for each trial whose gap is surely below `level`."""
        return np.where(self.gaps + self.errors >= level, self.weights, 0.0)

    def effective_trials(self, level: float) -> float:
        """Return how many equal weights the trials at or above `level` are worth (Kish's size)."""
        weights = self.tail_weights(level)
        if not weights.any():
            return 0.0
        weights = weights / weights.max()
        return float(weights.sum() ** 2 / (weights @ weights))

    def lower_limit(self, delta: float, alpha: float) -> float:
        """Return a level that is above the 1 - delta quantile with probability at most alpha.

        It is the highest level at which bets against "the gap reaches this level with probability
        at most delta" multiply their stake by 1 / alpha. docs/rare.md has the proof.
        """
        levels = self.gaps - self.errors
        order = np.argsort(-levels)
        payoffs = self.weights[order] * (1 - _WEIGHT_ROUNDING) / delta

        def wins(last: int) -> bool:
            reached = payoffs[: last + 1]
            wealth = [np.log1p(reached * (bet / (1 - bet))).sum() for bet in _BETS]
            wealth += len(payoffs) * np.log1p(-_BETS)
            return bool(np.logaddexp.reduce(wealth) >= math.log(len(_BETS)) - math.log(alpha))

        first = bisect.bisect_left(range(len(levels)), True, key=wins)
        return float(levels[order[first]]) if first < len(levels) else -math.inf


def _crossing(descending: Array, weights: Array, delta: float) -> float:
    index = int(np.searchsorted(np.cumsum(weights), delta * len(weights), side="right"))
    return float(descending[min(index, len(descending) - 1)])
