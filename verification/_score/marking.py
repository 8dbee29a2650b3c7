"""Mark each model right or wrong on each row."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from verification._score.inputs import Columns
from verification._score.spellings import (
    Classes,
    Speller,
    classes_of,
    groups_of,
    merged_groups,
    refuse_empty,
)
from verification._score.suspects import UNKNOWN, Candidate, stray_truth
from verification._tables import ReadOptions
from verification._tables.names import folded, shown
from verification._text import counted

_MOST_FAULTS = 5  # in one message


@dataclass(frozen=True)
class Marks:
    """Which rows each model got right, as one bit a row."""

    names: list[Hashable]
    bits: NDArray[np.uint64]  # a row for each model, padded with zeros
    rows: int
    class_names: list[str]  # empty if the cells said right or wrong
    classes: NDArray[np.intp] | None  # each row's position in `class_names`
    groups: NDArray[np.intp] | None  # each row's group, numbered from 0 without gaps
    dropped: int
    cautions: list[str]

    def right(self, model: int) -> NDArray[np.bool_]:
        return np.unpackbits(self.bits[model].view(np.uint8), count=self.rows).view(np.bool_)


def count_bits(bits: NDArray[np.uint64]) -> NDArray[np.int64]:
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.uint32), np.int64)


def mark(columns: Columns, options: ReadOptions, *, exact: bool) -> Marks:
    speller = Speller(exact=exact, decimal=options.decimal)
    classes, groups, kept, about_groups = _truth_and_groups(
        columns, speller, options.drop_empty, exact
    )
    rows = int(kept.sum())
    some = None if kept.all() else kept
    names, bits, faults, left_out = [], [], [], []
    cautions: dict[str, list[str]] = defaultdict(list)
    predicted: set[int] = set()
    for name, column in columns.models.items():
        labels = speller.read(f"column {shown(str(name))}", column, some)
        candidate = Candidate(str(name), labels, classes, columns)
        if name not in columns.keep and candidate.is_identifier():
            left_out.append(str(name))
            continue
        can_be_kept = name in columns.keep and (classes or not candidate.rows_with(UNKNOWN))
        if not can_be_kept and (fault := candidate.fault()):
            faults.append(fault)
            continue
        right = candidate.meanings[labels.positions] == (classes.of_row if classes else 1)
        names.append(name)
        predicted.update(candidate.meanings.tolist())
        bits.append(_packed(right if some is None else right[some]))
        for kind, caution in candidate.cautions().items():
            cautions[kind].append(caution)
    if faults:
        more = len(faults) - _MOST_FAULTS
        rest = [f"and {counted(more, 'more column')}"] if more > 0 else []
        raise ValueError(".\n".join([_capital(f) for f in faults[:_MOST_FAULTS]] + rest))
    notes = [_left_out(name, columns) for name in left_out]
    if not names:
        raise ValueError(f"no column is left to score. {notes[0]}")

    class_names, of_row = [], None
    if classes:
        present, of_row = np.unique(classes.of_row[kept], return_inverse=True)
        class_names = [classes.labels[i].written for i in present]
        is_predicted = np.isin(np.arange(len(classes.labels)), list(predicted))
        notes += classes.cautions + stray_truth(classes, is_predicted, columns, exact=exact)
    notes += about_groups + [_summed_up(alike) for alike in cautions.values()] + columns.cautions
    if not classes:
        notes.append(_read_as_marks(columns))
    return Marks(
        names=names,
        bits=np.array(bits),
        rows=rows,
        class_names=class_names,
        classes=of_row,
        groups=None if groups is None else np.unique(groups[kept], return_inverse=True)[1],
        dropped=len(kept) - rows,
        cautions=notes,
    )


def _truth_and_groups(
    columns: Columns, speller: Speller, drop_empty: bool, exact: bool
) -> tuple[Classes | None, NDArray[np.intp] | None, NDArray[np.bool_], list[str]]:
    """Return the classes, the groups, which rows have both, and cautions about the groups."""
    classes, groups, cautions = None, None, []
    kept = np.ones(len(next(iter(columns.models.values()))), dtype=np.bool_)
    if columns.truth is not None:
        labels = speller.read("the truth", columns.truth)
        if not drop_empty:
            refuse_empty("the truth", labels, columns)
        classes = classes_of(labels, columns, exact=exact)
        _refuse_a_second_header(classes, columns)
        kept &= classes.of_row >= 0
    if columns.groups is not None:
        labels = speller.read("the groups", columns.groups)
        if not drop_empty:
            refuse_empty("the group", labels, columns)
        groups, cautions = groups_of(labels), merged_groups(labels, columns)
        kept &= groups >= 0
    if not kept.any():
        raise ValueError("no row is left to score: each lacks its truth or its group")
    return classes, groups, kept, cautions


def _refuse_a_second_header(classes: Classes, columns: Columns) -> None:
    """Files that were joined end to end repeat their header, which would count as a wrong row.

    The reader refuses an exact repeat. This finds one in which some other name differs.
    """
    name, column = next(iter(columns.models.items()))
    header = classes.by_key.get(folded(str(getattr(columns.truth, "name", None))))
    if columns.places is None or header is None:
        return
    if classes.labels[header].is_number:  # pandas names columns 0, 1, ..., which are labels too
        return
    repeats = np.flatnonzero((classes.of_row == header) & (column == name).to_numpy(bool, False))
    if repeats.size:
        raise ValueError(f"{columns.where(int(repeats[0]))} repeats the header; delete it")


def _packed(right: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(right)
    return np.append(packed, np.zeros(-len(packed) % 8, np.uint8)).view(np.uint64)


def _left_out(name: str, columns: Columns) -> str:
    return (
        f"{shown(name)} is left out, because every row has its own value, as with an identifier "
        f"or a text; {columns.option('keep', name)} would score it."
    )


def _read_as_marks(columns: Columns) -> str:
    return (
        "No truth was named, so each cell was read as right (1) or wrong (0). If the cells are "
        "labels, these figures are not accuracies: name the true labels with "
        f"{columns.truth_option}."
    )


def _summed_up(alike: list[str]) -> str:
    if len(alike) == 1:
        return alike[0]
    return f"{alike[0]} The same happens in {counted(len(alike) - 1, 'more column')}."


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
