"""The law that importance sampling draws from, and the weight of each draw."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from estimators._compile import compiled
from estimators._tails.steering import Steering
from estimators._tails.tilts import tilted
from estimators._types import Array


@dataclass(frozen=True, eq=False)
class Mixture:
    """Draws a sample under one of some fixed tilts, or under steering, chosen at random.

    `chances` has an entry for each tilt, and a last one for steering if there is any.
    """

    weights: Array
    n: int
    tilts: Array
    steering: Steering | None
    chances: Array

    def draw(self, rng: np.random.Generator, trials: int) -> tuple[Array, Array, Array]:
        """Return independent samples as counts, their weights, and their components' posteriors.

        A weight is the probability of the sample's blocks under the population, over their
        probability under the whole mixture.
        """
        components = rng.choice(len(self.chances), size=trials, p=self.chances)
        shares, normalisers = tilted(self.weights, self.tilts)
        if self.steering is None:
            counts = rng.multinomial(self.n, shares[components]).astype(np.float64)
            log_ratios = counts @ self.tilts.T - self.n * normalisers
        else:
            steered = components == len(self.tilts)
            fixed = shares[np.where(steered, 0, components)]
            counts, last = _draw_in_blocks(rng, self.steering, fixed, steered)
            log_ratios = np.column_stack([counts @ self.tilts.T - self.n * normalisers, last])
        joint = log_ratios + np.log(self.chances)
        total = logsumexp(joint, axis=1)
        return counts, np.exp(-total), np.exp(joint - total[:, None])


def _draw_in_blocks(
    rng: np.random.Generator, steering: Steering, shares: Array, steered: NDArray[np.bool_]
) -> tuple[Array, Array]:
    """Return counts, and for all of them the log likelihood ratio of steering to the population.

    The samples that are not `steered` keep their own `shares`. The others' are overwritten.
    """
    counts, log_ratios, drawn = np.zeros_like(shares), np.zeros(len(shares)), 0
    for size in steering.blocks():
        tilts = steering.tilts(counts, drawn)
        changes = np.expm1(tilts)
        growth = changes @ steering.weights
        _steer(shares, steered, steering.weights, changes, growth)
        if size <= shares.shape[1]:
            _add_points(counts, log_ratios, shares, tilts, rng.random((len(shares), size)))
        else:
            block = rng.multinomial(size, shares)
            log_ratios += np.vecdot(block, tilts)
            counts += block
        log_ratios -= size * np.log1p(growth)
        drawn += size
    return counts, log_ratios


@compiled()
def _steer(
    shares: Array, steered: NDArray[np.bool_], weights: Array, changes: Array, growth: Array
) -> None:
    for t in np.flatnonzero(steered):
        scale = 1 / (1 + growth[t])
        for k in range(len(weights)):
            shares[t, k] = min(1.0, weights[k] * (1 + changes[t, k]) * scale)


@compiled()
def _add_points(
    counts: Array, log_ratios: Array, shares: Array, tilts: Array, uniforms: Array
) -> None:
    """Draw a block point by point, which is the faster way when it is shorter than the table."""
    for t in range(len(counts)):
        ends = np.cumsum(shares[t])
        for uniform in uniforms[t]:
            point, row, width = uniform * ends[-1], 0, len(ends)
            while width > 1:  # a binary search with no branch to mispredict
                half = width // 2
                row += half * (ends[row + half - 1] <= point)
                width -= half
            counts[t, row] += 1
            log_ratios[t] += tilts[t, row]
