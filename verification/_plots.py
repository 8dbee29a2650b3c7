"""The report's figures, one panel at a time, on axes of the caller's choice."""

from typing import TYPE_CHECKING

import numpy as np

from verification._results import Panel, Results
from verification._topics.stability import best_bound, sandwich

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_tail(results: Results, *, panel: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Draw a measured tail against every bound. `panel` counts the report's panels from 0."""
    return _plot(_stored(results, "tail", panel), ax)


def plot_gap_against_n(results: Results, *, panel: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Draw the gap's 95% quantile and the tail bounds against n, for one regime of gamma."""
    return _plot(_stored(results, "gap_against_n", panel), ax)


def plot_second_moment_against_n(
    results: Results, *, panel: int = 0, ax: "Axes | None" = None
) -> "Axes":
    """Draw the gap's second moment and its bounds against n, for one regime of gamma."""
    return _plot(_stored(results, "second_moment_against_n", panel), ax)


def plot_barrier(results: Results, *, panel: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Draw the queries that defeat Gaussian noise, beside those that are proved safe."""
    return _plot(_stored(results, "barrier", panel), ax)


def plot_sandwich(results: Results, *, panel: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Draw the best proved upper bound over the best witness, against gamma sqrt(n)."""
    if isinstance(results, Results) and all(f.name != "sandwich" for f in results.figures):
        # A filtered run does not store it, and it depends on no run.
        results = results.model_copy(update={"spare_figures": [sandwich.figure(17)]})
    return _plot(_stored(results, "sandwich", panel), ax)


def plot_gaps(results: Results, *, ax: "Axes | None" = None) -> "Axes":
    """Draw the distributions of the gap from an audit's `results`."""
    return _plot(_stored(results, "gaps", 0), ax)


def plot_own_bound(results: Results, *, panel: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Draw the bound given to `check_bound` between the best theorem and the best witness."""
    return _plot(_stored(results, "own_bound", panel), ax)


def plot_best_bound(
    *, delta: float = 0.05, paper_only: bool = False, ax: "Axes | None" = None
) -> "Axes":
    """Map which tail bound is smallest, over n and gamma. It needs no run.

    `paper_only` compares just Feldman and Vondrak's (3), (6) and Chebyshev applied to (5).
    """
    if np.ndim(delta):
        raise ValueError(f"delta must be one number, got {delta!r}")
    return _plot(best_bound.panel(delta, paper_only), ax)


def _stored(results: Results, name: str, panel: int) -> Panel:
    if not isinstance(results, Results):
        raise ValueError(f"results must come from verify or Results.load, got {results!r}")
    figures = [*results.figures, *results.spare_figures]
    panels = next((figure.panels for figure in figures if figure.name == name), [])
    if panel not in range(len(panels)):
        raise ValueError(f"panel is {panel!r}, and these results have {len(panels)} of {name!r}")
    return panels[panel]


def _plot(panel: Panel, ax: "Axes | None") -> "Axes":
    import matplotlib.pyplot as plt

    from verification._report.drawing import draw_panel, plain_text

    with plain_text():
        ax = ax or plt.subplots(layout="constrained")[1]
        handles = draw_panel(panel, ax)
        ax.legend(handles.values(), handles.keys(), fontsize="x-small")
    return ax
