"""Maximise a statistic over a space of tables, by linear programs.

The mean takes one program, which is optimal. A moment is convex in M, so each program maximises its
tangent at the last solution. The tail takes the largest threshold that a set of states can all
reach. Those two climb from a few starts, and may miss the maximum.

The solver's tolerances are absolute, so no program may hold a number of the size of gamma. A table
is therefore written as anchor + gamma * steps, and the programs solve for the steps. The anchor is
0, unless gamma is so small that the steps could not cross [0, 1]. Then it is the best table at
gamma = 0, near which the best table at gamma lies.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array, hstack, vstack

from verification._measuring.lemmas.lipschitz import lowered
from verification._refute.candidates import Candidate, Point, exact
from verification._refute.spaces import Space
from verification._refute.statistic import MARGIN, Law, LeftSide
from verification._types import Array, Rows

_ROUNDS = 5
_MOST_STEPS = 1e5  # from the anchor; no two cells that stability ties are over 1,002 steps apart
_NOISE = 1e-13  # a sum that is this small beside its terms is 0, but for rounding


class _Table(NamedTuple):
    """The values of M are anchor + gamma * steps. The anchor does not depend on the sample."""

    anchor: Array
    steps: Array


def best_table(space: Space, statistic: LeftSide, point: Point) -> Candidate:
    program = _Program(space, statistic, point)
    zeros = np.zeros(program.cells)
    best = max(program.climbs(), key=program.value, default=_Table(zeros, zeros))
    gamma = exact(point.gamma)
    offsets = [Fraction(0)] * program.cells
    if gamma:
        best, offsets = _in_short_decimals(program, best, gamma)
    cells = (exact(anchor) + offset for anchor, offset in zip(best.anchor, offsets, strict=True))
    values = [min(max(cell, Fraction(0)), Fraction(1)) for cell in cells]
    return Candidate(point, space.family, program.value(best), lambda: space.witness(values))


def _in_short_decimals(
    program: "_Program", table: _Table, gamma: Fraction
) -> tuple[_Table, list[Fraction]]:
    """Round gamma * steps to the coarsest decimals that lose next to nothing.

    Return the rounded table, which is exactly stable, and those decimals.
    """
    enough = program.value(table) - program.negligible(table, 1e-7)
    fewest = math.ceil(-math.log10(gamma))
    for digits in range(fewest, fewest + 12):
        unit = 10**digits
        step = gamma * unit
        nearest = np.rint(table.steps * float(step)).astype(np.int64)
        grid = lowered(nearest, program.space.pairs.T, math.floor(step))
        rounded = _Table(table.anchor, grid / float(step))
        if program.value(rounded) >= enough:
            break
    return rounded, [Fraction(cell, unit) for cell in grid.tolist()]


class _Program:
    def __init__(self, space: Space, statistic: LeftSide, point: Point) -> None:
        self.space, self.statistic, self.point = space, statistic, point
        count, self.cells = len(space.pairs), space.gaps.shape[1]
        places = (np.arange(count).repeat(2), space.pairs.ravel())
        changes = csr_array((np.tile([1.0, -1.0], count), places), (count, self.cells))
        self.changes = vstack([changes, -changes])  # times the steps, each is at most 1
        self.needs_anchor = point.gamma * _MOST_STEPS < 1
        # A climb ends by asking for its last program again, and different climbs often meet.
        self._solved: dict[bytes, _Table] = {}

    def gaps(self, table: _Table) -> Array:
        fixed = _without_noise(self.space.gaps @ table.anchor)
        return np.asarray(fixed + self.point.gamma * (self.space.gaps @ table.steps))

    def _leans(self, table: _Table) -> Array:
        """Return the gaps to climb on from, rounded so that noise breaks no tie between states."""
        fixed, moved = (self.space.gaps @ part for part in table)
        return np.asarray(fixed.round(12) + self.point.gamma * moved.round(8))

    def value(self, table: _Table) -> float:
        law = Law(self.gaps(table), self.space.chances)
        return float(self.statistic.of(law, np.array([self.point.delta]))[0])

    def negligible(self, table: _Table, share: float) -> float:
        """Return a share of what the steps add to the value, which may be far below the value."""
        value = self.value(table)
        added = value - self.value(_Table(table.anchor, np.zeros(self.cells)))
        return share * abs(added) + 4 * math.ulp(value)

    def climbs(self) -> Iterator[_Table]:
        for gaps in self._starts():
            reached = -np.inf
            for _ in range(1 if self.statistic.name == "mean" else _ROUNDS):
                table = self._next(gaps)
                if self.value(table) <= reached + self.negligible(table, 1e-6):
                    break
                yield table
                gaps, reached = self._leans(table), self.value(table)

    def _starts(self) -> list[Array]:
        leans = self.space.leans
        if self.statistic.name == "mean":
            return leans[:1]
        if self.statistic.is_tail:
            return leans
        return [leans[0], *(lean - lean @ self.space.chances for lean in leans)]

    def _next(self, gaps: Array) -> _Table:
        """Return the table that a climb reaches in one round from these gaps."""
        is_tail = self.statistic.is_tail
        aim = self._highest_states(gaps) if is_tail else self.statistic.slopes(gaps)
        if (key := aim.tobytes()) not in self._solved:
            self._solved[key] = self._threshold(aim) if is_tail else self._tangent(aim)
        return self._solved[key]

    def _tangent(self, slopes: NDArray[Any]) -> _Table:
        pull = (self.space.chances * slopes) @ self.space.gaps
        anchor = np.zeros(self.cells)
        if self.needs_anchor:
            groups = self.space.groups
            anchor = groups @ (pull @ groups > _NOISE * np.abs(pull).sum()).astype(float)
        if self.point.gamma == 0:
            return _Table(anchor, np.zeros(self.cells))
        objective = 1e3 * pull / (np.abs(pull).max() or 1.0)
        ones = np.ones(self.changes.shape[0])
        steps = _maximise(objective, self.changes, ones, self._room(anchor))
        if self.needs_anchor:
            # Where the pulls cancel, the solver may leave a group anywhere. Move it to its anchor,
            # which loses nothing and is easier to read.
            for group in self.space.groups.T.astype(bool):
                steps[group] -= steps[group][np.abs(steps[group]).argmin()]
        return _Table(anchor, steps)

    def _highest_states(self, gaps: Array) -> Rows:
        """Return the states with the largest gaps, until their chance passes delta."""
        order = np.argsort(-gaps, kind="stable")
        mass = np.cumsum(self.space.chances[order])
        last = np.searchsorted(mass, self.point.delta * (1 + MARGIN), "right")
        return order[: last + 1]

    def _threshold(self, states: NDArray[Any]) -> _Table:
        chosen = self.space.gaps[states]
        anchor = self._anchor_for(chosen) if self.needs_anchor else np.zeros(self.cells)
        if self.point.gamma == 0:
            return _Table(anchor, np.zeros(self.cells))
        fixed = chosen @ anchor
        leads = _without_noise(fixed - fixed.min()) / self.point.gamma
        steps = _maximise_least(chosen, leads, self._room(anchor), self.changes)
        return _Table(anchor, steps)

    def _anchor_for(self, chosen: csr_array) -> Array:
        """Return the table at gamma = 0 whose least gap in the chosen states is largest."""
        groups = self.space.groups
        count = groups.shape[1]
        room = np.tile([0.0, 1.0], (count, 1))
        levels = _maximise_least(
            chosen @ groups, np.zeros(chosen.shape[0]), room, csr_array((0, count))
        )
        anchor: Array = groups @ levels.round(14)
        return anchor if (chosen @ anchor).min() > _NOISE else np.zeros(self.cells)

    def _room(self, anchor: Array) -> Array:
        """Return each cell's least and most steps, which keep it within [0, 1]."""
        ends = np.column_stack([-anchor, 1 - anchor]) / self.point.gamma
        return np.asarray(ends.clip(-_MOST_STEPS, _MOST_STEPS))


def _without_noise(gaps: Array) -> Array:
    return np.where(np.abs(gaps) > _NOISE, gaps, 0.0)


def _maximise_least(terms: csr_array, leads: Array, room: Array, changes: csr_array) -> Array:
    """Maximise the least of leads + terms @ x, with x in `room` and changes @ x at most 1."""
    # One more variable, the last, is at most each of them.
    below = hstack([-terms, csr_array(np.ones((len(leads), 1)))])
    stable = hstack([changes, csr_array((changes.shape[0], 1))])
    objective = np.append(np.zeros(len(room)), 1.0)
    limits = np.append(leads, np.ones(changes.shape[0]))
    with_last = np.vstack([room, [0.0, np.inf]])
    return _maximise(objective, vstack([below, stable]), limits, with_last)[:-1]


def _maximise(objective: Array, rows: csr_array, limits: Array, room: Array) -> Array:
    """Maximise objective @ x, with x in `room` and rows @ x at most `limits`."""
    matrix = rows.tocsc()
    # SciPy 1.14's milp takes only 32-bit indices.
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    # No variable is an integer, but milp reaches the same solver as linprog with less overhead.
    constraints = LinearConstraint(matrix, ub=limits)
    found = milp(-objective, constraints=constraints, bounds=Bounds(*room.T))
    if not found.success:
        # x = 0 is feasible and the room is bounded, so this is the solver's fault.
        raise RuntimeError(f"a linear program failed: {found.message}")
    return np.asarray(found.x.clip(room[:, 0], room[:, 1]))
