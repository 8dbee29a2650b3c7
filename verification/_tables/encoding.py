"""Turn a table's columns into numbers. Every constant comes from the rows named as `training`."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from verification._types import Array, Rows

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_CELLS = 4 * 10**8


def one_hot(features: "DataFrame", training: Rows) -> "DataFrame":
    """Give each category seen in training a column of 0s and 1s, and leave numbers as they are."""
    import pandas as pd

    seen = {
        name: sorted(set(column.iloc[training]))
        for name, column in features.items()
        if column.dtype.kind != "f"
    }
    width = features.shape[1] + sum(len(values) - 1 for values in seen.values())
    if width * len(features) > MOST_CELLS:
        raise ValueError(
            f"with a column for each category the table has {len(features):,} × {width:,} cells, "
            f"and the limit is {MOST_CELLS:,}; leave a text column out with --ignore"
        )
    if not seen:
        return features
    parts = []
    for name, column in features.items():
        if name in seen:
            parts += [(column == value).rename(f"{name}={value}") for value in seen[name]]
        else:
            parts.append(column)
    return pd.concat(parts, axis=1).astype(np.float64)


def marks_categories(features: "DataFrame") -> NDArray[np.bool_]:
    """Say which columns of `one_hot`, with every row as training, stand for a category."""
    marks: list[bool] = []
    for _, column in features.items():
        marks += [False] if column.dtype.kind == "f" else [True] * column.nunique()
    return np.array(marks)


def standardized(features: "DataFrame", training: Rows) -> Array:
    """Return `one_hot`, with each numeric column moved to mean 0 and standard deviation 1."""
    encoded = one_hot(features, training)
    X = encoded.to_numpy(dtype=np.float64, copy=True)
    for column, name in zip(X.T, encoded.columns, strict=True):
        if name in features.columns:
            column /= np.abs(column[training]).max() or 1.0  # so that its squares are finite
            known = column[training]
            column -= known.mean()
            column /= known.std() if np.ptp(known) else 1.0
    return np.ascontiguousarray(X)
