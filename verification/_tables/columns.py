"""Turn one column of cells into numbers or labels, and note what is wrong with it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from verification._tables import spelling
from verification._tables.cells import Cells
from verification._tables.names import shown
from verification._tables.spelling import (
    DATE,
    MEASUREMENT,
    NUMBERS,
    PROOFS,
    QUANTITY,
    Form,
    Forms,
    unit_of,
)
from verification._types import Array, Rows

Mask = NDArray[np.bool_]
FEW_LABELS = 10
_MOST_CODES = 40  # more different values are likelier to be quantities, such as ages


@dataclass(eq=False)
class Column:
    """A column, at the rows that are kept."""

    cells: Cells
    position: int
    name: str
    verbatim: bool  # whether the user has said that its cells are labels
    kept: Rows
    forms: Forms
    plain: Array | None  # its numbers, if they can be read in one way only
    faults: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, cells: Cells, position: int, name: str, verbatim: bool, kept: Rows, decimal: str | None
    ) -> Self:
        """Start with every row, which `kept` must list. The columns share that array."""
        loaded = cells.columns[position]
        if isinstance(loaded, np.ndarray):
            forms = np.where(np.isnan(loaded), np.uint8(Form.BLANK), np.uint8(Form.NUMBER))
            return cls(
                cells, position, name, verbatim, kept, forms, loaded.astype(float, copy=False)
            )
        if quick := spelling.plain_numbers(loaded, decimal):
            return cls(cells, position, name, verbatim, kept, *quick)
        codes, texts = cells.distinct(position)
        return cls(cells, position, name, verbatim, kept, spelling.forms_of(texts)[codes], None)

    def keep_only(self, rows: Rows) -> None:
        if len(rows) < len(self.kept):
            among = np.searchsorted(self.kept, rows)
            self.kept, self.forms = rows, self.forms[among]
            self.plain = None if self.plain is None else self.plain[among]

    def has(self, *forms: Form) -> Mask:
        found = np.zeros(len(self.forms), bool)
        for form in forms:
            found |= self.forms == form.value
        return found

    @property
    def empty(self) -> Mask:
        return self.has(Form.BLANK) if self.verbatim else self.has(Form.BLANK, Form.MISSING)

    def holds_only(self, *forms: Form) -> bool:
        return bool((self.has(*forms) | self.empty).all())

    def about(self, found: Mask, what: str, remedy: str) -> str:
        """Describe the first of the cells that were found, and point to the others."""
        rows = self.kept[found]
        place, cell = self.cells.where(rows[0]), shown(self.cells.cell(self.position, rows[0]))
        return (
            f"{place}, column {shown(self.name)}: {cell} {what}{self.cells.others(rows)}; {remedy}"
        )

    def refuse(self, faulty: Mask, what: str, remedy: str) -> None:
        if faulty.any():
            self.faults.append(self.about(faulty, what, remedy))

    def is_text(self, is_feature: bool) -> bool:
        """Tell text from numbers. A mixture is refused, unless it is a feature's codes."""
        if self.verbatim or self.position in self.cells.declared_text:
            return True
        if self.holds_only(*NUMBERS) or self.holds_only(Form.BOOLEAN):
            return False
        numbers, words = self.has(*NUMBERS), self.has(Form.TEXT, Form.BOOLEAN)
        remedy = f"correct it, or pass --categorical or --ignore {shown(self.name)}"
        if is_feature and numbers.any() and self._holds_codes():
            what = "is no number, so all the cells are read as labels"
            self.cautions.append(self.about(words, what, "if they are quantities, correct it"))
            return True
        if numbers.sum() >= words.sum():
            self.refuse(words, "is not a number, unlike other cells", remedy)
            return False
        self.refuse(numbers, "is a number, unlike other cells", remedy)
        return True

    def _holds_codes(self) -> bool:
        """Recognize whole numbers beside three or more single letters, as on boats or cards."""
        names = self.labels().categories
        letters = {name.lower() for name in names if len(name) == 1 and name.isalpha()}
        is_short_list = len(letters) >= 3 and len(names) <= _MOST_CODES
        return is_short_list and self.holds_only(Form.NUMBER, Form.TEXT)

    def marks(self) -> set[str]:
        """Return the decimal marks of the cells that can be read in one way only."""
        return {mark for mark, form in PROOFS.items() if self.has(form).any()}

    def converted(self, mark: str) -> Array:
        if self.plain is not None:
            return self.plain
        codes, texts = self.cells.distinct(self.position)
        return spelling.numbers_of(texts, mark)[codes[self.kept]]

    def numbers(self, decimal: str | None, table_marks: set[str]) -> Array:
        """Read the cells as numbers, with NaN for the empty ones."""
        mark = decimal or self._mark(table_marks)
        self.refuse(
            self.has(Form.COMMA if mark == "." else Form.POINT),
            f"does not fit the decimal mark {mark!r}",
            "correct it, or see --decimal",
        )
        values = self.converted(mark)
        self.refuse(np.isinf(values), "is not a finite number", "correct it, or delete the row")
        # A column is copied only if it has a -0.0, which becomes 0.0.
        return values + 0.0 if np.signbit(values[values == 0]).any() else values

    def _mark(self, table_marks: set[str]) -> str:
        if len(marks := self.marks()) == 2:
            return "." if self.has(Form.POINT).sum() >= self.has(Form.COMMA).sum() else ","
        known = marks or table_marks or ({"."} if self.cells.point_is_usual else set())
        # Only --decimal turns 1,234 or 1.234 into thousands, since files do mix the two marks.
        points, commas = self.has(Form.MAYBE_POINT), self.has(Form.MAYBE_COMMA)
        self.refuse(
            (points & (known != {"."})) | (commas & (known != {","})),
            "may be a fraction or thousands",
            "give the decimal mark with --decimal . or --decimal ,",
        )
        return "," if known == {","} else "."

    def labels(self) -> pd.Categorical:
        """Read the cells as text, with sorted categories."""
        codes, texts = self.cells.texts(self.position)
        codes, filled = codes[self.kept], ~self.empty
        used = np.flatnonzero(np.bincount(codes[filled]))
        names = [texts[code] for code in used]
        # Programs differ in how they write one and the same truth value or whole number.
        if self.holds_only(Form.BOOLEAN):
            names = [name.lower() for name in names]
        elif all(re.fullmatch(r"-?\d+[.,]0", name) for name in names):
            names = [name[:-2] for name in names]
        places = np.where(filled, np.searchsorted(used, codes), -1)
        return pd.Categorical(names).take(places, allow_fill=True)

    def misspelt(
        self, labels: pd.Categorical, trained: list[str], key: Callable[[str], str], remedy: str
    ) -> str | None:
        """Describe the labels that have the `key` of a training label, or of a commoner one."""
        names, codes = labels.categories.tolist(), labels.codes[labels.codes >= 0]
        counts = np.bincount(codes).tolist()
        usual, known = {key(label): label for label in trained}, set(trained)
        variants = {}
        for code in sorted(pd.unique(codes), key=lambda code: -counts[code]):  # ties by first row
            label = names[code]
            if label not in known and (other := usual.setdefault(key(label), label)) != label:
                variants[label] = other
        if not variants:
            return None
        found = labels.isin(list(variants))
        other = variants[labels[found.argmax()]]
        place = "the training table"
        if other not in trained:
            place = self.cells.where(self.kept[(labels == other).argmax()])
        what = f"differs from {shown(other)} in {place} only in how it is written"
        if len(variants) > 1:
            what += f", and {len(variants):,} labels in all have such a twin"
        return self.about(found, what, remedy)

    def check_meaning(self, labels: pd.Categorical) -> None:
        """Refuse labels that stand for dates or quantities."""
        if self.has(*NUMBERS).any():  # a mixture, which `is_text` has judged
            return
        names = list(labels.categories)
        quantities = list(filter(QUANTITY.fullmatch, names))
        if quantities and len(names) <= FEW_LABELS:  # 1Story and 1.5Fin have no unit in common
            unit = Counter(map(unit_of, quantities)).most_common(1)[0][0]
            quantities = [name for name in quantities if unit_of(name) == unit]
        remedy = f"write plain numbers, or pass --categorical or --ignore {shown(self.name)}"
        for alike, what in (
            (list(filter(DATE.match, names)), "a date or a time"),
            (quantities, "a number with a unit or a format"),
        ):
            if 2 * len(alike) >= len(names):
                self.refuse(labels.isin(alike), f"looks like {what}", remedy)
                return
        measured = list(filter(MEASUREMENT.search, names))
        if len(measured) > max(FEW_LABELS, len(names) / 2):
            what = "looks like a measurement, but is read as a label"
            self.cautions.append(self.about(labels.isin(measured), what, remedy))

    def usual_dtype(self, values: Array | pd.Categorical) -> Any:
        """Return the dtype in which pandas would hold these values, had it read the file."""
        if not isinstance(values, np.ndarray):
            return "category" if self.verbatim else pd.Series([""]).dtype
        if self.has(Form.BOOLEAN).all():
            return "bool"
        if self.has(Form.NUMBER).all() and is_whole(values) and np.abs(values).max() <= 2**53:
            return "int64"
        return "float64"


def is_whole(values: Array) -> bool:
    """Say whether each value is an integer or NaN. The first few mostly settle it."""
    return not any((part > np.floor(part)).any() for part in (values[:100], values))
