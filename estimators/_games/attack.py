"""Algorithm 2 at the paper's scale, through the compiled kernel. Memory does not grow with k."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from estimators._arguments import generator_of, whole
from estimators._games import kernel
from estimators._games.fingerprinting import FingerprintingAnalyst
from estimators._games.game import LARGEST_GAME, GameResult
from estimators._games.mechanisms import DomainAverage, GaussianNoise, Hybrid, SampleMean
from estimators._types import Array, Seed

Compiled = SampleMean | GaussianNoise | DomainAverage | Hybrid

_SEGMENT = 4096  # rounds in one call of the kernel, between which Ctrl-C is heard
_CHECKPOINT_RATIO = 1.02


@dataclass(frozen=True, kw_only=True)
class AttackResult(GameResult):
    """A game's result, with the scores that Claims 2.4 to 2.7 are about."""

    tau: float
    max_score: float  # in absolute value
    total_score: float
    outside_score: float  # summed over the elements that are not in the sample
    outside_accused: int


def fingerprinting_attack(
    *,
    n: float,
    eps: float,
    k: float,
    rng: Seed = None,
    mechanism: Compiled | None = None,
    sharpened: bool = False,
    threshold: float | None = None,
    masked: bool = False,
) -> AttackResult:
    """Play `FingerprintingAnalyst(eps=eps, k=k, ...)` against a mechanism with n points.

    The mechanism is `SampleMean` by default, or `GaussianNoise`, `DomainAverage` or `Hybrid`. The
    result has the law of `play`'s, which takes any mechanism and is tens of times slower.

    With `masked`, the analyst is wrapped in `Masked`. Random masks leave a query's values on the
    population alone and make its domain average exactly 1/2, so none needs to be drawn.

    >>> fingerprinting_attack(n=200, eps=0.2, k=200, sharpened=True, rng=0).lost_by(0.2)
    'overfitting'
    """
    analyst = FingerprintingAnalyst(eps=eps, k=k, sharpened=sharpened, threshold=threshold)  # type: ignore[arg-type]
    game = _Game(analyst, mechanism or SampleMean(), n, rng, masked)
    game.advance(analyst.k)
    return game.result()


def attack_until_won(
    *, n: float, eps: float, k: float, mechanism: Compiled | None = None, rng: Seed = None
) -> AttackResult:
    """Run the sharpened analyst until the mechanism has lost, or for k rounds.

    The game is judged every eight rounds, or every 2% of them if that is more. So `rounds` in the
    result is the first checkpoint at which the analyst would have won by stopping.
    """
    analyst = FingerprintingAnalyst(eps=eps, k=k, sharpened=True)  # type: ignore[arg-type]
    game = _Game(analyst, mechanism or SampleMean(), n, rng)
    while True:
        blocks = max(1, int(game.rounds * (_CHECKPOINT_RATIO - 1) / kernel.BLOCK))
        game.advance(min(blocks * kernel.BLOCK, analyst.k - game.rounds))
        result = game.result()
        if result.lost_by(eps) or game.rounds == analyst.k:
            return result


class _Game:
    def __init__(
        self,
        analyst: FingerprintingAnalyst,
        mechanism: Compiled,
        n: float,
        rng: Seed,
        masked: bool = False,
    ) -> None:
        if type(mechanism) not in Compiled.__args__:  # a subclass may answer differently
            raise ValueError(
                "mechanism must be a SampleMean, GaussianNoise, DomainAverage or Hybrid, "
                f"got {mechanism!r}; play takes any"
            )
        self.analyst, self.mechanism, self.rng = analyst, mechanism, generator_of(rng)
        self.n, self.masked = whole("n", n, 1, LARGEST_GAME), bool(masked)
        population = analyst.population(self.n)
        self.size = population.size
        # The analyst treats all elements alike, so they can be numbered with the sample's first.
        self.counts = np.unique(population.draw(self.n, self.rng), return_counts=True)[1]
        self.layers = _packed(self.counts > np.arange(self.counts.max())[:, None])
        self.free = _packed(np.ones(self.size, bool))
        self.state = self.rng.integers(2**64, size=(4, len(self.free)), dtype=np.uint64)
        self.running, self.frozen = np.zeros((2, 8, 8 * len(self.free)))
        self.rounds, self.max_error, self.max_overfit, self.answer = 0, 0.0, 0.0, 0.0

    def advance(self, rounds: int) -> None:
        sigma = self.mechanism.sigma if isinstance(self.mechanism, GaussianNoise) else 0.0
        band = math.inf if isinstance(self.mechanism, DomainAverage) else -math.inf
        if isinstance(self.mechanism, Hybrid):
            band = self.mechanism.eps / 4
        cap, limit = 3 * self.analyst.eps, self.analyst.tau - 1.0
        settings = (self.n, self.size, cap, limit, band, self.masked)
        for done in range(0, rounds, _SEGMENT):
            biases = self.rng.random(min(_SEGMENT, rounds - done))
            noise = self.rng.normal(0, sigma, len(biases)) if sigma else np.zeros(len(biases))
            error, overfit, self.answer = kernel.play_rounds(
                self.state,
                biases,
                noise,
                self.layers,
                self.free,
                self.running,
                self.frozen,
                settings,
            )
            self.max_error = max(self.max_error, error)
            self.max_overfit = max(self.max_overfit, overfit)
        self.rounds += rounds

    def scores(self) -> tuple[Array, NDArray[np.bool_]]:
        """Return every element's score, and whether it is accused."""
        accused = np.unpackbits(self.free.view(np.uint8), count=self.size, bitorder="little") == 0
        running, frozen = (table.T.ravel()[: self.size] for table in (self.running, self.frozen))
        return np.where(accused, frozen, running), accused

    def result(self) -> AttackResult:
        (scores, accused), inside = self.scores(), len(self.counts)
        last = self.analyst._last_query(scores)
        sample_mean, true_mean = float(last[:inside] @ self.counts) / self.n, float(last.mean())
        return AttackResult(
            rounds=self.rounds,
            withheld=0,
            max_error=self.max_error,
            max_overfit=max(self.max_overfit, abs(sample_mean - true_mean)),
            last_answer=self.answer,
            sample_mean=sample_mean,
            true_mean=true_mean,
            tau=self.analyst.tau,
            max_score=float(np.abs(scores).max()),
            total_score=float(scores.sum()),
            outside_score=float(scores[inside:].sum()),
            outside_accused=int(accused[inside:].sum()),
        )


def _packed(marks: NDArray[np.bool_]) -> kernel.Words:
    """Pack the last axis into words, with zeros to fill the last one."""
    padded = np.zeros((*marks.shape[:-1], 64 * math.ceil(marks.shape[-1] / 64)), bool)
    padded[..., : marks.shape[-1]] = marks
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)
