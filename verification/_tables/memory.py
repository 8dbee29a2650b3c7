"""Load data frames, arrays and lists of rows."""

from __future__ import annotations

from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from verification._tables.cells import Cells
from verification._tables.names import cleaned, folded
from verification._tables.refusals import check_size
from verification._tables.table import ReadOptions


def frame_of(X: Any, y: Any) -> tuple[pd.DataFrame, str]:
    """Return one frame that holds both arguments, and the name of its target."""
    if hasattr(X, "toarray"):
        raise ValueError("X is a sparse matrix; pass X.toarray()")
    if isinstance(X, pd.DataFrame):
        frame = X
    else:
        if isinstance(X, list | tuple):
            _check_rows(X)
        elif not isinstance(X, np.ndarray) or X.ndim != 2:
            raise ValueError("X must be a pandas DataFrame, a 2-d array or a list of rows")
        check_size(rows=len(X), columns=len(X[0]) if len(X) else 0)
        frame = pd.DataFrame(X if isinstance(X, np.ndarray) else list(map(list, X)))
        frame.columns = [f"x{i}" for i in range(frame.shape[1])]
    check_size(rows=len(frame), columns=frame.shape[1])
    if isinstance(y, str):
        return frame, y
    if np.ndim(y) != 1 or len(y) != len(frame):
        raise ValueError(
            f"y must be the name of a column, or one value for each of the {len(frame):,} rows "
            f"of X; it has shape {np.shape(y)}"
        )
    if isinstance(y, pd.Series) and frame is X and not y.index.equals(X.index):
        raise ValueError("X and y have different indexes; align them, or pass y.to_numpy()")
    values = pd.Series(y).reset_index(drop=True)
    name = "y" if values.name is None else str(values.name)
    while values.name is None and name in map(cleaned, frame.columns):
        name = "target" if name == "y" else name + "'"
    both = pd.concat([frame.reset_index(drop=True), values.rename(name)], axis=1)
    return both.set_axis(frame.index), name


def _check_rows(rows: list[Any] | tuple[Any, ...]) -> None:
    for i, row in enumerate(rows):
        if not (isinstance(row, list | tuple) or np.ndim(row) == 1):
            raise ValueError(f"X[{i}] is not a row; X must be a list of lists")
        if len(row) != len(rows[0]):
            raise ValueError(f"X[{i}] has length {len(row)}, but X[0] has length {len(rows[0])}")


def load(frame: pd.DataFrame, decimal: str | None) -> Cells:
    def text(cell: object) -> str:
        return str(cell).replace(".", decimal or ".") if isinstance(cell, Number) else str(cell)

    columns, declared_text, unusable = [], set(), set()
    for i, (_, given) in enumerate(frame.items()):
        column = given.infer_objects() if given.dtype == object else given
        if column.dtype == "category":
            declared_text.add(i)
        if column.dtype.kind in "iu" and not column.hasnans:
            columns.append(column.to_numpy(f"{column.dtype.kind}8"))
        elif column.dtype.kind in "iuf":
            columns.append(column.to_numpy(float, na_value=np.nan))
        else:
            cells = column.astype(object).where(column.notna(), "").tolist()
            if not all(issubclass(t, str | Number | np.bool_) for t in set(map(type, cells))):
                unusable.add(i)
            columns.append(pa.chunked_array([list(map(text, cells))], pa.large_string()))
    if not columns:
        raise ValueError("X has no columns")
    return Cells(
        columns,
        [str(name) for name in frame.columns],
        np.arange(len(frame)),
        "row {} (counting from 0)",
        declared_text=frozenset(declared_text),
        unusable=frozenset(unusable),
        frame=frame,
    )


def with_named_levels(
    frame: pd.DataFrame, target: str | None, options: ReadOptions
) -> pd.DataFrame:
    """Make a column of each level of the index that the user names. The rest is no feature."""
    named = (target, options.group, *options.ignore, *options.categorical, *options.keep)
    wanted = {folded(name) for name in named if name is not None}
    levels = [
        name
        for name in frame.index.names
        if name is not None and folded(name) in wanted and name not in frame.columns
    ]
    return frame.reset_index(levels) if levels else frame
