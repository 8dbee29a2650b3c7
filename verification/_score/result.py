"""What `score` returns."""

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from verification._arguments import whole
from verification._execution.folder import PathName
from verification._score import report, words
from verification._score.findings import Findings
from verification._tables.names import shown
from verification._text import nearest

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Score:
    """What `score` found out about some models on one test set.

    Printing it gives a short table and the conclusions. Four kinds of statement each hold, on their
    own, except with probability `delta`: the limits of all the accuracies; that the truly best
    model is in `contenders`; the limits of all the leads; and the limits of all the recalls.

    Parameters
    ----------
    findings : object
        The private record that `score` makes. Call `score` to get a Score.

    Attributes
    ----------
    best : str
        The name of the leader, which is the model with the highest measured accuracy. Of several
        that tie, it is the first column. It is a column's own name, even if that is not text.
    accuracy : float
        The leader's measured accuracy. With groups, it is the mean of the groups' accuracies.
    low, high : float
        Limits for the leader's true accuracy, which allow for its having been chosen as the best.
    at_least : float
        A one-sided limit for the same, to use in place of `low` and `high`.
    contenders : list of str
        The models that could be the truly best one, from the highest accuracy down. So could any
        model that `models` counts and that was not scored.
    constant : str or None
        The label that scores best if it is the answer to every row. None without true labels.
    constant_accuracy : float or None
        What that label scores on these rows.
    read_as : str
        What the input was taken to hold: "labels" if a truth was given, "right or wrong" if none
        was, or "counts".
    rows : int
        The number of rows that were scored.
    groups : int or None
        The number of groups, or None if the rows were taken as independent.
    dropped_rows : int
        The number of rows that `drop_empty` left out.
    models : int
        The number of models that the limits cover.
    delta : float
        The probability with which each kind of statement may fail.
    sentence : str
        The leader's accuracy, its limits and their assumptions, as a sentence to quote.
    cautions : list of str
        What to know beside the sentence, such as that a column was left out.

    Examples
    --------
    >>> from verification import score
    >>> found = score({"old": [1] * 70 + [0] * 30, "new": [1] * 90 + [0] * 10})
    >>> found.best, found.accuracy, found.contenders
    ('new', 0.9, ['new'])
    """

    def __init__(self, findings: Findings) -> None:
        self._found = findings
        self.best = findings.leader.model
        self.accuracy = findings.leader.accuracy
        self.low = findings.leader.low
        self.high = findings.leader.high
        self.at_least = findings.at_least
        self.contenders = findings.contenders
        self.constant = findings.constant[0] if findings.constant else None
        self.constant_accuracy = findings.constant[1] if findings.constant else None
        self.read_as = findings.read_as
        self.rows = findings.rows
        self.groups = findings.groups
        self.dropped_rows = findings.dropped
        self.models = findings.models
        self.delta = findings.delta
        self.sentence = words.sentence(findings)
        self.cautions = list(findings.cautions)

    def __repr__(self) -> str:
        return f"Score({' '.join([self.sentence, *self.cautions])!r})"

    def __str__(self) -> str:
        return "\n".join(words.printed(self._found))

    def to_pandas(self) -> pd.DataFrame:
        """Return a row for each model, indexed by its name, from the highest accuracy down.

        Returns
        -------
        pandas.DataFrame
            `accuracy` has the limits `low` and `high`, and `correct` counts the rows. `contender`
            says whether the model could be the best, and if not, `beaten_by` names a model that
            rules it out. `lead` is the leader's accuracy less the model's, with the limits
            `lead_low` and `lead_high`, which were derived for gapcheck and are not refereed.
            `only_leader` and `only_model` count the rows that just one of the two gets right.
            `p_value` is the one-sided test that the leader is no better. It makes no allowance for
            the number of models, or for the choice of the leader.
        """
        standings = self._found.standings
        index = pd.Index([line.model for line in standings], name="model", tupleize_cols=False)
        table = pd.DataFrame(standings, index=index)
        del table["model"]
        table["beaten_by"] = pd.Series([line.beaten_by for line in standings], index, dtype=object)
        return table

    def recall(self, model: Hashable | None = None) -> pd.DataFrame:
        """Return the share of each class that a model gets right.

        Parameters
        ----------
        model : str, optional
            The model's name. By default it is `best`.

        Returns
        -------
        pandas.DataFrame
            A row for each true label: its `rows`, how many are `correct`, the `recall`, and the
            limits `low` and `high`. The limits hold for all classes and all models together. With
            groups, the recall is a mean over the groups that have the class.
        """
        names = [line.model for line in self._found.standings]
        if model is not None and model not in names:
            hint = nearest(str(model), map(str, names))
            raise ValueError(f"no model is named {shown(str(model))}{hint}")
        lines = self._found.recall(self.best if model is None else model)
        return pd.DataFrame(lines).set_index("label")

    def to_dict(self) -> dict[str, Any]:
        """Return what `gapcheck score --json` prints.

        Returns
        -------
        dict
            The attributes, the rows of `to_pandas` as "table", and the leader's "recall", which is
            empty if there are no classes or more than 1,000.
        """
        return report.as_dict(self._found)

    def plot(self, *, top: int = 30, ax: "Axes | None" = None) -> "Axes":
        """Draw each model's accuracy with its limits, and mark those that could be the best.

        Parameters
        ----------
        top : int, default 30
            The most models to draw, from the highest accuracy down.
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. By default pyplot makes a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        from verification._score import plot

        top = whole("top", top, 1, 10**9)
        if ax is None:
            import matplotlib.pyplot as plt

            ax = plt.subplots(figsize=plot.size(self._found, top), layout="constrained")[1]
        plot.draw(self._found, ax, top)
        return ax

    def write_report(self, out: PathName) -> Path:
        """Write score.md and its plot, score.png, in place of an earlier score's.

        Parameters
        ----------
        out : path
            The folder. It is made if it does not exist.

        Returns
        -------
        pathlib.Path
            The path of score.md.

        Raises
        ------
        ValueError
            If the folder holds a file of one of those names that is not gapcheck's.
        """
        return report.write(self._found, out)
