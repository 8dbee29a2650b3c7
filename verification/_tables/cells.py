"""A table's cells as they were loaded, before any of them is judged."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from verification._tables.spelling import SPACES
from verification._types import Rows


@dataclass(frozen=True)
class Cells:
    columns: list[Any]  # each is an Arrow array of text, or a NumPy array of numbers
    names: list[str]
    rows: NDArray[np.int64]  # the number by which the user knows each row
    place: str  # a template for that number
    declared_text: frozenset[int] = frozenset()
    unusable: frozenset[int] = frozenset()  # dates, lists and the like
    point_is_usual: bool = True  # whether 1.234 needs no evidence to be a fraction
    frame: pd.DataFrame | None = None  # where the cells came from, if that has dtypes of its own
    faults: tuple[str, ...] = ()  # what is wrong with the rows that were not loaded
    # What was passed over, by number: rows whose cells are all empty, and lines with no cells.
    empty_rows: tuple[int, ...] = ()
    blank_lines: tuple[int, ...] = ()
    end_is_known: bool = True  # a workbook does not show the empty rows at its end

    @property
    def unit(self) -> str:
        """The word "line" or "row"."""
        return self.place.split()[0]

    def where(self, row: int) -> str:
        return self.place.format(self.rows[row])

    def cell(self, column: int, row: int) -> str:
        return str(_trimmed(self.columns[column][row : row + 1])[0].as_py())

    def distinct(self, column: int) -> tuple[NDArray[np.int32], pa.Array]:
        """Return each cell's position among the column's distinct texts, and those, trimmed."""
        cells = self.columns[column]
        if isinstance(cells, np.ndarray):
            codes, values = pd.factorize(cells, use_na_sentinel=False)
            return codes, _trimmed(values)
        encoded = cells.dictionary_encode().combine_chunks()
        return np.asarray(encoded.indices), _trimmed(encoded.dictionary)

    def texts(self, column: int) -> tuple[NDArray[np.int32], list[str]]:
        """Return `distinct` as Python's strings, with each accent in its composed form."""
        codes, texts = self.distinct(column)
        return codes, [unicodedata.normalize("NFC", text) for text in texts.to_pylist()]

    def rows_like(self, cells: Sequence[str], start: int = 0) -> Rows:
        """Find the rows that hold these cells, from the column `start` on."""
        rows = np.arange(len(self.rows))
        for column, cell in zip(self.columns[start:], cells, strict=False):
            if len(rows):
                part = column if len(rows) == len(column) else column.take(rows)
                rows = rows[np.asarray(pc.equal(_trimmed(part), cell.strip(SPACES)))]
        return rows

    def without(self, rows: Rows) -> Self:
        kept = np.delete(np.arange(len(self.rows)), rows)
        if not len(kept) or kept[-1] == len(kept) - 1:  # only the end goes, so nothing is copied
            columns = [column[: len(kept)] for column in self.columns]
        else:
            columns = [column.take(kept) for column in self.columns]
        return replace(self, columns=columns, rows=self.rows[kept])

    def without_repeats_of(self, header: list[str]) -> Self:
        """Take out the rows that repeat the header, and record that as a fault."""
        if not header or not len(repeats := self.rows_like(self.names)):
            return self
        if self._header_can_be_a_row(len(repeats)):
            return self
        fault = (
            f"{self.where(repeats[0])} repeats the header{self.others(repeats)}; if the file has "
            "no header, pass --no-header, and if it has one, delete the repeats"
        )
        return replace(self.without(repeats), faults=(*self.faults, fault))

    def _header_can_be_a_row(self, repeats: int) -> bool:
        """Whether the names are numbers that the data hold too, as pandas' 0 above labels is."""
        if not all(name.strip().isdigit() for name in self.names):
            return False
        counts = (len(self.rows_like([name], i)) for i, name in enumerate(self.names))
        return len(self.names) == 1 or all(count > repeats for count in counts)

    def others(self, rows: Rows) -> str:
        """Point to the rows after the first, to follow what a message says about that one."""
        if len(rows) < 2:
            return ""
        listed = ", ".join(map(str, self.rows[rows[1:6]]))
        more = f" and {len(rows) - 6:,} more" if len(rows) > 6 else ""
        return f" (see also {self.unit}{'s' if len(rows) > 2 else ''} {listed}{more})"


def _trimmed(cells: Any) -> pa.Array:
    if isinstance(cells, np.ndarray):
        return pa.array(np.where(np.isnan(cells), "", cells.astype(str)).tolist(), pa.string())
    return pc.utf8_trim(cells, SPACES)
