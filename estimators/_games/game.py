"""The game (Algorithm 1), and the protocols of its two players."""

import copy
import math
import numbers
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from estimators._arguments import generator_of, positive, whole
from estimators._types import Array, Seed

LARGEST_GAME = 10**7  # points in a sample
MOST_ROUNDS = 10**10

Queries: TypeAlias = Generator[Any, float | None, Any]


@dataclass(frozen=True, eq=False)
class Query:
    """What a mechanism is shown. A natural one gets only `values`, on its sample, and `round`.

    One with `natural = False` also gets the query as a function on the domain: its `domain_mean`
    and, where the domain falls into few cells on which the query is constant, its `table` over
    those and the `cells` of the sample's points. None of that says which cells the population uses.
    """

    values: Array
    round: int
    domain_mean: float | None = None
    table: Array | None = None
    cells: NDArray[np.int64] | None = None


class Mechanism(Protocol):
    """Answers queries from a sample. Each game has its own deep copy, so it may keep state."""

    def answer(self, query: Query, rng: np.random.Generator) -> float | None:
        """Return an estimate of the query's true mean, or None to withhold it."""


class QueryPopulation(Protocol):
    """A distribution, with a language of queries on it. Only the game holds its sample."""

    def draw(self, n: int, rng: np.random.Generator) -> Any: ...

    def mean(self, query: Any) -> float:
        """Return the query's exact mean, or raise a ValueError if it is not a query."""

    def show(self, query: Any, sample: Any, round: int | None) -> Query:
        """Return all that may be known of the query; `round` is None for the unanswered one."""


class Analyst(Protocol):
    """Chooses the population, then asks queries without seeing the sample."""

    def population(self, n: int, rng: np.random.Generator) -> QueryPopulation: ...

    def queries(self, population: Any, rng: np.random.Generator) -> Queries:
        """Yield queries and receive their answers. A query that is returned is not answered."""


@dataclass(frozen=True, kw_only=True)
class GameResult:
    """What was measured in one game. An error is an answer's distance from the true mean."""

    rounds: int  # queries put to the mechanism
    withheld: int  # those that it did not answer
    max_error: float
    max_overfit: float  # over all queries, the last one included
    last_answer: float | None
    sample_mean: float  # of the last query
    true_mean: float

    @property
    def overfit(self) -> float:
        """How far the last query's mean on the sample is from its true mean."""
        return abs(self.sample_mean - self.true_mean)

    def lost_by(self, eps: float) -> Literal["wrong answer", "overfitting"] | None:
        """Say how the mechanism lost at accuracy eps, on any query. A withheld answer is wrong."""
        eps = positive("eps", eps)
        if self.max_error > eps or self.withheld:
            return "wrong answer"
        return "overfitting" if self.max_overfit > eps else None


def check_player(role: Literal["mechanism", "analyst"], player: object) -> None:
    methods = ("answer",) if role == "mechanism" else ("queries", "population")
    for method in methods:
        if not hasattr(player, method) or isinstance(player, type):
            raise ValueError(f"{role} must be an object with the method {method}, got {player!r}")


def play(mechanism: Mechanism, analyst: Analyst, *, n: float, rng: Seed = None) -> GameResult:
    """Play one game, in which `mechanism` holds n points from the population that `analyst` picks.

    >>> from estimators import FingerprintingAnalyst, SampleMean
    >>> analyst = FingerprintingAnalyst(eps=0.2, k=200, sharpened=True)
    >>> play(SampleMean(), analyst, n=200, rng=0).lost_by(0.2)
    'overfitting'
    """
    n = whole("n", n, 1, LARGEST_GAME)
    check_player("mechanism", mechanism)
    check_player("analyst", analyst)
    seeds = generator_of(rng).integers(2**63, size=(3, 2))
    nature, asking, answering = (np.random.default_rng(seed) for seed in seeds)
    mechanism, analyst = copy.deepcopy(mechanism), copy.deepcopy(analyst)
    natural = getattr(mechanism, "natural", True)
    population = analyst.population(n, asking)
    sample = population.draw(n, nature)

    queries, answer = analyst.queries(population, asking), None
    if not isinstance(queries, Generator):
        raise ValueError(f"queries must yield its queries, but returned a {type(queries).__name__}")
    rounds, withheld, max_error, max_overfit, finished = 0, 0, 0.0, 0.0, False
    while not finished:
        try:
            query = queries.send(answer)
        except StopIteration as end:
            query, finished = end.value, True
            if query is None and not rounds:
                raise ValueError("the analyst asked no query") from None
            if query is None:
                break
        true_mean = population.mean(query)
        shown = population.show(query, sample, None if finished else rounds)
        sample_mean = float(shown.values.mean())
        max_overfit = max(max_overfit, abs(sample_mean - true_mean))
        if finished:
            break

        answer = mechanism.answer(Query(shown.values, rounds) if natural else shown, answering)
        if answer is None:
            withheld += 1
        elif isinstance(answer, numbers.Real) and math.isfinite(answer):
            answer = float(answer)
            max_error = max(max_error, abs(answer - true_mean))
        else:
            raise ValueError(
                f"the answer to query {rounds} must be a finite number, got {answer!r}"
            )
        rounds += 1

    return GameResult(
        rounds=rounds,
        withheld=withheld,
        max_error=max_error,
        max_overfit=max_overfit,
        last_answer=answer,
        sample_mean=sample_mean,
        true_mean=true_mean,
    )
