"""The rows of a text file, its separator and its header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from verification._tables.names import find, folded
from verification._tables.table import ReadOptions

Row = tuple[int, list[str]]  # the line on which it starts, and its cells
_HEAD_ROWS = 200


@dataclass(frozen=True)
class Layout:
    sep: str
    line: int
    header: list[str]
    usual_width: int


def rows(lines: Iterable[str], sep: str, skip: int) -> Iterator[Row]:
    """Yield the rows that hold something, after the first `skip` lines."""
    numbered = islice(enumerate(lines, 1), skip, None)
    for number, line in numbered:
        text = line.removesuffix("\n")
        if '"' not in text:
            cells = text.split(sep)
        else:
            try:
                cells = next(csv.reader([text + "\n"], delimiter=sep, skipinitialspace=True))
                if cells[-1].endswith("\n"):  # strict, or a stray quote would swallow rows
                    rest = chain([line], (more for _, more in numbered))
                    reader = csv.reader(rest, delimiter=sep, skipinitialspace=True, strict=True)
                    cells = next(reader)
            except csv.Error:
                raise ValueError(
                    f"line {number} opens a quote that does not close; "
                    "close it, or pass over a title with --skip-rows"
                ) from None
        if any(map(str.strip, cells)):
            yield number, cells


def layout_of(head: list[str], target: str, options: ReadOptions) -> Layout:
    """Find the header: the fullest row that names the target, under the separator that fits."""
    if any("\0" in line for line in head):
        raise UnicodeError
    declared = re.fullmatch(r'"?sep=([,;\t|])"?[,;\t ]*\n?', head[0], re.I) if head else None
    skip = max(options.skip_rows or 0, 1 if declared else 0)
    separators = options.separator or (declared[1] if declared else "\t;,|")
    splits: dict[str, list[Row]] = {sep: [] for sep in separators}
    for sep, found in splits.items():
        with suppress(ValueError):  # a quote can look open under the wrong separator
            for row in islice(rows(head, sep, skip), _HEAD_ROWS):
                found.append(row)
    wanted = folded(target)

    def merit(candidate: tuple[str, Row]) -> tuple[bool, int, int]:
        sep, (line, cells) = candidate
        named = _filled(cells) > 1 and wanted in map(folded, cells)
        # Without the target's name, the best guess is the first row of the usual width.
        fits = _filled(cells) > 1 and len(cells) == widths[sep]
        return named, _filled(cells) if named else fits, -line

    widths = {sep: _usual_width(found) for sep, found in splits.items() if found}
    depth = None if options.skip_rows is None else 1
    candidates = [(sep, row) for sep, found in splits.items() for row in found[:depth]]
    if not candidates:
        next(rows(head, separators[0], skip), None)  # an open quote is the better explanation
        raise ValueError("there are no rows" + (" after --skip-rows" if options.skip_rows else ""))
    sep, (line, header) = max(candidates, key=merit)
    if _filled(header) < 2:
        raise ValueError(
            f"line {line} has one column; give the separator with --sep, "
            "or the number of lines above the header with --skip-rows"
        )
    if options.skip_rows is None:
        _check_header(line, header, splits[sep], wanted)
    find(target, header, f"the target; line {line} is taken as the header, see --skip-rows")
    return Layout(sep, line, header, widths[sep])


def _check_header(line: int, header: list[str], head: list[Row], target: str) -> None:
    """Refuse a header that may be a row of data, or that has one above it."""
    numbers = sum(bool(re.fullmatch(r"\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s*", cell)) for cell in header)
    position = next((i for i, cell in enumerate(header) if folded(cell) == target), None)
    is_a_label = position is not None and any(
        cells != header and header[position] in cells[position : position + 1]
        for number, cells in head
        if number > line
    )
    if 2 * numbers >= _filled(header) or is_a_label:
        raise ValueError(
            f"line {line} looks like data, so the header is missing; add a line of names, "
            f"or confirm this one with --skip-rows {line - 1}"
        )
    names = _filled(header)
    wide = names - 1 if names > 3 else names  # a true header may leave its index unnamed
    for number, cells in head:
        if number < line and _filled(cells) >= wide:
            raise ValueError(
                f"line {number} looks like part of the table, but the header is on line {line}; "
                f"if it is a title, pass --skip-rows {line - 1}"
            )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _usual_width(head: list[Row]) -> int:
    counts = Counter(len(cells) for _, cells in head)
    return max(counts, key=lambda width: (counts[width], width))
