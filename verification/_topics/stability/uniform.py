"""The figure of where stability says more than uniform convergence does."""

import functools

import numpy as np

import bounds
from verification._instances.protocols import LinearEnvelope
from verification._results import CurvePanel, FigureRecord, MapPanel, Series
from verification._topics.curves import curve
from verification._topics.stability import close
from verification._topics.stability.claims import TOPIC
from verification._topics.stability.instances import GAP, ExactLearner
from verification._types import Array

NAME = "uniform_convergence"
_DELTA = 0.05
_UNIFORM = "uniform convergence"


@functools.cache
def figure() -> FigureRecord:
    return FigureRecord(
        name=NAME,
        title="Where stability beats uniform convergence",
        caption="Uniform convergence bounds the gap of every model in a ball at once, stable or "
        "not. For linear models Rademacher complexity gives 2LR/√n + B√(ln(1/δ)/(2n)). Left: "
        "which bound is smaller for a linear model with LR = B/2, as the hinge loss has in the "
        "unit ball. Stability wins only where γ/B is below about 1/(3√n). With published bounds "
        "alone, that limit would be about 1/(5n). Middle: one such model, "
        "as its penalty weakens. Right: the marks problem is not linear, and models in its "
        "ball have gaps up to 1/√2 at every n, so only stability says anything. All is computed at "
        "δ = 0.05, and nothing is sampled. The best stability bound is often one that gapcheck "
        "derived, and that no person has refereed.",
        columns=3,
        panels=[_map(), _linear_model(), _marks()],
        topic=TOPIC.name,
    )


def _map() -> MapPanel:
    n, gamma = np.geomspace(1e1, 1e8, 141), np.geomspace(1e-8, 1, 129)[:, None]
    stable = np.asarray(bounds.tail(n=n, gamma=gamma, delta=_DELTA, symmetric=True))
    uniform = LinearEnvelope(lipschitz=0.5, radius=1.0, n=1, loss_range=1.0).above(_DELTA) / n**0.5
    regions = np.argmin(np.broadcast_arrays(1.0, stable, uniform), axis=0)
    ends = n[[0, -1]]
    return MapPanel(
        title="any linear model",
        x_label="n",
        y_label="γ/B",
        x_range=(n[0], n[-1]),
        y_range=(gamma.min(), gamma.max()),
        regions=["both vacuous", "stability is smaller", f"{_UNIFORM} is smaller"],
        cells=MapPanel.spelled(regions.tolist()),
        guides=[curve("1/(3√n)", "lower", 0, ends, 1 / (3 * ends**0.5))],
    )


def _linear_model() -> CurvePanel:
    n = 10**4
    members = [close.hinge_on("orthogonal", n, float(lam)) for lam in np.geomspace(10, 1e-3, 17)]
    x = np.array([m.stability.gamma / m.stability.loss_range for m in members])
    envelope = members[0].columns[GAP].linear
    assert envelope is not None
    uniform = envelope.above(_DELTA) / envelope.loss_range
    return CurvePanel(
        title="hinge ERM on orthogonal points\nn = 1e4, λ from 10 to 0.001",
        x_label="γ/B",
        y_label="95% quantile of Δ/B",
        series=_series(members, x, uniform),
        vacuous_from=1.0,
    )


def _marks() -> CurvePanel:
    members = [close.descent_on_marks(10**k) for k in range(1, 11)]
    return CurvePanel(
        title="descent on the marks problem\n100 steps of 3e-5",
        x_label="n",
        y_label="95% quantile of Δ/B",
        series=_series(members, np.array([member.n for member in members], float), 0.5**0.5),
        vacuous_from=1.0,
    )


def _series(members: list[ExactLearner], x: Array, uniform: float) -> list[Series]:
    width = members[0].stability.loss_range  # the members share it
    gamma = np.array([member.stability.gamma for member in members]) / width
    n = np.array([member.n for member in members])
    gaps = [float(member.laws()[GAP].quantile(_DELTA).low) / width for member in members]
    best = bounds.tail(n=n, gamma=gamma, delta=_DELTA, symmetric=True)
    published = bounds.tail(n=n, gamma=gamma, delta=_DELTA, method="published")
    return [
        curve("best stability bound (often derived)", "upper", 0, x, best),
        curve("best published stability bound", "upper", 5, x, published),
        curve(_UNIFORM, "upper", 1, x, np.full(len(x), uniform)),
        curve("the learner's exact gap", "measured", 0, x, gaps),
    ]
