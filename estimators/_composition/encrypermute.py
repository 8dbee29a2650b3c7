"""Encrypermute, Algorithm 4 of Nissim et al. (2018), in exact integers."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from estimators._arguments import whole
from estimators._composition.points import (
    MOST_POINTS,
    checked_points,
    join,
    order_rank,
    point_bits,
    random_below,
    split,
)
from estimators._laws import ExactLaw
from estimators._types import Seed

_MOST_ORDERS = 10**6


class Ciphertext(int):
    """An integer that prints in hexadecimal, as Python refuses to print a long one in decimal."""

    def __repr__(self) -> str:
        return hex(self)


@dataclass(frozen=True, kw_only=True)
class Encrypermute:
    """An algorithm that publishes some sample points, encrypted by the order of others.

    The first k points of a sample of distinct points are in one of k! orders, all equally likely.
    The rank r of that order serves as a one-time pad. With m the next t points read as one integer,
    the output is

        (m + r) mod k!

    If the n points are not distinct, the output is a uniform number below k!. Alone, the output
    gives no way to overfit, but anyone who knows the first k points can decode t more. This is
    Algorithm 4 of Nissim, Smith, Steinke, Stemmer and Ullman (2018).

    Parameters
    ----------
    n : int
        The number of points in the sample, from 2 to 100,000.
    k : int
        The number of points whose order is the key, from 1 to n - 1.
    t : int, default 0
        The number of points to hide, from 1 to n - k. They must fit: 2**(bits t) <= k!. The value 0
        chooses the paper's floor(k log_n(k) / 20), capped at n - k, which must then be at least 1.
    bits : int, default 0
        The length of a point, from 1 to 10,000. The value 0 chooses ceil(5 log2 n).
    pad : bool, default True
        Whether to add r. False publishes m in the clear, which makes a control: a broken version
        that a test should catch.

    Examples
    --------
    >>> algorithm = Encrypermute(n=5, k=4, t=1, bits=3)
    >>> output = algorithm.publish([6, 1, 4, 2, 7])
    >>> algorithm.decode([6, 1, 4, 2], output)
    [7]
    """

    n: int
    k: int
    t: int = 0
    bits: int = 0
    pad: bool = True

    def __post_init__(self) -> None:
        n = whole("n", self.n, 2, MOST_POINTS)
        k = whole("k", self.k, 1, n - 1)
        t = whole("t", self.t, 0, n - k) or hidden_points(n, k)
        bits = whole("bits", self.bits, 0, 10**4) or point_bits(n)
        for name, value in {"n": n, "k": k, "t": t, "bits": bits}.items():
            object.__setattr__(self, name, value)
        if not t:
            least = next((f"k = {j}" for j in range(k, n) if hidden_points(n, j)), "n = 22")
            raise ValueError(
                f"k = {k} hides no point at n = {n:,}; the smallest that works is {least}"
            )
        if bits * t >= self._modulus.bit_length():
            raise ValueError(f"{t} points of {bits} bits do not fit below k! for k = {k}")

    def publish(self, points: Sequence[int], rng: Seed = None) -> int:
        """Run the algorithm on a sample.

        Parameters
        ----------
        points : sequence of int
            The sample, in order: n integers from 0 to 2**bits - 1.
        rng : int, SeedSequence, Generator or None, optional
            The source of randomness, or a seed for one. It is used only if two points are equal.

        Returns
        -------
        int
            The output, from 0 to k! - 1. Its repr is hexadecimal, as it can be very long.
        """
        return self._publish(checked_points(points, self.n, self.bits), rng)

    def decode(self, known: Sequence[int], output: int) -> list[int]:
        """Recover the hidden points from the output and the k points before them.

        Parameters
        ----------
        known : sequence of int
            The first k points of the sample, in order.
        output : int
            What `publish` returned.

        Returns
        -------
        list of int
            The t hidden points. They are right whenever the sample's points were distinct.
        """
        key = checked_points(known, self.k, self.bits)
        return self._reveal(output, self._pad(key))

    def dependence_law(self) -> ExactLaw:
        """Enumerate how much the output depends on the set of points (the paper's Claim 3.2).

        It tries every order of every set of n distinct points, so the domain must be tiny.

        Returns
        -------
        ExactLaw
            One atom for each set: the total variation distance between the uniform distribution and
            the output's over the n! orders of the set.
        """
        if self.n > 9 or self.bits > 20 or math.perm(2**self.bits, self.n) > _MOST_ORDERS:
            raise ValueError(f"there must be at most {_MOST_ORDERS:,} ordered samples to enumerate")
        outputs, distances = self._modulus, []
        for points in itertools.combinations(range(2**self.bits), self.n):
            seen = Counter(self._publish(order, None) for order in itertools.permutations(points))
            shares = (Fraction(count, seen.total()) for count in seen.values())
            distances.append(
                sum((max(Fraction(0), s - Fraction(1, outputs)) for s in shares), Fraction(0))
            )
        return ExactLaw.from_atoms(
            [(distance, Fraction(1, len(distances))) for distance in distances], 0, 1
        )

    def _publish(self, points: Sequence[int], rng: Seed) -> int:
        if len(set(points)) < self.n:
            return Ciphertext(random_below(self._modulus, rng))
        return self._hide(points, self._pad(points[: self.k]))

    def _hide(self, points: Sequence[int], pad: int) -> int:
        return Ciphertext((join(points[self.k : self.k + self.t], self.bits) + pad) % self._modulus)

    def _reveal(self, output: int, pad: int) -> list[int]:
        return split((output - pad) % self._modulus, self.t, self.bits)

    def _pad(self, key: Sequence[int]) -> int:
        return order_rank(key) if self.pad else 0

    @functools.cached_property
    def _modulus(self) -> int:
        return math.factorial(self.k)


def hidden_points(n: int, k: int) -> int:
    """Return floor(k log_n(k) / 20), at most n - k."""
    estimate = k * math.log(k) / math.log(n) / 20
    nearest = round(estimate)
    near_tie = abs(estimate - nearest) < 1e-6  # too close for floats, so integers decide
    rounded_up = k**k < n ** (20 * nearest) if near_tie else estimate < nearest
    t = nearest - 1 if rounded_up else nearest
    return min(t, n - k)
