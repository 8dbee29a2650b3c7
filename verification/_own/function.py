"""Hold a user's function M(S, z) to its declared gamma, and to the theorems."""

import functools
import operator
import reprlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, InstanceOf

from estimators import Neighbours, Population
from estimators._arguments import between, whole
from estimators._functions.function import Function
from estimators._functions.neighbours import search_neighbours
from estimators._functions.sources import SamplerSource, Source, TableSource
from estimators._laws import constant_law
from estimators._types import MOST_TRIALS
from verification._execution.folder import PathName
from verification._harness.claims import Claim, Profile, Subject, under
from verification._harness.instances import Column, Envelope, blaming
from verification._harness.simple import Enumerated, Repeated
from verification._own.arguments import call, name_of, probability, several
from verification._own.rehearsal import rehearse
from verification._results import Parameters, Results
from verification._running import checked_seed, run_and_report
from verification._statistics.moments import Mean
from verification._statistics.widened import Widened
from verification._text import instance_name, number
from verification._topics.stability.claims import STABLE, THEOREMS, TOPIC
from verification._topics.stability.instances import GAP

_LARGEST_N = 10**7
_LOSS_RANGES = (1e-70, 1e70)  # the variance of a squared gap is a fourth power, and must be a float
_ROUNDING = 1e-9  # of the loss's range: a change must pass gamma by this much to refute it

DECLARED = Claim(
    id="own.stability",
    kind="theorem",
    statement="replacing a point moves M by at most γ",
    source="declared by the caller",
    statistic=Mean("value"),
    bound=operator.itemgetter("gamma"),
    runs_on="own.stability",
    note="A search can refute it, and cannot establish it.",
)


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
    function = Function(M, between("loss_range", loss_range, *_LOSS_RANGES), bool(vectorized))
    source, name = _source(sampler, table, weights), name_of(M, "M")
    deltas = tuple(probability("delta", d) for d in several("delta", delta))
    calls, seed = whole("search", search, 1, 10**9), checked_seed(seed)
    cases = [
        _Case(name, function, source, size, _gamma_at(gamma, size), calls, seed)
        for size in (whole("n", size, 1, _LARGEST_N) for size in several("n", n))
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
        subjects=tuple(s for case in cases for s in case.subjects(draws, count, deltas)),
        topics=(TOPIC,),
        origin=call("check_stability", name, n=n, gamma=gamma, **given),
        lead=lambda _: [case.finding() for case in cases if case.searched],
        leaves_out=False,
    )
    if out is not None:
        rehearse(profile)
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
    with blaming("your sampler"):
        sampler(np.random.default_rng(0), 64)
    source = SamplerSource(sampler)
    first, again = (source.draw(np.random.default_rng(0), 64) for _ in range(2))
    if repr(first.tolist()) != repr(again.tolist()):
        raise ValueError("sampler must take all of its chance from the rng that it is given")
    return source


def _gamma_at(gamma: float | Callable[[int], float], n: int) -> float:
    with blaming(f"your gamma, called with n={n},"):
        value = gamma(n) if callable(gamma) else gamma
    return between("gamma", value, 0, np.inf)


@dataclass(frozen=True, eq=False)
class _Case:
    name: str
    function: Function
    source: Source
    n: int
    gamma: float
    calls: int
    seed: int

    @functools.cached_property
    def neighbours(self) -> Neighbours:
        rng = np.random.default_rng([self.seed, self.n])
        with blaming(f"{self.users_code}, in the search for neighbours at n = {self.n:,},"):
            return search_neighbours(
                self.function, self.source, n=self.n, calls=self.calls, rng=rng
            )

    @property
    def users_code(self) -> str:
        return "your M" if isinstance(self.source, TableSource) else "your M or sampler"

    @property
    def searched(self) -> bool:
        return "neighbours" in self.__dict__

    @property
    def least_gamma(self) -> float:
        return max(0.0, self.neighbours.change - _ROUNDING * self.function.loss_range)

    def subjects(self, fresh: int, trials: int, deltas: tuple[float, ...]) -> Iterator[Subject]:
        function, source, n, width = self.function, self.source, self.n, self.function.loss_range
        params: Parameters = {"n": n, "gamma": self.gamma, "loss_range": width}
        name = instance_name(self.name, {"n": n})
        search = Enumerated(
            f"search.{name}",
            params,
            {"value": Column(0, width, from_below=True)},
            lambda: constant_law(self.least_gamma, width),
        )
        yield Subject(search, roles=(DECLARED.id,))

        table = isinstance(source, TableSource)
        envelope = Envelope.of_table(source.weights, n, width) if table else None  # type: ignore[union-attr]
        gaps = Repeated(
            name,
            params if table else params | {"fresh": fresh},
            {GAP: Column(-width, width, envelope)},
            lambda rng: {GAP: function.gap(source, n, fresh, rng)},
            chunk_size=25,
            runs=self.users_code,
        )
        yield Subject(gaps, trials, (STABLE,), {"delta": deltas}, (f"{DECLARED.id}@{search.name}",))

    def finding(self) -> str:
        found, declared = self.neighbours, f"At n = {self.n:,}, γ = {number(self.gamma, 6)}"
        if self.least_gamma <= self.gamma:
            return (
                f"{declared} is not refuted, which does not prove it: the largest change that the "
                f"search found is {number(found.change, 6)}."
            )
        sample, new, z = (
            reprlib.repr(np.asarray(x).tolist())
            for x in (found.first, found.second[found.index], found.z)
        )
        old = reprlib.repr(np.asarray(found.first[found.index]).tolist())
        return (
            f"{declared} is refuted: in S = {sample}, changing point {found.index} from {old} to "
            f"{new} moves M(S, z) by {number(found.change, 6)} at z = {z}."
        )
