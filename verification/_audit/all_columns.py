"""Give a user's estimator back the columns that the reader has left out of its table.

An estimator that may choose its own columns needs them all, since it may name one or count past it.
"""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from verification._tables import ReadOptions, Table, read_cells
from verification._tables.names import column_names, folded

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_SELECTORS = {"ColumnTransformer", "FunctionTransformer"}
_LISTS_BY_COLUMN = {"categorical_features", "categories", "interaction_cst", "monotonic_cst"}
_MOST_NAMED = 10


def may_choose_columns(estimator: Any) -> bool:
    """Whether some part refers to columns, or is code from outside scikit-learn, which might."""
    for name, part in {"": estimator, **estimator.get_params()}.items():
        is_listed = part is not None and not isinstance(part, str)
        if is_listed and name.rpartition("__")[2] in _LISTS_BY_COLUMN:
            return True
        is_foreign = hasattr(part, "fit") and not type(part).__module__.startswith("sklearn.")
        if is_foreign or type(part).__name__ in _SELECTORS:
            return True
    return False


def every_column(X: Any, y: Any, options: ReadOptions, table: Table) -> "DataFrame":
    """Return the rows that `table` kept of X, with all their cells, which are not judged."""
    from verification._tables import memory

    if isinstance(X, str | os.PathLike):
        frame = read_cells(X, options, y).drop(index=list(table.dropped_rows))
        # A row of a text file or a sheet that holds nothing is no row of the table.
        frame = frame.dropna(how="all")
        for name in {name for name, _ in table.left_out} & set(frame):
            frame[name] = _as_pandas_reads(frame[name])
        return frame
    frame = memory.with_named_levels(*memory.frame_of(X, y), options)
    return frame.iloc[np.delete(np.arange(len(frame)), list(table.dropped_rows))]


def _as_pandas_reads(cells: "Series") -> "Series":
    import pandas as pd

    from verification._tables.spelling import MISSING_MARKERS

    if cells.dtype != "category":  # a Parquet file's column has its own type
        return cells
    cells = cells.mask(cells.astype(str).str.lower().isin(MISSING_MARKERS))
    try:
        return pd.to_numeric(cells.astype(object))
    except ValueError:
        return cells.astype(cells.cat.categories.dtype)


def restored(table: Table, whole: "DataFrame", like: Table | None = None) -> Table:
    """Put the columns that were left out unasked back in their places.

    `whole` is from `every_column`. A test table follows `like`, the restored training table, and
    gets empty cells for a column that it lacks.
    """
    import pandas as pd

    names, reasons = column_names(whole.columns), dict(table.left_out)
    if like is None:
        row_names = [name for name in table.features if name not in names]  # if a file's are kept
        used = [name for name in dict.fromkeys(names) if name in table.features or name in reasons]
        order = [*row_names, *used]
    else:
        order = list(like.features)
    places = {folded(name): place for place, name in enumerate(names)}
    given = table.given()
    checked, unchecked = table.features.copy(deep=False), given.features.copy(deep=False)
    for place, name in enumerate(order):
        if name in table.features:
            continue
        if folded(name) in places:
            column = whole.iloc[:, places[folded(name)]].set_axis(unchecked.index)
        else:
            column = pd.Series(np.nan, unchecked.index, name=name)
        unchecked.insert(place, column.name, column.array)
        column = column.infer_objects().set_axis(checked.index)
        kind = (column if like is None else like.features[name]).dtype.kind
        if kind in "iuf" or (like is None and column.isna().all()):
            checked.insert(place, name, pd.to_numeric(column, errors="coerce").astype(float))
        else:
            checked.insert(place, name, column.astype(str).where(column.notna()).astype("category"))
    left_out = tuple((name, reason) for name, reason in table.left_out if name not in order)
    given = replace(given, features=unchecked)
    return replace(table, features=checked, given=lambda: given, left_out=left_out)


def caution(columns: list[tuple[str, str]], is_array: bool) -> str:
    """Name the columns that were put back, each with the reader's reason to leave it out."""
    named = [f"{name!r} ({reason})" for name, reason in columns[:_MOST_NAMED]]
    if len(columns) > _MOST_NAMED:
        named.append(f"and {len(columns) - _MOST_NAMED:,} more")
    cause = (
        "An array's columns are known only by their places"
        if is_array
        else "The learner may choose its own columns"
    )
    return (
        f"{cause}, so it gets all of them, with {'; '.join(named)}. If it should not learn from "
        "such a column, drop that in a pipeline, or leave it out with --ignore."
    )
