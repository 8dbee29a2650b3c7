"""Games between a mechanism and an analyst, as a profile of the harness."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from estimators import (
    Analyst,
    Mechanism,
    Query,
    play,
)
from verification._arguments import probability, whole
from verification._execution.evidence import Evidence
from verification._harness.claims import About, Claim, Profile, Subject, under
from verification._instances.protocols import Column
from verification._instances.simple import Repeated
from verification._results import Origin, Parameters, TableRecord, Topic
from verification._statistics.quantiles import estimates_quantile
from verification._statistics.streams import Stream
from verification._text import instance_name, number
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


@dataclass(frozen=True)
class Setting:
    n: int
    k: int
    delta: float
    trials: int

    @classmethod
    def of(cls, n: float, k: float, delta: float, trials: int, least_k: int) -> "Setting":
        return cls(
            whole("n", n, 1, _LARGEST_N),
            whole("k", k, least_k, _MOST_QUERIES),
            probability("delta", delta),
            whole("trials", trials, 1, MOST_TRIALS),
        )

    def subject(
        self,
        head: str,
        mechanism: Mechanism,
        analyst: Analyst,
        *,
        roles: tuple[str, ...],
        runs: str,
        params: Parameters | None = None,
        withheld_is_wrong: bool = False,
    ) -> Subject:
        """Return the games of one pair. `runs` names the user's code, in case a game fails."""
        refereed = _Refereed(mechanism, self.k)

        def trial(rng: np.random.Generator) -> dict[str, float]:
            game = play(refereed, analyst, n=self.n, rng=rng)
            error = 1.0 if withheld_is_wrong and game.withheld else game.max_error
            return {"max_error": min(error, 1.0), "max_overfit": min(game.max_overfit, 1.0)}

        sizes: Parameters = {"n": self.n, "k": self.k}
        name = instance_name(head, sizes)
        games = Repeated(name, sizes | (params or {}), _COLUMNS, trial, chunk_size=10, runs=runs)
        return Subject(games, self.trials, roles, {"delta": (self.delta,)})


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


def profile_of(claims: Sequence[Claim], games: Sequence[Subject], origin: Origin) -> Profile:
    """A game with no role has no claim, and is played only for the table."""
    table = About(functools.partial(_table, games), "*", tuple(game.instance for game in games))
    return Profile(
        name=origin.function,
        claims=under(_TOPIC, *claims),
        subjects=tuple(games),
        shown=tuple(game for game in games if not game.roles),
        topics=(_TOPIC,),
        exhibits={_TOPIC.name: (table,)},
        origin=origin,
        leaves_out=False,
    )


def _table(games: Sequence[Subject], evidence: Evidence) -> TableRecord:
    def row(game: Subject) -> list[str]:
        columns = evidence.streams(game.instance).values()
        return [game.instance.name.partition(",")[0], *(cell(game, column) for column in columns)]

    def cell(game: Subject, column: Stream) -> str:
        delta = game.sweeps["delta"][0]
        if not estimates_quantile(len(column), delta):
            return "too few games"
        return number(column.quantile(delta))

    return TableRecord(
        title="The games",
        caption="Measured 1 − δ quantiles over the games, each capped at 1.",
        header=["Game", "q(error)", "q(overfit)"],
        rows=[row(game) for game in games if game.instance in evidence],
        topic=_TOPIC.name,
    )
