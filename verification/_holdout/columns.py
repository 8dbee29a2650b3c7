"""A column of labels or predictions, in the one form that a ledger stores and compares.

A column's form depends on that column alone. If predictions were coded by the holdout's own
classes, two that differ only in unknown classes would be repeats, and would give those away.
"""

import hashlib
import json
from collections.abc import Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from verification._tables.labels import distinct_labels, label_text, one_per_row, spelling
from verification._tables.refusals import check_size

POSITION = np.dtype("<u4")


@dataclass(frozen=True, eq=False, repr=False)
class LabelColumn:
    """The distinct texts in the order of their first rows, and each row's position among them."""

    texts: list[str]
    positions: NDArray[np.uint32]

    def __len__(self) -> int:
        return len(self.positions)

    def digest(self) -> bytes:
        """Return what identifies this column among all others."""
        return hashlib.sha256(json.dumps(self.texts).encode() + self.positions.tobytes()).digest()

    def agreements(self, other: "LabelColumn") -> int:
        """Count the rows on which two columns of one length have the same text."""
        own = {text: position for position, text in enumerate(self.texts)}
        translated = np.array([own.get(text, -1) for text in other.texts])
        return int(np.count_nonzero(translated[other.positions] == self.positions))

    def first_row_with(self, texts: Set[str]) -> int | None:
        """Return the first row, counted from 1, whose text is one of `texts`."""
        for position, text in enumerate(self.texts):
            if text in texts:
                return int(np.argmax(self.positions == position)) + 1
        return None


def label_column(name: str, values: Any, *, exact: bool = False) -> LabelColumn:
    """Check and convert the argument called `name`. No message quotes a value.

    If `exact`, a label's text is as it was written. Otherwise 1.1 and 1.10 have one text.
    """
    values = one_per_row(name, values, "turn probabilities into classes")
    if len(values) == 0:
        raise ValueError(f"there are no {name}")
    check_size(rows=len(values))
    # Several spellings may have one text, and a Categorical has its own order and unused entries.
    spelled, spellings = distinct_labels(values)
    numbers: dict[str, int] = {}
    text_of = spelling if exact else label_text
    merged = np.array([numbers.setdefault(text_of(each), len(numbers)) for each in spellings])
    positions, used = pd.factorize(merged[spelled])
    texts = list(numbers)
    column = LabelColumn([texts[number] for number in used], positions.astype(POSITION))
    if row := column.first_row_with({""}):
        raise ValueError(f"the {name} have a missing value, at position {row:,} counting from 1")
    return column


def refuse_collisions(name: str, values: Any, remedy: str) -> None:
    """Refuse two spellings that would count as one class, since they may be two."""
    written = label_column(name, values, exact=True)
    first_spellings: dict[str, str] = {}
    for text in written.texts:
        first = first_spellings.setdefault(label_text(text), text)
        if first != text:
            raise ValueError(
                f"the {name} at positions {written.first_row_with({first}):,} and "
                f"{written.first_row_with({text}):,}, counting from 1, are spelled differently but "
                f"equal as numbers, like 1.1 and 1.10; spell them alike if they are one class, or "
                f"{remedy}"
            )
