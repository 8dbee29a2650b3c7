"""The ways in: a file or data in memory as a checked table, or a file's cells as they are."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verification._tables.given import Given
from verification._tables.names import cleaned
from verification._tables.refusals import check_size
from verification._tables.table import ReadOptions, Table

if TYPE_CHECKING:
    import pandas as pd

    from verification._tables.cells import Cells

_DEFAULTS = ReadOptions()
# Formats that are not read: how a file's name ends, and how its content starts.
_UNSUPPORTED = {
    "JSON": ((".json", ".jsonl", ".ndjson"), (b"{", b"[")),
    "NumPy": ((".npy", ".npz"), (b"\x93NUM", b"PK")),
    "pickle": ((".pkl", ".pickle"), (b"\x80",)),
    "Arrow": ((".feather", ".arrow"), (b"ARRO", b"FEA1")),
}


def read_table(
    path: str | os.PathLike[str],
    target: str,
    options: ReadOptions = _DEFAULTS,
    like: Table | None = None,
) -> Table:
    """Read a text file, a workbook or a Parquet file, or raise a ValueError that says what to mend.

    With `like`, the file must have that table's columns, and takes their order, names and kinds.
    """
    from verification._tables.assemble import assemble

    with naming(Path(path)) as file:
        return assemble(_load(file, target, options), target, options, like)


def read_cells(
    path: str | os.PathLike[str], options: ReadOptions = _DEFAULTS, known: str | None = None
) -> pd.DataFrame:
    """Find a file's layout as `read_table` does, and return its cells without judging them.

    A column is a Categorical of trimmed text, or has its own type in a Parquet file. Only a blank
    cell is missing: "NA" is text. Row names are left out. The index holds each row's number, and
    is named "line" or "row". `known`, the name of one column, helps to find the header and the
    sheet. Of the options, only those about the layout are used.

    A row whose cells are all empty is kept, unlike in `read_table`. A blank line, which has no
    separator or quote, is no row, and `attrs["blank_lines"]` counts those. In a file of one column
    it could be a row, so there it is refused if any row follows. A workbook does not show the empty
    rows at its end, so for one `attrs["end_is_known"]` is false.
    """
    from verification._tables.unjudged import unjudged

    with naming(Path(path)) as file:
        return unjudged(_load(file, known, options))


def table_of(X: Any, y: Any, options: ReadOptions = _DEFAULTS, like: Table | None = None) -> Table:
    """Check a DataFrame, a 2-d array or a list of rows as `read_table` checks a file.

    `y` is the name of a column of `X`, or the target's values.
    """
    import pandas as pd

    from verification._tables import memory
    from verification._tables.assemble import assemble

    frame, target = memory.frame_of(X, y)
    frame = memory.with_named_levels(frame, target, options)
    table = assemble(memory.load(frame, options.decimal), target, options, like)

    def given() -> Given:
        return replace(
            table.given(),
            features_are_array=not isinstance(X, pd.DataFrame),
            target_is_array=not isinstance(y, str | pd.Series),
        )

    return replace(table, given=given)


def _load(file: Path, target: str | None, options: ReadOptions) -> Cells:
    from verification._tables import delimited, parquet, workbook

    check_size(bytes=file.stat().st_size)
    if not file.is_file():
        raise ValueError("this is not a regular file")
    with file.open("rb") as stream:
        head = stream.read(64)
    start, content = head[:4], head.removeprefix(codecs.BOM_UTF8).lstrip()
    for name, (endings, starts) in _UNSUPPORTED.items():
        if file.suffix.lower() in endings and content.startswith(starts):
            raise ValueError(
                f"the {name} format is not supported; save the table as CSV, .xlsx or Parquet"
            )
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return workbook.load(file, target, options)
    if start.startswith(b"\x1f\x8b"):
        raise ValueError("this is compressed with gzip; unpack it")
    if start == b"PAR1" and file.suffix.lower() not in (".csv", ".tsv"):
        return parquet.load(file, target, options)
    return delimited.load(file, target, options)


@contextmanager
def naming(file: Path) -> Iterator[Path]:
    """Put the file's name in front of whatever is wrong with it."""
    try:
        yield file
    except OSError as error:
        raise ValueError(f"{cleaned(file)}: cannot be read: {error.strerror or error}") from error
    except ValueError as error:
        raise ValueError(f"{cleaned(file)}: {error}") from error.__cause__
