"""From loaded cells to a frame that holds them as they are, for `read_cells`."""

import numpy as np
import pandas as pd

from verification._tables import identifiers
from verification._tables.cells import Cells
from verification._tables.columns import Column
from verification._tables.names import column_names, shown
from verification._tables.refusals import refusal


def unjudged(cells: Cells) -> pd.DataFrame:
    """Return the cells under their names, without row names and empty unnamed columns."""
    if cells.faults or not len(cells.rows):
        raise refusal(cells.faults or ["there are no rows of data"])
    columns = {}
    for i, name in enumerate(column_names(cells.names)):
        if identifiers.is_unnamed(cells, i):
            column = Column.of(
                cells, i, name, verbatim=True, kept=np.arange(len(cells.rows)), decimal=None
            )
            if column.empty.all() or identifiers.holds_row_names(column):
                continue
        if name in columns:
            raise ValueError(f"several columns are named {shown(name)}; rename or remove one")
        columns[name] = _as_text(cells, i) if cells.frame is None else cells.frame.iloc[:, i].array
    if len(cells.names) == 1:
        _refuse_blank_lines(cells)
    frame = pd.DataFrame(columns, index=pd.Index(cells.rows))
    if cells.empty_rows:
        frame = frame.reindex(np.union1d(cells.rows, cells.empty_rows))
    frame.index.name = cells.unit
    frame.attrs = {"blank_lines": len(cells.blank_lines), "end_is_known": cells.end_is_known}
    return frame


def _as_text(cells: Cells, column: int) -> pd.Categorical:
    """Return a column with sorted categories. Only a blank cell is missing."""
    codes, texts = cells.texts(column)
    return pd.Categorical([text or None for text in texts])[codes]


def _refuse_blank_lines(cells: Cells) -> None:
    """In a file of one column, some programs write an empty cell as a blank line."""
    last = max([cells.rows[-1], *cells.empty_rows])
    if cells.blank_lines and cells.blank_lines[0] < last:
        raise ValueError(
            f"line {cells.blank_lines[0]} is blank, which in a file of one column may be a row; "
            'write "" on such a line if its value is missing, and otherwise delete it'
        )
