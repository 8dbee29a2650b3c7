"""Discrete laws in integer arithmetic, and rigorous enclosures of their statistics."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estimators._arguments import between

BigIntegers: TypeAlias = NDArray[Any]  # of Python ints, which do not overflow


class Enclosure(NamedTuple):
    """Two rationals with the true value between them. `float` refuses ends that differ much."""

    low: Fraction
    high: Fraction

    def __float__(self) -> float:
        if not math.isclose(self.low, self.high, rel_tol=1e-12, abs_tol=1e-30):
            raise ValueError(
                f"the value is only known to be from {float(self.low):.6g} to "
                f"{float(self.high):.6g}; use .low and .high"
            )
        return float((self.low + self.high) / 2)


@dataclass(frozen=True, eq=False, repr=False)
class ExactLaw:
    """A law that puts at least `weights[i] / total` on the value `values[i] / unit`.

    The rest of the mass is `omitted`: it lies somewhere in `support`, and every statistic allows
    for its worst placement. A window on a binomial and weights rounded down both show up there.
    `known_mean` is the mean, if a closed form gives it; the atoms must bear it out.
    """

    values: BigIntegers
    unit: int
    weights: BigIntegers
    total: int
    support: tuple[Fraction, Fraction]
    known_mean: Fraction | None = None

    @cached_property
    def omitted(self) -> Fraction:
        """The probability that is not accounted for."""
        return 1 - Fraction(self.weights.sum(), self.total)

    def mean(self) -> Enclosure:
        """Enclose E[X]."""
        summed = self._expectation(self.values, self.unit, *self.support)
        if self.known_mean is None:
            return summed
        if not summed.low <= self.known_mean <= summed.high:
            raise ArithmeticError(f"the atoms contradict the mean {float(self.known_mean)}")
        return Enclosure(self.known_mean, self.known_mean)

    def abs_mean(self) -> Enclosure:
        """Enclose E|X|."""
        return abs(self).mean()

    def second_moment(self) -> Enclosure:
        """Enclose E[X**2]."""
        return self._second_moment

    def exceedance(self, threshold: float) -> Enclosure:
        """Enclose P(X > threshold)."""
        values, at_or_above = self._sorted
        limit = np.array(math.floor(Fraction(threshold) * self.unit), dtype=object)
        above = len(values) - int(np.searchsorted(values[::-1], limit, side="right"))
        known = Fraction(at_or_above[above - 1] if above else 0, self.total)
        omitted_may_exceed = self.support[1] > threshold
        return Enclosure(known, known + self.omitted if omitted_may_exceed else known)

    def quantile(self, delta: float) -> Enclosure:
        """Enclose the 1 - delta quantile: the least t with P(X > t) <= delta."""
        allowed = math.floor(Fraction(between("delta", delta, 0, 1)) * self.total)
        values, at_or_above = self._sorted

        def crossing(mass: int) -> Fraction:
            if mass < 0:
                return self.support[1]
            index = int(np.searchsorted(at_or_above, np.array(mass, dtype=object), side="right"))
            if index == len(values):
                return self.support[0]
            return Fraction(values[index], self.unit)

        return Enclosure(crossing(allowed), crossing(allowed - self.total + at_or_above[-1]))

    def __abs__(self) -> Self:
        """Return the law of |X|."""
        return self._absolute

    @cached_property
    def _second_moment(self) -> Enclosure:
        return self._expectation(self.values**2, self.unit**2, Fraction(0), self._extent**2)

    @cached_property
    def _sorted(self) -> tuple[BigIntegers, BigIntegers]:
        """The values from the largest down, and the running total of their weights."""
        order = np.argsort(self.values, kind="stable")[::-1]
        return self.values[order], np.cumsum(self.weights[order])

    @cached_property
    def _absolute(self) -> Self:
        support = (Fraction(0), self._extent)
        return type(self)(np.abs(self.values), self.unit, self.weights, self.total, support)

    def __repr__(self) -> str:
        return f"ExactLaw(atoms={len(self.values)}, omitted={float(self.omitted):.3g})"

    @property
    def _extent(self) -> Fraction:
        return max(abs(end) for end in self.support)

    def _expectation(
        self, terms: BigIntegers, unit: int, low: Fraction, high: Fraction
    ) -> Enclosure:
        known, omitted = Fraction(int(terms @ self.weights), unit * self.total), self.omitted
        return Enclosure(known + omitted * low, known + omitted * high)


def law_of(
    atoms: Sequence[tuple[Fraction, Fraction]], low: float | Fraction, high: float | Fraction
) -> ExactLaw:
    """Return the law with these (value, probability) pairs, supported in [low, high]."""
    columns = []
    for fractions in zip(*atoms, strict=True):
        common = math.lcm(*(fraction.denominator for fraction in fractions))
        columns.append((np.array([int(f * common) for f in fractions], dtype=object), common))
    return ExactLaw(*columns[0], *columns[1], (Fraction(low), Fraction(high)))


def constant_law(low: float | Fraction, high: float | Fraction | None = None) -> ExactLaw:
    """Return the law of a number that is `low`, or is only known to be from `low` to `high`."""
    if high is None:
        return law_of([(Fraction(low), Fraction(1))], low, low)
    return law_of([(Fraction(low), Fraction(0))], low, high)
