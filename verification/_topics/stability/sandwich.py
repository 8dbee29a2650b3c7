"""How far apart the best proved upper bound and the best witness are."""

import functools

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


def ratios(n: float, scaled_gammas: Array, delta: float | None, symmetric: bool = False) -> Array:
    """Return the ratios for the tail, or for the second moment if delta is None; 0 if vacuous."""
    gamma = scaled_gammas / np.sqrt(n)
    if delta is None:
        upper = bounds.second_moment(n=n, gamma=gamma)
        lower = functools.partial(bounds.second_moment_lower, n=n, method="best")
    else:
        upper = bounds.tail(n=n, gamma=gamma, delta=delta, symmetric=symmetric)
        lower = functools.partial(bounds.tail_lower, n=n, delta=delta)
    useful, found = np.asarray(upper) < 1, np.zeros(len(gamma))
    found[useful] = upper[useful] / lower(gamma=gamma[useful])  # type: ignore[index]
    return found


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
        "this is their ratio, for any stable learner: at 1 the question is closed. Nothing here is "
        "measured, and both sides are gapcheck's own derivations, which no person has refereed. A "
        "line ends where every upper bound is vacuous.",
        columns=2,
        panels=[*panels],
        topic=TOPIC.name,
    )


def table(_: Evidence) -> TableRecord:
    rows = []
    for n in _SIZES:
        for scaled in np.logspace(-2, 2, 5):
            cells = [_cell(n, scaled, delta) for delta in (None, *_DELTAS)]
            rows.append([number(n), number(scaled), *cells])
    return TableRecord(
        title="The sandwich in numbers",
        caption="The best proved upper bound over the best witness. A second number is for a "
        "learner that ignores the order of its sample. The preprint is left out. The best bounds "
        "and the witnesses are gapcheck's own derivations, which no person has refereed.",
        header=["n", "γ√n", "Second moment", *(f"Tail, δ = {number(delta)}" for delta in _DELTAS)],
        rows=rows,
        topic=TOPIC.name,
    )


def _cell(n: float, scaled_gamma: float, delta: float | None) -> str:
    both = (ratios(n, np.array([scaled_gamma]), delta, flag)[0] for flag in (False, True))
    return " / ".join(dict.fromkeys(f"{ratio:.2f}" if ratio else "vacuous" for ratio in both))
