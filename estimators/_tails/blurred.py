"""A law whose values are known only to within stated errors."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from estimators._laws import BigIntegers, Enclosure, ExactLaw


@dataclass(frozen=True, eq=False, repr=False)
class BlurredLaw(ExactLaw):
    """An `ExactLaw` whose atom i lies within `errors[i] / unit` of `values[i] / unit`.

    The mean, the exceedances and the quantiles all rise when an atom does. So each lies between
    its values under two laws, with every atom moved down and with every atom moved up.
    """

    errors: BigIntegers = field(kw_only=True)

    def mean(self) -> Enclosure:
        return Enclosure(self._lowered.mean().low, self._raised.mean().high)

    def second_moment(self) -> Enclosure:
        size = abs(self)
        return Enclosure(size._lowered.second_moment().low, size._raised.second_moment().high)

    def exceedance(self, threshold: float) -> Enclosure:
        low, high = self._lowered.exceedance(threshold), self._raised.exceedance(threshold)
        return Enclosure(low.low, high.high)

    def quantile(self, delta: float) -> Enclosure:
        return Enclosure(self._lowered.quantile(delta).low, self._raised.quantile(delta).high)

    @cached_property
    def _absolute(self) -> Self:
        return replace(self, values=np.abs(self.values), support=(Fraction(0), self._extent))

    @cached_property
    def _lowered(self) -> ExactLaw:
        return self._with_values(self.values - self.errors)

    @cached_property
    def _raised(self) -> ExactLaw:
        return self._with_values(self.values + self.errors)

    def _with_values(self, values: BigIntegers) -> ExactLaw:
        low, high = math.floor(self.support[0] * self.unit), math.ceil(self.support[1] * self.unit)
        support = (Fraction(low, self.unit), Fraction(high, self.unit))
        inside = np.clip(values, np.array(low, dtype=object), np.array(high, dtype=object))
        return ExactLaw(inside, self.unit, self.weights, self.total, support)
