"""Algorithm 2 at the paper's scale, through the compiled kernel. Memory does not grow with k."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from estimators._arguments import generator_of, whole
from estimators._games import kernel
from estimators._games.fingerprinting import FingerprintingAnalyst
from estimators._games.game import LARGEST_GAME, GameResult
from estimators._games.masks import draw_seeds
from estimators._games.mechanisms import DomainAverage, GaussianNoise, Hybrid, SampleMean
from estimators._games.streams import BLOCK_ROUNDS, PackedStreams
from estimators._types import Array, Seed, Words

Compiled = SampleMean | GaussianNoise | DomainAverage | Hybrid

_SEGMENT = 4096  # rounds in one call of the kernel, between which Ctrl-C is heard
_CHECKPOINT_RATIO = 1.02
_MOST_SEEDS = 10**7  # each takes about 230 bytes of memory


@dataclass(frozen=True, kw_only=True)
class AttackResult(GameResult):
    """What was measured in one fingerprinting attack.

    It is a `GameResult` with the analyst's final scores, which Claims 2.4 to 2.7 of Nissim, Smith,
    Steinke, Stemmer and Ullman (2018) are about. An error is an answer's distance from the true
    mean, and an overfit is the sample mean's distance from it.

    Attributes
    ----------
    rounds : int
        The number of queries that were put to the mechanism.
    withheld : int
        The number of those that it did not answer. Always 0 here.
    max_error : float
        The largest error of an answer.
    max_overfit : float
        The largest overfit of a query, including the last one, which is made from the scores.
    last_answer : float
        The answer in the last round.
    sample_mean : float
        The last query's mean on the sample.
    true_mean : float
        The last query's mean on the population.
    tau : float
        The analyst's scale. An element is accused when its score passes tau - 1 in absolute value.
    max_score : float
        The largest absolute score of an element.
    total_score : float
        The sum of all the elements' scores.
    outside_score : float
        The sum of the scores of the elements that are not in the sample.
    outside_accused : int
        The number of accused elements that are not in the sample.

    Examples
    --------
    >>> result = fingerprinting_attack(n=200, eps=0.2, k=200, rng=0)
    >>> result.rounds, result.max_score <= result.tau, result.outside_accused
    (200, True, 0)
    """

    tau: float
    max_score: float
    total_score: float
    outside_score: float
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
    pseudorandom: bool = False,
) -> AttackResult:
    """Run the fingerprinting attack against a mechanism, with compiled code.

    The attack asks k random queries to work out which elements are in the sample, and then makes a
    last query that overfits to them; see `FingerprintingAnalyst`. The result has the same
    distribution as that of `play` with that analyst. `play` takes any mechanism, but is tens of
    times slower.

    Parameters
    ----------
    n : int
        The number of points in the mechanism's sample, from 1 to 1e7. 8 n / eps is at most 1e8.
    eps : float
        The accuracy that the attack is meant to defeat. Positive, and at most 1.
    k : int
        The number of rounds, from 1 to 1e10. Memory does not grow with it.
    rng : int, SeedSequence, Generator or None, optional
        The source of randomness, or a seed of at least 0 for one. None gives different draws on
        every call.
    mechanism : SampleMean, GaussianNoise, DomainAverage or Hybrid, optional
        The mechanism to attack. The default is `SampleMean()`. Subclasses are refused; `play` takes
        any mechanism.
    sharpened : bool, default False
        If False, the last query is score / tau, as in the paper. If True, it is the sign of the
        score, which overfits after far fewer rounds.
    threshold : float, optional
        A value of tau to use in place of the paper's. Finite, and at least 1.
    masked : bool, default False
        Whether to wrap the analyst in `Masked`. Random masks leave a query's values on the
        population alone and make its domain average exactly 1/2, so none needs to be drawn.
    pseudorandom : bool, default False
        Whether to wrap the analyst in `PseudorandomMasked` instead, whatever `masked` is. Every
        mask bit then comes from SHAKE-128 of a seed, and the domain average is taken over 256
        random seeds, as in that class. 8 n / eps is then at most 1e7.

    Returns
    -------
    AttackResult
        The errors, the overfit and the analyst's scores.

    Examples
    --------
    >>> fingerprinting_attack(n=200, eps=0.2, k=200, sharpened=True, rng=0).lost_by(0.2)
    'overfitting'
    """
    analyst = FingerprintingAnalyst(eps=eps, k=k, sharpened=sharpened, threshold=threshold)  # type: ignore[arg-type]
    game = _Game(analyst, mechanism or SampleMean(), n, rng, masked, pseudorandom)
    game.advance(analyst.k)
    return game.result()


def attack_until_won(
    *, n: float, eps: float, k: float, mechanism: Compiled | None = None, rng: Seed = None
) -> AttackResult:
    """Run the sharpened fingerprinting attack until the mechanism has lost, or for k rounds.

    The attack is `fingerprinting_attack` with `sharpened=True`. The mechanism has lost when some
    answer is off by more than eps, or some query overfits by more than eps. That is judged at
    checkpoints: every eight rounds, or about every 2% of the rounds so far if that is more.

    Parameters
    ----------
    n : int
        The number of points in the mechanism's sample, from 1 to 1e7. 8 n / eps is at most 1e8.
    eps : float
        The accuracy that the attack is meant to defeat. Positive, and at most 1.
    k : int
        The most rounds to play, from 1 to 1e10.
    mechanism : SampleMean, GaussianNoise, DomainAverage or Hybrid, optional
        The mechanism to attack. The default is `SampleMean()`. Subclasses are refused; `play` takes
        any mechanism.
    rng : int, SeedSequence, Generator or None, optional
        The source of randomness, or a seed of at least 0 for one. None gives different draws on
        every call.

    Returns
    -------
    AttackResult
        The result at the first checkpoint at which the analyst would have won by stopping, or else
        after k rounds. Its `rounds` says when that was, and `lost_by(eps)` says how.

    Examples
    --------
    >>> result = attack_until_won(n=200, eps=0.2, k=1000, rng=0)
    >>> result.lost_by(0.2), result.rounds < 100
    ('overfitting', True)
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
        pseudorandom: bool = False,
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
        if pseudorandom and self.size > _MOST_SEEDS:
            raise ValueError(
                f"8 n / eps must be at most {_MOST_SEEDS:,} under pseudorandom masks, "
                f"got {self.size:,}"
            )
        # The analyst treats all elements alike, so they can be numbered with the sample's first.
        self.counts = np.unique(population.draw(self.n, self.rng), return_counts=True)[1]
        self.layers = _packed(self.counts > np.arange(self.counts.max())[:, None])
        self.free = _packed(np.ones(self.size, bool))
        self.state = self.rng.integers(2**64, size=(4, len(self.free)), dtype=np.uint64)
        self.running, self.frozen = np.zeros((2, 8, 8 * len(self.free)))
        self.rounds, self.max_error, self.max_overfit, self.answer = 0, 0.0, 0.0, 0.0
        self.streams = None
        if pseudorandom:
            self.streams = PackedStreams(draw_seeds(self.size, self.rng), self.size)

    def advance(self, rounds: int) -> None:
        sigma = self.mechanism.sigma if isinstance(self.mechanism, GaussianNoise) else 0.0
        band = math.inf if isinstance(self.mechanism, DomainAverage) else -math.inf
        if isinstance(self.mechanism, Hybrid):
            band = self.mechanism.eps / 4
        cap, limit = 3 * self.analyst.eps, self.analyst.tau - 1.0
        settings = (self.n, self.size, cap, limit, band, self.masked)
        for length, masks, probe_shares in self._segments(self.rounds, self.rounds + rounds):
            biases = self.rng.random(length)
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
                masks,
                probe_shares,
            )
            self.max_error = max(self.max_error, error)
            self.max_overfit = max(self.max_overfit, overfit)
        self.rounds += rounds

    def _segments(self, start: int, stop: int) -> Iterator[tuple[int, Words, Array]]:
        """Split these rounds into calls of the kernel. Give each one's length and mask bits."""
        if self.streams is None:
            for first in range(start, stop, _SEGMENT):
                yield min(_SEGMENT, stop - first), np.empty((0, 0), np.uint64), np.empty(0)
            return
        for first in range(start - start % BLOCK_ROUNDS, stop, BLOCK_ROUNDS):
            masks, probe_shares = self.streams.block(first // BLOCK_ROUNDS)
            wanted = slice(max(start - first, 0), stop - first)
            yield len(masks[wanted]), masks[wanted], probe_shares[wanted]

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


def _packed(marks: NDArray[np.bool_]) -> Words:
    """Pack the last axis into words, with zeros to fill the last one."""
    padded = np.zeros((*marks.shape[:-1], 64 * math.ceil(marks.shape[-1] / 64)), bool)
    padded[..., : marks.shape[-1]] = marks
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)
