"""Tell a column of predictions from one that would give a meaningless accuracy."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from verification._score.inputs import Columns
from verification._score.spellings import Classes, Label, Labels
from verification._tables.names import folded, shown
from verification._text import counted

EMPTY, UNKNOWN = -1, -2  # in place of a class
RIGHT_OR_WRONG = {
    **dict.fromkeys(("0", "false", "wrong", "incorrect", "no", "fail"), 0),
    **dict.fromkeys(("1", "true", "right", "correct", "yes", "pass"), 1),
}
# The name of a column of labels is made of these words alone, as true_y and valLabels are.
_TRUTH_WORD = (
    "y|true|truth|gt|gold|golden|actual|expected|observed|answer|ref|reference|outcome|label"
    "|class|classes|target|category|test"
)
_PREDICTION_WORD = "pred|predicted|prediction|yhat|y hat"
_OTHER_WORD = "ground|standard|real|obs|correct|val|valid|validation|dev|eval|train|holdout|value"


def _name_with(word: str) -> re.Pattern[str]:
    any_words = rf"(?:(?:{_TRUTH_WORD}|{_OTHER_WORD})s?[ .-]?)"
    return re.compile(rf"{any_words}{{0,3}}(?:{word})s?[ .-]?{any_words}{{0,3}}")


_TRUTH_NAME, _PREDICTION_NAME = _name_with(_TRUTH_WORD), _name_with(_PREDICTION_WORD)
_ID_NAME = re.compile(r"(.* )?(id|idx|index|row|uid|uuid)")
_NO_SHARED_LABEL = "shares no label with the truth"
_FEWEST_IDS = 10  # in fewer rows, a model's labels can all differ by chance
_FEWEST_FOR_A_STRAY = 20  # rows; in fewer, rare classes are to be expected
_FEWEST_RECODED = 5  # a rarer unknown label may be a class that the test set happens to lack


@dataclass(frozen=True)
class Candidate:
    """A column that may be a model. Without `classes`, its cells should say right or wrong."""

    name: str
    labels: Labels
    classes: Classes | None
    columns: Columns

    @cached_property
    def meanings(self) -> NDArray[np.intp]:
        """The class of each distinct label, or EMPTY or UNKNOWN."""
        known = self.classes.by_key if self.classes else RIGHT_OR_WRONG
        keys = [label.key for label in self.labels.distinct]
        return np.array([known.get(key, UNKNOWN) if key else EMPTY for key in keys])

    def rows_with(self, meaning: int) -> int:
        return int(self.labels.counts[self.meanings == meaning].sum())

    def is_identifier(self) -> bool:
        """Whether every row has its own value, and those values are not answers."""
        rows = int(self.labels.counts.sum())
        if len(self.labels.distinct) < rows or any(x.is_fraction for x in self.labels.distinct):
            return False
        if _ID_NAME.fullmatch(folded(self.name)):
            return True
        return rows >= _FEWEST_IDS and self._is_mostly_unknown() and not self._has_open_answers()

    def fault(self) -> str | None:
        """Say why the column cannot be scored, and what to do. None if it can."""
        cause = self._fault_as_labels(self.classes) if self.classes else self._fault_as_marks()
        if cause is None:
            return None
        ignore, keep = (self.columns.option(option, self.name) for option in ("ignore", "keep"))
        if self.classes is None and self.rows_with(UNKNOWN):  # no option can make sense of these
            return f"column {shown(self.name)} {cause}; or leave it out with {ignore}"
        group = ""
        if self.columns.groups is None and cause.startswith(_NO_SHARED_LABEL):
            flag = "--group" if self.columns.places is not None else "groups="
            group = f"name it with {flag} if it says which rows belong together, "
        return (
            f"column {shown(self.name)} {cause}; leave it out with {ignore}, {group}or score it "
            f"as it is with {keep}"
        )

    def _fault_as_marks(self) -> str | None:
        flag = self.columns.truth_option
        if self.rows_with(UNKNOWN):
            return (
                f"holds {self._example(self._unknown[0])}, which means neither right (1) nor "
                f"wrong (0). If the cells are labels, name the true ones with {flag}"
            )
        name = folded(self.name)
        if not name.endswith("correct"):  # as in answer_correct
            if _TRUTH_NAME.fullmatch(name):
                return f"may hold the true labels, which {flag} must then name"
            if _PREDICTION_NAME.fullmatch(name):
                return f"may hold predicted labels, and {flag} must then name the true ones"
        return None if self._filled else "is empty"

    def _fault_as_labels(self, classes: Classes) -> str | None:
        if not self._filled:
            return "is empty"
        if not self._unknown:
            return None
        fractions = [i for i in self._unknown if self.labels.distinct[i].is_fraction]
        if fractions and not classes.has_fractions and not self._has_open_answers():
            return (
                f"holds {self._example(fractions[0])}, which looks like a probability or a "
                "score, where a label is needed"
            )
        commonest = max(self._unknown, key=lambda i: self.labels.counts[i])
        contrast = f"it has {self._example(commonest)}, and the truth has {_few(classes.names)}"
        if self.labels.distinct[commonest].has_decimal_comma:
            contrast += " (for a decimal comma, pass --decimal ,)"
        if self.rows_with(UNKNOWN) == self._filled:
            return f"{_NO_SHARED_LABEL}: {contrast}"
        if self._has_open_answers():
            return None
        if self._is_mostly_unknown():
            return f"holds no label of the truth in most rows: {contrast}"
        never = set(range(len(classes.labels))) - set(self.meanings.tolist())
        if len(never) == len(self._unknown) and self.labels.counts[commonest] >= _FEWEST_RECODED:
            return (
                f"seems to code the classes in another way: it has {self._example(commonest)}, "
                f"and never {_few([classes.labels[i].written for i in sorted(never)])}"
            )
        return None

    def cautions(self) -> dict[str, str]:
        """Return what a reader should know about the column, by its kind."""
        found, name = {}, shown(self.name)
        if empty := self.rows_with(EMPTY):
            found["empty"] = f"{name} is empty in {counted(empty, 'row')}, counted as wrong."
        if self._unknown and not self._has_open_answers():
            found["unknown"] = (
                f"{name} predicts a label that the truth never has in "
                f"{counted(self.rows_with(UNKNOWN), 'row')}, counted as wrong: for example "
                f"{self._example(self._unknown[0])}."
            )
        if respelled := self._respelled():
            label, true_name = respelled
            found["respelled"] = (
                f"{name} writes {shown(label.written)}, which counts as {shown(true_name)}; "
                f"{self.columns.option('exact_labels')} would tell them apart."
            )
        return found

    def _respelled(self) -> tuple[Label, str] | None:
        if self.classes is None:
            return None
        for label, meaning in zip(self.labels.distinct, self.meanings.tolist(), strict=True):
            if meaning >= 0 and label.text != self.classes.labels[meaning].text:
                return label, self.classes.labels[meaning].written
        return None

    @cached_property
    def _unknown(self) -> list[int]:
        return list(np.flatnonzero(self.meanings == UNKNOWN).tolist())

    @cached_property
    def _filled(self) -> int:
        return int(self.labels.counts.sum()) - self.rows_with(EMPTY)

    def _is_mostly_unknown(self) -> bool:
        return 2 * self.rows_with(UNKNOWN) > self._filled

    def _has_open_answers(self) -> bool:
        return self.classes is not None and self.classes.are_open_answers

    def _example(self, label: int) -> str:
        place = self.columns.where(self.labels.first_row(label))
        return f"{shown(self.labels.distinct[label].written)} in {place}"


def stray_truth(
    classes: Classes, predicted: NDArray[np.bool_], columns: Columns, *, exact: bool
) -> list[str]:
    """Look for a true label that may be a slip, or a row that is no data, such as one of units.

    `predicted` says of each class whether any model ever answers it. A lone word among numbers is
    refused, and the other suspects get a caution.
    """
    counts = np.bincount(classes.of_row[classes.of_row >= 0], minlength=len(classes.labels))
    if classes.are_open_answers or counts.sum() < _FEWEST_FOR_A_STRAY:
        return []

    def example(label: int) -> str:
        place = columns.where(int(np.argmax(classes.of_row == label)))
        return f"{shown(classes.labels[label].written)} in {place}"

    texts = [i for i, label in enumerate(classes.labels) if not label.is_number]
    if len(texts) == 1 and counts[texts[0]] == 1 and not exact:
        raise ValueError(
            f"the true labels are numbers, except for {example(texts[0])}; correct or delete that "
            f"row, or pass {columns.option('exact_labels')} if it is a class"
        )
    if (never := np.flatnonzero(~predicted & (counts > 0))).size:
        return [
            f"The truth has {counted(len(never), 'label')} that no model ever predicts: for "
            f"example {example(never[counts[never].argmin()])}."
        ]
    if (lone := np.flatnonzero(counts == 1)).size:
        return [f"Check that {example(lone[0])} is a class: no other row has it as its truth."]
    return []


def _few(names: list[str]) -> str:
    return ", ".join(map(shown, names[:3])) + (", ..." if len(names) > 3 else "")
