"""The figures against n, and their parts. Gaps and bounds are in units of the loss's range, B."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

import bounds
from verification._execution.evidence import Evidence
from verification._instances.protocols import SampledInstance
from verification._report.methods import PUBLISHED_LABEL
from verification._results import CurvePanel, FigureRecord, Series
from verification._statistics.quantiles import estimates_quantile
from verification._statistics.streams import Stream
from verification._topics.curves import curve
from verification._topics.stability.claims import TOPIC
from verification._topics.stability.grids import REGIMES, Family
from verification._topics.stability.instances import GAP
from verification._types import Array

_TAILS = bounds.CATALOG["tail"]
_WITNESS = "best witness (proved lower bound)"
_DELTA = 0.05


def tail_bounds(x: Array, every: int, **point: ArrayLike) -> Iterator[Series]:
    """Yield every upper bound, then the lower bound at every so many points, as it is slower."""
    n, gamma, delta = np.broadcast_arrays(point["n"], point["gamma"], point["delta"])
    for style, record in enumerate(_TAILS):
        values = bounds.tail(n=n, gamma=gamma, delta=delta, method=record.name)
        yield curve(record.marked_label, "upper", style, x, values)
    least = bounds.tail(n=n, gamma=gamma, delta=delta, method="published")
    yield curve(PUBLISHED_LABEL, "upper", len(_TAILS), x, least)
    lower = bounds.tail_lower(n=n[::every], gamma=gamma[::every], delta=delta[::every])
    yield curve(_WITNESS, "lower", 0, x[::every], lower)


def _moment_bounds(n: Array, gamma: Array) -> Iterator[Series]:
    # A bound has the style of the tail bound of the same name, or else one that is still free.
    taken = [
        bounds.TAIL_METHODS.index(m)
        for m in bounds.SECOND_MOMENT_METHODS
        if m in bounds.TAIL_METHODS
    ]
    free = (style for style in itertools.count() if style not in taken)
    for record in bounds.CATALOG["second_moment"]:
        has_namesake = record.name in bounds.TAIL_METHODS
        style = bounds.TAIL_METHODS.index(record.name) if has_namesake else next(free)
        values = bounds.second_moment(n=n, gamma=gamma, method=record.name)
        yield curve(record.marked_label, "upper", style, n, values)
    yield curve(
        _WITNESS, "lower", 0, n, bounds.second_moment_lower(n=n, gamma=gamma, method="best")
    )


def unit_gaps(instance: SampledInstance, evidence: Evidence) -> Stream:
    return evidence.streams(instance)[GAP].map(lambda gaps: gaps / instance.params["loss_range"])


def quantile_figure(
    families: Sequence[Family], sizes: Sequence[int], evidence: Evidence
) -> FigureRecord | None:
    panels = _against_n(
        families,
        sizes,
        evidence,
        "95% quantile of Δ/B",
        lambda gaps: gaps.quantile(_DELTA) if estimates_quantile(len(gaps), _DELTA) else None,
        lambda n, gamma: tail_bounds(n, 8, n=n, gamma=gamma, delta=_DELTA),
    )
    return figure_of(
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
    return figure_of(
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
    statistic: Callable[[Stream], float | None],
    curves: Callable[[Array, Array], Iterator[Series]],
) -> list[CurvePanel]:
    panels, n = [], np.geomspace(min(sizes), max(sizes), 25)
    for exponent, regime in REGIMES.items():
        measured = []
        for style, family in enumerate(families):
            members = [m for size in sizes if (m := family.at(size, exponent)) and m in evidence]
            values = [(member.n, statistic(unit_gaps(member, evidence))) for member in members]
            if points := [(size, value) for size, value in values if value is not None]:
                measured.append(curve(family.label, "measured", style, *np.transpose(points)))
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


def figure_of(
    name: str, title: str, caption: str, columns: int, panels: Sequence[CurvePanel]
) -> FigureRecord | None:
    if not panels:
        return None
    return FigureRecord(
        name=name, title=title, caption=caption, columns=columns, panels=[*panels], topic=TOPIC.name
    )
