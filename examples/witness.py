"""Hold every built-in upper bound against a witness of your own.

Run it with `python examples/witness.py`.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from estimators import ExactLaw
from verification import check_contract, verify


@dataclass(frozen=True)
class ClippedLinear:
    """A point is a fair sign z, and M(S, z) = clip((1 − γzs)/2, 0, 1) for the sum s of S."""

    n: int
    gamma: float

    def draw(self, rng, size):
        return rng.choice([-1, 1], size)

    def value(self, sample, points):
        return np.clip((1 - self.gamma * points * sample.sum()) / 2, 0, 1)

    def law(self):
        """The true mean is 1/2, so the gap is |s| min(γ|s|, 1) / (2n)."""
        atoms = []
        for plus in range(self.n + 1):
            size = abs(2 * plus - self.n)
            gap = min(Fraction(self.gamma) * size, Fraction(1)) * size / (2 * self.n)
            atoms.append((gap, Fraction(math.comb(self.n, plus), 2**self.n)))
        return ExactLaw.from_atoms(atoms)


if __name__ == "__main__":
    check_contract(ClippedLinear(n=10, gamma=0.25))  # at a small n, a wrong law would show
    results = verify(witnesses=[ClippedLinear(n=1000, gamma=0.01)])
    print(results)
    raise SystemExit(1 if results.unexpected else 0)
