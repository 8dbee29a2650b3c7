"""Hold a learner of your own to its declared γ, and to every built-in upper bound.

Run it with `python examples/learner.py`.
"""

from dataclasses import dataclass

import numpy as np

from estimators import anes96
from verification import check_contract, verify


@dataclass(frozen=True)
class MeanClassifier:
    """Takes w = the sample's mean of y·x, and has the ramp loss clip(1 − slope·y·w·x, 0, 1)."""

    slope: float
    loss_range = 1.0

    def stability(self, population, n):
        """Rows have norm at most 1, so replacing one moves w by at most 2/n."""
        return 2 * self.slope / n

    def losses(self, population, counts):
        """Each row of `counts` is a sample: how often it holds each row of the table."""
        signs = np.where(population.y == population.y.max(), 1, -1)
        rows = signs[:, None] * population.X / np.linalg.norm(population.X, axis=1).max()
        weights = counts @ rows / counts.sum(axis=1, keepdims=True)
        return np.clip(1 - self.slope * weights @ rows.T, 0, 1)


if __name__ == "__main__":
    learner = MeanClassifier(slope=4)
    check_contract(learner)
    results = verify(learners=[(learner, anes96(), [100, 10_000])])
    print(results)
    raise SystemExit(1 if results.unexpected else 0)
