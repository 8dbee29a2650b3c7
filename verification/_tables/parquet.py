"""Load Parquet files, as the data frames that pandas reads from them."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from verification._tables import memory
from verification._tables.cells import Cells
from verification._tables.names import cleaned, folded
from verification._tables.table import ReadOptions, check_size

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection


def load(database: DuckDBPyConnection, path: Path, target: str, options: ReadOptions) -> Cells:
    frame = _frame(path)
    # An index is no feature. A level of it counts as a column only if the user names it as one.
    named = {folded(name) for name in (target, *options.ignore, *options.categorical)}
    levels = [
        name
        for name in frame.index.names
        if name is not None and folded(name) in named and name not in frame.columns
    ]
    if levels:
        frame = frame.reset_index(levels)
    cells = memory.load(database, frame, options.decimal)
    return replace(cells, rows=cells.rows + 1, place="row {}")


def _frame(path: Path) -> pd.DataFrame:
    import pandas as pd
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        with path.open("rb") as stream:
            file = ParquetFile(stream)
            check_size(rows=file.metadata.num_rows, columns=len(file.schema_arrow.names))
            frame = pd.read_parquet(stream, engine="pyarrow")
    except ArrowException as error:
        cause = cleaned(str(error).partition("\n")[0])
        raise ValueError(f"the table cannot be read: {cause[:200]}") from error
    # pyarrow restores a Categorical of text, but reads one of numbers as plain numbers.
    described = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    labels = {str(column["name"]) for column in described if column["pandas_type"] == "categorical"}
    return frame.astype({name: "category" for name in frame.columns if str(name) in labels})
