"""Algorithm 2 of Nissim et al. (2018), round by round, and the lemma that it rests on."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from estimators._arguments import between, positive, whole
from estimators._games.game import MOST_ROUNDS, Queries
from estimators._games.uniform import LARGEST_DOMAIN, UniformPopulation
from estimators._laws import ExactLaw
from estimators._types import Array


@dataclass(frozen=True, kw_only=True)
class FingerprintingAnalyst:
    """An analyst that works out which elements are in the sample, and then overfits to them.

    The population is uniform on ceil(8 n / eps) elements. In each of k rounds the analyst draws p
    uniformly from [0, 1], and asks a query that is 1 on each element with probability p and
    otherwise 0. It scores each element by how its values correlate with the answers' deviations
    from p. Elements of the sample tend to gain.

    An element whose score passes `tau` - 1 in absolute value is accused, and is left out from then
    on. The last query is made from the scores, and is not answered. This is Algorithm 2 of Nissim,
    Smith, Steinke, Stemmer and Ullman (2018).

    Parameters
    ----------
    eps : float
        The accuracy that the attack is meant to defeat. Positive, and at most 1.
    k : int
        The number of rounds, from 1 to 1e10.
    sharpened : bool, default False
        If False, the last query is score / tau, as in the paper. If True, it is the sign of the
        score, which overfits after far fewer rounds.
    threshold : float, optional
        A value of tau to use in place of the paper's. Finite, and at least 1.

    See Also
    --------
    fingerprinting_attack : The same game, compiled, for the mechanisms that it supports.

    Examples
    --------
    >>> from estimators import SampleMean, play
    >>> analyst = FingerprintingAnalyst(eps=0.2, k=200, sharpened=True)
    >>> play(SampleMean(), analyst, n=200, rng=0).overfit > 0.2
    True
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
        """The scale of the scores: `threshold`, or else 9 eps sqrt(2 k ln(96 / eps)) + 1."""
        return self.threshold or 9 * self.eps * math.sqrt(2 * self.k * math.log(96 / self.eps)) + 1

    def population(self, n: int, rng: np.random.Generator | None = None) -> UniformPopulation:
        """Choose the uniform distribution on ceil(8 n / eps) elements.

        Parameters
        ----------
        n : int
            The number of points that the sample will have. 8 n / eps is at most 1e8.
        rng : Generator, optional
            The analyst's source of randomness. It is not used here.

        Returns
        -------
        UniformPopulation
            The distribution, for `play` to draw from.
        """
        size = math.ceil(8 * n / Fraction(repr(self.eps)))  # so that 0.3 means 3/10
        if size > LARGEST_DOMAIN:
            raise ValueError(f"8 n / eps must be at most {LARGEST_DOMAIN:,}, got {size:,}")
        return UniformPopulation(size)

    def queries(self, population: UniformPopulation, rng: np.random.Generator) -> Queries:
        """Ask the k random queries, and return the last one, which is made from the scores.

        The generator is sent each answer. A withheld answer changes no score.

        Parameters
        ----------
        population : UniformPopulation
            What the method `population` returned.
        rng : Generator
            The analyst's source of randomness.

        Yields
        ------
        ndarray of bool
            The query's value on each element. It is False on the accused ones.
        """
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
    """Compute exactly the least value of the left side of the Fingerprinting Lemma.

    Draw p uniformly from [0, 1], and then m coins x_i that are 1 with probability p. Lemma 2.8 of
    Nissim, Smith, Steinke, Stemmer and Ullman (2018) says that every function f into [0, 1] has

        E[(f(x) - p) sum(x_i - p) + |f(x) - mean(x)|] >= 1/12

    So an accurate answer must be correlated with the sample. This function minimises the left side
    over f, separately for each number c of coins that are 1. The least value is 1/6 for every m.
    That constant is derived for gapcheck, and no person has refereed it. The proof is in
    docs/derivations.md.

    Parameters
    ----------
    m : int
        The number of coins, from 1 to 100,000.

    Returns
    -------
    ExactLaw
        A law whose mean is the least value. It has one atom for each c from 0 to m, all equally
        likely, which is the least conditional expectation given c.

    Examples
    --------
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
    return ExactLaw.from_atoms([(atom, Fraction(1, m + 1)) for atom in atoms], -m, m + 1)
