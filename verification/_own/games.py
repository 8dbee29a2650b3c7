"""A user's mechanism against the built-in analysts, and a user's analyst against the mechanisms."""

import functools
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from estimators import (
    Analyst,
    BoostingAnalyst,
    FingerprintingAnalyst,
    Masked,
    Mechanism,
    Query,
    SampleMean,
    play,
)
from verification._arguments import call, name_of, positive, probability, require_methods, whole
from verification._execution.evidence import Evidence
from verification._execution.folder import PathName
from verification._harness.claims import About, Claim, Profile, Subject, under
from verification._instances.protocols import Column
from verification._instances.simple import Repeated
from verification._own.rehearsal import rehearse
from verification._results import Origin, Parameters, Results, TableRecord, Topic
from verification._running import run_and_report
from verification._statistics.quantiles import Quantile
from verification._text import instance_name, number
from verification._topics.adaptive.claims import CLAIMS
from verification._topics.adaptive.instances import tuned_mechanisms
from verification._types import MOST_TRIALS

_LARGEST_N, _MOST_QUERIES = 10**6, 10**6
_COLUMNS = dict.fromkeys(("max_error", "max_overfit"), Column(0, 1))  # both are capped at 1
_TOPIC = Topic(
    name="adaptive",
    title="Adaptive queries",
    notation="A mechanism with n points answers k queries with values in [0, 1]. The error is the "
    "largest distance of an answer from the truth, the overfit is that of a query's mean on the "
    "sample, and q is the 1 − δ quantile.",
)


def check_mechanism(
    mechanism: Mechanism,
    *,
    n: float,
    k: float,
    width: float,
    overfit: float | None = None,
    delta: float = 0.05,
    trials: int = 400,
    only: str | Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = 1,
    out: PathName | None = None,
    scheduler: str | None = None,
) -> Results:
    """Test the accuracy of your mechanism against the built-in adaptive analysts.

    A mechanism holds a sample of n points. An analyst asks it k queries, each a function with
    values in [0, 1], and may choose each one after seeing the earlier answers. The claim under test
    is that with probability 1 - `delta`, every answer is within `width` of its query's mean on the
    population. A withheld answer counts as wrong.

    The mechanism meets every built-in analyst; the masked one is added if its attribute `natural`
    is False. A pass is no proof, because another analyst may do better.

    Parameters
    ----------
    mechanism : Mechanism
        An object with the method `answer(query, rng)`; see `estimators.Mechanism`.
    n : int
        The number of points in the mechanism's sample, from 1 to 1e6.
    k : int
        The number of queries in a game, from 2 to 1e6.
    width : float
        The largest error that you claim. It is positive, and is vacuous from 0.5 up, because always
        answering 0.5 does as well.
    overfit : float, optional
        A positive number. With it, a second claim is tested: that with probability 1 - `delta`, no
        query's mean on the sample is farther than this from its mean on the population.
    delta : float, default 0.05
        The probability with which each claim may fail, strictly between 0 and 1.
    trials : int, default 400
        The number of games against each analyst, from 1 to 1e8.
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
        For each analyst, a check of "own.error" and, with `overfit`, one of "own.overfit".
        `tables[0]` has the measured errors.

    Raises
    ------
    ValueError
        If an argument is bad.
    RunError
        If your mechanism fails in a game.

    Examples
    --------
    A hundred points are too few for the plain mean to answer ten queries to within 0.01.

    >>> class PlainMean:
    ...     def answer(self, query, rng):
    ...         return query.values.mean()
    >>> results = check_mechanism(PlainMean(), n=100, k=10, width=0.01, trials=10)
    >>> results.checks[0].id, results.checks[0].verdict
    ('own.error@fixed_queries.vs.PlainMean,n=100,k=10,delta=0.05', 'violated')
    """
    require_methods("mechanism", mechanism, "answer")
    setting, name = _Setting.of(n, k, delta, trials, least_k=2), name_of(mechanism, "mechanism")
    sharpened = _AsksItsLast(FingerprintingAnalyst(eps=1 / 3, k=setting.k - 1, sharpened=True))
    analysts: dict[str, Analyst] = {
        "fixed_queries": BoostingAnalyst(k=setting.k, vote=False),
        "boosting": BoostingAnalyst(k=setting.k - 1),
        "boosting_on_records": BoostingAnalyst(k=setting.k - 1, records_only=True),
        "sharpened": sharpened,
    }
    if not getattr(mechanism, "natural", True):  # masks change nothing that a natural one sees
        analysts["masked_sharpened"] = Masked(sharpened)
    claims = [_declared("error", positive("width", width))]
    if overfit is not None:
        claims.append(_declared("overfit", positive("overfit", overfit)))
    games = [
        setting.subject(f"{label}.vs.{name}", mechanism, analyst, "own")
        for label, analyst in analysts.items()
    ]
    origin = call("check_mechanism", name, n=n, k=k, width=width, overfit=overfit, delta=delta)
    profile = _profile(claims, games, origin)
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
    >>> results = check_analyst(Greedy(), n=2000, k=2, trials=300, only="*.splitting")
    >>> [(check.claim, check.verdict) for check in results.checks]
    [('adaptive.width.splitting', 'holds')]
    """
    require_methods("analyst", analyst, "queries", "population")
    setting, name = _Setting.of(n, k, delta, trials, least_k=1), name_of(analyst, "analyst")
    mechanisms = tuned_mechanisms(setting.n, setting.k, setting.delta)
    del mechanisms["nonadaptive"]  # its width is not for an analyst that adapts
    claims = [CLAIMS[f"width.{method}"] for method in mechanisms]
    games = [
        setting.subject(f"{name}.vs.{method}", mechanism, analyst, claim.id)
        for claim, (method, mechanism) in zip(claims, mechanisms.items(), strict=True)
    ]
    games.insert(0, setting.subject(f"{name}.vs.sample_mean", SampleMean(), analyst, ""))
    profile = _profile(claims, games, call("check_analyst", name, n=n, k=k, delta=delta))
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


@dataclass(frozen=True)
class _Setting:
    n: int
    k: int
    delta: float
    trials: int

    @classmethod
    def of(cls, n: float, k: float, delta: float, trials: int, least_k: int) -> "_Setting":
        return cls(
            whole("n", n, 1, _LARGEST_N),
            whole("k", k, least_k, _MOST_QUERIES),
            probability("delta", delta),
            whole("trials", trials, 1, MOST_TRIALS),
        )

    def subject(self, head: str, mechanism: Mechanism, analyst: Analyst, role: str) -> Subject:
        refereed, own = _Refereed(mechanism, self.k), role == "own"

        def trial(rng: np.random.Generator) -> dict[str, float]:
            game = play(refereed, analyst, n=self.n, rng=rng)
            error = 1.0 if own and game.withheld else game.max_error
            return {"max_error": min(error, 1.0), "max_overfit": min(game.max_overfit, 1.0)}

        params: Parameters = {"n": self.n, "k": self.k}
        settings = {} if own else {k: v for k, v in vars(mechanism).items() if k[0] != "_"}
        name, runs = instance_name(head, params), "your mechanism" if own else "your analyst"
        game = Repeated(name, params | settings, _COLUMNS, trial, chunk_size=10, runs=runs)
        return Subject(game, self.trials, (role,), {"delta": (self.delta,)})


@dataclass(frozen=True)
class _Refereed:
    """Holds the analyst to the conditions of the widths."""

    mechanism: Mechanism
    k: int

    @property
    def natural(self) -> bool:
        return getattr(self.mechanism, "natural", True)

    def answer(self, query: Query, rng: np.random.Generator) -> float | None:
        if query.round >= self.k:
            raise ValueError(f"the analyst asked more than k = {self.k} queries")
        if query.values.min() < 0:
            raise ValueError("a query must have values in [0, 1]; ask (q + 1) / 2 in place of q")
        return self.mechanism.answer(query, rng)


@dataclass(frozen=True)
class _AsksItsLast:
    """Puts the attack's last query to the mechanism too, as 1 where it is positive and else 0."""

    analyst: Analyst

    def population(self, n: int, rng: np.random.Generator) -> Any:
        return self.analyst.population(n, rng)

    def queries(
        self, population: Any, rng: np.random.Generator
    ) -> Generator[Any, float | None, Any]:
        last = yield from self.analyst.queries(population, rng)
        yield last > 0


def _declared(name: str, width: float) -> Claim:
    return Claim(
        id=f"own.{name}",
        kind="theorem",
        statement=f"q({name}) ≤ {number(width, 6)}",
        source="declared by the caller",
        statistic=Quantile(f"max_{name}", vacuous_from=0.5 if name == "error" else 1.0),
        bound=lambda _: width,
        runs_on="own",
        sweeps=("delta",),
        note="It is checked against the built-in analysts, and another may do better.",
    )


def _profile(claims: Sequence[Claim], games: Sequence[Subject], origin: Origin) -> Profile:
    table = About(functools.partial(_table, games), "*", tuple(game.instance for game in games))
    return Profile(
        name=origin.function,
        claims=under(_TOPIC, *claims),
        subjects=tuple(games),
        shown=tuple(game for game in games if game.roles == ("",)),
        topics=(_TOPIC,),
        exhibits={_TOPIC.name: (table,)},
        origin=origin,
        leaves_out=False,
    )


def _table(games: Sequence[Subject], evidence: Evidence) -> TableRecord:
    def row(game: Subject) -> list[str]:
        columns = evidence.streams(game.instance).values()
        quantiles = (column.quantile(game.sweeps["delta"][0]) for column in columns)
        return [game.instance.name.partition(",")[0], *map(number, quantiles)]

    return TableRecord(
        title="The games",
        caption="Measured 1 − δ quantiles over the games, each capped at 1.",
        header=["Game", "q(error)", "q(overfit)"],
        rows=[row(game) for game in games if game.instance in evidence],
        topic=_TOPIC.name,
    )
