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
        """Evaluate the witness M(S, z), which depends on S and z through three values only.

        Parameters
        ----------
        total : array_like of int
            The sum s of the signs in the sample S, from -n to n.
        sign : {-1, 1}
            The sign b of the point z.
        seen : bool
            Whether z is one of the points of S.

        Returns
        -------
        ndarray
            The loss, in [0, 1], with the shape of `total`.
        """

    def sample_gaps(self, *, trials: float, rng: Seed = None) -> Array:
        """Draw the gaps of independent samples.

        Each gap is computed by averaging `loss`, without the closed form that `law` uses, so the
        two can check each other.

        Parameters
        ----------
        trials : int
            The number of independent samples, a whole number from 1 to 1e8.
        rng : int, SeedSequence, Generator or None, optional
            The source of randomness, or a seed of at least 0 for one. None gives different draws on
            every call.

        Returns
        -------
        ndarray of shape (trials,)
            The gaps, true risk minus empirical risk.
        """
        trials = whole("trials", trials, 1, MOST_TRIALS)
        plus = generator_of(rng).binomial(self.n, 0.5, size=trials)
        total = 2 * plus - self.n
        gaps = np.zeros(trials)
        for sign, share in ((1, plus / self.n), (-1, (self.n - plus) / self.n)):
            gaps += self.loss(total=total, sign=sign, seen=False) / 2
            gaps -= self.loss(total=total, sign=sign, seen=True) * share
        return gaps


class Memorizer(SignWitness):
    """A witness whose loss is lower by gamma on the points of its own sample.

    A witness is a function M(S, z) into [0, 1], read as the loss at the point z after learning from
    the sample S. It is gamma-stable, and is built to have a large gap (true risk minus empirical
    risk).

    A point z = (u, b) is a label u, which never repeats, and a fair sign b. Let s be the sum of the
    sample's signs, and let [A] be 1 if A holds and 0 otherwise. Then

        M(S, z) = gamma [z not in S] + (1 - gamma) (1 - b) / 2
        gap = gamma + (1 - gamma) s / (2 n)

    Its expected gap is gamma, the most that a gamma-stable function can have. The witness is
    derived for gapcheck, and no person has refereed it. docs/derivations.md proves its stability
    and the law of its gap.

    Parameters
    ----------
    n : int
        The number of points in the sample, a whole number from 1 to 1e10.
    gamma : float
        Uniform stability: the most that replacing one sample point changes M at any z. Finite and
        at least 0; a value above 1 counts as 1.

    Examples
    --------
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
    """A witness whose memorized part has the same sign as its sampling error.

    A witness is a function M(S, z) into [0, 1], read as the loss at the point z after learning from
    the sample S. It is gamma-stable, and is built to have a large gap (true risk minus empirical
    risk).

    A point z = (u, b) is a label u, which never repeats, and a fair sign b. Let s be the sum of the
    sample's signs, and let [A] be 1 if A holds and 0 otherwise. With a = gamma clip(s / 2, -1, 1),

        M(S, z) = gamma + (1 - 2 gamma) (1 - b) / 2 - a [z in S]
        gap = a + (1 - 2 gamma) s / (2 n)

    The two terms never cancel, which makes the mean squared gap large. The witness is derived for
    gapcheck, and no person has refereed it. docs/derivations.md proves its stability and the law of
    its gap.

    Parameters
    ----------
    n : int
        The number of points in the sample, a whole number from 1 to 1e10.
    gamma : float
        Uniform stability: the most that replacing one sample point changes M at any z. From 0 to
        1/2.

    Examples
    --------
    >>> law = AlignedMemorizer(n=10_000, gamma=0.01).law()
    >>> f"{float(law.second_moment()):.6e}"
    '2.014029e-04'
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
    """A witness whose gap is at least gamma in absolute value on every sample.

    A witness is a function M(S, z) into [0, 1], read as the loss at the point z after learning from
    the sample S. It is gamma-stable, and is built to have a large gap (true risk minus empirical
    risk).

    A point z = (u, b) is a label u, which never repeats, and a fair sign b. Let s be the sum of the
    sample's signs, and let [A] be 1 if A holds and 0 otherwise. Then

        M(S, z) = (1 - gamma) (1 - b) / 2 + gamma [(z in S) == (s < 0)]
        |gap| = gamma + (1 - gamma) |s| / (2 n)

    A search by linear programs found it, and found no larger second moment. The witness is derived
    for gapcheck, and no person has refereed it. docs/derivations.md proves its stability and the
    law of its gap.

    Parameters
    ----------
    n : int
        The number of points in the sample, a whole number from 1 to 1e10.
    gamma : float
        Uniform stability: the most that replacing one sample point changes M at any z. Finite and
        at least 0; a value above 1 counts as 1.

    Examples
    --------
    >>> law = SignedMemorizer(n=10_000, gamma=0.01).law()
    >>> f"{float(law.second_moment()):.6e}"
    '2.034911e-04'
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
    """A witness that turns a large sampling error of either sign into a positive gap.

    A witness is a function M(S, z) into [0, 1], read as the loss at the point z after learning from
    the sample S. It is gamma-stable, and is built to have a large gap (true risk minus empirical
    risk).

    A point z is a label, which never repeats, and a fair sign b. Let s be the sum of the sample's
    signs, and u(x) = clip((1 + gamma - gamma x) / 2, gamma, 1). Then

        M(S, z) = u(b s)                if z is not in S,
        M(S, z) = u(b s - 2) - gamma    if it is.

    So it learns to favour the commoner sign. Once |s| >= 1 + 1 / gamma,

        gap = gamma + (1 - gamma) |s| / (2 n)

    The witness is derived for gapcheck, and no person has refereed it. docs/derivations.md proves
    its stability and the law of its gap.

    Parameters
    ----------
    n : int
        The number of points in the sample, a whole number from 1 to 1e10.
    gamma : float
        Uniform stability: the most that replacing one sample point changes M at any z. Finite and
        at least 0; a value above 1 counts as 1.

    Examples
    --------
    >>> law = SwitchingMemorizer(n=10_000, gamma=0.01).law()
    >>> round(float(law.quantile(0.05)), 6)
    0.019702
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
