"""The figures of a run on the user's own learner, bound or theorem."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from verification._plots.panels import drawn, stored_panel
from verification._results import Results
from verification._topics.stability import sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
    ['Bousquet–Elisseeff (3)', 'Feldman–Vondrák (6)', 'least published, with Chebyshev']
    """
    return drawn(stored_panel(results, sweep.NAME, panel, methods), ax)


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
    return drawn(stored_panel(results, "gaps", 0), ax)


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
    return drawn(stored_panel(results, "own_bound", panel), ax)


def plot_theorem(results: Results, *, panel: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Draw how close a theorem of your own came to failing.

    If the grid varies a positive number, such as n, the first panels show the multiple of the right
    side at which the claim starts to fail, against that number. The claim is false where this is
    above 1. The other panels are histograms of left - right, for the checks with the least slack.

    Parameters
    ----------
    results : Results
        What `check_theorem` returned, or a run of a suite file that names a theorem.
    panel : int, default 0
        Which panel of the report's figure to draw, counted from 0. Curves for which the report has
        no room come after those that it shows.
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
    >>> from verification import check_theorem
    >>> def trial(rng, *, n):
    ...     return rng.binomial(n, 0.5) / n - 0.5, (1.5 / n) ** 0.5
    ...
    >>> results = check_theorem(trial, grid={"n": [10, 100, 1000]}, trials=500)
    >>> plot_theorem(results, ax=Figure().subplots()).get_xlabel()
    'n'
    """
    return drawn(stored_panel(results, "theorem", panel), ax)
