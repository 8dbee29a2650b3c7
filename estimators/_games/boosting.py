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
    """Submit k random label vectors, then the majority vote of the lucky ones: k + 1 queries.

    The lucky ones are those with a loss of at most 1/2 or, if `records_only`, those that lowered
    the best released loss, which is the form of the attack against the Ladder. Ties in the vote are
    broken at random. With `vote=False` it stops after the k queries, which are not adaptive.
    """

    k: int
    records_only: bool = False
    vote: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", whole("k", self.k, 1, 10**7))

    def population(self, n: int, rng: np.random.Generator) -> _Coins:
        return _Coins(self.k + 1)

    def queries(self, population: _Coins, rng: np.random.Generator) -> Queries:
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
