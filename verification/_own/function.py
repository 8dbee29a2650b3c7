"""Hold a user's function M(S, z) to its declared gamma, and to the theorems."""

from collections.abc import Callable, Sequence
from dataclasses import replace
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
from verification._topics.stability.claims import STABLE, THEOREMS, TOPIC
from verification._topics.stability.instances import GAP
from verification._types import MOST_TRIALS


class StabilityResults(Results):
    """`neighbours` holds, for each n, the pair that moved M the most. It is not stored on disk."""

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
    """Search for neighbours that refute `gamma`, and hold the gap of M against every upper bound.

    `M(S, z)` gets an array of n points and one point, and returns a number in [0, `loss_range`].
    If `vectorized`, it gets an array of points z and returns one number for each. `gamma` is a
    number or a function of n. Points are the rows of `table`, with optional `weights`, or come
    from `sampler(rng, size)`. With a sampler each true mean is estimated from `fresh` draws (by
    default 4 n), and the intervals widen to cover that. The search makes about `search` calls of M
    for each n. The other arguments are those of `verify`.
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
    results = run_and_report(
        profile,
        only=only,
        seed=seed,
        trials=count,
        jobs=jobs,
        out=out,
        scheduler=scheduler,
        figures=(),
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
