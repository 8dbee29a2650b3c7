"""The figure of whole tails, down to δ = 1e-12, in units of the loss's range."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from verification._harness.evidence import RunEvidence
from verification._instances.protocols import AnyInstance, SampledInstance
from verification._results import CurvePanel, FigureRecord, Series
from verification._text import number
from verification._topics.curves import curve
from verification._topics.stability.figures import figure_of, tail_bounds, unit_gaps
from verification._topics.stability.importance import ALPHA, ImportanceSampled, is_trusted
from verification._topics.stability.instances import GAP, ExactLearner, ExactWitness

_DELTAS = np.geomspace(0.2, 1e-12, 45)


@dataclass(frozen=True)
class Tail:
    """One learner or witness, with each way in which its tail is measured."""

    label: str
    sampled: SampledInstance | None = None
    exact: ExactLearner | ExactWitness | None = None
    importance: ImportanceSampled | None = None

    def measured(self, evidence: RunEvidence) -> list[AnyInstance]:
        ways = (self.sampled, self.exact, self.importance)
        return [way for way in ways if way is not None and way in evidence]


def figure(tails: Sequence[Tail], evidence: RunEvidence) -> FigureRecord | None:
    return figure_of(
        "tail",
        "The measured tail against every bound",
        "Circles are the quantiles of plain trials, down to the δ that ten trials exceed. Squares "
        "come from an exact law. The dotted line is estimated by importance sampling, and has no "
        "guarantee. Each filled triangle is certified: the true quantile is above it except with "
        f"probability {number(ALPHA)}. Importance sampling certifies nothing from above. No valid "
        "bound can pass below the black line. In the shaded band a bound is vacuous. Equation "
        "numbers are Feldman and Vondrák's. Every learner here ignores the order of its sample.",
        2,
        [_panel(tail, evidence) for tail in tails if tail.measured(evidence)],
    )


def _panel(tail: Tail, evidence: RunEvidence) -> CurvePanel:
    measured = tail.measured(evidence)
    n, width = measured[0].params["n"], measured[0].params["loss_range"]
    gamma = measured[0].params["gamma"] / width
    facts = [f"n = {number(n)}", f"γ/B = {number(gamma, 2)}"]
    series = [*tail_bounds(_DELTAS, 4, n=n, gamma=gamma, delta=_DELTAS)]
    if tail.sampled is not None and tail.sampled in evidence:
        gaps = unit_gaps(tail.sampled, evidence)
        seen = _DELTAS[_DELTAS * len(gaps) >= 10]
        series.append(curve("measured", "measured", 0, seen, [gaps.quantile(d) for d in seen]))
        facts.append(f"{len(gaps):,} trials")
    if tail.exact is not None:
        law, deltas = tail.exact.laws()[GAP], _DELTAS[::4]
        quantiles = [float(law.quantile(delta).low) / width for delta in deltas]
        series.append(curve("exact", "measured", 1, deltas, quantiles))
    if tail.importance is not None and tail.importance in evidence:
        series += _far_tail(evidence.seeded(tail.importance), width)
    return CurvePanel(
        title=f"{tail.label}\n{', '.join(facts)}",
        x_label="δ",
        y_label="1 − δ quantile of Δ/B",
        series=series,
        vacuous_from=1.0,
    )


def _far_tail(instance: ImportanceSampled, width: float) -> Iterator[Series]:
    estimated = [(q.delta, q.estimate / width) for q in instance.quantiles if is_trusted(q)]
    if estimated:
        yield curve("estimated by importance sampling", "estimate", 0, *np.transpose(estimated))
    limits = [(q.delta, q.certified_lower / width) for q in instance.quantiles]
    if certified := [(delta, limit) for delta, limit in limits if limit > 0]:
        yield curve("certified lower limit", "lower", 1, *np.transpose(certified))
