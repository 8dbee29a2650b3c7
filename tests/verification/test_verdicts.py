"""Which end of an interval decides a verdict, and what happens at a tie."""

import math
from dataclasses import dataclass
from fractions import Fraction

import pytest

from tests.verification.toys import claim, only_check, subject, uniform
from verification._statistics.moments import Mean
from verification._statistics.statistic import Measurement


@dataclass(frozen=True)
class Given(Mean):
    """A statistic whose interval is the same whatever was drawn."""

    low: float | Fraction
    high: float | Fraction

    def sampled(self, values, question):
        return Measurement(float(self.low + self.high) / 2, self.low, self.high)


def check(low, high, **options):
    return only_check(claim(0.5, Given("x", low, high), **options), subject(uniform(), 1000))


@pytest.mark.parametrize(
    ("low", "high", "at_most", "at_least"),
    [
        (0.25, 0.375, "holds", "violated"),
        (0.25, 0.5, "holds", "inconclusive"),
        (0.25, 0.625, "inconclusive", "inconclusive"),
        (0.5, 0.5, "holds", "holds"),
        (0.5, 0.75, "inconclusive", "holds"),
        (0.625, 0.75, "violated", "holds"),
    ],
)
def test_an_inequality_needs_the_whole_interval_and_allows_a_tie(low, high, at_most, at_least):
    assert check(low, high, relation="<=").verdict == at_most
    assert check(low, high, relation=">=").verdict == at_least


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.125, 0.25, "violated"),
        (0.25, 0.375, "inconclusive"),
        (0.25, 0.5, "inconclusive"),
        (0.375, 0.625, "holds"),
        (0.5, 0.75, "inconclusive"),
        (0.625, 0.75, "inconclusive"),
        (0.75, 0.875, "violated"),
    ],
)
def test_an_equality_needs_both_ends_within_its_tolerance(low, high, verdict):
    assert check(low, high, relation="==", tolerance=0.125).verdict == verdict


@pytest.mark.parametrize("value", [Fraction(1, 3), Fraction(1, 10)])  # floats: under, then over
def test_a_rational_interval_is_rounded_outward(value):
    low, high = check(value, value).interval
    assert low < value < high == math.nextafter(low, 1)
