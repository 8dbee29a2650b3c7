"""Gather the columns to score, from a file or from memory, and check that their rows line up."""

import os
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from verification._tables import ReadOptions, read_cells
from verification._tables.labels import one_per_row
from verification._tables.names import find_one, shown
from verification._text import counted

ONE_MODEL = "model"  # the name of a model that came without one


@dataclass(frozen=True)
class Columns:
    """Columns of one length, in one order of rows."""

    models: dict[Hashable, pd.Series]
    truth: pd.Series | None
    groups: pd.Series | None
    keep: frozenset[Hashable]  # the columns that are models, whatever they look like
    places: pd.Index | None  # each row's number in its file
    cautions: list[str]  # about where the file's rows end

    def where(self, row: int) -> str:
        if self.places is None:
            return f"row {row} (counting from 0)"
        return f"{self.places.name} {self.places[row]}"

    def option(self, name: str, value: str | None = None) -> str:
        """Spell a remedy as a flag for a file, and as an argument for data in memory."""
        if self.places is not None:
            return f"--{name.replace('_', '-')}" + (f" {shown(value)}" if value else "")
        return f"{name}=[{shown(value)}]" if value else f"{name}=True"

    @property
    def truth_option(self) -> str:
        return "--truth" if self.places is not None else "truth="


def gather(predictions: Any, truth: Any, groups: Any, options: ReadOptions) -> Columns:
    """`truth` and `groups` are each None, the name of a column, or one value for each row."""
    places, cautions = None, []
    if isinstance(predictions, str | os.PathLike):
        known = next((name for name in (truth, groups) if isinstance(name, str)), None)
        table = read_cells(predictions, options, known)
        predictions, places = table.reset_index(drop=True), table.index
        if truth is None:  # else a row without a truth is refused, or has nothing to score
            cautions = _about_empty_rows(table)
    given = _named(predictions)
    names, texts = list(given), [str(name) for name in given]

    def named(name: object, purpose: str) -> Hashable:
        return names[find_one(str(name), texts, purpose)]

    taken = {named(name, "to ignore") for name in options.ignore}
    special, used = {}, []
    for role, value in ("the truth", truth), ("the groups", groups):
        if isinstance(value, str | int):
            used.append(named(value, role))
            special[role] = given[used[-1]]
        elif value is not None:
            special[role] = value
            if len(names) > 1:
                used += [name for name in names if _is_that_column(value, name, given[name])]
    if len(set(used)) < len(used):
        raise ValueError("the truth and the groups must be two different columns")
    models = [name for name in names if name not in taken and name not in used]
    if not models:
        raise ValueError("no column is left to score: each model needs a column of predictions")

    described = {f"column {shown(str(name))}": given[name] for name in models}
    columns = _lined_up([*special.items(), *described.items()])
    special = dict(zip(special, columns, strict=False))
    return Columns(
        models=dict(zip(models, columns[len(special) :], strict=True)),
        truth=special.get("the truth"),
        groups=special.get("the groups"),
        keep=frozenset(named(name, "to keep") for name in options.keep),
        places=places,
        cautions=cautions,
    )


def _about_empty_rows(table: pd.DataFrame) -> list[str]:
    """Point out what may be either padding or rows on which no model gave an answer."""
    cautions = []
    if table.iloc[-1].isna().all():
        cautions.append(
            f"The file ends in empty rows, up to {table.index.name} {table.index[-1]}, and they "
            "count as wrong. If they are a spreadsheet's padding, delete them."
        )
    if blank := table.attrs["blank_lines"]:
        cautions.append(
            f"The file has {counted(blank, 'blank line')}, not counted among the rows. Write 0 "
            "where a model gave no answer."
        )
    if not table.attrs["end_is_known"]:
        cautions.append(
            "A workbook does not show empty rows at its end, so check that the test set has "
            f"{counted(len(table), 'row')}."
        )
    return cautions


def _named(predictions: Any) -> dict[Hashable, Any]:
    if hasattr(predictions, "to_pandas"):  # a table of Polars or Arrow
        predictions = predictions.to_pandas()
    if isinstance(predictions, pd.DataFrame | Mapping):
        pairs = list(predictions.items())
    elif isinstance(predictions, pd.Series) and predictions.name is not None:
        pairs = [(predictions.name, predictions)]
    else:
        pairs = [(ONE_MODEL, predictions)]
    for name, count in Counter(str(name) for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"several columns are named {shown(name)}; rename or remove one")
    return dict(pairs)


def _is_that_column(value: Any, name: Hashable, column: Any) -> bool:
    """Whether the values were taken from the table, as in `score(frame, frame["label"])`."""
    return (
        isinstance(value, pd.Series)
        and isinstance(column, pd.Series)
        and value.name == name
        and value.equals(column)
    )


def _lined_up(described: list[tuple[str, Any]]) -> list[pd.Series]:
    columns = [(what, _column(what, values)) for what, values in described]
    first, length = columns[0][0], len(columns[0][1])
    for what, column in columns:
        if len(column) != length:
            raise ValueError(f"{what} has {len(column):,} rows, but {first} has {length:,}")
    if not length:
        raise ValueError("there are no rows to score")
    _check_indexes(
        [(what, v.index) for what, v in described if isinstance(v, pd.Series | pd.DataFrame)]
    )
    return [column for _, column in columns]


def _check_indexes(indexes: list[tuple[str, pd.Index]]) -> None:
    """Refuse to guess whether rows go together by their index or by their position."""
    for what, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise ValueError(
                f"{what} and {indexes[0][0]} have different indexes; use .reindex() if the rows "
                "go together by their index, or .to_numpy() if they do by their position"
            )


def _column(what: str, values: Any) -> pd.Series:
    remedy = "turn probabilities into labels, and give several models as a DataFrame or a dict"
    return pd.Series(one_per_row(what, values, remedy), copy=False)
