"""The memorizing-feature witness, which adds the memorizer's gap to the rare feature's."""

from dataclasses import dataclass

import numpy as np

from estimators._arguments import whole
from estimators._features import FeatureWitness
from estimators._laws import BigIntegers


@dataclass(frozen=True, kw_only=True)
class MemorizingFeature(FeatureWitness):
    """A witness that adds the memorizer's gap of gamma to a term like gamma ln(1 / delta).

    A witness is a function M(S, z) into [0, 1], read as the loss at the point z after learning from
    the sample S. It is gamma-stable, and is built to have a large gap (true risk minus empirical
    risk).

    A point z is a label from a continuum and D fair bits x_j, and c_j counts the sample points that
    have bit j set. A bit's weight a(c) starts to rise when its count passes the threshold h, and
    rises for at most i steps, to the height H:

        a(c) = min(H, gamma max(0, c - h)),   with H = min(gamma i, 1 - gamma)
        M(S, z) = 1 - max_j x_j a(c_j)               if z is not in S
        M(S, z) = 1 - gamma - max_j x_j a(c_j - 1)   if z is in S

    D is floor(1 / P(c_j > h)), so that about one bit passes. It is astronomically large, so no
    point is ever built and the gap cannot be sampled.

    The law covers only the samples in which exactly one count c exceeds h, and omits the other half
    or more. There the gap is gamma + a(c - 1) c / n - a(c) / 2. So the law can show that the gap is
    often large, never that it is small.

    Parameters
    ----------
    n : int
        The number of points in the sample, a whole number from 2 to 1e10.
    gamma : float
        Uniform stability: the most that replacing one sample point changes M at any z. Finite and
        at least 0; a value above 1 counts as 1.
    threshold : int
        The threshold h, a whole number from n / 2 to n - 1. `bounds.memorizing_feature_threshold`
        finds a good one.
    ramp : int
        The number i of steps for which a weight rises, a whole number from 1 to n.
        `bounds.memorizing_feature_ramp` finds the one that goes with that threshold.

    Notes
    -----
    The witness is derived for gapcheck, and no person has refereed it. docs/race.md proves its
    stability and the law of its gap. It builds on `RareFeature`, whose page gives the origin of
    that idea.

    Examples
    --------
    Much of the law is omitted, so read the lower end of a quantile:

    >>> law = MemorizingFeature(n=10**6, gamma=0.01, threshold=532_259, ramp=99).law()
    >>> round(float(law.quantile(1e-6).low), 7)
    0.0420354
    """

    ramp: int

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "ramp", whole("ramp", self.ramp, 1, self.n))

    def _gaps(self, excess: BigIntegers) -> tuple[BigIntegers, int]:
        top, bottom = self.gamma.as_integer_ratio()
        height = np.array(min(top * self.ramp, bottom - top), dtype=object)
        unseen, seen = np.minimum(top * excess, height), np.minimum(top * (excess - 1), height)
        gaps = 2 * seen * (self.threshold + excess) + self.n * (2 * top - unseen)
        return gaps, 2 * self.n * bottom
