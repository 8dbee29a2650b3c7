"""Audit a learner on a table."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from verification._arguments import call, probability, whole
from verification._audit.cautions import refuse_copied_test
from verification._audit.data import Data
from verification._audit.estimator import imported
from verification._audit.linear import PARAMETERS, LinearModel
from verification._audit.losses import NAMES, BoundedLoss
from verification._audit.models import Model, Sample
from verification._audit.result import Audit
from verification._audit.scikit import ScikitModel
from verification._audit.study import Provenance, Study, own_sample
from verification._execution.folder import PathName
from verification._harness.driver import Progress
from verification._report.files import check_report_folder
from verification._results import Origin
from verification._running import checked_seed, run_and_report
from verification._tables import ReadOptions, Table, read_table, table_of
from verification._text import nearest
from verification._types import LARGEST_SAMPLE

_FIGURES = ("gaps",)
_MOST_TRIALS = 10**6
_MOST_SHIPPED = 2 * 10**7  # cells: a larger table is not copied to other processes unless asked


@dataclass(frozen=True, kw_only=True)
class Request:
    learner: Any
    params: Mapping[str, Any]
    loss: str | None
    cap: float | None
    holdout: float | None
    n: float | None
    delta: float
    trials: int | None
    seed: int
    jobs: int | None
    out: PathName | None
    scheduler: str | None


def audit(
    X: Any,
    y: Any = None,
    learner: Any = "logistic",
    *,
    target: str | None = None,
    params: Mapping[str, Any] | None = None,
    loss: str | None = None,
    cap: float | None = None,
    holdout: float | None = None,
    test: Any = None,
    n: float | None = None,
    delta: float = 0.05,
    trials: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    out: PathName | None = None,
    scheduler: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    skip_rows: int | None = None,
    drop_empty: bool = False,
    categorical: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
) -> Audit:
    """Measure how well a learner generalizes on your table, and say what is guaranteed.

    An audit fits the learner to the training rows, and does three things:

    - It measures the loss on held-out rows, and gives an upper confidence limit for the true loss.
    - It refits the learner many times to measure the gap, which is the loss on new rows minus the
      loss on the rows that were fitted.
    - It measures the stability, which is how far replacing one row moves a loss. If a stability
      can be proved for this learner, it also gives the bounds on the gap that follow.

    This is the command `gapcheck audit`, which docs/audit.md describes.

    Parameters
    ----------
    X : array_like, DataFrame or path
        The table, with one row for each example. A path names a CSV, TSV or Parquet file.
    y : array_like, optional
        The targets, one for each row. Give exactly one of `y` and `target`.
    learner : str or estimator, default "logistic"
        A built-in learner: "logistic", "ridge", "svm" or "gd" (gradient descent). Or a scikit-learn
        estimator or pipeline, or "module:object" to import one.
    target : str, optional
        The name of the column of `X` that holds the targets. A file needs it.
    params : mapping, optional
        The learner's parameters. "logistic" and "svm" take `lam` or `C`, and `radius`. "ridge"
        takes `lam` or `alpha`. "gd" takes `step`, `steps` and, to classify, `radius`. A
        scikit-learn estimator takes any of its own.
    loss : str, optional
        For a classifier "zero_one", "log", "brier", "hinge", "squared_hinge" or "squared", and for
        a regressor "squared" or "absolute". By default it is the loss that the learner minimises,
        if gapcheck knows it, and otherwise "zero_one" or "squared".
    cap : float, optional
        A positive number at which each row's loss is cut off. Every finding is about the capped
        loss. For a classifier the default is ln(100) for "log", 4 for "hinge" and 9 for the two
        squared losses; "zero_one" and "brier" take no cap. For a regressor it is the range of the
        training targets (of those set aside, if any are), or its square for "squared".
    holdout : float, optional
        The share of the rows to hold out at random, by default 0.2. It must leave at least one row
        to test and two to train. It cannot be combined with `test`.
    test : DataFrame, path or tuple, optional
        The held-out rows, in place of a random share: a table like `X`, or a pair (X, y). It must
        be a pair if `y` holds the targets.
    n : int, optional
        The sample size at which the gap and the stability are studied, from 2 to 1e12. By default
        it is the number of rows that the model was fitted to. At any other n, a guarantee is about
        rows resampled from the table, and says nothing of unseen data.
    delta : float, default 0.05
        The probability with which the confidence limit, or a guarantee, may fail. Strictly between
        0 and 0.5.
    trials : int, optional
        The number of times that the gap is measured, from 2 to 1e6. By default it is from 10 to
        400, with fewer for a costlier fit.
    seed : int, default 0
        The seed of all the random draws, from 0 to 2**64 - 1.
    jobs : int, optional
        The number of processes, from 1 to 1,024. By default there is one for each core, or just one
        if the features have more than 2e7 cells.
    out : path, optional
        A folder for the results and the report. With it, a run that was cut off resumes. By default
        no file is kept.
    scheduler : str, optional
        The address of a Dask scheduler on which to draw the trials.
    sep : str, optional
        The separator of a text file: ",", ";", "|", ":", " " or "tab". By default it is detected.
    decimal : {".", ","}, optional
        The decimal mark of numbers that are written as text. By default the cells decide.
    encoding : str, optional
        The Python codec of a text file, such as "cp1252". By default it is UTF-8.
    skip_rows : int, optional
        The number of lines above a text file's header, 0 or more. By default it is detected.
    drop_empty : bool, default False
        Whether to drop the rows that have an empty cell. Otherwise such a table is refused.
    categorical : str or sequence of str, optional
        The names of columns to take as labels, even if they look like numbers.
    ignore : str or sequence of str, optional
        The names of columns to leave out.

    Returns
    -------
    Audit
        The findings. Print it for the conclusions.

    Raises
    ------
    ValueError
        If an argument is bad, or the table cannot be read in just one way.
    RunError
        If a fit fails.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 2))
    >>> y = X[:, 0] + rng.normal(size=500) > 0
    >>> found = audit(X, y, "logistic", params={"lam": 0.3}, trials=10, jobs=1)
    >>> found.held_out.rows, found.n, round(found.gamma, 3)
    (100, 360, 0.012)
    """
    if (y is None) == (target is None):
        raise ValueError("give exactly one of y and target")
    y = target if y is None else y
    options = ReadOptions(
        sep=sep,
        decimal=decimal,
        encoding=encoding,
        skip_rows=skip_rows,
        drop_empty=drop_empty,
        categorical=(categorical,) if isinstance(categorical, str) else tuple(categorical),
        ignore=(ignore,) if isinstance(ignore, str) else tuple(ignore),
    )
    given: dict[str, Any] = {"loss": loss, "cap": cap, "holdout": holdout, "n": n, "delta": delta}
    request = Request(
        **given,
        learner=learner,
        params=params or {},
        trials=trials,
        seed=seed,
        jobs=jobs,
        out=out,
        scheduler=scheduler,
    )
    read = {
        name: value
        for name, value in vars(options).items()
        if value != getattr(ReadOptions(), name)
    }
    first = repr(os.fspath(X)) if isinstance(X, str | os.PathLike) else "X"
    origin = call("audit", first, y=y, learner=learner, params=params, test=test, **given, **read)
    return run_audit(X, y, test, options, request, origin)


def run_audit(
    X: Any,
    y: Any,
    test: Any,
    options: ReadOptions,
    request: Request,
    origin: Origin,
    progress: Progress | None = None,
) -> Audit:
    seed, delta = checked_seed(request.seed), probability("delta", request.delta)
    if delta >= 0.5:
        raise ValueError(f"delta is the chance of failure, and must be below 0.5; got {delta}")
    if request.out is not None:
        check_report_folder(request.out, _FIGURES)
    learner = _resolved(request.learner)
    data, provenance = _data(X, y, test, options, request.holdout, seed)
    kind = LinearModel if isinstance(learner, str) else ScikitModel
    with threadpool_limits(1):
        model: Model = kind(learner, request.params, data)
    sample = own_sample(data, model, seed)
    n = int(sample.counts.sum()) if request.n is None else whole("n", request.n, 2, LARGEST_SAMPLE)
    usual = model.usual_trials(n)
    trials = usual if request.trials is None else whole("trials", request.trials, 2, _MOST_TRIALS)
    with threadpool_limits(1):
        study = Study(data, model, sample, _loss(request, model, sample), n, delta, trials, seed)
    results = run_and_report(
        replace(study.profile(provenance), origin=origin),
        seed=seed,
        trials=trials,
        jobs=1 if request.jobs is None and data.features.size > _MOST_SHIPPED else request.jobs,
        out=request.out,
        scheduler=request.scheduler,
        progress=progress,
        figures=_FIGURES,
    )
    return Audit(**dict(results.audit or ()), results=results, model=study.fit.estimator)


def _resolved(learner: Any) -> Any:
    if not isinstance(learner, str) or learner in PARAMETERS:
        return learner
    if ":" not in learner:
        raise ValueError(
            f"learner must be {', '.join(PARAMETERS)}, or module:object such as "
            "sklearn.ensemble:RandomForestClassifier; got "
            f"{learner!r}{nearest(learner, PARAMETERS)}"
        )
    return imported(learner)


def _data(
    X: Any, y: Any, test: Any, options: ReadOptions, holdout: float | None, seed: int
) -> tuple[Data, Provenance]:
    def load(X: Any, y: Any, like: Table | None = None) -> tuple[Table, str]:
        if not isinstance(X, str | os.PathLike):
            return table_of(X, y, options, like), "the table given"
        if not isinstance(y, str):
            raise ValueError("for a file, target must name one of its columns")
        return read_table(X, y, options, like), os.fspath(X)

    if test is not None and holdout is not None:
        raise ValueError("give either holdout or test, not both")
    if test is not None and not (isinstance(test, tuple) or isinstance(y, str)):
        raise ValueError("when y holds the targets, test must be a pair (X, y)")
    table, source = load(X, y)
    if test is None:
        rng = np.random.default_rng([seed, 0])
        data = Data.split(table, 0.2 if holdout is None else holdout, rng)
    else:
        second, name = load(*(test if isinstance(test, tuple) else (test, y)), like=table)  # type: ignore[misc]
        refuse_copied_test(data := Data.joined(table, second))
        source += f" and, to test, {name}"
        if second.dropped_rows:
            source += f" less {len(second.dropped_rows):,} with empty cells"
    return data, Provenance(source, table.dropped_rows, table.ignored)


def _loss(request: Request, model: Model, sample: Sample) -> BoundedLoss:
    usual = model.own_loss or ("squared" if model.y.dtype.kind == "f" else "zero_one")
    loss = BoundedLoss.named(request.loss or usual, request.cap, model.y[sample.fixes_cap])
    if loss.reads not in model.offers:
        raise ValueError(
            f"the loss {loss.name} needs "
            f"{'a score for two classes' if loss.reads == 'score' else loss.reads}, which this "
            f"learner does not give; the losses are {', '.join(NAMES)}"
        )
    return loss
