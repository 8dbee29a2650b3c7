"""Regularized ERM with the hinge loss, certified by a duality gap.

Each sample runs dual coordinate ascent from the population's dual optimum. One on which that is
too slow is finished by an augmented Lagrangian method, which conditioning does not hold up.
"""

import copy
import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from estimators._compile import compiled
from estimators._learners.linear import project
from estimators._learners.newton import Objective, minimise
from estimators._types import Array

_ROUNDS = 60
_SWEEPS = 1000


class HingeSolver:
    """Fits batches of samples from one population."""

    def __init__(self, objective: Objective, population: Array, tolerance: float) -> None:
        self.tolerance = tolerance
        self._take(objective)
        shares = np.array(population, ndmin=2)
        self.start = self._solve_from(np.zeros_like(shares), shares)[1]

    def with_rows(self, X: Array) -> Self:
        """Return a solver for slightly different rows, which keeps this one's start."""
        other = copy.copy(self)
        other._take(replace(self.objective, X=X))
        return other

    def solve(self, shares: Array) -> tuple[Array, Array]:
        """Return the weights for each row of `shares`, and their duality gaps."""
        weights, _, gaps = self._solve_from(np.repeat(self.start, len(shares), axis=0), shares)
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

    def _improve(self, dual: Array, share: Array) -> None:
        lam, radius = self.objective.lam, self.objective.radius
        _ascend(self.rows, self.squared_norms, share, dual, lam, radius, self.tolerance / 2)

    def _solve_from(self, duals: Array, shares: Array) -> tuple[Array, Array, Array]:
        lam, radius = self.objective.lam, self.objective.radius
        for dual, share in zip(duals, shares, strict=True):
            self._improve(dual, share)
        weights = project((duals * shares) @ self.rows / lam, radius)
        gaps = self.duality_gaps(weights, duals, shares)
        for t in np.flatnonzero(~(gaps <= self.tolerance)):
            one = slice(t, t + 1)
            weights[one], duals[one], gaps[one] = self._finish(
                weights[one], duals[one], shares[one]
            )
        return weights, duals, gaps

    def _finish(self, weights: Array, duals: Array, shares: Array) -> tuple[Array, Array, Array]:
        y, stiffness = self.objective.y, 100.0
        for _ in range(_ROUNDS):
            rounded = _RoundedHinge(duals, stiffness)
            weights = minimise(replace(self.objective, loss=rounded), shares, weights, 0.0)
            duals = rounded.duals(weights @ self.objective.X.T, y)
            gap = self.duality_gaps(weights, duals, shares)
            if gap[0] <= self.tolerance:
                break
            stiffness = min(10 * stiffness, 1e7)
        return weights, duals, gap


@dataclass(frozen=True, eq=False)
class _RoundedHinge:
    """The hinge's augmented Lagrangian at the dual point `centre`: a hinge with a rounded kink."""

    centre: Array
    stiffness: float

    def duals(self, predictions: Array, y: Array) -> Array:
        return np.clip(self.centre + self.stiffness * (1 - y * predictions), 0.0, 1.0)

    def slopes(self, predictions: Array, y: Array, shares: Array) -> Array:
        return np.asarray(-y * shares * self.duals(predictions, y))

    def curvatures(self, predictions: Array, y: Array) -> Array:
        duals = self.duals(predictions, y)
        return np.where((duals > 0) & (duals < 1), self.stiffness, 0.0)


@compiled(fastmath={"contract", "reassoc"}, error_model="numpy")
def _ascend(
    rows: Array, norms: Array, share: Array, dual: Array, lam: float, radius: float, goal: float
) -> None:
    """Improve `dual` in place, until the duality gap is about `goal` or the rounds run out.

    A round looks at every drawn row once, then sweeps only those that are unsettled.
    """
    unsettled = np.empty(len(rows), np.int64)
    for _ in range(_ROUNDS):
        pull = (dual * share) @ rows  # afresh, so that the updates' rounding does not build up
        squared = float(np.sum(pull * pull))
        slack = 1 - rows @ pull / max(lam, math.sqrt(squared) / radius)
        size, gap = 0, 0.0
        for k in range(len(rows)):
            term = share[k] * (max(slack[k], 0.0) - dual[k] * slack[k])
            gap += term
            if term > 0:
                unsettled[size] = k
                size += 1
        if gap <= goal:
            return

        enough = max(goal / 4, gap * 1e-4)
        for _ in range(_SWEEPS):
            kept, gap = 0, 0.0
            for k in unsettled[:size]:
                inner = 0.0
                for j in range(len(pull)):
                    inner += rows[k, j] * pull[j]
                scale = max(lam, math.sqrt(squared) / radius)
                miss = 1 - inner / scale
                term = share[k] * (max(miss, 0.0) - dual[k] * miss)
                if term <= 0:
                    continue
                gap += term
                unsettled[kept] = k
                kept += 1
                updated = min(1.0, max(0.0, dual[k] + miss * scale / (share[k] * norms[k])))
                change = (updated - dual[k]) * share[k]
                dual[k] = updated
                squared = max(0.0, squared + change * (2 * inner + change * norms[k]))
                for j in range(len(pull)):
                    pull[j] += change * rows[k, j]
            size = kept
            if gap <= enough:
                break
