"""Hold a user's function M(S, z) to its declared gamma, and to the theorems."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, InstanceOf

from estimators import Neighbours, Population
from verification._arguments import between, call, name_of, probability, several, whole
from verification._execution.folder import PathName
from verification._harness.claims import Profile, under
from verification._harness.plan import plan
from verification._measuring.function import Function, RandomFunction
from verification._own.declared import DECLARED, LARGEST_N, LOSS_RANGES, DeclaredFunction
from verification._own.rehearsal import rehearse
from verification._own.stability import inputs
from verification._own.stability.averaged import (
    DECLARED_ON_AVERAGE,
    LARGEST_REPEATS,
    DeclaredOnAverage,
    with_doubts,
)
from verification._own.stability.gaps import gap_claims, gap_subject, own_bound
from verification._own.stability.lead import lead
from verification._results import Results
from verification._running import checked_seed, run_and_report
from verification._text import instance_name
from verification._topics.stability import sweep
from verification._topics.stability.claims import TOPIC
from verification._types import MOST_TRIALS

_CALLS, _CALLS_IF_RANDOM = 4000, 16_000


class StabilityResults(Results):
    """What `check_stability` returns: all that `Results` has, and the samples that it found.

    Attributes
    ----------
    neighbours : dict of int to Neighbours
        For each sample size n that was searched, the two samples that moved M the most. They are
        `first` and `second`, and differ only at `index`. At the point `z`, M differs between them
        by `change`, which for a random M is an estimate of the difference of its means. This
        attribute is not stored on disk.

    Examples
    --------
    >>> from verification import check_stability
    >>> def M(S, z):
    ...     return (S.mean() - z) ** 2
    ...
    >>> results = check_stability(M, table=[0.0, 1.0], n=50, gamma=0.02, only="own.stability")
    >>> pair = results.neighbours[50]
    >>> round(pair.change, 4), int((pair.first != pair.second).sum())
    (0.0396, 1)
    """

    neighbours: dict[int, InstanceOf[Neighbours]] = Field(default={}, exclude=True)


def check_stability(
    M: Callable[..., Any],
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
    risk: Callable[..., float] | None = None,
    bound: Callable[..., float] | None = None,
    statistic: str | None = None,
    search: int | None = None,
    domain: Callable[[Any], Any] | None = None,
    pairs: Iterable[Neighbours | Sequence[Any]] = (),
    repeats: int | None = None,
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
    every upper bound for stable functions, and against your own `bound`. To test `gamma` alone,
    pass ``only="own.stability"``.

    For a random M, `gamma` is its stability in expectation: it limits the change in the mean of M
    over `rng`. That bounds the mean gap, and gapcheck's other bounds are then inapplicable.

    Parameters
    ----------
    M : callable
        `M(S, z)` gets an array of n points and one point, and returns a number from 0 to
        `loss_range`. A random M is `M(S, z, rng)`, where `rng` has no default, and takes all of its
        chance from that generator. Any other M must be deterministic.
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
    risk : callable, optional
        With a sampler, `risk(S)` returns the exact mean of M(S, z) over z, in place of `fresh`
        draws. For a random M it is `risk(S, rng)`, and gets a generator in the same state as M's.
        It is compared with fresh draws on one sample, which catches only a gross error.
    bound : callable, optional
        Your own bound on the gap of this M, in the units of M. It takes any of `n`, `gamma`,
        `delta` and `loss_range`, by name. Its checks are those of the claim "own.bound".
    statistic : {"mean", "abs_mean", "second_moment", "tail", "abs_tail"}, optional
        What `bound` limits; `Statistic` defines each. The default is "tail" if it takes `delta`.
    search : int, optional
        About how many calls of M the search makes for each n, from 1 to 1e9. By default it is
        4,000, or 16,000 for a random M.
    domain : callable, optional
        `domain(point)` says whether `gamma` is claimed for a point. With it, the search makes new
        points, far beyond those that a sampler is likely to draw. Without it, the search uses only
        points of the table, the sampler and `pairs`.
    pairs : sequence, optional
        Samples that you suspect, which the search tries and climbs from. Each entry is
        `(first, second, z)`, `(first, second)` or a `Neighbours`. The two samples have n points and
        differ in one place. Their points are taken to be valid.
    repeats : int, optional
        For a random M, the number of new runs that measure the search's pair, from 1 to 1e7. By
        default it is from 1,000 to 50,000, and is larger for a smaller `gamma` or a noisier M. If
        the runs could not have refuted a change of 3 times `gamma`, the search is inconclusive.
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
        If your code fails or returns a value that is out of range, or `risk` disagrees with M.

    Examples
    --------
    One flip of a coin moves this squared error by almost 2 / n, so 1 / n is refuted.

    >>> def M(S, z):
    ...     return (S.mean() - z) ** 2
    ...
    >>> results = check_stability(M, table=[0.0, 1.0], n=50, gamma=lambda n: 1 / n, trials=20)
    >>> [check.id for check in results.unexpected]
    ['own.stability@search.M,n=50']
    """
    if not callable(M):
        raise ValueError(f"M must be a function of a sample and a point, got {M!r}")
    width = between("loss_range", loss_range, *LOSS_RANGES)
    function, is_random = Function(M, width, bool(vectorized), risk), inputs.needs_rng(M)
    source, name = inputs.source_of(sampler, table, weights), name_of(M, "M")
    inputs.check_risk_arguments(function, source, fresh)
    sizes = [whole("n", size, 1, LARGEST_N) for size in several("n", n)]
    deltas = tuple(probability("delta", d) for d in several("delta", delta))
    count, seed = whole("trials", trials, 1, MOST_TRIALS), checked_seed(seed)
    draws = whole("fresh", 4 * max(sizes) if fresh is None else fresh, 1, 10**8)
    if sampler is None or risk is not None:
        draws = 0  # the true mean is exact
    if search is None:
        search = _CALLS_IF_RANDOM if is_random else _CALLS
    calls, own = whole("search", search, 1, 10**9), own_bound(bound, statistic)
    examples = inputs.some_points(source)
    suspects = inputs.read_pairs(pairs, examples, sizes)
    if domain is not None:
        inputs.check_domain(domain, examples, suspects)

    declare: Callable[..., DeclaredFunction] = DeclaredFunction
    if is_random:
        runs = None if repeats is None else whole("repeats", repeats, 1, LARGEST_REPEATS)
        declare = partial(DeclaredOnAverage, repeats=runs)
    elif repeats is not None:
        raise ValueError("repeats is for a random M, which has an argument rng with no default")
    cases = [
        declare(
            instance_name(name, {"n": size}),
            function,
            source,
            size,
            inputs.gamma_at(gamma, size),
            calls,
            seed,
            tuple(pair for pair in suspects if len(pair.first) == size),
            domain,
        )
        for size in sizes
    ]
    measured = RandomFunction(function) if is_random else function
    if risk is not None:
        for case in cases:
            inputs.compare_risk(measured, source, case.n, case.generator())
    gaps = [gap_subject(case, measured, draws, count, deltas) for case in cases]

    given: dict[str, object] = {"sampler": sampler, "table": table, "weights": weights}
    given |= {"fresh": fresh, "risk": risk}
    given |= {"loss_range": loss_range, "vectorized": vectorized, "delta": delta, "search": search}
    given |= {"bound": bound, "statistic": statistic, "domain": domain, "repeats": repeats}
    if suspects:
        given["pairs"] = object()  # which the call spells by its name
    if is_random:  # trials for the whole run would replace the repeats too, so it gets none
        given["trials"] = count
    profile = Profile(
        name="check_stability",
        claims=under(
            TOPIC,
            DECLARED_ON_AVERAGE if is_random else DECLARED,
            *gap_claims(gaps, own, name_of(bound, "bound"), is_random, draws),
        ),
        subjects=(*(case.search for case in cases), *gaps),
        topics=(TOPIC,),
        origin=call("check_stability", name, n=n, gamma=gamma, **given),
        leaves_out=False,
    )
    families = {name: [case.name for case in cases]}
    profile = sweep.with_needs(profile, families)
    alpha = max(check.alpha for check in plan(profile)) if is_random else 0.0
    profile = replace(profile, lead=partial(lead, cases, own, alpha))
    if out is not None:
        rehearse([gaps[0].instance])
    results = run_and_report(
        profile,
        only=only,
        seed=seed,
        trials=None if is_random else count,
        jobs=jobs,
        out=out,
        scheduler=scheduler,
        figures=sweep.file_names(families),
        complete=lambda done: sweep.with_figure(profile, families, with_doubts(cases, alpha, done)),
    )
    found = {case.n: pair for case in cases if (pair := case.found(results))}
    return StabilityResults(**dict(results), neighbours=found)
