"""The profile that refits an audit's learner, and checks its guarantees."""

import functools
from dataclasses import replace

from verification._audit import findings
from verification._audit.loading import Provenance
from verification._audit.models import Derivation
from verification._audit.study import TAIL_BOUNDS, Study
from verification._harness.claims import Profile, Subject, under
from verification._instances.simple import Repeated
from verification._own.declared import DECLARED, search_id, search_subject
from verification._results import Parameters
from verification._text import instance_name
from verification._topics.stability.claims import TOPIC, stable_roles, tail_claim

_CLEARLY = 1.001  # times the loss's range: a larger bound is vacuous, however it is rounded


def profile(study: Study, provenance: Provenance) -> Profile:
    known, unmet = study.derivation, "; ".join(study.obstacles)
    width = known.loss_range if known else study.loss.cap
    params: Parameters = {"n": study.n, "loss": study.loss.name, "loss_range": width}
    params |= {"gamma": known.gamma} if known else {}
    name = instance_name("audit", {"n": study.n})
    search = search_subject(name, params, lambda: study.probe.least_gamma)
    sampled = shown = _trials(study, name, params, known)
    if known and study.bound(known, "best") > _CLEARLY * width:
        # Every check is vacuous, so none reads the gap that needs a fit of its own.
        shown = _trials(study, name, params, None)
    gaps = shown.instance
    return Profile(
        name="audit",
        claims=under(
            TOPIC, replace(DECLARED, source="derived by the audit"), *map(tail_claim, TAIL_BOUNDS)
        ),
        subjects=(replace(search, unmet=unmet), sampled),
        shown=(shown,),
        topics=(TOPIC,),
        leaves_out=False,
        exhibits={
            TOPIC.name: (
                functools.partial(findings.figure, study, gaps),
                functools.partial(findings.record, study, gaps, provenance),
            )
        },
    )


def _trials(study: Study, name: str, params: Parameters, known: Derivation | None) -> Subject:
    """Return the refits. With a `known` stability they measure the theorems' gap too."""
    columns = study.refits.columns(known)
    trial = functools.partial(study.refits.trial, columns)
    # A chunk is drawn whole, so it must not be longer than the run. Its first trials are the same
    # whatever its length.
    chunk_size = min(max(1, study.model.usual_trials(study.n) // 20), study.trials)
    runs = "" if study.fit.estimator is None else "your learner"
    # For the forecast, each trial bears its share of the fits to neighbouring samples.
    fits = study.refits.fits_in_a_trial(columns) + study.neighbours / study.trials
    return Subject(
        Repeated(name, params, columns, trial, chunk_size, runs=runs),
        study.trials,
        stable_roles(symmetric=True),
        {"delta": (study.delta,)},
        (search_id(name),),
        "; ".join(study.obstacles),
        fits * study.fit_seconds,
    )
