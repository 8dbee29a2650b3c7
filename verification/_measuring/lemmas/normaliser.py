"""The quantity Z that the race theorems bound, and a direct search for its maximum.

With theta = lam / n and N(S) = E_z exp(-theta M(S, z)), Z = E[exp(-lam empirical risk) / N(S)**n].
The search runs in floats. What it finds is rounded to rationals, and then checked exactly.
"""

import decimal
import functools
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from estimators import Enclosure
from verification._arguments import between, whole
from verification._measuring.lemmas.functions import Fractions
from verification._measuring.lemmas.lipschitz import best_response, neighbours, on_grid
from verification._types import Array, Rows

_MOST_SAMPLES = 2000
_ROUNDS = 25
_UNIT = 2**128  # each sample's share of Z is rounded outwards to a multiple of 1 / _UNIT


@dataclass(frozen=True)
class Domain:
    """The samples of n from `points` points: sequences, or multisets if `symmetric`."""

    n: int
    points: int
    symmetric: bool

    def __post_init__(self) -> None:
        n, points = whole("n", self.n, 1, 500), whole("points", self.points, 2, 100)
        size = math.comb(n + points - 1, n) if self.symmetric else points**n
        if size > _MOST_SAMPLES:
            raise ValueError(f"n and points must give at most {_MOST_SAMPLES} samples, got {size}")

    @functools.cached_property
    def samples(self) -> list[tuple[int, ...]]:
        if self.symmetric:
            return list(itertools.combinations_with_replacement(range(self.points), self.n))
        return list(itertools.product(range(self.points), repeat=self.n))

    @functools.cached_property
    def counts(self) -> Rows:
        """How often each sample holds each point."""
        return np.array([np.bincount(sample, minlength=self.points) for sample in self.samples])

    @functools.cached_property
    def orderings(self) -> list[int]:
        """How many sequences each sample stands for."""
        if not self.symmetric:
            return [1] * len(self.samples)
        repeats = (math.prod(map(math.factorial, Counter(s).values())) for s in self.samples)
        return [math.factorial(self.n) // repeat for repeat in repeats]

    @functools.cached_property
    def pairs(self) -> Rows:
        return neighbours(self.samples, symmetric=self.symmetric)


@dataclass(frozen=True, eq=False)
class ListedFunction:
    """M(S, z) as `losses[index of S in domain.samples, z]`, with z drawn by `chances`."""

    domain: Domain
    losses: Fractions
    chances: Fractions

    @functools.cached_property
    def stability(self) -> Fraction:
        """The exact gamma, over every pair of neighbouring samples and every z."""
        one, other = self.domain.pairs
        return Fraction(np.abs(self.losses[one] - self.losses[other]).max())

    def normaliser(self, lam: Fraction) -> Enclosure:
        """Enclose Z, to about 30 digits. It is irrational, and only `exp` is not exact."""
        n, low, high = self.domain.n, 0, 0
        rows = zip(self.losses, self.domain.counts.tolist(), self.domain.orderings, strict=True)
        for losses, counts, orderings in rows:
            least, most = (
                self.chances * np.array(ends)
                for ends in zip(*(_exp(-lam * loss / n) for loss in losses), strict=True)
            )
            scale = orderings * _UNIT
            low += scale * math.prod(map(pow, least, counts)) // most.sum() ** n
            high += scale * math.prod(map(pow, most, counts)) // least.sum() ** n + 1
        return Enclosure(Fraction(low, _UNIT), Fraction(high, _UNIT))


def _exp(x: Fraction) -> Enclosure:
    """Enclose exp(x), for |x| below 1e4. `decimal` rounds the quotient and `exp` correctly."""
    if abs(x) >= 10**4:
        raise ValueError("lam must be below 10,000 n")
    context = decimal.Context(prec=42)
    value = Fraction(context.exp(context.divide(x.numerator, x.denominator)))
    return Enclosure(value - value / 10**36, value + value / 10**36)


def largest_normaliser(
    domain: Domain, gamma: Fraction, lam: Fraction, *, starts: int, seed: int
) -> ListedFunction:
    """Search the gamma-stable functions into [0, 1], and the laws of z, for the largest Z.

    This is the best of `starts` local maxima, so its Z is only a lower bound on the largest. With
    gamma at most 1 / n the range does not bind, and the largest Z depends on lam gamma alone.
    """
    limit, theta = between("gamma", float(gamma), 1e-6, 1), float(lam) / domain.n
    between("lam", float(lam), 0, 100 * domain.n)
    rng = np.random.default_rng(seed)
    climbs = [_climb(domain, limit, theta, rng) for _ in range(whole("starts", starts, 1, 10**4))]
    _, losses, logits = max(climbs, key=lambda climb: climb[0])
    weights = np.ceil(np.exp(logits - logits.max()) * 2**16).astype(np.int64).astype(object)
    exact = np.stack([on_grid(column, domain.pairs, gamma) for column in losses.T], axis=1)
    return ListedFunction(domain, exact, weights * Fraction(1, weights.sum()))


def _climb(
    domain: Domain, gamma: float, theta: float, rng: np.random.Generator
) -> tuple[float, Array, Array]:
    """Alternate Frank-Wolfe steps in the losses with gradient steps in the logits of z's law."""
    log_orderings = np.array([math.log(count) for count in domain.orderings])

    def measure(losses: Array, logits: Array) -> tuple[float, Array]:
        """Return Z, and its gradient in logits - theta losses."""
        scores = logits - theta * losses
        log_tilted = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
        shares = np.exp(log_orderings + (domain.counts * log_tilted).sum(axis=1))
        return shares.sum(), shares[:, None] * (domain.counts - domain.n * np.exp(log_tilted))

    def respond(slopes: Array) -> Array:
        return np.stack([best_response(slope, domain.pairs, gamma) for slope in slopes.T], axis=1)

    losses, logits = respond(rng.normal(size=domain.counts.shape)), np.zeros(domain.points)
    sizes, before = np.append(0, 0.5 ** np.arange(12)), 0.0
    for _ in range(_ROUNDS):
        towards = respond(-measure(losses, logits)[1]) - losses
        tried = [measure(losses + size * towards, logits)[0] for size in sizes]
        losses = losses + sizes[np.argmax(tried)] * towards
        for _ in range(5):
            towards = measure(losses, logits)[1].sum(axis=0)
            towards /= max(np.abs(towards).max(), 1e-12)
            tried = [measure(losses, logits + size * towards)[0] for size in sizes]
            logits = logits + sizes[np.argmax(tried)] * towards
        after = measure(losses, logits)[0]
        if after < before * (1 + 1e-7):
            break
        before = after
    return after, losses, logits
