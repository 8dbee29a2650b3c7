"""The record and the figure of what an audit has found."""

import math

import numpy as np

from verification._audit import holdout
from verification._audit.cautions import cautions
from verification._audit.loading import Provenance
from verification._audit.models import Derivation
from verification._audit.refits import OUT_OF_BAG, RESAMPLED, UNSEEN
from verification._audit.study import TAIL_BOUNDS, Study
from verification._execution.evidence import Evidence
from verification._instances.protocols import AnyInstance
from verification._results import FigureRecord, HistogramPanel
from verification._results.audit import (
    AuditGuarantee,
    AuditRecord,
    ColumnUse,
    GapSummary,
    Groups,
    LeftOutColumn,
)
from verification._statistics.streams import Stream
from verification._text import counted, number
from verification._topics.stability.claims import TOPIC
from verification._types import Array

_LABELS = {UNSEEN: "unseen rows", OUT_OF_BAG: "out of bag", RESAMPLED: "resampled"}


def figure(study: Study, refits: AnyInstance, evidence: Evidence) -> FigureRecord:
    drawn = evidence.values(refits)
    gaps = {label: drawn[name] for name, label in _LABELS.items() if name in drawn}
    edges = np.histogram_bin_edges(np.concatenate([*gaps.values()]), 40)
    size = counted(study.n, "group") if study.data.draws.are_groups else f"{study.n:,}"
    panel = HistogramPanel(
        title=f"n = {size}, {len(drawn[RESAMPLED]):,} trials",
        x_label=f"gap in {study.loss.title}",
        y_label="trials",
        edges=edges.tolist(),
        counts={label: np.histogram(values, edges)[0].tolist() for label, values in gaps.items()},
    )
    title = "The distribution of the gap"
    return FigureRecord(
        name="gaps", title=title, caption="", columns=1, panels=[panel], topic=TOPIC.name
    )


def record(
    study: Study, refits: AnyInstance, provenance: Provenance, evidence: Evidence
) -> AuditRecord:
    data, model, loss, known = study.data, study.model, study.loss, study.derivation
    drawn = evidence.values(refits)
    found = {name: summary(values) for name, values in drawn.items()}
    alike = drawn.get(UNSEEN) if study.is_about_model else None
    headline = found.get(UNSEEN) or found.get(OUT_OF_BAG)
    shares = data.draws.weights(study.sample_at_n.counts) / study.n
    training, constant = float(study.losses_at_n @ shares), loss.of_best_constant(model.y, shares)
    obstacles = study.obstacles
    if known and study.probe.least_gamma > known.gamma:
        obstacles = [f"the measured change refutes γ = {number(known.gamma)}"]
        known = None
    warned = [f"The learner warned: {study.fit.warning}."] if study.fit.warning else []
    groups = _groups(study)
    dropped = len(provenance.dropped_rows) + len(provenance.dropped_test_rows)
    return AuditRecord(
        sentence=holdout.sentence(loss, study.held_out, len(data.training), groups, dropped),
        cautions=[
            *provenance.cautions,
            *study.cautions,
            *warned,
            *cautions(data, loss, study.losses, study.sample.counts > 0, alike),
        ],
        learner=model.description,
        loss=str(loss),
        source=provenance.source,
        rows=data.rows,
        training_rows=len(data.training),
        set_aside=study.sample.aside.tolist(),
        dropped_rows=list(provenance.dropped_rows),
        dropped_test_rows=list(provenance.dropped_test_rows),
        groups=groups,
        columns=_columns(study, provenance),
        left_out=[LeftOutColumn(name=name, reason=why) for name, why in provenance.left_out],
        imputation=model.imputation,
        preparation=" ".join([model.preparation, *warned]),
        tuned_lam=study.fit.tuned_lam,
        held_out=study.held_out,
        error_rate=study.error_rate,
        n=study.n,
        gap=headline.mean if headline else None,
        unseen=found.get(UNSEEN),
        out_of_bag=found.get(OUT_OF_BAG),
        resampled=found[RESAMPLED],
        measured_stability=study.probe.largest,
        mean_change=study.probe.mean,
        neighbours=study.probe.neighbours,
        gamma=known.gamma if known else None,
        derivation=known.text if known else "",
        inapplicable=obstacles,
        delta=study.delta,
        training_loss=training,
        constant_loss=constant,
        solver_allowance=study.allowance,
        guarantees=_guarantees(study, known, training, constant) if known else [],
    )


def summary(gaps: Array) -> GapSummary:
    return GapSummary(
        mean=gaps.mean(),
        standard_error=gaps.std(ddof=1) / math.sqrt(len(gaps)),
        low=Stream.of(gaps).quantile(0.95),
        median=Stream.of(gaps).quantile(0.5),
        high=Stream.of(gaps).quantile(0.05),
        trials=len(gaps),
    )


def _groups(study: Study) -> Groups | None:
    data, draws = study.data, study.data.draws
    if draws.column is None:
        return None
    return Groups(
        column=draws.column,
        training=len(draws.holding(data.training)),
        set_aside=study.model.set_aside,
        held_out=len(draws.holding(data.held_out)),
    )


def _guarantees(
    study: Study, known: Derivation, training: float, constant: float
) -> list[AuditGuarantee]:
    def one(method: str) -> AuditGuarantee:
        gap = study.bound(known, method)
        upper = training + gap + study.allowance
        status = "informative" if upper < constant else "uninformative"
        status = "vacuous" if gap >= known.loss_range else status
        return AuditGuarantee(method=method, gap=gap, upper=upper, status=status)  # type: ignore[arg-type]

    methods = [*(tail.name for tail in TAIL_BOUNDS), "published"]
    return sorted(map(one, methods), key=lambda guarantee: guarantee.gap)


def _columns(study: Study, provenance: Provenance) -> list[ColumnUse]:
    data, y = study.data, study.model.y
    target = "a number" if y.dtype.kind == "f" else counted(int(y.max()) + 1, "label")
    uses = [ColumnUse(name=data.target_name, use=f"target: {target}")]
    if data.draws.column is not None:
        use = f"group: {counted(data.draws.count, 'value')}"
        uses.append(ColumnUse(name=data.draws.column, use=use))
    for name, column in data.features.items():
        is_number = column.dtype.kind == "f"
        use = "number" if is_number else f"text: {counted(column.nunique(), 'value')}"
        uses.append(ColumnUse(name=name, use=use, empty_cells=int(column.isna().sum())))
    left_out = dict.fromkeys(provenance.ignored, "left out")
    left_out |= {name: f"left out: {reason}" for name, reason in provenance.left_out}
    return uses + [ColumnUse(name=name, use=use) for name, use in left_out.items()]
