"""What each column is for: the target, the groups, a feature, or nothing."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from verification._tables import identifiers
from verification._tables.cells import Cells
from verification._tables.columns import Column
from verification._tables.names import column_names, find, folded, shown
from verification._tables.refusals import refusal
from verification._tables.table import ReadOptions, Table


@dataclass(eq=False)
class Roles:
    names: list[str]  # of every column
    features: list[Column]
    target: Column
    group: Column | None
    ignored: set[int]
    categorical: set[int]
    keep: set[int]
    faults: list[str]
    left_out: dict[int, str] = field(default_factory=dict)  # the reason, by position
    cautions: list[str] = field(default_factory=list)

    @property
    def required(self) -> list[Column]:
        """The columns that may have no empty cell."""
        return [self.target] if self.group is None else [self.target, self.group]

    @property
    def columns(self) -> list[Column]:
        return [*self.features, *self.required]


def by_flags(cells: Cells, target: str, options: ReadOptions, like: Table | None) -> Roles:
    """Give the columns the roles that the user names. All the others start as features."""
    names, faults = column_names(cells.names), list(cells.faults)
    # A test table may lack the columns that training did not use.
    reasons = {folded(name): reason for name, reason in (like.left_out if like else ())}
    optional = {*reasons, *map(folded, like.ignored if like else ())} - set(map(folded, names))

    def flagged(given: tuple[str, ...], flag: str) -> set[int]:
        wanted = [name for name in given if folded(name) not in optional]
        return {i for name in wanted for i in _found(name, names, flag, faults)}

    ignored = flagged(options.ignore, "--ignore")
    ignored |= {i for i, name in enumerate(names) if like and name in like.ignored}
    categorical, keep = (
        flagged(options.categorical, "--categorical"),
        flagged(options.keep, "--keep"),
    )
    outcome = _only(target, names, "the target", faults)
    group = None if options.group is None else _only(options.group, names, "--group", faults)
    if outcome in ignored:
        faults.append(f"--ignore leaves out {shown(target)} (the target)")
    if outcome is not None and outcome == group:
        faults.append(f"{shown(target)} cannot be both the target and --group")
    faults += [f"--ignore and --keep both name {shown(names[i])}" for i in sorted(ignored & keep)]
    if outcome is None:
        raise refusal(faults)

    every_row = np.arange(len(cells.rows))
    columns = {
        i: Column.of(cells, i, name, i in categorical, every_row, options.decimal)
        for i, name in enumerate(names)
        if i not in ignored or i in (outcome, group)
    }
    features = [column for i, column in columns.items() if i not in (outcome, group)]
    groups = None if group is None else columns[group]
    return Roles(
        names, features, columns[outcome], groups, ignored - {group}, categorical, keep, faults
    )


def leave_out(roles: Roles, like: Table | None) -> None:
    """Take row names, empty columns and identifiers from the features, or follow `like`."""
    roles.features = [column for column in roles.features if not _is_unnamed(column, roles)]
    used = Counter(column.name for column in roles.features)
    used.update({column.name for column in roles.required})
    for name, count in used.items():
        if count > 1:
            roles.faults.append(f"{count} columns are named {shown(name)}; rename or remove one")
    if like is None:
        _leave_out_by_cells(roles)
    else:
        _follow(roles, like)


def _is_unnamed(column: Column, roles: Roles) -> bool:
    i = column.position
    if i in roles.keep | roles.categorical or not identifiers.is_unnamed(column.cells, i):
        return False
    if identifiers.holds_row_names(column):
        roles.left_out[i] = "the names or numbers of the rows"
    elif not column.empty.all():
        roles.faults.append(
            f"column {i + 1} has no name; give it one, or --ignore {shown(column.name)}"
        )
    return True


def _leave_out_by_cells(roles: Roles) -> None:
    counters = {}
    for column in roles.features:
        i = column.position
        if column.empty.all():
            roles.left_out[i] = "empty"
            if i in roles.keep:
                roles.faults.append(
                    f"column {shown(column.name)} is empty, so --keep cannot keep it"
                )
        elif column.verbatim:
            continue
        elif reason := identifiers.identifier_of_labels(column):
            if i in roles.keep:
                column.verbatim = True
            else:
                roles.left_out[i] = reason
        elif i not in roles.keep and (reason := identifiers.identifier_of_integers(column)):
            counters[i] = reason
    roles.features = [column for column in roles.features if column.position not in roles.left_out]
    if len(counters) < len(roles.features):
        roles.left_out |= counters
        roles.features = [column for column in roles.features if column.position not in counters]
    else:  # such as a year, or the x of a curve
        roles.cautions += [
            f"Column {shown(roles.names[i])} looks like {reason}. It is kept, since the table "
            "would have no feature otherwise."
            for i, reason in counters.items()
        ]
    if not roles.features:
        causes = [f"; {shown(roles.names[i])} is {why}" for i, why in roles.left_out.items()]
        remedy = "; see --keep" if causes else ""
        roles.faults.append(f"there is no feature beside the target{''.join(causes[:5])}{remedy}")


def _follow(roles: Roles, like: Table) -> None:
    """Give a test table the training table's features, in their order and under their names."""
    rest = {column.position: column for column in roles.features}
    roles.features, roles.target.name = [], like.target.name
    for name in like.features:
        if (i := _only(name, roles.names, "a training feature", roles.faults)) in rest:
            roles.features.append(rest.pop(i))
            roles.features[-1].name = name
        elif i is not None:
            roles.faults.append(f"{shown(name)} is a training feature, and is left out here")
    reasons = {folded(name): reason for name, reason in like.left_out}
    for i, column in rest.items():
        if folded(column.name) in reasons:
            roles.left_out[i] = reasons[folded(column.name)]
        else:
            roles.faults.append(
                f"the training table has no column {shown(column.name)}; remove it, or --ignore it"
            )


def _found(name: str, names: list[str], purpose: str, faults: list[str]) -> list[int]:
    try:
        return find(name, names, purpose)
    except ValueError as error:
        faults.append(str(error))
        return []


def _only(name: str, names: list[str], purpose: str, faults: list[str]) -> int | None:
    found = _found(name, names, purpose, faults)
    if len({names[i] for i in found}) > 1:
        faults.append(f"{shown(name)} fits several columns; spell it as the table does")
    return found[0] if found else None
