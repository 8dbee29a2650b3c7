import itertools
import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from estimators import (
    AlignedMemorizer,
    ExactLaw,
    Memorizer,
    RareFeature,
    SignedMemorizer,
    SwitchingMemorizer,
)
from estimators._binomial import upper_tail, window


def atoms(law):
    masses = Counter()
    for value, weight in zip(law.values, law.weights, strict=True):
        masses[Fraction(value, law.unit)] += Fraction(weight, law.total)
    return masses


def literal(witness, sample, point):
    """M(S, z) for points (label, sign)."""
    total = sum(sign for _, sign in sample)
    return Fraction(float(witness.loss(total=total, sign=point[1], seen=point in sample)))


@pytest.mark.parametrize("kind", [Memorizer, AlignedMemorizer, SignedMemorizer, SwitchingMemorizer])
@pytest.mark.parametrize(("n", "gamma"), [(1, 0.125), (2, 0.125), (5, 0.125), (4, 0.375)])
def test_memorizers_are_stable_and_have_their_laws(kind, n, gamma):
    witness, law, moved = kind(n=n, gamma=gamma), Counter(), 0
    points = list(itertools.product(range(n + 1), (-1, 1)))
    for signs in itertools.product((-1, 1), repeat=n):
        sample = list(enumerate(signs))
        true = sum(literal(witness, sample, ("fresh", sign)) for sign in (-1, 1)) / 2
        law[true - sum(literal(witness, sample, z) for z in sample) / n] += Fraction(1, 2**n)
        for new, z in itertools.product(points, points):
            before = literal(witness, sample, z)
            assert 0 <= before <= 1
            moved = max(moved, abs(before - literal(witness, [new, *sample[1:]], z)))
    assert 0 < moved <= gamma
    assert atoms(witness.law()) == law
    assert witness.law().mean() == (sum(v * p for v, p in law.items()),) * 2


@pytest.mark.parametrize(("n", "threshold", "gamma"), [(2, 1, 0.25), (4, 2, 0.75), (5, 3, 0.25)])
def test_the_rare_feature_law_is_below_the_enumerated_one(n, threshold, gamma):
    features = 2**n // sum(math.comb(n, c) for c in range(threshold + 1, n + 1))
    points, law = list(itertools.product((0, 1), repeat=features)), Counter()
    columns = [(c, math.comb(n, c)) for c in range(n + 1)]
    for drawn in itertools.product(columns, repeat=features):
        counts = [c for c, _ in drawn]
        if sum(c > threshold for c in counts) != 1:
            continue
        a = [min(1, Fraction(gamma) * max(0, c - threshold)) for c in counts]
        sample = [[int(i < c) for c in counts] for i in range(n)]
        true, seen = (
            sum(1 - max(w * bit for w, bit in zip(a, x, strict=True)) for x in xs)
            / Fraction(len(xs))
            for xs in (points, sample)
        )
        law[true - seen] += Fraction(math.prod(ways for _, ways in drawn), 2 ** (n * features))
    ours = atoms(RareFeature(n=n, gamma=gamma, threshold=threshold).law())
    assert ours.keys() == law.keys()
    assert all(0 <= law[value] - ours[value] < 1e-25 for value in law)


def test_reference_values():
    rare = RareFeature(n=1e6, gamma=0.01, threshold=700_000).law()
    assert float(rare.quantile(1e-6).low) == pytest.approx(0.0320026, abs=5e-8)
    assert rare.quantile(1e-6).high == 1  # it can refute a claim, never support one
    plain = Memorizer(n=1e6, gamma=0.01).law()
    assert float(plain.quantile(1e-6)) == pytest.approx(0.0123532, abs=5e-8)
    aligned = AlignedMemorizer(n=1e4, gamma=0.01).law()
    assert float(aligned.second_moment()) == pytest.approx(2.014029e-4, abs=5e-11)


@pytest.mark.parametrize("n", [160, 161, 1000, 1501])
def test_binomial_weights_are_lower_bounds_that_omit_almost_nothing(n):
    counts, weights, total = window(n)
    assert all(w * 2**n <= math.comb(n, c) * total for c, w in zip(counts, weights, strict=True))
    assert 0 <= 1 - Fraction(weights.sum(), total) < 1e-35
    start = 2 * n // 3
    weights, total = upper_tail(n, start)
    tail = sum(math.comb(n, c) for c in range(start, n + 1))
    assert all(w * tail <= math.comb(n, start + i) * total for i, w in enumerate(weights))


def test_a_large_law_encloses_its_closed_form():
    n, gamma = 10**8, Fraction(1e-4)
    law = Memorizer(n=n, gamma=1e-4).law()
    low, high = law.second_moment()
    assert low <= gamma**2 + (1 - gamma) ** 2 / (4 * n) <= high < low + Fraction(1e-35)
    expected = stats.binom.sf(n // 2 + 30_000, n, 0.5)
    threshold = 1e-4 + (1 - 1e-4) * 30_000.5 / n
    assert float(law.exceedance(threshold)) == pytest.approx(expected, rel=1e-9, abs=0)


@given(
    st.lists(st.tuples(st.integers(-9, 9), st.integers(0, 5)), min_size=1, max_size=6),
    st.tuples(st.integers(-9, 9), st.integers(1, 3)),
    st.floats(0.01, 0.99),
    st.integers(-10, 10),
)
def test_enclosures_cover_any_placement_of_the_omitted_mass(known, hidden, delta, level):
    values, weights = np.array(known, dtype=object).T
    total = weights.sum() + hidden[1]
    law = ExactLaw(values, 1, weights, total, (Fraction(-9), Fraction(9)))

    def expect(f):
        return Fraction(sum(f(value) * weight for value, weight in [*known, hidden]), total)

    quantile = next(t for t in range(-9, 10) if expect(lambda v, t=t: v > t) <= delta)
    for (low, high), truth in [
        (law.mean(), expect(lambda v: v)),
        (law.abs_mean(), expect(abs)),
        (law.second_moment(), expect(lambda v: v * v)),
        (law.exceedance(level), expect(lambda v: v > level)),
        (law.quantile(delta), quantile),
    ]:
        assert low <= truth <= high


def test_a_quantile_at_a_tie_is_the_lower_atom():
    assert Memorizer(n=2, gamma=0).law().quantile(0.25) == (0, 0)


@pytest.mark.parametrize("kind", [Memorizer, AlignedMemorizer])
def test_sampled_gaps_follow_the_exact_law(kind):
    witness = kind(n=7, gamma=0.1)
    law, gaps = atoms(witness.law()), witness.sample_gaps(trials=50_000, rng=0)
    seen = [np.sum(np.abs(gaps - float(value)) < 1e-15) for value in law]
    assert stats.chisquare(seen, [float(p) * 50_000 for p in law.values()]).pvalue > 1e-6


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Memorizer(n=100.5, gamma=0.1), r"n must be a whole number .* got 100\.5"),
        (lambda: Memorizer(n=1e11, gamma=0.1), "n must be a whole number from 1 to 10,000,000,000"),
        (lambda: Memorizer(n=10, gamma=-1), "gamma .* got -1"),
        (lambda: AlignedMemorizer(n=10, gamma=0.6), r"gamma .* 0 to 0\.5, got 0\.6"),
        (lambda: RareFeature(n=10, gamma=0.1, threshold=4), "threshold .* 5 to 9, got 4"),
    ],
)
def test_bad_witnesses_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_wide_enclosure_is_not_a_float():
    with pytest.raises(ValueError, match=r"only known to be from 0\.017.* to 1; use \.low"):
        float(Memorizer(n=10**6, gamma=0.01).law().quantile(1e-50))


def test_a_closed_form_mean_must_agree_with_the_atoms():
    law = Memorizer(n=1000, gamma=0.01).law()
    with pytest.raises(ArithmeticError, match="contradict"):
        replace(law, values=law.values + 1).mean()


@pytest.mark.parametrize("threshold", [500, 520, 800])
def test_the_minorant_pins_the_rare_features_quantile_from_both_sides(threshold):
    witness = RareFeature(n=1000, gamma=0.01, threshold=threshold)
    minorant = witness.minorant_law()
    assert 0 <= minorant.omitted < 1e-28
    assert minorant.quantile(1e-6) == (witness.law().quantile(1e-6).low,) * 2
