"""Means of a column, of its absolute value and of its square, and rates of events."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from estimators import Enclosure, ExactLaw
from verification._failures import RunError
from verification._instances.protocols import Column
from verification._statistics.intervals import (
    bernstein_radius,
    clopper_pearson,
    least,
    too_many,
    trials_to_separate,
)
from verification._statistics.statistic import Measurement, Question
from verification._statistics.streams import Stream
from verification._types import Array


class _Truncation(NamedTuple):
    """Values are clipped to [-level, level], which changes each with probability <= `chance`."""

    level: float
    chance: float
    width: float  # of the range of the clipped terms
    below: float  # how far the true mean can be under the clipped one
    above: float


@dataclass(frozen=True)
class Mean:
    """E[X], by empirical Bernstein after clipping at the column's envelope."""

    column: str

    def limits(self, question: Question) -> tuple[float, float]:
        return self._image(question.columns[self.column], math.inf)

    def ceiling(self, question: Question) -> float:
        column = question.columns[self.column]
        levels = [envelope.mean for envelope in (column.envelope, column.linear) if envelope]
        return min(levels, default=math.inf)

    def exact(self, laws: Mapping[str, ExactLaw], question: Question) -> Measurement:
        enclosure = self._enclose(laws[self.column])
        return Measurement(float(enclosure.low), *enclosure)

    def sampled(self, values: Mapping[str, Stream], question: Question) -> Measurement:
        raw = values[self.column]
        cut = self._truncation(question, len(raw))
        outside = raw.count(lambda v: np.abs(v) > cut.level)
        if too_many(outside, len(raw), cut.chance, 1e-15):  # clipping must not hide a fault
            raise RunError(f"{outside} values of {self.column!r} are outside their proved envelope")
        terms = raw.map(lambda v: self._term(v.clip(-cut.level, cut.level)))
        radius = bernstein_radius(terms.variance, cut.width, len(raw), question.alpha)
        centre, (lowest, highest) = terms.summary.mean, self._image(question.columns[self.column])
        return Measurement(
            (raw.map(self._term) if outside else terms).summary.mean,
            max(lowest, centre - radius - cut.below),
            min(highest, centre + radius + cut.above),
        )

    def trials_needed(self, values: Mapping[str, Stream] | None, question: Question) -> int | None:
        if values is None:  # no variance, and halfway from the bound to its far side
            lowest, highest = self.limits(question)
            far = highest if question.relation == ">=" else lowest
            variance, room = 0.0, abs(far - question.bound) / 2
        else:
            variance = values[self.column].map(self._term).variance
            room = abs(self.sampled(values, question).estimate - question.bound)

        def enough(trials: int) -> bool:
            cut = self._truncation(question, trials)
            radius = bernstein_radius(variance, cut.width, trials, question.alpha)
            return radius + max(cut.below, cut.above) < room

        return least(enough)

    def _term(self, values: Array) -> Array:
        return values

    def _enclose(self, law: ExactLaw) -> Enclosure:
        return law.mean()

    def _image(self, column: Column, level: float = math.inf) -> tuple[float, float]:
        """Return the range of the terms, for values clipped to [-level, level]."""
        low, high = max(column.low, -level), min(column.high, level)
        terms = self._term(np.array([low, high, min(max(0.0, low), high)]))
        return float(terms.min()), float(terms.max())

    def _truncation(self, question: Question, trials: int) -> _Truncation:
        """Choose where to clip. The choice must not depend on the data, and does not."""
        column = question.columns[self.column]
        lowest, highest = self._image(column)
        options = [_Truncation(math.inf, 0.0, highest - lowest, 0.0, 0.0)]
        if column.envelope:
            # So rare that its bias is small beside the Bernstein term for the envelope's width.
            low, high = self._image(column, column.envelope.rms)
            chance = min(1e-3, (high - low) / (highest - lowest) / trials)
            level = column.envelope.at(chance)
            low, high = self._image(column, level)
            bias = (chance * (low - lowest), chance * (highest - high))
            options.append(_Truncation(level, chance, high - low, *bias))
        return min(options, key=lambda option: option.width)


class Rate(Mean):
    """The probability of an event, given as a column of 0s and 1s, by Clopper-Pearson."""

    def sampled(self, values: Mapping[str, Stream], question: Question) -> Measurement:
        events = values[self.column]
        if events.count(lambda v: (v != 0) & (v != 1)):
            raise RunError(f"{self.column!r} must be 0 or 1 in every trial")
        interval = clopper_pearson(events.count(lambda v: v == 1), len(events), question.alpha)
        return Measurement(events.summary.mean, *interval)

    def trials_needed(self, values: Mapping[str, Stream] | None, question: Question) -> int | None:
        rate = question.relation == ">=" if values is None else values[self.column].summary.mean
        return trials_to_separate(float(rate), question.bound, question.alpha)


class AbsMean(Mean):
    """E|X|"""

    def ceiling(self, question: Question) -> float:
        envelopes = question.columns[self.column].envelopes
        return min((envelope.mean for envelope in envelopes), default=math.inf)

    def _term(self, values: Array) -> Array:
        return np.abs(values)

    def _enclose(self, law: ExactLaw) -> Enclosure:
        return law.abs_mean()


class SecondMoment(Mean):
    """E[X**2]"""

    def ceiling(self, question: Question) -> float:
        envelopes = question.columns[self.column].envelopes
        return min((envelope.rms**2 for envelope in envelopes), default=math.inf)

    def _term(self, values: Array) -> Array:
        return values**2

    def _enclose(self, law: ExactLaw) -> Enclosure:
        return law.second_moment()


class SizeOfMean(Mean):
    """|E[X]|"""

    def limits(self, question: Question) -> tuple[float, float]:
        low, high = _absolute(Measurement(0.0, *super().limits(question)))[1:]
        return float(low), float(high)

    def exact(self, laws: Mapping[str, ExactLaw], question: Question) -> Measurement:
        _, low, high = _absolute(super().exact(laws, question))
        return Measurement(float(low), low, high)

    def sampled(self, values: Mapping[str, Stream], question: Question) -> Measurement:
        return Measurement(*_absolute(super().sampled(values, question)))


def _absolute(signed: Measurement) -> tuple[float, float | Fraction, float | Fraction]:
    return abs(signed.estimate), max(0.0, signed.low, -signed.high), max(-signed.low, signed.high)
