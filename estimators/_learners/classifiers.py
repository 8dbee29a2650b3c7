"""Classifiers under the 0-1 loss: a private one, which is stable, and one that is not."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from estimators._arguments import positive, whole
from estimators._counts import counts_of
from estimators._learners.design import design_of
from estimators._learners.erm import RegularizedERM
from estimators._population import Population
from estimators._types import Array, Rows


@dataclass(frozen=True, kw_only=True)
class PrivatePredictor:
    """A classifier whose every prediction is differentially private, and which is therefore stable.

    It splits the sample into consecutive parts, fits a logistic `RegularizedERM` on each, and lets
    the fits vote with noise. It predicts +1 with probability

        sigmoid(eps (votes for - votes against) / 2)

    One sample point can change only one vote, so each prediction is eps-differentially private. Its
    loss is the probability of a wrong prediction, in closed form.
    `bounds.private_prediction_stability` gives its uniform stability. The population must have
    exactly two labels.

    Parameters
    ----------
    eps : float
        The privacy parameter; a smaller one means more noise. Positive and finite.
    parts : int, default 5
        The number of voters, from 1 to 10,000. A sample must have at least this many points.
    lam : float, default 0.01
        The strength of each voter's penalty. Positive and finite.

    Examples
    --------
    Three voters each see one point with the label +1, which is the table's second row:

    >>> signs = Population.from_arrays([[1.0], [1.0]], [-1, 1])
    >>> PrivatePredictor(eps=1, parts=3).losses_in_order(signs, np.array([[1, 1, 1]])).round(3)
    array([[0.818, 0.182]])
    """

    eps: float
    parts: int = 5
    lam: float = 0.01

    def __post_init__(self) -> None:
        positive("eps", self.eps)
        positive("lam", self.lam)
        object.__setattr__(self, "parts", whole("parts", self.parts, 1, 10**4))

    def losses_in_order(self, population: Population, samples: Rows) -> Array:
        """Return the probability of a wrong prediction on every row, after each sample.

        Parameters
        ----------
        population : Population
            The distribution that the sample is drawn from.
        samples : ndarray of int, of shape (samples, n)
            One sample in each row, given in order as indices into `population.X`.

        Returns
        -------
        ndarray of shape (samples, rows)
            The expected 0-1 losses.
        """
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
    """The classifier that predicts the label of the nearest sample point. It is not stable.

    One point can flip a prediction at any sample size, so no gamma below 1 holds for it. That makes
    it a control: a learner for which the stability bounds should fail.

    Distance is Euclidean, and a tie goes to the table's earlier row. The population must have
    exactly two labels.

    Examples
    --------
    The sample holds the first and the last row, so the middle one is misclassified:

    >>> line = Population.from_arrays([[0.0], [1.0], [3.0]], [-1, 1, 1])
    >>> NearestNeighbour().losses(line, np.array([[1.0, 0.0, 1.0]]))
    array([[0., 1., 0.]])
    """

    def losses(self, population: Population, counts: Array) -> Array:
        """Return the 0-1 loss on every row of the table, after each sample.

        Parameters
        ----------
        population : Population
            The distribution that the sample is drawn from.
        counts : ndarray of shape (samples, rows)
            One sample in each row, given as the number of times that it holds each row of
            `population.X`.

        Returns
        -------
        ndarray of shape (samples, rows)
            1 where the prediction is wrong, and 0 where it is right.
        """
        from scipy.spatial.distance import cdist  # slow to import

        design = design_of(population, classifies=True)
        drawn = (np.flatnonzero(row) for row in counts)
        nearest = [rows[cdist(design.X, design.X[rows]).argmin(axis=1)] for rows in drawn]
        return np.asarray(design.y[nearest] != design.y, dtype=np.float64)
