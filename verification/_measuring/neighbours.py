"""Search for two samples that differ in one point, and on which a function differs most."""

from dataclasses import dataclass, replace

import numpy as np

from estimators import Neighbours
from verification._measuring.function import Function
from verification._measuring.sources import Points, Source
from verification._types import Rows


@dataclass(frozen=True, eq=False)
class _Trial:
    """The same, with every point given by its place among the candidates."""

    rows: Rows
    index: int
    other: int
    z: int


def search_neighbours(
    function: Function, source: Source, *, n: int, calls: int, rng: np.random.Generator
) -> Neighbours:
    """Return the best neighbours that about `calls` calls of M find. They bound gamma from below.

    Half of the calls go to fresh starts, and half to changing the best neighbours so far.
    """
    search = _Search(function, source.candidates(rng), n, rng)
    while search.calls < calls:
        search.start()
        until = search.calls + 2 * n.bit_length() + 4
        while search.calls < until:
            search.offer(search.changed())
    return search.result()


class _Search:
    def __init__(self, function: Function, pool: Points, n: int, rng: np.random.Generator) -> None:
        self.function, self.pool, self.n, self.rng = function, pool, n, rng
        self.calls, self.change = 0, -1.0
        self.best = _Trial(np.zeros(n, np.int64), 0, 0, 0)
        self.extremes = np.arange(len(pool))
        if pool.dtype.kind in "biuf":
            flat = pool.reshape(len(pool), -1)
            self.extremes = np.concatenate([flat.argmin(axis=0), flat.argmax(axis=0)])

    def value(self, rows: Rows, z: int) -> float:
        self.calls += 1
        return float(self.function.values(self.pool[rows], self.pool[z : z + 1])[0])

    def offer(self, trial: _Trial) -> None:
        change = abs(self.value(trial.rows, trial.z) - self.value(_second(trial), trial.z))
        if change >= self.change:
            self.best, self.change = trial, change

    def start(self) -> None:
        """Turn one sample into another a point at a time, and bisect for the steepest step.

        That finds a jump, such as a tied vote, which no random pair of neighbours would meet.
        """
        before, after = self._sample(), self._sample()
        place = int(self.rng.integers(self.n))
        z = int(self.rng.choice([self._point(), int(before[place]), int(after[place])]))

        def mixed(done: int) -> Rows:
            return np.concatenate([after[:done], before[done:]])

        low, high = 0, self.n
        at_low, at_high = self.value(before, z), self.value(after, z)
        while high - low > 1:
            middle = (low + high) // 2
            here = self.value(mixed(middle), z)
            if abs(here - at_low) / (middle - low) >= abs(at_high - here) / (high - middle):
                high, at_high = middle, here
            else:
                low, at_low = middle, here
        self.offer(_Trial(mixed(low), low, int(after[low]), z))

    def changed(self) -> _Trial:
        best, rows, move = self.best, self.best.rows.copy(), self.rng.integers(6)
        if move == 0:
            return replace(best, other=self._point())
        if move == 1:
            z = self.rng.choice([self._point(), self._point(), best.other, int(rows[best.index])])
            return replace(best, z=int(z))
        if move == 2:
            index = int(self.rng.choice([0, self.n - 1, int(self.rng.integers(self.n))]))
            rows[[index, best.index]] = rows[[best.index, index]]
            return replace(best, rows=rows, index=index)
        if move == 3:
            rows[best.index] = self._point()
        else:  # from one of the other points to all of them
            moved = self.rng.random(self.n) < (self.n + 1.0) ** -self.rng.random()
            moved[best.index] = False
            rows[moved] = self._sample()[moved]
        return replace(best, rows=rows)

    def result(self) -> Neighbours:
        best = self.best
        values = {self.value(best.rows, best.z) for _ in range(4)}
        change = abs(min(values) - self.value(_second(best), best.z))
        if len(values) > 1 or change != self.change:
            raise ValueError("M must be deterministic, and gave two values for one S and z")
        first, second = self.pool[best.rows], self.pool[_second(best)]
        return Neighbours(first, second, best.index, self.pool[best.z], change)

    def _point(self) -> int:
        anywhere = self.rng.integers(len(self.pool))
        return int(anywhere if self.rng.random() < 0.5 else self.rng.choice(self.extremes))

    def _sample(self) -> Rows:
        """Draw from all the candidates, or from one or two of them."""
        if (distinct := self.rng.integers(3)) == 0:
            return self.rng.integers(len(self.pool), size=self.n)
        return np.asarray(self.rng.choice([self._point() for _ in range(distinct)], self.n))


def _second(trial: _Trial) -> Rows:
    rows = trial.rows.copy()
    rows[trial.index] = trial.other
    return rows
