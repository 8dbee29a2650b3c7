import hashlib
import math
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import bounds
import estimators as e
from estimators._games import attack, kernel, masks
from estimators._games.attack import _Game
from estimators._games.streams import PackedStreams


def lanes(words, seed=0):
    return np.random.default_rng(seed).integers(2**64, size=(4, words), dtype=np.uint64)


def draw(state, p):
    out, spare = np.empty((2, state.shape[1]), np.uint64)
    kernel.draw_bits(state, p, out, spare)
    return np.unpackbits(out.view(np.uint8), bitorder="little").astype(bool)


def wrapped(analyst, masking):
    if masking == "none":
        return analyst
    return e.Masked(analyst) if masking == "random" else e.PseudorandomMasked(analyst)


@pytest.mark.parametrize(("size", "block"), [(1, 0), (63, 1), (64, 258), (200, 10**10 // 512)])
def test_the_packed_streams_are_hashlibs_shake_128(size, block):
    seeds = np.random.default_rng(size).bytes(16 * (size + 256))
    messages = [seeds[i : i + 16] + block.to_bytes(8) for i in range(0, len(seeds), 16)]
    streams = np.array([list(hashlib.shake_128(each).digest(64)) for each in messages], np.uint8)
    expected = np.unpackbits(streams, axis=1, bitorder="little").T
    packed, probe_shares = PackedStreams(seeds, size).block(block)
    bits = np.unpackbits(packed.view(np.uint8), axis=1, bitorder="little")
    assert np.array_equal(bits[:, :size], expected[:, :size])
    assert not bits[:, size:].any()
    assert np.array_equal(probe_shares, expected[:, size:].mean(axis=1))


@pytest.mark.parametrize("p", [0.0, 0.5, 0.3, 1e-5, 1 - 2**-53])
def test_bits_compare_numpys_sfc64_stream_with_p(p):
    state, shared, target = lanes(1000), kernel._SHARED_DIGITS, int(p * 2**64)
    expected, most, bits = [], 0, np.arange(64, dtype=np.uint64)
    for column in state.T:
        reference = np.random.SFC64()
        reference.state = reference.state | {"state": {"state": column.copy()}}
        agreements, ties = reference.random_raw(shared), 0
        differs = ~agreements >> bits[:, None] & 1  # a row for each bit, a column for each digit
        for flips in (differs << 63 - bits[:shared]).sum(axis=1).tolist():
            uniform = target ^ flips
            if not flips:  # the first digits are p's, so the next word gives 64 more
                uniform = (target >> 64 - shared << 64 | reference.random_raw()) >> shared
                ties += 1
            expected.append(uniform < target)
        most = max(most, ties)
    assert most > kernel._SHARED_BITS
    assert draw(state, p).tolist() == expected


@pytest.mark.parametrize("p", [2**-7 / 3, 2**-7 * 0.999, 0.3, 1 - 2**-7 / 3])
def test_the_ones_in_a_word_are_binomial(p):
    """Below 2**-7 every 1 is a bit that was settled on its own, and above 1 - 2**-7 every 0."""
    state = lanes(1000)
    ones = np.concatenate([draw(state, p).reshape(-1, 64).sum(axis=1) for _ in range(500)])
    low, high = stats.binom.ppf([1e-4, 1 - 1e-4], 64, p).astype(int)  # the tails are pooled
    law = np.diff(np.r_[0, stats.binom.cdf(np.arange(low, high), 64, p), 1])
    seen = np.bincount(ones.clip(low, high) - low, minlength=len(law))
    assert stats.chisquare(seen, law * len(ones)).pvalue > 1e-6


@pytest.mark.parametrize("p", [0.0007, 0.3, 0.5, 0.9])
def test_bits_are_unbiased_and_uncorrelated(p):
    state = lanes(16)
    z = (np.array([draw(state, p) for _ in range(4000)]) - p) / math.sqrt(p * (1 - p))

    def assert_centred(terms):
        assert abs(terms.mean()) * math.sqrt(terms.size) < 5

    assert_centred(z)
    for lag in (1, 2, 8, 63, 64, 65, 256):
        if p > 0.01:  # the products of rarer bits are too far from normal
            assert_centred(z[:, lag:] * z[:, :-lag])
            assert_centred(z[lag:] * z[:-lag])
    for sums in (z.sum(axis=0) / math.sqrt(4000), z.sum(axis=1) / 32):  # elements, then rounds
        assert sums.var() == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize(
    ("mechanism", "n", "k", "threshold", "accuses"),
    [
        (e.SampleMean(), 50, 203, None, False),
        (e.SampleMean(), 1, 5000, None, True),
        (e.GaussianNoise(sigma=0.5), 9, 3000, 12.0, True),
        (e.GaussianNoise(sigma=0.1), 30, 100, 1.5, True),
        (e.DomainAverage(), 5, 900, None, False),
        (e.DomainAverage(), 5, 500, 1.5, True),
        (e.Hybrid(eps=0.3), 20, 300, None, False),
        (e.Hybrid(eps=0.3), 20, 4200, 4.0, True),
    ],
)
@pytest.mark.parametrize("masking", ["none", "random", "pseudorandom"])
@pytest.mark.parametrize("sharpened", [False, True])
def test_the_kernel_equals_the_plain_game_on_the_same_randomness(
    mechanism, n, k, threshold, accuses, sharpened, masking, monkeypatch
):
    def fixed_seeds(size, rng, draw_seeds=masks.draw_seeds):
        return draw_seeds(size, np.random.default_rng(1))

    monkeypatch.setattr(masks, "draw_seeds", fixed_seeds)
    monkeypatch.setattr(attack, "draw_seeds", fixed_seeds)
    analyst = e.FingerprintingAnalyst(eps=0.3, k=k, threshold=threshold, sharpened=sharpened)
    game = _Game(analyst, mechanism, n, 0, masking == "random", masking == "pseudorandom")
    rounds, real = [], kernel.play_rounds

    def recorded(state, biases, noise, *rest):
        rounds.extend(zip(biases, noise, strict=True))
        return real(state, biases, noise, *rest)

    monkeypatch.setattr(kernel, "play_rounds", recorded)
    state = game.state.copy()
    game.advance(k // 3)  # so that the rest starts within a block of the streams
    game.advance(k - k // 3)
    fast, script = game.result(), iter(rounds)

    class Replay:  # stands in for the analyst's and the mechanism's generators
        def random(self, size=None):
            if size is None:
                self.p, self.noise = next(script)
                return self.p
            return np.where(draw(state, self.p)[:size], -1.0, 1.0)

        def normal(self, mean, sigma):
            return self.noise

    replay, last = Replay(), []

    class Population(e.UniformPopulation):
        def draw(self, n, rng):
            return np.repeat(np.arange(len(game.counts)), game.counts)

    class Analyst:
        def population(self, n, rng):
            return Population(game.size)

        def queries(self, population, rng):
            last.append((yield from analyst.queries(population, replay)))
            return last[0]

    class Mechanism:
        natural = False

        def answer(self, query, rng):
            return mechanism.answer(query, replay)

    slow = e.play(Mechanism(), wrapped(Analyst(), masking), n=n)
    scores, accused = game.scores()
    np.testing.assert_allclose(analyst._last_query(scores), last[0], atol=1e-12)
    assert vars(slow) == pytest.approx({name: getattr(fast, name) for name in vars(slow)})
    assert accused.any() == accuses
    assert np.array_equal(accused, np.abs(scores) > analyst.tau - 1)
    outside = slice(len(game.counts), None)
    assert (fast.outside_score, fast.outside_accused) == (
        scores[outside].sum(),
        accused[outside].sum(),
    )


@pytest.mark.parametrize(
    ("mechanism", "masking"),
    [
        (e.SampleMean(), "none"),
        (e.Hybrid(eps=0.6), "none"),
        (e.Hybrid(eps=0.6), "random"),
        (e.DomainAverage(), "pseudorandom"),
    ],
)
def test_the_kernel_and_the_plain_game_have_one_law(mechanism, masking):
    analyst = wrapped(e.FingerprintingAnalyst(eps=0.3, k=40), masking)
    options = {"n": 8, "eps": 0.3, "k": 40, "mechanism": mechanism}
    options |= {"masked": masking == "random", "pseudorandom": masking == "pseudorandom"}
    slow = [e.play(mechanism, analyst, n=8, rng=seed) for seed in range(400)]
    fast = [e.fingerprinting_attack(**options, rng=seed) for seed in range(2000)]
    for name in ("overfit", "max_error", "last_answer"):
        assert (
            stats.ks_2samp(*([getattr(g, name) for g in games] for games in (slow, fast))).pvalue
            > 1e-4
        )


def test_the_papers_constants():
    analyst = e.FingerprintingAnalyst(eps=0.3, k=50)
    assert analyst.tau == pytest.approx(27 * math.sqrt(math.log(320)) + 1)
    assert [analyst.population(n).size for n in (3, 4)] == [80, 107]


def test_algorithm_2_overfits_as_first_order_theory_says():
    k = round(1.4 * bounds.fingerprinting_rounds(n=100, eps=0.25))
    game = e.fingerprinting_attack(n=100, eps=0.25, k=k, rng=0)
    assert game.overfit == pytest.approx(k / (600 * game.tau), rel=0.1)  # duplicates add a little
    assert game.overfit > 0.25
    assert game.total_score == pytest.approx(k / 6, rel=0.02)


@pytest.mark.parametrize(("n", "eps", "sigma"), [(2000, 0.2, 0), (600, 0.3, 0.06)])
def test_the_sharpened_analyst_wins_when_the_estimate_says(n, eps, sigma):
    options = {"n": n, "eps": eps, "k": 10**5, "mechanism": e.GaussianNoise(sigma=sigma)}
    games = [e.attack_until_won(**options, rng=seed) for seed in range(30)]
    assert {game.lost_by(eps) for game in games} == {"overfitting"}
    expected = bounds.estimated_sharpened_rounds(n=n, eps=eps, sigma=sigma)
    assert np.median([game.rounds for game in games]) == pytest.approx(expected, rel=0.2)


def test_an_attack_that_does_not_win_stops_at_k():
    game = e.attack_until_won(n=1000, eps=0.3, k=21, mechanism=e.DomainAverage(), rng=0)
    assert (game.rounds, game.lost_by(0.3)) == (21, None)


@pytest.mark.parametrize("pseudorandom", [False, True])
def test_memory_does_not_grow_with_k(pseudorandom):
    def peak(k):
        tracemalloc.start()
        e.fingerprinting_attack(n=10, eps=0.25, k=k, pseudorandom=pseudorandom, rng=0)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(10)
    assert peak(10**6) < 1.2 * peak(10**4)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"eps": 0}, "eps must be a positive"),
        ({"k": 2.5}, "k must be a whole number"),
        ({"n": 10**7, "eps": 0.01}, "8 n / eps must be at most"),
        ({"n": 10**6, "pseudorandom": True}, "at most 10,000,000 under pseudorandom masks"),
        ({"mechanism": e.Ladder()}, "play takes any"),
    ],
)
def test_bad_attacks_are_refused(bad, message):
    with pytest.raises(ValueError, match=message):
        e.fingerprinting_attack(**{"n": 10, "eps": 0.2, "k": 10} | bad)
