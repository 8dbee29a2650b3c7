"""What a user's witness or learner must provide. Neither has to be a subclass."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators import ExactLaw, Population


class Witness(Protocol):
    """A gamma-stable function M(S, z) into [0, 1], whose gap has a law that you can write down.

    The theorems are held to `law` exactly, with no sampling, so they can be checked at any delta.
    `draw` and `value` define the function itself. `verify` searches them for two samples that
    refute `gamma`, and `check_contract` also simulates them, to compare with `law`.

    The object's class and its public attributes name its checks. examples/witness.py is a whole
    witness.

    Examples
    --------
    >>> from estimators import ExactLaw
    >>> class Constant:
    ...     n, gamma = 100, 0.0
    ...     def draw(self, rng, size):
    ...         return rng.random(size)
    ...     def value(self, sample, points):
    ...         return 0 * points
    ...     def law(self):
    ...         return ExactLaw.from_atoms([(0, 1)])
    ...
    >>> from verification import check_contract
    >>> check_contract(Constant())
    """

    @property
    def n(self) -> int:
        """The number of points in the sample, from 1 to 1e7."""

    @property
    def gamma(self) -> float:
        """The most that replacing one point of the sample moves M(S, z), at any z."""

    def draw(self, rng: np.random.Generator, size: int) -> ArrayLike:
        """Draw independent points from the witness's distribution.

        Parameters
        ----------
        rng : numpy.random.Generator
            The only source of chance that may be used.
        size : int
            How many points to draw.

        Returns
        -------
        array_like
            The points, one for each index of the first axis.
        """

    def value(self, sample: NDArray[Any], points: NDArray[Any]) -> ArrayLike:
        """Evaluate the function for one sample, at several points.

        Parameters
        ----------
        sample : ndarray
            The n points of S.
        points : ndarray
            The points z.

        Returns
        -------
        array_like
            M(S, z) for each point z, from 0 to 1.
        """

    def law(self) -> ExactLaw:
        """Give the exact distribution of the gap, over random samples S.

        Returns
        -------
        ExactLaw
            The law of the gap: the mean of M(S, z) over all z, less its mean over S.
        """


class Learner(Protocol):
    """A deterministic learner on a finite table, with a stability that you declare.

    It gets a sample as counts of the table's rows, so a trial costs the same at any n. A learner
    that depends on its sample's order has the method `losses_in_order(population, samples)` in
    place of `losses`, and gets each sample as a row of indices into the table.

    `verify` searches for two samples that refute the declared gamma. If it finds them, the checks
    of the gap become inapplicable. If it does not, that is no proof, and `guarantee` never takes a
    declared gamma. The object's class and its public attributes name its checks.
    examples/learner.py is a whole learner.

    Examples
    --------
    >>> import numpy as np
    >>> class MeanLabel:
    ...     loss_range = 1.0
    ...     def stability(self, population, n):
    ...         return 1 / n
    ...     def losses(self, population, counts):
    ...         means = counts @ population.y / counts.sum(axis=1)
    ...         return np.abs(means[:, None] - population.y)
    ...
    >>> from estimators import Population
    >>> from verification import check_contract
    >>> check_contract((MeanLabel(), Population.from_arrays([[0], [1]], [0, 1]), 50))
    """

    @property
    def loss_range(self) -> float:
        """Every loss is from 0 to this number."""

    def stability(self, population: Population, n: int) -> float:
        """Declare the learner's stability on samples of one size from one table.

        Parameters
        ----------
        population : Population
            The table, with the features `X`, the targets `y` and the rows' chances `weights`.
        n : int
            The number of points in the sample.

        Returns
        -------
        float
            Gamma: the most that replacing one sample point moves the loss on any row.
        """

    def losses(self, population: Population, counts: NDArray[np.int64]) -> ArrayLike:
        """Fit on each sample, and score each fit on every row of the table.

        Parameters
        ----------
        population : Population
            The table.
        counts : ndarray of shape (samples, rows)
            How often each sample holds each row.

        Returns
        -------
        array_like of shape (samples, rows)
            Each fit's loss on each row, from 0 to `loss_range`.
        """
