"""Witnesses: gamma-stable functions into [0, 1] that are built to have a large gap.

docs/derivations.md proves their stability and their laws. A gamma above 1 counts as 1.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction

from estimators._arguments import between, whole
from estimators._laws import ExactLaw

_LARGEST_N = 10**10  # a law has about 15 sqrt(n) atoms
GAP_SUPPORT = (Fraction(-1), Fraction(1))


@dataclass(frozen=True, kw_only=True)
class Witness(ABC):
    n: int
    gamma: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", whole("n", self.n, 1, _LARGEST_N))
        object.__setattr__(self, "gamma", min(1.0, between("gamma", self.gamma, 0, math.inf)))

    @abstractmethod
    def law(self) -> ExactLaw:
        """Compute the distribution of the gap, in integer arithmetic and without sampling.

        Returns
        -------
        ExactLaw
            The law of the gap over the draw of the sample.
        """
