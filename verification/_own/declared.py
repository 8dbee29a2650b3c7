"""A stability that a user declares, and the search that can refute it."""

import functools
import operator
import reprlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from estimators import Neighbours
from verification._failures import blaming
from verification._harness.claims import Claim, Subject
from verification._instances.protocols import Column
from verification._instances.simple import Enumerated, constant_law
from verification._measuring.domain import Domain
from verification._measuring.function import Function
from verification._measuring.neighbours import Pair, search_neighbours
from verification._measuring.sources import SamplerSource, Source, TableSource
from verification._results import Parameters, Results
from verification._statistics.moments import Mean
from verification._text import number

LARGEST_N = 10**7
LOSS_RANGES = (1e-70, 1e70)  # the variance of a squared gap is a fourth power, and must be a float
ROUNDING = 1e-9  # of the loss's range: a change must pass gamma by this much to refute it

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


def search_subject(name: str, params: Parameters, least_gamma: Callable[[], float]) -> Subject:
    """Hold the gamma in `params` against the largest change that a search has found."""
    width = params["loss_range"]
    search = Enumerated(
        f"search.{name}",
        params,
        {"value": Column(0, width, from_below=True)},
        lambda: constant_law(min(least_gamma(), width), width),
    )
    return Subject(search, roles=(DECLARED.id,))


def search_id(name: str) -> str:
    """Return the id of the check that `search_subject` leads to."""
    return f"{DECLARED.id}@search.{name}"


def checked_sampler(sampler: Callable[[np.random.Generator, int], ArrayLike]) -> SamplerSource:
    with blaming("your sampler"):
        sampler(np.random.default_rng(0), 64)
    source = SamplerSource(sampler)
    first, again = (source.draw(np.random.default_rng(0), 64) for _ in range(2))
    if repr(first.tolist()) != repr(again.tolist()):
        raise ValueError("sampler must take all of its chance from the rng that it is given")
    return source


@dataclass(frozen=True, eq=False)
class DeclaredFunction:
    """A user's M(S, z) at one sample size. `name` is that of the instance of its gap.

    `pairs` are the user's own neighbours, and `contains` is the user's test for a valid point.
    """

    name: str
    function: Function
    source: Source
    n: int
    gamma: float
    calls: int
    seed: int
    pairs: tuple[Pair, ...] = ()
    contains: Callable[[Any], Any] | None = None

    @functools.cached_property
    def neighbours(self) -> Neighbours:
        rng = self.generator()
        with self.searching():
            return search_neighbours(
                self.function,
                self.domain(rng),
                n=self.n,
                calls=self.calls,
                rng=rng,
                given=self.pairs,
            )

    def generator(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.n])

    def domain(self, rng: np.random.Generator) -> Domain:
        given = [points for pair in self.pairs for points in pair.parts]
        return Domain.of(self.source, self.calls, rng, given, self.contains)

    def searching(self) -> AbstractContextManager[None]:
        """Name the user's code in any failure of the search."""
        names = ["M"] if isinstance(self.source, TableSource) else ["M", "sampler"]
        if self.contains is not None:
            names.append("domain")
        return blaming(
            f"your {' or '.join(names)}, in the search for neighbours at n = {self.n:,},"
        )

    @property
    def searched(self) -> bool:
        return "neighbours" in self.__dict__

    @property
    def least_gamma(self) -> float:
        return max(0.0, self.neighbours.change - ROUNDING * self.function.loss_range)

    @property
    def params(self) -> Parameters:
        return {"n": self.n, "gamma": self.gamma, "loss_range": self.function.loss_range}

    @property
    def search(self) -> Subject:
        return search_subject(self.name, self.params, lambda: self.least_gamma)

    @property
    def check_id(self) -> str:
        return search_id(self.name)

    def finding(self) -> str:
        found, declared = self.neighbours, f"At n = {self.n:,}, γ = {number(self.gamma, 6)}"
        if self.least_gamma <= self.gamma:
            return not_refuted(declared, found.change)
        change = spelled_change(found, "M(S, z)", number(found.change, 6))
        return f"{declared} is refuted: {change}."

    def found(self, results: Results) -> Neighbours | None:
        """Return the pair that the run which gave `results` found, if it searched."""
        return self.neighbours if self.searched else None

    def paragraph(self, results: Results, alpha: float) -> str:
        """Say what the run found, if it searched. `alpha` is a sampled check's chance of error."""
        return self.finding() if self.searched else ""


def not_refuted(declared: str, change: float) -> str:
    return (
        f"{declared} is not refuted, which does not prove it: the largest change that the search "
        f"found is {number(change, 6)}."
    )


def spelled_change(found: Neighbours, what: str, amount: str) -> str:
    sample, old, new, z = (
        reprlib.repr(np.asarray(x).tolist())
        for x in (found.first, found.first[found.index], found.second[found.index], found.z)
    )
    return (
        f"in S = {sample}, changing point {found.index} from {old} to {new} moves {what} by "
        f"{amount} at z = {z}"
    )
