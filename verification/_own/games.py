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
from verification._harness.claims import Claim, Profile, Subject, under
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
    """Check that with probability 1 - delta, `mechanism` answers k queries to within `width`.

    It has n points, and meets every built-in analyst. A withheld answer counts as wrong. With
    `overfit`, check also that no query's mean on the sample is farther than that from the truth.
    `trials` is the number of games against each analyst; the rest is as in `verify`.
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
    """Play `analyst` against each mechanism that has a proved width, and against the plain mean.

    It may ask k queries with values in [0, 1], and each mechanism is tuned to n, k and delta.
    `trials` is the number of games against each; the rest is as in `verify`.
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
    return Profile(
        name=origin.function,
        claims=under(_TOPIC, *claims),
        subjects=tuple(games),
        shown=tuple(game for game in games if game.roles == ("",)),
        topics=(_TOPIC,),
        exhibits={_TOPIC.name: (functools.partial(_table, games),)},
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
