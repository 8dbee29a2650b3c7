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
    """A leaderboard that reports a new loss only when it is a clear improvement.

    Each query is the loss of a submission. The Ladder releases its sample mean only if that is
    below the last released loss by more than s / sqrt(n). Here s is the standard deviation of the
    two submissions' difference over the sample's points. Otherwise it repeats the last released
    loss.

    This is the parameter-free Ladder of Blum and Hardt (ICML 2015).

    Examples
    --------
    >>> ladder, rng = Ladder(), np.random.default_rng(0)
    >>> submissions = np.array([[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]], dtype=float)
    >>> [ladder.answer(Query(losses, j), rng) for j, losses in enumerate(submissions)]
    [0.5, 0.5, 0.0]
    """

    _released: float = field(default=math.inf, init=False, repr=False)
    _leader: Array | float = field(default=0.0, init=False, repr=False)

    def answer(self, query: Query, rng: np.random.Generator) -> float:
        """Score one submission, and remember it if it takes the lead.

        Parameters
        ----------
        query : Query
            The submission's loss at each point of the sample.
        rng : Generator
            The mechanism's source of randomness. It is not used here.

        Returns
        -------
        float
            The last released loss, which is this submission's if it is the first or a clear
            improvement.
        """
        loss, n = float(query.values.mean()), len(query.values)
        if loss < self._released:
            margin = np.std(query.values - self._leader, ddof=min(1, n - 1)) / math.sqrt(n)
            if loss < self._released - margin:
                self._released, self._leader = loss, query.values
        return self._released


@dataclass(kw_only=True)
class RecordsLeaderboard:
    """A leaderboard that reveals a rounded loss only when it is the lowest so far.

    Every other answer is withheld, and so is every answer after the allowed number of records.
    `bounds.records_width` bounds the error of the revealed losses.

    Parameters
    ----------
    m : int
        Losses are rounded to multiples of 1 / m. A whole number from 1 to 2**53.
    records : int
        The most losses that are ever revealed, from 1 to 1e10.

    Examples
    --------
    >>> board, rng = RecordsLeaderboard(m=10, records=2), np.random.default_rng(0)
    >>> losses = [0.52, 0.49, 0.31, 0.1]
    >>> [board.answer(Query(np.array([loss]), j), rng) for j, loss in enumerate(losses)]
    [0.5, None, 0.3, None]
    """

    m: int
    records: int
    _revealed: list[float] = field(default_factory=list, init=False, repr=False)

    def __post_init__(self) -> None:
        whole("m", self.m, 1, FINEST_GRID)
        whole("records", self.records, 1, MOST_ROUNDS)

    def answer(self, query: Query, rng: np.random.Generator) -> float | None:
        """Score one submission, and remember its loss if that is revealed.

        Parameters
        ----------
        query : Query
            The submission's loss at each point of the sample.
        rng : Generator
            The mechanism's source of randomness. It is not used here.

        Returns
        -------
        float or None
            The rounded loss, or None if it is withheld.
        """
        loss = RoundedMean(m=self.m).answer(query, rng)
        if len(self._revealed) >= self.records or loss >= min(self._revealed, default=math.inf):
            return None
        self._revealed.append(loss)
        return loss
