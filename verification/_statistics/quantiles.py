"""The 1 - delta quantile of a column, and the rate at which the column exceeds a bound."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from estimators import ExactLaw
from verification._results import Exceedance
from verification._statistics import intervals
from verification._statistics.statistic import Measurement, Question
from verification._statistics.streams import Stream


def reaches_quantile(trials: int, delta: float, alpha: float) -> bool:
    """Say whether this many trials can bound the 1 - delta quantile from above.

    If they cannot, the quantile may be far beyond the largest value that they gave.

    >>> reaches_quantile(2000, 0.05, 0.001), reaches_quantile(2000, 1e-9, 0.001)
    (True, False)
    """
    return intervals.too_few(0, trials, delta, alpha / 2)


def estimates_quantile(trials: int, delta: float) -> bool:
    """Say whether this many trials give an estimate of the 1 - delta quantile.

    They do not if their own quantile is just their largest or least value, because that is the
    same however far beyond it the true quantile lies.

    >>> [estimates_quantile(100, delta) for delta in (0.009, 0.01, 0.98, 0.999)]
    [False, True, True, False]
    """
    above = math.floor(delta * trials)
    return 0 < above < trials - 1


@dataclass(frozen=True)
class Quantile:
    """The least t with P(X > t) <= delta, or with P(|X| > t) <= delta if `absolute`."""

    column: str
    absolute: bool = False
    vacuous_from: float = math.inf  # a bound that something trivial achieves within the range

    def limits(self, question: Question) -> tuple[float, float]:
        lowest, highest = self._range(question)
        return lowest, min(highest, self.vacuous_from)

    def _range(self, question: Question) -> tuple[float, float]:
        column = question.columns[self.column]
        if self.absolute:
            return 0.0, max(-column.low, column.high)
        return column.low, column.high

    def ceiling(self, question: Question) -> float:
        column, delta = question.columns[self.column], _delta(question)
        levels = [column.envelope.at(delta)] if column.envelope else []
        if column.linear:
            levels.append(column.linear.at(delta) if self.absolute else column.linear.above(delta))
        return min(levels, default=math.inf)

    def exact(self, laws: Mapping[str, ExactLaw], question: Question) -> Measurement:
        law = abs(laws[self.column]) if self.absolute else laws[self.column]
        low, high = law.quantile(_delta(question))
        rate, at_most = map(float, law.exceedance(question.bound))
        exceedance = Exceedance(count=None, rate=rate, interval=(rate, at_most))
        return Measurement(float(low), low, high, exceedance)

    def sampled(self, values: Mapping[str, Stream], question: Question) -> Measurement:
        sample, delta = self._sample(values), _delta(question)
        low, high = intervals.quantile_interval(sample, delta, question.alpha)
        count, (lowest, highest) = sample.count(lambda v: v > question.bound), self._range(question)
        exceedance = Exceedance(
            count=count,
            rate=count / len(sample),
            interval=intervals.clopper_pearson(count, len(sample), question.alpha),
        )
        has_estimate = estimates_quantile(len(sample), delta)
        return Measurement(
            sample.quantile(delta),
            max(low, lowest),
            min(high, highest),
            exceedance,
            gives_slack=has_estimate and reaches_quantile(len(sample), delta, question.alpha),
            is_extreme=not has_estimate,
        )

    def trials_needed(self, values: Mapping[str, Stream] | None, question: Question) -> int | None:
        if values is None:
            rate = float(question.relation == ">=")
        else:
            sample = self._sample(values)
            rate = sample.count(lambda v: v > question.bound) / len(sample)
        return intervals.trials_to_separate(rate, _delta(question), question.alpha)

    def _sample(self, values: Mapping[str, Stream]) -> Stream:
        return values[self.column].absolute if self.absolute else values[self.column]


class Ceiling(Quantile):
    """For a bound that is claimed always to hold: a single value above it refutes the claim.

    Sampling cannot establish "always", so a pass certifies only the 1 - delta quantile.
    """

    def sampled(self, values: Mapping[str, Stream], question: Question) -> Measurement:
        measured, top = super().sampled(values, question), self._sample(values).summary.high
        if top <= question.bound:
            return measured
        return Measurement(top, top, self._range(question)[1], measured.exceedance)


def _delta(question: Question) -> float:
    return float(question.params["delta"])
