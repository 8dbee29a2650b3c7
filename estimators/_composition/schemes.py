"""The compositions of Theorems 1.4 and 1.5, each with a decoder that sees only their outputs."""

import functools
import hashlib
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from estimators._arguments import between, generator_of, whole
from estimators._composition.encrypermute import Ciphertext, Encrypermute, hidden_points
from estimators._composition.points import (
    MOST_POINTS,
    Order,
    checked_points,
    join,
    order_rank,
    point_bits,
    random_below,
    split,
)
from estimators._types import Seed

_KEY_POINTS = 35  # the least k with k! >= 2**128


@dataclass(frozen=True)
class Outputs:
    """All that a composition publishes about a sample.

    The `publish` method of `Composition` or `TwoAlgorithmComposition` returns one, and its `decode`
    method turns that back into the sample.

    Attributes
    ----------
    prefix : tuple of int
        The first points of the sample, in the clear.
    ciphertexts : tuple of int
        One number from each of the other algorithms.

    Examples
    --------
    >>> from estimators import random_points
    >>> outputs = Composition(n=4096).publish(random_points(4096, rng=0))
    >>> len(outputs.prefix), len(outputs.ciphertexts)
    (64, 131)
    """

    prefix: tuple[int, ...]
    ciphertexts: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class _Scheme(ABC):
    n: int
    alpha: float = 0.5

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", whole("n", self.n, 1, MOST_POINTS))
        between("alpha", self.alpha, 0.1, 0.9)
        if not self._works(self.n):
            raise ValueError(self._too_small())

    @property
    def prefix_length(self) -> int:
        """The number of points that are published in the clear, ceil(n**alpha)."""
        return _prefix_length(self.n, self._exponent)

    @property
    def bits(self) -> int:
        """The length of a point in bits, ceil(5 log2 n)."""
        return point_bits(self.n)

    def publish(self, points: Sequence[int], rng: Seed = None) -> Outputs:
        """Run every algorithm of the composition on a sample.

        Parameters
        ----------
        points : sequence of int
            The sample, in order: n integers from 0 to 2**bits - 1, as from `random_points`.
        rng : int, SeedSequence, Generator or None, optional
            The source of randomness, or a seed for one. It is used only if two points are equal.

        Returns
        -------
        Outputs
            The prefix and the ciphertexts.
        """
        exact = checked_points(points, self.n, self.bits)
        prefix = tuple(exact[: self.prefix_length])
        return Outputs(prefix, tuple(self._encrypt(exact, generator_of(rng))))

    def decode(self, outputs: Outputs) -> list[int]:
        """Recover the whole sample from the published outputs alone.

        Parameters
        ----------
        outputs : Outputs
            What `publish` returned.

        Returns
        -------
        list of int
            The n points, in order. They are right whenever the sample's points were distinct.
        """
        prefix = checked_points(outputs.prefix, self.prefix_length, self.bits)
        return self._decrypt(prefix, outputs.ciphertexts)

    @property
    def _exponent(self) -> Fraction:
        return Fraction(self.alpha).limit_denominator(1000)

    def _too_small(self) -> str:
        # Each length of the prefix has its best chance at the first n that gives it.
        sizes = filter(self._works, (_first_size(m, self._exponent) for m in itertools.count(2)))
        smallest = next(sizes)
        message = (
            f"n = {self.n:,} gives too short a prefix at alpha = {self.alpha:g}; "
            f"the smallest n that works is {smallest:,}"
        )
        if smallest < self.n:  # a few larger sizes fail again, until the prefix next grows
            message += f", and the next above yours is {next(s for s in sizes if s > self.n):,}"
        if smallest > MOST_POINTS:
            message += ", which is past the limit; raise alpha"
        return message

    @abstractmethod
    def _works(self, n: int) -> bool: ...

    @abstractmethod
    def _encrypt(self, points: list[int], rng: np.random.Generator) -> list[int]: ...

    @abstractmethod
    def _decrypt(self, prefix: list[int], ciphertexts: Sequence[int]) -> list[int]: ...


class Composition(_Scheme):
    """Algorithms that each generalize alone, but together reveal the whole sample.

    The first publishes a prefix of the sample. Each of the others is a copy of `Encrypermute`,
    whose key is the order of the k points that the earlier outputs have given away. It hides t
    more, so the next copy has k + t in place of k. Someone who sees all the outputs can decode
    every point, and so write a query that overfits.

    This is the construction for Theorems 1.4 and 3.1 of Nissim, Smith, Steinke, Stemmer and Ullman
    (2018).

    Parameters
    ----------
    n : int
        The number of points in the sample, at most 100,000. It must be large enough for the first
        copy to hide a point; if it is not, the error names a size that works.
    alpha : float, default 0.5
        The exponent that sets the prefix's length, ceil(n**alpha). From 0.1 to 0.9.

    Examples
    --------
    >>> from estimators import random_points
    >>> scheme, points = Composition(n=4096), random_points(4096, rng=0)
    >>> len(scheme.copies), scheme.decode(scheme.publish(points)) == points
    (131, True)
    """

    @functools.cached_property
    def copies(self) -> tuple[Encrypermute, ...]:
        """The copies of `Encrypermute`, in the order in which they are decoded."""
        copies = [Encrypermute(n=self.n, k=self.prefix_length)]
        while (revealed := copies[-1].k + copies[-1].t) < self.n:
            copies.append(Encrypermute(n=self.n, k=revealed))
        return tuple(copies)

    def _works(self, n: int) -> bool:
        return n > 1 and hidden_points(n, _prefix_length(n, self._exponent)) >= 1

    def _encrypt(self, points: list[int], rng: np.random.Generator) -> list[int]:
        if len(set(points)) < self.n:
            return [copy._publish(points, rng) for copy in self.copies]
        # Each copy's rank extends the last one's, which spares computing it afresh.
        order, starts = Order(), [0, *(copy.k for copy in self.copies)]
        return [
            c._hide(points, order.extend(points[i : c.k]))
            for i, c in zip(starts, self.copies, strict=False)
        ]

    def _decrypt(self, prefix: list[int], ciphertexts: Sequence[int]) -> list[int]:
        if len(ciphertexts) != len(self.copies):
            raise ValueError(
                f"there must be {len(self.copies)} ciphertexts, got {len(ciphertexts)}"
            )
        order, parts = Order(), [prefix]
        for copy, output in zip(self.copies, ciphertexts, strict=True):
            parts.append(copy._reveal(output, order.extend(parts[-1])))
        return [point for part in parts for point in part]


class TwoAlgorithmComposition(_Scheme):
    """Two algorithms that together reveal the whole sample.

    The first publishes a prefix of the sample. The second publishes the other points, encrypted
    under the rank of the prefix's order. The cipher's stream is SHAKE-128 of that rank.

    This illustrates Theorem 1.5 of Nissim, Smith, Steinke, Stemmer and Ullman (2018). The
    conference paper omits its construction, and this one is a reconstruction. The decryption can be
    checked; that the ciphertext alone hides the points is assumed.

    Parameters
    ----------
    n : int
        The number of points in the sample, at most 100,000. The prefix must be shorter than the
        sample, and needs at least 35 points for a key of 128 bits.
    alpha : float, default 0.5
        The exponent that sets the prefix's length, ceil(n**alpha). From 0.1 to 0.9.

    Examples
    --------
    >>> from estimators import random_points
    >>> scheme, points = TwoAlgorithmComposition(n=2000), random_points(2000, rng=0)
    >>> scheme.prefix_length, scheme.decode(scheme.publish(points)) == points
    (45, True)
    """

    def _works(self, n: int) -> bool:
        return _KEY_POINTS <= _prefix_length(n, self._exponent) < n

    def _encrypt(self, points: list[int], rng: np.random.Generator) -> list[int]:
        prefix, rest = points[: self.prefix_length], points[self.prefix_length :]
        if len(set(points)) < self.n:
            return [Ciphertext(random_below(1 << len(rest) * self.bits, rng))]
        return [Ciphertext(join(rest, self.bits) ^ self._stream(prefix))]

    def _decrypt(self, prefix: list[int], ciphertexts: Sequence[int]) -> list[int]:
        if len(ciphertexts) != 1:
            raise ValueError(f"there must be 1 ciphertext, got {len(ciphertexts)}")
        return prefix + split(
            ciphertexts[0] ^ self._stream(prefix), self.n - len(prefix), self.bits
        )

    def _stream(self, prefix: list[int]) -> int:
        length = (self.n - len(prefix)) * self.bits
        stream = hashlib.shake_128(hex(order_rank(prefix)).encode()).digest(math.ceil(length / 8))
        return int.from_bytes(stream) & (1 << length) - 1


def _prefix_length(n: int, alpha: Fraction) -> int:
    return _root(n**alpha.numerator - 1, alpha.denominator) + 1


def _first_size(m: int, alpha: Fraction) -> int:
    """Return the least n whose prefix has at least m points."""
    return _root((m - 1) ** alpha.denominator, alpha.numerator) + 1


def _root(number: int, degree: int) -> int:
    """Return the integer part of a root, exactly."""
    root = 0
    for bit in reversed(range(number.bit_length() // degree + 1)):
        if (root | 1 << bit) ** degree <= number:
            root |= 1 << bit
    return root
