"""Hold any inequality between two random quantities to its trials."""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from verification._arguments import call, name_of, probability, whole
from verification._execution.folder import PathName
from verification._harness.claims import Profile
from verification._harness.driver import Progress
from verification._harness.theorems import USUAL_TRIALS, Theorem
from verification._own.rehearsal import rehearse
from verification._results import Results
from verification._running import run_and_report
from verification._topics.theorem import figure
from verification._topics.theorem.profile import own_trials, profile_of
from verification._types import MOST_TRIALS


def check_theorem(
    trial: Callable[..., Any],
    *,
    grid: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    delta: float | Sequence[float] | None = None,
    trials: int = USUAL_TRIALS,
    expectation: bool = False,
    limits: Sequence[float] | None = None,
    vectorized: bool = False,
    budget: float = Profile.budget,
    only: str | Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = 1,
    out: PathName | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Test a theorem of your own, on your own learner and distribution.

    You write one trial: it runs the experiment once, and returns the two sides of the inequality
    left <= right. Both sides may depend on the sample, and the learner may be random. The claim is
    one of these, at each point of `grid`:

    - in probability, P(left > right) <= delta;
    - in expectation, E[left] <= E[right].

    A loose bound holds on almost any experiment, whether or not it is true. So each check also says
    how hard it pressed: its `refuted_multiple` is the largest multiple of the right side that the
    same trials refute. At 0.9, a right side 10% smaller would have been caught. At 0, none would.

    Parameters
    ----------
    trial : callable
        `trial(rng, **settings)` returns `(left, right)`, two real numbers. It takes all of its
        chance from `rng`, a NumPy Generator, and keeps nothing between calls. The settings are one
        point of `grid`, and also `delta` if it has an argument of that name. Without `limits`, a
        side may be infinite.
    grid : dict or list of dict, optional
        For each setting, one value or a list of values. Every combination is checked, up to 10,000.
        A value may be any object; to pass a list or an array as one value, put it in a list. A list
        of grids gives the points of each, for settings that change together.
    delta : float or sequence of float, optional
        The probability with which the theorem may fail, strictly between 0 and 1. By default it is
        0.05. It may be a key of `grid` instead.
    trials : int, default 2000
        The number of trials at each point, from 1 to 1e8. A claim in probability needs more than
        about 8 / delta to hold.
    expectation : bool, default False
        Whether the claim is in expectation. It then needs `limits`.
    limits : (float, float), optional
        The least and the greatest value that either side can ever have. A value outside them fails
        the run. Narrower limits decide a claim in expectation with fewer trials. A claim in
        probability needs none, but with them it is found vacuous if its right side is at the top.
    vectorized : bool, default False
        Whether the trial is `trial(rng, trials, **settings)`, and returns two arrays with a value
        for each of `trials` independent runs. The right side may also be one number. It is asked
        for 1,000 runs at a time.
    budget : float, default 0.001
        The most probability that any check's interval misses its true value. It is split equally
        over the checks, and each check's share is its `alpha`.
    only : str or sequence of str, optional
        Glob patterns for the ids of the checks to run, such as "*,n=50,*". By default all run.
    seed : int, default 0
        The seed of all the trials, from 0 to 2**64 - 1.
    jobs : int or None, default 1
        The number of processes, from 1 to 1,024. None means one for each core.
    out : path, optional
        A folder for the results and the report. With it, a run that was cut off resumes. By default
        no file is kept.
    scheduler : str, optional
        The address of a Dask scheduler on which to draw the trials.
    progress : callable, optional
        Called as `progress(stage, done, total)` while the work advances.

    Returns
    -------
    Results
        A check for each point and delta, with its `verdict`, `slack` and `refuted_multiple`. Print
        it for a sentence on each. `assert_holds` makes a test of it, and `plot_theorem` draws it.

    Raises
    ------
    ValueError
        If an argument is bad, or the trial does not take the grid's settings.
    RunError
        If a trial raises, or returns NaN, the wrong shape or a value outside `limits`. The message
        names the trial and its settings. Also if it is seen to take chance from elsewhere than
        `rng`.

    Examples
    --------
    The best of 20 fair coins obeys the bound for a finite class, and comes close to it.

    >>> import numpy as np
    >>> def best_coin(rng, *, n, hypotheses, delta):
    ...     gap = 0.5 - rng.binomial(n, 0.5, hypotheses).min() / n
    ...     return gap, np.sqrt(np.log(hypotheses / delta) / (2 * n))
    ...
    >>> results = check_theorem(best_coin, grid={"n": [50, 500], "hypotheses": 20}, delta=0.05)
    >>> [(check.verdict, round(check.slack, 1)) for check in results.checks]
    [('holds', 1.2), ('holds', 1.2)]
    """
    name = name_of(trial.func if isinstance(trial, partial) else trial, "trial")
    count = whole("trials", trials, 1, MOST_TRIALS)
    theorem = Theorem(
        trial, name, grid, delta, count, expectation, limits, vectorized, runs="your trial"
    )
    profile = replace(profile_of({"own.theorem": theorem}), budget=probability("budget", budget))
    given = {
        "grid": _literal(grid),
        "delta": delta,
        "expectation": expectation or None,
        "limits": limits,
        "vectorized": vectorized or None,
        "budget": None if budget == Profile.budget else budget,
    }
    # The function's own name would replay it without the arguments that a partial has fixed.
    origin = call("check_theorem", "trial" if isinstance(trial, partial) else name, **given)
    if out is not None:
        rehearse(own_trials(profile))
    return run_and_report(
        replace(profile, origin=origin),
        only=only,
        seed=seed,
        trials=count,
        jobs=jobs,
        out=out,
        scheduler=scheduler,
        progress=progress,
        figures=[figure.NAME],
    )


def _literal(grid: object) -> object:
    """Return the grid if Python could read its repr back, and otherwise a nameless stand-in."""
    try:
        ast.literal_eval(repr(grid))
    except (ValueError, SyntaxError):
        return object()
    return grid
