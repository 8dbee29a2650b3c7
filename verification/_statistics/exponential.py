"""The logarithm of a column's exponential moment, on an exact law."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from estimators import ExactLaw
from verification._failures import RunError
from verification._statistics.statistic import Measurement, Question
from verification._statistics.streams import Stream

# Of an exponent's size. It covers the rounding of each term, and the sum's of up to 1e6 terms.
_ROUNDING = 1e-14


@dataclass(frozen=True)
class LogExponentialMoment:
    """ln E exp(lam X), for the positive `lam` among a check's parameters."""

    column: str

    def limits(self, question: Question) -> tuple[float, float]:
        column, lam = question.columns[self.column], question.params["lam"]
        return lam * column.low, lam * column.high

    def ceiling(self, question: Question) -> float:
        return math.inf

    def exact(self, laws: Mapping[str, ExactLaw], question: Question) -> Measurement:
        law, lam = laws[self.column], question.params["lam"]
        # Python divides two integers of any size with a single rounding.
        exponents = lam * (law.values / law.unit).astype(np.float64)
        chances = (law.weights / law.total).astype(np.float64)
        # The mass that the law omits may lie at either end of its range.
        omitted = float(law.omitted) + len(chances) * math.ulp(0.0)
        low = float(logsumexp(exponents, b=chances))
        high = float(np.logaddexp(low, math.log(omitted) + lam * float(law.support[1])))
        slack = _ROUNDING * (1 + lam)
        return Measurement(low, low - slack, high + slack)

    def sampled(self, values: Mapping[str, Stream], question: Question) -> Measurement:
        raise RunError("an exponential moment needs an exact law: rare values decide it")

    def trials_needed(self, values: Mapping[str, Stream] | None, question: Question) -> int | None:
        return None
