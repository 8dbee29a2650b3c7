"""Load text files. Arrow parses the cells, as text, and is left nothing to guess."""

import io
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from verification._tables.cells import Cells
from verification._tables.dialect import Dialect, dialect_of
from verification._tables.layout import Layout, Row, filled, layout_of, usual_count
from verification._tables.names import shown
from verification._tables.refusals import check_size
from verification._tables.spelling import SPACES
from verification._tables.table import ReadOptions
from verification._text import counted
from verification._types import Rows

_HEAD_LINES = 1_000
_BLOCK_BYTES = 2**21  # a row must fit in one block, and larger blocks are slower
_MOST_MISFITS = 5


def load(path: Path, target: str | None, options: ReadOptions) -> Cells:
    data = _as_utf8(path, options.encoding or "utf-8")
    skip = options.skip_rows or 0
    lines = list(map(bytes.decode, islice(io.BytesIO(data), _HEAD_LINES + skip)))
    dialect, head = dialect_of(lines, target, options)
    layout = layout_of(head, target, options, "line")
    names = ["", *layout.names] if _omits_row_names(layout, head, lines, dialect) else layout.names

    # Parse what is below the header.
    above = layout.line + sum(cell.count("\n") for cell in layout.header)
    if options.no_header:
        above = _above_empty_rows(lines, above, skip, dialect.sep)
    data = data[len("".join(lines[:above]).encode()) :] or b"\n"
    data = dialect.regular(data)
    count = data.count(b"\n")
    check_size(rows=count, columns=len(names))
    usual = max(len(names), usual_count([len(cells) for _, cells in head]))
    table, numbers, uneven = _parse(data, Dialect(dialect.sep), usual, count, above + 1)

    # A row that alone has one more cell, even an empty one, may have had a cell split in two.
    widths = {len(names), max(len(names), len(layout.header)), usual}
    unfilled = [line for line, row in uneven if not filled(row)]
    fitting = [(line, row) for line, row in uneven if filled(row) and len(row) in widths]
    misfits = [(line, len(row)) for line, row in uneven if filled(row) and len(row) not in widths]
    if fitting:
        table, numbers = _with_rows(table, numbers, fitting, max(widths))
    cells = Cells(table.columns, names, numbers, "line {}", point_is_usual=dialect.sep == ",")

    empty = cells.rows_like([""] * table.num_columns)
    unfilled += numbers[empty].tolist()
    empty_rows, blank_lines = _with_and_without_cells(unfilled, data, above + 1, dialect.sep)
    del data  # before any cells are copied
    cells = replace(cells.without(empty), empty_rows=empty_rows, blank_lines=blank_lines)
    return _cut_to_names(cells, misfits, layout).without_repeats_of(layout.header)


def _as_utf8(path: Path, encoding: str) -> bytes:
    """Return the file's text in UTF-8, with a line feed at the end of every line."""
    try:
        with path.open(encoding=encoding) as file:  # in blocks, to save memory
            data = b"".join(map(str.encode, iter(lambda: file.read(_BLOCK_BYTES), "")))
        data = data.removeprefix("\ufeff".encode())
        if b"\0" in data[:_BLOCK_BYTES]:
            raise UnicodeError
    except LookupError:
        raise ValueError(f"--encoding {shown(encoding)} is not a known text encoding") from None
    except UnicodeError:
        raise ValueError(
            f"this is not {encoding} text; give its encoding with --encoding, "
            "such as cp1252, latin-1 or utf-16"
        ) from None
    return data if data.endswith(b"\n") else data + b"\n"


def _above_empty_rows(lines: list[str], above: int, skip: int, sep: str) -> int:
    """Count the lines above a table with no header, whose first rows may be empty."""
    while above > skip and not lines[above - 1].strip(f'{SPACES}{sep}"'):
        above -= 1
    return above


def _with_and_without_cells(
    unfilled: list[int], data: bytes, first_line: int, sep: str
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Split the lines that hold nothing into those with a separator or a quote, and the rest."""
    wanted = set(unfilled)
    lines = zip(range(first_line, max(wanted, default=0) + 1), io.BytesIO(data), strict=False)
    marks = (sep.encode(), b'"')
    rows = {n for n, line in lines if n in wanted and any(mark in line for mark in marks)}
    return tuple(sorted(rows)), tuple(sorted(wanted - rows))


def _omits_row_names(layout: Layout, head: list[Row], lines: list[str], dialect: Dialect) -> bool:
    """Recognize the header of R's write.table, which is one cell shorter than each row."""
    body = [row for row in head if row[0] > layout.line]
    if not body or any(len(cells) != len(layout.header) + 1 for _, cells in body):
        return False
    if dialect.sep == "," and not lines[body[0][0] - 1].startswith('"'):
        return False  # the extra cell may come from a decimal comma
    return bool(layout.header) and any(cells[-1].strip() for _, cells in body)


def _parse(
    data: bytes, dialect: Dialect, width: int, lines: int, first_line: int
) -> tuple[pa.Table, Rows, list[Row]]:
    """Return the rows of this width, their lines, and the other rows."""
    uneven: dict[int, str] = {}

    def set_aside(row: csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text + "\n"
        return "skip"

    def first_lines() -> Rows:
        """Number the rows, of which some span several lines, and refuse a quote left open."""
        rows = dialect.rows(map(bytes.decode, io.BytesIO(data)), first=first_line)
        return np.array([line for line, _ in rows])

    columns = dict.fromkeys(map(str, range(width)), pa.string())
    has_quotes = b'"' in data
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            # With threads, Arrow does not number the rows that it sets aside.
            csv.ReadOptions(column_names=list(columns), use_threads=False, block_size=_BLOCK_BYTES),
            csv.ParseOptions(
                delimiter=dialect.sep,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(column_types=columns, check_utf8=False),
        )
    except pa.ArrowInvalid:
        first_lines()
        raise ValueError(f"a row is past the limit of {_BLOCK_BYTES:,} bytes") from None
    if len(table) + len(uneven) == lines:
        numbers = np.arange(lines) + first_line
        last = data[data.rfind(b"\n", 0, -1) + 1 :].decode()
        next(dialect.rows([last], first=numbers[-1]))  # it alone may have left a quote open
    else:
        numbers = first_lines()
    others = [(numbers[i], next(dialect.rows(io.StringIO(row)))[1]) for i, row in uneven.items()]
    return table, np.delete(numbers, list(uneven)), others


def _with_rows(table: pa.Table, lines: Rows, rows: list[Row], width: int) -> tuple[pa.Table, Rows]:
    """Put back the rows that only differ from the others in the empty cells at their end."""
    for i in range(table.num_columns, width):
        table = table.append_column(str(i), pa.repeat("", len(table)))
    padded = [cells + [""] * (width - len(cells)) for _, cells in rows]
    more = pa.table(list(zip(*padded, strict=True)), schema=table.schema)
    lines = np.append(lines, [line for line, _ in rows])
    return pa.concat_tables([table, more]).take(lines.argsort()), np.sort(lines)


def _cut_to_names(cells: Cells, misfits: list[tuple[int, int]], layout: Layout) -> Cells:
    """Drop the columns past the last name. A row that fills one is a fault, like the `misfits`."""
    width, parsed = len(cells.names), len(cells.columns)
    too_long = np.delete(np.arange(len(cells.rows)), cells.rows_like([""] * parsed, start=width))
    faults = _faults(misfits + [(line, parsed) for line in cells.rows[too_long]], layout, width)
    return replace(cells, columns=cells.columns[:width], faults=faults).without(too_long)


def _faults(misfits: list[tuple[int, int]], layout: Layout, width: int) -> tuple[str, ...]:
    """Describe the rows that have too many or too few cells, given their lines and counts."""
    model = f"the header on line {layout.line} names" if layout.header else "the first row has"
    faults = []
    for line, count in sorted(misfits)[:_MOST_MISFITS]:
        if count > width:
            advice = "name every column, and quote cells that hold the separator (--sep)"
        else:
            advice = "complete it, or delete it if it is a note"
        faults.append(f"line {line} has {counted(count, 'cell')}, but {model} {width}; {advice}")
    if len(misfits) > _MOST_MISFITS:
        faults.append(f"{len(misfits):,} lines in all have too many or too few cells")
    return tuple(faults)
