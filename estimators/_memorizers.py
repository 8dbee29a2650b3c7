"""The memorizers: witnesses whose gap depends only on the sum of the sample's signs."""

from abc import abstractmethod
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from estimators._arguments import between, generator_of, whole
from estimators._binomial import window
from estimators._laws import BigIntegers, ExactLaw
from estimators._types import MOST_TRIALS, Array, Seed
from estimators._witnesses import GAP_SUPPORT, Witness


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
        return ExactLaw(values, 2 * self.n * bottom, weights, total, GAP_SUPPORT, known_mean=mean)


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
        return ExactLaw(values, 2 * self.n * bottom, weights, total, GAP_SUPPORT, known_mean=mean)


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
        return ExactLaw(values, 2 * self.n * bottom, weights, total, GAP_SUPPORT)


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
        return ExactLaw(values, 4 * n * bottom, weights, total, GAP_SUPPORT)
