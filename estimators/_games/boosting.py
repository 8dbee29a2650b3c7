"""The leaderboard attack of Blum and Hardt (ICML 2015)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from estimators._arguments import whole
from estimators._games.game import Queries, Query

_MOST_BITS = 8 * 10**9


@dataclass(frozen=True)
class _Coins:
    """A point is its 0-1 loss under each of `count` random submissions: that many fair coins.

    A query is the majority vote of an odd number of them, so its true mean is 1/2.
    """

    count: int

    def draw(self, n: int, rng: np.random.Generator) -> tuple[NDArray[np.uint8], int]:
        if n * self.count > _MOST_BITS:
            raise ValueError(f"n k must be at most {_MOST_BITS:,}, got {n * self.count:,}")
        return rng.integers(256, size=(self.count, math.ceil(n / 8)), dtype=np.uint8), n

    def mean(self, query: Sequence[int]) -> float:
        return 0.5

    def show(
        self, query: Sequence[int], sample: tuple[NDArray[np.uint8], int], round: int | None
    ) -> Query:
        packed, n = sample
        votes = np.zeros(n, np.int32)
        for j in query:
            votes += np.unpackbits(packed[j], count=n)
        return Query((votes > len(query) // 2).astype(np.float64), round or 0, 0.5)


@dataclass(frozen=True, kw_only=True)
class BoostingAnalyst:
    """An analyst that climbs a leaderboard by combining lucky guesses.

    It submits k random label vectors, and then the majority vote of the lucky ones: k + 1 queries
    in all. Ties in the vote are broken at random. Every submission has a true loss of 1/2, so any
    progress on the leaderboard is overfitting. This is the attack of Blum and Hardt (ICML 2015).

    Parameters
    ----------
    k : int
        The number of random submissions, from 1 to 1e7. With a sample of n points, n (k + 1) is at
        most 8e9.
    records_only : bool, default False
        If False, the lucky submissions are those with a reported loss of at most 1/2. If True, they
        are those that lowered the best released loss, which is the form of the attack against the
        `Ladder`.
    vote : bool, default True
        Whether to submit the vote. If False it stops after the k random submissions, which are not
        adaptive.

    Examples
    --------
    >>> from estimators import SampleMean, play
    >>> result = play(SampleMean(), BoostingAnalyst(k=400), n=4000, rng=0)
    >>> result.true_mean, result.last_answer < 0.45
    (0.5, True)
    """

    k: int
    records_only: bool = False
    vote: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", whole("k", self.k, 1, 10**7))

    def population(self, n: int, rng: np.random.Generator) -> _Coins:
        """Choose a population in which each submission is wrong on each point by a fair coin.

        Parameters
        ----------
        n : int
            The number of points that the sample will have. It is not used here.
        rng : Generator
            The analyst's source of randomness. It is not used here.

        Returns
        -------
        population
            The distribution, for `play` to draw from.
        """
        return _Coins(self.k + 1)

    def queries(self, population: _Coins, rng: np.random.Generator) -> Queries:
        """Submit the random guesses, and then the vote. The generator is sent each reported loss.

        Parameters
        ----------
        population : object
            What the method `population` returned.
        rng : Generator
            The analyst's source of randomness. It is not used here, as the guesses are drawn with
            the sample.

        Yields
        ------
        list of int
            The indices of the guesses whose majority vote is submitted.
        """
        lucky, best = [], math.inf
        for j in range(self.k):
            loss = yield [j]
            if loss is None:
                continue
            is_lucky = loss < best if self.records_only else loss <= 0.5
            if is_lucky:
                lucky.append(j)
                best = loss
        if self.vote:
            yield lucky if len(lucky) % 2 else [*lucky, self.k]  # the spare coin breaks ties
