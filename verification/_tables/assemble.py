"""From loaded cells to a table: choose the columns and the rows, and gather every fault."""

import functools

import numpy as np
import pandas as pd

from verification._tables import given, rows
from verification._tables.cells import Cells
from verification._tables.columns import Column
from verification._tables.names import shown
from verification._tables.refusals import refusal
from verification._tables.roles import Roles, by_flags, leave_out
from verification._tables.spelling import Form
from verification._tables.table import ReadOptions, Table, digest
from verification._tables.values import values_of
from verification._text import counted
from verification._types import Rows

_MOST_CAUTIONS = 10


def assemble(cells: Cells, target: str, options: ReadOptions, like: Table | None) -> Table:
    if not len(cells.rows):
        raise refusal(cells.faults or ["there are no rows of data"])
    roles = by_flags(cells, target, options, like)
    kept = _choose(cells, roles, options, like)
    values = values_of(roles, options.decimal, like)
    faults = roles.faults + [fault for column in roles.columns for fault in column.faults]
    if kept[-1] == len(cells.rows) - 1:
        numbers = [v for c in roles.features if isinstance(v := values.get(c), np.ndarray)]
        if fault := rows.totals_fault(cells, roles.names, roles.categorical, numbers):
            faults.insert(0, fault)
    if faults:
        raise refusal(faults)

    series = {c: pd.Series(values[c], name=c.name, copy=False) for c in roles.columns}
    features = pd.DataFrame({c.name: series[c] for c in roles.features}, copy=False)
    outcome, learnt = series[roles.target], [*roles.features, roles.target]
    if cells.frame is None:
        dtypes = {column.name: column.usual_dtype(values[column]) for column in learnt}
        as_given = functools.partial(given.of_text, features, outcome, dtypes)
    else:
        as_given = functools.partial(
            given.of_frame, cells.frame, kept, [c.position for c in learnt]
        )
    noted = [f"{text[0].upper()}{text[1:]}." for c in roles.columns for text in c.cautions]
    cautions = roles.cautions + noted
    if (more := len(cautions) - _MOST_CAUTIONS) > 1:
        cautions[_MOST_CAUTIONS:] = [f"There are {more:,} more cautions about the columns."]
    return Table(
        features,
        outcome,
        dropped_rows=tuple(np.delete(cells.rows, kept).tolist()),
        ignored=tuple(roles.names[i] for i in sorted(roles.ignored)),
        digest=digest(series.values()),
        given=as_given,
        groups=None if roles.group is None else series[roles.group],
        left_out=tuple((roles.names[i], roles.left_out[i]) for i in sorted(roles.left_out)),
        cautions=tuple(cautions),
    )


def _choose(cells: Cells, roles: Roles, options: ReadOptions, like: Table | None) -> Rows:
    """Leave out the columns and the rows that are not to be judged, and return the rows kept."""
    kept = np.arange(len(cells.rows))
    if units := rows.units_fault(cells, roles.columns):
        gaps_in_it = {column for column in roles.columns if column.empty[0]}
        kept = kept[1:]
        for column in roles.columns:
            column.keep_only(kept)
    leave_out(roles, like)
    deciding = roles.columns if options.drop_empty else roles.required
    drops = options.drop_empty or options.drop_empty_targets
    if units and not (drops and gaps_in_it.intersection(deciding)):
        roles.faults.append(units)

    for column in roles.required:
        if column.empty.all():
            raise refusal([*roles.faults, f"column {shown(column.name)} is empty"])
    gaps = functools.reduce(np.logical_or, (column.empty for column in deciding))
    if not drops:
        for column in roles.required:
            column.refuse(column.empty, "is an empty cell", _remedy(column, roles, int(gaps.sum())))
        return kept
    if gaps.all():
        fault = "every row has an empty cell; --ignore the sparse columns, or omit --drop-empty"
        if not options.drop_empty:
            fault = "every row lacks its target or its group"
        raise refusal([*roles.faults, fault])
    kept = kept[~gaps]
    for column in roles.columns:
        column.keep_only(kept)
    return kept


def _remedy(column: Column, roles: Roles, incomplete_rows: int) -> str:
    """Say what to do about an empty target or group."""
    lacking = "target" if roles.group is None else "target or group"
    remedy = (
        f"fill it in, or pass --drop-empty-targets to drop the {counted(incomplete_rows, 'row')} "
        f"of {len(column.kept):,} with no {lacking}"
    )
    if column.has(Form.MISSING).any() and column.has(Form.TEXT).any() and not column.verbatim:
        remedy += ", or --categorical if it is a label"
    return remedy
