"""The gaps of ERM and descent on the orthogonal population.

A sample's m orthogonal points are alike. In training they act as one row, with label +1, count m,
and norm 1 / sqrt(m) on a feature of its own; docs/derivations.md has the proof. That row comes last
in every array here.
"""

import functools

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import block_diag as sparse_block_diag
from scipy.sparse import issparse

from estimators._counts import draw_counts
from estimators._learners.descent import GradientDescent
from estimators._learners.design import SparseDesign
from estimators._learners.erm import RegularizedERM
from estimators._learners.hinge import HingeSolver
from estimators._learners.kernels import descend
from estimators._learners.newton import SmoothSolver
from estimators._populations.orthogonal import OrthogonalPopulation
from estimators._types import Array


class OrthogonalTrials:
    """Draws the gaps of one learner at one n."""

    def __init__(
        self, learner: RegularizedERM | GradientDescent, population: OrthogonalPopulation, n: int
    ) -> None:
        self.learner, self.n = learner, n
        self.table = table = population.table if population.share < 1 else None
        self.chances, self.y, self.X = np.ones(1), np.ones(1), np.ones((1, 1))
        self.sparse: SparseDesign | None = None
        if table is None:
            return
        self.chances = np.append((1 - population.share) * table.weights, population.share)
        if issparse(table.X):
            self.sparse = learner._sparse_design(table)
            self.y = np.append(self.sparse.y, 1.0)
        else:
            design = learner._design(table)
            self.X, self.y = block_diag(design.X, 1.0), np.append(design.y, 1.0)

    def draw(self, rng: np.random.Generator, trials: int) -> Array:
        if self.table is None:  # all samples are alike
            return np.repeat(self._only_gap, trials)
        counts, possible = np.zeros((trials, len(self.chances))), self.chances > 0
        counts[:, possible] = draw_counts(rng, self.chances[possible], self.n, trials)
        return self.gaps(counts)

    def gaps(self, counts: Array) -> Array:
        """Return the gap of each sample, given as the counts of the rows."""
        shares, norms = counts / self.n, 1 / np.sqrt(np.maximum(counts[:, -1], 1.0))
        if self.sparse is not None:
            predictions = self._predict_sparse(self.sparse, shares, norms)
        elif isinstance(self.learner, RegularizedERM):
            predictions = self._minimise(self.learner, shares, norms) @ self.X.T
        else:
            predictions = self._descend(self.learner, shares, norms) @ self.X.T
        predictions[:, -1] *= norms
        loss = self.learner._loss
        losses = loss.values(predictions, self.y)
        # A fresh orthogonal point is predicted 0, and so does not have the loss of the last row.
        memorized = shares[:, -1] * (loss.at_zero - losses[:, -1])
        losses[:, -1] = loss.at_zero
        return np.asarray(np.vecdot(losses, self.chances - shares) + memorized)

    @functools.cached_property
    def _only_gap(self) -> Array:
        return self.gaps(np.array([[float(self.n)]]))

    def _rows(self, norm: float) -> Array:
        X = self.X.copy()
        X[-1, -1] = norm
        return X

    @functools.cached_property
    def _solver(self) -> SmoothSolver | HingeSolver:
        """A solver that starts from the fit to the expected counts."""
        assert isinstance(self.learner, RegularizedERM)
        X = self._rows(max(self.n * self.chances[-1], 1.0) ** -0.5)
        return self.learner._new_solver(X, self.y, self.chances, self.table)

    def _minimise(self, learner: RegularizedERM, shares: Array, norms: Array) -> Array:
        weights, certificates = np.empty((len(shares), self.X.shape[1])), np.empty(len(shares))
        for norm in np.unique(norms):
            alike = norms == norm
            solver = self._solver.with_rows(self._rows(norm))
            weights[alike], certificates[alike] = solver.solve(shares[alike])
        learner._require_converged(certificates)
        return weights

    def _descend(self, learner: GradientDescent, shares: Array, norms: Array) -> Array:
        weights = np.zeros((len(shares), self.X.shape[1]))
        columns = np.ascontiguousarray(self.X.T)
        for _ in range(learner.steps):
            predictions = weights @ columns
            predictions[:, -1] *= norms
            slopes = learner._loss.slopes(predictions, self.y, shares)
            slopes[:, -1] *= norms
            descend(weights, slopes @ self.X, learner.step, learner._ball)
        return weights

    def _predict_sparse(self, design: SparseDesign, shares: Array, norms: Array) -> Array:
        """Return the predictions on the table, and then the weight of the last row's feature."""
        predictions = np.empty_like(shares)
        for trial, (share, norm) in enumerate(zip(shares, norms, strict=True)):
            drawn = design.sample(share[:-1])
            X = sparse_block_diag([drawn.X, np.array([[norm]])], format="csr")
            mass = np.append(drawn.shares, share[-1])[None]
            weights = self.learner._fit_sample(X, np.append(drawn.y, 1.0), mass, trial)
            predictions[trial] = np.append(design.predictions(drawn, weights[:-1]), weights[-1])
        return predictions
