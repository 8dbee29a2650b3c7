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
from estimators._laws import ExactLaw, law_of
from estimators._types import Seed


class Ciphertext(int):
    """An integer that prints in hexadecimal, as Python refuses to print a long one in decimal."""

    def __repr__(self) -> str:
        return hex(self)


@dataclass(frozen=True, kw_only=True)
class Encrypermute:
    """Hide t points under a one-time pad: the rank r of the order of the k points before them.

    The output is (m + r) mod k!, with m those t points read as one integer. If the n points are not
    distinct, it is a uniform number below k!. By default t = floor(k log_n(k) / 20), at most n - k,
    and a point has ceil(5 log2 n) bits. `pad=False` leaves r out, which makes a control.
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
        """Return the output, a number below k!."""
        return self._publish(checked_points(points, self.n, self.bits), rng)

    def decode(self, known: Sequence[int], output: int) -> list[int]:
        """Return the t hidden points, given the k points before them."""
        key = checked_points(known, self.k, self.bits)
        return self._reveal(output, self._pad(key))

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


def dependence_law(algorithm: Encrypermute) -> ExactLaw:
    """Enumerate Claim 3.2 on a tiny domain.

    For each set of n distinct points, the law has one atom: the total variation distance between
    uniform and the output's law over the n! orders of the set.
    """
    outputs, distances = algorithm._modulus, []
    for points in itertools.combinations(range(2**algorithm.bits), algorithm.n):
        seen = Counter(algorithm._publish(order, None) for order in itertools.permutations(points))
        shares = (Fraction(count, seen.total()) for count in seen.values())
        distances.append(
            sum((max(Fraction(0), s - Fraction(1, outputs)) for s in shares), Fraction(0))
        )
    return law_of([(distance, Fraction(1, len(distances))) for distance in distances], 0, 1)
