"""The rare-feature witness, whose gap has a heavier tail than the memorizers' gaps."""

from dataclasses import dataclass, replace
from decimal import Decimal, localcontext

import numpy as np

from estimators._arguments import whole
from estimators._binomial import upper_tail, window
from estimators._laws import ExactLaw
from estimators._witnesses import GAP_SUPPORT, Witness

_PRECISION = 10**30


@dataclass(frozen=True, kw_only=True)
class RareFeature(Witness):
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

    threshold: int

    def __post_init__(self) -> None:
        super().__post_init__()
        threshold = whole("threshold", self.threshold, (self.n + 1) // 2, self.n - 1)
        object.__setattr__(self, "threshold", threshold)

    def law(self) -> ExactLaw:
        """Compute the part of the gap's distribution in which exactly one count passes h.

        Returns
        -------
        ExactLaw
            The law of the gap. The other samples, half or more, are its `omitted` mass.
        """
        weights, total = upper_tail(self.n, self.threshold + 1)
        excess = np.arange(1, len(weights) + 1).astype(object)
        top, bottom = self.gamma.as_integer_ratio()
        values = np.minimum(top * excess, np.array(bottom, dtype=object))
        values *= 2 * (self.threshold + excess) - self.n
        weights *= self._exactly_one()[0]
        return ExactLaw(values, 2 * self.n * bottom, weights, total * _PRECISION, GAP_SUPPORT)

    def minorant_law(self) -> ExactLaw:
        """Compute the distribution of a variable that is never above the gap.

        The variable equals the gap on the samples that `law` covers, and is -1 on the others.

        Returns
        -------
        ExactLaw
            Its law. Almost no mass is omitted, so its enclosures are narrow.
        """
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
