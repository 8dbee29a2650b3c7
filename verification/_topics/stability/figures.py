"""The data of the stability figures. Gaps and bounds are in units of the loss's range, B."""

import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

import bounds
from estimators._types import Array
from verification._execution.evidence import Evidence
from verification._results import CurvePanel, FigureRecord, MapPanel, Series
from verification._statistics.streams import Stream
from verification._text import number
from verification._topics.curves import curve
from verification._topics.stability.claims import TOPIC
from verification._topics.stability.grids import REGIMES, Family
from verification._topics.stability.instances import GAP, LearnerOnTable, SampledWitness

_TAIL_LABELS = {
    "bousquet_elisseeff": "Bousquet–Elisseeff (3)",
    "mcdiarmid": "McDiarmid (derived)",
    "feldman_vondrak": "Feldman–Vondrák (6)",
    "feldman_vondrak_optimized": "(6), optimized (derived)",
    "chebyshev": "Chebyshev",
    "bkz": "BKZ",
    "influence": "influence (derived)",
    "log_free": "log-free (preprint)",
}
_MOMENT_LABELS = {
    "bousquet_elisseeff": "Bousquet–Elisseeff (2)",
    "refined": "refined (derived)",
    "feldman_vondrak": "Feldman–Vondrák (5)",
    "influence": "influence (derived)",
}
_PAPER_METHODS = ("bousquet_elisseeff", "feldman_vondrak", "chebyshev")
_WITNESS = "best witness (proved lower bound)"
_DELTA = 0.05


def _tail_bounds(x: Array, every: int, **point: ArrayLike) -> Iterator[Series]:
    """Yield every upper bound, then the lower bound at every so many points, as it is slower."""
    n, gamma, delta = np.broadcast_arrays(point["n"], point["gamma"], point["delta"])
    for style, method in enumerate(bounds.TAIL_METHODS):
        values = bounds.tail(n=n, gamma=gamma, delta=delta, method=method)
        yield curve(_TAIL_LABELS.get(method, method), "upper", style, x, values)
    lower = bounds.tail_lower(n=n[::every], gamma=gamma[::every], delta=delta[::every])
    yield curve(_WITNESS, "lower", 0, x[::every], lower)


def _moment_bounds(n: Array, gamma: Array) -> Iterator[Series]:
    for style, method in enumerate(dict.fromkeys([*_MOMENT_LABELS, *bounds.SECOND_MOMENT_METHODS])):
        style = bounds.TAIL_METHODS.index(method) if method in bounds.TAIL_METHODS else style
        values = bounds.second_moment(n=n, gamma=gamma, method=method)
        yield curve(_MOMENT_LABELS.get(method, method), "upper", style, n, values)
    yield curve(
        _WITNESS, "lower", 0, n, bounds.second_moment_lower(n=n, gamma=gamma, method="best")
    )


def _unit_gaps(instance: LearnerOnTable | SampledWitness, evidence: Evidence) -> Stream:
    return evidence.streams(instance)[GAP].map(lambda gaps: gaps / instance.params["loss_range"])


def tail_figure(
    shown: Sequence[tuple[str, LearnerOnTable | SampledWitness | None]], evidence: Evidence
) -> FigureRecord | None:
    panels, deltas = [], np.geomspace(0.2, 1e-6, 25)
    for label, instance in shown:
        if instance is None or instance not in evidence:
            continue
        gaps, n = _unit_gaps(instance, evidence), instance.params["n"]
        gamma = instance.params["gamma"] / instance.params["loss_range"]
        seen = deltas[deltas * len(gaps) >= 10]
        quantiles = [gaps.quantile(delta) for delta in seen]
        panels.append(
            CurvePanel(
                title=f"{label}\nn = {number(n)}, γ/B = {number(gamma, 2)}, {len(gaps):,} trials",
                x_label="δ",
                y_label="1 − δ quantile of Δ/B",
                series=[
                    *_tail_bounds(deltas, 4, n=n, gamma=gamma, delta=deltas),
                    curve("measured", "measured", 0, seen, quantiles),
                ],
                vacuous_from=1.0,
            )
        )
    return _figure(
        "tail",
        "The measured tail against every bound",
        "Dots are empirical quantiles, down to the δ that ten trials exceed. No valid bound can "
        "pass below the black line. In the shaded band a bound is vacuous. Equation numbers are "
        "Feldman and Vondrák's.",
        2,
        panels,
    )


def quantile_figure(
    families: Sequence[Family], sizes: Sequence[int], evidence: Evidence
) -> FigureRecord | None:
    panels = _against_n(
        families,
        sizes,
        evidence,
        "95% quantile of Δ/B",
        lambda gaps: gaps.quantile(_DELTA),
        lambda n, gamma: _tail_bounds(n, 8, n=n, gamma=gamma, delta=_DELTA),
    )
    return _figure(
        "gap_against_n",
        "The gap and the tail bounds against n",
        "At δ = 0.05. Markers are estimates for learners whose γ/B is tuned to within a few "
        "percent of the panel's. On a finite table every gap ends by falling at least as fast as "
        "1/√n, so at large n only the witnesses press a bound.",
        3,
        panels,
    )


def second_moment_figure(
    families: Sequence[Family], sizes: Sequence[int], evidence: Evidence
) -> FigureRecord | None:
    panels = _against_n(
        families,
        sizes,
        evidence,
        "EΔ²/B²",
        lambda gaps: gaps.map(np.square).summary.mean,
        _moment_bounds,
    )
    return _figure(
        "second_moment_against_n",
        "The second moment and its bounds against n",
        "Bound (5) stays parallel to the best witness, so its rate cannot be improved. Bound (2) "
        "does so only at γ/B = 1/n.",
        3,
        panels,
    )


def _against_n(
    families: Sequence[Family],
    sizes: Sequence[int],
    evidence: Evidence,
    y_label: str,
    statistic: Callable[[Stream], float],
    curves: Callable[[Array, Array], Iterator[Series]],
) -> list[CurvePanel]:
    panels, n = [], np.geomspace(min(sizes), max(sizes), 25)
    for exponent, regime in REGIMES.items():
        measured = []
        for style, family in enumerate(families):
            members = [m for size in sizes if (m := family.at(size, exponent)) and m in evidence]
            if members:
                values = [statistic(_unit_gaps(member, evidence)) for member in members]
                x = [member.n for member in members]
                measured.append(curve(family.label, "measured", style, x, values))
        if measured:
            panels.append(
                CurvePanel(
                    title=f"γ/B = {regime}",
                    x_label="n",
                    y_label=y_label,
                    series=[*curves(n, n**-exponent), *measured],
                    vacuous_from=1.0,
                )
            )
    return panels


def best_bound_panel(delta: float, paper_only: bool) -> MapPanel:
    n, gamma = np.geomspace(1e2, 1e12, 161), np.geomspace(1e-12, 1, 145)[:, None]
    methods = _PAPER_METHODS if paper_only else bounds.BEST_TAIL_METHODS
    tails = {m: bounds.tail(n=n, gamma=gamma, delta=delta, method=m) for m in methods}
    if paper_only:  # the refined second moment is not the paper's
        tails["chebyshev"] = np.sqrt(bounds.feldman_vondrak_second_moment(n=n, gamma=gamma) / delta)
    values = list(tails.values())
    regions = np.array([1 + bounds.TAIL_METHODS.index(method) for method in tails])
    cells = np.where(np.min(values, axis=0) < 1, regions[np.argmin(values, axis=0)], 0)
    ends = n[[0, -1]]
    return MapPanel(
        title=f"δ = {number(delta)}, "
        + ("the paper's three" if paper_only else "all but the preprint"),
        x_label="n",
        y_label="γ/B",
        x_range=(n[0], n[-1]),
        y_range=(gamma.min(), gamma.max()),
        regions=["all vacuous", *(_TAIL_LABELS.get(m, m) for m in bounds.TAIL_METHODS)],
        cells=["".join(map(str, row)) for row in cells],
        guides=[curve(name, "lower", 0, ends, ends**-e) for e, name in REGIMES.items()],
    )


def best_bound_figure(_: Evidence) -> FigureRecord | None:
    return _best_bounds()


@functools.cache
def _best_bounds() -> FigureRecord | None:
    return _figure(
        "best_bound",
        "Which tail bound is best",
        "Computed from the formulas, with nothing measured. The top row compares every bound "
        "but the preprint. The bottom row compares the three in Feldman and Vondrák's paper: (3), "
        "(6) and Chebyshev's inequality applied to (5).",
        3,
        [best_bound_panel(delta, paper) for paper in (False, True) for delta in (0.05, 1e-3, 1e-6)],
    )


def _figure(
    name: str, title: str, caption: str, columns: int, panels: Sequence[CurvePanel | MapPanel]
) -> FigureRecord | None:
    if not panels:
        return None
    return FigureRecord(
        name=name, title=title, caption=caption, columns=columns, panels=[*panels], topic=TOPIC.name
    )
