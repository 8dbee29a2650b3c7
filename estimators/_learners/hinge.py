"""Regularized ERM with the hinge loss, certified by a duality gap.

Each sample starts from the population's optimum. It runs dual coordinate ascent for a while, and if
that is too slow, it is finished by an active-set method. Where the ascent was too slow for the
population itself, samples skip it. Work is counted, never timed, so a fit is always the same.
"""

import copy
from dataclasses import replace
from typing import Self

import numpy as np

from estimators._learners.ascent import ascend, flat_rows
from estimators._learners.linear import project
from estimators._learners.newton import Objective
from estimators._learners.pivots import pivot
from estimators._types import Array, Rows

# Rows that tie at the margin can stall the active-set method. So it first lowers each margin by a
# different amount, up to the first of these, and then solves the true problem from that optimum.
_SHAKES = (1e-7, 1e-10, 1e-13, 0.0)


class HingeSolver:
    """Fits batches of samples from one population."""

    def __init__(self, objective: Objective, population: Array, tolerance: float) -> None:
        self.tolerance = tolerance
        self._take(objective)
        shares = np.array(population, ndmin=2)
        self.start = np.zeros_like(shares)
        self.start_weights, gaps = self._ascend(self.start, shares)
        self.ascends = bool(gaps[0] <= tolerance)
        self._finish(self.start_weights, self.start, shares, gaps)

    def with_rows(self, X: Array) -> Self:
        """Return a solver for slightly different rows, which keeps this one's start."""
        other = copy.copy(self)
        other._take(replace(self.objective, X=X))
        return other

    def solve(self, shares: Array) -> tuple[Array, Array]:
        """Return the weights for each row of `shares`, and their duality gaps."""
        duals = np.repeat(self.start, len(shares), axis=0)
        if self.ascends:
            weights, gaps = self._ascend(duals, shares)
        else:
            weights = np.repeat(self.start_weights, len(shares), axis=0)
            gaps = np.full(len(shares), np.inf)
        self._finish(weights, duals, shares, gaps)
        return weights, gaps

    def duality_gaps(self, weights: Array, duals: Array, shares: Array) -> Array:
        """Return the certificate: primal minus dual value, for dual variables in [0, 1].

        It is summed from terms that are each at least 0, so nothing cancels. By strong convexity,
        a point is within sqrt(2 gap / lam) of the minimiser.
        """
        lam, radius = self.objective.lam, self.objective.radius
        slack = 1 - weights @ self.rows.T
        from_loss = np.vecdot(np.maximum(slack, 0.0) - duals * slack, shares)
        pull = (duals * shares) @ self.rows
        implied = project(pull / lam, radius)
        apart = weights - implied
        pressure = np.maximum(0.0, np.linalg.norm(pull, axis=-1) / radius - lam)
        from_ball = pressure * np.abs(np.vecdot(implied, apart))
        return np.asarray(from_loss + lam / 2 * np.vecdot(apart, apart) + from_ball)

    def _take(self, objective: Objective) -> None:
        self.objective = objective
        self.rows = objective.X * objective.y[:, None]
        self.squared_norms = np.vecdot(self.rows, self.rows)

    def _ascend(self, duals: Array, shares: Array) -> tuple[Array, Array]:
        """Improve `duals` in place, and return their weights and duality gaps."""
        features, entries = self.rows.shape[1], self.rows.size / self.rows.shape[0]
        drawn = np.count_nonzero(shares, axis=1).astype(np.float64)
        # Rough costs in nanoseconds: the ascent may take half as long as the other method would.
        pivoting = 1e5 + np.minimum(drawn, features) * drawn * (features + 50)
        visits = pivoting / 2 / (20 + entries / 3)
        values, columns, starts, features = flat_rows(self.rows)
        norms, goal = self.squared_norms, self.tolerance / 2
        lam, radius = self.objective.lam, self.objective.radius
        for dual, share, limit in zip(duals, shares, visits, strict=True):
            ascend(values, columns, starts, features, norms, share, dual, lam, radius, goal, limit)
        weights = project((duals * shares) @ self.rows / lam, radius)
        return weights, self.duality_gaps(weights, duals, shares)

    def _finish(self, weights: Array, duals: Array, shares: Array, gaps: Array) -> None:
        """Solve, in place, the samples whose gaps are still too large."""
        for shake in _SHAKES:
            unsolved = np.flatnonzero(~(gaps <= self.tolerance))
            if not len(unsolved):
                return
            offsets = np.random.default_rng(0).uniform(0, shake, len(shares[0]))
            for t in unsolved:
                self._pivot(weights[t], duals[t], shares[t], offsets)
            weights[unsolved] = project(weights[unsolved], self.objective.radius)
            gaps[unsolved] = self.duality_gaps(weights[unsolved], duals[unsolved], shares[unsolved])

    def _pivot(self, weights: Array, duals: Array, shares: Array, offsets: Array) -> None:
        drawn = np.flatnonzero(shares)
        columns, share, dual = self._columns(drawn), shares[drawn], duals[drawn]
        held = (dual > 0) & (dual < 1)
        lam, radius = self.objective.lam, self.objective.radius
        moves = 1000 + 100 * min(columns.shape)
        for margins in (1 - offsets[drawn], np.ones(len(drawn))):
            pivot(columns, share, margins, weights, dual, held, lam, radius, self.tolerance, moves)
        duals[drawn] = dual

    def _columns(self, drawn: Rows) -> Array:
        return np.ascontiguousarray(self.rows[drawn].T)
