"""Witnesses: gamma-stable functions into [0, 1] that are built to have a large gap.

docs/derivations.md proves their stability and their laws. A gamma above 1 counts as 1.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from estimators._arguments import between, generator_of, whole
from estimators._binomial import upper_tail, window
from estimators._laws import BigIntegers, ExactLaw
from estimators._types import MOST_TRIALS, Array, Seed

_LARGEST_N = 10**10  # a law has about 15 sqrt(n) atoms
_PRECISION = 10**30
_SUPPORT = (Fraction(-1), Fraction(1))


@dataclass(frozen=True, kw_only=True)
class Witness(ABC):
    n: int
    gamma: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", whole("n", self.n, 1, _LARGEST_N))
        object.__setattr__(self, "gamma", min(1.0, between("gamma", self.gamma, 0, math.inf)))

    @abstractmethod
    def law(self) -> ExactLaw:
        """Return the law of the gap."""


class SignWitness(Witness):
    """A point is (u, b): a label u from a continuum, which never repeats, and a fair sign b."""

    @abstractmethod
    def loss(self, *, total: ArrayLike, sign: int, seen: bool) -> Array:
        """Return M(S, z) from the `total` of S's signs, z's `sign`, and whether z is in S."""

    def sample_gaps(self, *, trials: float, rng: Seed = None) -> Array:
        """Draw gaps by averaging `loss`, without the closed form that `law` uses."""
        trials = whole("trials", trials, 1, MOST_TRIALS)
        plus = generator_of(rng).binomial(self.n, 0.5, size=trials)
        total = 2 * plus - self.n
        gaps = np.zeros(trials)
        for sign, share in ((1, plus / self.n), (-1, (self.n - plus) / self.n)):
            gaps += self.loss(total=total, sign=sign, seen=False) / 2
            gaps -= self.loss(total=total, sign=sign, seen=True) * share
        return gaps


class Memorizer(SignWitness):
    """M(S, z) = gamma [z not in S] + (1 - gamma) (1 - b) / 2.

    With s the sum of the sample's signs, gap = gamma + (1 - gamma) s / (2 n).

    >>> round(float(Memorizer(n=10_000, gamma=1e-4).law().quantile(0.05)), 8)
    0.00829918
    """

    def loss(self, *, total: ArrayLike, sign: int, seen: bool) -> Array:
        memory = 0.0 if seen else self.gamma
        return np.full(np.shape(total), memory + (1 - self.gamma) * (1 - sign) / 2)

    def law(self) -> ExactLaw:
        counts, weights, total = window(self.n)
        top, bottom = self.gamma.as_integer_ratio()
        values = 2 * self.n * top + (bottom - top) * (2 * counts - self.n)
        mean = Fraction(top, bottom)  # as E[s] = 0
        return ExactLaw(values, 2 * self.n * bottom, weights, total, _SUPPORT, known_mean=mean)


class AlignedMemorizer(SignWitness):
    """M(S, z) = gamma + (1 - 2 gamma) (1 - b) / 2 - a [z in S], for gamma <= 1/2.

    Here a = gamma clip(s / 2, -1, 1), with s the sum of the sample's signs. So the memorized part
    has the sign of the sampling error: gap = a + (1 - 2 gamma) s / (2 n).
    """

    def __post_init__(self) -> None:
        between("gamma", self.gamma, 0, 0.5)
        super().__post_init__()

    def loss(self, *, total: ArrayLike, sign: int, seen: bool) -> Array:
        shift = self.gamma * np.clip(np.asarray(total) / 2, -1, 1)
        return np.asarray(self.gamma + (1 - 2 * self.gamma) * (1 - sign) / 2 - shift * seen)

    def law(self) -> ExactLaw:
        counts, weights, total = window(self.n)
        top, bottom = self.gamma.as_integer_ratio()
        s = 2 * counts - self.n
        values = self.n * top * np.clip(s, -2, 2) + (bottom - 2 * top) * s
        mean = Fraction(0)  # the gap is odd in s
        return ExactLaw(values, 2 * self.n * bottom, weights, total, _SUPPORT, known_mean=mean)


class SignedMemorizer(SignWitness):
    """M(S, z) = (1 - gamma) (1 - b) / 2 + gamma [(z in S) == (s < 0)].

    With s the sum of the sample's signs, |gap| = gamma + (1 - gamma) |s| / (2 n). A search by
    linear programs found it, and no larger second moment.
    """

    def loss(self, *, total: ArrayLike, sign: int, seen: bool) -> Array:
        memory = (np.asarray(total) < 0) == seen
        return np.asarray((1 - self.gamma) * (1 - sign) / 2 + self.gamma * memory)

    def law(self) -> ExactLaw:
        counts, weights, total = window(self.n)
        top, bottom = self.gamma.as_integer_ratio()
        s = 2 * counts - self.n
        values = 2 * self.n * top * np.where(s < 0, -1, 1).astype(object) + (bottom - top) * s
        return ExactLaw(values, 2 * self.n * bottom, weights, total, _SUPPORT)


class SwitchingMemorizer(SignWitness):
    """M(S, z) = u(b s) if z is not in S, and u(b s - 2) - gamma if it is.

    Here u(x) = clip((1 + gamma - gamma x) / 2, gamma, 1), so it learns to favour the commoner sign.
    Once |s| >= 1 + 1 / gamma, gap = gamma + (1 - gamma) |s| / (2 n).
    """

    def loss(self, *, total: ArrayLike, sign: int, seen: bool) -> Array:
        lead = sign * np.asarray(total) - 2 * seen
        level = np.clip((1 + self.gamma - self.gamma * lead) / 2, self.gamma, 1)
        return np.asarray(level - self.gamma * seen)

    def law(self) -> ExactLaw:
        counts, weights, total = window(self.n)
        top, bottom = self.gamma.as_integer_ratio()
        s, n = 2 * counts - self.n, self.n
        low, high = (np.array(2 * end, dtype=object) for end in (top, bottom))

        def u(x: BigIntegers) -> BigIntegers:  # times 2 bottom
            return np.asarray(np.minimum(np.maximum(bottom + top - top * x, low), high))

        values = n * (u(s) + u(-s)) - (n + s) * u(s - 2) - (n - s) * u(-s - 2) + 4 * n * top
        return ExactLaw(values, 4 * n * bottom, weights, total, _SUPPORT)


@dataclass(frozen=True, kw_only=True)
class RareFeature(Witness):
    """M(S, x) = 1 - max_j a_j x_j on D fair bits, with a_j = min(1, gamma max(0, c_j - h)).

    Here c_j counts the sample points with bit j set, h = `threshold` is at least n / 2, and
    D = floor(1 / P(c_j > h)). D is astronomically large, so no point is ever built.

    The law covers only the samples in which exactly one c_j exceeds h, and omits the other half
    or more. It can show that the gap is often large, never that it is small.
    """

    threshold: int

    def __post_init__(self) -> None:
        super().__post_init__()
        threshold = whole("threshold", self.threshold, (self.n + 1) // 2, self.n - 1)
        object.__setattr__(self, "threshold", threshold)

    def law(self) -> ExactLaw:
        weights, total = upper_tail(self.n, self.threshold + 1)
        excess = np.arange(1, len(weights) + 1).astype(object)
        top, bottom = self.gamma.as_integer_ratio()
        values = np.minimum(top * excess, np.array(bottom, dtype=object))
        values *= 2 * (self.threshold + excess) - self.n
        weights *= self._exactly_one()[0]
        return ExactLaw(values, 2 * self.n * bottom, weights, total * _PRECISION, _SUPPORT)

    def minorant_law(self) -> ExactLaw:
        """Return the nearly complete law of the gap where `law` knows it, and of -1 elsewhere."""
        law = self.law()
        rest = (_PRECISION - self._exactly_one()[1]) * (law.total // _PRECISION)
        values, weights = (np.array([x], dtype=object) for x in (-law.unit, rest))
        return replace(
            law, values=np.append(values, law.values), weights=np.append(weights, law.weights)
        )

    def _exactly_one(self) -> tuple[int, int]:
        """Enclose D q (1 - q)**(D - 1), for q = P(c_j > h), in units of 1 / _PRECISION.

        It rises with q, from 1/e at 0, so an enclosure of q will do.
        """
        counts, weights, total = window(self.n)

        def chance(above: int) -> int:
            with localcontext(prec=120):
                if not above:
                    return int(Decimal(-1).exp() * _PRECISION)
                q, features = Decimal(above) / total, total // above
                return int(features * q * (1 - q) ** (features - 1) * _PRECISION)

        least = weights[counts > self.threshold].sum()
        return chance(least) - 1, chance(least + total - weights.sum()) + 2
