"""Columns that tell rows apart without describing them, and so are no features."""

import re

import numpy as np

from verification._tables.cells import Cells
from verification._tables.columns import FEW_LABELS, Column, is_whole
from verification._tables.names import cleaned, folded, shown
from verification._tables.spelling import DATE, MEASUREMENT, NUMBERS, QUANTITY, Form, unit_of

# No name, or one that pandas or R fills in above row names.
_NO_NAME = re.compile(r"|Unnamed: 0(\.\d+)?|__index_level_0__|\.\.\.1")
_ID_NAME = re.compile(
    r"(.* )?(id|uid|uuid|identifier|key)|id .*|(row|record|serial)( ?(number|num|no|nr|names?))?"
    r"|(user|customer|patient|subject|sample|case|item|row)id|index|idx|no|nr|#"
)


def is_unnamed(cells: Cells, position: int) -> bool:
    return bool(_NO_NAME.fullmatch(cleaned(cells.names[position])))


def holds_row_names(column: Column) -> bool:
    """Say whether an unnamed column's cells are all different, and not measurements."""
    if column.position > 0 and not cleaned(column.cells.names[column.position]):
        return False  # a blank name stands above row names only in the first column
    if column.has(Form.POINT, Form.COMMA, Form.MAYBE_POINT, Form.MAYBE_COMMA).any():
        return False
    if column.plain is not None and not is_whole(column.plain):
        return False
    return _distinct(column) == len(column.kept)


def identifier_of_labels(column: Column) -> str | None:
    """If the column has many labels, and under two rows for each, say so."""
    is_declared = column.position in column.cells.declared_text
    if not (is_declared or column.has(Form.TEXT).any()):
        return None
    rows, labels = int((~column.empty).sum()), column.labels()
    count = len(labels.categories)
    if count <= FEW_LABELS or rows >= 2 * count:
        return None
    words = list(labels[column.has(Form.TEXT)].unique())
    if column.position in column.cells.unusable and not all(map(DATE.match, words)):
        return None  # lists and the like
    reason = f"an identifier, with {count:,} different labels in {rows:,} rows"
    if is_declared or _is_named_like_an_id(column.name):
        return reason
    undated = [word for word in words if not DATE.match(word)]
    quantities = list(filter(QUANTITY.fullmatch, undated))
    has_typing_errors = len(words) <= FEW_LABELS and 2 * len(words) < count
    has_a_unit = 2 * len(quantities) >= len(words) and len(set(map(unit_of, quantities))) <= 3
    if has_typing_errors or has_a_unit:
        return None  # these are numbers, and are refused until they are mended
    measured = list(filter(MEASUREMENT.search, undated))
    if 2 * len(measured) >= len(words):
        place = column.cells.where(column.kept[(labels == measured[0]).argmax()])
        reason += (
            f", but it looks like measurements; to use them, write plain numbers for cells such "
            f"as {shown(measured[0])} in {place}"
        )
    return reason


def identifier_of_integers(column: Column) -> str | None:
    """If the column has distinct integers that count the rows or are called an id, say so."""
    if not column.holds_only(*NUMBERS):
        return None
    if not column.marks() and not column.holds_only(Form.NUMBER):
        return None  # 1.000 and 1,000 are ambiguous
    values = column.converted("," if column.marks() == {","} else ".")
    if not is_whole(values) or np.isinf(values).any():
        return None
    filled = np.flatnonzero(~column.empty)
    if _is_named_like_an_id(column.name) and _distinct(column) == len(filled):
        return "an identifier, by its name and its distinct integers"
    if len(filled) > 2 and (np.diff(values[filled]) == np.diff(filled)).all():
        return "an identifier, which counts up in steps of 1"
    return None


def _is_named_like_an_id(name: str) -> bool:
    """Recognize "ID", "user_id" and "PassengerId", but not "paid"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", " ", name)
    return bool(_ID_NAME.fullmatch(folded(words)))


def _distinct(column: Column) -> int:
    """Count by their text, since long integers may round to the same float."""
    codes, _ = column.cells.distinct(column.position)
    return len(np.unique(codes[column.kept][~column.has(Form.BLANK)]))
