"""Statistics of a gap whose true mean was itself estimated, from m fresh draws in each trial.

What is observed is gap + e. Given the sample, e has mean 0, variance at most B**2 / (4 m), and
Hoeffding's tails. docs/derivations.md turns that into the margins below.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from estimators import ExactLaw
from verification._statistics.moments import AbsMean, SecondMoment
from verification._statistics.quantiles import Quantile
from verification._statistics.statistic import Measurement, Question, Statistic
from verification._statistics.streams import Stream

_SHARE = 0.1  # of delta, that is given up to the estimate's error on each side


@dataclass(frozen=True)
class Widened:
    """`inner`, with an interval that covers the true gap's statistic."""

    inner: Statistic
    fresh: int

    @property
    def column(self) -> str:
        return self.inner.column

    def limits(self, question: Question) -> tuple[float, float]:
        return self.inner.limits(question)

    def ceiling(self, question: Question) -> float:
        return math.inf

    def exact(self, laws: Mapping[str, ExactLaw], question: Question) -> Measurement:
        raise TypeError("an exact law has no estimated mean")

    def sampled(self, values: Mapping[str, Stream], question: Question) -> Measurement:
        (for_low, below), (for_high, above) = self._sides(question)
        lowest, highest = self.limits(question)
        observed = self.inner.sampled(values, question)
        return replace(
            observed,
            low=max(lowest, self.inner.sampled(values, for_low).low - below),
            high=min(highest, self.inner.sampled(values, for_high).high + above),
            exceedance=None,  # it counts the observed gaps, and not the true ones
        )

    def trials_needed(self, values: Mapping[str, Stream] | None, question: Question) -> int | None:
        (for_low, below), (for_high, above) = self._sides(question)
        estimate = 0.0 if values is None else self.inner.sampled(values, question).estimate
        if estimate + above < question.bound:
            return self.inner.trials_needed(values, replace(for_high, bound=question.bound - above))
        if estimate - below > question.bound:
            return self.inner.trials_needed(values, replace(for_low, bound=question.bound + below))
        return None  # only more fresh draws would help

    def _sides(self, question: Question) -> tuple[tuple[Question, float], tuple[Question, float]]:
        """Return, for each end, what to ask of the observed gaps and how far to move that end."""
        spread = question.params["loss_range"] / (2 * math.sqrt(self.fresh))
        if not isinstance(self.inner, Quantile):
            below = {SecondMoment: spread**2, AbsMean: spread}.get(type(self.inner), 0.0)  # type: ignore[arg-type]
            return (question, below), (question, 0.0)

        def side(level: float, chance: float) -> tuple[Question, float]:
            asked = replace(question, params=question.params | {"delta": level})
            return asked, spread * math.sqrt(2 * math.log(2 / chance))

        delta = question.params["delta"]
        extra = _SHARE * min(delta, 1 - delta)
        return side(delta + extra, extra), side(delta * (1 - _SHARE), _SHARE)
