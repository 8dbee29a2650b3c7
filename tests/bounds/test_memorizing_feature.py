import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest

import bounds
from bounds._race.degree import degree_tail
from bounds._race.tails import race_symmetric_tail, race_tail
from tests.bounds import oracle


def exact_gap(n, gamma, h, i):
    gamma = min(Fraction(gamma), 1)
    return gamma + min(gamma * i, 1 - gamma) * (Fraction(h + i + 1, n) - Fraction(1, 2))


def log_chance(n, h, i):
    """Return ln(D P(C > h + i) P(C <= h)**(D - 1))."""
    q = mp.exp(oracle.log_binomial_tail(n, h + 1))
    features = mp.floor(1 / q) if q > 1e-50 else 1 / q
    return mp.log(features) + oracle.log_binomial_tail(n, h + i + 1) + (features - 1) * mp.log1p(-q)


def member(**point):
    return bounds.memorizing_feature_threshold(**point), bounds.memorizing_feature_ramp(**point)


@pytest.mark.parametrize("n", [1, 3, 4, 5, 30, 61])
@pytest.mark.parametrize("gamma", [0, 0.01, 0.15, 0.6, 1, 3])
@pytest.mark.parametrize("delta", [0.6, 0.3, 0.01, 1e-9])
def test_the_search_finds_the_best_pair(n, gamma, delta):
    ways = [sum(math.comb(n, c) for c in range(m + 1, n + 1)) for m in range(n)]  # to pass m
    best = Fraction(-1)
    for h in range(math.ceil(n / 2), n):
        features = 2**n // ways[h]
        others = (1 - mp.mpf(ways[h]) / 2**n) ** (features - 1)
        for i in range(1, n - h):
            if others * features * ways[h + i] / 2**n > delta:
                best = max(best, exact_gap(n, gamma, h, i))
    got = bounds.memorizing_feature_tail_lower(n=n, gamma=gamma, delta=delta)
    assert 0 <= best - Fraction(got) <= 2e-13 * abs(best)


@pytest.mark.parametrize("n", [5001, 10**8, 10**11 + 1, 2**53])
@pytest.mark.parametrize("gamma", [5e-324, 1e-12, 1e-4, 0.3, 1 - 1e-15])
@pytest.mark.parametrize("delta", [0.05, 1e-300])
def test_the_member_found_reaches_the_result_in_mpmath(n, gamma, delta):
    point = {"n": n, "gamma": gamma, "delta": delta}
    h, i = member(**point)
    assert n <= 2 * h < 2 * (n - i)
    with mp.workdps(60):
        assert log_chance(n, h, i) > mp.log(delta)
    exact = exact_gap(n, gamma, h, i)
    shortfall = exact - Fraction(bounds.memorizing_feature_tail_lower(**point))
    assert 0 <= shortfall <= exact * Fraction(2e-13) + 2 * Fraction(5e-324)


def test_it_is_the_best_witness_at_the_reference_point():
    point = {"n": 10**6, "gamma": 0.01, "delta": 1e-6}
    assert bounds.tail_lower(**point) == bounds.tail_lower(**point, method="memorizing_feature")
    assert bounds.tail_lower(**point) >= 0.0420354
    h, i = member(**point)
    assert log_chance(10**6, h + 1, i) < math.log(1e-6) < log_chance(10**6, h, i)


def test_a_member_exactly_as_likely_as_delta_does_not_count():
    # With n = 4 and h = 2 there are 3 features, and the chance is 3 (1/16) (11/16)**2.
    point, chance = {"n": 4, "gamma": 0.25}, 363 / 4096
    assert bounds.memorizing_feature_tail_lower(**point, delta=chance) == -1
    assert member(**point, delta=chance) == (2, 1)
    got = bounds.memorizing_feature_tail_lower(**point, delta=chance - 1e-9)
    assert got == pytest.approx(3 / 8, rel=2e-13)


def test_it_never_passes_a_proved_bound():
    n, gamma, delta = np.meshgrid([4, 50, 1e4], [0, 1e-6, 1e-3, 0.02, 0.4], [0.3, 1e-3, 1e-40])
    point = {"n": n, "gamma": gamma, "delta": delta}
    upper = np.minimum(race_symmetric_tail(**point), degree_tail(**point))
    assert np.all(bounds.memorizing_feature_tail_lower(**point) <= np.minimum(upper, 1))


@pytest.mark.parametrize(
    ("scaled_gamma", "any_learner", "symmetric"),
    [
        (0.01, [1.48, 1.20, 1.11, 1.06], [1.48, 1.20, 1.11, 1.06]),
        (0.1, [1.48, 1.25, 1.22, 1.31], [1.48, 1.24, 1.17, 1.20]),
        (1, [2.10, 4.11, 4.39, 4.57], [2.10, 3.53, 3.71, 3.86]),
        (10, [2.17, 4.64, 4.80, 4.83], [2.17, 3.97, 4.05, 4.07]),
    ],
)
def test_the_sandwich_to_two_decimals(scaled_gamma, any_learner, symmetric):
    point = {"n": 1e8, "gamma": scaled_gamma / 1e4, "delta": [0.05, 1e-3, 1e-6, 1e-12]}
    lower = bounds.tail_lower(**point)
    upper = np.min([f(**point) for f in (race_tail, degree_tail, bounds.influence_tail)], axis=0)
    symmetric_upper = np.minimum(upper, race_symmetric_tail(**point))
    assert np.all(lower < symmetric_upper)
    assert np.all(np.round(upper / lower, 2) <= any_learner)
    assert np.all(np.round(symmetric_upper / lower, 2) <= symmetric)
