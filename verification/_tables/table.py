"""What the reader takes, and what it returns."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from verification._tables.given import Given
from verification._tables.names import folded

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a table. Each field is the flag of the same name."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_rows: int | None = None
    drop_empty: bool = False
    drop_empty_targets: bool = False  # drop only the rows that lack a target or a group
    categorical: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # columns that stay features, though they look like identifiers
    no_header: bool = False
    sheet: str | None = None
    group: str | None = None

    def __post_init__(self) -> None:
        if self.separator not in (None, *",;\t|: "):
            raise ValueError(f"--sep must be ',', ';', '|', ':', ' ' or tab, not {self.sep!r}")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal must be '.' or ',', not {self.decimal!r}")
        if self.skip_rows is not None and (type(self.skip_rows) is not int or self.skip_rows < 0):
            raise ValueError(f"--skip-rows must be 0, 1, 2, ..., not {self.skip_rows!r}")
        lists = {"--categorical": self.categorical, "--ignore": self.ignore, "--keep": self.keep}
        for flag, names in lists.items():
            if isinstance(names, str):
                raise ValueError(f"{flag} takes a list of names, such as [{names!r}]")

    @property
    def separator(self) -> str | None:
        return "\t" if self.sep in ("tab", "\\t") else self.sep


@dataclass(frozen=True, eq=False)
class Table:
    """A checked table. Each column is float64, or a Categorical of sorted strings.

    No number is infinite. An empty cell of a feature is NaN; the target and the groups have none.
    """

    features: pd.DataFrame
    target: pd.Series
    dropped_rows: tuple[int, ...]
    ignored: tuple[str, ...]  # the columns that the user left out
    digest: str
    given: Callable[[], Given]  # makes the same rows and columns, with the user's names and dtypes
    groups: pd.Series | None = None  # a Categorical: each row's group. It is not a feature.
    left_out: tuple[tuple[str, str], ...] = ()  # (a column that the reader left out, the reason)
    cautions: tuple[str, ...] = ()  # whole sentences about cells that may be mistyped


def digest(columns: Iterable[pd.Series]) -> str:
    """Hash the names, kinds and values, in a form that no platform or spelling changes."""
    content = hashlib.sha256()
    for column in columns:
        labels = list(column.cat.categories) if column.dtype == "category" else None
        content.update(json.dumps([folded(column.name), len(column), labels]).encode())
        values = (column if labels is None else column.cat.codes).to_numpy("<f8")
        if (empty := np.isnan(values)).any():  # NaN has many bit patterns
            values = np.where(empty, np.nan, values)
        content.update(np.ascontiguousarray(values).data)
    return content.hexdigest()
