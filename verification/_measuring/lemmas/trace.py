"""The sum in Lemma 2 of docs/race.md, in rational arithmetic, and laws that make it large.

Each of n bits has a law p_i(. | x) that depends on the other bits. The trace is the sum over x of
the product over i of p_i(x_i | x). It is 1 when no law depends on anything.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from verification._measuring.lemmas.functions import Fractions
from verification._measuring.lemmas.lipschitz import best_response, neighbours, on_grid


@dataclass(frozen=True, eq=False)
class BitLaws:
    """p_i(1 | x) as `ones[i][x without x_i]`, so that it cannot depend on x_i; n is at least 2."""

    ones: Fractions

    def __post_init__(self) -> None:
        if self.n < 2 or self.ones.shape != (self.n, *[2] * (self.n - 1)):
            raise ValueError(f"ones must have the shape (n, 2, ..., 2), got {self.ones.shape}")
        if self.ones.min() < 0 or self.ones.max() > 1:
            raise ValueError("ones must be chances, from 0 to 1")

    @classmethod
    def linear(cls, n: int, y: Fraction) -> Self:
        """Return p_i(1 | x) = 1/2 + (y / 2n) times the sum over j != i of (2 x_j - 1); y <= 1."""
        lead = (2 * np.indices((2,) * (n - 1)).sum(axis=0) - (n - 1)).astype(object)
        return cls(np.stack([(1 + lead * y / n) / 2] * n))

    @classmethod
    def optimised(cls, n: int, y: Fraction, starts: int, seed: int) -> Self:
        """Search for the largest trace at an influence of at most y, from seeded random starts.

        The trace is linear in each p_i, so a linear program finds the best p_i given the others.
        The search ends at a local maximum. It does not start from `linear`.
        """
        rng, limit = np.random.default_rng(seed), y / n
        pairs = neighbours(list(np.ndindex((2,) * (n - 1))), symmetric=False)
        found = []
        for _ in range(starts):
            ones, before = rng.random((n, *[2] * (n - 1))), -1.0
            for _ in range(30):
                for i in range(n):
                    slope = np.diff(_product(ones, skip=i), axis=i).ravel()
                    ones[i].flat = best_response(slope, pairs, float(limit))
                after = _product(ones).sum()
                if abs(after - before) < 1e-12:
                    break
                before = after
            exact = np.stack([on_grid(law.ravel(), pairs, limit) for law in ones])
            found.append(cls(exact.reshape(ones.shape)))
        return max(found, key=lambda laws: laws.trace())

    @property
    def n(self) -> int:
        return self.ones.ndim

    def influence(self) -> Fraction:
        """Return the lemma's y: n times the most that a flip of one bit moves another's law."""
        moves = (np.abs(np.diff(self.ones, axis=axis)).max() for axis in range(1, self.n))
        return self.n * Fraction(max(moves))

    def trace(self) -> Fraction:
        """Return the sum, by enumerating every x."""
        return Fraction(_product(self.ones).sum())


def _product(ones: NDArray[Any], skip: int | None = None) -> NDArray[Any]:
    """Return, for each x, the product of p_i(x_i | x) over every i but `skip`."""
    product = np.ones((2,) * len(ones), ones.dtype)
    for i, law in enumerate(ones):
        if i != skip:
            product = product * np.stack([1 - law, law], axis=i)
    return product


def linear_trace(n: int, y: Fraction) -> Fraction:
    """Return the trace of `BitLaws.linear` for any n, by grouping the x by their number of ones.

    As n grows it tends to exp(-y) / (1 - y).
    """
    total = Fraction(0)
    for ones in range(n + 1):
        lead = 2 * ones - n
        one, zero = (1 + y * (lead - 1) / n) / 2, (1 - y * (lead + 1) / n) / 2
        total += math.comb(n, ones) * one**ones * zero ** (n - ones)
    return total
