"""The forms in which a user's estimator can get the features."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from verification._tables import Given
from verification._tables.encoding import marks_categories, one_hot
from verification._types import Array, Rows

if TYPE_CHECKING:
    from pandas import DataFrame


class Inputs(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def width(self) -> int: ...

    def columns_for(self, sample: Rows) -> NDArray[np.bool_]:
        """Say which columns an estimator gets if it is fitted to these rows."""

    def X(self, rows: Rows, columns: NDArray[np.bool_]) -> Any:
        """Return a fresh copy, which the estimator is free to change."""

    def numbers(self) -> Array:
        """Return every row and column as floats."""


@dataclass(frozen=True, eq=False)
class AsGiven:
    """What scikit-learn's own cross-validation would hand over."""

    given: Given
    description: str = (
        "The learner gets the columns as they were given. Nothing is encoded or scaled."
    )

    @property
    def width(self) -> int:
        return int(self.given.features.shape[1])

    def columns_for(self, sample: Rows) -> NDArray[np.bool_]:
        return np.ones(self.width, bool)

    def X(self, rows: Rows, columns: NDArray[np.bool_]) -> Any:
        return self.given.X(rows)

    def numbers(self) -> Array:
        return np.asarray(self.given.features, np.float64)

    def with_codes_as_words(self, checked: "DataFrame") -> Self:
        """Respell the categories that could be read as numbers, such as postcodes.

        An estimator that cannot be fitted to the result would take those codes for quantities.
        """
        import pandas as pd

        features = self.given.features.copy()
        for place, (_, column) in enumerate(checked.items()):
            is_text = column.dtype == "category"
            if is_text and pd.to_numeric(column.cat.categories, errors="coerce").notna().all():
                words = column.cat.rename_categories(lambda label: f"label {label}")
                is_category = features.dtypes.iloc[place] == "category"
                features.isetitem(place, words.array if is_category else np.array(words, object))
        return replace(self, given=replace(self.given, features=features))

    def as_read(self, checked: "DataFrame") -> Self:
        """Return a frame with the report's names, and numbers for text that spells them."""
        features = self.given.features.set_axis(checked.columns, axis=1)
        for name, column in checked.items():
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

    frame: "DataFrame"
    is_category: NDArray[np.bool_]
    description = (
        "The learner cannot take the columns as they were given, so each category gets a column "
        "of 0s and 1s. Every fit lists the categories of its own sample. Nothing is scaled."
    )

    @classmethod
    def of(cls, checked: "DataFrame", given: Given) -> Self:
        frame = one_hot(checked, np.arange(len(checked))).set_axis(given.features.index)
        return cls(frame, marks_categories(checked))

    @property
    def width(self) -> int:
        return len(self.is_category)

    def columns_for(self, sample: Rows) -> NDArray[np.bool_]:
        return np.asarray(~self.is_category | np.asarray(self.frame.iloc[sample]).any(axis=0))

    def X(self, rows: Rows, columns: NDArray[np.bool_]) -> Any:
        return self.frame.iloc[rows, np.flatnonzero(columns)].copy()

    def numbers(self) -> Array:
        return np.asarray(self.frame, np.float64)
