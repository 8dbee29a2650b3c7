"""One column of labels or predictions, taken from a user's file.

A misread class would waste a submission, and no answer would show why. So a doubtful cell is
refused. Each doubt arises from the file alone, and never from the ledger's labels.
"""

import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from verification._tables import ReadOptions, read_cells
from verification._tables.labels import label_text
from verification._tables.names import find_one
from verification._tables.read import naming
from verification._tables.spelling import NUMBERS, Form, forms_of, numbers_of

_ACCEPT = "pass --accept-classes if it is meant"
_GROUPED = re.compile(r"[,\s'’]")  # in a number, this sets off its decimals or its thousands


def read_column(path: Path, column: str | None, options: ReadOptions, accept: bool) -> pd.Series:
    """Return the named column, or the file's only one. If `accept`, no class is doubted."""
    frame = _cells(path, column, options)
    with naming(path):
        cells = frame.iloc[:, _position(column, [str(name) for name in frame.columns])]
        if cells.isna().any():
            raise ValueError(
                f"{frame.index.name} {cells.isna().idxmax()} has no class; fill it in, or delete "
                "it if it is no row of the test set"
            )
        if options.decimal:
            cells = _with_numbers(cells, options.decimal)
        if not accept:
            _refuse_doubtful(cells)
        return cells


def _cells(path: Path, column: str | None, options: ReadOptions) -> pd.DataFrame:
    """Let the name help to find the header, which it can only in a table of several columns."""
    try:
        return read_cells(path, options, known=column)
    except ValueError:
        frame = read_cells(path, options)
        if frame.shape[1] > 1:
            raise
        return frame


def _position(column: str | None, names: list[str]) -> int:
    if column is None:
        if len(names) > 1:
            raise ValueError(f"it has {len(names):,} columns; name one with --column")
        return 0
    return find_one(column, names, "--column; for a title above the header, see --skip-rows")


def _texts(cells: pd.Series) -> list[str]:
    return [cell for cell in cells.unique() if isinstance(cell, str)]


def _with_numbers(cells: pd.Series, decimal: str) -> pd.Series:
    """Respell numbers such as 2,50 or 1.200 as 2.50 and 1200. Every digit stays."""
    texts = _texts(cells)
    values = numbers_of(pa.array(texts, pa.string()), decimal)
    grouping = re.compile(rf"(?!{re.escape(decimal)})[.,\s'’]")
    read = {
        text: grouping.sub("", text).replace(",", ".")
        for text, value in zip(texts, values, strict=True)
        if not np.isnan(value)
    }
    return cells.map(lambda cell: read.get(cell, cell))


def _refuse_doubtful(cells: pd.Series) -> None:
    def place(text: str) -> str:
        return f"{cells.index.name} {(cells == text).idxmax()}"

    texts = _texts(cells)
    forms = forms_of(pa.array(texts, pa.string()))
    are_numbers = bool(np.isin(forms, NUMBERS).all())
    first_spellings: dict[str, str] = {}
    for text, form in zip(texts, forms.tolist(), strict=True):
        if form == Form.MISSING:
            raise ValueError(f"{place(text)} looks like a missing class; mend it, or {_ACCEPT}")
        if are_numbers and _GROUPED.search(text):
            raise ValueError(
                f"{place(text)} has a number that could be read in two ways; "
                f"give its decimal mark with --decimal, or {_ACCEPT}"
            )
        loosely = unicodedata.normalize("NFKC", label_text(text)).casefold().removesuffix(".")
        first = first_spellings.setdefault(loosely, text)
        if label_text(first) != label_text(text):
            raise ValueError(
                f"{place(first)} and {place(text)} seem to spell one class in two ways; "
                f"mend them, or {_ACCEPT}"
            )
