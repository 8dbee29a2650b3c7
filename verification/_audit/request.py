"""Carry out an audit, for `audit` and for the command."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits

from verification._arguments import probability, whole
from verification._audit.empty import checked_method
from verification._audit.estimator import configured, imported
from verification._audit.linear import PARAMETERS, LinearModel
from verification._audit.loading import load
from verification._audit.losses import NAMES, BoundedLoss
from verification._audit.models import Model, Sample
from verification._audit.passing_over import PassingOver
from verification._audit.profile import profile
from verification._audit.result import Audit
from verification._audit.scikit import ScikitModel
from verification._audit.study import Study, own_sample
from verification._execution.folder import PathName
from verification._harness.driver import Progress
from verification._report.files import check_report_folder
from verification._results import Origin
from verification._running import checked_seed, run_and_report
from verification._tables import ReadOptions
from verification._text import nearest
from verification._types import LARGEST_SAMPLE

_FIGURES = ("gaps",)
_MOST_TRIALS = 10**6
_QUICK = 2000  # rows: with more, the first fits can take long enough to be announced
_MOST_SHIPPED = 2 * 10**7  # cells: a larger table is not copied to other processes unless asked


@dataclass(frozen=True, kw_only=True)
class Request:
    learner: Any
    params: Mapping[str, Any]
    impute: str | None
    loss: str | None
    cap: float | None
    holdout: float | None
    test_skip_rows: int | None
    n: float | None
    delta: float
    trials: int | None
    seed: int
    jobs: int | None
    out: PathName | None
    scheduler: str | None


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
    learner, impute = _resolved(request.learner), checked_method(request.impute)
    estimator = None if isinstance(learner, str) else configured(learner, request.params)
    data, provenance = load(
        X, y, test, options, request.holdout, seed, estimator, request.test_skip_rows
    )
    if data.rows > _QUICK:
        logging.getLogger("gapcheck").info(f"Read {data.rows:,} rows. Fitting the model.")
    model: Model
    with threadpool_limits(1):
        if estimator is None:
            model = LinearModel(learner, request.params, data, impute)
        else:
            model = ScikitModel(estimator, data, impute)
    sample = own_sample(data, model, seed)
    own = data.draws.size_of(sample.counts)
    n = own if request.n is None else whole("n", request.n, 2, LARGEST_SAMPLE)
    usual = model.usual_trials(n)
    trials = usual if request.trials is None else whole("trials", request.trials, 2, _MOST_TRIALS)
    with threadpool_limits(1):
        loss = _loss(request, model, sample)
        study = Study(data, model, sample, loss, n, delta, trials, seed, progress)
    results = run_and_report(
        replace(profile(study, provenance), origin=origin),
        seed=seed,
        trials=trials,
        jobs=1 if request.jobs is None and data.features.size > _MOST_SHIPPED else request.jobs,
        out=request.out,
        scheduler=request.scheduler,
        progress=progress,
        figures=_FIGURES,
    )
    fitted = study.fit.estimator
    if fitted is not None and provenance.left_out:
        fitted = PassingOver(fitted, frozenset(name for name, _ in provenance.left_out))
    return Audit(**dict(results.audit or ()), results=results, model=fitted)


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
