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
    """Measure a learner's held-out loss, its gap and its stability, and say what is guaranteed.

    `X` is an array, a DataFrame or the path of a file. `y` holds the targets, or `target` names
    their column. `learner` is "logistic", "ridge", "svm", "gd", a scikit-learn estimator or
    "module:object", and `params` sets its parameters. The held-out rows are a share `holdout` (0.2
    by default), or `test`: a table like `X`, or a pair (X, y). The other arguments are the flags of
    `gapcheck audit`, which docs/audit.md describes. Files are written only if `out` is given.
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
