"""Algorithm 2 of Nissim et al. (2018), round by round, and the lemma that it rests on."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from estimators._arguments import between, positive, whole
from estimators._games.game import MOST_ROUNDS, Queries
from estimators._games.uniform import LARGEST_DOMAIN, UniformPopulation
from estimators._laws import ExactLaw, law_of
from estimators._types import Array


@dataclass(frozen=True, kw_only=True)
class FingerprintingAnalyst:
    """Ask k random queries, and score each element by its correlation with the answers' errors.

    The population is uniform on ceil(8 n / eps) elements. An element whose score passes tau - 1 in
    size is accused, and left out from then on. The last query is score / tau, as printed, or the
    score's sign if `sharpened`. `threshold` replaces the paper's tau.
    """

    eps: float
    k: int
    sharpened: bool = False
    threshold: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "eps", between("eps", positive("eps", self.eps), 0, 1))
        object.__setattr__(self, "k", whole("k", self.k, 1, MOST_ROUNDS))
        if self.threshold is not None:
            between("threshold", self.threshold, 1, math.inf)

    @property
    def tau(self) -> float:
        """9 eps sqrt(2 k ln(96 / eps)) + 1, unless `threshold` is given."""
        return self.threshold or 9 * self.eps * math.sqrt(2 * self.k * math.log(96 / self.eps)) + 1

    def population(self, n: int, rng: np.random.Generator | None = None) -> UniformPopulation:
        size = math.ceil(8 * n / Fraction(repr(self.eps)))  # so that 0.3 means 3/10
        if size > LARGEST_DOMAIN:
            raise ValueError(f"8 n / eps must be at most {LARGEST_DOMAIN:,}, got {size:,}")
        return UniformPopulation(size)

    def queries(self, population: UniformPopulation, rng: np.random.Generator) -> Queries:
        scores, free = np.zeros(population.size), np.ones(population.size, bool)
        for _ in range(self.k):
            p = rng.random()
            query = (rng.random(population.size) < p) & free
            answer = yield query
            if answer is not None:
                scores += min(max(answer - p, -3 * self.eps), 3 * self.eps) * (query - p) * free
                free &= np.abs(scores) <= self.tau - 1
        return self._last_query(scores)

    def _last_query(self, scores: Array) -> Array:
        # The clip acts only if eps > 1/3 and answers leave [0, 1]: see Claim 2.4.
        return np.sign(scores) if self.sharpened else np.clip(scores / self.tau, -1, 1)


def fingerprinting_law(m: int) -> ExactLaw:
    """Return a law whose mean is the least value, over f, of the Fingerprinting Lemma's left side.

    That side is E[(f(x) - p) sum(x_i - p) + |f(x) - mean(x)|], for p uniform and m coins of bias
    p. The number c of heads is uniform, and the law's atoms are the least value given c.

    >>> fingerprinting_law(7).mean().low
    Fraction(1, 6)
    """
    m = whole("m", m, 1, 10**5)
    atoms = []
    for c in range(m + 1):
        first = Fraction(c + 1, m + 2)  # the moments of p given c
        second = first * Fraction(c + 2, m + 3)
        # The expression is linear in f on each side of c / m, so one of three points is least.
        atoms.append(
            min(
                f * (c - m * first) - c * first + m * second + abs(f - Fraction(c, m))
                for f in (Fraction(0), Fraction(c, m), Fraction(1))
            )
        )
    return law_of([(atom, Fraction(1, m + 1)) for atom in atoms], -m, m + 1)
