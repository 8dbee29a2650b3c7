"""What the witnesses with features share: the law of the one count that passes a threshold.

A point has D fair bits, and c_j counts the sample points that have bit j set. D is
floor(1 / P(c_j > h)), so that about one count passes the threshold h.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext

import numpy as np

from estimators._arguments import whole
from estimators._binomial import upper_tail, window
from estimators._laws import BigIntegers, ExactLaw
from estimators._witnesses import GAP_SUPPORT, Witness

_PRECISION = 10**30


@dataclass(frozen=True, kw_only=True)
class FeatureWitness(Witness):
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
        values, unit = self._gaps(excess)
        weights *= self._exactly_one()[0]
        return ExactLaw(values, unit, weights, total * _PRECISION, GAP_SUPPORT)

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

    @abstractmethod
    def _gaps(self, excess: BigIntegers) -> tuple[BigIntegers, int]:
        """Return the gaps, and their denominator, when one count alone passes h by `excess`."""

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
