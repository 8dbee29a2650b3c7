"""Hold a user's function M(S, z) to its declared gamma, and to the theorems."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, InstanceOf

from estimators import Neighbours, Population
from verification._arguments import between, call, name_of, probability, several, whole
from verification._execution.folder import PathName
from verification._failures import blaming
from verification._harness.claims import Claim, Profile, Subject, under
from verification._instances.protocols import Column, Envelope
from verification._instances.simple import Repeated
from verification._measuring.function import Function
from verification._measuring.sources import Source, TableSource
from verification._own.declared import (
    DECLARED,
    LARGEST_N,
    LOSS_RANGES,
    DeclaredFunction,
    checked_sampler,
)
from verification._own.rehearsal import rehearse
from verification._results import Results
from verification._running import checked_seed, run_and_report
from verification._statistics.widened import Widened
from verification._text import instance_name
from verification._topics.stability import sweep
from verification._topics.stability.claims import STABLE, THEOREMS, TOPIC
from verification._topics.stability.instances import GAP
from verification._types import MOST_TRIALS


class StabilityResults(Results):
    """What `check_stability` returns: all that `Results` has, and the samples that it found.

    Attributes
    ----------
    neighbours : dict of int to Neighbours
        For each sample size n that was searched, the two samples that moved M the most. They are
        `first` and `second`, and differ only at `index`. At the point `z`, M differs between them
        by `change`. This attribute is not stored on disk.

    Examples
    --------
    >>> from verification import check_stability
    >>> def M(S, z):
    ...     return (S.mean() - z) ** 2
    >>> results = check_stability(M, table=[0.0, 1.0], n=50, gamma=0.02, only="own.stability")
    >>> pair = results.neighbours[50]
    >>> round(pair.change, 4), int((pair.first != pair.second).sum())
    (0.0396, 1)
    """

    neighbours: dict[int, InstanceOf[Neighbours]] = Field(default={}, exclude=True)


def check_stability(
    M: Callable[[Any, Any], Any],
    *,
    n: float | Sequence[float],
    gamma: float | Callable[[int], float],
    sampler: Callable[[np.random.Generator, int], ArrayLike] | None = None,
    table: ArrayLike | Population | None = None,
    weights: ArrayLike | None = None,
    loss_range: float = 1.0,
    vectorized: bool = False,
    delta: float | Sequence[float] = 0.05,
    trials: int = 500,
    fresh: int | None = None,
    search: int = 4000,
    only: str | Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = 1,
    out: PathName | None = None,
    scheduler: str | None = None,
) -> StabilityResults:
    """Test the stability that you declare for a function, and the bounds that follow from it.

    Think of M(S, z) as the loss at the point z of a model that was fitted to the sample S. It is
    gamma-stable if replacing one point of S never moves it by more than gamma, at any z. Its gap is
    its mean over the whole distribution, minus its mean over the points of S.

    This searches for two samples that differ in one point and refute `gamma`. If it finds them, the
    check "own.stability" is violated and the others are inapplicable. If it does not, that check is
    left out, because a search proves nothing. It also draws samples, and holds the gap against
    every upper bound for stable functions.

    Parameters
    ----------
    M : callable
        `M(S, z)` gets an array of n points and one point, and returns a number from 0 to
        `loss_range`. It must be deterministic.
    n : int or sequence of int
        The sample size, or several. Each is from 1 to 1e7.
    gamma : float or callable
        The declared stability, in the units of M: a number, or a function of n. At least 0.
    sampler : callable, optional
        `sampler(rng, size)` returns `size` independent points, and takes all of its chance from
        `rng`. Give exactly one of `sampler` and `table`.
    table : array_like or Population, optional
        The points of a finite distribution, one in each row, so that a true mean is an exact sum. A
        point of a `Population` is a row's features followed by its target.
    weights : array_like, optional
        The relative chance of each row of `table`. By default they are equal. A sampler takes none,
        and a `Population` has its own.
    loss_range : float, default 1.0
        The largest value that M may return, from 1e-70 to 1e70.
    vectorized : bool, default False
        Whether M gets an array of points z and returns one number for each, which is far faster.
    delta : float or sequence of float, default 0.05
        The failure probabilities at which the tail bounds are checked, strictly between 0 and 1.
    trials : int, default 500
        The number of samples that are drawn for each n, from 1 to 1e8.
    fresh : int, optional
        With a sampler, the number of new points that estimate each true mean, from 1 to 1e8. The
        intervals widen to cover that estimate's error. By default it is 4 times the largest n.
    search : int, default 4000
        About how many calls of M the search makes for each n, from 1 to 1e9.
    only : str or sequence of str, optional
        Glob patterns for the ids of the claims, or of the checks (claim@instance), to run. Each
        must match something. By default every check runs.
    seed : int, default 0
        The seed of all the random draws, from 0 to 2**64 - 1.
    jobs : int or None, default 1
        The number of processes, from 1 to 1,024. None means one for each core.
    out : path, optional
        A folder for the results and the report. With it, a run that was cut off resumes. By default
        no file is kept.
    scheduler : str, optional
        The address of a Dask scheduler on which to draw the trials.

    Returns
    -------
    StabilityResults
        Every check with its verdict. `lead` says what the search found at each n, and `neighbours`
        holds the samples. With several n, `plot_sweep` draws the quantiles against the bounds.

    Raises
    ------
    ValueError
        If an argument is bad.
    RunError
        If your code fails, or M returns a value that is out of range.

    Examples
    --------
    One flip of a coin moves this squared error by almost 2 / n, so 1 / n is refuted.

    >>> def M(S, z):
    ...     return (S.mean() - z) ** 2
    >>> results = check_stability(M, table=[0.0, 1.0], n=50, gamma=lambda n: 1 / n, trials=20)
    >>> [check.id for check in results.unexpected]
    ['own.stability@search.M,n=50']
    """
    if not callable(M):
        raise ValueError(f"M must be a function of a sample and a point, got {M!r}")
    function = Function(M, between("loss_range", loss_range, *LOSS_RANGES), bool(vectorized))
    source, name = _source(sampler, table, weights), name_of(M, "M")
    deltas = tuple(probability("delta", d) for d in several("delta", delta))
    calls, seed = whole("search", search, 1, 10**9), checked_seed(seed)
    cases = [
        DeclaredFunction(
            instance_name(name, {"n": size}),
            function,
            source,
            size,
            _gamma_at(gamma, size),
            calls,
            seed,
        )
        for size in (whole("n", size, 1, LARGEST_N) for size in several("n", n))
    ]
    draws = whole("fresh", 4 * max(c.n for c in cases) if fresh is None else fresh, 1, 10**8)
    count = whole("trials", trials, 1, MOST_TRIALS)

    theorems: Sequence[Claim] = THEOREMS
    if sampler is not None:
        theorems = tuple(replace(c, statistic=Widened(c.statistic, draws)) for c in THEOREMS)
    given = {"sampler": sampler, "table": table, "weights": weights, "fresh": fresh}
    given |= {"loss_range": loss_range, "vectorized": vectorized, "delta": delta, "search": search}
    profile = Profile(
        name="check_stability",
        claims=under(TOPIC, DECLARED, *theorems),
        subjects=tuple(
            s for case in cases for s in (case.search, _gaps(case, draws, count, deltas))
        ),
        topics=(TOPIC,),
        origin=call("check_stability", name, n=n, gamma=gamma, **given),
        lead=lambda _: [case.finding() for case in cases if case.searched],
        leaves_out=False,
    )
    if out is not None:
        rehearse([profile.subjects[1].instance])
    families = {name: [case.name for case in cases]}
    results = run_and_report(
        sweep.with_needs(profile, families),
        only=only,
        seed=seed,
        trials=count,
        jobs=jobs,
        out=out,
        scheduler=scheduler,
        figures=sweep.file_names(families),
        complete=partial(sweep.with_figure, profile, families),
    )
    found = {case.n: case.neighbours for case in cases if case.searched}
    return StabilityResults(**dict(results), neighbours=found)


def _source(sampler: Any, table: Any, weights: ArrayLike | None) -> Source:
    if (sampler is None) == (table is None):
        raise ValueError("give exactly one of sampler and table")
    if table is not None:
        return TableSource.of(table, weights)
    if not callable(sampler) or weights is not None:
        raise ValueError("sampler must be a function of rng and size, and takes no weights")
    return checked_sampler(sampler)


def _gamma_at(gamma: float | Callable[[int], float], n: int) -> float:
    with blaming(f"your gamma, called with n={n},"):
        value = gamma(n) if callable(gamma) else gamma
    return between("gamma", value, 0, np.inf)


def _gaps(case: DeclaredFunction, fresh: int, trials: int, deltas: tuple[float, ...]) -> Subject:
    function, source, n, width = case.function, case.source, case.n, case.function.loss_range
    if isinstance(source, TableSource):
        params, envelope = case.params, Envelope.of_table(source.weights, n, width)
    else:
        params, envelope = case.params | {"fresh": fresh}, None
    gaps = Repeated(
        case.name,
        params,
        {GAP: Column(-width, width, envelope)},
        lambda rng: {GAP: function.gap(source, n, fresh, rng)},
        chunk_size=25,
        runs=case.users_code,
    )
    return Subject(gaps, trials, (STABLE,), {"delta": deltas}, (case.check_id,))
