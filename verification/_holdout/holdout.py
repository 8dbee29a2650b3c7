"""`Holdout`: a test set that answers by the ledger's rule, and remembers every answer."""

import os
from collections.abc import Collection, Set
from pathlib import Path
from typing import Any, Self

from numpy.typing import ArrayLike

from verification._arguments import probability, whole
from verification._holdout import store
from verification._holdout.answers import Answer, HoldoutStatus
from verification._holdout.columns import LabelColumn, label_column, refuse_collisions
from verification._statistics.ledger import limits, rule
from verification._tables.names import shown
from verification._text import counted

_MOST = 10**9  # levels or submissions
_LONGEST_NAME = 200
_KEEP_APART = "pass --exact-labels (in Python, exact_labels=True) if they are two"


class Holdout:
    """A test set that can be reused for ever, with limits on accuracy that stay valid.

    It is one file, called a ledger, which holds the labels and every answer so far. A submission is
    told only whether it sets a record, and limits on its true accuracy. The limits widen with use,
    by enough to allow for models that were tuned on the earlier answers. The theorem is
    `bounds.ledger_limits`. It is derived for gapcheck, and no person has refereed it.

    It guards against overfitting, not against someone who reads the file. The rows must be
    independent draws, and the models must depend on them only through this ledger's answers.

    Any number of threads and processes may use one ledger at once. There is nothing to close.

    Parameters
    ----------
    path : str or path
        A ledger that `Holdout.create` or `gapcheck holdout create` wrote.

    Raises
    ------
    ValueError
        If the file is missing, is not a ledger, is damaged, or has a newer format.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = f"{folder}/test.ledger"
    ...     holdout = Holdout.create(path, ["cat"] * 850 + ["dog"] * 150)
    ...     first = Holdout(path).submit(["cat"] * 1000)
    ...     second = Holdout(path).submit(["dog"] * 1000)
    ...
    >>> first.record, round(first.low, 3), round(first.high, 3)
    (True, 0.82, 0.885)
    >>> second.record, second.low, round(second.high, 3)
    (False, 0.0, 0.903)
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = _absolute(path)
        self.status()  # which checks the whole file

    def __repr__(self) -> str:
        return f"Holdout({str(self._path)!r})"

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        labels: ArrayLike,
        levels: int = 100,
        delta: float = 0.05,
        submissions: int | None = None,
        classes: Collection[Any] | None = None,
        *,
        exact_labels: bool = False,
    ) -> Self:
        """Write a new ledger, and open it. Its labels and settings can never be changed.

        Parameters
        ----------
        path : str or path
            Where to write it. No file may be there yet.
        labels : array_like of shape (n,)
            Each row's true class, as text or a number, for up to 1e7 rows. None may be missing.
        levels : int, default 100
            Accuracy is rounded down to a multiple of 1 / levels before records are judged. More
            levels show smaller gains, but make each record cost more. From 1 to 1e9.
        delta : float, default 0.05
            The allowed probability that any limit ever misses, strictly between 0 and 1.
        submissions : int, optional
            The most distinct submissions to answer, from 1 to 1e9. By default there is no cap. The
            limits are the same with or without one.
        classes : collection, optional
            Every class that the task has. They are public, so take them from the task's definition
            and not from `labels`. A prediction outside them is then refused at no cost. Without
            them, a prediction that is no known label is simply wrong.
        exact_labels : bool, default False
            Whether to compare classes as they are written, so that "1.1" and "1.10" are two. By
            default classes that are equal as numbers are one.

        Returns
        -------
        Holdout
            The new holdout, with no submissions yet.

        Raises
        ------
        ValueError
            If the file exists, or a label is missing or undeclared. Without `exact_labels`, also if
            two labels, or two declared classes, are spelled differently but are equal as numbers.
        """
        file = _absolute(path)
        settings = store.Settings(
            levels=whole("levels", levels, 1, _MOST),
            delta=probability("delta", delta),
            cap=None if submissions is None else whole("submissions", submissions, 1, _MOST),
            classes=None if classes is None else _declared(classes, exact_labels),
            exact_labels=bool(exact_labels),
        )
        if not exact_labels:
            refuse_collisions("labels", labels, _KEEP_APART)
        column = label_column("labels", labels, exact=exact_labels)
        if row := _first_undeclared(column, settings.classes):
            raise ValueError(
                f"the label at position {row:,}, counting from 1, is not a declared class"
            )
        store.create(file, settings, column)
        return cls(file)

    def submit(self, predictions: ArrayLike, *, name: str | None = None) -> Answer:
        """Record a model's predictions, and then answer them.

        Predictions that were submitted before get their first answer again, at no cost. Its limits
        cover the model that was first submitted, and not another model that happens to agree with
        it on every row. A refusal costs nothing either, and never depends on the labels.

        Parameters
        ----------
        predictions : array_like of shape (n,)
            The predicted class for each row, in the order of the labels. A pandas index is ignored.
            "cat" and "Cat" are two classes. 1, 1.0, "1" and True are one, unless the ledger was
            created with `exact_labels`.
        name : str, optional
            A name to keep with the answer, of up to 200 printable characters.

        Returns
        -------
        Answer
            Whether it is a record, and the limits on its true accuracy.

        Raises
        ------
        ValueError
            If the predictions have the wrong length, a missing value or an undeclared class, or if
            the cap on submissions has been reached.
        RunError
            If the ledger cannot be written, or stays locked. It is safe to submit again.
        """
        is_name = isinstance(name, str) and name.isprintable() and len(name) <= _LONGEST_NAME
        if name is not None and not is_name:
            raise ValueError(f"name must be text of up to {_LONGEST_NAME} printable characters")
        with store.transaction(self._path, writing=True) as ledger:
            column = label_column("predictions", predictions, exact=ledger.settings.exact_labels)
            _check_fit(column, len(ledger.labels), ledger.settings.classes)
            earlier = ledger.find(column.digest())
            entry = earlier or _record(ledger, column, name)
        # The answer leaves only now that the transaction is committed.
        return _answer(entry, repeat=earlier is not None)

    def status(self) -> HoldoutStatus:
        """Return the settings and the answers so far. This costs nothing.

        Returns
        -------
        HoldoutStatus
            What the ledger holds at this moment, less its labels.
        """
        with store.transaction(self._path, writing=False) as ledger:
            settings = ledger.settings
            return HoldoutStatus(
                n=len(ledger.labels),
                levels=settings.levels,
                delta=settings.delta,
                cap=settings.cap,
                classes=None if settings.classes is None else tuple(settings.classes),
                exact_labels=settings.exact_labels,
                answers=tuple(map(_answer, ledger.entries())),
            )


def _absolute(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must be the name of a file, not a {type(path).__name__}")
    return Path(path).absolute()


def _declared(classes: Collection[Any], exact: bool) -> list[str]:
    """Sort the classes, so that their order tells nothing."""
    listed = list(classes) if isinstance(classes, Set) else classes
    if not exact:
        refuse_collisions("classes", listed, _KEEP_APART)
    return sorted(label_column("classes", listed, exact=exact).texts)


def _first_undeclared(column: LabelColumn, classes: list[str] | None) -> int | None:
    if classes is None:
        return None
    return column.first_row_with(set(column.texts).difference(classes))


def _check_fit(predictions: LabelColumn, n: int, classes: list[str] | None) -> None:
    """Refuse predictions that cannot be meant for this holdout, without a look at its labels."""
    if len(predictions) != n:
        raise ValueError(
            f"got {counted(len(predictions), 'prediction')} for the holdout's "
            f"{counted(n, 'row')}; nothing was recorded"
        )
    if row := _first_undeclared(predictions, classes):
        text = predictions.texts[predictions.positions[row - 1]]
        raise ValueError(
            f"the prediction {shown(text)} at position {row:,}, counting from 1, is not a declared "
            "class; nothing was recorded"
        )


def _record(ledger: store.Ledger, predictions: LabelColumn, name: str | None) -> store.Entry:
    """Judge a new submission, and add it to the ledger."""
    settings, n, last = ledger.settings, len(ledger.labels), ledger.last()
    previous = last.ruling if last else None
    if previous and settings.cap is not None and previous.submission >= settings.cap:
        raise ValueError(
            f"this holdout is spent: it has reached its cap of "
            f"{counted(settings.cap, 'submission')}, and now answers only repeats"
        )
    right = ledger.labels.agreements(predictions)  # the only use of the labels' values
    ruling = rule(previous, right=right, n=n, levels=settings.levels)
    [low], [high] = limits([ruling], n=n, levels=settings.levels, delta=settings.delta)
    entry = store.Entry(ruling, float(low), float(high), name, predictions.digest())
    ledger.append(entry)
    return entry


def _answer(entry: store.Entry, repeat: bool = False) -> Answer:
    return Answer(
        submission=entry.ruling.submission,
        record=entry.ruling.record,
        level=entry.ruling.level,
        low=entry.low,
        high=entry.high,
        name=entry.name,
        repeat=repeat,
    )
