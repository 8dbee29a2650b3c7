"""The checker's binomial chances, which must never be above the true ones."""

import math
from fractions import Fraction as F

import pytest

from tests.verification.certificates import HAIR, lower, mp, real, sample
from verification._replay._binomial import binomial, fair_binomial_above
from verification._replay._features import chance_of_just_one


@pytest.mark.parametrize(
    ("n", "bias"), [(2001, F(1, 2)), (10**5, F(3, 10)), (10**9, F(1, 10**9)), (5000, 1 - HAIR)]
)
def test_a_window_is_just_below_the_binomial(n, bias):
    weights, total = binomial(n, bias)
    assert 0 < total - sum(weights.values()) < total // 10**120
    for c in list(weights)[:: len(weights) // 20 + 1]:
        exact = mp.binomial(n, c) * real(bias) ** c * real(1 - bias) ** (n - c)
        assert real(F(weights[c], total)) <= exact * (1 + mp.mpf("1e-80"))  # mpmath's own error
        assert exact < 1e-120 or real(F(weights[c], total)) >= exact * (1 - 1e-15)


@pytest.mark.parametrize("h", [1500, 2000, 2999])
def test_conditional_weights_never_exceed_the_truth(h):
    weights, total = fair_binomial_above(3000, h)
    ways = {3000: 1}
    for c in range(3000, h + 1, -1):
        ways[c - 1] = ways[c] * c // (3001 - c)
    everything = sum(ways.values())
    assert all(w * everything <= ways[c] * total for c, w in weights.items())
    assert total - sum(weights.values()) < total // 10**120


def test_the_mass_outside_the_window_counts_against_the_mean():
    memorizer = sample("coin")["witness"]
    assert lower(memorizer, 2000) == F(1, 100)
    assert F(1, 100) - F(1, 10**120) < lower(memorizer, 2001) < F(1, 100)


def test_a_tail_at_the_smallest_delta():
    n, j, beyond = 4000, 4000, 0
    while (beyond + math.comb(n, j)) * 10**100 <= 2**n:
        beyond, j = beyond + math.comb(n, j), j - 1
    gap = F(1, 100) + F(99, 100) * (F(j, n) - F(1, 2))
    assert lower(sample("coin")["witness"], n, "tail", delta="1e-100") == gap


@pytest.mark.parametrize("n", [2, 3, 5, 40, 1000, 2501])
def test_the_checkers_chance_of_one_high_count_is_just_below_the_truth(n):
    for h in {(n + 1) // 2, n // 2 + math.isqrt(n), n // 2 + 4 * math.isqrt(n), n - 1} & set(
        range((n + 1) // 2, n)
    ):
        q = F(sum(math.comb(n, c) for c in range(h + 1, n + 1)), 2**n)
        with mp.workdps(1000):
            chance, features = mp.mpf(q.numerator) / q.denominator, math.floor(1 / q)
            exact = features * chance * mp.exp((features - 1) * mp.log1p(-chance))
            found = chance_of_just_one(n, h)
            assert exact * (1 - 1e-8) < mp.mpf(found.numerator) / found.denominator <= exact
