"""Hold a user's mechanism to its declared accuracy, against the built-in analysts."""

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
)
from verification._arguments import call, name_of, positive, require_methods
from verification._execution.folder import PathName
from verification._harness.claims import Claim
from verification._own.games.playing import Setting, profile_of
from verification._own.rehearsal import rehearse
from verification._results import Results
from verification._running import run_and_report
from verification._statistics.quantiles import Quantile
from verification._text import number

_ROLE = "own"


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
    ...
    >>> results = check_mechanism(PlainMean(), n=100, k=10, width=0.01, trials=10)
    >>> results.checks[0].id, results.checks[0].verdict
    ('own.error@fixed_queries.vs.PlainMean,n=100,k=10,delta=0.05', 'violated')
    """
    require_methods("mechanism", mechanism, "answer")
    setting, name = Setting.of(n, k, delta, trials, least_k=2), name_of(mechanism, "mechanism")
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
        setting.subject(
            f"{label}.vs.{name}",
            mechanism,
            analyst,
            roles=(_ROLE,),
            runs="your mechanism",
            withheld_is_wrong=True,
        )
        for label, analyst in analysts.items()
    ]
    origin = call("check_mechanism", name, n=n, k=k, width=width, overfit=overfit, delta=delta)
    profile = profile_of(claims, games, origin)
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
        runs_on=_ROLE,
        sweeps=("delta",),
        note="It is checked against the built-in analysts, and another may do better.",
    )
