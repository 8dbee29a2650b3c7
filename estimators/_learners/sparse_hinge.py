"""Hinge ERM on one sample of sparse rows, with the dense solver's certificate.

The active-set method needs the rows in dense form. A sample that is too large for that is finished
by an augmented Lagrangian method, which only multiplies by the rows.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from estimators._learners.hinge import HingeSolver
from estimators._learners.newton import minimise
from estimators._learners.wide import WideObjective
from estimators._populations.sparse import squared_norms
from estimators._types import Array, Rows

_MOST_DENSE_CELLS = 2**24
_ROUNDS = 60


def solve_hinge(objective: WideObjective, shares: Array, tolerance: float) -> tuple[Array, Array]:
    """Return the weights and the duality gap for one sample, given as a matrix of one row."""
    solver, duals = _SparseHingeSolver(objective, tolerance), np.zeros_like(shares)
    weights, gaps = solver._ascend(duals, shares)
    if objective.X.shape[0] * objective.X.shape[1] > _MOST_DENSE_CELLS:
        return solver.round_off(weights, duals, shares, gaps)
    solver._finish(weights, duals, shares, gaps)
    return weights, gaps


class _SparseHingeSolver(HingeSolver):
    def __init__(self, objective: WideObjective, tolerance: float) -> None:
        self.objective, self.tolerance = objective, tolerance
        signed: Any = objective.X.copy()
        signed.data *= np.repeat(objective.y, np.diff(signed.indptr))
        self.rows, self.squared_norms = signed, squared_norms(signed)

    def round_off(
        self, weights: Array, duals: Array, shares: Array, gap: Array
    ) -> tuple[Array, Array]:
        """Finish by minimising hinges whose kinks are rounded less and less."""
        y, stiffness = self.objective.y, 100.0
        for _ in range(_ROUNDS):
            if gap[0] <= self.tolerance:
                break
            rounded = _RoundedHinge(duals, stiffness)
            weights = minimise(replace(self.objective, loss=rounded), shares, weights, 0.0)
            duals = rounded.duals(weights @ self.objective.X.T, y)
            gap = self.duality_gaps(weights, duals, shares)
            stiffness = min(10 * stiffness, 1e7)
        return weights, gap

    def _columns(self, drawn: Rows) -> Array:
        rows: Any = self.rows
        return np.asarray(rows[drawn].T.toarray(order="C"))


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
