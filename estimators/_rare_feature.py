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
        return ExactLaw(values, 2 * self.n * bottom, weights, total * _PRECISION, GAP_SUPPORT)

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
