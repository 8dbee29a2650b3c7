"""Projected gradient descent."""

import math
from dataclasses import dataclass

import numpy as np

from estimators._arguments import positive, whole
from estimators._learners.kernels import descend
from estimators._learners.linear import LinearLearner
from estimators._population import Population
from estimators._types import Array

_MOST_STEPS = 10**7


@dataclass(frozen=True, kw_only=True)
class GradientDescent(LinearLearner):
    """Take `steps` full-batch gradient steps of size `step` from w = 0; return the last iterate.

    `loss` is "logistic", "squared", "hinge" or "linear".

    Each iterate is projected onto the ball of the
    given `radius` (None: unconstrained). With a smooth loss the step is at most 2 / smoothness:
    8 for the logistic loss and 2 for the squared loss. The hinge loss takes subgradient steps,
    which are far less stable.
    """

    step: float
    steps: int

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "step", positive("step", self.step))
        object.__setattr__(self, "steps", whole("steps", self.steps, 1, _MOST_STEPS))
        if (beta := self._loss.smoothness) and self.step * beta > 2:
            raise ValueError(
                f"step must be at most 2/smoothness = {2 / beta:g} for the {self.loss} loss, "
                f"got {self.step:g}"
            )

    def _fit(self, population: Population, shares: Array) -> Array:
        design = self._design(population)
        weights = np.zeros((len(shares), design.X.shape[1]))
        columns, predictions = np.ascontiguousarray(design.X.T), np.empty_like(shares)
        for _ in range(self.steps):
            np.matmul(weights, columns, out=predictions)
            gradients = self._loss.slopes(predictions, design.y, shares) @ design.X
            descend(weights, gradients, self.step, self._ball)
        return weights

    def _reach(self) -> float:
        # Both bounds are proved in docs/derivations.md.
        total, beta = self.step * self.steps, self._loss.smoothness
        linear = total * self._loss.lipschitz(0.0)
        if beta and self.step * beta <= 1:
            return min(linear, math.sqrt(2 * total * self._loss.at_zero))
        return linear

    def _solver_error(self) -> float:
        return 0.0  # the iterate is the learner's output, not an approximation of it
