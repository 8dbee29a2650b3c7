"""Load CSV and TSV files.

DuckDB's reader guesses dialects wrongly and does not number lines. It therefore gets a regular
copy, in UTF-8 with the line's number in front of each row, and is left nothing to guess.
"""

from __future__ import annotations

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from verification._tables.cells import Cells
from verification._tables.layout import Layout, layout_of, rows
from verification._tables.names import shown
from verification._tables.table import ReadOptions, check_size
from verification._text import counted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_HEAD_LINES = 1_000


def load(
    database: DuckDBPyConnection, folder: Path, path: Path, target: str, options: ReadOptions
) -> Cells:
    copy, encoding = folder / "copy.csv", options.encoding or "utf-8"
    try:
        head = list(islice(_lines(path, encoding), _HEAD_LINES + (options.skip_rows or 0)))
        layout = layout_of(head, target, options)
        width = max(i for i, name in enumerate(layout.header, 1) if name.strip())
        check_size(columns=width)
        filled = sum(bool(line.strip(f"{layout.sep} \n")) for line in _lines(path, encoding))
        check_size(rows=filled - layout.line, columns=width)
        _write_copy(_lines(path, encoding), layout, width, copy)
    except UnicodeError:
        raise ValueError(
            f"this is not {encoding} text; give its encoding with --encoding, "
            "such as cp1252, latin-1 or utf-16"
        ) from None
    columns = {"line": "BIGINT"} | {f"c{i}": "VARCHAR" for i in range(width)}
    database.execute(
        "CREATE TABLE cells AS FROM read_csv(?, columns = ?, delim = ?, auto_detect = false, "
        """header = false, quote = '"', escape = '"', hive_partitioning = false)""",
        [str(copy), columns, layout.sep],
    )
    lines = np.asarray(database.execute("SELECT line FROM cells").fetchnumpy()["line"])
    database.execute("ALTER TABLE cells DROP line")
    names = layout.header[:width]
    return Cells(database, names, lines, "line {}", point_is_usual=layout.sep == ",")


def _lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with path.open(encoding=encoding) as file:
            yield file.readline().removeprefix("\ufeff")
            yield from file
    except LookupError:
        raise ValueError(f"--encoding {shown(encoding)} is not a known text encoding") from None


def _write_copy(lines: Iterator[str], layout: Layout, width: int, copy: Path) -> None:
    sep = layout.sep
    # A row that alone has one more cell, even an empty one, may have had a cell split in two.
    widths = {width, len(layout.header), max(width, layout.usual_width)}
    body = rows(lines, sep, layout.line - 1)
    next(body)
    with copy.open("w", encoding="utf-8", newline="") as file:
        quoting = csv.writer(file, delimiter=sep, lineterminator="\n", quoting=csv.QUOTE_ALL)
        for line, cells in body:
            if len(cells) not in widths or any(map(str.strip, cells[width:])):
                advice = (
                    "name every column, and quote cells that hold the separator (--sep)"
                    if len(cells) > width
                    else "complete it, or delete it if it is a note"
                )
                raise ValueError(
                    f"line {line} has {counted(len(cells), 'cell')}, but the header on line "
                    f"{layout.line} names {width}; {advice}"
                )
            if cells == layout.header:
                raise ValueError(f"line {line} repeats the header; delete it")
            row = [str(line), *cells[:width]]
            text = sep.join(row)
            if '"' in text or "\n" in text or text.count(sep) > width:
                quoting.writerow(row)
            else:  # several times as fast
                file.write(text + "\n")
