"""What `audit` returns."""

from typing import Any

from verification._report.audit import conclusions
from verification._results import Results
from verification._results.audit import AuditRecord


class Audit(AuditRecord):
    """What `audit` found out about a learner on a table.

    Printing it gives the conclusions, and a notebook shows the whole report. Losses, gaps and
    stabilities are in the units of the capped loss. A gap is a fit's loss on the rows that test it,
    minus its loss on the rows that it was fitted to.

    Attributes
    ----------
    sentence : str
        The held-out loss and its upper confidence limit, as a sentence for a model card. It also
        has the best constant prediction's loss, and the number of rows that were dropped.
    cautions : list of str
        What to know beside the sentence, such as that some held-out rows equal training rows.
    learner : str
        A description of the learner.
    loss : str
        The name of the loss in words, with its cap.
    source : str
        Where the table came from.
    rows : int
        The number of rows that were used, for training or held out.
    training_rows : int
        The number of rows that were not held out.
    set_aside : list of int or None
        The training rows that fixed a built-in learner's preparation, such as its scaling, and were
        not fitted. Each is a place among the rows that were kept, counted from 0. It is None only
        in an old stored record.
    dropped_rows : list of int
        The places of the table's rows that `drop_empty` or `drop_empty_targets` removed.
    dropped_test_rows : list of int
        The same for the table `test`.
    groups : Groups or None
        With `group`: its `column`, and how many groups were for `training`, were `set_aside` among
        those, and were `held_out`. Every loss is then a mean over groups of each one's mean loss,
        and `n`, the gaps and the stabilities have groups where this page says rows.
    columns : list of ColumnUse
        The `name` of each column, its `use` (as the target, the group, a number or text, or left
        out), and its number of `empty_cells`.
    left_out : list of LeftOutColumn
        The `name` of each column that was left out unasked, such as an identifier, and its
        `reason`.
    imputation : str
        What became of the empty cells. It is empty if there were none.
    preparation : str
        What was done to the columns before the fit, and any warning that the learner gave.
    tuned_lam : float or None
        The model's penalty, if `lam="cv"` had cross-validation choose it.
    held_out : HeldOut
        The mean `loss` on the held-out rows, and the number of those `rows`. The true loss is at
        most `upper` with probability `confidence`, by the `method` that is named. The constant
        prediction that does best on those rows has the `constant_loss`.
    error_rate : HeldOut or None
        The same for a classifier's error rate. None for a regressor, or if the loss is "zero_one".
    n : int
        The sample size at which the gap and the stability were studied.
    gap : float or None
        The estimate of the mean gap on unseen data: the mean of `unseen`, or else of `out_of_bag`.
        None if both are None.
    unseen : GapSummary or None
        The gap of a fit to n distinct rows, tested on the other rows. None if too few would be
        left. It has the `mean` over the `trials`, that mean's `standard_error`, and the 5%, 50% and
        95% quantiles as `low`, `median` and `high`.
    out_of_bag : GapSummary or None
        The gap of a fit to n rows drawn with replacement, tested on the rows that were not drawn.
        None if too few would be left. It can be up to twice too large for a smooth learner.
    resampled : GapSummary
        The gap of that same fit, tested on the whole table. It is too small as an estimate for
        unseen data, because the table holds the rows that were fitted.
    measured_stability : float
        The largest change in any row's loss among a few samples that differ in one row. Up to the
        solver's error, it is a lower bound on the stability gamma.
    mean_change : float
        The mean over the rows of the change in loss, for the two samples that gave that change.
    neighbours : int
        The number of samples that were compared.
    gamma : float or None
        The proved stability: the most that replacing one fitted row can move any loss. None if
        `inapplicable` names a cause.
    derivation : str
        How `gamma` was derived. It is empty if `gamma` is None.
    inapplicable : list of str
        The reasons that no guarantee applies. It is empty if one does.
    delta : float
        The probability with which the confidence limit, or a guarantee, may fail.
    training_loss : float
        The mean loss of a fit to n rows on those rows. At the default n, that fit is the model.
    constant_loss : float
        The mean loss of the best constant prediction on the same rows.
    solver_allowance : float
        What the fit's distance from the exact minimiser can add to a guarantee.
    guarantees : list of AuditGuarantee
        The proved bounds, best first. Each has its `method`, its bound on the `gap`, the `upper`
        bound on the true loss that follows, and a `status`. That is "vacuous" if `gap` is at least
        the loss's range, "uninformative" if `upper` does not beat `constant_loss`, and otherwise
        "informative". The method "published" is the least bound that a refereed paper gives.
    results : Results
        The record of the whole run, for `write_report` and `plot_gaps`.
    model : estimator or None
        The fitted copy of a scikit-learn learner that `sentence` is about. None for a built-in one.
        If columns were `left_out`, it predicts from a frame with or without them.

    Examples
    --------
    >>> from verification import audit
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 2))
    >>> y = X[:, 0] + rng.normal(size=500) > 0
    >>> found = audit(X, y, "logistic", loss="zero_one", trials=10, jobs=1)
    >>> found.held_out.loss < found.held_out.upper < 0.5
    True
    >>> found.gamma, found.inapplicable
    (None, ['the 0-1 loss is not Lipschitz: a small change can flip a prediction'])
    """

    results: Results
    model: Any  # the fitted copy of a scikit-learn learner that the sentence is about

    def __repr__(self) -> str:
        return f"Audit({self.sentence!r})"

    def __str__(self) -> str:
        return "\n".join(conclusions(self))

    def _repr_markdown_(self) -> str:
        return self.results._repr_markdown_()
