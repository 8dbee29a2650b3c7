"""Loaded cells, and what each of them spells. No text of a user's becomes part of a query."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection


class Form(IntEnum):
    BLANK = 0
    MISSING = 1  # NA and its kin
    NUMBER = 2  # the same under either decimal mark
    POINT = 3  # 1.5 or 1,234.5
    COMMA = 4  # 1,5 or 1.234,5
    MAYBE_POINT = 5  # 1.234
    MAYBE_COMMA = 6  # 1,234
    BOOLEAN = 7
    TEXT = 8


_SPACES = " \t\n\r\xa0\u2009\u202f"
_GROUPING = " \xa0\u2009\u202f'’"


def _number(mark: str, group: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{group}{_GROUPING}]\d{{3}})+"
    return rf"[-+−]?(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+−]?\d+)?"


_PATTERNS = {  # the first match decides
    Form.MAYBE_POINT: r"[-+−]?[1-9]\d{0,2}\.\d{3}",
    Form.NUMBER: rf"[-+−]?((\d+|[1-9]\d{{0,2}}([{_GROUPING}]\d{{3}})+)(e[-+−]?\d+)?|inf(inity)?)",
    Form.MAYBE_COMMA: r"[-+−]?[1-9]\d{0,2},\d{3}",
    Form.POINT: _number(".", ","),
    Form.COMMA: _number(",", "."),
    Form.BLANK: "",
    Form.MISSING: r"na|n/a|n\.a\.|#n/a|<na>|-?nan|null|\?",
    Form.BOOLEAN: "true|false",
}


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _matches(column: int, pattern: str) -> str:
    padded = f"(?i)[{_SPACES}]*({pattern})[{_SPACES}]*"
    return f"regexp_full_match(c{column}, {_literal(padded)})"


@dataclass(frozen=True)
class Cells:
    """The columns c0, c1, ... of the table `cells`: text, or a numeric type with NULL for empty."""

    database: DuckDBPyConnection
    names: list[str]
    rows: NDArray[np.int64]  # the number by which the user knows each row
    place: str  # a template for that number
    numeric: frozenset[int] = frozenset()
    declared_text: frozenset[int] = frozenset()
    unusable: frozenset[int] = frozenset()  # dates, lists and the like
    point_is_usual: bool = True  # whether 1.234 needs no evidence to be a fraction
    frame: pd.DataFrame | None = None  # where the cells came from, unless that is a text file

    def forms(self, column: int) -> NDArray[np.uint8]:
        if column in self.numeric:
            empty = f"c{column} IS NULL OR isnan(c{column}::DOUBLE)"
            case = f"WHEN {empty} THEN {Form.BLANK} ELSE {Form.NUMBER}"
        else:
            tests = (f"WHEN {_matches(column, p)} THEN {form}" for form, p in _PATTERNS.items())
            case = f"WHEN c{column} IS NULL THEN {Form.BLANK} {' '.join(tests)} ELSE {Form.TEXT}"
        return self._select(f"(CASE {case} END)::UTINYINT")

    def numbers(self, column: int, mark: str) -> NDArray[np.float64]:
        """Convert the cells whose form fits the decimal mark. The rest are to be discarded."""
        cell = f"c{column}"
        if column in self.numeric:
            return self._select(f"coalesce({cell}::DOUBLE, 'nan')")
        ungrouped = f"replace({cell}, '.', '')" if mark == "," else cell
        plain = f"replace({ungrouped}, ',', '{'.' if mark == ',' else ''}')"
        bare = f"translate({plain}, {_literal('−' + _SPACES + _GROUPING)}, '-')"
        tries = [f"try_cast({text} AS DOUBLE)" for text in (plain, bare)]
        truth = f"{_matches(column, 'true')}::DOUBLE"
        return self._select(f"coalesce({', '.join(tries)}, {truth}, 'nan')")

    def texts(self, column: int) -> NDArray[np.object_]:
        text = f"nfc_normalize(trim(c{column}::VARCHAR, {_literal(_SPACES)}))"
        return self._select(f"coalesce({text}, '')")

    def last_row(self) -> list[str]:
        query = "SELECT * FROM cells LIMIT 1 OFFSET ?"
        (row,) = self.database.execute(query, [len(self.rows) - 1]).fetchall()
        return [str(cell).strip(_SPACES) for cell in row]

    def where(self, index: int) -> str:
        return self.place.format(self.rows[index])

    def _select(self, expression: str) -> NDArray[Any]:
        result = self.database.execute(f"SELECT {expression} AS v FROM cells")
        return np.asarray(result.fetchnumpy()["v"])
