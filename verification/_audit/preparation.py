"""The fitted steps that come before a built-in learner: scaling, centring and the row norm.

They are fixed on a few rows that are set aside. Given those rows they are constants, so a stability
theorem about the fit to the other rows covers the whole procedure.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from verification._tables.encoding import marks_categories, one_hot
from verification._types import Array, Rows

if TYPE_CHECKING:
    from pandas import DataFrame

_FARTHEST = 1e100  # standard deviations; the square of a larger value could overflow


def rows_to_set_aside(training_rows: int) -> int:
    """Return a tenth of the rows, but from 20 to 1,000 of them, and at most a quarter.

    >>> [rows_to_set_aside(rows) for rows in (2, 40, 100, 400, 10**6)]
    [1, 10, 20, 40, 1000]
    """
    usual = int(np.clip(training_rows // 10, 20, 1000))
    return max(1, min(usual, training_rows // 4))


@dataclass(frozen=True, eq=False)
class Columns:
    """A table's features as numbers, before any fitted step.

    Every category has a column, whether or not a sample holds it. A column that is 0 on the whole
    sample gets the weight 0, so the fit is the same for any longer list of categories. That is why
    the list is not a fitted step.
    """

    numbers: Array
    indicators: Array  # a column of 0s and 1s for each category, and last a column of 1s

    @classmethod
    def of(cls, features: "DataFrame") -> Self:
        encoded = one_hot(features, np.arange(len(features))).to_numpy(np.float64)
        is_category = marks_categories(features)
        indicators = np.column_stack([encoded[:, is_category], np.ones(len(features))])
        return cls(encoded[:, ~is_category], indicators)

    @property
    def size(self) -> int:
        return self.numbers.size + self.indicators.size

    def prepared(self, aside: Rows) -> Array:
        """Return every row with norm at most 1, by constants that come from the rows `aside`."""
        X = np.column_stack([_standardized(self.numbers, aside), self.indicators])
        norms = np.sqrt(np.vecdot(X, X))
        X /= np.maximum(norms, norms[aside].max())[:, None]
        return X


def _standardized(numbers: Array, aside: Rows) -> Array:
    """Move each column to mean 0 and standard deviation 1 on the rows `aside`.

    A column that is constant on those rows has no scale. It becomes the sign of its difference from
    that constant, which does not depend on its unit.
    """
    known = numbers[aside]
    varies = known.max(axis=0) > known.min(axis=0)
    peaks = np.where(varies, np.abs(known).max(axis=0), 1.0)  # so that the squares are finite
    known = known / peaks
    with np.errstate(over="ignore"):
        moved = numbers / peaks - np.where(varies, known.mean(axis=0), known[0])
        moved[:, varies] /= known[:, varies].std(axis=0)
    moved[:, ~varies] = np.sign(moved[:, ~varies])
    return np.asarray(moved.clip(-_FARTHEST, _FARTHEST))
