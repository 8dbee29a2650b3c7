"""Turn one column of cells into numbers or labels."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from verification._tables.cells import Cells, Form
from verification._tables.names import folded, shown

if TYPE_CHECKING:
    import pandas as pd

MOST_LABELS = 1_000
_NUMBERS = (Form.NUMBER, Form.POINT, Form.COMMA, Form.MAYBE_POINT, Form.MAYBE_COMMA)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(\d{1,4}([-/.])\d{1,2}\2\d{1,4}|\d{4}[-/]\d\d$|\d\d?/\d{4}$|\d+:\d\d)"
    rf"|\d+[-/. ]*{_MONTH}\b|(\w+, )?{_MONTH}[-/. ]+\d",
    re.I,
)
_QUANTITY = re.compile(
    r"""[-+−('="]*([A-Z]{0,2}[$€£¥₹] ?|[A-Z]{3} )?[-+−]?[.,]?\d[\d.,'’\s]*"""
    r"""(?!st$|nd$|rd$|th$)([%‰$€£¥₹]|[A-Za-zµ°][A-Za-z/²³]{0,4})?[-)"]?"""
)


@dataclass(frozen=True)
class Column:
    """A column, at the rows that are kept."""

    cells: Cells
    position: int
    name: str
    kept: NDArray[np.intp]
    forms: NDArray[np.uint8]
    verbatim: bool  # named by --categorical

    def has(self, *forms: Form) -> NDArray[np.bool_]:
        table = np.zeros(len(Form), bool)
        table[list(forms)] = True
        return table[self.forms]

    def refusal(self, faulty: NDArray[np.bool_], reason: str) -> ValueError:
        """Describe the first of the faulty cells."""
        index = self.kept[np.argmax(faulty)]
        cell = shown(self.cells.texts(self.position)[index])
        return ValueError(f"{self.cells.where(index)}, column {shown(self.name)}: {cell} {reason}")

    def is_text(self) -> bool:
        """Tell text from numbers, and refuse a mixture."""
        numbers = self.has(*_NUMBERS)
        if numbers.all() or self.has(Form.BOOLEAN).all():
            return False
        if not numbers.any():
            return True
        remedy = f"correct it, or pass --categorical or --ignore {shown(self.name)}"
        if 2 * numbers.sum() >= len(numbers):
            raise self.refusal(~numbers, f"is not a number, unlike other cells; {remedy}")
        raise self.refusal(numbers, f"is a number, unlike other cells; {remedy}")

    def marks(self) -> set[str]:
        """Return the decimal marks of the cells that can be read in one way only."""
        proofs = {".": Form.POINT, ",": Form.COMMA}
        return {mark for mark, form in proofs.items() if self.has(form).any()}

    def numbers(self, decimal: str | None, table_marks: set[str]) -> NDArray[np.float64]:
        if not self.has(Form.BOOLEAN).all() and (stray := ~self.has(*_NUMBERS)).any():
            raise self.refusal(stray, "is not a number, but the training table has numbers here")
        mark = decimal or self._mark(table_marks)
        if (wrong := self.has(Form.COMMA if mark == "." else Form.POINT)).any():
            raise self.refusal(
                wrong, f"does not fit the decimal mark {mark!r}; correct it, or see --decimal"
            )
        values = self.cells.numbers(self.position, mark)[self.kept]
        if not (finite := np.isfinite(values)).all():
            raise self.refusal(~finite, "is not a finite number; correct it, or delete the row")
        return values + 0.0  # -0.0 becomes 0.0

    def _mark(self, table_marks: set[str]) -> str:
        points, commas = self.has(Form.MAYBE_POINT), self.has(Form.MAYBE_COMMA)
        known = self.marks() or table_marks or ({"."} if self.cells.point_is_usual else set())
        # Only --decimal turns 1,234 or 1.234 into thousands, since files do mix the two marks.
        doubtful = (points & (known != {"."})) | (commas & (known != {","}))
        if len(self.marks()) == 2:
            return "." if self.has(Form.POINT).sum() >= self.has(Form.COMMA).sum() else ","
        if doubtful.any():
            raise self.refusal(
                doubtful,
                "may be a fraction or thousands; give the decimal mark with "
                "--decimal . or --decimal ,",
            )
        return "," if known == {","} else "."

    def labels(self, trained: list[str] | None) -> pd.Categorical:
        """Read the cells as text. `trained` holds the labels of the training table, if any."""
        import pandas as pd

        codes, distinct = pd.factorize(self.cells.texts(self.position)[self.kept])
        labels: list[str] = list(distinct)
        # Programs differ in how they write one and the same truth value or whole number.
        if self.has(Form.BOOLEAN).all():
            labels = [label.lower() for label in labels]
        elif all(re.fullmatch(r"-?\d+[.,]0", label) for label in labels):
            labels = [label[:-2] for label in labels]
        if not self.verbatim:
            self._check_spelling(labels, codes, trained or [])
            if trained is None and self.position not in self.cells.declared_text:
                self._check_meaning(labels, codes)
        categories, order = np.unique(np.array(labels, object), return_inverse=True)
        return pd.Categorical.from_codes(order[codes], categories.tolist())

    def _check_spelling(self, labels: list[str], codes: NDArray[np.intp], known: list[str]) -> None:
        spellings, exact = {folded(label): label for label in known}, set(known)
        for code, label in enumerate(labels):
            if (
                label not in exact
                and (other := spellings.setdefault(folded(label), label)) != label
            ):
                raise self.refusal(
                    codes == code,
                    f"differs from {shown(other)} only in case or spaces; spell them alike, "
                    f"or keep them apart with --categorical {shown(self.name)}",
                )

    def _check_meaning(self, labels: list[str], codes: NDArray[np.intp]) -> None:
        for matches, what in (
            (_DATE.match, "a date or a time"),
            (_QUANTITY.fullmatch, "a number with a unit or a format"),
        ):
            alike = np.array([bool(matches(label)) for label in labels])
            if 2 * alike.sum() >= len(labels):
                raise self.refusal(
                    alike[codes],
                    f"looks like {what}; write plain numbers, "
                    f"or pass --categorical or --ignore {shown(self.name)}",
                )

    def usual_dtype(self, values: NDArray[np.float64] | pd.Categorical) -> str:
        """Name the dtype in which pandas would hold these values, had it read the file."""
        if not isinstance(values, np.ndarray):
            return "category" if self.verbatim else "str"
        if self.has(Form.BOOLEAN).all():
            return "bool"
        is_whole = (values == values.round()) & (np.abs(values) <= 2**53)
        return "int64" if (self.has(Form.NUMBER) & is_whole).all() else "float64"

    def check_not_an_identifier(self, distinct: int, *, is_test: bool) -> None:
        rows = len(self.kept)
        rare = distinct > max(10, rows / 2) and not (self.verbatim or is_test)
        if rare or distinct > MOST_LABELS:
            keep = "" if distinct > MOST_LABELS else ", or keep it with --categorical"
            raise ValueError(
                f"column {shown(self.name)} has {distinct:,} different texts in {rows:,} rows, "
                f"like an identifier; leave it out with --ignore {shown(self.name)}{keep}"
            )
