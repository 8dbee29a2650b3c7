"""The forms in which a user's estimator can get the features."""

import copy
import functools
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from verification._audit.empty import fills
from verification._tables import Given
from verification._tables.encoding import OneHot, with_empty_category
from verification._types import Array, Rows

if TYPE_CHECKING:
    from pandas import DataFrame, Index


@dataclass(frozen=True, eq=False)
class Steps:
    """What gapcheck itself has fitted to an estimator's sample."""

    columns: NDArray[np.bool_]  # those that the estimator gets
    fills: Array  # for the empty cells of the columns that are imputed


class Inputs(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def impute(self) -> str:
        """What fills an empty number, or "none"."""

    @property
    def width(self) -> int: ...

    @property
    def entries(self) -> int:
        """How many cells of each row are stored, which is fewer in a sparse matrix."""

    def imputed(self, method: str) -> Self: ...

    def steps_for(self, sample: Rows) -> Steps: ...

    def X(self, rows: Rows, steps: Steps) -> Any:
        """Return a fresh copy, which the estimator is free to change."""

    def numbers(self) -> Array:
        """Return every row and column as floats, with 0 for an empty cell."""


def _fills(known: Array, method: str) -> Array:
    """A column with no number in the sample gets 0, so it is constant for the fit."""
    return np.nan_to_num(fills(known, method))


@dataclass(frozen=True, eq=False)
class AsGiven:
    """What scikit-learn's own cross-validation would hand over, imputed if that is asked for."""

    given: Given
    checked: "DataFrame"  # the same columns as the reader took them, which says what is empty
    description: str = (
        "The learner gets the columns as they were given. Nothing is encoded or scaled."
    )
    impute: str = "none"
    filled: tuple[int, ...] = ()  # the places of the numeric columns that are imputed

    @property
    def width(self) -> int:
        return int(self.given.features.shape[1])

    @property
    def entries(self) -> int:
        return self.width

    def imputed(self, method: str) -> Self:
        """Fill the empty labels now. The empty numbers are filled from each sample."""
        features, filled = self.given.features.copy(), []
        first_dtypes = copy.copy(self.given.first_dtypes)
        for place, (_, column) in enumerate(self.checked.items()):
            if not column.hasnans:
                continue
            if column.dtype.kind == "f":
                filled.append(place)
                continue
            labels, dtype = with_empty_category(column), features.dtypes.iloc[place]
            if dtype != "category":
                labels = labels.astype(dtype if dtype.kind == "O" else object)
            features.isetitem(place, labels.set_axis(features.index))
            if first_dtypes is not None:  # the training rows keep these labels too
                first_dtypes.iloc[place] = labels.dtype
        given = replace(self.given, features=features, first_dtypes=first_dtypes)
        return replace(self, given=given, impute=method, filled=tuple(filled))

    @functools.cached_property
    def _to_fill(self) -> Array:
        return np.asarray(self.checked.iloc[:, list(self.filled)], np.float64)

    @functools.cached_property
    def _array(self) -> NDArray[Any]:
        """Every row, for features that came as an array. A frame is far slower to index."""
        return np.asarray(self.given.X(np.arange(len(self.checked))))

    def steps_for(self, sample: Rows) -> Steps:
        values = _fills(self._to_fill[sample], self.impute) if self.filled else np.empty(0)
        return Steps(np.ones(self.width, bool), values)

    def X(self, rows: Rows, steps: Steps) -> Any:
        is_one_array = self.given.features_are_array and not self.given.widened
        X = self._array[rows] if is_one_array else self.given.X(rows)
        if not self.filled:
            return X
        numbers = self._to_fill[rows]
        numbers = np.where(np.isnan(numbers), steps.fills, numbers)
        for place, column in zip(self.filled, numbers.T, strict=True):
            if isinstance(X, np.ndarray):
                X[:, place] = column
            else:
                is_single = X.dtypes.iloc[place] == np.float32
                X.isetitem(place, column.astype(np.float32) if is_single else column)
        return X

    def numbers(self) -> Array:
        zeros = Steps(np.ones(self.width, bool), np.zeros(len(self.filled)))
        return np.asarray(self.X(np.arange(len(self.checked)), zeros), np.float64)

    def with_codes_as_words(self) -> Self:
        """Respell the categories that could be read as numbers, such as postcodes.

        An estimator that cannot be fitted to the result would take those codes for quantities.
        """
        import pandas as pd

        features = self.given.features.copy()
        for place, (_, column) in enumerate(self.checked.items()):
            is_text = column.dtype == "category"
            if is_text and pd.to_numeric(column.cat.categories, errors="coerce").notna().all():
                words = column.cat.rename_categories(lambda label: f"label {label}")
                is_category = features.dtypes.iloc[place] == "category"
                features.isetitem(place, words.array if is_category else np.array(words, object))
        return replace(self, given=replace(self.given, features=features))

    def as_read(self) -> Self:
        """Return a frame with the report's names, and numbers for text that spells them."""
        features = self.given.features.set_axis(self.checked.columns, axis=1)
        for name, column in self.checked.items():
            if column.dtype.kind == "f" and features[name].dtype.kind not in "biuf":
                features[name] = column.to_numpy()
        return replace(
            self,
            given=Given(features, self.given.target),
            description="The learner cannot take the columns as they were given, so it gets a "
            "frame with the names above, in which text that spells numbers has become numbers.",
        )


@dataclass(frozen=True, eq=False)
class Encoded:
    """Numbers, and a column of 0s and 1s for each category that the sample holds."""

    table: OneHot
    index: "Index"
    sparse: bool = False
    impute: str = "none"

    @property
    def description(self) -> str:
        form = ", in a sparse matrix that has the numbers first" if self.sparse else ""
        return (
            "The learner cannot take the columns as they were given, so each category gets a "
            f"column of 0s and 1s{form}. Every fit lists the categories of its own sample. Nothing "
            "is scaled."
        )

    @property
    def width(self) -> int:
        return self.table.width

    @property
    def entries(self) -> int:
        return self.table.entries if self.sparse else self.table.width

    def imputed(self, method: str) -> Self:
        return replace(self, impute=method)

    @functools.cached_property
    def _names(self) -> "Index":
        import pandas as pd

        return pd.Index(self.table.names)

    @property
    def _order(self) -> Rows:
        """The columns of the table's matrix, in the order in which the estimator gets them."""
        table = self.table
        return np.arange(table.width) if self.sparse else np.argsort(table.sources, kind="stable")

    def steps_for(self, sample: Rows) -> Steps:
        numbers = self.table.numbers
        held = np.arange(self.table.width) < numbers.shape[1]
        held[self.table.ones[sample]] = True
        if self.impute == "none":
            return Steps(held[self._order], np.full(numbers.shape[1], np.nan))
        return Steps(held[self._order], _fills(numbers[sample], self.impute))

    def X(self, rows: Rows, steps: Steps) -> Any:
        import pandas as pd

        table, columns = self.table, self._order[steps.columns]
        if not self.sparse:
            table.check_dense_size()
        numbers = table.numbers[rows]
        numbers = np.where(np.isnan(numbers), steps.fills, numbers)
        X = table.matrix(numbers, table.ones[rows], sparse=self.sparse)[:, columns]
        if self.sparse:
            return X
        return pd.DataFrame(X, self.index[rows], self._names[columns], copy=False)

    def numbers(self) -> Array:
        table = self.table
        table.check_dense_size()
        return np.asarray(table.matrix(np.nan_to_num(table.numbers), table.ones)[:, self._order])
