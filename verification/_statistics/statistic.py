"""What a statistic must provide to the driver."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from estimators import ExactLaw
from verification._instances.protocols import Column
from verification._results import Exceedance, Parameters, Relation
from verification._statistics.streams import Stream


@dataclass(frozen=True)
class Question:
    """All that is fixed about a check before its evidence is seen."""

    columns: Mapping[str, Column]
    params: Parameters
    relation: Relation
    bound: float
    alpha: float


@dataclass(frozen=True)
class Pressure:
    """How hard the trials pressed a claim with two sides. `Check` describes the three numbers."""

    slack: float | None
    refuted_multiple: float | None
    supported_multiple: float | None
    is_vacuous: bool  # the right side was so large that no left side could have failed
    remarks: tuple[str, ...]  # what a reader needs beside the numbers


@dataclass(frozen=True)
class Measurement:
    """An estimate, with an interval or an enclosure. Rational ends are compared exactly."""

    estimate: float
    low: float | Fraction
    high: float | Fraction
    exceedance: Exceedance | None = None
    pressure: Pressure | None = None
    gives_slack: bool = True  # False if the trials are too few for the estimate to give a slack
    is_extreme: bool = False  # True if they are so few that a quantile is their largest or least


class Statistic(Protocol):
    """A number that describes the law of an instance's columns."""

    @property
    def column(self) -> str:
        """The column that it is mainly about. It may read others."""

    def limits(self, question: Question) -> tuple[float, float]:
        """Return the range it has under any law. A bound outside it is vacuous."""

    def ceiling(self, question: Question) -> float:
        """Return the least upper bound that an envelope of the column implies, or infinity."""

    def exact(self, laws: Mapping[str, ExactLaw], question: Question) -> Measurement: ...

    def sampled(self, values: Mapping[str, Stream], question: Question) -> Measurement:
        """Return an interval that misses the true value with probability at most alpha."""

    def trials_needed(self, values: Mapping[str, Stream] | None, question: Question) -> int | None:
        """Estimate how many trials like `values` would settle the question; None if none would.

        For `values=None`, assume trials that clearly support the claim.
        """
