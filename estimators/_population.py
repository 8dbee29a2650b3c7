"""A population as a finite table of weighted rows."""

import hashlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators._types import Array


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """A probability distribution on a finite table of distinct rows (x, y).

    Build one with `from_arrays`. Because the table is finite, a model's true risk is an exact
    weighted sum over the rows, and a sample of any size is just a count for each row.

    Attributes
    ----------
    X : ndarray of shape (rows, features)
        The features, unscaled. The rows are sorted, and duplicates are merged.
    y : ndarray of shape (rows,)
        The label of each row, as numbers or as text.
    weights : ndarray of shape (rows,)
        The probability of each row. They are positive and sum to 1.
    key : str
        A digest of the three arrays. Populations with the same key are equal.

    Examples
    --------
    >>> population = Population.from_arrays([[2.0], [1.0], [2.0]], ["yes", "no", "yes"])
    >>> population.rows, population.y.tolist()
    (2, ['no', 'yes'])
    """

    X: Array
    y: NDArray[Any]
    weights: Array
    key: str

    @classmethod
    def from_arrays(cls, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """Build a population from a table of points.

        Rows of weight 0 are dropped, equal rows are merged, the rows are sorted, and the weights
        are scaled to sum to 1.

        Parameters
        ----------
        X : array_like of shape (points, features)
            The features, one row for each point. A dense, non-empty table of finite real numbers.
        y : array_like of shape (points,)
            The labels: either all finite numbers or all text.
        weights : array_like of shape (points,), optional
            The relative probability of each point. Finite, at least 0, and not all 0. By default
            all points are equally likely.

        Returns
        -------
        Population
            The distribution. Its arrays are read-only.

        Examples
        --------
        >>> Population.from_arrays([[1.0], [2.0], [1.0], [1.0]], [0, 1, 0, 0]).weights
        array([0.75, 0.25])
        """
        features = _numbers("X", X)
        if features.ndim != 2 or not features.size:
            hint = "; for one feature, use X.reshape(-1, 1)" if features.ndim == 1 else ""
            raise ValueError(f"X must be a non-empty table, got shape {features.shape}{hint}")
        targets = _targets(y)
        mass = np.ones(len(features)) if weights is None else _numbers("weights", weights)
        for name, column in (("y", targets), ("weights", mass)):
            if column.shape != features.shape[:1]:
                raise ValueError(
                    f"{name} must have one entry for each of the {len(features)} rows of X, "
                    f"got shape {column.shape}"
                )
        _refuse("weights", mass, mass < 0, "must not be negative")
        if not mass.any():
            raise ValueError("weights must not all be 0")

        kept = mass > 0
        labels, codes = np.unique(targets[kept], return_inverse=True)
        table = np.column_stack([features[kept], codes])
        rows, row_of = np.unique(table, axis=0, return_inverse=True)
        merged = np.bincount(row_of.ravel(), mass[kept] / mass.max())
        arrays = (rows[:, :-1].copy(), labels[rows[:, -1].astype(int)], merged / merged.sum())

        digest = hashlib.sha256(repr(rows.shape).encode())
        for array in arrays:
            array.setflags(write=False)
            digest.update(array.tobytes())
        return cls(*arrays, key=digest.hexdigest())

    @property
    def rows(self) -> int:
        """The number of distinct rows."""
        return len(self.weights)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Population) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Population(rows={self.rows}, features={self.X.shape[1]}, key={self.key[:16]!r})"


def checked_population(population: object) -> Population:
    if not isinstance(population, Population):
        got = "a function; call it" if callable(population) else f"a {type(population).__name__}"
        raise ValueError(f"population must come from Population.from_arrays or a table, got {got}")
    return population


def _numbers(name: str, values: ArrayLike) -> Array:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("got complex ones")
        array = array.astype(np.float64) + 0.0  # the sum turns -0.0 into 0.0
    except (TypeError, ValueError) as error:
        kind = type(values).__name__
        raise ValueError(
            f"{name} must be a dense array of real numbers; in this {kind}: {error}"
        ) from None
    _refuse(name, array, ~np.isfinite(array), "must be finite")
    return np.asarray(array)


def _targets(y: ArrayLike) -> NDArray[Any]:
    cells = np.asarray(y, dtype=None if isinstance(y, np.ndarray) else object)
    if cells.dtype.kind not in "OU":
        return _numbers("y", cells)
    text = np.reshape([isinstance(cell, str) for cell in cells.flat], cells.shape)
    if not text.any():
        return _numbers("y", cells)
    _refuse("y", cells, ~text, "must be all text or all numbers")
    return cells.astype(str)


def _refuse(name: str, values: NDArray[Any], bad: NDArray[np.bool_], rule: str) -> None:
    if bad.any():
        index = [int(i) for i in np.argwhere(bad)[0]]
        raise ValueError(f"{name} {rule}, got {values[tuple(index)]} at {name}{index}")
