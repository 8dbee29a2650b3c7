"""Maximise a statistic over a space of tables, by linear programs.

The mean takes one program, which is optimal. A moment is convex in M, so each program maximises its
tangent at the last solution. The tail takes the largest threshold that a set of states can all
reach. Those two climb from a few starts, and may miss the maximum.
"""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array, hstack

from estimators._types import Array, Rows
from verification._refute.candidates import Candidate, Point, exact
from verification._refute.spaces import Space
from verification._refute.statistic import MARGIN, Law, LeftSide

_ROUNDS = 5


def best_table(space: Space, statistic: LeftSide, point: Point) -> Candidate:
    program = _Program(space, statistic, point)
    best = max(program.climbs(), key=program.value, default=np.zeros(space.gaps.shape[1]))
    # The coarsest decimals that lose next to nothing.
    fewest = max(0, -int(Decimal(repr(point.gamma)).as_tuple().exponent))
    for unit in (10**digits for digits in range(min(fewest, 9), 19)):
        table = _on_grid(best, unit, int(exact(point.gamma) * unit), space.pairs)
        if (value := program.value(table / unit)) >= program.value(best) - 1e-7 * abs(value):
            break
    values = [Fraction(cell, unit) for cell in table.tolist()]
    return Candidate(point, space.family, value, lambda: space.witness(values))


def _on_grid(values: Array, unit: int, step: int, pairs: Rows) -> Rows:
    """Round to multiples of 1 / unit, then lower cells until every pair is within `step`."""
    table: Rows = np.rint(values.clip(0, 1) * unit).astype(np.int64)
    while (np.abs(np.subtract(*table[pairs.T])) > step).any():
        for cells, others in (pairs.T, pairs.T[::-1]):
            np.minimum.at(table, cells, table[others] + step)
    return table


class _Program:
    def __init__(self, space: Space, statistic: LeftSide, point: Point) -> None:
        self.space, self.statistic, self.point = space, statistic, point
        count, self.cells = len(space.pairs), space.gaps.shape[1]
        places = (np.arange(count).repeat(2), space.pairs.ravel())
        # The last variable is the tail's threshold.
        changes = csr_array((np.tile([1.0, -1.0], count), places), (count, self.cells + 1))
        self.stable = LinearConstraint(changes, -point.gamma, point.gamma)

    def value(self, table: Array) -> float:
        law = Law(self.space.gaps @ table, self.space.chances)
        return float(self.statistic.of(law, np.array([self.point.delta]))[0])

    def climbs(self) -> Iterator[Array]:
        for gaps in self._starts():
            reached = -np.inf
            for _ in range(1 if self.statistic.name == "mean" else _ROUNDS):
                table = self._threshold(gaps) if self.statistic.is_tail else self._tangent(gaps)
                if table is None or (value := self.value(table)) <= reached + 1e-6 * abs(value):
                    break
                yield table
                gaps, reached = self.space.gaps @ table, value

    def _starts(self) -> list[Array]:
        leans = self.space.leans
        if self.statistic.name == "mean":
            return leans[:1]
        if self.statistic.is_tail:
            return leans
        return [leans[0], *(lean - lean @ self.space.chances for lean in leans)]

    def _tangent(self, gaps: Array) -> Array | None:
        pull = (self.space.chances * self.statistic.slopes(gaps)) @ self.space.gaps
        return self._maximise(np.append(pull / (np.abs(pull).max() or 1.0), 0.0) * 1e3)

    def _threshold(self, gaps: Array) -> Array | None:
        order = np.argsort(-gaps, kind="stable")
        mass = np.cumsum(self.space.chances[order])
        chosen = order[: np.searchsorted(mass, self.point.delta * (1 + MARGIN), "right") + 1]
        above = hstack([self.space.gaps[chosen], -np.ones((len(chosen), 1))])
        return self._maximise(np.append(np.zeros(self.cells), 1.0), LinearConstraint(above, 0))

    def _maximise(self, objective: Array, *more: LinearConstraint) -> Array | None:
        found = milp(-objective, bounds=Bounds(0, 1), constraints=[self.stable, *more])  # HiGHS
        return np.asarray(found.x[:-1]) if found.success else None
