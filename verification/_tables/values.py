"""Read each column that is used as numbers or as labels, like the training table's if any."""

import pandas as pd

from verification._tables.columns import Column
from verification._tables.labels import group_key
from verification._tables.names import bare, folded, shown
from verification._tables.roles import Roles
from verification._tables.spelling import NUMBERS, Form
from verification._tables.table import Table
from verification._types import Array

_MOST_LABELS = 1_000
Values = dict[Column, Array | pd.Categorical]


def values_of(roles: Roles, decimal: str | None, like: Table | None) -> Values:
    """Convert each column that can be converted. The column records its faults."""
    models = {} if like is None else {**dict(like.features.items()), like.target.name: like.target}
    values: Values = {}
    numeric = []
    for column in roles.columns:
        model = models.get(column.name)
        is_group = column is roles.group
        if column.position in column.cells.unusable and not (column.verbatim or is_group):
            column.faults.append(
                f"column {shown(column.name)} holds dates, lists or other values that are neither "
                f"numbers nor text; convert it, or pass --ignore {shown(column.name)}"
            )
        elif is_group:
            values[column] = _labels(column, roles, None if like is None else like.groups)
        elif model is not None and model.dtype == "category":
            values[column] = _labels(column, roles, model)
        elif model is None and column.is_text(column is not roles.target):
            values[column] = _labels(column, roles, None)
        else:
            numeric.append(column)
            if model is not None and not column.holds_only(Form.BOOLEAN):
                stray = ~(column.has(*NUMBERS) | column.empty)
                column.refuse(stray, "is not a number, unlike the training table's", "correct it")
    marks = {mark for column in numeric for mark in column.marks()}
    return values | {column: column.numbers(decimal, marks) for column in numeric}


def _labels(column: Column, roles: Roles, model: pd.Series | None) -> pd.Categorical:
    """Read labels, and check them against each other and the training table's, in `model`."""
    labels, is_group = column.labels(), column is roles.group
    if column not in roles.required and len(labels.categories) > _MOST_LABELS:
        column.faults.append(
            f"column {shown(column.name)} has {len(labels.categories):,} different labels, and "
            f"the limit is {_MOST_LABELS:,}; leave it out with --ignore {shown(column.name)}"
        )
    if column.verbatim and not is_group:
        return labels
    if model is None and not is_group and column.position not in column.cells.declared_text:
        column.check_meaning(labels)
    trained = [] if model is None else list(model.cat.categories)
    # A second spelling of a class changes the loss, and one of a group puts it on both sides.
    if column in roles.required and not column.verbatim:
        remedy = f"spell them alike, or keep them apart with --categorical {shown(column.name)}"
        if fault := column.misspelt(labels, trained, group_key if is_group else folded, remedy):
            column.faults.append(fault)
    remedy = "they are read as different labels, so if they are one, spell them alike"
    if caution := column.misspelt(labels, trained, group_key if is_group else bare, remedy):
        column.cautions.append(caution)
    return labels
