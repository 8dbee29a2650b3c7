import itertools
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from estimators import Composition, Encrypermute, Outputs, TwoAlgorithmComposition, random_points
from estimators._composition import points as p
from estimators._composition.encrypermute import hidden_points
from verification._measuring.overfit import coin_overfit, collision_law, membership_overfit


def test_ranks_number_every_order_once():
    assert sorted(map(p.order_rank, itertools.permutations([3, 10**30, 7, 0, 8]))) == list(
        range(120)
    )


@given(st.lists(st.integers(0, 2**70), min_size=33, max_size=150, unique=True))
def test_long_ranks_and_joins_match_plain_sums(points):
    digits = [sum(earlier < x for earlier in points[:i]) for i, x in enumerate(points)]
    assert p.order_rank(points) == sum(d * math.factorial(i) for i, d in enumerate(digits))
    joined = p.join(points, 71)
    assert joined == sum(x << 71 * i for i, x in enumerate(points))
    assert p.split(joined + (5 << 71 * len(points)), len(points), 71) == points


def test_sizes_are_exact():
    assert [p.point_bits(n) for n in (4096, 4097, 7131, 7132, 10_000)] == [60, 61, 64, 65, 67]
    for n, k in [(1600, 40), (1601, 40), (4096, 64), (4096, 512), (6400, 80), (4096, 4090)]:
        expected = max(t for t in range(k // 20 + 1) if n ** (20 * t) <= k**k)
        assert hidden_points(n, k) == min(expected, n - k)


def test_points_use_every_bit():
    ones = np.array(
        [[x >> bit & 1 for bit in range(72)] for x in random_points(10_000, rng=0)]
    ).mean(axis=0)
    assert np.abs(ones[:67] - 0.5).max() < 0.025  # 5 sd
    assert not ones[67:].any()


@pytest.mark.parametrize("kind", [Composition, TwoAlgorithmComposition])
@pytest.mark.parametrize(("n", "alpha"), [(1522, 0.5), (10_000, 0.5), (500, 0.7)])
def test_a_fresh_decoder_recovers_every_bit_from_the_outputs(kind, n, alpha):
    points = random_points(n, rng=0)
    outputs = pickle.loads(pickle.dumps(kind(n=n, alpha=alpha).publish(points)))
    assert len(outputs.prefix) == math.ceil(n**alpha)
    decoded = kind(n=n, alpha=alpha).decode(outputs)
    assert decoded == points
    assert membership_overfit(points, decoded) == 2 - Fraction(2 * n, 2 ** p.point_bits(n))


@pytest.mark.parametrize("kind", [Composition, TwoAlgorithmComposition])
def test_the_key_is_the_order_of_the_prefix(kind):
    scheme, points = kind(n=1600), random_points(1600, rng=0)
    outputs = scheme.publish(points)
    reordered = Outputs(outputs.prefix[::-1], outputs.ciphertexts)
    assert not set(scheme.decode(reordered)[40:]) & set(points)


def test_each_copy_alone_gives_the_schemes_output_and_undoes_it():
    scheme, points = Composition(n=1600), random_points(1600, rng=0)
    for copy, output in zip(scheme.copies, scheme.publish(points).ciphertexts, strict=True):
        assert copy.publish(points) == output
        assert copy.decode(points[: copy.k], output) == points[copy.k : copy.k + copy.t]


def test_long_outputs_can_be_printed():
    outputs = Composition(n=4096).publish(random_points(4096, rng=0))
    last = outputs.ciphertexts[-1]
    assert last.bit_length() > 20_000
    assert int(f"{last}", 16) == int(str(last), 16) == last
    assert hex(last) in repr(outputs)


def test_claim_3_2_and_its_control():
    tiny = {"n": 5, "k": 4, "t": 1, "bits": 3}
    law = Encrypermute(**tiny).dependence_law()
    assert (len(law.values), law.mean()) == (56, (0, 0))
    assert Encrypermute(**tiny, pad=False).dependence_law().mean().low == 1 - Fraction(5, 24)


def test_repeated_points_give_a_uniform_output():
    algorithm, rng = Encrypermute(n=5, k=4, t=1, bits=3), np.random.default_rng(0)
    counts = np.bincount([algorithm.publish([1, 2, 3, 4, 1], rng) for _ in range(2400)])
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 1e-6


def test_overfits_by_enumeration():
    points, guesses = [0, 5, 6, 243], [6, 7, 100]
    for overfit, query in [
        (coin_overfit, lambda x: 1 if x in guesses or x % 2 else -1),
        (membership_overfit, lambda x: 1 if x in guesses else -1),
    ]:
        truth = Fraction(sum(map(query, range(1024))), 1024)
        assert overfit(points, guesses) == abs(Fraction(sum(map(query, points)), 4) - truth)


def test_the_chance_of_a_collision():
    low, high = collision_law(23, 9).mean()
    assert low <= 1 - Fraction(math.perm(512, 23), 512**23) <= high < low + Fraction(1e-70)


@pytest.mark.parametrize(
    ("kind", "smallest"), [(Composition, 1522), (TwoAlgorithmComposition, 1157)]
)
def test_too_small_an_n_gives_the_smallest_that_works(kind, smallest):
    assert kind(n=smallest).n == smallest
    for n in [1, 2, *range(3, smallest, 37), 1024, smallest - 1]:
        with pytest.raises(ValueError, match=f"the smallest n that works is {smallest:,}$"):
            kind(n=n)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Encrypermute(n=1024, k=32), "the smallest that works is k = 39"),
        (lambda: Encrypermute(n=4000, k=2000, t=1999), "do not fit below k! for k = 2000"),
        (lambda: Composition(n=10**6), "n must be a whole number from 1 to 100,000"),
        (lambda: Composition(n=1600).publish([1, 2]), "must hold 1,600 points"),
        (lambda: Composition(n=1600).publish([0.5] * 1600), "must be integers"),
        (lambda: Composition(n=1600).publish([2**54] * 1600), r"from 0 to 2\*\*54 - 1"),
    ],
)
def test_bad_parameters_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
