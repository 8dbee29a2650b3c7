"""The map of which tail bound is the smallest, over n and gamma."""

import functools

import numpy as np

import bounds
from verification._execution.evidence import Evidence
from verification._results import FigureRecord, MapPanel
from verification._text import number
from verification._topics.curves import curve
from verification._topics.stability.claims import TOPIC
from verification._topics.stability.grids import REGIMES


def panel(delta: float, paper_only: bool) -> MapPanel:
    n, gamma = np.geomspace(1e2, 1e12, 161), np.geomspace(1e-12, 1, 145)[:, None]
    labels, values = [], []
    for record in bounds.CATALOG["tail"]:
        is_compared = (
            record.status == "published" if paper_only else record.name in bounds.BEST_TAIL_METHODS
        )
        value = np.asarray(bounds.tail(n=n, gamma=gamma, delta=delta, method=record.name))
        labels.append(record.marked_label)
        values.append(value if is_compared else np.full_like(value, np.inf))
    if paper_only:  # the paper has no refined second moment, so this is not the method "chebyshev"
        labels.append("Chebyshev on (5)")
        values.append(np.sqrt(bounds.feldman_vondrak_second_moment(n=n, gamma=gamma) / delta))
    regions = np.where(np.min(values, axis=0) < 1, 1 + np.argmin(values, axis=0), 0)
    compared, ends = "the paper's three" if paper_only else "for any learner", n[[0, -1]]
    return MapPanel(
        title=f"δ = {number(delta)}, {compared}",
        x_label="n",
        y_label="γ/B",
        x_range=(n[0], n[-1]),
        y_range=(gamma.min(), gamma.max()),
        regions=["all vacuous", *labels],
        cells=MapPanel.spelled(regions.tolist()),
        guides=[curve(name, "lower", 0, ends, ends**-e) for e, name in REGIMES.items()],
    )


def figure(_: Evidence) -> FigureRecord:
    return _figure()


@functools.cache
def _figure() -> FigureRecord:
    return FigureRecord(
        name="best_bound",
        title="Which tail bound is best",
        caption="Computed from the formulas, with nothing measured. The top row compares every "
        "bound that holds for any stable learner, except the preprint. "
        "The bottom row compares the three in Feldman and Vondrák's paper: "
        "(3), (6) and Chebyshev's inequality applied to (5).",
        columns=3,
        panels=[panel(delta, paper) for paper in (False, True) for delta in (0.05, 1e-3, 1e-6)],
        topic=TOPIC.name,
    )
