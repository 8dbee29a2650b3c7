"""How far apart the best proved upper bound and the best witness are."""

import numpy as np

import bounds
from verification._execution.evidence import Evidence
from verification._results import CurvePanel, FigureRecord, TableRecord
from verification._text import number
from verification._topics.curves import curve
from verification._topics.stability.claims import TOPIC
from verification._types import Array

_SIZES = (1e4, 1e8)
_DELTAS = (0.05, 1e-3, 1e-6, 1e-12)
_STYLES = (4, 1, 2, 5)  # far apart in colour and in dashes


def ratios(n: float, scaled_gammas: Array, delta: float | None) -> Array:
    """Return the ratios for the tail, or for the second moment if delta is None; 0 if vacuous."""
    gamma = scaled_gammas / np.sqrt(n)
    upper = (
        bounds.tail(n=n, gamma=gamma, delta=delta)
        if delta
        else bounds.second_moment(n=n, gamma=gamma)
    )
    useful, found = np.asarray(upper) < 1, np.zeros(len(gamma))
    if delta:
        found[useful] = 1 / bounds.tail_lower(n=n, gamma=gamma[useful], delta=delta)
    else:
        found[useful] = 1 / bounds.second_moment_lower(n=n, gamma=gamma[useful], method="best")
    return np.asarray(found * upper)


def figure(points: int, _: Evidence | None = None) -> FigureRecord:
    x = np.logspace(-2, 2, points)
    lines = [
        ("second moment", 0, None),
        *((f"tail, δ = {number(d)}", s, d) for s, d in zip(_STYLES, _DELTAS, strict=True)),
    ]
    panels = [
        CurvePanel(
            title=f"n = {number(n)}",
            x_label="γ√n",
            y_label="best upper bound / best witness",
            series=[
                curve(label, "upper", style, x, ratios(n, x, delta))
                for label, style, delta in lines
            ],
        )
        for n in _SIZES
    ]
    return FigureRecord(
        name="sandwich",
        title="The sandwich",
        caption="The truth lies between the best proved upper bound and the best witness, and "
        "this is their ratio: at 1 the question is closed. Nothing here is measured. A line ends "
        "where every upper bound is vacuous.",
        columns=2,
        panels=[*panels],
        topic=TOPIC.name,
    )


def table(_: Evidence) -> TableRecord:
    x, rows = np.logspace(-2, 2, 5), []
    for n in _SIZES:
        columns = np.transpose([ratios(n, x, delta) for delta in (None, *_DELTAS)])
        for scaled, found in zip(x, columns, strict=True):
            cells = (
                "vacuous" if not r else f"{r:,.0f}" if r >= 100 else f"{r:#.3g}" for r in found
            )
            rows.append([number(n), number(scaled), *cells])
    return TableRecord(
        title="The sandwich in numbers",
        caption="The best proved upper bound over the best witness. The preprint is left out. "
        "The best bound is often one of gapcheck's own derivations, which are not peer-reviewed.",
        header=["n", "γ√n", "Second moment", *(f"Tail, δ = {number(delta)}" for delta in _DELTAS)],
        rows=rows,
        topic=TOPIC.name,
    )
