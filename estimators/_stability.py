"""Measured stability: the largest change in a loss that replacing one point is seen to make.

A search gives a lower bound on gamma. It can refute a declared gamma, and never feeds a guarantee.
"""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from estimators._arguments import generator_of, whole
from estimators._counts import counts_of
from estimators._gaps import AnyLearner, OrderedLearner, checked_size
from estimators._population import Population, checked_population, dense_population
from estimators._types import Array, Rows, Seed

_CANDIDATES = 32  # points tried at once as the one that differs
_MOVES = 12  # changes to the shared points that are tried at once
_MOST_SAMPLES = 10**5


@dataclass(frozen=True)
class StabilityWitness:
    """Two samples that differ in their last point, and the point whose loss that changes.

    `measure_stability` returns one. It shows that the learner is not gamma-stable for any gamma
    below `change`. Every point is given as the index of a row of `population.X`.

    Attributes
    ----------
    shared : tuple of (int, int)
        The n - 1 points that both samples have, as pairs (row, count).
    first : int
        The last point of one sample.
    second : int
        The last point of the other.
    point : int
        The point at which the two fits' losses are compared.
    change : float
        The absolute difference between those losses.

    Examples
    --------
    >>> from estimators import RegularizedERM
    >>> signs = Population.from_arrays([[1], [1]], [-1, 1])
    >>> learner = RegularizedERM(loss="linear", lam=0.5, radius=0.5)
    >>> witness = measure_stability(learner, signs, n=100, rng=0)
    >>> round(witness.change, 12), round(witness.replay(learner, signs), 12)
    (0.04, 0.04)
    """

    shared: tuple[tuple[int, int], ...]
    first: int
    second: int
    point: int
    change: float

    def replay(self, learner: AnyLearner, population: Population) -> float:
        """Fit both samples again, and return the change in the loss at `point`.

        Parameters
        ----------
        learner : learner
            The learner to fit. To confirm `change`, pass the one that was searched.
        population : Population
            The table whose rows the witness refers to.

        Returns
        -------
        float
            The absolute difference between the two losses.
        """
        shared = np.zeros((2, checked_population(population).rows), np.int64)
        for row, count in self.shared:
            shared[:, row] = count
        losses = _losses(learner, population, shared, np.array([self.first, self.second]))
        return float(np.ptp(losses[:, self.point]))


def _losses(learner: AnyLearner, population: Population, shared: Rows, last: Rows) -> Array:
    if isinstance(learner, OrderedLearner):
        table = np.arange(population.rows)
        samples = [
            np.append(table.repeat(counts), row) for counts, row in zip(shared, last, strict=True)
        ]
        losses = learner.losses_in_order(population, np.array(samples))
    else:
        losses = learner.losses(population, shared + counts_of(last[:, None], population.rows))
    if not np.isfinite(losses).all():
        raise ValueError(f"{learner!r} gave a loss that is not finite")
    return losses


def measure_stability(
    learner: AnyLearner, population: Population, *, n: float, rng: Seed = None, rounds: int = 12
) -> StabilityWitness:
    """Search for the replacement of one sample point that changes a learner's loss the most.

    The change that it finds is a lower bound on the learner's uniform stability gamma. So it can
    refute a declared gamma, but never prove one.

    Random pairs of samples show far less than the worst case, so the search climbs. Each round
    tries other rows as the point that differs, and then other rows as the shared points. The loss
    is compared at every row of the table.

    Parameters
    ----------
    learner : learner
        One of gapcheck's learners, such as `RegularizedERM`.
    population : Population
        The table whose rows make up the samples.
    n : int
        The number of points in a sample, a whole number from 1 to 1e12. For a learner that depends
        on the order of its sample (`FixedOrderSGD`, `PrivatePredictor`), at most 100,000.
    rng : int, SeedSequence, Generator or None, optional
        The source of randomness, or a seed of at least 0 for one. None gives different draws on
        every call.
    rounds : int, default 12
        The number of rounds of the search, from 1 to 10,000.

    Returns
    -------
    StabilityWitness
        The best pair of samples found, and its `change`.

    Examples
    --------
    >>> from estimators import RegularizedERM
    >>> signs = Population.from_arrays([[1], [1]], [-1, 1])
    >>> learner = RegularizedERM(loss="linear", lam=0.5, radius=0.5)
    >>> round(measure_stability(learner, signs, n=100, rng=0).change, 12)  # 2 / (lam n)
    0.04
    """
    n, rounds = checked_size(learner, population, n), whole("rounds", rounds, 1, 10**4)
    search = _Search(learner, dense_population(population), n, generator_of(rng))
    with threadpool_limits(1):
        search.try_pairs()
        search.try_shared(search.starts())
        for _ in range(rounds):
            search.try_pairs()
            search.try_shared(search.moves())
    rows = np.flatnonzero(search.shared)
    shared = tuple(zip(rows.tolist(), search.shared[rows].tolist(), strict=True))
    first, second = search.pair.tolist()
    return StabilityWitness(shared, first, second, search.point, search.change)


class _Search:
    def __init__(
        self, learner: AnyLearner, population: Population, n: int, rng: np.random.Generator
    ) -> None:
        self.learner, self.population, self.rng = learner, population, rng
        self.shared = rng.multinomial(n - 1, population.weights)
        self.pair, self.point, self.change = np.zeros(2, np.int64), 0, 0.0
        self.X = population.X / (np.abs(population.X).max() or 1.0)
        self.norms = np.linalg.norm(self.X, axis=1)

    def try_pairs(self) -> None:
        """Try long rows, rows along the test point, and random ones, as the point that differs."""
        along, share = self.X @ self.X[self.point], _CANDIDATES // 4
        promising = [np.argsort(-score)[:share] for score in (self.norms, along, -along)]
        anywhere = self.rng.permutation(len(self.X))[:share]
        rows = np.unique(np.concatenate([self.pair, *promising, anywhere]))
        self._try(self.shared[None], rows)

    def try_shared(self, options: Rows) -> None:
        """Try other shared points, with two more rows beside the pair so that it can change too."""
        others = self.rng.permutation(np.setdiff1d(np.arange(len(self.X)), self.pair))[:2]
        self._try(options, np.concatenate([self.pair, others]))

    def _try(self, options: Rows, rows: Rows) -> None:
        """Fit each option with each row as its last point, and keep the largest change."""
        shared, last = options.repeat(len(rows), axis=0), np.tile(rows, len(options))
        losses = _losses(self.learner, self.population, shared, last).reshape(
            len(options), len(rows), -1
        )
        changes = np.ptp(losses, axis=1)
        option, point = np.unravel_index(changes.argmax(), changes.shape)
        if changes[option, point] >= self.change:
            self.shared, self.point, self.change = options[option], int(point), float(changes.max())
            self.pair = rows[np.argsort(losses[option, :, point])[[0, -1]]]

    def starts(self) -> Rows:
        """Return samples of two rows in equal parts, which add little curvature or cancel out."""
        total, options = self.shared.sum(), np.zeros((2 * _MOVES, len(self.X)), np.int64)
        for option in options:
            np.add.at(option, self._targets(2), [total // 2, total - total // 2])
        return options

    def moves(self) -> Rows:
        """Return samples with from one point to all of them moved to one row."""
        total, options = self.shared.sum(), np.tile(self.shared, (_MOVES, 1))
        for option, target in zip(options, self._targets(_MOVES), strict=True):
            taken = self.rng.binomial(option, (total + 1.0) ** -(self.rng.random() ** 2))
            option -= taken
            option[target] += taken.sum()
        return options

    def _targets(self, count: int) -> Rows:
        """Draw rows: half from the pair and those most nearly orthogonal to it, half from all."""
        across = np.argsort(np.abs(self.X @ self.X[self.pair].T).sum(axis=1))[:_CANDIDATES]
        likely = self.rng.choice(np.concatenate([self.pair, across]), count)
        return np.where(
            self.rng.random(count) < 0.5, likely, self.rng.integers(len(self.X), size=count)
        )


def enumerate_stability(learner: AnyLearner, population: Population, *, n: int) -> float:
    """Compute a learner's uniform stability on a tiny table, by trying every sample.

    This is the largest change in the loss at any row that replacing one point of any sample makes.
    It is exact up to rounding, for samples and test points from this table.

    Parameters
    ----------
    learner : learner
        One of gapcheck's learners, such as `RegularizedERM`.
    population : Population
        The table whose rows make up the samples. At most 1,000 rows.
    n : int
        The number of points in a sample, from 1 to 16. The number of samples, rows**n, is at most
        100,000.

    Returns
    -------
    float
        The largest change, in the loss's units.

    Examples
    --------
    >>> from estimators import RegularizedERM
    >>> signs = Population.from_arrays([[1], [1]], [-1, 1])
    >>> learner = RegularizedERM(loss="linear", lam=1, radius=0.5)
    >>> round(enumerate_stability(learner, signs, n=8), 9)  # 2 / (lam n)
    0.25
    """
    n, rows = whole("n", checked_size(learner, population, n), 1, 16), population.rows
    if rows**n > _MOST_SAMPLES or rows > 1000:
        raise ValueError(
            f"rows must be at most 1,000 and rows**n <= {_MOST_SAMPLES:,}, got {rows}**{n}"
        )
    samples = np.indices((rows,) * n).reshape(n, -1).T
    if isinstance(learner, OrderedLearner):
        losses = learner.losses_in_order(population, samples)
    else:
        counts, same = np.unique(counts_of(samples, rows), axis=0, return_inverse=True)
        losses = learner.losses(population, counts)[same.ravel()]
    return float(max(np.ptp(losses.reshape((rows,) * (n + 1)), axis=i).max() for i in range(n)))
