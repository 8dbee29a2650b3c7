"""All that a guarded holdout tells anyone: its answers, and its status."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What a guarded holdout says about one submission.

    `Holdout.submit` returns one. Except with the holdout's probability `delta`, the true accuracy
    of every new submission that it ever answers is from `low` to `high`. The theorem is
    `bounds.ledger_limits`. It is derived for gapcheck, and no person has refereed it.

    A repeat's limits cover the model that was first submitted with those predictions. A different
    model that happens to agree with it on every row gets the same answer, and is not covered.

    Attributes
    ----------
    submission : int
        The submission's number. The first is 1, and a repeat has the number of its original.
    record : bool
        Whether its level is above that of every earlier submission. A submission that is right on
        s of n rows has the level floor(levels * s / n).
    level : int
        The highest level so far. It is this submission's own only if `record` is true.
    low : float
        The lower limit on its true accuracy. If it is not a record, this is 0.
    high : float
        The upper limit on its true accuracy.
    name : str or None
        The name under which it was first submitted.
    repeat : bool
        Whether these predictions had been submitted before. A repeat's answer compares equal to
        the first one.

    Examples
    --------
    >>> import tempfile
    >>> from verification import Holdout
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     holdout = Holdout.create(f"{folder}/test.ledger", [0, 1] * 500)
    ...     answer = holdout.submit([1] * 1000)
    ...
    >>> answer.record, answer.level, round(answer.low, 3), round(answer.high, 3)
    (True, 50, 0.46, 0.549)
    """

    submission: int
    record: bool
    level: int
    low: float
    high: float
    name: str | None = None
    repeat: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class HoldoutStatus:
    """The settings of a guarded holdout, and the answers that it has given.

    `Holdout.status` returns one. It tells nothing about the labels that the answers did not.

    Attributes
    ----------
    n : int
        The number of rows.
    levels : int
        The level of a submission that is right on every row.
    delta : float
        The allowed probability that any limit ever misses.
    cap : int or None
        The most distinct submissions that it will answer, or None if there is no cap.
    classes : tuple of str or None
        The classes that the owner declared, as sorted text, or None if there are none.
    exact_labels : bool
        Whether classes are compared as they are written, so that "1.1" and "1.10" are two.
    answers : tuple of Answer
        The answer to each distinct submission, in order.

    Examples
    --------
    >>> import tempfile
    >>> from verification import Holdout
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     holdout = Holdout.create(f"{folder}/test.ledger", [0, 1, 1, 1], submissions=10)
    ...     answers = [holdout.submit([guess] * 4) for guess in (1, 0, 1)]
    ...     status = holdout.status()
    ...
    >>> status.submissions, status.remaining, status.records, status.best.level
    (2, 8, 1, 75)
    """

    n: int
    levels: int
    delta: float
    cap: int | None
    classes: tuple[str, ...] | None
    exact_labels: bool = False
    answers: tuple[Answer, ...] = field(repr=False)

    @property
    def submissions(self) -> int:
        """The number of distinct submissions so far."""
        return len(self.answers)

    @property
    def remaining(self) -> int | None:
        """The number of new submissions that it will still answer, or None if there is no cap."""
        return None if self.cap is None else self.cap - self.submissions

    @property
    def records(self) -> int:
        """The number of submissions that set a record."""
        return sum(answer.record for answer in self.answers)

    @property
    def best(self) -> Answer | None:
        """The answer to the standing record, or None before the first submission."""
        return next((answer for answer in reversed(self.answers) if answer.record), None)
