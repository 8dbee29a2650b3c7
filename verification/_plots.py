"""The report's figures, one panel at a time, on axes of the caller's choice."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

import bounds
from verification._report.methods import chosen_methods, with_methods
from verification._results import CurvePanel, MapPanel, Panel, Results
from verification._text import number
from verification._topics.stability import best_bound, sandwich, sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_tail(
    results: Results,
    *,
    panel: int = 0,
    methods: str | Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw one learner's or witness's measured tail against every tail bound.

    For each failure probability delta, the dots are the level that the gap exceeded in a share
    delta of the trials, down to the delta that ten trials exceed. The lines are the upper bounds,
    and the best witness, below which no valid bound can pass. All are divided by the loss's range.

    Parameters
    ----------
    results : Results
        A run of `verify` that sampled at least one of the instances that this figure shows.
    panel : int, default 0
        Which panel of the report's figure to draw, counted from 0. A whole run has four: three
        learners, and then the memorizer. A filtered run has only those that it measured.
    methods : str or sequence of str, optional
        The upper bounds to draw: names from `bounds.TAIL_METHODS`, or "published" for
        all that a refereed paper prints. By default every bound is drawn.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default pyplot makes a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `results` do not hold this figure, or it has no such panel or bound.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from verification import verify
    >>> only = "stability.tail.*@erm.logistic.anes96,n=1e4,*"
    >>> results = verify(only=only, trials=50, jobs=1)
    >>> ax = plot_tail(results, ax=Figure().subplots())
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('δ', '1 − δ quantile of Δ/B')
    """
    return _plot(_stored(results, "tail", panel, methods), ax)


def plot_gap_against_n(
    results: Results,
    *,
    panel: int = 0,
    methods: str | Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the gap's 95% quantile and the tail bounds against the sample size n.

    The markers are measured on learners, and the lines are the bounds at delta = 0.05 and the best
    witness. All are divided by the loss's range, B. Within a panel the stability gamma falls with
    n at one fixed rate.

    Parameters
    ----------
    results : Results
        A run of `verify` that sampled at least one of the learners that this figure shows.
    panel : int, default 0
        Which panel of the report's figure to draw, counted from 0. A whole run has three, in which
        gamma / B is 1/n, 1/sqrt(n) and n**(-1/4). A filtered run has only those that it measured.
    methods : str or sequence of str, optional
        The upper bounds to draw: names from `bounds.TAIL_METHODS`, or "published" for
        all that a refereed paper prints. By default every bound is drawn.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default pyplot makes a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `results` do not hold this figure, or it has no such panel or bound.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from verification import verify
    >>> only = "stability.tail.*@erm.logistic.anes96,n=1e4,*"
    >>> results = verify(only=only, trials=50, jobs=1)
    >>> ax = plot_gap_against_n(results, ax=Figure().subplots())
    >>> ax.get_title(), ax.get_ylabel()
    ('γ/B = 1/n', '95% quantile of Δ/B')
    """
    return _plot(_stored(results, "gap_against_n", panel, methods), ax)


def plot_second_moment_against_n(
    results: Results,
    *,
    panel: int = 0,
    methods: str | Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the mean squared gap and its bounds against the sample size n.

    The markers are measured on learners, and the lines are the bounds and the best witness. All are
    divided by the square of the loss's range, B. Within a panel the stability gamma falls with n at
    one fixed rate.

    Parameters
    ----------
    results : Results
        A run of `verify` that sampled at least one of the learners that this figure shows.
    panel : int, default 0
        Which panel of the report's figure to draw, counted from 0. A whole run has three, in which
        gamma / B is 1/n, 1/sqrt(n) and n**(-1/4). A filtered run has only those that it measured.
    methods : str or sequence of str, optional
        The upper bounds to draw: names from `bounds.SECOND_MOMENT_METHODS`, or "published" for
        all that a refereed paper prints. By default every bound is drawn.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default pyplot makes a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `results` do not hold this figure, or it has no such panel or bound.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from verification import verify
    >>> only = "stability.second_moment.*@erm.logistic.anes96,n=1e4,*"
    >>> results = verify(only=only, trials=50, jobs=1)
    >>> ax = plot_second_moment_against_n(results, ax=Figure().subplots())
    >>> ax.get_title(), ax.get_ylabel()
    ('γ/B = 1/n', 'EΔ²/B²')
    """
    return _plot(_stored(results, "second_moment_against_n", panel, methods), ax)


def plot_sweep(
    results: Results,
    *,
    panel: int = 0,
    methods: str | Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw your own run's measured quantiles, with their intervals, and its bounds against n.

    The markers and bars are the estimates and intervals of the run's checks of tail bounds, and the
    lines join the bounds that those checks used. All are divided by the loss's range, B.

    Parameters
    ----------
    results : Results
        A run that checked a tail bound on one learner, witness or function at several sample
        sizes: of a suite file, of `verify` with `learners` or `witnesses`, or of `check_stability`.
    panel : int, default 0
        Which panel to draw, counted from 0. There is one for each learner or witness and each
        delta. The report shows the first 12.
    methods : str or sequence of str, optional
        The bounds to draw: names from `bounds.TAIL_METHODS`, ids of your own claims, or "published"
        for all that a refereed paper prints. By default every checked bound is drawn.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default pyplot makes a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `results` do not hold this figure, or it has no such panel or bound.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from estimators import RegularizedERM, anes96
    >>> from verification import verify
    >>> learner = RegularizedERM(lam=1, radius=1)
    >>> results = verify(learners=[(learner, anes96(), [100, 1000])], jobs=1)
    >>> ax = plot_sweep(results, methods="published", ax=Figure().subplots())
    >>> [text.get_text() for text in ax.get_legend().get_texts()][:3]
    ['Bousquet–Elisseeff (3)', 'Feldman–Vondrák (6)', 'measured quantile of Δ']
    """
    return _plot(_stored(results, sweep.NAME, panel, methods), ax)


def plot_barrier(
    results: Results,
    *,
    panel: int = 0,
    methods: str | Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw how many adaptive queries defeat Gaussian noise, beside how many are proved safe.

    The markers are the median number of queries at which the fingerprinting attack wins, and the
    dotted line is an estimate of it. The other lines are the numbers of queries that each mechanism
    is proved to answer to within the accuracy eps.

    Parameters
    ----------
    results : Results
        A run of `verify` that included the claims "adaptive.barrier.*".
    panel : int, default 0
        0 draws the queries against the sample size n, at one eps. 1 draws every measured game
        against n eps**2, without the proved lines.
    methods : str or sequence of str, optional
        The upper bounds to draw: names from `bounds.CATALOG["query_width"]`, or "published" for
        all that a refereed paper prints. By default every bound is drawn.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default pyplot makes a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `results` do not hold this figure, or it has no such panel or bound.

    Examples
    --------
    The games are slow, so this reads the run that is stored in gapcheck's repository.

    >>> from matplotlib.figure import Figure
    >>> results = Results.load("reports/reference")
    >>> ax = plot_barrier(results, ax=Figure().subplots())
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('n', 'queries, k')
    """
    return _plot(_stored(results, "barrier", panel, methods), ax)


def plot_sandwich(results: Results, *, panel: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Draw how far apart the best proved upper bound and the best witness are.

    The worst gap of a gamma-stable learner lies between the two, so where their ratio is 1 it is
    known exactly. The ratio is drawn against gamma sqrt(n), for the second moment and for the tail
    at four values of delta. Nothing in it is measured.

    Parameters
    ----------
    results : Results
        Any run. If it does not store this figure, the figure is computed from the formulas.
    panel : int, default 0
        0 draws the ratios at n = 1e4, and 1 at n = 1e8.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default pyplot makes a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `results` is not a `Results`, or there is no such panel.

    Examples
    --------
    This reads the run that is stored in gapcheck's repository.

    >>> from matplotlib.figure import Figure
    >>> results = Results.load("reports/reference")
    >>> ax = plot_sandwich(results, ax=Figure().subplots())
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('γ√n', 'best upper bound / best witness')
    """
    if isinstance(results, Results) and all(f.name != "sandwich" for f in results.figures):
        # A filtered run does not store it, and it depends on no run.
        results = results.model_copy(update={"spare_figures": [sandwich.figure(17)]})
    return _plot(_stored(results, "sandwich", panel), ax)


def plot_gaps(results: Results, *, ax: "Axes | None" = None) -> "Axes":
    """Draw histograms of the gaps that an audit measured over its trials.

    There is one for each way of testing a fit that the table's size allows: on unseen rows, on the
    out-of-bag rows, and on the whole table. `Audit` describes the three.

    Parameters
    ----------
    results : Results
        The attribute `results` of an `Audit`.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default pyplot makes a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `results` are not those of an audit.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from verification import audit
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 2))
    >>> y = X[:, 0] + rng.normal(size=500) > 0
    >>> found = audit(X, y, "logistic", trials=10, jobs=1)
    >>> plot_gaps(found.results, ax=Figure().subplots()).get_title()
    'n = 360, 10 trials'
    """
    return _plot(_stored(results, "gaps", 0), ax)


def plot_own_bound(results: Results, *, panel: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Draw your bound between the best theorem and the best witness, against the sample size n.

    Where your bound is below the witness it is false, and where it is above the theorem it is
    true. Between the two, gapcheck cannot decide it. A bound on a tail is drawn at delta = 0.05.

    Parameters
    ----------
    results : Results
        What `check_bound` returned.
    panel : int, default 0
        0, 1 or 2, for a stability gamma of 1/n, 1/sqrt(n) or n**(-1/4).
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default pyplot makes a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    ValueError
        If `results` do not hold this figure, or it has no such panel.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from verification import check_bound
    >>> only = "*@memorizer,n=100,*"
    >>> results = check_bound(lambda gamma: 2 * gamma, "mean", only=only, jobs=1)
    >>> plot_own_bound(results, ax=Figure().subplots()).get_title()
    'γ = 1/n'
    """
    return _plot(_stored(results, "own_bound", panel), ax)


def plot_best_bound(
    *,
    delta: float = 0.05,
    paper_only: bool = False,
    methods: str | Sequence[str] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw a map of which tail bound is the smallest, over the sample size and the stability.

    The map covers n from 100 to 1e12, and gamma from 1e-12 to 1 times the loss's range. It is
    computed from the formulas, so it needs no run.

    Parameters
    ----------
    delta : float, default 0.05
        The probability with which the bounds may fail. One number, strictly between 0 and 1.
    paper_only : bool, default False
        Whether to compare just the three bounds in Feldman and Vondrak (2018): their (3), their
        (6), and Chebyshev's inequality applied to their (5). By default the map compares
        `bounds.BEST_TAIL_METHODS`.
    methods : str or sequence of str, optional
        The bounds to compare instead: names from `bounds.TAIL_METHODS`, or "published" for all
        that a refereed paper prints. It cannot be given with `paper_only`.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on. By default pyplot makes a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> plot_best_bound(paper_only=True, ax=Figure().subplots()).get_title()
    "δ = 0.05, the paper's three"
    """
    if np.ndim(delta):
        raise ValueError(f"delta must be one number, got {delta!r}")
    if methods is None:
        return _plot(best_bound.panel(delta, paper_only), ax)
    if paper_only:
        raise ValueError("give methods or paper_only, not both")
    return _plot(_best_among(chosen_methods(methods, "tail"), delta), ax)


def _best_among(methods: set[str], delta: float) -> MapPanel:
    """Fill the usual map again. Its regions are the vacuous one, and then each tail bound's."""
    usual = best_bound.panel(delta, False)
    n = np.geomspace(*usual.x_range, len(usual.cells[0]))
    gamma = np.geomspace(*usual.y_range, len(usual.cells))[:, None]
    values = np.full((len(usual.regions), len(gamma), len(n)), np.inf)
    values[0] = 1
    for region, record in enumerate(bounds.CATALOG["tail"], 1):
        if record.name in methods:
            values[region] = bounds.tail(n=n, gamma=gamma, delta=delta, method=record.name)
    cells = MapPanel.spelled(values.argmin(axis=0).tolist())
    title = f"δ = {number(delta)}, among the chosen bounds"
    return usual.model_copy(update={"title": title, "cells": cells})


def _stored(
    results: Results, name: str, panel: int, methods: str | Sequence[str] | None = None
) -> Panel:
    if not isinstance(results, Results):
        raise ValueError(f"results must come from verify or Results.load, got {results!r}")
    figures = [*results.figures, *results.spare_figures]
    panels = [stored for figure in figures if figure.name == name for stored in figure.panels]
    if panel not in range(len(panels)):
        raise ValueError(f"panel is {panel!r}, and these results have {len(panels)} of {name!r}")
    chosen = panels[panel]
    if methods is None or not isinstance(chosen, CurvePanel):
        return chosen
    return with_methods(chosen, name, methods)


def _plot(panel: Panel, ax: "Axes | None") -> "Axes":
    import matplotlib.pyplot as plt

    from verification._report.drawing import draw_panel, plain_text

    with plain_text():
        ax = ax or plt.subplots(layout="constrained")[1]
        handles = draw_panel(panel, ax)
        ax.legend(handles.values(), handles.keys(), fontsize="x-small")
    return ax
