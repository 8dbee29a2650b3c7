"""The law that importance sampling draws from, and the weight of each draw."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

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
        counts, steered = self.samples(rng, trials)
        return counts, *self.weigh(counts, steered)

    def samples(self, rng: np.random.Generator, trials: int) -> tuple[Array, Array]:
        """Return counts, and the log likelihood ratios of steering: one column of them, or none."""
        components = rng.choice(len(self.chances), size=trials, p=self.chances)
        shares = tilted(self.weights, self.tilts)[0]
        if self.steering is None:
            counts = rng.multinomial(self.n, shares[components]).astype(np.float64)
            return counts, np.empty((trials, 0))
        steered = components == len(self.tilts)
        fixed = shares[np.where(steered, 0, components)]
        counts, log_ratios = _draw_in_blocks(rng, self.steering, fixed, steered)
        return counts, log_ratios[:, None]

    def weigh(self, counts: Array, steered: Array) -> tuple[Array, Array]:
        """Return weights and posteriors for the `samples` of any mixture with this steering."""
        # There can be hundreds of components, so these large arrays are updated in place.
        fixed = counts @ self.tilts.T
        fixed -= self.n * tilted(self.weights, self.tilts)[1]
        joint = np.hstack([fixed, steered])
        joint += np.log(self.chances)
        largest = joint.max(axis=1, keepdims=True)
        joint -= largest
        posteriors = np.exp(joint, out=joint)
        totals = posteriors.sum(axis=1, keepdims=True)
        posteriors /= totals
        return (np.exp(-largest) / totals)[:, 0], posteriors

    def favouring(self, credit: Array, kept: float) -> Self:
        """Return the mixture that keeps this share of each chance, and deals the rest by credit."""
        if not credit.any():
            return self
        return replace(self, chances=kept * self.chances + (1 - kept) * credit / credit.sum())

    def with_tilts(self, tilts: Array, share: float) -> Self:
        """Return the mixture that also has these tilts, and gives them this share of its draws."""
        added = np.full(len(tilts), share / len(tilts))
        chances = np.insert(self.chances * (1 - share), len(self.tilts), added)
        return replace(self, tilts=np.vstack([self.tilts, tilts]), chances=chances)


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
    for t in range(len(shares)):
        if steered[t]:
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
