"""The population that most analysts choose."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators._arguments import whole
from estimators._games.game import Query

LARGEST_DOMAIN = 10**8


@dataclass(frozen=True)
class UniformPopulation:
    """The uniform distribution on the integers from 0 to size - 1, for an analyst to choose.

    A query on it is an array of `size` values in [-1, 1], one for each element.

    Parameters
    ----------
    size : int
        The number of elements, from 1 to 1e8.

    Examples
    --------
    >>> UniformPopulation(4).mean([1, 0, 0, 0])
    0.25
    """

    size: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", whole("size", self.size, 1, LARGEST_DOMAIN))

    def draw(self, n: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Draw a sample of independent points.

        Parameters
        ----------
        n : int
            The number of points, at least 0.
        rng : Generator
            The source of randomness.

        Returns
        -------
        ndarray of int, of shape (n,)
            The elements that were drawn.
        """
        return rng.integers(self.size, size=n)

    def mean(self, query: ArrayLike) -> float:
        """Check a query, and return its true mean.

        Parameters
        ----------
        query : array_like of shape (size,)
            The query's value on each element, in [-1, 1].

        Returns
        -------
        float
            The mean over all the elements.

        Raises
        ------
        ValueError
            If the query has the wrong shape, or a value outside [-1, 1].
        """
        table = np.asarray(query)
        if table.shape != (self.size,) or table.dtype.kind not in "biuf":
            raise ValueError(
                f"a query must be {self.size:,} numbers, got {table.dtype} of shape {table.shape}"
            )
        if table.dtype == bool:
            return int(np.count_nonzero(table)) / self.size
        if not (valid := np.abs(table) <= 1).all():
            raise ValueError(f"a query must have values in [-1, 1], got {table[~valid][0]}")
        return float(table.mean(dtype=np.float64))

    def show(self, query: ArrayLike, sample: NDArray[np.int64], round: int | None) -> Query:
        """Return all that a mechanism may know of a query.

        Parameters
        ----------
        query : array_like of shape (size,)
            The query's value on each element. `mean` checks it, and this method does not.
        sample : ndarray of int
            The sample, as `draw` returned it.
        round : int or None
            The number of earlier queries. None marks a last query that is not answered, and is
            shown as 0.

        Returns
        -------
        Query
            The query on the sample and on the domain, in which each element is a cell. The arrays
            are copies.
        """
        table = np.array(query, dtype=np.float64)  # copies, so that a mechanism can change nothing
        return Query(table[sample], round or 0, float(table.mean()), table, sample.copy())
