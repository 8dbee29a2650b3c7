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
    """What a mechanism is shown of one query.

    A query is a function on the domain, the set of all possible points, and the mechanism must
    estimate its true mean. A natural mechanism sees only the query's values on its own sample, so
    it gets just `values` and `round`.

    A mechanism with the attribute `natural = False` also gets the query as a function on the
    domain. It gets `domain_mean` and, where the domain falls into a few cells on which the query is
    constant, `table` and `cells`. None of that says which cells the population uses.

    Attributes
    ----------
    values : ndarray of shape (n,)
        The query's value at each point of the sample.
    round : int
        The number of queries that came before this one.
    domain_mean : float or None
        The query's average over the whole domain, which need not be its true mean.
    table : ndarray or None
        The query's value on each cell.
    cells : ndarray of int or None
        The cell of each sample point, as an index into `table`.

    Examples
    --------
    >>> query = Query(values=np.array([1.0, 0.0, 1.0, 1.0]), round=0)
    >>> float(query.values.mean()), query.domain_mean
    (0.75, None)
    """

    values: Array
    round: int
    domain_mean: float | None = None
    table: Array | None = None
    cells: NDArray[np.int64] | None = None


class Mechanism(Protocol):
    """The interface of the player that holds the sample and answers queries.

    Any object with an `answer` method is a mechanism; it need not inherit from this class. Each
    game has its own deep copy, so it may keep state between queries. To be shown more than the
    query's values on the sample, give it the attribute `natural = False`; see `Query`.

    Examples
    --------
    >>> from estimators import BoostingAnalyst
    >>> class AlwaysHalf:
    ...     def answer(self, query, rng):
    ...         return 0.5
    ...
    >>> play(AlwaysHalf(), BoostingAnalyst(k=10), n=100, rng=0).max_error
    0.0
    """

    def answer(self, query: Query, rng: np.random.Generator) -> float | None:
        """Answer one query.

        Parameters
        ----------
        query : Query
            The query, as the mechanism is shown it.
        rng : Generator
            The source of any randomness that the mechanism needs.

        Returns
        -------
        float or None
            A finite estimate of the query's true mean, or None to withhold the answer.
        """


class QueryPopulation(Protocol):
    """A distribution, with a language of queries on it. Only the game holds its sample."""

    def draw(self, n: int, rng: np.random.Generator) -> Any: ...

    def mean(self, query: Any) -> float:
        """Return the query's exact mean, or raise a ValueError if it is not a query."""

    def show(self, query: Any, sample: Any, round: int | None) -> Query:
        """Return all that may be known of the query; `round` is None for the unanswered one."""


class Analyst(Protocol):
    """The interface of the player that chooses the population and asks the queries.

    The analyst never sees the sample, and learns about it only from the answers. Any object with
    the methods `population` and `queries` is an analyst; it need not inherit from this class.

    Examples
    --------
    >>> from estimators import SampleMean, UniformPopulation
    >>> class AskOnce:
    ...     def population(self, n, rng):
    ...         return UniformPopulation(4)
    ...     def queries(self, population, rng):
    ...         yield [1, 0, 0, 0]
    ...
    >>> result = play(SampleMean(), AskOnce(), n=100, rng=0)
    >>> result.rounds, result.true_mean
    (1, 0.25)
    """

    def population(self, n: int, rng: np.random.Generator) -> QueryPopulation:
        """Choose the distribution from which the game draws the sample.

        Parameters
        ----------
        n : int
            The number of points that the sample will have.
        rng : Generator
            The analyst's source of randomness.

        Returns
        -------
        population
            A `UniformPopulation`, or another object with its methods `draw`, `mean` and `show`.
        """

    def queries(self, population: Any, rng: np.random.Generator) -> Queries:
        """Ask the queries, as a generator that is sent each one's answer.

        Write `answer = yield query`; the answer is None if the mechanism withholds it. The
        generator may also return one last query. That one is not answered, but it counts towards
        overfitting.

        Parameters
        ----------
        population : object
            What the method `population` returned.
        rng : Generator
            The analyst's source of randomness.

        Yields
        ------
        query
            The next query, in the form that the population takes.
        """


@dataclass(frozen=True, kw_only=True)
class GameResult:
    """What was measured in one game between a mechanism and an analyst.

    `play` returns one. It keeps two failures apart. The error of an answer is its distance from the
    query's true mean. The overfit of a query is the distance from its sample mean to its true mean.

    Attributes
    ----------
    rounds : int
        The number of queries that were put to the mechanism.
    withheld : int
        The number of those that it did not answer.
    max_error : float
        The largest error of an answer, or 0 if there was none.
    max_overfit : float
        The largest overfit of a query, including a last one that was not put to the mechanism.
    last_answer : float or None
        The answer to the last query that was put to the mechanism, or None if there was none.
    sample_mean : float
        The last query's mean on the sample.
    true_mean : float
        The last query's mean on the population.

    Examples
    --------
    >>> from estimators import BoostingAnalyst, SampleMean
    >>> result = play(SampleMean(), BoostingAnalyst(k=100), n=100, rng=0)
    >>> result.rounds, result.true_mean, result.lost_by(0.1)
    (101, 0.5, 'wrong answer')
    """

    rounds: int
    withheld: int
    max_error: float
    max_overfit: float
    last_answer: float | None
    sample_mean: float
    true_mean: float

    @property
    def overfit(self) -> float:
        """How far the last query's mean on the sample is from its true mean."""
        return abs(self.sample_mean - self.true_mean)

    def lost_by(self, eps: float) -> Literal["wrong answer", "overfitting"] | None:
        """Say whether, and how, the mechanism lost the game at the accuracy eps.

        Parameters
        ----------
        eps : float
            The largest acceptable error and overfit. Positive and finite.

        Returns
        -------
        {"wrong answer", "overfitting"} or None
            "wrong answer" if some answer was off by more than eps, or was withheld. Otherwise
            "overfitting" if some query overfit by more than eps. Otherwise None.
        """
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
    """Play one game of adaptive data analysis, and measure the errors and the overfitting.

    The analyst picks a population, and the mechanism gets a sample of n points from it. The analyst
    then asks for the means of queries, and may choose each after seeing the earlier answers. This
    is Algorithm 1 of Nissim, Smith, Steinke, Stemmer and Ullman (2018).

    Parameters
    ----------
    mechanism : Mechanism
        The player that answers, such as `SampleMean()`. It is copied, so the game does not change
        it.
    analyst : Analyst
        The player that asks, such as a `FingerprintingAnalyst`. It is copied too.
    n : int
        The number of points in the mechanism's sample, a whole number from 1 to 1e7.
    rng : int, SeedSequence, Generator or None, optional
        The source of randomness, or a seed of at least 0 for one. None gives different draws on
        every call.

    Returns
    -------
    GameResult
        The largest error, the largest overfit, and the last query's means.

    Examples
    --------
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
