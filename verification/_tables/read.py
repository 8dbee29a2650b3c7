"""The two ways in: a file, or data in memory."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verification._tables import delimited, memory, parquet
from verification._tables.assemble import assemble
from verification._tables.given import Given
from verification._tables.names import cleaned
from verification._tables.table import ReadOptions, Table, check_size

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_DEFAULTS = ReadOptions()
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods) or a zip archive; save the table as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the table as CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it",
}


def read_table(
    path: str | os.PathLike[str],
    target: str,
    options: ReadOptions = _DEFAULTS,
    like: Table | None = None,
) -> Table:
    """Read a CSV, TSV or Parquet file, or raise a ValueError that says what to mend.

    With `like`, the file must have that table's columns, and takes their order, names and kinds.
    """
    file = Path(path)
    try:
        check_size(bytes=file.stat().st_size)
        if not file.is_file():
            raise ValueError("this is not a regular file")
        with file.open("rb") as stream:
            start = stream.read(4)
        for magic, description in _OTHER_FORMATS.items():
            if start.startswith(magic):
                raise ValueError(f"this is {description}")
        with _workspace() as (database, folder):
            if start == b"PAR1" and file.suffix.lower() not in (".csv", ".tsv"):
                cells = parquet.load(database, file, target, options)
            else:
                cells = delimited.load(database, folder, file, target, options)
            return assemble(cells, target, options, like)
    except OSError as error:
        raise ValueError(f"{cleaned(file)}: cannot be read: {error.strerror or error}") from error
    except ValueError as error:
        raise ValueError(f"{cleaned(file)}: {error}") from error.__cause__


def table_of(X: Any, y: Any, options: ReadOptions = _DEFAULTS, like: Table | None = None) -> Table:
    """Check a DataFrame, a 2-d array or a list of rows as `read_table` checks a file.

    `y` is the name of a column of `X`, or the target's values.
    """
    import pandas as pd

    frame, target = memory.frame_of(X, y)
    with _workspace() as (database, _):
        table = assemble(memory.load(database, frame, options.decimal), target, options, like)

    def given() -> Given:
        return replace(
            table.given(),
            features_are_array=not isinstance(X, pd.DataFrame),
            target_is_array=not isinstance(y, str | pd.Series),
        )

    return replace(table, given=given)


@contextmanager
def _workspace() -> Iterator[tuple[DuckDBPyConnection, Path]]:
    """Open a database that downloads nothing, prints nothing and leaves nothing behind."""
    import duckdb

    with tempfile.TemporaryDirectory(prefix="gapcheck-") as folder:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "preserve_insertion_order": True,  # columns are fetched one at a time
            "temp_directory": folder,
        }
        try:
            with duckdb.connect(config=config) as database:
                database.execute("SET enable_progress_bar = false")
                yield database, Path(folder)
        except duckdb.Error as error:
            cause = cleaned(str(error).partition("\n")[0].replace(folder + os.sep, ""))
            raise ValueError(f"the table cannot be read: {cause[:200]}") from error
