"""Play a user's analyst against the mechanisms whose accuracy is proved."""

from collections.abc import Sequence

from estimators import (
    Analyst,
    Mechanism,
    SampleMean,
)
from verification._arguments import call, name_of, require_methods
from verification._execution.folder import PathName
from verification._harness.claims import Subject
from verification._own.games.playing import Setting, profile_of
from verification._own.rehearsal import rehearse
from verification._results import Results
from verification._running import run_and_report
from verification._topics.adaptive.claims import CLAIMS
from verification._topics.adaptive.instances import tuned_mechanisms


def check_analyst(
    analyst: Analyst,
    *,
    n: float,
    k: float,
    delta: float = 0.05,
    trials: int = 400,
    only: str | Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = 1,
    out: PathName | None = None,
    scheduler: str | None = None,
) -> Results:
    """Play your adaptive analyst against the mechanisms whose accuracy is proved.

    An analyst chooses a population, and asks queries of a mechanism that holds a sample from it. It
    may choose each query after seeing the earlier answers. Each mechanism here is tuned to `n`, `k`
    and `delta`, and has a proved width: with probability 1 - `delta`, no answer is farther than
    that from its query's mean on the population. This checks that your analyst breaks none of those
    widths. For comparison it also plays against the plain sample mean, about which nothing is
    claimed.

    Parameters
    ----------
    analyst : Analyst
        An object with the methods `population(n, rng)` and `queries(population, rng)`; see
        `estimators.Analyst`. Its queries must have values in [0, 1].
    n : int
        The number of points in each mechanism's sample, from 1 to 1e6.
    k : int
        The most queries that the analyst may ask in a game, from 1 to 1e6.
    delta : float, default 0.05
        The probability with which each width may fail, strictly between 0 and 1.
    trials : int, default 400
        The number of games against each mechanism, from 1 to 1e8.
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
    Results
        One check for each proved width. `tables[0]` has the measured errors, with those of the
        plain mean.

    Raises
    ------
    ValueError
        If an argument is bad.
    RunError
        If your analyst fails, asks more than k queries, or asks one that is out of range.

    Examples
    --------
    >>> from estimators import UniformPopulation
    >>> class Greedy:
    ...     def population(self, n, rng):
    ...         return UniformPopulation(1000)
    ...     def queries(self, population, rng):
    ...         first = rng.random(1000) < 0.5
    ...         answer = yield first
    ...         yield first if (answer or 0) > 0.5 else ~first
    ...
    >>> results = check_analyst(Greedy(), n=2000, k=2, trials=300, only="*.splitting")
    >>> [(check.claim, check.verdict) for check in results.checks]
    [('adaptive.width.splitting', 'holds')]
    """
    require_methods("analyst", analyst, "queries", "population")
    setting, name = Setting.of(n, k, delta, trials, least_k=1), name_of(analyst, "analyst")
    mechanisms = tuned_mechanisms(setting.n, setting.k, setting.delta)
    del mechanisms["nonadaptive"]  # its width is not for an analyst that adapts
    claims = {method: CLAIMS[f"width.{method}"] for method in mechanisms}

    def against(method: str, mechanism: Mechanism, *roles: str) -> Subject:
        return setting.subject(
            f"{name}.vs.{method}",
            mechanism,
            analyst,
            roles=roles,
            runs="your analyst",
            params={
                key: value for key, value in vars(mechanism).items() if not key.startswith("_")
            },
        )

    games = [against("sample_mean", SampleMean())]
    games += [against(method, mechanisms[method], claim.id) for method, claim in claims.items()]
    origin = call("check_analyst", name, n=n, k=k, delta=delta)
    profile = profile_of(list(claims.values()), games, origin)
    if out is not None:
        rehearse([profile.subjects[0].instance])
    return run_and_report(
        profile,
        only=only,
        seed=seed,
        trials=trials,
        jobs=jobs,
        out=out,
        scheduler=scheduler,
        figures=(),
    )
