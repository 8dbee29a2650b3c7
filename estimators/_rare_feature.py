"""The rare-feature witness, whose gap has a heavier tail than the memorizers' gaps."""

from dataclasses import dataclass

import numpy as np

from estimators._features import FeatureWitness
from estimators._laws import BigIntegers


@dataclass(frozen=True, kw_only=True)
class RareFeature(FeatureWitness):
    """A witness whose gap at the failure probability delta grows like gamma ln(1 / delta).

    A witness is a function M(S, z) into [0, 1], read as the loss at the point z after learning from
    the sample S. It is gamma-stable, and is built to have a large gap (true risk minus empirical
    risk).

    A point x is D fair bits, and c_j counts the sample points that have bit j set. The witness
    lowers its loss on a bit whose count passes the threshold h:

        M(S, x) = 1 - max_j a_j x_j,   with a_j = min(1, gamma max(0, c_j - h))

    D is floor(1 / P(c_j > h)), so that about one bit passes. It is astronomically large, so no
    point is ever built and the gap cannot be sampled.

    The law covers only the samples in which exactly one c_j exceeds h, and omits the other half or
    more. It can show that the gap is often large, never that it is small.

    Parameters
    ----------
    n : int
        The number of points in the sample, a whole number from 2 to 1e10.
    gamma : float
        Uniform stability: the most that replacing one sample point changes M at any z. Finite and
        at least 0; a value above 1 counts as 1.
    threshold : int
        The threshold h, a whole number from n / 2 to n - 1. `bounds.rare_feature_threshold` finds a
        good one.

    Notes
    -----
    The witness is derived for gapcheck, and no person has refereed it. docs/derivations.md proves
    its stability and the law of its gap.

    It is a one-scale simplification of an idea of Dewasurendra, arXiv 2608.24098. A public tracker
    lists that paper as withdrawn by arXiv over its authorship, and nothing here rests on it.

    Examples
    --------
    Much of the law is omitted, so read the lower end of a quantile:

    >>> law = RareFeature(n=10_000, gamma=0.01, threshold=7_000).law()
    >>> round(float(law.quantile(1e-6).low), 4)
    0.0323
    """

    def _gaps(self, excess: BigIntegers) -> tuple[BigIntegers, int]:
        top, bottom = self.gamma.as_integer_ratio()
        weight = np.minimum(top * excess, np.array(bottom, dtype=object))
        return weight * (2 * (self.threshold + excess) - self.n), 2 * self.n * bottom
