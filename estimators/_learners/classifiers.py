"""Classifiers under the 0-1 loss: a private one, which is stable, and one that is not."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from estimators._arguments import positive, whole
from estimators._counts import counts_of
from estimators._learners.erm import RegularizedERM
from estimators._learners.linear import design_of
from estimators._population import Population
from estimators._types import Array, Rows


@dataclass(frozen=True, kw_only=True)
class PrivatePredictor:
    """Split the sample into `parts`, fit logistic ERM on each, and let the fits vote with noise.

    It predicts +1 with probability sigmoid(eps (votes for - votes against) / 2). One point can
    change one vote, so each prediction is eps-differentially private. Its loss is the chance of a
    wrong prediction, in closed form.
    """

    eps: float
    parts: int = 5
    lam: float = 0.01

    def __post_init__(self) -> None:
        positive("eps", self.eps)
        positive("lam", self.lam)
        object.__setattr__(self, "parts", whole("parts", self.parts, 1, 10**4))

    def losses_in_order(self, population: Population, samples: Rows) -> Array:
        """Return the expected losses on the table, for each sample given as indices into it."""
        if samples.shape[1] < self.parts:
            raise ValueError(f"n must be at least parts = {self.parts}, got {samples.shape[1]}")
        design, voter = design_of(population, classifies=True), RegularizedERM(lam=self.lam)
        lead = np.zeros((len(samples), population.rows))
        for part in np.array_split(samples, self.parts, axis=1):
            weights = voter.fit(population, counts_of(part, population.rows))
            lead += np.where(weights @ design.X.T > 0, 1, -1)
        return np.asarray(expit(-self.eps * design.y * lead / 2))


@dataclass(frozen=True)
class NearestNeighbour:
    """Predict the label of the nearest sample point; a tie goes to the table's earlier row.

    One point can flip a prediction at any n, so no gamma below 1 holds for it.
    """

    def losses(self, population: Population, counts: Array) -> Array:
        """Return the 0-1 losses on the table, for each row of `counts`."""
        from scipy.spatial.distance import cdist  # slow to import

        design = design_of(population, classifies=True)
        drawn = (np.flatnonzero(row) for row in counts)
        nearest = [rows[cdist(design.X, design.X[rows]).argmin(axis=1)] for rows in drawn]
        return np.asarray(design.y[nearest] != design.y, dtype=np.float64)
