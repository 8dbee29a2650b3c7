"""A stability that a user declares, and the search that can refute it."""

import functools
import operator
import reprlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from estimators import Neighbours
from verification._failures import blaming
from verification._harness.claims import Claim, Subject
from verification._instances.protocols import Column
from verification._instances.simple import Enumerated, constant_law
from verification._measuring.function import Function
from verification._measuring.neighbours import search_neighbours
from verification._measuring.sources import SamplerSource, Source, TableSource
from verification._results import Parameters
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
    """A user's M(S, z) at one sample size. `name` is that of the instance of its gap."""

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
