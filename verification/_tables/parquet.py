"""Load Parquet files."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from verification._tables.cells import Cells
from verification._tables.table import check_size

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def load(database: DuckDBPyConnection, folder: Path, path: Path) -> Cells:
    copy = str(shutil.copyfile(path, folder / "copy.parquet"))  # DuckDB expands a path as a glob
    source = "read_parquet(?, hive_partitioning = false)"
    names = _names(database, copy)
    ((count,),) = database.execute(f"SELECT count(*) FROM {source}", [copy]).fetchall()
    check_size(rows=count, columns=len(names))
    numeric, unusable, selected = set(), set(), []
    for i, (_, kind, *_) in enumerate(
        database.execute(f"DESCRIBE FROM {source}", [copy]).fetchall()
    ):
        cell = f"#{i + 1}"
        if kind.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE")):
            numeric.add(i)
        elif kind.startswith("DECIMAL") and kind.endswith(")"):
            numeric.add(i)
            cell += "::VARCHAR::DOUBLE"  # rounds as the same digits do in a text file
        else:
            cell += "::VARCHAR"
            if kind not in ("VARCHAR", "BOOLEAN"):
                unusable.add(i)
        selected.append(f"{cell} AS c{i}")
    database.execute(f"CREATE TABLE cells AS SELECT {', '.join(selected)} FROM {source}", [copy])
    rows = np.arange(1, count + 1)
    return Cells(database, names, rows, "row {}", frozenset(numeric), unusable=frozenset(unusable))


def _names(database: DuckDBPyConnection, file: str) -> list[str]:
    """Take the top-level names from the schema, because DuckDB renames those that clash."""
    schema = database.execute("SELECT name, num_children FROM parquet_schema(?)", [file])
    names, nested = [], 0
    for name, children in schema.fetchall()[1:]:
        if nested:
            nested -= 1
        else:
            names.append(name)
        nested += children or 0
    return names
