"""Regularized ERM with a smooth loss.

A batch of samples takes Newton steps from the population's optimum with the population's Hessian,
which is close to each sample's when the learner is stable. A sample on which those steps stall
gets a full Newton method of its own.
"""

import copy
import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import brentq

from estimators._learners.losses import Differentiable
from estimators._types import Array

_SHARED_STEPS = 60
_NEWTON_STEPS = 200
_ON_SPHERE = 1 - 1e-15


@dataclass(frozen=True, eq=False)
class Objective:
    """The share-weighted loss plus (lam / 2) |w|**2, on a ball whose radius may be infinite."""

    X: Array
    y: Array
    loss: Differentiable
    lam: float
    radius: float

    def gradients(self, weights: Array, shares: Array) -> Array:
        slopes = self.loss.slopes(weights @ self.X.T, self.y, shares)
        return slopes @ self.X + self.lam * weights

    def hessian(self, weights: Array, shares: Array) -> tuple[Array, Array]:
        """Return the eigenvalues and eigenvectors of the Hessian for one sample."""
        curvatures = (self.loss.curvatures(weights @ self.X.T, self.y) * shares)[0]
        rows = self.X[curvatures > 0] * np.sqrt(curvatures[curvatures > 0])[:, None]
        values, vectors = np.linalg.eigh(rows.T @ rows)
        return np.maximum(values, 0.0) + self.lam, vectors

    def residuals(self, weights: Array, gradients: Array) -> Array:
        """Return the certificate: the norm of the least subgradient, the ball's included.

        By strong convexity, a point is within residual / lam of the minimiser.
        """
        if self.radius < math.inf:
            pressing = np.maximum(0.0, -np.vecdot(weights, gradients)) / self.radius**2
            on_sphere = np.linalg.norm(weights, axis=-1) >= self.radius * _ON_SPHERE
            gradients = gradients + (pressing * on_sphere)[:, None] * weights
        return np.asarray(np.linalg.norm(gradients, axis=-1))

    def step(self, weights: Array, gradients: Array, hessian: tuple[Array, Array]) -> Array:
        """Return the minimisers, within the ball, of the quadratic models at `weights`."""
        values, vectors = hessian
        free = weights - (gradients @ vectors / values) @ vectors.T
        outside = np.linalg.norm(free, axis=-1) > self.radius
        if outside.any():
            on_sphere = _onto_sphere(free[outside] @ vectors, values, self.radius) @ vectors.T
            free[outside] = on_sphere * (self.radius / np.linalg.norm(on_sphere, axis=-1))[:, None]
        return np.asarray(free)

    def newton_target(self, weights: Array, gradient: Array, shares: Array) -> Array:
        """Return the end of a full Newton step for one sample, with its own Hessian."""
        return self.step(weights, gradient, self.hessian(weights, shares))


def _onto_sphere(points: Array, values: Array, radius: float) -> Array:
    """Project points outside the ball onto it, in the norm whose squared axes are `values`."""
    multiplier = np.zeros((len(points), 1))
    for _ in range(_NEWTON_STEPS):
        shifted = values + multiplier
        moved = points * values / shifted
        squared = np.vecdot(moved, moved)
        excess = np.sqrt(squared) / radius - 1
        if excess.max() < 1e-14:
            break
        # Newton's method on 1 / norm, which is concave in the multiplier, so it cannot overshoot.
        multiplier += (excess * squared / np.vecdot(moved, moved / shifted))[:, None]
    return np.asarray(moved)


def minimise(objective: Objective, shares: Array, start: Array, tolerance: float) -> Array:
    """Run Newton's method with an exact line search on one sample, given as a matrix of one row."""
    weights = start
    for _ in range(_NEWTON_STEPS):
        gradient = objective.gradients(weights, shares)
        if objective.residuals(weights, gradient)[0] <= tolerance:
            break
        target = objective.newton_target(weights, gradient, shares)
        moved = _line_search(objective, shares, weights, gradient, target)
        if np.abs(moved - weights).max() <= 1e-15 * np.abs(weights).max():
            return moved  # only rounding is left
        weights = moved
    return weights


def _line_search(
    objective: Objective, shares: Array, weights: Array, gradient: Array, target: Array
) -> Array:
    direction = target - weights

    def slope(length: float) -> float:
        return float(np.vdot(objective.gradients(weights + length * direction, shares), direction))

    initial = float(np.vdot(gradient, direction))
    if initial >= 0 or slope(1.0) <= -1e-3 * initial:
        return target
    return np.asarray(weights + brentq(slope, 0.0, 1.0, xtol=1e-15, disp=False) * direction)


class SmoothSolver:
    """Fits batches of samples from one population."""

    def __init__(self, objective: Objective, population: Array, tolerance: float) -> None:
        self.objective, self.tolerance = objective, tolerance
        origin = np.zeros((1, objective.X.shape[1]))
        shares = np.array(population, ndmin=2)
        self.start = minimise(objective, shares, origin, tolerance)
        self.hessian = objective.hessian(self.start, shares)
        self.slopes = self._slopes_at_start()

    def with_rows(self, X: Array) -> Self:
        """Return a solver for slightly different rows, which keeps this one's start."""
        other = copy.copy(self)
        other.objective = replace(self.objective, X=X)
        other.slopes = other._slopes_at_start()
        return other

    def _slopes_at_start(self) -> Array:
        X, y = self.objective.X, self.objective.y
        return self.objective.loss.slopes(self.start @ X.T, y, np.ones((1, len(y))))

    def solve(self, shares: Array) -> tuple[Array, Array]:
        """Return the weights for each row of `shares`, and their residuals."""
        objective = self.objective
        weights = np.repeat(self.start, len(shares), axis=0)
        gradients = (shares * self.slopes) @ objective.X + objective.lam * weights
        residuals = np.full(len(shares), np.inf)
        active, live = np.arange(len(shares)), shares
        for _ in range(_SHARED_STEPS):
            moved = objective.step(weights[active], gradients, self.hessian)
            gradients = objective.gradients(moved, live)
            now = objective.residuals(moved, gradients)
            going = (now > self.tolerance) & (now < residuals[active])
            weights[active], residuals[active] = moved, now
            if not going.any():
                break
            if not going.all():
                active, gradients, live = active[going], gradients[going], live[going]

        for t in np.flatnonzero(~(residuals <= self.tolerance)):
            one = slice(t, t + 1)
            weights[one] = minimise(objective, shares[one], self.start, self.tolerance)
            gradient = objective.gradients(weights[one], shares[one])
            residuals[one] = objective.residuals(weights[one], gradient)
        return weights, residuals
