"""Where a table starts in a text file or on a sheet, and the names of its columns."""

import re
from collections import Counter
from dataclasses import dataclass

from verification._tables.names import find, folded
from verification._tables.refusals import check_size
from verification._tables.table import ReadOptions

Row = tuple[int, list[str]]  # the number of the line on which it starts, and its cells
HEAD_ROWS = 200


@dataclass(frozen=True)
class Layout:
    line: int  # the header's line; without a header, the line above the first row
    header: list[str]  # every cell of it, with the empty ones at its end
    names: list[str]


def layout_of(head: list[Row], target: str | None, options: ReadOptions, unit: str) -> Layout:
    """Find the header among the first rows that hold something. `unit` is "line" or "row"."""
    if not head:
        raise ValueError("there are no rows" + (" after --skip-rows" if options.skip_rows else ""))
    header: list[str]
    if options.no_header:
        line, header = head[0][0] - 1, []
        names = [str(i) for i in range(1, len(head[0][1]) + 1)]
    else:
        line, header = header_of(head, target, options)
        names = header[: max(i for i, name in enumerate(header, 1) if name.strip())]
    check_size(columns=len(names))
    if target is not None and len(names) < 2:
        raise ValueError(
            f"{unit} {max(line, head[0][0])} has one column; give the separator with --sep, "
            "or the number of lines above the header with --skip-rows"
        )
    if options.no_header:
        return Layout(line, header, names)
    if options.skip_rows is None:
        _check_header(line, header, head, target, unit)
    if target is not None:
        taken = f"{unit} {line} is taken as the header, see --skip-rows and --no-header"
        find(target, header, f"the target; {taken}")
    return Layout(line, header, names)


def header_of(head: list[Row], target: str | None, options: ReadOptions) -> Row:
    """Return the fullest row that names the target, or else the first row that is no title."""
    if options.skip_rows is not None or options.no_header:
        return head[0]
    # A target that is a number is more likely meant as a position than found as a name.
    rows = head[:1] if target is not None and _is_number(target) else head
    if naming := [row for row in rows if names_target(row[1], target)]:
        # The first cell always counts, since a header leaves it empty above row names.
        return max(naming, key=lambda row: filled(row[1][1:]))
    usual = usual_count([len(cells) for _, cells in head])
    width = max(filled(cells) for _, cells in head if len(cells) == usual)
    return next(row for row in head if _is_full(row[1], width) or 2 * filled(row[1]) > width)


def names_target(cells: list[str], target: str | None) -> bool:
    if target is None or folded(target) not in folded(" ".join(cells)):  # quick, for wide rows
        return False
    return filled(cells) > 1 and folded(target) in map(folded, cells)


def _check_header(
    line: int, header: list[str], head: list[Row], target: str | None, unit: str
) -> None:
    """Refuse a header that may be a row of data, or that has one above it."""
    below = [cells for number, cells in head if number > line and cells != header]

    def recurs(i: int) -> bool:
        return any(header[i] in cells[i : i + 1] for cells in below)

    if target is not None and names_target(header, target):
        is_data = recurs([folded(cell) for cell in header].index(folded(target)))
    else:
        is_data = all(map(recurs, range(len(header))))
    if_header = f"if it is the header, pass --skip-rows {line - 1}"
    if_data = "if it is data, pass --no-header and name the columns by number from 1"
    names = [cell.strip() for cell in header if cell.strip()]
    if names == [str(i) for i in range(len(names))]:
        raise ValueError(
            f"{unit} {line} looks like data, but pandas writes such a header for columns that "
            f"have no names; {if_header}, and {if_data}"
        )
    if is_data or 2 * sum(map(_is_number, header)) >= filled(header):
        raise ValueError(
            f"{unit} {line} looks like data, so the header is missing; {if_data}, and {if_header}"
        )
    for number, cells in head:
        if number < line and _is_full(cells, filled(header)):
            raise ValueError(
                f"{unit} {number} looks like part of the table, but the header is on {unit} "
                f"{line}; if it is a title, pass --skip-rows {line - 1}, and if the table has no "
                "header, --no-header"
            )


def _is_full(cells: list[str], width: int) -> bool:
    """Tell a row of a table from a title. A header may leave the row names unnamed."""
    may_lack_one = width > 3 or not cells[0].strip()
    return filled(cells) >= (width - 1 if may_lack_one else width)


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*", cell))


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def usual_count(counts: list[int]) -> int:
    """Return the most frequent count, and the largest of those that tie."""
    frequency = Counter(counts)
    return max(frequency, key=lambda count: (frequency[count], count), default=0)
