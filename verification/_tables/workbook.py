"""Load one sheet of a workbook (.xlsx, .xlsm, .xlsb, .xls or .ods), through calamine."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from verification._tables import memory
from verification._tables.cells import Cells
from verification._tables.layout import HEAD_ROWS, layout_of, names_target
from verification._tables.names import cleaned, folded, shown
from verification._tables.refusals import check_size
from verification._tables.table import ReadOptions


def load(path: Path, target: str | None, options: ReadOptions) -> Cells:
    try:
        with path.open("rb") as stream:
            sheet = _sheet(CalamineWorkbook.from_filelike(stream), target, options)
    except CalamineError as error:
        raise ValueError(
            f"this is no workbook that can be read ({cleaned(error)[:200]}); unpack it if it is "
            "an archive, or save the table as .xlsx or CSV"
        ) from error
    check_size(rows=sheet.height - 1, columns=sheet.width)
    rows = _rows(sheet, options)
    head = [(number, list(map(str, cells))) for number, cells in rows[:HEAD_ROWS]]
    layout = layout_of(head, target, options, "row")
    body = {number: cells for number, cells in rows if number > layout.line}
    names = layout.header or layout.names
    frame = pd.DataFrame(list(body.values()), columns=names, dtype=object)
    cells = memory.load(frame.where(frame != "", None), options.decimal)
    # A number that was typed as text may follow any convention, so 1.234 needs evidence.
    numbers = np.array(list(body), np.int64)
    cells = replace(cells, rows=numbers, place="row {}", point_is_usual=False, frame=None)
    above = (options.skip_rows or 0) if options.no_header else layout.line
    last = (sheet.start or (0, 0))[0] + sheet.height
    empty_rows = tuple(number for number in range(above + 1, last + 1) if number not in body)
    cells = replace(cells, empty_rows=empty_rows, end_is_known=False)
    return cells.without_repeats_of(layout.header)


def _sheet(book: CalamineWorkbook, target: str | None, options: ReadOptions) -> CalamineSheet:
    """Take the sheet that the user names, or else the only one that can be meant."""
    listed = ", ".join(map(shown, book.sheet_names))
    if options.sheet is not None:
        names = [name for name in book.sheet_names if folded(name) == folded(options.sheet)]
        if not names:
            raise ValueError(f"no sheet is named {shown(options.sheet)}; the sheets are {listed}")
        return book.get_sheet_by_name(options.sheet if options.sheet in names else names[0])
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [sheet for sheet in map(book.get_sheet_by_name, visible) if sheet.height]
    if len(sheets) > 1 and not options.no_header:
        sheets = [sheet for sheet in sheets if _names_target(sheet, target, options)]
    if len(sheets) != 1:
        raise ValueError(f"choose the sheet that holds the table with --sheet: {listed}")
    return sheets[0]


def _names_target(sheet: CalamineSheet, target: str | None, options: ReadOptions) -> bool:
    head = _rows(sheet, options)[:HEAD_ROWS]
    return any(names_target(list(map(str, cells)), target) for _, cells in head)


def _rows(sheet: CalamineSheet, options: ReadOptions) -> list[tuple[int, list[Any]]]:
    """Return the rows that hold something, with the numbers that the sheet shows."""
    top, left = sheet.start or (0, 0)
    rows = sheet.to_python()
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if top <= first < top + sheet.height and left <= column < left + sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:  # the value holds for each of them
                row[column - left] = rows[first - top][column - left]
    return [
        (number, list(map(_as_typed, cells)))
        for number, cells in enumerate(rows, top + 1)
        if number > (options.skip_rows or 0) and any(str(cell).strip() for cell in cells)
    ]


def _as_typed(cell: Any) -> Any:
    """Give back as an integer the whole number that a workbook stores as a float."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= 2**53:
        return int(cell)
    return cell
