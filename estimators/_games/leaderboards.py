"""Mechanisms for a leaderboard: each query is a loss, and only improvements are revealed."""

import math
from dataclasses import dataclass, field

import numpy as np

from estimators._arguments import whole
from estimators._games.game import MOST_ROUNDS, Query
from estimators._games.mechanisms import FINEST_GRID, RoundedMean
from estimators._types import Array


@dataclass
class Ladder:
    """The parameter-free Ladder of Blum and Hardt (ICML 2015), for queries that are losses.

    It releases a new loss only if that is below the last released one by more than s / sqrt(n),
    where s is the standard deviation of their pointwise difference. Otherwise it repeats itself.
    """

    _released: float = field(default=math.inf, init=False, repr=False)
    _leader: Array | float = field(default=0.0, init=False, repr=False)

    def answer(self, query: Query, rng: np.random.Generator) -> float:
        loss, n = float(query.values.mean()), len(query.values)
        if loss < self._released:
            margin = np.std(query.values - self._leader, ddof=min(1, n - 1)) / math.sqrt(n)
            if loss < self._released - margin:
                self._released, self._leader = loss, query.values
        return self._released


@dataclass(kw_only=True)
class RecordsLeaderboard:
    """Reveal a loss, rounded to a multiple of 1 / m, only if it is the lowest so far.

    After `records` of those, and for every other query, the answer is withheld.
    """

    m: int
    records: int
    _revealed: list[float] = field(default_factory=list, init=False, repr=False)

    def __post_init__(self) -> None:
        whole("m", self.m, 1, FINEST_GRID)
        whole("records", self.records, 1, MOST_ROUNDS)

    def answer(self, query: Query, rng: np.random.Generator) -> float | None:
        loss = RoundedMean(m=self.m).answer(query, rng)
        if len(self._revealed) >= self.records or loss >= min(self._revealed, default=math.inf):
            return None
        self._revealed.append(loss)
        return loss
