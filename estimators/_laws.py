"""Discrete laws in integer arithmetic, and rigorous enclosures of their statistics."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estimators._arguments import between

BigIntegers: TypeAlias = NDArray[Any]  # of Python ints, which do not overflow


class Enclosure(NamedTuple):
    """Two fractions between which a true value is proved to lie.

    The statistics of an `ExactLaw` are enclosures. `float` gives the midpoint if the ends agree to
    a relative 1e-12 or an absolute 1e-30, and otherwise raises a ValueError.

    Attributes
    ----------
    low : Fraction
        The value is at least this.
    high : Fraction
        The value is at most this.

    Examples
    --------
    >>> float(Enclosure(Fraction(1, 4), Fraction(1, 4)))
    0.25
    >>> float(Enclosure(Fraction(1, 4), Fraction(1, 2)))
    Traceback (most recent call last):
    ValueError: the value is only known to be from 0.25 to 0.5; use .low and .high
    """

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
    """The distribution of a discrete variable X, in exact integer arithmetic.

    A witness's `law` method returns one. It puts a probability of at least `weights[i] / total` on
    the value `values[i] / unit`; such a pair is called an atom.

    The atoms need not add up to 1, because a binomial's far tails may be left out and weights may
    be rounded down. The rest of the mass is `omitted`. It lies somewhere in `support`, and every
    statistic is an `Enclosure` that allows for its worst placement. `abs(law)` is the law of the
    absolute value of X.

    Attributes
    ----------
    values : ndarray of int
        The numerators of the values, as Python integers.
    unit : int
        Their common denominator.
    weights : ndarray of int
        The numerators of the probabilities, as Python integers.
    total : int
        Their common denominator.
    support : tuple of two Fraction
        The ends of an interval in which X always lies.
    known_mean : Fraction or None
        The mean, if a closed form gives it. The atoms must bear it out.

    Examples
    --------
    >>> from estimators import Memorizer
    >>> law = Memorizer(n=2, gamma=0.5).law()  # the gap is 1/4, 1/2 or 3/4
    >>> law.mean().low, law.exceedance(0.5).low, law.omitted
    (Fraction(1, 2), Fraction(1, 4), Fraction(0, 1))
    """

    values: BigIntegers
    unit: int
    weights: BigIntegers
    total: int
    support: tuple[Fraction, Fraction]
    known_mean: Fraction | None = None

    @classmethod
    def from_atoms(
        cls,
        atoms: Iterable[tuple[float | Fraction, float | Fraction]],
        low: float | Fraction = -1,
        high: float | Fraction = 1,
    ) -> Self:
        """Build a law from its values and their probabilities.

        Parameters
        ----------
        atoms : iterable of (value, probability)
            A value may come more than once. A float stands for its exact binary value, so give a
            `Fraction` wherever rounding would matter. The probabilities may sum to less than 1,
            and the rest of the mass may then lie anywhere from `low` to `high`.
        low, high : float or Fraction, default -1 and 1
            The limits of every value.

        Returns
        -------
        ExactLaw

        Examples
        --------
        >>> coin = ExactLaw.from_atoms([(0, Fraction(2, 3)), (1, Fraction(1, 3))])
        >>> coin.mean().low
        Fraction(1, 3)
        """
        pairs = [(Fraction(value), Fraction(chance)) for value, chance in atoms]
        if not pairs:
            raise ValueError("atoms must hold at least one value with its probability")
        columns = []
        for fractions in zip(*pairs, strict=True):
            common = math.lcm(*(fraction.denominator for fraction in fractions))
            columns.append((np.array([int(f * common) for f in fractions], dtype=object), common))
        (values, unit), (weights, total) = columns
        for value, chance in pairs:
            if not low <= value <= high or chance < 0:
                raise ValueError(
                    f"atoms must have values from {float(low):g} to {float(high):g} and "
                    f"probabilities from 0, got ({float(value):g}, {float(chance):g})"
                )
        if (excess := Fraction(weights.sum(), total) - 1) > 0:
            raise ValueError(
                f"the probabilities sum to more than 1, by {float(excess):.3g}; "
                "give them as Fractions if that is rounding"
            )
        return cls(values, unit, weights, total, (Fraction(low), Fraction(high)))

    @cached_property
    def omitted(self) -> Fraction:
        """The probability that the atoms do not account for, as a fraction."""
        return 1 - Fraction(self.weights.sum(), self.total)

    def mean(self) -> Enclosure:
        """Enclose the mean, E[X].

        Returns
        -------
        Enclosure
            Two fractions with the value between them. Both are `known_mean`, if that is given.

        Raises
        ------
        ArithmeticError
            If the atoms contradict `known_mean`.
        """
        summed = self._expectation(self.values, self.unit, *self.support)
        if self.known_mean is None:
            return summed
        if not summed.low <= self.known_mean <= summed.high:
            raise ArithmeticError(f"the atoms contradict the mean {float(self.known_mean)}")
        return Enclosure(self.known_mean, self.known_mean)

    def abs_mean(self) -> Enclosure:
        """Enclose the mean of the absolute value of X.

        Returns
        -------
        Enclosure
            Two fractions with the value between them.
        """
        return abs(self).mean()

    def second_moment(self) -> Enclosure:
        """Enclose the mean square, E[X**2].

        Returns
        -------
        Enclosure
            Two fractions with the value between them.
        """
        return self._second_moment

    def exceedance(self, threshold: float) -> Enclosure:
        """Enclose the probability P(X > threshold).

        Parameters
        ----------
        threshold : float
            The value that X must strictly exceed. Any finite number.

        Returns
        -------
        Enclosure
            Two fractions with the probability between them.
        """
        values, at_or_above = self._sorted
        limit = np.array(math.floor(Fraction(threshold) * self.unit), dtype=object)
        above = len(values) - int(np.searchsorted(values[::-1], limit, side="right"))
        known = Fraction(at_or_above[above - 1] if above else 0, self.total)
        omitted_may_exceed = self.support[1] > threshold
        return Enclosure(known, known + self.omitted if omitted_may_exceed else known)

    def quantile(self, delta: float) -> Enclosure:
        """Enclose the 1 - delta quantile, which is the least t with P(X > t) <= delta.

        Parameters
        ----------
        delta : float
            The probability that is allowed above the quantile, from 0 to 1.

        Returns
        -------
        Enclosure
            Two fractions with the quantile between them.
        """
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
